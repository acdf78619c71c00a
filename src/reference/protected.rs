//! The reference gateway behind OAuth, with all the access that its checks can use.

use std::{io, sync::LazyLock};

use mcpassay_protocol::{
    http::Handler,
    oauth::{GrantType, Scopes, jwt::SigningKey},
};
use mcpassay_reference_client::{network, oauth::UserAgent};
use mcpassay_reference_server::{
    Builder,
    oauth::{
        self, AuthorizationConfig, ClientProof,
        demo::{Protected, READ_SCOPE},
    },
};

use crate::target::{Access, Client, Issuer};

/// The public client with which the code flow is checked.
const CLIENT_ID: &str = "mcpassay";

/// Made anew by each process. Faults sign with it too, to have the gateway accept what it should refuse.
pub static KEY: LazyLock<SigningKey> = LazyLock::new(SigningKey::generate);

/// `gateway` at `ORIGIN/mcp`, with its authorization server at `ORIGIN/auth`.
pub fn protect(gateway: Builder, origin: &str) -> anyhow::Result<Protected> {
    let mut settings =
        AuthorizationConfig { key: KEY.clone(), client_documents: Some(public_web()), ..oauth::demo::settings(origin) };
    let client =
        oauth::Client::new(CLIENT_ID, ClientProof::None, &[GrantType::AuthorizationCode, GrantType::RefreshToken]);
    let redirect_uris = vec![UserAgent::unattended().redirect_uri().to_string()];
    settings.clients.push(oauth::Client { redirect_uris, ..client });
    Ok(Protected::new(gateway, origin, settings)?)
}

pub(super) fn access(protected: &Protected, origin: &str) -> Access {
    let (server, scopes) = (protected.authorization.clone(), Scopes::parse(READ_SCOPE));
    let client = Client {
        issuer: server.issuer().to_owned(),
        id: CLIENT_ID.to_owned(),
        secret: None,
        posts_secret: false,
        redirect_uri: UserAgent::unattended().redirect_uri().clone(),
        scopes: scopes.clone(),
        is_headless: true,
    };
    Access {
        client: client.into(),
        ..Access::minted_by(Issuer::within_target(server, format!("{origin}/mcp"), scopes))
    }
}

/// Set up at its first use, as reading the system's roots takes longer than a run.
fn public_web() -> Handler {
    static WEB: LazyLock<reqwest::Result<Handler>> =
        LazyLock::new(|| network::guarded(network::client_builder(), None));
    Handler::new(|request| async { WEB.as_ref().map_err(io::Error::other)?.call(request).await })
}
