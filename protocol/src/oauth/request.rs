//! The requests that go to metadata and token endpoints.

use std::io;

use base64::{Engine, prelude::BASE64_STANDARD};
use http::{
    HeaderMap, HeaderValue, Method,
    header::{ACCEPT, CONTENT_TYPE},
};
use percent_encoding::percent_decode_str;
use url::{Url, form_urlencoded::byte_serialize};

use super::Secret;
use crate::http::{JSON, Request, header, introduce_client};

/// Fails for a URL that HTTP cannot carry.
pub fn get(url: &Url) -> io::Result<Request> {
    let request = http::Request::get(url.as_str()).header(ACCEPT, JSON).body(bytes::Bytes::new());
    let mut request = request.map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
    introduce_client(request.headers_mut());
    Ok(request)
}

pub fn post(url: &Url, content_type: &'static str, body: String) -> io::Result<Request> {
    let mut request = get(url)?.map(|_| body.into());
    *request.method_mut() = Method::POST;
    request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    Ok(request)
}

/// The `Authorization` value of `client_secret_basic`, whose two parts are form-encoded (RFC 6749 section 2.3.1).
pub fn basic(client_id: &str, secret: &Secret) -> HeaderValue {
    let pair = [client_id, secret.expose()].map(|part| byte_serialize(part.as_bytes()).collect::<String>()).join(":");
    let mut value = HeaderValue::try_from(format!("Basic {}", BASE64_STANDARD.encode(pair))).expect("base64 is ASCII");
    value.set_sensitive(true);
    value
}

/// The client id and secret that [`basic`] wrote.
pub fn read_basic(headers: &HeaderMap) -> Option<(String, String)> {
    let pair = String::from_utf8(BASE64_STANDARD.decode(credential(headers, "Basic")?).ok()?).ok()?;
    let decode = |part: &str| Some(percent_decode_str(&part.replace('+', " ")).decode_utf8().ok()?.into_owned());
    let (id, secret) = pair.split_once(':')?;
    decode(id).zip(decode(secret))
}

/// What follows `scheme` in the `Authorization` header.
pub fn credential<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let value = header(headers, "authorization")?;
    let (found, credential) = value.split_once(' ').unwrap_or((value, ""));
    found.eq_ignore_ascii_case(scheme).then(|| credential.trim())
}
