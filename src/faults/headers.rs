//! Faults in the checking of mirrored headers, and in the annotations that ask for them.

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use mcpassay_protocol::{
    headers::{self, METHOD, NAME, PARAM_PREFIX, PROTOCOL_VERSION, SESSION_ID},
    jsonrpc::code::HEADER_MISMATCH,
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, fault, oddity};

pub(super) const FAULTS: &[Fault] = &[
    fault("version-header-not-required", "a modern request needs no MCP-Protocol-Version", || {
        repairing(|name, sent, _| name == PROTOCOL_VERSION && sent.is_none())
    }),
    fault("version-header-ignored", "MCP-Protocol-Version is not compared with the body", || {
        repairing(|name, _, _| name == PROTOCOL_VERSION)
    }),
    fault("version-header-picks-era", "a modern body under a legacy header is handled as legacy", || {
        Layer::new().instead(|call| {
            (call.is_modern() && call.header(PROTOCOL_VERSION) == Some("2025-11-25")).then(|| call.error(400, -32600))
        })
    }),
    fault("method-header-ignored", "Mcp-Method is not compared with the body", || {
        repairing(|name, _, _| name == METHOD)
    }),
    fault("name-header-ignored", "Mcp-Name is not compared with the body", || repairing(|name, _, _| name == NAME)),
    fault("name-header-ignored-on-reads", "Mcp-Name is not compared with a resource's URI", || {
        repairing(|name, _, right| name == NAME && right.contains("://"))
    }),
    fault("headers-ignored-on-listen", "no header of a subscription is compared with the body", || {
        repairing_on(|call| call.method() == crate::rules::LISTEN, |_, _, _| true)
    }),
    fault("name-header-ignored-on-retries", "Mcp-Name is not compared on a retry with answers", || {
        repairing_on(|call| call.params().get("inputResponses").is_some(), |name, _, _| name == NAME)
    }),
    fault("headers-compared-by-prefix", "a header passes if it starts with the body's value", || {
        repairing(|_, sent, right| sent.is_some_and(|sent| sent.starts_with(right)))
    }),
    fault("header-values-ignore-case", "header values are compared without regard to case", || {
        repairing(|_, sent, right| sent.is_some_and(|sent| sent.eq_ignore_ascii_case(right)))
    }),
    fault("header-names-case-sensitive", "Mcp-Method is not found if its name is in upper case", || {
        rewriting("\r\nMCP-METHOD:", "\r\nX-NOT-READ:")
    }),
    fault("padded-header-refused", "spaces before the value of Mcp-Name count as part of it", || {
        rewriting("\r\nmcp-name:   ", "\r\nmcp-name: __")
    }),
    fault("mismatch-with-status-200", "a header mismatch is reported with status 200", || {
        Layer::new().head(|_, head, body| {
            if body["error"]["code"] == HEADER_MISMATCH {
                head.status = http::StatusCode::OK;
            }
        })
    }),
    fault("mismatch-with-other-code", "a header mismatch is reported as -32600", || {
        Layer::new().recode(HEADER_MISMATCH, -32600)
    }),
    fault("base64-not-decoded", "wrapped header values are compared as they stand", || {
        refusing(|_, value| value.starts_with("=?base64?") && value.ends_with("?="))
    }),
    fault("base64-trusted", "a wrapped header value is not compared at all", || {
        repairing(|_, sent, _| sent.is_some_and(|sent| sent.starts_with("=?base64?")))
    }),
    fault("base64-lenient", "base64 is decoded whatever its padding, skipping foreign characters", || {
        repairing(|_, sent, right| {
            let digits =
                sent.and_then(|sent| sent.strip_prefix("=?base64?")).map(|rest| rest.replace(['!', '=', '?'], ""));
            digits.is_some_and(|digits| digits == BASE64_STANDARD_NO_PAD.encode(right))
        })
    }),
    fault("base64-markers-ignore-case", "`=?BASE64?` counts as the marker too", || {
        repairing(|_, sent, _| sent.is_some_and(|sent| sent.starts_with("=?BASE64?")))
    }),
    fault("param-headers-ignored", "Mcp-Param headers are not compared with the arguments", || {
        Layer::new()
            .request(|call| param_headers(call).iter().for_each(|name| call.remove_header(name)))
            .and(repairing(|name, _, _| name.starts_with(PARAM_PREFIX)))
    }),
    fault("param-headers-not-required", "an Mcp-Param header is checked only if it is there", || {
        repairing(|name, sent, _| name.starts_with(PARAM_PREFIX) && sent.is_none())
    }),
    fault("param-header-always-required", "an Mcp-Param header is demanded even for an absent argument", || {
        Layer::new().instead(|call| {
            let is_short = call.is_modern() && param_headers(call).len() < bindings_of(call).len();
            is_short.then(|| call.error(400, HEADER_MISMATCH))
        })
    }),
    fault("wrapped-param-crashes", "a wrapped Mcp-Param header gets a bare status 500", || {
        Layer::new().instead(|call| {
            let is_wrapped = |name: &String| call.header(name).is_some_and(|value| value.starts_with("=?base64?"));
            param_headers(call).iter().any(is_wrapped).then_some(Reply::Status(500))
        })
    }),
    fault("integer-header-compared-as-text", "`42.0` does not match 42", || {
        refusing(|name, value| name.starts_with(PARAM_PREFIX) && value.ends_with(".0"))
    }),
    fault("unknown-param-header-refused", "an Mcp-Param header that the tool lacks is refused", || {
        refusing(|name, _| name.starts_with(PARAM_PREFIX) && name.ends_with("unknown"))
    }),
    fault("annotation-not-a-token", "an x-mcp-header has a space", || listing(json!({"a": mirrored("string", "A B")}))),
    fault("annotation-repeated", "two x-mcp-header values differ only in case", || {
        listing(json!({"a": mirrored("string", "Zone"), "b": mirrored("string", "zone")}))
    }),
    fault("annotation-on-number", "an x-mcp-header is on a number", || listing(json!({"a": mirrored("number", "A")}))),
    fault("annotation-in-array", "an x-mcp-header is on the items of an array", || {
        listing(json!({"a": {"type": "array", "items": mirrored("string", "A")}}))
    }),
    fault("annotation-on-password", "a password is mirrored into a header", || {
        listing(json!({"password": mirrored("string", "A")}))
    }),
    fault("legacy-version-header-ignored", "any MCP-Protocol-Version will do in a session", || {
        Layer::new().request(|call| {
            if !call.is_modern() {
                call.remove_header(PROTOCOL_VERSION);
            }
        })
    }),
    fault("legacy-version-header-required", "a session of a newer revision needs MCP-Protocol-Version", || {
        Layer::new().instead(|call| {
            let is_bare = call.header(SESSION_ID).is_some() && call.header(PROTOCOL_VERSION).is_none();
            (is_bare && call.method() == "ping").then(|| call.error(400, -32600))
        })
    }),
    oddity(
        "headers-odd-annotations",
        "x-mcp-header on a nullable, a nested and an enum property, and as mere data",
        || {
            listing(json!({
                "nullable": {"anyOf": [{"type": "integer"}, {"type": "null"}], "x-mcp-header": "N!#1"},
                "nested": {"type": "object", "properties": {"flag": mirrored("boolean", "Flag")}, "default": {"x-mcp-header": ""}},
                "choice": {"enum": ["a", "b"], "x-mcp-header": "Choice"},
                "x-mcp-header": {"type": "string"},
            }))
        },
    ),
];

