//! What to send next.
//!
//! The opening tries each operation's examples, and then which handles fit where. After it, each operation, the
//! sequences and the mutations are a stream with a random source of its own, and the one that has had the least of
//! its share goes next.

mod arguments;
mod handles;
mod links;
mod sequences;

use std::{collections::VecDeque, sync::Arc};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use self::{
    arguments::Arguments,
    links::{Knowledge, Link},
    sequences::Sequences,
};
use super::{
    attempt::Attempt,
    case::{Call, Case},
    mutation::Mutation,
    operation::Operation,
};
use crate::{probe::Session, results::Transport};

const EXAMPLES: usize = 4;
/// Each round can link the operations that need what the round before made work.
const LINKING_ROUNDS: usize = 4;
const GUESSES_PER_ROUND: usize = 300;
/// The shares of the sequences and the mutations, where all operations together have 1.
const LINKED_SEQUENCES: f64 = 0.6;
const UNLINKED_SEQUENCES: f64 = 0.2;
const MUTATIONS: f64 = 0.1;
/// What a stream is charged for a case that it may not send, in seconds.
const PASSING_COST: f64 = 0.002;
const MAX_PASSES: usize = 200;

/// Says what an answer is to teach.
#[derive(Clone)]
pub enum Ticket {
    Opening(Vec<Link>),
    Stream(usize),
}

pub struct Planner {
    knowledge: Knowledge,
    opening: VecDeque<(Ticket, Case)>,
    /// Cases of the opening that are under way.
    awaited: usize,
    rounds_left: usize,
    has_news: bool,
    streams: Vec<Stream>,
    rng: Xoshiro256PlusPlus,
}

struct Stream {
    source: Source,
    rng: Xoshiro256PlusPlus,
    weight: f64,
    /// What it has cost, over its weight.
    spent: f64,
    is_busy: bool,
}

enum Source {
    /// The series are made when the operation first has its turn.
    Operation(Arc<Operation>, Option<Box<Arguments>>),
    Sequences(Sequences),
    Mutations,
}

/// What the campaign knows that the planner must respect.
pub struct Bounds<'a> {
    pub session: &'a Session,
    pub is_slow: &'a dyn Fn(&Operation) -> bool,
    /// Whether a case would only bring the server down again.
    pub is_barred: &'a dyn Fn(&Case) -> bool,
}

impl Planner {
    pub fn new(operations: Vec<Arc<Operation>>, seed: u64) -> Self {
        let examples = |operation: &Arc<Operation>| {
            let others = operation
                .generator
                .examples()
                .into_iter()
                .filter(|other| *other != operation.plain && other.is_object());
            let all: Vec<_> = [operation.plain.clone()].into_iter().chain(others).take(EXAMPLES).collect();
            all.into_iter().map(|arguments| Call::new(operation, arguments).into()).collect::<Vec<Case>>()
        };
        let opening = operations.iter().flat_map(examples).map(|case| (Ticket::Opening(Vec::new()), case)).collect();
        let (knowledge, rng) = (Knowledge::new(operations), Xoshiro256PlusPlus::seed_from_u64(seed));
        Self { knowledge, opening, awaited: 0, rounds_left: LINKING_ROUNDS, has_news: false, streams: Vec::new(), rng }
    }

    /// None if nothing can be sent until a case that is under way has ended.
    pub fn next(&mut self, bounds: &Bounds) -> Option<(Ticket, Case)> {
        let revision = bounds.session.revision();
        let may_send = |case: &Case| {
            case.calls.iter().all(|call| call.operation.revisions.contains(&revision)) && !(bounds.is_barred)(case)
        };
        while self.streams.is_empty() {
            match self.opening.pop_front() {
                Some((_, case)) if !may_send(&case) => {}
                Some(next) => {
                    self.awaited += 1;
                    return Some(next);
                }
                None if self.awaited > 0 => return None,
                None => self.advance_opening(),
            }
        }
        for _ in 0..MAX_PASSES {
            let idle = self.streams.iter_mut().enumerate().filter(|(_, stream)| !stream.is_busy);
            let (index, stream) = idle.min_by(|(_, one), (_, other)| one.spent.total_cmp(&other.spent))?;
            if let Some(case) = stream.next(&self.knowledge, bounds).filter(may_send) {
                stream.is_busy = true;
                return Some((Ticket::Stream(index), case));
            }
            stream.spent += PASSING_COST / stream.weight;
        }
        None
    }

