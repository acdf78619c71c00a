//! Calls that meet on the same state: in pairs, in random walks, repeated, at the same time and cancelled.

use std::{collections::HashSet, sync::Arc};

use rand::{
    Rng, RngExt,
    seq::{IndexedRandom, SliceRandom},
};

use super::{RANDOM_PRICE, REPEAT_PRICE, arguments::kind_of, links::Knowledge};
use crate::{
    catalogue::steps::Input,
    fuzz::server::{
        attempt::Attempt,
        case::{Call, Case, Claim},
        operation::Operation,
        pace::Pace,
    },
};

const MAX_DRILLS: usize = 1000;
/// How many states of one operation's handles are gone on from.
const MAX_STATES: usize = 4;
/// How many pages of a list are followed.
const PAGES: usize = 8;
/// How often a call is repeated before the next.
const REPEATS: [u32; 4] = [3, 5, 12, 33];

pub struct Sequences {
    /// What is tried before the random walks, last first.
    drills: Vec<Drill>,
    /// By operation, the kinds of success that it has had on a handle.
    states: Vec<HashSet<u64>>,
}

enum Drill {
    /// Two operations that take the same handle, one after the other.
    Pair([Arc<Operation>; 2]),
    /// The same, with the first called several times.
    Pile([Arc<Operation>; 2]),
    /// Calls that have left a handle in an unusual state, and then an operation on it.
    Onward(Arc<Case>, Arc<Operation>),
    /// A tool at the same time as itself.
    Race(Arc<Operation>),
    /// An operation that takes its own cursor, page after page.
    Pages(Arc<Operation>),
}

/// One sequence in the making.
struct Walk<'a, R> {
    knowledge: &'a Knowledge,
    usable: &'a [&'a Arc<Operation>],
    pace: &'a Pace,
    rng: &'a mut R,
    case: Case,
}

impl Sequences {
    pub fn new(knowledge: &Knowledge, rng: &mut impl Rng) -> Self {
        let tools = || knowledge.operations.iter().filter(|one| one.is_tool());
        let pairs = tools().flat_map(|first| knowledge.followers(first).map(move |second| [first, second]));
        let pairs = some_of(pairs.map(|pair| pair.map(Arc::clone)), rng);
        let piles = pairs.iter().filter(|[first, second]| first.index != second.index).cloned().map(Drill::Pile);
        let races = tools().cloned().map(Drill::Race);
        let paged = knowledge.operations.iter().filter(|one| knowledge.producers_of(one).any(|own| own == one.index));
        let followed = tools().filter(|tool| knowledge.followers(tool).next().is_some());
        let edges = followed.flat_map(|tool| knowledge.edge_calls(tool)).map(|call| {
            let mut path = Case::default();
            knowledge.append(&mut path, call, None, rng);
            path
        });
        let stored_edges: Vec<_> = edges.flat_map(|path| onward(knowledge, path)).collect();
        let drills = some_of(stored_edges.into_iter(), rng).into_iter().chain(piles).chain(races);
        let drills = drills.chain(pairs.iter().cloned().map(Drill::Pair)).chain(paged.cloned().map(Drill::Pages));
        Self { drills: drills.collect(), states: vec![HashSet::new(); knowledge.operations.len()] }
    }

    /// A tool that succeeds on a handle in a new way has most likely changed its state, so each operation on that
    /// handle is tried next. That walks through a life cycle of any length.
    pub fn learn(&mut self, knowledge: &Knowledge, case: &Case, attempt: &Attempt) {
        for (index, (call, answer)) in case.calls.iter().zip(&attempt.answers).enumerate() {
            let states = &mut self.states[call.operation.index];
            let is_step = call.operation.is_tool() && call.claim == Claim::Valid && !call.bindings.is_empty();
            if is_step
                && answer.exchange.success().is_some()
                && states.len() < MAX_STATES
                && states.insert(kind_of(&answer.exchange))
            {
                self.drills.extend(onward(knowledge, case.up_to((index, u32::MAX))));
            }
        }
    }

    /// What the cost of `case` is multiplied by. Calls in turn that share no handle are much what the operations' own
    /// streams send anyway.
    pub fn price(&self, case: &Case) -> f64 {
        match case.calls.iter().any(|call| call.together || !call.bindings.is_empty()) {
            _ if !self.drills.is_empty() => 1.0,
            true => RANDOM_PRICE,
            false => REPEAT_PRICE,
        }
    }

