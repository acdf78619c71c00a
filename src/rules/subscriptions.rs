//! Notifications of change: on a `subscriptions/listen` stream, or anywhere in a legacy session.

use mcpassay_protocol::{
    jsonrpc::{self, same_id},
    meta,
    shape::{self, Within},
};
use serde_json::Value;

use super::{CANCELLED, PROGRESS, Rule, Ruling, Seen, broken, each, holds, require};
use crate::transcript::{End, brief};

pub const LISTEN: &str = "subscriptions/listen";
pub const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";
const UPDATED: &str = "notifications/resources/updated";

/// Each notification of change, and the member of a filter that asks for it.
const CHANGES: [(&str, &str); 4] = [
    ("notifications/tools/list_changed", "toolsListChanged"),
    ("notifications/prompts/list_changed", "promptsListChanged"),
    ("notifications/resources/list_changed", "resourcesListChanged"),
    (UPDATED, "resourceSubscriptions"),
];

pub(super) const RULES: &[(&str, Rule)] = &[
    ("subscriptions/shape", keeps_shape),
    ("subscriptions/id", subscription_id),
    ("subscriptions/only-requested", only_requested),
    ("subscriptions/acknowledged-subset", acknowledged_subset),
    ("subscriptions/graceful-close", graceful_close),
    ("subscriptions/changes-declared", changes_declared),
];

fn filter_member(method: &str) -> Option<&'static str> {
    CHANGES.iter().find(|(change, _)| *change == method).map(|(_, member)| *member)
}

fn belongs_on_subscription(method: &str) -> bool {
    method == ACKNOWLEDGED || filter_member(method).is_some()
}

fn is_on(member: &Value) -> bool {
    !matches!(member, Value::Null | Value::Bool(false)) && member.as_array().is_none_or(|uris| !uris.is_empty())
}

fn keeps_shape(seen: &Seen) -> Ruling {
    seen.keeps_shape(&[Within::Other], |inspected| {
        belongs_on_subscription(inspected.method) || (inspected.method == LISTEN && inspected.is_result())
    })
}

fn subscription_id(seen: &Seen) -> Ruling {
    let listen = seen.request(LISTEN);
    if listen.is_none() && seen.exchange.sent.is_some() {
        return None;
    }
    each(seen.exchange.messages(), |message| {
        let (what, id) = match jsonrpc::method(message) {
            Some(method) if belongs_on_subscription(method) => {
                (method, meta::of_request(message, meta::SUBSCRIPTION_ID))
            }
            Some(_) => return None,
            // A result without one has the wrong shape.
            None => ("the closing result", Some(message["result"]["_meta"].get(meta::SUBSCRIPTION_ID)?)),
        };
        let is_right = |id| listen.map_or_else(|| seen.conversation.is_subscription(id), |it| same_id(&it["id"], id));
        match id {
            None => broken("/params", format!("{what} has no subscriptionId")),
            Some(id) => require(is_right(id), || format!("the subscriptionId of {what} is not the id of {LISTEN}")),
        }
    })
}

fn only_requested(seen: &Seen) -> Ruling {
    let filter = seen.request(LISTEN)?["params"].get("notifications").filter(|filter| filter.is_object())?;
    each(seen.exchange.messages().filter_map(jsonrpc::method), |method| {
        let is_requested = filter_member(method).map_or(method != PROGRESS, |member| is_on(&filter[member]));
        require(is_requested, || format!("a subscription carries {method}, which its filter does not ask for"))
    })
}

fn acknowledged_subset(seen: &Seen) -> Ruling {
    let requested = &seen.request(LISTEN)?["params"]["notifications"];
    let granted = &seen.exchange.calls(ACKNOWLEDGED).next()?["params"]["notifications"];
    each(CHANGES, |(_, member)| {
        require(!is_on(&granted[member]) || is_on(&requested[member]), || {
            format!("the acknowledgment grants {member}, which was not asked for")
        })
    })
}

/// One page asks for a result and another for a cancellation, so either will do.
fn graceful_close(seen: &Seen) -> Ruling {
    seen.request(LISTEN)?;
    seen.exchange.calls(ACKNOWLEDGED).next()?;
    if seen.exchange.response().is_some() || seen.exchange.calls(CANCELLED).next().is_some() {
        return holds();
    }
    (seen.exchange.end == End::Complete).then_some(())?;
    broken("", "the server ended a subscription with neither a result nor a cancellation")
}

fn changes_declared(seen: &Seen) -> Ruling {
    each(seen.exchange.messages().filter_map(jsonrpc::method), |method| {
        let capability = filter_member(method).and(shape::method(method))?.capability(seen.revision)?;
        require(seen.declares(capability)?, || {
            format!(
                "the server sends {method}, but does not declare {}",
                brief(&capability[1..].replace('/', ".").into())
            )
        })
    })
}
