//! The bound on work and memory. Whatever loops or allocates on a schema's say-so pays first.

use std::cell::Cell;

use serde_json::Value;

/// One step is about one subschema visited, one value made or this many bytes of text.
const BYTES_PER_STEP: usize = 32;

const ONE_VALUE: usize = 40_000;
const SERIES: usize = 400_000;

pub struct Fuel {
    left: Cell<usize>,
    tank: usize,
}

impl Fuel {
    pub fn for_one_value() -> Self {
        Self::new(ONE_VALUE)
    }

    pub fn for_a_series() -> Self {
        Self::new(SERIES)
    }

    /// An even share, so that a costly place cannot starve the others of a series.
    pub fn for_one_of(places: usize) -> Self {
        Self::new((2 * SERIES / places.max(1)).min(2 * ONE_VALUE))
    }

    fn new(tank: usize) -> Self {
        Self { left: Cell::new(tank), tank }
    }

    /// A request that cannot be met costs one step, so that a cheaper branch can still be tried.
    pub fn spend(&self, steps: usize) -> Option<()> {
        let left = self.left.get().checked_sub(steps);
        self.left.set(left.unwrap_or(self.left.get().saturating_sub(1)));
        left.map(drop)
    }

    pub fn spend_on_text(&self, length: usize) -> Option<()> {
        self.spend(length / BYTES_PER_STEP)
    }

    pub fn copy(&self, value: &Value) -> Option<Value> {
        self.spend(weight(value)).map(|()| value.clone())
    }

    pub fn spent(&self) -> usize {
        self.tank - self.left.get()
    }
}

fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => {
            members.iter().map(|(name, member)| name.len() / BYTES_PER_STEP + weight(member)).sum()
        }
        _ => 0,
    }
}
