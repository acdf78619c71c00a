//! A small OAuth 2.1 authorization server that issues ES256 access tokens. Its state is in memory, and bounded.

mod assertions;
mod authorize;
mod bridge;
mod clients;
mod config;
mod registration;
mod token;

use std::sync::Arc;

use http::{Method, StatusCode};
use mcpassay_protocol::{
    http::{Handler, Request, Response, empty_response, has_media_type},
    oauth::{
        FORM, GrantType, Params, Scopes,
        jwt::{self, Claims, KeySet, Unverified},
        metadata::{on_origin, parse_resource, server_metadata_urls},
        pkce, random_id,
    },
};
use serde_json::{Value, json};
use url::Url;

pub use self::config::{
    AssertionKind, AuthorizationConfig, Client, ClientProof, Login, Publish, TrustedIssuer, Upstream,
};
use self::{authorize::Approved, bridge::Bridge, token::Refreshable};
use super::{
    ConfigError, Keys, ResourceConfig,
    expiring::Expiring,
    parse_issuer,
    proofs::Proofs,
    reply::{self, Failure},
};

/// The most clients, codes, refresh tokens and pending logins that are kept, of each.
const MAX_RECORDS: usize = 4096;
const MAX_USED_ASSERTIONS: usize = 1 << 16;
/// A longer query, form or registration is refused.
const MAX_REQUEST_BYTES: usize = 32 << 10;

pub struct AuthorizationServer {
    config: AuthorizationConfig,
    url: Url,
    metadata_paths: Vec<String>,
    /// Clients that registered themselves, and those read from their metadata documents.
    clients: Expiring<Arc<Client>>,
    codes: Expiring<Approved>,
    refreshable: Expiring<Refreshable>,
    used_assertions: Expiring<()>,
    proofs: Option<Proofs>,
    approver: Approver,
}

enum Approver {
    Subject(String),
    Bridge(Box<Bridge>),
}

/// Who may do what, where, and through which client.
#[derive(Clone)]
struct Access {
    subject: String,
    client_id: String,
    resource: String,
    scopes: Scopes,
}

impl AuthorizationServer {
    pub fn new(config: AuthorizationConfig) -> Result<Arc<Self>, ConfigError> {
        let url = parse_issuer(&config.issuer)?;
        let mut redirect_uris = config.clients.iter().flat_map(|client| &client.redirect_uris);
        if let Some(uri) = redirect_uris.find(|uri| registration::parse_redirect_uri(uri).is_none()) {
            return Err(ConfigError::RedirectUri(uri.clone()));
        }
        let locations = server_metadata_urls(&url);
        let path = |at: &Publish| locations[(*at as usize).min(locations.len() - 1)].path().to_owned();
        Ok(Arc::new(Self {
            metadata_paths: config.publish.iter().map(path).collect(),
            clients: Expiring::new(MAX_RECORDS),
            codes: Expiring::new(MAX_RECORDS),
            refreshable: Expiring::new(MAX_RECORDS),
            used_assertions: Expiring::new(MAX_USED_ASSERTIONS),
            proofs: config.dpop.map(Proofs::new),
            approver: match &config.login {
                Login::As(subject) => Approver::Subject(subject.clone()),
                Login::Bridge(upstream) => Approver::Bridge(Box::new(Bridge::new(upstream.clone())?)),
            },
            url,
            config,
        }))
    }

    pub fn issuer(&self) -> &str {
        &self.config.issuer
    }

    /// The keys that verify what this server signs.
    pub fn keys(&self) -> Keys {
        Keys::given(KeySet::from_jwks(&self.config.key.jwks()))
    }

    /// Settings for a resource server at `resource` that trusts this server.
    pub fn protect(&self, resource: &str) -> ResourceConfig {
        ResourceConfig { dpop: self.config.dpop, ..ResourceConfig::new(resource, self.issuer(), self.keys()) }
    }

    /// The claims of a valid access token, to be signed as they are or edited first.
    pub fn access_claims(&self, subject: &str, resource: &str, scopes: &Scopes) -> Value {
        let mut claims = self.claims(subject, resource, self.config.access_token_lifetime.as_secs());
        claims["client_id"] = json!(subject);
        if !scopes.is_empty() {
            claims["scope"] = json!(scopes.to_string());
        }
        claims
    }

    /// Signs any claims as an access token.
    pub fn sign(&self, claims: &Value) -> String {
        self.config.key.sign("at+jwt", claims)
    }

    /// The ID token that `client_id` would get when `subject` logs in.
    pub fn id_token(&self, subject: &str, client_id: &str, nonce: Option<&str>) -> String {
        let mut claims = self.claims(subject, client_id, self.config.access_token_lifetime.as_secs());
        if let Some(nonce) = nonce {
            claims["nonce"] = json!(nonce);
        }
        self.config.key.sign("JWT", &claims)
    }

    /// The claims of a token that this server signed, expired or not.
    pub fn inspect(&self, token: &str) -> Option<Claims> {
        Unverified::parse(token).ok()?.verify(&self.config.key.public().into()).ok()
    }

