//! Each bug is reported once and cut down, its file fails on a fresh server and passes on the twin, and the twin is
//! blamed for nothing.

use std::{future::pending, path::Path, time::Duration};

use globset::{Glob, GlobSet};
use mcpassay::{
    catalogue::suite_file,
    faults::Layer,
    fuzz::server::{Settings, checks, fuzz},
    probe::Timeouts,
    reference,
    report::progress::Progress,
    results::{CheckResult, Level, Status, Transport},
    rules,
    run::{self, Run},
};

use crate::planted::{self, Planted};

const TIMEOUT: Duration = Duration::from_secs(5);

fn every_tool() -> GlobSet {
    GlobSet::new([Glob::new("*").unwrap()]).unwrap()
}

async fn failures(server: Layer, transport: Transport, cases: u64, folder: &Path) -> Vec<CheckResult> {
    let rules = reference::settings().checks.into_iter().filter(|check| rules::find(&check.id).is_some());
    let settings = Settings {
        checks: checks().iter().chain(rules.filter(|rule| rule.level != Level::Advice)).collect(),
        revisions: Vec::new(),
        allowed_tools: every_tool(),
        examples: Default::default(),
        timeouts: Timeouts::new(TIMEOUT),
        least_hang: TIMEOUT,
        jobs: Some(4),
        seed: 1,
        time: Duration::from_secs(600),
        cases: Some(cases),
        folder: folder.to_owned(),
        repeated_options: Vec::new(),
    };
    let target = reference::target_under(server, transport).await.unwrap();
    let (summary, results) = fuzz(target, &settings, &Progress::hidden(), pending()).await;
    assert_eq!(summary.incomplete, None);
    results.into_iter().filter(|result| result.status == Status::Fail).collect()
}

async fn replay(file: &Path, server: Layer, transport: Transport) -> Vec<Status> {
    let settings = run::Settings {
        checks: suite_file::load(&[file]).unwrap(),
        allowed_tools: every_tool(),
        timeouts: Timeouts::new(TIMEOUT),
        sampling: mcpassay::discover::Sampling::Nothing,
        ..reference::settings()
    };
    let results = Run::judge(reference::target_under(server, transport).await.unwrap(), settings).await.1;
    results.iter().map(|result| result.status).collect()
}

/// `expected` has the start of each finding's id and message.
async fn assert_found(planted: Planted, transport: Transport, cases: u64, expected: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let (buggy, twin) = (folder.path().join("buggy"), folder.path().join("twin"));
    let (found, blamed) = tokio::join!(
        failures(planted(true), transport, cases, &buggy),
        failures(planted(false), transport, cases, &twin)
    );
    assert_eq!(blamed, []);
    let mut found: Vec<_> = found.iter().map(|failure| format!("{}: {}", failure.id, failure.message)).collect();
    found.sort();
    let is_as_expected =
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(is_as_expected, "{found:#?}");

    let files: Vec<_> = std::fs::read_dir(buggy).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), expected.len());
    for file in files {
        let verdicts = tokio::join!(replay(&file, planted(true), transport), replay(&file, planted(false), transport));
        assert_eq!(verdicts, (vec![Status::Fail], vec![Status::Pass]), "{}", std::fs::read_to_string(&file).unwrap());
    }
}

#[tokio::test]
async fn a_length_a_word_and_a_combination() {
    let expected = [
        r#"fuzz/internal-error: tool `initial` with {"word":""} got"#,
        r#"fuzz/internal-error: tool `search` with {"query":"everything"} got"#,
        r#"fuzz/internal-error: tool `search` with {"query":"xxxxxxxx…" (41 characters)} got"#,
        r#"fuzz/internal-error: tool `ship` with {"zone":"far","kilos":0,"fragile":true} got"#,
    ];
    assert_found(planted::arguments, Transport::Http, 800, &expected).await;
}

#[tokio::test]
async fn prompts_and_resources() {
    let expected = [
        r#"fuzz/internal-error: prompt `letter` with {"reader":"drivers","tone":"formal"} got"#,
        r#"fuzz/internal-error: prompt `poem` with {"topic":"\n"} got"#,
        r#"fuzz/internal-error: resource `book://pages/{page}` with {"page":"0"} got"#,
    ];
    assert_found(planted::prompts_and_resources, Transport::Sse, 500, &expected).await;
}

#[tokio::test]
async fn use_after_delete() {
    let expected = r#"fuzz/internal-error: after tool `create_note` with {}, then tool `delete_note` with {"id":"${note1}"}: tool `read_note`"#;
    assert_found(planted::use_after_delete, Transport::Http, 150, &[expected]).await;
}

#[tokio::test]
async fn the_end_of_a_long_life_cycle() {
    let steps =
        ["fill", "pay", "send"].map(|step| format!(r#"tool `{step}` with {{"id":"${{id1}}"}}"#)).join(", then ");
    let expected = format!(
        r#"fuzz/internal-error: after tool `open_order` with {{}}, then {steps}: tool `refund` with {{"id":"${{id1}}"}} 2 times"#
    );
    assert_found(planted::life_cycle, Transport::Stdio, 500, &[&expected]).await;
}

#[tokio::test]
async fn a_value_that_harms_only_a_later_call() {
    let expected = r#"fuzz/internal-error: after tool `save` with {"value":"\u0000"}: tool `load`"#;
    assert_found(planted::stored_value, Transport::Stdio, 300, &[expected]).await;
}

#[tokio::test]
async fn the_fortieth_call() {
    let expected = "fuzz/internal-error: tool `tick` with {} 40 times got";
    assert_found(planted::fortieth_call, Transport::Stdio, 400, &[expected]).await;
}

#[tokio::test]
async fn state_that_another_tool_leaves() {
    let expected = r#"fuzz/internal-error: after tool `theme` with {"theme":"dark"}: tool `render` with {} got"#;
    assert_found(planted::lingering_state, Transport::Stdio, 150, &[expected]).await;
}

#[tokio::test]
async fn a_process_that_ends() {
    assert_found(planted::exit, Transport::Stdio, 100, &[r#"fuzz/crash: tool `scale` with {"factor":-1} was fatal"#])
        .await;
}

#[tokio::test]
async fn a_hang_but_not_a_slow_answer() {
    let expected = r#"fuzz/hang: tool `split` with {"parts":0} got no answer within 5 s"#;
    assert_found(planted::hang, Transport::Stdio, 24, &[expected]).await;
}

#[tokio::test]
async fn schemas_broken_either_way() {
    let expected = [
        r#"fuzz/invalid-accepted: tool `rate` with {"stars":6} succeeded"#,
        r#"fuzz/output-schema: tool `rate` with {"stars":5} got"#,
    ];
    assert_found(planted::broken_schemas, Transport::Http, 100, &expected).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_reference_is_blamed_for_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let on = |transport| failures(Layer::new(), transport, 500, folder.path());
    assert_eq!(tokio::join!(on(Transport::Http), on(Transport::Stdio), on(Transport::Sse)), (vec![], vec![], vec![]));
}
