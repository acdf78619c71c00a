//! Launch after launch, and the findings that come of them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use anyhow::ensure;
use futures_util::future::try_join_all;
use mcpassay_protocol::Revision;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use tokio::time::Instant;

use super::{
    Settings,
    case::Case,
    layer, lock,
    trial::{Patience, Trial},
};
use crate::{
    client::{Ending, explain},
    report::{progress::Progress, words::count},
    results::{self, CheckResult, Status, Transport},
    rules,
};

/// What was found gathers in the campaign, so that one that is cut short still has it.
pub struct Campaign<'a> {
    settings: &'a Settings,
    progress: &'a Progress,
    next_case: AtomicU64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    cases: usize,
    /// Failures that are being reduced, or that did not recur.
    unconfirmed: usize,
    passes: BTreeMap<(String, Revision), CheckResult>,
    findings: Vec<Finding>,
    notes: Vec<String>,
    incomplete: Option<String>,
}

struct Finding {
    result: CheckResult,
    /// Of its reduced case. A broken rule, or a panic that names its site, needs none to be told from others.
    causes: BTreeSet<String>,
    panic_site: Option<String>,
}

/// A revision that the client works on, and what it asks about there.
struct Era {
    revision: Revision,
    subjects: Vec<String>,
}

impl<'a> Campaign<'a> {
    pub fn new(settings: &'a Settings, progress: &'a Progress) -> Self {
        Self { settings, progress, next_case: AtomicU64::new(0), state: Mutex::default() }
    }

    pub async fn run(&self) -> anyhow::Result<()> {
        let eras = self.working_eras().await?;
        if eras.is_empty() {
            return Ok(());
        }
        if let Some(case) = &self.settings.only_case {
            let trial = Trial::run(self.settings, case, Patience::Full).await?;
            if trial.made.len() < case.mutations.len() {
                lock(&self.state).notes.push("the client gave no occasion for some of the mutations".into());
            }
            return self.triage(case, trial).await;
        }
        let deadline = Instant::now() + self.settings.time;
        try_join_all((0..self.settings.jobs).map(|_| self.work(&eras, deadline))).await.map(drop)
    }

    pub fn cut_short(&self, cause: String) {
        lock(&self.state).incomplete.get_or_insert(cause);
    }

    pub fn results(self) -> (results::Target, Vec<CheckResult>) {
        let State { cases, unconfirmed, mut passes, findings, mut notes, incomplete } =
            std::mem::take(&mut *lock(&self.state));
        let mut results: Vec<_> = findings.into_iter().map(|finding| finding.result).collect();
        passes.retain(|(id, _), _| results.iter().all(|failure| failure.id != *id));
        results.extend(passes.into_values());
        notes.insert(0, format!("{} tried", count(cases, "case")));
        notes.extend((unconfirmed > 0).then(|| format!("a re-run did not confirm {}", count(unconfirmed, "failure"))));
        let revisions = Vec::from_iter(results.iter().map(|result| result.revision).collect::<BTreeSet<_>>());
        let (name, transport) = (self.settings.driver.name(), Some(self.settings.driver.transport));
        (results::Target { name, transport, revisions, notes, incomplete, ..results::Target::default() }, results)
    }

    /// Launches the client against an unchanged server of each era: only where that works does a failure mean anything.
    async fn working_eras(&self) -> anyhow::Result<Vec<Era>> {
        let cases: Vec<_> = self.newest_revisions().into_iter().map(Case::plain).collect();
        ensure!(!cases.is_empty(), "HTTP+SSE has no modern era");
        let controls = try_join_all(cases.iter().map(|case| Trial::run(self.settings, case, Patience::Full))).await?;
        let (mut eras, mut complaints) = (Vec::new(), Vec::new());
        for (case, control) in cases.iter().zip(controls) {
            let visit = &control.visit;
            let served = visit.answered.iter().filter(|exchange| exchange.result().is_some());
            let subjects: BTreeSet<_> = served.filter_map(|exchange| layer::subject(exchange.request()?)).collect();
            if visit.ending == Ending::Clean && visit.has_begun() && !subjects.is_empty() {
                eras.push(Era { revision: visit.revision, subjects: Vec::from_iter(subjects) });
                self.triage(case, control).await?;
            } else {
                let deed = if visit.sent.is_empty() { "never connected, and" } else { "did not get through, and" };
                complaints
                    .push(explain(&format!("against a plain server on {} the client {deed}", case.revision), visit));
                lock(&self.state).notes.push(format!("not fuzzed on {}, where a plain launch fails", case.revision));
            }
        }
        if let Some(complaint) = complaints.pop().filter(|_| eras.is_empty()) {
            self.cut_short(complaint);
        }
        lock(&self.state).cases = 0;
        Ok(eras)
    }

