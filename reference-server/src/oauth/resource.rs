//! The gateway as a protected resource: its metadata, its challenges, and the tokens that it accepts.

use std::sync::Arc;

use futures_util::{FutureExt, future::BoxFuture};
use http::{
    HeaderValue, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use mcpassay_protocol::{
    http::{Handler, Request, Response},
    oauth::{
        Challenge, OFFLINE_ACCESS, Scopes, dpop,
        jwt::{self, Claims, Invalid, Unverified},
        metadata::{on_origin, parse_resource, resource_metadata_urls},
        request::credential,
    },
};
use serde_json::{Value, json};
use url::Url;

use super::{
    ConfigError, Dpop, Keys,
    keys::KeysError,
    parse_issuer,
    proofs::Proofs,
    reply::{self, Failure},
};
use crate::{Authenticator, Denial, Identity};

const BEARER: &str = "Bearer";
const INVALID_TOKEN: &str = "invalid_token";
const INVALID_REQUEST: &str = "invalid_request";
const INSUFFICIENT_SCOPE: &str = "insufficient_scope";

#[derive(Clone, Debug)]
pub struct ResourceConfig {
    /// The URL of the MCP endpoint as clients know it, and the audience of its tokens.
    pub resource: String,
    pub issuer: String,
    pub keys: Keys,
    /// What every request needs.
    pub scopes: Scopes,
    /// Broader scopes, each with the narrower ones that it includes.
    pub implied_scopes: Vec<(String, Scopes)>,
    pub dpop: Option<Dpop>,
    /// Whether a request without a token goes on to the gateway's authorizer. A bad token never does.
    pub allow_anonymous: bool,
}

impl ResourceConfig {
    pub fn new(resource: impl Into<String>, issuer: impl Into<String>, keys: Keys) -> Self {
        let (resource, issuer) = (resource.into(), issuer.into());
        Self {
            resource,
            issuer,
            keys,
            scopes: Scopes::default(),
            implied_scopes: Vec::new(),
            dpop: None,
            allow_anonymous: false,
        }
    }
}

/// Checks JWT access tokens (RFC 9068) for one MCP endpoint. In an `Arc`, it is a gateway's [`Authenticator`].
pub struct ResourceServer {
    config: ResourceConfig,
    url: Url,
    metadata_url: Url,
    proofs: Option<Proofs>,
}

impl ResourceServer {
    pub fn new(mut config: ResourceConfig) -> Result<Arc<Self>, ConfigError> {
        parse_issuer(&config.issuer)?;
        let url = parse_resource(&config.resource).filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| ConfigError::Resource(config.resource.clone()))?;
        // Refresh tokens are between the client and the issuer.
        config.scopes = config.scopes.iter().filter(|scope| *scope != OFFLINE_ACCESS).collect();
        let proofs = config.dpop.map(Proofs::new);
        Ok(Arc::new(Self { metadata_url: resource_metadata_urls(&url).swap_remove(0), url, proofs, config }))
    }

    /// The RFC 9728 document.
    pub fn metadata(&self) -> Value {
        let mut metadata = json!({
            "resource": self.config.resource,
            "authorization_servers": [self.config.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.config.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.config.scopes);
        }
        if let Some(dpop) = self.config.dpop {
            metadata["dpop_signing_alg_values_supported"] = json!(jwt::ALGORITHMS);
            metadata["dpop_bound_access_tokens_required"] = json!(dpop.required);
        }
        metadata
    }

    /// Serves the metadata at its well-known path, and leaves all else to `inner`.
    pub fn publish(self: &Arc<Self>, inner: Handler) -> Handler {
        let server = self.clone();
        Handler::new(move |request: Request| {
            let is_metadata = request.uri().path() == server.metadata_url.path();
            let (document, inner) = (is_metadata.then(|| reply::document(&request, &server.metadata())), inner.clone());
            async move { if let Some(document) = document { Ok(document) } else { inner.call(request).await } }
        })
    }

    /// For an authorizer: denies a caller whose token neither holds nor implies all of `needed`.
    pub fn require(&self, caller: Option<&Identity>, needed: &Scopes) -> Result<(), Denial> {
        let is_enough = self.granted(caller.ok_or(Denial::Unauthenticated)?).covers(needed);
        is_enough.then_some(()).ok_or_else(|| Denial::InsufficientScope(needed.iter().map(str::to_owned).collect()))
    }

    /// Only the `Authorization` header is read: a token in the query string counts for nothing.
    async fn identify(&self, request: &Request) -> Result<Option<Identity>, Response> {
        let bound = credential(request.headers(), dpop::SCHEME).zip(self.proofs.as_ref());
        let (scheme, verified) = match (bound, credential(request.headers(), BEARER)) {
            _ if request.headers().get_all(AUTHORIZATION).iter().count() > 1 => {
                (BEARER, Err(Failure::new(INVALID_REQUEST, "there is more than one Authorization header")))
            }
            (Some((token, proofs)), _) => (dpop::SCHEME, self.verify_bound(token, proofs, request).await),
            (None, Some(token)) => (BEARER, self.verify_bearer(token).await),
            (None, None) if self.config.allow_anonymous => return Ok(None),
            (None, None) => return Err(self.ask_for_token()),
        };
        match verified {
            Ok(identity) if self.granted(&identity).covers(&self.config.scopes) => Ok(Some(identity)),
            Ok(_) => Err(self.refuse(scheme, &Failure::new(INSUFFICIENT_SCOPE, "the token lacks a scope"))),
            Err(failure) => Err(self.refuse(scheme, &failure)),
        }
    }

    /// Its challenge states no error, as RFC 6750 asks.
    fn ask_for_token(&self) -> Response {
        let mut response = Failure::new("unauthorized", "an access token is needed").response(StatusCode::UNAUTHORIZED);
        response.headers_mut().insert(WWW_AUTHENTICATE, self.offer("", &self.config.scopes));
        response
    }

    /// A challenge for each scheme that is accepted.
    fn offer(&self, error: &str, scopes: &Scopes) -> HeaderValue {
        let bearer = (!self.requires_dpop()).then_some(BEARER);
        let schemes = bearer.into_iter().chain(self.proofs.is_some().then_some(dpop::SCHEME));
        Challenge::header(schemes.map(|scheme| self.describe(Challenge::new(scheme).with("error", error), scopes)))
    }

    /// The scopes of the caller's token, and all that they imply.
    fn granted(&self, caller: &Identity) -> Scopes {
        let mut granted = Claims(caller.claims.clone()).scopes();
        let adds =
            |granted: &Scopes, (broad, narrow): &(String, Scopes)| granted.contains(broad) && !granted.covers(narrow);
        while let Some((_, narrow)) = self.config.implied_scopes.iter().find(|rule| adds(&granted, rule)) {
            granted = granted.union(narrow);
        }
        granted
    }

    async fn verify_bearer(&self, token: &str) -> Result<Identity, Failure> {
        let identity = self.verify(token).await.map_err(|error| Failure::of_token(INVALID_TOKEN, error))?;
        if self.requires_dpop() || identity.claims.contains_key("cnf") {
            return Err(Failure::new(INVALID_TOKEN, "the token needs a proof of possession"));
        }
        Ok(identity)
    }

    async fn verify_bound(&self, token: &str, proofs: &Proofs, request: &Request) -> Result<Identity, Failure> {
        let identity = self.verify(token).await.map_err(|error| Failure::of_token(INVALID_TOKEN, error))?;
        let url = on_origin(&self.url, request.uri().path());
        let thumbprint = proofs.check(request, &url, Some(token))?;
        if identity.claims.get("cnf").is_none_or(|binding| binding["jkt"] != thumbprint) {
            return Err(Failure::new(INVALID_TOKEN, "the token is not bound to the proof's key"));
        }
        Ok(identity)
    }

    async fn verify(&self, token: &str) -> Result<Identity, KeysError> {
        let token = Unverified::parse(token)?;
        // Many issuers leave access tokens untyped, but a token typed as something else is not one.
        if !token.has_type("at+jwt") && !token.has_type("JWT") {
            return Err(Invalid("the token is not an access token").into());
        }
        let claims = self.config.keys.verify(&self.config.issuer, &token).await?;
        claims.check(
            &self.config.issuer,
            |audience| parse_resource(audience).as_ref() == Some(&self.url),
            jwt::now(),
        )?;
        Ok(Identity { subject: claims.subject()?.to_owned(), claims: claims.0 })
    }

    fn refuse(&self, scheme: &str, failure: &Failure) -> Response {
        let mut response = failure.response(match failure.code {
            INVALID_REQUEST => StatusCode::BAD_REQUEST,
            INSUFFICIENT_SCOPE => StatusCode::FORBIDDEN,
            _ => StatusCode::UNAUTHORIZED,
        });
        if response.status().is_client_error() {
            let challenge = Challenge::new(if self.requires_dpop() { dpop::SCHEME } else { scheme });
            let challenge = challenge.with("error", failure.code).with("error_description", failure.description);
            response
                .headers_mut()
                .insert(WWW_AUTHENTICATE, Challenge::header([self.describe(challenge, &self.config.scopes)]));
        }
        response
    }

    fn describe(&self, challenge: Challenge, scopes: &Scopes) -> Challenge {
        let algorithms = if challenge.has_scheme(dpop::SCHEME) { jwt::ALGORITHMS.join(" ") } else { String::new() };
        challenge.with("resource_metadata", &self.metadata_url).with("scope", scopes).with("algs", algorithms)
    }

    fn requires_dpop(&self) -> bool {
        self.config.dpop.is_some_and(|dpop| dpop.required)
    }
}

impl Authenticator for Arc<ResourceServer> {
    fn authenticate<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Option<Identity>, Response>> {
        self.identify(request).boxed()
    }

    fn challenge(&self, denial: &Denial) -> Option<HeaderValue> {
        match denial {
            Denial::Unauthenticated => Some(self.offer("", &self.config.scopes)),
            // All that the operation takes is named at once, so that one more login is enough.
            Denial::InsufficientScope(needed) => {
                Some(self.offer(INSUFFICIENT_SCOPE, &self.config.scopes.union(&needed.iter().collect())))
            }
            Denial::Forbidden(_) => None,
        }
    }
}
