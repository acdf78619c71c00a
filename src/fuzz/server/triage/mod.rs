//! From a sighting to a finding: see it again, cut it down, and tell it from what is known.
//!
//! That is done on the running server, where it is cheap. [`state`] later tries each finding on a fresh one, and
//! [`hangs`] waits out the suspected hangs while the fuzzing goes on.

pub mod findings;
mod hangs;
mod simpler;
mod state;
mod traits;

use std::{collections::HashSet, sync::Arc, time::Duration};

use tokio::{task::JoinSet, time::Instant};

use self::{
    findings::{Cause, Findings, Proof, Standing},
    simpler::simpler,
    traits::Traits,
};
use super::{
    attempt::{Attempt, Sighting},
    case::Case,
    checks::Kind,
    rig::Rig,
    saving::Shelf,
};
use crate::{
    probe::set_at,
    transcript::{End, Exchange},
};

/// What cutting down one finding may take: in all, and in restarts and timeouts.
const SHRINK_TRIALS: usize = 300;
const SHRINK_TIME: Duration = Duration::from_secs(6);
const COSTLY_TIME: Duration = Duration::from_millis(1500);
/// How often calls that race are tried before they are taken to pass.
const RACES: usize = 3;
/// How many optional arguments are tried as the cure for a plain call that fails.
const CURES: usize = 8;

pub struct Triage {
    pub rig: Rig,
    pub findings: Findings,
    pub shelf: Shelf,
    /// The labels of operations that were too slow to be waited for.
    pub slow: Vec<String>,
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
    pub fn new(rig: Rig, shelf: Shelf, in_a_hurry: bool) -> Self {
        let leisure = if in_a_hurry { 1 } else { 10 };
        Self { rig, findings: Findings::default(), shelf, slow: Vec::new(), leisure, waits: JoinSet::new() }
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
        if !self.reproduces(index, &case, Server::Running).await && is_doubtful {
            self.findings.all[index].proof = Proof::Withdrawn;
        }
        self.cut_down(index).await;
    }

    /// Finds out what brought the server down: the case that noticed, one of the `others` under way, or an earlier one.
    pub async fn autopsy(
        &mut self,
        case: &Case,
        attempt: &Attempt,
        unanswered: &Arc<Exchange>,
        others: Vec<Arc<Case>>,
    ) {
        let (mut sighting, past) = (self.rig.downfall(attempt, unanswered), self.rig.past().clone());
        let earlier: Vec<_> = past.cases.iter().rev().skip(1).take(2).cloned().collect();
        let was_never_sent = matches!(&sighting.exchange.end, End::Closed(reason) if reason.contains("refused"));
        let blamed = match earlier.first() {
            Some(previous) if was_never_sent && sighting.position.0 == 0 => Case::clone(previous),
            _ => case.up_to(sighting.position),
        };
        sighting.position = (blamed.calls.len() - 1, u32::MAX);
        if !others.is_empty() && !self.rig.can_restart() {
            sighting.detail += ", unless it was another case that was under way (--jobs 1 tells)";
        }
        if self.findings.absorb(Some(&blamed), &sighting) {
            return self.rig.restart().await;
        }
        // It is on record before the slow part, in case the run is cut short.
        let index = self.findings.add(Some(blamed.clone()), sighting, Some(past));
        self.save();
        self.rig.restart().await;
        for suspect in [&blamed].into_iter().chain(others.iter().chain(&earlier).map(Arc::as_ref)) {
            let (is_fresh, timeout) = (self.rig.past().cases.is_empty(), self.rig.pace.glance(suspect));
            let seen = self.rig.try_alone(suspect, timeout, true).await;
            if let Some(fatal) = seen.into_iter().find(|seen| seen.is_fatal) {
                let finding = &mut self.findings.all[index];
                finding.proof = if fatal.is(Kind::Hang) { Proof::Due } else { Proof::Given };
                finding.past.take_if(|_| is_fresh);
                self.adopt(index, suspect, fatal);
                return self.cut_down(index).await;
            }
        }
        if self.rig.down.is_some() && !self.rig.can_restart() {
            // A server that is not ours was waited for in full.
            self.findings.all[index].proof = Proof::Given;
        }
        self.isolate(index).await;
    }

    /// Writes every finding that has changed.
    pub fn save(&mut self) {
        self.findings.all.iter_mut().for_each(|finding| self.shelf.update(finding));
    }

    fn note_slow(&mut self, case: &Case) {
        let label = &case.last().operation.label;
        if !self.slow.contains(label) {
            self.slow.push(label.clone());
        }
    }

    async fn cut_down(&mut self, index: usize) {
        let finding = &self.findings.all[index];
        let mut traits = Traits::default();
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
        'smaller: while let Some(case) = self.findings.all[index].case.clone() {
            for candidate in simpler(&case) {
                if tried.len() >= SHRINK_TRIALS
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

    /// If nothing sets the case apart, its trait may be an optional argument that it lacks.
    async fn traits(&mut self, index: usize) -> Traits {
        let Some(case) = self.findings.all[index].case.clone() else { return Traits::default() };
        let (mut traits, call) = (Traits::of(&case.calls), case.last());
        let is_lacking = |(name, _): &(&String, _)| traits.is_empty() && call.arguments.get(name).is_none();
        let lacking: Vec<_> =
            call.operation.full.as_object().into_iter().flatten().filter(is_lacking).take(CURES).collect();
        for (name, value) in lacking {
            let pointer = format!("/{}", mcpassay_protocol::json::pointer_step(name));
            let cured = case.with(0, |call| set_at(&mut call.arguments, &pointer, value.clone()));
            if self.sight(index, &cured).await.is_none() {
                traits.add_absence(&case, &pointer);
                break;
            }
        }
        traits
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
        // Only a death that came after the answer needs looking for.
        let may_kill = known.is_fatal && !known.exchange.is_troubled();
        for _ in 0..if case.calls.iter().any(|call| call.together) { RACES } else { 1 } {
            let seen = self.rig.try_alone(case, timeout, may_kill).await;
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
