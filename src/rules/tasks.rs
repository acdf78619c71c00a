//! What must hold of every task that is seen.

use mcpassay_protocol::{
    http::EVENT_STREAM,
    jsonrpc, meta,
    shape::{FoundKind, Within, format},
};
use serde_json::Value;

use super::{Inspected, Rule, Ruling, Seen, broken, each, holds, require};
use crate::transcript::brief;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("tasks/shape", shape),
    ("tasks/only-if-declared", only_if_declared),
    ("tasks/result-type", result_type),
    ("tasks/acknowledgment-empty", acknowledgment_empty),
    ("tasks/input-before-task", input_before_task),
    ("tasks/input-keys-stable", input_keys_stable),
    ("tasks/tool-error-completes", tool_error_completes),
    ("tasks/failure-explained", failure_explained),
    ("tasks/legacy-declared", legacy_declared),
    ("tasks/legacy-client-declared", legacy_client_declared),
    ("tasks/legacy-starts-working", starts_working),
    ("tasks/legacy-related-task", related_task),
    ("tasks/legacy-related-task-omitted", related_task_omitted),
    ("tasks/legacy-get-not-streamed", get_not_streamed),
    ("tasks/legacy-list-needs-identity", list_needs_identity),
];

fn is_about_tasks(inspected: &Inspected) -> bool {
    let result = &inspected.message["result"];
    inspected.method.starts_with("tasks/")
        || inspected.method.starts_with("notifications/tasks")
        || result["resultType"] == "task"
        || result.get("task").is_some()
}

fn shape(seen: &Seen) -> Ruling {
    let own_methods = seen.keeps_shape(&[Within::Other], |inspected| inspected.method.contains("tasks"));
    let times = seen.each_found(FoundKind::Timestamp, |inspected, found| {
        let is_tasks = is_about_tasks(inspected) && found.pointer.ends_with("edAt");
        match is_tasks && !format::is_timestamp(found.value.as_str()?) {
            true => broken(&found.pointer, format!("{}: {} is not an ISO 8601 time", inspected.method, found.pointer)),
            false => None,
        }
    });
    each([seen.keeps_shape(&[Within::Task], is_about_tasks), own_methods, times, created_once(seen)], |ruling| ruling)
}

fn created_once(seen: &Seen) -> Ruling {
    let task = seen.result("tasks/get")?;
    let (id, time) = (task.get("taskId")?, task.get("createdAt")?);
    let earlier = seen.conversation.note(("task created", id), time.clone())?;
    require(earlier == *time, || "createdAt of a task changes from one tasks/get to the next".into())
}

fn created<'a>(seen: &Seen<'a>) -> Option<&'a Value> {
    seen.exchange.request().and(seen.exchange.result()).filter(|result| result["resultType"] == "task")
}

fn only_if_declared(seen: &Seen) -> Ruling {
    created(seen)?;
    let declared = seen.conversation.client_capabilities(seen.exchange);
    require(declared["extensions"].get(meta::TASKS_EXTENSION).is_some(), || {
        "a request that does not declare the extension got a task".into()
    })
}

fn result_type(seen: &Seen) -> Ruling {
    let result =
        seen.result("tools/call").filter(|result| result.get("taskId").is_some() && result.get("status").is_some())?;
    require(result["resultType"] == "task" || result.get("content").is_some(), || {
        format!("a result that makes a task has the resultType {}", brief(&result["resultType"]))
    })
}

fn acknowledgment_empty(seen: &Seen) -> Ruling {
    let result = seen.result("tasks/update").or(seen.result("tasks/cancel"))?.as_object()?;
    let extra = result.keys().find(|key| !["resultType", "_meta"].contains(&key.as_str()));
    require(extra.is_none(), || {
        format!("the result of {} has {}", seen.exchange.subject(), brief(&extra.cloned().into()))
    })
}

