//! Streamable HTTP: posting, listening and resuming.

use std::time::Duration;

use futures_util::future::join_all;
use http::Method;
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, SESSION_ID},
    http::EVENT_STREAM,
    jsonrpc, meta,
};
use serde_json::json;

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Base},
    probe::{Draft, NONEXISTENT},
    transcript::End,
    verdict::{Outcome, OutcomeExt, blocked, combine, fail, skip},
};

const CONCURRENT_REQUESTS: usize = 4;
/// A replay is written at once. If it comes later than this, the check misses it, and blames nothing.
const REPLAY_PAUSE: Duration = Duration::from_millis(60);

cases! {
    "http/one-way-answered" => one_way_answered,
    "http/concurrent-requests" => concurrent_requests,
    "http/get-stream-or-405" => get_stream_or_405,
    "http/legacy-headers-ignored" => legacy_headers_ignored,
    "http/stream-ends" => stream_ends,
    "http/replay-own-stream" => replay_own_stream,
}

/// Which success it is, is for the rule on 202 to judge.
async fn one_way_answered(context: &Context) -> Outcome {
    let mut drafts = vec![context.notification(&format!("notifications/{NONEXISTENT}"), json!({}))];
    if context.revision().is_modern() {
        let mut cancellation = context.request("notifications/cancelled", json!({"requestId": NONEXISTENT}));
        cancellation = cancellation.remove("/id");
        drafts.push(cancellation);
    } else {
        drafts.push(Draft::of(jsonrpc::result(NONEXISTENT.into(), json!({}))));
    }
    let trials = drafts.into_iter().map(|draft| async {
        let exchange = context.open(draft).await?;
        let exchange =
            if exchange.exchange().has_media_type(EVENT_STREAM) { exchange.close() } else { exchange.finish().await };
        match exchange.status() {
            Some(200..300 | 400..) => Ok(()),
            _ => fail(
                &exchange,
                format!("{} got {}; expected HTTP 202 or an error status", exchange.subject(), exchange.outcome()),
            ),
        }
    });
    context.all_of(trials).await
}

async fn concurrent_requests(context: &Context) -> Outcome {
    let trials = (0..CONCURRENT_REQUESTS).map(|_| async {
        context.send(context.base(Base::Lists).or_else(|_| context.base(Base::Any))?).await?.expect(Answer::Result)
    });
    combine(join_all(trials).await).about(|| format!("among {CONCURRENT_REQUESTS} requests at once"))
}

async fn get_stream_or_405(context: &Context) -> Outcome {
    let session = context.fresh().await?;
    let exchange =
        session.open(Draft::bodiless(Method::GET).timeout(context.probe().timeouts.patience())).await?.close();
    match (exchange.status(), &exchange.end) {
        (Some(405), _) => Ok(()),
        (Some(200..300), _) if exchange.has_media_type(EVENT_STREAM) => Ok(()),
        (None, End::TimedOut(_)) => blocked("GET got no headers; the server may be holding them until its first event"),
        _ if exchange.is_challenge() => blocked("GET needs other credentials"),
        (Some(status), _) => {
            let content_type = exchange.response_header("content-type").unwrap_or("no Content-Type");
            fail(
                &exchange,
                format!("GET got HTTP {status} with {content_type}; expected text/event-stream or HTTP 405"),
            )
        }
        (None, _) => fail(&exchange, format!("GET got {}", exchange.outcome())),
    }
}

async fn legacy_headers_ignored(context: &Context) -> Outcome {
    let trials = [SESSION_ID, LAST_EVENT_ID].map(|name| async move {
        let exchange = context.send(context.base(Base::Any)?.header(name, NONEXISTENT)).await?;
        exchange.expect(Answer::Result).about(|| format!("with {name}"))?;
        match exchange.response_header(SESSION_ID) {
            Some(_) => fail(&exchange, "the answer has an Mcp-Session-Id header"),
            None => Ok(()),
        }
    });
    context.all_of(trials).await
}

async fn stream_ends(context: &Context) -> Outcome {
    let patience = context.probe().timeouts.patience();
    // A server may stream only when it has something to report, so a sample that was streamed is tried as it was sent.
    let streamed =
        context.samples.all().iter().filter(|sample| sample.exchange.has_media_type(EVENT_STREAM) && !sample.is_slow());
    let suspect = streamed.min_by_key(|sample| (sample.exchange.end != End::Open, !sample.is_quick()));
    let again = suspect.map(|sample| Ok(sample.again(context).meta(meta::PROGRESS_TOKEN, context.next_id())));
    let trials = [context.base(Base::Any)].into_iter().chain(again).map(|draft| async move {
        let exchange = context.send(draft?.linger(patience)).await?;
        exchange.expect(Answer::Response).setup()?;
        match (exchange.has_media_type(EVENT_STREAM) && exchange.cut_after.is_none(), &exchange.end) {
            (false, _) => skip("the server answers with JSON"),
            (true, End::Open) => fail(
                &exchange,
                format!(
                    "the stream of {} was still open {} s after its response",
                    exchange.subject(),
                    patience.as_secs_f64()
                ),
            ),
            (true, _) => Ok(()),
        }
    });
    context.all_of(trials).await
}

async fn replay_own_stream(context: &Context) -> Outcome {
    let uses_ids = context
        .offer
        .catalog
        .listings()
        .iter()
        .flat_map(|listing| &listing.pages)
        .flat_map(|page| &page.events)
        .any(|event| event.id.is_some());
    if !uses_ids {
        return skip("the server's streams have no event ids");
    }
    let session = context.fresh().await?;
    let ask = || {
        session.send(
            session.request(
                context
                    .offer
                    .catalog
                    .listings()
                    .iter()
                    .find(|listing| listing.works())
                    .map_or("ping", |listing| listing.list.method()),
                json!({}),
            ),
        )
    };
    let (first, second) = (ask().await?, ask().await?);
    let Some(id) = first.events.iter().find_map(|event| event.id.as_deref()) else {
        return blocked("the stream to resume had no event id");
    };
    let get = Draft::bodiless(Method::GET).header(LAST_EVENT_ID, id).timeout(context.probe().timeouts.patience());
    let mut resumed = session.open(get).await?;
    while resumed.next_within(REPLAY_PAUSE).await.is_some() {}
    let resumed = resumed.close();
    let other_id = second.request().map(|request| &request["id"]);
    match resumed.responses().any(|response| response.get("id") == other_id) {
        true => fail(&resumed, "resuming one request's stream replayed the response to another"),
        false if resumed.has_media_type(EVENT_STREAM) => Ok(()),
        false => skip("the server does not resume that stream"),
    }
}
