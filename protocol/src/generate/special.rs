//! Values that lie at no edge, but that code tends to single out.

use serde_json::Value;

use super::build::Builder;
use super::node::Types;
use super::number;
use super::places::{Change, Place};
use super::role::Role;
use super::shape::Shape;

/// Text that a runtime, a formatter or a parser may take for something else.
const RESERVED: &[&str] = &[
    "null",
    "constructor",
    "a\"b\\c",
    "a(b[c{d",
    "undefined",
    "NaN",
    "true",
    "None",
    "-1",
    "a b c",
    "UPPER",
    "<a>&",
    "{0}%s",
];
const ROUND_NUMBERS: &[i64] = &[100, 42, 50, 60, 64, 99, 101, 127, 128, 255, 360, 365, 999, 1000, 1024, -2, -100];
const SMALL_NUMBERS: std::ops::RangeInclusive<i64> = 2..=32;

impl Builder<'_> {
    pub fn special(&mut self, place: &Place) -> Vec<Change> {
        let mut changes = Vec::new();
        for shape in Shape::alternatives(self.graph, &place.ids, self.fuel) {
            let role = shape.role(&place.name);
            let values = match shape.types() {
                _ if shape.listed().is_some() => continue,
                types if types.meets(Types::STRING) => self.special_strings(role),
                types if types.meets(Types::NUMBER) => self.special_numbers(role),
                _ => continue,
            };
            let admitted = values.into_iter().filter(|value| self.graph.admits(&shape.ids, value, self.fuel));
            changes.extend(admitted.map(|value| Change::new("special value", value)));
        }
        changes
    }

    fn special_strings(&self, role: Role) -> Vec<Value> {
        let reserved = RESERVED.iter().copied().filter(|_| !role.is_guarded());
        let words = self.graph.words.iter().map(String::as_str);
        words.chain(reserved).filter_map(|text| role.wrap(text)).map(Value::String).collect()
    }

    fn special_numbers(&self, role: Role) -> Vec<Value> {
        let mentioned = self.graph.words.iter().filter_map(|word| word.parse::<i64>().ok());
        let around = mentioned.flat_map(|number| [number, number.saturating_add(1), number.saturating_neg()]);
        let all = around.chain(SMALL_NUMBERS).chain(ROUND_NUMBERS.iter().copied()).map(Value::from);
        all.filter(|value| number::tolerated(role, value)).collect()
    }
}
