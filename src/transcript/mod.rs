//! What crossed the wire: raw bytes, and what they parse to. Nothing here is repaired.

mod allowance;
mod body;
mod conversation;
mod evidence;
pub mod history;
mod interference;
pub mod router;
mod symptom;

use std::time::Duration;

pub use allowance::Allowance;
pub use body::BodyReader;
use bytes::Bytes;
pub use conversation::{Conversation, Tool};
pub use evidence::brief;
use http::{HeaderMap, Method, StatusCode};
use mcpassay_protocol::{
    http::header,
    json::{self, JsonError, member},
    jsonrpc::{self, Kind},
    sse,
};
use serde_json::Value;
pub use symptom::{Symptom, SymptomKind};

use crate::results::Transport;

/// One thing that the client sent, and everything that came back for it.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub transport: Transport,
    /// The HTTP request's line and headers. Credentials are added later, and are not here.
    pub request_head: Option<RequestHead>,
    /// The request's body or line. With no `request_head` either, the server spoke unasked.
    pub sent: Option<Frame>,
    pub response_head: Option<ResponseHead>,
    /// Each body, line or SSE `message` that came back.
    pub frames: Vec<Frame>,
    /// Every SSE event that came back, with or without a message.
    pub events: Vec<sse::Event>,
    /// If the server closed the stream before its response: how many events it had sent. Any more came by resuming.
    pub cut_after: Option<usize>,
    /// Earlier segments of this stream were handed over on their own.
    pub is_sequel: bool,
    pub end: End,
    /// The id of the case that sent it.
    pub case: Option<&'static str>,
}

#[derive(Clone, Debug)]
pub struct RequestHead {
    pub verb: Method,
    /// The path and query, or the whole URL of another origin.
    pub target: String,
    pub headers: HeaderMap,
}

#[derive(Clone, Debug)]
pub struct ResponseHead {
    pub status: StatusCode,
    pub headers: HeaderMap,
}

/// Bytes that stand where one JSON-RPC message, or one batch, belongs.
#[derive(Clone, Debug)]
pub struct Frame {
    pub bytes: Bytes,
    pub json: Result<Value, JsonError>,
    /// On a shared channel, it may belong to another request than this exchange's.
    pub guessed: bool,
    /// What it is, if it is one call with a sound envelope. Nearly every rule asks.
    call: Option<Kind>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    /// The body ended, the answer came, or a later request proved that none will.
    Complete,
    /// We stopped listening.
    Open,
    /// The stream ended inside an event, which clients discard.
    MidEvent,
    TimedOut(Duration),
    /// The connection or the process was lost, for this reason.
    Closed(String),
    /// This limit of the harness was passed.
    Limit(String),
}

impl Frame {
    pub fn parse(bytes: Bytes) -> Self {
        Self::new(json::parse(&bytes), bytes)
    }

    pub fn of(message: Value) -> Self {
        let bytes = serde_json::to_vec(&message).expect("a JSON value serializes");
        Self::new(Ok(message), bytes.into())
    }

    fn new(json: Result<Value, JsonError>, bytes: Bytes) -> Self {
        let call = json.as_ref().ok().filter(|message| is_sound_call(message)).map(jsonrpc::kind);
        Self { bytes, json, guessed: false, call }
    }

    /// The one message, or those of a batch.
    pub fn messages(&self) -> &[Value] {
        match &self.json {
            Ok(Value::Array(batch)) => batch,
            Ok(message) => std::slice::from_ref(message),
            Err(_) => &[],
        }
    }
}

/// Whether `message` is a request or notification that JSON-RPC and MCP both accept as an envelope.
pub fn is_sound_call(message: &Value) -> bool {
    matches!(jsonrpc::kind(message), Kind::Request | Kind::Notification)
        && member(message, "jsonrpc").is_some_and(|version| version == "2.0")
        && jsonrpc::method(message).is_some()
        && member(message, "id").is_none_or(jsonrpc::is_valid_id)
        && member(message, "params").is_none_or(Value::is_object)
}

impl Exchange {
    pub fn new(transport: Transport, request_head: Option<RequestHead>, sent: Option<Frame>) -> Self {
        let (response_head, frames, events, cut_after, is_sequel, case) = Default::default();
        Self {
            transport,
            request_head,
            sent,
            response_head,
            frames,
            events,
            cut_after,
            is_sequel,
            end: End::Open,
            case,
        }
    }

    /// Something that the server wrote on a shared channel, and that belongs to no open request.
    pub fn unsolicited(transport: Transport, frame: Frame) -> Self {
        Self { frames: vec![frame], end: End::Complete, ..Self::new(transport, None, None) }
    }

