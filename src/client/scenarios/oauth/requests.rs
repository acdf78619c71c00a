//! The parameters of authorization requests and token requests.

use std::collections::HashSet;

use http::Method;
use mcpassay_protocol::{
    http::has_media_type,
    oauth::{
        AuthMethod, FORM, GrantType,
        metadata::{ResourceMatch, parse_resource},
        pkce,
        request::read_basic,
    },
};
use url::Url;

use super::{
    login::{Login, Step},
    registration::{CLIENT_ID, CLIENT_SECRET},
};
use crate::{
    client::Visit,
    transcript::brief,
    verdict::{Outcome, OutcomeExt, skip},
};

pub fn well_formed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.authorization()?;
    for request in login.authorizations() {
        request.ensure(request.param("response_type") == Some("code"), "response_type is not `code`")?;
        request.required("client_id")?;
        no_repeats(request)?;
    }
    login.token_requests().try_for_each(|request| token_request(&login, request))
}

fn token_request(login: &Login, request: &Step) -> Outcome {
    let is_form = request.exchange.verb() == Some(&Method::POST) && has_media_type(request.headers, FORM);
    request.ensure(is_form, format!("the token request is not a POST of {FORM}"))?;
    no_repeats(request)?;
    match request.required("grant_type")? {
        "authorization_code" => {
            request.required("code")?;
            let Some(asked) = approval(login, request) else {
                return request.fail("the code is not one that was issued");
            };
            let uris = request.param("redirect_uri").zip(asked.param("redirect_uri"));
            request
                .ensure(uris.is_none_or(|(now, then)| now == then), "redirect_uri has changed since the authorization")
        }
        "refresh_token" => request.required("refresh_token").map(drop),
        _ => request.fail("grant_type is none that the authorization server offers"),
    }
}

/// For a server that has the client refresh twice, one time after the other.
pub fn newest_refresh_token(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let refreshes: Vec<_> = login.grants(GrantType::RefreshToken).collect();
    let [first, .., last] = refreshes[..] else { return skip("the client did not refresh twice") };
    let (used, given) = (first.param("refresh_token"), first.answer()["refresh_token"].as_str());
    let is_stale = given.is_some() && given != used && last.param("refresh_token") == used;
    last.ensure(!is_stale, "the client sent a refresh token that the server had replaced")
}

/// Only `resource` may be given more than once.
fn no_repeats(request: &Step) -> Outcome {
    let mut seen = HashSet::new();
    let repeated = request.params.iter().find(|(name, _)| name != "resource" && !seen.insert(name));
    repeated.map_or(Ok(()), |(name, _)| request.fail(format!("the parameter {} is repeated", quoted(name))))
}

/// The authorization request whose code a token request redeems.
fn approval<'a>(login: &'a Login, request: &Step) -> Option<&'a Step<'a>> {
    let code = request.param("code")?;
    login.authorizations().find(|asked| asked.called_back("code").as_deref() == Some(code))
}

pub fn pkce(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    in_every_authorization(visit, "code_challenge")?;
    login.grants(GrantType::AuthorizationCode).try_for_each(|request| {
        let verifier = request.required("code_verifier")?;
        request.ensure(pkce::is_well_formed(verifier), "code_verifier is not 43 to 128 unreserved characters")?;
        // Which of the two methods it names is another check's concern.
        let challenge = approval(&login, request).and_then(|asked| asked.param("code_challenge"));
        let fits = challenge.is_none_or(|challenge| challenge == verifier || challenge == pkce::challenge(verifier));
        request.ensure(fits, "code_verifier does not match code_challenge")
    })
}

pub fn pkce_method(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    let challenge = request.required("code_challenge").setup()?;
    let method = request.param("code_challenge_method").unwrap_or("plain");
    request.ensure(method == pkce::METHOD, format!("code_challenge_method is {}", quoted(method)))?;
    let is_unhashed = login.token_requests().any(|request| request.param("code_verifier") == Some(challenge));
    request.ensure(!is_unhashed, "code_challenge is the verifier itself")
}

