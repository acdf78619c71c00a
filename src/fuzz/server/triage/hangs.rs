//! Tells hangs from slow answers, by waiting them out while the fuzzing goes on.

use std::time::Duration;

use mcpassay_protocol::meta;
use tokio::time::Instant;

use super::{
    Triage,
    findings::{Finding, Proof},
};
use crate::fuzz::server::{attempt::Attempt, checks::Kind, rig::fork};

/// How many inputs that block the whole server are waited out, one after another, when the time is up.
const MAX_FINAL_WAITS: usize = 2;

pub struct Waited {
    finding: usize,
    /// The generation of the shared server, unless the wait had a process to itself.
    generation: Option<u64>,
    attempt: Attempt,
}

impl Triage {
    /// Whether starting the server again would cut a wait short.
    pub fn is_waiting_on_server(&self) -> bool {
        !self.waits.is_empty() && !self.rig.can_fork()
    }

    /// What [`Self::last_waits`] will take, as far as is known.
    pub fn time_for_last_waits(&self) -> Duration {
        let due = self.findings.all.iter().filter(|finding| finding.proof == Proof::Due && self.must_be_last(finding));
        let cases = due.filter_map(|finding| finding.case.as_ref()).take(MAX_FINAL_WAITS);
        cases.map(|case| self.rig.restart_cost + self.rig.pace.proof(case, Duration::ZERO)).sum()
    }

    /// Whether waiting it out would block the server that is being fuzzed.
    fn must_be_last(&self, finding: &Finding) -> bool {
        finding.sighting.is_fatal && !self.rig.can_fork()
    }

    /// Takes in the waits that have ended, and starts those that will not hold up the fuzzing.
    pub fn tend_waits(&mut self) {
        while let Some(waited) = self.waits.try_join_next() {
            waited.into_iter().for_each(|waited| self.conclude(waited));
        }
        for index in 0..self.findings.all.len() {
            let finding = &self.findings.all[index];
            if finding.proof == Proof::Due && !self.must_be_last(finding) {
                self.start_wait(index);
            }
        }
    }

    pub async fn finish_waits(&mut self) {
        while let Some(waited) = self.waits.join_next().await {
            waited.into_iter().for_each(|waited| self.conclude(waited));
        }
    }

    /// Waits out what is still suspected, now that nothing else needs the server.
    pub async fn last_waits(&mut self) {
        self.tend_waits();
        self.finish_waits().await;
        for _ in 0..MAX_FINAL_WAITS {
            let Some(index) = self.findings.all.iter().position(|finding| finding.proof == Proof::Due) else { return };
            self.rig.refresh().await;
            self.start_wait(index);
            self.finish_waits().await;
            self.rig.is_blocked = self.findings.all[index].proof == Proof::Given;
        }
    }

    fn start_wait(&mut self, index: usize) {
        let finding = &mut self.findings.all[index];
        let Some(case) = finding.case.clone().filter(|_| self.rig.down.is_none()) else { return };
        finding.proof = Proof::UnderWay;
        let holds_up_restarts = self.rig.can_restart() && !self.rig.can_fork();
        let left = self.end.saturating_duration_since(Instant::now() + self.rig.restart_cost * 2);
        let spare = if holds_up_restarts { Duration::ZERO } else { Duration::from_secs(left.as_secs()) };
        let mut terms = self.rig.terms(self.rig.pace.proof(&case, spare));
        let generation = (!self.rig.can_fork()).then_some(self.rig.generation);
        let mut steps = case.steps();
        // A tool that reports progress is at work.
        for step in steps.last_mut().into_iter().filter(|_| case.last().mutation.is_none()) {
            step.set.insert(format!("/params/_meta/{}", meta::PROGRESS_TOKEN), "${unique}".into());
        }
        self.waits.spawn(async move {
            let attempt = async {
                if generation.is_none() {
                    terms.session = fork(terms.session.clone()).await?;
                }
                Some(terms.run(&case, &steps).await)
            };
            Waited { finding: index, generation, attempt: attempt.await.unwrap_or_default() }
        });
    }

    fn conclude(&mut self, Waited { finding: index, generation, attempt }: Waited) {
        let finding = &mut self.findings.all[index];
        let Some(case) = finding.case.clone().filter(|_| finding.proof == Proof::UnderWay) else { return };
        let (operation, pace) = (&case.last().operation, &mut self.rig.pace);
        let took = attempt.answers.iter().map(|answer| answer.took).max().unwrap_or_default();
        let silence = attempt.sightings.into_iter().find(|seen| seen.is(Kind::Hang));
        finding.proof = match silence {
            _ if generation.is_some_and(|then| then != self.rig.generation) => Proof::Due,
            None if took < pace.glance(&case) && finding.past.is_some() => Proof::Parked,
            Some(silence)
                if silence.exchange.calls("notifications/progress").count() < 2
                    && !pace.is_beyond_judging(operation) =>
            {
                let is_fatal = finding.sighting.is_fatal;
                let detail =
                    if is_fatal { format!("blocked the server and {}", silence.detail) } else { silence.detail };
                (finding.sighting.detail, finding.sighting.exchange) = (detail, silence.exchange);
                if pace.has_answered(operation) { Proof::Given } else { Proof::Undecidable }
            }
            _ => {
                pace.record(operation, took);
                Proof::Withdrawn
            }
        };
        if self.rig.pace.is_beyond_judging(operation) {
            self.note_slow(&case);
        }
        self.save();
    }
}