fn mirrored(kind: &str, header: &str) -> Value {
    json!({"type": kind, "x-mcp-header": header})
}

/// Lists one more tool, which has these properties.
fn listing(properties: Value) -> Layer {
    Layer::new().message(move |call, message| {
        let is_first_page = call.method() == "tools/list" && call.params().get("cursor").is_none();
        if let Some(Value::Array(tools)) = message.pointer_mut("/result/tools").filter(|_| is_first_page) {
            let schema = json!({"type": "object", "properties": properties});
            tools.push(json!({"name": "annotated", "description": "Has header annotations", "inputSchema": schema}));
        }
    })
}

/// The demo's bindings for the tool that is called.
fn bindings_of(call: &Call) -> Vec<headers::Binding> {
    let called = call.params()["name"].as_str().filter(|_| call.method() == "tools/call");
    let definition = called.and_then(crate::reference::demo_tool);
    definition.and_then(|tool| headers::bindings(&tool["inputSchema"]).ok()).unwrap_or_default()
}

fn param_headers(call: &Call) -> Vec<String> {
    call.head.headers.keys().map(ToString::to_string).filter(|name| name.starts_with(PARAM_PREFIX)).collect()
}

/// Puts right each mirrored header that is `overlooked`, given its name, the value sent and the right value.
fn repairing(overlooked: fn(&str, Option<&str>, &str) -> bool) -> Layer {
    repairing_on(|_| true, overlooked)
}

fn repairing_on(applies: fn(&Call) -> bool, overlooked: fn(&str, Option<&str>, &str) -> bool) -> Layer {
    Layer::new().request(move |call| {
        let right = if call.is_modern() && applies(call) {
            headers::mirror(&call.message, &bindings_of(call))
        } else {
            Vec::new()
        };
        for (name, value) in right {
            if overlooked(&name, call.header(&name), &value) {
                call.set_header(&name, &value);
            }
        }
    })
}

/// Reports a mismatch for any header that `is_refused`, given its name and value.
fn refusing(is_refused: fn(&str, &str) -> bool) -> Layer {
    Layer::new().instead(move |call| {
        let mut sent = call.head.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        sent.any(|(name, value)| is_refused(name, value)).then(|| call.error(400, HEADER_MISMATCH))
    })
}

/// Replaces text in the raw request, which shows what HTTP parsing hides.
fn rewriting(from: &'static str, to: &'static str) -> Layer {
    Layer::new().socket(move |bytes| {
        str::from_utf8(&bytes).map_or_else(|_| bytes.clone(), |text| text.replace(from, to).into())
    })
}
