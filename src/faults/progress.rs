//! Faults in progress notifications.

use mcpassay_protocol::{jsonrpc, meta};
use serde_json::{Value, json};

use super::{Fault, Layer, fault, oddity};
use crate::rules::PROGRESS;

pub(super) const FAULTS: &[Fault] = &[
    fault("progress-as-text", "progress is a string", || {
        Layer::new().params(PROGRESS, |it| it["progress"] = "1".into())
    }),
    fault("progress-stands-still", "progress is always 1", || {
        Layer::new().params(PROGRESS, |it| it["progress"] = 1.into())
    }),
    fault("progress-past-total", "the total is always 1", || {
        Layer::new().params(PROGRESS, |it| it["total"] = 1.into())
    }),
    fault("progress-token-as-text", "an integer progress token comes back as a string", || {
        Layer::new().params(PROGRESS, |params| {
            if let Some(number) = params["progressToken"].as_u64() {
                params["progressToken"] = number.to_string().into();
            }
        })
    }),
    fault("progress-unasked", "a call without a token gets progress under its id", || {
        Layer::new().before_response(|call| {
            let has_token = meta::of_request(&call.message, meta::PROGRESS_TOKEN).is_some();
            (call.method() == "tools/call" && !has_token).then(|| progress(&call.id()))
        })
    }),
    fault("progress-after-response", "one more progress notification follows the response", || {
        Layer::new().messages(|call, message| {
            let token =
                meta::of_request(&call.message, meta::PROGRESS_TOKEN).filter(|_| message.get("result").is_some());
            [message].into_iter().chain(token.map(progress)).collect()
        })
    }),
    fault("progress-token-zero-dropped", "the token 0 is taken for none", || {
        Layer::new().messages(|_, message| if message["params"]["progressToken"] == 0 { vec![] } else { vec![message] })
    }),
    oddity("progress-fractions", "progress is fractional, starts below zero and has no total", || {
        Layer::new().params(PROGRESS, |params| {
            let progress = params["progress"].as_f64().unwrap_or_default() / 8.0 - 0.25;
            *params = json!({"progressToken": params["progressToken"], "progress": progress});
        })
    }),
];

pub(super) fn progress(token: &Value) -> Value {
    jsonrpc::notification(PROGRESS, json!({"progressToken": token, "progress": 1000}))
}
