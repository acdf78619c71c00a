//! Runs the steps of a linear case.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::Context;
use crate::{
    catalogue::steps::{Expect, Step},
    probe::{Draft, NONEXISTENT},
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, Stop, blocked},
};

/// What `${name}` stands for. `revision`, `nonexistent` and, in each step, `id` and `method` are given.
#[derive(Clone)]
struct Variables(HashMap<String, Value>);

pub async fn run(steps: &[Step], context: &Context) -> Outcome {
    let given = [("revision", context.revision().as_str()), ("nonexistent", NONEXISTENT)];
    let mut variables = Variables(given.into_iter().map(|(name, value)| (name.into(), value.into())).collect());
    for step in steps {
        let outcome = match step.from {
            Some(base) if step.capture.is_empty() => {
                let variables = &variables;
                context
                    .on_each(base, |draft| async move { perform(step, draft, variables, context).await.map(drop) })
                    .await
            }
            _ => {
                let exchange = perform(step, start(step, &variables, context)?, &variables, context).await;
                exchange.and_then(|exchange| variables.capture(step, &exchange))
            }
        };
        if step.setup { outcome.setup() } else { outcome }?;
    }
    Ok(())
}

fn start(step: &Step, variables: &Variables, context: &Context) -> Outcome<Draft> {
    let params = variables.fill(&step.params);
    Ok(match (step.from, &step.request, &step.notify) {
        (Some(base), ..) => context.base(base)?,
        (_, Some(method), _) => context.request(&variables.fill_text(method), params),
        (.., Some(method)) => context.notification(&variables.fill_text(method), params),
        _ => Draft::default(),
    })
}

async fn perform(step: &Step, mut draft: Draft, variables: &Variables, context: &Context) -> Outcome<Arc<Exchange>> {
    let mut variables = variables.clone();
    let id = draft.message.get("id").cloned().unwrap_or_else(|| context.next_id().into());
    variables.0.extend([("id".into(), id), ("method".into(), draft.message["method"].clone())]);
    draft = step.remove.iter().fold(draft, |draft, pointer| draft.remove(pointer));
    draft = step.set.iter().fold(draft, |draft, (pointer, value)| draft.set(pointer, variables.fill(value)));
    for (name, value) in &step.headers {
        draft = match value {
            Some(value) => draft.header(name, variables.fill_text(value)),
            None => draft.without_header(name),
        };
    }
    if let Some(raw) = &step.raw {
        draft = draft.raw(variables.fill_text(raw));
    }
    if let Some(verb) = &step.verb {
        draft = draft.verb(verb.parse().map_err(|_| Stop::Blocked(format!("`{verb}` is not an HTTP method")))?);
    }
    let live = context.open(if step.fence { draft.fenced() } else { draft }).await?;
    // The stream that a GET opens does not end.
    let is_endless =
        live.exchange().sent.is_none() && live.exchange().has_media_type(mcpassay_protocol::http::EVENT_STREAM);
    let exchange = if is_endless { live.close() } else { live.finish().await };
    let fill = |expected: &Expect| {
        let has = expected.has.iter().map(|(pointer, value)| (pointer.clone(), variables.fill(value))).collect();
        Expect { has, ..expected.clone() }
    };
    let alternatives: Vec<_> = step.expect.iter().chain(&step.or).map(fill).collect();
    if !alternatives.is_empty() {
        exchange.expect_one_of(&alternatives)?;
    }
    Ok(exchange)
}

impl Variables {
    fn capture(&mut self, step: &Step, exchange: &Exchange) -> Outcome {
        for (name, pointer) in &step.capture {
            let Some(value) = exchange.response().and_then(|response| response.pointer(pointer)) else {
                return blocked(format!(
                    "{} got {}, with nothing at {pointer} to capture",
                    exchange.subject(),
                    exchange.outcome()
                ));
            };
            self.0.insert(name.clone(), value.clone());
        }
        Ok(())
    }

    /// A string that is one variable takes the variable's JSON type.
    fn fill(&self, template: &Value) -> Value {
        match template {
            Value::String(text) => {
                let whole = text.strip_prefix("${").and_then(|rest| self.0.get(rest.strip_suffix('}')?));
                whole.cloned().unwrap_or_else(|| self.fill_text(text).into())
            }
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(members) => members.iter().map(|(key, value)| (key.clone(), self.fill(value))).collect(),
            other => other.clone(),
        }
    }

    /// One pass, so that a captured value is never read as a template. Unknown names stay as they are.
    fn fill_text(&self, template: &str) -> String {
        let mut parts = template.split("${");
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            match part.split_once('}').and_then(|(name, rest)| Some((self.0.get(name)?, rest))) {
                Some((Value::String(value), rest)) => text.extend([value, rest]),
                Some((value, rest)) => text.extend([&value.to_string(), rest]),
                None => text.extend(["${", part]),
            }
        }
        text
    }
}
