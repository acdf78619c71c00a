//! Which credentials are let in, as far as that shows without minting any.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http::Method;
use mcpassay_protocol::{
    http::EVENT_STREAM,
    oauth::{
        Secret,
        jwt::{self, SigningKey, Unverified},
        metadata::canonical_resource,
    },
};
use serde_json::{Value, json};

use super::{
    Context, NEEDS_TOKEN,
    guard::{Guard, expect_status},
    inside, oauth, protection, remote,
};
use crate::{
    cases::{
        cases,
        completion::{COMPLETE, completable},
    },
    probe::Draft,
    rules::{ACKNOWLEDGED, LISTEN},
    secrets,
    verdict::{Outcome, OutcomeExt, Stop, blocked, fail, skip},
};

const MADE_UP: &str = "mcpassay-made-this-token-up";

cases! {
    "oauth/invalid-token-401" => invalid,
    "oauth/challenge-invalid-token" => says_invalid,
    "oauth/malformed-credentials" => malformed,
    "oauth/signature" => signature,
    "oauth/bearer-any-case" => any_case,
    "oauth/query-token" => in_query,
    "oauth/every-request" => every_request,
    "oauth/session-is-no-credential" => every_request,
}

fn own_token(context: &Context) -> Outcome<Secret> {
    inside(context)?;
    remote(context)?.token().ok_or_else(|| Stop::Blocked(NEEDS_TOKEN.into()))
}

fn encode(part: &Value) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(part.to_string())
}

fn unsigned(claims: &Value) -> String {
    format!("{}.{}.", encode(&json!({"alg": "none", "typ": "JWT"})), encode(claims))
}

async fn invalid(context: &Context) -> Outcome {
    let (protection, guard) = (oauth(context).await?, Guard::new(context).await?);
    let metadata = protection.published.resource().map_or(&Value::Null, |document| document.json());
    let claims = json!({
        "iss": metadata["authorization_servers"][0],
        "aud": metadata["resource"].as_str().map_or(canonical_resource(remote(context)?.url()), str::to_owned),
        "sub": "mcpassay",
        "exp": jwt::now() + 60,
        "scope": protection.refusal.challenged_scopes().to_string(),
    });
    let tokens = [
        ("a made-up token", MADE_UP.to_owned()),
        ("a token of three parts that is no JWT", "mcpassay.made.up".to_owned()),
        ("a made-up JWT that is not signed", unsigned(&claims)),
        ("a made-up JWT that we signed ourselves", SigningKey::generate().sign("at+jwt", &claims)),
    ];
    let guarded = guard.guarded(guard.requests().into_iter().chain(guard.verbs()), usize::MAX).await?;
    for (index, draft) in guarded.iter().enumerate() {
        guard.refuses(draft, if index == 0 { &tokens } else { &tokens[..1] }).await?;
    }
    Ok(())
}

async fn says_invalid(context: &Context) -> Outcome {
    let has_challenge = oauth(context).await?.refusal.oauth_challenge().is_some();
    let guard = Guard::new(context).await?;
    let answer = guard.send_token(guard.one_guarded().await?, MADE_UP).await?;
    expect_status(&answer, &[401]).setup()?;
    match answer.oauth_challenge() {
        _ if answer.challenge_param("error").as_deref() == Some("invalid_token") => Ok(()),
        // A scheme that is not supported counts as no credentials, which get no error (RFC 6750, section 3.1).
        Some(challenge) if !challenge.has_scheme("Bearer") => skip("the server takes no bearer tokens"),
        Some(_) => fail(&answer, "the challenge to a made-up token does not have the error invalid_token"),
        None if has_challenge => fail(&answer, "a made-up token gets no Bearer challenge"),
        None => blocked("there is no Bearer challenge"),
    }
}

async fn malformed(context: &Context) -> Outcome {
    oauth(context).await?;
    let guard = Guard::new(context).await?;
    let draft = guard.one_guarded().await?;
    for value in ["Bearer", "Bearer two words", "Mcpassay no-such-scheme"] {
        let answer = guard.send(guard.renumbered(&draft), Some(value)).await?;
        expect_status(&answer, &[400, 401]).about(|| format!("with Authorization: {value}"))?;
    }
    Ok(())
}

