//! Faults in tasks, and in the official suite's fixtures.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use mcpassay_protocol::{json::pointer_step, jsonrpc, meta};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, fault};
use crate::probe::{remove_at, set_at};

pub(super) const FAULTS: &[Fault] = &[
    fault("task-without-created-at", "a polled task has no createdAt", || {
        Layer::new().remove("tasks/get", "/createdAt")
    }),
    fault("task-time-in-words", "lastUpdatedAt is not a timestamp", || {
        Layer::new().set("tasks/get", "/lastUpdatedAt", "just now")
    }),
    fault("task-created-just-now", "createdAt is the time of the poll", || {
        Layer::new().result("tasks/get", |task| task["createdAt"] = jiff::Timestamp::now().to_string().into())
    }),
    fault("task-for-anyone", "a client that does not declare the extension gets tasks too", || {
        assuming_extension(|method| method == "tools/call")
    }),
    fault("task-methods-for-anyone", "tasks/get works without the extension", || {
        assuming_extension(|method| method == "tasks/get")
    }),
    fault("task-typed-complete", "a result that makes a task is typed `complete`", || {
        on_creation(|task| task["resultType"] = "complete".into())
    }),
    fault("task-with-request-state", "a result that makes a task has requestState", || {
        on_creation(|task| task["requestState"] = "left over".into())
    }),
    fault("task-starts-completed", "a new task is already completed", || {
        on_creation(|task| task["status"] = "completed".into())
    }),
    fault("task-ttl-unbounded", "any ttl is granted", || on_creation(|task| task["ttl"] = Value::Null)),
    fault("task-ids-short", "task ids have four characters", || {
        on_creation(|task| task["taskId"] = format!("{:04x}", rand::random::<u16>()).into())
    }),
    fault("task-not-found-at-first", "tasks/get never finds a task", || refusing("tasks/get", -32602)),
    fault("task-cancel-refused", "tasks/cancel is always refused", || {
        refusing("tasks/cancel", -32603).and(in_status("completed", "working"))
    }),
    fault("task-update-strict", "an answer under an unknown key is refused", || refusing("tasks/update", -32602)),
    fault("task-errors-internal", "an unknown task gets -32603", || Layer::new().recode(-32602, -32603)),
    fault("task-required-wrong-code", "a call that needs a task gets -32602", || {
        Layer::new().recode(-32021, -32602).recode(-32601, -32602)
    }),
    fault("task-update-echoes", "tasks/update returns more than an empty result", || {
        Layer::new().set("tasks/update", "/status", "working")
    }),
    fault("task-result-without-content", "a task's result has no content", || {
        Layer::new().remove("tasks/get", "/result/content").remove("tasks/result", "/content")
    }),
    fault("task-question-changes", "one input key stands for ever new questions", question_changes),
    fault("task-tool-error-fails", "a tool's error makes its task `failed`", || {
        Layer::new().result("tasks/get", |task| {
            if task["result"]["isError"] == true {
                task["status"] = "failed".into();
            }
        })
    }),
    fault("task-failure-unexplained", "a failed task has no statusMessage", || {
        Layer::new().remove("tasks/get", "/statusMessage")
    }),
    fault("task-comes-back-to-life", "a task that was seen to end is working again", comes_back_to_life),
    fault("task-cancelled-completes", "a cancelled task is completed later", || in_status("cancelled", "completed")),
    fault("task-cancelled-twice", "a cancelled task can be cancelled again", cancels_again),
    fault("task-list-without-cancelled", "tasks/list leaves out cancelled tasks", || {
        Layer::new().result("tasks/list", |page| {
            page["tasks"]
                .as_array_mut()
                .into_iter()
                .for_each(|tasks| tasks.retain(|task| task["status"] != "cancelled"));
        })
    }),
    fault("task-name-header-ignored", "Mcp-Name is not compared with the task id", || {
        Layer::new().request(|call| {
            if let Some(id) = call.params()["taskId"].as_str().map(str::to_owned) {
                call.set_header("mcp-name", &id);
            }
        })
    }),
    fault("task-capability-missing", "tasks are made, but not declared for tools", || {
        Layer::new().remove("initialize", "/capabilities/tasks/requests")
    }),
    fault("task-asked-of-client", "server requests ask for a task", || {
        Layer::new().message(|_, message| {
            if message["method"] == "elicitation/create" {
                set_at(message, "/params/task", json!({}));
            }
        })
    }),
    fault("task-parameter-dropped", "a task request is answered like a plain call", || {
        Layer::new().request(|call| drop(call.remove("/params/task")))
    }),
    fault("task-parameter-refused", "a `task` parameter on a prompt is refused", || {
        Layer::new().instead(|call| {
            (call.method() == "prompts/get" && call.params().get("task").is_some()).then(|| call.error(200, -32602))
        })
    }),
    fault("task-result-early", "a task is still working after tasks/result", || in_status("completed", "working")),
    fault("task-result-unnamed", "tasks/result does not name its task", || {
        Layer::new().remove("tasks/result", "/_meta")
    }),
    fault("task-get-names-task", "tasks/get carries related-task", || {
        Layer::new().result("tasks/get", |task| {
            set_at(task, &format!("/_meta/{}", pointer_step(meta::RELATED_TASK)), json!({"taskId": "x"}))
        })
    }),
    fault("task-meta-decides", "related-task wins over taskId", || {
        Layer::new().request(|call| {
            if let Some(id) =
                meta::of_request(&call.message, meta::RELATED_TASK).map(|related| related["taskId"].clone())
            {
                call.set("/params/taskId", id);
            }
        })
    }),
    fault("task-cancel-later", "tasks/cancel answers before the task is cancelled", || {
        Layer::new().instead(|call| {
            (call.method() == "tasks/cancel")
                .then(|| call.result(json!({"taskId": call.params()["taskId"], "status": "working"})))
        })
    }),
    fault("task-list-empty", "tasks/list shows nothing", || {
        Layer::new().set("tasks/list", "/tasks", json!([])).remove("tasks/list", "/nextCursor")
    }),
    fault("task-get-streamed", "tasks/get is answered with an event stream", || {
        Layer::new().request(|call| {
            if call.method() == "tasks/get" {
                call.set_header("accept", "text/event-stream, application/json");
            }
        })
    }),
    fault("task-list-without-sessions", "tasks.list is declared with no sessions", || {
        Layer::new()
            .gateway(|gateway| gateway.sessions(false))
            .result("initialize", |result| set_at(result, "/capabilities/tasks/list", json!({})))
    }),
    fault("fixture-without-image", "results have no content blocks", || {
        Layer::new().set("tools/call", "/content", json!([]))
    }),
    fault("fixture-error-unmarked", "a tool's error lacks isError", || Layer::new().remove("tools/call", "/isError")),
    fault("fixture-schema-stripped", "input schemas lose `$defs`", || {
        Layer::new().result("tools/list", |result| {
            result["tools"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .for_each(|tool| drop(remove_at(tool, "/inputSchema/$defs")));
        })
    }),
    fault("fixture-change-unannounced", "list changes reach no subscription", || {
        Layer::new().messages(|_, message| {
            if message["method"].as_str().is_some_and(|method| method.ends_with("list_changed")) {
                vec![]
            } else {
                vec![message]
            }
        })
    }),
];

fn assuming_extension(applies: fn(&str) -> bool) -> Layer {
    let pointer = [meta::CLIENT_CAPABILITIES, "extensions", meta::TASKS_EXTENSION].map(pointer_step).join("/");
    Layer::new().request(move |call: &mut Call| {
        if call.is_modern() && applies(call.method()) {
            call.set(&format!("/params/_meta/{pointer}"), json!({}));
        }
    })
}

/// Edits each new task, in either era.
fn on_creation(edit: fn(&mut Value)) -> Layer {
    Layer::new().result("tools/call", move |result| {
        if let Some(task) = result.get_mut("task").filter(|task| task.is_object()) {
            edit(task);
        } else if result["resultType"] == "task" {
            edit(result);
        }
    })
}

fn refusing(method: &'static str, code: i64) -> Layer {
    Layer::new().instead(move |call| (call.method() == method).then(|| call.error(200, code)))
}

fn in_status(real: &'static str, shown: &'static str) -> Layer {
    Layer::new().result("tasks/get", move |task| {
        if task["status"] == real {
            task["status"] = shown.into();
        }
    })
}

/// Answers are swallowed, so that the question is seen more than once.
fn question_changes() -> Layer {
    let count = AtomicUsize::new(0);
    Layer::new().instead(|call| (call.method() == "tasks/update").then(|| call.result(json!({})))).result(
        "tasks/get",
        move |task| {
            for request in task
                .get_mut("inputRequests")
                .and_then(Value::as_object_mut)
                .into_iter()
                .flat_map(|requests| requests.values_mut())
            {
                set_at(
                    request,
                    "/params/message",
                    format!("Question {}", count.fetch_add(1, Ordering::Relaxed)).into(),
                );
            }
        },
    )
}

fn cancels_again() -> Layer {
    let cancelled = Mutex::new(HashMap::new());
    Layer::new().message(move |call, answer| {
        if let Some(mut cancelled) = cancelled.lock().ok().filter(|_| call.method() == "tasks/cancel") {
            let first = cancelled.entry(call.params()["taskId"].clone()).or_insert_with(|| answer["result"].clone());
            if first.is_object() {
                *answer = jsonrpc::result(call.id(), first.clone());
            }
        }
    })
}

fn comes_back_to_life() -> Layer {
    let ended = Arc::new(Mutex::new(Vec::new()));
    Layer::new().result("tasks/get", move |task| {
        let Some(mut ended) = ended.lock().ok().filter(|_| task["status"] == "completed") else { return };
        match ended.contains(&task["taskId"]) {
            true => task["status"] = "working".into(),
            false => ended.push(task["taskId"].clone()),
        }
    })
}
