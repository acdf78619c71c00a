//! Legacy sessions over Streamable HTTP, and HTTP+SSE.

use std::time::Duration;

use mcpassay_protocol::{Revision, http::has_media_type, jsonrpc};
use mcpassay_reference_server::{Limits, demo};
use serde_json::json;

use crate::support::*;

const LEGACY: Revision = Revision::LATEST_LEGACY;

async fn ping(client: &Client) -> u16 {
    client.send("ping", json!({})).await.status
}

#[tokio::test]
async fn a_session_is_required_owned_and_can_be_ended() {
    let ann = Client::new(&demo::builder().authenticator(Names).build().unwrap()).named("ann").on(LEGACY).await;
    let mut without = ann.clone();
    without.headers.remove("mcp-session-id");
    assert_eq!(ping(&without).await, 400);
    assert_eq!(ping(&ann.with("mcp-protocol-version", "1999-01-01")).await, 400);
    assert_eq!((ping(&ann.named("bob")).await, ann.named("bob").bare("DELETE").await.status), (404, 404));

    let mut stream = ann.bare("GET").await;
    assert_eq!((ping(&ann).await, ann.bare("DELETE").await.status, ping(&ann).await), (200, 200, 404));
    assert_eq!(stream.message().await, None);
}

#[tokio::test]
async fn an_idle_session_is_pruned_on_a_timer() {
    let limits = Limits { session_idle: Duration::ZERO, prune_interval: Duration::from_millis(5), ..Limits::default() };
    let client = Client::new(&demo::builder().limits(limits).build().unwrap()).on(LEGACY).await;
    assert_eq!(client.bare("GET").await.message().await.and_then(|it| it.get("method").cloned()), None);
    assert_eq!(ping(&client).await, 404);
}

#[tokio::test]
async fn a_session_in_a_file_serves_in_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = [(); 2].map(|()| demo::builder().database(folder.path().join("db")).build().unwrap());
    let here = Client::new(&first).on(LEGACY).await;
    here.request("logging/setLevel", json!({"level": "emergency"})).await;
    let mut there = Client::new(&second);
    (there.revision, there.headers) = (LEGACY, here.headers.clone());
    let logged = there.send("tools/call", json!({"name": "report_logs"})).await.message().await.unwrap();
    assert_eq!(logged["params"]["level"], "emergency");
    there.bare("DELETE").await;
    first.prune().await.unwrap();
    assert_eq!(ping(&here).await, 404);
}

#[tokio::test]
async fn without_sessions_nothing_that_needs_one_is_offered() {
    let client = Client::new(&demo::builder().sessions(false).prefer_sse(true).build().unwrap()).on(LEGACY).await;
    assert_eq!((client.headers.get("mcp-session-id"), client.bare("GET").await.status), (None, 405));
    let offered = client.request("initialize", initialize(LEGACY, &json!({}))).await["result"]["capabilities"].take();
    assert_eq!((offered.get("logging"), &offered["resources"]["subscribe"]), (None, &json!(false)));
    let mut answer = client.send("tools/call", json!({"name": "whoami"})).await;
    assert!(has_media_type(&answer.headers, "text/event-stream"));
    assert_eq!(answer.event().await.unwrap().id, None);
}

#[tokio::test]
async fn a_dropped_stream_resumes_where_it_left_off() {
    let client = Client::new(&demo()).on(LEGACY).await;
    let mut stream = client.send("tools/call", json!({"name": "report_progress", "_meta": {"progressToken": 1}})).await;
    let (priming, first) = (stream.event().await.unwrap(), stream.event().await.unwrap());
    assert_eq!((priming.data.as_deref(), priming.id.is_some()), (Some(&b""[..]), true));
    drop(stream);

    let resuming = client.with("last-event-id", &first.id.unwrap());
    let mut resumed = resuming.bare("GET").await;
    assert_eq!(resumed.message().await.unwrap()["params"]["progress"], 2.0);
    assert_eq!((text(&resumed.response().await), resumed.event().await), ("Took 3 steps.", None));
    let mut stranger = resuming.clone();
    stranger.headers.remove("mcp-session-id");
    assert_eq!(stranger.on(LEGACY).await.bare("GET").await.status, 400);
}

#[tokio::test]
async fn a_handler_can_make_its_client_poll() {
    let client = Client::new(&demo()).on(LEGACY).await;
    let mut stream = client.send("tools/call", json!({"name": "test_reconnection"})).await;
    let (_, last) = (stream.event().await, stream.event().await.unwrap());
    assert_eq!((last.retry, stream.event().await), (Some(100), None));
    assert_eq!(text(&client.with("last-event-id", &last.id.unwrap()).bare("GET").await.response().await), "Done.");
}

#[tokio::test]
async fn a_cancelled_request_gets_no_response() {
    let client = Client::new(&demo()).on(LEGACY).await;
    let params = json!({"name": "wait", "arguments": {"milliseconds": 60_000}, "_meta": {"progressToken": 1}});
    let request = client.message("tools/call", params);
    let mut stream = client.post(&request).await;
    stream.message().await.unwrap();
    assert_eq!(client.post(&request).await.refusal().await, (400, -32600), "its id is in use");
    client.post(&jsonrpc::notification("notifications/cancelled", json!({"requestId": request["id"]}))).await;
    assert_eq!(stream.message().await, None);
}

#[tokio::test]
async fn a_notification_goes_to_one_stream_only() {
    let gateway = demo();
    let client = Client::new(&gateway).on(LEGACY).await;
    let (mut older, mut newer) = (client.bare("GET").await, client.bare("GET").await);
    client.request("resources/subscribe", json!({"uri": "demo://about"})).await;
    gateway.resource_updated("demo://about");
    assert_eq!(newer.message().await.unwrap()["params"]["uri"], "demo://about");
    drop(newer);
    client.request("resources/unsubscribe", json!({"uri": "demo://about"})).await;
    gateway.resource_updated("demo://about");
    gateway.catalog().prompts.clear();
    assert_eq!(older.message().await.unwrap()["method"], "notifications/prompts/list_changed");
}

#[tokio::test]
async fn http_with_sse_answers_on_its_stream_for_as_long_as_that_is_open() {
    let ann = Client::new(&demo::builder().authenticator(Names).build().unwrap()).named("ann");
    let mut stream = ann.http("GET", "/sse", vec![], "".into()).await;
    let endpoint = stream.event().await.unwrap();
    assert_eq!(endpoint.name.as_deref(), Some("endpoint"));
    let path = String::from_utf8(endpoint.data.unwrap().into()).unwrap();
    let request = jsonrpc::request(1, "initialize", initialize(Revision::OLDEST, &json!({})));
    let post = async |client: &Client| client.http("POST", &path, vec![], request.to_string().into()).await.status;
    assert_eq!((post(&ann.named("bob")).await, post(&ann).await), (404, 202));
    assert_eq!(stream.response().await["result"]["protocolVersion"], "2024-11-05");
    drop(stream);
    assert_eq!(post(&ann).await, 404);
}
