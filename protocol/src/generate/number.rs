//! Numbers within bounds and on a multiple, and the ones at the edges.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Number, Value};

use super::build::{Builder, Style};
use super::node::{Node, Types};
use super::role::Role;
use super::shape::Shape;
use crate::json::as_integer;

/// Past this, a float no longer holds every integer.
const EXACT: f64 = 9_007_199_254_740_992.0;

pub const AWKWARD: &[(&str, f64)] = &[
    ("zero", 0.0),
    ("negative", -1.0),
    ("fraction", 0.5),
    ("negative fraction", -1.5),
    ("tiny fraction", 1e-9),
    ("2^8", 256.0),
    ("2^16", 65_536.0),
    ("2^31 - 1", 2_147_483_647.0),
    ("2^31", 2_147_483_648.0),
    ("-2^31 - 1", -2_147_483_649.0),
    ("2^32", 4_294_967_296.0),
    ("2^53 - 1", EXACT - 1.0),
    ("2^53", EXACT),
    ("-2^53", -EXACT),
    ("2^63", 9_223_372_036_854_775_808.0),
    ("huge number", 1e308),
];

#[derive(Debug)]
pub struct Bound {
    /// As written, since a float cannot hold a 64-bit limit.
    limit: Value,
    at: f64,
    pub upper: bool,
    exclusive: bool,
}

