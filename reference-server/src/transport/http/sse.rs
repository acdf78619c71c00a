//! The HTTP+SSE transport of 2024-11-05: a GET carries all that the server sends, and POSTs all that the client does.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use futures_util::{StreamExt, stream};
use http::StatusCode;
use mcpassay_protocol::{
    http::{EVENT_STREAM, Response},
    sse::Event,
};

use super::{
    Visit,
    reply::{self, Reply},
};
use crate::{
    Gateway,
    exchange::{Outgoing, Peer},
    gateway::lock,
    seal,
    transport::connection::Connection,
};

pub(super) const POST_PATH: &str = "/message";

/// The open streams, by the id in their POST URL.
#[derive(Default)]
pub(crate) struct Connections(Mutex<HashMap<String, (Arc<Connection>, Peer)>>);

/// Ends the connection when its stream is dropped.
struct Registration {
    gateway: Gateway,
    id: String,
}

impl Drop for Registration {
    fn drop(&mut self) {
        lock(&self.gateway.0.connections.0).remove(&self.id);
    }
}

pub(super) fn open(visit: &Visit) -> Result<Response, Reply> {
    visit.require_accept(&[EVENT_STREAM])?;
    let (place, (peer, outgoing), id) = (visit.gateway.0.capacity.stream()?, visit.peer(), seal::random_id());
    let endpoint = Event { name: Some("endpoint".into()), ..Event::message(format!("{POST_PATH}?sessionId={id}")) };
    lock(&visit.gateway.0.connections.0).insert(id.clone(), (Arc::new(Connection::new(false)), peer));
    let held = (place, Registration { gateway: visit.gateway.clone(), id });
    let messages = stream::unfold((outgoing, held), |(mut outgoing, held)| async move {
        loop {
            if let Outgoing::Message(message) = outgoing.recv().await? {
                return Some((reply::event(&message).encode(), (outgoing, held)));
            }
        }
    });
    Ok(reply::events(stream::iter([endpoint.encode()]).chain(messages)))
}

pub(super) async fn post(visit: &Visit) -> Result<Response, Reply> {
    visit.require_json()?;
    let query = visit.request.uri().query().unwrap_or_default();
    let missing = || Reply::refusal(StatusCode::BAD_REQUEST, "Post to the URL that the `endpoint` event gave");
    let id = query.split('&').find_map(|pair| pair.strip_prefix("sessionId=")).ok_or_else(missing)?;
    let found = lock(&visit.gateway.0.connections.0).get(id).cloned();
    let found = found.filter(|(_, opener)| opener.subject() == visit.subject());
    let (connection, opener) =
        found.ok_or_else(|| Reply::refusal(StatusCode::NOT_FOUND, "Unknown or ended session"))?;
    // The subject is the opener's, but this request's token may carry other claims.
    connection.receive(&Peer { identity: visit.identity.clone(), ..opener }, visit.request.body()).await?;
    Ok(reply::accepted())
}
