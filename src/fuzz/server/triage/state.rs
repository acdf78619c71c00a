//! Tries findings on a fresh server, and for those that pass there, finds the earlier calls that they need.
//!
//! A start can take a second, so the earlier cases are not bisected. They are sent once more, the smallest first,
//! with the failing case after each: the one after which it fails is the culprit.

use std::{collections::HashSet, time::Duration};

use tokio::time::Instant;

use super::{
    Server, Triage,
    findings::{Proof, Standing},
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
/// The cases that are searched first, and that a finding keeps if no culprit is found.
const RECENT: usize = 48;

impl Triage {
    pub fn has_audit_due(&self) -> bool {
        self.findings.all.iter().any(|finding| finding.past.is_some() && finding.is_open())
    }

    /// One start serves all the findings that need no state, and that is most.
    pub async fn audit(&mut self) {
        let is_due = |index: &usize| self.findings.all[*index].past.is_some() && self.findings.all[*index].is_open();
        let (due, mut stateful): (Vec<_>, _) = ((0..self.findings.all.len()).filter(is_due).collect(), Vec::new());
        let mut refreshed = None;
        for index in due {
            let finding = &self.findings.all[index];
            let (Some(case), revision) = (finding.case.clone(), finding.sighting.revision) else { continue };
            let is_repeated = finding.standing == Standing::Repeated;
            let stands_alone = if self.rig.can_restart() {
                self.rig.switch_to(revision).await;
                if refreshed.replace(revision) != Some(revision) {
                    self.rig.refresh().await;
                }
                is_repeated && self.reproduces(index, &case, Server::Running).await
            } else {
                // With no fresh server to ask, a plain call that has worked before is the sign of state.
                let was_called = finding.past.as_ref().is_some_and(|past| past.calls_of(&case) > 1);
                is_repeated && !(was_called && finding.traits.iter().all(Traits::is_empty))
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

    /// Looks for the state that a finding needs. Failing that, it keeps the calls that came before it.
    pub(super) async fn isolate(&mut self, index: usize) {
        let finding = &mut self.findings.all[index];
        let (Some(past), Some(trigger)) = (finding.past.take(), finding.case.clone()) else { return };
        let is_found = self.rig.can_restart() && self.search(index, &trigger, &past).await;
        if is_found && self.findings.fold(index) {
            return self.save();
        } else if is_found {
            self.shrink(index, Server::Fresh, [trigger.text()].into()).await;
        }
        let finding = &mut self.findings.all[index];
        let is_self_evident =
            !finding.sighting.is_of_rule() && (!finding.sighting.is(Kind::Hang) || finding.proof == Proof::Given);
        match finding.proof {
            _ if !is_found && !is_self_evident && finding.standing == Standing::SeenOnce => {
                finding.proof = Proof::Withdrawn
            }
            Proof::Parked => finding.proof = if is_found { Proof::Due } else { Proof::Withdrawn },
            _ => {}
        }
        if !is_found {
            (finding.prelude, finding.standing) = (Some(prelude(&trigger, &past)), Standing::SeenOnce);
        }
        let traits = finding.case.iter().filter(|_| is_found).map(|case| Traits::of(&case.calls));
        (finding.is_stateful, finding.traits) = (true, traits.filter(|traits| !traits.is_empty()).collect());
        self.save();
    }

    /// Starts on a server that has had little else. On success the finding has a case that fails on a fresh one.
    async fn search(&mut self, index: usize, trigger: &Case, past: &Past) -> bool {
        let repeated = |case: &Case, times: u32| {
            case.with(case.calls.len() - 1, |call| call.times = if call.together { 1 } else { times.max(call.times) })
        };
        let most = if self.rig.pace.is_slow(&trigger.last().operation) { 1 } else { MAX_REPEATS };
        let before = self.rig.past().calls_of(trigger);
        if let Some(mut seen) = self.sight(index, &repeated(trigger, past.calls_of(trigger).min(most))).await {
            // The calls that this server had already had count too.
            seen.position.1 = seen.position.1.saturating_add(before).min(most + before);
            self.adopt(index, &repeated(trigger, seen.position.1), seen);
            return true;
        }
        let (began, limit, mut sent) = (Instant::now(), SEARCH_TIME * self.leisure, Case::default());
        for suspect in self.suspects(past).into_iter().take_while(|_| began.elapsed() < limit) {
            let pair = suspect.clone().then(trigger);
            if self.sight(index, &pair).await.is_none() {
                sent = sent.then(&suspect);
                continue;
            }
            let piled_up =
                repeated(&suspect, self.rig.past().calls_of(&suspect).max(past.calls_of(&suspect)).min(MAX_REPEATS));
            for candidate in [pair.clone(), piled_up.then(trigger), singles(sent).then(&pair)] {
                if self.reproduces(index, &candidate, Server::Fresh).await {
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
