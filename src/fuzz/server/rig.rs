//! The server under the fuzzer: its sessions, its health, and starting it again.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use futures_util::future::join_all;
use mcpassay_protocol::Revision;
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

use super::{
    attempt::{Attempt, Sighting, Terms, Watch},
    case::Case,
    checks::Kind,
    pace::Pace,
};
use crate::{
    probe::{Session, full_capabilities},
    results::Transport,
    run::{Health, Lane},
    transcript::{End, Exchange},
};

const REMEMBERED_CASES: usize = 256;
/// How long a server that is up may take over a heartbeat before it is taken to be blocked: at most, and at least.
const PULSE: Duration = Duration::from_millis(700);
const QUICK_PULSE: Duration = Duration::from_millis(250);
/// How long a server that is not ours is given to come back, as under a supervisor.
const COMEBACK: Duration = Duration::from_secs(5);
/// The pause between heartbeats while a server is watched for a late death.
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

pub struct Rig {
    pub lanes: Vec<Lane>,
    pub watch: Arc<Watch>,
    pub pace: Pace,
    /// Goes up whenever requests under way may have been cut off by us.
    pub generation: u64,
    /// Why the server is given up.
    pub down: Option<String>,
    /// It was left with an input that blocks it, so there is no point in taking leave.
    pub is_blocked: bool,
    pub has_called_tools: bool,
    pub requests: u64,
    /// How long the last start took.
    pub restart_cost: Duration,
    current: usize,
    /// One for each lane if each has its own process; otherwise only the first is used.
    pasts: Vec<Past>,
    /// A process that is started ahead of the next restart, and the lane that it is for.
    spare: Option<(usize, AbortOnDropHandle<Option<Session>>)>,
    /// The server takes one client at a time.
    is_exclusive: bool,
    /// Makes `${unique}` differ from run to run, and from case to case.
    serial: u64,
}

/// What a server has been sent since it started.
#[derive(Clone, Default)]
pub struct Past {
    /// The latest cases, oldest first.
    pub cases: VecDeque<Arc<Case>>,
    /// How often each operation was called, by its index.
    calls: Vec<u32>,
}

/// How the server was found after something went wrong.
pub enum Condition {
    Up,
    /// It was only busy, for this long, or it ended our session. What was under way proves nothing.
    Recovered(Duration),
    /// This heartbeat went unanswered.
    Down(Arc<Exchange>),
}

impl Past {
    pub fn calls_of(&self, case: &Case) -> u32 {
        self.calls.get(case.last().operation.index).copied().unwrap_or(0)
    }
}

impl Rig {
    pub fn new(lanes: Vec<Lane>, is_exclusive: bool, watch: Arc<Watch>, pace: Pace, seed: u64) -> Self {
        let (generation, down, is_blocked, has_called_tools, requests, restart_cost, current) = Default::default();
        let (serial, pasts) =
            ((seed ^ (seed >> 32) << 12).wrapping_mul(0x9e37_79b9), vec![Past::default(); lanes.len()]);
        Self {
            lanes,
            watch,
            pace,
            generation,
            down,
            is_blocked,
            has_called_tools,
            requests,
            restart_cost,
            current,
            pasts,
            spare: None,
            is_exclusive,
            serial,
        }
    }

    pub fn past(&mut self) -> &mut Past {
        let own = if self.can_fork() { self.current } else { 0 };
        &mut self.pasts[own]
    }

    pub fn session(&self) -> Session {
        self.lanes[self.current].session()
    }

    fn sessions(&self) -> Vec<Session> {
        self.lanes.iter().map(Lane::session).collect()
    }

    pub fn can_restart(&self) -> bool {
        let session = self.session();
        session.transport() == Transport::Stdio || session.probe().target.is_hosted()
    }

    /// Whether another session is another process, with a state and an event loop of its own.
    pub fn can_fork(&self) -> bool {
        self.session().transport() == Transport::Stdio && !self.is_exclusive
    }

