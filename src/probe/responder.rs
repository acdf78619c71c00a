//! Answers the requests that a legacy server sends to its client.

use std::sync::Arc;

use mcpassay_protocol::{
    generate,
    jsonrpc::{self, RpcError, code},
};
use serde_json::{Value, json};

/// Gives the response to a server's request, or none to leave it unanswered.
pub type Responder = Arc<dyn Fn(&Value) -> Option<Value> + Send + Sync>;

/// Answers `ping`, and whatever `capabilities` declare, with valid and inert results.
pub fn cooperative(capabilities: Value) -> Responder {
    Arc::new(move |request| {
        let (id, method) = (request["id"].clone(), jsonrpc::method(request)?);
        let is_declared = method.split('/').next().is_some_and(|capability| capabilities.get(capability).is_some());
        let result = match method {
            "ping" => Some(json!({})),
            _ if is_declared => generate::answer(method, &request["params"], generate::Consent::Accept),
            _ => None,
        };
        Some(match result {
            Some(result) => jsonrpc::result(id, result),
            None => jsonrpc::error(id, &RpcError::new(code::METHOD_NOT_FOUND, "Method not found")),
        })
    })
}
