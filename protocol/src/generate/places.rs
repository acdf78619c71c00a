//! The places in a value that a sample can change, and the changes themselves.

use std::collections::{HashSet, VecDeque};

use rand::RngExt;
use rand::seq::IteratorRandom;
use serde_json::Value;

use super::build::Builder;
use super::fuel::Fuel;
use super::graph::{ROOT, elements, members};
use super::node::{Id, Types};
use super::shape::Shape;
use super::{Constraint, Sample};
use crate::json::pointer_step;

const MAX_PLACES: usize = 256;
const MAX_TUPLE: usize = 16;

#[derive(Clone)]
pub struct Place {
    pub pointer: String,
    /// The nearest property name above.
    pub name: String,
    pub ids: Vec<Id>,
}

impl Place {
    fn root() -> Self {
        Self { pointer: String::new(), name: String::new(), ids: vec![ROOT] }
    }

    fn property(&self, shape: &Shape, name: &str) -> Self {
        Self {
            pointer: format!("{}/{}", self.pointer, pointer_step(name)),
            name: name.to_owned(),
            ids: shape.property(name),
        }
    }

    fn item(&self, shape: &Shape, index: usize) -> Self {
        Self { pointer: format!("{}/{index}", self.pointer), name: self.name.clone(), ids: shape.item(index) }
    }

    /// A copy of `base` with `value` at this place.
    pub fn put(&self, base: &Value, value: Value, fuel: &Fuel) -> Option<Value> {
        let mut copy = fuel.copy(base)?;
        *copy.pointer_mut(&self.pointer)? = value;
        Some(copy)
    }
}

/// A new value for a place.
pub struct Change {
    pub value: Value,
    pub what: String,
    /// For an object, the one property in which it differs.
    pub property: Option<String>,
    pub broken: Option<Constraint>,
    pub coercible: bool,
}

impl Change {
    pub fn new(what: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { value: value.into(), what: what.into(), property: None, broken: None, coercible: false }
    }

    pub fn at(self, property: &str) -> Self {
        Self { property: Some(property.to_owned()), ..self }
    }

    pub fn apply(self, place: &Place, base: &Value, fuel: &Fuel) -> Option<Sample> {
        let step = self.property.map(|name| format!("/{}", pointer_step(&name))).unwrap_or_default();
        let (pointer, value) = (place.pointer.clone() + &step, place.put(base, self.value, fuel)?);
        Some(Sample { value, pointer, what: self.what, broken: self.broken, coercible: self.coercible })
    }
}

impl Builder<'_> {
    /// Every place that the schema describes, shallowest first, each with a small value in which it exists.
    /// A subschema that is reached twice under one name is explored once, which also ends recursion.
    pub fn places(&mut self, minimal: Value) -> Vec<(Place, Value)> {
        let mut found = Vec::new();
        let mut seen = HashSet::new();
        let mut pending = VecDeque::from([(Place::root(), minimal)]);
        while let Some((place, base)) = pending.pop_front() {
            for shape in Shape::alternatives(self.graph, &place.ids, self.fuel) {
                let room = MAX_PLACES.saturating_sub(1 + found.len() + pending.len());
                for (inner, container) in self.inner_places(&place, &shape, room) {
                    if !inner.ids.is_empty() && seen.insert((inner.ids.clone(), inner.name.clone())) {
                        pending.extend(place.put(&base, container, self.fuel).map(|base| (inner, base)));
                    }
                }
            }
            found.push((place, base));
        }
        found
    }

    fn inner_places(&mut self, place: &Place, shape: &Shape, room: usize) -> Vec<(Place, Value)> {
        let mut inner = Vec::new();
        if shape.listed().is_some() {
            return inner;
        }
        if shape.types().meets(Types::OBJECT) {
            let key = if shape.is_map() { self.key(shape) } else { None };
            for name in shape.declared().chain(&key).take(room) {
                inner.extend(self.object(shape, Some(name)).map(|object| (place.property(shape, name), object.into())));
            }
        }
        if shape.types().meets(Types::ARRAY) {
            let count = shape.span(|part| part.item_count);
            for index in (0..=shape.tuple_length().min(MAX_TUPLE)).take_while(|&index| index < count.max) {
                let array = self.array(shape, &place.name, Some(count.nearest(shape.tuple_length().max(index + 1))));
                inner.extend(array.map(|array| (place.item(shape, index), array.into())));
            }
        }
        inner.truncate(room);
        inner
    }

    /// Something else for a place that holds `old`. A container mostly gains or loses one member and keeps the rest.
    pub fn variation(&mut self, place: &Place, old: &Value) -> Option<Value> {
        let shape = Shape::of(self.graph, &place.ids, old, self.fuel)?;
        let mut new = self.fuel.copy(old)?;
        let afresh = shape.listed().is_some() || (shape.branched && self.rng.random());
        match &mut new {
            Value::Object(members) if !afresh => {
                let name = shape.declared().choose(self.rng).cloned().or_else(|| self.key(&shape))?;
                if members.shift_remove(&name).is_none() {
                    members.insert(name.clone(), self.value(&shape.property(&name), &name)?);
                }
            }
            Value::Array(items) if !afresh && !items.is_empty() && self.rng.random() => {
                items.remove(self.rng.random_range(0..items.len()));
            }
            Value::Array(items) if !afresh => items.push(self.value(&shape.item(items.len()), &place.name)?),
            _ => return self.value(&place.ids, &place.name),
        }
        Some(new)
    }

    /// Walks down `base` to a random place, more often a leaf than not.
    pub fn random_place<'v>(&mut self, base: &'v Value) -> Option<(Place, &'v Value)> {
        let (mut place, mut value) = (Place::root(), base);
        while !self.rng.random_ratio(1, 4) {
            let shape = Shape::of(self.graph, &place.ids, value, self.fuel)?;
            (place, value) = if let Some((name, member)) = members(value).choose(self.rng) {
                (place.property(&shape, name), member)
            } else if let Some((index, item)) = elements(value).iter().enumerate().choose(self.rng) {
                (place.item(&shape, index), item)
            } else {
                break;
            };
        }
        Some((place, value))
    }
}
