//! Calls that become tasks on the server.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use mcpassay_protocol::{jsonrpc::code, meta};
use serde_json::{Value, json};

use super::{mrtr::takes_forms, questions::form};
use crate::{
    client::{Ending, Official, Scenario, Stage, Tool, Visit, lock},
    faults::Layer,
    verdict::{Outcome, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "task",
        run_task,
        &[
            ("client-tasks/followed", followed),
            ("client-tasks/poll-interval", kept_interval),
            ("client-tasks/input", answered_once),
            ("client-tasks/cancel-by-request", cancelled_by_request),
        ],
    )
    .with_tool()
    .needs(|visit| visit.calls_tools().and(declares_tasks(visit))),
    Scenario::new("failed-task", fail_task, &[("client-tasks/followed", stopped_at_failure)])
        .alone()
        .with_tool()
        .needs(|visit| visit.calls_tools().and(declares_tasks(visit))),
    Scenario::new("task-for-a-list", list_as_task, &[("client-tasks/tools-only", refused_listing_task)])
        .alone()
        .needs(declares_tasks),
    Scenario::new(
        "legacy-task",
        run_legacy_task,
        &[
            ("client-tasks/legacy-followed", followed_legacy_task),
            ("client-tasks/poll-interval", kept_interval),
            ("client-tasks/legacy-input", asked_for_result),
        ],
    )
    .alone()
    .with_tool()
    .official(Official::Unable),
];

const EXTENSION: &str = "/extensions/io.modelcontextprotocol~1tasks";
const TOOL: &str = "slow_job";
const TASK_ID: &str = "task:7/a b";
/// After the first poll. A client that does not wait polls sooner, even on a busy machine.
const INTERVAL: Duration = Duration::from_millis(400);
/// At any other time, where the wait is not judged.
const SHORT_INTERVAL: Duration = Duration::from_millis(20);
/// A client that leaves a question unanswered for this many polls gets its result all the same.
const MAX_POLLS: usize = 12;

#[derive(Default)]
struct Progress {
    polls: usize,
    /// The poll after which the answer came.
    answered_at: Option<usize>,
}

impl Progress {
    fn note_answer(&mut self) {
        self.answered_at.get_or_insert(self.polls);
    }
}

fn task(status: &str, (ttl, interval): (&str, &str)) -> Value {
    let (time, pause) = ("2026-01-01T00:00:00Z", SHORT_INTERVAL);
    json!({"taskId": TASK_ID, "status": status, "createdAt": time, "lastUpdatedAt": time, ttl: null, interval: pause.as_millis()})
}

fn modern_task(status: &str, member: &str, value: Value) -> Value {
    let mut task = task(status, ("ttlMs", "pollIntervalMs"));
    task[member] = value;
    task
}

fn legacy_task(status: &str) -> Value {
    task(status, ("ttl", "pollInterval"))
}

fn declares_tasks(visit: &Visit) -> Outcome {
    if visit.declares(EXTENSION) { Ok(()) } else { skip("the client does not declare the tasks extension") }
}

/// The task works, asks for input, still shows the question for one poll after the answer, and completes.
fn run_task(stage: &mut Stage) {
    stage.capabilities["extensions"] = json!({meta::TASKS_EXTENSION: {}});
    let (creating, polling) = (stage.guest(), stage.guest());
    stage.tool(Tool::new(TOOL).answering(move |call| match creating.declares(call, EXTENSION) {
        true => call.result(modern_task("working", "resultType", "task".into())),
        false => call.result(Tool::done()),
    }));
    let progress = Arc::new(Mutex::new(Progress::default()));
    let updated = progress.clone();
    stage.answer("tasks/get", move |call| {
        let mut progress = lock(&progress);
        progress.polls += 1;
        let is_asking =
            progress.answered_at.map_or(progress.polls < MAX_POLLS, |answered| progress.polls == answered + 1);
        let mut result = Tool::done();
        result["resultType"] = "complete".into();
        call.result(match progress.polls {
            1 => modern_task("working", "pollIntervalMs", json!(INTERVAL.as_millis())),
            _ if is_asking && takes_forms(&polling, call) => modern_task(
                "input_required",
                "inputRequests",
                json!({"confirm": {"method": "elicitation/create", "params": form()}}),
            ),
            _ => modern_task("completed", "result", result),
        })
    });
    stage.answer("tasks/update", move |call| {
        lock(&updated).note_answer();
        call.result(json!({}))
    });
    stage.answer("tasks/cancel", |call| call.result(json!({})));
}

fn has_seen(visit: &Visit, status: &str) -> bool {
    visit
        .answered
        .iter()
        .any(|poll| poll.method() == Some("tasks/get") && poll.result().is_some_and(|task| task["status"] == status))
}

fn followed(visit: &Visit) -> Outcome {
    declares_tasks(visit)?;
    let call = visit.call(TOOL)?;
    match has_seen(visit, "completed") {
        _ if visit.has_sent("tasks/cancel") => skip("the client cancelled the task"),
        true => visit.accepted(call, "a call that became a task"),
        false => fail(call, format!("the client did not follow a task to its end, and {}", visit.ending)),
    }
}

/// The time runs from before the first poll was answered, so load can only lengthen it.
fn kept_interval(visit: &Visit) -> Outcome {
    let mut polls = visit.requests("tasks/get");
    match polls.next().zip(polls.next()).filter(|_| has_seen(visit, "working")) {
        None => skip("the client polled no task twice"),
        Some((first, second)) if second.at - first.at >= INTERVAL.mul_f64(0.8) => Ok(()),
        Some(_) => fail(
            visit.exchange("tasks/get")?,
            format!("the client polled again sooner than the {} ms that the task asks for", INTERVAL.as_millis()),
        ),
    }
}

