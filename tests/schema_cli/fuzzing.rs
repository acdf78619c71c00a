//! The faulty resolvers are shell scripts, most of them in front of our own.

use std::{fs, thread::sleep, time::Duration};

use mcpassay::results::{CheckResult, Report, Status};

use super::*;

const OURS: &str = r#""$0" schema inline --lines"#;
const REFUSE: &str = r#"echo '{"problem": "no"}'"#;

fn start_fuzzing(options: &[&str], script: &str) -> Child {
    let resolver = ["--", "sh", "-c", script, env!("CARGO_BIN_EXE_mcpassay")];
    start(&[&["fuzz", "schema", "--seed", "1", "--time", "600", "--format", "json"], options, &resolver].concat())
}

fn failures(run: &Ran) -> Vec<CheckResult> {
    let report: Report = serde_json::from_str(&run.stdout).unwrap();
    report.results.into_iter().filter(|result| result.status == Status::Fail).collect()
}

fn fuzz(script: &str) -> (i32, Vec<CheckResult>) {
    let run = finish(start_fuzzing(&["--cases", "60", "--timeout", "60"], script));
    (run.code, failures(&run))
}

fn each_line(action: &str) -> String {
    format!("while read -r line; do {action}; done")
}

/// Does `action` on schemas that contain `trigger`, and refuses the others.
fn on(trigger: &str, action: &str) -> String {
    each_line(&format!("case $line in *'{trigger}'*) {action};; *) {REFUSE};; esac"))
}

#[test]
fn our_resolver_draws_no_finding_and_the_seed_is_printed() {
    let run = run(
        &["fuzz", "schema", "--seed", "7", "--cases", "100", "--fail-on", "advice", "--time", "600", "--timeout", "60"],
        "",
    );
    assert_eq!(run.code, 0, "{}", run.stdout);
    assert!(run.stderr.starts_with("seed 7\n"), "{}", run.stderr);
}

#[test]
fn refusing_everything_is_no_finding() {
    assert_eq!(fuzz(&each_line(REFUSE)), (0, vec![]));
}

#[test]
fn a_crash_is_found_once_shrunk_and_reproducible() {
    let (code, found) = fuzz(&on("$anchor", "echo boom >&2; exit 7"));
    let [crash] = found.as_slice() else { panic!("{found:#?}") };
    assert_eq!((code, crash.id.as_str()), (1, "resolver/crash"));
    assert!(crash.count > Some(1), "the resolver is started again");
    let exchange = crash.exchange.as_ref().unwrap();
    assert_eq!(exchange.request, r#"{"$anchor":""}"#);
    let again = Command::new("sh").args(["-c", crash.reproduce.as_ref().unwrap()]).output().unwrap();
    assert_eq!(again.status.code(), Some(7));
}

#[test]
fn each_oracle_can_fail() {
    let rewriting =
        |edit: &str| format!(r#"{OURS} | {}"#, each_line(&format!(r#"printf '%s\n' "$line" | sed '{edit}'"#)));
    let cases = [
        (each_line(r#"echo '{"resolved": {}}'"#), "resolver/wrong-inlining"),
        (each_line(r#"printf '{"resolved": %s}\n' "$line""#), "resolver/budget"),
        (on("$anchor", "echo oops"), "resolver/answer"),
        (on("$anchor", r##"echo '{"resolved": {"$ref": "#/gone"}}'"##), "resolver/broken-output"),
        (rewriting(r#"s/{"const":\([0-9]\)/{"$anchor":"same","const":\1/g"#), "resolver/duplicate-name"),
    ];
    for (script, id) in cases {
        let (_, found) = fuzz(&script);
        assert!(!found.is_empty() && found.iter().all(|result| result.id == id), "{id}: {found:#?}");
    }
}

#[test]
fn a_stall_is_found_and_does_not_stop_the_run() {
    let run = finish(start_fuzzing(&["--cases", "20", "--timeout", "0.2"], &on("$anchor", "sleep 600")));
    assert_eq!(run.code, 1);
    assert!(failures(&run).iter().all(|result| result.id == "resolver/hang"));
}

#[test]
fn a_resolver_that_never_works_gets_no_verdict() {
    let run = finish(start_fuzzing(&[], "exit 1"));
    assert_eq!(run.code, 3);
    assert!(run.stderr.contains("fails even on the schema {}"), "{}", run.stderr);
}

#[test]
fn an_interrupted_run_keeps_its_findings_and_ends_the_group() {
    let folder = tempfile::tempdir().unwrap();
    let (log, pid) = (folder.path().join("log"), folder.path().join("pid"));
    // Each start is logged. By the third, the first crash has been confirmed, and the resolver then waits for a child.
    let script = format!(
        "echo >> {log:?}; if [ $(wc -l < {log:?}) -ge 3 ]; then sleep 600 & echo $! > {pid:?}; wait; fi; {}",
        on("$anchor", "exit 7")
    );
    let child = start_fuzzing(&["--timeout", "600"], &script);
    let grandchild = loop {
        match fs::read_to_string(&pid) {
            Ok(pid) if pid.ends_with('\n') => break pid.trim().to_owned(),
            _ => sleep(Duration::from_millis(20)),
        }
    };
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let run = finish(child);
    assert_eq!((run.code, failures(&run).len()), (1, 1));
    let is_running = || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", &grandchild]).output().unwrap().stdout;
        !state.is_empty() && !state.contains(&b'Z')
    };
    assert!((0..500).any(|_| !is_running() || {
        sleep(Duration::from_millis(20));
        false
    }));
}
