//! What the client faults are made of.

use std::{io, sync::Arc};

use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderMap, Method, request::Parts};
use mcpassay_protocol::{
    headers::METHOD,
    http::{Body, Handler, Request, Response},
    json,
    jsonrpc::{self, Kind, RpcError, code},
};
use regex::bytes::Regex;
use serde_json::Value;

use crate::faults::{Call, Layer};

/// Edits what the client sends with this method.
pub fn on(method: &'static str, edit: impl Fn(&mut Call) + Send + Sync + 'static) -> Layer {
    Layer::new().request(move |call| {
        if call.method() == method {
            edit(call);
        }
    })
}

/// Puts `value` at `pointer` in what the client sends, wherever it has something there.
pub fn replacing(pointer: &'static str, value: impl Into<Value>) -> Layer {
    let value = value.into();
    Layer::new().request(move |call| {
        if let Some(place) = call.message.pointer_mut(pointer) {
            *place = value.clone();
        }
    })
}

pub fn removing(pointer: &'static str) -> Layer {
    Layer::new().request(move |call| drop(call.remove(pointer)))
}

pub fn without_header(name: &'static str) -> Layer {
    Layer::new().request(move |call| call.remove_header(name))
}

/// Gives a header another value, wherever the client sends it.
pub fn with_header(name: &'static str, value: &'static str) -> Layer {
    Layer::new().request(move |call| {
        if call.head.headers.contains_key(name) {
            call.set_header(name, value);
        }
    })
}

/// Edits the client's response to the server's request with this id.
pub fn on_answer(id: impl Into<Value>, edit: impl Fn(&mut Call) + Send + Sync + 'static) -> Layer {
    let id = id.into();
    Layer::new().request(move |call| {
        if jsonrpc::kind(&call.message) == Kind::Response && call.id() == id {
            edit(call);
        }
    })
}

/// The client gives `error` in place of its answer to the server's request with this id.
pub fn refusing(id: &'static str, error: i64) -> Layer {
    on_answer(id, move |call| call.message = jsonrpc::error(call.id(), &RpcError::new(error, "No")))
}

/// The client never sees the server's messages that `is_hidden` picks.
pub fn hiding(is_hidden: fn(&Value) -> bool) -> Layer {
    Layer::new().messages(move |_, message| if is_hidden(&message) { Vec::new() } else { vec![message] })
}

/// A request fails if its answer, or a message on the way to it, holds this text.
pub fn choking_on(text: &'static str) -> Layer {
    Layer::new().message(move |call, message| {
        if message.to_string().contains(text) {
            *message = jsonrpc::error(call.id(), &RpcError::new(code::INTERNAL_ERROR, "Cannot read this"));
        }
    })
}

/// A response breaks off at the first chunk that holds these bytes.
pub fn choking_on_bytes(bytes: &'static [u8]) -> Layer {
    around(move |server, request| async move {
        let check = move |chunk: io::Result<Bytes>| match chunk? {
            chunk if chunk.windows(bytes.len()).any(|window| window == bytes) => {
                Err(io::Error::other("cannot read this"))
            }
            chunk => Ok(chunk),
        };
        Ok(server.call(request).await?.map(|body| Body::stream(body.map(check))))
    })
}

/// The client waits for ever once it has got a message that holds this text.
pub fn hanging_on(text: &'static str) -> Layer {
    around(move |server, request| async move {
        let stall = move |chunk: io::Result<Bytes>| async move {
            if chunk.as_ref().is_ok_and(|chunk| String::from_utf8_lossy(chunk).contains(text)) {
                std::future::pending::<()>().await;
            }
            chunk
        };
        Ok(server.call(request).await?.map(|body| Body::stream(body.then(stall))))
    })
}

