//! What the authorization server does in the code flow.

use mcpassay_protocol::{
    http::JSON,
    oauth::{
        GrantType,
        jwt::{self, Unverified},
        random_id,
    },
};
use url::{Position, Url};

use super::{
    Context,
    flow::{Authorization, CodeFlow, STATE, has_token, issued},
    quoted,
};
use crate::{
    cases::cases,
    verdict::{Outcome, blocked, fail, skip},
};

/// The text names no figure, so only a lifetime that nobody would call short is blamed.
const LONGEST_LIFETIME_DAYS: u64 = 30;

cases! {
    "oauth/redirect-exact" => exact_redirect,
    "oauth/redirect-https" => secure_redirect,
    "oauth/state-returned" => returns_state,
    "oauth/iss-sent" => sends_iss,
    "oauth/iss-as-advertised" => iss_as_advertised,
    "oauth/resource-any-case" => resource_in_upper_case,
    "oauth/token-response" => token_response,
    "oauth/pkce-enforced" => enforces_pkce,
    "oauth/code-single-use" => single_use,
    "oauth/refresh-rotated" => rotates,
    "oauth/tokens-expire" => expires,
}

async fn exact_redirect(context: &Context) -> Outcome {
    let flow = CodeFlow::new(context).await?;
    let control = flow.authorize(&[]).await?;
    if control.exchange().status().is_none_or(|status| status >= 400) {
        return blocked(format!("a valid authorization request failed: {}", control.answer.describe()));
    }
    let longer = format!("{}/mcpassay", flow.client.redirect_uri.as_str().trim_end_matches('/'));
    for (uri, kind) in [("https://mcpassay.invalid/callback", "on another host"), (&longer, "below the registered one")]
    {
        let authorization = flow.authorize(&[("redirect_uri", uri)]).await?;
        if authorization.callback.is_some() {
            return fail(authorization.exchange(), format!("the user is sent to a redirect URI {kind}"));
        }
        if control.callback.is_none() && authorization.exchange().status().is_some_and(|status| status < 400) {
            return blocked("the authorization server shows a page before it decides");
        }
    }
    Ok(())
}

async fn secure_redirect(context: &Context) -> Outcome {
    const PLAIN: &str = "http://mcpassay.invalid/callback";
    let flow = CodeFlow::headless(context).await?;
    flow.approved().await?;
    let registration = flow.register(PLAIN).await?;
    let Some(id) = registration.json()["client_id"].as_str() else { return Ok(()) };
    let authorization = flow.authorize(&[("client_id", id), ("redirect_uri", PLAIN)]).await?;
    match authorization.param("code") {
        Some(_) => fail(authorization.exchange(), "a code is sent over plain HTTP to a host that is not localhost"),
        None => Ok(()),
    }
}

/// An approval, and an error if the server sends those to the client too.
async fn responses(flow: &CodeFlow<'_>) -> Outcome<Vec<(&'static str, Authorization)>> {
    let (approved, refused) = (flow.approved().await?, flow.authorize(&[("response_type", "mcpassay")]).await?);
    let responses = [("the authorization response", approved), ("an error response", refused)];
    Ok(responses.into_iter().filter(|(_, it)| it.param("code").or(it.param("error")).is_some()).collect())
}

async fn returns_state(context: &Context) -> Outcome {
    let responses = responses(&CodeFlow::headless(context).await?).await?;
    match responses.iter().find(|(_, response)| response.param("state").as_deref() != Some(STATE)) {
        Some((kind, response)) => fail(response.exchange(), format!("{kind} does not repeat the state exactly")),
        None => Ok(()),
    }
}

async fn sends_iss(context: &Context) -> Outcome {
    let responses = responses(&CodeFlow::headless(context).await?).await?;
    match responses.iter().find(|(_, response)| response.param("iss").is_none()) {
        Some((kind, response)) => fail(response.exchange(), format!("{kind} has no iss")),
        None => Ok(()),
    }
}

async fn iss_as_advertised(context: &Context) -> Outcome {
    const FLAG: &str = "authorization_response_iss_parameter_supported";
    let flow = CodeFlow::headless(context).await?;
    responses(&flow).await?.iter().try_for_each(|(kind, response)| {
        let problem = match (response.param("iss"), flow.metadata[FLAG] == true) {
            (Some(iss), _) if flow.metadata["issuer"] != iss => {
                format!("has the iss {}, which is not the issuer", quoted(&iss))
            }
            (Some(_), false) => format!("has an iss, but {FLAG} is not true"),
            (None, true) => format!("has no iss, though {FLAG} is true"),
            _ => return Ok(()),
        };
        fail(response.exchange(), format!("{kind} {problem}"))
    })
}

