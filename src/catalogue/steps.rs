//! The steps of a linear case: send, expect, capture.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::capture::Capture;

/// One message and what must come back. It starts from one of `from`, `request`, `notify` and `raw`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Requests that were seen to work. The step is tried on each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<Base>,
    /// The method of a request. Its envelope, `_meta` and headers are filled in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// The method of a notification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notify: Option<String>,
    /// The parameters of `request` or `notify`.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub params: Value,
    /// A body to send as it stands, with the headers of `from` if given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<String>,
    /// Each character of `raw` is sent as one byte, so the body need not be UTF-8.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub latin1: bool,
    /// An HTTP method other than POST.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verb: Option<String>,
    /// Values to put into the message, by JSON pointer.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub set: Map<String, Value>,
    /// JSON pointers to take out of the message.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove: Vec<String>,
    /// Headers to put in place of the right ones. Null leaves one out.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, Option<String>>,
    /// On stdio and HTTP+SSE, prove silence by a later request instead of waiting for the timeout.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fence: bool,
    /// Send it at the same time as the step before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub together: bool,
    /// Send it, and the steps that go together with it, this many times in turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// Cancel the request as soon as it is under way.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cancel: bool,
    /// If the result asks for input, answer so and ask again. The last answer is the one that is judged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Input>,
    /// The answer must show no crash, hang, internal error, stack trace or output that breaks its schema.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sound: bool,
    /// The step only prepares the case: if it goes wrong, the case is blocked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub setup: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
    /// Other answers that are just as legal.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub or: Vec<Expect>,
    /// Values of the response that later steps write as `${name}`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub capture: BTreeMap<String, Capture>,
}

/// The steps, with those that are sent at the same time in one group.
pub fn groups(steps: &[Step]) -> impl Iterator<Item = &[Step]> {
    steps.chunk_by(|_, next| next.together)
}

/// What to say when a server asks for input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Accept,
    Decline,
}

/// Which working requests a step starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Base {
    /// One cheap request: `server/discover` or `ping`.
    Any,
    /// Each list request.
    Lists,
    Tool,
    Prompt,
    Resource,
    /// A tool call, a prompt and a read: the requests that name something.
    Named,
    /// One request of each method.
    Every,
}

/// What an answer must look like. Every part that is given must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// One of these JSON-RPC error codes.
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub error: Vec<i64>,
    /// One of these HTTP statuses. Ignored on stdio.
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub status: Vec<u16>,
    /// Values that the response holds, by JSON pointer.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub has: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// A JSON-RPC result.
    Result,
    /// A JSON-RPC error.
    Error,
    /// A JSON-RPC result or error.
    Response,
    /// A JSON-RPC error or an HTTP status from 400 up.
    Rejection,
    /// A tool result with `isError: true`.
    ToolError,
    /// No JSON-RPC response, from a server that is still up.
    Silence,
}

fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a number or a list of numbers")]
    enum OneOrMany<T> {
        One(T),
        Many(Vec<T>),
    }
    Ok(match OneOrMany::deserialize(deserializer)? {
        OneOrMany::One(one) => vec![one],
        OneOrMany::Many(many) => many,
    })
}