    pub fn terms(&mut self, timeout: Duration) -> Terms {
        self.serial = self.serial.wrapping_add(1);
        let unique = format!("m{:06x}", self.serial & 0xff_ffff);
        Terms { session: self.session(), watch: self.watch.clone(), unique, timeout }
    }

    pub fn remember(&mut self, case: &Arc<Case>, attempt: &Attempt) {
        self.requests += attempt.requests;
        self.pace.learn(case, attempt);
        self.has_called_tools |= case.last().operation.is_tool();
        let past = self.past();
        for call in case.calls.iter().take(attempt.answers.len()) {
            let index = call.operation.index;
            past.calls.resize(past.calls.len().max(index + 1), 0);
            past.calls[index] = past.calls[index].saturating_add(call.times);
        }
        past.cases.push_back(case.clone());
        past.cases.drain(..past.cases.len().saturating_sub(REMEMBERED_CASES));
    }

    /// Moves to the lane of `revision`, and makes sure that its session works.
    pub async fn switch_to(&mut self, revision: Revision) {
        let next = self.lanes.iter().position(|lane| lane.offer.revision == revision).unwrap_or(self.current);
        if next != self.current && self.is_exclusive {
            self.session().close().await;
            self.generation += 1;
        }
        self.current = next;
        let session = self.session();
        if self.down.is_none()
            && (session.is_closed() || session.check_pulse().await.is_err())
            && self.lanes[next].renew(&session).await.is_err()
        {
            self.restart().await;
        }
    }

    /// Runs a case by itself, and leaves the server up if it can. A process may answer first and end a moment later,
    /// so the server is then watched for the `aftermath`.
    pub async fn try_alone(&mut self, case: &Case, timeout: Duration, aftermath: Duration) -> Vec<Sighting> {
        if self.down.is_some() {
            return Vec::new();
        }
        let attempt = self.terms(timeout).run(case, &case.steps()).await;
        self.remember(&Arc::new(case.clone()), &attempt);
        let answered = Instant::now();
        let mut condition = if attempt.is_troubled() { self.examine().await } else { Condition::Up };
        while matches!(condition, Condition::Up) && answered.elapsed() < aftermath {
            sleep(WATCH_INTERVAL).await;
            condition = self.examine().await;
        }
        match condition {
            Condition::Up => attempt.sightings,
            Condition::Recovered(took) => {
                self.pace.record(&case.last().operation, took);
                Vec::new()
            }
            Condition::Down(unanswered) => {
                let delay = (!attempt.is_troubled()).then(|| answered.elapsed());
                let sighting = Sighting { delay, ..self.downfall(&attempt, &unanswered) };
                self.restart().await;
                vec![sighting]
            }
        }
    }

    /// A first look, which blames nobody.
    pub async fn is_answering(&self) -> bool {
        let session = self.session();
        session.send(session.heartbeat().timeout(QUICK_PULSE)).await.is_ok_and(|pulse| !pulse.is_troubled())
    }

    pub async fn examine(&mut self) -> Condition {
        let (session, began) = (self.session(), Instant::now());
        // Starting our own process again costs less than waiting. Whether it was only slow is found out later.
        let patience = if self.can_restart() { self.pulse() } else { self.pace.timeout };
        let Ok(pulse) = session.send(session.heartbeat().timeout(patience)).await else { return Condition::Up };
        if matches!(pulse.end, End::TimedOut(_)) && pulse.response().is_none() {
            return Condition::Down(pulse);
        }
        let took = began.elapsed();
        let health =
            if pulse.result().is_some() { Health::Up } else { self.lanes[self.current].examine(&session).await };
        match health {
            Health::Down(unanswered) => Condition::Down(unanswered),
            Health::Up if took < PULSE => Condition::Up,
            Health::Up | Health::Renewed(_) => {
                self.generation += 1;
                Condition::Recovered(took)
            }
        }
    }

    fn pulse(&self) -> Duration {
        (self.pace.head_start() * 5).clamp(QUICK_PULSE, PULSE).min(self.pace.timeout)
    }

