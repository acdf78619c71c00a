//! Event streams: those that answer a POST, the standalone GET stream, and that of HTTP+SSE.

use http::Method;
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, SESSION_ID},
    http::EVENT_STREAM,
    json::JsonError,
    jsonrpc, meta,
};
use serde_json::Value;

use super::{PROGRESS, Rule, Ruling, Seen, broken, each, holds, require};
use crate::transcript::{End, Exchange, brief};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("http/stream-framing", framing),
    ("http/stream-has-response", has_response),
    ("http/stream-answers", has_response),
    ("http/stream-stays-open", stays_open),
    ("http/stream-primed", primed),
    ("http/retry-before-close", retry_before_close),
    ("http/stream-unbuffered", unbuffered),
    ("http/stream-related", related),
    ("http/get-no-responses", get_no_responses),
    ("http/get-unrelated", progress_on_own_stream),
    ("http/no-broadcast", no_broadcast),
    ("http/event-ids-unique", event_ids_unique),
    ("sse/endpoint-event", endpoint_event),
    ("sse/message-events", events_hold_json),
];

fn stream<'a>(seen: &Seen<'a>) -> Option<&'a Exchange> {
    Some(seen.exchange).filter(|exchange| exchange.status() == Some(200) && exchange.has_media_type(EVENT_STREAM))
}

/// The stream of a request that is owed a response.
fn request_stream<'a>(seen: &Seen<'a>) -> Option<&'a Exchange> {
    let (exchange, request) = (stream(seen)?, seen.exchange.request()?);
    (request["method"] != "subscriptions/listen" && !seen.conversation.was_cancelled(&request["id"]))
        .then_some(exchange)
}

/// A stream that repeats nothing: not one that the client asked to have replayed.
fn first_hand_stream<'a>(seen: &Seen<'a>) -> Option<&'a Exchange> {
    stream(seen).filter(|exchange| exchange.request_header(LAST_EVENT_ID).is_none())
}

fn standalone_stream<'a>(seen: &Seen<'a>) -> Option<&'a Exchange> {
    first_hand_stream(seen).filter(|exchange| exchange.verb() == Some(&Method::GET))
}

fn framing(seen: &Seen) -> Ruling {
    let exchange = stream(seen)?;
    if exchange.end == End::MidEvent && exchange.sent.is_some() && exchange.response().is_none() {
        return broken(
            "",
            format!("the stream of {} ends inside an event, without the blank line", exchange.subject()),
        );
    }
    events_hold_json(seen)
}

fn events_hold_json(seen: &Seen) -> Ruling {
    each(seen.exchange.protocol_frames(), |frame| match &frame.json {
        Err(JsonError::Syntax(_)) => broken(
            "",
            format!(
                "a message event holds {}, which is not JSON",
                brief(&String::from_utf8_lossy(&frame.bytes).into())
            ),
        ),
        _ => holds(),
    })
}

/// A frame that is no JSON-RPC message may be the response, which is then another rule's finding.
fn has_response(seen: &Seen) -> Ruling {
    let exchange =
        request_stream(seen).filter(|exchange| exchange.end == End::Complete || exchange.response().is_some())?;
    let is_all_calls = exchange.frames.iter().all(|frame| frame.messages().first().and_then(jsonrpc::method).is_some());
    require(!is_all_calls, || format!("the stream of {} ended without a response", exchange.subject()))
}

fn stays_open(seen: &Seen) -> Ruling {
    let exchange = request_stream(seen).filter(|exchange| exchange.response().is_some())?;
    require(exchange.cut_after.is_none(), || {
        format!("the stream of {} had to be resumed for its response", exchange.subject())
    })
}

/// Event ids are optional, so only a stream that has some is expected to start with one.
fn primed(seen: &Seen) -> Ruling {
    let exchange = request_stream(seen)
        .filter(|exchange| !exchange.is_sequel && exchange.events.iter().any(|event| event.id.is_some()))?;
    // The stream of `initialize` opens before a revision is agreed.
    if exchange.method() == Some("initialize") {
        return None;
    }
    let first = exchange.events.iter().find(|event| event.id.is_some() || event.data.is_some())?;
    require(first.id.is_some() && first.message_data().is_none(), || {
        format!("the stream of {} has event ids, but does not start with an id and empty data", exchange.subject())
    })
}

