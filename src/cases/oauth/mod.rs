//! Authorization. Every case is skipped on an open server, and all but one on a server with a scheme of its own.

pub(super) mod challenge;
pub(super) mod code_flow;
mod flow;
mod guard;
pub(super) mod isolation;
pub(super) mod metadata;
pub(super) mod minted;
pub(super) mod tasks;
pub(super) mod tokens;

use std::sync::Arc;

use super::Context;
use crate::{
    discover::protection::Protection,
    target::Remote,
    transcript::brief,
    verdict::{Outcome, Stop, blocked, skip},
};

const NEEDS_TOKEN: &str = "it needs a token that works; pass --token-env, --login or --mint";

fn remote(context: &Context) -> Outcome<&Arc<Remote>> {
    context.probe().target.remote().ok_or_else(|| Stop::Skip("it needs HTTP".into()))
}

/// How the server is protected, by any scheme.
async fn protection(context: &Context) -> Outcome<&Protection> {
    let protection = context.offer.protection.get_or_init(|| survey(context)).await;
    protection.as_ref().ok_or_else(|| Stop::Skip("the server asks for no credentials".into()))
}

/// How a server that uses OAuth is protected.
async fn oauth(context: &Context) -> Outcome<&Protection> {
    let protection = protection(context).await?;
    if protection.claims_oauth { Ok(protection) } else { skip("the server does not say that it uses OAuth") }
}

/// For a case that must be let in.
fn inside(context: &Context) -> Outcome {
    if context.offer.is_locked() || !remote(context)?.has_credentials() { blocked(NEEDS_TOKEN) } else { Ok(()) }
}

/// Without credentials this costs no request: what was refused so far shows whether anything is guarded.
async fn survey(context: &Context) -> Option<Protection> {
    let probe = context.probe();
    if !probe.target.remote()?.has_credentials() {
        let pages = context.offer.catalog.listings().iter().flat_map(|listing| &listing.pages);
        let mut seen = pages.chain(context.samples.all().iter().map(|sample| &sample.exchange));
        return Protection::shown_by(probe, seen.find(|exchange| exchange.is_challenge())?.clone(), false).await;
    }
    if let Some(protection) = Protection::at_opening(probe, &context.offer.accepted).await {
        return Some(protection);
    }
    let guard = guard::Guard::new(context).await.ok()?;
    for draft in guard.requests() {
        if let Some(refusal) = guard.send(draft, None).await.ok().filter(|answer| answer.wants_credentials()) {
            return Protection::shown_by(probe, refusal, false).await;
        }
    }
    None
}

/// A target's text, quoted and short enough for a sentence.
fn quoted(text: &str) -> String {
    brief(&text.into())
}
