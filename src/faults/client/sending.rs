//! Flaws in the requests and notifications that a client sends.

use std::{
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

use http::Method;
use mcpassay_protocol::{
    headers::{self, LAST_EVENT_ID, METHOD, NAME, PROTOCOL_VERSION, SESSION_ID},
    http::Request,
    json, jsonrpc,
};
use serde_json::{Value, json};

use super::tools::{also_posting, around, message_of, on, post, removing, replacing, with_header, without_header};
use crate::{
    faults::{Call, Fault, Layer, Reply, fault},
    probe::remove_at,
    transcript::history::is_retry,
};

const INITIALIZED: &str = "notifications/initialized";
const MOMENT: Duration = Duration::from_millis(30);
const CAPABILITIES: &str = "/params/_meta/io.modelcontextprotocol~1clientCapabilities";

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    fault("client-posts-garbage", "a body is not JSON", || also_posting(|_| vec!["{\"jsonrpc\":".into()])),
    fault("client-no-jsonrpc-member", "messages have no `jsonrpc` member", || removing("/jsonrpc")),
    fault("client-notification-with-id", "notifications/initialized has an id", || on("notifications/initialized", |call| call.set("/id", "n"))),
    fault("client-reuses-ids", "two requests have the same id", || also_posting(|request| vec![request.to_string()])),
    fault("client-id-in-flight", "a request takes the id and the progress token of an open one", overlap_requests),
    fault("client-sends-batches", "a batch is sent, and an empty one", || also_posting(|_| vec!["[]".into()])),
    fault("client-sends-responses", "a response is sent unasked", || also_posting(|_| vec![jsonrpc::result("unasked".into(), json!({})).to_string()])),
    fault("client-bad-meta-key", "a `_meta` key ends in a dot", || on("tools/call", |call| call.set("/params/_meta/note.", 1))),
    fault("client-unreversed-meta-key", "a `_meta` key starts with example.com/", || on("tools/call", |call| call.set("/params/_meta/example.com~1note", 1))),
    fault("client-reserved-meta-key", "a `_meta` key starts with dev.mcp/", || on("tools/call", |call| call.set("/params/_meta/dev.mcp~1note", 1))),
    fault("client-bad-traceparent", "`traceparent` is free text", || on("tools/call", |call| call.set("/params/_meta/traceparent", "trace-1"))),

    fault("client-no-capabilities", "requests lack the client's capabilities", || removing("/params/capabilities").and(removing(CAPABILITIES))),
    fault("client-info-no-version", "clientInfo has no version", || {
        removing("/params/clientInfo/version").and(removing("/params/_meta/io.modelcontextprotocol~1clientInfo/version"))
    }),
    fault("client-no-client-info", "modern requests have no clientInfo", || removing("/params/_meta/io.modelcontextprotocol~1clientInfo")),
    fault("client-bare-extension-id", "an extension's id has no prefix", || replacing(CAPABILITIES, json!({"extensions": {"tasks": {}}}))),
    fault("client-offers-semver", "initialize offers the version 1.0", || replacing("/params/protocolVersion", "1.0")),
    fault("client-lists-before-initialize", "the tools are listed before initialize", || alongside_initialize(early_listing(), None)),
    fault("client-does-not-wait", "the tools are listed while initialize is unanswered", || alongside_initialize(early_listing(), Some(MOMENT))),
    fault("client-no-initialized", "notifications/initialized is never sent", || withholding(INITIALIZED)),
    fault("client-initialized-early", "notifications/initialized is sent while initialize is unanswered", || {
        let early = jsonrpc::notification(INITIALIZED, json!({}));
        alongside_initialize(early, Some(MOMENT)).instead(|call| (call.method() == INITIALIZED && call.header(SESSION_ID).is_some()).then_some(Reply::Status(202)))
    }),
    fault("client-foreign-methods", "methods of the other era are used", || {
        also_posting(|request| vec![like(request, "ping", json!({})), like(request, "subscriptions/listen", json!({"notifications": {}}))])
    }),
    fault("client-ignores-capabilities", "a resource is subscribed to, and a task fetched, whatever the server offers", || {
        also_posting(|request| vec![like(request, "resources/subscribe", json!({"uri": "file:///a"})), like(request, "resources/list", json!({}))])
    }),
    fault("client-probes-again", "a legacy server is probed before each call", probe_before_each_call),
    fault("client-probes-with-a-list", "the first modern request is not server/discover", || on("server/discover", |call| call.set("/method", "tools/list"))),

    fault("client-arguments-as-text", "a tool's arguments are a JSON string", || on("tools/call", |call| call.set("/params/arguments", "{}"))),
    fault("client-read-without-uri", "resources/read names a `url`", || on("resources/read", |call| call.set("/params/uri", Value::Null))),
    fault("client-numeric-prompt-argument", "a prompt argument is a number", || on("prompts/get", |call| call.set("/params/arguments/whom", 1))),
    fault("client-listens-without-filter", "subscriptions/listen has no filter", || removing("/params/notifications")),
    fault("client-task-id-misnamed", "tasks/update has no taskId", || on("tasks/update", |call| drop(call.remove("/params/taskId")))),
    fault("client-unknown-log-level", "the log level is `verbose`", || {
        replacing("/params/level", "verbose").and(replacing("/params/_meta/io.modelcontextprotocol~1logLevel", "verbose"))
    }),
    fault("client-token-is-object", "the progress token is an object", || replacing("/params/_meta/progressToken", json!({}))),
    fault("client-cancels-with-null", "a cancellation has a numeric reason", || on("notifications/cancelled", |call| call.set("/params/reason", 1))),
    fault("client-never-cancels", "notifications/cancelled is never sent", || withholding("notifications/cancelled")),
    fault("client-cancels-unknown", "a request that was never sent is cancelled", || also_posting(|_| vec![cancellation(9999)])),
    fault("client-cancels-task-by-notice", "a task is named in notifications/cancelled", || also_posting(|_| vec![cancellation("task:7/a b")])),
    fault("client-names-task-twice", "tasks/get has a related task in `_meta`", || on("tasks/get", |call| {
        call.set("/params/_meta/io.modelcontextprotocol~1related-task", json!({"taskId": call.params()["taskId"]}));
    })),
    fault("client-always-asks-for-task", "each call asks for a task", || on("tools/call", |call| call.set("/params/task", json!({})))),

    fault("client-puts", "tools are called with PUT", || on("tools/call", |call| call.head.method = Method::PUT)),
    fault("client-accepts-json-only", "Accept lists only application/json", || with_header("accept", "application/json")),
    fault("client-posts-plain-text", "the Content-Type is text/plain", || with_header("content-type", "text/plain")),
    fault("client-forgets-session", "calls have no session id", || on("tools/call", |call| call.remove_header(SESSION_ID))),
    fault("client-lowercases-session", "the session id is sent in lower case", || edit_header(SESSION_ID, str::to_lowercase)),
    fault("client-keeps-first-session", "a new session's id does not replace the old", || {
        let first = OnceLock::new();
        edit_header(SESSION_ID, move |id| first.get_or_init(|| id.to_owned()).clone())
    }),
    fault("client-never-deletes", "the session is never ended", || {
        Layer::new().instead(|call| (call.verb() == Method::DELETE).then_some(Reply::Status(200)))
    }),
    fault("client-resumes-from-start", "Last-Event-ID is that of the first event", || with_header(LAST_EVENT_ID, "call-7/1")),
    fault("client-drops-endpoint-query", "the query of the HTTP+SSE endpoint is cut short", || {
        Layer::new().request(|call| call.head.uri = call.head.uri.to_string().replace("%2F", "").parse().unwrap_or_default())
    }),

    fault("client-no-version-header", "MCP-Protocol-Version is never sent", || without_header(PROTOCOL_VERSION)),
    fault("client-fixed-version-header", "MCP-Protocol-Version is always 2025-11-25", || with_header(PROTOCOL_VERSION, "2025-11-25")),
    fault("client-no-method-header", "Mcp-Method is never sent", || without_header(METHOD)),
    fault("client-encodes-method", "Mcp-Method has the Base64 form", || on("tools/call", |call| call.set_header(METHOD, "=?base64?dG9vbHMvY2FsbA==?="))),
    fault("client-no-name-header", "Mcp-Name is never sent", || without_header(NAME)),
    fault("client-name-not-encoded", "Mcp-Name is never encoded", || edit_header(NAME, decoded)),
    fault("client-retries-unmirrored", "a retry with input has no Mcp-Param headers", || {
        on("tools/call", |call| if call.params().get("inputResponses").is_some() { call.remove_header("mcp-param-topic") })
    }),
    fault("client-no-task-name-header", "tasks/get has no Mcp-Name", || on("tasks/get", |call| call.remove_header(NAME))),
    fault("client-nested-not-mirrored", "a nested argument has no header", || without_header("mcp-param-zone")),
    fault("client-false-not-mirrored", "the argument `false` has no header", || without_header("mcp-param-no")),
    fault("client-python-booleans", "`true` is mirrored as True", || with_header("mcp-param-yes", "True")),
    fault("client-padding-not-encoded", "a value with a leading space is not encoded", || edit_header("mcp-param-leading", decoded)),
    fault("client-sentinel-not-encoded", "a value that looks encoded is sent as it is", || edit_header("mcp-param-sentinel", decoded)),
    fault("client-mirrors-absent", "an argument that is left out has a header", || on("tools/call", |call| call.set_header("mcp-param-absent", "null"))),

    fault("client-trims-cursor", "a cursor is trimmed", || edit_text("/params/cursor", |cursor| cursor.trim().into())),
    fault("client-reserializes-state", "requestState is parsed and written again", || {
        edit_text("/params/requestState", |state| json::parse(state.as_bytes()).map_or(state.into(), |parsed| parsed.to_string()))
    }),
    fault("client-drops-state", "a retry has no requestState", || removing("/params/requestState")),
    fault("client-invents-state", "a retry always has a requestState", || Layer::new().request(|call| {
        if call.params().get("inputResponses").is_some() && call.params().get("requestState").is_none() {
            call.set("/params/requestState", "");
        }
    })),
    fault("client-drops-arguments", "a retry has no arguments", || Layer::new().request(|call| {
        if is_retry(&call.message) {
            call.remove("/params/arguments");
        }
    })),
    fault("client-leaks-state", "requestState goes with the calls that follow", leak_state),
    fault("client-drops-answers", "a retry lacks one of the answers", || removing("/params/inputResponses/confirm")),
    fault("client-retries-bare", "a retry is the original request", || removing("/params/requestState").and(removing("/params/inputResponses"))),
    fault("client-retries-under-same-id", "every call has the same id", call_under_one_id),
];

