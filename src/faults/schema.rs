//! Faults in advertised schemas, and servers that costly arguments bring down.

use mcpassay_protocol::json;
use serde_json::{Map, Value, json};

use super::{Fault, Layer, edits::listing, fault, jsonrpc::crashing, oddity};
use crate::discover::List;

pub(super) const FAULTS: &[Fault] = &[
    fault("input-schema-null", "an inputSchema is null", || taking("null", Value::Null)),
    fault("input-schema-of-array", "an inputSchema has the type `array`", || taking("array", json!({"type": "array"}))),
    fault("schema-with-unknown-type", "a property has the type `int`", || {
        with("int", json!({"type": "int"}), json!({}))
    }),
    fault("output-schema-of-draft-04", "an outputSchema is draft-04 without saying so", || {
        Layer::new().set("tools/list", "/tools/0/outputSchema/properties/sum/exclusiveMinimum", true)
    }),
    fault("schema-ref-dangles", "a $ref leads to nothing", || with("dangling", reference("gone"), json!({}))),
    fault("schema-refs-loop", "two definitions are each other's $ref", || {
        with("looping", reference("a"), json!({"a": reference("b"), "b": reference("a")}))
    }),
    fault("schema-ref-remote", "a $ref leads to another document", || {
        with("remote", json!({"$ref": "https://mcpassay.invalid/schema.json"}), json!({}))
    }),
    fault("schema-of-unknown-dialect", "a schema names a dialect of its own", || {
        taking("dialect", json!({"$schema": "https://mcpassay.invalid/dialect", "type": "object"}))
    }),
    fault("schema-explodes", "each of 30 definitions uses the next one twice", explosive),
    fault("deep-arguments-crash", "a message nested over 100 levels kills the server", || {
        crashing(|call| json::depth(&call.body) > 100)
    }),
    fault("large-arguments-crash", "a message over 64 KiB kills the server", || {
        crashing(|call| call.body.len() > 1 << 16)
    }),
    oddity("schema-of-every-kind", "schemas that are recursive, explosive, anchored, or hold keywords as data", || {
        let tree = json!({"type": "object", "properties": {"children": {"type": "array", "items": reference("tree")}}});
        let as_data =
            json!({"properties": {"$ref": {"type": "string"}}, "default": {"$ref": "#/gone"}, "x-type": "int"});
        let tuple = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "type": "object",
            "properties": {"pair": {"items": [{"type": "string"}, true], "additionalItems": false}},
        });
        with("tree", reference("tree"), json!({"tree": tree}))
            .and(with(
                "anchored",
                json!({"$ref": "#word"}),
                json!({"a": {"$anchor": "word", "type": ["string", "null"]}}),
            ))
            .and(with("keywords", as_data, json!({})))
            .and(taking("tuple", tuple))
            .and(explosive())
    }),
];

fn taking(name: &str, schema: Value) -> Layer {
    listing(
        List::Tools,
        json!({"name": format!("schema_{name}"), "description": "Never called.", "inputSchema": schema}),
    )
}

/// Lists a tool with one property.
fn with(name: &str, property: Value, definitions: Value) -> Layer {
    taking(name, json!({"type": "object", "properties": {"value": property}, "$defs": definitions}))
}

fn reference(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

fn explosive() -> Layer {
    let doubling =
        (0..30).map(|level| (level.to_string(), json!({"allOf": [reference(level + 1), reference(level + 1)]})));
    let definitions: Map<_, _> = doubling.chain([("30".into(), json!({"type": "string"}))]).collect();
    with("explosive", reference(0), definitions.into())
}
