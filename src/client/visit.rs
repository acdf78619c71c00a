//! What one launch of the client did, and the questions that judges ask of it.

use std::{fmt, sync::Arc, time::Duration};

use http::Extensions;
use mcpassay_protocol::{
    Revision,
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::Value;
use tokio::time::Instant;

use super::{Contract, LAST_TOOL, Scenario, Stage, Tool, venue::Records};
use crate::{
    results::Transport,
    tap::is_modern,
    transcript::{Exchange, Frame, history::Handshake},
    verdict::{Outcome, Stop, fail, skip},
};

pub struct Visit {
    /// The one that was agreed on, or else the one that was served.
    pub revision: Revision,
    pub transport: Transport,
    pub contract: Contract,
    pub ending: Ending,
    /// The end of it.
    pub stderr: String,
    /// All that the client sent to the MCP endpoint, in order, without the answers.
    pub sent: Vec<Sent>,
    /// The same exchanges with their answers, in the order in which they ended.
    pub answered: Vec<Arc<Exchange>>,
    /// Requests for anything else, with the whole URL as their target.
    pub fetches: Vec<Arc<Exchange>>,
    /// What the scenarios left in [`Stage::kept`].
    pub kept: Extensions,
    tools: Vec<Tool>,
    /// The tool that an official driver knows under another name.
    renamed: Option<(String, &'static str)>,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub at: Instant,
    /// That of its conversation at the time.
    pub revision: Revision,
    /// How far that conversation had come.
    pub handshake: Handshake,
    pub exchange: Arc<Exchange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Clean,
    /// With this exit code.
    Failed(i32),
    /// By this signal.
    Crashed(String),
    /// We ended it after this long a silence.
    Hung(Duration),
    /// We ended it because it kept sending.
    Runaway,
    /// A person drove it.
    Unwatched,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clean => write!(f, "exited with 0"),
            Self::Failed(code) => write!(f, "exited with {code}"),
            Self::Crashed(signal) => write!(f, "crashed ({signal})"),
            Self::Hung(limit) => write!(f, "hung for {} s", limit.as_secs_f64()),
            Self::Runaway => write!(f, "kept sending until it was stopped"),
            Self::Unwatched => write!(f, "stopped"),
        }
    }
}

impl Sent {
    /// Null unless it is JSON.
    pub fn message(&self) -> &Value {
        self.exchange.sent_json().unwrap_or(&Value::Null)
    }

    pub fn params(&self) -> &Value {
        &self.message()["params"]
    }
}

