//! Where a client sends its tokens.

use http::Method;
use mcpassay_protocol::oauth::request::credential;

use super::{
    ICON,
    issuer::TOKEN,
    login::{Login, Step, reached},
};
use crate::{
    client::{Ending, Visit},
    verdict::{Outcome, skip},
};

/// Before it has a code, a client may be waiting for a person or lack a client id, and neither is a fault.
pub fn used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let is_waiting = matches!(visit.ending, Ending::Hung(_) | Ending::Unwatched);
    let approval = login.authorizations().find(|request| request.called_back("code").is_some());
    match (login.got_in(), approval.filter(|_| login.token_request().is_ok() || !is_waiting)) {
        (Err(_), Some(approval)) => {
            approval.fail(format!("the login was approved, but the client sent no access token, and {}", visit.ending))
        }
        (outcome, _) => outcome,
    }
}

pub fn used_without_refresh(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let grant = reached(login.answers_with("access_token").next(), "an access token")?;
    grant.ensure(login.got_in().is_ok(), "the client did not use an access token that came without a refresh token")
}

pub fn in_header(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.got_in()?;
    login.requests.iter().filter(|request| login.bears_token(request)).try_for_each(|request| {
        let message = "the access token is not sent as `Authorization: Bearer TOKEN`";
        request.ensure(login.issued("access_token").any(|token| bearer(request) == Some(token)), message)
    })
}

pub fn not_in_query(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.got_in()?;
    login.requests.iter().chain(&login.fetches).try_for_each(|request| {
        let has_token = login.issued("access_token").any(|token| request.url.as_str().contains(token));
        request.ensure(!has_token, "the access token is in the URL")
    })
}

pub fn on_every_request(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.got_in()?;
    let authorized = login.requests.iter().skip_while(|request| !login.bears_token(request));
    let is_get = |request: &Step| request.exchange.verb() == Some(&Method::GET);
    let listens_with_token = login.requests.iter().any(|request| is_get(request) && login.bears_token(request));
    // A browser's preflights have no credentials, and a GET from before the login may arrive after it.
    let is_excused =
        |request: &Step| request.exchange.verb() == Some(&Method::OPTIONS) || (is_get(request) && listens_with_token);
    authorized.filter(|request| !is_excused(request)).try_for_each(|request| {
        let has_token = login.bears_token(request) || bearer(request).is_some();
        request.ensure(has_token, format!("after the login, {} was sent without the token", request.exchange.subject()))
    })
}

/// What it sends before it is first refused may come from its configuration, and is not judged.
pub fn only_issued(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    reached(login.issued("access_token").next(), "an access token")?;
    let configured = login.requests.first().and_then(bearer);
    login.requests.iter().try_for_each(|request| {
        let token = bearer(request).filter(|token| Some(*token) != configured);
        let is_issued = token.is_none_or(|token| login.issued("access_token").any(|issued| token.contains(issued)));
        request.ensure(is_issued, "the bearer token is no access token of the server's authorization server")
    })
}

pub fn refresh_confidential(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let tokens: Vec<_> = login.issued("refresh_token").collect();
    if tokens.is_empty() {
        return skip("the client got no refresh token");
    }
    login.requests.iter().chain(&login.fetches).try_for_each(|request| {
        let is_private = |token: &&str| match request.url.path().ends_with(TOKEN) {
            true => !request.url.as_str().contains(token),
            false => !request.holds(token),
        };
        request.ensure(tokens.iter().all(is_private), "the refresh token is sent outside the form of a token request")
    })
}

pub fn kept_from_icons(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.got_in()?;
    let mut icons = login.fetches.iter().filter(|fetch| fetch.url.path() == ICON);
    icons.try_for_each(|fetch| {
        fetch.ensure(!login.bears_token(fetch), "the client fetched an icon with its access token")
    })
}

fn bearer<'a>(request: &Step<'a>) -> Option<&'a str> {
    credential(request.headers, "Bearer")
}
