//! What the authorization server refuses.

use http::StatusCode;
use mcpassay_protocol::{
    http::{JSON, Response},
    oauth::{GrantType, Params, Scopes, pkce, request},
};
use mcpassay_reference_server::oauth::{AuthorizationServer, Client, ClientProof};
use serde_json::{Value, json};

use crate::world::*;

const VERIFIER: &str = "a-verifier-of-forty-three-characters-or-more";
type Pairs<'a> = [(&'a str, &'a str)];

/// `usual` with the values of `changes`. An empty one leaves the parameter out.
fn changed<'a>(usual: &Pairs<'a>, changes: &Pairs<'a>) -> Vec<(&'a str, &'a str)> {
    usual.iter().filter(|(name, _)| changes.iter().all(|(other, _)| other != name)).chain(changes).copied().collect()
}

pub fn public_client(id: &str, redirect_uri: &str) -> Client {
    let client = Client::new(id, ClientProof::None, &[GrantType::AuthorizationCode, GrantType::RefreshToken]);
    Client { redirect_uris: vec![redirect_uri.into()], ..client }
}

fn start() -> Network {
    let (network, _) = world(|config| {
        (config.scopes, config.resources) = (Scopes::parse("read write"), vec![ENDPOINT.into()]);
        config.clients.extend(["app", "other"].map(|id| public_client(id, CALLBACK)));
    });
    network
}

pub async fn authorize(network: &Network, changes: &Pairs<'_>) -> Response {
    let challenge = pkce::challenge(VERIFIER);
    let usual = [
        ("response_type", "code"),
        ("client_id", "app"),
        ("redirect_uri", CALLBACK),
        ("scope", "read"),
        ("state", "s&1"),
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
    ];
    network.call(get(&format!("{ISSUER}/authorize?{}", Params::encode(&changed(&usual, changes)))), &[]).await
}

pub async fn redeem(network: &Network, approval: &Response, changes: &Pairs<'_>) -> Value {
    let callback = query(&location(approval));
    let code = callback.get("code").unwrap();
    let usual =
        [("grant_type", "authorization_code"), ("client_id", "app"), ("code", code), ("code_verifier", VERIFIER)];
    token(network, &changed(&usual, changes)).await
}

async fn refresh(network: &Network, tokens: &Value, changes: &Pairs<'_>) -> Value {
    let refresh_token = tokens["refresh_token"].as_str().unwrap();
    let usual = [("grant_type", "refresh_token"), ("client_id", "app"), ("refresh_token", refresh_token)];
    token(network, &changed(&usual, changes)).await
}

async fn token(network: &Network, form: &Pairs<'_>) -> Value {
    let response = network.call(post_form(&format!("{ISSUER}/token"), form), &[]).await;
    assert_eq!(response.headers()["cache-control"], "no-store");
    body(response).await
}

#[tokio::test]
async fn a_loopback_address_is_redirected_to_on_any_port() {
    let response = authorize(&start(), &[("redirect_uri", "http://127.0.0.1:2/callback")]).await;
    assert_eq!(location(&response).port(), Some(2));
}

#[tokio::test]
async fn an_unknown_client_or_redirect_uri_is_never_redirected_to() {
    let network = start();
    for change in [
        ("client_id", "nobody"),
        ("redirect_uri", "http://127.0.0.1:1/callback/"),
        ("redirect_uri", "http://127.0.0.1:2/other"),
        ("redirect_uri", "http://127.0.0.1:1@a.invalid/callback"),
    ] {
        assert_eq!(authorize(&network, &[change]).await.status(), StatusCode::BAD_REQUEST, "{change:?}");
    }
}

#[tokio::test]
async fn other_errors_go_to_the_client_with_state_and_iss() {
    let network = start();
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("scope", "admin"), "invalid_scope"),
        (("resource", "https://other.invalid"), "invalid_target"),
    ] {
        let callback = query(&location(&authorize(&network, &[change]).await));
        assert_eq!(
            ["error", "state", "iss", "code"].map(|name| callback.get(name)),
            [Some(error), Some("s&1"), Some(ISSUER), None]
        );
    }
}

#[tokio::test]
async fn a_code_is_bound_to_its_request() {
    let network = start();
    for (change, error) in [
        (("code_verifier", "another-verifier-of-forty-three-characters-"), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("client_id", "other"), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:1/other"), "invalid_grant"),
        (("resource", "https://other.invalid"), "invalid_target"),
        (("grant_type", "password"), "unsupported_grant_type"),
    ] {
        assert_eq!(redeem(&network, &authorize(&network, &[]).await, &[change]).await["error"], error, "{change:?}");
    }
}

#[tokio::test]
async fn a_code_used_twice_withdraws_its_refresh_token() {
    let network = start();
    let approval = authorize(&network, &[]).await;
    let tokens = redeem(&network, &approval, &[]).await;
    assert_eq!(redeem(&network, &approval, &[]).await["error"], "invalid_grant");
    assert_eq!(refresh(&network, &tokens, &[]).await["error"], "invalid_grant");
}

#[tokio::test]
async fn refresh_tokens_rotate_and_reuse_ends_the_family() {
    let network = start();
    let first = redeem(&network, &authorize(&network, &[]).await, &[]).await;
    assert_eq!(refresh(&network, &first, &[("scope", "write")]).await["error"], "invalid_scope");
    assert_eq!(refresh(&network, &first, &[("client_id", "other")]).await["error"], "invalid_grant");
    let second = refresh(&network, &first, &[]).await;
    assert_eq!(second["scope"], "read");
    assert_eq!(refresh(&network, &first, &[]).await["error"], "invalid_grant");
    assert_eq!(refresh(&network, &second, &[]).await["error"], "invalid_grant");
}

#[tokio::test]
async fn registration_keeps_to_the_allow_list_and_the_code_flow() {
    let network = start();
    let register = async |metadata: Value| {
        let request = request::post(&url(&format!("{ISSUER}/register")), JSON, metadata.to_string()).unwrap();
        body(network.call(request, &[]).await).await
    };
    assert_eq!(register(Value::Null).await["error"], "invalid_client_metadata");
    for uris in [
        json!([]),
        json!([CALLBACK, "https://app.invalid/"]),
        json!(["http://localhost.app.invalid/"]),
        json!(["http://localhost/#a"]),
    ] {
        assert_eq!(register(json!({ "redirect_uris": uris })).await["error"], "invalid_redirect_uri", "{uris}");
    }
    let registered = register(json!({ "redirect_uris": [CALLBACK], "grant_types": ["client_credentials"] })).await;
    assert_eq!(registered["grant_types"], json!(["authorization_code"]));
    assert_eq!(network.call(get(&format!("{ISSUER}/register")), &[]).await.status(), StatusCode::METHOD_NOT_ALLOWED);
}

#[test]
fn an_issuer_must_be_a_plain_secure_url() {
    for issuer in
        ["http://auth.invalid", "https://auth.invalid?a", "https://auth.invalid#a", "https://a@auth.invalid", "auth"]
    {
        assert!(AuthorizationServer::new(settings(issuer)).is_err(), "{issuer}");
    }
}
