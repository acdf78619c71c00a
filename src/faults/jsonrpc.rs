//! Faults in the JSON-RPC envelope, in error codes and in `_meta`.

use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use mcpassay_protocol::{
    json,
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, fault, http::is_unknown_notification, oddity};
use crate::probe::{remove_at, set_at};

pub(super) const FAULTS: &[Fault] = &[
    fault("not-utf8", "tool lists hold a Latin-1 byte", || splicing("tools/list", b"\"caf\xe9\":1,".into())),
    fault("nested-too-deep", "prompt lists are nested 600 deep", || {
        splicing("prompts/list", format!("\"deep\":{}{},", "[".repeat(600), "]".repeat(600)).into())
    }),
    fault("jsonrpc-version-missing", "messages have no `jsonrpc` member", || {
        Layer::new().message(|_, message| drop(remove_at(message, "/jsonrpc")))
    }),
    fault("params-as-array", "a notification has an array for `params`", || {
        announcing(|| jsonrpc::notification("notifications/example", json!([])))
    }),
    fault("error-null-beside-result", "results come with `\"error\": null`", || {
        editing("result", "/error", Value::Null)
    }),
    fault("neither-result-nor-error", "the response to prompts/list has only an id", || {
        Layer::new()
            .message(|call, message| drop((call.method() == "prompts/list").then(|| remove_at(message, "/result"))))
    }),
    fault("result-not-object", "the result of prompts/list is an array", || {
        Layer::new().result("prompts/list", |result| *result = json!([]))
    }),
    fault("id-stringified", "numeric ids come back as strings", || {
        answering_with_id(|id| id.is_number().then(|| id.to_string().into()))
    }),
    fault("id-32-bits", "numeric ids are cut to 32 bits", || {
        answering_with_id(|id| Some((id.as_i64()? % (1 << 31)).into()))
    }),
    fault("error-id-null", "errors have a null id", || editing("error", "/id", Value::Null)),
    fault("error-id-made-up", "errors have the id \"server-error\"", || editing("error", "/id", "server-error".into())),
    fault("id-zero-refused", "the id 0 is taken for a missing one", || refusing(-32600, |call| call.id() == 0)),
    fault("id-checks-off", "a request is served whatever its id", || {
        repairing(|call| call.message.get("id").is_some_and(|id| !jsonrpc::is_valid_id(id)), "/id", 1.into())
    }),
    fault("list-unanswered", "prompts/list is never answered", || {
        Layer::new().instead(|call| (call.method() == "prompts/list").then_some(Reply::Silence))
    }),
    fault("response-twice", "tools/list is answered twice", || {
        Layer::new().messages(|call, message| vec![message; if call.method() == "tools/list" { 2 } else { 1 }])
    }),
    fault("notification-answered", "an unknown notification gets error -32601", || {
        Layer::new().instead(|call| is_unknown_notification(call).then(|| call.error(200, -32601)))
    }),
    fault("crash-on-notification", "an unknown notification brings the server down", || {
        crashing(is_unknown_notification)
    }),
    fault("notification-with-id", "a notification has an id", || {
        announcing(|| jsonrpc::request(1, "notifications/cancelled", json!({"requestId": 0})))
    }),
    fault("request-id-reused", "the server's pings all have one id", || {
        announcing(|| jsonrpc::request("again", "ping", Value::Null))
    }),
    fault("request-id-null", "the server's pings have a null id", || {
        announcing(|| json!({"jsonrpc": "2.0", "id": null, "method": "ping"}))
    }),
    fault("response-in-array", "the response to prompts/list is wrapped in an array", || {
        Layer::new()
            .messages(|call, message| vec![if call.method() == "prompts/list" { json!([message]) } else { message }])
    }),
    fault("result-type-missing", "prompts/list has no resultType", || {
        Layer::new().remove("prompts/list", "/resultType")
    }),
    fault("result-type-unknown", "prompts/list has the resultType \"done\"", || {
        Layer::new().set("prompts/list", "/resultType", "done")
    }),
    fault("error-code-text", "error codes are strings", || editing("error", "/error/code", "-32601".into())),
    fault("error-message-missing", "errors have no message", || {
        Layer::new().message(|_, message| drop(remove_at(message, "/error/message")))
    }),
    fault("error-message-traceback", "error messages are tracebacks", || {
        editing("error", "/error/message", "Traceback:\n  in serve\n  in dispatch\nKeyError".into())
    }),
    fault("unknown-method-wrong-code", "an unknown method gets -32602", || Layer::new().recode(-32601, -32602)),
    fault("unknown-method-parse-error", "an unknown method gets -32700", || {
        Layer::new().instead(|call| call.method().ends_with("/method").then(|| call.error(200, -32700)))
    }),
    fault("method-case-folded", "methods are matched in any case", || {
        Layer::new().instead(|call| matches!(call.method(), "PING" | "SERVER/DISCOVER").then(|| call.result(json!({}))))
    }),
    fault("code-undefined", "an unknown method gets -32050", || Layer::new().recode(-32601, -32050)),
    fault("code-retired", "an unknown method gets -32002", || Layer::new().recode(-32601, -32002)),
    fault("code-from-legacy-range", "an unknown method gets -32001", || Layer::new().recode(-32601, -32001)),
    fault("code-reserved", "an unknown method gets -32500", || Layer::new().recode(-32601, -32500)),
    fault("parse-error-wrong-code", "text that is not JSON gets -32603", || Layer::new().recode(-32700, -32603)),
    fault("invalid-request-wrong-code", "an invalid request gets -32700", || Layer::new().recode(-32600, -32700)),
    fault("jsonrpc-version-ignored", "`jsonrpc` is not checked", || {
        repairing(|call| !call.method().is_empty(), "/jsonrpc", "2.0".into())
    }),
    fault("malformed-ignored", "a request whose `params` are no object gets no answer", || {
        Layer::new().instead(|call| {
            call.message.get("params").is_some_and(|params| !params.is_object()).then_some(Reply::Status(202))
        })
    }),
    fault("params-required", "a request without `params` is refused", || {
        refusing(-32602, |call| jsonrpc::kind(&call.message) == Kind::Request && call.params().is_null())
    }),
    fault("json-matched-as-text", "a request must start with its brace", || {
        refusing(-32700, |call| call.body.starts_with(b" "))
    }),
    fault("unknown-meta-refused", "`_meta` may hold only known keys", || {
        refusing(-32602, |call| meta::of_request(&call.message, "traceparent").is_some())
    }),
    fault("unknown-members-refused", "`params` may hold only known members", || {
        refusing(-32602, |call| call.params().get("mcpassayExtra").is_some())
    }),
    fault("batches-refused", "batches get -32600", || refusing(-32600, |call| call.message.is_array())),
    fault("batch-first-only", "only the first member of a batch is served", || {
        Layer::new().request(|call| call.message.as_array_mut().into_iter().for_each(|batch| batch.truncate(1)))
    }),
    fault("batch-notifications-answered", "a batch of notifications gets an empty array", || {
        answering_batch(
            |batch| !batch.is_empty() && batch.iter().all(|member| member.get("id").is_none()),
            |_| json!([]),
        )
    }),
    fault("empty-batch-accepted", "an empty batch gets an empty array", || {
        answering_batch(<[Value]>::is_empty, |_| json!([]))
    }),
    fault("batches-served", "batches are served on every revision", || {
        answering_batch(
            |_| true,
            |batch| batch.iter().map(|member| jsonrpc::result(member["id"].clone(), json!({}))).collect(),
        )
    }),
    fault("meta-not-object", "the `_meta` of prompts/list is a string", || {
        Layer::new().set("prompts/list", "/_meta", "none")
    }),
    fault("meta-key-invalid", "a `_meta` key starts with an underscore", || with_meta(json!({"_private": 1}))),
    fault("meta-prefix-invalid", "a `_meta` prefix starts with a digit", || with_meta(json!({"1com.example/key": 1}))),
    fault("meta-prefix-forward", "a `_meta` prefix is a domain name as it stands", || {
        with_meta(json!({"example.com/key": 1}))
    }),
    fault("meta-prefix-reserved", "a `_meta` key is under a reserved prefix", || {
        with_meta(json!({"com.mcp.tools/key": 1}))
    }),
    fault("traceparent-invalid", "`traceparent` is a bare trace id", || {
        with_meta(json!({"traceparent": "0af7651916cd43dd"}))
    }),
    fault("crash-on-call", "any tool call brings the server down", || crashing(|call| call.method() == "tools/call")),
    fault("crash-on-null", "the message `null` brings the server down", || crashing(|call| call.body == "null")),
    fault("crash-on-deep-input", "deep nesting brings the server down", || {
        crashing(|call| json::depth(&call.body) > 1000)
    }),
    fault("crash-on-large-input", "a large message brings the server down", || {
        crashing(|call| call.body.len() > 500_000)
    }),
    oddity(
        "jsonrpc-rich-meta",
        "results have `_meta` keys of every legal form, and errors have a null id and any data",
        rich_meta,
    ),
    oddity(
        "jsonrpc-chatty",
        "a legacy server pings and sends notifications of its own before it answers a list",
        chatty,
    ),
    oddity(
        "jsonrpc-terse",
        "what is not JSON gets no JSON-RPC answer, and members come in another order with escapes",
        terse,
    ),
];

