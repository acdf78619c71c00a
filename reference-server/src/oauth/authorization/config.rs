//! What an authorization server offers, and to whom.

use std::time::Duration;

use mcpassay_protocol::{
    http::Handler,
    oauth::{
        AuthMethod, GrantType, Scopes, Secret,
        jwt::{KeySet, SigningKey},
    },
};
use regex::Regex;

use crate::oauth::{Dpop, Keys};

#[derive(Clone, Debug)]
pub struct AuthorizationConfig {
    /// With or without a path. The endpoints are `/authorize`, `/token`, `/register` and `/jwks` below it.
    pub issuer: String,
    pub key: SigningKey,
    pub login: Login,
    /// Where the metadata is served.
    pub publish: Vec<Publish>,
    pub grants: Vec<GrantType>,
    pub auth_methods: Vec<AuthMethod>,
    /// The scopes that are advertised and can be granted. When it is empty, any can.
    pub scopes: Scopes,
    /// Granted when a request names no scope.
    pub default_scopes: Scopes,
    /// The resources that tokens can be had for, the first by default. When it is empty, any absolute URL.
    pub resources: Vec<String>,
    pub access_token_lifetime: Duration,
    /// Pre-registered clients.
    pub clients: Vec<Client>,
    /// Whether clients can register themselves (RFC 7591).
    pub registration: bool,
    /// Turns on client ID metadata documents, and fetches them. Anyone can name a URL for it to fetch, so on a real
    /// network it must refuse names that resolve to private addresses.
    pub client_documents: Option<Handler>,
    /// A client that is not pre-registered may use only redirect URIs that match one of these. Anchor them.
    pub redirect_allow_list: Vec<Regex>,
    /// Whose assertions the JWT bearer grant accepts.
    pub trusted_issuers: Vec<TrustedIssuer>,
    pub dpop: Option<Dpop>,
}

impl AuthorizationConfig {
    /// The code flow and refresh, for clients that register themselves with a loopback redirect URI.
    pub fn new(issuer: impl Into<String>, login: Login) -> Self {
        let loopback = Regex::new(r"^http://(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?(/|$)").expect("a valid pattern");
        Self {
            issuer: issuer.into(),
            key: SigningKey::generate(),
            login,
            publish: vec![Publish::OAuth, Publish::OpenIdInserted, Publish::OpenIdAppended],
            grants: vec![GrantType::AuthorizationCode, GrantType::RefreshToken],
            auth_methods: AuthMethod::ALL.to_vec(),
            scopes: Scopes::default(),
            default_scopes: Scopes::default(),
            resources: Vec::new(),
            access_token_lifetime: Duration::from_secs(3600),
            clients: Vec::new(),
            registration: true,
            client_documents: None,
            redirect_allow_list: vec![loopback],
            trusted_issuers: Vec::new(),
            dpop: None,
        }
    }
}

/// How the user of the code flow is identified.
#[derive(Clone, Debug)]
pub enum Login {
    /// Every valid request is approved at once, with no page, as this subject. For tests and demonstrations.
    As(String),
    /// The user consents to the client, then logs in at an OpenID provider.
    Bridge(Upstream),
}

/// An OpenID provider at which this server is one pre-registered client, redirected to `ISSUER/callback`.
#[derive(Clone, Debug)]
pub struct Upstream {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<Secret>,
    pub http: Handler,
}

/// A well-known location of the metadata. The two OpenID ones are the same for an issuer without a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publish {
    /// `/.well-known/oauth-authorization-server/PATH`
    OAuth,
    /// `/.well-known/openid-configuration/PATH`
    OpenIdInserted,
    /// `/PATH/.well-known/openid-configuration`
    OpenIdAppended,
}

#[derive(Clone, Debug)]
pub struct Client {
    pub id: String,
    /// Shown on the consent page.
    pub name: String,
    pub proof: ClientProof,
    pub redirect_uris: Vec<String>,
    pub grants: Vec<GrantType>,
    /// Its id at the servers that our identity assertions are for, if that is not `id`.
    pub downstream_id: Option<String>,
}

impl Client {
    pub fn new(id: &str, proof: ClientProof, grants: &[GrantType]) -> Self {
        let (id, name) = (id.to_owned(), id.to_owned());
        Self { id, name, proof, redirect_uris: Vec::new(), grants: grants.to_vec(), downstream_id: None }
    }
}

/// What a client authenticates with.
#[derive(Clone, Debug)]
pub enum ClientProof {
    /// Nothing: a public client.
    None,
    Secret(Secret),
    Keys(KeySet),
}

#[derive(Clone, Debug)]
pub struct TrustedIssuer {
    pub issuer: String,
    pub keys: Keys,
    pub kind: AssertionKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssertionKind {
    /// An enterprise identity provider's grant (ID-JAG) for one user, client and resource.
    Enterprise,
    /// A platform's statement of which workload is calling. It needs no registered client.
    Workload,
}
