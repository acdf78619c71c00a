//! The responses that OAuth endpoints have in common.

use http::{HeaderValue, Method, StatusCode};
use mcpassay_protocol::{
    http::{Request, Response, empty_response, json_response},
    oauth::{dpop::NONCE_HEADER, jwt::Invalid},
};
use serde_json::{Value, json};
use url::Url;

use super::keys::KeysError;

/// An OAuth error. Its description is static, so no caller's text is ever reflected.
#[derive(Debug)]
pub(super) struct Failure {
    pub code: &'static str,
    pub description: &'static str,
    nonce: Option<String>,
}

impl Failure {
    pub const UNAVAILABLE: Self = Self::new("temporarily_unavailable", "the issuer's keys cannot be fetched");

    pub const fn new(code: &'static str, description: &'static str) -> Self {
        Self { code, description, nonce: None }
    }

    /// A token that did not verify is a failure with `code`, unless the fault is not the caller's.
    pub fn of_token(code: &'static str, error: impl Into<KeysError>) -> Self {
        match error.into() {
            KeysError::Invalid(Invalid(reason)) => Self::new(code, reason),
            KeysError::Unavailable => Self::UNAVAILABLE,
        }
    }

    pub fn with_nonce(self, nonce: String) -> Self {
        Self { nonce: Some(nonce), ..self }
    }

    pub fn response(&self, status: StatusCode) -> Response {
        let status = if self.code == Self::UNAVAILABLE.code { StatusCode::SERVICE_UNAVAILABLE } else { status };
        let response = private(status, &json!({ "error": self.code, "error_description": self.description }));
        with_headers(response, self.nonce.as_deref().map(|nonce| (NONCE_HEADER, nonce)))
    }
}

/// Adds headers whose values are our own, and so known to be valid.
pub(super) fn with_headers<'a>(
    mut response: Response,
    headers: impl IntoIterator<Item = (&'static str, &'a str)>,
) -> Response {
    for (name, value) in headers {
        response.headers_mut().append(name, HeaderValue::from_str(value).expect("our header values are ASCII"));
    }
    response
}

/// JSON that no cache may keep.
pub(super) fn private(status: StatusCode, body: &Value) -> Response {
    with_headers(json_response(status, body), [("cache-control", "no-store")])
}

pub(super) fn redirect(status: StatusCode, to: &Url) -> Response {
    with_headers(empty_response(status), [("location", to.as_str()), ("cache-control", "no-store")])
}

/// Answers a request for a public document.
pub(super) fn document(request: &Request, body: &Value) -> Response {
    let found = || with_headers(json_response(StatusCode::OK, body), [("cache-control", "public, max-age=3600")]);
    for_any_origin(other_method(request, &Method::GET).unwrap_or_else(found))
}

/// The answer to a preflight, or to any other method than `allowed`.
pub(super) fn other_method(request: &Request, allowed: &Method) -> Option<Response> {
    let preflight =
        [("access-control-allow-methods", allowed.as_str()), ("access-control-allow-headers", "*, authorization")];
    match request.method() {
        method if method == allowed => None,
        &Method::OPTIONS => Some(with_headers(empty_response(StatusCode::NO_CONTENT), preflight)),
        _ => Some(with_headers(empty_response(StatusCode::METHOD_NOT_ALLOWED), [("allow", allowed.as_str())])),
    }
}

/// Lets clients that run in a browser read an endpoint that uses no cookies.
pub(super) fn for_any_origin(response: Response) -> Response {
    with_headers(response, [("access-control-allow-origin", "*"), ("access-control-expose-headers", NONCE_HEADER)])
}
