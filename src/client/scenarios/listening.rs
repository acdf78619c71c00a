//! The GET stream of a legacy session, on which a server speaks unasked.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Method, StatusCode};
use mcpassay_protocol::{
    headers::SESSION_ID,
    http::{Body, EVENT_STREAM, response},
    jsonrpc,
    sse::Event,
};
use serde_json::Value;
use tokio::sync::{mpsc, watch};

use super::jsonrpc::{PING, owed};
use crate::{
    client::{Scenario, Stage, Visit, Voice},
    faults::{Layer, Reply},
    verdict::{Outcome, skip},
};

pub(super) const SCENARIOS: &[Scenario] =
    &[Scenario::new("get-stream", offer_stream, &[("client-http/get-stream-read", answered_on_stream)])
        .alone()
        .needs(|visit| opens_stream(visit).and(visit.calls_tools()))
        .given(&PING)];

const FIRST_PING: &str = "unasked";
/// A client may close the stream at any time. This ping gets out only if it has kept it open while the first waited.
const LAST_PING: &str = "still-open";

/// The stream that the client opened last.
type Latest = Option<mpsc::UnboundedSender<Bytes>>;

fn opens_stream(visit: &Visit) -> Outcome {
    match visit.sent.iter().any(|sent| sent.exchange.verb() == Some(&Method::GET)) {
        true => Ok(()),
        false => skip("the client opens no GET stream"),
    }
}

fn offer_stream(stage: &mut Stage) {
    let (opened, latest) = watch::channel(Latest::None);
    stage.layer(Layer::new().instead(move |call| {
        (call.verb() == Method::GET && call.header(SESSION_ID).is_some()).then(|| {
            let (events, mut queued) = mpsc::unbounded_channel();
            opened.send_replace(Some(events));
            let chunks = stream::poll_fn(move |context| queued.poll_recv(context)).map(Ok);
            Reply::Http(response(StatusCode::OK, EVENT_STREAM, Body::stream(chunks)))
        })
    }));
    stage.aside(move |voice| ping_on_stream(voice, latest.clone()));
}

async fn ping_on_stream(voice: Voice, mut latest: watch::Receiver<Latest>) {
    voice.fenced(async { latest.wait_for(Option::is_some).await.is_ok() }).await;
    let Some(events) = latest.borrow().clone() else { return };
    let ping = |id: &str| {
        let answer = voice.expect(id.into());
        let sent = events.send(Event::message(jsonrpc::request(id, "ping", Value::Null).to_string()).encode());
        async move { sent.is_err() || answer.await.is_some() }
    };
    if !ping(FIRST_PING).await {
        voice.fenced(ping(LAST_PING)).await;
    }
}

fn answered_on_stream(visit: &Visit) -> Outcome {
    if visit.response(&FIRST_PING.into()).is_some() {
        return Ok(());
    }
    owed(visit, &LAST_PING.into(), "a ping on its GET stream").map(drop)
}
