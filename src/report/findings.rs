//! Grouping results so that one cause is shown once.

use std::collections::{BTreeMap, BTreeSet};

use mcpassay_protocol::Revision;

use super::{diff::Diff, words};
use crate::results::{CheckResult, Status};

/// One check failing on one target, on one revision or several.
pub struct Finding<'a> {
    /// The failure on the newest revision, whose evidence is shown.
    pub lead: &'a CheckResult,
    pub results: Vec<&'a CheckResult>,
}

impl<'a> Finding<'a> {
    fn new(results: Vec<&'a CheckResult>) -> Option<Self> {
        let lead = *results.iter().max_by_key(|result| (result.exchange.is_some(), result.revision))?;
        Some(Self { lead, results })
    }

    /// Its revisions, who is at fault, and how often it was seen.
    pub fn scope(&self) -> String {
        let times = self.results.iter().map(|result| result.count.unwrap_or(1)).fold(0, u64::saturating_add);
        let parts = [
            self.lead.side.map(|side| format!("the {side}")),
            Some(words::revisions(self.results.iter().map(|result| result.revision))),
            (times > self.results.len() as u64).then(|| format!("{times} times")),
        ];
        words::join(parts.into_iter().flatten(), "; ")
    }

    /// What was seen on other revisions, where it differs by more than the revision's name.
    pub fn other_messages(&self) -> Vec<String> {
        let gist = |result: &CheckResult| result.message.replace(result.revision.as_str(), "");
        let others = self.results.iter().copied().filter(|result| gist(result) != gist(self.lead));
        by_message(others).iter().map(|group| format!("on {}: {}", group.revisions(), group.message)).collect()
    }

    pub fn diff(&self) -> Option<Diff> {
        Diff::of(self.lead)
    }
}

/// The failures among one target's results, strongest first and accepted ones last.
pub fn group(results: &[CheckResult]) -> Vec<Finding<'_>> {
    let failures = results.iter().filter(|result| result.status == Status::Fail);
    let checks = group_by(failures, |result| (result.accepted.is_some(), result.level, &result.id, result.side));
    checks.into_values().flat_map(split_causes).filter_map(Finding::new).collect()
}

/// A check that fails twice on one revision, as a fuzzer's can, has several causes, which its messages tell apart.
fn split_causes(failures: Vec<&CheckResult>) -> Vec<Vec<&CheckResult>> {
    let revisions: BTreeSet<Revision> = failures.iter().map(|result| result.revision).collect();
    if revisions.len() == failures.len() {
        return vec![failures];
    }
    group_by(failures, |result| &result.message).into_values().collect()
}

/// Results that say the same thing, such as checks blocked for one reason.
pub struct SameMessage<'a> {
    pub message: &'a str,
    pub results: Vec<&'a CheckResult>,
}

impl<'a> SameMessage<'a> {
    pub fn ids(&self) -> BTreeSet<&'a str> {
        self.results.iter().map(|result| result.id.as_str()).collect()
    }

    pub fn revisions(&self) -> String {
        words::revisions(self.results.iter().map(|result| result.revision))
    }
}

/// The largest group comes first.
pub fn by_message<'a>(results: impl IntoIterator<Item = &'a CheckResult>) -> Vec<SameMessage<'a>> {
    let groups = group_by(results, |result| result.message.as_str());
    let mut groups: Vec<_> = groups.into_iter().map(|(message, results)| SameMessage { message, results }).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.results.len()));
    groups
}

pub fn group_by<'a, K: Ord>(
    results: impl IntoIterator<Item = &'a CheckResult>,
    key: impl Fn(&'a CheckResult) -> K,
) -> BTreeMap<K, Vec<&'a CheckResult>> {
    let mut groups = BTreeMap::<K, Vec<_>>::new();
    for result in results {
        groups.entry(key(result)).or_default().push(result);
    }
    groups
}
