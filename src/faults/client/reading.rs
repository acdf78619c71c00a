//! Flaws in what a client makes of the server's messages.

use std::{
    io,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode};
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, METHOD, SESSION_ID},
    http::{EVENT_STREAM, JSON, Request, has_media_type, header},
    jsonrpc::{self, code},
    sse::Event,
};
use serde_json::{Value, json};

use super::tools::{around, choking_on, choking_on_bytes, each_tool, fetching, hanging_on, post};
use crate::{
    faults::{Fault, Layer, fault},
    probe::remove_at,
};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    fault("client-gives-up", "every listing fails", || choking_on("\"tools\":[")),
    fault("client-falls-back-on-one-code", "only the commonest refusal leads to initialize", fall_back_on_one_code),
    fault("client-never-retries-version", "error -32022 is final", || Layer::new().message(|_, message| drop(remove_at(message, "/error/data")))),
    fault("client-always-falls-back", "error -32022 leads to initialize", || Layer::new().recode(code::UNSUPPORTED_VERSION, -32000)),
    fault("client-knows-one-modern-error", "error -32020 leads to initialize", || Layer::new().recode(code::HEADER_MISMATCH, -32000)),
    fault("client-chokes-on-versions", "an unknown version in server/discover is an error", || {
        Layer::new().result("server/discover", |result| {
            if result["supportedVersions"][0] == "2099-01-01" {
                result["supportedVersions"] = json!(["2099-01-01"]);
            }
        })
    }),
    fault("client-takes-any-version", "the version in the initialize result is ignored", || Layer::new().remove("initialize", "/protocolVersion")),
    fault("client-hangs-on-older", "an older revision stalls the client", || hanging_on("2025-06-18")),
    fault("client-hangs-on-refusal", "an error that names the modern revision stalls the client", || hanging_on("2026-07-28")),
    fault("client-hangs-on-error", "an error response stalls the client", || hanging_on("\"error\"")),

    fault("client-reads-only-streams", "an answer in JSON cannot be read", || unreadable(JSON)),
    fault("client-reads-only-json", "an answer in a stream cannot be read", || unreadable(EVENT_STREAM)),
    fault("client-compares-content-type", "a Content-Type with parameters is not taken for JSON", || Layer::new().head(|_, head, _| {
        if header(&head.headers, "content-type").is_some_and(|named| named.starts_with("application/json;")) {
            head.status = StatusCode::FORBIDDEN;
        }
    })),
    fault("client-chokes-on-comments", "an SSE comment breaks the stream", || choking_on_bytes(b": keep-alive")),
    fault("client-chokes-on-bom", "a byte order mark breaks the stream", || choking_on_bytes("\u{feff}".as_bytes())),
    fault("client-chokes-on-priming", "an event with empty data breaks the stream", || choking_on_bytes(b"data: \n\n")),
    fault("client-chokes-on-escapes", "an escaped slash cannot be read", || choking_on_bytes(b"a\\/b")),
    fault("client-needs-get", "HTTP 405 to a GET is fatal", fail_after_405),
    fault("client-ignores-get-stream", "the GET stream is opened, but not read", || {
        Layer::new().messages(|call, message| Vec::from_iter((call.verb() != Method::GET).then_some(message)))
    }),
    fault("client-needs-session", "an initialize result without a session id is fatal", need_session),
    fault("client-chokes-on-text", "a character that is split between reads cannot be read", || choking_on("Grüße")),
    fault("client-minds-stderr", "a server that says that it logs is taken for broken", || choking_on("logs to stderr")),
    fault("client-ignores-event-ids", "a stream is never resumed", || Layer::new().events(|_, event| vec![Event { id: None, ..event }])),
    fault("client-ignores-retry", "`retry` is not waited for", || Layer::new().events(|_, event| vec![Event { retry: Some(0), ..event }])),
    fault("client-resumes-modern-stream", "a modern stream is resumed", resume_modern_stream),
    fault("client-keeps-dead-session", "HTTP 404 is just an error", || Layer::new().head(|_, head, _| {
        if head.status == StatusCode::NOT_FOUND {
            head.status = StatusCode::BAD_REQUEST;
        }
    })),

    fault("client-strict-members", "an unknown member is an error", || choking_on("mcpassayFuture\":true")),
    fault("client-strict-meta", "an unknown reserved `_meta` key is an error", || choking_on("mcpassay-future")),
    fault("client-small-buffer", "a large message is an error", || choking_on("größer größer")),
    fault("client-chokes-on-progress", "progress that is a fraction fails the call", || choking_on("\"progress\":0.5")),
    fault("client-chokes-on-notifications", "an unknown notification fails the call", || choking_on("notifications/mcpassay")),
    fault("client-chokes-on-cancellation", "an unknown cancellation fails the call", || choking_on("only a test\"}")),
    fault("client-hangs-on-bad-input", "a malformed message stalls the client", || hanging_on("data: 42")),
    fault("client-needs-result-type", "a result without resultType is an error", || Layer::new().result("tools/call", |result| {
        result["resultType"] = result["resultType"].take();
    })),
    fault("client-retries-without-result-type", "a result without resultType asks for input", || Layer::new().result("tools/call", |result| {
        if result.get("resultType").is_none() {
            *result = json!({"resultType": "input_required", "requestState": ""});
        }
    })),
    fault("client-ignores-result-type", "every result is taken for complete", || Layer::new().result("*", |result| {
        result["resultType"] = "complete".into();
        result["content"] = json!([]);
    })),
    fault("client-endless-rounds", "rounds of input have no limit", keep_retrying),

    fault("client-first-page-only", "nextCursor is ignored", || Layer::new().remove("*", "/nextCursor")),
    fault("client-stops-at-empty-page", "an empty page ends the list", || stop_paging(|page| page["tools"] == json!([]))),
    fault("client-stops-at-empty-cursor", "an empty nextCursor ends the list", || stop_paging(|page| page["nextCursor"] == "")),
    fault("client-chokes-on-negative-ttl", "a negative ttlMs is an error", || choking_on("\"ttlMs\":-1")),
    fault("client-chokes-on-links", "a resource link is an error", || choking_on("resource_link")),
    fault("client-needs-content", "a result without content blocks is an error", || choking_on("\"content\":[],\"resultType\"")),
    fault("client-needs-object-output", "structuredContent must be an object", || choking_on("\"structuredContent\":[")),
    fault("client-folds-name-case", "tool names are compared without case", || each_tool(|tool| {
        tool["name"] = tool["name"].as_str().map(str::to_lowercase).into();
    })),
    fault("client-chokes-on-sizes", "an icon's `sizes` must be a string", || choking_on("\"sizes\":[\"48x48\"]")),
    fault("client-chokes-on-huge-icons", "a large icon is an error", || choking_on("65535x65535")),
    fault("client-icons-with-credentials", "icons are fetched with the session id and a cookie", || fetching("/icons/own.png", |like| {
        let mut headers = HeaderMap::from_iter([(http::header::COOKIE, http::HeaderValue::from_static("visit=1"))]);
        headers.extend(like.headers.get(SESSION_ID).map(|id| (http::HeaderName::from_static(SESSION_ID), id.clone())));
        headers
    })),
    fault("client-icons-from-anywhere", "every icon is fetched", || fetching("/icons/[a-z]+.png", |_| HeaderMap::new())),
    fault("client-icons-follow-redirects", "an icon's redirect is followed", || fetching("/icons/moved.png", |_| HeaderMap::new())),

    fault("client-chokes-on-annotations", "a tool with x-mcp-header cannot be called", || choking_on("\"x-mcp-header\":\"Sentinel\"")),
    fault("client-chokes-on-names", "a tool name that is not ASCII cannot be called", || Layer::new().message(|call, message| {
        if call.params()["name"].as_str().is_some_and(|name| !name.is_ascii()) {
            *message = jsonrpc::result(call.id(), Value::Bool(false));
        }
    })),
    fault("client-keeps-invalid-tools", "an x-mcp-header on a number goes unnoticed", || each_tool(|tool| {
        if tool["name"] == "invalid_number" {
            remove_at(tool, "/inputSchema/properties");
        }
    })),
    fault("client-no-mismatch-recovery", "error -32020 is final", || Layer::new().recode(code::HEADER_MISMATCH, code::INVALID_PARAMS)),

    fault("client-no-validation", "output schemas are ignored", || each_tool(|tool| drop(remove_at(tool, "/outputSchema")))),
    fault("client-checks-types-only", "`required` in an output schema is ignored", || each_tool(|tool| drop(remove_at(tool, "/outputSchema/required")))),
    fault("client-chokes-on-refs", "a recursive schema is an error", || choking_on("#/$defs/tree")),
    fault("client-draft-07-by-default", "a schema without `$schema` is read as draft-07", || in_dialect("http://json-schema.org/draft-07/schema#")),
    fault("client-ignores-dialects", "every schema is read as 2020-12", || in_dialect("https://json-schema.org/draft/2020-12/schema")),
    fault("client-one-bad-schema-fails-all", "an unusable schema fails the listing", || choking_on("dialects.invalid")),
    fault("client-fetches-refs", "a $ref is fetched", || fetching("/schemas/remote.json", |_| HeaderMap::new())),
    fault("client-permissive-refs", "an unresolved $ref accepts everything", || each_tool(|tool| {
        remove_at(tool, "/outputSchema/properties/remote");
    })),
    fault("client-unbounded-validation", "an explosive schema stalls the client", || hanging_on("\"structuredContent\":{\"value\"")),
    fault("client-strips-schemas", "`$defs` is lost from input schemas", || each_tool(|tool| drop(remove_at(tool, "/inputSchema/$defs")))),

    fault("client-abandons-tasks", "a task counts as finished after one poll", abandon_tasks),
    fault("client-polls-at-once", "the poll interval is ignored", || Layer::new().set("tasks/get", "/pollIntervalMs", 0).set("tasks/get", "/pollInterval", 0)),
    fault("client-polls-failed-tasks", "`failed` is taken for `working`", || Layer::new().result("tasks/get", |task| {
        if task["status"] == "failed" {
            task["status"] = "working".into();
        }
    })),
    fault("client-ignores-task-input", "a task's questions go unanswered", || Layer::new().set("tasks/get", "/inputRequests", json!({}))),
    fault("client-polls-through-input", "`input_required` is taken for `working`", || Layer::new().result("tasks/get", |task| {
        if task["status"] == "input_required" {
            task["status"] = "working".into();
        }
    })),
    fault("client-takes-task-for-list", "a task in answer to tools/list is accepted", || Layer::new().set("tools/list", "/resultType", "complete")),
];

