//! Each revision on its own wire, and the checks on a modern request.

use mcpassay_protocol::{
    Revision::{self, *},
    Revisions, jsonrpc, meta, shape,
};
use mcpassay_reference_server::demo;
use serde_json::{Value, json};

use crate::support::*;

const LISTS: [(&str, &str); 4] = [
    ("tools/list", "tools"),
    ("prompts/list", "prompts"),
    ("resources/list", "resources"),
    ("resources/templates/list", "resourceTemplates"),
];

/// Everything that a client with no capabilities is sent for lists, contents and an introduction.
async fn tour(revision: Revision) -> Vec<Value> {
    let client = Client::new(&demo()).declaring(json!({})).on(revision).await;
    let mut requests = vec![
        ("tools/call", json!({"name": "show_content"})),
        ("tools/call", json!({"name": "list_planets"})),
        ("tools/call", json!({"name": "add", "arguments": {"a": 1, "b": 2}})),
        ("prompts/get", json!({"name": "every_content"})),
        ("prompts/get", json!({"name": "poem"})),
    ];
    let resources = client.list("resources/list", "resources").await;
    requests.extend(resources.iter().map(|resource| ("resources/read", json!({"uri": resource["uri"]}))));
    requests.extend(LISTS.map(|(method, _)| (method, json!({}))));
    let introduction = if revision.is_modern() { "server/discover" } else { "initialize" };
    requests.push((introduction, initialize(revision, &json!({}))));
    let mut results = Vec::new();
    for (method, params) in requests {
        let response = client.request(method, params).await;
        let inspection = shape::result(revision, &json!({"method": method}), &response["result"]).unwrap();
        assert_eq!(inspection.violations, [], "{revision} {response}");
        results.push(response);
    }
    results
}

