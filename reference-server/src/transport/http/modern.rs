//! Modern Streamable HTTP: each POST stands alone, its headers mirror its body, and leaving cancels it.

use std::borrow::Cow;

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream};
use http::HeaderMap;
use mcpassay_protocol::{
    headers,
    http::Response,
    jsonrpc::{RpcError, code},
    meta,
};
use serde_json::Value;
use tokio::sync::mpsc;

use super::{
    Visit,
    reply::{self, Reply},
};
use crate::{
    Error, Result,
    exchange::{Exchange, Outgoing, Peer, modern_version},
    message::{self, Message, Request},
    methods,
    transport::capacity::Place,
};

pub(super) async fn post(visit: &Visit, message: Message, room: Option<Place>) -> Result<Response, Reply> {
    let request = match message {
        Message::Request(request) => request,
        Message::Notification { .. } => return Ok(reply::accepted()),
        Message::Response { .. } => return Err(Error::invalid_request("The server has asked nothing").into()),
    };
    let (peer, mut outgoing) = visit.peer();
    let (exchange, place) = admit(visit, peer, &request).map_err(|error| request.refuse(error))?;
    let id = request.id.clone();
    let mut work = methods::dispatch(exchange, request).boxed();
    // The status is still open until something is sent. From then on the stream owns the work, so that dropping the
    // stream drops the work.
    let (first, work) = tokio::select! {
        biased;
        outcome = &mut work => match outgoing.try_recv() {
            Ok(first) => (first, std::future::ready(outcome).boxed()),
            Err(_) => return Ok(reply::lone(visit, &reply::settle(id, outcome, true)?)),
        },
        Some(first) = outgoing.recv() => (first, work),
    };
    let response = work.map(move |outcome| {
        drop((place, room));
        message::response(id, outcome)
    });
    Ok(stream_rest(first, outgoing, response.boxed()))
}

fn stream_rest(first: Outgoing, outgoing: mpsc::Receiver<Outgoing>, response: BoxFuture<'static, Value>) -> Response {
    let rest = stream::unfold(Some((outgoing, response)), |state| async move {
        let (mut outgoing, mut response) = state?;
        tokio::select! {
            biased;
            Some(next) = outgoing.recv() => Some((vec![next], Some((outgoing, response)))),
            response = &mut response => {
                let queued = std::iter::from_fn(|| outgoing.try_recv().ok());
                Some((queued.chain([Outgoing::Message(response)]).collect(), None))
            }
        }
    });
    reply::events(stream::iter([first]).chain(rest.flat_map(stream::iter)).filter_map(|next| async move {
        let Outgoing::Message(message) = next else { return None };
        Some(reply::event(&message).encode())
    }))
}

fn admit(visit: &Visit, peer: Peer, request: &Request) -> Result<(Exchange, Place)> {
    let sent = visit.headers();
    let version = modern_version(&visit.gateway, request)?;
    require(plain(sent, headers::PROTOCOL_VERSION) == Some(version), "MCP-Protocol-Version", meta::PROTOCOL_VERSION)?;
    let exchange = Exchange::modern(peer, request)?;
    require(plain(sent, headers::METHOD) == Some(&request.method), "Mcp-Method", "the method")?;
    if let Some(parameter) = headers::name_parameter(&request.method) {
        require(decoded(sent, headers::NAME)?.as_deref() == request.params[parameter].as_str(), "Mcp-Name", parameter)?;
    }
    let tool = request.params["name"].as_str().filter(|_| request.method == "tools/call");
    if let Some(tool) = tool.and_then(|name| visit.gateway.catalog().tools.get(name)) {
        for binding in &tool.prepared()?.bindings {
            let name = binding.header_name();
            let agrees = binding.matches(&request.params["arguments"], decoded(sent, &name)?.as_deref());
            require(agrees, &name, "its argument")?;
        }
    }
    Ok((exchange, visit.gateway.0.capacity.request()?))
}

/// A header that is sent exactly once. With two, a proxy might act on one and we on the other.
fn plain<'a>(sent: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let mut values = sent.get_all(name).into_iter();
    values.next().filter(|_| values.next().is_none())?.to_str().ok().map(str::trim)
}

/// A header that may be absent, or wrapped in base64.
fn decoded<'a>(sent: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>> {
    let mut values = sent.get_all(name).into_iter();
    let value = values.next().map(|value| headers::decode(value.as_bytes())).transpose();
    match values.next() {
        Some(_) => Err(mismatch(format!("The header {name} is sent twice"))),
        None => value.map_err(|fault| mismatch(format!("The header {name} is malformed: {fault}"))),
    }
}

fn require(agrees: bool, header: &str, source: &str) -> Result<()> {
    agrees.then_some(()).ok_or_else(|| mismatch(format!("The header {header} is missing or differs from {source}")))
}

fn mismatch(text: String) -> Error {
    RpcError::new(code::HEADER_MISMATCH, text).into()
}
