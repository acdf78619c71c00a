use std::{fs, thread, time::Duration};

use crate::{judge, judge_in, support::Folder};

const SERVE: &str = "mcpassay reference server --stdio";
const QUICK: &str = "--only jsonrpc/unknown-method --revision 2025-11-25";

/// Waits for each process whose id is in the file `pids` to be gone. A killed one needs a moment to go.
#[track_caller]
fn assert_all_end(folder: &Folder) {
    let is_running = |id: &str| fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "));
    let ids = folder.read("pids");
    for _ in 0..500 {
        if !ids.lines().any(is_running) {
            return assert!(!ids.is_empty());
        }
        thread::sleep(Duration::from_millis(20));
    }
    panic!("some of these are still running:\n{ids}");
}

#[test]
fn an_endless_line() {
    judge("--timeout 120 -- cat /dev/zero").ends(3, "limit of 32 MiB");
}

#[test]
fn endless_lines() {
    judge("--timeout 1 --revision 2025-11-25 -- yes").ends(3, "it wrote \"y\"");
}

#[test]
fn a_flood_on_stderr() {
    judge(&format!("{QUICK} -- sh -c 'yes >&2 & exec {SERVE}'")).ends(0, "1 passed");
}

#[test]
fn a_child_that_ignores_sigterm_and_leaves_a_grandchild() {
    let folder = Folder::new();
    let script = format!("trap \"\" TERM; sleep 600 & echo $! >> pids; echo $$ >> pids; {SERVE}; sleep 600");
    judge_in(&folder, &format!("{QUICK} -- sh -c '{script}'")).ends(0, "1 passed");
    assert_all_end(&folder);
}

#[test]
fn an_interrupted_run_says_so_and_leaves_no_process() {
    let folder = Folder::new();
    let script = "sleep 600 & echo $! >> pids; echo $$ >> pids; kill -INT $PPID; wait";
    judge_in(&folder, &format!("{QUICK} -- sh -c '{script}'")).ends(3, "interrupted");
    assert_all_end(&folder);
}
