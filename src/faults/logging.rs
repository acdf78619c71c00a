//! Faults in logging.

use mcpassay_protocol::{
    json::pointer_step,
    jsonrpc::{self, code},
    meta,
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, fault, subscriptions::after_acknowledgment};
use crate::rules::LOG;

pub(super) const FAULTS: &[Fault] = &[
    fault("log-level-unknown", "logs have the level `warn`", || {
        Layer::new().params(LOG, |it| it["level"] = "warn".into())
    }),
    fault("logging-undeclared", "the server logs, but does not declare it", || {
        Layer::new()
            .remove("*", "/capabilities/logging")
            .before_response(|call| meta::of_request(&call.message, meta::LOG_LEVEL).map(|_| log()))
    }),
    fault("logs-unasked", "a request that names no level gets every log", || {
        Layer::new().request(|call| {
            if call.is_modern() && meta::of_request(&call.message, meta::LOG_LEVEL).is_none() {
                call.set(&level_pointer(call), "debug");
            }
        })
    }),
    fault("log-on-subscription", "a log is sent on a subscription", || after_acknowledgment(|_| log())),
    fault("log-holds-token", "logs quote an Authorization header", || {
        Layer::new()
            .params(LOG, |params| params["data"] = json!({"authorization": "Bearer example-0123456789-example"}))
    }),
    fault("log-level-ignored", "any level, valid or not, is taken for `debug`", || {
        Layer::new().request(|call| {
            let pointer = level_pointer(call);
            if let Some(level) = call.message.pointer_mut(&pointer) {
                *level = "debug".into();
            }
        })
    }),
    fault("log-level-notice-refused", "logging/setLevel does not know `notice`", || {
        Layer::new().instead(|call| (call.params()["level"] == "notice").then(|| call.error(200, code::INVALID_PARAMS)))
    }),
];

fn level_pointer(call: &Call) -> String {
    if call.is_modern() { format!("/params/_meta/{}", pointer_step(meta::LOG_LEVEL)) } else { "/params/level".into() }
}

fn log() -> Value {
    jsonrpc::notification(LOG, json!({"level": "emergency", "data": "An example"}))
}
