//! What a caller chooses, for a connection and for one call.

use std::{sync::Arc, time::Duration};

use http::HeaderMap;
use mcpassay_protocol::Revisions;
use serde_json::{Value, json};

use crate::{EraCache, Host, NoHost};

#[derive(Clone)]
pub struct Options {
    /// The `clientInfo`.
    pub info: Value,
    /// The revisions that the client may speak. It prefers the newest.
    pub revisions: Revisions,
    pub host: Arc<dyn Host>,
    /// Sent with every HTTP request.
    pub headers: HeaderMap,
    /// Asks for the server's log, from this level up.
    pub log_level: Option<String>,
    /// Shared by clones of these options.
    pub eras: EraCache,
    /// How long `server/discover` may take before the server counts as legacy.
    pub probe_timeout: Duration,
    /// How long one request may take.
    pub request_timeout: Duration,
    /// How long a call may take over all its rounds of input and all the polls of its task.
    pub call_timeout: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            info: json!({"name": "mcpassay-reference-client", "version": env!("CARGO_PKG_VERSION")}),
            revisions: Revisions::ALL,
            host: Arc::new(NoHost),
            headers: HeaderMap::new(),
            log_level: None,
            eras: EraCache::default(),
            probe_timeout: Duration::from_secs(2),
            request_timeout: Duration::from_secs(30),
            call_timeout: Duration::from_secs(600),
        }
    }
}

/// See [`Client::with`](crate::Client::with).
#[derive(Clone, Debug, Default)]
pub struct CallOptions {
    /// Replaces [`Options::request_timeout`].
    pub timeout: Option<Duration>,
    /// Replace those of the same name in [`Options::headers`]. Such a call bypasses the cache.
    pub headers: HeaderMap,
    /// Asks for progress, which goes to [`Host::notified`].
    pub progress: bool,
}
