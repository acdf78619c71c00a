//! What each keyword's value must look like. This is the five meta-schemas as one table, which costs nothing to load
//! and says in a line what is wrong.

use std::collections::HashSet;

use serde_json::Value;

use super::{
    dialect::Dialect::{self, Draft4, Draft6, Draft7, Draft2019, Draft2020},
    value::{canonical, is_integer},
};

pub const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Any,
    Boolean,
    Number,
    Positive,
    Count,
    String,
    Array,
    /// The `enum` of draft-04.
    Set,
    Types,
    Names,
    NamesMap,
    BooleanMap,
    Id,
    Anchor,
    Reference,
    Schema,
    /// Draft-04 has no boolean schemas, but allows a boolean here.
    SchemaOrBoolean,
    SchemaOrList,
    SchemaList,
    SchemaMap,
    SchemaOrNamesMap,
}

impl Form {
    /// The form of a keyword, or `None` if the dialect does not know it.
    pub fn of(keyword: &str, dialect: Dialect) -> Option<Self> {
        let (since, form) = match keyword {
            "type" => (Draft4, Self::Types),
            "$schema" | "title" | "description" | "format" | "pattern" => (Draft4, Self::String),
            "properties" | "patternProperties" | "definitions" => (Draft4, Self::SchemaMap),
            "required" => (Draft4, Self::Names),
            "$ref" => (Draft4, Self::Reference),
            "id" if dialect == Draft4 => (Draft4, Self::Id),
            "enum" if dialect == Draft4 => (Draft4, Self::Set),
            "enum" => (Draft6, Self::Array),
            "minimum" | "maximum" => (Draft4, Self::Number),
            "exclusiveMinimum" | "exclusiveMaximum" if dialect == Draft4 => (Draft4, Self::Boolean),
            "exclusiveMinimum" | "exclusiveMaximum" => (Draft6, Self::Number),
            "multipleOf" => (Draft4, Self::Positive),
            "minLength" | "maxLength" | "minItems" | "maxItems" => (Draft4, Self::Count),
            "minProperties" | "maxProperties" => (Draft4, Self::Count),
            "uniqueItems" => (Draft4, Self::Boolean),
            "items" if dialect == Draft2020 => (Draft2020, Self::Schema),
            "items" => (Draft4, Self::SchemaOrList),
            "additionalItems" if dialect < Draft2020 => (Draft4, Self::SchemaOrBoolean),
            "additionalProperties" => (Draft4, Self::SchemaOrBoolean),
            "allOf" | "anyOf" | "oneOf" => (Draft4, Self::SchemaList),
            "not" => (Draft4, Self::Schema),
            "dependencies" => (Draft4, Self::SchemaOrNamesMap),
            "$id" => (Draft6, Self::Id),
            "const" => (Draft6, Self::Any),
            "examples" => (Draft6, Self::Array),
            "contains" | "propertyNames" => (Draft6, Self::Schema),
            "if" | "then" | "else" => (Draft7, Self::Schema),
            "$comment" | "contentEncoding" | "contentMediaType" => (Draft7, Self::String),
            "readOnly" | "writeOnly" => (Draft7, Self::Boolean),
            "$defs" | "dependentSchemas" => (Draft2019, Self::SchemaMap),
            "$anchor" => (Draft2019, Self::Anchor),
            "$recursiveAnchor" if dialect == Draft2019 => (Draft2019, Self::Boolean),
            "$recursiveRef" if dialect == Draft2019 => (Draft2019, Self::Reference),
            "$vocabulary" => (Draft2019, Self::BooleanMap),
            "unevaluatedItems" | "unevaluatedProperties" | "contentSchema" => (Draft2019, Self::Schema),
            "dependentRequired" => (Draft2019, Self::NamesMap),
            "minContains" | "maxContains" => (Draft2019, Self::Count),
            "deprecated" => (Draft2019, Self::Boolean),
            "prefixItems" => (Draft2020, Self::SchemaList),
            "$dynamicAnchor" => (Draft2020, Self::Anchor),
            "$dynamicRef" => (Draft2020, Self::Reference),
            _ => return None,
        };
        (dialect >= since).then_some(form)
    }

