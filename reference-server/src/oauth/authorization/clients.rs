//! Which client is calling the token endpoint.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{
    http::Request,
    oauth::{
        AuthMethod, JWT_CLIENT_ASSERTION, Params,
        jwt::{self, Claims, Invalid, KeySet, Unverified},
        request::read_basic,
    },
};

use super::{AuthorizationServer, Client, ClientProof, ensure};
use crate::oauth::reply::Failure;

pub(super) const INVALID_CLIENT: &str = "invalid_client";
/// Each assertion is remembered until it expires, so it must do that soon.
const MAX_ASSERTION_SECONDS: u64 = 3600 + 60;

/// What a request offers as proof of its client.
enum Presented<'a> {
    Nothing,
    Secret(AuthMethod, String),
    Assertion(Unverified<'a>),
}

impl AuthorizationServer {
    pub(super) async fn find_client(&self, id: &str) -> Result<Arc<Client>, Failure> {
        let configured = self.config.clients.iter().find(|client| client.id == id).cloned().map(Arc::new);
        match (configured.or_else(|| self.clients.get(id)), &self.config.client_documents) {
            (Some(client), _) => Ok(client),
            (None, Some(http)) if id.starts_with("https://") => self.read_client_document(http, id).await,
            (None, _) => Err(Failure::new(INVALID_CLIENT, "the client is unknown")),
        }
    }

    pub(super) async fn authenticate(&self, request: &Request, params: &Params) -> Result<Arc<Client>, Failure> {
        let (id, presented) = presented(request, params)?;
        ensure(params.get("client_id").is_none_or(|named| named == id), INVALID_CLIENT, "two clients are named")?;
        let client = self.find_client(&id).await?;
        let method = match (&client.proof, presented) {
            (ClientProof::None, Presented::Nothing) => AuthMethod::None,
            (ClientProof::Secret(secret), Presented::Secret(method, given)) if secret.is(&given) => method,
            (ClientProof::Keys(keys), Presented::Assertion(assertion)) => {
                self.check_client_assertion(&id, keys, &assertion)
                    .map_err(|it| Failure::of_token(INVALID_CLIENT, it))?;
                AuthMethod::PrivateKeyJwt
            }
            _ => return Err(Failure::new(INVALID_CLIENT, "the client's credentials are wrong or missing")),
        };
        ensure(
            self.config.auth_methods.contains(&method),
            INVALID_CLIENT,
            "that authentication method is not offered",
        )?;
        Ok(client)
    }

    /// Checks that an assertion from `issuer` is current, and addressed to this server or its token endpoint.
    pub(super) fn check_addressed_to_us(&self, issuer: &str, claims: &Claims) -> Result<(), Invalid> {
        let token_endpoint = self.endpoint("token");
        claims.check(issuer, |audience| [self.issuer(), token_endpoint.as_str()].contains(&audience), jwt::now())
    }

    fn check_client_assertion(&self, id: &str, keys: &KeySet, assertion: &Unverified<'_>) -> Result<(), Invalid> {
        let claims = assertion.verify(keys)?;
        self.check_addressed_to_us(id, &claims)?;
        let remaining = claims.time("exp").unwrap_or_default().saturating_sub(jwt::now());
        if remaining > MAX_ASSERTION_SECONDS {
            return Err(Invalid("the assertion must expire within an hour"));
        }
        let key = format!("{id} {}", claims.text("jti").ok_or(Invalid("the assertion has no jti"))?);
        let is_new = self.used_assertions.insert_new(&key, (), Duration::from_secs(remaining + 1));
        is_new.then_some(()).ok_or(Invalid("the assertion was used before"))
    }
}

/// The id that a request claims, and its one proof.
fn presented<'a>(request: &Request, params: &'a Params) -> Result<(String, Presented<'a>), Failure> {
    let named = params.get("client_id").unwrap_or_default().to_owned();
    match (read_basic(request.headers()), params.get("client_secret"), params.get("client_assertion")) {
        (None, None, None) => Ok((named, Presented::Nothing)),
        (Some((id, secret)), None, None) => Ok((id, Presented::Secret(AuthMethod::SecretBasic, secret))),
        (None, Some(secret), None) => Ok((named, Presented::Secret(AuthMethod::SecretPost, secret.to_owned()))),
        (None, None, Some(assertion)) => {
            let is_jwt = params.get("client_assertion_type") == Some(JWT_CLIENT_ASSERTION);
            ensure(is_jwt, INVALID_CLIENT, "client_assertion_type is not supported")?;
            let assertion = Unverified::parse(assertion).map_err(|error| Failure::of_token(INVALID_CLIENT, error))?;
            Ok((assertion.claims.text("sub").unwrap_or_default().to_owned(), Presented::Assertion(assertion)))
        }
        _ => Err(Failure::new("invalid_request", "the client uses more than one authentication method")),
    }
}