/// After any other refusal of its probe, the client is told that it has no access, and gives up.
fn fall_back_on_one_code() -> Layer {
    Layer::new()
        .message(|call, message| {
            let code = message["error"]["code"].as_i64().filter(|_| call.method() == "server/discover");
            let usual = if call.header(METHOD).is_some() { -32000 } else { code::METHOD_NOT_FOUND };
            if code.is_some_and(|code| code != usual) {
                message["error"]["code"] = code::UNSUPPORTED_VERSION.into();
            }
        })
        .head(|call, head, body| {
            if call.method() == "server/discover" && body.is_null() {
                head.status = StatusCode::FORBIDDEN;
            }
        })
}

fn unreadable(media_type: &'static str) -> Layer {
    around(move |server, request| async move {
        match server.call(request).await? {
            response if response.status().is_success() && has_media_type(response.headers(), media_type) => {
                Err(io::Error::other("cannot read this"))
            }
            response => Ok(response),
        }
    })
}

fn fail_after_405() -> Layer {
    let was_refused = Arc::new(OnceLock::new());
    around(move |server, request| {
        let was_refused = was_refused.clone();
        async move {
            let response = server.call(request).await?;
            if response.status() == StatusCode::METHOD_NOT_ALLOWED {
                was_refused.get_or_init(|| ());
            }
            if was_refused.get().is_some() { Err(io::Error::other("no GET stream")) } else { Ok(response) }
        }
    })
}