impl Bound {
    /// The schema's bounds, with those that a format such as `uint8` implies.
    pub fn read(schema: &Value) -> Vec<Self> {
        let bound = |limit: Value, upper, exclusive| Some(Self { at: limit.as_f64()?, limit, upper, exclusive });
        let width = schema["format"].as_str().and_then(integer_width);
        [
            bound(schema["minimum"].clone(), false, schema["exclusiveMinimum"] == true),
            bound(schema["maximum"].clone(), true, schema["exclusiveMaximum"] == true),
            bound(schema["exclusiveMinimum"].clone(), false, true),
            bound(schema["exclusiveMaximum"].clone(), true, true),
            width.and_then(|(least, _)| bound(least.into(), false, false)),
            width.and_then(|(_, most)| bound(most.into(), true, false)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn holds(&self, number: f64) -> bool {
        if number == self.at { !self.exclusive } else { (number < self.at) == self.upper }
    }

    /// The last number on the right side of the bound, give or take a multiple.
    pub fn inside(&self, shape: &Shape) -> Option<Value> {
        let exact = !self.exclusive && fits_shape(shape, self.at);
        if exact { Some(self.limit.clone()) } else { nearest(shape, self.at) }
    }

    /// A number just on the wrong side.
    pub fn outside(&self, shape: &Shape) -> Option<Value> {
        let outward = if self.upper { 1 } else { -1 };
        let step = step(shape).unwrap_or(1.0);
        match as_integer(&self.limit).filter(|_| step == 1.0) {
            Some(_) if self.exclusive => Some(self.limit.clone()),
            Some(limit) => Number::from_i128(limit.saturating_add(outward.into())).map(Value::Number),
            None => (0..3)
                .map(|steps| multiple((self.at / step).round() + f64::from(steps * outward), step))
                .find(|&number| !self.holds(number))
                .and_then(to_json),
        }
    }
}

fn integer_width(format: &str) -> Option<(i64, u64)> {
    let (sign, bits) = format.split_once("int")?;
    let unused = 64 - bits.parse::<u32>().ok().filter(|bits| (8..=64).contains(bits))?;
    match sign {
        "" => Some((i64::MIN >> unused, u64::MAX >> (unused + 1))),
        "u" => Some((0, u64::MAX >> unused)),
        _ => None,
    }
}

pub fn fits(node: &Node, number: f64) -> bool {
    let on_step = |step: f64| multiple((number / step).round(), step) == number;
    node.bounds.iter().all(|bound| bound.holds(number)) && node.multiple_of.is_none_or(on_step)
}

fn fits_shape(shape: &Shape, number: f64) -> bool {
    (number.fract() == 0.0 || shape.types().meets(Types::FRACTION)) && shape.parts().all(|part| fits(part, number))
}

/// `3 × 0.1` as a person would write it, not `0.30000000000000004`.
fn multiple(times: f64, step: f64) -> f64 {
    let product = times * step;
    if step.fract() == 0.0 || product.abs() >= 1e14 {
        product
    } else {
        format!("{product:.14e}").parse().unwrap_or(product)
    }
}

fn step(shape: &Shape) -> Option<f64> {
    let whole = (!shape.types().meets(Types::FRACTION)).then_some(1.0);
    shape.parts().filter_map(|part| part.multiple_of).chain(whole).reduce(f64::max)
}

/// The tightest bound on one side.
pub fn bound<'g>(shape: &Shape<'g>, upper: bool) -> Option<&'g Bound> {
    let bounds = shape.parts().flat_map(|part| &part.bounds).filter(|bound| bound.upper == upper);
    bounds.reduce(|tightest, next| if tightest.holds(next.at) { next } else { tightest })
}

pub fn range(shape: &Shape) -> (f64, f64) {
    (bound(shape, false).map_or(f64::MIN, |bound| bound.at), bound(shape, true).map_or(f64::MAX, |bound| bound.at))
}

/// A number that fits the shape, near `target`.
fn nearest(shape: &Shape, target: f64) -> Option<Value> {
    let (least, most) = range(shape);
    let target = target.min(most).max(least);
    let found = match step(shape) {
        Some(step) => {
            let offsets = (0..=100).flat_map(|offset| [offset, -offset]);
            let multiples = offsets.map(|offset| multiple((target / step).round() + f64::from(offset), step));
            multiples.chain([0.0, target * 2.0]).find(|&number| fits_shape(shape, number))
        }
        None => {
            let near = [target, target + 0.5, target - 0.5, least / 2.0 + most / 2.0];
            near.into_iter().chain([target.next_up(), target.next_down()]).find(|&number| fits_shape(shape, number))
        }
    };
    to_json(found?)
}

/// Whole numbers are written without a point, which strict parsers insist on.
pub fn to_json(number: f64) -> Option<Value> {
    let whole = (number.fract() == 0.0).then_some(number as i128).and_then(Number::from_i128);
    whole.or_else(|| Number::from_f64(number)).map(Value::Number)
}

impl Builder<'_> {
    pub fn number(&mut self, shape: &Shape, role: Role) -> Option<Value> {
        let fresh = match self.style {
            Style::Minimal | Style::Full => None,
            Style::Varied => self.counted(shape),
            Style::Random => self.random_number(shape),
        };
        fresh.filter(|number| tolerated(role, number)).or_else(|| nearest(shape, role.usual_number()))
    }

    /// Counts upwards from the least ordinary number, and round again at the upper bound.
    fn counted(&mut self, shape: &Shape) -> Option<Value> {
        let (least, most) = range(shape);
        let step = step(shape).unwrap_or(if most - least < 10.0 { (most - least) / 64.0 } else { 1.0 });
        let start = if most - least < 1000.0 * step { least } else { least.max(0.0).min(most - 1000.0 * step) };
        nearest(shape, start + (self.next_serial() as f64 * step) % (most - start + step))
    }

    fn random_number(&mut self, shape: &Shape) -> Option<Value> {
        let (least, most) = range(shape);
        let target = match self.rng.random_range(0..8) {
            0 => return bound(shape, self.rng.random())?.inside(shape),
            1 | 2 => AWKWARD.choose(self.rng)?.1,
            3 | 4 if most - least < EXACT => least + (most - least) * self.rng.random::<f64>(),
            3 => f64::from(self.rng.random_range(-100_000..100_000)) / 100.0,
            _ => f64::from(self.rng.random_range(-2..20)),
        };
        nearest(shape, target)
    }
}

/// Whether `value` is anything but a number that is too much to ask of this role.
pub fn tolerated(role: Role, value: &Value) -> bool {
    value.as_f64().is_none_or(|number| role.tolerates(number))
}
