//! Turns steps into messages and sends them. Suites and the fuzzer both do it here, so a finding replays as it was found.

use std::{borrow::Cow, sync::Arc, time::Duration};

use foldhash::HashMap;
use mcpassay_protocol::{
    generate::{self, Consent},
    http::EVENT_STREAM,
};
use serde_json::{Map, Value, json};

use crate::{
    catalogue::steps::{Input, Step},
    probe::{Draft, NONEXISTENT, Session},
    results::Transport,
    transcript::Exchange,
    verdict::{Outcome, Stop, blocked},
};

/// How many times in a row a request for input is answered.
const MAX_ROUNDS: usize = 4;
/// How long a request runs before it is cancelled, unless it is answered first.
const BEFORE_CANCELLING: Duration = Duration::from_millis(2);

pub struct Player<'a> {
    session: &'a Session,
    variables: Variables,
    /// How long an answer may take, if not as long as usual.
    pub timeout: Option<Duration>,
}

/// What `${name}` stands for.
#[derive(Clone)]
pub struct Variables(HashMap<Cow<'static, str>, Value>);

impl<'a> Player<'a> {
    /// `unique` is what `${unique}` stands for: a name that the server has not seen.
    pub fn new(session: &'a Session, unique: &str) -> Self {
        let given = [("revision", session.revision().as_str()), ("nonexistent", NONEXISTENT), ("unique", unique)];
        let variables = Variables(given.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
        Self { session, variables, timeout: None }
    }

    pub fn session(&self) -> &Session {
        self.session
    }

    /// The correct message that a step without `from` starts from.
    pub fn start(&self, step: &Step) -> Draft {
        let (variables, params) = (&self.variables, self.variables.fill(&step.params));
        match (&step.request, &step.notify) {
            (Some(method), _) => self.session.request(&variables.fill_text(method), params),
            (_, Some(method)) => self.session.notification(&variables.fill_text(method), params),
            _ => Draft::default(),
        }
    }

    /// The variables, with `id` and `method` of the message that a step starts from.
    pub fn variables_for(&self, start: &Draft) -> Variables {
        let mut variables = self.variables.clone();
        let id = start.message.get("id").cloned().unwrap_or_else(|| self.session.next_id().into());
        variables.0.extend([("id".into(), id), ("method".into(), start.message["method"].clone())]);
        variables
    }

    /// Makes the step's changes to `start`, and sends it. Gives the last exchange, if input was asked for and given.
    pub async fn send(&self, step: &Step, start: Draft, variables: &Variables) -> Outcome<Arc<Exchange>> {
        let mut exchange = self.send_once(step, variables.change(step, start)?).await?;
        for _ in 0..MAX_ROUNDS {
            let Some(retry) = step.input.and_then(|input| self.retry(&exchange, input)) else { break };
            exchange = self.send_once(step, retry).await?;
        }
        Ok(exchange)
    }

    pub fn capture(&mut self, step: &Step, exchange: &Exchange) -> Outcome {
        for (name, capture) in &step.capture {
            let Some(value) = exchange.response().and_then(|response| capture.read(response)) else {
                let (subject, outcome) = (exchange.subject(), exchange.outcome());
                return blocked(format!("{subject} got {outcome}, with nothing at {} to capture", capture.at));
            };
            self.variables.0.insert(name.clone().into(), value);
        }
        Ok(())
    }

    async fn send_once(&self, step: &Step, draft: Draft) -> Outcome<Arc<Exchange>> {
        let id = draft.message.get("id").cloned();
        let mut live = self.session.open(self.timeout.into_iter().fold(draft, Draft::timeout)).await?;
        if let Some(id) = id.filter(|_| step.cancel) {
            live.next_within(BEFORE_CANCELLING).await;
            // A modern request over HTTP is cancelled by closing its stream.
            if self.session.transport() != Transport::Http || !self.session.revision().is_modern() {
                let cancellation = self.session.notification("notifications/cancelled", json!({"requestId": id}));
                self.session.tell(self.timeout.into_iter().fold(cancellation, Draft::timeout)).await?;
            }
            return Ok(live.close());
        }
        // The stream that a GET opens does not end.
        let is_endless = live.exchange().sent.is_none() && live.exchange().has_media_type(EVENT_STREAM);
        Ok(if is_endless { live.close() } else { live.finish().await })
    }

    /// The same request again, with answers to what its result asked for.
    fn retry(&self, exchange: &Exchange, input: Input) -> Option<Draft> {
        let result = exchange.result().filter(|result| result["resultType"] == "input_required")?;
        let consent = if input == Input::Accept { Consent::Accept } else { Consent::Decline };
        let answer = |(key, request): (&String, &Value)| {
            Some((key.clone(), generate::answer(request["method"].as_str()?, &request["params"], consent)?))
        };
        let answers: Map<_, _> = result["inputRequests"].as_object().into_iter().flatten().filter_map(answer).collect();
        let again = self.session.request(exchange.method()?, exchange.request()?["params"].clone());
        let retry = again.set("/params/inputResponses", answers).remove("/params/requestState");
        Some(
            result
                .get("requestState")
                .into_iter()
                .fold(retry, |retry, state| retry.set("/params/requestState", state.clone())),
        )
    }
}

impl Variables {
    fn change(&self, step: &Step, mut draft: Draft) -> Outcome<Draft> {
        draft = step.remove.iter().fold(draft, |draft, pointer| draft.remove(pointer));
        draft = step.set.iter().fold(draft, |draft, (pointer, value)| draft.set(pointer, self.fill(value)));
        for (name, value) in &step.headers {
            draft = match value {
                Some(value) => draft.header(name, self.fill_text(value)),
                None => draft.without_header(name),
            };
        }
        if let Some(raw) = step.raw.as_deref().map(|raw| self.fill_text(raw)) {
            let latin1 = |text: &str| text.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect();
            draft = draft.raw(if step.latin1 { latin1(&raw) } else { raw.into_bytes() });
        }
        if let Some(verb) = &step.verb {
            draft = draft.verb(verb.parse().map_err(|_| Stop::Blocked(format!("`{verb}` is not an HTTP method")))?);
        }
        Ok(if step.fence { draft.fenced() } else { draft })
    }

    /// A string that is one variable takes the variable's JSON type.
    pub fn fill(&self, template: &Value) -> Value {
        map_strings(template, &|text| {
            let whole = text.strip_prefix("${").and_then(|rest| self.0.get(rest.strip_suffix('}')?));
            whole.cloned().unwrap_or_else(|| self.fill_text(text).into())
        })
    }

    /// One pass, so that a captured value is never read as a template. Unknown names stay as they are.
    fn fill_text(&self, template: &str) -> String {
        if !template.contains('$') {
            return template.to_owned();
        }
        let mut parts = template.split("${");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').map(|(name, rest)| (name, self.0.get(name), rest)) {
                Some(("", _, rest)) => text.extend(["${", rest]),
                Some((_, Some(Value::String(value)), rest)) => text.extend([value, rest]),
                Some((_, Some(value), rest)) => text.extend([&value.to_string(), rest]),
                _ => text.extend(["${", part]),
            }
        }
        text
    }
}

/// The template that gives `value` back as it is: `${}` stands for `${`.
pub fn literal(value: &Value) -> Value {
    map_strings(value, &|text| if text.contains('$') { text.replace("${", "${}").into() } else { text.into() })
}

fn map_strings(value: &Value, change: &impl Fn(&str) -> Value) -> Value {
    match value {
        Value::String(text) => change(text),
        Value::Array(items) => items.iter().map(|item| map_strings(item, change)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key.clone(), map_strings(value, change))).collect()
        }
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_is_filled_to_itself() {
        let variables = Variables([("id".into(), json!(7))].into_iter().collect());
        let value = json!(["${id}", "$${id} ${} ${", {"a": "${${id}}"}]);
        assert_eq!(variables.fill(&literal(&value)), value);
        assert_eq!(variables.fill(&json!(["${id}", "n${id}"])), json!([7, "n7"]));
    }
}
