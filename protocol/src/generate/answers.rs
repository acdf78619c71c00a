//! What a client answers when a server asks for input.

use std::{cell::RefCell, collections::HashMap};

use serde_json::{Value, json};

use super::Generator;
use super::graph::{elements, members};

/// How many filled-in forms are kept, and how long the text of each may be.
const KEPT_FORMS: usize = 64;
const KEPT_FORM_BYTES: usize = 4096;

/// What to do with an elicitation. A form may be asking "really delete?", so the caller decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Accept,
    Decline,
}

/// The result for a server's request, or `None` if `method` is not one that asks a client for input.
pub fn answer(method: &str, params: &Value, consent: Consent) -> Option<Value> {
    match method {
        "elicitation/create" => Some(elicitation_answer(params, consent)),
        "sampling/createMessage" => Some(sampling_answer(params)),
        "roots/list" => Some(roots_answer()),
        _ => None,
    }
}

/// An accepted form has its required fields and those with a default. One that cannot be filled in is cancelled.
pub fn elicitation_answer(params: &Value, consent: Consent) -> Value {
    match consent {
        Consent::Decline => json!({"action": "decline"}),
        Consent::Accept if params["mode"] == "url" => json!({"action": "accept"}),
        Consent::Accept => match fill_in_once(&params["requestedSchema"]) {
            Some(content) => json!({"action": "accept", "content": content}),
            None => json!({"action": "cancel"}),
        },
    }
}

/// A server under the fuzzer shows the same few forms again and again, and filling one in costs more than the request.
fn fill_in_once(form: &Value) -> Option<Value> {
    thread_local!(static FILLED: RefCell<HashMap<Vec<u8>, Option<Value>>> = RefCell::default());
    let Some(text) = serde_json::to_vec(form).ok().filter(|text| text.len() <= KEPT_FORM_BYTES) else {
        return fill_in(form);
    };
    FILLED.with_borrow_mut(|filled| {
        if filled.len() > KEPT_FORMS {
            filled.clear();
        }
        filled.entry(text).or_insert_with(|| fill_in(form)).clone()
    })
}

fn fill_in(form: &Value) -> Option<Value> {
    let generator = Generator::new(form).ok()?;
    let required = generator.minimal()?;
    let mut content = required.as_object()?.clone();
    for (name, field) in members(&form["properties"]).filter(|(_, field)| !field["default"].is_null()) {
        content.entry(name).or_insert_with(|| field["default"].clone());
    }
    Some(Value::Object(content)).filter(|content| generator.accepts(content)).or(Some(required))
}

/// A one-word reply, or a call of the first usable tool if the server insists on one.
pub fn sampling_answer(params: &Value) -> Value {
    let tools = if params["toolChoice"]["mode"] == "required" { elements(&params["tools"]) } else { &[] };
    let call = tools.iter().find_map(|tool| {
        let input = Generator::new(&tool["inputSchema"]).ok()?.minimal().filter(Value::is_object)?;
        let id = format!("call-{}", elements(&params["messages"]).len());
        Some(json!({"type": "tool_use", "id": id, "name": tool["name"].as_str()?, "input": input}))
    });
    let (content, stop_reason) = match call {
        Some(call) => (json!([call]), "toolUse"),
        None => (json!({"type": "text", "text": "example"}), "endTurn"),
    };
    json!({"role": "assistant", "content": content, "model": "mcpassay", "stopReason": stop_reason})
}

/// One root, which does not exist, so that a server is given nothing real to work on.
pub fn roots_answer() -> Value {
    json!({"roots": [{"uri": "file:///mcpassay-example", "name": "example"}]})
}
