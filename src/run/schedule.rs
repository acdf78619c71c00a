//! Runs the cases of some lanes, and finds out which one it was when the server goes down.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use futures_util::{StreamExt, future::join_all, stream};
use tokio::time::{Duration, Instant};

use super::{
    Run,
    lane::{Health, Lane},
};
use crate::{
    cases::{self, Context},
    catalogue::{self, Check},
    report::progress::Progress,
    results::Transport,
    transcript::{End, Exchange},
    verdict::{Stop, blocked},
};

/// The check that fails when the server goes down and no single case can be blamed.
pub const STAYS_UP: &str = "jsonrpc/stays-up";
/// What starting the server again may cost in all. A crash counts 1, and a hang, which wastes timeouts, 4.
const RESTART_BUDGET: usize = 12;
/// Closer than this, disruptive cases run one at a time: it costs little, and shows which one killed the server.
const NEARBY: Duration = Duration::from_millis(25);

pub struct Schedule<'a> {
    pub run: &'a Run,
    pub lanes: &'a [Lane],
    pub progress: &'a Progress,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    lane: &'a Lane,
    check: &'static Check,
}

enum Attempt<'a> {
    Done,
    /// The server was already down.
    Deferred(Job<'a>),
    /// The server was down afterwards.
    Suspect(Suspect<'a>),
}

struct Suspect<'a> {
    job: Job<'a>,
    trigger: Arc<Exchange>,
    unanswered: Arc<Exchange>,
}

/// What is left of the restart budget; none once the server is given up for dead.
pub(super) type Lives = Option<usize>;

impl Job<'_> {
    /// Why an answer that the case took for a failure says nothing about what the case tried.
    async fn excuse_for(&self, refused: &Exchange) -> Option<String> {
        if refused.status() == Some(401) && self.check.topic() != "oauth" {
            return Some(format!("the server answered HTTP 401; pass credentials that allow {}", refused.subject()));
        }
        let has_expired = self.lane.has_expired(refused).await;
        has_expired.then(|| "the server ended the session meanwhile, as it may; --jobs 1 uses less of one".into())
    }
}

impl<'a> Schedule<'a> {
    /// Runs all cases, `width` at a time, and closes the sessions.
    pub async fn complete(self, width: usize) {
        let jobs = self.lanes.iter().flat_map(|lane| lane.cases.iter().map(move |check| Job { lane, check }));
        let (disruptive, ordinary): (Vec<_>, Vec<_>) = jobs.partition(|job| job.check.disruptive);
        let mut lives = Some(RESTART_BUDGET);
        self.take_samples(&mut lives).await;
        self.work_through(ordinary, width, &mut lives).await;
        let is_careful = width > 1 && !disruptive.is_empty() && lives.is_some() && self.is_nearby().await;
        for wave in if is_careful { self.waves(disruptive) } else { vec![disruptive] } {
            self.work_through(wave, width, &mut lives).await;
        }
        for lane in self.lanes {
            let verdict = lives.map_or_else(|| blocked("the server went down"), |_| Ok(()));
            self.run.tally.unless_seen(stays_up(), lane.offer.revision, &verdict);
        }
        let sessions: Vec<_> = self.lanes.iter().map(Lane::session).collect();
        match lives {
            Some(_) => drop(join_all(sessions.iter().map(|session| session.close())).await),
            None => drop(join_all(sessions.iter().map(|session| session.abandon())).await),
        }
    }