    /// The RFC 8414 document, which is a valid OpenID configuration too.
    pub fn metadata(&self) -> Value {
        let config = &self.config;
        let mut metadata = json!({
            "issuer": config.issuer,
            "authorization_endpoint": self.endpoint("authorize"),
            "token_endpoint": self.endpoint("token"),
            "jwks_uri": self.endpoint("jwks"),
            "response_types_supported": ["code"],
            "response_modes_supported": ["query"],
            "subject_types_supported": ["public"],
            "id_token_signing_alg_values_supported": [config.key.public().jwk()["alg"]],
            "grant_types_supported": Vec::from_iter(config.grants.iter().map(|grant| grant.name())),
            "token_endpoint_auth_methods_supported": Vec::from_iter(config.auth_methods.iter().map(|it| it.name())),
            "token_endpoint_auth_signing_alg_values_supported": jwt::ALGORITHMS,
            "code_challenge_methods_supported": [pkce::METHOD],
            "authorization_response_iss_parameter_supported": true,
        });
        for (offered, name, value) in [
            (!config.scopes.is_empty(), "scopes_supported", json!(config.scopes)),
            (config.registration, "registration_endpoint", json!(self.endpoint("register"))),
            (config.client_documents.is_some(), "client_id_metadata_document_supported", json!(true)),
            (config.dpop.is_some(), "dpop_signing_alg_values_supported", json!(jwt::ALGORITHMS)),
        ] {
            if offered {
                metadata[name] = value;
            }
        }
        metadata
    }

    /// Serves the metadata and the endpoints, and answers all else with 404.
    pub fn handler(self: &Arc<Self>) -> Handler {
        self.in_front_of(Handler::new(|_| async { Ok(empty_response(StatusCode::NOT_FOUND)) }))
    }

    /// Serves the metadata and the endpoints, and leaves all else to `inner`.
    pub fn in_front_of(self: &Arc<Self>, inner: Handler) -> Handler {
        let server = self.clone();
        Handler::new(move |request| {
            let (server, inner) = (server.clone(), inner.clone());
            async move {
                match server.route(&request).await {
                    Some(response) => Ok(response),
                    None => inner.call(request).await,
                }
            }
        })
    }

    async fn route(&self, request: &Request) -> Option<Response> {
        let path = request.uri().path();
        if self.metadata_paths.iter().any(|known| known == path) {
            return Some(reply::document(request, &self.metadata()));
        }
        Some(match (path.strip_prefix(self.url.path().trim_end_matches('/'))?, &self.approver) {
            ("/jwks", _) => reply::document(request, &self.config.key.jwks()),
            ("/authorize", _) => only(request, Method::GET, self.authorize(request)).await,
            ("/token", _) => reply::for_any_origin(only(request, Method::POST, self.token(request)).await),
            ("/register", _) if self.config.registration => {
                reply::for_any_origin(only(request, Method::POST, self.register(request)).await)
            }
            ("/consent", Approver::Bridge(bridge)) => only(request, Method::POST, bridge.consent(self, request)).await,
            ("/callback", Approver::Bridge(bridge)) => only(request, Method::GET, bridge.callback(self, request)).await,
            _ => return None,
        })
    }

    fn endpoint(&self, name: &str) -> Url {
        on_origin(&self.url, &format!("{}/{name}", self.url.path().trim_end_matches('/')))
    }

    fn claims(&self, subject: &str, audience: &str, lifetime_seconds: u64) -> Value {
        let (issued, id) = (jwt::now(), random_id());
        let expires = issued.saturating_add(lifetime_seconds);
        json!({ "iss": self.issuer(), "sub": subject, "aud": audience, "iat": issued, "exp": expires, "jti": id })
    }

    fn permits(&self, client: &Client, grant: GrantType) -> bool {
        self.config.grants.contains(&grant) && client.grants.contains(&grant)
    }

    /// The scopes to grant for a `scope` parameter.
    fn scopes(&self, requested: Option<&str>) -> Result<Scopes, Failure> {
        let scopes = requested.map_or_else(|| self.config.default_scopes.clone(), Scopes::parse);
        let known = self.config.scopes.is_empty() || self.config.scopes.covers(&scopes);
        known.then_some(scopes).ok_or(Failure::new("invalid_scope", "a scope is not in scopes_supported"))
    }

    /// The audience for a `resource` parameter (RFC 8707).
    fn audience(&self, requested: Option<&str>) -> Result<String, Failure> {
        let known = &self.config.resources;
        let audience = match requested {
            None => Some(known.first().map_or(self.issuer(), String::as_str)),
            Some(requested) if known.is_empty() => parse_resource(requested).map(|_| requested),
            Some(requested) => known.iter().map(String::as_str).find(|known| same_resource(known, requested)),
        };
        audience.map(str::to_owned).ok_or(Failure::new("invalid_target", "no token is issued for that resource"))
    }
}

/// Awaits `answer` if the request has the right method, and answers a failure with 400.
async fn only(request: &Request, method: Method, answer: impl Future<Output = Result<Response, Failure>>) -> Response {
    let query = request.uri().query().unwrap_or_default();
    match reply::other_method(request, &method) {
        Some(response) => response,
        None if query.len() + request.body().len() > MAX_REQUEST_BYTES => {
            Failure::new("invalid_request", "the request is longer than 32 KiB").response(StatusCode::BAD_REQUEST)
        }
        None => answer.await.unwrap_or_else(|failure| failure.response(StatusCode::BAD_REQUEST)),
    }
}

/// The query of a GET, or the form of a POST.
fn params(request: &Request) -> Result<Params, Failure> {
    let encoded = match *request.method() {
        Method::GET => request.uri().query().unwrap_or_default().as_bytes(),
        _ if has_media_type(request.headers(), FORM) => request.body(),
        _ => return Err(Failure::new("invalid_request", "the body must be application/x-www-form-urlencoded")),
    };
    Params::parse(encoded).or(Err(Failure::new("invalid_request", "a parameter is repeated")))
}

fn same_resource(one: &str, other: &str) -> bool {
    parse_resource(one).is_some_and(|one| Some(one) == parse_resource(other))
}

fn ensure(condition: bool, code: &'static str, otherwise: &'static str) -> Result<(), Failure> {
    if condition { Ok(()) } else { Err(Failure::new(code, otherwise)) }
}
