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
    "O'Neil",
    "1.5",
    "a:b",
    "*",
    "[]",
    "2024-02-30",
    "99999999999999999999",
    "1000",
];
const ROUND_NUMBERS: &[i64] =
    &[100, 42, 50, 60, 64, 99, 101, 127, 128, 255, 360, 365, 999, 1000, 1024, -2, -100, 404, 500, 1337];
const SMALL_NUMBERS: std::ops::RangeInclusive<i64> = 2..=32;
/// In a range no wider than this, every whole number is tried.
const SHORT_RANGE: f64 = 400.0;

impl Builder<'_> {
    pub fn special(&mut self, place: &Place) -> Vec<Change> {
        let mut changes = Vec::new();
        for shape in Shape::alternatives(self.graph, &place.ids, self.fuel) {
            let role = shape.role(&place.name);
            let values = match shape.types() {
                _ if shape.listed().is_some() => continue,
                types if types.meets(Types::STRING) => self.special_strings(role),
                types if types.meets(Types::NUMBER) => self.special_numbers(&shape, role),
                _ => continue,
            };
            let admitted = values.into_iter().filter(|value| self.graph.admits(&shape.ids, value, self.fuel));
            changes.extend(admitted.map(|value| Change::new("special value", value)));
        }
        changes
    }

    fn special_strings(&self, role: Role) -> Vec<Value> {
        let (words, reserved) = (&self.graph.words, if role.is_guarded() { &[] } else { RESERVED });
        // They take turns, so that a long description does not keep the reserved ones waiting.
        let turns = 0..words.len().max(reserved.len());
        let texts = turns.flat_map(|turn| [words.get(turn).map(String::as_str), reserved.get(turn).copied()]).flatten();
        texts.filter_map(|text| role.wrap(text)).map(Value::String).collect()
    }

    fn special_numbers(&self, shape: &Shape, role: Role) -> Vec<Value> {
        let mentioned = self.graph.words.iter().filter_map(|word| word.parse::<i64>().ok());
        let around = mentioned.flat_map(|number| [number, number.saturating_add(1), number.saturating_neg()]);
        let (least, most) = number::range(shape);
        let short_range = (most - least <= SHORT_RANGE).then_some(least as i64..=most as i64).into_iter().flatten();
        let all = around.chain(SMALL_NUMBERS).chain(ROUND_NUMBERS.iter().copied()).chain(short_range).map(Value::from);
        all.filter(|value| number::tolerated(role, value)).collect()
    }
}
