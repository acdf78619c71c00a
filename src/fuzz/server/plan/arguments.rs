//! The arguments for one operation: every boundary first, then more and more at random.

use std::{
    collections::{HashSet, VecDeque},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use mcpassay_protocol::generate::{CHOICE, Sample};
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::Value;

use super::{RANDOM_PRICE, REPEAT_PRICE, grid::Grid};
use crate::{
    fuzz::server::{
        case::{Call, Claim},
        operation::Operation,
    },
    probe::set_at,
    transcript::Exchange,
};

/// How many kinds of answer are told apart, and so how many inputs are kept to build on.
const MAX_KINDS: usize = 64;
/// How many inputs are remembered as sent, and how many suggestions are taken.
const MAX_REMEMBERED: usize = 2048;
const MAX_SUGGESTIONS: usize = 64;

/// How many calls in a row a tool without arguments gets, in its first turns.
const RUNS: [u32; 4] = [1, 8, 32, 128];

pub struct Arguments {
    operation: Arc<Operation>,
    series: VecDeque<Sample>,
    grid: Grid,
    /// The hashes of the first inputs.
    sent: HashSet<u64>,
    suggested: HashSet<(String, String)>,
    kinds: HashSet<u64>,
    /// Valid arguments that each drew a new kind of answer.
    corpus: Vec<Value>,
    runs: std::slice::Iter<'static, u32>,
}

impl Arguments {
    pub fn new(operation: Arc<Operation>) -> Self {
        let generator = &operation.generator;
        let (mut boundaries, mut invalid, special) = (generator.boundaries(), generator.invalid(), generator.special());
        let grid = Grid::new(&operation, &boundaries, &special);
        // Long values break more code than any one class of characters, of which there are a dozen.
        boundaries.sort_by_key(|sample| !sample.what.starts_with("long"));
        invalid.retain(|sample| sample.value.is_object());
        invalid.sort_by_key(|sample| sample.coercible);
        let (mut series, mut invalid) = (VecDeque::new(), invalid.into_iter());
        for (number, sample) in (1..).zip(boundaries.into_iter().chain(special)) {
            series.extend([sample].into_iter().chain(invalid.by_ref().take(usize::from(number % 4 == 0))));
        }
        series.extend(invalid);
        let (sent, suggested, kinds, corpus) = Default::default();
        Self { operation, series, grid, sent, suggested, kinds, corpus, runs: RUNS.iter() }
    }

    /// Has a word that the server has named tried next, in the argument at `pointer`.
    pub fn suggest(&mut self, pointer: &str, word: &str) {
        let mut value = self.operation.full.clone();
        set_at(&mut value, pointer, word.into());
        if self.suggested.len() < MAX_SUGGESTIONS
            && self.suggested.insert((pointer.to_owned(), word.to_owned()))
            && self.operation.accepts(&value)
        {
            let sample = Sample { value, pointer: pointer.into(), what: CHOICE.into(), broken: None, coercible: false };
            self.grid.add_choice(&sample);
            self.series.push_front(sample);
        }
    }

    /// The next call, and the pointer of the argument that it is about, if it is about one.
    pub fn next(&mut self, rng: &mut impl Rng) -> (Call, Option<String>) {
        let generator = &self.operation.generator;
        let sample = match rng.random_range(0..16) {
            0..10 if !self.series.is_empty() => self.series.pop_front(),
            0..=13 if !self.grid.is_walked() => {
                let point = Some(self.grid.walk(&self.operation.full)).filter(|point| self.operation.accepts(point));
                return (Call::new(&self.operation, point.unwrap_or_else(|| self.random(rng))), None);
            }
            0..=13 if !self.series.is_empty() => self.series.pop_front(),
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
        if !(self.grid.is_empty() && self.operation.is_tool() && call.claim == Claim::Valid) {
            return 1;
        }
        self.runs.next().copied().unwrap_or(1)
    }

    /// What the cost of `call` is multiplied by. A run is charged as one call, or the tool would miss the states that
    /// others leave later on.
    pub fn price(&mut self, call: &Call) -> f64 {
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&call.arguments);
        let is_repeat =
            if self.sent.len() < MAX_REMEMBERED { !self.sent.insert(hash) } else { self.sent.contains(&hash) };
        match (self.has_tried_all(), is_repeat) {
            _ if call.times > 1 => 1.0 / f64::from(call.times),
            (false, _) => 1.0,
            (true, false) => RANDOM_PRICE,
            (true, true) => REPEAT_PRICE,
        }
    }

    /// Whether only random arguments are left.
    pub fn has_tried_all(&self) -> bool {
        self.series.is_empty() && self.grid.is_walked()
    }

    /// Takes in a call's answer, and says whether it is of a new kind.
    pub fn learn(&mut self, call: &Call, answer: &Exchange) -> bool {
        let is_new = call.claim == Claim::Valid && self.kinds.len() < MAX_KINDS && self.kinds.insert(kind_of(answer));
        if is_new {
            self.corpus.push(call.arguments.clone());
        }
        is_new
    }

    fn random(&self, rng: &mut impl Rng) -> Value {
        let Operation { generator, plain, full, .. } = &*self.operation;
        let turn = rng.random_range(0..10);
        let drawn =
            (turn < 5).then(|| self.grid.draw(full, rng)).flatten().filter(|point| self.operation.accepts(point));
        let varied = || self.corpus.choose(rng).filter(|_| turn < 7).and_then(|known| generator.mutate(known, rng));
        drawn
            .or_else(varied)
            .or_else(|| generator.random(rng))
            .filter(Value::is_object)
            .unwrap_or_else(|| plain.clone())
    }
}

/// The same for answers that differ only in their data.
pub fn kind_of(answer: &Exchange) -> u64 {
    let mut hasher = DefaultHasher::new();
    let is_success = answer.success().is_some();
    (answer.status(), answer.error_code(), is_success, answer.frames.len().min(3)).hash(&mut hasher);
    answer.result().and_then(|result| result["completion"]["values"].as_array()).hash(&mut hasher);
    let words = answer.text().split_whitespace().filter(|word| word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    words.take(if is_success { 1 } else { 6 }).for_each(|word| word.hash(&mut hasher));
    for (name, value) in
        answer.result().and_then(|result| result["structuredContent"].as_object()).into_iter().flatten()
    {
        (name, std::mem::discriminant(value), value.as_bool(), value.as_array().map(Vec::is_empty)).hash(&mut hasher);
    }
    hasher.finish()
}
