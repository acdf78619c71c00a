//! The tasks of 2025-11-25, which a client may both ask for and run.

use mcpassay_protocol::meta;
use serde_json::Value;

use super::{
    Said,
    answers::{ELICIT, SAMPLE},
    is_declared, rules,
};
use crate::{
    rules::{Ruling, broken, each, holds, require},
    transcript::brief,
};

rules! {
    "client-tasks/as-the-tool-says" => task_as_the_tool_says,
    "client-tasks/related-task" => related_task,
    "client-tasks/related-task-omitted" => related_task_omitted,
    "client-tasks/failure-explained" => failure_explained,
}

/// The methods whose messages name their task by themselves.
const NAMING_THEIR_TASK: [&str; 4] = ["tasks/get", "tasks/list", "tasks/cancel", "notifications/tasks/status"];

/// A client that shows no knowledge of tasks, which are optional, is not blamed for calling a tool the plain way.
fn task_as_the_tool_says(said: &Said) -> Ruling {
    let params = &said.calls_of("tools/call").next()?["params"];
    let tool = said.conversation.tool(params["name"].as_str()?)?;
    let has_tasks = is_declared(&*said.conversation.server_capabilities()?, "/tasks/requests/tools/call");
    let support = tool.definition()["execution"]["taskSupport"].as_str().filter(|_| has_tasks);
    match (params.get("task").is_some(), support) {
        (true, Some("optional" | "required")) => holds(),
        (true, _) => {
            broken("/params/task", "the client asked for a task, which the server does not offer for this tool")
        }
        (false, Some("required")) if said.client_declares("/tasks") => {
            broken("", "the client called a tool that requires a task without one")
        }
        (false, _) => None,
    }
}

fn related_task(said: &Said) -> Ruling {
    each(said.answers(), |(request, result)| {
        let task = match request["method"].as_str()? {
            "tasks/result" => request["params"].get("taskId")?,
            ELICIT | SAMPLE => meta::of_request(request, meta::RELATED_TASK)?.get("taskId")?,
            _ => return None,
        };
        require(result["_meta"][meta::RELATED_TASK]["taskId"] == *task, || {
            format!("the answer to {} does not name its task in `_meta`", brief(&request["method"]))
        })
    })
}

fn related_task_omitted(said: &Said) -> Ruling {
    let calls = said.calls().map(|(method, call)| (method, &call["params"]));
    let results = said.answers().filter_map(|(request, result)| Some((request["method"].as_str()?, result)));
    let is_naming = |(method, _): &(&str, &Value)| NAMING_THEIR_TASK.contains(method);
    each(calls.chain(results).filter(is_naming), |(method, content)| {
        require(content["_meta"].get(meta::RELATED_TASK).is_none(), || {
            format!("{method} has a related task in `_meta`")
        })
    })
}

fn failure_explained(said: &Said) -> Ruling {
    each(said.answers().filter(|(request, _)| request["method"] == "tasks/get"), |(_, task)| {
        require(task["status"] != "failed" || task["statusMessage"].is_string(), || {
            "a failed task has no statusMessage".into()
        })
    })
}
