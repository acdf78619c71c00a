//! Schemas that ask for too much. Without the bounds on work, these tests would not end.

use serde_json::{Map, Value, json};

use crate::{everything, generator};

/// Forty definitions, each of which uses the next twice.
fn doubling(level: impl Fn(Value) -> Value) -> Value {
    let mut definitions: Map<_, _> =
        (0..40).map(|n| (n.to_string(), level(json!({"$ref": format!("#/$defs/{}", n + 1)})))).collect();
    definitions.insert("40".into(), json!({"type": "integer"}));
    json!({"$defs": definitions, "$ref": "#/$defs/0"})
}

#[test]
fn impossible_or_enormous_values_are_given_up() {
    let billion = 1_000_000_000;
    for schema in [
        json!(false),
        json!({"type": "integer", "minimum": 2, "maximum": 1}),
        json!({"type": "array", "minItems": billion}),
        json!({"type": "array", "contains": true, "minContains": u64::MAX}),
        json!({"type": "array", "minItems": 3, "uniqueItems": true, "items": {"type": "boolean"}}),
        json!({"type": "array", "minItems": 1000, "items": {"$ref": "#"}}),
        json!({"type": "string", "minLength": billion}),
        json!({"type": "object", "minProperties": 1e30}),
        json!({"type": "object", "required": ["next"], "properties": {"next": {"$ref": "#"}}}),
        json!({"type": "string", "pattern": "^((a{1000}){1000}){1000}$"}),
        json!({"type": "string", "pattern": "^(a*)*(?!)$", "minLength": 60}),
        doubling(|next| json!({"type": "object", "required": ["a", "b"], "properties": {"a": next, "b": next}})),
        doubling(|next| json!({"oneOf": [next, next]})),
    ] {
        assert_eq!(everything(&generator(&schema), 1), [] as [Value; 0], "{schema}");
    }
}

#[test]
fn what_is_optional_does_not_explode() {
    for schema in [
        doubling(|next| json!({"type": "object", "properties": {"a": next, "b": next}})),
        json!({"type": "array", "items": {"$ref": "#"}, "maxItems": 1000}),
        json!({"type": "object", "properties": {"huge": {"type": "array", "minItems": 1e9}, "text": {"maxLength": 1e18}}}),
        json!({"anyOf": [{"type": "string", "minLength": 1e9}, {"type": "number", "minimum": -1.7e308, "maximum": 1.7e308}]}),
    ] {
        let values = everything(&generator(&schema), 5);
        assert!(!values.is_empty(), "{schema}");
        assert!(values.iter().all(|value| value.to_string().len() < 1 << 20), "{schema}");
    }
}

#[test]
fn deep_nesting_is_followed_up_to_a_limit() {
    let nested = |levels| {
        (0..levels).fold(json!({"type": "null"}), |inner, _| json!({"type": "array", "minItems": 1, "items": inner}))
    };
    assert!(generator(&nested(60)).minimal().is_some());
    assert_eq!(generator(&nested(200)).minimal(), None);
}
