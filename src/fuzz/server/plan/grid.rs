//! Boundary values in several arguments at once.

use std::collections::HashMap;

use mcpassay_protocol::{
    generate::{CHOICE, Sample},
    json::pointer_step,
};
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::Value;

use crate::{
    fuzz::server::operation::Operation,
    probe::{remove_at, set_at},
};

/// A larger value is tried once, and not combined with others.
const MAX_COMBINED_BYTES: usize = 12_000;
/// The first boundaries of a place are the classic ones: its bounds and zero, or the empty string.
const CLASSICS: usize = 3;
/// So are listed values, and all of a place with no more boundaries than this. An axis has no more classics.
const FEW_CHOICES: usize = 12;
const MAX_POINTS: u64 = 400;
/// A prime beyond any axis's length, so that its multiples visit each point once, far apart.
const STRIDE: u128 = 2_654_435_761;

/// Each argument is an axis. The points at which classic values meet are walked through, and others are drawn.
pub struct Grid {
    axes: Vec<Axis>,
    walked: u64,
}

/// `None` leaves the argument out.
struct Axis {
    pointer: String,
    classics: Vec<Option<Value>>,
    others: Vec<Option<Value>>,
}

impl Grid {
    pub fn new(operation: &Operation, boundaries: &[Sample], special: &[Sample]) -> Self {
        let mut axes: Vec<_> = places(&operation.full, "", boundaries).into_iter().map(Axis::new).collect();
        let mut counts = HashMap::<&str, usize>::new();
        let ranks: Vec<_> = boundaries
            .iter()
            .map(|sample| *counts.entry(&sample.pointer).and_modify(|n| *n += 1).or_insert(1))
            .collect();
        for (sample, rank) in boundaries.iter().zip(ranks) {
            let has_few = counts[sample.pointer.as_str()] <= FEW_CHOICES;
            let is_classic = rank <= CLASSICS
                || has_few && !sample.value.pointer(&sample.pointer).is_some_and(Value::is_number)
                || sample.what == CHOICE;
            axes.iter_mut().for_each(|axis| axis.add(sample, is_classic));
        }
        for axis in &mut axes {
            special.iter().take(boundaries.len() / 4).for_each(|sample| axis.add(sample, false));
            for usual in [&operation.full, &operation.plain].map(|usual| usual.pointer(&axis.pointer).cloned()) {
                axis.classics.extend((!axis.classics.contains(&usual)).then_some(usual));
            }
        }
        Self { axes, walked: 0 }
    }

    /// Takes in a value that the server has named.
    pub fn add_choice(&mut self, sample: &Sample) {
        self.axes.iter_mut().for_each(|axis| axis.add(sample, true));
    }

    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    pub fn is_walked(&self) -> bool {
        self.axes.len() < 2 || self.walked >= CLASSICS as u64 + self.size().min(MAX_POINTS)
    }

    /// The next point, which need not be valid. The diagonal comes first: all at their least, all at their most.
    pub fn walk(&mut self, full: &Value) -> Value {
        let step = self.walked;
        self.walked += 1;
        let mut number = u128::from(step) * STRIDE % u128::from(self.size());
        self.point(full, |axis| {
            let length = axis.classics.len() as u128;
            let turn = if step < CLASSICS as u64 { step.into() } else { number };
            number /= length;
            &axis.classics[(turn % length) as usize]
        })
    }

    /// Any point, if there are several axes. Now and then two neighbours get the same value.
    pub fn draw<'a>(&'a self, full: &Value, rng: &mut impl Rng) -> Option<Value> {
        let mut previous = &None;
        let choose = |Axis { classics, others, .. }: &'a Axis| {
            let is_repeated = rng.random_ratio(1, 10) && (classics.contains(previous) || others.contains(previous));
            if !is_repeated {
                let pool = if others.is_empty() || rng.random_ratio(2, 3) { classics } else { others };
                previous = pool.choose(rng).unwrap_or(&None);
            }
            previous
        };
        (self.axes.len() > 1).then(|| self.point(full, choose))
    }

    fn size(&self) -> u64 {
        self.axes.iter().fold(1, |size, axis| size.saturating_mul(axis.classics.len() as u64))
    }

    fn point<'a>(&'a self, full: &Value, mut choose: impl FnMut(&'a Axis) -> &'a Option<Value>) -> Value {
        let mut arguments = full.clone();
        for axis in &self.axes {
            match choose(axis) {
                Some(value) => set_at(&mut arguments, &axis.pointer, value.clone()),
                None => drop(remove_at(&mut arguments, &axis.pointer)),
            }
        }
        arguments
    }
}

impl Axis {
    fn new(pointer: String) -> Self {
        Self { pointer, classics: Vec::new(), others: Vec::new() }
    }

    fn add(&mut self, sample: &Sample, is_classic: bool) {
        let is_ours =
            sample.pointer.strip_prefix(&self.pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        let Some(value) = sample.value.pointer(&self.pointer).filter(|_| is_ours) else { return };
        if value.to_string().len() <= MAX_COMBINED_BYTES
            && !self.classics.iter().chain(&self.others).flatten().any(|known| known == value)
        {
            let has_room = self.classics.len() < FEW_CHOICES;
            if is_classic && has_room { &mut self.classics } else { &mut self.others }.push(Some(value.clone()));
        }
    }
}

/// The pointers of an object's members. A member that is always an object of one form stands for its own members.
fn places(full: &Value, pointer: &str, samples: &[Sample]) -> Vec<String> {
    let of_member = |(name, member): (&String, &Value)| {
        let pointer = format!("{pointer}/{}", pointer_step(name));
        let is_alike =
            |value: &Value| value.as_object().is_some_and(|all| all.keys().all(|key| member.get(key).is_some()));
        let has_one_form = samples.iter().filter_map(|sample| sample.value.pointer(&pointer)).all(is_alike);
        let inner = if has_one_form { places(member, &pointer, samples) } else { Vec::new() };
        if inner.is_empty() { vec![pointer] } else { inner }
    };
    full.as_object().into_iter().flatten().flat_map(of_member).collect()
}