pub(super) fn refusing(code: i64, applies: fn(&Call) -> bool) -> Layer {
    Layer::new().instead(move |call| applies(call).then(|| call.error(400, code)))
}

pub(super) fn crashing(applies: fn(&Call) -> bool) -> Layer {
    Layer::new().instead(move |call| applies(call).then_some(Reply::Crash))
}

fn repairing(applies: fn(&Call) -> bool, pointer: &'static str, value: Value) -> Layer {
    Layer::new().request(move |call| {
        if applies(call) {
            call.set(pointer, value.clone());
        }
    })
}

/// Puts `value` at `pointer` in each message that has `member`.
fn editing(member: &'static str, pointer: &'static str, value: Value) -> Layer {
    Layer::new().message(move |_, message| {
        if message.get(member).is_some() {
            set_at(message, pointer, value.clone());
        }
    })
}

fn answering_with_id(change: fn(&Value) -> Option<Value>) -> Layer {
    Layer::new().message(move |_, message| {
        if let Some(id) = change(&message["id"]).filter(|_| jsonrpc::kind(message) == Kind::Response) {
            message["id"] = id;
        }
    })
}

fn answering_batch(applies: fn(&[Value]) -> bool, answer: fn(&[Value]) -> Value) -> Layer {
    Layer::new().instead(move |call| {
        call.message.as_array().filter(|batch| applies(batch)).map(|batch| Reply::Message(200, answer(batch)))
    })
}

