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

use super::{expiring::Expiring, fetch};

const MAX_AGE: Duration = Duration::from_secs(3600);
/// Tokens with made-up keys cause no more than one fetch in this time.
const MIN_AGE: Duration = Duration::from_secs(10);

/// One issuer's keys, given or fetched.
#[derive(Clone, Debug)]
pub struct Keys(Source);

#[derive(Clone, Debug)]
enum Source {
    Given(KeySet),
    Fetched(Arc<Cache>),
}

#[derive(Debug)]
struct Cache {
    http: Handler,
    keys: Expiring<Arc<KeySet>>,
    /// When a fetch last ended. It is locked during one, which holds up no token whose key is known.
    fetched: Mutex<Option<Instant>>,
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
        Self(Source::Fetched(Arc::new(Cache { http, keys: Expiring::new(1), fetched: Mutex::default() })))
    }

    pub(super) async fn verify(&self, issuer: &str, token: &Unverified<'_>) -> Result<Claims, KeysError> {
        let cache = match &self.0 {
            Source::Given(keys) => return Ok(token.verify(keys)?),
            Source::Fetched(cache) => cache,
        };
        if let Some(claims) = cache.keys.get(issuer).and_then(|keys| token.verify(&keys).ok()) {
            return Ok(claims);
        }
        let keys = cache.renew(issuer).await.ok_or(KeysError::Unavailable)?;
        Ok(token.verify(&keys)?)
    }
}

impl Cache {
    async fn renew(&self, issuer: &str) -> Option<Arc<KeySet>> {
        let mut fetched = self.fetched.lock().await;
        if fetched.is_none_or(|fetched| fetched.elapsed() >= MIN_AGE) {
            if let Some(keys) = published_keys(&self.http, issuer).await {
                self.keys.insert(issuer, Arc::new(keys), MAX_AGE);
            }
            *fetched = Some(Instant::now());
        }
        self.keys.get(issuer)
    }
}

async fn published_keys(http: &Handler, issuer: &str) -> Option<KeySet> {
    let url = fetch::server_metadata(http, issuer).await?.jwks_uri.filter(is_secure)?;
    Some(KeySet::from_jwks(&fetch::get(http, &url).await.ok()?.1))
}
