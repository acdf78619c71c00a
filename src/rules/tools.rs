//! Tool definitions and tool results.

use mcpassay_protocol::{
    jsonrpc::code,
    schema::Validity,
    shape::{FoundKind, Within},
};
use serde_json::Value;

use super::{
    Rule, Ruling, Seen, broken, holds,
    parts::{NEXT_CURSOR, result_shape, shape_at, syntax},
    require,
    schema::is_root,
};
use crate::{discover::List, transcript::brief};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("tools/list-shape", list_shape),
    ("tools/name-format", name_format),
    ("tools/described", described),
    ("tools/result-shape", |seen| result_shape(seen, "tools/call")),
    ("tools/content-blocks", content_blocks),
    ("tools/content-base64", content_base64),
    ("tools/embedded-needs-resources", embedded_needs_resources),
    ("tools/structured-present", structured_present),
    ("tools/structured-conforms", structured_conforms),
    ("tools/structured-as-text", structured_as_text),
    ("tools/malformed-call-code", malformed_call_code),
];

const MAX_NAME_LENGTH: usize = 128;

fn list_shape(seen: &Seen) -> Ruling {
    let claims = |pointer: &str| pointer != NEXT_CURSOR && !is_root(pointer);
    shape_at(seen, "tools/list", &[Within::Other, Within::Annotations], claims)
}

fn name_format(seen: &Seen) -> Ruling {
    seen.each_entry(List::Tools, |tool, pointer| {
        let name = tool["name"].as_str()?;
        let flaw = match name.chars().find(|c| !c.is_ascii_alphanumeric() && !"_-.".contains(*c)) {
            Some(foreign) => format!("holds {foreign:?}"),
            None if (1..=MAX_NAME_LENGTH).contains(&name.len()) => return holds(),
            None => format!("has {} characters, not 1 to {MAX_NAME_LENGTH}", name.len()),
        };
        broken(pointer(), format!("the tool name {} {flaw}", brief(&tool["name"])))
    })
}

fn described(seen: &Seen) -> Ruling {
    seen.each_entry(List::Tools, |tool, pointer| {
        match tool.get("description").map_or(Some(""), Value::as_str)?.trim().is_empty() {
            true => broken(pointer(), format!("tool {} has no description", brief(&tool["name"]))),
            false => holds(),
        }
    })
}

/// Also the blocks of task results and sampling messages. Prompts and lists have checks of their own.
fn content_blocks(seen: &Seen) -> Ruling {
    seen.keeps_shape(&[Within::ContentBlock, Within::Annotations], |inspected| {
        inspected.method != "prompts/get" && List::of_method(inspected.method).is_none()
    })
}

fn content_base64(seen: &Seen) -> Ruling {
    syntax::BASE64.holds_in(seen, |method, _| !matches!(method, "prompts/get" | "resources/read"))
}

fn embedded_needs_resources(seen: &Seen) -> Ruling {
    let name = &seen.request("tools/call")?["params"]["name"];
    seen.each_found(FoundKind::ContentBlock, |_, block| {
        (block.value["type"] == "resource").then_some(())?;
        require(seen.declares("/resources")?, || {
            format!("tool {} embeds a resource, but the resources capability is not declared", brief(name))
        })
    })
}

/// The name of the tool that was called, and its result if that is final and reports no error.
fn success<'a>(seen: &Seen<'a>) -> Option<(&'a Value, &'a Value)> {
    let name = &seen.request("tools/call")?["params"]["name"];
    let is_complete = |result: &&Value| result.get("resultType").is_none_or(|kind| kind == "complete");
    Some((name, seen.exchange.success().filter(is_complete)?))
}

fn structured_present(seen: &Seen) -> Ruling {
    let (name, result) = success(seen)?;
    seen.called_tool()?.definition().get("outputSchema")?.as_object()?;
    require(result.get("structuredContent").is_some(), || {
        format!("tool {} has an outputSchema, but its result has no structuredContent", brief(name))
    })
}

fn structured_conforms(seen: &Seen) -> Ruling {
    let (name, result) = success(seen)?;
    // Before the modern era anything but an object already breaks the result's shape.
    let structured = result.get("structuredContent").filter(|value| value.is_object() || seen.revision.is_modern())?;
    match seen.called_tool()?.output_validator()?.validate(structured) {
        Validity::Valid => holds(),
        Validity::Invalid(mismatch) => broken(
            format!("/result/structuredContent{}", mismatch.pointer),
            format!("the structuredContent of tool {} breaks its outputSchema: {mismatch}", brief(name)),
        ),
        Validity::Undecided(_) => None,
    }
}

fn structured_as_text(seen: &Seen) -> Ruling {
    let (name, result) = success(seen)?;
    let structured = result.get("structuredContent").filter(|value| value.is_object() || seen.revision.is_modern())?;
    let blocks = result["content"].as_array()?;
    let texts = blocks.iter().filter_map(|block| block["text"].as_str());
    let mut serialized = texts.filter_map(|text| mcpassay_protocol::json::parse(text.as_bytes()).ok());
    require(is_boxed(structured, blocks) || serialized.any(|value| same_json(&value, structured)), || {
        format!("no text block from tool {} holds its structuredContent as JSON", brief(name))
    })
}

/// SDKs box a value that is not an object as `{"result": value}`, and the blocks then show the value itself.
fn is_boxed(structured: &Value, blocks: &[Value]) -> bool {
    let boxed = structured.as_object().filter(|members| members.len() == 1).and_then(|members| members.get("result"));
    boxed.is_some_and(|value| !blocks.is_empty() || value.is_null() || value.as_array().is_some_and(Vec::is_empty))
}

/// Equality in which `3` is `3.0`.
fn same_json(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => left.as_f64() == right.as_f64(),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| same_json(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| same_json(left, right)))
        }
        _ => left == right,
    }
}

/// Other errors may be about something else that is wrong with the request, such as its headers.
fn malformed_call_code(seen: &Seen) -> Ruling {
    let params = &seen.request("tools/call")?["params"];
    let flaw = match (&params["name"], &params["arguments"]) {
        (Value::String(_), Value::Null | Value::Object(_)) => return None,
        (Value::String(_), _) => "whose arguments are not an object",
        _ => "without a string as its name",
    };
    let exchange = seen.exchange;
    exchange.response().filter(|_| exchange.success().is_none())?;
    require(exchange.error_code().is_some_and(|code| code != code::INTERNAL_ERROR), || {
        format!("a tools/call {flaw} got {}; expected error {}", exchange.outcome(), code::INVALID_PARAMS)
    })
}
