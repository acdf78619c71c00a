//! Counting results, and deciding what a run amounts to.

use super::{
    findings::{self, Finding},
    words::{self, count, first_few, join},
};
use crate::results::{CheckResult, Level, Report, Status, Target, Transport};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Passed,
    /// Unreachable, not authorized, nothing judged, or cut short.
    Undecided,
    Failed,
}

impl Verdict {
    /// A failure stands even if the run was cut short; a pass needs a whole run of every target.
    pub fn of(report: &Report) -> Self {
        let of_run = if !report.stale.is_empty() {
            Self::Failed
        } else if report.targets.is_empty() || !report.missing_shards.is_empty() {
            Self::Undecided
        } else {
            Self::Passed
        };
        Section::all(report).iter().map(|section| section.verdict).fold(of_run, Self::max)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::Undecided => "No verdict",
            Self::Failed => "Failed",
        }
    }
}

impl CheckResult {
    /// Whether this result fails a run with the given `--fail-on`.
    pub fn fails_run(&self, fail_on: Level) -> bool {
        self.status == Status::Fail && self.accepted.is_none() && self.level <= fail_on
    }
}

/// One target's part of a report.
pub(super) struct Section<'a> {
    pub target: &'a Target,
    pub results: &'a [CheckResult],
    pub findings: Vec<Finding<'a>>,
    pub verdict: Verdict,
}

impl<'a> Section<'a> {
    /// The report's results must be sorted.
    pub fn all(report: &'a Report) -> Vec<Self> {
        report.targets.iter().map(|target| Self::new(report, target)).collect()
    }

    fn new(report: &'a Report, target: &'a Target) -> Self {
        let start = report.results.partition_point(|result| result.target < target.name);
        let end = report.results.partition_point(|result| result.target <= target.name);
        let results = &report.results[start..end];
        let mut section = Self { target, results, findings: findings::group(results), verdict: Verdict::Passed };
        if results.iter().any(|result| result.fails_run(report.fail_on)) {
            section.verdict = Verdict::Failed;
        } else if section.shortfall().is_some() {
            section.verdict = Verdict::Undecided;
        }
        section
    }

    /// Why the target was not judged in full.
    pub fn shortfall(&self) -> Option<&'a str> {
        let judged = self.results.iter().any(|result| matches!(result.status, Status::Pass | Status::Fail));
        self.target.incomplete.as_deref().or((!judged).then_some("nothing was judged: no check passed or failed"))
    }

    /// What the target is, and how it was reached.
    pub fn description(&self) -> String {
        let transport = self.target.transport.map(|transport| match transport {
            Transport::Http => "Streamable HTTP",
            Transport::Sse => "HTTP+SSE",
            Transport::Stdio => "stdio",
        });
        let revisions = words::revisions(self.target.revisions.iter().copied());
        let parts = [self.target.implementation.as_deref(), transport, Some(&revisions)];
        join(parts.into_iter().flatten().filter(|part| !part.is_empty()), "; ")
    }

    /// The counts, and why they are not the whole story.
    pub fn outcome(&self) -> String {
        let counts = (!self.results.is_empty()).then(|| self.tally().summary());
        join([counts.as_deref(), self.shortfall()].into_iter().flatten(), "; ")
    }

    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &'a CheckResult> + use<'a> {
        self.results.iter().filter(move |result| result.status == status)
    }

    /// The findings that no baseline accepts.
    pub fn open(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.findings.iter().filter(|finding| finding.lead.accepted.is_none())
    }

    pub fn tally(&self) -> Tally {
        Tally::of(std::slice::from_ref(self))
    }
}

/// Failures are counted as findings, however many revisions each is on; the rest are counted once per revision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub must: usize,
    pub should: usize,
    pub advice: usize,
    pub accepted: usize,
    pub passed: usize,
    pub blocked: usize,
    pub skipped: usize,
}

impl Tally {
    pub fn of(sections: &[Section]) -> Self {
        let findings = || sections.iter().flat_map(|section| &section.findings).map(|finding| finding.lead);
        let open = |level| findings().filter(|lead| lead.accepted.is_none() && lead.level == level).count();
        let with = |status| sections.iter().map(|section| section.with_status(status).count()).sum();
        Self {
            must: open(Level::Must),
            should: open(Level::Should),
            advice: open(Level::Advice),
            accepted: findings().filter(|lead| lead.accepted.is_some()).count(),
            passed: with(Status::Pass),
            blocked: with(Status::Blocked),
            skipped: with(Status::Skip),
        }
    }

    /// `2 must failures, 1 advice note, 310 passed`.
    pub fn summary(&self) -> String {
        let parts = [
            (self.must > 0).then(|| count(self.must, "must failure")),
            (self.should > 0).then(|| count(self.should, "should failure")),
            (self.advice > 0).then(|| count(self.advice, "advice note")),
            (self.accepted > 0).then(|| format!("{} accepted", self.accepted)),
            Some(format!("{} passed", self.passed)),
            (self.blocked > 0).then(|| format!("{} blocked", self.blocked)),
            (self.skipped > 0).then(|| format!("{} skipped", self.skipped)),
        ];
        join(parts.into_iter().flatten(), ", ")
    }
}

/// What is wrong with the run as a whole rather than with a target, a line each.
pub(super) fn run_problems(report: &Report) -> Vec<String> {
    let mut problems: Vec<_> = report.stale.iter().map(|entry| format!("stale baseline entry: {entry}")).collect();
    if !report.missing_shards.is_empty() {
        problems.push(format!("missing from the merge: shard {}", first_few(report.missing_shards.iter(), 10)));
    }
    if report.targets.is_empty() {
        problems.push("nothing was judged: the run has no target".to_owned());
    }
    problems
}

/// `1.2 s, seed 7, shard 1/4`.
pub(super) fn run_facts(report: &Report) -> String {
    let facts = [
        Some(words::duration(report.duration_ms)),
        report.seed.map(|seed| format!("seed {seed}")),
        report.shard.map(|shard| format!("shard {shard}")),
        report.narrowed.then(|| "selected checks only".to_owned()),
    ];
    join(facts.into_iter().flatten(), ", ")
}

/// Which mcpassay made the run, and when.
pub(super) fn run_line(report: &Report) -> String {
    let started = report.started.parse::<jiff::Timestamp>().map(|time| time.strftime("%F %H:%M UTC, ").to_string());
    format!("mcpassay {}, {}{}", report.version, started.unwrap_or_default(), run_facts(report))
}

/// `2 of 3 targets passed`.
pub(super) fn targets_passed(sections: &[Section]) -> String {
    let passed = sections.iter().filter(|section| section.verdict == Verdict::Passed).count();
    format!("{passed} of {} passed", count(sections.len(), "target"))
}

/// Why a run has no results at all, a line for each target.
pub fn causes_of_silence(report: &Report) -> Vec<String> {
    let sections = Section::all(report);
    let causes = sections.iter().map(|section| match sections.len() {
        1 => section.outcome(),
        _ => format!("{}: {}", section.target.name, section.outcome()),
    });
    causes.chain(run_problems(report)).collect()
}