    /// The server's going down after `attempt`, as a sighting.
    pub fn downfall(&self, attempt: &Attempt, unanswered: &Arc<Exchange>) -> Sighting {
        let troubled = attempt.answers.iter().position(|answer| answer.exchange.is_troubled());
        let call = troubled.unwrap_or(attempt.answers.len().saturating_sub(1));
        let round =
            attempt.sightings.last().filter(|seen| seen.position.0 == call).map_or(u32::MAX, |seen| seen.position.1);
        let (kind, detail) = match &unanswered.end {
            End::TimedOut(_) => (Kind::Hang, "blocked the server".to_owned()),
            End::Closed(reason) if unanswered.transport == Transport::Stdio => {
                (Kind::Crash, format!("was fatal: {reason}"))
            }
            End::Closed(_) => (Kind::Crash, "brought the server down".to_owned()),
            _ => (
                Kind::Crash,
                format!("broke the server: the next {} got {}", unanswered.subject(), unanswered.outcome()),
            ),
        };
        let exchange = attempt.answers.get(call).map_or(unanswered, |answer| &answer.exchange);
        let sighting = Sighting::new(kind.check(), detail, exchange, self.session().revision());
        Sighting { position: (call, round), is_fatal: true, ..sighting }
    }

    /// Starts the server afresh, unless it is ours and has been sent nothing yet. One that is not ours gets a new session.
    pub async fn refresh(&mut self) {
        if !self.past().cases.is_empty() && self.down.is_none() {
            self.restart().await;
        }
    }

    /// Starts a process in the background where that is possible, as a restart is to be expected.
    pub fn keep_spare(&mut self) {
        if self.can_fork() && self.spare.as_ref().is_none_or(|(lane, _)| *lane != self.current) {
            self.spare = Some((self.current, AbortOnDropHandle::new(tokio::spawn(fork(self.session())))));
        }
    }

    pub async fn restart(&mut self) {
        self.generation += 1;
        *self.past() = Past::default();
        if self.take_spare().await.is_none() {
            self.start_again().await;
        }
        if self.down.is_none() {
            self.keep_spare();
        }
    }

    async fn take_spare(&mut self) -> Option<()> {
        let (_, starting) = self.spare.take().filter(|(lane, _)| *lane == self.current)?;
        self.session().abandon().await;
        self.lanes[self.current].replace(starting.await.ok()??);
        self.session().check_pulse().await.ok()
    }

    async fn start_again(&mut self) {
        let (began, probe) = (Instant::now(), self.session().probe().clone());
        if probe.target.is_hosted() {
            // A server that shuts down gracefully would wait for our streams to close.
            join_all(self.sessions().iter().map(Session::abandon)).await;
        }
        if let Err(unreachable) = probe.target.start(probe.timeouts.startup).await {
            self.down = Some(format!("the server could not be started again: {unreachable}"));
            return;
        }
        let patience = COMEBACK.min(self.pace.timeout);
        let reconnect = async {
            while self.reconnect().await.is_none() {
                sleep(PULSE / 4).await;
            }
        };
        let limit = if self.can_restart() { probe.timeouts.startup } else { patience };
        if tokio::time::timeout(limit, reconnect).await.is_err() {
            let hint = if self.can_restart() { "" } else { "; with `URL -- COMMAND` it would be started again" };
            self.down = Some(format!("the server went down and did not come back{hint}"));
        }
        self.restart_cost = began.elapsed();
    }

    async fn reconnect(&self) -> Option<()> {
        self.lanes[self.current].renew(&self.session()).await.ok()?;
        self.session().check_pulse().await.ok()
    }

    pub async fn close(&mut self) {
        self.spare = None;
        let sessions = self.sessions();
        match self.down.is_some() || self.is_blocked {
            false => drop(join_all(sessions.iter().map(Session::close)).await),
            true => drop(join_all(sessions.iter().map(Session::abandon)).await),
        }
    }
}

/// Another session like this one, ready for requests. Over stdio that is another process.
pub async fn fork(session: Session) -> Option<Session> {
    let sibling = session.sibling(full_capabilities(session.revision())).await.ok()?;
    sibling.handshake().await.ok()?;
    Some(sibling)
}
