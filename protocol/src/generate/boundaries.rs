//! Values at the edges of what one place allows.

use serde_json::Value;

use super::build::{Builder, Style};
use super::node::{Span, Types};
use super::places::{Change, Place};
use super::role::Role;
use super::shape::Shape;
use super::{number, text};

/// What a sample is called if its value is one that the schema lists, or that its description offers.
pub const CHOICE: &str = "listed value";

/// For a map, which may well be keyed by a plain object of the runtime.
const AWKWARD_KEYS: [&str; 4] = ["", "constructor", "0", "é😀"];
const LONG_ARRAY: usize = 100;
const LONG_MATCH: usize = 512;

/// Leaving one property out of the full object copies all the others, so only this many are left out in turn.
const MAX_ABSENT: usize = 32;

/// A declared maximum above these is too dear to reach.
pub const MAX_LENGTH: usize = 100_000;
pub const MAX_ITEMS: usize = 1000;

/// At most this many enum values or optional properties of one place are tried.
pub const MAX_MEMBERS: usize = 256;

impl Builder<'_> {
    pub fn boundaries(&mut self, place: &Place) -> Vec<Change> {
        let mut changes = Vec::new();
        for shape in Shape::alternatives(self.graph, &place.ids, self.fuel) {
            let mut edges = self.edges(&shape, &place.name);
            if shape.branched {
                edges.splice(..0, self.fill(&shape, &place.name).map(|value| Change::new("union branch", value)));
            }
            changes.extend(edges.into_iter().filter(|edge| self.graph.admits(&shape.ids, &edge.value, self.fuel)));
        }
        changes
    }

    fn edges(&mut self, shape: &Shape, name: &str) -> Vec<Change> {
        if let Some(listed) = shape.listed() {
            let copies = listed.iter().take(MAX_MEMBERS).filter_map(|value| self.fuel.copy(value));
            return copies.map(|value| Change::new(CHOICE, value)).collect();
        }
        let role = shape.role(name);
        let mut edges = Vec::new();
        for kind in shape.types().each() {
            edges.extend(match kind {
                Types::STRING => self.string_edges(shape, role),
                Types::NUMBER => number_edges(shape, role),
                Types::BOOLEAN => vec![Change::new("true", true), Change::new("false", false)],
                Types::OBJECT => self.object_edges(shape),
                Types::ARRAY => self.array_edges(shape, name),
                _ => vec![Change::new("null", Value::Null)],
            });
        }
        edges
    }

    fn string_edges(&mut self, shape: &Shape, role: Role) -> Vec<Change> {
        let length = shape.span(|part| part.length);
        let mut edges = Vec::new();
        for (what, awkward) in text::AWKWARD {
            // Padding goes in the middle, so that what is at the edges stays there.
            let missing = length.min.min(MAX_LENGTH).saturating_sub(awkward.chars().count());
            let padded = if missing == 0 {
                (*awkward).to_owned()
            } else {
                [awkward, "x".repeat(missing).as_str(), awkward].concat()
            };
            edges.extend(
                role.wrap(&padded).filter(|_| missing == 0 || !awkward.is_empty()).map(|text| Change::new(*what, text)),
            );
        }
        let longest =
            if length.max <= MAX_LENGTH { ("longest string", length.max) } else { ("long string", text::LONG) };
        for (what, size) in [("shortest string", length.min.max(1)), longest] {
            edges.extend(self.string_of_length(shape, role, size).map(|text| Change::new(what, text)));
        }
        for (what, size) in [("short match", length.min), ("long match", length.nearest(LONG_MATCH))] {
            let fits = |text: &String| length.holds(text.chars().count()) && shape.matches(text);
            edges.extend(
                self.matching(shape, role, Span { min: size, max: size }, fits).map(|text| Change::new(what, text)),
            );
        }
        let offered = shape.parts().flat_map(|part| &part.offered).filter_map(|word| role.wrap(word));
        edges.extend(offered.map(|text| Change::new(CHOICE, text)));
        edges.extend(role.stock().iter().map(|&text| Change::new("typical value", text)));
        edges
    }

    /// A string of exactly `size` characters that matches the shape's patterns.
    pub fn string_of_length(&mut self, shape: &Shape, role: Role, size: usize) -> Option<String> {
        self.fuel.spend_on_text(size).filter(|()| size <= MAX_LENGTH + 1)?;
        let fits = |text: &String| text.chars().count() == size && shape.matches(text);
        let exactly = Span { min: size, max: size };
        role.sized(size)
            .filter(fits)
            .or_else(|| (size <= LONG_MATCH).then(|| self.matching(shape, role, exactly, fits))?)
    }

    fn object_edges(&mut self, shape: &Shape) -> Vec<Change> {
        let mut edges =
            Vec::from_iter(self.object(shape, None).map(|object| Change::new("required properties only", object)));
        let full = self.styled(Style::Full, |builder| builder.object(shape, None)).map(Value::Object);
        let key = if shape.is_map() { self.key(shape) } else { None };
        let optional =
            shape.declared().chain(&key).take(MAX_MEMBERS).filter(|&name| shape.required().all(|other| other != name));
        for (index, name) in optional.enumerate() {
            edges.extend(self.object(shape, Some(name)).map(|object| Change::new("optional present", object).at(name)));
            let without = full.as_ref().filter(|_| index < MAX_ABSENT).and_then(|full| self.without(full, name));
            edges.extend(without.map(|object| Change::new("optional absent", object).at(name)));
        }
        for name in AWKWARD_KEYS.into_iter().filter(|_| key.is_some()) {
            edges.extend(self.object(shape, Some(name)).map(|object| Change::new("awkward key", object).at(name)));
        }
        edges.splice(..0, full.map(|full| Change::new("every optional property", full)));
        edges
    }

    pub fn without(&self, object: &Value, name: &str) -> Option<Value> {
        let mut copy = self.fuel.copy(object)?;
        copy.as_object_mut()?.shift_remove(name)?;
        Some(copy)
    }

    fn array_edges(&mut self, shape: &Shape, name: &str) -> Vec<Change> {
        let count = shape.span(|part| part.item_count);
        let shortest = (if count.min == 0 { "empty array" } else { "shortest array" }, count.min);
        let longest = if count.max <= MAX_ITEMS { ("longest array", count.max) } else { ("long array", LONG_ARRAY) };
        [shortest, ("two items", 2), longest]
            .into_iter()
            .filter(|&(_, length)| count.holds(length))
            .filter_map(|(what, length)| Some(Change::new(what, self.array(shape, name, Some(length))?)))
            .collect()
    }
}

fn number_edges(shape: &Shape, role: Role) -> Vec<Change> {
    let bounds = [("minimum", false), ("maximum", true)];
    let bounds =
        bounds.into_iter().filter_map(|(what, upper)| Some((what, number::bound(shape, upper)?.inside(shape)?)));
    let awkward = number::AWKWARD.iter().filter_map(|&(what, number)| Some((what, number::to_json(number)?)));
    let tolerated = bounds.chain(awkward).filter(|(_, value)| number::tolerated(role, value));
    tolerated.map(|(what, value)| Change::new(what, value)).collect()
}