#[tokio::test]
async fn a_revision_is_sent_what_it_has_and_nothing_that_it_lacks() {
    let since = Revisions::since;
    for revision in Revision::ALL {
        let sent = Value::from(tour(revision).await).to_string();
        for (marker, revisions) in [
            (r#""type":"audio""#, since(V2025_03_26)),
            (r#""readOnlyHint""#, since(V2025_03_26)),
            (r#""completions""#, since(V2025_03_26)),
            (r#""resource_link""#, since(V2025_06_18)),
            (r#""title""#, since(V2025_06_18)),
            (r#""_meta""#, since(V2025_06_18)),
            (r#""lastModified""#, since(V2025_06_18)),
            (r#""outputSchema":{"type":"object""#, since(V2025_06_18)),
            (r#""structuredContent":{"#, since(V2025_06_18)),
            (r#""icons""#, since(V2025_11_25)),
            (r#""websiteUrl""#, since(V2025_11_25)),
            (r#""execution""#, Revisions::only(V2025_11_25)),
            (r#""outputSchema":{"type":"array""#, Revisions::MODERN),
            (r#""structuredContent":["#, Revisions::MODERN),
            (r#""resultType""#, Revisions::MODERN),
            (r#""ttlMs""#, Revisions::MODERN),
        ] {
            assert_eq!(sent.contains(marker), revisions.contains(revision), "{marker} in {revision}");
        }
    }
}

#[tokio::test]
async fn every_list_of_the_demo_has_several_pages_and_its_own_cursors() {
    let client = Client::new(&demo());
    let foreign = client.request("tools/list", json!({})).await["result"]["nextCursor"].clone();
    for (method, member) in LISTS {
        assert!(client.list(method, member).await.len() > 16, "{method}");
        for cursor in [json!("junk"), json!(""), json!(7)] {
            assert_eq!(code(&client.request(method, json!({"cursor": cursor})).await), -32602);
        }
    }
    assert_eq!(code(&client.request("prompts/list", json!({"cursor": foreign})).await), -32602);
}

#[tokio::test]
async fn errors_take_the_form_of_their_revision() {
    let modern = Client::new(&demo());
    let missing = json!({"uri": "demo://missing"});
    for revision in Revision::ALL {
        let client = modern.on(revision).await;
        let read = client.request("resources/read", missing.clone()).await;
        assert_eq!(
            (code(&read), &read["error"]["data"]),
            (if revision.is_modern() { -32602 } else { -32002 }, &missing)
        );
        let status = if revision.is_modern() { 404 } else { 200 };
        assert_eq!(client.send("no/such", json!({})).await.refusal().await, (status, -32601));
        let bad = client.call("add", json!({"a": "one", "b": 2})).await;
        assert_eq!(bad["result"]["isError"] == true, revision >= V2025_11_25, "{bad}");
        assert_eq!(bad["error"]["code"] == -32602, revision < V2025_11_25, "{bad}");
    }
}

#[tokio::test]
async fn headers_must_mirror_a_modern_body() {
    let arguments = json!({"region": "nörth", "shard": 7, "routing": {"tenant": "acme"}});
    let params = json!({"name": "echo_headers", "arguments": arguments});
    let client = Client::new(&demo())
        .with("mcp-param-region", "=?base64?bsO2cnRo?=")
        .with("mcp-param-shard", "7.0")
        .with("mcp-param-tenant", "acme");
    assert_eq!(text(&client.request("tools/call", params.clone()).await), arguments.to_string());
    for (name, value) in [
        ("mcp-protocol-version", "2025-11-25"),
        ("mcp-method", "TOOLS/CALL"),
        ("mcp-name", "echo"),
        ("mcp-param-region", "=?base64?bsO2cnR?="),
        ("mcp-param-shard", "8"),
        ("mcp-param-verbose", "true"),
    ] {
        let refusal = client.with(name, value).send("tools/call", params.clone()).await.refusal().await;
        assert_eq!(refusal, (400, -32020), "{name}");
    }
    let mut twice = client;
    twice.headers.append("mcp-param-tenant", "other".parse().unwrap());
    assert_eq!(twice.send("tools/call", params).await.refusal().await, (400, -32020));
}

#[tokio::test]
async fn malformed_messages_are_refused_with_their_id_if_it_is_one() {
    let client = Client::new(&demo());
    for (message, id, expected) in [
        (json!(null), None, -32600),
        (json!([]), None, -32600),
        (json!({"jsonrpc": "1.0", "id": 1, "method": "ping"}), Some(json!(1)), -32600),
        (json!({"jsonrpc": "2.0", "id": null, "method": "ping"}), None, -32600),
        (json!({"jsonrpc": "2.0", "id": {}, "method": "ping"}), None, -32600),
        (json!({"jsonrpc": "2.0", "id": "a", "method": "server/discover"}), Some(json!("a")), -32602),
    ] {
        let mut answer = client.with("mcp-protocol-version", "2026-07-28").post(&message).await;
        let response = answer.response().await;
        assert_eq!((answer.status, code(&response), response.get("id")), (400, expected, id.as_ref()), "{message}");
    }
    assert_eq!(client.http("POST", "/mcp", vec![], "{".into()).await.refusal().await, (400, -32700));
    assert_eq!(client.with("accept", "application/json").send("tools/list", json!({})).await.status, 406);
    assert_eq!(client.with("accept", "*/*, TEXT/*;Q=0").send("tools/list", json!({})).await.status, 406);
    assert_eq!(client.with("accept", "*/*").send("tools/list", json!({})).await.status, 200);
    assert_eq!(client.with("content-type", "text/plain").send("tools/list", json!({})).await.status, 415);
}

#[tokio::test]
async fn a_modern_only_gateway_tells_legacy_clients_what_it_has() {
    let mut client = Client::new(&demo::builder().revisions([V2026_07_28]).build().unwrap());
    let listed = client.with("mcp-session-id", "stale").send("tools/list", json!({})).await;
    assert_eq!((listed.status, listed.headers.get("mcp-session-id")), (200, None));
    assert_eq!((client.bare("GET").await.status, client.bare("DELETE").await.status), (405, 405));
    client.revision = V2025_11_25;
    let refused = client.request("initialize", initialize(V2025_11_25, &json!({}))).await;
    assert_eq!((code(&refused), &refused["error"]["data"]["supported"]), (-32022, &json!(["2026-07-28"])));
}

#[tokio::test]
async fn a_legacy_only_gateway_gives_no_modern_error() {
    let mut client = Client::new(&demo::builder().revisions([V2025_03_26, V2025_06_18]).build().unwrap());
    assert_eq!(client.send("server/discover", json!({})).await.refusal().await, (400, -32600));
    client.revision = V2025_11_25;
    let offered = client.request("initialize", initialize(V2025_11_25, &json!({}))).await;
    assert_eq!(offered["result"]["protocolVersion"], "2025-06-18");
}

#[tokio::test]
async fn only_2025_03_26_has_batches() {
    let modern = Client::new(&demo());
    let note = jsonrpc::notification("notifications/initialized", Value::Null);
    let batch = json!([jsonrpc::request(1, "ping", Value::Null), note, 7]);
    for revision in Revision::ALL {
        let client = modern.on(revision).await;
        let mut answer = client.post(&batch).await;
        if revision == V2025_03_26 {
            let responses = answer.response().await;
            assert_eq!((&responses[0]["id"], code(&responses[1]), responses.get(2)), (&json!(1), -32600, None));
            assert_eq!(client.post(&json!([note])).await.status, 202);
        } else {
            assert_eq!(answer.refusal().await, (400, -32600), "{revision}");
        }
    }
}

#[tokio::test]
async fn logs_and_progress_come_only_as_asked_for() {
    let client = Client::new(&demo());
    let notified = async |name: &str, meta: Value, field: &str| {
        let mut answer = client.send("tools/call", json!({"name": name, "_meta": meta})).await;
        let mut values = Vec::new();
        while let Some(message) = answer.message().await {
            values.extend(message["params"].get(field).cloned());
        }
        values
    };
    assert_eq!(notified("report_logs", json!({meta::LOG_LEVEL: "alert"}), "level").await, ["alert", "emergency"]);
    assert!(notified("report_logs", json!({}), "level").await.is_empty());
    assert_eq!(notified("report_progress", json!({"progressToken": 1}), "progress").await, [1.0, 2.0, 3.0]);
    assert!(notified("report_progress", json!({}), "progress").await.is_empty());
}
