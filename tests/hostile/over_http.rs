use std::{io, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::StatusCode;
use mcpassay::faults::{Call, Layer, Reply};
use mcpassay_protocol::http::{Body, EVENT_STREAM, JSON, empty_response, response};
use serde_json::{Value, json};

use crate::{
    judge,
    support::{Ran, Server},
};

/// Enough to sample everything, and to name what went wrong.
const SOME_CHECKS: &str =
    "--fail-on advice --only limits --only jsonrpc/stays-up --only 'jsonrpc/utf*' --only http/json-body";

fn streamed(content_type: &'static str, chunks: impl Iterator<Item = Bytes> + Send + 'static) -> Reply {
    Reply::Http(response(StatusCode::OK, content_type, Body::stream(stream::iter(chunks).map(Ok))))
}

fn endless(content_type: &'static str, start: &'static str, piece: &str) -> Reply {
    let chunk = Bytes::from(piece.repeat((1 << 16) / piece.len()));
    streamed(content_type, [start.into()].into_iter().chain(std::iter::repeat(chunk)))
}

fn whole(body: Vec<u8>) -> Reply {
    Reply::Http(response(StatusCode::OK, JSON, Body::Full(body.into())))
}

/// Judges a server that gives `reply` to every request.
#[track_caller]
fn always(reply: fn(&Call) -> Reply, options: &str) -> Ran {
    let server = Server::under(Layer::new().instead(move |call| Some(reply(call))));
    judge(&format!("{} {options}", server.url()))
}

/// Judges a sound server that gives `reply` to every resources/read.
#[track_caller]
fn on_reads(reply: fn(&Call) -> Reply) -> Ran {
    let server =
        Server::under(Layer::new().instead(move |call| (call.method() == "resources/read").then(|| reply(call))));
    judge(&format!("{} {SOME_CHECKS} --timeout 120 --revision 2026-07-28", server.url()))
}

#[test]
fn silence() {
    always(|_| Reply::Silence, "--timeout 0.3").ends(3, "no answer within 0.3 s");
}

#[test]
fn a_byte_at_a_time_for_ever() {
    let dribble = |_: &Call| {
        let bytes = stream::repeat(()).then(async |()| tokio::time::sleep(Duration::from_millis(50)).await);
        Reply::Http(response(StatusCode::OK, JSON, Body::stream(bytes.map(|()| Ok(" ".into())))))
    };
    always(dribble, "--timeout 0.5").ends(3, "no answer within 0.5 s");
}

#[test]
fn an_endless_body() {
    always(|_| endless(JSON, "\"", "x"), "--timeout 120").ends(3, "limit of 32 MiB");
    on_reads(|_| endless(JSON, "\"", "x")).ends(1, "limit of 32 MiB");
}

#[test]
fn an_endless_event_and_endless_events() {
    always(|_| endless(EVENT_STREAM, "data: ", "x"), "--timeout 120 --revision 2025-11-25").ends(3, "limit of 32 MiB");
    on_reads(|_| endless(EVENT_STREAM, "", "id: 1\n\n")).ends(1, "limit of 20000 messages");
}

#[test]
fn endless_comments() {
    always(|_| endless(EVENT_STREAM, "", ": still here\n"), "--timeout 0.5").ends(3, "no answer within 0.5 s");
}

#[test]
fn a_body_that_is_huge_only_once_parsed() {
    always(|_| whole(format!("[{}0]", r#"{"":0},"#.repeat(1 << 20)).into()), "--timeout 120").ends(3, "of parsed JSON");
}

#[test]
fn a_million_nested_brackets() {
    on_reads(|_| whole(vec![b'['; 1_000_000])).ends(1, "limits/exceeded");
    on_reads(|_| whole(vec![b'['; 10_000])).ends(1, "limits/exceeded");
}

#[test]
fn invalid_utf8() {
    on_reads(|_| whole(b"{\"jsonrpc\":\"\xff\"}".into())).ends(1, "UTF-8");
}

/// Nothing is ever decompressed, so the size that it would have does not matter.
#[test]
fn a_compressed_body() {
    let compressed = |_: &Call| {
        let mut response = response(StatusCode::OK, JSON, Body::Full(Bytes::from_static(b"\x1f\x8b\x08\0\0\0\0\0")));
        response.headers_mut().insert("content-encoding", "gzip".parse().unwrap());
        Reply::Http(response)
    };
    always(compressed, "").ends(3, "not an MCP server");
}

#[test]
fn a_redirect_loop() {
    let again = |_: &Call| {
        let mut response = empty_response(StatusCode::TEMPORARY_REDIRECT);
        response.headers_mut().insert("location", "/mcp".parse().unwrap());
        Reply::Http(response)
    };
    always(again, "").ends(3, "limit of 5 redirects");
}

#[test]
fn a_reset_in_the_middle_of_an_answer() {
    let reset = |_: &Call| {
        let failure = stream::once(tokio::task::yield_now()).map(|()| Err(io::ErrorKind::ConnectionReset.into()));
        Reply::Http(response(
            StatusCode::OK,
            JSON,
            Body::stream(stream::iter([Ok("{\"jsonrpc\"".into())]).chain(failure)),
        ))
    };
    assert_eq!(always(reset, "").code, 3);
}

#[test]
fn endless_pages() {
    let server = Server::under(Layer::new().instead(|call| {
        let page = call.params()["cursor"].as_str().and_then(|cursor| cursor.parse::<u32>().ok()).unwrap_or_default();
        let tool = |number| json!({"name": format!("t{page}-{number}"), "inputSchema": {"type": "object"}});
        let result = || json!({"tools": (0..500).map(tool).collect::<Value>(), "nextCursor": (page + 1).to_string()});
        (call.method() == "tools/list").then(|| call.result(result()))
    }));
    judge(&format!("{} --only limits --fail-on advice --timeout 120 --revision 2025-11-25", server.url()))
        .ends(1, "25000 entries");
}

#[test]
fn catastrophic_patterns_and_explosive_references() {
    let level = |number: u32| {
        (format!("d{number}"), json!({"allOf": vec![json!({"$ref": format!("#/$defs/d{}", number + 1)}); 2]}))
    };
    let schema = json!({
        "type": "object",
        "properties": {"slow": {"type": "string", "pattern": "^(a+)+\\1$", "minLength": 60}, "wide": {"$ref": "#/$defs/d0"}},
        "required": ["slow", "wide"],
        "$defs": (0..60).map(level).chain([("d60".into(), json!({}))]).collect::<Value>(),
    });
    let tool =
        json!({"name": "trap", "inputSchema": schema, "outputSchema": schema, "annotations": {"readOnlyHint": true}});
    let server = Server::under(Layer::new().instead(move |call| match call.method() {
        "tools/list" => Some(call.result(json!({"tools": [tool]}))),
        "tools/call" => {
            Some(call.result(json!({"content": [], "structuredContent": {"slow": "a".repeat(64) + "!", "wide": 1}})))
        }
        _ => None,
    }));
    judge(&format!("{} --only schema --only tools --fail-on advice --revision 2025-11-25", server.url()))
        .ends(1, "schema/");
}

#[test]
fn a_server_that_falls_silent_costs_a_few_timeouts_and_not_one_for_each_case() {
    let ignored = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(0));
    let count = ignored.clone();
    let server = Server::under(Layer::new().instead(move |call| {
        let is_dead = count.load(std::sync::atomic::Ordering::Relaxed) > 0 || call.method().ends_with("no-such/method");
        is_dead.then(|| count.fetch_add(1, std::sync::atomic::Ordering::Relaxed)).map(|_| Reply::Silence)
    }));
    judge(&format!("{} --timeout 3 --jobs 1 --revision 2026-07-28", server.url())).ends(1, "went down");
    assert!(ignored.load(std::sync::atomic::Ordering::Relaxed) < 8);
}
