//! `mcpassay.toml`, a user's own suites, and `mcp.json`.

use std::sync::{Arc, Mutex};

use mcpassay::{faults::Layer, results::Status};
use mcpassay_reference_server::{Output, Tool};
use serde_json::json;

use crate::{
    ONE_CHECK,
    support::{Folder, Server},
};

const SUITE: &str = "
- id: own/first-tool-is-listed-again
  title: The list starts with the same tool each time
  level: must
  steps:
    - request: tools/list
      capture: {first: /result/tools/0/name}
    - request: tools/list
      expect: {has: {/result/tools/0/name: '${first}'}}
";

#[test]
fn the_default_file_allows_tools_gives_examples_and_loads_suites() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let log = calls.clone();
    let server = Server::under(
        Layer::new()
            .request(move |call| {
                if call.params()["name"] == "order" {
                    log.lock().unwrap().push(call.params()["arguments"].clone());
                }
            })
            .gateway(|gateway| {
                gateway.tool(Tool::new("order", "Orders an item", async |_| Ok(Output::text("ordered"))))
            }),
    );
    let folder = Folder::new();
    let config = "\u{feff}allow-tools = ['ord*']\r\nsuites = ['own.yaml']\r\n[examples]\r\norder = { sku = 'A-1' }\r\n";
    folder.write("mcpassay.toml", config).write("own.yaml", SUITE);
    folder.run(&format!("server {} --revision 2026-07-28 --only own", server.url())).ends(0, "1 passed");
    assert_eq!(*calls.lock().unwrap(), [json!({"sku": "A-1"})]);
}

#[test]
fn a_mistake_is_shown_at_its_line_with_a_suggestion() {
    let folder = Folder::new();
    folder.write("a.toml", "suites = []\nallow_tools = ['x']\n");
    folder.run("server --reference --config a.toml").ends(2, "line 2").ends(2, "did you mean `allow-tools`?");
    let suite = |text: String| folder.write("own.yaml", text).run("server --reference --suite own.yaml");
    suite(SUITE.replace("expect:", "expects:")).ends(2, "line 9").ends(2, "did you mean `expect`?");
    suite(SUITE.replace("first: /result/tools/0/name", "first: result.tools"))
        .ends(2, "line 2")
        .ends(2, "did you mean `/result/tools`?");
    suite(SUITE.replace("own/first-tool-is-listed-again", "jsonrpc/envelope")).ends(2, "another check has this id");
    suite("format: 2\nchecks: []".into()).ends(2, "has format 2");
}

#[test]
fn replay_runs_a_file_and_fails_where_it_does() {
    let folder = Folder::new();
    folder.write("own.yaml", SUITE).run("replay own.yaml --reference").ends(0, "Passed");
    folder
        .write("own.yaml", SUITE.replace("${first}", "other"))
        .run("replay own.yaml --reference")
        .ends(1, "own/first-tool");
}

#[test]
fn servers_come_from_an_mcp_json_and_a_bad_entry_spoils_only_itself() {
    let server = Server::under(Layer::new());
    let servers = json!({"mcpServers": {
        "local": {"command": "mcpassay", "args": ["reference", "server", "--stdio"]},
        "unset": {"url": "${MCPASSAY_UNSET_VARIABLE}"},
        "remote": {"url": server.url()},
    }});
    let folder = Folder::new();
    folder.write("mcp.json", servers.to_string());
    let report = folder
        .run(&format!("server --servers mcp.json {ONE_CHECK} --revision 2026-07-28 --format json"))
        .ends(3, "")
        .report();
    let verdicts: Vec<_> = report.results.iter().map(|result| (result.target.as_str(), result.status)).collect();
    assert_eq!(verdicts, [("local", Status::Pass), ("remote", Status::Pass)]);
    folder.run(&format!("server --servers mcp.json --name remote {ONE_CHECK}")).ends(0, "5 passed");
}
