//! What the user asked of a run.

use std::collections::BTreeMap;

use globset::GlobSet;
use mcpassay_protocol::Revision;
use serde_json::Value;

use crate::{
    catalogue::{self, Check},
    config::Mrtr,
    discover::Sampling,
    probe::Timeouts,
    results::Side,
    target::Target,
};

#[derive(Clone, Debug)]
pub struct Settings {
    pub checks: Vec<&'static Check>,
    pub revisions: Vec<Revision>,
    /// Tools that may be called although they are not marked read-only.
    pub allowed_tools: GlobSet,
    /// Arguments to call a tool with, in place of generated ones.
    pub examples: BTreeMap<String, Value>,
    pub mrtr: Mrtr,
    pub timeouts: Timeouts,
    /// How many cases run at a time over Streamable HTTP.
    pub jobs: usize,
    /// Keep exchanges of passing checks too, for comparing.
    pub keep_examples: bool,
    /// Which tools, prompts and resources are tried with generated arguments before the cases run.
    pub sampling: Sampling,
    /// The options that a reproducer must repeat, quoted for a POSIX shell and without credentials.
    pub repeated_options: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            checks: catalogue::checks().iter().filter(|check| check.side() == Side::Server).collect(),
            revisions: Revision::ALL.into(),
            allowed_tools: GlobSet::empty(),
            examples: BTreeMap::new(),
            mrtr: Mrtr::default(),
            timeouts: Timeouts::default(),
            jobs: Self::DEFAULT_JOBS,
            keep_examples: false,
            sampling: Sampling::Broad,
            repeated_options: Vec::new(),
        }
    }
}

impl Settings {
    pub const DEFAULT_JOBS: usize = 8;

    /// The command that runs the checks `ids` again; with none, all checks.
    pub fn reproducer(&self, revision: Revision, ids: &[&str], target: &Target) -> String {
        let mut words = vec![format!("mcpassay server --revision {revision}")];
        words.extend(ids.iter().map(|id| format!("--only {}", shell_words::quote(id))));
        words.extend(self.repeated_options.iter().cloned());
        words.push(target.invocation.clone());
        words.join(" ")
    }
}