    /// Cuts off what has come so far, so that a long stream is judged in pieces and memory stays flat.
    pub fn take_segment(&mut self) -> Self {
        let (frames, events) = (std::mem::take(&mut self.frames), std::mem::take(&mut self.events));
        let is_sequel = std::mem::replace(&mut self.is_sequel, true);
        Self { frames, events, is_sequel, ..self.clone() }
    }

    /// About how much memory the answer takes.
    pub fn footprint(&self) -> usize {
        self.frames.iter().map(|frame| json::footprint(&frame.bytes)).sum()
    }

    /// The JSON that was sent, however malformed as a message.
    pub fn sent_json(&self) -> Option<&Value> {
        self.sent.as_ref()?.json.as_ref().ok()
    }

    /// The request, if one with a sound envelope was sent.
    pub fn request(&self) -> Option<&Value> {
        self.sent_call(Kind::Request)
    }

    /// The notification, if one with a sound envelope was sent.
    pub fn notification(&self) -> Option<&Value> {
        self.sent_call(Kind::Notification)
    }

    fn sent_call(&self, kind: Kind) -> Option<&Value> {
        self.sent.as_ref().filter(|sent| sent.call == Some(kind))?.json.as_ref().ok()
    }

    /// The method that was sent.
    pub fn method(&self) -> Option<&str> {
        jsonrpc::method(self.sent_json()?)
    }

    pub fn verb(&self) -> Option<&Method> {
        self.request_head.as_ref().map(|head| &head.verb)
    }

    pub fn request_header(&self, name: &str) -> Option<&str> {
        header(&self.request_head.as_ref()?.headers, name)
    }

    pub fn status(&self) -> Option<u16> {
        self.response_head.as_ref().map(|head| head.status.as_u16())
    }

    pub fn response_header(&self, name: &str) -> Option<&str> {
        header(&self.response_head.as_ref()?.headers, name)
    }

    pub fn has_response_header(&self, name: &str) -> bool {
        self.response_head.as_ref().is_some_and(|head| head.headers.contains_key(name))
    }

    pub fn has_media_type(&self, media_type: &str) -> bool {
        self.response_head
            .as_ref()
            .is_some_and(|head| mcpassay_protocol::http::has_media_type(&head.headers, media_type))
    }

    /// The frames that are meant as MCP. The body of an HTTP error may be anything, unless it says `jsonrpc`.
    pub fn protocol_frames(&self) -> impl Iterator<Item = &Frame> {
        let is_http_error = self.status().is_some_and(|status| status >= 300);
        let says_jsonrpc =
            |frame: &Frame| frame.messages().first().is_some_and(|first| member(first, "jsonrpc").is_some());
        self.frames.iter().filter(move |frame| !is_http_error || says_jsonrpc(frame))
    }

    /// Every message that came back, in order.
    pub fn messages(&self) -> impl Iterator<Item = &Value> {
        self.protocol_frames().flat_map(Frame::messages)
    }

    /// The server's notifications and requests with this method.
    pub fn calls<'a>(&'a self, method: &'a str) -> impl Iterator<Item = &'a Value> {
        self.messages().filter(move |message| jsonrpc::method(message) == Some(method))
    }

    pub fn responses(&self) -> impl Iterator<Item = &Value> {
        self.messages().filter(|message| jsonrpc::kind(message) == Kind::Response)
    }

    /// The response with the request's id, or else the first: a wrong id is one rule's finding, not every case's.
    pub fn response(&self) -> Option<&Value> {
        let is_matching = |response: &Value| {
            let id = self.sent_json().and_then(|message| message.get("id"));
            id.is_some_and(|id| jsonrpc::same_id(id, &response["id"]))
        };
        self.responses().reduce(|best, next| if !is_matching(best) && is_matching(next) { next } else { best })
    }

    pub fn result(&self) -> Option<&Value> {
        member(self.response()?, "result").filter(|result| !result.is_null())
    }

    pub fn error(&self) -> Option<&Value> {
        member(self.response()?, "error").filter(|error| !error.is_null())
    }

    pub fn error_code(&self) -> Option<i64> {
        self.error().and(self.response()).and_then(jsonrpc::error_code)
    }

    /// The result, unless it asks for input, is a task or reports a tool's error.
    pub fn success(&self) -> Option<&Value> {
        self.result().filter(|result| {
            !matches!(member(result, "resultType").and_then(Value::as_str), Some("input_required" | "task"))
                && member(result, "isError") != Some(&Value::Bool(true))
                && !(member(result, "task").is_some() && self.method() == Some("tools/call"))
        })
    }

    /// Whether the server may be down: no answer came, or an HTTP status from 500 up.
    pub fn is_troubled(&self) -> bool {
        matches!(self.end, End::TimedOut(_) | End::Closed(_) | End::Limit(_))
            || self.status().is_some_and(|status| status >= 500)
    }
}
