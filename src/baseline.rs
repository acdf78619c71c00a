//! Known failures that do not fail a run.
//!
//! A baseline hides nothing: its checks still run and are still reported. An entry whose failure has gone fails the
//! run, so the file cannot outlive what it excuses.

use std::{collections::BTreeSet, path::Path};

use anyhow::Context;
use globset::{Glob, GlobMatcher};
use mcpassay_protocol::Revision;
use serde::{Deserialize, Serialize};

use crate::{
    report::{findings::group_by, store, words},
    results::{CheckResult, Command, Level, Report, Status},
};

pub const FORMAT: u32 = 1;
const NEW_CHECK: &str = "this check is newer than the baseline; fix it, or accept it with --update-baseline";

/// The ids of every check that this version of mcpassay has.
pub type CheckIds = BTreeSet<String>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    format: u32,
    accept: Vec<Entry>,
    /// The checks that existed when it was written. Without them, no check counts as new.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checks: Option<CheckIds>,
}

/// A member that is left out matches everything.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    id: Pattern,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    target: Option<Pattern>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    revisions: Vec<Revision>,
    /// Text that the failure's message must contain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(default)]
    reason: String,
}

impl Default for Baseline {
    fn default() -> Self {
        Self { format: FORMAT, accept: Vec::new(), checks: None }
    }
}

impl Baseline {
    pub fn load(path: &Path) -> anyhow::Result<Self> {
        store::read_json(path, FORMAT).with_context(|| format!("cannot read the baseline {}", path.display()))
    }

    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        store::write(path, &store::to_json(self)?)
    }

    pub fn entries(&self) -> usize {
        self.accept.len()
    }

    /// Marks the failures that it accepts, and lists its stale entries.
    pub fn apply(&self, report: &mut Report, existing: &CheckIds) {
        report.stale =
            self.accept.iter().filter_map(|entry| Some(entry.staleness(report, existing)?.describe(entry))).collect();
        for failure in report.results.iter_mut().filter(|result| result.status == Status::Fail) {
            let is_new = |known: &CheckIds| existing.contains(&failure.id) && !known.contains(&failure.id);
            failure.accepted = match self.accept.iter().find(|entry| entry.accepts(failure)) {
                Some(entry) if entry.reason.is_empty() => Some("it is in the baseline".to_owned()),
                Some(entry) => Some(entry.reason.clone()),
                None => self.checks.as_ref().is_some_and(is_new).then(|| NEW_CHECK.to_owned()),
            };
        }
    }

    /// Removes what is stale, and accepts nothing new.
    pub fn prune(&mut self, report: &Report, existing: &CheckIds) {
        self.accept.retain_mut(|entry| match entry.staleness(report, existing) {
            None => true,
            Some(Stale::Unknown | Stale::Fixed) => false,
            Some(Stale::FixedOn(fixed)) => {
                entry.revisions.retain(|revision| !fixed.contains(revision));
                !entry.revisions.is_empty()
            }
        });
    }

    /// Prunes, then accepts every remaining failure. Advice is left out unless it would fail the run.
    pub fn update(&mut self, report: &Report, existing: &CheckIds) {
        self.prune(report, existing);
        let weakest = report.fail_on.max(Level::Should);
        let failures = report.results.iter().filter(|result| result.status == Status::Fail && result.level <= weakest);
        let open = failures.filter(|failure| !self.accept.iter().any(|entry| entry.accepts(failure)));
        for ((id, target), failures) in group_by(open, |failure| (&failure.id, &failure.target)) {
            let revisions: BTreeSet<_> = failures.iter().map(|failure| failure.revision).collect();
            self.accept.push(Entry {
                id: Pattern::literal(id),
                // A lone target's name is often a URL whose port changes from run to run.
                target: (report.targets.len() > 1).then(|| Pattern::literal(target)),
                revisions: revisions.into_iter().collect(),
                message: None,
                reason: String::new(),
            });
        }
        self.checks.get_or_insert_default().extend(existing.iter().cloned());
    }
}

enum Stale {
    Unknown,
    Fixed,
    FixedOn(Vec<Revision>),
}

impl Stale {
    fn describe(&self, entry: &Entry) -> String {
        let target = entry.target.as_ref().map(|target| format!(" for {}", target.text)).unwrap_or_default();
        let state = match self {
            Self::Unknown => "matches no check".to_owned(),
            Self::Fixed => "no longer fails".to_owned(),
            Self::FixedOn(revisions) => format!("no longer fails on {}", words::revisions(revisions.iter().copied())),
        };
        format!("{}{target} {state}; --prune-baseline removes it", entry.id.text)
    }
}

impl Entry {
    fn covers(&self, result: &CheckResult) -> bool {
        self.id.matches(&result.id)
            && self.target.as_ref().is_none_or(|target| target.matches(&result.target))
            && (self.revisions.is_empty() || self.revisions.contains(&result.revision))
    }

    fn accepts(&self, failure: &CheckResult) -> bool {
        self.covers(failure) && self.message.as_ref().is_none_or(|text| failure.message.contains(text))
    }

    /// An entry is stale only on proof. Fuzzing, watching, a shard or a run cut short may just have missed the failure.
    fn staleness(&self, report: &Report, existing: &CheckIds) -> Option<Stale> {
        if !matches!(report.command, Command::Server | Command::Client) || !report.is_whole() {
            return None;
        }
        let ran = report.results.iter().map(|result| &result.id);
        if !report.narrowed && !ran.chain(existing).any(|id| self.id.matches(id)) {
            return Some(Stale::Unknown);
        }
        let covered: Vec<_> = report.results.iter().filter(|result| self.covers(result)).collect();
        if report.narrowed && (self.id.glob.is_some() || self.revisions.is_empty()) {
            return None;
        }
        if self.revisions.is_empty() {
            return self.is_fixed(covered).then_some(Stale::Fixed);
        }
        let by_revision = group_by(covered, |result| result.revision).into_iter();
        let fixed: Vec<_> =
            by_revision.filter_map(|(revision, results)| self.is_fixed(results).then_some(revision)).collect();
        (!fixed.is_empty()).then_some(Stale::FixedOn(fixed))
    }

    fn is_fixed(&self, results: Vec<&CheckResult>) -> bool {
        let may_still_fail = |result: &&CheckResult| match result.status {
            Status::Fail => self.accepts(result),
            Status::Blocked => true,
            Status::Pass | Status::Skip => false,
        };
        results.iter().any(|result| result.status != Status::Skip) && !results.iter().any(may_still_fail)
    }
}

/// A name, or a glob if it has `*` in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    fn literal(text: &str) -> Self {
        Self { text: text.to_owned(), glob: None }
    }

    fn matches(&self, name: &str) -> bool {
        self.text == name || self.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    }
}

impl TryFrom<String> for Pattern {
    type Error = globset::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let glob = text.contains('*').then(|| Glob::new(&words::join(text.split('*').map(globset::escape), "*")));
        Ok(Self { glob: glob.transpose()?.map(|glob| glob.compile_matcher()), text })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.text
    }
}
