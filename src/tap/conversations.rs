//! Says which conversation an exchange belongs to: a legacy session, or the run of modern requests.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard},
};

use http::HeaderValue;
use mcpassay_protocol::{
    Revision,
    headers::{PROTOCOL_VERSION, SESSION_ID},
    meta,
};
use serde_json::Value;

use crate::{
    results::Transport,
    transcript::{
        Conversation, Exchange, Frame,
        history::{Handshake, History},
    },
};

/// How many sessions are told apart. The oldest is forgotten first.
const SESSIONS: usize = 256;

/// Those of one HTTP endpoint, one HTTP+SSE stream or one process.
#[derive(Default)]
pub struct Conversations(Mutex<Known>);

#[derive(Default)]
struct Known {
    modern: Option<Arc<Conversation>>,
    /// The one that was last opened with `initialize`.
    legacy: Option<Arc<Conversation>>,
    /// Newest first.
    sessions: VecDeque<(HeaderValue, Arc<Conversation>)>,
    has_forgotten: bool,
}

impl Conversations {
    pub fn of(&self, exchange: &Exchange) -> Arc<Conversation> {
        let mut known = self.known();
        let mut messages = exchange.sent.iter().flat_map(Frame::messages);
        if let Some(initialize) = messages.find(|message| message["method"] == "initialize") {
            let offered = legacy_revision(initialize["params"]["protocolVersion"].as_str());
            let opened = Conversation::tapped(offered);
            if exchange.transport == Transport::Http && known.has_sessionless() {
                opened.update_history(|history| (history.has_gaps, history.is_mixed) = (true, true));
            }
            return known.legacy.insert(Arc::new(opened)).clone();
        }
        if is_modern(exchange) {
            return known.modern.get_or_insert_with(|| Arc::new(Conversation::tapped(Revision::LATEST))).clone();
        }
        match exchange.request_head.as_ref().and_then(|head| head.headers.get(SESSION_ID)) {
            Some(id) => known.session(id, exchange),
            None => known.current(),
        }
    }

    /// The one that a message without any hint belongs to.
    pub fn current(&self) -> Arc<Conversation> {
        self.known().current()
    }

    pub fn name_session(&self, id: &HeaderValue, conversation: &Arc<Conversation>) {
        conversation.update_history(|history| history.session_id = Some(id.clone()));
        self.known().remember(id, conversation);
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().expect("no holder of the conversations panics")
    }
}

impl Known {
    fn open_legacy(&self) -> Option<&Arc<Conversation>> {
        let is_open =
            |history: MutexGuard<History>| !matches!(history.handshake, Handshake::NotBegun | Handshake::Refused);
        self.legacy.as_ref().filter(|legacy| legacy.history().is_some_and(is_open))
    }

    fn has_sessionless(&self) -> bool {
        self.open_legacy().is_some_and(|legacy| !self.sessions.iter().any(|(_, named)| Arc::ptr_eq(named, legacy)))
    }

    fn current(&mut self) -> Arc<Conversation> {
        let found = self.open_legacy().or(self.modern.as_ref()).cloned();
        found.unwrap_or_else(|| {
            self.legacy.get_or_insert_with(|| Arc::new(Conversation::tapped(Revision::LATEST_LEGACY))).clone()
        })
    }

    /// An unknown id is a garbled one, unless its session may have begun out of our sight.
    fn session(&mut self, id: &HeaderValue, exchange: &Exchange) -> Arc<Conversation> {
        if let Some((_, conversation)) = self.sessions.iter().find(|(known, _)| known == id) {
            return conversation.clone();
        }
        if let Some(latest) = self.legacy.as_ref().filter(|_| !self.has_forgotten) {
            return latest.clone();
        }
        let joined = Arc::new(Conversation::tapped(legacy_revision(exchange.request_header(PROTOCOL_VERSION))));
        joined.update_history(|history| history.has_gaps = true);
        self.remember(id, &joined);
        self.has_forgotten = true;
        joined
    }

    fn remember(&mut self, id: &HeaderValue, conversation: &Arc<Conversation>) {
        self.sessions.push_front((id.clone(), conversation.clone()));
        self.has_forgotten |= self.sessions.len() > SESSIONS;
        self.sessions.truncate(SESSIONS);
    }
}

/// Any one sign will do, so that a modern request which lacks another is judged as modern. A session outweighs the
/// header, which may just be wrong.
pub fn is_modern(exchange: &Exchange) -> bool {
    let message = exchange.sent_json().unwrap_or(&Value::Null);
    let named = meta::of_request(message, meta::PROTOCOL_VERSION).and_then(Value::as_str);
    let in_header = exchange.request_header(PROTOCOL_VERSION).filter(|_| exchange.request_header(SESSION_ID).is_none());
    let is_legacy = |version: &str| version.parse::<Revision>().is_ok_and(|revision| !revision.is_modern());
    message["method"] == "server/discover"
        || named.is_some_and(|version| !is_legacy(version))
        || (exchange.request().is_some() && in_header == Some(Revision::LATEST.as_str()))
}

fn legacy_revision(named: Option<&str>) -> Revision {
    named.and_then(|version| version.parse().ok()).unwrap_or(Revision::LATEST).min(Revision::LATEST_LEGACY)
}
