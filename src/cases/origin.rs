//! The check of `Origin`, which keeps web pages away from a server on the user's machine.

use std::sync::Arc;

use http::Method;

use super::{
    Context, cases,
    subscriptions::{first_answer, listening},
};
use crate::{
    catalogue::steps::{Base, Expect},
    probe::Draft,
    results::Transport,
    target::is_loopback,
    transcript::Exchange,
    verdict::{Outcome, fail, skip},
};

const FOREIGN: &str = "http://mcpassay.invalid";
/// What a check by prefix or substring lets through.
const LOOK_ALIKES: [&str; 2] = ["http://localhost.mcpassay.invalid", "http://127.0.0.1.mcpassay.invalid"];

cases! {
    "http/origin-checked" => checked,
    "http/origin-403" => forbidden,
    "sse/origin-checked" => checked,
}

/// `Host` stays right: with both wrong, the answer would not show which one is checked.
async fn send_from(context: &Context, draft: Draft, origin: &str) -> Outcome<Arc<Exchange>> {
    context.send_briefly(draft.header("origin", origin).timeout(context.probe().timeouts.patience())).await
}

fn is_served(exchange: &Exchange) -> bool {
    exchange.status().is_some_and(|status| status < 300) && exchange.error().is_none()
}

async fn checked(context: &Context) -> Outcome {
    let is_local = context.probe().target.remote().is_some_and(|remote| is_loopback(remote.url()));
    let refuses = async |draft: Draft, origin: &str| {
        let exchange = send_from(context, draft, origin).await?;
        match (is_served(&exchange), is_local) {
            (false, _) => Ok(()),
            (true, true) => fail(&exchange, format!("{} was served with Origin: {origin}", exchange.subject())),
            (true, false) => skip("a server that is not on this machine may allow every origin"),
        }
    };
    refuses(context.base(Base::Any)?, FOREIGN).await?;
    for origin in LOOK_ALIKES {
        refuses(context.base(Base::Any)?, origin).await?;
    }
    for draft in [context.base(Base::Lists), context.base(Base::Named)].into_iter().flatten() {
        refuses(draft, FOREIGN).await?;
    }
    if context.revision().is_modern() {
        let live = context.open(listening(context).header("origin", FOREIGN)).await?;
        return unless_served(&first_answer(live).await, is_local);
    }
    if context.transport() == Transport::Sse {
        // A GET that is served may take over the server's only stream, so the runner is told that a session was opened.
        context.bare().await?;
        return refuses(Draft::bodiless(Method::GET), FOREIGN).await;
    }
    // The shared session already has its GET stream, and a second may be refused for that alone.
    let own = context.bare().await?;
    let opening = own.send(own.opening().header("origin", FOREIGN)).await?;
    unless_served(&opening, is_local)?;
    let Ok(own) = context.fresh().await else { return Ok(()) };
    let verbs = [Method::GET].into_iter().chain(own.session_id().map(|_| Method::DELETE));
    for verb in verbs.collect::<Vec<_>>() {
        let draft = Draft::bodiless(verb).header("origin", FOREIGN).timeout(context.probe().timeouts.patience());
        unless_served(&own.open(draft).await?.close(), is_local)?;
    }
    Ok(())
}

fn unless_served(exchange: &Arc<Exchange>, is_local: bool) -> Outcome {
    match is_served(exchange) && is_local {
        true => fail(exchange, format!("{} was served with Origin: {FOREIGN}", exchange.subject())),
        false => Ok(()),
    }
}

async fn forbidden(context: &Context) -> Outcome {
    let exchange = send_from(context, context.base(Base::Any)?, FOREIGN).await?;
    if is_served(&exchange) {
        return skip("a foreign Origin is not refused at all");
    }
    exchange.expect(Expect::status(403))
}
