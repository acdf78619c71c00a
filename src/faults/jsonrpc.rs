//! Faults in the JSON-RPC envelope.

use super::{Fault, Layer, Reply, fault};
use crate::probe::remove_at;

pub(super) const FAULTS: &[Fault] = &[
    fault("jsonrpc-version-missing", "messages have no `jsonrpc` member", || {
        Layer::new().message(|_, message| drop(remove_at(message, "/jsonrpc")))
    }),
    fault("id-stringified", "numeric ids come back as strings", || {
        Layer::new().message(|_, message| {
            if message["id"].is_number() && message.get("method").is_none() {
                message["id"] = message["id"].to_string().into();
            }
        })
    }),
    fault("unknown-method-wrong-code", "an unknown method gets -32602", || Layer::new().recode(-32601, -32602)),
    fault("crash-on-call", "any tool call brings the server down", || {
        Layer::new().instead(|call| (call.method() == "tools/call").then_some(Reply::Crash))
    }),
];
