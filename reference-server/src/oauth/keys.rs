//! The signing keys of an issuer that we trust.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{
    http::Handler,
    oauth::{
        boundary::is_secure,
        jwt::{Claims, Invalid, KeySet, Unverified},
    },
};
use tokio::{sync::Mutex, time::Instant};

use super::fetch;

const MAX_AGE: Duration = Duration::from_secs(3600);
/// Tokens with made-up keys cause no more than one fetch in this time.
const MIN_AGE: Duration = Duration::from_secs(10);

/// An issuer's keys, given or fetched.
#[derive(Clone, Debug)]
pub struct Keys(Source);

#[derive(Clone, Debug)]
enum Source {
    Given(KeySet),
    Fetched { http: Handler, cache: Arc<Mutex<Cache>> },
}

#[derive(Debug, Default)]
struct Cache {
    keys: Option<(Instant, Arc<KeySet>)>,
    tried: Option<Instant>,
}

#[derive(Debug)]
pub(super) enum KeysError {
    Invalid(Invalid),
    /// The token may well be good, but the issuer's keys cannot be had.
    Unavailable,
}

impl From<Invalid> for KeysError {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

impl Keys {
    pub fn given(keys: KeySet) -> Self {
        Self(Source::Given(keys))
    }

    /// The keys at the `jwks_uri` of the issuer's metadata, fetched again after an hour or when a token shows a new one.
    pub fn fetched(http: Handler) -> Self {
        Self(Source::Fetched { http, cache: Arc::default() })
    }

    pub(super) async fn verify(&self, issuer: &str, token: &Unverified<'_>) -> Result<Claims, KeysError> {
        let (http, cache) = match &self.0 {
            Source::Given(keys) => return Ok(token.verify(keys)?),
            Source::Fetched { http, cache } => (http, cache),
        };
        let known = cache.lock().await.current();
        if let Some(claims) = known.and_then(|keys| token.verify(&keys).ok()) {
            return Ok(claims);
        }
        let keys = cache.lock().await.renew(http, issuer).await.ok_or(KeysError::Unavailable)?;
        Ok(token.verify(&keys)?)
    }
}

impl Cache {
    fn current(&self) -> Option<Arc<KeySet>> {
        self.keys.as_ref().filter(|(fetched, _)| fetched.elapsed() < MAX_AGE).map(|(_, keys)| keys.clone())
    }

    async fn renew(&mut self, http: &Handler, issuer: &str) -> Option<Arc<KeySet>> {
        if self.tried.is_none_or(|tried| tried.elapsed() >= MIN_AGE) {
            if let Some(keys) = published_keys(http, issuer).await {
                self.keys = Some((Instant::now(), Arc::new(keys)));
            }
            self.tried = Some(Instant::now());
        }
        self.current()
    }
}

async fn published_keys(http: &Handler, issuer: &str) -> Option<KeySet> {
    let url = fetch::server_metadata(http, issuer).await?.jwks_uri.filter(is_secure)?;
    Some(KeySet::from_jwks(&fetch::get(http, &url).await.ok()?.1))
}
