//! Finds out what brought the server down. It need not be the case that noticed: another may have been under way,
//! two may have raced, or the server may have answered an earlier one and died a moment later.

use std::{collections::HashSet, sync::Arc, time::Duration};

use super::{Server, Triage, findings::Proof};
use crate::{
    fuzz::server::{
        attempt::{Attempt, Sighting},
        case::{Call, Case},
        checks::Kind,
    },
    transcript::{End, Exchange},
};

/// How long the server is watched after each suspect: at first, and once it is known that the death comes later.
pub const AFTERMATHS: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(300)];
/// How many of the cases before the death are suspects.
const RECENT: usize = 32;

impl Triage {
    /// `case` is the one that noticed. The `others` were under way, the newest first, and `newer` of them began after it.
    pub async fn autopsy(
        &mut self,
        case: &Case,
        attempt: &Attempt,
        unanswered: &Arc<Exchange>,
        others: Vec<Arc<Case>>,
        newer: usize,
    ) {
        let (mut sighting, past) = (self.rig.downfall(attempt, unanswered), self.rig.past().clone());
        let earlier: Vec<_> = past.cases.iter().rev().skip(1).take(RECENT).cloned().collect();
        let was_never_sent = matches!(&sighting.exchange.end, End::Closed(reason) if reason.contains("refused"));
        let blamed = match earlier.first() {
            Some(previous) if was_never_sent && sighting.position.0 == 0 => Case::clone(previous),
            _ => case.up_to(sighting.position),
        };
        sighting.position = (blamed.calls.len() - 1, u32::MAX);
        // A trial that convicts a case replaces this sighting.
        if !others.is_empty() {
            sighting.detail += ", unless it was another case that was under way (--jobs 1 tells)";
        }
        if self.findings.absorb(Some(&blamed), &sighting) {
            return self.rig.restart().await;
        }
        let is_crash = sighting.is(Kind::Crash);
        // It is on record before the slow part, in case the run is cut short.
        let index = self.findings.add(Some(blamed.clone()), sighting, Some(past));
        self.save();
        self.rig.restart().await;
        // A crash ends all that are under way, so the oldest may be the first to notice.
        let likeliest = if newer > 0 && is_crash { &others[0] } else { &blamed };
        if !self.convicts(index, likeliest, AFTERMATHS[0]).await {
            let (others, earlier) = (others.iter().map(Arc::as_ref), earlier.iter().map(Arc::as_ref));
            let under_way: Vec<_> = [&blamed].into_iter().chain(others.clone()).cloned().collect();
            let nearby: Vec<_> = under_way.iter().chain(earlier.clone()).cloned().collect();
            if self.findings.blame_known_killer(index, &nearby) {
                return self.save();
            }
            let races = others.filter_map(|other| race(&blamed, other));
            if !self.find_killer(index, under_way.into_iter().chain(races).chain(earlier.cloned()).collect()).await {
                return self.leave_unexplained(index).await;
            }
        }
        self.cut_down(index).await;
    }

    /// Tries the suspects in turn. If one kills, but not again on a fresh server, the death came late from one before.
    async fn find_killer(&mut self, index: usize, mut suspects: Vec<Case>) -> bool {
        let mut seen = HashSet::new();
        suspects.retain(|suspect| !self.findings.bar(suspect) && seen.insert(suspect.text()));
        let mut last = None;
        for (number, suspect) in suspects.iter().enumerate() {
            let aftermath = AFTERMATHS[usize::from(number + 1 == suspects.len())];
            if self.kills(suspect, aftermath).await.is_some() {
                last = Some(number);
                break;
            }
        }
        for suspect in suspects.iter().take(last.map_or(0, |last| last + 1)).rev() {
            if self.convicts(index, suspect, AFTERMATHS[1]).await {
                return true;
            }
        }
        false
    }

    /// Makes `suspect` the finding's case, if it brings the server down.
    async fn convicts(&mut self, index: usize, suspect: &Case, aftermath: Duration) -> bool {
        let is_fresh = self.rig.past().cases.is_empty();
        let Some(fatal) = self.kills(suspect, aftermath).await else { return false };
        let finding = &mut self.findings.all[index];
        finding.proof = if fatal.is(Kind::Hang) { Proof::Due } else { Proof::Given };
        finding.past.take_if(|_| is_fresh);
        self.adopt(index, suspect, fatal);
        true
    }

    async fn kills(&mut self, suspect: &Case, aftermath: Duration) -> Option<Sighting> {
        if !self.has_time_for(Server::Fresh) {
            return None;
        }
        let timeout = self.rig.pace.glance(suspect);
        self.rig.try_alone(suspect, timeout, aftermath).await.into_iter().find(|seen| seen.is_fatal)
    }

    async fn leave_unexplained(&mut self, index: usize) {
        if self.rig.down.is_some() && !self.rig.can_restart() {
            // A server that is not ours was waited for in full.
            self.findings.all[index].proof = Proof::Given;
        }
        self.isolate(index).await;
    }
}

/// `case` with a call of `other` at the same time as its last: one of the same operation, if there is one.
fn race(case: &Case, other: &Case) -> Option<Case> {
    let is_same = |call: &&Call| call.operation.index == case.last().operation.index;
    let rival = other.calls.iter().find(is_same).unwrap_or(other.last());
    let rival = Call { together: true, times: 1, ..rival.clone() };
    Some(case.with(case.calls.len() - 1, |call| call.times = 1).then(&rival.into())).filter(Case::is_closed)
}
