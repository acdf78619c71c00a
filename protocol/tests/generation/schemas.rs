//! Schemas of the kinds that real tools have.

use serde_json::{Value, json};

use crate::{everything, generator, rng};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn from_libraries() -> Vec<Value> {
    let pet = |kind: &str| json!({"type": "object", "properties": {"kind": {"const": kind}, "age": {"type": "integer"}}, "required": ["kind"]});
    vec![
        // pydantic
        json!({"type": "object", "required": ["pet", "when"], "$defs": {"Cat": pet("cat"), "Dog": pet("dog")}, "properties": {
            "pet": {"oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}], "discriminator": {"propertyName": "kind"}},
            "when": {"type": "string", "format": "date-time"},
            "note": {"anyOf": [{"type": "string", "maxLength": 20}, {"type": "null"}], "default": null},
            "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": true, "minItems": 3},
            "point": {"type": "array", "prefixItems": [{"type": "number"}, {"type": "boolean"}], "minItems": 2, "maxItems": 2},
            "price": {"type": "string", "pattern": r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$"}}}),
        // zod
        json!({"$schema": DRAFT_7, "type": "object", "additionalProperties": false, "required": ["contact", "pair", "scores"], "properties": {
            "contact": {"type": "string", "format": "email", "pattern": r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$"},
            "pair": {"type": "array", "items": [{"type": "string"}, {"$ref": "#/properties/page"}], "additionalItems": false, "minItems": 2},
            "page": {"type": "integer", "exclusiveMinimum": 0, "maximum": 9_007_199_254_740_991_i64},
            "scores": {"type": "object", "propertyNames": {"enum": ["a", "b"]}, "additionalProperties": {"type": "number"}, "minProperties": 2}}}),
        // schemars
        json!({"type": "object", "required": ["tree"], "properties": {"tree": {"$ref": "#/$defs/Tree"}, "level": {"type": ["integer", "null"], "format": "uint8", "minimum": 0}},
            "$defs": {"Tree": {"oneOf": [
                {"type": "object", "required": ["left", "right"], "properties": {"left": {"$ref": "#/$defs/Tree"}, "right": {"$ref": "#/$defs/Tree"}}},
                {"type": "string", "enum": ["leaf"]}]}}}),
        // OpenAPI
        json!({"allOf": [{"$ref": "#base"}, {"properties": {"id": {"minimum": 10, "multipleOf": 7}}, "required": ["name"]}],
            "$defs": {"base": {"$anchor": "base", "type": "object", "required": ["id"], "properties": {"id": {"type": "integer", "format": "int64"}, "name": {"type": "string", "example": "Rex"}}}},
            "unevaluatedProperties": false}),
    ]
}

fn with_logic() -> Vec<Value> {
    vec![
        json!({"type": "object", "properties": {"a": {"type": "string"}, "b": {"type": "string"}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        json!({"type": "object", "required": ["mode"], "properties": {"mode": {"enum": ["x", "y"]}},
            "if": {"properties": {"mode": {"const": "x"}}}, "then": {"required": ["p"]}, "else": {"required": ["q"]}}),
        json!({"type": "object", "required": ["a"], "dependentRequired": {"a": ["b"], "b": ["c"]}, "dependentSchemas": {"c": {"required": ["d"]}}}),
        json!({"$schema": DRAFT_7, "type": "object", "required": ["a"], "dependencies": {"a": ["b"], "b": {"required": ["c"]}}}),
        json!({"type": "object", "patternProperties": {"^x-[a-z]{3}$": {"type": "integer"}}, "additionalProperties": false, "minProperties": 3, "maxProperties": 4}),
        json!({"type": "array", "items": {"type": "integer"}, "contains": {"minimum": 50}, "minContains": 2, "maxItems": 4, "uniqueItems": true}),
        json!({"type": "array", "items": {"type": "integer", "minimum": 0, "maximum": 29}, "minItems": 30, "uniqueItems": true}),
        json!({"type": "integer", "not": {"enum": [0, 1, 2]}}),
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.001}),
        json!({"type": "number", "minimum": 0.25, "maximum": 0.35, "multipleOf": 0.1}),
        json!({"type": "integer", "maximum": -1000, "allOf": [{"multipleOf": 6}, {"multipleOf": 35}]}),
        json!({"type": "object", "properties": {"never": false, "anything": true}, "required": ["anything"]}),
    ]
}

fn with_patterns() -> Vec<Value> {
    let patterns = [
        (r"^[A-Z]{3}-\d{4}$", 0, 99),
        (r"^[a-z][a-z0-9]*(-[a-z0-9]+)*$", 30, 30),
        (r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[!@#]).{8,}$", 0, 12),
        (r"^(?:ab|cde)+$", 7, 7),
        (r"^(?<quote>[xy])\w+\k<quote>$", 0, 99),
        (r"^\p{Script=Greek}+\u00e9$", 0, 99),
        (r"^v(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$", 0, 99),
        (r"\.json$", 20, 25),
        (r"^[^/]+/[^/]+$", 0, 99),
    ];
    patterns
        .map(|(pattern, min, max)| json!({"type": "string", "pattern": pattern, "minLength": min, "maxLength": max}))
        .into()
}

fn realistic() -> impl Iterator<Item = Value> {
    from_libraries().into_iter().chain(with_logic()).chain(with_patterns())
}

#[test]
fn every_method_agrees_with_a_second_validator() {
    for schema in realistic() {
        let (generator, mut rng) = (generator(&schema), rng(1));
        let judge = jsonschema::options().should_validate_formats(false).build(&schema).unwrap();
        let (boundaries, invalid) = (generator.boundaries(), generator.invalid());
        assert!(!boundaries.is_empty() && !invalid.is_empty(), "no samples for {schema}");
        let mut valid = vec![generator.minimal().unwrap(), generator.full().unwrap()];
        valid.extend(boundaries.into_iter().map(|sample| sample.value));
        for _ in 0..30 {
            let random = generator.random(&mut rng).unwrap();
            valid.extend(generator.mutate(&random, &mut rng).inspect(|mutated| assert_ne!(*mutated, random)));
            valid.push(random);
        }
        for value in valid {
            assert!(judge.is_valid(&value), "{value} is not valid for {schema}");
        }
        for sample in invalid.into_iter().chain((0..30).filter_map(|_| generator.almost_valid(&mut rng))) {
            assert!(!judge.is_valid(&sample.value) && sample.broken.is_some(), "{sample:?} is valid for {schema}");
        }
    }
}

#[test]
fn the_same_seed_gives_the_same_values() {
    for schema in from_libraries() {
        assert_eq!(everything(&generator(&schema), 20), everything(&generator(&schema), 20));
    }
}

#[test]
fn defaults_and_examples_come_first_if_they_are_valid() {
    let generator = generator(&json!({"type": "object", "required": ["a", "b", "c"], "properties": {
        "a": {"type": "integer", "default": 5, "examples": [6]},
        "b": {"type": "string", "default": 5, "examples": ["shown"]},
        "c": {"enum": ["first", "second"]},
        "d": {"anyOf": [{"type": "null"}, {"type": "boolean"}], "default": null}}}));
    let minimal = json!({"a": 5, "b": "shown", "c": "first"});
    let full = json!({"a": 5, "b": "shown", "c": "first", "d": false});
    assert_eq!(generator.examples(), [minimal, full, json!({"a": 6, "b": "shown", "c": "first"})]);
}

#[test]
fn names_suggest_plausible_values() {
    let expected = json!({"baseURL": "https://example.invalid/", "user_email": "user@example.invalid",
        "start-date": "2024-01-15", "filePath": "example.txt", "query": "example"});
    let names: Vec<&String> = expected.as_object().unwrap().keys().collect();
    assert_eq!(generator(&json!({"required": names})).minimal(), Some(expected));
}

#[test]
fn every_standard_format_is_met() {
    let formats = "date-time date time duration email idn-email hostname idn-hostname ipv4 ipv6 uri uri-reference iri \
        iri-reference uuid uri-template json-pointer relative-json-pointer regex";
    for format in formats.split(' ') {
        let schema = json!({"type": "string", "format": format});
        let (generator, mut rng) = (generator(&schema), rng(2));
        let judge = jsonschema::options().should_validate_formats(true).build(&schema).unwrap();
        let random = (0..200).map(|_| generator.random(&mut rng).unwrap());
        for value in generator.boundaries().into_iter().map(|sample| sample.value).chain(random) {
            assert!(judge.is_valid(&value), "{value} is no {format}");
        }
    }
}
