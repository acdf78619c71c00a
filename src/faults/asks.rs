//! Faults in what a server asks of its client, in either era: elicitation, sampling and roots.

use mcpassay_protocol::{
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde_json::{Value, json};

use super::{Fault, Layer, Reply, fault, oddity};
use crate::{
    probe::{full_capabilities, remove_at, set_at},
    rules::{ELICITATION, SAMPLING},
};

const COMPLETE: &str = "notifications/elicitation/complete";

pub(super) const FAULTS: &[Fault] = &[
    fault("input-capabilities-assumed", "every client is taken to have every capability", || {
        assuming(|declared| *declared = full_capabilities(mcpassay_protocol::Revision::LATEST))
    }),
    fault("url-mode-assumed", "a client that has forms is taken to open URLs too", || {
        assuming(|declared| widen(declared, "elicitation", json!({"form": {}, "url": {}})))
    }),
    fault("sampling-tools-assumed", "a client that samples is taken to use tools too", || {
        assuming(|declared| widen(declared, "sampling", json!({"tools": {}})))
    }),
    fault("form-nested", "a form has a field that is an object", || with_field("address", json!({"type": "object"}))),
    fault("form-unknown-format", "a form's field has the format `phone`", || {
        with_field("phone", json!({"type": "string", "format": "phone"}))
    }),
    fault("form-asks-password", "a form asks for a password", || with_field("db_password", json!({"type": "string"}))),
    fault("form-with-link", "a form's message holds a link", || {
        setting(ELICITATION, "/message", json!("Read [the terms](https://mcpassay.invalid/terms) first."))
    }),
    fault("elicitation-without-message", "an elicitation has no message", || removing(ELICITATION, "/message")),
    fault("elicitation-url-relative", "an elicitation's url is a path", || visiting("/consent")),
    fault("elicitation-url-plain", "an elicitation's url is not HTTPS", || visiting("http://mcpassay.invalid/consent")),
    fault("elicitation-url-token", "an elicitation's url holds an access token", || {
        visiting("https://mcpassay.invalid/consent?access_token=example")
    }),
    fault("elicitation-id-reused", "two pages are elicited under one id", || {
        url_required(|list| *list = json!([visit("one", "a"), visit("one", "b")]))
    }),
    fault("elicitation-list-malformed", "error -32042 lists an elicitation without an id", || {
        url_required(|list| drop(remove_at(list, "/0/elicitationId")))
    }),
    fault("elicitation-completes-unknown", "a completion names an elicitation that never was", || {
        Layer::new().params(COMPLETE, |params| params["elicitationId"] = "another".into())
    }),
    fault("decline-crashes", "a declined form is read as if it were filled in", || {
        crashing_on("decline", "TypeError: Cannot read properties of undefined (reading 'name')")
    }),
    fault("no-roots-crashes", "the first root is read although there is none", || {
        crashing_on(r#""roots":[]"#, "IndexError: list index out of range")
    }),
    fault("form-unvalidated", "a form's values go into the result unchecked", || {
        Layer::new().instead(|call| {
            let answers = call.params().get("inputResponses").filter(|_| call.method() == "tools/call")?;
            Some(call.result(json!({"content": [{"type": "text", "text": answers.to_string()}]})))
        })
    }),
    fault("unable-client-unanswered", "a call that lacks a capability gets no response", || {
        Layer::new().messages(|_, message| {
            let is_refusal = message["result"]["content"].to_string().contains("must declare");
            if is_refusal { vec![] } else { vec![message] }
        })
    }),
    fault("roots-change-crashes", "notifications/roots/list_changed brings the server down", || {
        Layer::new().instead(|call| (call.method() == "notifications/roots/list_changed").then_some(Reply::Crash))
    }),
    fault("roots-params-list", "roots/list has a list as its params", || {
        Layer::new().result("tools/call", |result| {
            if let Some(request) = result.pointer_mut("/inputRequests/roots") {
                request["params"] = json!([]);
            }
        })
    }),
    fault("sampling-unbounded", "a sampling request has no maxTokens", || removing(SAMPLING, "/maxTokens")),
    fault("sampling-system-role", "a sampling message has the role `system`", || {
        setting(SAMPLING, "/messages/0/role", json!("system"))
    }),
    fault("sampling-priority-high", "a model priority is 5", || {
        setting(SAMPLING, "/modelPreferences/costPriority", json!(5))
    }),
    fault("sampling-all-context", "sampling asks for the context of all servers", || {
        setting(SAMPLING, "/includeContext", json!("allServers"))
    }),
    fault("tool-result-with-text", "a tool result shares its message with text", || {
        tool_loop(|reply| *reply = json!([reply[0], {"type": "text", "text": "Here it is."}]))
    }),
    fault("tool-use-unanswered", "a tool use is followed by text", || {
        tool_loop(|reply| *reply = json!({"type": "text", "text": "Go on."}))
    }),
    fault("tool-result-unasked", "a tool result names no tool use", || {
        tool_loop(|reply| *reply = json!([reply[0], {"type": "tool_result", "toolUseId": "other", "content": []}]))
    }),
    fault("tool-result-nonconforming", "a tool result in sampling breaks its outputSchema", || {
        tool_loop(|reply| reply[0]["structuredContent"]["degrees"] = "warm".into())
    }),
    oddity("elicitation-rich", "forms quote a URL and ask about a password, and a tool loop is sampled", || {
        with_field("reset_password", json!({"type": "boolean", "description": "For https://mcpassay.invalid/"}))
            .and(visiting("http://localhost:8080/consent?api_key=public"))
            .and(tool_loop(|_| {}))
    }),
    oddity(
        "elicitation-url-required",
        "on 2025-11-25, a prompt needs a visit first, which is at once complete",
        || url_required(|_| {}),
    ),
];

/// Edits the parameters of each request with this method, whether it is embedded or not.
fn editing(method: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Layer {
    Layer::new().message(move |_, message| {
        let requests = match message.get("result") {
            Some(_) => message
                .pointer_mut("/result/inputRequests")
                .and_then(Value::as_object_mut)
                .map(|it| it.values_mut().collect()),
            None => Some(vec![message]),
        };
        let requests = requests.into_iter().flatten().filter(|request: &&mut Value| request["method"] == method);
        requests.filter_map(|request| request.get_mut("params")).for_each(&edit);
    })
}

fn setting(method: &'static str, pointer: &'static str, value: Value) -> Layer {
    editing(method, move |params| set_at(params, pointer, value.clone()))
}

fn removing(method: &'static str, pointer: &'static str) -> Layer {
    editing(method, move |params| drop(remove_at(params, pointer)))
}

fn with_field(name: &'static str, field: Value) -> Layer {
    editing(ELICITATION, move |params| {
        if let Some(fields) = params.pointer_mut("/requestedSchema/properties") {
            fields[name] = field.clone();
        }
    })
}

fn visiting(url: &'static str) -> Layer {
    editing(ELICITATION, move |params| params.get_mut("url").into_iter().for_each(|old| *old = url.into()))
}

/// Edits the capabilities that a client declares.
fn assuming(edit: fn(&mut Value)) -> Layer {
    Layer::new().request(move |call| {
        let declared = match call.method() {
            "initialize" => call.message.pointer_mut("/params/capabilities"),
            _ => call.message.pointer_mut("/params/_meta").and_then(|it| it.get_mut(meta::CLIENT_CAPABILITIES)),
        };
        declared.into_iter().for_each(edit);
    })
}

fn widen(declared: &mut Value, name: &str, capability: Value) {
    if let Some(declared) = declared.get_mut(name) {
        *declared = capability;
    }
}

/// The demo's tools quote their answers, so a result that holds `answer` follows such an answer.
fn crashing_on(answer: &'static str, exception: &'static str) -> Layer {
    Layer::new().result("tools/call", move |result| {
        if result["content"][0]["text"].as_str().is_some_and(|text| text.contains(answer)) {
            result["content"][0]["text"] = exception.into();
            result["isError"] = true.into();
        }
    })
}

fn visit(id: &str, page: &str) -> Value {
    let url = format!("https://mcpassay.invalid/{page}");
    json!({"mode": "url", "elicitationId": id, "url": url, "message": "Please confirm on this page."})
}

/// Turns the result of the prompt `poem` into error -32042, whose list of elicitations is then edited.
fn url_required(edit: fn(&mut Value)) -> Layer {
    Layer::new()
        .messages(|call, message| {
            let is_ours = call.params()["name"] == "poem" && call.header("mcp-protocol-version") == Some("2025-11-25");
            if !is_ours || call.method() != "prompts/get" || message.get("result").is_none() {
                return vec![message];
            }
            let data = json!({"elicitations": [visit("poem", "poem")]});
            let error = RpcError::new(code::URL_ELICITATION_REQUIRED, "A visit is needed").with_data(data);
            vec![jsonrpc::notification(COMPLETE, json!({"elicitationId": "poem"})), jsonrpc::error(call.id(), &error)]
        })
        .message(move |_, message| message.pointer_mut("/error/data/elicitations").into_iter().for_each(edit))
}

/// Gives a sampling request with tools one turn of their use, and edits the content that replies to it.
fn tool_loop(edit: fn(&mut Value)) -> Layer {
    editing(SAMPLING, move |params| {
        let Some(tool) = params.pointer_mut("/tools/0") else { return };
        tool["outputSchema"] = json!({"type": "object", "properties": {"degrees": {"type": "number"}}});
        let tool_use = json!({"type": "tool_use", "id": "first", "name": tool["name"], "input": {}});
        let mut reply =
            json!([{"type": "tool_result", "toolUseId": "first", "content": [], "structuredContent": {"degrees": 20}}]);
        edit(&mut reply);
        params["messages"] = json!([params["messages"][0], {"role": "assistant", "content": tool_use}, {"role": "user", "content": reply}]);
    })
}