async fn resource_in_upper_case(context: &Context) -> Outcome {
    let flow = CodeFlow::headless(context).await?;
    flow.tokens().await?;
    let origin = Url::parse(&flow.resource).map_or(0, |url| url[..Position::BeforePath].len());
    let Some((origin, path)) = flow.resource.split_at_checked(origin) else {
        return skip("the resource is not canonical");
    };
    let resource = format!("{}{path}", origin.to_ascii_uppercase());
    let authorization = flow.authorize(&[("resource", &resource)]).await?;
    match authorization.param("code") {
        Some(_) => Ok(()),
        None => fail(authorization.exchange(), "a resource with its scheme and host in upper case is refused"),
    }
}

async fn token_response(context: &Context) -> Outcome {
    let flow = CodeFlow::headless(context).await?;
    let (approved, made_up) = (flow.approved().await?, random_id());
    let refusal = flow.redeem(&approved, &[("code", &made_up)]).await?;
    let answer = issued(flow.redeem(&approved, &[]).await?)?;
    let mut caching = answer.exchange.response_head.iter().flat_map(|head| head.headers.get_all("cache-control"));
    let is_uncached =
        caching.any(|value| value.to_str().is_ok_and(|value| value.to_ascii_lowercase().contains("no-store")));
    match () {
        () if !answer.exchange.has_media_type(JSON) => {
            fail(&answer.exchange, "the tokens are not sent as application/json")
        }
        () if !answer.json()["token_type"].is_string() => {
            fail(&answer.exchange, "the token response has no token_type")
        }
        () if !is_uncached => fail(&answer.exchange, "the token response has no Cache-Control: no-store"),
        () if !refusal.json()["error"].is_string() => {
            fail(&refusal.exchange, format!("a made-up code gets no OAuth error: {}", refusal.describe()))
        }
        () => Ok(()),
    }
}

async fn enforces_pkce(context: &Context) -> Outcome {
    let flow = CodeFlow::headless(context).await?;
    flow.tokens().await?;
    for (verifier, kind) in [(random_id(), "a wrong"), (String::new(), "no")] {
        let answer = flow.redeem(&flow.approved().await?, &[("code_verifier", &verifier)]).await?;
        if has_token(&answer) {
            return fail(&answer.exchange, format!("a code was redeemed with {kind} code_verifier"));
        }
    }
    Ok(())
}

async fn single_use(context: &Context) -> Outcome {
    let flow = CodeFlow::headless(context).await?;
    let approved = flow.approved().await?;
    issued(flow.redeem(&approved, &[]).await?)?;
    let again = flow.redeem(&approved, &[]).await?;
    if has_token(&again) { fail(&again.exchange, "a code was redeemed twice") } else { Ok(()) }
}

async fn rotates(context: &Context) -> Outcome {
    let flow = CodeFlow::headless(context).await?;
    if flow.client.secret.is_some() {
        return skip("the client is not a public one");
    }
    let first = flow.tokens().await?;
    let Some(old) = first.json()["refresh_token"].as_str() else { return skip("no refresh token is issued") };
    let second = issued(flow.grant(GrantType::RefreshToken, &[("refresh_token", old)]).await?)?;
    match second.json()["refresh_token"].as_str() {
        Some(new) if new != old => Ok(()),
        _ => fail(&second.exchange, "a public client's refresh token is not replaced when it is used"),
    }
}

async fn expires(context: &Context) -> Outcome {
    let answer = CodeFlow::headless(context).await?.tokens().await?;
    let claims =
        answer.json()["access_token"].as_str().and_then(|token| Unverified::parse(token).ok()).map(|it| it.claims);
    let by_claim = claims.and_then(|claims| Some(claims.time("exp")?.saturating_sub(jwt::now())));
    match answer.json()["expires_in"].as_u64().or(by_claim) {
        Some(seconds) if seconds / (24 * 3600) > LONGEST_LIFETIME_DAYS => {
            fail(&answer.exchange, format!("an access token lasts more than {LONGEST_LIFETIME_DAYS} days"))
        }
        Some(_) => Ok(()),
        None => blocked("the answer does not say when the access token expires"),
    }
}
