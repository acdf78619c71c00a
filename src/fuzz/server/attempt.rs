//! Runs one case, and says what was wrong with the answers.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

use foldhash::HashSet;
use futures_util::future::join_all;
use mcpassay_protocol::{Revision, headers, schema::Validity};
use tokio::time::Instant;

use super::{
    case::{Call, Case, Claim},
    checks::Kind,
};
use crate::{
    cases::Player,
    catalogue::{
        Check,
        steps::{Step, groups},
    },
    probe::{History, Observer, Session},
    rules::Rulebook,
    transcript::{Exchange, SymptomKind},
};

/// Breaches that wait to be claimed. More are dropped: a flood has one cause.
const MAX_UNCLAIMED: usize = 256;

#[derive(Default)]
pub struct Attempt {
    /// One for each call, as far as the case got.
    pub answers: Vec<Answer>,
    pub sightings: Vec<Sighting>,
    pub requests: u64,
}

pub struct Answer {
    pub exchange: Arc<Exchange>,
    pub took: Duration,
}

/// Something wrong, seen once.
#[derive(Clone)]
pub struct Sighting {
    pub check: &'static Check,
    /// Tells this cause from others that fail the same check.
    pub signature: String,
    pub detail: String,
    /// A JSON pointer to the offending part.
    pub focus: String,
    pub exchange: Arc<Exchange>,
    pub revision: Revision,
    /// Which call it was, and in which of that call's repetitions, from 1.
    pub position: (usize, u32),
    /// The server served nobody afterwards.
    pub is_fatal: bool,
    /// How long after its answer the server went down, if it did answer.
    pub delay: Option<Duration>,
}

/// How a case is to be run.
#[derive(Clone)]
pub struct Terms {
    pub session: Session,
    pub watch: Arc<Watch>,
    /// What `${unique}` stands for.
    pub unique: String,
    pub timeout: Duration,
}

/// Applies the rules to every exchange, and holds each breach for the case that caused it.
pub struct Watch {
    rulebook: Rulebook,
    notes: Mutex<Notes>,
}

#[derive(Default)]
struct Notes {
    /// The rules that had something to judge, by the address of their check.
    applied: HashSet<(usize, Revision)>,
    unclaimed: Vec<Sighting>,
}

impl Terms {
    /// Stops at the first symptom, and where a handle that later calls need did not come.
    pub async fn run(&self, case: &Case, steps: &[Step]) -> Attempt {
        let history = History::of("fuzz");
        let session = self.session.recording(&history);
        let mut player = Player::new(&session, &self.unique);
        player.timeout = Some(self.timeout);
        let mut attempt = Attempt::default();
        for group in groups(steps) {
            let first = attempt.answers.len();
            for round in 1..=group[0].times.unwrap_or(1) {
                attempt.answers.truncate(first);
                attempt.answers.extend(
                    join_all(group.iter().map(|step| send(&player, step))).await.into_iter().map_while(|sent| sent),
                );
                let exchanges = history.take();
                attempt.requests += exchanges.len() as u64;
                let breaches = self.watch.claim(&exchanges);
                let answered = attempt.answers.iter().zip(&case.calls).enumerate().skip(first);
                let mut symptoms = answered
                    .filter_map(|(index, (answer, call))| judge(call, &answer.exchange, &session, (index, round)));
                // Whatever else is wrong with the answer of a broken handler has the same cause.
                if let Some(symptom) = symptoms.next() {
                    attempt.sightings.push(symptom);
                    return attempt;
                }
                let position = (first + group.len() - 1, round);
                attempt.sightings.extend(breaches.into_iter().map(|breach| Sighting { position, ..breach }));
            }
            let answers = &attempt.answers[first..];
            if answers.len() < group.len()
                || group.iter().zip(answers).any(|(step, answer)| player.capture(step, &answer.exchange).is_err())
            {
                break;
            }
        }
        attempt
    }
}

/// None if the gate, or a busy server, kept the step from being sent.
async fn send(player: &Player<'_>, step: &Step) -> Option<Answer> {
    let (start, began) = (player.start(step), Instant::now());
    let variables = player.variables_for(&start);
    Some(Answer { exchange: player.send(step, start, &variables).await.ok()?, took: began.elapsed() })
}

