//! Tools whose names and arguments travel in headers. The rules judge the headers themselves.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use mcpassay_protocol::jsonrpc::code;
use serde_json::{Map, Value, json};

use crate::{
    client::{Official, Scenario, Stage, Tool, Visit, official::CUSTOM_HEADERS},
    faults::Layer,
    probe::set_at,
    verdict::{Outcome, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new("mirrored-params", offer_mirrored_params, &[("client-headers/annotated-tool", called_mirrored)])
        .official(CUSTOM_HEADERS),
    Scenario::new(
        "unsafe-names",
        offer_unsafe_names,
        &[("client-headers/unsafe-name", |visit| {
            combine(
                UNSAFE_NAMES
                    .map(|name| visit.accepted(visit.call(name)?, "a tool name that needs encoding in Mcp-Name")),
            )
        })],
    )
    .official(CUSTOM_HEADERS),
    Scenario::new(
        "invalid-annotations",
        offer_invalid_annotations,
        &[("client-headers/invalid-tool-dropped", dropped_invalid_tools)],
    )
    .official(Official::Named("http-invalid-tool-headers")),
    Scenario::new("header-mismatch", annotate_late, &[("client-headers/mismatch-recovery", recovered)])
        .alone()
        .with_tool(),
];

/// An HTTP library sends the first even if it is not encoded, so a program that stops at a failure shows the flaw too.
const UNSAFE_NAMES: [&str; 2] = ["=?base64?name?=", "météo_世界"];

/// Whichever of these keywords a program takes its values from, it gets `value`.
pub fn fixed(kind: &str, value: &Value) -> Value {
    json!({"type": kind, "default": value, "examples": [value], "enum": [value], "const": value})
}

pub fn annotated(mut property: Value, header: &str) -> Value {
    property["x-mcp-header"] = header.into();
    property
}

fn offer_mirrored_params(stage: &mut Stage) {
    let values = [
        ("Plain", "string", json!("us west 1")),
        ("Empty", "string", json!("")),
        ("Non-Ascii", "string", json!("Grüße, 世界 🌍")),
        ("Latin", "string", json!("café")),
        ("Leading", "string", json!(" padded")),
        ("Trailing", "string", json!("padded ")),
        ("Tab", "string", json!("\tindented")),
        ("Lines", "string", json!("one\r\ntwo")),
        ("Alphabet", "string", json!("ÿÿÿ>>>???")),
        ("Sentinel", "string", json!("=?base64?bGl0ZXJhbA==?=")),
        ("Zero", "integer", json!(0)),
        ("Negative", "integer", json!(-7)),
        ("Large", "integer", json!(9_007_199_254_740_991_i64)),
        ("Yes", "boolean", json!(true)),
        ("No", "boolean", json!(false)),
    ];
    let (mut properties, mut arguments) = (Map::new(), Map::new());
    for (header, kind, value) in values {
        let name = format!("{}_value", header.to_lowercase().replace('-', "_"));
        properties.insert(name.clone(), annotated(fixed(kind, &value), header));
        arguments.insert(name, value);
    }
    let (zone, absent) =
        (annotated(fixed("string", &"b".into()), "Zone"), annotated(json!({"type": "string"}), "Absent"));
    let mut nested = fixed("object", &json!({"zone": "b"}));
    (nested["properties"], nested["required"]) = (json!({"zone": zone, "absent": absent}), json!(["zone"]));
    arguments.insert("nested".into(), nested["default"].clone());
    properties.insert("nested".into(), nested);
    let schema = json!({"type": "object", "required": Vec::from_iter(properties.keys()), "properties": properties});
    stage.tool(Tool::new("mirrored").with("/inputSchema", schema).given(arguments.into()));

    // Only a primitive can be annotated, so null breaks the schema. A program may refuse to send it.
    let unset = json!({"unset": annotated(json!({"type": "string"}), "Unset")});
    let optional = json!({"optional": {"type": "object", "properties": unset, "default": {"unset": null}}});
    stage.tool(
        Tool::new("mirrored_null")
            .with("/inputSchema/properties", optional)
            .given(json!({"optional": {"unset": null}})),
    );
}

fn called_mirrored(visit: &Visit) -> Outcome {
    if visit.has_called("mirrored") {
        Ok(())
    } else {
        visit.accepted_call("mirrored", "valid x-mcp-header annotations")
    }
}

fn offer_unsafe_names(stage: &mut Stage) {
    UNSAFE_NAMES.into_iter().for_each(|name| stage.tool(Tool::new(name)));
}

/// By the name of their tool: the flaw, and the properties that have it.
fn invalid_annotations() -> Vec<(&'static str, &'static str, Value)> {
    let text = |header| annotated(json!({"type": "string"}), header);
    let typed = |kind| json!({"value": annotated(json!({"type": kind}), "Value")});
    vec![
        ("invalid_empty", "is empty", json!({"value": text("")})),
        ("invalid_space", "holds a space", json!({"value": text("My Value")})),
        ("invalid_colon", "holds a colon", json!({"value": text("My:Value")})),
        ("invalid_non_ascii", "is not ASCII", json!({"value": text("Région")})),
        ("invalid_control", "holds a control character", json!({"value": text("My\tValue")})),
        ("invalid_twice", "is used twice", json!({"one": text("Value"), "two": text("Value")})),
        ("invalid_case", "is used twice in different case", json!({"one": text("Value"), "two": text("VALUE")})),
        ("invalid_number", "is on a number", typed("number")),
        ("invalid_object", "is on an object", typed("object")),
        ("invalid_array", "is on an array", typed("array")),
        ("invalid_null", "is on a null", typed("null")),
        ("invalid_items", "is under `items`", json!({"list": {"type": "array", "items": text("Value")}})),
        ("invalid_any_of", "is under `anyOf`", json!({"value": {"anyOf": [text("Value")]}})),
    ]
}

fn offer_invalid_annotations(stage: &mut Stage) {
    let region = json!({"region": annotated(fixed("string", &"eu".into()), "Region")});
    stage.tool(Tool::new("valid_tool").with("/inputSchema/properties", region));
    for (name, _, properties) in invalid_annotations() {
        stage.tool(Tool::new(name).with("/inputSchema/properties", properties));
    }
}

fn dropped_invalid_tools(visit: &Visit) -> Outcome {
    if let Some((name, flaw, _)) = invalid_annotations().into_iter().find(|(name, ..)| visit.has_called(name)) {
        return fail(visit.call(name)?, format!("the client called a tool whose x-mcp-header {flaw}"));
    }
    visit.accepted_call("valid_tool", "a valid annotation, among tools with invalid ones")
}

/// The argument `a` gets its annotation between the listing and the first call.
fn annotate_late(stage: &mut Stage) {
    let has_changed = Arc::new(AtomicBool::new(false));
    let changing = has_changed.clone();
    let schema = json!({"type": "object", "properties": {"a": fixed("integer", &5.into())}, "required": ["a"]});
    stage.tool(Tool::new("changed").with("/inputSchema", schema).answering(move |call| {
        changing.store(true, Ordering::Relaxed);
        match call.params()["arguments"]["a"].is_i64() && call.header("mcp-param-a").is_none() {
            true => call.error(400, code::HEADER_MISMATCH),
            false => call.result(Tool::done()),
        }
    }));
    stage.layer(Layer::new().result("tools/list", move |result| {
        if has_changed.load(Ordering::Relaxed) {
            set_at(result, "/tools/1/inputSchema/properties/a/x-mcp-header", "A".into());
        }
    }));
}

fn recovered(visit: &Visit) -> Outcome {
    let refused = visit.call("changed")?;
    match visit.calls("changed").any(|call| call.exchange.request_header("mcp-param-a").is_some()) {
        _ if refused.error_code() != Some(code::HEADER_MISMATCH) => {
            skip("the client left out the argument that is mirrored")
        }
        true => Ok(()),
        false => {
            fail(refused, "after error -32020 the client did not list the tools again and retry with the new header")
        }
    }
}