    /// The cases of each era's newest revision go alone. Older revisions seldom differ, so they share a case's turn.
    fn waves(&self, jobs: Vec<Job<'a>>) -> Vec<Vec<Job<'a>>> {
        let is_newest_of_era = |job: &Job| {
            let revision = job.lane.offer.revision;
            let mut others = self.lanes.iter().map(|lane| lane.offer.revision);
            others.all(|other| other <= revision || other.is_modern() != revision.is_modern())
        };
        let (newest, mut older): (Vec<_>, Vec<_>) = jobs.into_iter().partition(is_newest_of_era);
        older.sort_by_key(|job| &job.check.id);
        let shared = older.chunk_by(|left, right| left.check.id == right.check.id);
        newest.chunks(1).chain(shared).map(<[_]>::to_vec).collect()
    }

    async fn work_through(&self, mut jobs: Vec<Job<'a>>, width: usize, lives: &mut Lives) {
        while !jobs.is_empty() && lives.is_some() {
            let is_down = AtomicBool::new(false);
            let attempts: Vec<_> =
                std::mem::take(&mut jobs).into_iter().map(|job| self.attempt(job, &is_down)).collect();
            let mut suspects = Vec::new();
            for attempt in stream::iter(attempts).buffer_unordered(width).collect::<Vec<_>>().await {
                match attempt {
                    Attempt::Done => {}
                    Attempt::Deferred(job) => jobs.push(job),
                    Attempt::Suspect(suspect) => suspects.push(suspect),
                }
            }
            let Some(unanswered) = suspects.first().map(|suspect| suspect.unanswered.clone()) else { continue };
            self.revive(&unanswered, lives).await;
            match suspects.as_slice() {
                [only] => self.convict(only),
                _ if lives.is_some() => {
                    let alone = suspects.iter().map(|suspect| suspect.job).collect();
                    Box::pin(self.work_through(alone, 1, lives)).await;
                }
                // One case on several revisions.
                [first, others @ ..] if others.iter().all(|other| other.job.check.id == first.job.check.id) => {
                    self.convict(first);
                    jobs.extend(others.iter().map(|suspect| suspect.job));
                }
                _ => {
                    self.accuse_all(&suspects);
                    jobs.extend(suspects.iter().map(|suspect| suspect.job));
                }
            }
        }
        for Job { lane, check } in jobs {
            self.run.tally.record(check, lane.offer.revision, &blocked("the server went down earlier in the run"), &[]);
        }
    }

    async fn attempt(&self, job: Job<'a>, is_down: &AtomicBool) -> Attempt<'a> {
        let Job { lane, check } = job;
        let mut may_repeat = true;
        loop {
            if is_down.load(Ordering::Relaxed) {
                return Attempt::Deferred(job);
            }
            let (session, samples) = (lane.session(), lane.samples.get().cloned().unwrap_or_default());
            let context = Context::new(&check.id, &session, lane.offer.clone(), samples, self.run.settings.clone());
            let mut outcome = cases::run(check, &context).await;
            let has_failed = matches!(outcome, Err(Stop::Fail(..)));
            if let Err(Stop::Fail(_, refused)) = &outcome
                && let Some(excuse) = job.excuse_for(refused).await
            {
                outcome = blocked(excuse);
            }
            let (history, opened_sessions) = context.finish().await;
            let is_troubled = history.iter().any(|exchange| exchange.is_troubled());
            let is_in_doubt = check.disruptive
                || is_troubled
                || has_failed
                || (opened_sessions && session.transport() == Transport::Sse);
            let health = if is_in_doubt && !history.is_empty() { lane.examine(&session).await } else { Health::Up };
            let suspect = |unanswered: Arc<Exchange>| Suspect {
                job,
                trigger: trigger_in(&history).unwrap_or(&unanswered).clone(),
                unanswered,
            };
            match health {
                Health::Down(unanswered) => {
                    is_down.store(true, Ordering::Relaxed);
                    return Attempt::Suspect(suspect(unanswered));
                }
                // A server may end a session at any time, and may allow only one. It may not leave one hanging.
                Health::Renewed(unanswered)
                    if check.disruptive && unanswered.is_troubled() && !opened_sessions && !may_repeat =>
                {
                    self.convict(&suspect(unanswered));
                    return Attempt::Done;
                }
                Health::Renewed(_) if may_repeat && (outcome.is_err() || check.disruptive) => may_repeat = false,
                _ => {
                    self.run.tally.record(check, lane.offer.revision, &outcome, &history);
                    self.progress.advance(matches!(outcome, Err(Stop::Fail(..))));
                    return Attempt::Done;
                }
            }
        }
    }

    /// Whatever the case's own level, a valid request then went unanswered, which is a `must`.
    fn convict(&self, Suspect { job, trigger, unanswered }: &Suspect) {
        let message = format!(
            "the server stopped serving after {}: the next {} got {}",
            trigger.subject(),
            unanswered.subject(),
            unanswered.outcome()
        );
        self.run.tally.record_death(job.check, stays_up(), job.lane.offer.revision, message, trigger);
        self.progress.advance(true);
    }

    fn accuse_all(&self, suspects: &[Suspect]) {
        let mut ids: Vec<_> = suspects.iter().map(|suspect| suspect.job.check.id.as_str()).collect();
        ids.sort_unstable();
        ids.dedup();
        let message = format!("the server went down while these ran: {}; --jobs 1 shows which it was", ids.join(", "));
        let failure = Err(Stop::Fail(message, suspects[0].trigger.clone()));
        self.run.tally.record(stays_up(), suspects[0].job.lane.offer.revision, &failure, &[]);
    }

    /// Starts the server again if it is ours and the budget allows; otherwise gives it up.
    pub(super) async fn revive(&self, unanswered: &Exchange, lives: &mut Lives) {
        let cost = if matches!(unanswered.end, End::TimedOut(_)) { 4 } else { 1 };
        let target = self.run.target();
        *lives =
            lives.and_then(|left| left.checked_sub(cost)).filter(|_| target.is_hosted() || target.remote().is_none());
        let restart = async {
            target.start(self.run.probe.timeouts.startup).await.ok()?;
            let sessions: Vec<_> = self.lanes.iter().map(Lane::session).collect();
            let renewals = join_all(self.lanes.iter().zip(&sessions).map(|(lane, lost)| lane.renew(lost))).await;
            renewals.iter().any(Result::is_ok).then_some(())
        };
        if lives.is_none() || restart.await.is_none() {
            *lives = None;
            self.run.cut_short(format!("the server went down: {} got {}", unanswered.subject(), unanswered.outcome()));
        }
    }

    async fn is_nearby(&self) -> bool {
        let (session, started) = (self.lanes[0].session(), Instant::now());
        session.check_pulse().await.is_ok() && started.elapsed() < NEARBY
    }
}

/// The last thing that a case sent before the server stopped answering, its heartbeats aside.
fn trigger_in(history: &[Arc<Exchange>]) -> Option<&Arc<Exchange>> {
    let answered = history.iter().take_while(|exchange| !exchange.is_troubled()).count();
    let until_trouble = &history[..history.len().min(answered + 1)];
    let is_heartbeat = |exchange: &Exchange| {
        exchange.request().is_some() && matches!(exchange.method(), Some("ping" | "server/discover"))
    };
    until_trouble.iter().rfind(|exchange| !is_heartbeat(exchange)).or(until_trouble.last())
}

pub(super) fn stays_up() -> &'static Check {
    catalogue::find(STAYS_UP).expect("the catalogue has this check")
}
