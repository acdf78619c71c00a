//! The taps change nothing, and sort what passes.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::stream;
use http::StatusCode;
use mcpassay::{
    client::Settings,
    rules::Rulebook,
    tap::Tap,
    transcript::{Conversation, Exchange, Frame},
};
use mcpassay_protocol::{
    Revision,
    http::{Body, EVENT_STREAM, Handler, Request, json_response, response},
    json, jsonrpc,
    sse::Event,
};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};

type Answered = Arc<Mutex<Vec<(Arc<Exchange>, Revision)>>>;

fn tap() -> (Tap, Answered) {
    let answered = Answered::default();
    let kept = answered.clone();
    let keep = move |exchange: &Arc<Exchange>, conversation: &Conversation| {
        kept.lock().unwrap().push((exchange.clone(), conversation.revision()))
    };
    (Tap { sent: Arc::new(|_, _| {}), answered: Arc::new(keep), case: None }, answered)
}

fn post(message: &Value, session: Option<&str>) -> Request {
    let request =
        session.into_iter().fold(http::Request::post("/mcp"), |request, id| request.header("mcp-session-id", id));
    request.body(message.to_string().into()).unwrap()
}

#[tokio::test]
async fn stdio_passes_every_byte_and_pairs_answers_with_requests() {
    let from_client = b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"ping\"}\r\n\xff not JSON\n".as_slice();
    let from_server = b"{\"jsonrpc\":\"2.0\", \"id\":1, \"result\":{}}\nno line feed".as_slice();
    let ((tap, answered), mut to_client) = (tap(), Vec::new());
    let ((to_server, mut server_input), (mut server_output, server_side)) = (duplex(7), duplex(7));
    let server = async move {
        let mut received = Vec::new();
        server_input.read_to_end(&mut received).await.unwrap();
        server_output.write_all(from_server).await.unwrap();
        received
    };
    let (relayed, received) = tokio::join!(tap.relay((from_client, &mut to_client), (server_side, to_server)), server);
    relayed.unwrap();
    assert_eq!((received.as_slice(), to_client.as_slice()), (from_client, from_server));
    let (first, _) = &answered.lock().unwrap()[0];
    assert_eq!((first.method(), first.result()), (Some("ping"), Some(&json!({}))));
}

#[tokio::test]
async fn a_long_stream_passes_unchanged_and_is_handed_over_in_segments() {
    const EVENT: &[u8] = b": comment\r\ndata: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/message\"}\r\n\r\n";
    const EVENTS: usize = 2000;
    let server = Handler::new(async |_| {
        let chunks = stream::iter((0..EVENTS).map(|_| Ok(Bytes::from_static(EVENT))));
        Ok(response(StatusCode::OK, EVENT_STREAM, Body::stream(chunks)))
    });
    let (tap, answered) = tap();
    let answer = tap.http(server).call(post(&jsonrpc::request(1, "tools/call", Value::Null), None)).await.unwrap();
    assert_eq!(answer.into_body().read(usize::MAX).await.unwrap(), EVENT.repeat(EVENTS));
    let sizes: Vec<_> = answered.lock().unwrap().iter().map(|(segment, _)| segment.frames.len()).collect();
    assert_eq!(sizes.iter().sum::<usize>(), EVENTS);
    assert!(sizes.iter().all(|size| *size <= 256), "{sizes:?}");
}

#[tokio::test]
async fn each_session_keeps_its_own_revision() {
    let server = Handler::new(async |request: Request| {
        let message = json::parse(request.body()).unwrap();
        let version = &message["params"]["protocolVersion"];
        let mut answer =
            json_response(StatusCode::OK, &jsonrpc::result(message["id"].clone(), json!({"protocolVersion": version})));
        answer.headers_mut().insert("mcp-session-id", version.as_str().unwrap_or("none").parse().unwrap());
        Ok(answer)
    });
    let (tap, answered) = tap();
    let (tapped, revisions) = (tap.http(server), [Revision::V2025_03_26, Revision::V2025_11_25]);
    for revision in revisions {
        tapped
            .call(post(&jsonrpc::request(1, "initialize", json!({"protocolVersion": revision})), None))
            .await
            .unwrap();
    }
    for revision in revisions {
        tapped.call(post(&jsonrpc::request(2, "ping", Value::Null), Some(revision.as_str()))).await.unwrap();
    }
    let seen: Vec<_> = answered.lock().unwrap().iter().map(|(_, revision)| *revision).collect();
    assert_eq!(seen, revisions.repeat(2));
}

#[tokio::test]
async fn a_stream_that_is_opened_before_initialize_belongs_to_the_conversation_that_follows() {
    let server = Handler::new(async |request: Request| {
        let ping = Event::message(jsonrpc::request(1, "ping", Value::Null).to_string()).encode();
        let agreed = jsonrpc::result(1.into(), json!({"protocolVersion": Revision::V2025_03_26}));
        Ok(match request.body().is_empty() {
            true => response(StatusCode::OK, EVENT_STREAM, Body::stream(stream::iter([Ok(ping)]))),
            false => json_response(StatusCode::OK, &agreed),
        })
    });
    let (tap, answered) = tap();
    let tapped = tap.http(server);
    let early = tapped.call(Request::default()).await.unwrap();
    tapped.call(post(&jsonrpc::request(1, "initialize", json!({})), None)).await.unwrap();
    early.into_body().read(usize::MAX).await.unwrap();
    assert_eq!(answered.lock().unwrap().last().unwrap().1, Revision::V2025_03_26);
}

#[test]
fn client_rules_say_nothing_about_our_own_probe() {
    let nonsense = Exchange::new(mcpassay::results::Transport::Stdio, None, Some(Frame::parse("{".into())));
    let rulings = |conversation| Rulebook::of(Settings::default().checks).apply(&nonsense, &conversation).len();
    assert_eq!((rulings(Conversation::new(Revision::LATEST)), rulings(Conversation::tapped(Revision::LATEST))), (0, 1));
}
