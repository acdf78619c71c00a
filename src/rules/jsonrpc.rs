//! The JSON-RPC envelope, and what ties a response to its request.

use http::Method;
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, SESSION_ID},
    json::{self, JsonError},
    jsonrpc::{self, Kind, code, same_id},
    meta,
    shape::{self, MethodKind, Within},
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, require, stdio::is_stray};
use crate::{
    results::Transport,
    transcript::{End, Frame, brief},
};

/// Many parsers round a larger integer, and RFC 8259 lets them.
const LARGEST_EXACT_INTEGER: u128 = (1 << 53) - 1;
/// Errors that a server can give only once it has read the request, and so its id.
const READ_ERRORS: [i64; 5] = [
    code::METHOD_NOT_FOUND,
    code::INVALID_PARAMS,
    code::HEADER_MISMATCH,
    code::MISSING_CLIENT_CAPABILITY,
    code::UNSUPPORTED_VERSION,
];

pub(super) const RULES: &[(&str, Rule)] = &[
    ("jsonrpc/utf8", utf8),
    ("jsonrpc/envelope", envelope),
    ("jsonrpc/result-or-error", result_or_error),
    ("jsonrpc/result-object", result_object),
    ("jsonrpc/response-id", response_id),
    ("jsonrpc/unreadable-id", unreadable_id),
    ("jsonrpc/response-solicited", response_solicited),
    ("jsonrpc/notification-unanswered", notification_unanswered),
    ("jsonrpc/notification-no-id", notification_no_id),
    ("jsonrpc/request-id", request_id),
    ("jsonrpc/no-server-requests", no_server_requests),
    ("jsonrpc/no-batches", no_batches),
    ("jsonrpc/result-type", result_type),
    ("jsonrpc/result-type-known", result_type_known),
    ("limits/exceeded", within_limits),
];

/// What the server meant as messages. Other text on stdout is one finding of its own.
pub(super) fn messages<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    let is_stdio = seen.exchange.transport == Transport::Stdio;
    seen.exchange.messages().filter(move |message| !(is_stdio && is_stray(message)))
}

pub(super) fn of_kind<'a>(seen: &Seen<'a>, kind: Kind) -> impl Iterator<Item = &'a Value> + use<'a> {
    messages(seen).filter(move |message| jsonrpc::kind(message) == kind)
}

/// Whether every JSON parser reads `frame`, whatever its limits on size, depth, numbers and surrogates.
pub(super) fn is_easy_to_read(frame: &Frame) -> bool {
    let has_surrogate = || frame.bytes.windows(3).any(|escape| escape.eq_ignore_ascii_case(br"\ud"));
    let is_in_range = || serde_json::from_slice::<Value>(&frame.bytes).is_ok();
    frame.bytes.len() <= 16 << 10 && json::depth(&frame.bytes) <= 16 && !has_surrogate() && is_in_range()
}

fn is_notification_method(message: &Value) -> bool {
    jsonrpc::method(message).and_then(shape::method).is_some_and(|method| method.kind == MethodKind::Notification)
}

/// The server's requests, without the notifications that have an id by mistake.
pub(super) fn requests<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    of_kind(seen, Kind::Request).filter(|message| !is_notification_method(message))
}

fn utf8(seen: &Seen) -> Ruling {
    each(seen.exchange.protocol_frames(), |frame| match frame.json {
        Err(JsonError::NotUtf8(at)) => {
            broken("", format!("a message holds the byte {:#04x}, which is not UTF-8 there", frame.bytes.get(at)?))
        }
        _ => holds(),
    })
}

fn envelope(seen: &Seen) -> Ruling {
    each(messages(seen), |message| {
        let wrong = |member: &str, wanted: &str| {
            let found = message.get(member).map_or("missing".into(), brief);
            broken(format!("/{member}"), format!("`{member}` is {found}; expected {wanted}"))
        };
        match jsonrpc::kind(message) {
            Kind::Other if message.get("id").is_none() => {
                broken("", format!("{} is not a request, a notification or a response", brief(message)))
            }
            _ if message["jsonrpc"] != "2.0" => wrong("jsonrpc", "\"2.0\""),
            Kind::Response | Kind::Other => holds(),
            _ if !message["method"].is_string() => wrong("method", "a string"),
            _ if !message.get("params").is_none_or(Value::is_object) => wrong("params", "an object"),
            _ => holds(),
        }
    })
}

