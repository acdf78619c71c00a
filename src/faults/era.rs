//! Faults in discovery, in the handshake, and in what each modern request carries.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use http::StatusCode;
use mcpassay_protocol::{
    Revision, headers,
    jsonrpc::{self, RpcError},
    meta::{self, CLIENT_CAPABILITIES, CLIENT_INFO, PROTOCOL_VERSION},
};
use serde_json::{Value, json};

use super::{
    Call, Fault, Layer, Reply, fault,
    jsonrpc::{announcing, before_results, refusing},
    oddity,
};
use crate::probe::{remove_at, set_at};

const DISCOVER: &str = "server/discover";

pub(super) const FAULTS: &[Fault] = &[
    fault("discover-missing", "server/discover gets -32601", || refusing(-32601, |call| call.method() == DISCOVER)),
    fault("discover-without-versions", "server/discover has no supportedVersions", || {
        Layer::new().remove(DISCOVER, "/supportedVersions")
    }),
    fault("discover-omits-version", "supportedVersions lacks the version that is served", || {
        Layer::new().set(DISCOVER, "/supportedVersions", json!(["2025-11-25"]))
    }),
    fault("discover-overclaims", "supportedVersions has a version that is refused", || {
        Layer::new().set(DISCOVER, "/supportedVersions", json!(["2026-07-28", "2027-01-01"]))
    }),
    fault("discover-required", "nothing is served before server/discover", discover_required),
    fault("initialize-version-not-text", "the agreed version is a number", || {
        Layer::new().set("initialize", "/protocolVersion", 20251125)
    }),
    fault("instructions-not-text", "`instructions` is an array", || introducing("/instructions", json!(["Be brief."]))),
    fault("capability-boolean", "the tools capability is `true`", || introducing("/capabilities/tools", true.into())),
    fault("extension-without-prefix", "an extension's id has no prefix", || {
        introducing("/capabilities/extensions/widgets", json!({}))
    }),
    fault("version-ignored-on-read", "resources/read is served whatever its version", || {
        Layer::new().request(|call| {
            if call.method() == "resources/read" && call.is_modern() {
                put_meta(call, PROTOCOL_VERSION, Revision::LATEST.as_str().into());
                call.set_header(headers::PROTOCOL_VERSION, Revision::LATEST.as_str());
            }
        })
    }),
    fault("unsupported-version-wrong-code", "an unsupported version gets -32602", || {
        Layer::new().recode(-32022, -32602)
    }),
    fault("unsupported-version-status-200", "error -32022 has status 200", || with_status_200(-32022)),
    fault("unsupported-version-no-data", "error -32022 has no data", || {
        editing_refusal(|error| drop(remove_at(error, "/data")))
    }),
    fault("unsupported-version-empty-list", "error -32022 lists no versions", || {
        editing_refusal(|error| set_at(error, "/data/supported", json!([])))
    }),
    fault("unsupported-version-misquoted", "error -32022 misquotes the request", || {
        editing_refusal(|error| set_at(error, "/data/requested", "unknown".into()))
    }),
    fault("version-remembered", "a refused version also spoils the next request", version_remembered),
    fault("capabilities-assumed", "prompts/list is served without clientCapabilities", || {
        Layer::new().request(|call| {
            if call.method() == "prompts/list" && call.is_modern() {
                put_meta(call, CLIENT_CAPABILITIES, json!({}));
            }
        })
    }),
    fault("version-assumed", "a request without protocolVersion is taken to be of the latest", || {
        Layer::new().request(|call| {
            if meta::of_request(&call.message, CLIENT_CAPABILITIES).is_some() && !call.is_modern() {
                put_meta(call, PROTOCOL_VERSION, Revision::LATEST.as_str().into());
            }
        })
    }),
    fault("missing-meta-status-200", "error -32602 has status 200", || with_status_200(-32602)),
    fault("client-info-required", "a request without clientInfo is refused", || {
        refusing(-32602, |call| call.is_modern() && meta::of_request(&call.message, CLIENT_INFO).is_none())
    }),
    fault("tools-by-client-name", "other clients than mcpassay see no tools", || {
        Layer::new().message(|call, message| {
            let is_other = meta::of_request(&call.message, CLIENT_INFO).is_some_and(|info| info["name"] != "mcpassay");
            message.pointer_mut("/result/tools").filter(|_| is_other).into_iter().for_each(|tools| *tools = json!([]));
        })
    }),
    fault("modern-ping-served", "a modern ping gets a result", || {
        Layer::new().instead(|call| (call.is_modern() && call.method() == "ping").then(|| call.result(json!({}))))
    }),
    fault("modern-ping-wrong-code", "a modern ping gets -32600", || {
        refusing(-32600, |call| call.is_modern() && call.method() == "ping")
    }),
    fault("initialize-error-bare", "the error for initialize names no version", || {
        refusing(-32601, |call| call.method() == "initialize")
    }),
    fault("session-picks-era", "a modern request with a session id is refused", || {
        refusing(-32600, |call| call.is_modern() && call.header(headers::SESSION_ID).is_some())
    }),
    fault("prompts-declared-but-absent", "prompts are declared, and prompts/list gets -32601", || {
        refusing(-32601, |call| call.method() == "prompts/list")
    }),
    fault("resources-undeclared", "resources are served, and not declared", || {
        Layer::new().remove("*", "/capabilities/resources")
    }),
    fault("undeclared-method-wrong-code", "a method without its capability gets -32603", || {
        Layer::new().recode(-32601, -32603)
    }),
    fault("initialize-needs-roots", "a client without the roots capability is refused", || {
        refusing(-32602, |call| call.method() == "initialize" && call.params()["capabilities"].get("roots").is_none())
    }),
    fault("any-version-echoed", "initialize agrees on any version", || agreeing(|asked| Some(asked))),
    fault("version-never-echoed", "initialize answers each of two versions with the other", || {
        agreeing(|asked| Some(if asked == "2025-11-25" { "2025-06-18" } else { "2025-11-25" }))
    }),
    fault("unknown-version-internal-error", "an unknown version in initialize gets -32603", || {
        refusing(-32603, offers_unknown_version)
    }),
    fault("counteroffer-oldest", "an unknown version is answered with the oldest", || {
        agreeing(|asked| asked.parse::<Revision>().is_err().then_some(Revision::OLDEST.as_str()))
    }),
    fault("roots-asked-early", "the server asks for roots during initialize", || {
        before_results(
            |call| call.method() == "initialize",
            || vec![jsonrpc::request("early", "roots/list", Value::Null)],
        )
    }),
    fault("ping-refused", "ping gets -32600", || refusing(-32600, |call| call.method() == "ping")),
    fault("ping-not-empty", "the result of ping has a status", || Layer::new().set("ping", "/status", "ok")),
    fault("notification-of-another-era", "a legacy client is sent a modern notification", || {
        announcing(|| jsonrpc::notification("notifications/subscriptions/acknowledged", json!({"notifications": {}})))
    }),
    oddity("era-no-prompts", "there are no prompts, and unknown capabilities and extensions are declared", || {
        no_prompts().messages(|_, message| {
            Vec::from_iter((message["method"] != "notifications/prompts/list_changed").then_some(message))
        })
    }),
    oddity(
        "era-no-counteroffer",
        "an unknown version in initialize gets the error that the specification shows",
        || {
            Layer::new().instead(|call| {
                let data =
                    json!({"supported": [Revision::LATEST_LEGACY], "requested": call.params()["protocolVersion"]});
                let error = RpcError::invalid_params("Unsupported protocol version").with_data(data);
                offers_unknown_version(call).then(|| Reply::Message(200, jsonrpc::error(call.id(), &error)))
            })
        },
    ),
];

