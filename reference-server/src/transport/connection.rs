//! One channel that carries all of a client's messages both ways, as stdio and HTTP+SSE do.

use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::work::{Admitted, Batch, Work, absorb};
use crate::{
    Error, Result,
    exchange::{Exchange, Peer},
    message::{self, Message, Refusal, Request},
    methods,
    session::{InFlight, Session},
};

/// Dropping it stops all of its work.
pub(crate) struct Connection {
    serves_modern: bool,
    session: OnceLock<Arc<Session>>,
    /// The requests outside the session: modern ones, and pings that come before it.
    in_flight: InFlight,
    closed: CancellationToken,
    requests: TaskTracker,
}

impl Connection {
    pub fn new(serves_modern: bool) -> Self {
        Self {
            serves_modern,
            session: OnceLock::new(),
            in_flight: InFlight::default(),
            closed: CancellationToken::new(),
            requests: TaskTracker::new(),
        }
    }

    /// Takes one message, whose answer goes to `peer` in due course. A refusal is for the caller to deliver.
    pub async fn receive(&self, peer: &Peer, bytes: &[u8]) -> Result<(), Refusal> {
        // A client that does not read its responses is not read from either.
        drop(peer.outbox.reserve().await);
        let room = peer.gateway.0.capacity.message(bytes)?;
        let message = match message::parse(bytes)? {
            Value::Array(members) => {
                self.answer(peer, Batch::admit(peer, self.session.get(), members)?.response(), room);
                return Ok(());
            }
            message => Message::read(message)?,
        };
        if let Message::Notification { method, params } = &message {
            self.in_flight.notified(method, params);
        }
        let request = match (self.session.get(), message) {
            (_, Message::Request(request)) => Some(request),
            (Some(session), message) => absorb(session, message),
            (None, _) => None,
        };
        match request {
            Some(request) if request.method == "initialize" && !self.is_modern(peer, &request) => {
                self.initialize(peer, request).await;
            }
            Some(request) => match self.admit(peer, request) {
                Ok((work, place)) => self.answer(peer, work.response(), (place, room)),
                Err(refusal) => peer.send(refusal.message()).await,
            },
            None => {}
        }
        Ok(())
    }

    /// Resolves when every request has been answered.
    pub async fn drained(&self) {
        self.requests.close();
        self.requests.wait().await;
    }

    fn is_modern(&self, peer: &Peer, request: &Request) -> bool {
        self.serves_modern && (request.looks_modern() || !peer.gateway.config().serves_legacy())
    }

    fn admit(&self, peer: &Peer, request: Request) -> Result<Admitted, Refusal> {
        let exchange = match self.session.get() {
            _ if self.is_modern(peer, &request) => Exchange::modern(peer.clone(), &request),
            Some(session) => return Work::in_session(peer, session, request),
            None if request.method == "ping" => {
                Exchange::legacy(peer.clone(), methods::sessionless(&peer.gateway, None), &request)
            }
            // With no session, it can only be a modern request that lacks its `_meta`.
            None if self.serves_modern => Exchange::modern(peer.clone(), &request),
            None => Err(Error::invalid_request("`initialize` must come first")),
        };
        Work::admit(exchange, request, &self.in_flight, &self.closed)
    }

    /// Done before the next message is read, so that a client may send that one without waiting.
    async fn initialize(&self, peer: &Peer, request: Request) {
        let outcome = methods::initialize(peer, &request.params, true).and_then(|(session, result)| {
            self.session
                .set(session.clone())
                .map_err(|_| Error::invalid_request("The session is already initialized"))?;
            Ok((session.notify(peer), result))
        });
        match outcome {
            Ok((notifications, result)) => {
                peer.send(message::response(request.id, Ok(result))).await;
                tokio::spawn(notifications);
            }
            Err(error) => peer.send(request.refuse(error).message()).await,
        }
    }

    /// `held` is kept until the response is on its way.
    fn answer(
        &self,
        peer: &Peer,
        response: impl Future<Output = Option<Value>> + Send + 'static,
        held: impl Send + 'static,
    ) {
        let peer = peer.clone();
        self.requests.spawn(async move {
            if let Some(response) = response.await {
                peer.send(response).await;
            }
            drop(held);
        });
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.closed.cancel();
        self.session.get().inspect(|session| session.ended.cancel());
    }
}
