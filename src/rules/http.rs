//! Statuses, content types and session ids of Streamable HTTP.

use http::Method;
use mcpassay_protocol::{
    headers::SESSION_ID,
    http::{EVENT_STREAM, JSON},
    json::JsonError,
    jsonrpc::{self, Kind},
};

use super::{Rule, Ruling, Seen, broken, holds, require};
use crate::transcript::{End, Exchange, brief};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("http/content-type", content_type),
    ("http/json-body", json_body),
    ("http/result-status", result_status),
    ("http/accepted-202", accepted_202),
    ("http/session-id-ascii", session_id_ascii),
    ("http/no-modern-session", no_modern_session),
];

/// The status, if a POST succeeded.
fn posted_with_success(exchange: &Exchange) -> Option<u16> {
    exchange.status().filter(|status| (200..300).contains(status) && exchange.verb() == Some(&Method::POST))
}

/// The status, if a request that is still wanted succeeded.
fn requested_with_success(seen: &Seen) -> Option<u16> {
    let (status, request) = (posted_with_success(seen.exchange)?, seen.exchange.request()?);
    (seen.exchange.response().is_some() || !seen.conversation.was_cancelled(&request["id"])).then_some(status)
}

fn content_type(seen: &Seen) -> Ruling {
    let (exchange, status) = (seen.exchange, requested_with_success(seen)?);
    require(exchange.has_media_type(JSON) || exchange.has_media_type(EVENT_STREAM), || {
        let found = exchange
            .response_header("content-type")
            .map_or("no Content-Type".into(), |value| format!("Content-Type {}", brief(&value.into())));
        format!("{} got HTTP {status} with {found}", exchange.subject())
    })
}

fn json_body(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    requested_with_success(seen).filter(|_| exchange.has_media_type(JSON) && exchange.end == End::Complete)?;
    let problem = match exchange.frames.first().map(|frame| &frame.json) {
        None => "empty".into(),
        Some(Err(error @ JsonError::Syntax(_))) => error.to_string(),
        Some(Ok(body)) if body.is_array() && seen.revision.has_batches() => "an array, though no batch was sent".into(),
        Some(Ok(body)) if matches!(jsonrpc::kind(body), Kind::Request | Kind::Notification) => "not a response".into(),
        // Other rules judge the encoding, the depth, batches and envelopes.
        Some(_) => return holds(),
    };
    broken("", format!("the application/json answer to {} is {problem}", exchange.subject()))
}

fn result_status(seen: &Seen) -> Ruling {
    let status = seen.exchange.request().and(seen.exchange.result()).and(seen.exchange.status())?;
    require(status == 200, || format!("the result of {} came with HTTP {status}", seen.exchange.subject()))
}

fn accepted_202(seen: &Seen) -> Ruling {
    let (exchange, status) = (seen.exchange, posted_with_success(seen.exchange)?);
    let is_response = |sent: &&serde_json::Value| {
        !seen.revision.is_modern()
            && sent["jsonrpc"] == "2.0"
            && sent.get("method").is_none()
            && jsonrpc::kind(sent) == Kind::Response
    };
    exchange.notification().or(exchange.sent_json().filter(is_response))?;
    match (status, exchange.frames.is_empty()) {
        (202, true) => holds(),
        (202, false) => broken("", format!("{} got HTTP 202 with a body", exchange.subject())),
        _ => broken("", format!("{} got HTTP {status}, not 202", exchange.subject())),
    }
}

fn session_id_ascii(seen: &Seen) -> Ruling {
    let id = seen.result("initialize").and(seen.exchange.response_head.as_ref())?.headers.get(SESSION_ID)?;
    let stray = id.as_bytes().iter().find(|byte| !byte.is_ascii_graphic());
    require(stray.is_none(), || format!("the session id holds the byte {:#04x}", stray.unwrap_or(&0)))
}

fn no_modern_session(seen: &Seen) -> Ruling {
    let head = seen.exchange.result()?.get("resultType").and(seen.exchange.response_head.as_ref())?;
    require(!head.headers.contains_key(SESSION_ID), || {
        format!("the answer to {} has Mcp-Session-Id", seen.exchange.subject())
    })
}