impl Visit {
    pub(super) fn new(
        stage: Stage,
        contract: Contract,
        records: Records,
        renamed: Option<(String, &'static str)>,
        (ending, stderr): (Ending, String),
    ) -> Self {
        let (revision, Stage { transport, kept, tools, .. }) = (stage.guest.revision(), stage);
        let Records { sent, answered, fetches, .. } = records;
        Self { revision, transport, contract, ending, stderr, sent, answered, fetches, kept, tools, renamed }
    }

    /// The requests and notifications with this method. Here and below, a probe that was turned away does not count.
    pub fn requests(&self, method: &str) -> impl Iterator<Item = &Sent> + Clone {
        self.sent.iter().filter(move |sent| self.is(&sent.exchange, method))
    }

    pub fn has_sent(&self, method: &str) -> bool {
        self.requests(method).next().is_some()
    }

    pub fn calls(&self, tool: &str) -> impl Iterator<Item = &Sent> + Clone {
        self.requests("tools/call").filter(move |sent| self.is_call_of(&sent.exchange, tool))
    }

    pub fn has_called(&self, tool: &str) -> bool {
        self.calls(tool).next().is_some()
    }

    /// The first request with this method, with its answer. Without one the check is skipped.
    pub fn exchange(&self, method: &str) -> Outcome<&Arc<Exchange>> {
        let found = self.answered.iter().find(|exchange| self.is(exchange, method));
        let unanswered = || self.requests(method).next().map(|sent| &sent.exchange);
        found.or_else(unanswered).ok_or_else(|| Stop::Skip(format!("the client never sent {method}")))
    }

    /// The listing of the tools, or the last result before it if the client never got that far.
    pub fn listing_or_opening(&self) -> Outcome<&Arc<Exchange>> {
        let opening = self.answered.iter().rfind(|exchange| exchange.result().is_some());
        self.exchange("tools/list").or_else(|never| opening.ok_or(never))
    }

    /// The first call of this tool, with its answer. Without one the check is skipped.
    pub fn call(&self, tool: &str) -> Outcome<&Arc<Exchange>> {
        let mut exchanges = self.answered.iter().chain(self.sent.iter().map(|sent| &sent.exchange));
        let found = exchanges.find(|exchange| self.is_call_of(exchange, tool));
        found.ok_or_else(|| Stop::Skip(format!("the client never called the tool `{tool}`")))
    }

    /// The exchange in which the server sent the request with this id.
    pub fn question(&self, id: &Value) -> Outcome<Arc<Exchange>> {
        let asks = |frame: &&Frame| {
            frame.messages().iter().any(|said| jsonrpc::kind(said) == Kind::Request && said["id"] == *id)
        };
        let shown = |exchange: &Arc<Exchange>| {
            let frames = vec![exchange.frames.iter().find(asks)?.clone()];
            Some(Arc::new(Exchange { frames, ..Exchange::clone(exchange) }))
        };
        self.answered
            .iter()
            .find_map(shown)
            .ok_or_else(|| Stop::Skip("the client gave the server no occasion to ask".into()))
    }

    /// The client's response to the server's request with this id, and what it came in.
    pub fn response(&self, id: &Value) -> Option<(&Value, &Arc<Exchange>)> {
        self.sent.iter().find_map(|sent| {
            let mut messages = sent.exchange.sent.iter().flat_map(Frame::messages);
            Some((
                messages.find(|said| said.get("method").is_none() && jsonrpc::same_id(&said["id"], id))?,
                &sent.exchange,
            ))
        })
    }

    /// The requests for URLs that hold this text.
    pub fn fetches_of<'a>(&'a self, part: &'a str) -> impl Iterator<Item = &'a Arc<Exchange>> {
        self.fetches
            .iter()
            .filter(move |fetch| fetch.request_head.as_ref().is_some_and(|head| head.target.contains(part)))
    }

    /// Whether the client declared the capability at this pointer, in the era that was served.
    pub fn declares(&self, pointer: &str) -> bool {
        let declared = |sent: &Sent| match self.revision.is_modern() {
            true => meta::of_request(sent.message(), meta::CLIENT_CAPABILITIES).cloned(),
            false => sent.params().get("capabilities").cloned(),
        };
        self.sent
            .iter()
            .filter_map(declared)
            .any(|capabilities| capabilities.pointer(pointer).is_some_and(Value::is_object))
    }

    /// Whether the client sent a modern request.
    pub fn has_tried_modern(&self) -> bool {
        self.sent.iter().any(|sent| sent.revision.is_modern())
    }

    /// Whether the client was still starting when its time ran out.
    pub fn never_started(&self) -> bool {
        matches!(self.ending, Ending::Hung(_)) && self.sent.is_empty() && self.fetches.is_empty()
    }

    /// Whether the client got past the opening.
    pub fn has_begun(&self) -> bool {
        let is_work = |method: &str| !["initialize", "server/discover"].contains(&method);
        let mut in_era = self.sent.iter().filter(|sent| sent.revision.is_modern() == self.revision.is_modern());
        in_era.any(|sent| sent.exchange.method().is_some_and(is_work))
    }

    pub fn calls_tools(&self) -> Outcome {
        if self.has_sent("tools/call") { Ok(()) } else { skip("the client calls no tools") }
    }

    /// Whether the client is seen to call every tool that it is offered.
    pub fn is_thorough(&self) -> bool {
        self.has_called(LAST_TOOL)
    }

    /// The client worked on after `exchange`, in which the server did `what`.
    pub fn accepted(&self, exchange: &Arc<Exchange>, what: &str) -> Outcome {
        match &self.ending {
            Ending::Clean => Ok(()),
            Ending::Unwatched if self.is_thorough() => Ok(()),
            Ending::Unwatched => {
                skip(format!("`{LAST_TOOL}` was not called, which would show that the client went on"))
            }
            ending => fail(exchange, format!("the client {ending} after {what}")),
        }
    }

    /// The client called `tool`, and went on. One that calls every other tool must not leave this one out.
    pub fn accepted_call(&self, tool: &str, what: &str) -> Outcome {
        let listing = self.exchange("tools/list")?;
        match self.call(tool) {
            Ok(call) => self.accepted(call, what),
            Err(_) if self.is_thorough() && self.ending == Ending::Clean => {
                fail(listing, format!("the client called the other tools, but left out the one with {what}"))
            }
            Err(skipped) => self.accepted(listing, what).and(Err(skipped)),
        }
    }

    /// The client took `what` for a failure, which its exit status shows.
    pub fn refused(&self, exchange: &Arc<Exchange>, what: &str) -> Outcome {
        match &self.ending {
            Ending::Clean => fail(exchange, format!("the client accepted {what}")),
            Ending::Unwatched => skip("only an exit status would show this"),
            _ => self.survived(exchange, what),
        }
    }

    /// The client ended by itself. That it reports a failure is no fault, as we brought that about.
    pub fn survived(&self, exchange: &Arc<Exchange>, what: &str) -> Outcome {
        if matches!(self.ending, Ending::Failed(_)) { Ok(()) } else { self.accepted(exchange, what) }
    }

    /// The scenarios that seem to be behind a failure: those whose tools the client names on stderr, or stopped at.
    /// This only decides how a launch is split.
    pub(super) fn suspects(&self) -> impl Iterator<Item = &'static Scenario> {
        let last = self.requests("tools/call").last().map(|sent| &sent.params()["name"]);
        let is_suspect =
            move |tool: &&Tool| self.stderr.contains(tool.name()) || last.is_some_and(|last| last == tool.name());
        self.tools.iter().filter(is_suspect).filter_map(|tool| tool.owner)
    }

    /// A client may probe with any request, and a legacy stage serves none that is modern.
    fn is(&self, exchange: &Exchange, method: &str) -> bool {
        exchange.method() == Some(method) && (self.revision.is_modern() || !is_modern(exchange))
    }

    fn is_call_of(&self, exchange: &Exchange, tool: &str) -> bool {
        let name = self.renamed.as_ref().filter(|(ours, _)| ours == tool).map_or(tool, |(_, theirs)| theirs);
        self.is(exchange, "tools/call") && exchange.sent_json().is_some_and(|sent| sent["params"]["name"] == name)
    }
}
