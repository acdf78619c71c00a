//! The requests that all steps make, each within the target's boundary and within limits.

use std::{fmt::Display, io, sync::Mutex, time::Duration};

use bytes::Bytes;
use http::StatusCode;
use mcpassay_protocol::{
    http::{EVENT_STREAM, Handler, Request, has_media_type, header},
    oauth::{boundary::Boundary, metadata::on_origin, request},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Error;

const MAX_BYTES: usize = 256 << 10;
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;

/// The steps of authorization for one MCP endpoint: [`discover`](Self::discover), [`register`](Self::register),
/// [`obtain`](Self::obtain) (or [`authorize`](Self::authorize) and [`exchange`](Self::exchange)), and
/// [`refresh`](Self::refresh).
#[derive(Debug)]
pub struct Flow {
    pub(super) endpoint: Url,
    boundary: Boundary,
    http: Handler,
    /// The token endpoint that last gave a DPoP nonce, and that nonce.
    pub(super) nonce: Mutex<Option<(Url, String)>>,
}

/// A response that has been read to its end.
pub(super) struct Answer {
    pub url: Url,
    pub head: http::response::Parts,
    body: Bytes,
}

impl Flow {
    /// Every URL is judged as written before `http` gets it. To have the addresses behind names judged too, make
    /// `http` with [`network::guarded`](crate::network::guarded). It must add no credentials of its own.
    pub fn new(endpoint: Url, http: Handler) -> Self {
        Self { boundary: Boundary::around(&endpoint), endpoint, http, nonce: Mutex::default() }
    }

    pub fn endpoint(&self) -> &Url {
        &self.endpoint
    }

    pub(super) fn permit(&self, url: &Url) -> Result<(), Error> {
        self.boundary.check(url).map_err(|reason| Error::Refused { url: shown(url), reason })
    }

    /// Sends the request that `build` makes for `url`, and follows no redirect.
    pub(super) async fn send(
        &self,
        url: &Url,
        build: impl FnOnce(&Url) -> io::Result<Request>,
    ) -> Result<Answer, Error> {
        self.permit(url)?;
        let request = build(url);
        let exchange = async {
            let (head, body) = self.http.call(request?).await?.into_parts();
            // An MCP endpoint may keep its stream open.
            let is_stream = has_media_type(&head.headers, EVENT_STREAM);
            let body = if is_stream { Bytes::new() } else { body.read(MAX_BYTES).await? };
            io::Result::Ok(Answer { url: url.clone(), head, body })
        };
        let answer = tokio::time::timeout(TIMEOUT, exchange).await.unwrap_or(Err(io::ErrorKind::TimedOut.into()));
        answer.map_err(|error| Error::Unreachable { url: shown(url), reason: error.to_string() })
    }

    /// GETs `url` without credentials, following redirects until `is_final` says that one has arrived.
    pub(super) async fn follow(&self, url: &Url, is_final: impl Fn(&Url) -> bool) -> Result<Answer, Error> {
        let mut next = url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let answer = self.send(&next, request::get).await?;
            match answer.location() {
                Some(location) if !is_final(&location) => next = location,
                _ => return Ok(answer),
            }
        }
        Err(Error::Malformed { url: shown(url), reason: format!("more than {MAX_REDIRECTS} redirects") })
    }
}

impl Answer {
    pub fn status(&self) -> StatusCode {
        self.head.status
    }

    pub fn location(&self) -> Option<Url> {
        let location = header(&self.head.headers, "location").filter(|_| self.status().is_redirection())?;
        self.url.join(location).ok()
    }

    /// The body, or null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }

    pub fn malformed(&self, reason: impl Display) -> Error {
        Error::Malformed { url: shown(&self.url), reason: reason.to_string() }
    }

    /// The body of a success that may hold credentials, or else the OAuth error without `secrets` in it.
    pub fn outcome<T: DeserializeOwned>(&self, expected: &str, secrets: &[&str]) -> Result<T, Error> {
        let body = self.json();
        let text = |name| {
            let redact = |text: String, secret: &&str| text.replace(secret, "[redacted]");
            body[name].as_str().map(|text| secrets.iter().filter(|it| !it.is_empty()).fold(text.to_owned(), redact))
        };
        match text("error") {
            Some(code) => Err(Error::Denied { code, description: text("error_description").unwrap_or_default() }),
            None if !self.status().is_success() => Err(Error::Status { url: shown(&self.url), status: self.status() }),
            // The parser's own message would quote the body.
            None => T::deserialize(&body).map_err(|_| self.malformed(format_args!("it is not {expected}"))),
        }
    }
}

/// A URL for a message: its query and user information may be secret.
pub(super) fn shown(url: &Url) -> String {
    on_origin(url, url.path()).into()
}
