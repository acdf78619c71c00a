//! `mcpassay watch` as a user runs it.
#![cfg(unix)]

mod over_http;
mod over_stdio;
#[path = "../support/mod.rs"]
mod support;

use mcpassay::results::{Level, Report, Side, Status};

const INITIALIZE: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"host","version":"1"}}}"#;
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":"2025-11-25","capabilities":{},"serverInfo":{"name":"canned","version":"1"}}}"#;

/// The must and should failures, each as its side and id.
fn violations(report: &Report) -> Vec<(Side, &str)> {
    let failures = report.results.iter().filter(|result| result.status == Status::Fail && result.level < Level::Advice);
    failures.map(|failure| (failure.side.unwrap(), failure.id.as_str())).collect()
}

#[track_caller]
fn assert_both_sides_pass(report: &Report) {
    assert_eq!(violations(report), []);
    for side in [Side::Client, Side::Server] {
        assert!(report.results.iter().any(|result| result.side == Some(side) && result.status == Status::Pass));
    }
}

#[test]
fn bad_usage_is_refused() {
    let folder = support::Folder::new();
    folder.run("watch").ends(2, "required");
    folder.run("watch --port 1 -- cat").ends(2, "cannot be used with");
    folder.run("watch -- ./missing").ends(2, "cannot start `./missing`");
    let refused = folder.run("watch http://me:hunter22@127.0.0.1:1/mcp").ends(2, "adds no credentials");
    assert!(!refused.stderr.contains("hunter22"));
}
