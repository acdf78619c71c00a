//! `mcpassay reference client` as a user runs it.

use std::sync::{Arc, Mutex};

use http::StatusCode;
use mcpassay_protocol::{
    http::{Handler, Request, json_response},
    jsonrpc::{self, RpcError},
};
use mcpassay_reference_server::listener::{Listener, Serving};
use serde_json::{Value, json};
use tokio::process::Command;

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

async fn run(arguments: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcpassay"));
    let output = command.args(["reference", "client"]).args(arguments).envs(variables.iter().copied()).output();
    let output = output.await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// A modern server with a tool that reads, and one that writes but fails, quoting the caller's credentials.
async fn server() -> (Serving, Arc<Mutex<Vec<Value>>>) {
    let calls = Arc::<Mutex<Vec<Value>>>::default();
    let seen = calls.clone();
    let handler = Handler::new(move |request: Request| {
        let message: Value = serde_json::from_slice(request.body()).unwrap();
        let (id, params) = (message["id"].clone(), &message["params"]);
        seen.lock().unwrap().extend(params.get("arguments").map(|arguments| json!([params["name"], arguments])));
        let schema = json!({"type": "object", "properties": {"n": {"const": 7}}});
        let tools = json!([
            {"name": "write", "inputSchema": schema},
            {"name": "read", "inputSchema": schema, "annotations": {"readOnlyHint": true}},
        ]);
        let answer = match (jsonrpc::method(&message), params["name"].as_str()) {
            (Some("server/discover"), _) => {
                jsonrpc::result(id, json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}))
            }
            (Some("tools/list"), _) => jsonrpc::result(id, json!({"tools": tools})),
            (_, Some("read")) => jsonrpc::result(id, json!({"content": []})),
            _ => jsonrpc::error(id, &RpcError::new(1, format!("\x1b[2J{:?}", request.headers().get("authorization")))),
        };
        async move { Ok(json_response(StatusCode::OK, &answer)) }
    });
    (Listener::bind(0).await.unwrap().serve(handler), calls)
}

#[tokio::test]
async fn a_failed_step_is_shown_safely_and_the_rest_still_run() {
    let (server, calls) = server().await;
    let run = run(&[&server.origin(), "--all-tools", "--header", "Authorization: Bearer very-secret-token"], &[]).await;
    assert_eq!(run.code, 1);
    assert_eq!(*calls.lock().unwrap(), [json!(["write", {"n": 7}]), json!(["read", {"n": 7}])]);
    assert!(run.stdout.contains("FAIL tools/call write: ") && run.stdout.contains("[redacted]"), "{}", run.stdout);
    assert!(!run.stdout.contains("very-secret-token") && !run.stdout.contains('\x1b'), "{}", run.stdout);
}

#[tokio::test]
async fn by_default_only_read_only_tools_are_called() {
    let (server, calls) = server().await;
    let run = run(&[&server.origin()], &[]).await;
    assert_eq!((run.code, calls.lock().unwrap().len()), (0, 1));
    assert!(run.stdout.contains("skip tools/call write: it is not marked read-only\n"), "{}", run.stdout);
}

#[tokio::test]
async fn an_official_scenario_makes_the_calls_of_its_context() {
    let (server, calls) = server().await;
    let variables = [
        ("MCP_CONFORMANCE_SCENARIO", "http-custom-headers"),
        ("MCP_CONFORMANCE_PROTOCOL_VERSION", "2026-07-28"),
        ("MCP_CONFORMANCE_CONTEXT", r#"{"toolCalls": [{"name": "read", "arguments": {"given": true}}]}"#),
    ];
    assert_eq!(run(&[&server.origin()], &variables).await.code, 0);
    assert_eq!(*calls.lock().unwrap(), [json!(["read", {"given": true}])]);
}

#[tokio::test]
async fn bad_usage_names_its_cause() {
    let (server, _) = server().await;
    let url = server.origin();
    for (arguments, scenario, cause) in [
        (vec!["server.py"], "initialize", "a command goes after `--`"),
        (vec![&url, "--header", "no colon"], "initialize", "'Name: value'"),
        (vec![&url, "--revision", "2026-07-28..2024-11-05"], "initialize", "holds no revision"),
        (vec![&url, "--timeout", "0"], "initialize", "above 0"),
        (vec![&url], "no-such-scenario", "`no-such-scenario`"),
    ] {
        let run = run(&arguments, &[("MCP_CONFORMANCE_SCENARIO", scenario)]).await;
        assert!(run.code == 2 && run.stderr.contains(cause), "{arguments:?}: {}", run.stderr);
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_server_that_cannot_be_used_gives_no_verdict() {
    for (arguments, cause) in [
        (&["--", "mcpassay-no-such-program"][..], "cannot start `mcpassay-no-such-program`"),
        (&["--", "sh", "-c", "echo out of memory >&2"], "server: out of memory"),
        (&["--timeout", "0.05", "--", "sh", "-c", "cat 3>&1 >/dev/null"], "no answer within"),
    ] {
        let run = run(arguments, &[]).await;
        assert!(run.code == 3 && run.stderr.contains(cause), "{arguments:?}: {}", run.stderr);
    }
}