    pub fn next(
        &mut self,
        knowledge: &Knowledge,
        usable: &[&Arc<Operation>],
        pace: &Pace,
        rng: &mut impl Rng,
    ) -> Option<Case> {
        let mut walk = Walk { knowledge, usable, pace, rng, case: Case::default() };
        if let Some(drill) = self.drills.pop() {
            walk.drill(&drill);
            return Some(walk.case).filter(|case| {
                case.calls.iter().all(|call| !pace.is_slow(&call.operation)) || matches!(drill, Drill::Pair(_))
            });
        }
        walk.step()?;
        match walk.rng.random_range(0..20) {
            0..3 => walk.burst(),
            3 | 4 => {
                let times = *REPEATS.choose(walk.rng)?;
                walk.repeat(times);
            }
            5 => walk.change_last(|call| call.cancel = true),
            6 => walk.change_last(|call| call.input = Input::Decline),
            _ => {
                for _ in 0..walk.rng.random_range(0..5) {
                    walk.step();
                }
            }
        }
        walk.step();
        Some(walk.case)
    }
}

impl<R: Rng> Walk<'_, R> {
    fn drill(&mut self, drill: &Drill) {
        let usual = |operation| self.knowledge.usual_call(operation);
        match drill {
            Drill::Pair(pair) => pair.iter().for_each(|operation| self.push(usual(operation))),
            Drill::Pile([first, second]) => {
                self.push(usual(first));
                self.repeat(REPEATS[2]);
                self.push(usual(second));
            }
            Drill::Onward(path, next) => {
                self.case = Case::clone(path);
                self.push(usual(next));
            }
            Drill::Race(operation) => {
                self.push(usual(operation));
                self.overlap(2);
            }
            Drill::Pages(operation) => self.case = self.knowledge.pages(operation, PAGES, self.rng),
        }
    }

    /// Adds one call, mostly of an operation that takes a handle which the case has, or failing that any handle.
    fn step(&mut self) -> Option<()> {
        let is_present = |producer| self.case.calls.iter().any(|call| call.operation.index == producer);
        let is_related = |operation: &&Arc<Operation>| {
            self.knowledge.producers_of(operation).any(|producer| self.case.calls.is_empty() || is_present(producer))
        };
        let related: Vec<_> = self.usable.iter().copied().filter(is_related).collect();
        let follows_handles = self.rng.random_ratio(if self.case.calls.is_empty() { 6 } else { 8 }, 10);
        let operation = match related.choose_weighted(self.rng, |operation| operation.weight.min(1.0)) {
            Ok(operation) if follows_handles => *operation,
            // An earlier call again, as it was: the same name created twice, the same thing closed twice.
            _ if !self.case.calls.is_empty() && self.rng.random_ratio(1, 3) => {
                let earlier = self.case.calls.choose(self.rng)?;
                self.case.calls.push(again(earlier));
                return Some(());
            }
            _ => self.usable.choose_weighted(self.rng, |operation| operation.weight.min(1.0)).ok()?,
        };
        let varied = self.rng.random_ratio(2, 5).then(|| operation.generator.random(self.rng)).flatten();
        let varied = varied.filter(|arguments| arguments.is_object()).map(|arguments| Call::new(operation, arguments));
        self.push(varied.unwrap_or_else(|| self.knowledge.usual_call(operation)));
        Some(())
    }

    fn push(&mut self, call: Call) {
        self.knowledge.append(&mut self.case, call, None, self.rng);
    }

    /// The last call at the same time as copies of it, or as another call that needs no producer first.
    fn burst(&mut self) {
        let (captures, length) = (self.case.last().captures.len(), self.case.calls.len());
        if self.rng.random() {
            let before = self.case.clone();
            self.step();
            let needs_first = self.case.calls[length - 1].captures.len() > captures;
            if self.case.calls.len() == length + 1 && !needs_first {
                return self.change_last(|call| call.together = true);
            }
            self.case = before;
        }
        let copies = self.rng.random_range(1..6);
        self.overlap(copies);
    }

    fn overlap(&mut self, copies: usize) {
        let copy = Call { together: true, ..again(self.case.last()) };
        self.case.calls.extend(std::iter::repeat_n(copy, copies));
    }

    fn repeat(&mut self, times: u32) {
        let times = self.pace.affordable(&self.case.last().operation, times);
        self.change_last(|call| call.times = times);
    }

    fn change_last(&mut self, change: impl FnOnce(&mut Call)) {
        if let Some(last) = self.case.calls.last_mut() {
            change(last);
        }
    }
}

fn onward(knowledge: &Knowledge, path: Case) -> Vec<Drill> {
    let path = Arc::new(path);
    knowledge.followers(&path.last().operation).map(|next| Drill::Onward(path.clone(), next.clone())).collect()
}

/// As many as one kind of drill may have, in a random order.
fn some_of<T>(all: impl Iterator<Item = T>, rng: &mut impl Rng) -> Vec<T> {
    let mut some: Vec<_> = all.collect();
    some.shuffle(rng);
    some.truncate(MAX_DRILLS);
    some
}

fn again(call: &Call) -> Call {
    Call { bindings: call.bindings.clone(), ..Call::new(&call.operation, call.arguments.clone()) }
}
