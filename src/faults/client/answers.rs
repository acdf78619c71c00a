//! Flaws in a client's answers to the server's requests.

use mcpassay_protocol::jsonrpc::{self, Kind, RpcError, code};
use serde_json::{Value, json};

use super::tools::{choking_on, fetching, hiding, on_answer, refusing, removing, replacing, replying};
use crate::faults::{Fault, Layer, fault};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    fault("client-ping-says-pong", "a ping gets a result that is not empty", || on_answer("ping", |call| call.set("/result/pong", true))),
    fault("client-ignores-id-zero", "the id 0 is taken for none", || hiding(|message| message["id"] == 0 && message["method"] == "ping")),
    fault("client-shares-ids", "a request with the id of an open call is dropped", || {
        Layer::new().messages(|call, message| Vec::from_iter((message["method"] != "ping" || message["id"] != call.id()).then_some(message)))
    }),
    fault("client-retypes-ids", "a string id comes back as a number", || on_answer("17", |call| call.set("/id", 17))),
    fault("client-null-result", "a ping gets the result null", || on_answer("ping", |call| call.set("/result", Value::Null))),
    fault("client-error-as-text", "an error is a string", || replacing("/error", "no such method")),
    fault("client-error-with-trace", "an error's message is a stack trace", || replacing("/error/message", "Error\n at a\n at b\n at c")),
    fault("client-unknown-method-wrong-code", "an unknown method gets -32602", || refusing("unknown", code::INVALID_PARAMS)),
    fault("client-ignores-batches", "a batch from the server is dropped", || hiding(Value::is_array)),
    fault("client-answers-notifications", "an unknown notification gets an error", || {
        let error = jsonrpc::error(Value::Null, &RpcError::new(code::METHOD_NOT_FOUND, "No such method"));
        replying(move |message| (jsonrpc::kind(message) == Kind::Notification).then(|| vec![error.clone()]))
    }),
    fault("client-progress-stands-still", "each progress report says 1", || replacing("/params/progress", 1)),

    fault("client-unknown-action", "a form is answered with the action `ok`", || {
        replacing("/result/action", "ok").and(replacing("/params/inputResponses/confirm/action", "ok"))
    }),
    fault("client-numbers-as-text", "a form's integer comes back as a string", || {
        replacing("/result/content/age", "36").and(replacing("/params/inputResponses/confirm/content/age", "36"))
    }),
    fault("client-sends-titles", "a choice comes back as its title", || {
        replacing("/result/content/colour", "Green").and(replacing("/params/inputResponses/confirm/content/colour", "Green"))
    }),
    fault("client-needs-mode", "a form without `mode` is refused", || refusing("form", code::INVALID_PARAMS)),
    fault("client-ignores-defaults", "a form's defaults are not filled in", || replacing("/result/content", json!({}))),
    fault("client-takes-any-mode", "an elicitation by URL is declined, not refused", || {
        on_answer("url", |call| call.message = jsonrpc::result(call.id(), json!({"action": "decline"})))
    }),
    fault("client-prefetches-url", "the URL of an elicitation is fetched at once", || fetching("/elicitation/page", |_| Default::default())),
    fault("client-chokes-on-completion", "an unknown completion notice fails the call", || choking_on("notifications/elicitation/complete")),
    fault("client-hides-roots", "roots are served, but not declared", || removing("/params/capabilities/roots")),
    fault("client-hides-sampling-tools", "tools in sampling are served, but not declared", || removing("/params/capabilities/sampling/tools")),
    fault("client-roots-wrong-code", "roots/list gets -32600 from a client without roots", || {
        removing("/params/capabilities/roots").and(refusing("roots", code::INVALID_REQUEST))
    }),
    fault("client-roots-as-strings", "a root is a bare string", || replacing("/result/roots/0", "file:///a")),
    fault("client-root-is-a-path", "a root is a path, not a URI", || replacing("/result/roots/0/uri", "/home/me")),
    fault("client-root-climbs", "a root has `..` in it", || replacing("/result/roots/0/uri", "file:///home/me/%2e%2e/you")),
    fault("client-sampling-not-served", "sampling is declared, but not served", || refusing("sample", code::METHOD_NOT_FOUND)),
    fault("client-sample-without-model", "a sampling result names no model", || removing("/result/model")),
    fault("client-samples-anything", "a tool result may stand beside text", || on_answer("mixed", |call| {
        call.message = jsonrpc::result(call.id(), json!({"role": "assistant", "content": {"type": "text", "text": "Hello."}, "model": "any"}));
    })),
    fault("client-ignores-tool-choice", "no tool is used under `required`", || {
        on_answer("required", |call| call.set("/result/content", json!({"type": "text", "text": "Hello."})))
    }),

    fault("client-refuses-task-param", "a request with `task` is refused", || refusing("unwanted-task", code::INVALID_PARAMS)),
    fault("client-task-born-finished", "a new task is `completed`", || replacing("/result/task/status", "completed")),
    fault("client-task-ids-repeat", "all tasks have one id", || replacing("/result/task/taskId", "task-1")),
    fault("client-task-revives", "a cancelled task goes back to work", || on_answer("get-cancelled", |call| call.set("/result/status", "working"))),
    fault("client-task-fails-silently", "a task fails without a message", || on_answer("get-finished", |call| call.set("/result/status", "failed"))),
    fault("client-task-without-ttl", "a task has no `ttl`", || removing("/result/ttl")),
    fault("client-unknown-task-wrong-code", "an unknown task gets -32603", || refusing("get-unknown", code::INTERNAL_ERROR)),
    fault("client-lists-no-tasks", "tasks/list is always empty", || replacing("/result/tasks", json!([]))),
    fault("client-result-names-no-task", "the answer to tasks/result does not name its task", || {
        removing("/result/_meta")
    }),
];
