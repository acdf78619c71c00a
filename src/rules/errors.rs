//! Error objects, their codes and the ranges that are reserved.

use std::ops::RangeInclusive;

use mcpassay_protocol::{
    headers::PROTOCOL_VERSION,
    http::JSON,
    json::as_integer,
    jsonrpc::{self, Kind, code},
};
use serde_json::Value;

use super::{
    Rule, Ruling, Seen, broken, each, holds,
    jsonrpc::{is_easy_to_read, messages},
    require,
};
use crate::{
    results::Transport,
    transcript::{End, brief, is_sound_call},
};

const JSON_RPC_RESERVED: RangeInclusive<i64> = -32768..=-32100;
const MCP_RESERVED: RangeInclusive<i64> = -32099..=-32020;
const LEGACY_RANGE: RangeInclusive<i64> = -32019..=-32000;
const STANDARD: [i64; 5] =
    [code::PARSE_ERROR, code::INVALID_REQUEST, code::METHOD_NOT_FOUND, code::INVALID_PARAMS, code::INTERNAL_ERROR];
const MODERN: [i64; 3] = [code::HEADER_MISMATCH, code::MISSING_CLIENT_CAPABILITY, code::UNSUPPORTED_VERSION];
const RETIRED: [i64; 2] = [code::RESOURCE_NOT_FOUND, code::URL_ELICITATION_REQUIRED];
/// Beyond what it may quote from the request, a message this long is nobody's idea of one concise sentence.
const MESSAGE_BYTES: usize = 1000;
const MESSAGE_LINE_BREAKS: usize = 3;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("jsonrpc/error-shape", error_shape),
    ("jsonrpc/error-message", error_message),
    ("jsonrpc/code-meaning", code_meaning),
    ("jsonrpc/invalid-request-code", invalid_request_code),
    ("jsonrpc/malformed-answered", malformed_answered),
    ("jsonrpc/undefined-codes", undefined_codes),
    ("jsonrpc/retired-codes", retired_codes),
    ("jsonrpc/legacy-codes", legacy_codes),
    ("jsonrpc/application-codes", application_codes),
    ("jsonrpc/reserved-codes", application_codes),
];

/// A null `error` beside a result is the finding that a response has both.
fn errors<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    messages(seen)
        .filter_map(|message| message.get("error").filter(|error| !error.is_null() || message.get("result").is_none()))
}

fn error_shape(seen: &Seen) -> Ruling {
    each(errors(seen), |error| {
        let (pointer, found, wanted) = match () {
            () if !error.is_object() => ("/error", Some(error), "an object"),
            () if as_integer(&error["code"]).is_none() => ("/error/code", error.get("code"), "an integer"),
            () if !error["message"].is_string() => ("/error/message", error.get("message"), "a string"),
            () => return holds(),
        };
        broken(
            pointer,
            format!(
                "{}: {pointer} is {}; expected {wanted}",
                seen.exchange.subject(),
                found.map_or("missing".into(), brief)
            ),
        )
    })
}

fn error_message(seen: &Seen) -> Ruling {
    match wordy(seen.exchange.error()?["message"].as_str()?, &seen.exchange.sent.as_ref()?.bytes) {
        Some(fault) => broken("/error/message", format!("the error message for {} {fault}", seen.exchange.subject())),
        None => holds(),
    }
}

/// Why `message`, which may quote `request`, is not concise.
pub(super) fn wordy(message: &str, request: &[u8]) -> Option<String> {
    let (message, could_quote_breaks) = (message.trim(), || request.contains(&b'\n') || request.contains(&b'\\'));
    if message.matches('\n').count() >= MESSAGE_LINE_BREAKS && !could_quote_breaks() {
        return Some("runs over several lines".into());
    }
    (message.len() > MESSAGE_BYTES + 2 * request.len()).then(|| format!("is longer than {MESSAGE_BYTES} bytes"))
}

/// Whether nothing but the JSON itself could be the reason to refuse what was sent.
fn was_plainly_sent(seen: &Seen) -> bool {
    let exchange = seen.exchange;
    exchange.sent.as_ref().is_some_and(is_easy_to_read)
        && (exchange.transport == Transport::Stdio || exchange.request_header("content-type") == Some(JSON))
        && exchange.status().is_none_or(|status| status <= 400)
}

