//! Tries findings on a fresh server, and for those that pass there, finds the earlier calls that they need.
//!
//! A start can take a second, so the earlier cases are not bisected. They are sent once more, the smallest first,
//! with the failing case after each: the one after which it fails is the culprit.

use std::{collections::HashSet, time::Duration};

use tokio::time::Instant;

use super::{
    Server, Triage,
    findings::{Finding, Proof, Standing},
    traits::Traits,
};
use crate::{
    catalogue::suite_file::MAX_TIMES,
    fuzz::server::{
        case::{Call, Case, Claim},
        checks::Kind,
        rig::Past,
    },
};

/// How often a call is repeated to see whether it is the count that matters.
const MAX_REPEATS: u32 = 1200;
const SEARCH_TIME: Duration = Duration::from_secs(4);
const STARTS_TO_ISOLATE: usize = 2;
/// The cases that are searched first, and that a finding keeps if no culprit is found.
const RECENT: usize = 48;

impl Triage {
    /// About what [`Self::audit`] will take: one start, and a few for each finding that seems to need state.
    pub fn time_for_audit(&self) -> Duration {
        let due = || self.findings.all.iter().filter(|finding| finding.is_audit_due());
        let starts =
            due().take(1).count() + STARTS_TO_ISOLATE * due().filter(|finding| seems_stateful(finding)).count();
        self.rig.restart_cost * starts as u32
    }

    /// One start serves all the findings that need no state, and that is most.
    pub async fn audit(&mut self) {
        let (mut stateful, mut refreshed) = (Vec::new(), None);
        let mut due = self.due();
        due.sort_by_key(|index| self.findings.all[*index].sighting.revision);
        for index in due {
            let finding = &self.findings.all[index];
            let (Some(case), revision) = (finding.case.clone(), finding.sighting.revision) else { continue };
            let is_repeated = finding.standing == Standing::Repeated;
            // Only where each revision has a process does each need a start.
            let process = self.rig.can_fork().then_some(revision);
            let server = if refreshed == Some(process) { Server::Running } else { Server::Fresh };
            let stands_alone = if self.rig.can_restart() && self.has_time_for(server) {
                self.rig.switch_to(revision).await;
                if refreshed.replace(process) != Some(process) {
                    self.rig.refresh().await;
                }
                is_repeated && self.reproduces(index, &case, Server::Running).await
            } else {
                !seems_stateful(finding)
            };
            match stands_alone {
                true => self.findings.all[index].past = None,
                false => stateful.push((index, revision)),
            }
        }
        for (index, revision) in stateful {
            self.rig.switch_to(revision).await;
            self.isolate(index).await;
        }
        self.save();
    }

    /// Settles, with no more requests, what an audit has not.
    pub fn wind_up(&mut self) {
        for index in self.due() {
            let finding = &mut self.findings.all[index];
            if seems_stateful(finding) {
                finding.keep_past();
            }
        }
        self.findings.fold_unexplained();
        self.save();
    }

    fn due(&self) -> Vec<usize> {
        (0..self.findings.all.len()).filter(|index| self.findings.all[*index].is_audit_due()).collect()
    }

    /// Looks for the state that a finding needs. Failing that, it keeps the calls that came before it.
    pub(super) async fn isolate(&mut self, index: usize) {
        let finding = &self.findings.all[index];
        let (Some(past), Some(trigger)) = (finding.past.clone(), finding.case.clone()) else { return };
        if !(self.rig.can_restart() && self.search(index, &trigger, &past).await) {
            self.findings.all[index].keep_past();
            return self.save();
        }
        self.findings.all[index].past = None;
        if !self.findings.fold(index) {
            self.shrink(index, Server::Fresh, [trigger.text()].into()).await;
            let finding = &mut self.findings.all[index];
            if finding.proof == Proof::Parked {
                finding.proof = Proof::Due;
            }
            let traits = finding.case.iter().map(|case| Traits::of(&case.calls));
            (finding.is_stateful, finding.traits) = (true, traits.filter(|traits| !traits.is_empty()).collect());
        }
        self.save();
    }

