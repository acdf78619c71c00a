//! From outcomes to HTTP responses: the status of each error, and JSON or an event stream.

use std::{io, time::Duration};

use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderMap, HeaderValue, StatusCode, header};
use mcpassay_protocol::{
    http::{Body, EVENT_STREAM, JSON, Response, empty_response, json_response, response},
    jsonrpc::code,
    sse::Event,
};
use serde_json::Value;

use super::Visit;
use crate::{
    Denial, Error, Gateway, StoreError,
    error::{BUSY, TOO_LARGE},
    message::{self, Refusal},
};

/// A quiet stream gets a comment this often, so that proxies keep it open and a vanished client is noticed.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A JSON-RPC error that is sent under an HTTP error status.
pub(super) struct Reply {
    status: StatusCode,
    refusal: Refusal,
}

impl Reply {
    pub fn refusal(status: StatusCode, text: impl Into<String>) -> Self {
        Self { status, refusal: Error::invalid_request(text).into() }
    }

    /// The same reply, to the request with this id.
    pub fn to(self, id: &Value) -> Self {
        Self { refusal: Refusal::new(id.clone(), *self.refusal.error), ..self }
    }

    /// Just the JSON-RPC error, for a stream whose status has been sent.
    pub fn message(self) -> Value {
        self.refusal.message()
    }

    pub fn render(self, gateway: &Gateway) -> Response {
        let extra = match (&*self.refusal.error, &gateway.config().authenticator) {
            (Error::Denied(denial), Some(authenticator)) => {
                authenticator.challenge(denial).map(|challenge| (header::WWW_AUTHENTICATE, challenge))
            }
            _ if self.status == StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, HeaderValue::from(1))),
            _ => None,
        };
        let mut response = json_response(self.status, &self.refusal.message());
        response.headers_mut().extend(extra);
        response
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        let otherwise = match *refusal.error {
            Error::Crashed(_) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        Self { status: own_status(&refusal.error, false).unwrap_or(otherwise), refusal }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<StoreError> for Reply {
    fn from(error: StoreError) -> Self {
        Error::from(error).into()
    }
}

/// The HTTP status that an error calls for wherever it arises.
fn own_status(error: &Error, is_modern: bool) -> Option<StatusCode> {
    match error {
        Error::Denied(Denial::Unauthenticated) => Some(StatusCode::UNAUTHORIZED),
        Error::Denied(_) => Some(StatusCode::FORBIDDEN),
        Error::Rpc(error) => match error.code {
            BUSY => Some(StatusCode::TOO_MANY_REQUESTS),
            TOO_LARGE => Some(StatusCode::PAYLOAD_TOO_LARGE),
            code::METHOD_NOT_FOUND if is_modern => Some(StatusCode::NOT_FOUND),
            code::MISSING_CLIENT_CAPABILITY if is_modern => Some(StatusCode::BAD_REQUEST),
            _ => None,
        },
        Error::Failed(_) | Error::Crashed(_) => None,
    }
}

/// A method's outcome as the response to send under 200, or as a reply with a status of its own.
pub(super) fn settle(id: Value, outcome: crate::Result<Value>, is_modern: bool) -> Result<Value, Reply> {
    match (outcome.as_ref().err().and_then(|error| own_status(error, is_modern)), outcome) {
        (Some(status), Err(error)) => Err(Reply { status, refusal: Refusal::new(id, error) }),
        (_, outcome) => Ok(message::response(id, outcome)),
    }
}

/// A response that nothing came before, in the form that the client or the host prefers.
pub(super) fn lone(visit: &Visit, message: &Value) -> Response {
    if prefers_sse(visit) {
        return event_response(Body::Full(event(message).encode()));
    }
    json_response(StatusCode::OK, message)
}

pub(super) fn prefers_sse(visit: &Visit) -> bool {
    let named = |(range, _): (&str, _)| [JSON, EVENT_STREAM].into_iter().find(|it| it.eq_ignore_ascii_case(range));
    let first = media_ranges(visit.headers()).find_map(named);
    visit.gateway.config().prefer_sse || first == Some(EVENT_STREAM)
}

/// Whether `Accept` allows a media type: its most specific range decides. With no such header, anything goes.
pub(super) fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let specificity = |range: &str| match range.strip_suffix('*') {
        Some("*/") => Some(0),
        Some(family) => media_type.get(..family.len())?.eq_ignore_ascii_case(family).then_some(1),
        None => range.eq_ignore_ascii_case(media_type).then_some(2),
    };
    let best = media_ranges(headers).filter_map(|(range, is_wanted)| Some((specificity(range)?, is_wanted))).max();
    best.map_or(!headers.contains_key(header::ACCEPT), |(_, is_wanted)| is_wanted)
}

/// Each range of `Accept`, and whether its quality is above zero.
fn media_ranges(headers: &HeaderMap) -> impl Iterator<Item = (&str, bool)> {
    let is_zero =
        |parameter: &str| matches!(parameter.split_once('='), Some(("q" | "Q", quality)) if quality.parse() == Ok(0.0));
    let values = headers.get_all(header::ACCEPT).into_iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|value| value.split(',')).map(move |range| {
        let mut parts = range.split(';').map(str::trim);
        (parts.next().unwrap_or_default(), !parts.any(is_zero))
    })
}

pub(super) fn event(message: &Value) -> Event {
    Event::message(serde_json::to_vec(message).expect("a JSON value serializes"))
}

/// An event stream of already encoded events.
pub(super) fn events(events: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let kept_alive = stream::unfold(Box::pin(events), |mut events| async move {
        let next = tokio::time::timeout(KEEP_ALIVE, events.next()).await.unwrap_or(Some(Bytes::from_static(b":\n\n")));
        Some((io::Result::Ok(next?), events))
    });
    event_response(Body::stream(kept_alive.fuse()))
}

fn event_response(body: Body) -> Response {
    let mut response = response(StatusCode::OK, EVENT_STREAM, body);
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    response
}

pub(super) fn accepted() -> Response {
    empty_response(StatusCode::ACCEPTED)
}

pub(super) fn allowing(status: StatusCode, methods: &'static str) -> Response {
    let mut response = empty_response(status);
    response.headers_mut().insert(header::ALLOW, HeaderValue::from_static(methods));
    response
}
