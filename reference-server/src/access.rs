//! Who may do what, and how often.

use std::{collections::HashMap, sync::Mutex, time::Instant};

use futures_util::future::BoxFuture;
use http::HeaderValue;
use mcpassay_protocol::http::{Request, Response};
use serde_json::Value;

use crate::{Identity, catalog::Kind, gateway::lock};

/// Tells who sent an HTTP request. Without one, every caller is the same local principal.
pub trait Authenticator: Send + Sync + 'static {
    /// The caller, `None` for an anonymous one, or the response that turns the request away.
    fn authenticate<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Option<Identity>, Response>>;

    /// The `WWW-Authenticate` value for the 401 or 403 that answers a denial.
    fn challenge(&self, denial: &Denial) -> Option<HeaderValue>;
}

/// Why a caller is refused. Its text is sent to the caller.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    /// Logging in might help: 401 over HTTP.
    #[error("Authentication is required")]
    Unauthenticated,
    /// A token with all of these scopes would do: 403 over HTTP.
    #[error("These scopes are required: {}", .0.join(" "))]
    InsufficientScope(Vec<String>),
    /// 403 over HTTP.
    #[error("{0}")]
    Forbidden(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Showing the entry in a list. A denial hides it.
    List,
    /// Calling, reading, getting, completing or subscribing to it.
    Use,
}

/// The question put to the authorizer.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub operation: Operation,
    pub kind: Kind,
    /// A name, a URI or, in a list, a URI template.
    pub target: &'a str,
    /// The entry as it is advertised. Null when reading a URI that nothing registered matches.
    pub definition: &'a Value,
    /// The entry's private metadata.
    pub metadata: &'a Value,
    /// Not yet validated. Null unless the entry is being run.
    pub arguments: &'a Value,
    pub identity: Option<&'a Identity>,
}

pub(crate) type Authorizer = dyn Fn(&Access<'_>) -> Result<(), Denial> + Send + Sync;

/// A token bucket for each subject, holding one second's worth of calls.
#[derive(Debug)]
pub(crate) struct RateLimit {
    per_second: f64,
    buckets: Mutex<HashMap<String, (f64, Instant)>>,
}

impl RateLimit {
    pub fn new(per_second: u32) -> Self {
        Self { per_second: per_second.into(), buckets: Mutex::default() }
    }

    pub fn admits(&self, subject: &str) -> bool {
        let now = Instant::now();
        let mut buckets = lock(&self.buckets);
        if buckets.len() == buckets.capacity() {
            // A bucket left alone for a second is full, which is the same as absent.
            buckets.retain(|_, (_, used)| now.duration_since(*used).as_secs() < 1);
        }
        let (tokens, used) = buckets.entry(subject.to_owned()).or_insert((self.per_second, now));
        *tokens = (*tokens + now.duration_since(*used).as_secs_f64() * self.per_second).min(self.per_second);
        *used = now;
        let admitted = *tokens >= 1.0;
        if admitted {
            *tokens -= 1.0;
        }
        admitted
    }
}