/// A request with the `_meta` of `model`, but for its progress token.
pub fn like(model: &Value, method: &str, mut params: Value) -> String {
    if let Some(meta) = model["params"].get("_meta") {
        params["_meta"] = meta.clone();
        remove_at(&mut params, "/_meta/progressToken");
    }
    jsonrpc::request(format!("{method} before {}", model["id"]), method, params).to_string()
}

pub fn cancellation(id: impl Into<Value>) -> String {
    jsonrpc::notification("notifications/cancelled", json!({"requestId": id.into()})).to_string()
}

fn decoded(header: &str) -> String {
    headers::decode(header.as_bytes()).map_or(header.into(), Into::into)
}

fn edit_header(name: &'static str, edit: impl Fn(&str) -> String + Send + Sync + 'static) -> Layer {
    Layer::new()
        .request(move |call| call.header(name).map(&edit).into_iter().for_each(|value| call.set_header(name, &value)))
}

fn edit_text(pointer: &'static str, edit: fn(&str) -> String) -> Layer {
    Layer::new().request(move |call| {
        if let Some(Value::String(text)) = call.message.pointer_mut(pointer) {
            *text = edit(text);
        }
    })
}

/// The first call's answer is a stream, which the server holds open for a while.
fn overlap_requests() -> Layer {
    around(async |server, request: Request| {
        let mut message = message_of(&request);
        let (first, (head, _)) = (server.call(request.clone()).await, request.into_parts());
        if message["method"] == "tools/call" {
            message["params"]["name"] = "another".into();
            post(&server, &head, message.to_string()).await;
        }
        first
    })
}

