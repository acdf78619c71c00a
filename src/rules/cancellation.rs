//! The server's own cancellations, and what it sends for a request that the client has cancelled.

use mcpassay_protocol::{
    http::EVENT_STREAM,
    jsonrpc::{self, Kind},
    shape::Within,
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, each, require};
use crate::{results::Transport, transcript::brief};

pub const CANCELLED: &str = "notifications/cancelled";

pub(super) const RULES: &[(&str, Rule)] = &[
    ("cancellation/shape", |seen| seen.keeps_shape(&[Within::Other], |inspected| inspected.method == CANCELLED)),
    ("cancellation/own-requests-only", own_requests_only),
    ("cancellation/only-for-subscriptions", only_for_subscriptions),
    ("cancellation/no-response", no_response),
    ("cancellation/silent-after-cancel", no_response),
];

fn cancelled_ids<'a>(seen: &Seen<'a>) -> impl Iterator<Item = &'a Value> {
    let ids = seen.exchange.calls(CANCELLED).map(|notification| &notification["params"]["requestId"]);
    ids.filter(|id| jsonrpc::is_valid_id(id))
}

/// Off a request's own stream, a cancellation may be judged before the exchange that holds what it cancels.
fn own_requests_only(seen: &Seen) -> Ruling {
    for request in seen.exchange.messages().filter(|message| jsonrpc::kind(message) == Kind::Request) {
        seen.conversation.note(("server request", &request["id"]), request["params"].get("task").is_some().into());
    }
    seen.exchange.request()?;
    each(cancelled_ids(seen), |id| {
        let is_task = seen.conversation.recall(("server request", id));
        require(is_task == Some(false.into()), || match is_task {
            Some(_) => format!("{CANCELLED} names a request that asked for a task, which tasks/cancel is for"),
            None => format!("{CANCELLED} names a request that the server never sent"),
        })
    })
}

fn only_for_subscriptions(seen: &Seen) -> Ruling {
    each(cancelled_ids(seen), |id| {
        require(seen.conversation.is_subscription(id), || format!("{CANCELLED} names no subscriptions/listen request"))
    })
}

/// A result may have crossed the cancellation. An error that speaks of it shows that the server acted on it.
fn no_response(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    exchange.request().filter(|request| seen.conversation.was_cancelled(&request["id"]))?;
    // A POST that is answered with JSON cannot go without a response.
    if exchange.transport == Transport::Http && !exchange.has_media_type(EVENT_STREAM) {
        return None;
    }
    let message = exchange.error().map_or(&Value::Null, |error| &error["message"]);
    let text = message.as_str().unwrap_or_default().to_lowercase();
    require(!text.contains("cancel") && !text.contains("abort"), || {
        format!("a cancelled {} is answered with {}: {}", exchange.subject(), exchange.outcome(), brief(message))
    })
}