fn judge(call: &Call, exchange: &Arc<Exchange>, session: &Session, position: (usize, u32)) -> Option<Sighting> {
    let seen = |kind: Kind, signature, detail| {
        Some(Sighting { signature, position, ..Sighting::new(kind.check(), detail, exchange, session.revision()) })
    };
    let Some(symptom) = exchange.symptom(session.conversation()) else {
        return seen(Kind::InvalidAccepted, String::new(), accepted_invalid(call, exchange)?);
    };
    // A tool's own handler is at fault for its result, and for any error once the envelope was right.
    let is_protocol_matter = exchange.result().is_none()
        && (call.mutation.is_some() || (call.claim != Claim::Valid && !call.operation.is_tool()));
    let code = || format!("{:?} {:?}", exchange.error_code(), exchange.status().filter(|status| *status >= 500));
    match symptom.kind {
        SymptomKind::Stall => seen(Kind::Hang, String::new(), symptom.detail),
        SymptomKind::Loss if call.mutation.is_some() => None,
        SymptomKind::Loss => seen(Kind::Crash, String::new(), symptom.detail),
        SymptomKind::BadOutput => seen(Kind::OutputSchema, symptom.signature, symptom.detail),
        SymptomKind::Exception if !is_protocol_matter => seen(Kind::InternalError, symptom.signature, symptom.detail),
        SymptomKind::Exception | SymptomKind::MiscodedRefusal => seen(Kind::RefusalCode, code(), symptom.detail),
    }
}

/// The arguments are held against the schema as they were sent, whatever the call claims.
fn accepted_invalid(call: &Call, exchange: &Exchange) -> Option<String> {
    let Claim::Invalid(_) = call.claim else { return None };
    let sent = &exchange.success().and(exchange.request())?["params"]["arguments"];
    match call.operation.generator.validator().validate(sent) {
        Validity::Invalid(mismatch) => {
            Some(format!("succeeded, though the arguments break the inputSchema: {mismatch}"))
        }
        _ => None,
    }
}

impl Attempt {
    /// Whether the server, or our session with it, may be gone.
    pub fn is_troubled(&self) -> bool {
        self.answers.iter().any(|Answer { exchange, .. }| {
            let has_session = exchange.request_header(headers::SESSION_ID).is_some();
            exchange.is_troubled() || (has_session && matches!(exchange.status(), Some(400 | 404)))
        })
    }
}

impl Sighting {
    pub fn new(check: &'static Check, detail: String, exchange: &Arc<Exchange>, revision: Revision) -> Self {
        let (signature, focus, is_fatal, delay) = Default::default();
        let (exchange, position) = (exchange.clone(), (0, 1));
        Self { check, signature, detail, focus, exchange, revision, position, is_fatal, delay }
    }

    pub fn is(&self, kind: Kind) -> bool {
        std::ptr::eq(self.check, kind.check())
    }

    pub fn is_of_rule(&self) -> bool {
        self.check.topic() != "fuzz"
    }

    /// Whether seeing it again costs a timeout or a restart.
    pub fn is_costly(&self) -> bool {
        self.is_fatal || self.is(Kind::Hang)
    }
}

impl Watch {
    pub fn new(rulebook: Rulebook) -> Arc<Self> {
        Arc::new(Self { rulebook, notes: Mutex::default() })
    }

    pub fn observer(self: &Arc<Self>) -> Observer {
        let watch = self.clone();
        Arc::new(move |exchange, conversation| {
            let (revision, rulings) = (conversation.revision(), watch.rulebook.apply(exchange, conversation));
            let mut notes = watch.notes();
            for (check, ruling) in rulings {
                notes.applied.insert((std::ptr::from_ref(check).addr(), revision));
                if let Some(breach) = ruling.err().filter(|_| notes.unclaimed.len() < MAX_UNCLAIMED) {
                    let sighting = Sighting::new(check, breach.message, exchange, revision);
                    notes.unclaimed.push(Sighting { focus: breach.focus, ..sighting });
                }
            }
        })
    }

    pub fn has_applied(&self, check: &Check, revision: Revision) -> bool {
        self.notes().applied.contains(&(std::ptr::from_ref(check).addr(), revision))
    }

    /// The breaches in these exchanges, and in whatever the server has said unasked.
    fn claim(&self, exchanges: &[Arc<Exchange>]) -> Vec<Sighting> {
        let is_ours = |breach: &mut Sighting| {
            breach.exchange.sent.is_none() || exchanges.iter().any(|ours| Arc::ptr_eq(ours, &breach.exchange))
        };
        self.notes().unclaimed.extract_if(.., is_ours).collect()
    }

    pub fn take_unclaimed(&self) -> Vec<Sighting> {
        std::mem::take(&mut self.notes().unclaimed)
    }

    fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().expect("no holder of the notes panics")
    }
}
