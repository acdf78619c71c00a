//! What `boundaries`, `invalid` and `random` must cover.

use std::collections::HashSet;

use mcpassay_protocol::generate::{Constraint, MAX_SAMPLES};
use serde_json::{Map, Value, json};

use crate::{generator, rng};

fn order() -> Value {
    json!({"type": "object", "additionalProperties": false, "required": ["title", "amount"], "properties": {
        "title": {"type": "string", "description": "Try `frobnicate`."},
        "amount": {"type": "integer", "minimum": -5, "maximum": 500},
        "offset": {"type": "number", "multipleOf": 0.5},
        "code": {"type": "string", "pattern": "^[a-z]+$", "minLength": 2, "maxLength": 4},
        "either": {"anyOf": [{"type": "boolean"}, {"const": "auto"}, {"type": "null"}]},
        "lines": {"type": "array", "maxItems": 3, "uniqueItems": true, "items": {
            "type": "object", "required": ["unit"], "properties": {"unit": {"enum": ["kg", "lb", "oz"]}}}}}})
}

#[test]
fn boundaries_reach_every_edge_at_every_depth() {
    let samples = generator(&order()).boundaries();
    let edges = json!({
        "/title": ["", "a\0b", "😀𝒳", " a\t", "a\nb", "x".repeat(10_000)],
        "/amount": [-5, 500, 0, -1],
        "/offset": [0.5, 2_147_483_648_i64, 9_007_199_254_740_992_i64],
        "/code": ["xx", "xxxx"],
        "/either": [true, false, "auto", null],
        "/lines": [[]],
        "/lines/0/unit": ["kg", "lb", "oz"],
    });
    for (pointer, expected) in edges.as_object().unwrap() {
        let here: Vec<_> = samples
            .iter()
            .filter(|sample| sample.pointer == *pointer)
            .map(|sample| sample.value.pointer(pointer))
            .collect();
        for value in expected.as_array().unwrap() {
            assert!(here.contains(&Some(value)), "{pointer} never holds {value}");
        }
    }
    assert!(samples.iter().any(|sample| sample.what == "longest array" && sample.value["lines"][2].is_object()));
    assert!(samples.iter().any(|sample| sample.pointer == "/code" && sample.value.get("code").is_none()));
}

#[test]
fn invalid_samples_name_what_they_break() {
    let samples = generator(&order()).invalid();
    let expected = [
        ("/title", Constraint::Required, None, false),
        ("/amount", Constraint::Minimum, Some(json!(-6)), false),
        ("/amount", Constraint::Maximum, Some(json!(501)), false),
        ("/amount", Constraint::Type, Some(json!("example")), false),
        ("/amount", Constraint::Type, Some(json!("1")), true),
        ("/offset", Constraint::Type, Some(Value::Null), true),
        ("/offset", Constraint::MultipleOf, Some(json!(1.25)), false),
        ("/either", Constraint::Type, Some(json!(1)), true),
        ("/code", Constraint::Length, Some(json!("xxxxx")), false),
        ("/code", Constraint::Pattern, Some(json!("^^^")), false),
        ("/lines/0/unit", Constraint::Enum, Some(json!("mcpassayUnexpected")), false),
        ("/lines", Constraint::UniqueItems, Some(json!([{"unit": "kg"}, {"unit": "kg"}])), true),
        ("/mcpassayUnexpected", Constraint::AdditionalProperty, Some(json!(1)), true),
    ];
    for (pointer, constraint, value, coercible) in expected {
        let sample =
            samples.iter().find(|sample| sample.pointer == pointer && sample.value.pointer(pointer) == value.as_ref());
        assert_eq!(
            sample.map(|sample| (sample.broken, sample.coercible)),
            Some((Some(constraint), coercible)),
            "{pointer} {value:?}"
        );
    }
}

#[test]
fn capped_samples_are_spread_over_the_properties() {
    let properties: Map<_, _> = (0..200).map(|index| (format!("p{index}"), json!({"type": "string"}))).collect();
    let generator = generator(&json!({"type": "object", "properties": properties}));
    for samples in [generator.boundaries(), generator.invalid()] {
        assert_eq!(samples.len(), MAX_SAMPLES);
        assert_eq!(samples.iter().map(|sample| &sample.pointer).collect::<HashSet<_>>().len(), 201);
    }
}

#[test]
fn random_values_vary_and_use_the_descriptions() {
    let (generator, mut rng) = (generator(&order()), rng(3));
    let values: HashSet<Value> = (0..300).map(|_| generator.random(&mut rng).unwrap()).collect();
    assert!(values.len() > 280, "{} distinct values", values.len());
    assert!(values.iter().any(|value| value["title"] == "frobnicate"));
    assert!((0..300).filter_map(|_| generator.almost_valid(&mut rng)).count() > 290);
}

#[test]
fn a_mutation_changes_one_property() {
    let (generator, mut rng) = (generator(&order()), rng(4));
    let (schema, base) = (order(), generator.full().unwrap());
    for _ in 0..200 {
        let mutated = generator.mutate(&base, &mut rng).unwrap();
        let names = schema["properties"].as_object().unwrap().keys();
        assert_eq!(names.filter(|&name| base.get(name) != mutated.get(name)).count(), 1, "{mutated}");
    }
}
