//! `x-mcp-header` annotations: which arguments of a tool travel as `Mcp-Param-*` headers.

use std::collections::HashSet;

use serde_json::Value;

use crate::json::{as_integer, pointer_step};

const KEYWORD: &str = "x-mcp-header";
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;
/// Keywords whose values are instances, where the annotation's name is only data.
const DATA_KEYWORDS: [&str; 5] = ["const", "default", "enum", "example", "examples"];
/// Keywords whose values map arbitrary names to schemas.
const MAP_KEYWORDS: [&str; 7] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependentRequired",
    "dependencies",
    "$defs",
    "definitions",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamType {
    String,
    Integer,
    Boolean,
}

/// One annotated property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The annotation's value, as written.
    pub name: String,
    /// The property names from the root of the arguments.
    pub path: Vec<String>,
    /// The types that the property may take, null aside.
    pub types: Vec<ParamType>,
}

impl Binding {
    pub fn header_name(&self) -> String {
        format!("{}{}", super::PARAM_PREFIX, self.name.to_ascii_lowercase())
    }

    pub fn argument<'a>(&self, arguments: &'a Value) -> Option<&'a Value> {
        self.path.iter().try_fold(arguments, |value, key| value.get(key))
    }

    /// The header's value before encoding. An absent, null, wrongly typed or unsafe argument has none.
    pub fn value(&self, arguments: &Value) -> Option<String> {
        let argument = self.argument(arguments)?;
        self.types.iter().find_map(|declared| match declared {
            ParamType::String => argument.as_str().map(str::to_owned),
            ParamType::Boolean => argument.as_bool().map(|flag| flag.to_string()),
            ParamType::Integer => as_integer(argument)
                .filter(|integer| (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(integer))
                .map(|integer| integer.to_string()),
        })
    }

    /// Whether a decoded header agrees with the arguments. Integers compare by value: `+42.0` is 42.
    pub fn matches(&self, arguments: &Value, header: Option<&str>) -> bool {
        match (self.value(arguments), header) {
            (Some(value), Some(header)) if self.argument(arguments).is_some_and(Value::is_number) => {
                let (whole, fraction) = header.split_once('.').unwrap_or((header, "0"));
                let is_whole = !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0');
                is_whole && whole.parse::<i128>().is_ok_and(|integer| integer.to_string() == value)
            }
            (value, header) => value.as_deref() == header,
        }
    }
}

/// Why an annotation, and with it the tool, is invalid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the x-mcp-header at {pointer} {reason}")]
pub struct AnnotationError {
    pub pointer: String,
    pub reason: &'static str,
}

/// The annotated properties of an `inputSchema`, in the schema's order.
pub fn bindings(input_schema: &Value) -> Result<Vec<Binding>, AnnotationError> {
    let mut walk = Walk::default();
    walk.schema(input_schema, true)?;
    Ok(walk.found)
}

#[derive(Default)]
struct Walk<'a> {
    steps: Vec<std::borrow::Cow<'a, str>>,
    names: HashSet<String>,
    found: Vec<Binding>,
}