/// Our own token is good in every other way, so only the signature can be why these are refused.
async fn signature(context: &Context) -> Outcome {
    oauth(context).await?;
    let token = own_token(context)?;
    let Ok(Unverified { header, claims, .. }) = Unverified::parse(token.expose()) else {
        return skip("the token is not a JWT with a public-key signature");
    };
    let (mut claims, key) = (Value::from(claims.0), SigningKey::generate());
    let fields: Vec<_> =
        ["typ", "kid"].into_iter().filter_map(|name| Some((name, header.get(name)?.clone()))).collect();
    let mut forgeries = vec![
        ("our token's claims, unsigned", unsigned(&claims)),
        ("our token's claims, signed by another key", key.sign_with(&fields, &claims)),
    ];
    claims["mcpassay"] = true.into();
    if let [header, _, signature] = token.expose().split('.').collect::<Vec<_>>()[..] {
        secrets::add(signature);
        forgeries.push(("our token with a claim added", format!("{header}.{}.{signature}", encode(&claims))));
    }
    let guard = Guard::new(context).await?;
    guard.refuses_everywhere(token.expose(), &forgeries).await
}

async fn any_case(context: &Context) -> Outcome {
    oauth(context).await?;
    let (token, guard) = (own_token(context)?, Guard::new(context).await?);
    let draft = guard.one_opened_by(token.expose()).await?;
    let answer = guard.send(draft, Some(&format!("bearer {}", token.expose()))).await?;
    match answer.status() {
        Some(400..500) => {
            // The token may have run out since it worked, or have been withdrawn by another case's login.
            guard.one_opened_by(token.expose()).await?;
            fail(&answer, format!("with `bearer` in lower case, {} got {}", answer.subject(), answer.outcome()))
        }
        _ => answer.expect_result().map(drop).setup(),
    }
}

async fn in_query(context: &Context) -> Outcome {
    oauth(context).await?;
    let (token, guard) = (own_token(context)?, Guard::new(context).await?);
    let draft = guard.one_opened_by(token.expose()).await?;
    for name in ["access_token", "token"] {
        let mut url = remote(context)?.url().clone();
        url.query_pairs_mut().append_pair(name, token.expose());
        let answer = guard.send(guard.renumbered(&draft).url(url), None).await?;
        if answer.result().is_some() {
            return fail(&answer, format!("{} was served with the token in ?{name}= and no header", answer.subject()));
        }
    }
    Ok(())
}

/// A server that lets nobody connect without a token has no public methods, so each request must bring one.
async fn every_request(context: &Context) -> Outcome {
    if !protection(context).await?.is_total {
        return skip("the server lets a client connect without credentials");
    }
    oauth(context).await?;
    inside(context)?;
    let guard = Guard::new(context).await?;
    let verbs = guard.verbs().into_iter().filter(|_| context.offer.has_sessions);
    let gives_something = |draft: &Draft| draft.message["method"] != "ping";
    let completion = completable(context).into_iter().take(1).map(|params| context.request(COMPLETE, params));
    let listening = context.request(LISTEN, json!({"notifications": {"toolsListChanged": true}}));
    let listening = context.revision().is_modern().then(|| listening.timeout(context.probe().timeouts.patience()));
    for draft in guard.requests().into_iter().filter(gives_something).chain(completion).chain(listening).chain(verbs) {
        let answer = guard.send(draft, None).await?;
        // A page for people gives nothing away.
        let is_page = answer.verb() == Some(&Method::GET) && !answer.has_media_type(EVENT_STREAM);
        let is_verb_served = answer.sent.is_none() && matches!(answer.status(), Some(200..300)) && !is_page;
        if answer.result().is_some() || answer.calls(ACKNOWLEDGED).next().is_some() || is_verb_served {
            return fail(&answer, format!("connecting takes a token, but {} was served without one", answer.subject()));
        }
    }
    Ok(())
}
