//! `mcpassay fuzz client` as a user runs it.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

use mcpassay::results::Status;
use support::{Folder, Ran};

/// A client that looks for `"tools":[` in the text of an answer, and shows `flaw` if that is not there.
fn fuzz_fragile(folder: &Folder, flaw: &str, options: &str) -> Ran {
    folder.write("fragile.sh", include_str!("fragile.sh"));
    folder.run(&format!("fuzz client --stdio --format json {options} -- sh fragile.sh {flaw}"))
}

fn failed_ids(flaw: &str, options: &str) -> Vec<String> {
    let ran = fuzz_fragile(&Folder::new(), flaw, options);
    assert!(ran.code < 2, "{ran:?}");
    ran.failures().into_iter().map(|failure| failure.id).collect()
}

#[test]
fn the_reference_client_draws_no_finding() {
    for transport in ["http", "sse", "stdio"] {
        let options = format!("--transport {transport} --seed 1 --cases 48 --time 600 --jobs 12 --format json");
        let ran = Folder::new().run(&format!("fuzz client --reference {options}")).ends(0, "seed 1");
        assert_eq!(ran.failures(), []);
        let results = ran.report().results;
        for check in mcpassay::fuzz::client::checks() {
            assert!(results.iter().any(|result| result.id == check.id && result.status == Status::Pass));
        }
    }
}

#[test]
fn a_panic_is_one_finding_with_one_mutation_and_a_reproducer() {
    let folder = Folder::new();
    let options = "--revision 2025-11-25 --only client-fuzz/crash --seed 1 --cases 40 --time 600 --jobs 8";
    let failures = fuzz_fragile(&folder, "panics", options).ends(1, "src/list.rs").failures();
    let [finding] = failures.as_slice() else { panic!("{failures:?}") };
    let reproducer = finding.reproduce.as_deref().unwrap();
    assert!(finding.count > Some(1) && reproducer.matches(',').count() == 1, "{finding:?}");
    Ran::from(folder.program("sh").args(["-c", reproducer]).output().unwrap()).ends(1, "client-fuzz/crash");
}

#[test]
fn a_case_is_reduced_to_what_matters() {
    let case = "--case 2025-11-25,reordered:initialize:0,escapes:tools/list:0,spaces:tools/list:0";
    let failures = fuzz_fragile(&Folder::new(), "fails", case).failures();
    let [finding] = failures.as_slice() else { panic!("{failures:?}") };
    assert_eq!(finding.id, "client-fuzz/legal-answers");
    assert_eq!(finding.message, "the client exited with 1 after needless JSON escapes in the answer to tools/list");
}

#[test]
fn after_a_wrong_answer_an_error_is_fine_but_no_crash_hang_or_broken_rule() {
    let case = "--case 2025-11-25,error:tools/list:0";
    assert_eq!(failed_ids("fails", case), [""; 0]);
    assert_eq!(failed_ids("crashes", case), ["client-fuzz/crash"]);
    assert_eq!(failed_ids("hangs", &format!("{case} --timeout 3")), ["client-fuzz/hang"]);
    assert_eq!(failed_ids("sends-junk", &format!("{case} --only client-jsonrpc")), ["client-jsonrpc/request-id"]);
}

#[test]
fn waiting_for_an_answer_that_was_damaged_is_no_hang() {
    assert_eq!(failed_ids("hangs", "--timeout 3 --case 2025-11-25,error:tools/list:0,garbled:tools/list:0"), [""; 0]);
}

#[test]
fn a_program_that_is_no_client_gets_no_verdict_and_a_bad_case_is_refused() {
    let folder = Folder::new();
    folder.run("fuzz client -- true").ends(3, "never connected");
    folder.run("fuzz client -- ./missing").ends(2, "cannot start");
    folder.run("fuzz client --reference --case 2025-11-25,nonsense").ends(2, "`nonsense` is not a known mutation");
}
