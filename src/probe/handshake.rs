//! The life of a session: opening it, listening on it, asking whether it is still up, and closing it.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use http::Method;
use mcpassay_protocol::Revision;
use serde_json::{Value, json};

use super::{Draft, Session};
use crate::{
    results::Transport,
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked},
};

/// How long tidying up after ourselves may take.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) fn client_info() -> Value {
    json!({"name": "mcpassay", "version": env!("CARGO_PKG_VERSION")})
}

/// Every kind of input that a client can give at `revision`, so that a server shows all that it asks for.
pub fn full_capabilities(revision: Revision) -> Value {
    match revision {
        _ if revision >= Revision::V2025_11_25 => {
            json!({"roots": {}, "sampling": {"tools": {}}, "elicitation": {"form": {}, "url": {}}})
        }
        Revision::V2025_06_18 => json!({"roots": {}, "sampling": {}, "elicitation": {}}),
        _ => json!({"roots": {}, "sampling": {}}),
    }
}

impl Session {
    /// Another connection to the same server at the same revision, on which nothing has been sent.
    /// On stdio that starts a process, which is what a run's time goes on.
    pub async fn sibling(&self, capabilities: Value) -> Outcome<Self> {
        Self::connect(self.probe(), self.transport(), self.conversation().sibling(), capabilities).await.setup()
    }

    /// A correct `initialize` that offers `version`.
    pub fn initialize(&self, version: &str) -> Draft {
        let params =
            json!({"protocolVersion": version, "capabilities": self.state.capabilities, "clientInfo": client_info()});
        Draft::of(mcpassay_protocol::jsonrpc::request(self.next_id(), "initialize", params))
    }

    /// The first request of this revision: `server/discover` or `initialize`.
    pub fn opening(&self) -> Draft {
        if self.revision().is_modern() { self.heartbeat() } else { self.initialize(self.revision().as_str()) }
    }

    /// Does all that a client does before its first real request.
    pub async fn handshake(&self) -> Outcome {
        let revision = self.revision();
        if revision.is_modern() && self.transport() == Transport::Http {
            return Ok(());
        }
        let opening = self.send(self.opening()).await?;
        if opening.result().is_none() || self.revision() != revision {
            return blocked(format!(
                "a second connection could not be opened: {} got {}",
                opening.subject(),
                opening.outcome()
            ));
        }
        self.initialized().await.map(drop)
    }

    /// Ends a legacy handshake.
    pub async fn initialized(&self) -> Outcome<Option<Arc<Exchange>>> {
        if self.revision().is_modern() {
            return Ok(None);
        }
        self.tell(self.notification("notifications/initialized", Value::Null)).await.map(Some)
    }

    /// Keeps the standalone GET stream of a legacy session open, as a server may send its requests there.
    pub fn listen(&self) {
        let was_listening = self.state.listens.swap(true, Ordering::Relaxed);
        if was_listening || self.revision().is_modern() || self.transport() != Transport::Http {
            return;
        }
        let (session, closing) = (self.clone(), self.state.closing.clone());
        let listening = async move {
            let get = Draft::bodiless(Method::GET).timeout(Duration::from_secs(24 * 3600));
            let Ok(mut live) = session.open(get).await else { return };
            live.judge_so_far();
            while live.next().await.is_some() {
                live.judge_so_far();
            }
            live.close();
        };
        self.state.background.spawn(closing.run_until_cancelled_owned(listening));
    }

    /// Passes if the server still answers on this session; else gives the exchange that shows it does not.
    pub async fn check_pulse(&self) -> Result<(), Arc<Exchange>> {
        match self.send(self.heartbeat()).await {
            Ok(exchange) if exchange.result().is_none() && !is_plain_error(&exchange) => Err(exchange),
            _ => Ok(()),
        }
    }

    /// Closes stdin, and says whether the server then ended within `patience`.
    pub async fn ends_with_its_input(&self, patience: Duration) -> bool {
        match self.state.channel.get() {
            Some(channel) => channel.close_input(patience).await,
            None => false,
        }
    }

    /// Ends the session as a polite client does, and stops a stdio server.
    pub async fn close(&self) {
        let was_open = !self.is_closed();
        self.abandon().await;
        if was_open && self.session_id().is_some() {
            let _ = self.send(Draft::bodiless(Method::DELETE).timeout(CLOSE_TIMEOUT)).await;
        }
    }

    /// Ends a session that the server no longer answers on.
    pub async fn abandon(&self) {
        self.state.closing.cancel();
        if let Some(channel) = self.state.channel.get() {
            channel.stop().await;
        }
    }

    pub fn is_closed(&self) -> bool {
        self.state.closing.is_cancelled()
    }
}

/// A server that refuses `ping` is wrong, but up. One that has lost our session, or fails inside, is not.
fn is_plain_error(exchange: &Exchange) -> bool {
    let is_lost = exchange.request_header(mcpassay_protocol::headers::SESSION_ID).is_some()
        && matches!(exchange.status(), Some(400 | 404))
        && exchange.error_code() != Some(mcpassay_protocol::jsonrpc::code::METHOD_NOT_FOUND);
    (exchange.error().is_some() || exchange.is_challenge()) && !exchange.is_troubled() && !is_lost
}