fn need_session() -> Layer {
    Layer::new().message(|call, message| {
        if call.method() == "tools/list" && !call.is_modern() && call.header(SESSION_ID).is_none() {
            remove_at(message, "/result/tools");
        }
    })
}

fn resume_modern_stream() -> Layer {
    around(async |server, request: Request| {
        let mut resumption = request.clone().map(|_| Bytes::new());
        let response = server.call(request).await?;
        if has_media_type(response.headers(), EVENT_STREAM) {
            *resumption.method_mut() = Method::GET;
            resumption.headers_mut().insert(LAST_EVENT_ID, 1.into());
            return server.call(resumption).await;
        }
        Ok(response)
    })
}

fn keep_retrying() -> Layer {
    around(async |server, request: Request| {
        let (head, body) = request.clone().into_parts();
        while String::from_utf8_lossy(&body).contains("\"round 1\"") {
            post(&server, &head, body.clone()).await;
        }
        server.call(request).await
    })
}

fn stop_paging(is_last: fn(&Value) -> bool) -> Layer {
    Layer::new().result("tools/list", move |page| {
        if is_last(page) {
            remove_at(page, "/nextCursor");
        }
    })
}

fn in_dialect(dialect: &'static str) -> Layer {
    each_tool(move |tool| {
        tool.get_mut("outputSchema").into_iter().for_each(|schema| schema["$schema"] = dialect.into())
    })
}

fn abandon_tasks() -> Layer {
    let done = json!({"content": []});
    Layer::new()
        .instead(move |call| (call.method() == "tasks/result").then(|| call.result(json!({"content": []}))))
        .set("tasks/get", "/status", "completed")
        .set("tasks/get", "/result", done)
}
