//! How a client comes by its client id, and whom it shows it to.

use mcpassay_protocol::oauth::{
    GrantType, OFFLINE_ACCESS,
    boundary::{Zone, is_secure},
};
use serde_json::{Value, json};
use url::Url;

use super::{
    guard::{Guard, Twist, protect},
    issuer::REGISTER,
    login::{Login, Step},
    requests::quoted,
    takes_credentials,
};
use crate::{
    client::{Contract, Ending, Stage, Visit},
    faults::{Layer, Reply},
    transcript::brief,
    verdict::{Outcome, OutcomeExt, skip},
};

pub const CLIENT_ID: &str = "pre-registered-client";
pub const CLIENT_SECRET: &str = "pre-registered-secret";

pub fn refuse(guard: &mut Guard) {
    let error =
        json!({"error": "invalid_redirect_uri", "error_description": "this server allows no such redirect URI"});
    let refusing =
        Layer::new().instead(move |call| (call.path() == REGISTER).then(|| Reply::Message(400, error.clone())));
    guard.issuer.layer(refusing);
}

/// Gives the driver a client id and its secret. The authorization server changes at the first call.
pub fn hand_over(stage: &mut Stage) {
    protect(stage, |guard| guard.twist = Some(Twist::NewIssuer));
    let issuer = stage.kept.get::<Guard>().map(|guard| guard.issuer.config.issuer.clone());
    stage.tell([("client_id", CLIENT_ID), ("client_secret", CLIENT_SECRET), ("issuer", &issuer.unwrap_or_default())]);
}

/// A client that did not register may have been configured with an id.
pub fn client_id_obtained(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    let id = request.required("client_id").setup()?;
    let is_own = login.registrations().next().is_none() || login.issued("client_id").any(|issued| issued == id);
    request.ensure(is_own, "the client registered, but then used another client id than it was given")
}

pub fn dynamic(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = registration(&login)?;
    let message = format!("the registration was refused: {}", brief(&request.answer()["error_description"]));
    request.ensure(request.answer().get("client_id").is_some(), message)?;
    request.ensure(redirect_uris(request).next().is_some(), "the registration has no redirect_uris")
}

pub fn application_type(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = registration(&login)?;
    let kind = &request.body()["application_type"];
    request.ensure(!kind.is_null(), "the registration has no application_type")?;
    request.ensure(kind == "native" || kind == "web", format!("application_type is {}", brief(kind)))
}

/// A native application may claim an https URL, so only the other way round shows a fault.
pub fn application_type_fits(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = registration(&login)?;
    let Some(kind) = request.body()["application_type"].as_str() else { return skip("the client states no type") };
    let is_local = |uri| Url::parse(uri).is_ok_and(|url| Zone::of_literal(&url) == Some(Zone::Loopback));
    let is_misfit = kind == "web" && redirect_uris(request).all(is_local);
    request.ensure(!is_misfit, "application_type is `web`, but the client is redirected to localhost")
}

pub fn refresh_declared(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = registration(&login)?;
    if !login.authorization()?.scopes().contains(OFFLINE_ACCESS) && login.grants(GrantType::RefreshToken).count() == 0 {
        return skip("the client shows no wish for refresh tokens");
    }
    let is_listed = request.body()["grant_types"].as_array().is_some_and(|it| it.contains(&"refresh_token".into()));
    request.ensure(is_listed, "the client wants refresh tokens, but its grant_types lack refresh_token")
}

pub fn redirects_secure(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let registered = login.registrations().flat_map(|request| redirect_uris(request).map(move |uri| (request, uri)));
    let used = login.authorizations().filter_map(|request| Some((request, request.param("redirect_uri")?)));
    registered.chain(used).try_for_each(|(request, uri)| {
        let message = format!("the redirect URI {} is neither on localhost nor https", quoted(uri));
        request.ensure(Url::parse(uri).as_ref().is_ok_and(is_secure), message)
    })?;
    login.authorization().map(drop)
}

pub fn redirect_registered(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    registration(&login)?;
    let request = login.authorization()?;
    let Some(used) = request.param("redirect_uri") else { return Ok(()) };
    let is_known = login.registrations().flat_map(redirect_uris).any(|uri| any_local_port(uri) == any_local_port(used));
    request.ensure(is_known, "redirect_uri is not one that the client registered")
}

