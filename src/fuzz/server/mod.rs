//! Fuzzing a server.
//!
//! Each input is a [`case`], which amounts to suite steps, so a finding is saved and replayed exactly as it was sent.
//! The [`campaign`] takes cases from the [`plan`], runs them on the [`rig`], and hands what goes wrong to [`triage`].

mod attempt;
mod campaign;
mod case;
mod checks;
mod mutation;
mod operation;
mod pace;
mod plan;
mod results;
mod rig;
mod saving;
mod triage;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

pub use checks::checks;
use globset::GlobSet;
use mcpassay_protocol::Revision;
use serde_json::Value;
use tokio::time::Instant;

use self::{attempt::Watch, campaign::Campaign, pace::Pace, plan::Planner, rig::Rig, saving::Shelf, triage::Triage};
use crate::{
    catalogue::Check,
    discover::{Discovery, discover, discover_newest},
    probe::{Probe, Timeouts, ToolPolicy},
    report::{
        progress::Progress,
        words::{count, first_few},
    },
    results::{CheckResult, Target as Summary},
    rules::Rulebook,
    run::Lane,
    target::{Target, Unreachable, is_loopback},
};

/// Requests a second to a server on another machine, unless `--rate` says otherwise.
const POLITE_RATE: u32 = 20;

#[derive(Clone)]
pub struct Settings {
    /// The rules to apply, and which of [`checks`] to report.
    pub checks: Vec<&'static Check>,
    /// Empty for the newest of each era.
    pub revisions: Vec<Revision>,
    pub allowed_tools: GlobSet,
    /// Arguments that work, by tool.
    pub examples: BTreeMap<String, Value>,
    pub timeouts: Timeouts,
    /// The shortest silence that is a hang, where the run has no time for a whole timeout.
    pub least_hang: Duration,
    /// None to go by how quick the server is.
    pub jobs: Option<usize>,
    pub seed: u64,
    pub time: Duration,
    pub cases: Option<u64>,
    /// Where findings are saved.
    pub folder: PathBuf,
    /// The options that a reproducer must repeat.
    pub repeated_options: Vec<String>,
}

/// Fuzzes until the time is up or `interruption` resolves, and gives what was found by then.
pub async fn fuzz(
    target: Target,
    settings: &Settings,
    progress: &Progress,
    interruption: impl Future<Output = ()>,
) -> (Summary, Vec<CheckResult>) {
    let end = Instant::now() + settings.time;
    let mut summary = Summary { name: target.name.clone(), ..Summary::default() };
    if let Some(remote) = target.remote().filter(|remote| !is_loopback(remote.url())) {
        remote.default_to_rate(POLITE_RATE);
    }
    let watch = Watch::new(Rulebook::of(settings.checks.iter().copied()));
    let policy = ToolPolicy::new(settings.allowed_tools.clone());
    let probe = Arc::new(Probe { target, policy, timeouts: settings.timeouts, observer: watch.observer() });
    let mut campaign = None;
    let work = async {
        progress.set_label("waiting for the server");
        let campaign = campaign.insert(prepare(&probe, watch, settings, end, &mut summary).await?);
        campaign.run(progress).await;
        campaign.triage.rig.close().await;
        probe.target.stop().await;
        campaign.triage.rig.down.clone().map_or(Ok(()), |why| Err(Unreachable(why)))
    };
    let incomplete = tokio::select! {
        biased;
        () = interruption => Some("interrupted".to_owned()),
        ended = work => ended.err().map(|Unreachable(why)| why),
    };
    summary.incomplete = incomplete;
    let Some(mut campaign) = campaign else { return (summary, Vec::new()) };
    campaign.triage.wind_up();
    campaign.fuzzed.sort();
    summary.revisions.clone_from(&campaign.fuzzed);
    summary.notes.splice(..0, notes(&campaign, settings));
    (summary, results::results(&campaign.triage, &campaign.fuzzed, &probe.target, settings))
}

async fn prepare<'a>(
    probe: &Arc<Probe>,
    watch: Arc<Watch>,
    settings: &'a Settings,
    end: Instant,
    summary: &mut Summary,
) -> Result<Campaign<'a>, Unreachable> {
    let began = Instant::now();
    probe.target.start(probe.timeouts.startup).await?;
    let Discovery { transport, offers, exclusive } = match settings.revisions.as_slice() {
        [] => discover_newest(probe).await?,
        wanted => discover(probe, wanted).await?,
    };
    summary.transport = Some(transport);
    summary.implementation = offers.iter().find_map(|(offer, _)| offer.implementation());
    offers.iter().filter(|(_, session)| !session.is_closed()).for_each(|(_, session)| session.listen());
    let lanes: Vec<_> = offers.into_iter().map(|(offer, session)| Lane::new(offer, session)).collect();
    let (operations, notes) = operation::survey(&lanes, &settings.examples, settings.seed);
    summary.notes = notes;

    let pace = Pace::new(settings.timeouts.answer, settings.least_hang, operations.len());
    let mut rig = Rig::new(lanes, exclusive, watch.clone(), pace, settings.seed);
    rig.restart_cost = if rig.can_restart() { began.elapsed() } else { Duration::ZERO };
    let shelf = Shelf::new(settings.folder.clone(), settings.checks.clone());
    let mut triage = Triage::new(rig, shelf, end, settings.cases.is_none());
    watch.take_unclaimed().into_iter().for_each(|breach| triage.note_without_case(breach));
    Ok(Campaign::new(settings, Planner::new(operations.into_iter().map(Arc::new).collect(), settings.seed), triage))
}

fn notes(Campaign { triage, cases, planner, .. }: &Campaign, settings: &Settings) -> Vec<String> {
    let saved = triage.findings.all.iter().filter(|finding| finding.file.is_some()).count();
    let unfinished: Vec<_> = planner.unfinished().collect();
    let notes = [
        Some(format!(
            "{} tried, in {}.",
            count(*cases as usize, "case"),
            count(triage.rig.requests as usize, "request")
        )),
        (saved > 0).then(|| format!("{} saved in {}.", count(saved, "finding"), settings.folder.display())),
        triage.shelf.problem.clone(),
        (!unfinished.is_empty() && settings.cases.is_none()).then(|| {
            format!("Not every boundary was tried for {}; a longer --time tries more.", first_few(unfinished.iter(), 3))
        }),
        (!triage.slow.is_empty()).then(|| {
            format!(
                "Too slow to be judged for hangs: {}; a longer --timeout waits longer.",
                first_few(triage.slow.iter(), 5)
            )
        }),
    ];
    notes.into_iter().flatten().collect()
}
