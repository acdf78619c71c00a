//! What each format looks like, and that it is valid.

use std::{fs, path::PathBuf, process::Command};

use mcpassay::results::{Report, Shard, Side, Status};
use serde_json::Value;

use super::{Folder, hostile_text::hostile, results_of, weather, with_status, without_must_failure};

fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path("../../snapshots/reports");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

#[test]
fn each_format_matches_its_snapshot() {
    let folder = Folder::with(&weather());
    for format in ["text", "markdown", "junit", "sarif", "badge", "github"] {
        assert_snapshot(format, &folder.run(&format!("run.json --format {format}")).stdout);
    }
    assert_snapshot("text-in-full", &folder.run("run.json --verbose --compare").stdout);
}

#[test]
fn json_comes_back_unchanged() {
    assert_eq!(Folder::with(&weather()).run("run.json --format json").stdout, include_str!("weather.json"));
}

#[test]
fn the_ledger_gives_totals_for_each_judged_revision() {
    let report = Folder::with(&Report { coverage: vec![], ..weather() }).run("run.json --format json").report();
    assert!(report.coverage.iter().map(|total| total.revision).eq(report.targets[0].revisions.iter().copied()));
    assert!(report.coverage.iter().all(|total| 0 < total.checked && total.checked < total.requirements));
}

#[test]
fn colour_is_only_for_those_who_ask() {
    let folder = Folder::with(&weather());
    let coloured = |variables: &[&str]| {
        let mut command = folder.command("run.json");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!coloured(&[]));
    assert!(coloured(&["CLICOLOR_FORCE"]));
    assert!(!coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn the_badge_says_when_a_pass_is_qualified() {
    let badge = |report, options: &str| Folder::with(&report).run(&format!("run.json --format badge{options}"));
    badge(without_must_failure(), "").ends(0, "MCP conformance: passed");
    badge(Report { narrowed: true, ..without_must_failure() }, "").ends(0, ": partial run");
    badge(weather(), " --baseline known.json --write-baseline").ends(0, ": 2 known failures");
}

#[test]
fn markdown_fits_in_a_comment_however_much_fails() {
    let mut report = weather();
    let failure = results_of(&mut report, "headers/name-mismatch").next().unwrap().clone();
    report
        .results
        .extend((0..500).map(|n| mcpassay::results::CheckResult { id: format!("many/{n}"), ..failure.clone() }));
    let markdown = Folder::with(&report).run("run.json --format markdown").ends(1, "Cut short").stdout;
    assert!(markdown.len() < 65_536);
    assert_eq!(markdown.matches("<details>").count(), markdown.matches("</details>").count());
}

/// Between them, these use every member of the model.
fn varied_reports() -> [Report; 4] {
    let shard = Shard { index: 1, count: 2 };
    let mut odd =
        Report { seed: Some(7), shard: Some(shard), missing_shards: vec![shard], narrowed: true, ..hostile() };
    odd.results[0].side = Some(Side::Client);
    let clean = with_status(without_must_failure(), "tools/unknown-name", Status::Pass);
    [weather(), clean, odd, Report { results: vec![], ..weather() }]
}

fn assert_valid(schema: &Value, document: &Value) {
    let validator = jsonschema::options().should_validate_formats(true).build(schema).unwrap();
    let errors: Vec<_> =
        validator.iter_errors(document).map(|error| format!("{}: {error}", error.instance_path())).collect();
    assert_eq!(errors, [""; 0]);
}

/// Makes the schema refuse members that it does not describe.
fn close(schema: &mut Value) {
    let Some(members) = schema.as_object_mut() else { return };
    members.values_mut().for_each(close);
    if members.contains_key("properties") {
        members.insert("additionalProperties".into(), false.into());
    }
}

#[test]
fn the_published_schema_describes_every_member() {
    let mut schema = serde_json::from_str(&Folder::with(&weather()).run("--schema").stdout).unwrap();
    close(&mut schema);
    for report in varied_reports() {
        assert_valid(&schema, &serde_json::to_value(report).unwrap());
    }
}

fn official_schema(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MCPASSAY_REPORT_SCHEMAS").expect("set it to what fetch-schemas prints")).join(name)
}

#[test]
#[ignore = "reads the SARIF schema from MCPASSAY_REPORT_SCHEMAS"]
fn sarif_is_valid() {
    let schema = serde_json::from_slice(&fs::read(official_schema("sarif-2.1.0.json")).unwrap()).unwrap();
    for report in varied_reports() {
        assert_valid(
            &schema,
            &serde_json::from_str(&Folder::with(&report).run("run.json --format sarif").stdout).unwrap(),
        );
    }
}

#[test]
#[ignore = "reads the JUnit schema from MCPASSAY_REPORT_SCHEMAS, with xmllint"]
fn junit_is_valid() {
    for report in varied_reports() {
        let folder = Folder::with(&report);
        folder.run("run.json --out .");
        let files = [official_schema("junit-10.xsd"), folder.path("junit.xml")];
        let checked = Command::new("xmllint").args(["--noout", "--schema"]).args(files).output().unwrap();
        assert!(checked.status.success(), "{}", String::from_utf8_lossy(&checked.stderr));
    }
}
