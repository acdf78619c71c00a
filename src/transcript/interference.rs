//! Signs that an answer is the work of a proxy, a rate limiter or an expiry, and so says nothing about the request.

use std::sync::LazyLock;

use mcpassay_protocol::{headers::SESSION_ID, jsonrpc::code};
use regex::Regex;

use super::Exchange;

/// What proxies that send no `Via` call themselves in `Server`.
const PROXIES: [&str; 6] = ["awselb", "cloudflare", "envoy", "nginx", "openresty", "tengine"];

impl Exchange {
    pub fn is_relayed(&self) -> bool {
        let server = self.response_header("server").unwrap_or_default().to_ascii_lowercase();
        self.has_response_header("via") || PROXIES.iter().any(|proxy| server.contains(proxy))
    }

    /// Whether a proxy could not reach the server, or its firewall would not let the request through.
    pub fn was_kept_from_server(&self) -> bool {
        let is_proxys = |status| matches!(status, 502..=504) || (status == 403 && self.is_relayed());
        self.response().is_none() && self.status().is_some_and(is_proxys)
    }

    /// The session that the request named, if the answer says that it is gone.
    pub fn ended_session(&self) -> Option<&str> {
        let says_gone = self.status() == Some(404) && self.error_code() != Some(code::METHOD_NOT_FOUND);
        self.request_header(SESSION_ID).filter(|_| says_gone)
    }

    /// Servers are told to limit rates, but are given no error code for it. Only the wording shows one.
    pub fn is_rate_limited(&self) -> bool {
        static WORDING: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i-u)\brate[ -]?limit|too many (requests|calls)|\bthrottl").expect("a valid pattern")
        });
        self.error().is_some() && WORDING.is_match(self.text())
    }
}
