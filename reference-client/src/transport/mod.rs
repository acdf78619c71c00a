//! The three transports. Each sends a message and says where its answer will come from.

mod events;
mod http_sse;
mod stdio;
mod streamable;
mod web;

use bytes::Bytes;
use futures_util::stream::BoxStream;
use http::HeaderMap;
pub(crate) use http_sse::HttpSse;
use mcpassay_protocol::http::Handler;
use serde_json::Value;
pub(crate) use stdio::Stdio;
pub use stdio::{Launcher, Pipes};
pub(crate) use streamable::Streamable;
use url::Url;
pub(crate) use web::request_headers;

use crate::Error;

/// How to reach a server.
#[derive(Clone)]
pub enum Server {
    /// Streamable HTTP, or HTTP+SSE if that is all the URL serves.
    Http {
        url: Url,
        handler: Handler,
    },
    /// HTTP+SSE, the transport of 2024-11-05.
    HttpSse {
        url: Url,
        handler: Handler,
    },
    Stdio(Launcher),
}

impl Server {
    /// Servers with the same key are taken to be of the same era.
    pub(crate) fn era_key(&self) -> String {
        match self {
            Self::Http { url, .. } => format!("http {}", url.origin().ascii_serialization()),
            Self::HttpSse { url, .. } => format!("sse {}", url.origin().ascii_serialization()),
            Self::Stdio(launcher) => format!("stdio {}", launcher.identity),
        }
    }
}

/// The server's messages, as JSON text. An error is the last item.
pub(crate) type Messages = BoxStream<'static, Result<Bytes, Error>>;

/// What came straight back from sending a message.
pub(crate) enum Reply {
    /// Any answer will come on the stream that all messages share.
    Shared,
    Json(Value),
    Stream(Messages),
}

pub(crate) enum Transport {
    Streamable(Streamable),
    HttpSse(HttpSse),
    Stdio(Stdio),
}

impl Transport {
    pub async fn send(&self, message: &Value, headers: HeaderMap) -> Result<Reply, Error> {
        match self {
            Self::Streamable(http) => http.send(message, headers).await,
            Self::HttpSse(sse) => sse.send(message, headers).await.map(|()| Reply::Shared),
            Self::Stdio(stdio) => stdio.send(message).await.map(|()| Reply::Shared),
        }
    }

    pub fn streamable(&self) -> Option<&Streamable> {
        match self {
            Self::Streamable(http) => Some(http),
            _ => None,
        }
    }

    /// Tells the server that the client is leaving. HTTP+SSE does that by dropping its stream.
    pub async fn close(&self) {
        match self {
            Self::Streamable(http) => http.end_session().await,
            Self::HttpSse(_) => {}
            Self::Stdio(stdio) => stdio.close().await,
        }
    }
}
