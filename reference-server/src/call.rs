//! What a handler is given.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use mcpassay_protocol::{Revision, jsonrpc};
use serde_json::{Value, json};

use crate::{
    Answers, Ask, Denial, Error, Gateway, Identity, Level, Result, TaskHandle,
    exchange::{Exchange, Outgoing},
    gateway::lock,
    input, wire,
};

/// One call of a tool, read of a resource or use of a prompt.
///
/// Cancelling a request or a task drops its handler's future.
#[derive(Clone)]
pub struct Call {
    /// The name of the tool or prompt, or the URI of the resource.
    pub target: String,
    /// An object: a tool's arguments, valid under its input schema; a prompt's arguments; or a template's variables.
    pub arguments: Value,
    /// What the entry's gate passed to [`Decision::Proceed`](crate::Decision::Proceed), or null.
    pub input: Value,
    /// Set when the same run may be asked for again: after rounds of input, and in a task. A handler with side
    /// effects should do them once for each key.
    pub idempotency_key: Option<String>,
    pub(crate) exchange: Arc<Exchange>,
    pub(crate) task: Option<TaskHandle>,
    last_progress: Arc<Mutex<f64>>,
}

impl Call {
    pub(crate) fn new(exchange: Arc<Exchange>, target: String, arguments: Value) -> Self {
        let last_progress = Arc::new(Mutex::new(f64::NEG_INFINITY));
        Self { target, arguments, input: Value::Null, idempotency_key: None, exchange, task: None, last_progress }
    }

    /// A string argument; empty if it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.arguments[name].as_str().unwrap_or_default()
    }

    /// The caller. It comes from the transport, so nothing in a message can set it. With `?`, an anonymous caller is
    /// asked to log in.
    pub fn identity(&self) -> Result<&Identity, Denial> {
        self.exchange.identity().ok_or(Denial::Unauthenticated)
    }

    pub fn revision(&self) -> Revision {
        self.exchange.revision
    }

    pub fn gateway(&self) -> &Gateway {
        self.exchange.gateway()
    }

    /// The task that this call runs as, if any.
    pub fn task(&self) -> Option<&TaskHandle> {
        self.task.as_ref()
    }

    /// Whether the client has declared all that it takes to answer.
    pub fn can_ask(&self, ask: &Ask) -> bool {
        self.exchange.capabilities.require(ask, self.revision()).is_ok()
    }

    /// Reports progress, if the client asked for that and `progress` has increased.
    pub async fn progress(&self, progress: f64, total: Option<f64>, message: &str) {
        let Some(token) = self.exchange.progress_token.as_ref().filter(|_| self.advance(progress)) else { return };
        let mut params = json!({"progressToken": token, "progress": progress, "message": message});
        if let Some(total) = total.filter(|total| total.is_finite()) {
            params["total"] = total.into();
        }
        wire::progress(&mut params, self.revision());
        self.exchange.peer.send(jsonrpc::notification("notifications/progress", params)).await;
    }

    fn advance(&self, progress: f64) -> bool {
        let mut last = lock(&self.last_progress);
        let has_increased = progress.is_finite() && progress > *last;
        if has_increased {
            *last = progress;
        }
        has_increased
    }

    /// Sends a log message, if the client wants that level.
    pub async fn log(&self, level: Level, data: impl Into<Value>) {
        if self.exchange.log_level.is_some_and(|least| level >= least) {
            let params = json!({"level": level, "logger": self.target, "data": data.into()});
            self.exchange.peer.send(jsonrpc::notification("notifications/message", params)).await;
        }
    }

    /// Asks the client in the middle of a task, and waits for the answers. To ask before the work begins, with or
    /// without a task, give the entry a gate.
    pub async fn ask(&self, ask: Ask) -> Result<Answers> {
        self.exchange.capabilities.require(&ask, self.revision())?;
        match &self.task {
            Some(task) => Ok(task.ask(ask).await?),
            None if self.revision().is_modern() => Err(Error::Rpc(input::needs_tasks())),
            None => input::ask_directly(&self.exchange, &ask.requests, None).await,
        }
    }

    /// Frees the connection while the call goes on, if the client can poll for the rest (2025-11-25 over HTTP).
    pub async fn disconnect(&self, retry_after: Duration) {
        if self.revision() == Revision::V2025_11_25 {
            let _ = self.exchange.peer.outbox.send(Outgoing::Disconnect(retry_after)).await;
        }
    }

    /// The same call as a task. It outlives its request, so it sends nothing on that request's stream.
    pub(crate) fn into_task(self, task: TaskHandle) -> Self {
        let mut peer = self.exchange.peer.clone();
        peer.outbox = crate::exchange::outbox().0;
        let exchange = Exchange { peer, session: None, log_level: None, progress_token: None, ..*self.exchange };
        Self { exchange: Arc::new(exchange), task: Some(task), ..self }
    }
}