fn early_listing() -> Value {
    jsonrpc::request("early", "tools/list", Value::Null)
}

/// Posts `message` this long after `initialize`, or else before it.
fn alongside_initialize(message: Value, delay: Option<Duration>) -> Layer {
    around(move |server, request: Request| {
        let body = message.to_string();
        async move {
            if message_of(&request)["method"] != "initialize" {
                return server.call(request).await;
            }
            let (head, _) = request.clone().into_parts();
            let Some(delay) = delay else {
                post(&server, &head, body).await;
                return server.call(request).await;
            };
            let delayed = async {
                tokio::time::sleep(delay).await;
                post(&server, &head, body).await;
            };
            tokio::join!(server.call(request), delayed).0
        }
    })
}

fn withholding(method: &'static str) -> Layer {
    Layer::new().instead(move |call| (call.method() == method).then_some(Reply::Status(202)))
}

fn probe_before_each_call() -> Layer {
    let probe = Arc::new(Mutex::new(None));
    around(move |server, request: Request| {
        let mut probe = probe.lock().expect("no holder of the probe panics");
        let again = match message_of(&request)["method"].as_str() {
            Some("server/discover") => probe.replace(request.clone()).and(None),
            Some("tools/call") => probe.clone(),
            _ => None,
        };
        async move {
            if let Some(again) = again {
                server.call(again).await?;
            }
            server.call(request).await
        }
    })
}

fn leak_state() -> Layer {
    let last = Mutex::new(None);
    on("tools/call", move |call| {
        let mut last = last.lock().expect("no holder of the state panics");
        match call.params().get("requestState") {
            Some(state) => *last = Some(state.clone()),
            None => last.iter().for_each(|state| call.set("/params/requestState", state.clone())),
        }
    })
}

fn call_under_one_id() -> Layer {
    on("tools/call", |call| call.set("/id", "the call")).message(|call: &Call, message| {
        if message["id"] == "the call" {
            message["id"] = call.original["id"].clone();
        }
    })
}
