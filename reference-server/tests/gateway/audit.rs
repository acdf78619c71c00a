//! The audit log, and the database file.

use std::{future::ready, time::Duration};

use mcpassay_reference_server::{
    Denial, Error, Gateway, Limits, Tool,
    audit::{Category, Log, Outcome, Query, Redaction, Row},
};
use serde_json::{Value, json};

use crate::support::*;

async fn rows(gateway: &Gateway, query: Query) -> Vec<Row> {
    gateway.audit().query(query).await.unwrap()
}

#[tokio::test]
async fn a_crash_is_told_to_the_log_and_not_to_the_caller() {
    let gateway = builder()
        .tool(tool("fine"))
        .tool(tool("denied"))
        .tool(Tool::new("panics", "A tool.", |_| async { panic!("password 1234") }))
        .authorizer(|access| if access.target == "denied" { Err(Denial::Forbidden("No.".into())) } else { Ok(()) });
    let gateway = gateway.build().unwrap();
    let client = Client::new(&gateway);
    for name in ["fine", "denied", "unknown", "panics"] {
        assert!(!client.call(name, json!({})).await.to_string().contains("password"));
    }
    let all = rows(&gateway, Query::default()).await;
    let summary: Vec<_> = all.iter().map(|row| (row.target.as_str(), row.outcome, row.error.as_deref())).collect();
    let crash = ("panics", Outcome::Error, Some("panicked: password 1234"));
    assert_eq!(summary, [crash, ("denied", Outcome::Denied, Some("No.")), ("fine", Outcome::Allowed, None)]);
    assert_eq!(rows(&gateway, Query { outcome: Some(Outcome::Denied), ..Query::default() }).await, all[1..2]);
    assert_eq!(rows(&gateway, Query { target: Some("fine".into()), ..Query::default() }).await, all[2..]);
    assert_eq!(rows(&gateway, Query { limit: Some(1), ..Query::default() }).await, all[..1]);
    assert_eq!(rows(&gateway, Query { category: Some(Category::Task), ..Query::default() }).await, []);
}

#[tokio::test]
async fn redaction_keeps_arguments_and_errors_out() {
    let paths = Redaction { paths: vec!["card.number".into(), "no.such".into()], ..Redaction::default() };
    let everything = Redaction { all_arguments: true, error_text: true, ..Redaction::default() };
    let failing =
        Tool::new("all", "A tool.", |_| ready(Err(Error::failed("4242 is declined")))).input(json!({"type": "object"}));
    let gateway = builder().tool(tool("paths").redact(paths)).tool(failing.redact(everything)).build().unwrap();
    for name in ["paths", "all"] {
        Client::new(&gateway).call(name, json!({"card": {"number": "4242", "kind": "debit"}})).await;
    }
    let [all, paths] = rows(&gateway, Query::default()).await.try_into().unwrap();
    assert_eq!(paths.arguments, json!({"card": {"number": "[redacted]", "kind": "debit"}}));
    assert_eq!((all.outcome, all.arguments, all.error), (Outcome::Error, Value::Null, None));
}

#[tokio::test]
async fn a_redacted_argument_is_not_logged_as_part_of_its_validation_error() {
    let schema = json!({"type": "object", "properties": {"pin": {"type": "integer"}}});
    let redaction = Redaction { paths: vec!["pin".into()], ..Redaction::default() };
    let gateway = builder().tool(tool("t").input(schema).redact(redaction)).build().unwrap();
    Client::new(&gateway).call("t", json!({"pin": "secret"})).await;
    let [row] = rows(&gateway, Query::default()).await.try_into().unwrap();
    assert_eq!((row.outcome, row.arguments, row.error), (Outcome::Error, json!({"pin": "[redacted]"}), None));
}

#[tokio::test]
async fn leaving_a_modern_stream_cancels_the_call() {
    let gateway = demo();
    let params = json!({"name": "wait", "arguments": {"milliseconds": 60_000}, "_meta": {"progressToken": 1}});
    drop(Client::new(&gateway).send("tools/call", params).await);
    assert_eq!(rows(&gateway, Query::default()).await[0].outcome, Outcome::Cancelled);
}

#[tokio::test]
async fn pruning_removes_old_rows_in_any_number() {
    let limits = Limits { audit_age: Duration::ZERO, ..Limits::default() };
    let gateway = builder().tool(tool("t")).limits(limits).build().unwrap();
    for _ in 0..450 {
        Client::new(&gateway).call("t", json!({})).await;
    }
    assert_eq!(rows(&gateway, Query { limit: Some(1000), ..Query::default() }).await.len(), 450);
    tokio::time::sleep(Duration::from_millis(2)).await;
    gateway.prune().await.unwrap();
    assert_eq!(rows(&gateway, Query::default()).await, []);
}

#[test]
fn a_file_that_is_not_ours_or_is_newer_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [newer, foreign, text, absent] = ["newer", "foreign", "text", "absent"].map(|name| folder.path().join(name));
    builder().database(&newer).build().unwrap();
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 2).unwrap();
    rusqlite::Connection::open(&foreign).unwrap().execute_batch("CREATE TABLE theirs (x)").unwrap();
    std::fs::write(&text, "a file with some other contents").unwrap();
    for (path, cause) in [(newer, "format 2"), (foreign, "another program"), (text, "not a database")] {
        assert!(builder().database(&path).build().unwrap_err().to_string().contains(cause), "{cause}");
        assert!(Log::open(&path).unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert!(Log::open(&absent).is_err() && !absent.exists());
}