    /// Takes in how a case went, and what it `cost` in seconds. Every ticket must come back.
    pub fn learn(&mut self, ticket: &Ticket, case: &Case, attempt: &Attempt, cost: f64) {
        let answer = attempt.answers.get(case.calls.len() - 1).map(|answer| &answer.exchange);
        match ticket {
            Ticket::Opening(links) => {
                self.awaited -= 1;
                let is_task =
                    |result: &serde_json::Value| result["resultType"] == "task" || result.get("task").is_some();
                if let Some(answer) =
                    answer.filter(|answer| answer.success().is_some() || answer.result().is_some_and(is_task))
                {
                    self.has_news |= self.knowledge.learn(case.last(), links, answer);
                }
            }
            Ticket::Stream(index) => {
                let stream = &mut self.streams[*index];
                let (is_new, cost) = match (&mut stream.source, answer) {
                    // A run of calls is charged as one, or the tool would miss the states that others leave later on.
                    (Source::Operation(_, Some(arguments)), Some(answer)) => {
                        (arguments.learn(case.last(), answer, cost), cost / f64::from(case.last().times))
                    }
                    _ => (false, cost),
                };
                // A stream that finds new kinds of answer earns more turns.
                stream.spent += if is_new { -cost.min(0.005) } else { cost } / stream.weight;
                stream.is_busy = false;
            }
        }
    }

    fn advance_opening(&mut self) {
        if std::mem::take(&mut self.has_news) && self.rounds_left > 0 {
            self.rounds_left -= 1;
            for (consumer, links) in self.knowledge.guesses().into_iter().take(GUESSES_PER_ROUND) {
                let (mut case, call) = (Case::default(), self.knowledge.usual_call(&consumer));
                self.knowledge.append_linked(&mut case, call, &links, 2, &mut self.rng);
                self.opening.push_back((Ticket::Opening(links), case));
            }
            return;
        }
        self.knowledge.settle();
        let operations = &self.knowledge.operations;
        let total: f64 = operations.iter().map(|operation| operation.weight).sum();
        let has_links = operations.iter().any(|one| one.is_tool() && self.knowledge.producers_of(one).next().is_some());
        let sequences = Source::Sequences(Sequences::new(&self.knowledge, &mut self.rng));
        let shared = [
            (sequences, total * if has_links { LINKED_SEQUENCES } else { UNLINKED_SEQUENCES }),
            (Source::Mutations, total * MUTATIONS + 0.2),
        ];
        let own = operations.iter().map(|operation| (Source::Operation(operation.clone(), None), operation.weight));
        let stream = |(source, weight)| {
            let rng = Xoshiro256PlusPlus::seed_from_u64(self.rng.random());
            Stream { source, rng, weight, spent: 0.0, is_busy: false }
        };
        self.streams = own.chain(shared).map(stream).collect();
    }
}

impl Stream {
    fn next(&mut self, knowledge: &Knowledge, bounds: &Bounds) -> Option<Case> {
        let (rng, session) = (&mut self.rng, bounds.session);
        let is_offered = |operation: &Operation| operation.revisions.contains(&session.revision());
        let quick = || knowledge.operations.iter().filter(|one| is_offered(one) && !(bounds.is_slow)(one)).cloned();
        match &mut self.source {
            Source::Operation(operation, _) if !is_offered(operation) => None,
            Source::Operation(operation, arguments) => {
                let arguments = arguments.get_or_insert_with(|| Arguments::new(operation.clone()).into());
                let (mut call, about) = arguments.next(rng);
                if knowledge.stands_alone(operation) && !(bounds.is_slow)(operation) {
                    call.times = arguments.repetitions(&call);
                }
                let mut case = Case::default();
                match about.is_none() && rng.random_ratio(1, 8) {
                    true => case.calls.push(call),
                    false => knowledge.append(&mut case, call, about.as_deref(), rng),
                }
                Some(case)
            }
            Source::Sequences(sequences) => sequences.next(knowledge, &quick().collect::<Vec<_>>(), rng),
            Source::Mutations => {
                let working: Vec<_> = quick().filter(|operation| knowledge.stands_alone(operation)).collect();
                let call = knowledge.usual_call(working.choose(rng)?);
                let params = call.operation.params(&call.arguments, std::iter::empty());
                let message = session.request(call.operation.method, params).message;
                let mutation = Mutation::of(&message, session.transport() != Transport::Stdio, rng);
                Some(Call { mutation: Some(mutation.into()), ..call }.into())
            }
        }
    }
}
