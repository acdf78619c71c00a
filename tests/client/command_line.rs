//! The command as a user runs it, on real processes.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use mcpassay::results::Status;

use crate::support::{Folder, Ran};

const CLIENT: &str = "mcpassay reference client";

fn status_of(ran: &Ran, id: &str) -> Vec<Status> {
    ran.report().results.into_iter().filter(|result| result.id == id).map(|result| result.status).collect()
}

#[test]
fn a_sound_program_passes_under_each_contract() {
    for (options, ending) in [("", ""), ("--driver official", ""), ("--stdio", "--")] {
        let ran = Folder::new()
            .run(&format!("client --format json --timeout 60 --only client-era/ping {options} -- {CLIENT} {ending}"));
        assert_eq!((ran.code, status_of(&ran, "client-era/ping")), (0, vec![Status::Pass]), "{options}");
    }
}

#[test]
fn a_failure_shows_what_was_sent_and_its_reproducer_fails_too() {
    let folder = Folder::new();
    let ran = folder.run(&format!(
        "client --format json --timeout 60 --only client-headers/param-value -- {CLIENT} --fault client-python-booleans"
    ));
    let [failure] = ran.failures().try_into().unwrap();
    assert!(failure.exchange.unwrap().request.contains("mcp-param-yes: True"));
    let again: Ran = folder.program("sh").args(["-c", &failure.reproduce.unwrap()]).output().unwrap().into();
    again.ends(1, "client-headers/param-value");
}

#[test]
fn one_cause_in_a_shared_launch_is_one_finding() {
    let ran = Folder::new()
        .run("client --format json --timeout 60 --revision 2025-11-25 --skip client-oauth --skip client-cancellation --reference --fault client-chokes-on-links");
    let failed: Vec<_> = ran.failures().into_iter().map(|failure| failure.id).collect();
    assert_eq!(failed, ["client-tools/content-types"]);
}

#[test]
fn a_program_that_hides_its_errors_is_not_blamed_for_exiting_0() {
    let ran = Folder::new().run(&format!(
        "client --format json --timeout 60 --only client-jsonrpc/result-type-unknown -- sh -c '{CLIENT} \"$0\"; true'"
    ));
    assert_eq!(status_of(&ran, "client-jsonrpc/result-type-unknown"), [Status::Skip]);
}

#[test]
fn a_program_that_minds_the_servers_stderr_is_found() {
    let folder = Folder::new();
    folder.write("client.sh", format!(r#"{CLIENT} -- sh -c '"$@" 2>>"$0"' log$$ "$@" && ! [ -s log$$ ]"#));
    let ran = folder
        .run("client --format json --timeout 60 --stdio --revision 2026-07-28 --only client-stdio -- sh client.sh");
    assert_eq!(Vec::from_iter(ran.failures().into_iter().map(|failure| failure.id)), ["client-stdio/stderr-tolerated"]);
}

#[test]
fn a_client_is_judged_only_on_the_era_that_it_speaks() {
    let ran = Folder::new().run(&format!(
        "client --format json --timeout 60 --only client-tools/request-shape -- {CLIENT} --revision 2025-06-18"
    ));
    let revisions = ran.report().targets.remove(0).revisions;
    assert_eq!((ran.code, revisions.last().map(ToString::to_string)), (0, Some("2025-06-18".into())));
}

#[test]
fn a_program_that_never_connects_gets_no_verdict() {
    Folder::new().run("client -- true").ends(3, "never connected, and exited with 0");
    Folder::new().run("client -- sh -c 'echo no module named mcp >&2; exit 7'").ends(3, "no module named mcp");
    Folder::new().run("client -- sh -c 'kill -KILL $$'").ends(3, "crashed");
}

#[test]
fn a_hang_is_reported_and_its_whole_process_group_is_ended() {
    let folder = Folder::new();
    let script = format!("sleep 600 & echo $! > child; {CLIENT} \"$0\"; wait");
    folder
        .run(&format!("client --timeout 2 --revision 2026-07-28 --only client-era/plain-server -- sh -c '{script}'"))
        .ends(3, "hung");
    let state = Command::new("ps").args(["-o", "stat=", "-p", folder.read("child").trim()]).output().unwrap().stdout;
    assert!(matches!(state.trim_ascii().first(), None | Some(b'Z')), "the grandchild lives");
}

#[test]
fn bad_usage_names_its_cause() {
    let folder = Folder::new();
    folder.run("client -- ./no-such-program").ends(2, "cannot start `./no-such-program`");
    folder.run("client --reference --fault client-put").ends(2, "client-puts");
    folder.run("client --driver official --stdio -- true").ends(2, "Streamable HTTP only");
    folder.run("client").ends(2, "--serve");
}

#[test]
fn a_person_visits_what_is_served_and_gets_the_report_on_ctrl_c() {
    let folder = Folder::new();
    let mut command = folder.command("client --serve --format json --revision 2026-07-28 --only client-pagination");
    let mut serving = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(serving.stderr.take().unwrap()).lines().map(Result::unwrap);
    let announced = lines.find(|line| line.starts_with("http://")).unwrap();
    folder.run(&format!(
        "reference client {} --fault client-stops-at-empty-cursor",
        announced.split(' ').next().unwrap()
    ));
    Command::new("kill").args(["-INT", &serving.id().to_string()]).status().unwrap();
    let ran = Ran::from(serving.wait_with_output().unwrap());
    assert_eq!(status_of(&ran, "client-pagination/empty-cursor"), [Status::Fail]);
    assert_eq!(status_of(&ran, "client-pagination/empty-page"), [Status::Pass]);
}