pub fn state(visit: &Visit) -> Outcome {
    in_every_authorization(visit, "state")
}

pub fn resource_in_authorization(visit: &Visit) -> Outcome {
    in_every_authorization(visit, "resource")
}

fn in_every_authorization(visit: &Visit, parameter: &str) -> Outcome {
    let login = Login::of(visit)?;
    login.authorization()?;
    login.authorizations().try_for_each(|request| request.required(parameter).map(drop))
}

pub fn resource_in_token(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.token_request()?;
    forms(&login).try_for_each(|request| request.required("resource").map(drop))
}

pub fn resource_canonical(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    each_resource(&login, |request, resource| {
        let message = format!("the resource {} is not an absolute URI without a fragment", quoted(resource));
        request.ensure(parse_resource(resource).is_some(), message)?;
        let is_ours = |endpoint: Url| ResourceMatch::of(resource, &endpoint) != ResourceMatch::Unrelated;
        request.ensure(login.guard.endpoint.parse().is_ok_and(is_ours), "the resource is not the MCP server")
    })
}

pub fn resource_exact(visit: &Visit) -> Outcome {
    resource_canonical(visit).setup()?;
    let login = Login::of(visit)?;
    each_resource(&login, |request, resource| {
        let mut known = login.issued("resource").chain([login.guard.endpoint.as_str()]);
        let flaw = if resource.ends_with('/') { "has a slash added" } else { "is less specific than the server's URL" };
        request.ensure(known.any(|known| known.eq_ignore_ascii_case(resource)), format!("the resource {flaw}"))
    })
}

fn each_resource(login: &Login, judge: impl Fn(&Step, &str) -> Outcome) -> Outcome {
    let requests = login.authorizations().chain(login.token_requests());
    let mut named = requests.filter_map(|request| Some((request, request.param("resource")?))).peekable();
    if named.peek().is_none() {
        return skip("the client sends no resource parameter");
    }
    named.try_for_each(|(request, resource)| judge(request, resource))
}

/// The client proves itself in one way, which the server offers, and with the secret that it was given.
pub fn authenticated(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.token_request()?;
    // What a second authorization server gets is for the checks on that change.
    let at_first = |request: &&Step| !login.guard.origins.get(2).is_some_and(|origin| request.is_at(origin));
    forms(&login).filter(at_first).try_for_each(|request| {
        let (method, secret) = proof(request)?;
        let message = format!("the client authenticates with `{}`, which the server does not offer", method.name());
        request.ensure(login.guard.issuer.config.auth_methods.contains(&method), message)?;
        let Some(id) = request.client_id() else {
            return request.ensure(method == AuthMethod::PrivateKeyJwt, "the token request names no client");
        };
        let registered = login.registrations().map(Step::answer).find(|client| client["client_id"] == id);
        let given = (id == CLIENT_ID).then_some(CLIENT_SECRET);
        let due = registered.and_then(|client| client["client_secret"].as_str()).or(given);
        request.ensure(due.is_none() || due == secret.as_deref(), "the token request lacks the client's secret")
    })
}

/// How a token request authenticates, and its secret.
pub fn proof(request: &Step) -> Outcome<(AuthMethod, Option<String>)> {
    match (read_basic(request.headers), request.param("client_secret"), request.param("client_assertion")) {
        (None, None, None) => Ok((AuthMethod::None, None)),
        (Some((_, secret)), None, None) => Ok((AuthMethod::SecretBasic, Some(secret))),
        (None, Some(secret), None) => Ok((AuthMethod::SecretPost, Some(secret.to_owned()))),
        (None, None, Some(_)) => Ok((AuthMethod::PrivateKeyJwt, None)),
        _ => request.fail("the client authenticates in more than one way at once"),
    }
}

/// The token requests that can be read at all.
fn forms<'a>(login: &'a Login) -> impl Iterator<Item = &'a Step<'a>> {
    login.token_requests().filter(|request| request.param("grant_type").is_some())
}

pub fn quoted(text: &str) -> String {
    brief(&text.into())
}
