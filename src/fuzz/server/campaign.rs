//! The loop: send what the planner gives, and hand what goes wrong to triage.

use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use mcpassay_protocol::Revision;
use tokio::{
    task::JoinSet,
    time::{Instant, timeout_at},
};

use super::{
    Settings,
    attempt::Attempt,
    case::Case,
    plan::{Bounds, Planner, Ticket},
    rig::Condition,
    triage::Triage,
};
use crate::{
    report::{progress::Progress, words::count},
    run,
};

/// The time is split into at least this many rounds. The revisions take turns, and after each round the new findings
/// are tried on a fresh server.
const ROUNDS: u32 = 4;
const LONGEST_ROUND: Duration = Duration::from_secs(15);
/// A server that is slow to start is started afresh only after this many times as long.
const STARTS_BETWEEN_AUDITS: u32 = 8;
/// This many cases go one at a time, overlapping only with slow ones, so that it is plain which one did harm.
const CAREFUL_CASES: u64 = 8000;
/// How many cases are under way at a time after that, if the server was quick. A few slow tools cannot take all places.
const WIDE: usize = 32;
/// The longest head start. A server that cannot be started again gives one chance to see what killed it.
const HEAD_START: Duration = Duration::from_millis(25);
const LONG_HEAD_START: Duration = Duration::from_millis(400);
/// How long cases that are under way are waited for when a round ends and one of them may have blocked the server.
const LANDING: Duration = Duration::from_millis(1200);
/// The most that a mutation is charged: it mostly waits for silence, which costs the server nothing.
const MUTATION_COST: Duration = Duration::from_millis(10);
/// One part in this many of the time is kept for taking leave of the server.
const WINDING_UP: u32 = 100;
/// The live line is brought up to date after this many cases.
const SHOWN_EVERY: u64 = 16;

pub struct Campaign<'a> {
    settings: &'a Settings,
    pub planner: Planner,
    pub triage: Triage,
    pub cases: u64,
    /// The revisions that have had a turn.
    pub fuzzed: Vec<Revision>,
    /// The cases under way, by their number.
    flights: BTreeMap<u64, Flight>,
    tasks: JoinSet<(u64, Attempt)>,
    /// Cases that a restart or the end of a round cut off.
    retries: VecDeque<(Ticket, Arc<Case>)>,
    began: Instant,
    /// How many cases may be under way, unless the user has said.
    width: usize,
}

struct Flight {
    ticket: Ticket,
    case: Arc<Case>,
    generation: u64,
    began: Instant,
    is_retry: bool,
}

impl<'a> Campaign<'a> {
    pub fn new(settings: &'a Settings, planner: Planner, triage: Triage) -> Self {
        let (cases, fuzzed, flights, tasks, retries) = Default::default();
        let (began, width) = (Instant::now(), run::Settings::DEFAULT_JOBS);
        Self { settings, planner, triage, cases, fuzzed, flights, tasks, retries, began, width }
    }

    /// Fuzzes for as long as that leaves time to settle what is still in doubt, and then settles it.
    pub async fn run(&mut self, progress: &Progress) {
        let revisions: Vec<_> = self.triage.rig.lanes.iter().map(|lane| lane.offer.revision).collect();
        let (rounds, all_cases) = (ROUNDS.max(revisions.len() as u32), self.settings.cases.unwrap_or(u64::MAX));
        let (end, mut audited) = (self.triage.end, self.began);
        let length = match self.settings.cases {
            Some(_) => self.settings.time,
            None => (end.saturating_duration_since(self.began) / rounds).min(LONGEST_ROUND),
        };
        for revision in revisions.into_iter().cycle() {
            self.triage.rig.switch_to(revision).await;
            self.fuzzed.extend((!self.fuzzed.contains(&revision)).then_some(revision));
            let quota = all_cases.min(self.cases.saturating_add(all_cases.div_ceil(rounds.into())));
            let (before, round_end) = (self.cases, Instant::now() + length);
            self.explore(if round_end + length / 2 > end { end } else { round_end }, quota, progress).await;
            self.land_all().await;
            let is_audit_time =
                self.is_over() || audited.elapsed() > self.triage.rig.restart_cost * STARTS_BETWEEN_AUDITS;
            if is_audit_time && !self.triage.is_waiting_on_server() {
                self.triage.audit().await;
                audited = Instant::now();
            }
            if self.is_over() || self.cases >= all_cases || self.cases == before {
                break;
            }
        }
        progress.set_label("confirming the findings");
        if self.triage.is_waiting_on_server() {
            self.triage.finish_waits().await;
        }
        self.triage.audit().await;
        self.triage.last_waits().await;
    }

    /// Up to half of the time is kept back for the findings that are still in doubt.
    fn is_over(&self) -> bool {
        let owed = self.triage.time_for_audit() + self.triage.time_for_last_waits() + self.settings.time / WINDING_UP;
        self.triage.rig.down.is_some() || Instant::now() + owed.min(self.settings.time / 2) >= self.triage.end
    }

    async fn explore(&mut self, round_end: Instant, quota: u64, progress: &Progress) {
        // Even a run that is out of time sends something, so that its verdict rests on something.
        while self.cases == 0 || (self.cases < quota && Instant::now() < round_end && !self.is_over()) {
            self.triage.tend_waits();
            let newest = self.flights.values().next_back().filter(|_| self.cases < CAREFUL_CASES);
            let turn =
                newest.map(|flight| flight.began + self.head_start(&flight.case)).filter(|turn| *turn > Instant::now());
            if turn.is_none() && self.flights.len() < self.settings.jobs.unwrap_or(self.width) && self.launch() {
                self.show(progress);
            } else if self.flights.is_empty() {
                return;
            } else {
                self.land_by(turn.unwrap_or(round_end).min(round_end)).await;
            }
        }
    }

