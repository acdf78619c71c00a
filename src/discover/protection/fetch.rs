//! Requests to URLs that the target supplies: without our credentials, inside its boundary, and within limits.

use std::sync::Arc;

use http::Method;
use mcpassay_protocol::{
    http::{EVENT_STREAM, Request},
    oauth::request,
};
use serde_json::Value;
use url::{Position, Url};

use crate::{
    limits::{DOCUMENT_BYTES, REDIRECTS},
    probe::Probe,
    results::Transport,
    secrets,
    transcript::{End, Exchange, Frame, RequestHead, ResponseHead},
};

/// What an authorization server hands out, in a body or in the query of a redirect.
const ISSUED: [&str; 6] =
    ["access_token", "refresh_token", "id_token", "code", "client_secret", "registration_access_token"];

/// One request to such a URL, and its answer.
#[derive(Clone, Debug)]
pub struct Fetched {
    pub url: Url,
    pub exchange: Arc<Exchange>,
}

impl Fetched {
    /// Sends the request that `build` makes for `url`, and follows no redirect.
    pub async fn send(probe: &Probe, url: &Url, build: impl FnOnce(&Url) -> std::io::Result<Request>) -> Self {
        let remote = probe.target.remote();
        let is_own = remote.is_some_and(|remote| remote.url().origin() == url.origin());
        let target = if is_own { &url[Position::BeforePath..] } else { url.as_str() }.to_owned();
        let request = build(url);
        let (verb, headers) = request
            .as_ref()
            .map_or((Method::GET, Default::default()), |it| (it.method().clone(), it.headers().clone()));
        let sent = request.as_ref().ok().map(|request| request.body().clone()).filter(|body| !body.is_empty());
        let mut exchange =
            Exchange::new(Transport::Http, Some(RequestHead { verb, target, headers }), sent.map(Frame::parse));
        if let Some(remote) = remote {
            remote.wait_for_turn().await;
            let reading = async {
                let (head, body) = remote.supplied().call(request?).await?.into_parts();
                exchange.response_head = Some(ResponseHead { status: head.status, headers: head.headers });
                // An MCP endpoint that answers on every path would keep its stream open.
                if !exchange.has_media_type(EVENT_STREAM) {
                    exchange.frames.push(Frame::parse(body.read(DOCUMENT_BYTES).await?));
                }
                std::io::Result::Ok(())
            };
            exchange.end = match tokio::time::timeout(probe.timeouts.answer, reading).await {
                Ok(read) => read.map_or_else(|error| End::Closed(error.to_string()), |()| End::Complete),
                Err(_) => End::TimedOut(probe.timeouts.answer),
            };
        }
        let fetched = Self { url: url.clone(), exchange: Arc::new(exchange) };
        fetched.remember_secrets();
        fetched
    }

    /// GETs `url`, and each redirect that `may_follow` allows.
    pub async fn get(probe: &Probe, url: &Url, may_follow: impl Fn(&Url) -> bool) -> Self {
        let mut fetched = Self::send(probe, url, request::get).await;
        for _ in 0..REDIRECTS {
            let Some(next) = fetched.location().filter(&may_follow) else { break };
            fetched = Self::send(probe, &next, request::get).await;
        }
        fetched
    }

    pub fn location(&self) -> Option<Url> {
        let is_redirect = matches!(self.exchange.status(), Some(300..400));
        self.url.join(self.exchange.response_header("location").filter(|_| is_redirect)?).ok()
    }

    /// The body, or null if it is not JSON.
    pub fn json(&self) -> &Value {
        self.exchange.frames.first().and_then(|body| body.json.as_ref().ok()).unwrap_or(&Value::Null)
    }

    /// Whether the answer is the peer's own, and not that of a broken network, a limit or a busy moment.
    pub fn is_conclusive(&self) -> bool {
        self.exchange.end == End::Complete && !matches!(self.exchange.status(), Some(429 | 502..=504))
    }

    /// "/path got HTTP 404"
    pub fn describe(&self) -> String {
        let answer = match self.exchange.status().filter(|_| self.exchange.end == End::Complete) {
            Some(200) if !self.json().is_object() => "HTTP 200 with no JSON object".to_owned(),
            Some(status) => format!("HTTP {status}"),
            None => self.exchange.outcome(),
        };
        format!("{} got {answer}", crate::transcript::brief(&self.url.path().into()))
    }

    fn remember_secrets(&self) {
        let is_success = matches!(self.exchange.status(), Some(200..300));
        ISSUED.iter().filter(|_| is_success).filter_map(|name| self.json()[name].as_str()).for_each(secrets::add);
        if let Some(location) = self.location() {
            let issued = location.query_pairs().filter(|(name, _)| ISSUED.contains(&&**name));
            issued.for_each(|(_, value)| secrets::add(&value));
        }
    }
}
