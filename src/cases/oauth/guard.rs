//! Requests with other credentials than the run's own.

use std::sync::Arc;

use http::Method;
use mcpassay_protocol::headers::SESSION_ID;
use serde_json::json;

use super::Context;
use crate::{
    catalogue::steps::Base,
    discover::{List, Sample},
    probe::{Draft, NONEXISTENT, Session},
    results::Transport,
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked, fail},
};

/// Tries the server's guard. No rule sees these exchanges, as a refusal need not be MCP.
pub struct Guard<'a> {
    context: &'a Context,
    /// The session that the requests belong to.
    session: Session,
    unjudged: Session,
}

impl<'a> Guard<'a> {
    /// On a legacy revision it opens a session of its own, which a server that lets DELETE through would end.
    pub async fn new(context: &'a Context) -> Outcome<Self> {
        let session = if context.offer.has_sessions { context.fresh().await? } else { context.session.clone() };
        let unjudged = Session::tentative(context.probe(), Transport::Http, context.conversation().sibling()).await?;
        Ok(Self { context, session, unjudged: context.adopt(unjudged) })
    }

    /// A request of each kind that works, or that would but for our credentials.
    pub fn requests(&self) -> Vec<Draft> {
        let context = self.context;
        let lists = List::ALL.map(|list| context.request(list.method(), json!({})));
        if context.offer.is_locked() {
            let call = context.request("tools/call", json!({"name": NONEXISTENT, "arguments": {}}));
            return [context.opening(), call].into_iter().chain(lists).collect();
        }
        let listings = context.offer.catalog.listings().iter().zip(lists);
        let refused_lists = listings.filter(|(listing, _)| listing.pages.iter().any(|page| page.is_challenge()));
        let working = context.bases(Base::Every).into_iter().flatten();
        let refused = refused_samples(context).map(|sample| sample.again(context));
        working.chain(refused_lists.map(|(_, draft)| draft)).chain(refused).collect()
    }

    /// The other verbs. DELETE is last, as nothing works after one that is let through.
    pub fn verbs(&self) -> [Draft; 2] {
        let patience = self.context.probe().timeouts.patience();
        [Method::GET, Method::DELETE].map(|verb| Draft::bodiless(verb).timeout(patience))
    }

    /// Sends `draft` with this `Authorization`, or with none.
    pub async fn send(&self, draft: Draft, authorization: Option<&str>) -> Outcome<Arc<Exchange>> {
        let draft = self.session.session_id().into_iter().fold(draft, |draft, id| draft.header(SESSION_ID, id));
        let draft = authorization.into_iter().fold(draft, |draft, value| draft.header("authorization", value));
        let answer = self.unjudged.send_briefly(draft.anonymous()).await?;
        match answer.status() {
            Some(_) => Ok(answer),
            None => blocked(format!("{} got {}", answer.subject(), answer.outcome())),
        }
    }

    pub async fn send_token(&self, draft: Draft, token: &str) -> Outcome<Arc<Exchange>> {
        self.send(draft, Some(&format!("Bearer {token}"))).await
    }

    /// Those of `drafts` that are refused without credentials. What is open to all may ignore a bad token.
    pub async fn guarded(&self, drafts: impl IntoIterator<Item = Draft>, most: usize) -> Outcome<Vec<Draft>> {
        let mut guarded = Vec::new();
        for draft in drafts {
            if guarded.len() < most && self.send(draft.clone(), None).await.is_ok_and(|it| it.wants_credentials()) {
                guarded.push(draft);
            }
        }
        if guarded.is_empty() { blocked("no request that may be sent needs a token") } else { Ok(guarded) }
    }

    /// One request that is refused without credentials.
    pub async fn one_guarded(&self) -> Outcome<Draft> {
        Ok(self.guarded(self.requests(), 1).await?.swap_remove(0))
    }

    /// One request that is refused without credentials, and was just served with `token`.
    pub async fn one_opened_by(&self, token: &str) -> Outcome<Draft> {
        Ok(self.opened_by(token, 1).await?.swap_remove(0))
    }

    async fn opened_by(&self, token: &str, most: usize) -> Outcome<Vec<Draft>> {
        let mut opened = Vec::new();
        for draft in self.requests() {
            if opened.len() < most
                && self.send(draft.clone(), None).await?.wants_credentials()
                && self.send_token(self.renumbered(&draft), token).await?.result().is_some()
            {
                opened.push(draft);
            }
        }
        if opened.is_empty() {
            blocked("no request was seen that needs a token and works with ours")
        } else {
            Ok(opened)
        }
    }

    /// Each of `tokens` must get 401 on every kind of request that takes a token and is served with the `good` one.
    pub async fn refuses_everywhere(&self, good: &str, tokens: &[(&str, String)]) -> Outcome {
        for draft in self.opened_by(good, usize::MAX).await? {
            self.refuses(&draft, tokens).await?;
        }
        Ok(())
    }

    /// A request id is used once in a session.
    pub fn renumbered(&self, draft: &Draft) -> Draft {
        if draft.message.is_null() { draft.clone() } else { draft.clone().set("/id", self.session.next_id()) }
    }

    /// Each token, which comes with its description, must get 401 on `draft`.
    pub async fn refuses(&self, draft: &Draft, tokens: &[(&str, String)]) -> Outcome {
        for (description, token) in tokens {
            let answer = self.send_token(self.renumbered(draft), token).await?;
            expect_status(&answer, &[401]).about(|| format!("with {description}"))?;
        }
        Ok(())
    }
}

/// For each kind of named request, the first that our credentials were not enough for.
pub fn refused_samples(context: &Context) -> impl Iterator<Item = &Sample> {
    List::ALL.into_iter().filter_map(|list| context.samples.of(list).find(|sample| sample.exchange.is_challenge()))
}

/// Unlike an `Expect`, it takes a 401 or 403 for an answer like any other.
pub fn expect_status(answer: &Arc<Exchange>, allowed: &[u16]) -> Outcome {
    let got = format!("{} got {}", answer.subject(), answer.outcome());
    match answer.status() {
        Some(status) if allowed.contains(&status) => Ok(()),
        // The server may need its authorization server to decide, and be unable to reach it.
        Some(502..=504) => blocked(got),
        _ => {
            let wanted: Vec<_> = allowed.iter().map(u16::to_string).collect();
            fail(answer, format!("{got}; expected HTTP {}", wanted.join(" or ")))
        }
    }
}
