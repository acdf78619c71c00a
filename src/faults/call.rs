//! What a layer sees of a request, and what it can answer in the peer's place.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, request::Parts};
use mcpassay_protocol::{
    http::{Request, Response, header},
    json,
    jsonrpc::{self, RpcError},
    meta,
};
use serde_json::{Value, json};

use crate::probe::{remove_at, set_at};

/// One HTTP request, or one line on stdio, which reads as a POST without headers.
#[derive(Clone, Debug)]
pub struct Call {
    pub head: Parts,
    /// Null if the body is not JSON. If a layer changes it, it replaces the body.
    pub message: Value,
    pub body: Bytes,
    /// The message before any layer edited it.
    pub original: Value,
    pub original_headers: HeaderMap,
}

pub enum Reply {
    /// A JSON-RPC message, with this status over HTTP.
    Message(u16, Value),
    /// An HTTP status without a body; nothing on stdio.
    Status(u16),
    /// A whole HTTP response; nothing on stdio.
    Http(Response),
    /// No answer, ever.
    Silence,
    /// The peer dies: no answer to this or any later request.
    Crash,
}

impl Call {
    pub(super) fn new(request: Request) -> Self {
        let (head, body) = request.into_parts();
        let message = json::parse(&body).unwrap_or_default();
        Self { original: message.clone(), original_headers: head.headers.clone(), head, message, body }
    }

    pub(super) fn of_line(line: Bytes) -> Self {
        let mut request = Request::new(line);
        *request.method_mut() = Method::POST;
        Self::new(request)
    }

    pub(super) fn edited_body(&self) -> Bytes {
        if self.message == self.original { self.body.clone() } else { self.message.to_string().into() }
    }

    /// The JSON-RPC method, or the empty string.
    pub fn method(&self) -> &str {
        jsonrpc::method(&self.message).unwrap_or_default()
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    pub fn id(&self) -> Value {
        self.message["id"].clone()
    }

    pub fn verb(&self) -> &Method {
        &self.head.method
    }

    pub fn path(&self) -> &str {
        self.head.uri.path()
    }

    /// Whether the body names its protocol version, as modern requests do.
    pub fn is_modern(&self) -> bool {
        meta::of_request(&self.message, meta::PROTOCOL_VERSION).is_some()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.head.headers, name)
    }

    /// Whether the gateway might refuse it for its headers. An oddity that answers by itself must leave those alone.
    pub fn has_doubtful_headers(&self) -> bool {
        let mut mirrored = mcpassay_protocol::headers::mirror(&self.message, &[]).into_iter();
        let is_http = !self.head.headers.is_empty();
        self.header("origin").is_some() || (is_http && mirrored.any(|(name, value)| self.header(&name) != Some(&value)))
    }

    /// A name or value that HTTP cannot carry is ignored.
    pub fn set_header(&mut self, name: &str, value: &str) {
        if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
            self.head.headers.insert(name, value);
        }
    }

    pub fn remove_header(&mut self, name: &str) {
        self.head.headers.remove(name);
    }

    pub fn set(&mut self, pointer: &str, value: impl Into<Value>) {
        set_at(&mut self.message, pointer, value.into());
    }

    pub fn remove(&mut self, pointer: &str) -> Option<Value> {
        remove_at(&mut self.message, pointer)
    }

    pub fn result(&self, result: Value) -> Reply {
        Reply::Message(200, self.response(result))
    }

    /// A response to this request. A modern one is complete and names a server, unless `result` says otherwise.
    pub fn response(&self, mut result: Value) -> Value {
        let server_info = format!("/_meta/{}", json::pointer_step(meta::SERVER_INFO));
        let defaults = [("/resultType", "complete".into()), (&server_info, json!({"name": "layer", "version": "1"}))];
        for (pointer, value) in defaults.into_iter().filter(|_| self.is_modern()) {
            if result.pointer(pointer).is_none() {
                set_at(&mut result, pointer, value);
            }
        }
        jsonrpc::result(self.id(), result)
    }

    pub fn error(&self, status: u16, code: i64) -> Reply {
        Reply::Message(status, jsonrpc::error(self.id(), &RpcError::new(code, "Refused")))
    }
}

pub(super) fn status(code: u16) -> StatusCode {
    StatusCode::from_u16(code).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}
