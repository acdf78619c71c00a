//! One subschema with its keywords read, so that making a value never has to look at JSON Schema text.

use std::collections::HashMap;
use std::ops::{BitAnd, BitOr};

use serde_json::Value;

use super::fuel::Fuel;
use super::number::Bound;
use super::pattern::Pattern;
use super::role::Role;
use crate::json::as_integer;

/// A node's place in its graph.
pub type Id = usize;

#[derive(Default)]
pub struct Node {
    pub types: Types,
    /// The types that the node's keywords speak of, for schemas that leave `type` out.
    pub implied: Option<Types>,
    /// `const` or `enum`.
    pub listed: Option<Vec<Value>>,
    /// The default, then the examples.
    pub suggested: Vec<Value>,
    pub has_default: bool,
    pub format: Option<Role>,
    /// What the description says that the value is.
    pub described: Option<Role>,
    /// The values that the description names.
    pub offered: Vec<String>,

    pub bounds: Vec<Bound>,
    pub multiple_of: Option<f64>,
    pub length: Span,
    pub pattern: Option<Pattern>,

    pub item_count: Span,
    pub prefix_items: Vec<Id>,
    pub items: Option<Id>,
    pub unevaluated_items: Option<Id>,
    pub contains: Option<(Id, Span)>,
    pub unique: bool,

    pub property_count: Span,
    /// The keys of `properties`, in the schema's order.
    pub declared: Vec<String>,
    pub properties: HashMap<String, Id>,
    pub pattern_properties: Vec<(Pattern, Id)>,
    pub additional_properties: Option<Id>,
    pub unevaluated_properties: Option<Id>,
    pub property_names: Option<Id>,
    pub required: Vec<String>,
    pub dependent_required: HashMap<String, Vec<String>>,

    /// `allOf`, and the target of `$ref`.
    pub all: Vec<Id>,
    pub choices: Vec<Choice>,
    pub not: Option<Id>,
}

/// `anyOf` or `oneOf`. Conditions and dependent schemas are rewritten as choices too.
#[derive(Debug)]
pub struct Choice {
    pub branches: Vec<Id>,
    pub exclusive: bool,
}

impl Node {
    pub fn item(&self, index: usize) -> Option<Id> {
        self.prefix_items.get(index).copied().or(self.items)
    }

    pub fn property(&self, name: &str, fuel: &Fuel) -> Vec<Id> {
        let matching =
            self.pattern_properties.iter().filter(|(pattern, _)| pattern.matches(name, fuel)).map(|&(_, id)| id);
        let mut ids: Vec<Id> = self.properties.get(name).copied().into_iter().chain(matching).collect();
        if ids.is_empty() {
            ids.extend(self.additional_properties);
        }
        ids
    }
}

/// An inclusive range of sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub min: usize,
    pub max: usize,
}

impl Default for Span {
    fn default() -> Self {
        Self { min: 0, max: usize::MAX }
    }
}

impl Span {
    pub fn holds(self, size: usize) -> bool {
        self.min <= size && size <= self.max
    }

    pub fn nearest(self, size: usize) -> usize {
        size.min(self.max).max(self.min)
    }

    pub fn intersect(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }
}

/// A set of JSON types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(u8);

impl Default for Types {
    fn default() -> Self {
        Self(0x7f)
    }
}

impl Types {
    pub const NONE: Self = Self(0);
    pub const STRING: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    pub const FRACTION: Self = Self(4);
    pub const BOOLEAN: Self = Self(8);
    pub const OBJECT: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const NULL: Self = Self(64);
    pub const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);

    pub fn named(name: &str) -> Self {
        match name {
            "string" => Self::STRING,
            "integer" => Self::INTEGER,
            "number" => Self::NUMBER,
            "boolean" => Self::BOOLEAN,
            "object" => Self::OBJECT,
            "array" => Self::ARRAY,
            "null" => Self::NULL,
            _ => Self::default(),
        }
    }

    pub fn of(value: &Value) -> Self {
        match value {
            Value::String(_) => Self::STRING,
            Value::Number(_) if as_integer(value).is_some() => Self::INTEGER,
            Value::Number(_) => Self::FRACTION,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Object(_) => Self::OBJECT,
            Value::Array(_) => Self::ARRAY,
            Value::Null => Self::NULL,
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// The members one by one, the most useful first, with the two kinds of number as one.
    pub fn each(self) -> impl Iterator<Item = Self> {
        let order = [Self::STRING, Self::NUMBER, Self::BOOLEAN, Self::OBJECT, Self::ARRAY, Self::NULL];
        order.into_iter().filter(move |&member| self.meets(member))
    }
}

impl BitAnd for Types {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
