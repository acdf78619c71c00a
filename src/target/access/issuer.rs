//! An authorization server whose key we hold, and which the server under test trusts.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use anyhow::Context;
use mcpassay_protocol::oauth::{Challenge, Scopes, metadata::canonical_resource};
use mcpassay_reference_client::oauth::Flow;
use mcpassay_reference_server::{
    listener::{Listener, Serving},
    oauth::{AuthorizationConfig, AuthorizationServer, Login},
};
use serde_json::Value;

pub const FIRST_SUBJECT: &str = "mcpassay-first";
pub const SECOND_SUBJECT: &str = "mcpassay-second";
pub(super) const LIFETIME: Duration = Duration::from_secs(3600);

pub struct Issuer {
    server: Arc<AuthorizationServer>,
    audience: Option<String>,
    terms: OnceLock<Terms>,
    serving: Option<Serving>,
}

/// What a good token says.
struct Terms {
    audience: String,
    scopes: Scopes,
}

impl Issuer {
    /// Publishes metadata and keys on a loopback port. It offers no grant, so nobody else gets a token from it.
    pub async fn serve(port: u16, audience: Option<String>) -> anyhow::Result<Self> {
        let listener = Listener::bind(port).await.with_context(|| format!("cannot listen on port {port}"))?;
        let server = AuthorizationServer::new(AuthorizationConfig {
            grants: Vec::new(),
            registration: false,
            access_token_lifetime: LIFETIME,
            ..AuthorizationConfig::new(listener.origin(), Login::As(FIRST_SUBJECT.to_owned()))
        })?;
        let serving = Some(listener.serve(server.handler()));
        Ok(Self { server, audience, terms: OnceLock::new(), serving })
    }

    /// An authorization server that is part of the target, as the reference's is.
    pub fn within_target(server: Arc<AuthorizationServer>, audience: String, scopes: Scopes) -> Self {
        Self { server, audience: None, terms: Terms { audience, scopes }.into(), serving: None }
    }

    pub(super) fn is_served(&self) -> bool {
        self.serving.is_some()
    }

    /// Whether `issuer` is the one that we serve, which is then not the target's to answer for.
    pub fn serves(&self, issuer: &str) -> bool {
        self.is_served() && issuer.trim_end_matches('/') == self.server.issuer()
    }

    /// Tells a server that we start whom to trust.
    pub fn environment(&self) -> [(String, String); 2] {
        let issuer = self.server.issuer();
        [("MCPASSAY_ISSUER".into(), issuer.into()), ("MCPASSAY_JWKS_URL".into(), format!("{issuer}/jwks"))]
    }

    /// Takes the audience and scopes that a client would ask for; if the metadata is unusable, the best guess.
    pub(super) async fn learn_terms(&self, flow: &Flow, extra: &Scopes) {
        if self.terms.get().is_some() {
            return;
        }
        let challenges = flow.challenges().await.ok().flatten().unwrap_or_default();
        let metadata = flow.resource_metadata(&challenges).await.ok().flatten();
        let challenged = challenges.iter().map(Challenge::scopes).find(|scopes| !scopes.is_empty());
        let (resource, listed) = metadata.map(|metadata| (metadata.resource, metadata.scopes_supported)).unzip();
        let audience = self.audience.clone().or(resource).unwrap_or_else(|| canonical_resource(flow.endpoint()));
        let scopes = challenged.or(listed.flatten()).unwrap_or_default().union(extra);
        self.terms.get_or_init(|| Terms { audience, scopes });
    }

    /// The claims of a good token, to be signed as they are or with one thing changed.
    pub fn claims(&self, subject: &str) -> Value {
        let (audience, scopes) = self.terms.get().map(|terms| (terms.audience.as_str(), terms.scopes.clone())).unzip();
        self.server.access_claims(subject, audience.unwrap_or_default(), &scopes.unwrap_or_default())
    }

    pub fn sign(&self, claims: &Value) -> String {
        let token = self.server.sign(claims);
        crate::secrets::add(&token);
        token
    }
}

impl std::fmt::Debug for Issuer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Issuer").field(&self.server.issuer()).finish()
    }
}