fn result_or_error(seen: &Seen) -> Ruling {
    each(messages(seen), |message| {
        let members = match (jsonrpc::kind(message), message.get("result").and(message.get("error"))) {
            (Kind::Response, None) => return holds(),
            (Kind::Response, Some(_)) => "both `result` and `error`",
            (Kind::Other, _) if message.get("id").is_some() => "neither `result` nor `error`",
            _ => return None,
        };
        broken("", format!("the response to {} has {members}", seen.exchange.subject()))
    })
}

fn result_object(seen: &Seen) -> Ruling {
    each(messages(seen).filter(|message| message.get("error").is_none()), |message| {
        let result = message.get("result")?;
        require(result.is_object(), || {
            format!("the result of {} is {}, not an object", seen.exchange.subject(), brief(result))
        })
    })
}

fn response_id(seen: &Seen) -> Ruling {
    let (asked, answered) = (&seen.exchange.request()?["id"], &seen.exchange.response()?["id"]);
    if same_id(asked, answered) {
        return holds();
    }
    let is_inexact = json::as_integer(asked).is_some_and(|id| id.unsigned_abs() > LARGEST_EXACT_INTEGER);
    if is_inexact || (answered.is_null() && may_be_unread(seen)) {
        return None;
    }
    let fault = match answered {
        Value::Null => "has no id",
        _ if answered.is_string() != asked.is_string() => "has an id of another type than the request's",
        _ => "has another id than the request",
    };
    broken("/id", format!("the response to {} {fault}", seen.exchange.subject()))
}

/// Whether the error may have been given without a look at the id: by the HTTP layer, or for a message past some limit.
fn may_be_unread(seen: &Seen) -> bool {
    let exchange = seen.exchange;
    let is_readable = exchange.sent.as_ref().is_some_and(is_easy_to_read);
    match exchange.error_code() {
        Some(code::PARSE_ERROR | code::INVALID_REQUEST) => true,
        Some(code) if READ_ERRORS.contains(&code) && seen.revision.is_modern() && is_readable => false,
        _ => exchange.error().is_some() && (!is_readable || exchange.status().is_some_and(|status| status >= 400)),
    }
}

/// A tolerant parser may have found the id in broken text, so any id that the text holds will do.
fn unreadable_id(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    let sent = exchange.sent.as_ref().filter(|_| exchange.request().is_none())?;
    let id = &exchange.response().filter(|_| exchange.error().is_some())?["id"];
    let was_sent = || match &sent.json {
        Ok(_) => sent
            .messages()
            .iter()
            .any(|message| message.get("id").is_some_and(|sent| !jsonrpc::is_valid_id(sent) || same_id(sent, id))),
        Err(_) => String::from_utf8_lossy(&sent.bytes).contains(&id.to_string()),
    };
    require(id.is_null() || was_sent(), || {
        format!("the error for {} has the id {}, which was never sent", exchange.subject(), brief(id))
    })
}

fn response_solicited(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    let Some(sent) = &exchange.sent else {
        // An error without an id may be about any earlier line.
        let is_about_a_line = |response: &Value| {
            response["id"].is_null()
                && matches!(jsonrpc::error_code(response), Some(code::PARSE_ERROR | code::INVALID_REQUEST))
        };
        let mut unasked = of_kind(seen, Kind::Response).filter(|response| !is_about_a_line(response));
        return unasked
            .next()
            .filter(|_| exchange.request_head.is_none())
            .and_then(|_| broken("", "a response came that no open request asked for"));
    };
    let due = if exchange.request().is_some() { 1 } else { sent.json.as_ref().ok()?.as_array()?.len().max(1) };
    let count = Some(exchange.responses().count()).filter(|count| *count > 0)?;
    require(count <= due, || format!("{} got {count} responses", exchange.subject()))
}