/// Takes each HTTP request in hand, with the server to pass it to.
pub fn around<F>(answer: impl Fn(Handler, Request) -> F + Clone + Send + Sync + 'static) -> Layer
where
    F: Future<Output = io::Result<Response>> + Send + 'static,
{
    Layer::new().around_http(move |server| {
        let answer = answer.clone();
        Handler::new(move |request| answer(server.clone(), request))
    })
}

/// Null unless the body is JSON.
pub fn message_of(request: &Request) -> Value {
    json::parse(request.body()).unwrap_or_default()
}

/// Posts `body` with the URL and headers of `like`, and reads nothing of the answer.
pub async fn post(server: &Handler, like: &Parts, body: impl Into<Bytes>) {
    let mut request = Request::from_parts(like.clone(), body.into());
    *request.method_mut() = Method::POST;
    let method = jsonrpc::method(&message_of(&request)).and_then(|method| method.parse().ok());
    if let Some((header, method)) = request.headers_mut().get_mut(METHOD).zip(method) {
        *header = method;
    }
    let _ = server.call(request).await;
}

/// Before it lists the tools, the client also posts what `bodies` makes of that request.
pub fn also_posting(bodies: fn(&Value) -> Vec<String>) -> Layer {
    around(move |server, request: Request| async move {
        let (message, (head, body)) = (message_of(&request), request.into_parts());
        if message["method"] == "tools/list" && message["params"].get("cursor").is_none() {
            for extra in bodies(&message) {
                post(&server, &head, extra).await;
            }
        }
        server.call(Request::from_parts(head, body)).await
    })
}

/// Where `reply` gives messages for one of the server's, they are posted in order, and the client never sees it.
pub fn replying(reply: impl Fn(&Value) -> Option<Vec<Value>> + Send + Sync + 'static) -> Layer {
    let reply = Arc::new(reply);
    Layer::new().around_http(move |server| {
        let (reply, sender) = (reply.clone(), server.clone());
        let intercepting = Layer::new().messages(move |call, message| {
            let Some(replies) = reply(&message) else { return vec![message] };
            let (server, head) = (sender.clone(), call.head.clone());
            tokio::spawn(async move {
                for reply in replies {
                    post(&server, &head, reply.to_string()).await;
                }
            });
            Vec::new()
        });
        intercepting.wrap_http(server)
    })
}

/// The client fetches each loopback URL that a response names and whose path matches `path`, and follows one redirect.
pub fn fetching(path: &str, headers: fn(&Parts) -> HeaderMap) -> Layer {
    let url = Regex::new(&format!(r"(?:http|ws)(://127\.0\.0\.1:\d+{path})")).expect("a valid pattern");
    around(move |server, request: Request| {
        let (url, (head, body)) = (url.clone(), request.into_parts());
        async move {
            let (headers, response) = (headers(&head), server.call(Request::from_parts(head, body)).await?);
            let fetch_all = move |chunk: io::Result<Bytes>| {
                let (url, server, headers) = (url.clone(), server.clone(), headers.clone());
                async move {
                    let text = String::from_utf8_lossy(chunk.as_deref().unwrap_or_default()).replace("\\/", "/");
                    let targets: Vec<_> =
                        url.captures_iter(text.as_bytes()).map(|found| [b"http", &found[1]].concat()).collect();
                    for target in targets {
                        if let Some(moved) =
                            get(&server, &target, &headers).await.filter(|to| to.starts_with(b"http://127.0.0.1:"))
                        {
                            get(&server, &moved, &headers).await;
                        }
                    }
                    chunk
                }
            };
            Ok(response.map(|body| Body::stream(body.then(fetch_all))))
        }
    })
}

/// Gives the target of a redirect.
async fn get(server: &Handler, url: &[u8], headers: &HeaderMap) -> Option<Vec<u8>> {
    let mut request = http::Request::get(url).body(Bytes::new()).ok()?;
    *request.headers_mut() = headers.clone();
    Some(server.call(request).await.ok()?.headers().get("location")?.as_bytes().to_vec())
}

/// Edits each tool that the server lists.
pub fn each_tool(edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Layer {
    Layer::new().result("tools/list", move |page| page["tools"].as_array_mut().into_iter().flatten().for_each(&edit))
}
