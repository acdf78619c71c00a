//! Faults in tool definitions, in the checking of calls, and in results.

use std::sync::atomic::{AtomicUsize, Ordering};

use mcpassay_protocol::jsonrpc::{self, RpcError, code};
use serde_json::{Value, json};

use super::{
    Call, Fault, Layer, Reply,
    edits::{alternating, entries, excusing, listing, members, results, undeclaring},
    fault, oddity,
};
use crate::{
    discover::List,
    probe::{NONEXISTENT, set_at},
};

const LIST: &str = "tools/list";
const CALL: &str = "tools/call";

pub(super) const FAULTS: &[Fault] = &[
    fault("tool-appears-after-call", "a process lists one more tool once any has been called", appears_after_call),
    fault("tool-without-name", "a tool has no name", || Layer::new().remove(LIST, "/tools/1/name")),
    fault("tool-hint-as-string", "a tool's hint is a string", || {
        Layer::new().set(LIST, "/tools/0/annotations/idempotentHint", "true")
    }),
    fault("tools-as-object", "`tools` is an object", || Layer::new().set(LIST, "/tools", json!({}))),
    fault("tool-list-alternates", "every other listing has another tool", || alternating(List::Tools)),
    fault("tools-rotate", "each listing has the tools in another order", || {
        let listings = AtomicUsize::new(0);
        entries(List::Tools, move |tools| {
            let turns = listings.fetch_add(1, Ordering::Relaxed).checked_rem(tools.len());
            tools.rotate_left(turns.unwrap_or_default());
        })
    }),
    fault("tool-name-with-space", "a tool's name holds a space", || named("get weather")),
    fault("tool-name-too-long", "a tool's name has 129 characters", || named(&"a".repeat(129))),
    fault("tool-name-empty", "a tool's name is empty", || named("")),
    fault("tool-listed-twice", "two tools have the same name", || named("twin").and(named("twin"))),
    fault("tool-undescribed", "a tool has no description", || Layer::new().remove(LIST, "/tools/0/description")),
    fault("tool-names-ignore-case", "tools are looked up without regard to case", || {
        Layer::new().request(|call| {
            if let Some(name) = call.params()["name"].as_str().filter(|_| call.method() == CALL).map(str::to_lowercase)
            {
                call.set_header(mcpassay_protocol::headers::NAME, &name);
                call.set("/params/name", name);
            }
        })
    }),
    fault("tool-failure-as-error", "a failure inside a tool is a JSON-RPC error", || {
        answering(|call| (call.params()["name"] == "whoami").then(|| call.error(200, code::INTERNAL_ERROR)))
    }),
    fault("listed-tool-unknown", "a listed tool does not exist", || {
        let annotations = json!({"readOnlyHint": true});
        listing(List::Tools, json!({"name": "gone", "inputSchema": {"type": "object"}, "annotations": annotations}))
    }),
    fault("tool-arguments-required", "a call without `arguments` is refused", || {
        answering(|call| call.params().get("arguments").is_none().then(|| call.error(200, code::INVALID_PARAMS)))
    }),
    fault("unknown-tool-succeeds", "a call of an unknown tool succeeds", || succeeding(|call, _| is_unknown(call))),
    fault("unknown-tool-unanswered", "a call of an unknown tool gets no response", || {
        answering(|call| is_unknown(call).then_some(Reply::Status(202)))
    }),
    fault("unknown-tool-in-result", "an unknown tool is reported with isError", || {
        answering(|call| is_unknown(call).then(|| call.result(json!({"content": [], "isError": true}))))
    }),
    fault("nameless-call-succeeds", "a call without a name succeeds", || {
        succeeding(|call, _| call.params().get("name").is_none())
    }),
    fault("string-arguments-accepted", "a string passes as a call's arguments", || {
        succeeding(|call, _| call.params()["arguments"].is_string())
    }),
    fault("invalid-params-as-internal", "error -32602 is sent as -32603", || {
        Layer::new().recode(code::INVALID_PARAMS, code::INTERNAL_ERROR)
    }),
    fault("tool-arguments-unchecked", "arguments are not validated", || succeeding(|call, _| !is_unknown(call))),
    fault("tool-bounds-unchecked", "a number may be above its maximum", || {
        succeeding(|_, refusal| refusal.to_string().contains("at most"))
    }),
    fault("tool-patterns-unchecked", "a string need not match its pattern", || {
        succeeding(|call, _| call.params()["arguments"]["words"][0].is_string())
    }),
    fault("invalid-arguments-as-error", "invalid arguments get error -32602", || {
        Layer::new().message(|call, message| {
            if message["result"]["isError"] == true {
                *message = jsonrpc::error(call.id(), &RpcError::invalid_params("Invalid arguments"));
            }
        })
    }),
    fault("tool-result-without-content", "a result has no `content`", || Layer::new().remove(CALL, "/content")),
    fault("is-error-as-string", "`isError` is a string", || Layer::new().set(CALL, "/isError", "false")),
    fault("structured-as-string", "structured content is sent serialized", || {
        members("structuredContent", |value| *value = value.to_string().into())
    }),
    fault("block-of-unknown-type", "a content block has the type `json`", || {
        Layer::new().set(CALL, "/content/0/type", "json")
    }),
    fault("block-priority-too-high", "a content block has priority 5", || {
        members("priority", |value| *value = 5.into())
    }),
    fault("link-on-old-revision", "resource links are sent on every revision", || {
        Layer::new().set(CALL, "/content/0", json!({"type": "resource_link", "uri": "demo://about", "name": "about"}))
    }),
    fault("image-as-data-uri", "the data of an image is a data URI", || {
        members("data", |data| *data = "data:image/png;base64,AAAA".into())
    }),
    fault("resources-capability-hidden", "resources are embedded but not declared", || {
        undeclaring("/capabilities/resources")
    }),
    fault("structured-content-missing", "results have no structured content", || {
        Layer::new().remove(CALL, "/structuredContent")
    }),
    fault("structured-content-mistyped", "a number in structured content is a string", || {
        Layer::new().result(CALL, |result| {
            result.pointer_mut("/structuredContent/sum").into_iter().for_each(|sum| *sum = sum.to_string().into());
        })
    }),
    fault("structured-content-alone", "structured content comes with no text", || {
        Layer::new().result(CALL, |result| {
            if result.get("structuredContent").is_some() {
                set_at(result, "/content", json!([]));
            }
        })
    }),
    oddity("tools-at-the-edges", "names at the limits, unknown members, indented JSON and structured errors", || {
        let unknown_members = Layer::new().set(LIST, "/tools/0/x-vendor", json!({"name": 7, "icons": 1}));
        let names = named(&"a".repeat(128)).and(named("9.A-_")).and(named("Twin")).and(named("twin"));
        names.and(unknown_members).and(results(|call, result| match result.get("structuredContent") {
            Some(structured) if call.method() == CALL => {
                let blocks =
                    [String::new(), format!("{structured:#}")].map(|text| json!({"type": "text", "text": text}));
                set_at(result, "/content", blocks.to_vec().into());
            }
            None if result["isError"] == true => set_at(result, "/structuredContent", json!({"reason": "refused"})),
            _ => {}
        }))
    }),
];