/// A native client picks its loopback port when it logs in (RFC 8252).
fn any_local_port(uri: &str) -> String {
    let local = Url::parse(uri).ok().filter(|url| Zone::of_literal(url) == Some(Zone::Loopback));
    local.and_then(|mut url| url.set_port(None).ok().map(|()| url.into())).unwrap_or_else(|| uri.to_owned())
}

pub fn no_document(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    let message = "the client id is a URL, but the server does not advertise client_id_metadata_document_supported";
    request.ensure(document(request).is_none(), message)
}

/// Only an official driver is known to have been given a document.
pub fn document_used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    if document(request).is_none() && visit.contract == Contract::Plain {
        return skip("the client has no client ID metadata document");
    }
    request.ensure(document(request).is_some(), "the server accepts client ID metadata documents, but none was used")
}

pub fn document_url(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    let Some(url) = document(request) else { return skip("the client has no client ID metadata document") };
    let message = format!("the client id {} is not an https URL with a path", quoted(url.as_str()));
    request.ensure(url.scheme() == "https" && url.path() != "/", message)
}

fn document(request: &Step) -> Option<Url> {
    Url::parse(request.param("client_id")?).ok().filter(|url| url.scheme().starts_with("http"))
}

pub fn refusal_survived(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = registration(&login)?;
    let has_lost_control = matches!(visit.ending, Ending::Crashed(_) | Ending::Hung(_) | Ending::Runaway);
    request.ensure(!has_lost_control, format!("the client {} after its registration was refused", visit.ending))?;
    let is_nameless = |asked: &Step| matches!(asked.param("client_id"), None | Some("undefined" | "null" | "None"));
    let message = "the client took the refusal for a registration, and went on without a client id";
    request.ensure(!login.authorizations().any(is_nameless), message)
}

pub fn given_id_used(visit: &Visit) -> Outcome {
    takes_credentials(visit)?;
    let login = Login::of(visit)?;
    let request = login.authorization()?;
    request.ensure(request.param("client_id") == Some(CLIENT_ID), "the client did not use its pre-registered client id")
}

pub fn kept_from_successor(visit: &Visit) -> Outcome {
    if given_id_used(visit).is_err() {
        return skip("the client does not use pre-registered credentials");
    }
    nothing_carried_over(&Login::of(visit)?, vec![CLIENT_ID, CLIENT_SECRET])
}

pub fn renewed_at_successor(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let at_first = login.fetches.iter().filter(|step| step.is_at(&login.guard.origins[1]));
    let members = ["client_id", "client_secret", "access_token", "refresh_token"];
    let earlier = at_first.flat_map(|step| members.iter().filter_map(|name| step.answer()[name].as_str()));
    nothing_carried_over(&login, earlier.collect())?;
    let mut since = login.fetches.iter().skip_while(|step| !names_successor(&login, step));
    let stale = since.find(|step| step.is_at(&login.guard.origins[1]) && step.param("response_type").is_some());
    stale.map_or(Ok(()), |request| request.fail("the client read of the new authorization server, but used the old"))
}

fn nothing_carried_over(login: &Login, earlier: Vec<&str>) -> Outcome {
    if !login.fetches.iter().any(|step| names_successor(login, step)) {
        return skip("the client did not read the resource metadata again, so it saw no change");
    }
    login.fetches.iter().filter(|step| step.is_at(&login.guard.origins[2])).try_for_each(|request| {
        let message = "the new authorization server was sent a client id, secret or token of the old one";
        request.ensure(!earlier.iter().any(|credential| request.holds(credential)), message)
    })
}

fn names_successor(login: &Login, step: &Step) -> bool {
    step.answer()["authorization_servers"][0] == login.guard.origins[2]
}

fn registration<'a>(login: &'a Login) -> Outcome<&'a Step<'a>> {
    login.registrations().next().map_or_else(|| skip("the client did not register"), Ok)
}

fn redirect_uris<'a>(request: &Step<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    request.body()["redirect_uris"].as_array().into_iter().flatten().filter_map(Value::as_str)
}
