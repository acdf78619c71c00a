//! A run from the first launch to the results.

use std::{
    collections::{BTreeSet, HashMap},
    sync::{Arc, Mutex},
};

use futures_util::future::try_join_all;
use mcpassay_protocol::{Revision, Revisions, meta};
use tokio::sync::OnceCell;

use super::{
    Company, Contract, Driver, Launcher, Official, Scenario, Stage, Visit, Who,
    lane::{Lane, Opening},
    lock,
    scenarios::era,
};
use crate::{
    catalogue::{self, Check},
    probe::Timeouts,
    report::{progress::Progress, words},
    results::{self, CheckResult, Side, Status, Transport},
    rules,
    run::Tally,
    verdict::{Outcome, Stop, blocked, skip},
};

/// How much of the client's stderr a report shows.
const STDERR_LINES: usize = 20;
const UNSHOWN: &str = "nothing that the client did shows this";
const SLOW_START: &str = "the client did not connect in time; raise --timeout, or lower --jobs";

#[derive(Clone, Debug)]
pub struct Settings {
    pub checks: Vec<&'static Check>,
    pub revisions: Vec<Revision>,
    pub timeouts: Timeouts,
    /// How many clients run at a time.
    pub jobs: usize,
    /// What a reproducer repeats after the selection: options and the command, quoted for a POSIX shell.
    pub invocation: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            checks: catalogue::checks().iter().filter(|check| check.side() == Side::Client).collect(),
            revisions: Revision::ALL.into(),
            timeouts: Timeouts::default(),
            // One more than there are processors, as some launches only wait.
            jobs: std::thread::available_parallelism().map_or(1, usize::from).min(8) + 1,
            invocation: String::new(),
        }
    }
}

/// The results gather in the run, so that one that is cut short still has those so far.
pub struct Run {
    pub(super) settings: Settings,
    /// Whether the client did anything when it was first asked to log in.
    pub(super) attempts_oauth: OnceCell<Outcome>,
    launcher: Launcher,
    tally: Arc<Tally>,
    progress: Progress,
    summary: Mutex<results::Target>,
    /// The client's stderr in the launch that a check failed in.
    logs: Mutex<HashMap<(&'static str, Revision), String>>,
}

impl Run {
    pub fn new(driver: Driver, settings: Settings, progress: Progress) -> Self {
        let name = driver.name();
        let summary =
            Mutex::new(results::Target { name, transport: Some(driver.transport), ..results::Target::default() });
        let tally = Arc::new(Tally::new(&settings.checks, false));
        let launcher = Launcher::new(driver, settings.timeouts, settings.jobs, tally.observer());
        Self { settings, attempts_oauth: OnceCell::new(), launcher, tally, progress, summary, logs: Mutex::default() }
    }

    /// An error is one of ours or of the command line, such as a program that does not exist.
    pub async fn execute(&self) -> anyhow::Result<()> {
        let eras = [Revisions::MODERN, Revisions::LEGACY].into_iter();
        let eras = eras.filter(|era| self.driver().transport != Transport::Sse || !era.last.is_modern());
        let newest =
            |era: Revisions| self.settings.revisions.iter().copied().filter(|revision| era.contains(*revision)).max();
        let mut lanes: Vec<_> = eras.filter_map(newest).map(|revision| Lane::new(self, revision)).collect();
        if matches!(self.driver().who, Who::Person(_)) {
            return try_join_all(lanes.iter().map(Lane::serve)).await.map(drop);
        }
        let openings = try_join_all(lanes.iter_mut().map(Lane::open)).await?;
        let mut working = Vec::new();
        for (lane, opening) in lanes.iter().zip(&openings) {
            match opening {
                // Nothing is known of this era, so the verdict is not whole even if the other works.
                Opening::Unspoken(visit) if visit.never_started() => {
                    self.cut_short(explain(no_conversation(visit), visit))
                }
                Opening::Unspoken(visit) if lane.revision.is_modern() => {
                    self.record(&era::UNSPOKEN, visit, |outcome| outcome)
                }
                Opening::Unspoken(_) => {}
                Opening::Broken(visit) => {
                    self.presume(lane.revision, &blocked("the client does not work with a plain server"));
                    self.cut_short(explain(&format!("against a plain server on {} the client", lane.revision), visit));
                }
                Opening::Working(start) => {
                    self.presume(lane.revision, &skip(UNSHOWN));
                    self.describe(start.baseline());
                    working.push((lane, start));
                }
            }
        }
        if let Some(Opening::Unspoken(visit)) = openings.last().filter(|_| working.is_empty()) {
            self.cut_short(explain(no_conversation(visit), visit));
        }
        let newest = working.first().map(|(lane, _)| lane.revision);
        let completing =
            working.iter().map(|(lane, start)| lane.complete(start, newest.filter(|newest| *newest > lane.revision)));
        try_join_all(completing).await.map(drop)
    }

    /// Says why the verdict is not whole.
    pub fn cut_short(&self, cause: String) {
        lock(&self.summary).incomplete.get_or_insert(cause);
    }

    /// The verdicts so far.
    pub fn results(&self) -> (results::Target, Vec<CheckResult>) {
        let mut summary = lock(&self.summary).clone();
        let mut results = self.tally.results(&summary.name);
        results.retain(|result| self.settings.revisions.contains(&result.revision));
        results
            .iter_mut()
            .filter(|result| result.status == Status::Fail)
            .for_each(|failure| self.add_evidence(failure));
        let judged = results.iter().filter(|result| matches!(result.status, Status::Pass | Status::Fail));
        summary.revisions = judged.clone().map(|result| result.revision).collect::<BTreeSet<_>>().into_iter().collect();
        let judged_on: HashMap<_, _> = judged.map(|result| (result.id.clone(), result.revision)).collect();
        for unshown in results.iter_mut().filter(|result| result.message == UNSHOWN) {
            if let Some(revision) = judged_on.get(&unshown.id) {
                unshown.message = format!("it was judged on {revision}");
            }
        }
        (summary, results)
    }

