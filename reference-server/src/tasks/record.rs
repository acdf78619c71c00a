//! A task as it is stored, and as each era writes it.

use mcpassay_protocol::{Revision, jsonrpc::RpcError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Denial, Result, exchange::Exchange, input::Capabilities, store};

/// Whose a task is. Only the same owner can see it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Owner {
    pub subject: String,
    /// A JSON array that begins with the gateway's task scope.
    pub scope: String,
}

impl Owner {
    /// The two eras have different kinds of task, so neither sees the other's. Where nobody logs in, only the session
    /// tells one legacy client from another, and keeps `tasks/list` from showing them each other's tasks.
    pub fn of(exchange: &Exchange) -> Result<Self> {
        let config = exchange.gateway().config();
        let session = exchange.session.as_ref().filter(|_| config.authenticator.is_none());
        let session = session.and_then(|session| session.terms.id.as_ref());
        Ok(Self {
            subject: exchange.peer.subject().ok_or(Denial::Unauthenticated)?.to_owned(),
            scope: json!([config.task_scope, exchange.revision.is_modern(), session]).to_string(),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum State {
    Working,
    /// Holds the questions that are still open.
    InputRequired(Map<String, Value>),
    Completed(Value),
    Failed(RpcError),
    Cancelled,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Task {
    pub id: String,
    pub owner: Owner,
    pub tool: String,
    pub revision: Revision,
    /// The legacy session that is told of changes.
    pub session: Option<String>,
    pub capabilities: Capabilities,
    pub state: State,
    pub created: i64,
    pub updated: i64,
    pub ttl: i64,
    pub poll_interval: i64,
    /// How many times it has asked. Keys on the wire begin with this number, so that none is used twice.
    pub round: u32,
    /// The answers so far in this round.
    pub answers: Map<String, Value>,
    /// Until when the built-in executor is known to be alive. None where the host runs the task, or it dies with us.
    pub lease: Option<i64>,
}

impl Task {
    pub fn is_live(&self) -> bool {
        matches!(self.state, State::Working | State::InputRequired(_))
    }

    pub fn expires(&self) -> i64 {
        self.created + self.ttl
    }

    pub fn status(&self) -> &'static str {
        match &self.state {
            State::Working => "working",
            State::InputRequired(_) => "input_required",
            // In 2025-11-25 a tool's own error fails the task; in the extension it is a result like any other.
            State::Completed(result) if result["isError"] == true && !self.revision.is_modern() => "failed",
            State::Completed(_) => "completed",
            State::Failed(_) => "failed",
            State::Cancelled => "cancelled",
        }
    }

    /// The fields that every status has.
    pub fn summary(&self) -> Value {
        let (ttl, poll) = if self.revision.is_modern() { ("ttlMs", "pollIntervalMs") } else { ("ttl", "pollInterval") };
        let mut task = json!({
            "taskId": self.id,
            "status": self.status(),
            "createdAt": store::iso_8601(self.created),
            "lastUpdatedAt": store::iso_8601(self.updated),
            ttl: self.ttl,
            poll: self.poll_interval,
        });
        match &self.state {
            State::Failed(error) => task["statusMessage"] = error.message.as_str().into(),
            _ if self.status() == "failed" => task["statusMessage"] = "The tool reported an error".into(),
            _ => {}
        }
        task
    }

    /// The extension's form, with the questions, the result or the error inside.
    pub fn details(&self) -> Value {
        let mut task = self.summary();
        match &self.state {
            State::InputRequired(requests) => task["inputRequests"] = requests.clone().into(),
            State::Completed(result) => {
                task["result"] = result.clone();
                task["result"]["resultType"] = "complete".into();
            }
            State::Failed(error) => task["error"] = json!(error),
            State::Working | State::Cancelled => {}
        }
        task
    }
}
