//! Talking to a gateway's handler in process.

use std::sync::LazyLock;

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use mcpassay_protocol::{
    Revision,
    headers::{self, Binding},
    http::{ACCEPT_BOTH, Handler, JSON, Request},
    json, jsonrpc, meta,
};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

pub fn run<T>(work: impl Future<Output = T>) -> T {
    thread_local! {
        static RUNTIME: Runtime = Builder::new_current_thread().enable_time().build().expect("a runtime starts");
    }
    RUNTIME.with(|runtime| runtime.block_on(work))
}

/// Those of a client that can answer anything.
pub static CAPABILITIES: LazyLock<Value> = LazyLock::new(|| {
    json!({
        "roots": {},
        "sampling": {"tools": {}},
        "elicitation": {"form": {}, "url": {}},
        "extensions": {meta::TASKS_EXTENSION: {}},
    })
});

/// `params` with what every modern request carries.
pub fn with_modern_meta(mut params: Value) -> Value {
    params["_meta"][meta::PROTOCOL_VERSION] = Revision::LATEST.as_str().into();
    params["_meta"][meta::CLIENT_CAPABILITIES] = CAPABILITIES.clone();
    params
}

/// The headers of every POST, and those that mirror `message` as far as HTTP can carry them.
pub fn headers_for(message: &Value, bindings: &[Binding]) -> HeaderMap {
    let common = [("accept", ACCEPT_BOTH), ("content-type", JSON)].map(|(name, value)| (name.into(), value.into()));
    let carried =
        |(name, value): (String, String)| HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
    common.into_iter().chain(headers::mirror(message, bindings)).filter_map(carried).collect()
}

pub fn request(verb: http::Method, headers: HeaderMap, body: Bytes) -> Request {
    let mut request = http::Request::builder().method(verb).uri("/mcp").body(body).expect("the path is a URI");
    *request.headers_mut() = headers;
    request
}

/// The response to a correct modern request that is answered with JSON.
pub async fn ask(gateway: &Handler, caller: &'static str, method: &str, params: Value) -> Value {
    let message = jsonrpc::request(1, method, with_modern_meta(params));
    let mut headers = headers_for(&message, &[]);
    headers.insert("authorization", HeaderValue::from_static(caller));
    let response = gateway.call(request(http::Method::POST, headers, message.to_string().into())).await;
    let body = response.expect("the gateway answers").into_body().read(usize::MAX).await.expect("the body ends");
    json::parse(&body).unwrap_or_else(|error| panic!("{body:?} is {error}"))
}
