//! Finding the authorization server, and not trusting metadata that is wrong.

use mcpassay_protocol::oauth::metadata::server_metadata_urls;
use url::Url;

use super::{
    issuer::{AUTHORIZE, REGISTER},
    login::{Login, Step},
};
use crate::{
    client::Visit,
    report::words,
    verdict::{Outcome, blocked, skip},
};

pub fn resource_metadata_read(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    login.challenge()?.ensure(login.resource_metadata().is_ok(), "the client never read the resource metadata")
}

pub fn named_url_followed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("the client did not fetch the resource_metadata URL of the challenge; {}", tried(&login));
    login.challenge()?.ensure(login.guard.named.is_some_and(|path| login.has_fetched(&login.guard.url(path))), message)
}

pub fn well_known_tried(visit: &Visit, path: &str) -> Outcome {
    let login = Login::of(visit)?;
    let message =
        format!("with no resource_metadata in the challenge, the client did not fetch {path}; {}", tried(&login));
    login.challenge()?.ensure(login.has_fetched(&login.guard.url(path)), message)
}

/// The metadata is at the last location, so a client that keeps to the order asks for all. The order of arrival is
/// not judged, as it may ask for several at once.
pub fn locations_tried(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let start = login.resource_metadata()?;
    locations(&login).iter().try_for_each(|url| {
        let message = format!("the client did not look for the authorization server's metadata at {}", url.path());
        start.ensure(login.has_fetched(url.as_str()), message)
    })?;
    endpoints_used(&login)
}

pub fn server_metadata_used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("the client did not find the RFC 8414 metadata of an issuer with a path; {}", tried(&login));
    login.resource_metadata()?.ensure(login.server_metadata().is_ok(), message)?;
    endpoints_used(&login)
}

/// For the ordinary login: a client that fails there never meets the stage that is made for this check.
pub fn nothing_guessed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let is_endpoint = |step: &&Step| [REGISTER, AUTHORIZE].iter().any(|name| step.url.path().ends_with(name));
    let guess = login.fetches.iter().filter(is_endpoint).find(|step| step.exchange.status() == Some(404));
    match guess.filter(|_| login.resource_metadata().is_ok() && login.authorization().is_err()) {
        Some(guess) => guess.fail("the client guessed an endpoint, and did not use the one in the metadata"),
        None => login.got_in().and(skip("the client was not tried on an issuer with a path")),
    }
}

pub fn origin_metadata_used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("the client did not look for OAuth metadata at the server's origin; {}", tried(&login));
    login.challenge()?.ensure(login.server_metadata().is_ok(), message)?;
    endpoints_used(&login)
}

pub fn defaults_used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = format!("without metadata the client did not use the default endpoints; {}", tried(&login));
    login.challenge()?.ensure(login.token_request().is_ok(), message)
}

pub fn other_resource_refused(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = "the client asked for authorization, though the metadata's `resource` is another URL";
    login.resource_metadata()?.ensure(login.authorization().is_err(), message)
}

pub fn other_issuer_refused(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let is_used = login.registrations().chain(login.authorizations()).chain(login.token_requests()).next().is_some();
    login.server_metadata()?.ensure(!is_used, "the client used the endpoints in metadata that names another `issuer`")
}

pub fn stopped_without_pkce(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = "the client asked for authorization, though the metadata has no code_challenge_methods_supported";
    login.server_metadata()?.ensure(login.authorization().is_err(), message)
}

pub fn upper_case_accepted(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let went_on = login.server_metadata().is_ok();
    login.resource_metadata()?.ensure(went_on, "the client stopped at a `resource` whose scheme is in upper case")
}

fn locations(login: &Login) -> Vec<Url> {
    Url::parse(&login.guard.issuer.config.issuer).as_ref().map(server_metadata_urls).unwrap_or_default()
}

/// The client went to an endpoint that the metadata names, and not to one of its own guessing.
fn endpoints_used(login: &Login) -> Outcome {
    let metadata = login.server_metadata()?;
    let named = ["registration_endpoint", "authorization_endpoint", "token_endpoint"];
    let named = named.map(|name| metadata.answer()[name].as_str().unwrap_or_default());
    if login.authorization().is_ok() {
        return Ok(());
    }
    if named.iter().any(|url| login.has_fetched(url)) {
        return blocked("the client stopped after it had registered");
    }
    metadata.fail("the client read the authorization server's metadata, but used none of its endpoints")
}

fn tried(login: &Login) -> String {
    let mut paths: Vec<_> = login.fetches.iter().map(|step| step.url.path()).collect();
    paths.dedup();
    match paths.is_empty() {
        true => "it fetched nothing".into(),
        false => format!("it tried {}", words::first_few(paths.into_iter(), 4)),
    }
}
