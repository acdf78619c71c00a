//! HTTP as a function from a request to a response.
//!
//! A gateway, the network, a fault layer and a recorder are all a [`Handler`], so they stack in any order.

use std::{
    fmt, io,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use bytes::{Bytes, BytesMut};
use futures_util::{FutureExt, Stream, StreamExt, future::BoxFuture, stream::BoxStream};
use http::{
    HeaderMap, HeaderValue, StatusCode,
    header::{ACCEPT_ENCODING, CONTENT_TYPE, USER_AGENT},
};
use http_body::{Frame, SizeHint};

pub const JSON: &str = "application/json";
pub const EVENT_STREAM: &str = "text/event-stream";
/// The `Accept` value of every POST to an MCP endpoint.
pub const ACCEPT_BOTH: &str = "application/json, text/event-stream";

/// Its URI is absolute on the way out of a client, and may be just a path on the way into a server.
pub type Request = http::Request<Bytes>;
pub type Response = http::Response<Body>;

/// Answers requests. An error stands for a connection that failed or closed without a response.
#[derive(Clone)]
pub struct Handler(Arc<dyn Fn(Request) -> BoxFuture<'static, io::Result<Response>> + Send + Sync>);

impl Handler {
    pub fn new<F>(answer: impl Fn(Request) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Response>> + Send + 'static,
    {
        Self(Arc::new(move |request| answer(request).boxed()))
    }

    pub fn call(&self, request: Request) -> BoxFuture<'static, io::Result<Response>> {
        (self.0)(request)
    }
}

impl fmt::Debug for Handler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handler")
    }
}

/// A response body, read as a [`Stream`] of chunks. Dropping it closes the connection.
pub enum Body {
    Full(Bytes),
    Stream(BoxStream<'static, io::Result<Bytes>>),
}

impl Body {
    pub const fn empty() -> Self {
        Self::Full(Bytes::new())
    }

    pub fn stream(chunks: impl Stream<Item = io::Result<Bytes>> + Send + 'static) -> Self {
        Self::Stream(chunks.boxed())
    }

    /// The whole body; past `limit` bytes, an error of kind [`io::ErrorKind::FileTooLarge`].
    pub async fn read(mut self, limit: usize) -> io::Result<Bytes> {
        let mut whole = BytesMut::new();
        while let Some(chunk) = self.next().await.transpose()? {
            if whole.len() + chunk.len() > limit {
                return Err(io::Error::new(io::ErrorKind::FileTooLarge, crate::lines::TooLong(limit)));
            }
            whole.extend_from_slice(&chunk);
        }
        Ok(whole.freeze())
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(bytes) => bytes.fmt(f),
            Self::Stream(_) => f.write_str("Stream"),
        }
    }
}

impl Stream for Body {
    type Item = io::Result<Bytes>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        match self.get_mut() {
            Self::Full(bytes) => Poll::Ready((!bytes.is_empty()).then(|| Ok(std::mem::take(bytes)))),
            Self::Stream(chunks) => chunks.poll_next_unpin(context),
        }
    }
}

impl http_body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.poll_next(context).map_ok(Frame::data)
    }

    fn is_end_stream(&self) -> bool {
        matches!(self, Self::Full(bytes) if bytes.is_empty())
    }

    fn size_hint(&self) -> SizeHint {
        match self {
            Self::Full(bytes) => SizeHint::with_exact(bytes.len() as u64),
            Self::Stream(_) => SizeHint::default(),
        }
    }
}

pub fn response(status: StatusCode, content_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

pub fn empty_response(status: StatusCode) -> Response {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
}

pub fn json_response(status: StatusCode, body: &serde_json::Value) -> Response {
    let body = serde_json::to_vec(body).expect("a JSON value serializes");
    response(status, JSON, Body::Full(body.into()))
}

/// Adds what every request of ours says, unless it already does. Without `Accept-Encoding` a server may compress as it
/// likes (RFC 9110, section 12.5.3), and many firewalls refuse a request without `User-Agent`.
pub fn introduce_client(headers: &mut HeaderMap) {
    headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static("identity"));
    headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(concat!("mcpassay/", env!("CARGO_PKG_VERSION"))));
}

/// A header's first value, if it is ASCII text.
pub fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Whether `Content-Type` is `media_type`, in any case and with any parameters.
pub fn has_media_type(headers: &HeaderMap, media_type: &str) -> bool {
    let found = headers.get(CONTENT_TYPE).and_then(|value| value.as_bytes().split(|byte| *byte == b';').next());
    found.is_some_and(|found| found.trim_ascii().eq_ignore_ascii_case(media_type.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_media_type_is_found_under_any_parameters() {
        let is_json = |value: &str| {
            has_media_type(
                &[(CONTENT_TYPE, HeaderValue::from_bytes(value.as_bytes()).unwrap())].into_iter().collect(),
                JSON,
            )
        };
        assert_eq!(["Application/JSON ; title=\"é\"", "application/json-seq"].map(is_json), [true, false]);
    }
}
