//! From a sighting to a finding: see it again, cut it down, and tell it from what is known.
//!
//! That is done on the running server, where it is cheap. [`state`] later tries each finding on a fresh one,
//! [`hangs`] waits out the suspected hangs while the fuzzing goes on, and [`autopsy`] finds what killed a server.

mod autopsy;
pub mod findings;
mod hangs;
mod simpler;
mod state;
mod traits;

use std::{collections::HashSet, time::Duration};

use mcpassay_protocol::{generate::is_guarded, json::pointer_step};
use serde_json::Value;
use tokio::{task::JoinSet, time::Instant};

use self::{
    findings::{Cause, Findings, Proof, Standing},
    simpler::simpler,
    traits::Traits,
};
use super::{attempt::Sighting, case::Case, checks::Kind, rig::Rig, saving::Shelf};
use crate::probe::set_at;

/// What cutting down one finding may take: in all, and in restarts and timeouts.
const SHRINK_TRIALS: usize = 300;
const SHRINK_TIME: Duration = Duration::from_secs(6);
const COSTLY_TIME: Duration = Duration::from_millis(1500);
/// How often calls that race are tried before they are taken to pass.
const RACES: usize = 3;
/// How many other arguments are tried as the cure for a call that fails.
const CURES: usize = 8;
/// How far past the end of the run a finding is still looked into.
const OVERTIME: Duration = Duration::from_secs(1);

pub struct Triage {
    pub rig: Rig,
    pub findings: Findings,
    pub shelf: Shelf,
    /// The labels of operations that were too slow to be waited for.
    pub slow: Vec<String>,
    /// When the run's time is up.
    pub end: Instant,
    /// What the time limits of cutting down are multiplied by.
    leisure: u32,
    waits: JoinSet<hangs::Waited>,
}

/// On what server a case is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Server {
    Running,
    Fresh,
}

impl Triage {
    /// A run that is bounded by its cases rather than by the clock is not `in_a_hurry`.
    pub fn new(rig: Rig, shelf: Shelf, end: Instant, in_a_hurry: bool) -> Self {
        let leisure = if in_a_hurry { 1 } else { 10 };
        Self { rig, findings: Findings::default(), shelf, slow: Vec::new(), end, leisure, waits: JoinSet::new() }
    }

    /// Takes in a broken rule for which no input is to blame.
    pub fn note_without_case(&mut self, sighting: Sighting) {
        if !self.findings.absorb(None, &sighting) {
            self.findings.add(None, sighting, None);
        }
    }

    /// Looks into something that `case` showed on a server that is still up.
    pub async fn note(&mut self, case: &Case, sighting: Sighting) {
        let case = case.up_to(sighting.position);
        if sighting.is(Kind::Hang) && self.rig.pace.is_beyond_judging(&case.last().operation) {
            return self.note_slow(&case);
        }
        if self.findings.absorb(Some(&case), &sighting) {
            return;
        }
        // Damage to the envelope needs no state, unless it got through to a handler.
        let past =
            (case.last().mutation.is_none() || sighting.exchange.result().is_some()).then(|| self.rig.past().clone());
        // An answer speaks for itself. Its absence, or what came unasked, may be the doing of the machine or of a restart.
        let is_answer = sighting.exchange.sent.is_some()
            && (sighting.exchange.response().is_some() || sighting.is(Kind::InternalError));
        let is_doubtful = !is_answer || past.is_none();
        let index = self.findings.add(Some(case.clone()), sighting, past);
        if self.was_asked_to_wait(index, &case).await {
            self.rig.pace.record(&case.last().operation, self.rig.pace.patience(&case));
            self.findings.all[index].proof = Proof::Withdrawn;
            return self.note_slow(&case);
        }
        if !self.reproduces(index, &case, Server::Running).await && is_doubtful {
            self.findings.all[index].proof = Proof::Withdrawn;
        }
        self.cut_down(index).await;
        if self.findings.all[index].is_audit_due() {
            self.rig.keep_spare();
        }
    }

    /// Whether a silence ends once an argument such as `seconds` or `timeout` is zero.
    async fn was_asked_to_wait(&mut self, index: usize, case: &Case) -> bool {
        let (call, zero) = (case.last(), Value::from(0));
        let is_wait = |(name, usual): &(&String, &Value)| {
            is_guarded(name) && call.arguments.get(name).unwrap_or(usual).as_f64().is_some_and(|amount| amount > 0.0)
        };
        let waits = call.operation.full.as_object().into_iter().flatten().filter(is_wait);
        let changes = waits.map(|(name, _)| (format!("/{}", pointer_step(name)), &zero)).collect();
        self.findings.all[index].sighting.is(Kind::Hang) && self.cure(index, case, changes).await.is_some()
    }

    /// Writes every finding that has changed.
    fn save(&mut self) {
        self.findings.all.iter_mut().for_each(|finding| self.shelf.update(finding));
    }

    /// Whether a trial on this server would be over in time.
    fn has_time_for(&self, server: Server) -> bool {
        let start = if server == Server::Fresh { self.rig.restart_cost } else { Duration::ZERO };
        Instant::now() + start < self.end + OVERTIME
    }

    fn note_slow(&mut self, case: &Case) {
        let label = &case.last().operation.label;
        if !self.slow.contains(label) {
            self.slow.push(label.clone());
        }
    }