    pub(super) fn driver(&self) -> &Driver {
        &self.launcher.driver
    }

    pub(super) async fn launch(
        &self,
        revision: Revision,
        scenarios: &[&'static Scenario],
        more: impl FnOnce(&mut Stage),
    ) -> anyhow::Result<Visit> {
        self.progress.add_total(1);
        let visit = Box::pin(self.launcher.launch(revision, scenarios, more)).await;
        self.progress.advance(false);
        visit
    }

    /// A scenario runs for its own checks. Those that share a launch also run for the rules, to give them traffic.
    pub(super) fn is_chosen(&self, scenario: &Scenario) -> bool {
        let is_any_rule = |check: &&Check| check.provoked_by.is_empty() && rules::find(&check.id).is_some();
        let feeds_rules = || scenario.company == Company::Shares && self.settings.checks.iter().any(is_any_rule);
        scenario.lead().is_some_and(|lead| lead.runs_on(self.driver().transport))
            && (self.driver().contract == Contract::Plain || scenario.official != Official::Unable)
            && (self.reports(scenario) || feeds_rules())
    }

    /// Whether one of the checks of `scenario` is reported.
    pub(super) fn reports(&self, scenario: &Scenario) -> bool {
        self.settings.checks.iter().any(|check| scenario.judges.iter().any(|(id, _)| *id == check.id))
    }

    /// Records the verdict of each judge of `scenario`, as `qualify` leaves it.
    pub(super) fn record(&self, scenario: &Scenario, visit: &Visit, qualify: impl Fn(Outcome) -> Outcome) {
        for (check, judge) in scenario.checks().filter(|(check, _)| check.runs_on(self.driver().transport)) {
            let Some(revision) = charged_at(scenario, check, visit) else { continue };
            let outcome = if visit.never_started() { blocked(SLOW_START) } else { qualify(judge(visit)) };
            if matches!(outcome, Err(Stop::Fail(..))) && visit.ending != super::Ending::Clean {
                lock(&self.logs).entry((&check.id, revision)).or_insert_with(|| last_lines(&visit.stderr));
            }
            self.tally.record(check, revision, &outcome, &[]);
        }
    }

    /// Records why `scenario` is not run.
    pub(super) fn record_all(&self, scenario: &Scenario, served: Revision, stop: &Stop) {
        for (check, _) in scenario.checks().filter(|(check, _)| check.revisions.contains(served)) {
            self.tally.unless_seen(check, served, &Err(stop.clone()));
        }
    }

    fn presume(&self, revision: Revision, outcome: &Outcome) {
        let applies = |check: &&&Check| check.revisions.contains(revision) && check.runs_on(self.driver().transport);
        self.settings.checks.iter().filter(applies).for_each(|check| self.tally.unless_seen(check, revision, outcome));
    }

    fn describe(&self, baseline: &Visit) {
        let info = baseline.sent.iter().find_map(|sent| {
            let info = meta::of_request(sent.message(), meta::CLIENT_INFO).or(sent.params().get("clientInfo"))?;
            Some(words::clip(&format!("{} {}", info["name"].as_str()?, info["version"].as_str()?), 80))
        });
        let mut summary = lock(&self.summary);
        summary.implementation = summary.implementation.take().or(info);
        if self.driver().contract == Contract::Plain && !baseline.is_thorough() && summary.notes.is_empty() {
            summary
                .notes
                .push("the client does not call every tool that it is offered, so many checks are skipped".into());
        }
    }

    fn add_evidence(&self, failure: &mut CheckResult) {
        let causes =
            self.tally.offence(&failure.id, failure.revision).map(|offence| offence.causes).unwrap_or_default();
        let needed = if rules::find(&failure.id).is_some() { causes.len() } else { 1 };
        let selection = causes.iter().take(needed).map(|id| format!(" --only {id}")).collect::<String>();
        failure.reproduce = Some(format!("mcpassay client{selection} {}", self.settings.invocation));
        let logs = lock(&self.logs);
        let stderr = logs
            .iter()
            .find(|((id, revision), log)| (*id, *revision) == (&failure.id, failure.revision) && !log.is_empty());
        if let (Some(evidence), Some((_, stderr))) = (&mut failure.exchange, stderr) {
            evidence.response += &format!("\n\n(the client's stderr ends with)\n{stderr}");
        }
    }
}

/// The revision that a verdict is filed under. What a modern client does about a legacy server is a modern matter,
/// and the other way round.
fn charged_at(scenario: &Scenario, check: &Check, visit: &Visit) -> Option<Revision> {
    let spoken = visit.sent.iter().map(|sent| sent.revision).filter(|_| scenario.served.is_some());
    [visit.revision].into_iter().chain(spoken).find(|revision| check.revisions.contains(*revision))
}

fn no_conversation(visit: &Visit) -> &'static str {
    match visit.sent.first() {
        None => "the client never connected, and",
        Some(sent) if sent.exchange.sent.is_none() => {
            "the client posted nothing (for HTTP+SSE, add --transport sse), and"
        }
        Some(_) => "the client speaks none of the revisions that were tried, and",
    }
}

pub fn explain(subject: &str, visit: &Visit) -> String {
    let stderr = (!visit.stderr.is_empty()).then(|| format!("; its stderr ends with:\n{}", last_lines(&visit.stderr)));
    format!("{subject} {}{}", visit.ending, stderr.unwrap_or_default())
}

pub fn last_lines(text: &str) -> String {
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(STDERR_LINES)..].join("\n")
}
