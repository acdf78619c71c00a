//! Requests that the client cancels by id: all but those of modern HTTP, which it cancels by leaving.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::capacity::Place;
use crate::{
    Error, Result,
    exchange::{Exchange, Peer},
    message::{self, Message, Refusal, Request},
    methods,
    session::{Flight, InFlight, Session},
};

const MAX_BATCH: usize = 256;

/// A request that has been admitted. It can be cancelled from now on, even before it starts to run.
pub(super) struct Work {
    exchange: Exchange,
    request: Request,
    flight: Flight,
}

/// A request's share of the gateway's capacity, to be held until its response is on its way.
pub(super) type Admitted = (Work, Place);

impl Work {
    pub fn admit(
        exchange: Result<Exchange>,
        request: Request,
        in_flight: &InFlight,
        scope: &CancellationToken,
    ) -> Result<Admitted, Refusal> {
        let admit = || {
            let exchange = exchange?;
            Ok((exchange.gateway().0.capacity.request()?, in_flight.enter(&request.id, scope)?, exchange))
        };
        let (place, flight, exchange) = admit().map_err(|error| request.refuse(error))?;
        Ok((Self { exchange, request, flight }, place))
    }

    pub fn in_session(peer: &Peer, session: &Arc<Session>, request: Request) -> Result<Admitted, Refusal> {
        let exchange = Exchange::legacy(peer.clone(), session.clone(), &request);
        Self::admit(exchange, request, &session.in_flight, &session.ended)
    }

    /// The request's id and outcome, unless it was cancelled. The id is free again by then.
    pub async fn run(self) -> Option<(Value, Result<Value>)> {
        let Self { exchange, request, flight } = self;
        let id = request.id.clone();
        let outcome = flight.cancelled.run_until_cancelled(methods::dispatch(exchange, request)).await?;
        Some((id, outcome))
    }

    pub async fn response(self) -> Option<Value> {
        self.run().await.map(|(id, outcome)| message::response(id, outcome))
    }
}

/// Hands a notification or a response to the session. A request is given back.
pub(super) fn absorb(session: &Session, message: Message) -> Option<Request> {
    match message {
        Message::Request(request) => return Some(request),
        Message::Notification { method, params } => session.in_flight.notified(&method, &params),
        Message::Response { id, outcome } => session.deliver(&id, outcome),
    }
    None
}

/// The members of a 2025-03-26 batch that call for an answer.
pub(super) struct Batch(Vec<Result<Admitted, Refusal>>);

impl Batch {
    pub fn admit(peer: &Peer, session: Option<&Arc<Session>>, members: Vec<Value>) -> Result<Self> {
        let session = session.filter(|session| session.terms.revision.has_batches()).ok_or_else(no_batches)?;
        if !(1..=MAX_BATCH).contains(&members.len()) {
            return Err(Error::invalid_request(format!("A batch holds from 1 to {MAX_BATCH} messages")));
        }
        let admit = |member| match Message::read(member) {
            Ok(message) => absorb(session, message).map(|request| Work::in_session(peer, session, request)),
            Err(refusal) => Some(Err(refusal)),
        };
        Ok(Self(members.into_iter().filter_map(admit).collect()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// An array of responses, unless none is due.
    pub async fn response(self) -> Option<Value> {
        let responses = join_all(self.0.into_iter().map(|member| async move {
            match member {
                Ok((work, _place)) => work.response().await,
                Err(refusal) => Some(refusal.message()),
            }
        }));
        let responses: Vec<_> = responses.await.into_iter().flatten().collect();
        (!responses.is_empty()).then(|| responses.into())
    }
}

pub(super) fn no_batches() -> Error {
    Error::invalid_request("Batches exist only in revision 2025-03-26")
}
