//! Clients that introduce themselves: by registering (RFC 7591), or by a client ID metadata document.

use std::{sync::Arc, time::Duration};

use http::{HeaderMap, StatusCode};
use mcpassay_protocol::{
    http::{Handler, Request, Response, header},
    oauth::{
        AuthMethod, GrantType, Secret,
        boundary::{Boundary, is_secure},
        jwt::{self, KeySet},
        random_id,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{AuthorizationServer, Client, ClientProof, clients::INVALID_CLIENT, ensure};
use crate::oauth::{
    fetch,
    reply::{self, Failure},
};

const INVALID_METADATA: &str = "invalid_client_metadata";
const REGISTRATION_LIFETIME: Duration = Duration::from_secs(90 * 24 * 3600);
const MAX_DOCUMENT_CACHE_SECONDS: u64 = 3600;

#[derive(Deserialize)]
struct ClientMetadata {
    client_id: Option<String>,
    client_name: Option<String>,
    #[serde(default)]
    redirect_uris: Vec<String>,
    grant_types: Option<Vec<String>>,
    token_endpoint_auth_method: Option<String>,
    jwks: Option<Value>,
    jwks_uri: Option<Url>,
}

impl AuthorizationServer {
    pub(super) async fn register(&self, request: &Request) -> Result<Response, Failure> {
        let metadata = serde_json::from_slice(request.body()).ok().and_then(ClientMetadata::read);
        let metadata = metadata.ok_or(Failure::new(INVALID_METADATA, "the body is not client metadata in JSON"))?;
        let method = self.method_to_register(&metadata)?;
        let proof = match method {
            AuthMethod::None => ClientProof::None,
            AuthMethod::SecretBasic | AuthMethod::SecretPost => ClientProof::Secret(Secret::random()),
            AuthMethod::PrivateKeyJwt => key_proof(metadata.jwks.as_ref())?,
        };
        let jwks = metadata.jwks.clone().filter(|_| method == AuthMethod::PrivateKeyJwt);
        let client = self.admit(random_id(), proof, metadata)?;
        let mut answer = json!({
            "client_id": client.id,
            "client_id_issued_at": jwt::now(),
            "client_name": client.name,
            "redirect_uris": client.redirect_uris,
            "grant_types": Vec::from_iter(client.grants.iter().map(|grant| grant.name())),
            "response_types": ["code"],
            "token_endpoint_auth_method": method.name(),
        });
        if let Some(jwks) = jwks {
            answer["jwks"] = jwks;
        }
        if let ClientProof::Secret(secret) = &client.proof {
            answer["client_secret"] = json!(secret.expose());
            answer["client_secret_expires_at"] = json!(jwt::now() + REGISTRATION_LIFETIME.as_secs());
        }
        self.clients.insert(&client.id, client.clone(), REGISTRATION_LIFETIME);
        Ok(reply::private(StatusCode::CREATED, &answer))
    }

    /// The client whose id is the URL of its own metadata.
    pub(super) async fn read_client_document(&self, http: &Handler, id: &str) -> Result<Arc<Client>, Failure> {
        // Equal to its parsed form means no dot segments, and no spelling that hides where it leads.
        let url = Url::parse(id).ok().filter(|url| url.as_str() == id && url.path() != "/" && url.fragment().is_none());
        let url = url.ok_or(Failure::new(INVALID_CLIENT, "client_id must be a normalized https URL with a path"))?;
        let (headers, document) = fetch_public(http, &url).await?;
        let metadata = ClientMetadata::read(document)
            .filter(|metadata| metadata.client_id.as_deref() == Some(id) && metadata.client_name.is_some())
            .ok_or(Failure::new(
                INVALID_CLIENT,
                "the client's document needs a client_name, and its URL as client_id",
            ))?;
        let proof =
            match metadata.token_endpoint_auth_method.as_deref().map_or(Some(AuthMethod::None), AuthMethod::named) {
                Some(AuthMethod::None) => ClientProof::None,
                Some(AuthMethod::PrivateKeyJwt) => match &metadata.jwks_uri {
                    Some(url) => key_proof(Some(&fetch_public(http, url).await?.1))?,
                    None => key_proof(metadata.jwks.as_ref())?,
                },
                _ => return Err(Failure::new(INVALID_CLIENT, "a client with a public document cannot share a secret")),
            };
        let client = self.admit(id.to_owned(), proof, metadata)?;
        if let Some(lifetime) = cache_lifetime(&headers) {
            self.clients.insert(id, client.clone(), lifetime);
        }
        Ok(client)
    }

    /// The method asked for if it is offered, and otherwise one that is, as RFC 7591 allows.
    fn method_to_register(&self, metadata: &ClientMetadata) -> Result<AuthMethod, Failure> {
        let asked =
            metadata.token_endpoint_auth_method.as_deref().map_or(Some(AuthMethod::SecretBasic), AuthMethod::named);
        let mut candidates =
            asked.into_iter().chain([AuthMethod::SecretBasic, AuthMethod::SecretPost, AuthMethod::None]);
        let method = candidates.find(|method| self.config.auth_methods.contains(method));
        method.ok_or(Failure::new(INVALID_METADATA, "token_endpoint_auth_method is not offered"))
    }

    /// A stranger gets the code flow at most, so that every token of its has a user's approval.
    fn admit(&self, id: String, proof: ClientProof, metadata: ClientMetadata) -> Result<Arc<Client>, Failure> {
        let ClientMetadata { client_name, redirect_uris, grant_types, .. } = metadata;
        let is_listed = |uri: &str| self.config.redirect_allow_list.iter().any(|pattern| pattern.is_match(uri));
        let all_allowed = redirect_uris.iter().all(|uri| parse_redirect_uri(uri).is_some() && is_listed(uri));
        ensure(!redirect_uris.is_empty(), "invalid_redirect_uri", "redirect_uris is needed")?;
        ensure(all_allowed, "invalid_redirect_uri", "a redirect URI is not on this server's allow-list")?;
        let wants_refresh = grant_types.iter().flatten().any(|name| name == GrantType::RefreshToken.name());
        let grants =
            std::iter::once(GrantType::AuthorizationCode).chain(wants_refresh.then_some(GrantType::RefreshToken));
        let name = client_name.unwrap_or_else(|| "An unnamed client".to_owned());
        Ok(Arc::new(Client { id, name, proof, redirect_uris, grants: grants.collect(), downstream_id: None }))
    }
}

impl ClientMetadata {
    fn read(document: Value) -> Option<Self> {
        document.is_object().then(|| serde_json::from_value(document).ok())?
    }
}

/// Reads a redirect URI that MCP allows: https or loopback, without a fragment.
pub(super) fn parse_redirect_uri(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| is_secure(url) && url.fragment().is_none())
}

fn key_proof(jwks: Option<&Value>) -> Result<ClientProof, Failure> {
    let keys = jwks.map(KeySet::from_jwks).filter(|keys| !keys.is_empty());
    keys.map(ClientProof::Keys).ok_or(Failure::new(INVALID_METADATA, "private_key_jwt needs a public key in jwks"))
}

async fn fetch_public(http: &Handler, url: &Url) -> Result<(HeaderMap, Value), Failure> {
    ensure(Boundary::PUBLIC.check(url).is_ok(), INVALID_CLIENT, "a client's documents must be at public https URLs")?;
    fetch::get(http, url).await.or(Err(Failure::new(INVALID_CLIENT, "a document of the client cannot be fetched")))
}

fn cache_lifetime(headers: &HeaderMap) -> Option<Duration> {
    let directives = header(headers, "cache-control")?.to_ascii_lowercase();
    let seconds: u64 = directives.split(',').find_map(|it| it.trim().strip_prefix("max-age=")?.parse().ok())?;
    let reusable = !directives.contains("no-store") && !directives.contains("no-cache");
    reusable.then(|| Duration::from_secs(seconds.min(MAX_DOCUMENT_CACHE_SECONDS)))
}
