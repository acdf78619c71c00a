//! A client's message, checked as JSON-RPC.

use std::io;

use mcpassay_protocol::{
    json,
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{Error, Result};

#[derive(Debug)]
pub(crate) enum Message {
    Request(Request),
    Notification { method: String, params: Value },
    Response { id: Value, outcome: Result<Value, RpcError> },
}

#[derive(Debug)]
pub(crate) struct Request {
    pub id: Value,
    pub method: String,
    /// An object, empty if the client sent none.
    pub params: Value,
}

/// A message that is turned away before any method sees it.
#[derive(Debug)]
pub(crate) struct Refusal {
    /// Null if it has none that can be echoed.
    pub id: Value,
    pub error: Box<Error>,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::new(Value::Null, error)
    }
}

impl Refusal {
    pub fn new(id: Value, error: Error) -> Self {
        Self { id, error: Box::new(error) }
    }

    pub fn message(self) -> Value {
        response(self.id, Err(*self.error))
    }
}

pub(crate) fn response(id: Value, outcome: Result<Value>) -> Value {
    match outcome {
        Ok(result) => jsonrpc::result(id, result),
        Err(error) => jsonrpc::error(id, &error.to_rpc()),
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Value> {
    json::parse(bytes).map_err(|error| RpcError::new(code::PARSE_ERROR, format!("The message is {error}")).into())
}

impl Message {
    pub fn read(message: Value) -> Result<Self, Refusal> {
        let Value::Object(mut members) = message else {
            return Err(Error::invalid_request("A message must be a JSON object").into());
        };
        let id = members.remove("id");
        let echoed = id.clone().filter(jsonrpc::is_valid_id).unwrap_or_default();
        Self::classify(id, members).map_err(|error| Refusal::new(echoed, error))
    }

    fn classify(id: Option<Value>, mut members: Map<String, Value>) -> Result<Self> {
        if members.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return Err(Error::invalid_request("`jsonrpc` must be \"2.0\""));
        }
        let method = match members.remove("method") {
            Some(Value::String(method)) => method,
            Some(_) => return Err(Error::invalid_request("`method` must be a string")),
            None => return Self::response(id.unwrap_or_default(), members),
        };
        let params = members.remove("params").unwrap_or_else(|| Map::new().into());
        match id {
            // A notification is never answered, whatever its parameters.
            None => Ok(Self::Notification { method, params }),
            Some(id) if !jsonrpc::is_valid_id(&id) => {
                Err(Error::invalid_request("`id` must be a string or an integer"))
            }
            Some(id) if params.is_object() => Ok(Self::Request(Request { id, method, params })),
            // JSON-RPC allows an array, so that is a valid request with parameters that no MCP method takes.
            Some(_) if params.is_array() => Err(Error::invalid_params("`params` must be an object")),
            Some(_) => Err(Error::invalid_request("`params` must be an object")),
        }
    }

    fn response(id: Value, mut members: Map<String, Value>) -> Result<Self> {
        let outcome = match (members.remove("result"), members.remove("error").map(serde_json::from_value)) {
            (Some(result), None) => Ok(result),
            (None, Some(Ok(error))) => Err(error),
            _ => return Err(Error::invalid_request("A message needs one of `method`, `result` and a valid `error`")),
        };
        Ok(Self::Response { id, outcome })
    }
}

impl Request {
    pub fn meta(&self, key: &str) -> Option<&Value> {
        self.params.get("_meta")?.get(key)
    }

    /// Whether its body is of the modern era, well formed or not.
    pub fn looks_modern(&self) -> bool {
        self.method == "server/discover"
            || self.meta(meta::PROTOCOL_VERSION).is_some()
            || self.meta(meta::CLIENT_CAPABILITIES).is_some()
    }

    pub fn refuse(&self, error: Error) -> Refusal {
        Refusal::new(self.id.clone(), error)
    }
}

/// A required string parameter.
pub(crate) fn text<'a>(params: &'a Value, name: &str) -> Result<&'a str> {
    params[name].as_str().ok_or_else(|| Error::invalid_params(format!("`{name}` must be a string")))
}

/// Takes an optional object parameter.
pub(crate) fn take_object(params: &mut Value, name: &str) -> Result<Option<Map<String, Value>>> {
    match params.get_mut(name).map(Value::take) {
        None => Ok(None),
        Some(Value::Object(members)) => Ok(Some(members)),
        Some(_) => Err(Error::invalid_params(format!("`{name}` must be an object"))),
    }
}

/// A client's text in an error message: quoted, and cut short.
pub(crate) fn quote(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(200)])
}

/// Whether a value is longer than `limit` bytes as compact JSON. It is read no further than that.
pub(crate) fn exceeds(value: &impl Serialize, limit: usize) -> bool {
    struct Room(usize);
    impl io::Write for Room {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    serde_json::to_writer(Room(limit), value).is_err()
}