    /// Ends a round. Slow cases are not waited for, but sent again in the next.
    async fn land_all(&mut self) {
        let limit = Instant::now() + HEAD_START;
        while !self.flights.is_empty() && self.land_by(limit).await {}
        if !self.flights.is_empty() && (self.settings.cases.is_some() || !self.triage.rig.is_answering().await) {
            while !self.flights.is_empty() && self.land_by(limit + LANDING).await {}
        }
        self.tasks.shutdown().await;
        for Flight { ticket, case, began, .. } in std::mem::take(&mut self.flights).into_values() {
            // Damaged bytes hold this round's revision.
            match case.last().mutation.is_some() {
                true => self.planner.learn(&ticket, &case, &Attempt::default(), began.elapsed().as_secs_f64()),
                false => self.retries.push_back((ticket, case)),
            }
        }
        // What is left was caused by nothing that we sent in a case.
        self.triage.rig.watch.take_unclaimed();
    }

    fn head_start(&self, case: &Case) -> Duration {
        let rig = &self.triage.rig;
        rig.pace.head_start().min(if rig.can_restart() { HEAD_START } else { LONG_HEAD_START })
            * case.calls.len() as u32
    }

    fn launch(&mut self) -> bool {
        let Triage { rig, findings, .. } = &mut self.triage;
        let bounds = Bounds { session: &rig.session(), pace: &rig.pace, is_barred: &|case| findings.bar(case) };
        let retry = self.retries.pop_front();
        let is_retry = retry.is_some();
        let next = retry.or_else(|| self.planner.next(&bounds).map(|(ticket, case)| (ticket, Arc::new(case))));
        let Some((ticket, case)) = next else { return false };
        if is_retry && !bounds.allow(&case) {
            self.planner.learn(&ticket, &case, &Attempt::default(), 0.0);
            return self.launch();
        }
        self.cases += 1;
        if self.cases == CAREFUL_CASES && rig.pace.is_quick() {
            self.width = WIDE;
        }
        let (number, terms) = (self.cases, rig.terms(rig.pace.patience(&case)));
        let flight = Flight { ticket, case: case.clone(), generation: rig.generation, began: Instant::now(), is_retry };
        self.flights.insert(number, flight);
        self.tasks.spawn(async move { (number, terms.run(&case, &case.steps()).await) });
        true
    }

    /// Deals with the next case that ends. False if none does by `limit`.
    async fn land_by(&mut self, limit: Instant) -> bool {
        let Ok(Some(Ok((number, attempt)))) = timeout_at(limit, self.tasks.join_next()).await else { return false };
        let Some(flight) = self.flights.remove(&number) else { return true };
        let is_troubled = attempt.is_troubled();
        let is_cut_off = is_troubled && flight.generation != self.triage.rig.generation;
        if is_cut_off && !flight.is_retry {
            self.retries.push_back((flight.ticket, flight.case));
            return true;
        }
        let cost = self.cost(number, &flight, &attempt);
        if is_cut_off {
            self.planner.learn(&flight.ticket, &flight.case, &attempt, cost.as_secs_f64());
            return true;
        }
        self.triage.rig.remember(&flight.case, &attempt);
        let condition = if is_troubled { self.triage.rig.examine().await } else { Condition::Up };
        // It may only have been the first to notice. If it turns out to be the killer, it is barred by then.
        if matches!(condition, Condition::Down(_)) && !self.flights.is_empty() && !flight.is_retry {
            self.retries.push_back((flight.ticket.clone(), flight.case.clone()));
        } else {
            self.planner.learn(&flight.ticket, &flight.case, &attempt, cost.as_secs_f64());
        }
        match condition {
            // A handle that may not belong there would only be noise in a finding.
            Condition::Up if flight.ticket.is_long_shot() => {}
            Condition::Up => {
                for sighting in attempt.sightings {
                    self.triage.note(&flight.case, sighting).await;
                }
            }
            Condition::Recovered(busy) => {
                let waited = attempt.answers.last().map_or(Duration::ZERO, |answer| answer.took);
                self.triage.rig.pace.record(&flight.case.last().operation, waited + busy);
            }
            Condition::Down(unanswered) => {
                let others = self.flights.values().rev().map(|other| other.case.clone()).collect();
                let newer = self.flights.range(number..).count();
                self.triage.autopsy(&flight.case, &attempt, &unanswered, others, newer).await;
            }
        }
        true
    }

    /// How long the case kept the others from the server, or from its place among the jobs.
    fn cost(&self, number: u64, flight: &Flight, attempt: &Attempt) -> Duration {
        match flight.began.elapsed() {
            _ if self.settings.cases.is_some() => Duration::from_millis(attempt.requests.max(1)),
            took if flight.case.last().mutation.is_some() => took.min(MUTATION_COST),
            took if number < CAREFUL_CASES => took.min(self.head_start(&flight.case)),
            took => took,
        }
    }

    fn show(&self, progress: &Progress) {
        if self.cases % SHOWN_EVERY == 1 {
            let rate = self.cases as f64 / self.began.elapsed().as_secs_f64().max(0.1);
            let findings = count(self.triage.findings.reportable(), "finding");
            progress.set_label(format!("{}, {rate:.0} a second, {findings}", count(self.cases as usize, "case")));
        }
    }
}
