//! How findings are counted, explained and reproduced.

use mcpassay::{
    faults::{Layer, Reply},
    results::{Level, Status},
};

use crate::support::{Folder, Ran, Server};

#[test]
fn the_reference_passes() {
    Folder::new().run("server --reference --fail-on advice").ends(0, "Passed");
}

#[test]
fn a_rule_broken_many_times_is_one_finding_with_a_count() {
    let failures = Folder::new()
        .run("server --reference --fault jsonrpc-version-missing --revision 2025-11-25 --format json")
        .failures();
    assert_eq!(failures.iter().map(|failure| failure.id.as_str()).collect::<Vec<_>>(), ["jsonrpc/envelope"]);
    assert!(failures[0].count > Some(20));
}

#[cfg(unix)]
#[test]
fn a_failure_has_its_requirement_both_exchanges_and_a_reproducer_that_runs() {
    let folder = Folder::new();
    let failure = folder
        .run("server --reference --fault name-header-ignored --only headers/name-mismatch --format json")
        .failures()
        .remove(0);
    assert!(failure.requirements[0].url.starts_with("https://modelcontextprotocol.io/specification/2026-07-28/"));
    assert!(failure.exchange.unwrap().response.starts_with("200 OK"));
    assert!(failure.reference.unwrap().response.starts_with("400 Bad Request"));
    Ran::from(folder.program("sh").args(["-c", &failure.reproduce.unwrap()]).output().unwrap())
        .ends(1, "headers/name-mismatch");
}

#[test]
fn the_case_that_kills_a_server_fails_and_the_rest_is_blocked() {
    let server =
        Server::under(Layer::new().instead(|call| call.method().ends_with("no-such/method").then_some(Reply::Crash)));
    let ran =
        Folder::new().run(&format!("server {} --revision 2026-07-28 --jobs 1 --format json", server.url())).ends(1, "");
    let (report, failures) = (ran.report(), ran.failures());
    assert!(
        matches!(failures.as_slice(), [only] if only.level == Level::Must && only.message.contains("stopped serving")),
        "{failures:?}"
    );
    assert!(
        report.targets[0].incomplete.is_some() && report.results.iter().any(|result| result.status == Status::Blocked)
    );
}

#[test]
fn a_stdio_server_that_dies_is_started_again() {
    let report = Folder::new().run("server --reference=stdio --fault crash-on-call --only jsonrpc/stays-up --only jsonrpc/unknown-method --format json").ends(1, "").report();
    assert_eq!(report.targets[0].incomplete, None);
    assert!(report.results.iter().all(|result| (result.status == Status::Fail) == (result.id == "jsonrpc/stays-up")));
}

#[test]
fn shards_add_up_to_the_whole_run() {
    let (folder, run) =
        (Folder::new(), "server --reference --fault name-header-ignored --revision 2026-07-28 --only headers");
    for index in 1..=2 {
        folder.run(&format!("{run} --shard {index}/2 --out part{index}"));
    }
    let verdicts =
        |ran: Ran| ran.report().results.into_iter().map(|result| (result.id, result.status)).collect::<Vec<_>>();
    assert_eq!(
        verdicts(folder.run("report part1 part2 --format json")),
        verdicts(folder.run(&format!("{run} --format json")))
    );
}

#[test]
fn a_snapshot_notices_drift_and_nothing_else() {
    let (folder, run) = (Folder::new(), "server --reference --revision 2026-07-28 --snapshot server.json");
    folder.run(run).ends(2, "--update-snapshot writes it");
    folder.run(&format!("{run} --update-snapshot")).ends(0, "");
    folder.run(&format!("{run} --only headers")).ends(0, "");
    let drift = folder.run(&format!("{run} --only headers --fault name-header-ignored --format json")).failures();
    let diff = drift.into_iter().find(|failure| failure.id == "snapshot/unchanged").unwrap().exchange.unwrap().response;
    assert!(diff.lines().any(|line| line.starts_with('+') && line.contains("HTTP 200 with a result")), "{diff}");
}