    /// Whether a value has this form. Subschemas are judged when their turn comes.
    pub fn admits(self, value: &Value, dialect: Dialect) -> bool {
        let names = |value: &Value| is_set(value, dialect == Draft4, |_| true);
        let members = |test: &dyn Fn(&Value) -> bool| value.as_object().is_some_and(|map| map.values().all(test));
        let is_list = || value.as_array().is_some_and(|items| !items.is_empty());
        match self {
            Self::Any => true,
            Self::Boolean => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::Positive => value.as_f64().is_some_and(|number| number > 0.0),
            Self::Count => value.as_number().is_some_and(is_integer) && value.as_f64() >= Some(0.0),
            Self::String => value.is_string(),
            Self::Array => value.is_array(),
            Self::Set => is_list() && value.as_array().is_some_and(|items| are_distinct(items.iter().map(canonical))),
            Self::Types => {
                let is_type = |name: &str| TYPES.contains(&name);
                value.as_str().map_or_else(|| is_set(value, true, is_type), is_type)
            }
            Self::Names => names(value),
            Self::NamesMap => members(&names),
            Self::BooleanMap => members(&Value::is_boolean),
            Self::Id => {
                value.as_str().is_some_and(|id| dialect <= Draft7 || !id.strip_suffix('#').unwrap_or(id).contains('#'))
            }
            Self::Anchor => value.as_str().is_some_and(|name| is_anchor(name, dialect)),
            Self::Reference => value.is_string() || dialect == Draft4,
            Self::Schema => is_schema(value, dialect),
            Self::SchemaOrBoolean => value.is_object() || value.is_boolean(),
            Self::SchemaOrList => is_schema(value, dialect) || is_list(),
            Self::SchemaList => is_list(),
            Self::SchemaMap => value.is_object(),
            Self::SchemaOrNamesMap => members(&|member| !member.is_array() || names(member)),
        }
    }

    /// The subschemas in a value of this form.
    pub fn subschemas(self, value: &Value) -> impl Iterator<Item = &Value> {
        let (listed, mapped) = match (self, value) {
            (Self::SchemaOrList | Self::SchemaList, Value::Array(items)) => (items.as_slice(), None),
            (Self::Schema | Self::SchemaOrBoolean | Self::SchemaOrList, _) => (std::slice::from_ref(value), None),
            (Self::SchemaMap | Self::SchemaOrNamesMap, Value::Object(members)) => (&[][..], Some(members.values())),
            _ => (&[][..], None),
        };
        let mapped = mapped.into_iter().flatten().filter(move |member| self == Self::SchemaMap || !member.is_array());
        listed.iter().chain(mapped)
    }

    /// Completes "must be ...".
    pub fn describe(self, dialect: Dialect) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Boolean => "a boolean",
            Self::Number => "a number",
            Self::Positive => "a number above 0",
            Self::Count => "an integer of 0 or more",
            Self::Id if dialect > Draft7 => "a URI reference with no fragment",
            Self::String | Self::Reference | Self::Id => "a string",
            Self::Array => "an array",
            Self::Set => "a non-empty array of distinct values",
            Self::Types => "null, boolean, integer, number, string, array or object, or an array of distinct ones",
            Self::Names if dialect == Draft4 => "a non-empty array of distinct strings",
            Self::Names => "an array of distinct strings",
            Self::NamesMap => "an object of arrays of distinct strings",
            Self::BooleanMap => "an object of booleans",
            Self::Anchor => "a plain name that starts with a letter",
            Self::Schema if dialect == Draft4 => "an object",
            Self::Schema | Self::SchemaOrBoolean => "an object or a boolean",
            Self::SchemaOrList => "a schema or a non-empty array of schemas",
            Self::SchemaList => "a non-empty array of schemas",
            Self::SchemaMap => "an object of schemas",
            Self::SchemaOrNamesMap => "an object of schemas and arrays of distinct strings",
        }
    }
}

pub fn is_schema(value: &Value, dialect: Dialect) -> bool {
    value.is_object() || (value.is_boolean() && dialect > Draft4)
}

/// Whether a value is an array of distinct strings that each pass a test.
fn is_set(value: &Value, non_empty: bool, test: impl Fn(&str) -> bool) -> bool {
    value.as_array().is_some_and(|items| {
        !(non_empty && items.is_empty())
            && items.iter().all(|item| item.as_str().is_some_and(&test))
            && (items.len() < 2 || are_distinct(items.iter().map(Value::as_str)))
    })
}

fn are_distinct<T: Eq + std::hash::Hash>(mut items: impl ExactSizeIterator<Item = T>) -> bool {
    let mut seen = HashSet::with_capacity(items.len());
    items.all(|item| seen.insert(item))
}

fn is_anchor(name: &str, dialect: Dialect) -> bool {
    let (first, rest) = if dialect == Draft2019 { ("", "-._:") } else { ("_", "-._") };
    name.starts_with(|c: char| c.is_ascii_alphabetic() || first.contains(c))
        && name.chars().all(|c| c.is_ascii_alphanumeric() || rest.contains(c))
}
