//! A campaign's findings in the form that every report is made from.

use mcpassay_protocol::Revision;

use super::{
    Settings,
    case::Case,
    checks::Kind,
    triage::{
        Triage,
        findings::{Finding, Proof, Standing},
    },
};
use crate::{
    catalogue::Check,
    results::{CheckResult, Level, Status},
    target::Target,
};

/// Names the tool or method, the input, and what came of it.
pub fn message(finding: &Finding) -> String {
    let sighting = &finding.sighting;
    let Some(input) = finding.case.as_ref().map(Case::describe) else { return sighting.detail.clone() };
    let joint = if sighting.is_of_rule() { ":" } else { "" };
    let caveat = if finding.standing == Standing::SeenOnce { "; it may depend on earlier calls" } else { "" };
    format!("{input}{joint} {}{caveat}", sighting.detail)
}

/// Each check's findings, or else a pass on each revision where it judged something.
pub fn results(triage: &Triage, fuzzed: &[Revision], target: &Target, settings: &Settings) -> Vec<CheckResult> {
    let of_check = |check: &'static Check| {
        let found =
            triage.findings.all.iter().filter(|finding| finding.sighting.check.id == check.id && finding.is_open());
        let mut results: Vec<_> = found.map(|finding| result(finding, target, settings)).collect();
        let has_judged = |revision: &&Revision| match check.topic() {
            "fuzz" if [Kind::InvalidAccepted, Kind::OutputSchema].map(Kind::check).contains(&check) => {
                triage.rig.has_called_tools
            }
            "fuzz" => true,
            _ => triage.rig.watch.has_applied(check, **revision),
        };
        if results.is_empty() {
            results.extend(
                fuzzed
                    .iter()
                    .filter(has_judged)
                    .map(|revision| check.result(&target.name, *revision, Status::Pass, "")),
            );
        }
        results
    };
    settings.checks.iter().copied().flat_map(of_check).collect()
}

fn result(finding: &Finding, target: &Target, settings: &Settings) -> CheckResult {
    let Finding { sighting, proof, .. } = finding;
    let (status, doubt) = match proof {
        Proof::Given => (Status::Fail, ""),
        Proof::Undecidable => (Status::Blocked, "; it never answered, so it may be slow: try a longer --timeout"),
        _ => (Status::Blocked, "; the run ended before a longer wait could show whether that is a hang"),
    };
    let result = sighting.check.result(&target.name, sighting.revision, status, &(message(finding) + doubt));
    if status != Status::Fail {
        return result;
    }
    let (exchange, count) = (Some(sighting.exchange.evidence(&sighting.focus)), Some(finding.count));
    CheckResult { exchange, count, reproduce: reproducer(finding, target, settings), ..result }
}

fn reproducer(finding: &Finding, target: &Target, settings: &Settings) -> Option<String> {
    let check = finding.sighting.check;
    let mut words = vec![match &finding.case {
        Some(_) => format!("mcpassay replay {}", shell_words::quote(&finding.file.as_ref()?.to_string_lossy())),
        None => format!("mcpassay server --revision {} --only {}", finding.sighting.revision, check.id),
    }];
    words.extend((check.level > Level::Must).then(|| format!("--fail-on {}", check.level)));
    words.extend(settings.repeated_options.iter().chain([&target.invocation]).cloned());
    Some(words.join(" "))
}
