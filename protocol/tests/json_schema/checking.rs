use mcpassay_protocol::schema::{Budget, Kind};

use super::*;

#[test]
fn legal_oddities_have_no_problem() {
    let legal = [
        json!(true),
        json!({"properties": {"child": {"$ref": "#"}}}),
        json!({"$ref": "#/$defs/a", "description": "siblings", "$defs": {"a": {"items": def("a")}}}),
        json!({"items": {"$ref": "#name"}, "$defs": {"a": {"$anchor": "name"}}}),
        json!({"$dynamicAnchor": "node", "items": {"$dynamicRef": "#node"}}),
        json!({"$id": "https://a.invalid/x/root", "not": {"$ref": "../y"}, "$defs": {"a": {"$id": "/y"}}}),
        json!({"$id": "urn:a:b", "items": {"$ref": "urn:a:b#/$defs/a"}, "$defs": {"a": {}}}),
        json!({"items": {"$ref": "Address"}, "$defs": {"a": {"$id": "Address"}}}),
        json!({"items": {"$ref": "my type"}, "$defs": {"a": {"$id": "my type"}}}),
        json!({"allOf": [def("a%20b"), def("a b"), def("Page[T]"), def("a~1b")], "$defs": {"a b": {}, "Page[T]": {}, "a/b": {}}}),
        json!({"items": {"$ref": "#/components/schemas/a"}, "components": {"schemas": {"a": {"type": "null"}}}}),
        json!({"properties": {"$ref": {"const": {"$ref": "#/nowhere"}}}, "default": {"$ref": "https://a.invalid"}}),
        json!({"anyOf": [{"$ref": DRAFT_4}, {"$ref": DRAFT_6}, {"$ref": DRAFT_7}, {"$ref": DRAFT_2019}, {"$ref": DRAFT_2020}]}),
        json!({"$schema": DRAFT_4, "id": "#a", "minimum": 1, "exclusiveMinimum": true, "additionalProperties": false}),
        json!({"$schema": DRAFT_7, "items": [{"$ref": "#a"}], "definitions": {"a": {"$id": "#a"}}}),
        json!({"$schema": "https://json-schema.org/draft-07/schema", "items": def("a"), "$defs": {"a": {}}}),
        json!({"$schema": DRAFT_7, "$ref": "#/definitions/a", "not": {"$ref": "#"}, "definitions": {"a": {}}}),
        json!({"$schema": DRAFT_2019, "$recursiveAnchor": true, "items": [{"$recursiveRef": "#"}]}),
        json!({"then": {"$ref": "#"}, "$defs": {"unused": def("unused")}}),
        json!({"if": {"type": "null"}, "then": {"if": {"type": "string"}, "then": {"$ref": "#"}}}),
        json!({"pattern": r"^(?<y>\d{4})(?<=\d+)\k<y>[^]\cA\u{1F600}[\w-.]\p{Script=Greek}(?i:a)a{99999999999}$"}),
        json!({"type": "string", "format": "anything", "nullable": 3, "enum": [], "minLength": 2.0}),
    ];
    for schema in legal {
        assert_eq!(check(&schema), [], "{schema}");
    }
}

#[test]
fn each_problem_has_its_kind_and_place() {
    let cases = [
        (json!(null), Kind::Invalid, ""),
        (json!({"properties": {"a/b": {"type": "int"}}}), Kind::Invalid, "/properties/a~1b/type"),
        (json!({"properties": {"a": "string"}}), Kind::Invalid, "/properties/a"),
        (json!({"items": [{}]}), Kind::Invalid, "/items"),
        (json!({"$schema": DRAFT_4, "exclusiveMinimum": true}), Kind::Invalid, "/exclusiveMinimum"),
        (json!({"not": def("a")}), Kind::DanglingRef, "/not/$ref"),
        (json!({"not": {"$dynamicRef": "#a"}}), Kind::DanglingRef, "/not/$dynamicRef"),
        (json!({"title": "", "not": {"$ref": "#/title"}}), Kind::DanglingRef, "/not/$ref"),
        (json!({"not": {"$id": "urn:a:b", "not": def("a")}, "$defs": {"a": {}}}), Kind::DanglingRef, "/not/not/$ref"),
        (json!({"$ref": "#"}), Kind::Loop, ""),
        (
            json!({"items": def("a"), "$defs": {"a": {"anyOf": [{"type": "null"}, def("a")]}}}),
            Kind::Loop,
            "/$defs/a/anyOf/1",
        ),
        (json!({"if": {"type": "object"}, "then": {"$ref": "#"}}), Kind::Loop, "/then"),
        (json!({"$dynamicAnchor": "a", "not": {"$dynamicRef": "#a"}}), Kind::Loop, "/not"),
        (json!({"not": {"$ref": "https://a.invalid/s.json"}}), Kind::RemoteRef, "/not/$ref"),
        (json!({"not": {"$ref": "other.json#/a"}}), Kind::RemoteRef, "/not/$ref"),
        (json!({"$schema": "https://a.invalid/dialect", "type": 1}), Kind::UnknownDialect, "/$schema"),
        (json!({"pattern": "(?P<a>b)"}), Kind::BadPattern, "/pattern"),
        (json!({"patternProperties": {"[": {}}}), Kind::BadPattern, "/patternProperties/["),
    ];
    for (schema, kind, pointer) in cases {
        let found: Vec<_> = check(&schema).into_iter().map(|problem| (problem.kind, problem.pointer)).collect();
        assert_eq!(found, [(kind, pointer.to_owned())], "{schema}");
    }
}

