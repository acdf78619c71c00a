//! SARIF 2.1.0: a rule per failing check and a result per finding.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{
    findings::Finding,
    verdict::{self, Section},
    words::{self, plain},
};
use crate::results::{CheckResult, Citation, Level, Report};

pub fn log(report: &Report) -> Value {
    let sections = Section::all(report);
    let findings = || sections.iter().flat_map(|section| &section.findings);
    let rules: BTreeMap<_, _> = findings().map(|finding| (&finding.lead.id, finding.lead)).collect();
    let shortfalls =
        sections.iter().filter_map(|section| Some(format!("{}: {}", section.target.name, section.shortfall()?)));
    let problems: Vec<_> = shortfalls
        .chain(verdict::run_problems(report))
        .map(|problem| json!({"level": "error", "message": message([problem])}))
        .collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "mcpassay",
                "version": report.version,
                "rules": rules.into_values().map(rule).collect::<Value>(),
            }},
            "invocations": [{"executionSuccessful": problems.is_empty(), "toolExecutionNotifications": problems}],
            "results": findings().map(|finding| result(finding, sections.len() > 1)).collect::<Value>(),
        }],
    })
}

fn rule(check: &CheckResult) -> Value {
    let requirements = check.requirements.iter().map(|requirement| &requirement.text);
    let mut rule = json!({
        "id": check.id,
        "shortDescription": message([&check.title]),
        "help": message([&check.title].into_iter().chain(requirements).chain(&check.fix)),
        "defaultConfiguration": {"level": level(check.level)},
        "properties": {"tags": ["mcp", check.level]},
    });
    if let Some(url) = check.requirements.iter().find_map(Citation::link) {
        rule["helpUri"] = url.as_str().into();
    }
    rule
}

fn result(finding: &Finding, several_targets: bool) -> Value {
    let lead = finding.lead;
    // Code scanning needs a file for every result, and a running server has none. A path stands in for it; a lone
    // target's name is left out of it, so that a changing port does not make an old alert a new one.
    let place = if several_targets { format!("mcp/{}", path_safe(&lead.target)) } else { "mcp".to_owned() };
    json!({
        "ruleId": lead.id,
        "level": level(lead.level),
        "message": message([format!("{} ({})", lead.message, finding.scope())]),
        "locations": [{
            "physicalLocation": {"artifactLocation": {"uri": place}, "region": {"startLine": 1}},
            "logicalLocations": [{"name": lead.target}],
        }],
        "partialFingerprints": {"check/v1": format!("{place}/{}", lead.id)},
        "suppressions": lead.accepted.iter().map(|reason| json!({"kind": "external", "justification": reason})).collect::<Value>(),
        "properties": {
            "revisions": finding.results.iter().map(|result| result.revision).collect::<Vec<_>>(),
            "exchange": lead.exchange,
            "reproduce": lead.reproduce,
        },
    })
}

fn path_safe(name: &str) -> String {
    url::form_urlencoded::byte_serialize(name.as_bytes()).collect()
}

fn level(level: Level) -> &'static str {
    match level {
        Level::Must => "error",
        Level::Should => "warning",
        Level::Advice => "note",
    }
}

/// Even in a plain message, SARIF reads `[text](uri)` as a link and `{0}` as a placeholder.
fn message(paragraphs: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let text = words::join(paragraphs.into_iter().map(|paragraph| plain(paragraph.as_ref())), "\n\n");
    let escapes = [("\\", r"\\"), ("[", r"\["), ("]", r"\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text, |text, (special, escaped)| text.replace(special, escaped))})
}
