//! Who we are to a protected server: up to two identities, and perhaps an issuer of our own that it trusts.

mod identity;
mod issuer;

use std::sync::OnceLock;

pub use identity::{Client, Identity};
use issuer::SECOND_SUBJECT;
pub use issuer::{FIRST_SUBJECT, Issuer};
use mcpassay_protocol::oauth::Scopes;

#[derive(Debug, Default)]
pub struct Access {
    /// Its token goes with every request.
    pub first: Option<Identity>,
    /// Used only to see that one user cannot reach what belongs to another.
    pub second: Option<Identity>,
    pub issuer: Option<Issuer>,
    /// Asked for along with what the server calls for.
    pub scopes: Scopes,
    /// Set once the first identity has been through the code flow.
    pub client: OnceLock<Client>,
}

impl Access {
    /// Both identities are minted by `issuer`.
    pub fn minted_by(issuer: Issuer) -> Self {
        let (first, second) = (Identity::minted(FIRST_SUBJECT), Identity::minted(SECOND_SUBJECT));
        Self { first: Some(first), second: Some(second), issuer: Some(issuer), ..Self::default() }
    }

    /// Whether the user's options say that the server uses OAuth, whatever it publishes.
    pub fn presumes_oauth(&self) -> bool {
        self.issuer.as_ref().is_some_and(Issuer::is_served) || self.first.as_ref().is_some_and(Identity::logs_in)
    }
}
