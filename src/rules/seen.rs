//! One exchange as the rules see it.

use std::{cell::OnceCell, sync::Arc};

use mcpassay_protocol::{
    Revision, headers,
    icons::{self, IconProblem},
    json::member,
    jsonrpc::{self, Kind},
    meta,
    shape::{self, Found, FoundKind, Inspection, Within},
};
use serde_json::Value;

use super::{
    Ruling,
    asks::{self, Ask},
    broken, each, holds, schema,
};
use crate::{
    discover::List,
    results::Transport,
    transcript::{Conversation, Exchange, Tool},
};

pub struct Seen<'a> {
    pub exchange: &'a Exchange,
    pub conversation: &'a Conversation,
    pub revision: Revision,
    /// False if what was sent names no revision or another one. The server may then answer by other rules than
    /// this revision's, so only rules for all revisions are applied, and no message is held against a shape.
    pub is_on_revision: bool,
    request: Option<&'a Value>,
    /// Of the request. Most rules ask for it first.
    method: Option<&'a str>,
    result: Option<&'a Value>,
    inspected: OnceCell<Vec<Inspected<'a>>>,
    schemas: OnceCell<Vec<schema::Judged<'a>>>,
    asks: OnceCell<Vec<Ask<'a>>>,
    icon_problems: OnceCell<Vec<Vec<IconProblem>>>,
}

/// One message from the server, held against its shape.
pub struct Inspected<'a> {
    pub message: &'a Value,
    /// The message's own method, or that of the request which it answers.
    pub method: &'a str,
    pub inspection: Inspection<'a>,
}

impl<'a> Seen<'a> {
    pub fn new(exchange: &'a Exchange, conversation: &'a Conversation) -> Self {
        let (request, result) = (exchange.request(), exchange.result());
        let revision = conversation.revision();
        let is_on_revision = is_on_revision(exchange, revision);
        Self {
            exchange,
            conversation,
            revision,
            is_on_revision,
            request,
            method: request.and_then(jsonrpc::method),
            result,
            inspected: OnceCell::new(),
            schemas: OnceCell::new(),
            asks: OnceCell::new(),
            icon_problems: OnceCell::new(),
        }
    }

    /// The request, if it had a sound envelope and this method.
    pub fn request(&self, method: &str) -> Option<&'a Value> {
        self.request.filter(|_| self.method == Some(method))
    }

    /// The result of a request with this method.
    pub fn result(&self, method: &str) -> Option<&'a Value> {
        self.request(method).and(self.result)
    }

    /// Rules on each entry of a page of `list`. The rule also gets a way to make the entry's pointer.
    pub fn each_entry(&self, list: List, mut rule: impl FnMut(&'a Value, &dyn Fn() -> String) -> Ruling) -> Ruling {
        self.result(list.method())?;
        let entries = list.entries(self.exchange).iter().enumerate();
        each(entries, |(index, entry)| rule(entry, &|| format!("/result/{}/{index}", list.member())))
    }

    /// The tool that was called, as it was last listed.
    pub fn called_tool(&self) -> Option<Arc<Tool>> {
        self.conversation.tool(self.request("tools/call")?["params"]["name"].as_str()?)
    }

    /// Whether the server declared the capability at this path, such as `/tools/listChanged`. None until it has said.
    pub fn declares(&self, pointer: &str) -> Option<bool> {
        let capabilities = self.conversation.server_capabilities()?;
        Some(capabilities.pointer(pointer).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false))))
    }

    /// Each message from the server that this revision has a shape for.
    pub fn inspected(&self) -> &[Inspected<'a>] {
        let messages = self.exchange.messages().filter(|_| self.is_on_revision);
        self.inspected.get_or_init(|| messages.filter_map(|message| self.inspect(message)).collect())
    }

    /// The schemas on a page of tools.
    pub(super) fn schemas(&self) -> &[schema::Judged<'a>] {
        self.schemas.get_or_init(|| schema::judge_page(self))
    }

    /// Every request for input in the exchange, those of a task included.
    pub(super) fn asks(&self) -> &[Ask<'a>] {
        self.asks.get_or_init(|| asks::find(self))
    }

    /// What is wrong with each icon, in the order of [`Self::each_found`].
    pub(super) fn icon_problems(&self) -> &[Vec<IconProblem>] {
        let found = self.inspected().iter().flat_map(|inspected| &inspected.inspection.found);
        let icons = found.filter(|found| found.kind == FoundKind::Icon);
        self.icon_problems.get_or_init(|| icons.map(|icon| icons::check(icon.value)).collect())
    }

    /// Rules on every value of this kind, wherever the server's messages hold one.
    pub fn each_found(&self, kind: FoundKind, mut rule: impl FnMut(&Inspected<'a>, &Found<'a>) -> Ruling) -> Ruling {
        each(self.inspected(), |inspected| {
            each(inspected.inspection.found.iter().filter(|found| found.kind == kind), |found| rule(inspected, found))
        })
    }

    /// Whether the messages that the rule `applies` to keep their shape within these parts.
    pub fn keeps_shape(&self, parts: &[Within], applies: impl Fn(&Inspected) -> bool) -> Ruling {
        each(self.inspected().iter().filter(|inspected| applies(inspected)), |inspected| {
            let violations =
                inspected.inspection.violations.iter().filter(|violation| parts.contains(&violation.within));
            each(violations, |violation| broken(&violation.pointer, format!("{}: {violation}", inspected.method)))
                .or(holds())
        })
    }

    fn inspect(&self, message: &'a Value) -> Option<Inspected<'a>> {
        let (about, inspection) = match jsonrpc::kind(message) {
            Kind::Request => (message, shape::request(self.revision, message)?),
            Kind::Notification => (message, shape::notification(self.revision, message)?),
            Kind::Response => {
                let request = self.request_of(message)?;
                match member(message, "error").filter(|error| !error.is_null()) {
                    Some(error) => (request, shape::error(self.revision, error)),
                    None => (request, shape::result(self.revision, request, member(message, "result")?)?),
                }
            }
            Kind::Other => return None,
        };
        Some(Inspected { message, method: jsonrpc::method(about)?, inspection })
    }

    fn request_of(&self, response: &Value) -> Option<&'a Value> {
        let batch = self.exchange.sent_json()?.as_array().map_or(&[][..], Vec::as_slice);
        self.request.or_else(|| batch.iter().find(|request| jsonrpc::same_id(&request["id"], &response["id"])))
    }
}

fn is_on_revision(exchange: &Exchange, revision: Revision) -> bool {
    let in_body = exchange.sent_json().and_then(|sent| meta::of_request(sent, meta::PROTOCOL_VERSION));
    let header = exchange.request_header(headers::PROTOCOL_VERSION);
    let needs_header =
        exchange.transport == Transport::Http && exchange.request_head.is_some() && revision.has_version_header();
    let is_opening = !revision.is_modern() && exchange.method() == Some("initialize");
    let header_agrees = header.map_or(!needs_header || is_opening, |named| named == revision.as_str());
    header_agrees
        && match in_body {
            Some(named) => revision.is_modern() && named == revision.as_str(),
            None => !revision.is_modern() || exchange.sent.is_none() || exchange.notification().is_some(),
        }
}

impl Inspected<'_> {
    pub fn has(&self, kind: FoundKind) -> bool {
        self.inspection.found.iter().any(|found| found.kind == kind)
    }

    pub fn is_result(&self) -> bool {
        member(self.message, "result").is_some()
    }
}
