//! JSON-RPC 2.0 envelopes and the error codes that MCP gives a meaning.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json::{as_integer, member};

pub mod code {
    pub const PARSE_ERROR: i64 = -32700;
    pub const INVALID_REQUEST: i64 = -32600;
    pub const METHOD_NOT_FOUND: i64 = -32601;
    pub const INVALID_PARAMS: i64 = -32602;
    pub const INTERNAL_ERROR: i64 = -32603;
    /// Legacy revisions only.
    pub const RESOURCE_NOT_FOUND: i64 = -32002;
    pub const HEADER_MISMATCH: i64 = -32020;
    pub const MISSING_CLIENT_CAPABILITY: i64 = -32021;
    pub const UNSUPPORTED_VERSION: i64 = -32022;
    /// 2025-11-25 only.
    pub const URL_ELICITATION_REQUIRED: i64 = -32042;
}

/// What a message is meant as, going by the members it has. It may still be malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Request,
    Notification,
    Response,
    /// Not an object, or an object with none of `method`, `result` and `error`.
    Other,
}

pub fn kind(message: &Value) -> Kind {
    let has = |name| member(message, name).is_some();
    match () {
        () if has("result") || has("error") => Kind::Response,
        () if !has("method") => Kind::Other,
        () if has("id") => Kind::Request,
        () => Kind::Notification,
    }
}

pub fn method(message: &Value) -> Option<&str> {
    member(message, "method")?.as_str()
}

/// MCP ids are strings and integers, never null.
pub fn is_valid_id(id: &Value) -> bool {
    id.is_string() || as_integer(id).is_some()
}

/// Whether two ids or progress tokens are the same JSON value: `1` equals `1.0`, and not `"1"`.
pub fn same_id(left: &Value, right: &Value) -> bool {
    left == right || as_integer(left).is_some_and(|left| Some(left) == as_integer(right))
}

/// The `error` member of a response.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message} (code {code})")]
pub struct RpcError {
    pub code: i64,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

impl RpcError {
    pub fn new(code: i64, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(code::INVALID_PARAMS, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

/// The code of an error response, however the integer is written.
pub fn error_code(response: &Value) -> Option<i64> {
    as_integer(&response["error"]["code"])?.try_into().ok()
}

/// A request. Null `params` are left out.
pub fn request(id: impl Into<Value>, method: &str, params: Value) -> Value {
    envelope([("id", id.into()), ("method", method.into()), ("params", params)])
}

/// A notification. Null `params` are left out.
pub fn notification(method: &str, params: Value) -> Value {
    envelope([("method", method.into()), ("params", params)])
}

pub fn result(id: Value, result: Value) -> Value {
    envelope([("id", id), ("result", result)])
}

/// An error response. A null `id`, for a request whose id could not be read, is left out.
pub fn error(id: Value, error: &RpcError) -> Value {
    envelope([("id", id), ("error", serde_json::json!(error))])
}

fn envelope<const N: usize>(members: [(&str, Value); N]) -> Value {
    let mut message = Map::with_capacity(N + 1);
    message.insert("jsonrpc".into(), "2.0".into());
    message.extend(members.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value)));
    Value::Object(message)
}
