use mcpassay_protocol::jsonrpc;
use mcpassay_reference_client::{CallOptions, Client, Error, Options, limits};
use serde_json::{Value, json};

use crate::support::*;

fn headers(pairs: &[(&'static str, &str)]) -> http::HeaderMap {
    pairs.iter().map(|(name, value)| (http::HeaderName::from_static(name), value.parse().unwrap())).collect()
}

fn annotated(name: &str, header: &str) -> Value {
    json!({"name": name, "inputSchema": {"properties": {"region": {"type": "string", "x-mcp-header": header}}}})
}

#[tokio::test]
async fn an_empty_cursor_is_followed_and_a_stale_one_starts_over() {
    let server = Scripted::new(|seen| match (seen.method.as_str(), seen.params()["cursor"].as_str()) {
        ("prompts/list", None) => Answer::Result(json!({"prompts": [1], "nextCursor": ""})),
        ("prompts/list", Some("")) if seen.nth == 1 => error(400, -32602),
        ("prompts/list", Some("")) => Answer::Result(json!({"prompts": [2]})),
        _ => modern(seen),
    });
    assert_eq!(server.connect().await.list_prompts().await.unwrap(), [1, 2]);
}

#[tokio::test]
async fn endless_pages_are_an_error() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "prompts/list" => Answer::Result(json!({"prompts": [], "nextCursor": "more"})),
        _ => modern(seen),
    });
    assert_fails!(server.connect().await.list_prompts().await, Error::Limit { of: "pages", .. });
    assert_eq!(server.all("prompts/list").len(), limits::PAGES);
}

#[tokio::test]
async fn a_badly_annotated_tool_is_left_out_over_http_only() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "tools/list" => tools(json!([annotated("bad", "no spaces"), annotated("good", "Region")])),
        _ => modern(seen),
    });
    let client = server.connect().await;
    assert_eq!(client.list_tools().await.unwrap(), [annotated("good", "Region")]);
    assert!(server.warnings.lock().unwrap()[0].contains("`bad`"));
    assert_fails!(client.call_tool("bad", json!({})).await, Error::UnusableTool(_));
    assert_eq!(server.connect_stdio().await.list_tools().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_header_mismatch_gets_a_fresh_listing_and_one_retry() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "tools/list" => {
            let tool = annotated("t", if seen.nth == 0 { "Old" } else { "New" });
            Answer::Result(json!({"tools": [tool], "ttlMs": 600_000, "cacheScope": "public"}))
        }
        "tools/call" if seen.header("mcp-param-new") != Some("=?base64?w6k=?=") => error(400, -32020),
        _ => modern(seen),
    });
    let client = server.connect().await;
    client.list_tools().await.unwrap();
    client.call_tool("t", json!({"region": "é"})).await.unwrap();
    assert!(client.call_tool("t", json!({"region": "other"})).await.unwrap_err().has_code(-32020));
    assert_eq!((server.all("tools/list").len(), server.all("tools/call").len()), (3, 4));
}

#[tokio::test]
async fn a_call_s_headers_beat_the_static_ones_but_not_the_protocol_s() {
    let server = Scripted::new(|seen| match seen.method.as_str() {
        "tools/list" => tools(json!([annotated("t", "Region")])),
        _ => modern(seen),
    });
    let options = Options { headers: headers(&[("a", "static"), ("b", "static")]), ..server.options() };
    let client = Client::connect(server.http(), options).await.unwrap();
    client.list_tools().await.unwrap();
    let headers = headers(&[("b", "call"), ("mcp-name", "forged"), ("mcp-param-region", "forged")]);
    client
        .with(CallOptions { headers, ..CallOptions::default() })
        .call_tool("t", json!({"region": "eu"}))
        .await
        .unwrap();
    let call = &server.all("tools/call")[0];
    let sent = ["a", "b", "mcp-name", "mcp-param-region"].map(|name| call.header(name).unwrap());
    assert_eq!(sent, ["static", "call", "t", "eu"]);
    assert_eq!(server.warnings.lock().unwrap().len(), 2);
}

#[tokio::test]
async fn only_a_fresh_public_result_is_reused() {
    let server = Scripted::new(|seen| {
        let read = |ttl: i64, scope| Answer::Result(json!({"contents": [], "ttlMs": ttl, "cacheScope": scope}));
        match (seen.method.as_str(), seen.params()["uri"].as_str()) {
            (_, Some("x:private")) => read(600_000, "private"),
            (_, Some("x:negative")) => read(-1, "public"),
            (_, Some("x:brief")) => read(1, "public"),
            (_, Some("x:asks")) if seen.params().get("requestState").is_none() => {
                Answer::Result(json!({"resultType": "input_required", "requestState": "s"}))
            }
            (_, Some(_)) => read(600_000, "public"),
            ("tools/call", _) => {
                let updated = jsonrpc::notification("notifications/resources/updated", json!({"uri": "x:public"}));
                Answer::Messages(vec![updated, seen.result(text("done"))])
            }
            _ => modern(seen),
        }
    });
    let client = server.connect().await;
    let requests_for = async |uri| {
        client.read_resource(uri).await.unwrap();
        tokio::time::sleep(BRIEF).await;
        client.read_resource(uri).await.unwrap();
        server.all("resources/read").iter().filter(|seen| seen.params()["uri"] == uri).count()
    };
    for (uri, requests) in [("x:public", 1), ("x:private", 2), ("x:negative", 2), ("x:brief", 2), ("x:asks", 4)] {
        assert_eq!(requests_for(uri).await, requests, "{uri}");
    }
    client.call_tool("t", json!({})).await.unwrap();
    assert_eq!(requests_for("x:public").await, 2);
}
