//! Targets that try to hang the harness or exhaust its memory. Each gets a named finding or exit 3, within a cap.

#![cfg(target_os = "linux")]

mod over_http;
mod processes;
#[path = "../support/mod.rs"]
mod support;

use std::{fs, process::Stdio, thread, time::Duration};

use support::{Folder, Ran};

const MEMORY_CAP_KIB: u64 = 256 << 10;

/// Runs `mcpassay server`, and fails if it panics or passes the memory cap. A hang is for the test runner to notice.
#[track_caller]
fn judge_in(folder: &Folder, arguments: &str) -> Ran {
    let output = |name| Stdio::from(fs::File::create(folder.path(name)).unwrap());
    let mut child = folder
        .command(&format!("server {arguments}"))
        .stdout(output("stdout"))
        .stderr(output("stderr"))
        .spawn()
        .unwrap();
    let mut peak = 0;
    let status = loop {
        peak = peak.max(peak_memory_kib(child.id()).unwrap_or_default());
        if peak > MEMORY_CAP_KIB {
            child.kill().unwrap();
        }
        match child.try_wait().unwrap() {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(20)),
        }
    };
    let (stdout, stderr) = (folder.read("stdout"), folder.read("stderr"));
    assert!(peak <= MEMORY_CAP_KIB, "it took {} MiB", peak >> 10);
    assert!(!stderr.contains("panicked"), "{stderr}");
    Ran { code: status.code().unwrap(), stdout, stderr }
}

#[track_caller]
fn judge(arguments: &str) -> Ran {
    judge_in(&Folder::new(), arguments)
}

fn peak_memory_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?.parse().ok()
}
