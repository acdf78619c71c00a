//! What has been found: one entry for each cause.

use std::{collections::HashMap, path::PathBuf};

use super::traits::{Traits, guesses_handles};
use crate::fuzz::server::{
    attempt::Sighting,
    case::{Call, Case, Claim},
    checks::Kind,
    rig::Past,
};

/// How many different inputs are reported for one check, operation and wording.
const MAX_PER_CAUSE: usize = 4;
/// How often one cause is looked into. After that it is only counted.
const MAX_INQUIRIES: u32 = 24;
/// An operation that has cost this many restarts or timeouts is called no more.
const MAX_STRIKES: u32 = 4;

/// As much of a cause as the answer shows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    check: &'static str,
    subject: Subject,
    signature: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Subject {
    Operation(usize),
    Method(&'static str),
    /// The handling of messages as such, whichever request carried the damage.
    Envelope,
}

pub struct Finding {
    pub cause: Cause,
    /// The smallest case that is known to fail. None if no input is to blame, as for a list.
    pub case: Option<Case>,
    /// Calls to send before it, where it is not known which of them it needs.
    pub prelude: Option<Case>,
    pub sighting: Sighting,
    pub count: u64,
    pub standing: Standing,
    pub proof: Proof,
    /// What the server had been sent before, until it is known whether that matters.
    pub past: Option<Past>,
    /// By these the same cause is recognised in other cases.
    pub traits: Vec<Traits>,
    /// Whether it takes state that earlier calls left behind.
    pub is_stateful: bool,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    SeenOnce,
    Repeated,
}

/// Most findings speak for themselves. A hang is one only after a long silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    Given,
    Due,
    UnderWay,
    /// A fresh server answered, so the state that it takes must be found first.
    Parked,
    /// The operation has never answered, so it may just be slow.
    Undecidable,
    /// It was slow, it did not recur, or it is another finding's cause.
    Withdrawn,
}

#[derive(Default)]
pub struct Findings {
    pub all: Vec<Finding>,
    inquiries: HashMap<Cause, u32>,
    strikes: HashMap<Subject, u32>,
}

impl Subject {
    fn of(call: &Call) -> Self {
        if call.mutation.is_some() { Self::Envelope } else { Self::Operation(call.operation.index) }
    }
}

impl Cause {
    pub fn of(case: Option<&Case>, sighting: &Sighting) -> Self {
        let subject =
            match case.map(Case::last) {
                None => Subject::Envelope,
                Some(_) if sighting.is_of_rule() => Subject::Envelope,
                Some(call) if call.mutation.is_some() && sighting.exchange.result().is_none() => Subject::Envelope,
                Some(call) if sighting.is(Kind::RefusalCode) && !call.operation.is_tool() => {
                    if call.claim == Claim::Valid { Subject::Method(call.operation.method) } else { Subject::Envelope }
                }
                Some(call) => Subject::Operation(call.operation.index),
            };
        Self { check: &sighting.check.id, subject, signature: sighting.signature.clone() }
    }
}

impl Finding {
    pub fn is_open(&self) -> bool {
        self.proof != Proof::Withdrawn
    }

    fn is_explained(&self) -> bool {
        self.is_open() && self.standing == Standing::Repeated
    }

    /// Whether the input tells this finding from others with its cause. If not, there is only one: looking into a second
    /// crash or hang of one operation would cost restarts and timeouts, and is nearly always the first again.
    fn is_told_by_input(&self) -> bool {
        self.sighting.is(Kind::InternalError)
    }

    /// Whether `case` shows the same more plainly: with no damage to the request, or with the handles that this finding
    /// only hit on, and so on any server.
    fn is_bettered_by(&self, case: &Case) -> bool {
        let is_unproven = self.past.is_some() || self.standing == Standing::SeenOnce;
        self.case.as_ref().is_some_and(|ours| {
            is_needlessly_damaged(ours, case) || is_unproven && guesses_handles(ours.last(), case.last())
        })
    }

    fn explains(&self, case: &Case) -> bool {
        let is_worse = |ours: &Case| is_needlessly_damaged(case, ours) || guesses_handles(case.last(), ours.last());
        !self.is_bettered_by(case)
            && (!self.is_told_by_input()
                || self.case.as_ref().is_some_and(is_worse)
                || self.occurs_in(case, case.calls.len()))
    }

    /// Whether other values in the same arguments are one bug: the exception is worded alike, or one of the two only
    /// sent what the server's validator turns into the other's.
    fn is_same_slip(&self, other: &Self, theirs: &Traits) -> bool {
        let is_worded_alike = !self.cause.signature.is_empty() && self.sighting.detail == other.sighting.detail;
        let is_repaired =
            |finding: &Self| finding.case.as_ref().is_some_and(|case| case.last().claim == Claim::Repairable);
        (is_worded_alike || is_repaired(self) != is_repaired(other))
            && self.traits.iter().any(|ours| ours.share_places(theirs))
    }

    fn occurs_in(&self, case: &Case, length: usize) -> bool {
        let calls = &case.calls[..length];
        let theirs = Traits::of(calls);
        self.traits.iter().any(|traits| traits.occur_in(calls, &theirs))
    }
}

fn is_needlessly_damaged(case: &Case, other: &Case) -> bool {
    case.last().mutation.is_some() && other.last().mutation.is_none()
}

impl Findings {
    pub fn reportable(&self) -> usize {
        self.all.iter().filter(|finding| finding.proof == Proof::Given).count()
    }

