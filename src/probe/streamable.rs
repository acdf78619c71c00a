//! Sending over HTTP: the right headers, a busy server, and connections that went stale.

use std::{io, time::Duration};

use http::{HeaderMap, HeaderName, HeaderValue, Method, header};
use mcpassay_protocol::{
    headers,
    http::{ACCEPT_BOTH, Body, EVENT_STREAM, JSON},
};
use tokio::time::{Instant, timeout_at};
use url::{Position, Url};

use super::{Draft, Live, Session};
use crate::{
    results::Transport,
    target::{Anonymous, Delivery, Remote},
    transcript::{End, Exchange, Frame, RequestHead, ResponseHead},
    verdict::{Outcome, Stop, blocked, skip},
};

/// How often a request is sent again after a 503 that does not say whether that will help.
const BUSY_GUESSES: usize = 2;
const USUAL_HEADERS: usize = 12;

/// A request that has been sent. If a response began, the exchange holds its head; else its `end` says why not.
pub(super) struct Started {
    pub exchange: Exchange,
    pub body: Option<Body>,
    pub deadline: Instant,
}

impl Session {
    /// The headers of a correct request with this message, under the draft's overrides.
    pub(super) fn headers(&self, draft: &Draft, has_body: bool) -> Outcome<HeaderMap> {
        if self.transport() == Transport::Stdio {
            return Ok(HeaderMap::new());
        }
        let mut map = HeaderMap::with_capacity(USUAL_HEADERS);
        let is_get = draft.verb == Some(Method::GET);
        map.insert(header::ACCEPT, HeaderValue::from_static(if is_get { EVENT_STREAM } else { ACCEPT_BOTH }));
        if has_body {
            map.insert(header::CONTENT_TYPE, HeaderValue::from_static(JSON));
        }
        let (revision, is_initialize) = (self.revision(), draft.message["method"] == "initialize");
        if revision.is_modern() || (revision.has_version_header() && !is_initialize) {
            map.insert(headers::PROTOCOL_VERSION, HeaderValue::from_static(revision.as_str()));
        }
        if let Some(id) = self.session_id() {
            map.insert(headers::SESSION_ID, id.clone());
        }
        if revision.is_modern() {
            self.mirror(draft, &mut map);
        }
        for (name, _) in &draft.headers {
            map.remove(name);
        }
        for (name, value) in draft.headers.iter().filter_map(|(name, value)| Some((name, value.as_ref()?))) {
            let header = HeaderName::try_from(name).ok().zip(HeaderValue::from_bytes(value).ok());
            let (name, value) =
                header.ok_or_else(|| Stop::Blocked(format!("HTTP cannot carry this `{name}` header")))?;
            map.append(name, value);
        }
        Ok(map)
    }

    fn mirror(&self, draft: &Draft, map: &mut HeaderMap) {
        let called = draft.message["params"]["name"].as_str().filter(|_| draft.message["method"] == "tools/call");
        let tool = called.and_then(|name| self.conversation().tool(name));
        for (name, value) in headers::mirror(&draft.message, tool.as_ref().map_or(&[], |tool| tool.bindings())) {
            if let (Ok(name), Ok(value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) {
                map.insert(name, value);
            }
        }
    }

    pub(super) async fn open_http(&self, draft: &Draft, sent: Option<Frame>, headers: HeaderMap) -> Outcome<Live> {
        let started = self.start_http(draft, None, sent, headers, self.timeout_of(draft)).await?;
        let granted = started.exchange.response_head.as_ref().and_then(|head| head.headers.get(headers::SESSION_ID));
        if let Some(id) = granted.filter(|_| started.exchange.method() == Some("initialize"))
            && !self.revision().is_modern()
            && started.exchange.status().is_some_and(|status| status < 300)
        {
            let _ = self.state.session_id.set(id.clone());
        }
        Ok(Live::over_http(self, draft, started))
    }

    /// Sends one request, to `endpoint` or else the target's URL, and waits for the head of its response.
    pub(super) async fn start_http(
        &self,
        draft: &Draft,
        endpoint: Option<&Url>,
        sent: Option<Frame>,
        headers: HeaderMap,
        timeout: Duration,
    ) -> Outcome<Started> {
        let Some(remote) = self.probe().target.remote() else { return skip("it needs HTTP") };
        let url = draft.url.as_ref().or(endpoint).unwrap_or(remote.url());
        let verb = draft.verb.clone().unwrap_or(Method::POST);
        let mut request = remote.request(verb.clone(), url).map_err(|error| Stop::Blocked(error.to_string()))?;
        *request.headers_mut() = headers.clone();
        *request.body_mut() = sent.as_ref().map(|sent| sent.bytes.clone()).unwrap_or_default();
        if draft.delivery != Delivery::Pooled {
            request.extensions_mut().insert(draft.delivery.clone());
        }
        if draft.anonymous {
            request.extensions_mut().insert(Anonymous);
        }
        let head = RequestHead { verb, target: url[Position::BeforePath..].to_owned(), headers };
        let mut exchange = Exchange::new(self.transport(), Some(head), sent);
        let is_repeatable = self.is_repeatable(&exchange);
        let mut may_repeat = is_repeatable && draft.delivery == Delivery::Pooled;
        let mut guesses = 0..if is_repeatable { BUSY_GUESSES } else { 0 };
        loop {
            remote.wait_for_turn().await;
            let deadline = Instant::now() + timeout;
            exchange.end = match timeout_at(deadline, remote.send(&request)).await {
                Ok(Ok(response)) => match Remote::pause_asked(&response, guesses.next().is_some()) {
                    Some(pause) if remote.hold_back(pause) => continue,
                    Some(_) => return blocked("the server keeps answering that it is busy; try a lower --rate"),
                    None => {
                        let (head, body) = response.into_parts();
                        exchange.response_head = Some(ResponseHead { status: head.status, headers: head.headers });
                        return Ok(Started { exchange, body: Some(body), deadline });
                    }
                },
                // A server may close an idle connection just as we reuse it. That is no fault of this request.
                Ok(Err(error))
                    if error.kind() == io::ErrorKind::ConnectionAborted && std::mem::take(&mut may_repeat) =>
                {
                    request.extensions_mut().insert(Delivery::Fresh);
                    continue;
                }
                Ok(Err(error)) => End::Closed(error.to_string()),
                Err(_) => End::TimedOut(timeout),
            };
            return Ok(Started { exchange, body: None, deadline });
        }
    }

    fn is_repeatable(&self, exchange: &Exchange) -> bool {
        let called = exchange.sent_json().filter(|sent| sent["method"] == "tools/call");
        called
            .and_then(|call| call["params"]["name"].as_str())
            .is_none_or(|tool| self.probe().policy.is_read_only(tool))
    }
}
