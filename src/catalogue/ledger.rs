//! The ledger: every normative statement of the specification, in our own words.

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use mcpassay_protocol::{Revision, Revisions};
use serde::{Deserialize, Serialize};

use crate::results::{Citation, Level, Side};

const SPECIFICATION: &str = "https://modelcontextprotocol.io/specification";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Requirement {
    pub id: String,
    pub level: Level,
    pub revisions: Revisions,
    /// A path within a revision of the specification, or the URL of an extension.
    pub page: String,
    /// Where a revision, and those before it, keep the statement instead.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub earlier: BTreeMap<Revision, String>,
    pub text: String,
    /// Why the wire cannot show it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unseen: Option<String>,
}

static LEDGER: LazyLock<Vec<Requirement>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/ledger.json"))).expect("tests read the same ledger")
});

pub fn requirements() -> &'static [Requirement] {
    &LEDGER
}

pub fn find(id: &str) -> Option<&'static Requirement> {
    static BY_ID: LazyLock<HashMap<&str, &Requirement>> =
        LazyLock::new(|| requirements().iter().map(|entry| (entry.id.as_str(), entry)).collect());
    BY_ID.get(id).copied()
}

impl Requirement {
    pub fn side(&self) -> Side {
        super::side_of(&self.id)
    }

    pub fn url(&self, revision: Revision) -> String {
        let page = self.earlier.range(revision..).next().map_or(&self.page, |(_, page)| page);
        if page.contains("://") { page.clone() } else { format!("{SPECIFICATION}/{revision}/{page}") }
    }

    pub fn cite(&self, revision: Revision) -> Citation {
        Citation { id: self.id.clone(), text: self.text.clone(), url: self.url(revision) }
    }
}
