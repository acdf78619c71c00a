use std::sync::Mutex;

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::StatusCode;
use mcpassay_protocol::{
    Revision,
    http::{Body, EVENT_STREAM, JSON, response},
    jsonrpc, meta,
};
use mcpassay_reference_client::{CallOptions, Client, Error, Filter, limits};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::*;

fn endless(media_type: &'static str, chunk: Bytes) -> Answer {
    Answer::Http(response(StatusCode::OK, media_type, Body::stream(stream::repeat(chunk).map(Ok))))
}

#[tokio::test]
async fn a_legacy_stream_is_resumed_from_its_last_event() {
    let call = Mutex::new(Value::Null);
    let server = Scripted::new(move |seen| match (seen.method.as_str(), seen.header("last-event-id")) {
        ("tools/call", _) => {
            *call.lock().unwrap() = seen.result(text("resumed"));
            events("id: a\nretry: 1\ndata:\n\nid: unfinished\ndata: {")
        }
        ("GET", Some("a")) => events("id: b\n\n"),
        ("GET", Some("b")) => events(format!("data: {}\n\n", call.lock().unwrap())),
        _ => legacy(seen),
    });
    assert_eq!(server.connect().await.call_tool("t", json!({})).await.unwrap(), text("resumed"));
    assert_eq!(server.all("tools/call").len(), 1);
}

#[tokio::test]
async fn resumption_that_brings_nothing_is_given_up() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), seen.header("last-event-id")) {
        ("tools/call", _) => events("id: a\nretry: 1\n\n"),
        ("GET", Some(_)) => events(""),
        _ => legacy(seen),
    });
    assert_fails!(server.connect().await.call_tool("t", json!({})).await, Error::StreamEnded);
    assert_eq!(server.all("GET").len(), 1 + limits::IDLE_RECONNECTIONS);
}

#[tokio::test]
async fn a_broken_modern_stream_is_asked_again_under_a_new_id() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), seen.nth) {
        ("tools/call", 0) => events("id: a\ndata:\n\n"),
        _ => modern(seen),
    });
    server.connect().await.call_tool("t", json!({})).await.unwrap();
    assert_eq!(server.methods(), ["server/discover", "tools/call", "tools/call"]);
    let calls = server.all("tools/call");
    assert_ne!(calls[0].message["id"], calls[1].message["id"]);
}

#[tokio::test]
async fn endless_answers_meet_a_limit_or_the_timeout() {
    let server = Scripted::new(|seen| match seen.params()["name"].as_str() {
        Some("body") => endless(JSON, vec![b' '; 1 << 20].into()),
        Some("event") => endless(EVENT_STREAM, vec![b'x'; 1 << 20].into()),
        Some("comments") => endless(EVENT_STREAM, ":\n".into()),
        _ => modern(seen),
    });
    let client = server.connect().await;
    for name in ["body", "event"] {
        assert_fails!(client.call_tool(name, json!({})).await, Error::Limit { limit: limits::MESSAGE_BYTES, .. });
    }
    let hasty = client.with(CallOptions { timeout: Some(BRIEF), ..CallOptions::default() });
    assert_fails!(hasty.call_tool("comments", json!({})).await, Error::Timeout(_));
}

/// A server of 2024-11-05 whose stream names `endpoint`.
fn http_sse(endpoint: &'static str) -> Scripted {
    let (sender, receiver) = mpsc::unbounded_channel::<String>();
    let receiver = Mutex::new(Some(receiver));
    Scripted::new(move |seen| match seen.method.as_str() {
        "GET" => {
            sender.send(format!("event: endpoint\ndata: {endpoint}\n\n")).unwrap();
            let mut receiver = receiver.lock().unwrap().take().unwrap();
            let chunks = stream::poll_fn(move |context| receiver.poll_recv(context)).map(|text| Ok(text.into()));
            Answer::Http(response(StatusCode::OK, EVENT_STREAM, Body::stream(chunks)))
        }
        _ if seen.uri.ends_with("/mcp") => status(405),
        _ => {
            let result = seen.result(json!({"protocolVersion": "2024-11-05", "tools": []}));
            sender.send(format!("data: {result}\n\n")).unwrap();
            status(202)
        }
    })
}

#[tokio::test]
async fn http_sse_is_the_last_resort_and_stays_on_its_origin() {
    let server = http_sse("/messages?session=1");
    let client = server.connect().await;
    assert_eq!(client.agreement().revision, Revision::V2024_11_05);
    client.list_tools().await.unwrap();
    assert_eq!(server.all("tools/list")[0].uri, "http://server.invalid/messages?session=1");

    let server = http_sse("http://other.invalid/messages");
    assert_fails!(Client::connect(server.http(), server.options()).await, Error::Invalid(_));
    assert_eq!(server.methods(), ["server/discover", "initialize", "GET"]);
}

#[tokio::test]
async fn a_modern_subscription_gets_its_own_notifications_until_it_ends() {
    let server = Scripted::new(|seen| {
        let tagged = |method, id: &Value| {
            let params = json!({"_meta": {meta::SUBSCRIPTION_ID: id}, "notifications": {"toolsListChanged": true}});
            jsonrpc::notification(method, params)
        };
        let id = &seen.message["id"];
        match seen.method.as_str() {
            "subscriptions/listen" => Answer::Messages(vec![
                tagged("notifications/subscriptions/acknowledged", id),
                tagged("notifications/prompts/list_changed", &json!("another")),
                tagged("notifications/tools/list_changed", id),
                seen.result(json!({})),
            ]),
            _ => modern(seen),
        }
    });
    for client in [server.connect().await, server.connect_stdio().await] {
        let filter = Filter { tools_list_changed: true, prompts_list_changed: true, ..Filter::default() };
        let mut subscription = client.listen(filter).await.unwrap();
        assert_eq!(*subscription.honoured(), Filter { tools_list_changed: true, ..Filter::default() });
        assert_eq!(subscription.next().await.unwrap().unwrap()["method"], "notifications/tools/list_changed");
        assert_eq!(subscription.next().await.unwrap(), None);
    }
}

#[tokio::test]
async fn a_legacy_subscription_subscribes_and_unsubscribes() {
    let updated = |uri| jsonrpc::notification("notifications/resources/updated", json!({"uri": uri}));
    let server = Scripted::new(move |seen| match seen.method.as_str() {
        "resources/subscribe" => Answer::Messages(vec![seen.result(json!({})), updated("x:other"), updated("x:mine")]),
        _ => legacy(seen),
    });
    let client = server.connect_stdio().await;
    let filter = Filter { resource_subscriptions: vec!["x:mine".into()], ..Filter::default() };
    let mut subscription = client.listen(filter.clone()).await.unwrap();
    assert_eq!(subscription.next().await.unwrap(), Some(updated("x:mine")));
    drop(client.listen(filter).await.unwrap());
    client.list_tools().await.unwrap();
    assert!(server.all("resources/unsubscribe").is_empty());
    drop(subscription);
    assert_eq!(server.wait_for(1, "resources/unsubscribe").await[0].params()["uri"], "x:mine");
}
