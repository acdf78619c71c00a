//! The command as a user meets it.

use std::sync::{Arc, Mutex};

use mcpassay::{faults::Layer, rules};
use mcpassay_protocol::headers;
use serde_json::json;

use crate::{
    planted,
    support::{Folder, Server},
};

const ONE_REVISION: &str = "fuzz server --time 600 --revision 2026-07-28";

/// A server under `layer`, and the name header and body of each request that it gets.
fn recorded(layer: Layer) -> (Server, Arc<Mutex<Vec<String>>>) {
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = requests.clone();
    let recording = Layer::new().request(move |call| {
        let name = call.header(headers::NAME).and_then(|name| headers::decode(name.as_bytes()).ok());
        log.lock().unwrap().push(format!("{} {}", name.unwrap_or_default(), String::from_utf8_lossy(&call.body)));
    });
    (Server::under(recording.and(layer)), requests)
}

#[test]
fn a_finding_fails_the_run_and_its_reproducer_shows_it_again() {
    let (folder, server) = (Folder::new(), Server::under(planted::use_after_delete(true)));
    let command =
        format!("{ONE_REVISION} --cases 150 --format json --out out -H 'X-Api-Key: hunter2-hunter2' {}", server.url());
    let failures = folder.run(&command).ends(1, "1 finding saved in out/findings").failures();
    let reproducer = failures[0].reproduce.as_deref().unwrap();
    let file = reproducer.split(' ').nth(2).unwrap();
    assert!(!(folder.read(file) + reproducer).contains("hunter2"));
    let again = folder.program("sh").args(["-c", reproducer]).env("MCP_X_API_KEY", "another-key").output().unwrap();
    assert_eq!(again.status.code(), Some(1), "{again:?}");
    let twin = Server::under(planted::use_after_delete(false));
    folder.run(&format!("replay {file} {}", twin.url())).ends(0, "Passed");
    let replayed = folder.run(&format!("replay {file} --format json {}", twin.url())).report().results;
    let cases: Vec<_> = replayed.iter().map(|result| &result.id).filter(|id| rules::find(id).is_none()).collect();
    assert_eq!(cases, [&file.replace("out/findings", "finding").replace(".yaml", "")]);
    folder.run(&format!("server --suite {file} --only finding {}", server.url())).ends(1, "unhandled exception");
    folder.run(&format!("explain {}", failures[0].id)).ends(0, "unhandled exception");
}

#[test]
fn a_seed_fixes_the_inputs_and_a_shard_changes_them() {
    let inputs = |options: &str| {
        let (server, requests) = recorded(planted::arguments(false));
        Folder::new().run(&format!("{ONE_REVISION} --cases 200 --jobs 1 {options} {}", server.url())).ends(0, "seed 7");
        let arguments =
            |request: &String| Some(request.split_once("\"arguments\":")?.1.split_once("\"_meta\"")?.0.to_owned());
        requests.lock().unwrap().iter().filter_map(arguments).collect::<Vec<_>>()
    };
    let first = inputs("--seed 7");
    assert!(first.len() > 150);
    assert_eq!(first, inputs("--seed 7"));
    assert_ne!(first, inputs("--seed 7 --shard 2/2"));
}

#[test]
fn no_input_names_a_tool_that_is_not_allowed() {
    // The name of the one is the start of the other's, and both are words of the description.
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    let preview = json!({"name": "erase_preview", "description": "See erase", "inputSchema": schema, "annotations": {"readOnlyHint": true}});
    let tools =
        json!({"tools": [{"name": "erase", "inputSchema": schema}, preview], "ttlMs": 0, "cacheScope": "private"});
    let (server, requests) = recorded(Layer::new().instead(move |call| match call.method() {
        "tools/list" => Some(call.result(tools.clone())),
        "server/discover" => None,
        _ => Some(call.result(json!({"content": []}))),
    }));
    let ran = Folder::new().run(&format!("{ONE_REVISION} --cases 2500 --seed 1 --only fuzz/crash {}", server.url()));
    ran.ends(0, "1 of 2 tools are not marked read-only");
    let requests = requests.lock().unwrap();
    let is_damaged = |request: &&String| {
        request.split_once(' ').is_some_and(|(_, body)| mcpassay_protocol::json::parse(body.as_bytes()).is_err())
    };
    assert!(requests.iter().filter(is_damaged).count() > 20);
    let names_it = |request: &&String| {
        request.starts_with("erase ") || request.contains("\"erase\"") || request.ends_with("\"erase")
    };
    assert_eq!(requests.iter().find(names_it), None);
}

#[test]
fn a_server_that_is_not_ours_and_dies_ends_the_run_with_its_killer() {
    let server = Server::under(planted::exit(true));
    let failures = Folder::new()
        .run(&format!("{ONE_REVISION} --timeout 2 --jobs 1 --seed 1 --format json {}", server.url()))
        .ends(1, "did not come back")
        .failures();
    assert_eq!((failures.len(), failures[0].id.as_str()), (1, "fuzz/crash"));
    assert!(failures[0].message.contains("tool `scale` with {\"factor\":-"), "{failures:?}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_what_was_found() {
    let (folder, server) = (Folder::new(), Server::under(planted::broken_schemas(true)));
    let mut command = folder.command(&format!("{ONE_REVISION} {}", server.url()));
    let mut child = command.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    while !folder.path("mcpassay-findings").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    folder.program("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    crate::support::Ran::from(child.wait_with_output().unwrap()).ends(1, "interrupted").ends(1, "tool `rate`");
}
