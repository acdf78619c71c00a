//! A server made of one function, reached over HTTP or stdio, which records what it is sent.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{
    FutureExt, StreamExt,
    future::{BoxFuture, pending},
    stream,
};
use http::{HeaderMap, StatusCode};
use mcpassay_protocol::{
    http::{Body, EVENT_STREAM, Handler, Request, Response, empty_response, header, json_response, response},
    jsonrpc::{self, RpcError},
    lines,
};
use mcpassay_reference_client::{Client, Host, Launcher, Options, Pipes, Server};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::watch,
};

pub const MODERN: &str = "2026-07-28";
pub const LEGACY: &str = "2025-11-25";
/// For waits that are meant to run out. Nothing that should succeed is given this little.
pub const BRIEF: Duration = Duration::from_millis(30);
const PATIENT: Duration = Duration::from_secs(60);

/// A message, or an HTTP request without one.
#[derive(Clone, Debug)]
pub struct Seen {
    /// The JSON-RPC method, `response`, or the HTTP verb.
    pub method: String,
    /// How many with the same method came before.
    pub nth: usize,
    pub message: Value,
    pub uri: String,
    pub headers: HeaderMap,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    pub fn params(&self) -> &Value {
        &self.message["params"]
    }

    pub fn result(&self, result: Value) -> Value {
        jsonrpc::result(self.message["id"].clone(), result)
    }
}

pub enum Answer {
    Result(Value),
    /// The status matters over HTTP only.
    Error(u16, RpcError),
    /// An event stream that stays open, or lines.
    Messages(Vec<Value>),
    Http(Response),
    Silence,
    /// Drops the connection, or exits.
    Hangup,
}

pub fn error(status: u16, code: i64) -> Answer {
    Answer::Error(status, RpcError::new(code, "refused"))
}

pub fn status(status: u16) -> Answer {
    Answer::Http(empty_response(StatusCode::from_u16(status).unwrap()))
}

/// An event stream with this text, which then ends.
pub fn events(text: impl Into<Bytes>) -> Answer {
    Answer::Http(response(StatusCode::OK, EVENT_STREAM, Body::Full(text.into())))
}

pub fn text(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub fn tools(tools: Value) -> Answer {
    Answer::Result(json!({"tools": tools}))
}

fn capabilities() -> Value {
    json!({"tools": {"listChanged": true}, "resources": {"subscribe": true}, "tasks": {"requests": {"tools": {"call": {}}}}})
}

/// What a plain modern server says.
pub fn modern(seen: &Seen) -> Answer {
    match seen.method.as_str() {
        "server/discover" => Answer::Result(json!({"supportedVersions": [MODERN], "capabilities": capabilities()})),
        "initialize" => error(404, -32601),
        _ => either_era(seen),
    }
}

/// What a plain legacy server says. Its sessions are `s0`, `s1` and so on.
pub fn legacy(seen: &Seen) -> Answer {
    match seen.method.as_str() {
        "server/discover" => error(400, -32000),
        "initialize" => {
            let result = json!({"protocolVersion": seen.params()["protocolVersion"], "capabilities": capabilities()});
            if seen.uri.is_empty() {
                return Answer::Result(result);
            }
            let mut response = json_response(StatusCode::OK, &seen.result(result));
            response.headers_mut().insert("mcp-session-id", format!("s{}", seen.nth).parse().unwrap());
            Answer::Http(response)
        }
        _ => either_era(seen),
    }
}

fn either_era(seen: &Seen) -> Answer {
    match seen.method.as_str() {
        "GET" => status(405),
        "tools/list" => tools(json!([{"name": "t", "inputSchema": {"type": "object"}}])),
        "tools/call" => Answer::Result(text("done")),
        _ if jsonrpc::kind(&seen.message) == jsonrpc::Kind::Request => Answer::Result(json!({})),
        _ => status(202),
    }
}

/// Accepts every form as it stands, and keeps the warnings.
struct User(Arc<Mutex<Vec<String>>>);

impl Host for User {
    fn capabilities(&self) -> Value {
        json!({"elicitation": {}})
    }

    fn answer<'a>(&'a self, _method: &'a str, _params: &'a Value) -> BoxFuture<'a, Result<Value, RpcError>> {
        async { Ok(json!({"action": "accept"})) }.boxed()
    }

    fn warn(&self, warning: &str) {
        self.0.lock().unwrap().push(warning.to_owned());
    }
}

#[derive(Clone)]
pub struct Scripted {
    script: Arc<dyn Fn(&Seen) -> Answer + Send + Sync>,
    log: watch::Sender<Vec<Seen>>,
    pub warnings: Arc<Mutex<Vec<String>>>,
}

