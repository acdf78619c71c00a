//! What has been found: one entry for each cause.

use std::{collections::HashMap, path::PathBuf};

use super::traits::{Traits, guesses_handles};
use crate::fuzz::server::{
    attempt::Sighting,
    case::{Case, Claim},
    checks::Kind,
    rig::Past,
};

/// How many different inputs are reported for one check, operation and wording.
const MAX_PER_CAUSE: usize = 4;
/// How often one cause is looked into. After that it is only counted.
const MAX_INQUIRIES: u32 = 24;
/// An operation that has cost this many restarts or timeouts is called no more.
const MAX_STRIKES: u32 = 5;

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

/// Most findings speak for themselves. A hang is one only after a whole timeout of silence.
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

    /// Whether the input tells this finding from others with its cause. If not, there is only one.
    fn is_told_by_input(&self) -> bool {
        [Kind::Crash, Kind::Hang, Kind::InternalError].into_iter().any(|kind| self.sighting.is(kind))
    }

    /// Whether `case` shows the same with the handles that this finding only hit on, and so will on any server.
    fn is_bettered_by(&self, case: &Case) -> bool {
        let is_unproven = self.past.is_some() || self.standing == Standing::SeenOnce;
        is_unproven && self.case.as_ref().is_some_and(|ours| guesses_handles(ours.last(), case.last()))
    }

    fn explains(&self, case: &Case, sighting: &Sighting) -> bool {
        let is_stale_handle = self.case.as_ref().is_some_and(|ours| guesses_handles(case.last(), ours.last()));
        // Looking into state again would cost restarts.
        let is_recurring_state = self.is_stateful && sighting.is_costly();
        !self.is_told_by_input()
            || !self.is_bettered_by(case)
                && (is_stale_handle || is_recurring_state || self.occurs_in(case, case.calls.len()))
    }

    fn occurs_in(&self, case: &Case, length: usize) -> bool {
        let calls = &case.calls[..length];
        let theirs = Traits::of(calls);
        self.traits.iter().any(|traits| traits.occur_in(calls, &theirs))
    }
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
        let known = same.iter().position(|finding| case.is_none_or(|case| finding.explains(case, sighting)));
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
    pub fn settle(&mut self, newest: usize, traits: Traits) {
        let (earlier, rest) = self.all.split_at_mut(newest);
        let finding = &mut rest[0];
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
                    (true, false) if traits.is_empty() => true,
                    (_, true) => false,
                    // A plain call that fails says that the server's state is at fault, not an earlier finding's input.
                    _ => known
                        .traits
                        .first()
                        .is_some_and(|first| first.resemble(&traits) && (first.is_empty() || !traits.is_empty())),
                }
        };
        let Some(known) = earlier.iter_mut().find(is_same) else { return finding.traits = vec![traits] };
        (known.count, finding.proof) = (known.count + finding.count, Proof::Withdrawn);
        known.traits.extend((!traits.is_empty()).then_some(traits));
    }

    /// Folds a finding into another that already says that its case fails, if there is one.
    pub fn fold(&mut self, index: usize) -> bool {
        let Some(other) = self.all[index].case.as_ref().and_then(|case| self.explaining(case, index)) else {
            return false;
        };
        self.all[other].count += self.all[index].count;
        self.all[index].proof = Proof::Withdrawn;
        true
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
            let subject =
                if call.mutation.is_some() { Subject::Envelope } else { Subject::Operation(call.operation.index) };
            let costly = self.all.iter().filter(|finding| finding.is_open() && finding.sighting.is_costly());
            let mut known = costly.filter(|finding| finding.cause.subject == subject).peekable();
            let is_retired =
                known.peek().is_some() && self.strikes.get(&subject).is_some_and(|strikes| *strikes >= MAX_STRIKES);
            is_retired || known.any(|finding| !finding.is_bettered_by(case) && finding.occurs_in(case, index + 1))
        })
    }
}
