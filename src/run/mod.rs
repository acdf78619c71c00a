//! A run against one server: discover, plan, run the cases, and collect the results.

mod comparison;
mod lane;
mod outside;
mod plan;
mod sampling;
mod schedule;
mod settings;
mod tally;

use std::{
    collections::HashSet,
    sync::{Arc, Mutex, OnceLock},
};

pub use comparison::attach_reference;
use futures_util::future::join_all;
pub use lane::{Health, Lane};
use mcpassay_protocol::Revision;
pub use plan::NO_CALLABLE_TOOL;
pub use schedule::STAYS_UP;
pub use settings::Settings;
pub use tally::Tally;

use self::schedule::Schedule;
use crate::{
    catalogue::Check,
    discover::{Discovery, Offer, discover},
    probe::{Probe, ToolPolicy},
    report::progress::Progress,
    results::{self, CheckResult, Transport},
    target::{NOT_AUTHORIZED, Target, Unreachable},
};

/// The results gather in the run, so that one that is cut short still has those so far.
pub struct Run {
    probe: Arc<Probe>,
    settings: Arc<Settings>,
    tally: Arc<Tally>,
    summary: Mutex<results::Target>,
    offers: OnceLock<Vec<Arc<Offer>>>,
    /// What was too slow to wait for, in the legacy and in the modern era.
    slow_calls: Mutex<[HashSet<String>; 2]>,
}

impl Run {
    pub fn new(target: Target, settings: Arc<Settings>) -> Self {
        let tally = Arc::new(Tally::new(&settings.checks, settings.keep_examples));
        let summary = Mutex::new(results::Target { name: target.name.clone(), ..results::Target::default() });
        let policy = ToolPolicy::new(settings.allowed_tools.clone());
        let probe = Probe { target, policy, timeouts: settings.timeouts, observer: tally.observer() };
        Self { probe: Arc::new(probe), settings, tally, summary, offers: OnceLock::new(), slow_calls: Mutex::default() }
    }

    /// Judges `target` from start to end.
    pub async fn judge(target: Target, settings: Settings) -> (results::Target, Vec<CheckResult>) {
        let run = Self::new(target, Arc::new(settings));
        run.execute(&Progress::hidden()).await;
        run.results()
    }

    pub fn target(&self) -> &Target {
        &self.probe.target
    }

    pub fn checks(&self) -> &[&'static Check] {
        &self.settings.checks
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// What the server offered, newest revision first. Empty before discovery.
    pub fn offers(&self) -> &[Arc<Offer>] {
        self.offers.get().map_or(&[], Vec::as_slice)
    }

    pub async fn execute(&self, progress: &Progress) {
        if let Err(Unreachable(cause)) = self.try_execute(progress).await
            && !(cause.starts_with(NOT_AUTHORIZED) && self.judge_from_outside().await)
        {
            self.cut_short(cause);
        }
        self.target().stop().await;
    }

    /// Says why the verdict is not whole.
    pub fn cut_short(&self, cause: String) {
        self.summarize(|summary| summary.incomplete = summary.incomplete.take().or(Some(cause)));
    }

    pub fn results(&self) -> (results::Target, Vec<CheckResult>) {
        let summary = self.summarize(|summary| summary.clone());
        let mut results = self.tally.results(&summary.name);
        for failure in results.iter_mut().filter(|result| result.status == results::Status::Fail) {
            let ids =
                self.tally.offence(&failure.id, failure.revision).map(|offence| offence.causes).unwrap_or_default();
            failure.reproduce = Some(self.settings.reproducer(failure.revision, &ids, self.target()));
        }
        (summary, results)
    }

    async fn try_execute(&self, progress: &Progress) -> Result<(), Unreachable> {
        progress.set_label("waiting for the server");
        self.target().start(self.probe.timeouts.startup).await?;
        let Discovery { transport, offers, exclusive } = discover(&self.probe, &self.settings.revisions).await?;
        self.summarize(|summary| {
            summary.transport = Some(transport);
            summary.implementation = offers.iter().find_map(|(offer, _)| offer.implementation());
            summary.revisions = offers.iter().rev().map(|(offer, _)| offer.revision).collect();
        });
        let mut lanes: Vec<_> = offers.into_iter().map(|(offer, session)| Lane::new(offer, session)).collect();
        self.offers.get_or_init(|| lanes.iter().map(|lane| lane.offer.clone()).collect());
        plan::assign(&mut lanes, &self.settings.checks, &self.tally);
        progress.set_label("checking");
        progress.add_total(lanes.iter().map(|lane| lane.cases.len()).sum());

        let schedule = |lanes| Schedule { run: self, lanes, progress };
        if transport == Transport::Http {
            schedule(&lanes).complete(self.settings.jobs).await;
        } else if exclusive {
            for lane in lanes.chunks(1) {
                schedule(lane).complete(1).await;
            }
        } else {
            join_all(lanes.chunks(1).map(|lane| schedule(lane).complete(1))).await;
        }
        Ok(())
    }

    /// Every revision has much the same to say, so only the newest is heard.
    fn note(&self, revision: Revision, notes: &[String]) {
        self.summarize(|summary| {
            if summary.revisions.last() == Some(&revision) {
                summary.notes.extend_from_slice(notes);
            }
        });
    }

    fn slow_calls<T>(&self, revision: Revision, access: impl FnOnce(&mut HashSet<String>) -> T) -> T {
        access(&mut self.slow_calls.lock().expect("no holder of the names panics")[usize::from(revision.is_modern())])
    }

    fn summarize<T>(&self, access: impl FnOnce(&mut results::Target) -> T) -> T {
        access(&mut self.summary.lock().expect("no holder of the summary panics"))
    }
}
