//! OAuth for a gateway: a [`ResourceServer`] that checks tokens, and an [`AuthorizationServer`] that issues them.
//!
//! Neither opens a connection. What they fetch goes through a [`Handler`](mcpassay_protocol::http::Handler) that
//! their owner supplies.

mod authorization;
pub mod demo;
mod expiring;
mod fetch;
mod keys;
mod proofs;
mod reply;
mod resource;

pub use self::{
    authorization::{
        AssertionKind, AuthorizationConfig, AuthorizationServer, Client, ClientProof, Login, Publish, TrustedIssuer,
        Upstream,
    },
    keys::Keys,
    proofs::Dpop,
    resource::{ResourceConfig, ResourceServer},
};

/// A setting that cannot work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    #[error("the issuer {0:?} must be an https or loopback URL without credentials, query or fragment")]
    Issuer(String),
    #[error("the resource {0:?} must be an http or https URL without a fragment")]
    Resource(String),
    #[error("the redirect URI {0:?} must be an https or loopback URL without a fragment")]
    RedirectUri(String),
}

fn parse_issuer(issuer: &str) -> Result<url::Url, ConfigError> {
    use mcpassay_protocol::oauth::{boundary::is_secure, metadata::on_origin};
    let url = url::Url::parse(issuer).ok().filter(|url| is_secure(url) && *url == on_origin(url, url.path()));
    url.ok_or_else(|| ConfigError::Issuer(issuer.to_owned()))
}
