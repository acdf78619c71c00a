//! Tokens that are good but for one claim, which only an issuer that the server trusts can make.

use std::sync::Arc;

use mcpassay_protocol::oauth::{Scopes, jwt};
use serde_json::Value;
use url::Url;

use super::{
    Context,
    guard::{Guard, expect_status, refused_samples},
    oauth, remote,
};
use crate::{
    cases::cases,
    probe::Draft,
    target::{FIRST_SUBJECT, Issuer},
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

/// Far beyond any allowance for clocks that differ.
const HOUR: u64 = 3600;
const USELESS_SCOPE: &str = "mcpassay:nothing";

cases! {
    "oauth/expired-token" => expired,
    "oauth/not-yet-valid-token" => not_yet_valid,
    "oauth/audience" => audience,
    "oauth/issuer" => issuer,
    "oauth/under-scoped-403" => under_scoped,
    "oauth/insufficient-scope" => steps_up,
}

struct Mint<'a> {
    issuer: &'a Issuer,
    good: Value,
    guard: Guard<'a>,
}

impl<'a> Mint<'a> {
    async fn new(context: &'a Context) -> Outcome<Self> {
        oauth(context).await?;
        let Some(issuer) = &remote(context)?.access().issuer else {
            return blocked("it needs tokens of our own making; have the server trust the issuer of --mint PORT");
        };
        if context.offer.is_locked() {
            return blocked("the server refuses a good token of ours; it must trust the issuer of --mint");
        }
        Ok(Self { issuer, good: issuer.claims(FIRST_SUBJECT), guard: Guard::new(context).await? })
    }

    /// A good token but for these claims. Null leaves one out.
    fn with(&self, changes: &[(&str, Value)]) -> String {
        let mut claims = self.good.as_object().cloned().unwrap_or_default();
        claims.extend(changes.iter().map(|(name, value)| ((*name).to_owned(), value.clone())));
        claims.retain(|_, value| !value.is_null());
        self.issuer.sign(&claims.into())
    }

    fn claim(&self, name: &str) -> &str {
        self.good[name].as_str().unwrap_or_default()
    }

    async fn refuses(&self, tokens: &[(&str, String)]) -> Outcome {
        self.guard.refuses_everywhere(&self.with(&[]), tokens).await
    }

    async fn send_scoped(&self, draft: &Draft, scopes: &Scopes) -> Outcome<Arc<Exchange>> {
        self.guard.send_token(self.guard.renumbered(draft), &self.with(&[("scope", scopes.to_string().into())])).await
    }
}

async fn expired(context: &Context) -> Outcome {
    let (mint, now) = (Mint::new(context).await?, jwt::now());
    let began = Value::from(now - 2 * HOUR);
    let token = mint.with(&[("iat", began.clone()), ("nbf", began), ("exp", (now - HOUR).into())]);
    mint.refuses(&[("a token that expired an hour ago", token)]).await
}

async fn not_yet_valid(context: &Context) -> Outcome {
    let (mint, now) = (Mint::new(context).await?, jwt::now());
    let token = mint.with(&[("nbf", (now + HOUR).into()), ("exp", (now + 2 * HOUR).into())]);
    mint.refuses(&[("a token whose nbf is an hour away", token)]).await
}

async fn audience(context: &Context) -> Outcome {
    let mint = Mint::new(context).await?;
    let look_alike = format!("https://mcpassay.invalid/{}", mint.claim("aud"));
    let mut tokens = vec![
        ("a token for another audience", "https://mcpassay.invalid/mcp".into()),
        ("a token whose audience only contains the server's", look_alike.into()),
        ("a token with no audience", Value::Null),
    ];
    // A server that is a whole origin may take every path on it for its own.
    if Url::parse(mint.claim("aud")).is_ok_and(|own| own.path() != "/" && own.query().is_none()) {
        let neighbour = format!("{}-mcpassay", mint.claim("aud").trim_end_matches('/'));
        tokens.push(("a token for another path of the same origin", neighbour.into()));
    }
    let signed = tokens.into_iter().map(|(description, audience)| (description, mint.with(&[("aud", audience)])));
    mint.refuses(&signed.collect::<Vec<_>>()).await
}

async fn issuer(context: &Context) -> Outcome {
    let mint = Mint::new(context).await?;
    mint.refuses(&[("a token that names another issuer", mint.with(&[("iss", "https://mcpassay.invalid".into())]))])
        .await
}

/// A server may need no scope, or hide what a scope does not cover, so only an HTTP refusal is judged.
async fn under_scoped(context: &Context) -> Outcome {
    let (mint, mut was_refused) = (Mint::new(context).await?, false);
    mint.guard.one_opened_by(&mint.with(&[])).await?;
    for draft in mint.guard.requests() {
        let answer = mint.send_scoped(&draft, &Scopes::parse(USELESS_SCOPE)).await?;
        if answer.wants_credentials() {
            expect_status(&answer, &[403]).about(|| "with a valid token that lacks the scope".into())?;
            was_refused = true;
        }
    }
    if was_refused { Ok(()) } else { skip("no request was refused for its scope") }
}

async fn steps_up(context: &Context) -> Outcome {
    let mint = Mint::new(context).await?;
    let basic = (mint.guard.one_opened_by(&mint.with(&[])).await?, Scopes::parse(USELESS_SCOPE));
    let further = refused_samples(context).map(|sample| (sample.again(context), Scopes::parse(mint.claim("scope"))));
    let trials: Vec<_> = [basic].into_iter().chain(further).collect();
    context.all_of(trials.iter().map(|(draft, held)| step_up(&mint, draft, held)).collect::<Vec<_>>()).await
}

/// Does what a client does with a 403: asks for the scopes that it held and those that the challenge names.
async fn step_up(mint: &Mint<'_>, draft: &Draft, held: &Scopes) -> Outcome {
    let answer = mint.send_scoped(draft, held).await?;
    if answer.status() != Some(403) {
        return skip("no request got HTTP 403 for its scope");
    }
    let lacks =
        |what: &str| fail(&answer, format!("the 403 for {} with too little scope has no {what}", answer.subject()));
    let wants_scope = |answer: &Exchange| answer.challenge_param("error").as_deref() == Some("insufficient_scope");
    let scopes = answer.challenged_scopes();
    match () {
        () if answer.oauth_challenge().is_none() => return lacks("Bearer challenge"),
        () if !wants_scope(&answer) => return lacks("error insufficient_scope"),
        () if scopes.is_empty() => return lacks("scope"),
        () if answer.named_metadata().is_none() => return lacks("resource_metadata"),
        () => {}
    }
    let again = mint.send_scoped(draft, &held.union(&scopes)).await?;
    match wants_scope(&again) {
        true => fail(&again, format!("{} still lacks a scope with all that its 403 named", again.subject())),
        false => Ok(()),
    }
}