    async fn cut_down(&mut self, index: usize) {
        let finding = &self.findings.all[index];
        let mut traits = vec![Traits::default()];
        if finding.standing == Standing::Repeated {
            self.shrink(index, Server::Running, HashSet::new()).await;
            traits = self.traits(index).await;
        }
        if self.findings.all[index].is_open() {
            self.findings.settle(index, traits);
        }
        let finding = &mut self.findings.all[index];
        if finding.standing == Standing::SeenOnce {
            (finding.is_stateful, finding.traits) = (true, Vec::new());
        }
        self.save();
    }

    /// `tried` has the texts of cases that are known to pass.
    async fn shrink(&mut self, index: usize, server: Server, mut tried: HashSet<String>) {
        let (began, mut costly) = (Instant::now(), Duration::ZERO);
        let at_worst = if self.findings.all[index].sighting.is_fatal { Server::Fresh } else { server };
        'smaller: while let Some(case) = self.findings.all[index].case.clone() {
            for candidate in simpler(&case) {
                if tried.len() >= SHRINK_TRIALS
                    || !self.has_time_for(at_worst)
                    || began.elapsed() > SHRINK_TIME * self.leisure
                    || costly > COSTLY_TIME.max(self.rig.restart_cost * 2) * self.leisure
                {
                    return;
                }
                if !tried.insert(candidate.text()) || self.findings.explaining(&candidate, index).is_some() {
                    continue;
                }
                let trial = Instant::now();
                let fails = self.reproduces(index, &candidate, server).await;
                if server == Server::Fresh || (fails && self.findings.all[index].sighting.is_costly()) {
                    costly += trial.elapsed();
                }
                if fails {
                    continue 'smaller;
                }
            }
            return;
        }
    }

    /// The ways in which the finding's cause shows in a case. There is always one.
    async fn traits(&mut self, index: usize) -> Vec<Traits> {
        let finding = &self.findings.all[index];
        let Some(case) = finding.case.clone() else { return vec![Traits::default()] };
        let (traits, call, is_costly) = (Traits::of(&case.calls), case.last(), finding.sighting.is_costly());
        let members = call.operation.full.as_object().into_iter().flatten();
        let others = members.map(|(name, value)| (format!("/{}", pointer_step(name)), value));
        if traits.is_empty() {
            // Nothing sets the case apart, unless it is an optional argument that it lacks.
            let lacking = others.filter(|(pointer, _)| call.arguments.pointer(pointer).is_none());
            if let Some(pointer) = self.cure(index, &case, lacking.collect()).await {
                return vec![Traits::absence(call, &pointer)];
            }
        } else if let Some((place, value)) = traits.lone_argument(call).filter(|_| !is_costly) {
            // If the same value in another argument cures it, the fault lies between the two, as with `low > high`.
            let partners = others.filter(|(pointer, _)| pointer != place).map(|(pointer, _)| (pointer, value));
            if let Some(partner) = self.cure(index, &case, partners.collect()).await {
                return vec![Traits::any_change(call, place), Traits::any_change(call, &partner)];
            }
        }
        vec![traits]
    }

    /// The pointer of the first of these changes that leaves the arguments valid and makes the case pass.
    async fn cure(&mut self, index: usize, case: &Case, changes: Vec<(String, &Value)>) -> Option<String> {
        for (pointer, value) in changes.into_iter().take(CURES) {
            let cured = case.with(case.calls.len() - 1, |call| set_at(&mut call.arguments, &pointer, value.clone()));
            if self.has_time_for(Server::Running)
                && cured.last().operation.accepts(&cured.last().arguments)
                && self.sight(index, &cured).await.is_none()
            {
                return Some(pointer);
            }
        }
        None
    }

    /// Tries `case`, and makes it the finding's if it fails in the same way.
    async fn reproduces(&mut self, index: usize, case: &Case, server: Server) -> bool {
        if server == Server::Fresh {
            self.rig.refresh().await;
        }
        let Some(sighting) = self.sight(index, case).await else { return false };
        self.adopt(index, case, sighting);
        true
    }

    async fn sight(&mut self, index: usize, case: &Case) -> Option<Sighting> {
        let (cause, known) = (self.findings.all[index].cause.clone(), &self.findings.all[index].sighting);
        let timeout = if known.is(Kind::Hang) { self.rig.pace.glance(case) } else { self.rig.pace.patience(case) };
        let aftermath = known.delay.map_or(Duration::ZERO, |delay| autopsy::AFTERMATHS[0] + delay * 2);
        for _ in 0..if case.calls.iter().any(|call| call.together) { RACES } else { 1 } {
            let seen = self.rig.try_alone(case, timeout, aftermath).await;
            let same = seen.into_iter().find(|seen| Cause::of(Some(&case.up_to(seen.position)), seen) == cause);
            if same.is_some() {
                return same;
            }
        }
        None
    }

    fn adopt(&mut self, index: usize, case: &Case, sighting: Sighting) {
        let (finding, case) = (&mut self.findings.all[index], case.up_to(sighting.position));
        (finding.cause, finding.case, finding.standing) =
            (Cause::of(Some(&case), &sighting), Some(case), Standing::Repeated);
        // The evidence of a proven hang is the whole timeout.
        if !(sighting.is(Kind::Hang) && finding.proof == Proof::Given) {
            finding.sighting = sighting;
        }
    }
}
