//! What the two HTTP transports share: headers, requests and refusals.

use bytes::Bytes;
use http::{
    HeaderMap, HeaderName, HeaderValue, Method,
    header::{ACCEPT, CONTENT_TYPE},
};
use mcpassay_protocol::{
    headers,
    http::{ACCEPT_BOTH, Body, EVENT_STREAM, Handler, JSON, Request, Response, has_media_type, introduce_client},
    json,
};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{Error, Host, limits};

/// The protocol gives these their values, in every era.
const PROTECTED: [&str; 5] =
    [headers::PROTOCOL_VERSION, headers::METHOD, headers::NAME, headers::SESSION_ID, headers::LAST_EVENT_ID];

/// The caller's headers, but for those that the protocol owns, and then the `mirrored` ones.
pub fn request_headers(
    mut chosen: HeaderMap,
    mirrored: &[(String, String)],
    host: &dyn Host,
) -> Result<HeaderMap, Error> {
    for name in PROTECTED.into_iter().chain(mirrored.iter().map(|(name, _)| name.as_str())) {
        if chosen.remove(name).is_some() {
            host.warn(&format!("the header `{name}` is left out, as the protocol sets it"));
        }
    }
    for (name, value) in mirrored {
        // Some proxies drop a header that has no value.
        let value = if value.is_empty() { HeaderValue::try_from(headers::wrap("")) } else { value.parse() };
        let (Ok(parsed), Ok(value)) = (HeaderName::try_from(name), value) else {
            return Err(Error::UnusableTool("one of its headers cannot be written".into()));
        };
        chosen.try_insert(parsed, value).map_err(|_| Error::UnusableTool("it has too many headers".into()))?;
    }
    Ok(chosen)
}

/// A URL and the way to it. Redirects are never followed.
#[derive(Clone)]
pub struct Endpoint {
    pub url: Url,
    pub handler: Handler,
}

impl Endpoint {
    pub async fn post(&self, message: &Value, mut headers: HeaderMap) -> Result<Response, Error> {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        headers.insert(ACCEPT, HeaderValue::from_static(ACCEPT_BOTH));
        self.call(Method::POST, headers, message.to_string().into()).await
    }

    pub async fn get_events(&self, mut headers: HeaderMap) -> Result<Body, Error> {
        headers.insert(ACCEPT, HeaderValue::from_static(EVENT_STREAM));
        let response = self.call(Method::GET, headers, Bytes::new()).await?;
        if !has_media_type(response.headers(), EVENT_STREAM) {
            return Err(Error::invalid("GET did not open an event stream"));
        }
        Ok(response.into_body())
    }

    /// Any status but success is an error.
    pub async fn call(&self, method: Method, headers: HeaderMap, body: Bytes) -> Result<Response, Error> {
        let mut request = Request::new(body);
        *request.method_mut() = method;
        *request.uri_mut() = self.url.as_str().parse().map_err(std::io::Error::other)?;
        *request.headers_mut() = headers;
        introduce_client(request.headers_mut());
        let response = self.handler.call(request).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = read_json(response).await.unwrap_or_default();
        Err(Error::Status { status, error: Deserialize::deserialize(&body["error"]).ok() })
    }
}

pub async fn read_json(response: Response) -> Result<Value, Error> {
    let body = response.into_body().read(limits::MESSAGE_BYTES).await?;
    json::parse(&body).map_err(|error| Error::invalid(format!("the body is {error}")))
}
