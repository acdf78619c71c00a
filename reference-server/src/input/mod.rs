//! Asking the client for something: a form, a visit to a URL, a model's reply, or its roots.
//!
//! A gate is written once. A modern client gets its questions in an `input_required` result and retries; a legacy
//! client gets them as requests while its call waits.

mod capabilities;
mod continuation;
mod rounds;

use std::collections::BTreeMap;

pub(crate) use capabilities::{Capabilities, needs_tasks};
pub(crate) use continuation::{Retry, prune};
use futures_util::future::try_join_all;
use mcpassay_protocol::{Revision, meta, shape};
pub(crate) use rounds::{Passage, pass_gate};
use serde_json::{Map, Value, json};

use crate::{Call, Error, Output, Result, exchange::Exchange, message::quote, wire};

const ELICITATION: &str = "elicitation/create";
const SAMPLING: &str = "sampling/createMessage";
const ROOTS: &str = "roots/list";

/// What a gate is given.
pub struct Round {
    pub call: Call,
    /// How many rounds of questions came before.
    pub number: u32,
    /// What the gate attached to its last [`Ask`], or null.
    pub state: Value,
    /// The answers to that ask. Any of them may be missing.
    pub answers: Answers,
}

#[derive(Debug)]
pub enum Decision {
    /// Run the handler, with this as [`Call::input`].
    Proceed(Value),
    /// Answer with this and do not run the handler.
    Complete(Output),
    /// Refuse, for a reason that the caller is told.
    Decline(String),
    Ask(Ask),
}

/// Questions for the client, each under a key of the asker's choosing.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Ask {
    pub(crate) requests: Map<String, Value>,
    state: Value,
    fallback: Option<Output>,
}

impl Ask {
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the user to fill in a form; `schema` is a flat object schema.
    pub fn form(self, key: &str, message: &str, schema: Value) -> Self {
        self.request(key, ELICITATION, json!({"mode": "form", "message": message, "requestedSchema": schema}))
    }

    /// Asks the user to visit a URL.
    pub fn url(self, key: &str, message: &str, url: &str) -> Self {
        self.request(key, ELICITATION, json!({"mode": "url", "message": message, "url": url}))
    }

    /// Asks the client's model; `params` are those of `sampling/createMessage`.
    pub fn sample(self, key: &str, params: Value) -> Self {
        self.request(key, SAMPLING, params)
    }

    pub fn roots(self, key: &str) -> Self {
        self.request(key, ROOTS, json!({}))
    }

    /// What the gate wants back with the answers. The client can read it but not change it.
    pub fn state(self, state: Value) -> Self {
        Self { state, ..self }
    }

    /// The result for a client that cannot answer, which otherwise gets an error.
    pub fn fallback(self, output: Output) -> Self {
        Self { fallback: Some(output), ..self }
    }

    fn request(mut self, key: &str, method: &str, params: Value) -> Self {
        self.requests.insert(key.to_owned(), json!({"method": method, "params": params}));
        self
    }
}

impl From<Ask> for Decision {
    fn from(ask: Ask) -> Self {
        Self::Ask(ask)
    }
}

/// The client's results, by key. Each has the shape that its question calls for; a form's fields are not checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers(pub(crate) Map<String, Value>);

impl Answers {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// A field of a form that the user accepted, or null.
    pub fn field(&self, key: &str, field: &str) -> &Value {
        self.get(key).filter(|answer| answer["action"] == "accept").map_or(&Value::Null, |it| &it["content"][field])
    }

    /// Whether the user declined or dismissed any question.
    pub fn any_refused(&self) -> bool {
        self.0.values().any(|answer| matches!(answer["action"].as_str(), Some("decline" | "cancel")))
    }

    /// Keeps the responses to what was `asked`, which maps keys to methods, and ignores the rest.
    pub(crate) fn to(asked: &BTreeMap<String, String>, mut responses: Map<String, Value>) -> Result<Self> {
        responses.retain(|key, _| asked.contains_key(key));
        for (key, response) in &responses {
            let inspection = shape::result(Revision::LATEST_LEGACY, &json!({"method": asked[key]}), response);
            if let Some(violation) = inspection.unwrap_or_default().violations.first() {
                return Err(Error::invalid_params(format!("The answer to {} is malformed: {violation}", quote(key))));
            }
        }
        Ok(Self(responses))
    }
}

/// The method of each request, by key.
pub(crate) fn methods(requests: &Map<String, Value>) -> BTreeMap<String, String> {
    requests.iter().map(|(key, request)| (key.clone(), request["method"].as_str().unwrap_or_default().into())).collect()
}

/// Puts questions to a legacy client as requests of our own, and waits for all the answers.
pub(crate) async fn ask_directly(
    exchange: &Exchange,
    requests: &Map<String, Value>,
    task_id: Option<&str>,
) -> Result<Answers> {
    let session = exchange.session.as_ref().ok_or_else(|| Error::crashed("a modern client cannot be sent requests"))?;
    let asked = methods(requests);
    let mut responses = Vec::new();
    for (key, method) in &asked {
        let mut params = requests[key]["params"].clone();
        wire::input_request(&mut params, exchange.revision);
        if let Some(task_id) = task_id {
            params["_meta"][meta::RELATED_TASK] = json!({"taskId": task_id});
        }
        responses.push(session.request(&exchange.peer, method, params));
    }
    Answers::to(&asked, asked.keys().cloned().zip(try_join_all(responses).await?).collect())
}
