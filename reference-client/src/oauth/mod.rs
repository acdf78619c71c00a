//! OAuth for a client.
//!
//! An [`Authorizer`] wraps a [`Handler`](mcpassay_protocol::http::Handler), and answers 401 and 403 by getting a token
//! and trying again. The steps that it takes are the methods of [`Flow`], which work alone too.

mod agent;
mod authorizer;
mod code;
mod config;
mod discovery;
mod flow;
mod registration;
mod token;

use http::StatusCode;
use mcpassay_protocol::oauth::boundary::Refusal;

pub use self::{
    agent::UserAgent,
    authorizer::Authorizer,
    code::Code,
    config::{Config, Credential, Grant, IdentityProvider, Preregistered},
    discovery::Discovery,
    flow::Flow,
    registration::Registration,
    token::Tokens,
};

/// Why no token was obtained. Text from a server is quoted, and holds no credential of ours.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("will not fetch {url}: {reason}")]
    Refused { url: String, reason: Refusal },
    #[error("cannot fetch {url}: {reason}")]
    Unreachable { url: String, reason: String },
    #[error("the answer from {url} is not usable: {reason}")]
    Malformed { url: String, reason: String },
    #[error("no OAuth metadata was found for {0:?}")]
    NoMetadata(String),
    #[error("the metadata is for the resource {0:?}, which is not this server")]
    OtherResource(String),
    #[error("the metadata of the issuer {expected:?} names the issuer {found:?}")]
    OtherIssuer { expected: String, found: String },
    #[error("the client is registered with {registered:?}, but the server now uses {current:?}")]
    IssuerChanged { registered: String, current: String },
    #[error("the authorization server does not offer {0}")]
    NotOffered(&'static str),
    #[error("the authorization response was discarded: {0}")]
    BadCallback(&'static str),
    #[error("the authorization server refused with {code:?}: {description:?}")]
    Denied { code: String, description: String },
    #[error("{url} answered HTTP {status}")]
    Status { url: String, status: StatusCode },
    #[error("the user did not log in: {0}")]
    UserAgent(std::io::Error),
}
