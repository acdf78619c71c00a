//! Legal behaviour that the reference client does not show by itself.

use std::{io, sync::Mutex, time::Duration};

use mcpassay_protocol::{
    generate,
    http::Request,
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde_json::{Value, json};

use super::{
    sending::{cancellation, like},
    tools::{also_posting, around, fetching, message_of, on, post, replying},
};
use crate::faults::{Fault, Layer, Reply, oddity};

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    oddity("client-legacy-only", "the client never probes", || {
        Layer::new().instead(|call| call.is_modern().then(|| call.error(400, -32000)))
    }),
    oddity("client-modern-only", "the client never falls back", || {
        Layer::new().instead(|call| (call.method() == "initialize" || call.message.is_null()).then_some(Reply::Status(403)))
    }),
    oddity("client-talkative", "the client also probes with a listing, logs, listens, times out, cancels, traces, reports progress and shows icons", talkative),
    oddity("client-runs-tasks", "the client runs elicitations as tasks", run_tasks),
];

fn talkative() -> Layer {
    let extras = also_posting(|listing| match meta::of_request(listing, meta::PROTOCOL_VERSION) {
        Some(_) => vec![like(listing, "subscriptions/listen", json!({"notifications": {}}))],
        None => {
            let ping = like(listing, "ping", json!({}));
            let id = format!("ping before {}", listing["id"]);
            vec![ping, cancellation(id), like(listing, "com.example/custom", json!({}))]
        }
    });
    let annotated = on("tools/call", |call| {
        call.set("/params/_meta/traceparent", "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01");
        call.set("/params/_meta/com.example~1", json!([]));
        call.set_header("accept", "text/event-stream;q=0.9,APPLICATION/JSON");
        call.set_header("content-type", "application/json; charset=utf-8");
        if call.is_modern() {
            call.set("/params/_meta/io.modelcontextprotocol~1logLevel", "debug");
        }
    });
    let reporting = replying(|request| {
        let token =
            meta::of_request(request, meta::PROGRESS_TOKEN).filter(|_| request["method"] == "elicitation/create")?;
        let report = |progress| {
            jsonrpc::notification("notifications/progress", json!({"progressToken": token, "progress": progress}))
        };
        let form = generate::elicitation_answer(&request["params"], generate::Consent::Accept);
        Some(vec![report(0.0), report(0.5), jsonrpc::result(request["id"].clone(), form)])
    });
    let impatient = around(async |server, request: Request| {
        let (call, (head, _)) = (message_of(&request), request.clone().into_parts());
        if call["params"]["name"] != "unanswered" {
            return server.call(request).await;
        }
        let _ = tokio::time::timeout(Duration::from_millis(200), server.call(request)).await;
        post(&server, &head, cancellation(call["id"].clone())).await;
        Err(io::ErrorKind::TimedOut.into())
    });
    let probing = around(async |server, request: Request| {
        let (probe, (head, _)) = (message_of(&request), request.clone().into_parts());
        if probe["method"] == "server/discover" {
            post(&server, &head, like(&probe, "tools/list", json!({}))).await;
        }
        server.call(request).await
    });
    extras
        .and(probing)
        .and(impatient)
        .and(annotated)
        .and(reporting)
        .and(fetching("/icons/own.png", |_| Default::default()))
}

fn run_tasks() -> Layer {
    let declared = json!({"list": {}, "cancel": {}, "requests": {"elicitation": {"create": {}}}});
    let statuses = Mutex::new(Vec::new());
    on("initialize", move |call| call.set("/params/capabilities/tasks", declared.clone())).and(replying(
        move |request| {
            let outcome = serve_task_request(request, &mut statuses.lock().expect("no holder of the tasks panics"))?;
            Some(vec![match outcome {
                Some(result) => jsonrpc::result(request["id"].clone(), result),
                None => jsonrpc::error(
                    request["id"].clone(),
                    &RpcError::new(code::INVALID_PARAMS, "No such task or cursor"),
                ),
            }])
        },
    ))
}

/// None if the request is not about tasks, and `Some(None)` if its parameters are invalid.
fn serve_task_request(request: &Value, statuses: &mut Vec<&'static str>) -> Option<Option<Value>> {
    let params = &request["params"];
    let task = |index: usize, status: &str| {
        let time = "2026-01-01T00:00:00Z";
        json!({"taskId": format!("task-{index}"), "status": status, "createdAt": time, "lastUpdatedAt": time, "ttl": 60_000})
    };
    let named = (0..statuses.len()).find(|index| params["taskId"] == format!("task-{index}"));
    Some(match jsonrpc::method(request)? {
        "elicitation/create" if params.get("task").is_some() => {
            statuses.push("working");
            Some(json!({"task": task(statuses.len() - 1, "working")}))
        }
        "tasks/get" => named.map(|index| task(index, statuses[index])),
        "tasks/list" => {
            let tasks: Vec<_> = statuses.iter().enumerate().map(|(index, status)| task(index, status)).collect();
            params.get("cursor").is_none().then(|| json!({"tasks": tasks}))
        }
        "tasks/cancel" => named.filter(|index| statuses[*index] == "working").map(|index| {
            statuses[index] = "cancelled";
            task(index, "cancelled")
        }),
        "tasks/result" => named.map(|index| {
            statuses[index] = "completed";
            json!({"action": "decline", "_meta": {meta::RELATED_TASK: {"taskId": params["taskId"]}}})
        }),
        _ => return None,
    })
}
