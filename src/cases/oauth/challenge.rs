//! How a request without a token is turned away.

use std::{
    collections::HashSet,
    sync::{Arc, LazyLock},
};

use mcpassay_protocol::{
    Revision,
    oauth::{Challenge, OFFLINE_ACCESS},
};
use regex::bytes::Regex;

use super::{
    Context,
    guard::{Guard, expect_status},
    oauth, protection, quoted,
};
use crate::{
    cases::cases,
    discover::protection::{Protection, strings, web_url},
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "oauth/offered" => offered,
    "oauth/no-token-401" => no_token,
    "oauth/challenge" => well_formed,
    "oauth/challenge-no-error" => no_error,
    "oauth/challenge-scope" => names_scope,
    "oauth/no-offline-access" => no_offline_access,
}

/// The grammar of RFC 9110, section 11.6.1. Clients read more leniently, but each in its own way.
static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
    let token = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+";
    let param = format!(r#"{token}[ \t]*=[ \t]*(?:{token}|"(?:[^"\\]|\\.)*")"#);
    let element = format!(r"(?:{token}(?: +(?:{param}|[0-9A-Za-z._~+/-]+=*))?|{param})");
    Regex::new(&format!(r"(?-u)^[ \t,]*(?:{element}[ \t]*(?:,[ \t,]*|$))*$")).expect("the pattern is valid")
});

async fn offered(context: &Context) -> Outcome {
    let Protection { refusal, published, claims_oauth, .. } = protection(context).await?;
    let is_early = published.resource().is_none() && published.named.is_none();
    match (claims_oauth, is_early) {
        (false, _) => fail(refusal, "the server wants credentials, but publishes no OAuth metadata"),
        (true, true) if context.revision() < Revision::V2025_06_18 => {
            fail(refusal, "the server publishes no resource metadata, which clients of later revisions look for")
        }
        _ => Ok(()),
    }
}

async fn no_token(context: &Context) -> Outcome {
    let (Protection { refusal, is_total, .. }, guard) = (oauth(context).await?, Guard::new(context).await?);
    // Behind a total guard, a request that works with our token and not without it was refused for that.
    let is_sure = *is_total && !context.offer.is_locked();
    let is_refusal = |answer: &Arc<Exchange>| match answer.sent {
        Some(_) => answer.wants_credentials() || (is_sure && answer.result().is_none()),
        // A verb that is not served at all may be refused in any way.
        None => answer.wants_credentials() && context.offer.has_sessions,
    };
    let mut refusals = vec![refusal.clone()];
    for draft in guard.requests().into_iter().chain(guard.verbs()) {
        refusals.extend(guard.send(draft, None).await.ok().filter(is_refusal));
    }
    refusals.iter().try_for_each(|refusal| expect_status(refusal, &[401])).about(|| "without a token".into())
}

async fn well_formed(context: &Context) -> Outcome {
    has_sound_challenge(&oauth(context).await?.refusal)?;
    let guard = Guard::new(context).await?;
    for draft in guard.requests().into_iter().chain(guard.verbs()) {
        if let Some(refusal) = guard.send(draft, None).await.ok().filter(|answer| answer.status() == Some(401)) {
            has_sound_challenge(&refusal).about(|| format!("for {}", refusal.subject()))?;
        }
    }
    Ok(())
}

fn has_sound_challenge(refusal: &Arc<Exchange>) -> Outcome {
    let mut values = refusal.response_head.iter().flat_map(|head| head.headers.get_all("www-authenticate")).peekable();
    match values.peek().copied() {
        None if refusal.status() != Some(401) => return blocked("a request without a token does not get HTTP 401"),
        None => return fail(refusal, "the 401 has no WWW-Authenticate header"),
        Some(_) if values.any(|value| !GRAMMAR.is_match(value.as_bytes())) => {
            return fail(
                refusal,
                "WWW-Authenticate is malformed: parameters need commas between them, and URLs quotes",
            );
        }
        Some(_) => {}
    }
    let Some(Challenge { params, .. }) = refusal.oauth_challenge() else {
        return fail(refusal, "WWW-Authenticate has no Bearer challenge");
    };
    let mut names = HashSet::new();
    if let Some((name, _)) = params.iter().find(|(name, _)| !names.insert(name.to_ascii_lowercase())) {
        return fail(refusal, format!("the challenge has the parameter {} twice", quoted(name)));
    }
    match refusal.named_metadata().filter(|named| web_url(named).is_none()) {
        Some(named) => fail(refusal, format!("resource_metadata is {}, which is no absolute URL", quoted(&named))),
        None => Ok(()),
    }
}

fn challenge_of(protection: &Protection) -> Outcome<Challenge> {
    protection.refusal.oauth_challenge().map_or_else(|| blocked("there is no Bearer challenge"), Ok)
}

async fn no_error(context: &Context) -> Outcome {
    let protection = oauth(context).await?;
    match challenge_of(protection)?.param("error") {
        Some(error) => {
            fail(&protection.refusal, format!("no token was sent, yet the challenge has the error {}", quoted(error)))
        }
        None => Ok(()),
    }
}

fn listed_scopes(protection: &Protection) -> impl Iterator<Item = &str> {
    protection.published.resource().into_iter().flat_map(|document| strings(&document.json()["scopes_supported"]))
}

async fn names_scope(context: &Context) -> Outcome {
    let protection = oauth(context).await?;
    challenge_of(protection)?;
    match (protection.refusal.challenged_scopes().is_empty(), listed_scopes(protection).next()) {
        (false, _) => Ok(()),
        (true, None) => skip("the server names no scopes anywhere"),
        (true, Some(_)) => fail(&protection.refusal, "the metadata lists scopes, but the challenge names none"),
    }
}

async fn no_offline_access(context: &Context) -> Outcome {
    let protection = oauth(context).await?;
    if protection.refusal.challenged_scopes().contains(OFFLINE_ACCESS) {
        return fail(&protection.refusal, "the challenge's scope has offline_access");
    }
    match protection.published.resource().filter(|_| listed_scopes(protection).any(|scope| scope == OFFLINE_ACCESS)) {
        Some(document) => fail(&document.exchange, "the resource's scopes_supported has offline_access"),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::GRAMMAR;

    #[test]
    fn the_grammar_takes_every_legal_form_and_no_other() {
        let legal = ["Bearer", r#"Basic realm=x,, bearer a = "b\"é, c" , d=e"#, "Negotiate YQ==, Bearer scope=\"\""];
        let malformed = ["Bearer a=https://b.invalid", r#"Bearer a="b" c="d""#, r#"Bearer a="b"#, "Bearer: a=b"];
        assert_eq!(legal.map(|value| GRAMMAR.is_match(value.as_bytes())), [true; 3]);
        assert_eq!(malformed.map(|value| GRAMMAR.is_match(value.as_bytes())), [false; 4]);
    }
}
