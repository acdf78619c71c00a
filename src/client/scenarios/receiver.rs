//! A 2025-11-25 client that runs the server's requests as tasks.

use std::sync::Arc;

use mcpassay_protocol::{
    Revision::V2025_11_25,
    jsonrpc::{code, error_code},
    meta, shape,
};
use serde_json::{Value, json};

use super::{
    jsonrpc::PING,
    questions::{form, sample},
};
use crate::{
    client::{Scenario, Visit, Voice},
    transcript::{Exchange, brief},
    verdict::{Outcome, Stop, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[Scenario::new(
    "client-tasks",
    |stage| stage.aside(run_tasks),
    &[
        ("client-tasks/receiver-creates", created_tasks),
        ("client-tasks/receiver-states", kept_states),
        ("client-tasks/receiver-errors", refused_with_invalid_params),
        ("client-tasks/receiver-lists", listed_tasks),
    ],
)
.given(&PING)];

const MAX_PAGES: usize = 20;

/// One task is awaited and another cancelled. Each request's id says what it is for.
async fn run_tasks(voice: Voice) {
    let kinds = [("elicitation/create", form()), ("sampling/createMessage", sample())];
    let Some((method, mut params)) =
        kinds.into_iter().find(|(method, _)| voice.client_declares(&format!("/tasks/requests/{method}")))
    else {
        return;
    };
    params["task"] = json!({"ttl": 60_000});
    let create = async |id| Some(voice.ask(id, method, params.clone()).await?["result"]["task"].get("taskId")?.clone());
    let about = async |id, method, task: &Value| voice.ask(id, method, json!({"taskId": task})).await;
    let Some((awaited, cancelled)) = create("create-1").await.zip(create("create-2").await) else { return };
    let can_cancel = voice.client_declares("/tasks/cancel");
    if can_cancel && about("cancel", "tasks/cancel", &cancelled).await.is_some() {
        about("get-cancelled", "tasks/get", &cancelled).await;
    }
    voice
        .ask("get", "tasks/get", json!({"taskId": awaited, "_meta": {meta::RELATED_TASK: {"taskId": cancelled}}}))
        .await;
    about("get-unknown", "tasks/get", &"no-such-task".into()).await;
    if voice.client_declares("/tasks/list") {
        list_tasks(&voice).await;
    }
    if about("result", "tasks/result", &awaited).await.is_some() {
        about("get-finished", "tasks/get", &awaited).await;
        if can_cancel {
            about("cancel-finished", "tasks/cancel", &awaited).await;
        }
    }
}

async fn list_tasks(voice: &Voice) -> Option<()> {
    voice.ask("list-invalid", "tasks/list", json!({"cursor": "never given out"})).await;
    let mut params = json!({});
    for page in 0..MAX_PAGES {
        let response = voice.ask(format!("list-{page}"), "tasks/list", params).await?;
        params = json!({"cursor": response["result"].get("nextCursor")?});
    }
    None
}

fn answer<'a>(visit: &'a Visit, id: &str) -> Outcome<(&'a Value, &'a Arc<Exchange>)> {
    visit.response(&id.into()).ok_or_else(|| Stop::Skip("the client runs no such tasks".into()))
}

fn created<'a>(visit: &'a Visit, id: &str) -> Outcome<&'a Value> {
    Ok(&answer(visit, id)?.0["result"]["task"]["taskId"])
}

fn expect(visit: &Visit, id: &str, holds: impl Fn(&Value) -> bool, otherwise: &str) -> Outcome {
    let (response, exchange) = answer(visit, id)?;
    if holds(response) { Ok(()) } else { fail(exchange, otherwise) }
}

fn has_shape(visit: &Visit, id: &str, method: &str) -> Outcome {
    let (response, exchange) = answer(visit, id)?;
    let inspection =
        response.get("result").and_then(|result| shape::result(V2025_11_25, &json!({"method": method}), result));
    match inspection.and_then(|inspection| inspection.violations.into_iter().next()) {
        Some(violation) => fail(exchange, format!("the answer to {method}: {violation}")),
        None => Ok(()),
    }
}

/// An error may be a user's refusal. The shape of the new task is the rules' to judge.
fn created_tasks(visit: &Visit) -> Outcome {
    let is_working =
        |response: &Value| response.get("error").is_some() || response["result"]["task"]["status"] == "working";
    expect(visit, "create-1", is_working, "a request for a task was not answered with a task that is `working`")?;
    let first = created(visit, "create-1")?;
    expect(
        visit,
        "create-2",
        |second| first.is_null() || second["result"]["task"]["taskId"] != *first,
        "two tasks have the same id",
    )
}

fn kept_states(visit: &Visit) -> Outcome {
    let awaited = created(visit, "create-1")?;
    // The client may delete a task that has ended, and one may end before it can be cancelled.
    let has_status = |wanted: &'static [&str]| {
        move |response: &Value| {
            response.get("error").is_some() || wanted.iter().any(|status| response["result"]["status"] == *status)
        }
    };
    let was_cancelled = answer(visit, "cancel").is_ok_and(|(response, _)| response["result"]["status"] == "cancelled");
    let is_outcome = |response: &Value| {
        response.get("error").is_some()
            || ["action", "role"].iter().any(|member| response["result"].get(member).is_some())
    };
    combine([
        has_shape(visit, "get", "tasks/get"),
        has_shape(visit, "cancel", "tasks/cancel"),
        expect(
            visit,
            "get",
            |response| response["result"]["taskId"] == *awaited,
            "tasks/get did not give the task that `taskId` names",
        ),
        expect(
            visit,
            "cancel",
            has_status(&["cancelled"]),
            "tasks/cancel was answered with a task that is not cancelled",
        ),
        expect(
            visit,
            "get-cancelled",
            |response| !was_cancelled || has_status(&["cancelled"])(response),
            "a cancelled task changed its status",
        ),
        expect(visit, "result", is_outcome, "tasks/result did not give the result of the original request"),
        expect(
            visit,
            "get-finished",
            has_status(&["completed", "failed", "cancelled"]),
            "tasks/result was answered before the task had ended",
        ),
    ])
}

fn refused_with_invalid_params(visit: &Visit) -> Outcome {
    let requests = [
        ("get-unknown", "tasks/get for an unknown task"),
        ("cancel-finished", "tasks/cancel for a finished task"),
        ("list-invalid", "tasks/list with an invalid cursor"),
    ];
    combine(requests.map(|(id, what)| match answer(visit, id)? {
        (response, _) if error_code(response) == Some(code::INVALID_PARAMS) => Ok(()),
        (response, exchange) => fail(
            exchange,
            format!(
                "{what} got {}, not error -32602",
                brief(response.pointer("/error/code").unwrap_or(&"a result".into()))
            ),
        ),
    }))
}

fn listed_tasks(visit: &Visit) -> Outcome {
    let (awaited, (_, first_page)) = (created(visit, "create-1")?, answer(visit, "list-0")?);
    has_shape(visit, "list-0", "tasks/list")?;
    let pages: Vec<_> = (0..MAX_PAGES).map_while(|page| answer(visit, &format!("list-{page}")).ok()).collect();
    let mut tasks = pages.iter().filter_map(|(page, _)| page["result"]["tasks"].as_array()).flatten();
    match tasks.any(|task| task["taskId"] == *awaited) {
        true => Ok(()),
        false if pages.len() == MAX_PAGES => skip("the list of tasks is too long to read"),
        false => fail(first_page, "tasks/list leaves out a task that tasks/get gives"),
    }
}
