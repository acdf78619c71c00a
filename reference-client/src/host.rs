//! The application around the client, which stands for the user and the model.

use std::collections::HashSet;

use futures_util::{FutureExt, future::BoxFuture};
use mcpassay_protocol::jsonrpc::{RpcError, code};
use serde_json::{Value, json};

pub trait Host: Send + Sync {
    /// Which of `elicitation`, `sampling` and `roots` it offers, as the protocol writes them.
    fn capabilities(&self) -> Value;

    /// The result of `elicitation/create`, `sampling/createMessage` or `roots/list`, however the request arrived.
    /// It is asked only for what its capabilities cover.
    fn answer<'a>(&'a self, method: &'a str, params: &'a Value) -> BoxFuture<'a, Result<Value, RpcError>>;

    /// Sees every notification.
    fn notified(&self, _notification: &Value) {}

    /// Hears what the client has left out or ignored. The text can quote the server.
    fn warn(&self, _warning: &str) {}
}

/// A host that offers nothing.
#[derive(Clone, Copy, Debug)]
pub struct NoHost;

impl Host for NoHost {
    fn capabilities(&self) -> Value {
        json!({})
    }

    fn answer<'a>(&'a self, _method: &'a str, _params: &'a Value) -> BoxFuture<'a, Result<Value, RpcError>> {
        async { Err(not_offered()) }.boxed()
    }
}

/// Puts a request of the server's to the host, if the host has declared what it takes.
pub(crate) async fn ask(host: &dyn Host, method: &str, params: &Value) -> Result<Value, RpcError> {
    check_declared(&host.capabilities(), method, params)?;
    if method == "sampling/createMessage" && !is_balanced(params["messages"].as_array().map_or(&[], Vec::as_slice)) {
        return Err(RpcError::invalid_params("Each tool use must be followed by a message with only the results"));
    }
    let mut result = host.answer(method, params).await?;
    if method == "elicitation/create" && result["action"] == "accept" {
        fill_defaults(&mut result, &params["requestedSchema"]);
    }
    Ok(result)
}

pub(crate) fn not_offered() -> RpcError {
    RpcError::new(code::METHOD_NOT_FOUND, "The client does not offer this method")
}

fn check_declared(capabilities: &Value, method: &str, params: &Value) -> Result<(), RpcError> {
    let declared = |name| capabilities[name].as_object().ok_or_else(not_offered);
    let is_covered = match method {
        "roots/list" => return declared("roots").map(drop),
        "sampling/createMessage" => {
            let uses_tools = params.get("tools").or(params.get("toolChoice")).is_some();
            declared("sampling")?.contains_key("tools") || !uses_tools
        }
        "elicitation/create" => {
            let (modes, mode) = (declared("elicitation")?, params["mode"].as_str().unwrap_or("form"));
            modes.contains_key(mode) || (modes.is_empty() && mode == "form")
        }
        _ => return Err(not_offered()),
    };
    is_covered.then_some(()).ok_or_else(|| RpcError::invalid_params("The client has not declared this feature"))
}

/// Whether the message after each that uses tools holds their results, and nothing else.
fn is_balanced(messages: &[Value]) -> bool {
    let mut awaited = HashSet::new();
    for content in messages.iter().map(|message| &message["content"]) {
        let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
        let ids = |kind: &str, member: &str| -> HashSet<_> {
            blocks.iter().filter(|block| block["type"] == kind).map(|block| &block[member]).collect()
        };
        let is_mixed = !awaited.is_empty() && blocks.iter().any(|block| block["type"] != "tool_result");
        if is_mixed || ids("tool_result", "toolUseId") != awaited {
            return false;
        }
        awaited = ids("tool_use", "id");
    }
    awaited.is_empty()
}

/// A field that the user left alone has its default.
fn fill_defaults(result: &mut Value, form: &Value) {
    let (Some(result), Some(fields)) = (result.as_object_mut(), form["properties"].as_object()) else { return };
    let Value::Object(content) = result.entry("content").or_insert(json!({})) else { return };
    for (name, default) in fields.iter().filter_map(|(name, field)| Some((name, field.get("default")?))) {
        content.entry(name).or_insert_with(|| default.clone());
    }
}
