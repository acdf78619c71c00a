//! The shape of every MCP message in every revision, and where a given message departs from it.
//!
//! `schema.ts` is the source of truth. Unknown fields are legal. The JSON-RPC envelope is not examined, and neither is
//! the syntax of strings: those are listed in [`Inspection::found`], for the predicates in [`format`].
//!
//! ```
//! use mcpassay_protocol::{Revision, shape};
//! use serde_json::json;
//!
//! let result = json!({"tools": [{"name": 7, "inputSchema": {"type": "object"}}]});
//! let inspection = shape::result(Revision::V2025_06_18, &json!({"method": "tools/list"}), &result).unwrap();
//! assert_eq!(inspection.violations[0].to_string(), "/result/tools/0/name is a number, not a string");
//! ```

mod definitions;
pub mod format;
mod grammar;
mod methods;
mod walk;

use std::fmt;

pub use methods::{Method, MethodKind, Sender, method, methods};
use serde_json::Value;

pub(crate) use self::walk::quoted;
use self::{
    definitions::{base, errors, input, tasks},
    grammar::Shape,
};
use crate::{Revision, jsonrpc};

/// No more violations than this are kept for one message.
pub const MAX_VIOLATIONS: usize = 100;

/// What one pass over a message brought up. Pointers start at the whole message, as in `/result/tools/3/name`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspection<'a> {
    pub violations: Vec<Violation>,
    pub found: Vec<Found<'a>>,
}

/// One place where a message departs from its shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub pointer: String,
    /// Continues a sentence that starts with the pointer: "is missing", "is a string, not an array".
    pub message: String,
    pub within: Within,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.pointer, self.message)
    }
}

/// The innermost part of a message that holds a violation, so that exactly one check can claim it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Within {
    Icon,
    /// `serverInfo` or `clientInfo`.
    Implementation,
    Capabilities,
    /// `ttlMs` and `cacheScope` of a cacheable result.
    CacheHints,
    ResultType,
    /// The annotations of a tool, a resource or a content block.
    Annotations,
    ContentBlock,
    /// `inputRequests` and `requestState` of a result that asks for input.
    InputRequest,
    /// `inputResponses` of a request.
    InputResponse,
    Task,
    Meta,
    Other,
}

/// A value about which the specification's prose says more than a shape can. It has the JSON type that its kind implies.
#[derive(Clone, Debug, PartialEq)]
pub struct Found<'a> {
    pub kind: FoundKind,
    pub pointer: String,
    pub value: &'a Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoundKind {
    /// Its `src` and `mimeType` are not listed again: [`crate::icons::check`] covers them.
    Icon,
    Implementation,
    Meta,
    Uri,
    UriTemplate,
    Base64,
    MimeType,
    Timestamp,
    ContentBlock,
    /// The `extensions` map of either side's capabilities.
    Extensions,
}

/// Inspects the `params` of a request. `None` if the revision has no such request.
pub fn request(revision: Revision, message: &Value) -> Option<Inspection<'_>> {
    let method = method_of(revision, message, MethodKind::Request)?;
    Some(walk::member(revision, "", "params", message, &[base::REQUEST, method.params]))
}

/// Inspects the `params` of a notification. `None` if the revision has no such notification.
pub fn notification(revision: Revision, message: &Value) -> Option<Inspection<'_>> {
    let method = method_of(revision, message, MethodKind::Notification)?;
    Some(walk::member(revision, "", "params", message, &[base::NOTIFICATION, method.params]))
}

/// Inspects the `result` member of the answer to `request`. `None` if the revision has no such request.
pub fn result<'a>(revision: Revision, request: &Value, result: &'a Value) -> Option<Inspection<'a>> {
    let method = method_of(revision, request, MethodKind::Request)?;
    let body = if revision.is_modern() {
        modern_result(method, result)
    } else {
        legacy_result(revision, method, request, result)
    };
    Some(walk::value(revision, "/result", result, &[base::RESULT, body]))
}

/// Inspects the `data` of an error object whose code prescribes one in this revision.
pub fn error(revision: Revision, error: &Value) -> Inspection<'_> {
    let data = error["code"].as_i64().and_then(|code| errors::data(revision, code));
    data.map(|data| walk::member(revision, "/error", "data", error, &[data])).unwrap_or_default()
}

fn method_of(revision: Revision, message: &Value, kind: MethodKind) -> Option<&'static Method> {
    method(jsonrpc::method(message)?).filter(|method| method.kind == kind && method.revisions.contains(revision))
}

fn modern_result(method: &Method, result: &Value) -> Shape {
    match result["resultType"].as_str() {
        None | Some("complete") => method.result,
        Some("input_required") if method.may_require_input => input::INPUT_REQUIRED,
        Some("task") if method.may_become_task => tasks::CREATED,
        Some("input_required" | "task") => base::COMPLETE,
        // Extensions may define further result types, with bodies that we cannot know.
        Some(_) => grammar::OBJECT,
    }
}

/// A receiver without task support ignores `params.task`, so asking for a task does not settle the result's shape.
fn legacy_result(revision: Revision, method: &Method, request: &Value, result: &Value) -> Shape {
    let asked = method.may_become_task && request["params"].get("task").is_some();
    let is_task = asked && tasks::BUILT_IN.contains(revision) && result.get("task").is_some();
    if is_task { tasks::CREATED } else { method.result }
}
