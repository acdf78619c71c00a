//! Makes tasks and follows them to their end, in either era.

use std::{sync::Arc, time::Duration};

use futures_util::future::join_all;
use mcpassay_protocol::{
    generate::{self, Consent},
    json::pointer_step,
    meta,
};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::{
    cases::Context,
    discover::{List, Sample},
    probe::{Draft, NONEXISTENT, Session},
    transcript::Exchange,
    verdict::{Outcome, blocked},
};

/// How many tools are tried for a task. Nothing on the modern wire says which ones make one.
const MAX_CANDIDATES: usize = 64;
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const MAX_ROUNDS: usize = 4;

/// One task, from the call that made it to the last that we saw of it.
#[derive(Debug)]
pub struct Journey {
    pub tool: String,
    pub params: Value,
    pub creation: Arc<Exchange>,
    pub id: String,
    /// Each `tasks/get`; there is at least one.
    pub polls: Vec<Arc<Exchange>>,
    /// Each `tasks/update`. Beside the answers it has one under a key that was never asked.
    pub updates: Vec<Arc<Exchange>>,
    /// On 2025-11-25, the `tasks/result` that was sent right after the first poll, and the poll that followed it.
    pub retrieval: Option<(Arc<Exchange>, Arc<Exchange>)>,
}

impl Journey {
    pub fn last(&self) -> &Arc<Exchange> {
        self.polls.last().unwrap_or(&self.creation)
    }

    pub fn has_ended(&self) -> bool {
        self.last().result().is_some_and(is_terminal)
    }
}

pub fn is_terminal(task: &Value) -> bool {
    matches!(task["status"].as_str(), Some("completed" | "failed" | "cancelled"))
}

/// A request from a client that can take tasks.
pub fn declaring(session: &Session, method: &str, params: Value) -> Draft {
    let extension = [meta::CLIENT_CAPABILITIES, "extensions", meta::TASKS_EXTENSION].map(pointer_step).join("/");
    let draft = session.request(method, params);
    if session.revision().is_modern() { draft.set(&format!("/params/_meta/{extension}"), json!({})) } else { draft }
}

/// A correct request about one task.
pub fn about(session: &Session, method: &str, id: &str) -> Draft {
    let draft = declaring(session, method, json!({"taskId": id}));
    if method == "tasks/update" { draft.set("/params/inputResponses", json!({})) } else { draft }
}

/// The call that asks for a task.
pub fn asking(session: &Session, params: &Value) -> Draft {
    let draft = declaring(session, "tools/call", params.clone());
    if session.revision().is_modern() { draft } else { draft.set("/params/task", json!({"ttl": 60_000})) }
}

/// The id of the task that `creation` made.
pub fn created(creation: &Exchange) -> Option<&str> {
    let result = creation.result()?;
    result.get("task").or(Some(result).filter(|result| result.get("content").is_none()))?["taskId"].as_str()
}

/// The callable tools' samples, one each, with what the tool says about tasks on 2025-11-25.
pub fn with_support(context: &Context) -> Vec<(&Sample, String)> {
    let mut samples: Vec<_> = context.samples.of(List::Tools).collect();
    samples.dedup_by_key(|sample| &sample.name);
    let support = |sample: &Sample| {
        Some(context.conversation().tool(&sample.name)?.definition()["execution"]["taskSupport"].as_str()?.to_owned())
    };
    samples.into_iter().map(|sample| (sample, support(sample).unwrap_or_else(|| "forbidden".into()))).collect()
}

/// A task of each tool that makes one. They are made once for a revision, whichever case asks first.
pub async fn journeys(context: &Context) -> Outcome<&[Journey]> {
    let follow_all = async || {
        let is_candidate = |(_, support): &(_, String)| context.revision().is_modern() || support != "forbidden";
        let candidates: Vec<_> = with_support(context).into_iter().filter(is_candidate).take(MAX_CANDIDATES).collect();
        let mut journeys = Vec::new();
        for together in candidates.chunks(context.settings.jobs.max(4)) {
            journeys.extend(
                join_all(together.iter().map(|(sample, _)| follow(context, sample))).await.into_iter().flatten(),
            );
        }
        journeys
    };
    match context.samples.journeys.get_or_init(follow_all).await.as_slice() {
        [] => blocked("no callable tool made a task; --allow-tool GLOB lets more be called"),
        journeys => Ok(journeys),
    }
}

/// Calls the tool, answering the rounds of questions that come before the task.
pub async fn create(context: &Context, params: &Value) -> Outcome<Arc<Exchange>> {
    let patience = context.probe().timeouts.patience();
    let mut exchange = context.send(asking(context, params).timeout(patience)).await?;
    for _ in 0..MAX_ROUNDS {
        let Some(round) = exchange.result().filter(|result| result["resultType"] == "input_required") else { break };
        let retry = asking(context, params).set("/params/inputResponses", answers(&round["inputRequests"]));
        let retry = round
            .get("requestState")
            .into_iter()
            .fold(retry, |retry, state| retry.set("/params/requestState", state.clone()));
        exchange = context.send(retry.timeout(patience)).await?;
    }
    Ok(exchange)
}

fn answers(requests: &Value) -> Value {
    let answer = |request: &Value| generate::answer(request["method"].as_str()?, &request["params"], Consent::Accept);
    requests.as_object().into_iter().flatten().filter_map(|(key, request)| Some((key, answer(request)?))).collect()
}

async fn follow(context: &Context, sample: &Sample) -> Option<Journey> {
    let creation = create(context, &sample.params).await.ok()?;
    let (id, patience) = (created(&creation)?.to_owned(), context.probe().timeouts.patience());
    let poll = async || context.send(about(context, "tasks/get", &id)).await.ok();
    let (mut polls, mut updates, mut retrieval) = (vec![poll().await?], Vec::new(), None);
    if !context.revision().is_modern() {
        let result = context.send(about(context, "tasks/result", &id).timeout(patience)).await.ok()?;
        polls.push(poll().await?);
        retrieval = Some((result, polls[1].clone()));
    }
    let (deadline, mut pause) = (Instant::now() + patience, FIRST_PAUSE);
    while retrieval.is_none()
        && let Some(task) = polls.last()?.result().filter(|task| !is_terminal(task))
        && Instant::now() < deadline
    {
        let given = answers(&task["inputRequests"]);
        if given != json!({}) && updates.len() < MAX_ROUNDS {
            let update = about(context, "tasks/update", &id).set("/params/inputResponses", given);
            let stray = update.set(&format!("/params/inputResponses/{NONEXISTENT}"), json!({"action": "decline"}));
            updates.push(context.send(stray).await.ok()?);
            pause = FIRST_PAUSE;
        }
        sleep(pause).await;
        pause *= 2;
        polls.push(poll().await?);
    }
    let journey =
        Journey { tool: sample.name.clone(), params: sample.params.clone(), creation, id, polls, updates, retrieval };
    if !journey.has_ended() {
        let _ = context.send(about(context, "tasks/cancel", &journey.id)).await;
    }
    Some(journey)
}
