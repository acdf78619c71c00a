//! The arguments for one operation: every boundary first, then more and more at random.

use std::{
    collections::{HashSet, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use mcpassay_protocol::generate::Sample;
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::{Map, Value};

use crate::{
    fuzz::server::{
        case::{Call, Claim},
        operation::Operation,
    },
    transcript::Exchange,
};

/// How many kinds of answer are told apart, and so how many inputs are kept to build on.
const MAX_KINDS: usize = 64;
/// A larger value is tried once, and not combined with others.
const MAX_COMBINED_BYTES: usize = 12_000;

/// How many calls in a row a tool without arguments gets, in its first turns.
const RUNS: [u32; 4] = [1, 8, 32, 128];
/// After a run that took longer, in seconds, there is no other.
const DEAR_RUN: f64 = 0.25;

pub struct Arguments {
    operation: Arc<Operation>,
    series: VecDeque<Sample>,
    /// For each top-level argument, the boundary values that it takes.
    pools: Vec<(String, Vec<Value>)>,
    kinds: HashSet<u64>,
    /// Valid arguments that each drew a new kind of answer.
    corpus: Vec<Value>,
    runs: std::slice::Iter<'static, u32>,
}

impl Arguments {
    pub fn new(operation: Arc<Operation>) -> Self {
        let generator = &operation.generator;
        let (boundaries, mut invalid, special) = (generator.boundaries(), generator.invalid(), generator.special());
        let pools = pools(&operation.full, boundaries.iter().chain(special.iter().take(boundaries.len() / 4)));
        invalid.retain(|sample| sample.value.is_object());
        invalid.sort_by_key(|sample| sample.coercible);
        let (mut series, mut invalid) = (VecDeque::new(), invalid.into_iter());
        for (number, sample) in (1..).zip(boundaries.into_iter().chain(special)) {
            series.extend([sample].into_iter().chain(invalid.by_ref().take(usize::from(number % 4 == 0))));
        }
        series.extend(invalid);
        Self { operation, series, pools, kinds: HashSet::new(), corpus: Vec::new(), runs: RUNS.iter() }
    }

    /// The next call, and the pointer of the argument that it is about, if it is about one.
    pub fn next(&mut self, rng: &mut impl Rng) -> (Call, Option<String>) {
        let generator = &self.operation.generator;
        let sample = match rng.random_range(0..16) {
            0..12 if !self.series.is_empty() => self.series.pop_front(),
            // Arguments that are no object are the envelope's business, and left to the mutations.
            15 => generator.almost_valid(rng).filter(|sample| sample.value.is_object()),
            _ => None,
        };
        let Some(Sample { value, pointer, broken, coercible, .. }) = sample else {
            return (Call::new(&self.operation, self.random(rng)), None);
        };
        // Only a tool publishes a schema that it can be held to.
        let claim = match broken {
            None => Claim::Valid,
            Some(_) if coercible || !self.operation.is_tool() => Claim::Repairable,
            Some(_) => Claim::Invalid(pointer.clone()),
        };
        (Call { claim, ..Call::new(&self.operation, value) }, Some(pointer))
    }

    /// How often to repeat `call`. With no arguments to vary, a tool can only depend on how often it has been called,
    /// and a long run is over before a restart resets the count.
    pub fn repetitions(&mut self, call: &Call) -> u32 {
        if !(self.pools.is_empty() && self.operation.is_tool() && call.claim == Claim::Valid) {
            return 1;
        }
        self.runs.next().copied().unwrap_or(1)
    }

    /// Takes in a call's answer and its cost, and says whether the answer is of a new kind.
    pub fn learn(&mut self, call: &Call, answer: &Exchange, cost: f64) -> bool {
        if cost > DEAR_RUN {
            self.runs = [].iter();
        }
        let is_new = call.claim == Claim::Valid && self.kinds.len() < MAX_KINDS && self.kinds.insert(kind_of(answer));
        if is_new {
            self.corpus.push(call.arguments.clone());
        }
        is_new
    }

    fn random(&self, rng: &mut impl Rng) -> Value {
        let Operation { generator, plain, .. } = &*self.operation;
        let chosen = match rng.random_range(0..10) {
            0..5 if self.pools.len() > 1 => self.combination(rng),
            0..7 => self.corpus.choose(rng).and_then(|known| generator.mutate(known, rng)),
            _ => None,
        };
        chosen.or_else(|| generator.random(rng)).filter(Value::is_object).unwrap_or_else(|| plain.clone())
    }

    /// Boundary values in several arguments at once. Few choices, as of an enum, are always varied; among many, the
    /// first, which are the classic ones, are favoured, and half the time the ordinary value stays.
    fn combination(&self, rng: &mut impl Rng) -> Option<Value> {
        let mut arguments: Map<_, _> = self.operation.full.as_object()?.clone();
        let mut previous = None;
        for (name, pool) in &self.pools {
            let favoured = if rng.random() { &pool[..pool.len().min(4)] } else { pool };
            let value = match rng.random_range(0..12) {
                0 | 1 if self.operation.plain.get(name).is_none() => {
                    arguments.shift_remove(name);
                    continue;
                }
                2 if previous.is_some_and(|value| pool.contains(value)) => previous,
                3..8 if pool.len() > 12 => None,
                _ if pool.len() > 12 => favoured.choose(rng),
                _ => pool.choose(rng),
            };
            arguments.extend(value.map(|value| (name.clone(), value.clone())));
            previous = value.or(previous);
        }
        Some(Value::Object(arguments)).filter(|arguments| self.operation.accepts(arguments))
    }
}

fn pools<'a>(full: &Value, samples: impl Iterator<Item = &'a Sample>) -> Vec<(String, Vec<Value>)> {
    let mut pools: Vec<_> =
        full.as_object().into_iter().flatten().map(|(name, _)| (name.clone(), Vec::new())).collect();
    for sample in samples {
        let top = sample.pointer.split('/').nth(1);
        if let Some((name, pool)) = pools.iter_mut().find(|(name, _)| Some(name.as_str()) == top)
            && let Some(value) = sample.value.get(&*name)
            && !pool.contains(value)
            && value.to_string().len() <= MAX_COMBINED_BYTES
        {
            pool.push(value.clone());
        }
    }
    pools.retain(|(_, pool)| !pool.is_empty());
    pools
}

/// The same for answers that differ only in their data.
fn kind_of(answer: &Exchange) -> u64 {
    let mut hasher = DefaultHasher::new();
    let is_success = answer.success().is_some();
    (answer.status(), answer.error_code(), is_success, answer.frames.len().min(3)).hash(&mut hasher);
    let words = answer.text().split_whitespace().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    words.take(if is_success { 1 } else { 6 }).for_each(|word| word.hash(&mut hasher));
    for (name, value) in
        answer.result().and_then(|result| result["structuredContent"].as_object()).into_iter().flatten()
    {
        (name, std::mem::discriminant(value), value.as_bool(), value.as_array().map(Vec::is_empty)).hash(&mut hasher);
    }
    hasher.finish()
}
