//! Sending a script's steps, and reading the answers as the harness does.

use std::time::Duration;

use futures_util::StreamExt;
use http::{HeaderMap, HeaderValue, Method};
use mcpassay::{
    results::Transport,
    transcript::{BodyReader, End, Exchange, Frame, RequestHead, ResponseHead},
};
use mcpassay_protocol::{
    Revision,
    generate::{self, Consent},
    headers,
    http::Handler,
    jsonrpc::{self, Kind},
    shape::{self, MethodKind},
};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Slip, Step,
    action::{Action, Memory},
    demo::{CATALOG, Catalog},
};
use crate::{input::pick, wire};

/// How long we listen to what may rightly take any time.
const GLANCE: Duration = Duration::from_millis(5);
/// Anything else has hung by then.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    gateway: Handler,
    catalog: &'static Catalog,
    revision: Revision,
    session: Option<HeaderValue>,
    memory: Memory,
    pub exchanges: Vec<Exchange>,
}

impl Client {
    pub fn new(gateway: Handler, revision: Revision) -> Self {
        Self { gateway, catalog: &CATALOG, revision, session: None, memory: Memory::default(), exchanges: Vec::new() }
    }

    pub async fn open(&mut self) {
        if self.revision.is_modern() {
            return self.post(self.message("server/discover", json!({})), &Slip::None).await;
        }
        let info = json!({"name": "fuzz", "version": "1"});
        let params = json!({"protocolVersion": self.revision, "capabilities": *wire::CAPABILITIES, "clientInfo": info});
        self.post(self.message("initialize", params), &Slip::None).await;
        let opening = self.exchanges[0].response_head.as_ref();
        self.session = opening.and_then(|head| head.headers.get(headers::SESSION_ID)).cloned();
        self.post(self.message("notifications/initialized", json!({})), &Slip::None).await;
    }

    pub async fn take(&mut self, Step { action, slip }: &Step) {
        if let Action::Verb(choice) = action {
            let verbs = [Method::GET, Method::DELETE, Method::OPTIONS, Method::PUT];
            let mut headers = self.headers(&Value::Null);
            if let Slip::Header(edit) = slip {
                edit.apply(&mut headers);
            }
            self.send(pick(&verbs, *choice).cloned().unwrap_or_default(), headers, None).await;
        } else if let Some((method, params)) = action.call(self.catalog, &self.memory, self.revision, self.last_id()) {
            self.post(self.message(&method, params), slip).await;
        }
    }

    fn last_id(&self) -> usize {
        self.exchanges.len()
    }

    fn message(&self, method: &str, params: Value) -> Value {
        match shape::method(method).map(|method| method.kind) {
            Some(MethodKind::Notification) => jsonrpc::notification(method, params),
            _ if self.revision.is_modern() => {
                jsonrpc::request(self.last_id() + 1, method, wire::with_modern_meta(params))
            }
            _ => jsonrpc::request(self.last_id() + 1, method, params),
        }
    }

    fn headers(&self, message: &Value) -> HeaderMap {
        let tool = self.catalog.tools.iter().find(|tool| tool["name"] == message["params"]["name"]);
        let bindings = tool.and_then(|tool| headers::bindings(&tool["inputSchema"]).ok()).unwrap_or_default();
        let mut map = wire::headers_for(if self.revision.is_modern() { message } else { &Value::Null }, &bindings);
        if self.revision.has_version_header() && message["method"] != "initialize" {
            map.entry(headers::PROTOCOL_VERSION).or_insert(HeaderValue::from_static(self.revision.as_str()));
        }
        if let Some(session) = &self.session {
            map.insert(headers::SESSION_ID, session.clone());
        }
        map
    }

    async fn post(&mut self, mut message: Value, slip: &Slip) {
        if let Slip::Message(edit) = slip {
            edit.apply(&mut message);
        }
        let mut headers = self.headers(&message);
        match slip {
            Slip::Body(edit) => edit.apply(&mut message),
            Slip::Header(edit) => edit.apply(&mut headers),
            Slip::Batch => {
                message = json!([message, jsonrpc::request(format!("b{}", self.last_id()), "ping", json!({}))])
            }
            _ => {}
        }
        let mut body = message.to_string().into_bytes();
        if let Slip::Truncate(length) = slip {
            body.truncate(usize::from(*length));
        }
        self.send(Method::POST, headers, Some(Frame::parse(body.into()))).await;
    }

    async fn send(&mut self, verb: Method, headers: HeaderMap, sent: Option<Frame>) {
        let may_wait = verb == Method::GET || sent.iter().flat_map(Frame::messages).any(may_wait);
        let mut exchange =
            Exchange::new(Transport::Http, Some(RequestHead { verb, target: "/mcp".into(), headers }), sent);
        exchange.end = match timeout(if may_wait { GLANCE } else { PATIENCE }, self.receive(&mut exchange)).await {
            Ok(end) => end,
            Err(_) if may_wait => End::Open,
            Err(_) => End::TimedOut(PATIENCE),
        };
        self.memory.learn(&exchange);
        self.exchanges.push(exchange);
    }

    async fn receive(&self, exchange: &mut Exchange) -> End {
        let RequestHead { verb, headers, .. } = exchange.request_head.clone().expect("it is an HTTP exchange");
        let sent = exchange.sent.as_ref().map(|sent| sent.bytes.clone()).unwrap_or_default();
        let response = self.gateway.call(wire::request(verb, headers, sent)).await;
        let (head, mut body) = response.expect("the gateway answers").into_parts();
        exchange.response_head = Some(ResponseHead { status: head.status, headers: head.headers });
        let mut reader = BodyReader::new(exchange);
        while let Some(chunk) = body.next().await {
            let known = exchange.frames.len();
            if let Err(limit) = reader.push(&chunk.expect("the stream is not cut"), exchange) {
                return limit;
            }
            for message in exchange.frames[known..].iter().flat_map(Frame::messages) {
                self.answer(message).await;
            }
        }
        reader.finish(exchange)
    }

    /// A legacy server asks on the stream, and waits.
    async fn answer(&self, message: &Value) {
        let Some(method) = jsonrpc::method(message).filter(|_| jsonrpc::kind(message) == Kind::Request) else { return };
        let result = generate::answer(method, &message["params"], Consent::Accept).unwrap_or(json!({}));
        let response = jsonrpc::result(message["id"].clone(), result);
        let request = wire::request(Method::POST, self.headers(&response), response.to_string().into());
        self.gateway.call(request).await.expect("the gateway takes an answer");
    }
}

fn may_wait(message: &Value) -> bool {
    let arguments = &message["params"]["arguments"];
    matches!(jsonrpc::method(message), Some("subscriptions/listen" | "tasks/result"))
        || ["milliseconds", "seconds", "steps"].iter().any(|duration| arguments.get(duration).is_some())
}