fn named(name: &str) -> Layer {
    listing(List::Tools, json!({"name": name, "description": "Never called.", "inputSchema": {"type": "object"}}))
}

fn is_unknown(call: &Call) -> bool {
    call.params()["name"].as_str().is_some_and(|name| name.starts_with(NONEXISTENT))
}

fn answering(answer: fn(&Call) -> Option<Reply>) -> Layer {
    Layer::new().instead(move |call| answer(call).filter(|_| call.method() == CALL))
}

fn succeeding(is_meant: fn(&Call, &Value) -> bool) -> Layer {
    excusing(CALL, json!({"resultType": "complete", "content": []}), is_meant)
}

fn appears_after_call() -> Layer {
    let was_called = std::sync::Mutex::new(false);
    Layer::new().message(move |call, message| {
        let Ok(mut was_called) = was_called.lock() else { return };
        // Each process begins with server/discover.
        *was_called = (*was_called && call.method() != "server/discover") || call.method() == "tools/call";
        let is_first_page = call.method() == "tools/list" && call.params().get("cursor").is_none();
        if let Some(tools) = message
            .pointer_mut("/result/tools")
            .and_then(|tools| tools.as_array_mut())
            .filter(|_| *was_called && is_first_page)
        {
            tools.push(json!({"name": "unlocked", "description": "Appears later", "inputSchema": {"type": "object"}}));
        }
    })
}
