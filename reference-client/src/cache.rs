//! Results that the server has said may be reused for a while.
//!
//! Only `public` ones are kept. A `private` one belongs to an access token, and the HTTP handler can change that
//! without the client knowing.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use mcpassay_protocol::{json::as_integer, jsonrpc};
use serde_json::Value;
use tokio::time::Instant;

use crate::{limits, lock};

#[derive(Default)]
pub struct Cache(Mutex<Store>);

#[derive(Default)]
struct Store {
    /// By method, then by parameters as JSON text.
    results: HashMap<String, HashMap<String, Entry>>,
    /// Of all that was put in since the store was last empty.
    bytes: usize,
    epoch: Epoch,
}

/// Changes with every invalidation, so that a result which was under way then is not kept.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Epoch(u64);

struct Entry {
    result: Value,
    stale_at: Instant,
}

impl Cache {
    /// A fresh result, or else the epoch to [`put`](Self::put) the fetched one under.
    pub fn get(&self, method: &str, params: &Value) -> Result<Value, Epoch> {
        let store = lock(&self.0);
        let entry = store.results.get(method).and_then(|results| results.get(&params.to_string()));
        entry.filter(|entry| Instant::now() < entry.stale_at).map(|entry| entry.result.clone()).ok_or(store.epoch)
    }

    pub fn put(&self, epoch: Epoch, method: &str, params: &Value, result: &Value) {
        let ttl = as_integer(&result["ttlMs"]).and_then(|ttl| u64::try_from(ttl).ok()).unwrap_or(0);
        if ttl == 0 || result["cacheScope"] != "public" {
            return;
        }
        let key = params.to_string();
        let bytes = key.len() + result.to_string().len();
        let mut store = lock(&self.0);
        if store.epoch != epoch || bytes > limits::CACHE_BYTES {
            return;
        }
        if store.bytes + bytes > limits::CACHE_BYTES {
            *store = Store { epoch, ..Store::default() };
        }
        store.bytes += bytes;
        let stale_at = Instant::now() + Duration::from_millis(ttl).min(limits::CACHE_TTL);
        store.results.entry(method.to_owned()).or_default().insert(key, Entry { result: result.clone(), stale_at });
    }

    pub fn forget(&self, method: &str) {
        let mut store = lock(&self.0);
        store.results.remove(method);
        store.epoch.0 += 1;
    }

    pub fn invalidate(&self, notification: &Value) {
        let methods: &[&str] = match jsonrpc::method(notification) {
            Some("notifications/tools/list_changed") => &["tools/list"],
            Some("notifications/prompts/list_changed") => &["prompts/list"],
            Some("notifications/resources/list_changed") => &["resources/list", "resources/templates/list"],
            // The URI may be that of a part of a cached resource, so all of them go.
            Some("notifications/resources/updated") => &["resources/read"],
            _ => &[],
        };
        methods.iter().for_each(|method| self.forget(method));
    }
}