    fn newest_revisions(&self) -> Vec<Revision> {
        let Settings { only_case, revisions, driver, .. } = self.settings;
        let chosen = only_case.as_ref().map_or(revisions.as_slice(), |case| std::slice::from_ref(&case.revision));
        let newest = |is_modern| chosen.iter().copied().filter(|revision| revision.is_modern() == is_modern).max();
        newest(true).filter(|_| driver.transport != Transport::Sse).into_iter().chain(newest(false)).collect()
    }

    /// A case depends only on the seed and its number, not on which job draws it.
    async fn work(&self, eras: &[Era], deadline: Instant) -> anyhow::Result<()> {
        let base: u64 = StdRng::seed_from_u64(self.settings.seed).random();
        loop {
            let number = self.next_case.fetch_add(1, Ordering::Relaxed);
            if Instant::now() >= deadline || self.settings.cases.is_some_and(|cases| number >= cases) {
                return Ok(());
            }
            let era = &eras[(number % eras.len() as u64) as usize];
            let mut rng = StdRng::seed_from_u64(base.wrapping_add(number));
            let case = Case::random(era.revision, &era.subjects, self.settings.driver.transport, &mut rng);
            let trial = Trial::run(self.settings, &case, Patience::Brief).await?;
            self.progress.advance(trial.failures().next().is_some());
            self.triage(&case, trial).await?;
        }
    }

    async fn triage(&self, case: &Case, trial: Trial) -> anyhow::Result<()> {
        lock(&self.state).take_passes(&trial);
        for id in trial.failures().map(|failure| &failure.id) {
            if lock(&self.state).count_if_known(id, &trial) {
                continue;
            }
            lock(&self.state).unconfirmed += 1;
            let reduced = self.reduce(case.clone(), id).await?;
            let again = Trial::run(self.settings, &reduced, Patience::Full).await?;
            if let Some(failure) = again.failure(id) {
                let reproduce = Some(self.reproducer(&reduced));
                lock(&self.state).confirm(CheckResult { count: Some(1), reproduce, ..failure }, &again);
            }
        }
        Ok(())
    }

    /// Drops each mutation without which the check still fails.
    async fn reduce(&self, mut case: Case, id: &str) -> anyhow::Result<Case> {
        for index in (0..case.mutations.len()).rev() {
            let smaller = case.without(index);
            // The launch without any was the control.
            if !smaller.mutations.is_empty()
                && Trial::run(self.settings, &smaller, Patience::Brief).await?.failure(id).is_some()
            {
                case = smaller;
            }
        }
        Ok(case)
    }

    fn reproducer(&self, case: &Case) -> String {
        format!("mcpassay fuzz client --case {} {}", shell_words::quote(&case.to_string()), self.settings.invocation)
    }
}

impl State {
    fn take_passes(&mut self, trial: &Trial) {
        self.cases += 1;
        for pass in trial.results.iter().filter(|result| result.status == Status::Pass) {
            self.passes.entry((pass.id.clone(), pass.revision)).or_insert_with(|| pass.clone());
        }
    }

    /// A failure is known if its launch held all that brings a finding about.
    fn count_if_known(&mut self, id: &str, trial: &Trial) -> bool {
        let explains = |finding: &&mut Finding| {
            finding.result.id == id
                && (rules::find(id).is_some() || finding.panic_site.as_deref() == trial.panic_site())
                && finding.causes.iter().all(|cause| trial.made.iter().any(|made| made.cause == *cause))
        };
        let known = self.findings.iter_mut().find(explains);
        known.map(|finding| *finding.result.count.get_or_insert(0) += 1).is_some()
    }

    /// Another job may have found the same meanwhile.
    fn confirm(&mut self, result: CheckResult, trial: &Trial) {
        self.unconfirmed -= 1;
        if !self.count_if_known(&result.id, trial) {
            let panic_site = trial.panic_site().map(str::to_owned);
            let needs_causes = rules::find(&result.id).is_none() && panic_site.is_none();
            let causes = trial.made.iter().filter(|_| needs_causes).map(|made| made.cause.clone()).collect();
            self.findings.push(Finding { result, causes, panic_site });
        }
    }
}
