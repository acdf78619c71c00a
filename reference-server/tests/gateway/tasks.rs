//! Tasks, in the extension and in 2025-11-25.

use std::{future::ready, time::Duration};

use mcpassay_protocol::{
    Revision,
    jsonrpc::{self, RpcError},
    meta,
};
use mcpassay_reference_server::{
    Ask, Error, Limits, Output, TaskError, TaskSupport, Tool,
    audit::{Category, Query},
    demo,
};
use serde_json::{Value, json};

use crate::support::*;

async fn start(client: &Client, name: &str, arguments: Value) -> String {
    let created = client.call(name, arguments).await;
    created["result"]["taskId"].as_str().unwrap_or_else(|| panic!("no task in {created}")).to_owned()
}

async fn start_endless(client: &Client) -> String {
    start(client, "slow_compute", json!({"seconds": 3600})).await
}

async fn get(client: &Client, id: &str) -> Value {
    client.request("tasks/get", json!({"taskId": id})).await
}

/// The task, once it is no longer working.
async fn settled(client: &Client, id: &str) -> Value {
    loop {
        let task = get(client, id).await["result"].take();
        if task["status"] != "working" {
            return task;
        }
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

async fn update(client: &Client, id: &str, responses: Value) {
    let acknowledged = client.request("tasks/update", json!({"taskId": id, "inputResponses": responses})).await;
    assert_eq!(acknowledged["result"]["resultType"], "complete", "{acknowledged}");
}

#[tokio::test]
async fn a_task_ends_as_its_call_would_have() {
    let panics = Tool::new("panics", "A tool.", |_| async { panic!("secret") }).tasks(TaskSupport::Required);
    let huge =
        Tool::new("huge", "A tool.", |_| ready(Ok(Output::text("x".repeat(1 << 20))))).tasks(TaskSupport::Required);
    let client = Client::new(&demo::builder().tool(panics).tool(huge).build().unwrap());
    for (name, status, pointer, expected) in [
        ("task_required", "completed", "/result/resultType", json!("complete")),
        ("failing_job", "completed", "/result/isError", json!(true)),
        ("panics", "completed", "/result/content/0/text", json!("Internal error")),
        ("protocol_error_job", "failed", "/error/code", json!(-32603)),
        ("huge", "failed", "/error/code", json!(-32603)),
    ] {
        let task = settled(&client, &start(&client, name, json!({})).await).await;
        assert_eq!((&task["status"], task.pointer(pointer)), (&json!(status), Some(&expected)), "{name}");
    }
}

#[tokio::test]
async fn only_a_declaring_client_gets_a_task_and_only_if_the_host_agrees() {
    let client = Client::new(&demo::builder().task_when(|call| call.arguments["milliseconds"] != 0).build().unwrap());
    start(&client, "task_optional", json!({})).await;
    assert_eq!(text(&client.call("task_optional", json!({"milliseconds": 0})).await), "Waited 0 ms.");
    let plain = client.declaring(json!({}));
    assert_eq!(text(&plain.call("task_optional", json!({"milliseconds": 1})).await), "Waited 1 ms.");
    assert_eq!(plain.send("tools/call", json!({"name": "task_required"})).await.refusal().await, (400, -32021));
    assert_eq!(plain.send("tasks/get", json!({"taskId": "any"})).await.refusal().await, (400, -32021));
}

#[tokio::test]
async fn questions_are_answered_one_at_a_time_and_other_keys_are_ignored() {
    let client = Client::new(&demo());
    let id = start(&client, "multi_input", json!({})).await;
    assert_eq!(settled(&client, &id).await["inputRequests"].as_object().unwrap().len(), 2);
    update(&client, &id, json!({"1.name": accept(json!({"name": "Ada"})), "unasked": 1})).await;
    assert_eq!(settled(&client, &id).await["inputRequests"].as_object().unwrap().len(), 1);
    update(
        &client,
        &id,
        json!({"1.name": accept(json!({"name": "Eve"})), "1.confirm": accept(json!({"confirm": true}))}),
    )
    .await;
    assert_eq!(settled(&client, &id).await["result"]["content"][0]["text"], "\"Ada\" said true.");

    let dismissed = start(&client, "task_with_input", json!({})).await;
    settled(&client, &dismissed).await;
    update(&client, &dismissed, json!({"1.name": {"action": "cancel"}})).await;
    assert_eq!(settled(&client, &dismissed).await["status"], "cancelled");
}

#[tokio::test]
async fn a_task_is_its_owners_alone_and_can_be_revoked() {
    let limits = Limits { live_tasks: 2, ..Limits::default() };
    let gateway = demo::builder().authenticator(Names).limits(limits).build().unwrap();
    let (ann, bob) = (Client::new(&gateway).named("ann"), Client::new(&gateway).named("bob"));
    let (first, _, bobs) = (start_endless(&ann).await, start_endless(&ann).await, start_endless(&bob).await);
    assert_eq!(code(&ann.call("task_required", json!({})).await), -32602, "past the limit");
    assert_eq!(get(&bob, &first).await["error"], get(&bob, "never-existed").await["error"]);
    assert_eq!(code(&bob.request("tasks/cancel", json!({"taskId": first})).await), -32602);
    assert_eq!(Client::new(&gateway).send("tasks/get", json!({"taskId": first})).await.status, 401);

    assert_eq!(gateway.revoke_tasks("ann", Some("elsewhere")).await.unwrap(), 0);
    assert_eq!(gateway.revoke_tasks("ann", None).await.unwrap(), 2);
    assert_eq!(get(&ann, &first).await["result"]["status"], "cancelled");
    assert_eq!(get(&bob, &bobs).await["result"]["status"], "working");
    start_endless(&ann).await;
    let query = Query { category: Some(Category::Task), target: Some(first), ..Query::default() };
    let steps: Vec<_> = gateway.audit().query(query).await.unwrap().into_iter().map(|row| row.operation).collect();
    assert_eq!(steps, ["cancelled", "working"]);
}

#[tokio::test]
async fn a_host_finishes_its_task_from_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let open = |scope: &str| {
        let refusing = Tool::new("refusing", "A tool.", |_| ready(Err(Error::crashed("queue is down"))));
        let tools = builder().tool(tool("t").hosted().output(json!({"type": "integer"}))).tool(refusing.hosted());
        tools.database(folder.path().join("db")).task_scope(scope).build().unwrap()
    };
    let (client, worker) = (Client::new(&open("front")), open("worker"));
    let id = start(&client, "t", json!({})).await;
    assert_eq!(code(&get(&Client::new(&worker), &id).await), -32602, "another scope");
    assert_eq!(code(&client.call("refusing", json!({})).await), -32603);

    let task = worker.task(&id);
    for key in ["1.roots", "2.roots"] {
        task.require_input(Ask::new().roots("roots")).await.unwrap();
        assert!(matches!(task.require_input(Ask::new().roots("more")).await, Err(TaskError::Conflict)));
        update(&client, &id, json!({key: {"roots": []}})).await;
        assert_eq!(task.answers().await.unwrap().get("roots"), Some(&json!({"roots": []})));
    }
    assert!(matches!(task.complete(Output::structured(json!("seven"))).await, Err(TaskError::Unfit(_))));
    task.complete(Output::structured(json!(7))).await.unwrap();
    assert!(matches!(task.fail(RpcError::new(1, "late")).await, Err(TaskError::Conflict)));
    assert_eq!(get(&client, &id).await["result"]["result"]["structuredContent"], 7);
}

#[tokio::test]
async fn an_abandoned_task_fails_and_an_expired_one_is_pruned() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("db");
    let gateway = demo::builder().database(&path).build().unwrap();
    let (client, db) = (Client::new(&gateway), rusqlite::Connection::open(&path).unwrap());
    let (abandoned, expired) = (start_endless(&client).await, start_endless(&client).await);
    db.execute("UPDATE tasks SET record = json_set(record, '$.lease', 0) WHERE id = ?1", [&abandoned]).unwrap();
    db.execute("UPDATE tasks SET expires = 0 WHERE id = ?1", [&expired]).unwrap();
    assert_eq!(get(&client, &abandoned).await["result"]["status"], "failed");
    assert_eq!(code(&get(&client, &expired).await), -32602);
    gateway.prune().await.unwrap();
    assert_eq!(
        db.query_row("SELECT group_concat(id) FROM tasks", [], |row| row.get::<_, String>(0)).unwrap(),
        abandoned
    );
}

