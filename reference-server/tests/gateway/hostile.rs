//! Clients that send too much, or hold on to it. Each is refused, and the next client is served.

use std::time::Duration;

use futures_util::future::join_all;
use mcpassay_protocol::{Revision, jsonrpc};
use mcpassay_reference_server::{Limits, demo};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::{stdio::Pipes, support::*};

fn limited(limits: Limits) -> Client {
    Client::new(&demo::builder().limits(limits).build().unwrap())
}

async fn assert_served(client: &Client) {
    assert_eq!(text(&client.call("whoami", json!({})).await), "local");
}

fn endless_call(padding: usize) -> Value {
    json!({"name": "wait", "arguments": {"milliseconds": 60_000}, "_meta": {"progressToken": 1, "pad": vec![0; padding]}})
}

#[tokio::test]
async fn deep_wide_and_long_messages_are_refused() {
    let client = limited(Limits { message_bytes: 2 << 20, ..Limits::default() });
    for (body, refusal) in [
        ("[".repeat(1_000_000), (400, -32700)),
        ("[".repeat(600) + &"]".repeat(600), (400, -32700)),
        (json!(vec![0; 300_000]).to_string(), (413, -31413)),
        (json!("x".repeat(2 << 20)).to_string(), (413, -31413)),
    ] {
        assert_eq!(client.http("POST", "/mcp", vec![], body.into()).await.refusal().await, refusal);
    }
    assert_served(&client).await;
}

#[tokio::test]
async fn the_deepest_legal_arguments_pass_through_gates_tasks_and_the_log() {
    let gated = tool("t").gate(|_| std::future::ready(Ok(mcpassay_reference_server::Ask::new().into())));
    let gateway = builder().tool(gated).tool(tool("task").hosted()).build().unwrap();
    let (client, deep) = (Client::new(&gateway), (0..500).fold(json!({}), |inner, _| Value::from_iter([("a", inner)])));
    assert_eq!(client.call("t", deep.clone()).await["result"]["resultType"], "input_required");
    assert_eq!(client.call("task", deep.clone()).await["result"]["resultType"], "task");
    gateway.catalog().tools.upsert(tool("plain")).unwrap();
    assert_eq!(text(&client.call("plain", deep).await), "done");
    assert_eq!(gateway.audit().query(Default::default()).await.unwrap()[0].target, "plain");
}

#[tokio::test]
async fn a_flood_of_streams_leaves_room_for_calls() {
    let client = limited(Limits { streams: 3, ..Limits::default() });
    let legacy = client.on(Revision::LATEST_LEGACY).await;
    let listen = || client.send("subscriptions/listen", json!({"notifications": {}}));
    let sse = || client.http("GET", "/sse", vec![], "".into());
    let held = [listen().await, sse().await, legacy.bare("GET").await];
    assert_eq!([listen().await.status, sse().await.status, legacy.bare("GET").await.status], [429; 3]);
    assert_served(&client).await;
    drop(held);
    assert_eq!([listen().await, sse().await, legacy.bare("GET").await].map(|answer| answer.status), [200; 3]);
}

#[tokio::test]
async fn a_flood_of_calls_is_refused_until_some_end() {
    let client = limited(Limits { requests: 10, ..Limits::default() });
    let held = join_all((0..15).map(|_| client.send("tools/call", endless_call(0)))).await;
    assert_eq!(held.iter().filter(|answer| answer.status == 429).count(), 5);
    drop(held);
    assert_served(&client).await;
}

#[tokio::test]
async fn large_calls_cannot_crowd_out_small_ones() {
    let client = Client::new(&demo());
    let held = join_all((0..3).map(|_| client.send("tools/call", endless_call(200_000)))).await;
    assert_eq!(held.iter().map(|answer| answer.status).collect::<Vec<_>>(), [200, 200, 429]);
    assert_served(&client).await;
}

#[tokio::test]
async fn a_flood_of_sessions_ends_the_idlest() {
    let client = limited(Limits { sessions: 4, ..Limits::default() });
    let (active, idle) = (client.on(Revision::LATEST_LEGACY).await, client.on(Revision::LATEST_LEGACY).await);
    for _ in 0..10 {
        tokio::time::sleep(Duration::from_millis(2)).await;
        assert_served(&active).await;
        client.on(Revision::LATEST_LEGACY).await;
    }
    assert_eq!(idle.send("ping", json!({})).await.status, 404);
}

#[tokio::test]
async fn subscriptions_are_limited() {
    let client = Client::new(&demo());
    let (legacy, uris) = (client.on(Revision::LATEST_LEGACY).await, (0..257).map(|n| format!("demo://echo/{n}")));
    let filter = json!({"notifications": {"resourceSubscriptions": Value::from_iter(uris.clone())}});
    assert_eq!(code(&client.request("subscriptions/listen", filter).await), -32602);
    let responses = join_all(uris.map(|uri| legacy.request("resources/subscribe", json!({"uri": uri})))).await;
    assert_eq!(responses.iter().filter(|response| response.get("error").is_some()).count(), 1);
}

#[tokio::test]
async fn an_endless_line_is_refused_before_it_ends() {
    let mut pipes =
        Pipes::open(demo::builder().limits(Limits { message_bytes: 1000, ..Limits::default() }).build().unwrap());
    pipes.input.write_all(&[b'x'; 1 << 20]).await.unwrap();
    assert_eq!(code(&pipes.next().await.unwrap()), -31413);
    assert_eq!(pipes.exchange(format!("xxx\n{}", jsonrpc::request(1, "ping", Value::Null))).await["id"], 1);
}

#[tokio::test]
async fn a_client_that_never_reads_is_not_read_from() {
    let mut pipes = Pipes::open(demo());
    let pings: String = (0..50_000).map(|id| format!("{}\n", jsonrpc::request(id, "ping", Value::Null))).collect();
    let sent = tokio::time::timeout(Duration::from_millis(500), pipes.input.write_all(pings.as_bytes())).await;
    assert!(sent.is_err());
    assert_eq!(pipes.next().await.unwrap()["result"], json!({}));
}