fn code_meaning(seen: &Seen) -> Ruling {
    let (exchange, code) = (seen.exchange, seen.exchange.request().and(seen.exchange.error_code())?);
    let is_modern = seen.revision.is_modern() && seen.is_on_revision;
    let has_one_version =
        || exchange.request_head.as_ref().is_none_or(|head| head.headers.get_all(PROTOCOL_VERSION).iter().count() == 1);
    let truth = match code {
        code::PARSE_ERROR if was_plainly_sent(seen) => "the request is valid JSON",
        code::HEADER_MISMATCH if is_modern && exchange.transport == Transport::Stdio => "stdio has no headers",
        code::UNSUPPORTED_VERSION if is_modern && has_one_version() && exchange.method() != Some("initialize") => {
            "the server serves that version"
        }
        _ => return holds(),
    };
    broken("/error/code", format!("{} got error {code}, though {truth}", exchange.subject()))
}

/// Only what JSON-RPC itself calls invalid: ids and `params` that MCP alone forbids may get any error.
fn invalid_request_code(seen: &Seen) -> Ruling {
    let sent = seen.exchange.sent_json().filter(|sent| sent.is_object() && jsonrpc::kind(sent) != Kind::Response)?;
    let has_bad_params = sent.get("params").is_some_and(|params| !params.is_object());
    let has_scalar_params = has_bad_params && !sent["params"].is_array() && !sent["params"].is_null();
    let is_invalid = sent["jsonrpc"] != "2.0" || !sent["method"].is_string() || has_scalar_params;
    let code = seen.exchange.error_code().filter(|_| is_invalid && was_plainly_sent(seen))?;
    // Over HTTP, headers and sessions may be looked at first, and a modern server may look for `_meta` first.
    let may_be_about_headers = seen.exchange.transport != Transport::Stdio && (-32099..=-32000).contains(&code);
    let may_be_about_params =
        code == code::INVALID_PARAMS && (has_bad_params || (seen.revision.is_modern() && !seen.is_on_revision));
    require(code == code::INVALID_REQUEST || may_be_about_headers || may_be_about_params, || {
        format!("valid JSON that is not a valid request got error {code}, not -32600")
    })
}

fn malformed_answered(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    let sent = exchange.sent.as_ref().filter(|sent| !sent.bytes.trim_ascii().is_empty() && !exchange.is_troubled())?;
    let is_owed_an_error = match &sent.json {
        Ok(sent) => sent.get("id").is_some() && jsonrpc::kind(sent) != Kind::Response && !is_sound_call(sent),
        Err(_) => true,
    };
    let is_answered = exchange.response().is_some() || exchange.status().is_some_and(|status| status >= 400);
    // Someone else's client sends no later request to prove that no answer is to come.
    let may_yet_come = !is_answered && exchange.end == End::Open && seen.conversation.history().is_some();
    require(is_answered, || "a message that is not valid got no error in reply".into())
        .filter(|_| is_owed_an_error && !may_yet_come)
}

/// Rules on the code of each error.
fn avoids(seen: &Seen, is_barred: impl Fn(i64) -> bool, reason: &str) -> Ruling {
    each(errors(seen), |error| {
        let code = as_integer(&error["code"])?.try_into().ok()?;
        require(!is_barred(code), || format!("{} got error {code}, {reason}", seen.exchange.subject()))
    })
}

fn undefined_codes(seen: &Seen) -> Ruling {
    let is_undefined = |code| MCP_RESERVED.contains(&code) && !MODERN.contains(&code) && !RETIRED.contains(&code);
    avoids(seen, is_undefined, "which MCP reserves and does not define")
}

fn retired_codes(seen: &Seen) -> Ruling {
    avoids(seen, |code| RETIRED.contains(&code), "which only earlier revisions have")
}

fn legacy_codes(seen: &Seen) -> Ruling {
    avoids(seen, |code| LEGACY_RANGE.contains(&code) && !RETIRED.contains(&code), "from the legacy range")
}

fn application_codes(seen: &Seen) -> Ruling {
    avoids(seen, |code| JSON_RPC_RESERVED.contains(&code) && !STANDARD.contains(&code), "which JSON-RPC reserves")
}
