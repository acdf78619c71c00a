//! Faults in sending and in receiving cancellations.

use std::sync::{Arc, Mutex};

use mcpassay_protocol::{
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, fault, oddity, progress::progress};
use crate::rules::{CANCELLED, ROOTS};

pub(super) const FAULTS: &[Fault] = &[
    fault("cancel-reason-number", "the reason of the server's cancellation is a number", || {
        Layer::new().params(CANCELLED, |params| params["reason"] = 408.into())
    }),
    fault("cancels-client-request", "the server cancels the client's own prompts/get", || {
        Layer::new().before_response(|call| (call.method() == "prompts/get").then(|| cancellation(&call.id())))
    }),
    fault("cancel-crashes", "a cancellation brings the server down", || {
        Layer::new().instead(|call| (call.method() == CANCELLED).then_some(Reply::Crash))
    }),
    fault("cancel-malformed-answered", "a cancellation that names no request is answered with an error", || {
        Layer::new().instead(|call| {
            (call.method() == CANCELLED && call.params()["requestId"].is_null())
                .then(|| call.error(200, code::INVALID_PARAMS))
        })
    }),
    fault("cancel-zero-ignored", "the request with id 0 cannot be cancelled", || {
        ignoring(|call| call.params()["requestId"] == 0)
    }),
    fault("cancel-answered", "a cancelled request is answered with an error", || {
        let latest = Mutex::new(Vec::new());
        Layer::new().instead(move |call| {
            let mut calls = latest.lock().expect("no hook panics");
            calls.extend((call.method() == "tools/call").then(|| call.id()));
            let id = calls.iter().find(|id| call.method() == CANCELLED && call.params()["requestId"] == **id)?;
            Some(Reply::Message(200, jsonrpc::error(id.clone(), &RpcError::new(-32800, "Request cancelled"))))
        })
    }),
    fault("cancel-only-mutes", "a cancelled call goes on reporting progress, and only its result is dropped", || {
        let cancelled = Arc::new(Mutex::new(Vec::new()));
        let muted = cancelled.clone();
        let noting = Layer::new().request(move |call| {
            let id = (call.method() == CANCELLED).then(|| call.params()["requestId"].clone());
            cancelled.lock().expect("no hook panics").extend(id);
        });
        noting.and(ignoring(|_| true)).messages(move |call, message| {
            let is_muted =
                message.get("result").is_some() && muted.lock().expect("no hook panics").contains(&call.id());
            match meta::of_request(&call.message, meta::PROGRESS_TOKEN).filter(|_| is_muted) {
                Some(token) => vec![progress(token); 2],
                None => vec![message],
            }
        })
    }),
    oddity("cancellation-ignored", "no request can be cancelled", || ignoring(|_| true)),
    oddity("cancellation-of-roots", "a legacy server cancels each roots/list as soon as it has sent it", || {
        Layer::new().messages(|_, message| {
            let follower = (message["method"] == ROOTS).then(|| cancellation(&message["id"]));
            [message].into_iter().chain(follower).collect()
        })
    }),
];

pub(super) fn cancellation(id: &Value) -> Value {
    jsonrpc::notification(CANCELLED, json!({"requestId": id, "reason": "It is no longer needed"}))
}

fn ignoring(is_ignored: fn(&Call) -> bool) -> Layer {
    Layer::new().instead(move |call| (call.method() == CANCELLED && is_ignored(call)).then_some(Reply::Status(202)))
}
