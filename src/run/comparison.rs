//! Runs checks against the reference gateway, to show its answers beside the target's.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::join_all;

use super::{Run, Settings, Tally};
use crate::{
    catalogue::{self, Check},
    discover::Sampling,
    reference,
    report::{Diff, progress::Progress},
    results::{CheckResult, Status, Transport},
};

type Group<'a> = Vec<(&'static Check, &'a mut CheckResult)>;

/// Gives each failure the reference's exchange in the same check; with `passes`, also each passing case that differs.
pub async fn attach_reference(run: &Run, results: &mut [CheckResult], passes: bool) {
    let Some(transport) = run.summarize(|summary| summary.transport) else { return };
    // One reference run serves all the checks that need the same layers.
    let mut groups: BTreeMap<&[String], Group> = BTreeMap::new();
    for result in
        results.iter_mut().filter(|result| result.status == Status::Fail || (passes && result.status == Status::Pass))
    {
        if let Some(check) =
            catalogue::find(&result.id).filter(|check| result.status == Status::Fail || !check.steps.is_empty())
        {
            groups.entry(&check.reference).or_default().push((check, result));
        }
    }
    join_all(groups.into_iter().map(|(layers, group)| compare(run, layers, transport, group))).await;
}

/// One sample of each list is enough for most checks. Those that it leaves undecided get a second run with all.
async fn compare(run: &Run, layers: &[String], transport: Transport, mut group: Group<'_>) {
    for sampling in [Sampling::OneOfEach, Sampling::Broad] {
        let Ok(target) = reference::target(layers, transport).await else { return };
        let offences = group.iter().filter_map(|(_, result)| run.tally.offence(&result.id, result.revision));
        let causes = offences.flat_map(|offence| offence.causes).filter_map(catalogue::find);
        let mut checks: Vec<_> = group.iter().map(|(check, _)| *check).chain(causes).collect();
        checks.sort_by_key(|check| &check.id);
        checks.dedup_by_key(|check| &check.id);
        let (checks, revisions) =
            (catalogue::with_provokers(checks), group.iter().map(|(_, result)| result.revision).collect());
        let settings = Settings { checks, revisions, sampling, keep_examples: true, ..reference::settings() };
        let model = Run::new(target, Arc::new(settings));
        model.execute(&Progress::hidden()).await;
        group.iter_mut().for_each(|(_, result)| attach(result, &run.tally, &model.tally));
        group.retain(|(_, result)| !model.tally.has_passed(&result.id, result.revision));
        if group.is_empty() {
            return;
        }
    }
}

fn attach(result: &mut CheckResult, ours: &Tally, reference: &Tally) {
    let models = reference.examples(&result.id, result.revision);
    // A case ends with the exchange that it is about, so of several with one subject the last is the counterpart.
    let model_for =
        |subject: &str| models.iter().rfind(|model| model.subject() == subject).map(|model| model.evidence(""));
    if let Some(offence) = ours.offence(&result.id, result.revision) {
        result.reference = model_for(&offence.subject);
    } else if let Some(last) = ours.examples(&result.id, result.revision).last() {
        let seen = last.evidence("");
        result.reference =
            model_for(&last.subject()).filter(|model| Diff::between(&model.response, &seen.response, "").is_some());
        result.exchange = result.reference.is_some().then_some(seen);
    }
}