impl<'a> Walk<'a> {
    /// `reachable` says that only `properties` led here.
    fn schema(&mut self, schema: &'a Value, reachable: bool) -> Result<(), AnnotationError> {
        if let Value::Array(items) = schema {
            return items.iter().enumerate().try_for_each(|(index, item)| self.child(index.to_string(), item, false));
        }
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            if keyword == KEYWORD {
                self.bind(schema, value, reachable && !self.steps.is_empty())?;
            } else if MAP_KEYWORDS.contains(&keyword.as_str()) {
                self.steps.push(keyword.into());
                for (name, child) in value.as_object().into_iter().flatten() {
                    self.child(name, child, reachable && keyword == "properties")?;
                }
                self.steps.pop();
            } else if !DATA_KEYWORDS.contains(&keyword.as_str()) {
                self.child(keyword, value, false)?;
            }
        }
        Ok(())
    }

    fn child(
        &mut self,
        step: impl Into<std::borrow::Cow<'a, str>>,
        schema: &'a Value,
        reachable: bool,
    ) -> Result<(), AnnotationError> {
        self.steps.push(step.into());
        self.schema(schema, reachable)?;
        self.steps.pop();
        Ok(())
    }

    fn bind(&mut self, property: &Value, name: &Value, reachable: bool) -> Result<(), AnnotationError> {
        let steps = &self.steps;
        let invalid = |reason| {
            let pointer = steps.iter().map(|step| format!("/{}", pointer_step(step))).collect::<String>();
            AnnotationError { pointer: if pointer.is_empty() { "the root".into() } else { pointer }, reason }
        };
        if !reachable {
            return Err(invalid("is not on a property reached through `properties` alone"));
        }
        let name = name.as_str().filter(|name| super::is_token(name));
        let name = name.ok_or_else(|| invalid("is not a non-empty HTTP token"))?;
        let types = primitive_types(property).ok_or_else(|| invalid("is not on a string, integer or boolean"))?;
        if !self.names.insert(name.to_ascii_lowercase()) {
            return Err(invalid("repeats another one, ignoring case"));
        }
        let path = steps.iter().skip(1).step_by(2).map(ToString::to_string).collect();
        self.found.push(Binding { name: name.to_owned(), path, types });
        Ok(())
    }
}

/// A property may also be nullable: the specification says what to send for a null argument.
fn primitive_types(property: &Value) -> Option<Vec<ParamType>> {
    let of_value = |value: &Value| match value {
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
        _ if as_integer(value).is_some() => "integer",
        _ => "other",
    };
    let branches = property.get("anyOf").or(property.get("oneOf")).and_then(Value::as_array);
    let names: Vec<&str> = match (&property["type"], &property["enum"], property.get("const"), branches) {
        (Value::String(name), ..) => vec![name],
        (Value::Array(names), ..) => names.iter().map(Value::as_str).collect::<Option<_>>()?,
        (_, Value::Array(values), ..) => values.iter().map(of_value).collect(),
        (_, _, Some(value), _) => vec![of_value(value)],
        (.., Some(branches)) => branches.iter().map(|branch| branch["type"].as_str()).collect::<Option<_>>()?,
        _ => return None,
    };
    let types = names.into_iter().filter(|name| *name != "null").map(|name| match name {
        "string" => Some(ParamType::String),
        "integer" => Some(ParamType::Integer),
        "boolean" => Some(ParamType::Boolean),
        _ => None,
    });
    types.collect::<Option<Vec<_>>>().filter(|types| !types.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nested_properties_bind_and_look_alike_data_does_not() {
        let schema = json!({"default": {"x-mcp-header": ""}, "properties": {
            "x-mcp-header": {"type": "string"},
            "a": {"properties": {"n": {"type": ["integer", "null"], "x-mcp-header": "Count"}}},
        }});
        let found = bindings(&schema).unwrap();
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].header_name(), "mcp-param-count");
        assert!(found[0].matches(&json!({"a": {"n": 42}}), Some("42.0")));
        assert!(!found[0].matches(&json!({"a": {"n": 42}}), Some("42.5")));
        assert!(found[0].matches(&json!({"a": {"n": null}}), None));
    }

    #[test]
    fn each_constraint_invalidates_the_tool() {
        let on = |kind: &str, name: &str| json!({"type": kind, "x-mcp-header": name});
        for schema in [
            on("string", "Root"),
            json!({"properties": {"a": on("string", "")}}),
            json!({"properties": {"a": on("string", "a b")}}),
            json!({"properties": {"a": on("number", "A")}}),
            json!({"properties": {"a": on("string", "A"), "b": on("string", "a")}}),
            json!({"properties": {"a": {"items": on("string", "A")}}}),
            json!({"allOf": [{"properties": {"a": on("string", "A")}}]}),
            json!({"$defs": {"a": on("string", "A")}}),
        ] {
            assert!(bindings(&schema).is_err(), "{schema}");
        }
    }
}
