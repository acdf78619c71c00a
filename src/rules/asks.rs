//! What a server asks of its client: by a request of its own in the legacy era, inside a result in the modern one.

use mcpassay_protocol::{
    Revision,
    json::pointer_step,
    jsonrpc::{self, Kind},
    shape::{Violation, Within},
};
use serde_json::Value;

use super::{Ruling, Seen, broken, each, holds};

pub const ELICITATION: &str = "elicitation/create";
pub const SAMPLING: &str = "sampling/createMessage";
pub const ROOTS: &str = "roots/list";

pub(super) struct Ask<'a> {
    pub method: &'a str,
    pub params: &'a Value,
    /// Where `params` is in `message`.
    pub pointer: String,
    message: &'a Value,
}

/// The paths of the client capabilities that a request needs, the general one first.
pub fn needed_capabilities(method: &str, params: &Value) -> &'static [&'static str] {
    match method {
        ELICITATION if params["mode"] == "url" => &["/elicitation", "/elicitation/url"],
        ELICITATION => &["/elicitation", "/elicitation/form"],
        SAMPLING if !params["tools"].is_null() || !params["toolChoice"].is_null() => &["/sampling", "/sampling/tools"],
        SAMPLING => &["/sampling"],
        ROOTS => &["/roots"],
        _ => &[],
    }
}

pub(super) fn find<'a>(seen: &Seen<'a>) -> Vec<Ask<'a>> {
    let ask = |message, request: &'a Value, pointer| {
        let method = jsonrpc::method(request).filter(|method| [ELICITATION, SAMPLING, ROOTS].contains(method))?;
        Some(Ask { method, params: &request["params"], pointer, message })
    };
    let mut asks = Vec::new();
    for message in seen.exchange.messages().filter(|_| seen.is_on_revision) {
        if seen.revision.is_modern() {
            let member = if message.get("result").is_some() { "result" } else { "params" };
            let embedded = message[member]["inputRequests"].as_object().into_iter().flatten();
            asks.extend(embedded.filter_map(|(key, request)| {
                ask(message, request, format!("/{member}/inputRequests/{}/params", pointer_step(key)))
            }));
        } else if jsonrpc::kind(message) == Kind::Request {
            asks.extend(ask(message, message, "/params".into()));
        }
    }
    asks
}

pub(super) fn each_ask<'a>(seen: &Seen<'a>, method: &str, mut rule: impl FnMut(&Ask<'a>) -> Ruling) -> Ruling {
    each(seen.asks().iter().filter(|ask| ask.method == method), &mut rule)
}

/// Whether the client has declared all that the requests with this method need.
pub(super) fn is_declared(seen: &Seen, method: &str) -> Ruling {
    // What a task may ask for was settled by the request that created it.
    if seen.revision.is_modern() && seen.exchange.result()?["resultType"] != "input_required" {
        return None;
    }
    each_ask(seen, method, |ask| {
        let declared = Some(seen.conversation.client_capabilities(seen.exchange)).filter(|it| it.is_object())?;
        let has = |path: &str| declared.pointer(path).is_some_and(|capability| !capability.is_null());
        let has_parts = seen.revision >= Revision::V2025_11_25;
        let is_implied = |path: &str| {
            (!has_parts && path[1..].contains('/')) || (path == "/elicitation/form" && !has("/elicitation/url"))
        };
        match needed_capabilities(method, ask.params).iter().find(|path| !has(path) && !is_implied(path)) {
            Some(path) => ask.broken(format!("goes to a client that does not declare {}", path[1..].replace('/', "."))),
            None => holds(),
        }
    })
}

impl Ask<'_> {
    /// `complaint` continues a sentence that starts with the method.
    pub fn broken(&self, complaint: impl std::fmt::Display) -> Ruling {
        broken(&self.pointer, format!("{} {complaint}", self.method))
    }

    /// Whether `violation`, which is in `message`, lies in these parameters.
    pub fn contains(&self, message: &Value, violation: &Violation) -> bool {
        let rest = violation.pointer.strip_prefix(&self.pointer);
        std::ptr::eq(message, self.message) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    pub fn keeps_shape(&self, seen: &Seen) -> Ruling {
        let inspected = seen.inspected().iter().find(|inspected| std::ptr::eq(inspected.message, self.message))?;
        let is_ours = |violation: &&Violation| {
            matches!(violation.within, Within::Other | Within::InputRequest) && self.contains(self.message, violation)
        };
        let violations = inspected.inspection.violations.iter().filter(is_ours);
        each(violations, |violation| broken(&violation.pointer, format!("{}: {violation}", self.method))).or(holds())
    }
}