fn retry_before_close(seen: &Seen) -> Ruling {
    let exchange = request_stream(seen).filter(|exchange| exchange.response().is_some())?;
    require(exchange.events.get(..exchange.cut_after?)?.iter().any(|event| event.retry.is_some()), || {
        format!("the stream of {} was closed before its response, with no retry field", exchange.subject())
    })
}

/// The header is meant for a proxy, and nginx takes it out.
fn unbuffered(seen: &Seen) -> Ruling {
    let exchange = stream(seen).filter(|exchange| exchange.sent.is_some() && !exchange.is_relayed())?;
    require(exchange.response_header("x-accel-buffering").is_some_and(|value| value.eq_ignore_ascii_case("no")), || {
        format!("the stream of {} has no `X-Accel-Buffering: no`", exchange.subject())
    })
}

/// A tool may be what changed a list, so on a call only a notification that names a subscription is surely unrelated.
fn related(seen: &Seen) -> Ruling {
    let exchange = request_stream(seen)?;
    each(exchange.messages(), |message| {
        let method = jsonrpc::method(message)?;
        let is_change = method.ends_with("/list_changed") || method == "notifications/resources/updated";
        let is_unrelated = meta::of_request(message, meta::SUBSCRIPTION_ID).is_some()
            || (is_change && exchange.method() != Some("tools/call"));
        require(!is_unrelated, || format!("the stream of {} carries {}", exchange.subject(), brief(&method.into())))
    })
}

fn get_no_responses(seen: &Seen) -> Ruling {
    require(standalone_stream(seen)?.responses().next().is_none(), || "the GET stream carries a response".into())
}

/// A task outlives its request's stream, so its progress may come anywhere.
fn progress_on_own_stream(seen: &Seen) -> Ruling {
    let exchange = standalone_stream(seen)?;
    let may_be_task =
        seen.revision >= mcpassay_protocol::Revision::V2025_11_25 && seen.declares("/tasks") != Some(false);
    require(may_be_task || exchange.calls(PROGRESS).next().is_none(), || {
        "progress of a request came on the GET stream".into()
    })
}

/// Only progress and requests can be told from a second message that happens to be equal.
fn no_broadcast(seen: &Seen) -> Ruling {
    let exchange = first_hand_stream(seen)?;
    let is_get = Value::from(exchange.verb() == Some(&Method::GET));
    each(exchange.messages(), |message| {
        let method = jsonrpc::method(message).filter(|method| *method == PROGRESS || message.get("id").is_some())?;
        let earlier = seen.conversation.note(("stream of", message), is_get.clone());
        require(earlier.is_none_or(|was_get| was_get == is_get), || {
            format!("{} came on the GET stream and on a POST's", brief(&method.into()))
        })
    })
}

fn event_ids_unique(seen: &Seen) -> Ruling {
    let exchange = first_hand_stream(seen)?;
    let session = exchange.request_header(SESSION_ID).or(exchange.response_header(SESSION_ID));
    let own_events =
        exchange.events.iter().take(exchange.cut_after.unwrap_or(usize::MAX)).filter(|event| event.data.is_some());
    each(own_events.filter_map(|event| event.id.as_deref()).filter(|id| !id.is_empty()), |id| {
        require(seen.conversation.note(("event", session, id), Value::Null).is_none(), || {
            format!("the event id {} is used again", brief(&id.into()))
        })
    })
}

fn endpoint_event(seen: &Seen) -> Ruling {
    let event = seen.exchange.events.iter().find(|event| event.name.as_deref() == Some("endpoint"))?;
    let endpoint = String::from_utf8_lossy(event.data.as_deref().unwrap_or_default());
    require(iri_string::types::UriReferenceStr::new(&endpoint).is_ok(), || {
        "the endpoint event's data is not a URI".into()
    })
}
