//! Writing, applying and pruning baselines.

use mcpassay::results::{Command, Report, Shard, Status, Target};
use serde_json::{Value, json};

use super::{Folder, Ran, results_of, weather, with_status, without_must_failure};

const MISMATCH: &str = "headers/name-mismatch";

impl Folder {
    fn accepting(report: &Report, entries: Value) -> Self {
        let folder = Self::with(report);
        folder.save("known.json", &json!({"format": 1, "accept": entries}));
        folder
    }

    fn gate(&self, option: &str) -> Ran {
        self.run(format!("run.json --baseline known.json {option}").trim_end())
    }

    fn baseline(&self) -> Value {
        serde_json::from_str(&self.read("known.json")).unwrap()
    }
}

#[test]
fn a_written_baseline_accepts_those_failures_and_no_others() {
    let folder = Folder::with(&weather());
    folder.gate("").ends(2, "--write-baseline creates it");
    folder.gate("--write-baseline").ends(0, "now accepts 2 known failures");
    folder.gate("--fail-on should").ends(0, "accepted must  headers/name-mismatch");
    folder.save("run.json", &with_status(weather(), "jsonrpc/string-id", Status::Fail));
    folder.gate("").ends(1, "FAIL must  jsonrpc/string-id");
}

#[test]
fn an_entry_accepts_only_what_all_its_members_match() {
    let code = |entry: Value| Folder::accepting(&weather(), json!([entry])).gate("").code;
    assert_eq!(code(json!({"id": "headers/*", "target": "http://127.0.0.1:*", "message": "`forecast`"})), 0);
    assert_eq!(code(json!({"id": MISMATCH, "target": "other"})), 1);
    assert_eq!(code(json!({"id": MISMATCH, "message": "something else"})), 1);
    assert_eq!(code(json!({"id": MISMATCH, "revisions": ["2025-11-25"]})), 1);
}

#[test]
fn a_stale_entry_fails_until_it_is_pruned() {
    let kept = json!({"id": "tools/unknown-name", "revisions": ["2025-11-25"], "reason": "SDK"});
    let partly_fixed = json!({"id": "tools/unknown-name", "revisions": ["2025-06-18", "2025-11-25"], "reason": "SDK"});
    let folder =
        Folder::accepting(&without_must_failure(), json!([{"id": "headers/*"}, {"id": "tols/x"}, partly_fixed]));
    let run = folder.gate("").ends(1, "headers/* no longer fails;").ends(1, "tols/x matches no check");
    run.ends(1, "tools/unknown-name no longer fails on 2025-06-18;");
    folder.gate("--prune-baseline").ends(0, "SDK");
    assert_eq!(folder.baseline()["accept"], json!([kept]));
}

#[test]
fn an_entry_is_not_stale_without_proof() {
    let mut cut_short = without_must_failure();
    cut_short.targets[0].incomplete = Some("interrupted".into());
    let unproven = [
        with_status(weather(), MISMATCH, Status::Blocked),
        with_status(weather(), MISMATCH, Status::Skip),
        Report { narrowed: true, ..without_must_failure() },
        Report { command: Command::Fuzz, ..without_must_failure() },
        Report { shard: Some(Shard { index: 1, count: 2 }), ..without_must_failure() },
        cut_short,
    ];
    for report in unproven {
        let folder = Folder::accepting(&report, json!([{"id": "headers/*"}]));
        assert_eq!(folder.gate("--format json").report().stale, [""; 0]);
    }
}

#[test]
fn updating_keeps_globs_and_reasons_and_pruning_accepts_nothing() {
    let glob = json!({"id": "tools/*", "reason": "upstream"});
    let folder = Folder::accepting(&weather(), json!([glob]));
    folder.gate("--prune-baseline").ends(1, "FAIL must");
    folder.gate("--update-baseline").ends(0, "upstream");
    assert_eq!(folder.baseline()["accept"], json!([glob, {"id": MISMATCH, "revisions": ["2026-07-28"], "reason": ""}]));
}

#[test]
fn a_check_newer_than_the_baseline_is_shown_but_does_not_fail() {
    let folder = Folder::with(&weather());
    folder.save("known.json", &json!({"format": 1, "accept": [], "checks": ["jsonrpc/string-id"]}));
    folder.gate("").ends(0, "newer than the baseline");
    folder.gate("--update-baseline").ends(0, "it is in the baseline");
    assert!(folder.baseline()["checks"].as_array().unwrap().contains(&json!(MISMATCH)));
}

#[test]
fn a_check_that_did_not_run_when_the_baseline_was_written_is_not_new() {
    let mut narrowed = Report { narrowed: true, ..weather() };
    narrowed.results.retain(|result| result.id != MISMATCH);
    let folder = Folder::with(&narrowed);
    folder.gate("--write-baseline").ends(0, "Passed");
    folder.save("run.json", &weather());
    folder.gate("").ends(1, "FAIL must  headers/name-mismatch");
}

#[test]
fn with_several_targets_an_entry_is_for_one_of_them() {
    let two_targets = |second_status| {
        let mut report = weather();
        let mut second = results_of(&mut report, MISMATCH).next().unwrap().clone();
        (second.target, second.status) = ("second".into(), second_status);
        report.targets.push(Target { name: "second".into(), ..Target::default() });
        report.results.push(second);
        report
    };
    let folder = Folder::with(&two_targets(Status::Pass));
    folder.gate("--write-baseline").ends(0, "2 of 2 targets passed");
    folder.save("run.json", &two_targets(Status::Fail));
    folder.gate("").ends(1, "Failed      second");
}

#[test]
fn a_run_cut_short_does_not_overwrite_the_baseline() {
    let folder = Folder::accepting(&Report { results: vec![], ..weather() }, json!([{"id": MISMATCH}]));
    folder.gate("--write-baseline").ends(3, "left as it was");
    assert_eq!(folder.baseline()["accept"], json!([{"id": MISMATCH}]));
}

#[test]
fn a_bad_baseline_names_the_cause() {
    Folder::accepting(&weather(), json!([{"id": "x", "revision": "2025-11-25"}]))
        .gate("")
        .ends(2, "unknown field `revision`");
    Folder::accepting(&weather(), json!([{"id": "x", "revisions": ["2025"]}])).gate("").ends(2, "not an MCP revision");
    let folder = Folder::with(&weather());
    folder.run("run.json --write-baseline").ends(2, "--baseline FILE");
    folder.save("known.json", &json!({"format": 2}));
    folder.gate("").ends(2, "it has format 2");
}
