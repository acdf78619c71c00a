//! The page's lists: findings, then what was blocked, passed and skipped.

use std::collections::{BTreeMap, BTreeSet};

use mcpassay_protocol::Revision;
use serde_json::Value;
use similar::ChangeTag;

use super::grid::Mark;
use crate::{
    report::{
        diff::Diff,
        findings::{Finding, group_by},
        verdict::Section,
        words,
    },
    results::{CheckResult, Status},
};

pub struct Lists<'a> {
    pub findings: Vec<&'a Finding<'a>>,
    /// Grouped by reason.
    pub blocked: Groups<'a>,
    /// Grouped by topic.
    pub passed: Groups<'a>,
    /// Grouped by reason.
    pub skipped: Groups<'a>,
    pub topics: BTreeSet<&'a str>,
    pub revisions: BTreeSet<Revision>,
}

/// Under each heading, a row holds one check's results on one target.
pub type Groups<'a> = BTreeMap<&'a str, Vec<Vec<&'a CheckResult>>>;

impl<'a> Lists<'a> {
    pub fn new(sections: &'a [Section<'a>]) -> Self {
        let results = || sections.iter().flat_map(|section| section.results);
        let groups = |status, heading: fn(&'a CheckResult) -> &'a str| {
            let rows = |results| group_by(results, |result| (&result.id, &result.target)).into_values().collect();
            let groups = group_by(results().filter(|result| result.status == status), heading);
            groups.into_iter().map(|(heading, results)| (heading, rows(results))).collect()
        };
        let mut findings: Vec<_> = sections.iter().flat_map(|section| &section.findings).collect();
        findings.sort_by_key(|finding| Mark::of(finding.lead));
        Self {
            findings,
            blocked: groups(Status::Blocked, |result| &result.message),
            passed: groups(Status::Pass, CheckResult::topic),
            skipped: groups(Status::Skip, |result| &result.message),
            topics: results().map(CheckResult::topic).collect(),
            revisions: results().map(|result| result.revision).collect(),
        }
    }
}

/// Each revision by name, for the filter.
pub fn revision_names(results: &[&CheckResult]) -> String {
    words::join(results.iter().map(|result| result.revision), " ")
}

pub fn revision_range(results: &[&CheckResult]) -> String {
    words::revisions(results.iter().map(|result| result.revision))
}

/// Indents each JSON message, unless that would hide something about it, such as a repeated member.
pub fn indented(evidence: &str) -> String {
    let indent = |line: &str| match serde_json::from_str::<Value>(line) {
        Ok(message) if serde_json::to_string(&message).is_ok_and(|compact| compact == line) => format!("{message:#}"),
        _ => line.to_owned(),
    };
    words::join(evidence.lines().map(indent), "\n")
}

/// One row of a side-by-side diff.
pub struct Pair {
    pub changed: bool,
    pub reference: Option<String>,
    pub target: Option<String>,
}

pub fn side_by_side(diff: &Diff) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for run in diff.lines.chunk_by(|(a, _), (b, _)| (*a == ChangeTag::Equal) == (*b == ChangeTag::Equal)) {
        let without = |other| run.iter().filter(move |(tag, _)| *tag != other).map(|(_, line)| line.clone());
        let (mut old, mut new) = (without(ChangeTag::Insert), without(ChangeTag::Delete));
        let changed = run[0].0 != ChangeTag::Equal;
        let rows = std::iter::repeat_with(|| Pair { changed, reference: old.next(), target: new.next() });
        pairs.extend(rows.take_while(|pair| pair.reference.is_some() || pair.target.is_some()));
    }
    pairs
}
