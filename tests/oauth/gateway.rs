//! The reference client against the protected gateway.

use http::StatusCode;
use mcpassay_protocol::{Revision, Revisions, http::JSON, oauth::request};
use mcpassay_reference_client::{Client, Options, Server, oauth::Config};
use mcpassay_reference_server::{
    demo,
    oauth::{
        ResourceConfig, ResourceServer,
        demo::{ADMIN_TOOL, Protected},
    },
};
use serde_json::json;

use crate::world::*;

const ORIGIN: &str = "https://mcp.invalid";

#[tokio::test]
async fn the_client_logs_in_and_steps_up_in_both_eras() {
    for (revision, prefer_dpop) in [(Revision::LATEST_LEGACY, false), (Revision::FIRST_MODERN, true)] {
        let network = Network::default();
        network.serve(ORIGIN, Protected::demo(ORIGIN).unwrap().handler);
        let server =
            Server::Http { url: url(ENDPOINT), handler: network.client(Config { prefer_dpop, ..code_flow() }) };
        let options = Options { revisions: Revisions::between(revision, revision), ..Options::default() };
        let client = Client::connect(server, options).await.unwrap();
        assert!(client.list_tools().await.unwrap().iter().any(|tool| tool["name"] == ADMIN_TOOL));
        let result = client.call_tool(ADMIN_TOOL, json!({})).await.unwrap();
        assert_eq!(result["content"][0]["text"], "The vault is open to demo-user.");
        let asked = ["mcp:read offline_access", "mcp:admin mcp:read offline_access"];
        assert_eq!(network.sent("/authorize", "scope"), asked, "{revision}");
    }
}

#[tokio::test]
async fn an_open_gateway_still_refuses_a_bad_token_and_challenges_for_resources() {
    let (network, server) = world(|_| {});
    let resource = ResourceServer::new(ResourceConfig { allow_anonymous: true, ..server.protect(ENDPOINT) }).unwrap();
    let gateway = demo::builder().sessions(false).authenticator(resource).build().unwrap();
    network.serve(ORIGIN, gateway.http());
    for (method, authorization, status) in [
        ("tools/list", "", StatusCode::OK),
        ("tools/list", "Bearer junk", StatusCode::UNAUTHORIZED),
        ("resources/list", "", StatusCode::UNAUTHORIZED),
    ] {
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method }).to_string();
        let headers = [("accept", "text/event-stream"), ("authorization", authorization)];
        let response = network.call(request::post(&url(ENDPOINT), JSON, message).unwrap(), &headers).await;
        assert_eq!(response.status(), status, "{method} {authorization}");
        assert_eq!(response.headers().contains_key("www-authenticate"), status != StatusCode::OK);
    }
}
