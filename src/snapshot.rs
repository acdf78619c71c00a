//! A server's catalog and protocol behaviour as a file to commit, and how a later run differs from it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use mcpassay_protocol::Revision;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    catalogue::Check,
    discover::{List, Offer},
    report::store,
    results::{CheckResult, Evidence, Level, Status},
    run::Run,
    secrets,
};

pub const FORMAT: u32 = 1;
/// The id of the result that says whether the server still matches its snapshot.
pub const UNCHANGED: &str = "snapshot/unchanged";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    format: u32,
    revisions: BTreeMap<Revision, Picture>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Picture {
    capabilities: Value,
    /// Entries by list and name. Older legacy revisions would repeat the newest one's, so they have none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    catalog: BTreeMap<String, BTreeMap<String, Value>>,
    /// What each linear case sent and got, without ids, wording or timing.
    behaviour: BTreeMap<String, BTreeSet<String>>,
}

impl Snapshot {
    /// The run must have kept its examples.
    pub fn of(run: &Run) -> Self {
        let offers = run.offers();
        let newest_legacy = offers.iter().map(|offer| offer.revision).filter(|revision| !revision.is_modern()).max();
        let picture = |offer: &Offer| Picture {
            capabilities: sorted(&offer.capabilities),
            catalog: if offer.revision >= newest_legacy.unwrap_or(Revision::OLDEST) {
                catalog(offer)
            } else {
                BTreeMap::new()
            },
            behaviour: run.checks().iter().filter_map(|check| behaviour(run, check, offer.revision)).collect(),
        };
        Self { format: FORMAT, revisions: offers.iter().map(|offer| (offer.revision, picture(offer))).collect() }
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        store::read_json(path, FORMAT)
    }

    pub fn write(&self, path: &Path) -> anyhow::Result<()> {
        store::write(path, &self.text())
    }

    /// A unified diff from `recorded`, empty if nothing drifted. Only `revisions`, and the checks that both ran, count,
    /// so neither a narrower run nor a newer mcpassay is drift.
    pub fn drift_from(mut self, mut recorded: Self, revisions: &[Revision]) -> String {
        recorded.revisions.retain(|revision, _| revisions.contains(revision));
        for (revision, then) in &mut recorded.revisions {
            let Some(now) = self.revisions.get_mut(revision) else { continue };
            now.behaviour.retain(|id, _| then.behaviour.contains_key(id));
            then.behaviour.retain(|id, _| now.behaviour.contains_key(id));
            if then.catalog.is_empty() && revisions.len() < Revision::ALL.len() {
                now.catalog.clear();
            }
        }
        let (then, now) = (recorded.text(), self.text());
        let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_secs(5)).diff_lines(&then, &now);
        diff.unified_diff().context_radius(4).header("recorded", "now").to_string()
    }

    fn text(&self) -> String {
        secrets::redact(&format!("{:#}\n", serde_json::json!(self))).into_owned()
    }
}

/// The verdict on `drift`. The snapshot is the user's own requirement, so drift is a `must` failure.
pub fn result(target: &str, revision: Revision, path: &Path, drift: &str) -> CheckResult {
    let check = Check {
        id: UNCHANGED.into(),
        title: "The server matches its snapshot".into(),
        level: Level::Must,
        fix: "If the change is meant, run again with --update-snapshot and commit the file.".into(),
        ..Check::default()
    };
    if drift.is_empty() {
        return check.result(target, revision, Status::Pass, "");
    }
    let changed = drift.lines().skip(2).filter(|line| line.starts_with(['+', '-'])).count();
    let message = format!("the server has drifted from {}: {changed} lines differ", path.display());
    let exchange = Some(Evidence { request: String::new(), response: drift.to_owned() });
    CheckResult { exchange, ..check.result(target, revision, Status::Fail, &message) }
}

fn catalog(offer: &Offer) -> BTreeMap<String, BTreeMap<String, Value>> {
    let listings = offer.catalog.listings().iter().filter(|listing| listing.works());
    let lists = listings.map(|listing| {
        let named = |entry: &Value| {
            let name = entry[listing.list.key()].as_str()?;
            let tool = offer.conversation.tool(name).filter(|_| listing.list == List::Tools);
            Some((name.to_owned(), sorted(tool.as_ref().map_or(entry, |tool| tool.definition()))))
        };
        (listing.list.member().to_owned(), listing.entries().filter_map(named).collect())
    });
    lists.collect()
}

fn behaviour(run: &Run, check: &Check, revision: Revision) -> Option<(String, BTreeSet<String>)> {
    let exchanges = run.tally().examples(&check.id, revision);
    let lines: BTreeSet<_> =
        exchanges.iter().map(|exchange| format!("{}: {}", exchange.subject(), exchange.outcome())).collect();
    (!check.steps.is_empty() && !lines.is_empty()).then(|| (check.id.clone(), lines))
}

fn sorted(value: &Value) -> Value {
    let mut value = value.clone();
    value.sort_all_objects();
    value
}
