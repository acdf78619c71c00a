//! Faults in subscriptions and in notifications of change.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering},
};

use mcpassay_protocol::{
    http::Body,
    jsonrpc::{self, code},
    meta,
    sse::Event,
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, cancellation::cancellation, fault, oddity, streams::streaming};
use crate::rules::{ACKNOWLEDGED, LISTEN};

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

pub(super) const FAULTS: &[Fault] = &[
    fault("acknowledgment-late", "a change is announced before the acknowledgment", || {
        Layer::new().messages(|call, message| {
            let early = (message["method"] == ACKNOWLEDGED).then(|| tagged(call, TOOLS_CHANGED));
            early.into_iter().chain([message]).collect()
        })
    }),
    fault("acknowledgment-without-filter", "the acknowledgment has no filter", || {
        Layer::new().params(ACKNOWLEDGED, |params| *params = json!({"_meta": params["_meta"]}))
    }),
    fault("acknowledgment-too-wide", "the acknowledgment always grants changes of resources", || {
        Layer::new().params(ACKNOWLEDGED, |params| params["notifications"]["resourcesListChanged"] = true.into())
    }),
    fault("subscription-id-as-text", "an integer subscription id comes back as a string", || {
        Layer::new().params(ACKNOWLEDGED, |params| {
            let id = &mut params["_meta"][meta::SUBSCRIPTION_ID];
            *id = id.as_u64().map_or_else(|| id.clone(), |number| number.to_string().into());
        })
    }),
    fault("change-untagged", "a change on a subscription has no subscription id", || {
        after_acknowledgment(|_| jsonrpc::notification(TOOLS_CHANGED, json!({})))
    }),
    fault("filter-ignored", "every subscription hears of changes to the tools", || {
        after_acknowledgment(|call| tagged(call, TOOLS_CHANGED))
    }),
    fault("subscription-dropped", "a subscription's stream ends after the acknowledgment", || {
        Layer::new().around_http(|inner| Layer::new().instead(|call| ending(call, Vec::new())).wrap_http(inner))
    }),
    fault("one-subscription-only", "every second subscription is refused", || {
        let opened = AtomicUsize::new(0);
        Layer::new().instead(move |call| {
            let is_second = call.method() == LISTEN && opened.fetch_add(1, Ordering::Relaxed) % 2 == 1;
            is_second.then(|| call.error(200, code::INTERNAL_ERROR))
        })
    }),
    fault(
        "subscription-outlives-cancel",
        "every subscription, even a cancelled one, hears of a change at each call",
        || {
            let latest = Mutex::new(None);
            Layer::new().messages(move |call, message| {
                let mut latest = latest.lock().expect("no hook panics");
                if call.method() == LISTEN {
                    *latest = Some(tagged(call, TOOLS_CHANGED));
                }
                latest.iter().filter(|_| call.method() == "tools/call").cloned().chain([message]).collect()
            })
        },
    ),
    fault("unsubscribe-unknown", "resources/unsubscribe is not implemented", || {
        Layer::new()
            .instead(|call| (call.method() == "resources/unsubscribe").then(|| call.error(200, code::METHOD_NOT_FOUND)))
    }),
    fault("change-undeclared", "changes to the tools are announced, but not declared", || {
        Layer::new().remove("initialize", "/capabilities/tools/listChanged")
    }),
    oddity("subscriptions-brief", "subscriptions are ended at once, and a legacy call announces a change", || {
        Layer::new()
            .instead(|call| {
                let result = json!({"_meta": {meta::SUBSCRIPTION_ID: call.id()}});
                let end = if call.id().is_string() { cancellation(&call.id()) } else { call.response(result) };
                let filter = &call.params()["notifications"];
                (filter.is_object() && filter.get("taskIds").is_none()).then(|| ending(call, vec![end]))?
            })
            .before_response(|call| {
                let is_changing =
                    !call.is_modern() && call.method() == "tools/call" && call.params()["name"] == "whoami";
                is_changing.then(|| jsonrpc::notification(TOOLS_CHANGED, json!({})))
            })
    }),
];

fn tagged(listen: &Call, method: &str) -> Value {
    jsonrpc::notification(method, json!({"_meta": {meta::SUBSCRIPTION_ID: listen.id()}}))
}

/// Sends one more message on each subscription.
pub(super) fn after_acknowledgment(make: fn(&Call) -> Value) -> Layer {
    Layer::new().messages(move |call, message| {
        let follower = (message["method"] == ACKNOWLEDGED).then(|| make(call));
        [message].into_iter().chain(follower).collect()
    })
}

/// Over HTTP, a subscription that is granted nothing and ends after `last`.
fn ending(call: &Call, last: Vec<Value>) -> Option<Reply> {
    call.header("mcp-method").filter(|method| *method == LISTEN && call.method() == LISTEN)?;
    if call.has_doubtful_headers() {
        return None;
    }
    let mut acknowledgment = tagged(call, ACKNOWLEDGED);
    acknowledgment["params"]["notifications"] = json!({});
    let events =
        [acknowledgment].into_iter().chain(last).flat_map(|message| Event::message(message.to_string()).encode());
    Some(Reply::Http(streaming(Body::Full(events.collect()))))
}