impl Scripted {
    pub fn new(script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        Self { script: Arc::new(script), log: watch::Sender::default(), warnings: Arc::default() }
    }

    pub fn options(&self) -> Options {
        Options {
            host: Arc::new(User(self.warnings.clone())),
            probe_timeout: PATIENT,
            request_timeout: PATIENT,
            ..Options::default()
        }
    }

    pub async fn connect(&self) -> Client {
        Client::connect(self.http(), self.options()).await.unwrap()
    }

    pub async fn connect_stdio(&self) -> Client {
        Client::connect(self.stdio(), self.options()).await.unwrap()
    }

    pub fn methods(&self) -> Vec<String> {
        self.log.borrow().iter().map(|seen| seen.method.clone()).collect()
    }

    pub fn all(&self, method: &str) -> Vec<Seen> {
        self.log.borrow().iter().filter(|seen| seen.method == method).cloned().collect()
    }

    /// Waits until `count` with this method have been seen.
    pub async fn wait_for(&self, count: usize, method: &str) -> Vec<Seen> {
        let mut log = self.log.subscribe();
        let enough = log.wait_for(|log| log.iter().filter(|seen| seen.method == method).count() >= count);
        drop(tokio::time::timeout(PATIENT, enough).await.expect(method));
        self.all(method)
    }

    fn answer(&self, verb: &str, body: &[u8], uri: String, headers: HeaderMap) -> (Seen, Answer) {
        let message: Value = serde_json::from_slice(body).unwrap_or_default();
        let method = jsonrpc::method(&message).unwrap_or(if message.is_null() { verb } else { "response" }).to_owned();
        let seen = Seen { nth: self.all(&method).len(), method, message, uri, headers };
        self.log.send_modify(|log| log.push(seen.clone()));
        let answer = (self.script)(&seen);
        (seen, answer)
    }

    pub fn http(&self) -> Server {
        let server = self.clone();
        let handler = Handler::new(move |request: Request| {
            let (head, body) = request.into_parts();
            let (seen, answer) = server.answer(head.method.as_str(), &body, head.uri.to_string(), head.headers);
            over_http(seen, answer)
        });
        Server::Http { url: "http://server.invalid/mcp".parse().unwrap(), handler }
    }

    pub fn stdio(&self) -> Server {
        let server = self.clone();
        Server::Stdio(Launcher::new("scripted", move || {
            let ((stdin, input), (output, stdout)) = (tokio::io::duplex(1024), tokio::io::duplex(1024));
            tokio::spawn(server.clone().over_stdio(input, output));
            Ok(Pipes::new(stdout, stdin))
        }))
    }

    async fn over_stdio(self, input: tokio::io::DuplexStream, mut output: tokio::io::DuplexStream) -> io::Result<()> {
        let mut input = BufReader::new(input).lines();
        while let Some(line) = input.next_line().await? {
            let messages = match self.answer("", line.as_bytes(), String::new(), HeaderMap::new()) {
                (seen, Answer::Result(result)) => vec![seen.result(result)],
                (seen, Answer::Error(_, error)) => vec![jsonrpc::error(seen.message["id"].clone(), &error)],
                (_, Answer::Messages(messages)) => messages,
                (_, Answer::Http(_) | Answer::Silence) => vec![],
                (_, Answer::Hangup) => break,
            };
            for message in messages {
                output.write_all(&lines::encode(&message)).await?;
            }
        }
        Ok(())
    }
}

async fn over_http(seen: Seen, answer: Answer) -> io::Result<Response> {
    Ok(match answer {
        Answer::Result(result) => json_response(StatusCode::OK, &seen.result(result)),
        Answer::Error(status, error) => {
            json_response(StatusCode::from_u16(status).unwrap(), &jsonrpc::error(seen.message["id"].clone(), &error))
        }
        Answer::Messages(messages) => {
            let chunks = stream::iter(messages).map(|message| Ok(format!("data: {message}\n\n").into()));
            response(StatusCode::OK, EVENT_STREAM, Body::stream(chunks.chain(stream::pending())))
        }
        Answer::Http(response) => response,
        Answer::Silence => pending().await,
        Answer::Hangup => return Err(io::ErrorKind::ConnectionReset.into()),
    })
}

/// Asserts that a result is an error that matches a pattern.
macro_rules! assert_fails {
    ($result:expr, $pattern:pat $(if $guard:expr)?) => {
        match $result.map(drop) {
            Err($pattern) $(if $guard)? => {}
            other => panic!("expected {}, got {other:?}", stringify!($pattern)),
        }
    };
}
pub(crate) use assert_fails;
