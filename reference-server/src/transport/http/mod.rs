//! The HTTP front: routes, `Origin`, authentication, and which era a POST belongs to.

mod legacy;
mod modern;
mod origin;
mod reply;
mod sse;
mod streams;

use std::sync::Arc;

use http::{HeaderMap, Method, StatusCode};
use mcpassay_protocol::{
    headers,
    http::{EVENT_STREAM, Handler, JSON, Request, Response, empty_response, has_media_type, header},
    meta,
};
use serde_json::Value;
pub(crate) use sse::Connections;
pub(crate) use streams::Streams;

use self::reply::{Reply, accepts};
use crate::{
    Gateway, Identity,
    exchange::{self, Outgoing, Peer},
    message::{self, Message},
};

impl Gateway {
    /// Serves Streamable HTTP at `/mcp`, and HTTP+SSE at `/sse` with its POSTs at `/message`.
    pub fn http(&self) -> Handler {
        let gateway = self.clone();
        Handler::new(move |request| {
            let gateway = gateway.clone();
            async move { Ok(serve(gateway, request).await) }
        })
    }
}

/// An HTTP request from a known caller.
struct Visit {
    gateway: Gateway,
    identity: Option<Arc<Identity>>,
    request: Request,
}

impl Visit {
    fn headers(&self) -> &HeaderMap {
        self.request.headers()
    }

    fn subject(&self) -> Option<&str> {
        self.identity.as_ref().map(|identity| identity.subject.as_str())
    }

    /// The caller, and the messages that will be sent to them.
    fn peer(&self) -> (Peer, tokio::sync::mpsc::Receiver<Outgoing>) {
        let (outbox, outgoing) = exchange::outbox();
        (Peer { gateway: self.gateway.clone(), identity: self.identity.clone(), outbox, input_ended: None }, outgoing)
    }

    fn require_json(&self) -> Result<(), Reply> {
        let unsupported = || Reply::refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, "The body must be application/json");
        has_media_type(self.headers(), JSON).then_some(()).ok_or_else(unsupported)
    }

    fn require_accept(&self, media_types: &[&str]) -> Result<(), Reply> {
        if media_types.iter().all(|media_type| accepts(self.headers(), media_type)) {
            return Ok(());
        }
        Err(Reply::refusal(StatusCode::NOT_ACCEPTABLE, format!("Accept must allow {}", media_types.join(" and "))))
    }
}

async fn serve(gateway: Gateway, request: Request) -> Response {
    gateway.keep_pruning();
    let cors = match origin::check(gateway.config(), &request) {
        Ok(cors) => cors,
        Err(refusal) => return refusal.render(&gateway),
    };
    let mut response = route(&gateway, request).await.unwrap_or_else(|reply| reply.render(&gateway));
    response.headers_mut().extend(cors);
    response
}

async fn route(gateway: &Gateway, request: Request) -> Result<Response, Reply> {
    let config = gateway.config();
    let allowed = match request.uri().path() {
        "/mcp" if config.serves_legacy() && config.sessions => "POST, GET, DELETE, OPTIONS",
        "/mcp" => "POST, OPTIONS",
        "/sse" if config.serves_legacy() => "GET, OPTIONS",
        sse::POST_PATH if config.serves_legacy() => "POST, OPTIONS",
        _ => return Ok(empty_response(StatusCode::NOT_FOUND)),
    };
    if request.method() == Method::OPTIONS {
        return Ok(reply::allowing(StatusCode::NO_CONTENT, allowed));
    }
    if !allowed.split(", ").any(|method| method == request.method()) {
        return Ok(reply::allowing(StatusCode::METHOD_NOT_ALLOWED, allowed));
    }
    let identity = match &config.authenticator {
        None => Some(gateway.0.local.clone()),
        Some(authenticator) => match authenticator.authenticate(&request).await {
            Ok(identity) => identity.map(Arc::new),
            Err(response) => return Ok(response),
        },
    };
    let visit = Visit { gateway: gateway.clone(), identity, request };
    match (visit.request.uri().path(), visit.request.method()) {
        ("/sse", _) => sse::open(&visit),
        (sse::POST_PATH, _) => Box::pin(sse::post(&visit)).await,
        (_, &Method::POST) => post(&visit).await,
        _ if names_modern_revision(&visit) => Ok(reply::allowing(StatusCode::METHOD_NOT_ALLOWED, "POST, OPTIONS")),
        (_, &Method::GET) => legacy::get(&visit).await,
        _ => legacy::delete(&visit).await,
    }
}

async fn post(visit: &Visit) -> Result<Response, Reply> {
    visit.require_accept(&[JSON, EVENT_STREAM])?;
    visit.require_json()?;
    let room = visit.gateway.0.capacity.message(visit.request.body())?;
    let is_modern = names_modern_revision(visit) || !visit.gateway.config().serves_legacy();
    match message::parse(visit.request.body())? {
        Value::Array(_) if is_modern => Err(super::work::no_batches().into()),
        Value::Array(members) => Box::pin(legacy::batch(visit, members, room)).await,
        message => match Message::read(message)? {
            message if is_modern || has_modern_body(visit, &message) => modern::post(visit, message, room).await,
            message => Box::pin(legacy::post(visit, message, room)).await,
        },
    }
}

fn names_modern_revision(visit: &Visit) -> bool {
    let named = header(visit.headers(), headers::PROTOCOL_VERSION).and_then(|name| visit.gateway.config().served(name));
    named.is_some_and(|revision| revision.is_modern())
}

/// Within a session, only a request whose body names some other than a legacy revision leaves the session's era.
fn has_modern_body(visit: &Visit, message: &Message) -> bool {
    let (Message::Request(request), config) = (message, visit.gateway.config()) else { return false };
    if !config.serves_modern() || !visit.headers().contains_key(headers::SESSION_ID) {
        return config.serves_modern() && request.looks_modern();
    }
    let named = request.meta(meta::PROTOCOL_VERSION).and_then(Value::as_str);
    named.is_some_and(|name| config.served(name).is_none_or(|revision| revision.is_modern()))
}
