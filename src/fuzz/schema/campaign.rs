//! The loop: try a case, and cut a failure down to its cause.

use std::{collections::BTreeSet, time::Duration};

use mcpassay_protocol::json;
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use tokio::time::Instant;

use super::{
    Settings,
    case::{Case, Corner},
    generate,
    oracle::{Breach, Oracle, judge},
    resolver::Resolver,
};
use crate::report::progress::Progress;

/// The time that shrinking one finding may take, and how far that may run past the end of the campaign.
const SHRINK_TIME: Duration = Duration::from_secs(5);
const OVERTIME: Duration = Duration::from_secs(2);
/// A stall counts only if it lasts this many timeouts on a second try, so that a busy machine is not blamed.
const PATIENCE: u32 = 2;

pub struct Failure {
    pub case: Case,
    pub breach: Breach,
    pub evidence: String,
}

pub struct Finding {
    /// The smallest case that is known to fail.
    pub failure: Failure,
    pub count: u64,
}

#[derive(Default)]
pub struct Tally {
    pub cases: u64,
    pub resolved: u64,
    /// Failures that a new process did not show again.
    pub unconfirmed: u64,
    pub findings: Vec<Finding>,
}

pub struct Campaign<'a> {
    settings: &'a Settings,
    resolver: Resolver<'a>,
    end: Instant,
    /// Up to date at every `await`, so that nothing is lost if the campaign is cut short.
    pub tally: Tally,
}

enum Trial {
    Refused,
    Resolved,
    Failed(Box<Failure>),
}

impl Finding {
    fn explains(&self, oracle: Oracle, corners: &BTreeSet<Corner>) -> bool {
        self.failure.breach.oracle == oracle && self.failure.case.corners().is_subset(corners)
    }
}

impl<'a> Campaign<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let resolver = Resolver::new(&settings.resolver);
        Self { settings, resolver, end: Instant::now() + settings.time, tally: Tally::default() }
    }

    pub async fn run(&mut self) -> anyhow::Result<()> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.settings.seed);
        let progress = Progress::new("fuzzing the resolver");
        let started = Instant::now();
        for _ in 0..self.settings.cases.unwrap_or(u64::MAX) {
            if Instant::now() >= self.end {
                break;
            }
            let case = generate::case(&mut rng);
            if self.would_stall_again(&case) {
                continue;
            }
            let known = self.tally.findings.len();
            let trial = self.try_case(case, 1).await?;
            self.tally.cases += 1;
            match trial {
                Trial::Refused => {}
                Trial::Resolved => self.tally.resolved += 1,
                Trial::Failed(failure) => self.investigate(*failure).await?,
            }
            progress.advance(self.tally.findings.len() > known);
            progress.set_label(format!(
                "{:.0} schemas a second",
                self.tally.cases as f64 / started.elapsed().as_secs_f64()
            ));
        }
        Ok(())
    }

    /// Each stall costs a timeout, so a known one is not provoked again.
    fn would_stall_again(&self, case: &Case) -> bool {
        let stalls = self.tally.findings.iter().filter(|finding| finding.failure.breach.oracle == Oracle::Ends);
        stalls.map(|stall| &stall.failure.case).any(|known| {
            let corners = known.corners();
            !corners.is_empty() && corners.is_subset(&case.corners()) && known.references() <= case.references()
        })
    }

    async fn try_case(&mut self, case: Case, timeouts: u32) -> anyhow::Result<Trial> {
        let text = case.text();
        let reply = self.resolver.resolve(&text, self.settings.timeout * timeouts).await?;
        let outcome = reply.outcome.and_then(|resolved| match resolved {
            Some(resolved) => judge(json::parse(text.as_bytes()).ok().as_ref(), &resolved).map(|()| Trial::Resolved),
            None => Ok(Trial::Refused),
        });
        Ok(outcome.unwrap_or_else(|breach| Trial::Failed(Box::new(Failure { case, breach, evidence: reply.evidence }))))
    }

    async fn fails(&mut self, case: Case, oracle: Oracle) -> anyhow::Result<Option<Failure>> {
        Ok(match self.try_case(case, PATIENCE).await? {
            Trial::Failed(failure) if failure.breach.oracle == oracle => Some(*failure),
            _ => None,
        })
    }

    async fn investigate(&mut self, failure: Failure) -> anyhow::Result<()> {
        let (oracle, corners) = (failure.breach.oracle, failure.case.corners());
        if let Some(known) = self.tally.findings.iter_mut().find(|finding| finding.explains(oracle, &corners)) {
            known.count += 1;
            return Ok(());
        }
        self.resolver.reset();
        let Some(failure) = self.fails(failure.case, oracle).await? else {
            self.tally.unconfirmed += 1;
            return Ok(());
        };
        self.tally.findings.push(Finding { failure, count: 1 });
        let newest = self.tally.findings.len() - 1;
        let deadline = (Instant::now() + SHRINK_TIME).min(self.end + OVERTIME);
        if let Ok(shrunk) = tokio::time::timeout_at(deadline, self.shrink(newest)).await {
            shrunk?;
        }
        self.absorb_into_newest();
        Ok(())
    }

    async fn shrink(&mut self, finding: usize) -> anyhow::Result<()> {
        'smaller: loop {
            let Failure { case, breach, .. } = &self.tally.findings[finding].failure;
            let (case, oracle) = (case.clone(), breach.oracle);
            // How much it takes to stall or to overflow a stack varies from run to run, so that edge is not sought.
            let cuts = if matches!(oracle, Oracle::Ends | Oracle::Survives) { 2 } else { usize::MAX };
            for candidate in case.lighter().take(cuts).chain(case.simpler()) {
                if let Some(failure) = self.fails(candidate, oracle).await? {
                    self.tally.findings[finding].failure = failure;
                    continue 'smaller;
                }
            }
            return Ok(());
        }
    }

    /// An earlier finding may turn out to be a special case of the newest, if its shrinking ran out of time.
    fn absorb_into_newest(&mut self) {
        let Some(mut newest) = self.tally.findings.pop() else { return };
        let is_covered = |old: &mut Finding| newest.explains(old.failure.breach.oracle, &old.failure.case.corners());
        let absorbed: u64 = self.tally.findings.extract_if(.., is_covered).map(|old| old.count).sum();
        newest.count += absorbed;
        self.tally.findings.push(newest);
    }
}
