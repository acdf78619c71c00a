//! Logging in through an upstream OpenID provider.

use std::sync::Arc;

use http::StatusCode;
use mcpassay_protocol::http::{Response, header};
use mcpassay_reference_server::oauth::{AuthorizationConfig, AuthorizationServer, Client, Login, Upstream};

use crate::{
    server::{authorize, public_client, redeem},
    world::*,
};

const PROVIDER: &str = "https://idp.invalid";

fn start() -> (Network, Arc<AuthorizationServer>) {
    let (network, mut provider) = (Network::default(), settings(PROVIDER));
    provider.clients.push(public_client("bridge", &format!("{ISSUER}/callback")));
    network.authorization_server(provider);
    let upstream =
        Upstream { issuer: PROVIDER.into(), client_id: "bridge".into(), client_secret: None, http: network.handler() };
    let mut config = AuthorizationConfig::new(ISSUER, Login::Bridge(upstream));
    config.clients.push(Client { name: "<b>App".into(), ..public_client("app", CALLBACK) });
    let bridge = network.authorization_server(config);
    (network, bridge)
}

/// Opens the consent page, and gives its cookie.
async fn open_page(network: &Network) -> String {
    let page = authorize(network, &[]).await;
    let cookie = header(page.headers(), "set-cookie").unwrap().split(';').next().unwrap().to_owned();
    let html = String::from_utf8(page.into_body().read(usize::MAX).await.unwrap().into()).unwrap();
    assert!(html.contains("&lt;b&gt;App") && html.contains("<strong>127.0.0.1</strong>"), "{html}");
    cookie
}

async fn decide(network: &Network, page_cookie: &str, decision: &str, sent_cookie: &str) -> Response {
    let id = page_cookie.strip_prefix("login-").unwrap().split('=').next().unwrap();
    let form = post_form(&format!("{ISSUER}/consent"), &[("login", id), ("decision", decision)]);
    network.call(form, &[("cookie", sent_cookie)]).await
}

/// Consents and logs in at the provider. Gives the cookie, and the URL that the provider redirects to.
async fn log_in(network: &Network) -> (String, String) {
    let cookie = open_page(network).await;
    let login = location(&decide(network, &cookie, "allow", &cookie).await);
    (cookie, location(&network.call(get(login.as_str()), &[]).await).into())
}

#[tokio::test]
async fn the_client_sees_only_the_bridge() {
    let (network, bridge) = start();
    let (cookie, callback) = log_in(&network).await;
    let approval = network.call(get(&callback), &[("cookie", &cookie)]).await;
    assert_eq!(query(&location(&approval)).get("iss"), Some(ISSUER));
    let tokens = redeem(&network, &approval, &[]).await;
    let claims = bridge.inspect(tokens["access_token"].as_str().unwrap()).unwrap();
    assert_eq!(["iss", "sub", "client_id"].map(|name| claims.text(name)), [ISSUER, "ada", "app"].map(Some));
}

#[tokio::test]
async fn nothing_goes_upstream_without_consent_from_the_same_browser() {
    let (network, _) = start();
    let cookie = open_page(&network).await;
    assert_eq!(query(&location(&decide(&network, &cookie, "deny", &cookie).await)).get("error"), Some("access_denied"));
    assert_eq!(decide(&network, &open_page(&network).await, "allow", &cookie).await.status(), StatusCode::BAD_REQUEST);
    assert!(network.requests(PROVIDER).is_empty());
}

#[tokio::test]
async fn a_callback_from_another_browser_or_issuer_gives_no_code() {
    let (network, _) = start();
    assert_eq!(network.call(get(&log_in(&network).await.1), &[]).await.status(), StatusCode::BAD_REQUEST);
    let (cookie, callback) = log_in(&network).await;
    let mixed_up = network.call(get(&callback.replace("idp.invalid", "other.invalid")), &[("cookie", &cookie)]).await;
    assert_eq!(query(&location(&mixed_up)).get("error"), Some("access_denied"));
    assert!(network.requests("idp.invalid/token").is_empty());
}

#[tokio::test]
async fn a_provider_without_its_own_metadata_is_a_bad_gateway() {
    let (network, bridge) = start();
    network.publish(PROVIDER, bridge.metadata());
    let cookie = open_page(&network).await;
    assert_eq!(decide(&network, &cookie, "allow", &cookie).await.status(), StatusCode::BAD_GATEWAY);
}
