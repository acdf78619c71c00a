//! Which tokens the resource server accepts, and how it refuses the rest.

use http::StatusCode;
use mcpassay_protocol::{
    http::Response,
    oauth::{Scopes, jwt},
};
use mcpassay_reference_server::oauth::{AuthorizationServer, Keys, ResourceConfig};
use serde_json::{Value, json};

use crate::world::*;

const METADATA: &str = "https://mcp.invalid/.well-known/oauth-protected-resource/mcp";

fn token_with(server: &AuthorizationServer, name: &str, value: Value) -> String {
    let mut claims = server.access_claims("ada", ENDPOINT, &Scopes::parse("read"));
    claims[name] = value;
    server.sign(&claims)
}

async fn present(network: &Network, token: &str, needed: &str) -> Response {
    network.call(needing(needed), &[("authorization", &format!("bearer {token}"))]).await
}

#[tokio::test]
async fn a_request_without_a_header_token_is_led_to_the_metadata() {
    let (network, server) = world(|_| {});
    let in_query = format!("{ENDPOINT}?access_token={}", token_with(&server, "sub", json!("ada")));
    let response = network.call(get(&in_query), &[]).await;
    assert_eq!(response.status(), StatusCode::UNAUTHORIZED);
    assert_eq!(
        response.headers()["www-authenticate"],
        format!(r#"Bearer resource_metadata="{METADATA}", scope="read""#)
    );
    assert_eq!(
        body(network.call(get(METADATA), &[]).await).await,
        json!({ "resource": ENDPOINT, "authorization_servers": [ISSUER], "bearer_methods_supported": ["header"], "scopes_supported": ["read"] })
    );
}

#[tokio::test]
async fn a_token_with_any_one_flaw_is_invalid() {
    let (network, server) = world(|_| {});
    let sound = token_with(&server, "aud", json!(["x", "HTTPS://MCP.invalid/mcp"]));
    assert_eq!(present(&network, &sound, "").await.status(), StatusCode::OK);
    let flaws = [
        ("exp", json!(jwt::now() - 1)),
        ("nbf", json!(jwt::now() + 3600)),
        ("aud", json!("https://mcp.invalid/other")),
        ("iss", json!("https://auth.invalid")),
        ("sub", Value::Null),
    ];
    let forged = token_with(&world(|_| {}).1, "sub", json!("ada"));
    for token in flaws.map(|(name, value)| token_with(&server, name, value)).into_iter().chain([
        forged,
        "junk".into(),
        String::new(),
    ]) {
        let response = present(&network, &token, "").await;
        assert_eq!(response.status(), StatusCode::UNAUTHORIZED, "{:?}", server.inspect(&token));
        assert!(
            response.headers()["www-authenticate"].to_str().unwrap().starts_with(r#"Bearer error="invalid_token""#)
        );
    }
}

#[tokio::test]
async fn a_missing_scope_is_forbidden_unless_a_broader_one_implies_it() {
    let (network, server) = world(|_| {});
    let implied_scopes = vec![("write".into(), Scopes::parse("read")), ("admin".into(), Scopes::parse("write"))];
    network.resource_server(ResourceConfig { implied_scopes, ..server.protect(ENDPOINT) });
    let with_scope = |scope| token_with(&server, "scope", json!(scope));
    assert_eq!(present(&network, &with_scope("admin"), "write").await.status(), StatusCode::OK);
    assert_eq!(present(&network, &with_scope("other"), "").await.status(), StatusCode::FORBIDDEN);
    let response = present(&network, &with_scope("read"), "write").await;
    let challenge = response.headers()["www-authenticate"].to_str().unwrap();
    assert_eq!(response.status(), StatusCode::FORBIDDEN);
    assert!(
        challenge.contains(r#"error="insufficient_scope""#) && challenge.contains(r#"scope="read write""#),
        "{challenge}"
    );
}

#[tokio::test]
async fn fetched_keys_are_kept_and_their_absence_is_not_the_callers_fault() {
    let (network, server) = world(|_| {});
    let token = token_with(&server, "sub", json!("ada"));
    network.resource_server(ResourceConfig::new(ENDPOINT, ISSUER, Keys::fetched(network.handler())));
    for _ in 0..2 {
        assert_eq!(present(&network, &token, "").await.status(), StatusCode::OK);
    }
    assert_eq!(network.requests("/jwks").len(), 1);
    network.resource_server(ResourceConfig::new(ENDPOINT, ISSUER, Keys::fetched(Network::default().handler())));
    assert_eq!(present(&network, &token, "").await.status(), StatusCode::SERVICE_UNAVAILABLE);
}
