//! How a stdio server reads its input, and what it does when that ends.

use futures_util::future::join_all;
use mcpassay_protocol::{Revision, meta};
use serde_json::json;

use super::{Context, cases, handshake::unless_single_client};
use crate::{
    catalogue::steps::{Answer, Base},
    probe::{Live, Writing},
    verdict::{Outcome, OutcomeExt, combine, fail, skip},
};

cases! {
    "stdio/split-write" => split_write,
    "stdio/joined-write" => joined_write,
    "stdio/crlf" => crlf,
    "stdio/exits-on-eof" => exits_on_eof,
    "stdio/exits-on-eof-legacy" => exits_on_eof_legacy,
    "stdio/survives-discover" => survives_discover,
}

/// One cut falls inside a character of the id, so that the rule on ids sees whether pieces are decoded apart.
async fn split_write(context: &Context) -> Outcome {
    let draft = context.base(Base::Any)?.set("/id", format!("✓{}", context.next_id()));
    let text = draft.message.to_string();
    let cuts = text.find('✓').map(|at| at + 1).into_iter().chain([text.len()]).collect();
    let exchange = context.send(draft.writing(Writing::CutAt(cuts))).await?;
    exchange.expect(Answer::Result).about(|| "written in three pieces".into())
}

async fn joined_write(context: &Context) -> Outcome {
    let mut pending = Vec::new();
    for writing in [Writing::WithNext, Writing::WithNext, Writing::Whole] {
        pending.push(context.open(context.base(Base::Any)?.writing(writing)).await?);
    }
    let exchanges = join_all(pending.into_iter().map(Live::finish)).await;
    combine(exchanges.iter().map(|exchange| exchange.expect(Answer::Result)))
        .about(|| "among three requests in one write".into())
}

async fn crlf(context: &Context) -> Outcome {
    let draft = context.base(Base::Any)?;
    let line = format!("{}\r", draft.message);
    context.send(draft.raw(line).fenced()).await?.expect(Answer::Result).about(|| "ended by CRLF".into())
}

async fn exits_on_eof(context: &Context) -> Outcome {
    let (session, timeouts) = (context.fresh().await?, context.probe().timeouts);
    let last = session.send(session.heartbeat()).await?;
    let patience = timeouts.patience().max(timeouts.answer / 2);
    match session.ends_with_its_input(patience).await {
        true => Ok(()),
        false => {
            fail(&last, format!("the server was still running {} s after its stdin was closed", patience.as_secs_f64()))
        }
    }
}

async fn exits_on_eof_legacy(context: &Context) -> Outcome {
    if context.offer.serves_modern() {
        return skip("it is checked in the modern era");
    }
    exits_on_eof(context).await
}

/// Does as a dual-era client does: probes, and falls back to `initialize` on the same process.
async fn survives_discover(context: &Context) -> Outcome {
    const MODERN: &str = "the server serves the modern era";
    if context.offer.serves_modern() {
        return skip(MODERN);
    }
    let session = context.bare().await?;
    let probe = session.request("server/discover", json!({})).meta(meta::PROTOCOL_VERSION, Revision::LATEST.as_str());
    let probe = session.open(probe.meta(meta::CLIENT_CAPABILITIES, json!({})).fenced()).await?;
    let fallback = session.send(session.opening().timeout(context.probe().timeouts.startup)).await?;
    // With --revision, the modern era may not have been tried yet.
    let probe = if fallback.error().is_some() { probe.finish().await } else { probe.close() };
    if probe.result().is_some_and(|result| result.get("supportedVersions").is_some()) {
        return skip(MODERN);
    }
    unless_single_client(context, fallback.expect(Answer::Result).about(|| "after server/discover".into())).await
}
