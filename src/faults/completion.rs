//! Faults in completion.

use http::StatusCode;
use mcpassay_protocol::jsonrpc::{self, RpcError, code};
use serde_json::json;

use super::{
    Fault, Layer,
    edits::{excusing, undeclaring},
    fault, oddity,
};

const COMPLETE: &str = "completion/complete";
const CAPABILITY: &str = "/capabilities/completions";

pub(super) const FAULTS: &[Fault] = &[
    fault("completion-fails", "each completion gets an internal error", || {
        refusing(StatusCode::OK, code::INTERNAL_ERROR)
    }),
    fault("completions-undeclared", "completions are offered but not declared", || undeclaring(CAPABILITY)),
    fault("completion-of-101-values", "a completion has 101 values", || {
        Layer::new().set(COMPLETE, "/completion/values", Vec::from_iter((0..=100).map(|number| number.to_string())))
    }),
    fault("completion-of-numbers", "a completion's values are numbers", || {
        Layer::new().set(COMPLETE, "/completion/values", json!([1, 2]))
    }),
    fault("completion-total-negative", "a completion's total is -1", || {
        Layer::new().set(COMPLETE, "/completion/total", -1)
    }),
    fault("completion-never-refuses", "a bad completion request gets no values, and no error", || {
        excusing(COMPLETE, json!({"resultType": "complete", "completion": {"values": []}}), |_, _| true)
    }),
    fault("method-not-found-as-internal", "error -32601 is sent as -32603", || {
        Layer::new().recode(code::METHOD_NOT_FOUND, code::INTERNAL_ERROR)
    }),
    oddity("completion-not-offered", "completions are neither declared nor served", || {
        undeclaring(CAPABILITY).and(refusing(StatusCode::NOT_FOUND, code::METHOD_NOT_FOUND))
    }),
];

/// It edits the gateway's answer, which on HTTP+SSE travels apart from the request.
fn refusing(modern_status: StatusCode, code: i64) -> Layer {
    let with_status = Layer::new().head(move |call, head, _| {
        if call.method() == COMPLETE && call.is_modern() {
            head.status = modern_status;
        }
    });
    with_status.message(move |call, message| {
        if call.method() == COMPLETE && message.get("id") == call.message.get("id") {
            *message = jsonrpc::error(call.id(), &RpcError::new(code, "No completions"));
        }
    })
}
