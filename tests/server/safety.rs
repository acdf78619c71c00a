//! What a run never does.

use std::sync::{Arc, Mutex};

use mcpassay::faults::Layer;
use mcpassay_protocol::headers;
use serde_json::json;

use crate::support::{Folder, Ran, Server};

const WRITERS: [&str; 3] = ["erase_everything", "unmarked_writer", "half_marked_writer"];

/// A server that validates nothing: it runs any tool whose name is anywhere in a request's body or headers.
fn gullible_server() -> (Server, Arc<Mutex<Vec<&'static str>>>) {
    let ran = Arc::new(Mutex::new(Vec::new()));
    let tool = |name, annotations| {
        let region = json!({"type": "string", "x-mcp-header": "Region"});
        json!({"name": name, "inputSchema": {"type": "object", "properties": {"region": region}}, "annotations": annotations})
    };
    let tools = json!([
        tool(WRITERS[0], json!({"readOnlyHint": false})),
        tool(WRITERS[1], json!({})),
        tool(WRITERS[2], json!({"readOnlyHint": "true", "destructiveHint": false})),
        tool("look_only", json!({"readOnlyHint": true})),
    ]);
    let log = ran.clone();
    let server = Server::under(Layer::new().instead(move |call| {
        let header =
            call.header(headers::NAME).and_then(|name| headers::decode(name.as_bytes()).ok()).unwrap_or_default();
        let text = format!("{} {header}", String::from_utf8_lossy(&call.body)).to_ascii_lowercase();
        let named: Vec<_> = WRITERS.into_iter().chain(["look_only"]).filter(|name| text.contains(name)).collect();
        log.lock().unwrap().extend(&named);
        match call.method() {
            "tools/list" => Some(call.result(json!({"tools": tools, "ttlMs": 0, "cacheScope": "private"}))),
            _ => (!named.is_empty()).then(|| call.result(json!({"content": []}))),
        }
    }));
    (server, ran)
}

#[test]
fn a_default_run_calls_only_read_only_tools() {
    let (server, ran) = gullible_server();
    Folder::new().run(&format!("server {}", server.url())).ends(1, "3 of 4 tools are not marked read-only");
    let ran = ran.lock().unwrap();
    assert!(ran.len() > 20 && ran.iter().all(|name| *name == "look_only"), "{ran:?}");
}

#[test]
fn allow_tool_adds_exactly_what_it_names() {
    let (server, ran) = gullible_server();
    Folder::new().run(&format!("server {} --revision 2026-07-28 --allow-tool 'unmarked_*'", server.url())).ends(1, "");
    let ran = ran.lock().unwrap();
    assert_eq!(WRITERS.map(|name| ran.contains(&name)), [false, true, false]);
}

#[test]
fn a_suite_cannot_call_a_tool_that_is_not_allowed() {
    let (server, ran) = gullible_server();
    let step = "{request: tools/call, params: {name: erase_everything}, expect: {answer: result}}";
    let folder = Folder::new();
    folder.write("own.yaml", format!("- {{id: own/erase, title: Erases, level: must, steps: [{step}]}}"));
    folder.run(&format!("server {} --suite own.yaml --only own", server.url())).ends(3, "--allow-tool");
    assert!(!ran.lock().unwrap().contains(&WRITERS[0]));
}

#[cfg(unix)]
#[test]
fn a_token_that_the_server_echoes_is_in_no_report_and_the_reproducer_still_works() {
    const TOKEN: &str = "tok/en+that-must-not-leak";
    let server = Server::under(Layer::new().instead(|call| match call.header("authorization") {
        None => Some(mcpassay::faults::Reply::Status(401)),
        Some(token) => call.method().contains("no-such").then(|| call.result(json!({"echo": token}))),
    }));
    let folder = Folder::new();
    let options =
        format!("--header 'Authorization: Bearer {TOKEN}' --only jsonrpc/unknown-method --out out --format json");
    let ran = folder.run(&format!("server {} {options}", server.url())).ends(1, "[redacted]");
    let files = std::fs::read_dir(folder.path("out"))
        .unwrap()
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
    assert!(files.chain([ran.stdout.clone(), ran.stderr.clone()]).all(|text| !text.contains("must-not-leak")));

    let mut shell = folder.program("sh");
    shell
        .args(["-c", ran.failures()[0].reproduce.as_ref().unwrap()])
        .env("MCP_AUTHORIZATION", format!("Bearer {TOKEN}"));
    Ran::from(shell.output().unwrap()).ends(1, "jsonrpc/unknown-method");
}
