//! Streamable HTTP: a POST for each message. The legacy era adds sessions, a GET stream and resumption.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use mcpassay_protocol::{
    Revision,
    headers::{LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID},
    http::{Body, EVENT_STREAM, Handler, JSON, has_media_type},
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::Value;
use url::Url;

use super::{
    Messages, Reply,
    events::Events,
    web::{Endpoint, read_json},
};
use crate::{Error, limits, lock};

#[derive(Clone)]
pub struct Streamable {
    endpoint: Endpoint,
    /// For the requests that belong to no call.
    headers: HeaderMap,
    session: Arc<Mutex<Session>>,
}

#[derive(Default)]
struct Session {
    id: Option<HeaderValue>,
    revision: Option<Revision>,
    is_lost: bool,
}

impl Streamable {
    pub fn new(url: Url, handler: Handler, headers: HeaderMap) -> Self {
        Self { endpoint: Endpoint { url, handler }, headers, session: Arc::default() }
    }

    /// Records what `initialize` agreed on, which makes the session usable.
    pub fn begin_session(&self, revision: Revision) {
        let mut session = lock(&self.session);
        (session.revision, session.is_lost) = (Some(revision), false);
    }

    pub fn has_lost_session(&self) -> bool {
        lock(&self.session).is_lost
    }

    pub async fn send(&self, message: &Value, headers: HeaderMap) -> Result<Reply, Error> {
        let is_initialize = jsonrpc::method(message) == Some("initialize");
        let is_modern = meta::of_request(message, meta::PROTOCOL_VERSION).is_some();
        let mut headers = if is_initialize || is_modern { headers } else { self.in_session(headers)? };
        let posted = self.endpoint.post(message, headers.clone()).await;
        let response = posted.map_err(|error| self.notice_loss(error, &headers))?;
        if is_initialize && let Some(id) = response.headers().get(SESSION_ID) {
            headers.insert(SESSION_ID, id.clone());
            lock(&self.session).id = Some(id.clone());
        }

        if jsonrpc::kind(message) != Kind::Request {
            Ok(Reply::Shared)
        } else if has_media_type(response.headers(), JSON) {
            read_json(response).await.map(Reply::Json)
        } else if has_media_type(response.headers(), EVENT_STREAM) {
            let events = Events::new(response.into_body());
            Ok(Reply::Stream(if is_modern { events.into_messages() } else { self.resumable(events, headers, false) }))
        } else {
            Err(Error::invalid(format!("HTTP {} with neither JSON nor an event stream", response.status())))
        }
    }

    /// Opens the GET stream, for messages that belong to no request.
    pub async fn listen(&self) -> Result<Messages, Error> {
        let headers = self.in_session(self.headers.clone())?;
        let events = Events::new(self.endpoint.get_events(headers.clone()).await?);
        Ok(self.resumable(events, headers, true))
    }

    pub async fn end_session(&self) {
        if let Ok(headers) = self.in_session(self.headers.clone())
            && headers.contains_key(SESSION_ID)
        {
            // A server may refuse, and then there is nothing more to do.
            let _ = self.endpoint.call(Method::DELETE, headers, Bytes::new()).await;
        }
    }

    fn in_session(&self, mut headers: HeaderMap) -> Result<HeaderMap, Error> {
        let session = lock(&self.session);
        if session.is_lost {
            return Err(Error::SessionLost);
        }
        if let Some(id) = &session.id {
            headers.insert(SESSION_ID, id.clone());
        }
        if let Some(revision) = session.revision.filter(|revision| revision.has_version_header()) {
            headers.insert(PROTOCOL_VERSION, HeaderValue::from_static(revision.as_str()));
        }
        Ok(headers)
    }

    /// A 404 ends the session that the request named, which need not be the present one.
    fn notice_loss(&self, error: Error, sent: &HeaderMap) -> Error {
        let (Error::Status { status: StatusCode::NOT_FOUND, .. }, Some(id)) = (&error, sent.get(SESSION_ID)) else {
            return error;
        };
        let mut session = lock(&self.session);
        if session.id.as_ref() == Some(id) {
            *session = Session { is_lost: true, ..Session::default() };
        }
        Error::SessionLost
    }

    /// The messages of a stream, over as many connections as it takes.
    /// Without an event id to go on from, it ends with its connection unless it `may_start_over`.
    fn resumable(&self, events: Events, headers: HeaderMap, may_start_over: bool) -> Messages {
        let messages =
            stream::try_unfold((self.clone(), events, headers), move |(http, mut events, headers)| async move {
                loop {
                    if let Some(message) = events.next_message().await? {
                        return Ok(Some((message, (http, events, headers))));
                    }
                    let can_reconnect = may_start_over || events.last_id.is_some();
                    if !can_reconnect || events.idle_reconnections == limits::IDLE_RECONNECTIONS {
                        return Ok(None);
                    }
                    http.reconnect(&mut events, headers.clone()).await?;
                }
            });
        messages.boxed()
    }

    async fn reconnect(&self, events: &mut Events, mut headers: HeaderMap) -> Result<(), Error> {
        events.idle_reconnections += 1;
        tokio::time::sleep(events.retry).await;
        if let Some(id) = &events.last_id {
            headers.insert(LAST_EVENT_ID, id.clone());
        }
        match self.endpoint.get_events(headers.clone()).await {
            Ok(body) => events.continue_with(body),
            // The network may be back by the next attempt.
            Err(Error::Io(_)) => events.continue_with(Body::empty()),
            Err(error) => return Err(self.notice_loss(error, &headers)),
        }
        Ok(())
    }
}