fn answered_once(visit: &Visit) -> Outcome {
    let mut answers =
        visit.requests("tasks/update").filter(|update| update.params()["inputResponses"].get("confirm").is_some());
    match (answers.next(), answers.next()) {
        _ if !has_seen(visit, "input_required") || visit.has_sent("tasks/cancel") => {
            skip("no task waited for the client's input")
        }
        (None, _) => fail(visit.call(TOOL)?, "the client did not answer a task's request for input with tasks/update"),
        (_, Some(again)) => fail(&again.exchange, "the client answered the same request of a task twice"),
        _ => Ok(()),
    }
}

fn cancelled_by_request(visit: &Visit) -> Outcome {
    declares_tasks(visit)?;
    visit.call(TOOL)?;
    match visit
        .requests("notifications/cancelled")
        .find(|notice| notice.params()["requestId"] == TASK_ID || notice.params()["taskId"] == TASK_ID)
    {
        Some(notice) => fail(&notice.exchange, "the client named a task in notifications/cancelled"),
        None => Ok(()),
    }
}

/// A client that polls on is let go at last.
fn fail_task(stage: &mut Stage) {
    stage.capabilities["extensions"] = json!({meta::TASKS_EXTENSION: {}});
    stage.tool(Tool::new(TOOL).answering(|call| call.result(modern_task("working", "resultType", "task".into()))));
    let polls = AtomicUsize::new(0);
    stage.answer("tasks/get", move |call| match polls.fetch_add(1, Ordering::Relaxed) {
        ..MAX_POLLS => {
            call.result(modern_task("failed", "error", json!({"code": code::INTERNAL_ERROR, "message": "On purpose"})))
        }
        _ => call.error(200, code::INVALID_PARAMS),
    });
}

fn stopped_at_failure(visit: &Visit) -> Outcome {
    match visit.requests("tasks/get").nth(MAX_POLLS) {
        Some(poll) => fail(&poll.exchange, "the client kept polling a task that had failed"),
        None => visit.survived(visit.call(TOOL)?, "a task that failed"),
    }
}

fn list_as_task(stage: &mut Stage) {
    stage.capabilities["extensions"] = json!({meta::TASKS_EXTENSION: {}});
    stage.layer(Layer::new().result("tools/list", |result| {
        let tools = result["tools"].take();
        *result = modern_task("working", "resultType", "task".into());
        result["tools"] = tools;
    }));
    stage.answer("tasks/get", |call| call.error(200, code::INVALID_PARAMS));
}

fn refused_listing_task(visit: &Visit) -> Outcome {
    let listing = visit.exchange("tools/list")?;
    match visit.has_sent("tasks/get") || (visit.has_sent("tools/call") && visit.ending == Ending::Clean) {
        true => fail(listing, "the client went along with a task in answer to tools/list"),
        false => visit.survived(listing, "a task in answer to tools/list"),
    }
}

/// No status notification is sent. A client without tasks gets a plain result, as only the rules can judge that.
fn run_legacy_task(stage: &mut Stage) {
    stage.capabilities["tasks"] = json!({"cancel": {}, "requests": {"tools": {"call": {}}}});
    stage.tool(Tool::new(TOOL).with("/execution", json!({"taskSupport": "required"})).answering(|call| {
        call.result(if call.params().get("task").is_some() {
            json!({"task": legacy_task("working")})
        } else {
            Tool::done()
        })
    }));
    let progress = Arc::new(Mutex::new(Progress::default()));
    let awaited = progress.clone();
    stage.answer("tasks/get", move |call| {
        let mut progress = lock(&progress);
        progress.polls += 1;
        let mut task = legacy_task(match progress.polls {
            _ if progress.answered_at.is_some() => "completed",
            1 => "working",
            polls if polls < MAX_POLLS => "input_required",
            _ => "completed",
        });
        if task["status"] == "working" {
            task["pollInterval"] = json!(INTERVAL.as_millis());
        }
        call.result(task)
    });
    stage.answer("tasks/result", move |call| {
        lock(&awaited).note_answer();
        let mut result = Tool::done();
        result["_meta"] = json!({meta::RELATED_TASK: {"taskId": TASK_ID}});
        call.result(result)
    });
    stage.answer("tasks/cancel", |call| call.result(legacy_task("cancelled")));
}

fn followed_legacy_task(visit: &Visit) -> Outcome {
    let call = visit.call(TOOL)?;
    match visit.has_sent("tasks/result") || visit.has_sent("tasks/cancel") || has_seen(visit, "completed") {
        _ if call.result().is_none_or(|result| result.get("task").is_none()) => skip("the client asked for no task"),
        true => visit.accepted(call, "a call that it made as a task"),
        false => fail(call, format!("the client did not follow its task to the end, and {}", visit.ending)),
    }
}

fn asked_for_result(visit: &Visit) -> Outcome {
    let before = visit.sent.iter().take_while(|sent| sent.exchange.method() != Some("tasks/result"));
    match before.filter(|sent| sent.exchange.method() == Some("tasks/get")).nth(MAX_POLLS - 1) {
        _ if !has_seen(visit, "input_required") => skip("no task waited for the client's input"),
        Some(poll) => fail(&poll.exchange, "the client kept polling a task that needs input, and sent no tasks/result"),
        None if visit.has_sent("tasks/result") => Ok(()),
        None => skip("the client did not wait for the task"),
    }
}