#[tokio::test]
async fn a_listener_hears_how_a_task_ends() {
    let client = Client::new(&demo());
    let id = start_endless(&client).await;
    let mut stream = client.send("subscriptions/listen", json!({"notifications": {"taskIds": [id, "unknown"]}})).await;
    assert_eq!(stream.message().await.unwrap()["params"]["notifications"], json!({"taskIds": [id]}));
    client.request("tasks/cancel", json!({"taskId": id})).await;
    let heard = stream.message().await.unwrap();
    assert_eq!((&heard["method"], &heard["params"]["status"]), (&json!("notifications/tasks"), &json!("cancelled")));
}

#[tokio::test]
async fn a_2025_11_25_task_asks_while_its_result_is_awaited() {
    let modern = Client::new(&demo());
    let client = modern.on(Revision::V2025_11_25).await;
    let created = client.request("tools/call", json!({"name": "task_with_input", "task": {"ttl": 1}})).await;
    let (task, id) = (&created["result"]["task"], json!({"taskId": created["result"]["task"]["taskId"]}));
    assert_eq!((&task["status"], &task["ttl"]), (&json!("working"), &json!(60_000)));

    let mut stream = client.send("tasks/result", id.clone()).await;
    let question = stream.response().await;
    assert_eq!(meta::of_request(&question, meta::RELATED_TASK), Some(&id));
    client.post(&jsonrpc::result(question["id"].clone(), accept(json!({"name": "Ada"})))).await;
    let result = stream.response().await;
    assert_eq!((text(&result), &result["result"]["_meta"][meta::RELATED_TASK]), ("Hello, Ada.", &id));

    assert_eq!(code(&client.request("tasks/cancel", id).await), -32602);
    assert_eq!(client.list("tasks/list", "tasks").await[0]["status"], "completed");
    assert!(modern.on(Revision::V2025_11_25).await.list("tasks/list", "tasks").await.is_empty());
}

#[tokio::test]
async fn in_2025_11_25_the_client_must_follow_each_tools_support() {
    let client = Client::new(&demo()).on(Revision::V2025_11_25).await;
    assert_eq!(code(&client.call("task_required", json!({})).await), -32601);
    assert_eq!(code(&client.request("tools/call", json!({"name": "whoami", "task": {}})).await), -32601);
    let created = client.request("tools/call", json!({"name": "failing_job", "task": {}})).await;
    assert_eq!(settled(&client, created["result"]["task"]["taskId"].as_str().unwrap()).await["status"], "failed");
}