/// Sends a message of the server's own before the result of each list.
pub(super) fn announcing(announcement: fn() -> Value) -> Layer {
    before_results(|call| call.method().ends_with("/list"), move || vec![announcement()])
}

pub(super) fn before_results(
    applies: fn(&Call) -> bool,
    messages: impl Fn() -> Vec<Value> + Send + Sync + 'static,
) -> Layer {
    Layer::new().messages(move |call, message| {
        let before = if applies(call) && message.get("result").is_some() { messages() } else { Vec::new() };
        before.into_iter().chain([message]).collect()
    })
}

/// Writes raw members after the first brace of the answer to `method`.
fn splicing(method: &'static str, members: Vec<u8>) -> Layer {
    Layer::new().bytes(move |call, bytes| {
        match bytes.iter().position(|byte| *byte == b'{').filter(|_| call.method() == method) {
            Some(brace) => vec![[&bytes[..=brace], &members, &bytes[brace + 1..]].concat().into()],
            None => vec![bytes],
        }
    })
}

fn with_meta(members: Value) -> Layer {
    Layer::new().result("*", move |result| {
        for (key, value) in members.as_object().into_iter().flatten() {
            set_at(result, &format!("/_meta/{}", json::pointer_step(key)), value.clone());
        }
    })
}

fn rich_meta() -> Layer {
    let members = json!({
        "": 1, "plain": null, "com.example/": [], "com.example.mcp/a_b.c-d": {"_inner key": 1}, "dev.x-1.io/9": true,
        "traceparent": "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01", "tracestate": "", "baggage": "a=1;p, b=",
    });
    with_meta(members).message(|_, message| {
        if message.get("error").is_some() && message.get("id").is_none() {
            set_at(message, "/id", Value::Null);
            set_at(message, "/error/data", json!([null, "any"]));
        }
    })
}

fn chatty() -> Layer {
    let pings = AtomicU64::new(0);
    before_results(
        |call| !call.is_modern() && call.method().ends_with("/list"),
        move || {
            let ping = jsonrpc::request(pings.fetch_add(1, Ordering::Relaxed), "ping", Value::Null);
            vec![ping, jsonrpc::notification("notifications/com.example/tick", Value::Null)]
        },
    )
}

fn terse() -> Layer {
    let ignoring = Layer::new()
        .instead(|call| (!call.body.is_empty() && json::parse(&call.body).is_err()).then_some(Reply::Status(400)));
    let reversing = ignoring.message(|_, message| {
        if let Some(members) = message.as_object_mut() {
            *members = std::mem::take(members).into_iter().rev().collect();
        }
    });
    reversing.bytes(|_, bytes| {
        vec![Bytes::from(String::from_utf8_lossy(&bytes).replace("\"jsonrpc\":", "\"json\\u0072pc\" :\t"))]
    })
}