fn notification_unanswered(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    exchange.notification()?;
    let is_http_refusal = exchange.status().is_some_and(|status| status >= 400) && exchange.result().is_none();
    if is_http_refusal || (exchange.response().is_some() && !exchange.sent.as_ref().is_some_and(is_easy_to_read)) {
        return None;
    }
    require(exchange.response().is_none(), || {
        format!("{}, sent without an id, got {}", exchange.subject(), exchange.outcome())
    })
}

fn notification_no_id(seen: &Seen) -> Ruling {
    each(messages(seen).filter(|message| is_notification_method(message)), |message| {
        require(message.get("id").is_none(), || format!("the notification {} has an id", brief(&message["method"])))
    })
}

fn request_id(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    let session = exchange.request_header(SESSION_ID).or(exchange.response_header(SESSION_ID));
    // Over HTTP without a session each POST stands alone, and a resumed stream repeats itself.
    let is_first_hand = exchange.request_header(LAST_EVENT_ID).is_none() && exchange.cut_after.is_none();
    let must_be_fresh = exchange.transport != Transport::Http || (session.is_some() && is_first_hand);
    let is_get = Value::from(exchange.verb() == Some(&Method::GET));
    each(requests(seen), |request| {
        let (id, method) = (&request["id"], || brief(&request["method"]));
        if !jsonrpc::is_valid_id(id) {
            return broken(
                "/id",
                format!("the server's request {} has the id {}, not a string or an integer", method(), brief(id)),
            );
        }
        // The same request on two kinds of stream is the finding about broadcasts.
        let earlier = seen.conversation.note(("server request", session, id), is_get.clone());
        require(!must_be_fresh || earlier.as_ref() != Some(&is_get), || {
            format!("the server's request {} has an id that it used before", method())
        })
    })
}

fn no_server_requests(seen: &Seen) -> Ruling {
    messages(seen).next()?;
    each(requests(seen), |request| broken("", format!("the server sent the request {}", brief(&request["method"]))))
        .or(holds())
}

fn no_batches(seen: &Seen) -> Ruling {
    if seen.exchange.sent_json().is_some_and(Value::is_array) {
        return None;
    }
    each(seen.exchange.protocol_frames(), |frame| {
        frame.messages().first().filter(|first| !is_stray(first))?;
        require(!frame.json.as_ref().ok()?.is_array(), || "the server sent an array of messages".into())
    })
}

/// Which methods may ask for input is for `mrtr/supported-methods` to say.
fn result_type(seen: &Seen) -> Ruling {
    let is_ours = |message: &Value| message["result"]["resultType"] != "input_required";
    seen.keeps_shape(&[Within::ResultType], |inspected| inspected.is_result() && is_ours(inspected.message))
}

/// Whether a task was in order is for the checks on tasks to say.
fn result_type_known(seen: &Seen) -> Ruling {
    let found = &seen.exchange.request().and(seen.exchange.result())?["resultType"];
    if matches!(found.as_str()?, "complete" | "input_required") {
        return holds();
    }
    let (server, client) =
        (seen.conversation.server_capabilities()?, seen.conversation.client_capabilities(seen.exchange));
    let mut extensions = server["extensions"].as_object().into_iter().flat_map(|extensions| extensions.keys());
    let may_define_it = |name: &String| match name.as_str() {
        meta::TASKS_EXTENSION => found == "task",
        _ => client["extensions"].get(name).is_some(),
    };
    require(extensions.any(may_define_it), || {
        format!(
            "{} got the resultType {}, which no extension of both sides defines",
            seen.exchange.subject(),
            brief(found)
        )
    })
}

fn within_limits(seen: &Seen) -> Ruling {
    if let End::Limit(limit) = &seen.exchange.end {
        return broken("", format!("the server sent more than the limit of {limit}"));
    }
    each(&seen.exchange.frames, |frame| {
        require(!matches!(frame.json, Err(JsonError::TooDeep)), || format!("a message is {}", JsonError::TooDeep))
    })
}
