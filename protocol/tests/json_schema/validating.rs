use super::*;

#[test]
fn a_mismatch_has_its_place_and_never_repeats_the_value() {
    let cases = [
        (json!({"required": ["a", "b"]}), json!({"a": 1}), r#""b" is a required property (at #)"#),
        (
            json!({"items": {"type": "integer"}}),
            json!([1, "secret"]),
            "must be of type integer, but is a string (at #/1)",
        ),
        (json!({"additionalProperties": false}), json!({"a/b": 1}), "no value is allowed here (at #/a~1b)"),
        (json!({"enum": ["a", 1]}), json!("secret"), r#"must be one of ["a",1] (at #)"#),
        (json!({"exclusiveMinimum": 0}), json!(0), "must be greater than 0 (at #)"),
        (json!({"maxLength": 1}), json!("éé"), "the number of characters must be at most 1, but is 2 (at #)"),
        (json!({"pattern": "^a"}), json!("secret"), r#"must match the pattern "^a" (at #)"#),
    ];
    for (schema, instance, expected) in cases {
        let Validity::Invalid(mismatch) = validity(&schema, &instance) else { panic!("{schema} accepts {instance}") };
        assert_eq!(mismatch.to_string(), expected);
    }
}

#[test]
fn each_dialect_has_its_own_meaning() {
    let tree = json!({"$id": "urn:a:tree", "$recursiveAnchor": true, "items": {"$recursiveRef": "#"}});
    let cases = [
        (json!({"format": "email"}), json!("no"), true),
        (json!({"$schema": DRAFT_7, "format": "email"}), json!("no"), true),
        (json!({"$schema": DRAFT_4, "minimum": 1, "exclusiveMinimum": true}), json!(1), false),
        (json!({"$schema": DRAFT_4, "const": 1}), json!(2), true),
        (json!({"$schema": DRAFT_6, "if": true, "then": false}), json!(1), true),
        (json!({"$schema": DRAFT_7, "$ref": "#/$defs/a", "type": "null", "$defs": {"a": {}}}), json!(1), true),
        (json!({"$ref": "#/$defs/a", "type": "null", "$defs": {"a": {}}}), json!(1), false),
        (json!({"$schema": DRAFT_7, "prefixItems": [false]}), json!([1]), true),
        (json!({"$schema": DRAFT_2019, "contains": true, "unevaluatedItems": false}), json!([1]), false),
        (json!({"contains": true, "unevaluatedItems": false}), json!([1]), true),
        (json!({"$ref": DRAFT_2020}), json!({"items": {"type": "int"}}), false),
        (json!({"$ref": DRAFT_2019}), json!({"items": [{"type": "null"}]}), true),
        (
            json!({"$schema": DRAFT_2019, "$recursiveAnchor": true, "maxItems": 1, "$ref": "urn:a:tree", "$defs": {"a": tree}}),
            json!([[1, 2]]),
            false,
        ),
    ];
    for (schema, instance, expected) in cases {
        assert_eq!(verdict(&schema, &instance), Some(expected), "{schema} on {instance}");
    }
}

#[test]
fn numbers_are_compared_as_written() {
    let cases = [
        (json!({"multipleOf": 0.1}), json!(0.3), true),
        (json!({"multipleOf": 0.01}), json!(19.99), true),
        (json!({"multipleOf": 0.01}), json!(19.991), false),
        (json!({"multipleOf": 1e-300}), json!(1e300), true),
        (json!({"multipleOf": 1e300}), json!(1e-300), false),
        (json!({"multipleOf": 3}), json!(u64::MAX), true),
        (json!({"maximum": 9007199254740992.0}), json!(9007199254740993u64), false),
        (json!({"minimum": 0}), json!(-0.0), true),
        (json!({"const": {"a": 1, "b": [2]}}), json!({"b": [2.0], "a": 1}), true),
        (json!({"uniqueItems": true}), json!([[1, "a"], ["1,1:a"], [1.5], [1, 5]]), true),
    ];
    for (schema, instance, expected) in cases {
        assert_eq!(verdict(&schema, &instance), Some(expected), "{schema} on {instance}");
    }
}

#[test]
fn only_a_schema_without_a_meaning_is_refused() {
    let refusal = |schema: Value| Validator::new(&schema).err().map(|problem| problem.kind.name());
    assert_eq!(refusal(json!({"type": "int"})), Some("invalid"));
    assert_eq!(refusal(json!({"$ref": "https://a.invalid"})), Some("remote_ref"));
    assert_eq!(refusal(json!({"$schema": "urn:a:b"})), Some("unknown_dialect"));
    assert_eq!(refusal(nest("not", 100, json!({}))), None);
    assert_eq!(verdict(&json!({"pattern": "("}), &json!(1)), Some(true));
    assert_eq!(verdict(&json!({"pattern": "("}), &json!("a")), None);
}