#[test]
fn budgets_are_inclusive_and_named() {
    let budgets =
        |schema: Value| check(&schema).iter().map(|problem| problem.kind.budget().unwrap()).collect::<Vec<_>>();
    let repeated = |times, target: Value| json!({"anyOf": vec![def("a"); times], "$defs": {"a": target}});
    let sized = |bytes: usize| json!({"title": "a".repeat(bytes - r#"{"title":""}"#.len())});
    assert_eq!(budgets(nest("not", 64, json!({}))), []);
    assert_eq!(budgets(nest("not", 65, json!({}))), [Budget::Depth]);
    assert_eq!(budgets(repeated(64, json!({}))), []);
    assert_eq!(budgets(repeated(65, json!({}))), [Budget::Expansions]);
    assert_eq!(budgets(sized(65_536)), []);
    assert_eq!(budgets(sized(65_537)), [Budget::Size]);
    assert_eq!(budgets(repeated(40, sized(2000))), [Budget::Size]);
    assert_eq!(budgets(chain(20, |next| json!({"allOf": [next, next]}))), [Budget::Expansions, Budget::Cost]);
    assert_eq!(budgets(chain(20, |next| json!({"properties": {"a": next, "b": next}}))), [Budget::Expansions]);
}

#[test]
fn mutually_recursive_unions_are_not_called_explosive() {
    let union = json!({"anyOf": (0..20).map(def).collect::<Value>()});
    let variant = |tag: i32| (tag.to_string(), json!({"properties": {"tag": {"const": tag}, "operand": union}}));
    let schema = json!({"items": union, "$defs": (0..20).map(variant).collect::<Value>()});
    assert!(!problem_names(&schema).contains(&"too_costly"));
}

/// Every keyword of any dialect, with values of every form, in every dialect.
#[test]
fn keyword_forms_agree_with_the_meta_schemas() {
    let keywords = "$id id $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment $defs definitions type enum const \
        multipleOf maximum minimum exclusiveMaximum exclusiveMinimum maxLength minLength pattern maxItems minItems \
        uniqueItems maxContains minContains maxProperties minProperties required dependentRequired dependencies items \
        prefixItems additionalItems contains additionalProperties properties patternProperties dependentSchemas \
        propertyNames if then else allOf anyOf oneOf not unevaluatedItems unevaluatedProperties format title description \
        default deprecated readOnly writeOnly examples contentEncoding contentMediaType contentSchema";
    let values = json!([
        null, true, 0, 1, -1, 0.5, "", "string", "_a", "a:b", "1a", "a#b", [], ["null"], ["null", "null"], ["a"], [1], [{}],
        [true], [{"type": 1}], {}, {"a": {}}, {"a": true}, {"a": 1}, {"a": []}, {"a": ["b"]}, {"a": [1]}, {"type": "a"}
    ]);
    for dialect in [DRAFT_4, DRAFT_6, DRAFT_7, DRAFT_2019, DRAFT_2020] {
        let meta = jsonschema::options().should_validate_formats(false).build(&json!({"$ref": dialect})).unwrap();
        for keyword in keywords.split_whitespace() {
            for value in values.as_array().unwrap() {
                let schema = json!({"$schema": dialect, keyword: value});
                assert_eq!(!problem_names(&schema).contains(&"invalid"), meta.is_valid(&schema), "{schema}");
            }
        }
    }
}
