//! The keywords that test a value without applying a subschema.

use std::{cmp::Ordering, collections::HashSet};

use serde_json::{Number, Value};

use crate::json::type_phrase;
use crate::schema::{
    form::TYPES,
    meter::{Exhausted, Meter},
    value::{canonical, compare, is_integer, is_multiple, quote},
};

/// What looking up a name costs, before its length.
pub const LOOKUP_STEPS: usize = 4;

#[derive(Debug)]
pub enum Assertion {
    Never,
    Type(Vec<&'static str>),
    /// `enum` and `const`: the canonical values, and the start of them as written.
    Among(HashSet<String>, String),
    /// The value lies on this side of the limit, or on it if that is allowed.
    Bound {
        limit: Number,
        side: Ordering,
        inclusive: bool,
    },
    MultipleOf(Number),
    Count {
        of: Counted,
        limit: usize,
        side: Ordering,
    },
    Unique,
    /// These properties are present, always or when another one is.
    Required {
        names: Vec<String>,
        when: Option<String>,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Counted {
    Characters,
    Items,
    Properties,
}

impl Assertion {
    pub fn of_types(types: &Value) -> Self {
        let listed = types.as_array().map_or(std::slice::from_ref(types), Vec::as_slice);
        Self::Type(listed.iter().filter_map(|name| TYPES.into_iter().find(|known| name == known)).collect())
    }

    pub fn holds(&self, value: &Value, meter: &mut Meter) -> Result<bool, Exhausted> {
        Ok(match (self, value) {
            (Self::Never, _) => false,
            (Self::Type(types), _) => types.iter().any(|name| has_type(value, name)),
            (Self::Among(values, _), _) => values.contains(&metered_canonical(value, meter)?),
            (Self::Bound { limit, side, inclusive }, Value::Number(number)) => {
                let order = compare(number, limit);
                order == *side || (*inclusive && order.is_eq())
            }
            (Self::MultipleOf(divisor), Value::Number(number)) => {
                meter.spend(32)?;
                is_multiple(number, divisor)
            }
            (Self::Count { of, limit, side }, _) => {
                meter.spend(value.as_str().map_or(0, str::len) / 16)?;
                of.count(value).is_none_or(|count| count.cmp(limit) != side.reverse())
            }
            (Self::Unique, Value::Array(items)) => {
                let distinct: Result<HashSet<_>, _> = items.iter().map(|item| metered_canonical(item, meter)).collect();
                distinct?.len() == items.len()
            }
            (Self::Required { names, when }, Value::Object(members)) => {
                meter.spend(names.iter().chain(when).map(|name| LOOKUP_STEPS + name.len() / 8).sum())?;
                when.as_ref().is_some_and(|when| !members.contains_key(when))
                    || names.iter().all(|name| members.contains_key(name))
            }
            _ => true,
        })
    }

    /// Why the assertion does not hold.
    pub fn explain(&self, value: &Value) -> String {
        let at = |side: Ordering| if side.is_gt() { "at least" } else { "at most" };
        match self {
            Self::Never => "no value is allowed here".to_owned(),
            Self::Type(types) => format!("must be of type {}, but is {}", types.join(" or "), type_phrase(value)),
            Self::Among(_, written) => format!("must be {written}"),
            Self::Bound { limit, side, inclusive: true } => format!("must be {} {limit}", at(*side)),
            Self::Bound { limit, side: Ordering::Greater, .. } => format!("must be greater than {limit}"),
            Self::Bound { limit, .. } => format!("must be less than {limit}"),
            Self::MultipleOf(divisor) => format!("must be a multiple of {divisor}"),
            Self::Count { of, limit, side } => {
                let (unit, count) = (format!("{of:?}").to_lowercase(), of.count(value).unwrap_or(0));
                format!("the number of {unit} must be {} {limit}, but is {count}", at(*side))
            }
            Self::Unique => "must not have equal items".to_owned(),
            Self::Required { names, when } => {
                let missing = names.iter().find(|name| value.get(name).is_none()).map_or("", String::as_str);
                let condition = when.as_ref().map(|when| format!(" when {} is present", quote(when)));
                format!("{} is a required property{}", quote(missing), condition.unwrap_or_default())
            }
        }
    }
}

impl Counted {
    fn count(self, value: &Value) -> Option<usize> {
        match self {
            Self::Characters => value.as_str().map(|text| text.chars().count()),
            Self::Items => value.as_array().map(Vec::len),
            Self::Properties => value.as_object().map(serde_json::Map::len),
        }
    }
}

pub fn metered_canonical(value: &Value, meter: &mut Meter) -> Result<String, Exhausted> {
    let text = canonical(value);
    meter.spend(4 * LOOKUP_STEPS + 2 * text.len())?;
    Ok(text)
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && is_integer(number)),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}
