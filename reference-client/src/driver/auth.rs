//! The OAuth settings for the official suite's `auth/` scenarios.

use mcpassay_protocol::{
    http::Handler,
    oauth::{Secret, jwt::SigningKey},
};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::ScenarioError;
use crate::oauth::{Config, Credential, Grant, IdentityProvider, Preregistered, UserAgent};

/// The suite expects this very URL, but passes it in no variable.
const METADATA_URL: &str = "https://conformance-test.local/client-metadata.json";

/// What a scenario logs in with.
#[derive(Clone, Debug)]
pub(super) struct Credentials {
    grant: Grant,
    client: Option<Preregistered>,
    /// Takes the place of `grant`.
    sign_on: Option<SignOn>,
}

/// The keys of `MCP_CONFORMANCE_CONTEXT` that concern OAuth.
#[derive(Default, Deserialize)]
struct Context {
    client_id: Option<String>,
    client_secret: Option<Secret>,
    issuer: Option<String>,
    valid_jwt: Option<Secret>,
    #[serde(flatten)]
    key: Option<Key>,
    #[serde(flatten)]
    sign_on: Option<SignOn>,
}

#[derive(Deserialize)]
struct Key {
    private_key_pem: Secret,
    signing_algorithm: String,
}

#[derive(Clone, Debug, Deserialize)]
struct SignOn {
    idp_client_id: String,
    idp_id_token: Secret,
    idp_issuer: Option<String>,
    idp_token_endpoint: Url,
}

impl Credentials {
    /// `name` is the part after `auth/`.
    pub fn read(name: &str, context: &Value) -> Result<Self, ScenarioError> {
        let context = Option::<Context>::deserialize(context)?.unwrap_or_default();
        let credential = match (context.key, context.client_secret) {
            (Some(key), _) => {
                Credential::Key(SigningKey::from_pem(key.private_key_pem.expose(), &key.signing_algorithm)?)
            }
            (None, secret) => secret.map_or(Credential::None, Credential::Secret),
        };
        let grant = match context.valid_jwt {
            Some(assertion) => Grant::Workload(assertion),
            None if name.starts_with("client-credentials") => Grant::ClientCredentials,
            None => Grant::AuthorizationCode(UserAgent::unattended()),
        };
        let client = context.client_id.map(|id| Preregistered { id, credential, issuer: context.issuer });
        Ok(Self { grant, client, sign_on: context.sign_on })
    }

    /// `http` leads to the identity provider, if the scenario has one.
    pub fn config(&self, http: &Handler) -> Config {
        let Self { grant, client, sign_on } = self.clone();
        let grant = sign_on.map_or(grant, |sign_on| Grant::Enterprise(Box::new(sign_on.provider(http))));
        Config { client, metadata_url: Some(METADATA_URL.to_owned()), prefer_dpop: true, ..Config::new(grant) }
    }
}

impl SignOn {
    fn provider(self, http: &Handler) -> IdentityProvider {
        IdentityProvider {
            token_endpoint: self.idp_token_endpoint,
            client: Preregistered { id: self.idp_client_id, credential: Credential::None, issuer: self.idp_issuer },
            id_token: self.idp_id_token,
            http: http.clone(),
        }
    }
}
