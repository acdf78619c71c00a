//! The checks and requirements written down in `suites/`.

pub mod capture;
pub mod coverage;
pub mod ledger;
pub mod manual;
pub mod steps;
pub mod suite_file;

use std::sync::LazyLock;

use mcpassay_protocol::{Revision, Revisions};
use serde::{Deserialize, Serialize};

use self::steps::Step;
use crate::results::{CheckResult, Citation, Level, Side, Status, Transport};

/// One entry of a suite file. Without `steps`, it is the Rust case or rule that is registered under its id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// `topic/name`, permanent. The topics of client checks start with `client-`.
    pub id: String,
    /// What the check expects, in a line.
    pub title: String,
    pub level: Level,
    #[serde(default)]
    pub revisions: Revisions,
    /// Empty means all.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub transports: Vec<Transport>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Need>,
    /// Run on the newest revision that it applies to only: it is slow, or the revision makes no difference.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub once: bool,
    /// It sends what could bring a fragile server down, so it runs last, and the server is then seen to be up.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disruptive: bool,
    /// For a rule: the cases that bring about what it judges, which `--only` selects along with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub provoked_by: Vec<String>,
    /// Ids in the ledger.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub why: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub fix: String,
    /// Faults under each of which it fails.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<String>,
    /// Legal layers that the reference needs for the check to apply, such as `modern-only`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reference: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
}

/// What a server must offer for a check to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    Tools,
    Resources,
    Prompts,
    Completions,
    Logging,
    /// The capability `resources.subscribe`.
    Subscribe,
    /// The tasks extension, or on 2025-11-25 the `tasks` capability.
    Tasks,
    /// A tool that we may call. Without one the check is blocked, not skipped.
    CallableTool,
    /// The official suite's test tools, allowed by `--fixtures`.
    Fixtures,
    /// It gives out session ids.
    Sessions,
    ModernOnly,
    DualEra,
}

static BUILT_IN: LazyLock<Vec<Check>> = LazyLock::new(|| {
    serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/checks.json"))).expect("tests read the same suites")
});

/// Every built-in check, in the order of the suite files.
pub fn checks() -> &'static [Check] {
    &BUILT_IN
}

pub fn find(id: &str) -> Option<&'static Check> {
    checks().iter().find(|check| check.id == id)
}

/// `checks`, and the cases that their rules depend on.
pub fn with_provokers(mut checks: Vec<&'static Check>) -> Vec<&'static Check> {
    let provokers: Vec<_> = checks.iter().flat_map(|check| &check.provoked_by).filter_map(|id| find(id)).collect();
    for provoker in provokers {
        if !checks.iter().any(|check| check.id == provoker.id) {
            checks.push(provoker);
        }
    }
    checks
}

/// Whose behaviour a check or a requirement is about.
fn side_of(id: &str) -> Side {
    if id.starts_with("client-") { Side::Client } else { Side::Server }
}

impl Check {
    pub fn side(&self) -> Side {
        side_of(&self.id)
    }

    pub fn topic(&self) -> &str {
        crate::results::topic_of(&self.id)
    }

    pub fn runs_on(&self, transport: Transport) -> bool {
        self.transports.is_empty() || self.transports.contains(&transport)
    }

    /// The requirements that stand behind the check at `revision`.
    pub fn citations(&self, revision: Revision) -> Vec<Citation> {
        let requirements = self.requirements.iter().filter_map(|id| ledger::find(id));
        requirements.filter(|entry| entry.revisions.contains(revision)).map(|entry| entry.cite(revision)).collect()
    }

    /// A result with what the catalogue knows filled in, and no evidence yet.
    pub fn result(&self, target: &str, revision: Revision, status: Status, message: &str) -> CheckResult {
        CheckResult {
            id: self.id.clone(),
            revision,
            level: self.level,
            status,
            message: crate::secrets::redact(message).into_owned(),
            target: target.to_owned(),
            title: self.title.clone(),
            count: None,
            side: None,
            requirements: if status == Status::Skip { Vec::new() } else { self.citations(revision) },
            fix: (status == Status::Fail && !self.fix.is_empty()).then(|| self.fix.clone()),
            exchange: None,
            reference: None,
            reproduce: None,
            accepted: None,
        }
    }
}
