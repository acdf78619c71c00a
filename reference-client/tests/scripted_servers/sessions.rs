use mcpassay_protocol::jsonrpc;
use mcpassay_reference_client::{CallOptions, Client, Error, Options};
use serde_json::json;

use crate::support::*;

fn session(seen: &Seen) -> Option<&str> {
    seen.header("mcp-session-id")
}

#[tokio::test]
async fn calls_that_lose_their_session_share_one_new_one() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), session(seen)) {
        ("tools/call", Some("s0")) => status(404),
        _ => legacy(seen),
    });
    let client = server.connect().await;
    let (first, second) = tokio::join!(client.call_tool("t", json!({})), client.call_tool("t", json!({})));
    assert_eq!([first.unwrap(), second.unwrap()], [text("done"), text("done")]);
    client.close().await;
    assert_eq!(server.all("initialize").iter().map(session).collect::<Vec<_>>(), [None, None]);
    assert_eq!(session(&server.all("DELETE")[0]), Some("s1"));
}

#[tokio::test]
async fn a_request_is_retried_in_one_new_session_only() {
    let server = Scripted::new(|seen| if seen.method == "tools/list" { status(404) } else { legacy(seen) });
    assert_fails!(server.connect().await.list_tools().await, Error::SessionLost);
    assert_eq!(server.all("tools/list").iter().map(session).collect::<Vec<_>>(), [Some("s0"), Some("s1")]);
}

#[tokio::test]
async fn a_server_request_is_answered_even_under_the_id_of_a_call() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "tools/call" => Answer::Messages(vec![
            jsonrpc::request(seen.message["id"].clone(), "ping", json!({})),
            jsonrpc::request("unknown", "tools/list", json!({})),
            jsonrpc::request("url", "elicitation/create", json!({"mode": "url"})),
            seen.result(text("done")),
        ]),
        _ => legacy(seen),
    });
    let client = server.connect().await;
    assert_eq!(client.call_tool("t", json!({})).await.unwrap(), text("done"));
    let responses = server.wait_for(3, "response").await;
    let to = |id| &responses.iter().find(|seen| seen.message["id"] == id).unwrap().message;
    assert_eq!(to(server.all("tools/call")[0].message["id"].clone())["result"], json!({}));
    assert_eq!(to(json!("unknown"))["error"]["code"], -32601);
    assert_eq!(to(json!("url"))["error"]["code"], -32602);
}

#[tokio::test]
async fn a_timeout_sends_a_cancellation_except_on_modern_http() {
    let (http, stdio) = (Scripted::http as fn(&Scripted) -> _, Scripted::stdio as fn(&Scripted) -> _);
    let (modern, legacy) = (modern as fn(&Seen) -> Answer, legacy as fn(&Seen) -> Answer);
    for (era, reach, notices) in [(modern, http, 0), (modern, stdio, 1), (legacy, http, 1), (legacy, stdio, 1)] {
        let server = Scripted::new(move |seen| if seen.method == "tools/call" { Answer::Silence } else { era(seen) });
        let client = Client::connect(reach(&server), server.options()).await.unwrap();
        let hasty = client.with(CallOptions { timeout: Some(BRIEF), ..CallOptions::default() });
        assert_fails!(hasty.call_tool("t", json!({})).await, Error::Timeout(_));
        server.wait_for(notices, "notifications/cancelled").await;
        client.list_tools().await.unwrap();
        let cancelled = server.all("notifications/cancelled");
        assert_eq!(cancelled.len(), notices);
        assert!(cancelled.iter().all(|seen| seen.params()["requestId"] == server.all("tools/call")[0].message["id"]));
    }
}

#[tokio::test]
async fn initialize_is_never_cancelled() {
    let server = Scripted::new(|_| Answer::Silence);
    let options = Options { request_timeout: BRIEF, ..server.options() };
    assert_fails!(Client::connect(server.http(), options).await, Error::Timeout(_));
    assert_eq!(server.methods(), ["server/discover", "initialize"]);
}

#[tokio::test]
async fn a_server_that_exits_fails_every_call() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), seen.nth) {
        ("tools/call", 0) => Answer::Silence,
        ("tools/call", _) => Answer::Hangup,
        _ => modern(seen),
    });
    let client = server.connect_stdio().await;
    let (first, second) = tokio::join!(client.call_tool("t", json!({})), client.call_tool("t", json!({})));
    for outcome in [first.map(drop), second.map(drop), client.list_tools().await.map(drop)] {
        assert_fails!(outcome, Error::Closed);
    }
}
