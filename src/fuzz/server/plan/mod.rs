//! What to send next.
//!
//! The opening tries each operation's examples, and then which handles fit where. After it, each operation, the
//! sequences and the mutations are a stream with a random source of its own, and the one that has had the least of
//! its share goes next.

mod arguments;
mod grid;
mod handles;
mod hints;
mod links;
mod sequences;

use std::{collections::VecDeque, sync::Arc};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus, seq::IndexedRandom};

use self::{
    arguments::Arguments,
    hints::{Hint, hints},
    links::{Guess, Knowledge},
    sequences::Sequences,
};
use super::{
    attempt::Attempt,
    case::{Call, Case},
    mutation::Mutation,
    operation::Operation,
    pace::Pace,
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
/// What the cost of a case is multiplied by if it is made up at random, and if it most likely shows nothing new. So
/// the streams that still have something to try systematically go first.
const RANDOM_PRICE: f64 = 3.0;
const REPEAT_PRICE: f64 = 10.0;
/// What a stream is charged for a case that it may not send, in seconds.
const PASSING_COST: f64 = 0.002;
const MAX_PASSES: usize = 200;

/// Says what an answer is to teach.
#[derive(Clone)]
pub enum Ticket {
    Opening(Guess),
    Stream(usize),
}

impl Ticket {
    pub fn is_long_shot(&self) -> bool {
        matches!(self, Self::Opening(Guess { is_long_shot: true, .. }))
    }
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
    pub pace: &'a Pace,
    /// Whether a case would only bring the server down again.
    pub is_barred: &'a dyn Fn(&Case) -> bool,
}

impl Bounds<'_> {
    pub fn allow(&self, case: &Case) -> bool {
        let revision = self.session.revision();
        case.calls.iter().all(|call| call.operation.revisions.contains(&revision)) && !(self.is_barred)(case)
    }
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
        let opening =
            operations.iter().flat_map(examples).map(|case| (Ticket::Opening(Guess::default()), case)).collect();
        let (knowledge, rng) = (Knowledge::new(operations), Xoshiro256PlusPlus::seed_from_u64(seed));
        Self { knowledge, opening, awaited: 0, rounds_left: LINKING_ROUNDS, has_news: false, streams: Vec::new(), rng }
    }

    /// None if nothing can be sent until a case that is under way has ended.
    pub fn next(&mut self, bounds: &Bounds) -> Option<(Ticket, Case)> {
        while self.streams.is_empty() {
            match self.opening.pop_front() {
                Some((_, case)) if !bounds.allow(&case) => {}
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
            if let Some(case) = stream.next(&self.knowledge, bounds).filter(|case| bounds.allow(case)) {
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
            Ticket::Opening(Guess { links, .. }) => {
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
                let price = stream.source.price(case);
                let is_new =
                    stream.source.arguments().zip(answer).is_some_and(|(to, answer)| to.learn(case.last(), answer));
                // A stream that finds new kinds of answer earns more turns.
                stream.spent += if is_new { -cost.min(0.005) } else { cost * price } / stream.weight;
                stream.is_busy = false;
                // The operations' streams come first, in their order, and then that of the sequences.
                if let Source::Sequences(sequences) = &mut self.streams[self.knowledge.operations.len()].source {
                    sequences.learn(&self.knowledge, case, attempt);
                }
                let asked = &case.last().operation;
                if let Some(answer) = answer.filter(|_| is_new) {
                    for Hint { operation, pointer, word } in hints(asked, answer, &self.knowledge.operations) {
                        self.streams[operation]
                            .source
                            .arguments()
                            .into_iter()
                            .for_each(|to| to.suggest(&pointer, word));
                    }
                }
            }
        }
    }

    /// The labels of the operations that still have boundaries or combinations to try.
    pub fn unfinished(&self) -> impl Iterator<Item = &str> {
        let is_done = |operation: &Operation| {
            let source = self.streams.get(operation.index).map(|stream| &stream.source);
            matches!(source, Some(Source::Operation(_, Some(arguments))) if arguments.has_tried_all())
        };
        self.knowledge.operations.iter().filter(move |one| !is_done(one)).map(|operation| operation.label.as_str())
    }

    fn advance_opening(&mut self) {
        if std::mem::take(&mut self.has_news) && self.rounds_left > 0 {
            self.rounds_left -= 1;
            for (consumer, guess) in self.knowledge.guesses().into_iter().take(GUESSES_PER_ROUND) {
                let (mut case, call) = (Case::default(), self.knowledge.usual_call(&consumer));
                self.knowledge.append_linked(&mut case, call, &guess.links, 2, &mut self.rng);
                self.opening.push_back((Ticket::Opening(guess), case));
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

impl Source {
    fn price(&mut self, case: &Case) -> f64 {
        match self {
            Self::Operation(..) => self.arguments().map_or(1.0, |arguments| arguments.price(case.last())),
            Self::Sequences(sequences) => sequences.price(case),
            Self::Mutations => RANDOM_PRICE,
        }
    }

    fn arguments(&mut self) -> Option<&mut Arguments> {
        let Self::Operation(operation, arguments) = self else { return None };
        Some(arguments.get_or_insert_with(|| Arguments::new(operation.clone()).into()))
    }
}

impl Stream {
    fn next(&mut self, knowledge: &Knowledge, bounds: &Bounds) -> Option<Case> {
        let (rng, session) = (&mut self.rng, bounds.session);
        let is_offered = |operation: &Operation| operation.revisions.contains(&session.revision());
        let quick = || knowledge.operations.iter().filter(|one| is_offered(one) && !bounds.pace.is_slow(one));
        match &mut self.source {
            Source::Operation(operation, _) if !is_offered(operation) => None,
            Source::Operation(..) => {
                let arguments = self.source.arguments()?;
                let (mut call, about) = arguments.next(rng);
                if knowledge.stands_alone(&call.operation) {
                    call.times = bounds.pace.affordable(&call.operation, arguments.repetitions(&call));
                }
                let mut case = Case::default();
                match about.is_none() && rng.random_ratio(1, 8) {
                    true => case.calls.push(call),
                    false => knowledge.append(&mut case, call, about.as_deref(), rng),
                }
                Some(case)
            }
            Source::Sequences(sequences) => sequences.next(knowledge, &quick().collect::<Vec<_>>(), bounds.pace, rng),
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