    /// Counts the sighting if its cause is known, or has had its share of attention.
    pub fn absorb(&mut self, case: Option<&Case>, sighting: &Sighting) -> bool {
        let cause = Cause::of(case, sighting);
        if sighting.is_costly() {
            *self.strikes.entry(cause.subject).or_default() += 1;
        }
        let inquiries = self.inquiries.entry(cause.clone()).or_default();
        let mut same: Vec<_> =
            self.all.iter_mut().filter(|finding| finding.cause == cause && finding.is_open()).collect();
        let is_exhausted = same.len() >= MAX_PER_CAUSE || *inquiries >= MAX_INQUIRIES;
        let known = same.iter().position(|finding| case.is_none_or(|case| finding.explains(case)));
        if known.is_none() && !is_exhausted {
            *inquiries += 1;
            return false;
        }
        same.get_mut(known.unwrap_or(0)).into_iter().for_each(|finding| finding.count += 1);
        true
    }

    pub fn add(&mut self, case: Option<Case>, sighting: Sighting, past: Option<Past>) -> usize {
        self.all.push(Finding {
            cause: Cause::of(case.as_ref(), &sighting),
            traits: Vec::new(),
            proof: if sighting.is(Kind::Hang) { Proof::Due } else { Proof::Given },
            case,
            prelude: None,
            sighting,
            count: 1,
            standing: Standing::SeenOnce,
            past,
            is_stateful: false,
            file: None,
        });
        self.all.len() - 1
    }

    /// Gives a cut-down finding its traits, or folds it into an earlier one that they show to be the same.
    pub fn settle(&mut self, newest: usize, all_traits: Vec<Traits>) {
        let (earlier, rest) = self.all.split_at_mut(newest);
        let (finding, traits) = (&mut rest[0], &all_traits[0]);
        let is_bettered = |known: &&mut Finding| finding.case.as_ref().is_some_and(|case| known.is_bettered_by(case));
        let bettered: Vec<_> = earlier
            .iter_mut()
            .filter(|known| known.is_open() && known.cause == finding.cause)
            .filter(is_bettered)
            .collect();
        for known in bettered {
            (finding.count, known.proof) = (finding.count + known.count, Proof::Withdrawn);
        }
        let is_same = |known: &&mut Finding| {
            let needs_state = |finding: &Finding| finding.is_stateful || finding.standing == Standing::SeenOnce;
            known.is_open()
                && known.cause == finding.cause
                && match (needs_state(known), needs_state(finding)) {
                    (true, true) => true,
                    (false, false) if !finding.is_told_by_input() => true,
                    (true, false) if traits.is_empty() => true,
                    (_, true) => false,
                    (false, false) if known.is_same_slip(finding, traits) => true,
                    // A plain call that fails says that the server's state is at fault, not an earlier finding's input.
                    _ => known
                        .traits
                        .first()
                        .is_some_and(|first| first.resemble(traits) && (first.is_empty() || !traits.is_empty())),
                }
        };
        let Some(known) = earlier.iter_mut().find(is_same) else { return finding.traits = all_traits };
        (known.count, finding.proof) = (known.count + finding.count, Proof::Withdrawn);
        known.traits.extend(all_traits.into_iter().filter(|traits| !traits.is_empty()));
    }

    /// Folds a finding into another that already says that its case fails, if there is one.
    pub fn fold(&mut self, index: usize) -> bool {
        let other = self.all[index].case.as_ref().and_then(|case| self.explaining(case, index));
        other.inspect(|other| self.merge(index, *other)).is_some()
    }

    /// Folds a death that its own case does not explain into a known one whose operation was called `nearby`.
    pub fn blame_known_killer(&mut self, index: usize, nearby: &[Case]) -> bool {
        let was_called = |subject| nearby.iter().flat_map(|case| &case.calls).any(|call| Subject::of(call) == subject);
        let is_killer = |known: &Finding| {
            known.is_explained() && known.sighting.is_fatal && known.cause.check == self.all[index].cause.check
        };
        let Some(killer) = self.all.iter().position(|known| is_killer(known) && was_called(known.cause.subject)) else {
            return false;
        };
        *self.strikes.entry(self.all[killer].cause.subject).or_default() += 1;
        self.merge(index, killer);
        true
    }

    /// Folds each failure that could not be brought about again into one with its cause that could.
    pub fn fold_unexplained(&mut self) {
        for index in 0..self.all.len() {
            let finding = &self.all[index];
            let other = self.all.iter().position(|other| other.is_explained() && other.cause == finding.cause);
            if let Some(other) = other.filter(|_| finding.is_open() && !finding.is_explained()) {
                self.merge(index, other);
            }
        }
    }

    fn merge(&mut self, index: usize, into: usize) {
        self.all[into].count += self.all[index].count;
        self.all[index].proof = Proof::Withdrawn;
    }

    /// A finding other than `except` that already says that `case` fails in the same way.
    pub fn explaining(&self, case: &Case, except: usize) -> Option<usize> {
        let explains = |other: &Finding| {
            other.is_open()
                && other.cause == self.all[except].cause
                && !other.is_bettered_by(case)
                && other.occurs_in(case, case.calls.len())
        };
        (0..self.all.len()).find(|index| *index != except && explains(&self.all[*index]))
    }

    /// Whether `case` would most likely cost a restart or a timeout, and show nothing new.
    pub fn bar(&self, case: &Case) -> bool {
        case.calls.iter().enumerate().any(|(index, call)| {
            let subject = Subject::of(call);
            let costly = self.all.iter().filter(|finding| finding.is_open() && finding.sighting.is_costly());
            let mut known = costly.filter(|finding| finding.cause.subject == subject).peekable();
            let is_retired =
                known.peek().is_some() && self.strikes.get(&subject).is_some_and(|strikes| *strikes >= MAX_STRIKES);
            is_retired || known.any(|finding| !finding.is_bettered_by(case) && finding.occurs_in(case, index + 1))
        })
    }
}
