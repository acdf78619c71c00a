//! Making one value: pick branches, take what the schema offers or synthesise, and try again on a dead end.

use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, RngExt};
use serde_json::Value;

use super::fuel::Fuel;
use super::graph::{Graph, MAX_DEPTH};
use super::node::{Choice, Id, Types};
use super::shape::Shape;

const TRIES: usize = 16;

/// Past this depth, or this much work on one value, nothing optional is added.
const GENEROUS_DEPTH: usize = 6;
const GENEROUS_STEPS: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Ordinary values, and only what is required.
    Minimal,
    /// Ordinary values, and all that is optional.
    Full,
    /// Ordinary values that differ each time.
    Varied,
    /// Anything valid, with a liking for the awkward.
    Random,
}

impl Style {
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Minimal | Self::Full)
    }
}

pub struct Builder<'a> {
    pub graph: &'a Graph,
    pub fuel: &'a Fuel,
    pub rng: &'a mut dyn Rng,
    pub style: Style,
    /// The subschemas of the values under construction, outermost first.
    open: Vec<Id>,
    depth: usize,
    /// Set inside a recursion, which must now come to an end.
    closing: bool,
    serial: usize,
    spent_before: usize,
}

impl<'a> Builder<'a> {
    pub fn new(graph: &'a Graph, fuel: &'a Fuel, rng: &'a mut dyn Rng, style: Style) -> Self {
        Self {
            graph,
            fuel,
            rng,
            style,
            open: Vec::new(),
            depth: 0,
            closing: false,
            serial: 0,
            spent_before: fuel.spent(),
        }
    }

    /// A value for all of `ids`. `name` is the property that will hold it.
    pub fn value(&mut self, ids: &[Id], name: &str) -> Option<Value> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        for attempt in 0..TRIES {
            let shape = Shape::new(self.graph, ids, self.fuel, |choice| self.pick(choice, attempt))?;
            let screened = shape.needs_screening();
            // Other branches come first; other values only when those have not helped.
            let style = match attempt {
                _ if !screened || self.style == Style::Random => self.style,
                0..4 if attempt == 0 || shape.branched => self.style,
                0..12 => Style::Varied,
                _ => Style::Random,
            };
            let value = self.styled(style, |builder| builder.enter(&shape, name));
            let value = value.filter(|value| !screened || self.graph.admits(ids, value, self.fuel));
            if value.is_some() || !(screened || shape.branched) {
                return value;
            }
        }
        None
    }

    pub fn styled<T>(&mut self, style: Style, build: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.style, style);
        let built = build(self);
        self.style = before;
        built
    }

    pub fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    pub fn is_frugal(&self) -> bool {
        self.closing || self.depth > GENEROUS_DEPTH || self.fuel.spent() - self.spent_before > GENEROUS_STEPS
    }

    fn pick(&mut self, choice: &Choice, attempt: usize) -> Option<Id> {
        let graph = self.graph;
        let branches = choice.branches.iter().copied();
        match attempt {
            0 if self.is_frugal() => branches.min_by_key(|&id| graph.height(id)),
            0 if self.style.is_plain() => {
                branches.min_by_key(|&id| (graph.height(id) == usize::MAX, graph[id].types == Types::NULL))
            }
            _ => choice.branches.choose(self.rng).copied(),
        }
    }

    fn enter(&mut self, shape: &Shape, name: &str) -> Option<Value> {
        let (open, closing) = (self.open.len(), self.closing);
        let recursive = shape.ids.iter().any(|id| self.open.contains(id));
        self.closing |= recursive && (self.style != Style::Random || self.rng.random());
        self.open.extend(&shape.ids);
        self.depth += 1;
        let value = self.fill(shape, name);
        self.depth -= 1;
        self.open.truncate(open);
        self.closing = closing;
        value
    }

    /// A value of this very shape.
    pub fn fill(&mut self, shape: &Shape, name: &str) -> Option<Value> {
        if let Some(suggested) = self.suggested(shape) {
            return Some(suggested);
        }
        if let Some(listed) = shape.listed() {
            return self.listed(shape, listed);
        }
        let first = match self.style {
            Style::Random => shape.types().each().choose(self.rng).filter(|_| self.rng.random()),
            Style::Varied if shape.needs_screening() => {
                shape.types().each().choose(self.rng).filter(|_| self.rng.random())
            }
            _ => None,
        };
        let first = first.or_else(|| shape.usual_type())?;
        let others = shape.types().each().filter(|&other| other != first);
        [first].into_iter().chain(others).find_map(|kind| self.synthesise(shape, kind, name))
    }

    pub fn synthesise(&mut self, shape: &Shape, kind: Types, name: &str) -> Option<Value> {
        self.fuel.spend(1)?;
        match kind {
            Types::STRING => self.string(shape, shape.role(name)).map(Value::String),
            Types::NUMBER => self.number(shape, shape.role(name)),
            Types::BOOLEAN => Some(Value::Bool(!self.style.is_plain() && self.rng.random())),
            Types::OBJECT => self.object(shape, None).map(Value::Object),
            Types::ARRAY => self.array(shape, name, None).map(Value::Array),
            _ => Some(Value::Null),
        }
    }

    /// A default of `null` only says that the property may be left out.
    fn suggested(&mut self, shape: &Shape) -> Option<Value> {
        let mut usable =
            shape.suggested().filter(|value| !value.is_null() && self.graph.admits(&shape.ids, value, self.fuel));
        let value = match self.style {
            Style::Minimal | Style::Full => usable.next(),
            Style::Random if self.rng.random_ratio(1, 4) => usable.choose(self.rng),
            Style::Random | Style::Varied => None,
        };
        self.fuel.copy(value?)
    }

    fn listed(&mut self, shape: &Shape, listed: &[Value]) -> Option<Value> {
        let start = match self.style {
            Style::Minimal | Style::Full => listed.iter().position(|value| !value.is_null()).unwrap_or(0),
            Style::Varied => self.next_serial().checked_rem(listed.len())?,
            Style::Random => self.rng.random_range(0..listed.len().max(1)),
        };
        let mut rotated = listed[start..].iter().chain(&listed[..start]);
        self.fuel.copy(rotated.find(|value| self.graph.admits(&shape.ids, value, self.fuel))?)
    }
}