fn put_meta(call: &mut Call, key: &str, value: Value) {
    call.set(&format!("/params/_meta/{}", mcpassay_protocol::json::pointer_step(key)), value);
}

fn offers_unknown_version(call: &Call) -> bool {
    call.method() == "initialize"
        && call.params()["protocolVersion"].as_str().is_some_and(|version| version.parse::<Revision>().is_err())
}

/// Puts `value` into the results of both `server/discover` and `initialize`.
fn introducing(pointer: &'static str, value: Value) -> Layer {
    Layer::new().set(DISCOVER, pointer, value.clone()).set("initialize", pointer, value)
}

fn agreeing(version: fn(&str) -> Option<&str>) -> Layer {
    Layer::new().message(move |call, message| {
        let agreed = call.params()["protocolVersion"].as_str().and_then(version);
        if let (Some(agreed), Some(found)) = (agreed, message.pointer_mut("/result/protocolVersion")) {
            *found = agreed.into();
        }
    })
}

fn editing_refusal(edit: fn(&mut Value)) -> Layer {
    Layer::new().message(move |_, message| {
        message.get_mut("error").filter(|error| error["code"] == -32022).into_iter().for_each(edit)
    })
}

fn with_status_200(code: i64) -> Layer {
    Layer::new().head(move |_, head, body| {
        if body["error"]["code"] == code {
            head.status = StatusCode::OK;
        }
    })
}

/// A stdio process that starts has seen no `server/discover`.
fn discover_required() -> Layer {
    let is_open = Arc::new(AtomicBool::new(false));
    let on_start = is_open.clone();
    let layer = Layer::new().around_stdio(move |serving| {
        on_start.store(false, Ordering::Relaxed);
        serving
    });
    layer.instead(move |call| {
        let was_open = is_open.fetch_or(call.method() == DISCOVER, Ordering::Relaxed);
        (call.is_modern() && call.method() != DISCOVER && !was_open).then(|| call.error(400, -32600))
    })
}

fn version_remembered() -> Layer {
    let is_spoiled = AtomicBool::new(false);
    Layer::new().instead(move |call| {
        let version = meta::of_request(&call.message, PROTOCOL_VERSION)?;
        is_spoiled.swap(version != Revision::LATEST.as_str(), Ordering::Relaxed).then(|| call.error(400, -32602))
    })
}

fn no_prompts() -> Layer {
    let is_prompt = |call: &Call| call.method().starts_with("prompts/") && call.message.get("id").is_some();
    let absent = Layer::new()
        .instead(move |call| is_prompt(call).then(|| call.error(if call.is_modern() { 404 } else { 200 }, -32601)));
    absent
        .remove("*", "/capabilities/prompts")
        .and(introducing("/capabilities/com.example.widgets", json!({"any": ["thing"]})))
        .and(introducing("/capabilities/experimental", json!({"free form": {}})))
        .set(DISCOVER, "/capabilities/extensions/com.example~1widgets", json!({}))
}
