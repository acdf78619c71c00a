//! Which web pages may call the gateway, and the CORS headers that let them read its answers.

use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use mcpassay_protocol::http::Request;
use url::{Host, Url};

use super::reply::Reply;
use crate::{builder::Config, error::consult};

/// Refuses a foreign `Origin`, which is what stops DNS rebinding. Otherwise gives the headers to add to the response.
pub(super) fn check(config: &Config, request: &Request) -> Result<HeaderMap, Reply> {
    let is_allowed = |origin: &str| match &config.origins {
        Some(rule) => consult(|| rule(origin)).unwrap_or(false),
        None => is_loopback(origin),
    };
    if !request.headers().get_all(header::ORIGIN).iter().all(|origin| origin.to_str().is_ok_and(is_allowed)) {
        return Err(Reply::refusal(StatusCode::FORBIDDEN, "This origin is not allowed"));
    }
    let origin = request.headers().get(header::ORIGIN).filter(|_| config.cors);
    Ok(origin.map(|origin| cors(origin, request)).unwrap_or_default())
}

fn is_loopback(origin: &str) -> bool {
    let is_bare =
        |url: &Url| matches!(url.scheme(), "http" | "https") && url.username().is_empty() && url.path() == "/";
    Url::parse(origin).ok().filter(is_bare).is_some_and(|url| match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}

fn cors(origin: &HeaderValue, request: &Request) -> HeaderMap {
    let text = HeaderValue::from_static;
    let mut headers = HeaderMap::new();
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    headers.insert(header::VARY, text("Origin"));
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, text("mcp-session-id, www-authenticate, retry-after"));
    if request.method() == Method::OPTIONS {
        headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, text("GET, POST, DELETE"));
        headers.insert(header::ACCESS_CONTROL_MAX_AGE, text("86400"));
        if let Some(requested) = request.headers().get(header::ACCESS_CONTROL_REQUEST_HEADERS) {
            headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, requested.clone());
        }
    }
    headers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_hosts_are_loopback() {
        for origin in ["http://localhost", "https://LOCALHOST:8443", "http://127.0.0.1:3000", "http://[::1]:1"] {
            assert!(is_loopback(origin), "{origin}");
        }
        for origin in ["null", "", "http://localhost.invalid", "http://127.0.0.1.invalid", "http://localhost@a.invalid"]
        {
            assert!(!is_loopback(origin), "{origin}");
        }
    }
}
