//! How a client gets its tokens.

use mcpassay_protocol::{
    http::Handler,
    oauth::{Scopes, Secret, jwt::SigningKey},
};
use url::Url;

use super::UserAgent;

#[derive(Clone, Debug)]
pub struct Config {
    pub grant: Grant,
    /// Used before any other way of getting a client id.
    pub client: Option<Preregistered>,
    /// The https URL of this client's metadata document, which is its id at servers that accept those.
    pub metadata_url: Option<String>,
    /// The name to register under.
    pub name: String,
    /// Asked for along with what the server calls for.
    pub scopes: Scopes,
    /// Whether to ask for `offline_access` where it is offered.
    pub offline_access: bool,
    /// Whether to use DPoP wherever it is offered, and not just where the resource calls for it.
    pub prefer_dpop: bool,
}

impl Config {
    pub fn new(grant: Grant) -> Self {
        Self {
            grant,
            client: None,
            metadata_url: None,
            name: "mcpassay".to_owned(),
            scopes: Scopes::default(),
            offline_access: true,
            prefer_dpop: false,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Grant {
    /// A user approves, through the code flow with PKCE.
    AuthorizationCode(UserAgent),
    /// A pre-registered client acts for itself.
    ClientCredentials,
    /// The user's identity provider approves, on the strength of an earlier single sign-on.
    Enterprise(Box<IdentityProvider>),
    /// A workload presents the JWT that its platform gave it.
    Workload(Secret),
}

/// A client id that was obtained out of band.
#[derive(Clone, Debug)]
pub struct Preregistered {
    pub id: String,
    pub credential: Credential,
    /// The only authorization server that may see the credential. `None` trusts the first one that the target names.
    pub issuer: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Credential {
    /// A public client.
    None,
    Secret(Secret),
    Key(SigningKey),
}

/// Where the user has already signed on.
#[derive(Clone, Debug)]
pub struct IdentityProvider {
    pub token_endpoint: Url,
    /// This client, as the provider knows it.
    pub client: Preregistered,
    pub id_token: Secret,
    /// The way to the provider, which may well be on a network that the target must not reach.
    pub http: Handler,
}
