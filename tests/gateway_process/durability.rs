//! The database file.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::{process::Command, sync::mpsc};

use crate::{BINARY, Client, Server};

fn database() -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gateway.db").to_str().unwrap().to_owned();
    (folder, path)
}

async fn ask(client: &Client) -> Option<Value> {
    Some(client.request("tools/call", json!({"name": "request_form"})).await?["result"]["requestState"].take())
}

async fn answer(client: &Client, state: &Value, name: &str) -> Option<Value> {
    let responses = json!({"name": {"action": "accept", "content": {"name": name}}});
    client
        .request("tools/call", json!({"name": "request_form", "requestState": state, "inputResponses": responses}))
        .await
}

/// Makes a task and ends a chain, over and over until the server is gone, and reports each that is acknowledged.
async fn load(client: Client, acknowledged: mpsc::UnboundedSender<(&str, Value)>) -> Option<()> {
    loop {
        let mut created = client.request("tools/call", json!({"name": "task_required"})).await?;
        acknowledged.send(("task", created["result"]["taskId"].take())).ok()?;
        let state = ask(&client).await?;
        assert_eq!(answer(&client, &state, "first").await?["result"]["resultType"], "complete");
        acknowledged.send(("claim", state)).ok()?;
    }
}

#[tokio::test]
async fn what_was_acknowledged_survives_a_kill_under_load() {
    let (_folder, path) = database();
    let mut server = Server::start(&["--db", &path]).await;
    let (sender, mut reports) = mpsc::unbounded_channel();
    let loads =
        tokio::spawn(join_all(std::iter::repeat_n(sender, 8).map(|sender| load(server.client.clone(), sender))));
    let mut acknowledged = Vec::new();
    while let Some(report) = reports.recv().await {
        acknowledged.push(report);
        if acknowledged.len() == 100 {
            server.process.kill().await.unwrap();
        }
    }
    loads.await.unwrap();
    assert!(acknowledged.len() >= 100);

    let server = Server::start(&["--db", &path]).await;
    for (kind, value) in acknowledged {
        if kind == "task" {
            let task = server.client.request("tasks/get", json!({"taskId": value})).await.unwrap();
            assert_eq!(task["result"]["taskId"].as_str().unwrap(), value);
        } else {
            let refused = answer(&server.client, &value, "second").await.unwrap();
            assert_eq!(refused["error"]["message"], "The request was already resolved");
        }
    }
}

#[tokio::test]
async fn of_100_racing_retries_across_two_processes_one_is_accepted() {
    let (_folder, path) = database();
    let arguments = ["--db", &path];
    let servers = join_all([Server::start(&arguments), Server::start(&arguments)]).await;
    let state = ask(&servers[0].client).await.unwrap();
    let retry = async |n: usize| answer(&servers[n % 2].client, &state, &n.to_string()).await.unwrap();
    let responses = join_all((0..100).map(retry)).await;
    let count = |pointer: &str, value: Value| responses.iter().filter(|it| it.pointer(pointer) == Some(&value)).count();
    assert_eq!((count("/result/resultType", json!("complete")), count("/error/code", json!(-32602))), (1, 99));
}

#[tokio::test]
async fn the_audit_log_is_read_from_the_command_line() {
    let (_folder, path) = database();
    let server = Server::start(&["--db", &path]).await;
    for name in ["test_error_handling", "whoami"] {
        server.client.request("tools/call", json!({"name": name})).await.unwrap();
    }
    // Rows are written in batches, a moment after their calls.
    let printed = loop {
        let output = Command::new(BINARY).args(["reference", "audit", "--db", &path, "--outcome", "error"]).output();
        let output = output.await.unwrap();
        assert!(output.status.success(), "{output:?}");
        if !output.stdout.is_empty() {
            break output.stdout;
        }
    };
    let row: Value = serde_json::from_slice(&printed).unwrap();
    assert_eq!((&row["target"], &row["subject"]), (&json!("test_error_handling"), &json!("local")));
}
