//! Replacing each `#/$defs/NAME` reference by its definition, for peers that do not follow references.
//!
//! A survey first walks the schema, each definition once, and works out what the result would come to. Nothing is
//! copied until the result is known to be within budget.

mod survey;

use std::{borrow::Cow, collections::HashMap, fmt};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use self::survey::{Plan, survey};
use super::{Budget, Problem, pointer::Address};

/// Why a schema cannot be inlined. Most of these schemas are legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    RefHasSiblings,
    RefNotString,
    /// The reference is not `#/$defs/NAME`, or copying its target would change what the schema means.
    UnsupportedRef,
    UnknownDef,
    Cycle,
    /// A reference that cannot be inlined would remain, though the definitions are dropped.
    LeftoverRef,
    OverBudget(Budget),
}

impl Obstacle {
    /// Its permanent name in reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::RefHasSiblings => "ref_has_siblings",
            Self::RefNotString => "ref_not_string",
            Self::UnsupportedRef => "unsupported_ref",
            Self::UnknownDef => "unknown_def",
            Self::Cycle => "cycle",
            Self::LeftoverRef => "leftover_ref",
            Self::OverBudget(budget) => budget.problem_name(),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Obstacle {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A schema without references that accepts the same values. One that has none is returned as it is.
pub fn inline(schema: &Value) -> Result<Cow<'_, Value>, Problem<Obstacle>> {
    let plan = survey(schema)?;
    plan.admit(schema)?;
    if plan.hops.is_empty() {
        return Ok(Cow::Borrowed(schema));
    }
    let mut copier = Copier { plan: &plan, root: Address::of(schema), written: plan.names.iter().copied().collect() };
    Ok(Cow::Owned(copier.schema(schema)))
}

/// The bytes that inlining would come to, where it gets that far.
pub(super) fn inlined_size(schema: &Value) -> Option<usize> {
    survey(schema).ok().map(|plan| plan.size)
}

/// Where a keyword's value holds subschemas.
enum Position<'a> {
    One,
    List(&'a [Value]),
    Map(&'a Map<String, Value>),
    /// An instance, in which `$ref` is only a property name.
    Instance,
    Other,
}

impl<'a> Position<'a> {
    fn of(keyword: &str, value: &'a Value) -> Self {
        match keyword {
            "properties" | "patternProperties" | "dependentSchemas" => value.as_object().map_or(Self::Other, Self::Map),
            "allOf" | "anyOf" | "oneOf" | "prefixItems" => {
                value.as_array().map_or(Self::Other, |list| Self::List(list))
            }
            "additionalItems"
            | "additionalProperties"
            | "contains"
            | "contentSchema"
            | "else"
            | "if"
            | "items"
            | "not"
            | "propertyNames"
            | "then"
            | "unevaluatedItems"
            | "unevaluatedProperties" => value.as_array().map_or(Self::One, |list| Self::List(list)),
            "const" | "enum" | "default" | "examples" => Self::Instance,
            _ => Self::Other,
        }
    }
}

fn holds_definitions(keyword: &str) -> bool {
    keyword == "$defs" || keyword == "definitions"
}

struct Copier<'p, 'a> {
    plan: &'p Plan<'a>,
    root: Address,
    /// Whether each member that names a schema has had its one copy.
    written: HashMap<Address, bool>,
}

impl Copier<'_, '_> {
    fn schema(&mut self, schema: &Value) -> Value {
        let Value::Object(members) = schema else { return schema.clone() };
        let here = Address::of(schema);
        if let Some((_, target)) = self.plan.hops.iter().find(|(from, _)| *from == here) {
            return self.schema(target);
        }
        let mut copy = Map::with_capacity(members.len());
        for (keyword, value) in members {
            let is_repeat = self.written.get_mut(&Address::of(value)).is_some_and(|done| std::mem::replace(done, true));
            if !(is_repeat || here == self.root && holds_definitions(keyword)) {
                copy.insert(keyword.clone(), self.member(keyword, value));
            }
        }
        Value::Object(copy)
    }

    fn member(&mut self, keyword: &str, value: &Value) -> Value {
        match Position::of(keyword, value) {
            Position::One => self.schema(value),
            Position::List(list) => list.iter().map(|item| self.schema(item)).collect(),
            Position::Map(map) => map.iter().map(|(name, member)| (name.clone(), self.schema(member))).collect(),
            Position::Instance | Position::Other => value.clone(),
        }
    }
}
