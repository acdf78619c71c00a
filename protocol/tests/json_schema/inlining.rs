use mcpassay_protocol::schema::inline;

use super::*;

fn obstacle(schema: &Value) -> Option<(&'static str, String)> {
    inline(schema).err().map(|problem| (problem.kind.name(), problem.pointer))
}

#[test]
fn the_right_target_is_inlined() {
    let (right, wrong) = (json!({"const": "right"}), json!({"const": "wrong"}));
    let scoped = |items: &Value| json!({"$id": "urn:a:b", "items": items, "$defs": {"a": right}});
    let cases = [
        (json!({"not": def("a%20b"), "$defs": {"a b": right, "a%20b": wrong}}), json!({"not": right})),
        (json!({"not": def("~01"), "$defs": {"~1": right, "/": wrong}}), json!({"not": right})),
        (json!({"not": scoped(&def("a")), "$defs": {"a": wrong}}), json!({"not": scoped(&right)})),
        (
            json!({"$schema": DRAFT_7, "not": {"$id": "#b", "not": def("a")}, "$defs": {"a": right}}),
            json!({"$schema": DRAFT_7, "not": {"$id": "#b", "not": right}}),
        ),
        (json!({"$ref": "#/$defs/a", "$defs": {"a": right}}), right.clone()),
        (
            json!({"not": def("a"), "const": def("a"), "default": def("a"), "$defs": {"a": true}}),
            json!({"not": true, "const": def("a"), "default": def("a")}),
        ),
        (
            json!({"allOf": [def("a"), def("a")], "$defs": {"a": {"$anchor": "x", "$id": "urn:a:b", "type": "null"}}}),
            json!({"allOf": [{"$anchor": "x", "$id": "urn:a:b", "type": "null"}, {"type": "null"}]}),
        ),
        (
            json!({"not": {"$id": "urn:a:b", "items": def("a"), "$defs": {"a": {"$anchor": "x"}}}}),
            json!({"not": {"$id": "urn:a:b", "items": {}, "$defs": {"a": {"$anchor": "x"}}}}),
        ),
        (json!({"$defs": {"unused": def("missing")}}), json!({"$defs": {"unused": def("missing")}})),
    ];
    for (schema, expected) in cases {
        assert_eq!(*inline(&schema).unwrap(), expected);
    }
}

#[test]
fn each_obstacle_has_its_kind_and_place() {
    let foreign = json!({"$id": "urn:a:b", "$schema": DRAFT_7});
    let cases = [
        (json!({"not": {"$ref": "#/$defs/a", "title": ""}}), "ref_has_siblings", "/not/$ref"),
        (json!({"not": {"$ref": 1}}), "ref_not_string", "/not/$ref"),
        (json!({"not": {"$ref": "https://a.invalid#/$defs/a"}}), "unsupported_ref", "/not/$ref"),
        (json!({"not": def("a%2Fb"), "$defs": {"a/b": {}}}), "unsupported_ref", "/not/$ref"),
        (json!({"not": def("a"), "$defs": {"a": {"x-mcp-header": "A"}}}), "unsupported_ref", "/$defs/a/x-mcp-header"),
        (json!({"allOf": [def("a"), def("a")], "$defs": {"a": foreign}}), "unsupported_ref", "/allOf/1/$ref"),
        (json!({"not": def("a"), "$defs": {"a": 7}}), "unknown_def", "/not/$ref"),
        (json!({"not": {"$id": "urn:a:b", "not": def("a")}, "$defs": {"a": {}}}), "unknown_def", "/not/not/$ref"),
        (json!({"not": def("a"), "$defs": {"a": {"items": def("a")}}}), "cycle", "/$defs/a/items/$ref"),
        (json!({"not": def("a"), "$dynamicRef": "#/$defs/a", "$defs": {"a": {}}}), "leftover_ref", "/$dynamicRef"),
        (json!({"not": def("a"), "x": [def("a")], "$defs": {"a": {}}}), "leftover_ref", "/x/0/$ref"),
        (json!({"title": "a".repeat(70_000)}), "too_large", ""),
        (json!({"$defs": {"unused": {"title": "a".repeat(70_000)}}}), "too_large", ""),
    ];
    for (schema, kind, pointer) in cases {
        assert_eq!(obstacle(&schema), Some((kind, pointer.to_owned())), "{:.200}", schema.to_string());
    }
}

#[test]
fn a_definition_is_charged_wherever_it_is_used() {
    let used_at = |depth| json!({"if": def("a"), "not": nest("not", depth, def("a")), "$defs": {"a": nest("not", 30, json!(true))}});
    assert_eq!(obstacle(&used_at(32)), None);
    assert_eq!(obstacle(&used_at(33)), Some(("too_deep", format!("/$defs/a{}", "/not".repeat(30)))));
    let used = |times| json!({"allOf": vec![def("a"); times], "$defs": {"a": {"not": def("b")}, "b": {}}});
    assert_eq!(obstacle(&used(32)), None);
    assert_eq!(obstacle(&used(33)), Some(("too_many_expansions", "/allOf/32/$ref".to_owned())));
}

#[test]
fn the_size_budget_counts_the_bytes_written() {
    let odd =
        json!({"$anchor": "x", "enum": ["é\n\u{1}\"\u{7f}", -1.5e300, 10, null, [], {}], "not": {"$anchor": "y"}});
    let padded = |pad| json!({"title": "a".repeat(pad), "anyOf": [def("a"), def("a")], "$defs": {"a": odd}});
    let room = 65_536 - inline(&padded(0)).unwrap().to_string().len();
    assert_eq!(obstacle(&padded(room)), None);
    assert_eq!(obstacle(&padded(room + 1)), Some(("too_large", String::new())));
}
