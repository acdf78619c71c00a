//! The metadata of protected resources (RFC 9728) and authorization servers (RFC 8414), and where it is published.

use serde::Deserialize;
use url::Url;

use super::{AuthMethod, Scopes};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const AUTHORIZATION_SERVER: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";

/// What a client reads of a protected resource's metadata.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ResourceMetadata {
    pub resource: String,
    pub authorization_servers: Vec<String>,
    pub scopes_supported: Option<Scopes>,
    pub dpop_bound_access_tokens_required: Option<bool>,
}

/// What a client reads of an authorization server's metadata.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct ServerMetadata {
    pub issuer: String,
    pub token_endpoint: Url,
    pub authorization_endpoint: Option<Url>,
    pub registration_endpoint: Option<Url>,
    pub jwks_uri: Option<Url>,
    pub scopes_supported: Option<Scopes>,
    pub grant_types_supported: Option<Vec<String>>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub code_challenge_methods_supported: Option<Vec<String>>,
    pub dpop_signing_alg_values_supported: Option<Vec<String>>,
    pub client_id_metadata_document_supported: Option<bool>,
    pub authorization_response_iss_parameter_supported: Option<bool>,
}

impl ServerMetadata {
    /// A server that lists no method takes `client_secret_basic`.
    pub fn accepts(&self, method: AuthMethod) -> bool {
        match &self.token_endpoint_auth_methods_supported {
            Some(names) => names.iter().any(|name| name == method.name()),
            None => method == AuthMethod::SecretBasic,
        }
    }

    pub fn supports_pkce(&self) -> bool {
        self.code_challenge_methods_supported.iter().flatten().any(|method| method == super::pkce::METHOD)
    }

    /// Whether `iss` in an authorization response, or its absence, is right for this server (RFC 9207).
    pub fn sent(&self, iss: Option<&str>) -> bool {
        iss.map_or(self.authorization_response_iss_parameter_supported != Some(true), |iss| iss == self.issuer)
    }
}

/// Where the metadata of the MCP endpoint may be when no challenge names it, in the order to try.
pub fn resource_metadata_urls(endpoint: &Url) -> Vec<Url> {
    let path = endpoint.path();
    // RFC 9728 keeps the final slash of a longer path. Many servers drop it, so both forms are tried.
    let paths = [if path == "/" { "" } else { path }, path.trim_end_matches('/'), ""];
    distinct(endpoint, paths.map(|path| format!("{RESOURCE}{path}")))
}

/// Where the metadata of `issuer` may be, in the order to try: RFC 8414 first, then OpenID Connect Discovery.
pub fn server_metadata_urls(issuer: &Url) -> Vec<Url> {
    let path = issuer.path().trim_end_matches('/');
    distinct(issuer, [format!("{AUTHORIZATION_SERVER}{path}"), format!("{OPENID}{path}"), format!("{path}{OPENID}")])
}

fn distinct(base: &Url, paths: [String; 3]) -> Vec<Url> {
    let mut urls = paths.map(|path| on_origin(base, &path)).to_vec();
    urls.dedup();
    urls
}

/// The URL of `path` on the origin of `base`, with nothing else of `base` in it.
pub fn on_origin(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    // These fail only for a URL that cannot have credentials.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

/// The `resource` parameter for an endpoint that has no metadata to state one.
pub fn canonical_resource(endpoint: &Url) -> String {
    let path = Some(endpoint.path()).filter(|path| *path != "/").unwrap_or_default();
    format!("{}{path}", endpoint.origin().ascii_serialization())
}

/// Reads a resource identifier: an absolute URL without a fragment (RFC 8707).
pub fn parse_resource(text: &str) -> Option<Url> {
    Url::parse(text).ok().filter(|url| url.fragment().is_none())
}

/// How a resource identifier relates to an MCP endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResourceMatch {
    /// The same URL, but for the case of scheme and host, a default port, or a query that only the endpoint has.
    Exact,
    /// The endpoint's origin or a path above it, or its path with a final slash added or dropped.
    Enclosing,
    /// Something else: a token for it must not be requested on this endpoint's word.
    Unrelated,
}

impl ResourceMatch {
    pub fn of(resource: &str, endpoint: &Url) -> Self {
        let related = |url: &Url| url.origin() == endpoint.origin() && [None, endpoint.query()].contains(&url.query());
        let Some(resource) = parse_resource(resource).filter(related) else { return Self::Unrelated };
        match endpoint.path().strip_prefix(resource.path().trim_end_matches('/')) {
            _ if resource.path() == endpoint.path() => Self::Exact,
            Some(rest) if rest.is_empty() || rest.starts_with('/') => Self::Enclosing,
            _ => Self::Unrelated,
        }
    }
}
