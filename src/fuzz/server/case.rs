//! One input of the fuzzer: calls in order, and the suite steps that they amount to.

use std::sync::Arc;

use serde_json::Value;

use super::{mutation::Mutation, operation::Operation};
use crate::{
    catalogue::{
        capture::Capture,
        steps::{Input, Step},
    },
    probe::set_at,
    report::words::{clip, join},
};

/// How many calls a message names before the one that failed.
const NAMED_CALLS: usize = 6;
const SHOWN_CHARS: usize = 240;

/// The last call is the one that a finding is about.
#[derive(Clone, Default)]
pub struct Case {
    pub calls: Vec<Call>,
}

#[derive(Clone)]
pub struct Call {
    pub operation: Arc<Operation>,
    pub arguments: Value,
    pub claim: Claim,
    pub bindings: Vec<Binding>,
    pub captures: Vec<(String, Capture)>,
    pub mutation: Option<Arc<Mutation>>,
    /// It is sent at the same time as the call before.
    pub together: bool,
    pub times: u32,
    pub cancel: bool,
    pub input: Input,
}

/// How the arguments stand to the schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    Valid,
    /// Invalid, but a lenient validator may repair them.
    Repairable,
    /// Invalid at this pointer, so the server must refuse them.
    Invalid(String),
}

/// An argument that is known only when the case runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub pointer: String,
    /// `${name}` of an earlier capture, or a name made from `${unique}`.
    pub template: String,
}

impl Call {
    pub fn new(operation: &Arc<Operation>, arguments: Value) -> Self {
        Self {
            operation: operation.clone(),
            arguments,
            claim: Claim::Valid,
            bindings: Vec::new(),
            captures: Vec::new(),
            mutation: None,
            together: false,
            times: 1,
            cancel: false,
            input: Input::Accept,
        }
    }

    pub fn plain(operation: &Arc<Operation>) -> Self {
        Self::new(operation, operation.plain.clone())
    }

    pub fn is_bound(&self, pointer: &str) -> bool {
        self.bindings.iter().any(|binding| binding.pointer == pointer)
    }

    /// "tool `search` with {"query":""}", and how it was sent.
    fn describe(&self) -> String {
        let mut arguments = self.arguments.clone();
        self.bindings.iter().for_each(|bound| set_at(&mut arguments, &bound.pointer, bound.template.as_str().into()));
        let has_arguments = self.operation.is_tool() || arguments.as_object().is_none_or(|members| !members.is_empty());
        let parts = [
            Some(self.operation.label.clone()),
            has_arguments.then(|| format!("with {}", clip(&summarize(&arguments), SHOWN_CHARS))),
            self.mutation.as_ref().map(|mutation| format!("({})", mutation.what)),
            (self.times > 1).then(|| format!("{} times", self.times)),
            self.together.then(|| "at the same time".to_owned()),
            self.cancel.then(|| "cancelled at once".to_owned()),
            (self.input == Input::Decline).then(|| "declining input".to_owned()),
        ];
        join(parts.into_iter().flatten(), " ")
    }
}

/// JSON in which a long string or array shows its start and its length.
fn summarize(value: &Value) -> String {
    match value {
        Value::String(text) if text.chars().count() > 40 => {
            format!("{} ({} characters)", Value::from(clip(text, 8)), text.chars().count())
        }
        Value::Array(items) if items.len() > 6 => format!("[{},… {} items]", summarize(&items[0]), items.len()),
        Value::Array(items) => format!("[{}]", join(items.iter().map(summarize), ",")),
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| format!("{}:{}", Value::from(name.as_str()), summarize(value));
            format!("{{{}}}", join(members.iter().map(member), ","))
        }
        other => other.to_string(),
    }
}

impl From<Call> for Case {
    fn from(call: Call) -> Self {
        Self { calls: vec![call] }
    }
}

impl Case {
    pub fn last(&self) -> &Call {
        self.calls.last().expect("a case that runs has a call")
    }

    /// These calls, and then those of `next`.
    pub fn then(mut self, next: &Self) -> Self {
        self.calls.extend(next.calls.iter().cloned());
        self
    }

    /// The same case with one call changed.
    pub fn with(&self, index: usize, change: impl FnOnce(&mut Call)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.calls[index]);
        changed
    }

    /// The case as far as a failure: up to that call, or those sent with it, and up to that repetition.
    pub fn up_to(&self, (failed, round): (usize, u32)) -> Self {
        let end = failed + self.calls[failed + 1..].iter().take_while(|next| next.together).count();
        let mut calls = self.calls[..=end].to_vec();
        calls.swap(failed, end);
        (calls[failed].together, calls[end].together) = (self.calls[failed].together, self.calls[end].together);
        calls[end].times = calls[end].times.min(round);
        Self { calls }
    }

    /// Whether every variable is captured before it is used.
    pub fn is_closed(&self) -> bool {
        self.calls.iter().enumerate().all(|(index, call)| {
            let captured = || self.calls[..index].iter().flat_map(|earlier| &earlier.captures);
            let is_known =
                |template: &str| template.starts_with("${unique}") || captured().any(|(name, _)| uses(template, name));
            call.bindings.iter().all(|binding| is_known(&binding.template))
        })
    }

    /// One step for each call, without expectations.
    pub fn steps(&self) -> Vec<Step> {
        let step = |(index, call): (usize, &Call)| {
            let later = || self.calls[index + 1..].iter().flat_map(|later| &later.bindings);
            let used = call.captures.iter().filter(|(name, _)| later().any(|binding| uses(&binding.template, name)));
            let variables = call.bindings.iter().map(|binding| (binding.pointer.as_str(), binding.template.as_str()));
            let may_ask = matches!(call.operation.method, "tools/call" | "prompts/get" | "resources/read");
            let base = match &call.mutation {
                Some(mutation) => mutation.step.clone(),
                None => Step { input: may_ask.then_some(call.input), ..Step::default() },
            };
            Step {
                request: Some(call.operation.method.to_owned()),
                params: call.operation.params(&call.arguments, variables),
                capture: used.cloned().collect(),
                together: call.together && index > 0,
                times: (call.times > 1).then_some(call.times),
                cancel: call.cancel,
                ..base
            }
        };
        self.calls.iter().enumerate().map(step).collect()
    }

    /// The same for cases that send the same, and shorter for a smaller one.
    pub fn text(&self) -> String {
        serde_json::to_string(&self.steps()).unwrap_or_default()
    }

    /// The calls in words, ready for "got …".
    pub fn describe(&self) -> String {
        let (last, earlier) = (self.last().describe(), &self.calls[..self.calls.len() - 1]);
        match earlier.len() {
            0 => last,
            1..=NAMED_CALLS => format!("after {}: {last}", join(earlier.iter().map(Call::describe), ", then ")),
            many => format!("after {many} other calls: {last}"),
        }
    }
}

fn uses(template: &str, variable: &str) -> bool {
    template.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) == Some(variable)
}
