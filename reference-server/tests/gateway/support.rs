//! A client that sends what it is told to, straight to a gateway's handler.

use std::{collections::VecDeque, future::ready};

use bytes::Bytes;
use futures_util::{FutureExt, StreamExt, future::BoxFuture};
use http::{HeaderMap, HeaderValue, StatusCode};
use mcpassay_protocol::{
    Revision, headers,
    http::{ACCEPT_BOTH, Body, Handler, JSON, Request, Response, empty_response, has_media_type, header},
    jsonrpc, meta, sse,
};
use mcpassay_reference_server::{Authenticator, Builder, Denial, Gateway, Identity, Output, Tool, demo};
use serde_json::{Value, json};

pub fn builder() -> Builder {
    Gateway::builder("test", "1")
}

pub fn demo() -> Gateway {
    demo::builder().build().unwrap()
}

/// A tool that takes any arguments and says "done".
pub fn tool(name: &str) -> Tool {
    Tool::new(name, "A tool.", |_| ready(Ok(Output::text("done")))).input(json!({"type": "object"}))
}

pub fn accept(content: Value) -> Value {
    json!({"action": "accept", "content": content})
}

pub fn text(response: &Value) -> &str {
    response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {response}"))
}

pub fn code(response: &Value) -> i64 {
    response["error"]["code"].as_i64().unwrap_or_else(|| panic!("no error in {response}"))
}

pub fn initialize(revision: Revision, capabilities: &Value) -> Value {
    json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}})
}

/// A bearer token is its subject's name, and `bad` is nobody's.
pub struct Names;

impl Authenticator for Names {
    fn authenticate<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Option<Identity>, Response>> {
        ready(match header(request.headers(), "authorization").and_then(|value| value.strip_prefix("Bearer ")) {
            Some("bad") => Err(empty_response(StatusCode::UNAUTHORIZED)),
            name => Ok(name.map(Identity::new)),
        })
        .boxed()
    }

    fn challenge(&self, denial: &Denial) -> Option<HeaderValue> {
        match denial {
            Denial::InsufficientScope(scopes) => format!("Bearer scope=\"{}\"", scopes.join(" ")).parse().ok(),
            _ => Some(HeaderValue::from_static("Bearer")),
        }
    }
}

#[derive(Clone)]
pub struct Client {
    http: Handler,
    pub revision: Revision,
    pub capabilities: Value,
    /// Sent with every request, in place of any of the same name.
    pub headers: HeaderMap,
}

impl Client {
    /// A modern client that can answer anything.
    pub fn new(gateway: &Gateway) -> Self {
        let capabilities = json!({
            "roots": {},
            "sampling": {"tools": {}},
            "elicitation": {"form": {}, "url": {}},
            "extensions": {meta::TASKS_EXTENSION: {}},
        });
        Self { http: gateway.http(), revision: Revision::LATEST, capabilities, headers: HeaderMap::new() }
    }

    pub fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub fn named(&self, subject: &str) -> Self {
        self.with("authorization", &format!("Bearer {subject}"))
    }

    pub fn declaring(&self, capabilities: Value) -> Self {
        Self { capabilities, ..self.clone() }
    }

    /// The same client on another revision, with a session if that takes one.
    pub async fn on(&self, revision: Revision) -> Self {
        let client = Self { revision, ..self.clone() };
        if revision.is_modern() {
            return client;
        }
        let mut answer = client.send("initialize", initialize(revision, &self.capabilities)).await;
        assert_eq!(answer.response().await["result"]["protocolVersion"], revision.as_str());
        let client = client.with("mcp-protocol-version", revision.as_str());
        header(&answer.headers, "mcp-session-id").map_or(client.clone(), |id| client.with("mcp-session-id", id))
    }

    /// A request with an id of its own and, in the modern era, its `_meta`.
    pub fn message(&self, method: &str, mut params: Value) -> Value {
        if self.revision.is_modern() {
            params["_meta"][meta::PROTOCOL_VERSION] = self.revision.as_str().into();
            params["_meta"][meta::CLIENT_CAPABILITIES] = self.capabilities.clone();
        }
        jsonrpc::request(rand::random::<u32>(), method, params)
    }

    pub async fn http(&self, method: &str, path: &str, mirrored: Vec<(String, String)>, body: Bytes) -> Answer {
        let request = http::Request::builder().method(method).uri(path);
        let request = request.header("accept", ACCEPT_BOTH).header("content-type", JSON);
        let request = mirrored.into_iter().fold(request, |request, (name, value)| request.header(name, value));
        let mut request = request.body(body).unwrap();
        request.headers_mut().extend(self.headers.clone());
        let (head, body) = self.http.call(request).await.unwrap().into_parts();
        let decoder = sse::Decoder::new(64 << 20);
        Answer { status: head.status.as_u16(), headers: head.headers, body, decoder, events: VecDeque::new() }
    }

    /// A request to `/mcp` with no body.
    pub async fn bare(&self, method: &str) -> Answer {
        self.http(method, "/mcp", vec![], Bytes::new()).await
    }

    pub async fn post(&self, message: &Value) -> Answer {
        let mirrored = if self.revision.is_modern() { headers::mirror(message, &[]) } else { vec![] };
        self.http("POST", "/mcp", mirrored, message.to_string().into()).await
    }

    pub async fn send(&self, method: &str, params: Value) -> Answer {
        self.post(&self.message(method, params)).await
    }

    /// The whole response to a request.
    pub async fn request(&self, method: &str, params: Value) -> Value {
        self.send(method, params).await.response().await
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments})).await
    }

    /// Every entry of a list, through all its pages.
    pub async fn list(&self, method: &str, member: &str) -> Vec<Value> {
        let (mut entries, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.request(method, params).await;
            entries.extend(page["result"][member].as_array().unwrap_or_else(|| panic!("{page}")).iter().cloned());
            match page["result"].get("nextCursor") {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return entries,
            }
        }
    }
}

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    body: Body,
    decoder: sse::Decoder,
    events: VecDeque<sse::Event>,
}

impl Answer {
    /// The next event. A JSON body counts as one.
    pub async fn event(&mut self) -> Option<sse::Event> {
        while self.events.is_empty() {
            let chunk = self.body.next().await?.unwrap();
            if has_media_type(&self.headers, JSON) {
                return Some(sse::Event::message(chunk));
            }
            self.events.extend(self.decoder.push(&chunk).unwrap());
        }
        self.events.pop_front()
    }

    pub async fn message(&mut self) -> Option<Value> {
        loop {
            if let Some(data) = self.event().await?.message_data() {
                return Some(serde_json::from_slice(data).unwrap());
            }
        }
    }

    /// The next message that is not a notification.
    pub async fn response(&mut self) -> Value {
        loop {
            let message = self.message().await.expect("a response");
            if jsonrpc::kind(&message) != jsonrpc::Kind::Notification {
                return message;
            }
        }
    }

    /// The status, and the code of the JSON-RPC error.
    pub async fn refusal(mut self) -> (u16, i64) {
        (self.status, code(&self.response().await))
    }
}