fn input_before_task(seen: &Seen) -> Ruling {
    let task = created(seen)?;
    require(task.get("requestState").is_none(), || "the result that makes a task also carries requestState".into())
}

fn input_keys_stable(seen: &Seen) -> Ruling {
    let task = seen.result("tasks/get")?;
    each(task["inputRequests"].as_object()?, |(key, request)| {
        let earlier =
            seen.conversation.note(("task input", &task["taskId"], key), request["params"]["message"].clone());
        require(earlier.is_none_or(|earlier| earlier == request["params"]["message"]), || {
            format!("the key {} stands for two different requests of one task", brief(&key.as_str().into()))
        })
    })
}

fn failed<'a>(seen: &Seen<'a>) -> Option<&'a Value> {
    seen.result("tasks/get").filter(|task| task["status"] == "failed")
}

fn tool_error_completes(seen: &Seen) -> Ruling {
    require(failed(seen)?["result"]["isError"] != true, || {
        "a task whose tool reported isError has the status \"failed\"".into()
    })
}

fn failure_explained(seen: &Seen) -> Ruling {
    require(failed(seen)?.get("statusMessage").is_some(), || "a failed task has no statusMessage".into())
}

fn legacy_task<'a>(seen: &Seen<'a>) -> Option<&'a Value> {
    seen.request("tools/call")?["params"].get("task").and(seen.result("tools/call"))?.get("task")
}

fn legacy_declared(seen: &Seen) -> Ruling {
    legacy_task(seen)?;
    require(seen.declares("/tasks/requests/tools/call")?, || {
        "a task was made, though tasks.requests.tools.call is not declared".into()
    })
}

fn legacy_client_declared(seen: &Seen) -> Ruling {
    each(seen.exchange.messages().filter(|message| jsonrpc::kind(message) == jsonrpc::Kind::Request), |request| {
        let (method, declared) = (jsonrpc::method(request)?, seen.conversation.client_capabilities(seen.exchange));
        let may_ask =
            request["params"].get("task").is_none() || declared.pointer(&format!("/tasks/requests/{method}")).is_some();
        require(may_ask, || format!("{} asks for a task, which the client did not declare", brief(&method.into())))
    })
}

fn starts_working(seen: &Seen) -> Ruling {
    let status = legacy_task(seen)?.get("status")?;
    require(status == "working", || format!("a new task has the status {}", brief(status)))
}

fn related_task(seen: &Seen) -> Ruling {
    let asked = &seen.request("tasks/result")?["params"]["taskId"];
    let named = &seen.result("tasks/result")?["_meta"][meta::RELATED_TASK]["taskId"];
    require(named == asked, || "the result of tasks/result does not name its task under related-task".into())
}

fn related_task_omitted(seen: &Seen) -> Ruling {
    let results = ["tasks/get", "tasks/list", "tasks/cancel"]
        .into_iter()
        .filter_map(|method| Some((method, seen.result(method)?)));
    let notices = seen
        .exchange
        .calls("notifications/tasks/status")
        .map(|notice| ("notifications/tasks/status", &notice["params"]));
    each(results.chain(notices), |(method, body)| {
        require(body["_meta"].get(meta::RELATED_TASK).is_none(), || format!("{method} carries related-task"))
    })
}

fn get_not_streamed(seen: &Seen) -> Ruling {
    seen.result("tasks/get")?;
    require(!seen.exchange.has_media_type(EVENT_STREAM), || "tasks/get is answered with an event stream".into())
}

/// Without a session or credentials, nothing tells one caller from another.
fn list_needs_identity(seen: &Seen) -> Ruling {
    let tasks = seen.result("initialize")?["capabilities"].get("tasks")?;
    if tasks.get("list").is_none() || seen.exchange.response_header(mcpassay_protocol::headers::SESSION_ID).is_some() {
        return holds();
    }
    broken("", "tasks.list is declared by a server that gives out no session ids")
}
