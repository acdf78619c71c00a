//! Fuzzing a `$ref` resolver that speaks the JSON Lines form of `schema inline --lines`.
//!
//! [`generate`] and [`oracle`] do no I/O, so other fuzzers can share them.

mod campaign;
pub mod case;
pub mod generate;
pub mod oracle;
mod resolver;

use std::time::Duration;

use mcpassay_protocol::Revision;

use self::{
    campaign::{Campaign, Finding, Tally},
    oracle::Oracle,
};
use crate::{
    process::Program,
    report::words::{clip, count, join},
    results::{CheckResult, Command, Evidence, Report, Status, Target},
};

pub struct Settings {
    pub resolver: Program,
    /// The resolver's command as it is shown.
    pub name: String,
    pub seed: u64,
    pub time: Duration,
    pub cases: Option<u64>,
    /// The time that one schema may take.
    pub timeout: Duration,
}

/// Fuzzes until the time is up or `interruption` resolves, and reports what was found by then.
pub async fn fuzz(settings: &Settings, interruption: impl Future<Output = ()>) -> Report {
    let mut report = Report::start(Command::Fuzz);
    let mut campaign = Campaign::new(settings);
    let incomplete = tokio::select! {
        ended = campaign.run() => ended.err().map(|error| format!("{error:#}")),
        () = interruption => Some("interrupted".to_owned()),
    };
    let tally = campaign.tally;
    if tally.cases > 0 {
        report.results = Oracle::ALL.into_iter().flat_map(|oracle| results(oracle, &tally, settings)).collect();
    }
    report.seed = Some(settings.seed);
    report.targets.push(Target { name: settings.name.clone(), notes: notes(&tally), incomplete, ..Target::default() });
    report.finish();
    report
}

fn notes(tally: &Tally) -> Vec<String> {
    let tried =
        format!("{} tried, {} of them resolved without fault", count(tally.cases as usize, "schema"), tally.resolved);
    let unconfirmed = (tally.unconfirmed > 0)
        .then(|| format!("{} did not recur in a new process", count(tally.unconfirmed as usize, "failure")));
    [tried].into_iter().chain(unconfirmed).collect()
}

/// An oracle's findings, or else its one other result.
fn results(oracle: Oracle, tally: &Tally, settings: &Settings) -> Vec<CheckResult> {
    let (id, title, fix) = oracle.entry();
    let passed = CheckResult {
        id: id.to_owned(),
        revision: Revision::LATEST,
        level: oracle.level(),
        status: Status::Pass,
        message: String::new(),
        target: settings.name.clone(),
        title: title.to_owned(),
        count: None,
        side: None,
        requirements: Vec::new(),
        fix: None,
        exchange: None,
        reference: None,
        reproduce: None,
        accepted: None,
    };
    let failed = |Finding { failure, count }: &Finding| {
        let corners = join(failure.case.corners().into_iter().map(case::Corner::phrase), " and ");
        let cause = if corners.is_empty() { corners } else { format!("on a schema with {corners}, ") };
        CheckResult {
            status: Status::Fail,
            message: format!("{cause}{}", failure.breach.detail),
            count: Some(*count),
            fix: Some(fix.to_owned()),
            exchange: Some(Evidence { request: clip(&failure.case.shown(), 4000), response: failure.evidence.clone() }),
            reproduce: Some(format!("{} | {}", failure.case.printer(), settings.name)),
            ..passed.clone()
        }
    };
    let failures: Vec<_> =
        tally.findings.iter().filter(|found| found.failure.breach.oracle == oracle).map(failed).collect();
    let needs_a_result = !matches!(oracle, Oracle::Survives | Oracle::Ends | Oracle::Answers);
    match failures.is_empty() {
        true if needs_a_result && tally.resolved == 0 => {
            vec![CheckResult { status: Status::Blocked, message: "no schema was resolved".to_owned(), ..passed }]
        }
        true => vec![passed],
        false => failures,
    }
}
