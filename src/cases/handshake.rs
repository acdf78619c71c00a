//! The legacy era: `initialize`, the version that it agrees on, and `ping`.

use std::sync::Arc;

use mcpassay_protocol::{Revision, jsonrpc::code};
use serde_json::json;

use super::{
    Context, cases,
    era::{FUTURE_VERSION, PAST_VERSION},
};
use crate::{
    catalogue::steps::{Answer, Expect},
    probe::{NONEXISTENT, Session},
    results::Transport,
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, Stop, blocked, fail},
};

cases! {
    "era/initialize-any-client" => initialize_any_client,
    "era/version-echoed" => version_echoed,
    "era/counteroffer" => counteroffer,
    "era/ping" => ping,
}

/// Some servers take one client at a time, or one in their life. So a failure on a second connection stands only if
/// an ordinary handshake on a third one works.
pub(super) async fn unless_single_client(context: &Context, outcome: Outcome) -> Outcome {
    if matches!(outcome, Err(Stop::Fail(..))) {
        context.fresh().await?;
    }
    outcome
}

/// Opens a connection with an `initialize` that offers `version`.
async fn offer(context: &Context, version: &str) -> Outcome<(Session, Arc<Exchange>)> {
    let session = context.bare().await?;
    let exchange = session.send(session.initialize(version)).await?;
    Ok((session, exchange))
}

fn agreed(exchange: &Exchange) -> Option<&str> {
    exchange.result()?["protocolVersion"].as_str()
}

async fn initialize_any_client(context: &Context) -> Outcome {
    let clients = [
        ("with no capabilities", json!({})),
        ("with capabilities that are unknown", json!({NONEXISTENT: {}, "experimental": {NONEXISTENT: {}}})),
    ];
    for (how, capabilities) in clients {
        let session = context.adopt(context.sibling(capabilities).await?);
        let outcome = session.send(session.opening()).await?.expect(Answer::Result).about(|| how.into());
        unless_single_client(context, outcome).await?;
    }
    Ok(())
}

/// A version that the server chose by itself is one that it supports.
async fn version_echoed(context: &Context) -> Outcome {
    let revision = context.revision().as_str();
    if context.offer.opening.request().is_some_and(|request| request["params"]["protocolVersion"] == revision) {
        return Ok(());
    }
    expect_echo(context, revision).await
}

async fn expect_echo(context: &Context, version: &str) -> Outcome {
    let (_, exchange) = offer(context, version).await?;
    let echo = Expect::default().having("/result/protocolVersion", version);
    let outcome = exchange
        .expect(echo)
        .about(|| format!("asking for {}, which the server itself had offered", brief(&version.into())));
    if exchange.result().is_some() { outcome } else { unless_single_client(context, outcome).await }
}

async fn counteroffer(context: &Context) -> Outcome {
    counter(context, FUTURE_VERSION).await?;
    // On stdio each offer costs a process.
    if context.transport() == Transport::Http { counter(context, PAST_VERSION).await } else { Ok(()) }
}

/// The specification demands a counteroffer, and also shows an error for this case. Either passes.
async fn counter(context: &Context, unknown: &str) -> Outcome {
    let (session, exchange) = offer(context, unknown).await?;
    let legal = [Answer::Result.into(), Expect::errors([code::INVALID_PARAMS, code::UNSUPPORTED_VERSION])];
    if exchange.error().is_none_or(|error| !error["data"]["supported"].is_array()) {
        unless_single_client(context, exchange.expect_one_of(&legal).about(|| format!("with the version {unknown}")))
            .await?;
    }
    match agreed(&exchange) {
        None if exchange.result().is_some() => blocked("the result of initialize names no version"),
        None => Ok(()),
        Some(version) if version == unknown => {
            fail(&exchange, format!("initialize agreed on the version {unknown}, which does not exist"))
        }
        Some(version) => {
            // The rules see how the server behaves before notifications/initialized.
            session.send(session.heartbeat().fenced().timeout(context.probe().timeouts.patience())).await?;
            let is_accepted =
                version.parse::<Revision>().is_ok_and(|revision| context.offer.accepted.contains(&revision));
            if is_accepted { Ok(()) } else { expect_echo(context, version).await }
        }
    }
}

async fn ping(context: &Context) -> Outcome {
    let exchange = context.send(context.heartbeat()).await?;
    let mut members = exchange.expect_result()?.as_object().into_iter().flat_map(|result| result.keys());
    // A dual-era server may mark all its results in the modern way.
    match members.find(|member| !matches!(member.as_str(), "_meta" | "resultType")) {
        Some(member) => {
            fail(&exchange, format!("the result of ping is not empty: it has {}", brief(&member.as_str().into())))
        }
        None => Ok(()),
    }
}
