use mcpassay_reference_client::{Client, Error, Options, limits};
use serde_json::{Value, json};

use crate::support::*;

fn form() -> Value {
    let schema = json!({"type": "object", "properties": {"name": {"type": "string", "default": "Ada"}}});
    json!({"method": "elicitation/create", "params": {"message": "Who?", "requestedSchema": schema}})
}

fn accepted() -> Value {
    json!({"action": "accept", "content": {"name": "Ada"}})
}

/// A modern server whose tool calls get these results in turn, and then the last one again.
fn answering(results: Vec<Value>) -> Scripted {
    Scripted::new(move |seen| match seen.method.as_str() {
        "tools/call" => Answer::Result(results[seen.nth.min(results.len() - 1)].clone()),
        _ => modern(seen),
    })
}

/// A modern server whose tool call becomes a task with these states.
fn task(states: Vec<Value>) -> Scripted {
    Scripted::new(move |seen| match seen.method.as_str() {
        "tools/call" => {
            Answer::Result(json!({"resultType": "task", "taskId": "k", "status": "working", "pollIntervalMs": 1}))
        }
        "tasks/get" => Answer::Result(states[seen.nth.min(states.len() - 1)].clone()),
        _ => modern(seen),
    })
}

async fn call(server: &Scripted) -> Result<Value, Error> {
    let client = server.connect().await;
    client.list_tools().await?;
    client.call_tool("t", json!({"a": 1})).await
}

#[tokio::test]
async fn each_round_carries_its_own_answers_and_state_and_no_others() {
    let server = answering(vec![
        json!({"resultType": "input_required", "inputRequests": {"who": form()}, "requestState": " é\n"}),
        json!({"resultType": "input_required", "inputRequests": {"again": form()}}),
        json!({"resultType": "input_required", "requestState": ""}),
        text("done"),
    ]);
    assert_eq!(call(&server).await.unwrap(), text("done"));
    let calls = server.all("tools/call");
    let sent = |member| calls.iter().map(|seen| seen.params()[member].clone()).collect::<Value>();
    assert_eq!(sent("requestState"), json!([null, " é\n", null, ""]));
    assert_eq!(sent("inputResponses"), json!([null, {"who": accepted()}, {"again": accepted()}, null]));
    assert!(calls.iter().all(|seen| seen.params()["arguments"] == json!({"a": 1})));
    assert!(calls.windows(2).all(|pair| pair[0].message["id"] != pair[1].message["id"]));
}

#[tokio::test]
async fn endless_rounds_are_an_error() {
    let server = answering(vec![json!({"resultType": "input_required", "inputRequests": {"who": form()}})]);
    assert_fails!(call(&server).await, Error::Limit { limit: limits::ROUNDS, .. });
}

#[tokio::test]
async fn input_that_the_host_does_not_offer_ends_the_call() {
    let server = answering(vec![json!({"resultType": "input_required", "inputRequests": {"who": form()}})]);
    let client = Client::connect(server.http(), Options::default()).await.unwrap();
    assert_fails!(client.call_tool("t", json!({})).await, Error::Unanswered { .. });
    assert_eq!(server.all("tools/call").len(), 1);
}

#[tokio::test]
async fn malformed_results_are_invalid() {
    for result in [
        json!({"resultType": "novel", "content": []}),
        json!({"resultType": 1, "content": []}),
        json!({"resultType": "input_required"}),
        json!({"resultType": "input_required", "inputRequests": [form()]}),
        json!({"resultType": "task"}),
        json!({"content": "text"}),
        json!([]),
    ] {
        assert_fails!(call(&answering(vec![result])).await, Error::Invalid(_));
    }
}

#[tokio::test]
async fn output_is_held_against_its_schema() {
    let called = async |schema: Value, result: Value| {
        let server = Scripted::new(move |seen| match seen.method.as_str() {
            "tools/list" => tools(json!([{"name": "t", "inputSchema": {}, "outputSchema": schema}])),
            "tools/call" => Answer::Result(result.clone()),
            _ => modern(seen),
        });
        call(&server).await
    };
    let (integer, giving) = (json!({"type": "integer"}), |value| json!({"content": [], "structuredContent": value}));
    called(integer.clone(), giving(json!(1))).await.unwrap();
    called(integer.clone(), json!({"content": [], "isError": true})).await.unwrap();
    assert_fails!(called(integer.clone(), giving(json!("1"))).await, Error::Invalid(_));
    assert_fails!(called(integer, text("none")).await, Error::Invalid(_));
    assert_fails!(called(json!({"$ref": "https://schema.invalid/"}), giving(json!(1))).await, Error::UnusableTool(_));
}

#[tokio::test]
async fn a_task_is_polled_and_each_request_answered_once() {
    let asking = json!({"status": "input_required", "inputRequests": {"who": form()}});
    let server = task(vec![asking.clone(), asking, json!({"status": "completed", "result": text("late")})]);
    assert_eq!(call(&server).await.unwrap(), text("late"));
    assert_eq!(server.methods()[3..], ["tasks/get", "tasks/update", "tasks/get", "tasks/get"]);
    let update = &server.all("tasks/update")[0];
    assert_eq!((update.header("mcp-name"), &update.params()["inputResponses"]["who"]), (Some("k"), &accepted()));
}

#[tokio::test]
async fn a_task_can_fail_or_be_cancelled() {
    let failed = task(vec![json!({"status": "failed", "error": {"code": -32603, "message": "broke"}})]);
    assert!(call(&failed).await.unwrap_err().has_code(-32603));
    assert_fails!(call(&task(vec![json!({"resultType": "novel", "status": "working"})])).await, Error::Invalid(_));
    assert_fails!(call(&task(vec![json!({"status": "cancelled"})])).await, Error::TaskCancelled);
}

#[tokio::test]
async fn dropping_a_call_cancels_its_task() {
    let server = task(vec![json!({"status": "working"})]);
    let client = server.connect().await;
    tokio::select! {
        outcome = client.call_tool("t", json!({})) => panic!("the task ended: {outcome:?}"),
        _ = server.wait_for(2, "tasks/get") => {}
    }
    assert_eq!(server.wait_for(1, "tasks/cancel").await[0].params()["taskId"], "k");
}

#[tokio::test]
async fn a_legacy_tool_that_requires_a_task_gets_one() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "tools/list" => tools(json!([{"name": "t", "inputSchema": {}, "execution": {"taskSupport": "required"}}])),
        "tools/call" => Answer::Result(json!({"task": {"taskId": "k", "status": "working", "pollInterval": 1}})),
        "tasks/get" => Answer::Result(json!({"status": "completed"})),
        "tasks/result" => Answer::Result(text("late")),
        _ => legacy(seen),
    });
    assert_eq!(call(&server).await.unwrap(), text("late"));
    assert_eq!(server.all("tools/call")[0].params()["task"], json!({}));
}
