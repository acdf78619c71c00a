//! The authorization endpoint: the first half of the code flow.

use std::{
    borrow::Cow,
    sync::{Arc, LazyLock},
    time::Duration,
};

use http::StatusCode;
use mcpassay_protocol::{
    http::{Request, Response},
    oauth::{GrantType, Params, Scopes, pkce, random_id},
};
use regex::Regex;
use url::Url;

use super::{Approver, AuthorizationServer, Client, ensure, params, registration::parse_redirect_uri};
use crate::oauth::reply::{self, Failure};

const CODE_LIFETIME: Duration = Duration::from_secs(60);

/// Where the outcome of an authorization request goes.
#[derive(Clone)]
pub(super) struct Callback {
    pub uri: Url,
    state: String,
}

/// A valid authorization request.
#[derive(Clone)]
pub(super) struct Asked {
    pub client: Arc<Client>,
    pub callback: Callback,
    pub resource: String,
    pub scopes: Scopes,
    pub code_challenge: String,
    pub dpop_key: Option<String>,
    pub nonce: Option<String>,
}

/// What a code stands for.
#[derive(Clone)]
pub(super) struct Approved {
    pub asked: Asked,
    pub subject: String,
}

impl AuthorizationServer {
    /// Until the redirect URI is known to be the client's, a failure is shown and not redirected.
    pub(super) async fn authorize(&self, request: &Request) -> Result<Response, Failure> {
        let params = params(request)?;
        let client = self.find_client(params.get("client_id").unwrap_or_default()).await?;
        let callback = callback(&client, &params)?;
        match (self.read_request(client, callback.clone(), &params), &self.approver) {
            (Err(failure), _) => Ok(self.deny(&callback, &failure)),
            (Ok(asked), Approver::Subject(subject)) => Ok(self.approve(asked, subject)),
            (Ok(asked), Approver::Bridge(bridge)) => Ok(bridge.ask_consent(self, asked)),
        }
    }

    pub(super) fn approve(&self, asked: Asked, subject: &str) -> Response {
        let code = random_id();
        let response = self.call_back(&asked.callback, &[("code", &code)]);
        self.codes.insert(&code, Approved { asked, subject: subject.to_owned() }, CODE_LIFETIME);
        response
    }

    pub(super) fn deny(&self, callback: &Callback, failure: &Failure) -> Response {
        self.call_back(callback, &[("error", failure.code), ("error_description", failure.description)])
    }

    fn call_back(&self, callback: &Callback, outcome: &[(&str, &str)]) -> Response {
        let params = [outcome, &[("state", &callback.state), ("iss", self.issuer())]].concat();
        reply::redirect(StatusCode::FOUND, &Params::append_to(&callback.uri, &params))
    }

    fn read_request(&self, client: Arc<Client>, callback: Callback, params: &Params) -> Result<Asked, Failure> {
        let code_challenge = params.get("code_challenge").unwrap_or_default().to_owned();
        let has_pkce =
            params.get("code_challenge_method") == Some(pkce::METHOD) && pkce::is_well_formed(&code_challenge);
        let permitted = self.permits(&client, GrantType::AuthorizationCode);
        ensure(params.get("response_type") == Some("code"), "unsupported_response_type", "response_type must be code")?;
        ensure(permitted, "unauthorized_client", "this client may not use the code flow")?;
        ensure(has_pkce, "invalid_request", "a code_challenge with the method S256 is needed")?;
        Ok(Asked {
            client,
            callback,
            resource: self.audience(params.get("resource"))?,
            scopes: self.scopes(params.get("scope"))?,
            code_challenge,
            dpop_key: params.get("dpop_jkt").filter(|_| self.proofs.is_some()).map(str::to_owned),
            nonce: params.get("nonce").map(str::to_owned),
        })
    }
}

/// The redirect URI must be a registered one, character for character but for the port of a loopback address.
/// A client that has only one may leave it out.
fn callback(client: &Client, params: &Params) -> Result<Callback, Failure> {
    let uri = match (params.get("redirect_uri"), &client.redirect_uris[..]) {
        (Some(requested), registered) => registered
            .iter()
            .any(|uri| without_loopback_port(uri) == without_loopback_port(requested))
            .then_some(requested),
        (None, [only]) => Some(only.as_str()),
        (None, _) => None,
    };
    let uri = uri.and_then(parse_redirect_uri);
    let uri = uri.ok_or(Failure::new("invalid_request", "redirect_uri is not registered for this client"))?;
    Ok(Callback { uri, state: params.get("state").unwrap_or_default().to_owned() })
}

/// A native client gets its port from the system at the time of the request (RFC 8252, section 7.3).
fn without_loopback_port(uri: &str) -> Cow<'_, str> {
    static PORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(http://(?:127\.0\.0\.1|\[::1\])):[0-9]+([/?]|$)").expect("a valid pattern"));
    PORT.replace(uri, "$1$2")
}
