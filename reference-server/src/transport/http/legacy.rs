//! Legacy Streamable HTTP: sessions, and work that goes on when its connection is lost.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use http::{HeaderValue, StatusCode};
use mcpassay_protocol::{
    Revision, headers,
    http::{EVENT_STREAM, Response, empty_response, header},
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{
    Visit,
    reply::{self, Reply},
    streams::Writer,
};
use crate::{
    exchange::{Outgoing, unsupported_version},
    message::{self, Message, Request},
    methods,
    session::Session,
    transport::{
        capacity::Place,
        work::{Batch, Work, absorb},
    },
};

pub(super) async fn post(visit: &Visit, message: Message, room: Option<Place>) -> Result<Response, Reply> {
    let id = match &message {
        Message::Request(request) if request.method == "initialize" => return initialize(visit, request).await,
        Message::Request(request) => &request.id,
        _ => &Value::Null,
    };
    let session = session(visit).await.map_err(|reply| reply.to(id))?;
    let Some(request) = absorb(&session, message) else { return Ok(reply::accepted()) };
    let (peer, outgoing) = visit.peer();
    let (work, place) = Work::in_session(&peer, &session, request)?;
    let response = work.run().map(|ended| ended.map(|(id, outcome)| reply::settle(id, outcome, false)));
    answer(visit, session, response.boxed(), outgoing, (place, room)).await
}

pub(super) async fn batch(visit: &Visit, members: Vec<Value>, room: Option<Place>) -> Result<Response, Reply> {
    let (session, (peer, outgoing)) = (session(visit).await?, visit.peer());
    let batch = Batch::admit(&peer, Some(&session), members)?;
    if batch.is_empty() {
        return Ok(reply::accepted());
    }
    answer(visit, session, batch.response().map(|responses| responses.map(Ok)).boxed(), outgoing, room).await
}

/// Opens the stream for messages that belong to no request, or resumes any stream.
pub(super) async fn get(visit: &Visit) -> Result<Response, Reply> {
    visit.require_accept(&[EVENT_STREAM])?;
    let (session, streams) = (session(visit).await?, &visit.gateway.0.streams);
    let place = visit.gateway.0.capacity.stream()?;
    if let Some(last_event) = visit.headers().get(headers::LAST_EVENT_ID) {
        let resumed = last_event.to_str().ok().and_then(|last_event| streams.resume(&session, last_event));
        let resumed = resumed.ok_or_else(|| Reply::refusal(StatusCode::BAD_REQUEST, "Unknown or expired event id"))?;
        return Ok(resumed.response(Some(place)));
    }
    let (reader, writer) = streams.standalone(&session);
    if let Some(writer) = writer {
        let (peer, outgoing) = visit.peer();
        tokio::spawn(relay(writer, session.notify(&peer).map(|()| None), outgoing));
    }
    Ok(reader.response(Some(place)))
}

pub(super) async fn delete(visit: &Visit) -> Result<Response, Reply> {
    if let Some(id) = &session(visit).await?.terms.id {
        visit.gateway.0.sessions.end(id).await?;
    }
    Ok(empty_response(StatusCode::OK))
}

async fn initialize(visit: &Visit, request: &Request) -> Result<Response, Reply> {
    let (gateway, id) = (&visit.gateway, request.id.clone());
    let (session, result) = match methods::initialize(&visit.peer().0, &request.params, gateway.config().sessions) {
        Ok(agreed) => agreed,
        Err(error) => return Ok(reply::lone(visit, &message::response(id, Err(error)))),
    };
    let mut response = reply::lone(visit, &message::response(id, Ok(result)));
    let Some(id) = session.terms.id.clone() else { return Ok(response) };
    // A client that starts over has no more use for the session that it presents.
    if let Some(old) = header(visit.headers(), headers::SESSION_ID)
        && gateway.0.sessions.find(old, visit.subject()).await?.is_some()
    {
        gateway.0.sessions.end(old).await?;
    }
    gateway.0.sessions.begin(&id, session).await?;
    response.headers_mut().insert(headers::SESSION_ID, HeaderValue::try_from(id).expect("ids are hexadecimal"));
    Ok(response)
}

/// The session that a request belongs to. Its revision stands, whichever served one the header names.
async fn session(visit: &Visit) -> Result<Arc<Session>, Reply> {
    let (gateway, revision) = (&visit.gateway, named_revision(visit)?);
    if !gateway.config().sessions {
        return Ok(methods::sessionless(gateway, revision));
    }
    let missing = || Reply::refusal(StatusCode::BAD_REQUEST, "Mcp-Session-Id is required after `initialize`");
    let id = visit.headers().get(headers::SESSION_ID).ok_or_else(missing)?.to_str().unwrap_or_default();
    let session = gateway.0.sessions.find(id, visit.subject()).await?;
    session.ok_or_else(|| Reply::refusal(StatusCode::NOT_FOUND, "Unknown or ended session"))
}

fn named_revision(visit: &Visit) -> crate::Result<Option<Revision>> {
    let name = visit.headers().get(headers::PROTOCOL_VERSION).map(|name| String::from_utf8_lossy(name.as_bytes()));
    let gateway = &visit.gateway;
    name.map(|name| gateway.config().served(&name).ok_or_else(|| unsupported_version(gateway, &name))).transpose()
}

/// How a request's work begins to answer.
enum Opening {
    Lone(Result<Value, Reply>),
    Stream(Response),
}

/// Runs `work` apart from the connection, keeping `held` meanwhile. It is answered with a stream unless its response
/// is all that it sends.
async fn answer(
    visit: &Visit,
    session: Arc<Session>,
    mut work: BoxFuture<'static, Option<Result<Value, Reply>>>,
    mut outgoing: mpsc::Receiver<Outgoing>,
    held: impl Send + 'static,
) -> Result<Response, Reply> {
    let (gateway, prefers_sse) = (visit.gateway.clone(), reply::prefers_sse(visit));
    let (opened, opening) = oneshot::channel();
    tokio::spawn(async move {
        let _held = held;
        let (first, work) = tokio::select! {
            biased;
            ended = &mut work => match ended {
                Some(ended) if outgoing.is_empty() && (ended.is_err() || !prefers_sse) => {
                    return drop(opened.send(Opening::Lone(ended)));
                }
                ended => (None, std::future::ready(ended).boxed()),
            },
            Some(first) = outgoing.recv() => (Some(first), work),
        };
        let (reader, writer) = gateway.0.streams.open(&session);
        first.into_iter().for_each(|first| writer.write(first));
        drop(opened.send(Opening::Stream(reader.response(None))));
        relay(writer, work.map(|ended| Some(ended?.unwrap_or_else(Reply::message))), outgoing).await;
    });
    match opening.await.map_err(crate::Error::crashed)? {
        Opening::Lone(response) => Ok(reply::lone(visit, &response?)),
        Opening::Stream(response) => Ok(response),
    }
}

/// Writes what `work` sends to a stream, then its response if it has one, which ends the stream.
async fn relay(writer: Writer, work: impl Future<Output = Option<Value>>, mut outgoing: mpsc::Receiver<Outgoing>) {
    tokio::pin!(work);
    let response = loop {
        tokio::select! {
            biased;
            Some(next) = outgoing.recv() => writer.write(next),
            response = &mut work => break response,
        }
    };
    if let Some(response) = response {
        let queued = std::iter::from_fn(|| outgoing.try_recv().ok());
        queued.chain([Outgoing::Message(response)]).for_each(|next| writer.write(next));
    }
}
