//! Gathers verdicts: one per check and revision, however often the check is seen to hold or to break.

use std::{
    collections::{BTreeMap, HashSet},
    sync::{Arc, Mutex, MutexGuard},
};

use mcpassay_protocol::Revision;

use crate::{
    catalogue::Check,
    probe::Observer,
    results::{CheckResult, Evidence, Status},
    rules::Rulebook,
    transcript::{Conversation, Exchange},
    verdict::{Outcome, Stop},
};

/// Exchanges kept of one check, where they are kept at all.
const MAX_EXAMPLES: usize = 64;

pub struct Tally {
    selected: HashSet<&'static str>,
    rulebook: Rulebook,
    keep_examples: bool,
    entries: Mutex<BTreeMap<(&'static str, Revision), Entry>>,
}

struct Entry {
    check: &'static Check,
    status: Status,
    message: String,
    /// The verdict stands only until the check is seen to hold or to break.
    provisional: bool,
    count: u64,
    offence: Option<Offence>,
    /// The check whose level and requirements the result takes instead of its own.
    charged_as: Option<&'static Check>,
    examples: Vec<Arc<Exchange>>,
}

/// The exchange that a failure shows.
#[derive(Clone, Debug)]
pub struct Offence {
    /// What was sent, in a few words.
    pub subject: String,
    /// The checks to run to see it again. Empty if only a whole run is sure to show it.
    pub causes: Vec<&'static str>,
    evidence: Evidence,
}

impl Tally {
    /// Only `checks` are reported.
    pub fn new(checks: &[&'static Check], keep_examples: bool) -> Self {
        let selected = checks.iter().map(|check| check.id.as_str()).collect();
        Self { selected, rulebook: Rulebook::of(checks.iter().copied()), keep_examples, entries: Mutex::default() }
    }

    pub fn observer(self: &Arc<Self>) -> Observer {
        let tally = self.clone();
        Arc::new(move |exchange, conversation| tally.observe(exchange, conversation))
    }

    /// Applies the rules to an exchange.
    pub fn observe(&self, exchange: &Arc<Exchange>, conversation: &Conversation) {
        let (revision, rulings) = (conversation.revision(), self.rulebook.apply(exchange, conversation));
        let mut entries = self.entries();
        for (check, ruling) in rulings {
            let entry = entries.entry((&check.id, revision)).or_insert_with(|| Entry::new(check));
            match ruling {
                Ok(()) => entry.pass(),
                Err(breach) => entry.fail(breach.message, breach.count, exchange, &breach.focus),
            }
            let is_new_kind =
                |examples: &[Arc<Exchange>]| examples.iter().all(|kept| kept.method() != exchange.method());
            if self.keep_examples && entry.examples.len() < MAX_EXAMPLES && is_new_kind(&entry.examples) {
                entry.examples.push(exchange.clone());
            }
        }
    }

    /// Takes a case's outcome, and the exchanges that it made.
    pub fn record(&self, check: &'static Check, revision: Revision, outcome: &Outcome, history: &[Arc<Exchange>]) {
        self.update(check, revision, |entry| {
            match outcome {
                Ok(()) => entry.pass(),
                Err(Stop::Fail(message, exchange)) => entry.fail(message.clone(), 1, exchange, ""),
                Err(_) => entry.presume(outcome),
            }
            entry.examples = history.iter().take(if self.keep_examples { MAX_EXAMPLES } else { 0 }).cloned().collect();
        });
    }

    /// The verdict for a check unless it is later, or was already, seen to hold or to break.
    pub fn unless_seen(&self, check: &'static Check, revision: Revision, outcome: &Outcome) {
        self.update(check, revision, |entry| entry.presume(outcome));
    }

    /// `killer` brought the server down. That is one finding: the killer's, at the level of `stays_up`.
    pub fn record_death(
        &self,
        killer: &'static Check,
        stays_up: &'static Check,
        revision: Revision,
        message: String,
        trigger: &Exchange,
    ) {
        let is_same_death = |entry: &Entry| {
            entry.charged_as.is_some()
                && entry.offence.as_ref().is_some_and(|offence| offence.subject == trigger.subject())
        };
        let first =
            self.entries().iter().find(|(key, entry)| key.1 == revision && is_same_death(entry)).map(|(key, _)| key.0);
        self.update(killer, revision, |entry| {
            if let Some(first) = first {
                return entry.presume(&Err(Stop::Blocked(format!("the server went down again, as it did in {first}"))));
            }
            entry.fail(message, 1, trigger, "");
            entry.charged_as = Some(stays_up);
        });
        self.update(stays_up, revision, |entry| {
            entry.presume(&Err(Stop::Skip("the server went down, which the case that caused it reports".into())));
            entry.provisional = false;
        });
    }

    pub fn results(&self, target: &str) -> Vec<CheckResult> {
        self.entries().iter().map(|((_, revision), entry)| entry.result(target, *revision)).collect()
    }

    /// With `keep_examples`: a case's exchanges, or for a rule one exchange of each method that it judged.
    pub fn examples(&self, id: &str, revision: Revision) -> Vec<Arc<Exchange>> {
        self.read(id, revision, |entry| entry.examples.clone())
    }

    pub fn has_passed(&self, id: &str, revision: Revision) -> bool {
        self.read(id, revision, |entry| entry.status == Status::Pass)
    }

    pub fn offence(&self, id: &str, revision: Revision) -> Option<Offence> {
        self.read(id, revision, |entry| entry.offence.clone())
    }

    fn read<T: Default>(&self, id: &str, revision: Revision, part: impl FnOnce(&Entry) -> T) -> T {
        self.selected.get(id).and_then(|id| self.entries().get(&(*id, revision)).map(part)).unwrap_or_default()
    }

    fn update(&self, check: &'static Check, revision: Revision, change: impl FnOnce(&mut Entry)) {
        if self.selected.contains(check.id.as_str()) {
            change(self.entries().entry((&check.id, revision)).or_insert_with(|| Entry::new(check)));
        }
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<(&'static str, Revision), Entry>> {
        self.entries.lock().expect("no holder of the tally panics")
    }
}

impl Entry {
    fn new(check: &'static Check) -> Self {
        let (message, count, offence, charged_as, examples) = Default::default();
        Self { check, status: Status::Skip, message, provisional: true, count, offence, charged_as, examples }
    }

    fn presume(&mut self, outcome: &Outcome) {
        if self.provisional {
            (self.status, self.message) = match outcome {
                Ok(()) => (Status::Pass, String::new()),
                Err(Stop::Skip(reason)) => (Status::Skip, reason.clone()),
                Err(stop) => (Status::Blocked, stop.message().to_owned()),
            };
        }
    }

    fn pass(&mut self) {
        if self.status != Status::Fail {
            (self.status, self.provisional) = (Status::Pass, false);
            self.message.clear();
        }
    }

    /// Exchanges end in any order, so the one shown is not the first but the simplest to reproduce.
    fn fail(&mut self, message: String, count: u64, exchange: &Exchange, focus: &str) {
        let id = self.check.id.as_str();
        let is_unasked = exchange.sent.is_none() && exchange.case.is_none();
        let provoker = exchange.case.filter(|case| *case != id);
        let causes: Vec<_> = if is_unasked { Vec::new() } else { [id].into_iter().chain(provoker).collect() };
        if self.offence.as_ref().is_none_or(|shown| (&causes, &message) < (&shown.causes, &self.message)) {
            self.offence = Some(Offence { subject: exchange.subject(), causes, evidence: exchange.evidence(focus) });
            self.message = message;
        }
        (self.status, self.provisional) = (Status::Fail, false);
        self.count += count;
    }

    fn result(&self, target: &str, revision: Revision) -> CheckResult {
        let mut result = self.check.result(target, revision, self.status, &self.message);
        if let Some(charge) = self.charged_as {
            (result.level, result.requirements) = (charge.level, charge.citations(revision));
            result.fix = Some(charge.fix.clone());
        }
        if let Some(offence) = &self.offence {
            (result.count, result.exchange) = (Some(self.count), Some(offence.evidence.clone()));
        }
        result
    }
}
