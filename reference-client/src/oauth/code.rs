//! The first half of the code flow: sending the user to the authorization server, and judging what comes back.

use mcpassay_protocol::oauth::{Params, Scopes, Secret, metadata::ServerMetadata, pkce};
use url::Url;

use super::{Discovery, Error, Flow, Registration, UserAgent, registration::check_issuer};

/// An authorization code, with what it takes to [`exchange`](Flow::exchange) it.
#[derive(Debug)]
pub struct Code {
    pub(super) code: Secret,
    pub(super) verifier: Secret,
    pub(super) redirect_uri: Url,
}

impl Flow {
    pub async fn authorize(
        &self,
        discovery: &Discovery,
        client: &Registration,
        scopes: &Scopes,
        agent: &UserAgent,
    ) -> Result<Code, Error> {
        let server = &discovery.server;
        check_issuer(&client.issuer, server)?;
        let endpoint = server.authorization_endpoint.as_ref().ok_or(Error::NotOffered("the code flow"))?;
        if !server.supports_pkce() {
            return Err(Error::NotOffered("PKCE with S256"));
        }
        self.permit(endpoint)?;
        let (state, verifier) = (Secret::random(), Secret::random());
        let request = Params::append_to(
            endpoint,
            &[
                ("response_type", "code"),
                ("client_id", &client.id),
                ("redirect_uri", agent.redirect_uri().as_str()),
                ("resource", &discovery.resource),
                ("scope", &scopes.to_string()),
                ("state", state.expose()),
                ("code_challenge", &pkce::challenge(verifier.expose())),
                ("code_challenge_method", pkce::METHOD),
                ("dpop_jkt", client.dpop_key.as_ref().map(|key| key.public().thumbprint()).unwrap_or_default()),
            ],
        );
        let code = read_callback(&agent.visit(self, request).await?, &state, server)?;
        Ok(Code { code, verifier, redirect_uri: agent.redirect_uri().clone() })
    }
}

/// Not even an error is believed until `state` and `iss` show that it answers our request.
fn read_callback(callback: &Url, state: &Secret, server: &ServerMetadata) -> Result<Secret, Error> {
    let params = Params::parse(callback.query().unwrap_or_default().as_bytes());
    let params = params.or(Err(Error::BadCallback("a parameter is repeated")))?;
    if !params.get("state").is_some_and(|found| state.is(found)) {
        return Err(Error::BadCallback("its state is not the one that was sent"));
    }
    if !server.sent(params.get("iss")) {
        return Err(Error::BadCallback("its iss is missing, or is not the authorization server's issuer"));
    }
    if let Some(code) = params.get("error") {
        let description = params.get("error_description").unwrap_or_default().to_owned();
        return Err(Error::Denied { code: code.to_owned(), description });
    }
    params.get("code").map(Secret::new).ok_or(Error::BadCallback("it has no code"))
}