    /// Starts on a server that has had little else. On success the finding has a case that fails on a fresh one.
    async fn search(&mut self, index: usize, trigger: &Case, past: &Past) -> bool {
        let repeated = |case: &Case, times: u32| {
            case.with(case.calls.len() - 1, |call| call.times = if call.together { 1 } else { times.max(call.times) })
        };
        if !self.has_time_for(Server::Running) {
            return false;
        }
        // The search for another finding may have used up the calls that this one counts.
        if self.rig.past().calls_of(trigger) > trigger.last().times && self.has_time_for(Server::Fresh) {
            self.rig.refresh().await;
        }
        let most = if self.rig.pace.is_slow(&trigger.last().operation) { 1 } else { MAX_REPEATS };
        let before = self.rig.past().calls_of(trigger);
        if let Some(mut seen) = self.sight(index, &repeated(trigger, past.calls_of(trigger).min(most))).await {
            // The calls that this server had already had count too.
            seen.position.1 = seen.position.1.saturating_add(before).min(most + before);
            self.adopt(index, &repeated(trigger, seen.position.1), seen);
            return true;
        }
        let (began, limit, mut sent) = (Instant::now(), SEARCH_TIME * self.leisure, Case::default());
        for suspect in self.suspects(past) {
            if began.elapsed() > limit || !self.has_time_for(Server::Fresh) {
                break;
            }
            let pair = suspect.clone().then(trigger);
            if self.sight(index, &pair).await.is_none() {
                sent = sent.then(&suspect);
                continue;
            }
            let piled_up =
                repeated(&suspect, self.rig.past().calls_of(&suspect).max(past.calls_of(&suspect)).min(MAX_REPEATS));
            for candidate in [pair.clone(), piled_up.then(trigger), singles(sent).then(&pair)] {
                if self.has_time_for(Server::Fresh) && self.reproduces(index, &candidate, Server::Fresh).await {
                    return true;
                }
            }
            return false;
        }
        false
    }

    /// The distinct earlier cases that could have changed something: the recent ones first, and the small before the large.
    fn suspects(&self, past: &Past) -> Vec<Case> {
        let mut seen = HashSet::new();
        let could_matter = |case: &&Case| {
            case.calls.iter().any(|call| call.operation.is_tool() && call.mutation.is_none())
                && !case.calls.iter().any(|call| self.rig.pace.is_slow(&call.operation))
                && !self.findings.bar(case)
        };
        let sized =
            past.cases.iter().rev().map(AsRef::as_ref).filter(could_matter).enumerate().filter_map(|(age, case)| {
                // Whether it is the number of calls that matters is tried once the culprit is known.
                let mut case = case.clone();
                case.calls.iter_mut().for_each(|call| call.times = call.times.min(2));
                let text = case.text();
                let order = (age >= RECENT, text.len());
                seen.insert(text).then_some((order, case))
            });
        let mut sized: Vec<_> = sized.collect();
        sized.sort_by_key(|(order, _)| *order);
        sized.into_iter().map(|(_, case)| case).collect()
    }
}

impl Finding {
    pub(super) fn is_audit_due(&self) -> bool {
        self.past.is_some() && self.is_open()
    }

    /// Gives up on finding the state that it needs. Only what speaks for itself, or was seen twice, still stands.
    fn keep_past(&mut self) {
        let (Some(past), Some(trigger)) = (self.past.take(), &self.case) else { return };
        let is_self_evident =
            !self.sighting.is_of_rule() && (!self.sighting.is(Kind::Hang) || self.proof == Proof::Given);
        if self.proof == Proof::Parked || !is_self_evident && self.standing == Standing::SeenOnce {
            self.proof = Proof::Withdrawn;
        }
        (self.prelude, self.standing) = (Some(prelude(trigger, &past)), Standing::SeenOnce);
        (self.is_stateful, self.traits) = (true, Vec::new());
    }
}

/// With no fresh server to ask, the sign of state is a failure that does not recur, or a plain call that has worked before.
fn seems_stateful(finding: &Finding) -> bool {
    let was_called = finding.past.iter().zip(&finding.case).any(|(past, case)| past.calls_of(case) > 1);
    finding.standing == Standing::SeenOnce || was_called && finding.traits.iter().all(Traits::is_empty)
}

/// Only the calls that need no other, so that no missing handle can stop the rest.
fn singles(mut case: Case) -> Case {
    case.calls.retain(|call| call.bindings.is_empty() && call.mutation.is_none() && call.claim == Claim::Valid);
    case.calls.iter_mut().for_each(|call| call.together = false);
    case
}

/// The best guess at what led up to `trigger`: as many calls of its operation, and the latest calls of all.
fn prelude(trigger: &Case, past: &Past) -> Case {
    let mut usual = Call::plain(&trigger.last().operation);
    usual.times = past.calls_of(trigger).min(MAX_TIMES);
    let latest = past.cases.iter().skip(past.cases.len().saturating_sub(RECENT));
    let mut prelude = singles(latest.fold(Case::default(), |all, case| all.then(case)));
    prelude.calls.splice(..0, (usual.times > 1).then_some(usual));
    prelude
}
