//! Getting a client id: a pre-registered one, a metadata document's URL, or a new registration, in that order.

use mcpassay_protocol::{
    http::JSON,
    oauth::{
        AuthMethod, GrantType, Secret,
        boundary::Zone,
        jwt::{self, SigningKey},
        metadata::ServerMetadata,
        request,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{Config, Credential, Discovery, Error, Flow, Grant, Preregistered};

/// This client as one authorization server knows it.
#[derive(Clone, Debug)]
pub struct Registration {
    pub issuer: String,
    pub id: String,
    pub credential: Credential,
    /// Whether a secret goes in the form, and not in the `Authorization` header.
    pub posts_secret: bool,
    /// The key that its tokens are to be bound to.
    pub dpop_key: Option<SigningKey>,
    /// When the secret lapses, in seconds since the Unix epoch.
    pub expires_at: Option<u64>,
}

#[derive(Deserialize)]
struct Registered {
    client_id: String,
    client_secret: Option<Secret>,
    client_secret_expires_at: Option<u64>,
    token_endpoint_auth_method: Option<String>,
}

impl Flow {
    /// Only the last of the three ways sends anything.
    pub async fn register(&self, discovery: &Discovery, config: &Config) -> Result<Registration, Error> {
        let server = &discovery.server;
        let document =
            config.metadata_url.as_ref().filter(|_| server.client_id_metadata_document_supported == Some(true));
        let registration = match (&config.client, document, &config.grant) {
            (Some(client), ..) => preregistered(client, server)?,
            (None, _, Grant::ClientCredentials) => {
                return Err(Error::NotOffered("tokens without a pre-registered client"));
            }
            (None, _, Grant::Workload(_)) => Registration::new(server, "", Credential::None),
            (None, Some(url), _) => Registration::new(server, url, Credential::None),
            (None, None, _) => self.register_dynamically(server, config).await?,
        };
        let offers_dpop = server.dpop_signing_alg_values_supported.iter().flatten().any(|name| name == "ES256");
        let uses_dpop = discovery.requires_dpop || (config.prefer_dpop && offers_dpop);
        Ok(Registration { dpop_key: uses_dpop.then(SigningKey::generate), ..registration })
    }

    async fn register_dynamically(&self, server: &ServerMetadata, config: &Config) -> Result<Registration, Error> {
        let endpoint = server.registration_endpoint.as_ref();
        let endpoint = endpoint.ok_or(Error::NotOffered("registration, so a pre-registered client id is needed"))?;
        let methods = [AuthMethod::None, AuthMethod::SecretBasic, AuthMethod::SecretPost];
        let asked = methods.into_iter().find(|method| server.accepts(*method)).unwrap_or(AuthMethod::None);
        let metadata = client_metadata(config, server, asked).to_string();
        let answer = self.send(endpoint, |url| request::post(url, JSON, metadata)).await?;
        let registered: Registered = answer.outcome("a client registration", &[])?;
        // The server has the last word on the method, but some hand out a secret without saying how to send it.
        let stated = registered.token_endpoint_auth_method.as_deref().and_then(AuthMethod::named);
        let secret = registered
            .client_secret
            .filter(|_| stated.unwrap_or(asked) != AuthMethod::None || !server.accepts(AuthMethod::None));
        let registration =
            Registration::new(server, &registered.client_id, secret.map_or(Credential::None, Credential::Secret));
        Ok(Registration {
            posts_secret: stated.map_or(registration.posts_secret, |method| method == AuthMethod::SecretPost),
            expires_at: registered.client_secret_expires_at.filter(|time| *time != 0),
            ..registration
        })
    }
}

impl Registration {
    fn new(server: &ServerMetadata, id: &str, credential: Credential) -> Self {
        let posts_secret = !server.accepts(AuthMethod::SecretBasic) && server.accepts(AuthMethod::SecretPost);
        Self { posts_secret, ..Self::at(&server.issuer, id, credential) }
    }

    pub(super) fn at(issuer: &str, id: &str, credential: Credential) -> Self {
        let (issuer, id) = (issuer.to_owned(), id.to_owned());
        Self { issuer, id, credential, posts_secret: false, dpop_key: None, expires_at: None }
    }

    /// Whether it can be used with what was just discovered.
    pub(super) fn suits(&self, discovery: &Discovery) -> bool {
        self.issuer == discovery.server.issuer
            && self.expires_at.is_none_or(|time| jwt::now() < time)
            && (self.dpop_key.is_some() || !discovery.requires_dpop)
    }
}

/// No authorization server may see what another one issued.
pub(super) fn check_issuer(registered: &str, server: &ServerMetadata) -> Result<(), Error> {
    if registered == server.issuer {
        Ok(())
    } else {
        Err(Error::IssuerChanged { registered: registered.to_owned(), current: server.issuer.clone() })
    }
}

fn preregistered(client: &Preregistered, server: &ServerMetadata) -> Result<Registration, Error> {
    check_issuer(client.issuer.as_ref().unwrap_or(&server.issuer), server)?;
    Ok(Registration::new(server, &client.id, client.credential.clone()))
}

fn client_metadata(config: &Config, server: &ServerMetadata, method: AuthMethod) -> Value {
    let mut metadata = json!({
        "client_name": config.name,
        "application_type": "native",
        "grant_types": [GrantType::JwtBearer.name()],
        // Left out, they would be `code`, which needs the grant of that name (RFC 7591, section 2.1).
        "response_types": [],
        "token_endpoint_auth_method": method.name(),
    });
    if let Grant::AuthorizationCode(agent) = &config.grant {
        let [code, refresh] = [GrantType::AuthorizationCode, GrantType::RefreshToken].map(GrantType::name);
        let can_refresh =
            server.grant_types_supported.as_ref().is_none_or(|names| names.iter().any(|it| it == refresh));
        metadata["grant_types"] = if can_refresh { json!([code, refresh]) } else { json!([code]) };
        metadata["response_types"] = json!(["code"]);
        metadata["redirect_uris"] = json!([agent.redirect_uri()]);
        if is_web(agent.redirect_uri()) {
            metadata["application_type"] = json!("web");
        }
    }
    metadata
}

fn is_web(redirect_uri: &Url) -> bool {
    redirect_uri.scheme() == "https" && Zone::of_literal(redirect_uri) != Some(Zone::Loopback)
}
