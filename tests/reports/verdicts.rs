//! Exit codes, and what happens when a report cannot be read or written.

use std::process::Stdio;

use mcpassay::results::{Report, Status, Target};
use serde_json::json;

use super::{Folder, Ran, weather, with_status, without_must_failure};

fn cut_short(mut report: Report) -> Report {
    report.targets[0].incomplete = Some("the server died".into());
    report
}

#[test]
fn only_failures_at_or_above_the_level_fail_the_run() {
    Folder::with(&weather()).run("run.json").ends(1, "Failed: 1 must failure");
    let folder = Folder::with(&without_must_failure());
    folder.run("run.json").ends(0, "Passed: 1 should failure");
    folder.run("run.json --fail-on should").ends(1, "Failed");

    let folder = Folder::with(&with_status(without_must_failure(), "tools/unknown-name", Status::Pass));
    folder.run("run.json --fail-on should").ends(0, "1 advice note");
    folder.run("run.json --fail-on advice --out out").ends(1, "Failed");
    folder.run("out").ends(1, "Failed");
}

#[test]
fn a_run_cut_short_can_fail_but_cannot_pass() {
    Folder::with(&cut_short(weather())).run("run.json").ends(1, "the server died");
    Folder::with(&cut_short(without_must_failure())).run("run.json").ends(3, "No verdict");
}

#[test]
fn a_run_that_judged_nothing_has_no_verdict() {
    let mut report = weather();
    report.results.retain(|result| matches!(result.status, Status::Skip | Status::Blocked));
    Folder::with(&report).run("run.json").ends(3, "nothing was judged");
    Folder::with(&Report { targets: vec![], results: vec![], ..report }).run("run.json").ends(3, "no target");

    let mut report = without_must_failure();
    report.targets.push(Target { name: "idle".into(), ..Target::default() });
    Folder::with(&report).run("run.json").ends(3, "idle: nothing was judged");
}

#[test]
fn a_target_with_no_results_gets_one_line_on_stderr() {
    let folder = Folder::with(&Report { results: vec![], ..cut_short(weather()) });
    let run = folder.run("run.json");
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (3, "", "error: the server died\n"));
    assert!(folder.run("run.json --format json").report().targets[0].incomplete.is_some());
}

#[test]
fn a_failure_counts_even_if_its_target_is_not_listed() {
    Folder::with(&Report { targets: vec![], ..weather() }).run("run.json").ends(1, "name-mismatch");
}

#[test]
fn an_unreadable_report_names_the_cause() {
    let folder = Folder::with(&weather());
    folder.run("absent.json").ends(2, "cannot read the report absent.json");
    folder.save("newer.json", &json!({"format": 2, "results": "in a new shape"}));
    folder.run("newer.json").ends(2, "it has format 2, and this mcpassay reads up to format 1");
    std::fs::write(folder.path("noted.json"), "// ours\n{}").unwrap();
    folder.run("noted.json").ends(2, "it is not plain JSON");
    folder.save("other.json", &json!({"mcpServers": {}}));
    folder.run("other.json").ends(2, "missing field `format`");
}

#[test]
fn an_unusable_folder_is_refused_before_any_work() {
    let run = Folder::with(&weather()).run("absent.json --out run.json/reports").ends(2, "cannot write reports into");
    assert_eq!(run.stdout, "");
}

#[test]
fn a_closed_pipe_is_an_error_and_the_files_are_still_written() {
    let folder = Folder::with(&weather());
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = folder.command("run.json --out out").stdout(Stdio::from(writer)).output().unwrap();
    Ran::from(output).ends(2, "cannot print the report");
    folder.run("out").ends(1, "Failed");
}

/// A limit on the size of files stands in for a full disk: the JSON fits, and the HTML does not.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_earlier_reports_whole() {
    let folder = Folder::with(&without_must_failure());
    folder.run("run.json --out out").ends(0, "Passed");
    folder.save("run.json", &weather());
    let script = r#"trap '' XFSZ; ulimit -f 20; exec "$0" report run.json --out out"#;
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_mcpassay")]).current_dir(folder.path(""));
    Ran::from(shell.output().unwrap()).ends(2, "cannot write out/report.html");
    folder.run("out").ends(0, "Passed");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 6);
}
