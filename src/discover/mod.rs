//! Finding out what a server offers: its transport, revisions and catalog, and requests that work.

mod catalog;
mod diagnosis;
mod eras;
mod opening;
pub mod protection;
mod samples;

use std::sync::Arc;

pub use catalog::{Catalog, Cut, List, Listing};
pub use eras::{Discovery, discover, discover_newest};
use mcpassay_protocol::Revision;
pub use samples::{Sample, Samples, Sampling, callable_tools};
use serde_json::Value;
use tokio::sync::OnceCell;

use self::protection::Protection;
use crate::transcript::{Conversation, Exchange};

pub(crate) fn is_declared(capabilities: &Value, pointer: &str) -> bool {
    capabilities.pointer(pointer).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
}

/// What a server offers at one revision.
#[derive(Debug)]
pub struct Offer {
    pub revision: Revision,
    /// The `server/discover` or `initialize` exchange.
    pub opening: Arc<Exchange>,
    pub capabilities: Arc<Value>,
    pub has_sessions: bool,
    /// Whether `server/discover` or `ping` gave a result.
    pub heartbeat_works: bool,
    pub catalog: Catalog,
    /// It knows each tool's whole definition, which a long listing does not keep.
    pub conversation: Conversation,
    /// Every revision that the server was seen to accept. With `--revision`, not all were tried.
    pub accepted: Vec<Revision>,
    /// Shared by all revisions, and found out when a check first asks. None for an open server.
    pub protection: Arc<OnceCell<Option<Protection>>>,
}

impl Offer {
    /// All that is known of a server that does not let us in.
    pub fn locked(revision: Revision, protection: Protection) -> Self {
        let (capabilities, has_sessions, heartbeat_works, accepted) = Default::default();
        let (opening, catalog) = (protection.refusal.clone(), Catalog::unlisted());
        let protection = Arc::new(Some(protection).into());
        Self {
            revision,
            opening,
            capabilities,
            has_sessions,
            heartbeat_works,
            catalog,
            conversation: Conversation::new(revision),
            accepted,
            protection,
        }
    }

    pub fn is_locked(&self) -> bool {
        self.accepted.is_empty()
    }

    pub fn serves_legacy(&self) -> bool {
        self.accepted.iter().any(|revision| !revision.is_modern())
    }

    pub fn serves_modern(&self) -> bool {
        self.accepted.iter().any(|revision| revision.is_modern())
    }

    /// Whether the capability at this path, such as `/resources/subscribe`, is declared.
    pub fn declares(&self, pointer: &str) -> bool {
        is_declared(&self.capabilities, pointer)
    }

    /// The name and version that the server gives for itself.
    pub fn implementation(&self) -> Option<String> {
        let result = self.opening.result()?;
        let info = result.get("serverInfo").or_else(|| result["_meta"].get(mcpassay_protocol::meta::SERVER_INFO))?;
        let words = [info["name"].as_str()?, info["version"].as_str().unwrap_or_default()].join(" ");
        Some(crate::secrets::redact(words.trim()).chars().take(120).collect())
    }
}
