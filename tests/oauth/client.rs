//! What the client does with 401 and 403, and what it refuses to do.

use std::time::Duration;

use futures_util::future::join_all;
use http::StatusCode;
use mcpassay_protocol::{
    http::{Body, EVENT_STREAM, empty_response, response},
    oauth::{Challenge, GrantType, Params, Scopes, boundary::Refusal, request::credential},
};
use mcpassay_reference_client::{
    network,
    oauth::{Config, Credential, Error, Flow, Grant, Preregistered, UserAgent},
};
use mcpassay_reference_server::{
    listener::Listener,
    oauth::{Client, ClientProof, Publish},
};
use serde_json::{Value, json};

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::world::*;

const RESOURCE_METADATA: &str = "https://mcp.invalid/.well-known/oauth-protected-resource";
const SERVER_METADATA: &str = "https://auth.invalid/.well-known/oauth-authorization-server";

#[tokio::test]
async fn concurrent_requests_share_one_login() {
    let (network, _) = world(|_| {});
    let client = network.client(code_flow());
    for claims in join_all((0..4).map(|_| claims(&client, ""))).await {
        assert_eq!((&claims["sub"], &claims["aud"]), (&json!("ada"), &json!(ENDPOINT)));
    }
    assert_eq!(network.sent("/authorize", "resource"), [ENDPOINT]);
    assert_eq!(network.sent("/token", "resource"), [ENDPOINT]);
}

#[tokio::test]
async fn server_metadata_is_found_at_each_location() {
    for (tries, location) in [(1, Publish::OAuth), (2, Publish::OpenIdInserted), (3, Publish::OpenIdAppended)] {
        let (network, _) = world(|config| config.publish = vec![location]);
        claims(&network.client(code_flow()), "").await;
        assert_eq!(network.requests("/.well-known/").len(), 1 + tries, "{location:?}");
    }
}

#[tokio::test]
async fn without_a_challenge_the_root_document_gives_resource_and_scopes() {
    let (network, _) = world(|_| {});
    network.publish(
        RESOURCE_METADATA,
        json!({ "resource": "https://mcp.invalid", "authorization_servers": [ISSUER], "scopes_supported": ["a", "b"] }),
    );
    network.publish(&format!("{RESOURCE_METADATA}/mcp"), json!("a catch-all page"));
    network.answer(ENDPOINT, |_| with_header(StatusCode::UNAUTHORIZED, "www-authenticate", "Bearer"));
    let response = network.client(code_flow()).call(needing("")).await.unwrap();
    assert_eq!(response.status(), StatusCode::UNAUTHORIZED, "a new token that is refused ends the attempt");
    assert_eq!(network.sent("/authorize", "resource"), ["https://mcp.invalid"]);
    assert_eq!(network.sent("/authorize", "scope"), ["a b"]);
}

#[tokio::test]
async fn a_server_of_2025_03_26_is_its_own_authorization_server() {
    for publish in [vec![Publish::OAuth], vec![]] {
        let (network, mut config) = (Network::default(), settings("https://mcp.invalid"));
        config.publish = publish;
        let server = network.authorization_server(config);
        network.answer(ENDPOINT, move |request| {
            let token = credential(request.headers(), "Bearer");
            let known = token.and_then(|token| server.inspect(token)).is_some();
            empty_response(if known { StatusCode::OK } else { StatusCode::UNAUTHORIZED })
        });
        assert_eq!(network.client(code_flow()).call(needing("")).await.unwrap().status(), StatusCode::OK);
    }
}

#[tokio::test]
async fn step_up_keeps_earlier_scopes_and_asks_for_offline_access() {
    let (network, _) = world(|config| config.scopes = Scopes::parse("read write admin offline_access"));
    let client = network.client(code_flow());
    for scope in ["", "write", "admin", "write"] {
        claims(&client, scope).await;
    }
    let asked = ["offline_access read", "offline_access read write", "admin offline_access read write"];
    assert_eq!(network.sent("/authorize", "scope"), asked);
    assert_eq!(network.requests("/register").len(), 1);
}

#[tokio::test]
async fn step_up_ends_when_scopes_repeat_or_never_suffice() {
    for (fresh_scopes, logins) in [(false, 1), (true, 3)] {
        let (network, _) = world(|_| {});
        let log = network.clone();
        network.answer(ENDPOINT, move |_| {
            let number = if fresh_scopes { log.requests("/token").len() } else { 0 };
            let challenge = format!(r#"Bearer error="insufficient_scope", scope="s{number}""#);
            with_header(StatusCode::FORBIDDEN, "www-authenticate", &challenge)
        });
        assert_eq!(network.client(code_flow()).call(needing("")).await.unwrap().status(), StatusCode::FORBIDDEN);
        assert_eq!(network.requests("/authorize").len(), logins);
    }
}

#[tokio::test]
async fn a_lapsed_token_is_refreshed_before_it_is_sent() {
    let (network, _) = world(|config| config.access_token_lifetime = Duration::ZERO);
    let client = network.client(code_flow());
    client.call(needing("")).await.unwrap();
    network.answer(ENDPOINT, |_| with_header(StatusCode::OK, "etag", "1"));
    for _ in 0..2 {
        client.call(needing("")).await.unwrap();
    }
    assert_eq!(network.sent("/token", "grant_type"), ["authorization_code", "refresh_token", "refresh_token"]);
    let presented = network.sent("/token", "refresh_token");
    assert_ne!(presented[1], presented[2]);
}

#[tokio::test]
async fn a_server_that_has_lost_its_state_is_registered_with_again() {
    let (network, _) = world(|_| {});
    let client = network.client(code_flow());
    claims(&client, "").await;
    network.resource_server(network.authorization_server(settings(ISSUER)).protect(ENDPOINT));
    claims(&client, "").await;
    assert_eq!(network.sent("/token", "grant_type"), ["authorization_code", "refresh_token", "authorization_code"]);
    assert_eq!(network.requests("/register").len(), 2);
}

#[tokio::test]
async fn a_new_authorization_server_sees_nothing_of_the_old_one() {
    let mut known = Client::new("app", ClientProof::None, &[GrantType::AuthorizationCode]);
    known.redirect_uris.push(CALLBACK.into());
    let (network, _) = world(|config| config.clients.push(known));
    let fixed = Preregistered { id: "app".into(), credential: Credential::None, issuer: None };
    let (dynamic, fixed) = (network.client(code_flow()), network.client(Config { client: Some(fixed), ..code_flow() }));
    let before = claims(&dynamic, "").await;
    assert_eq!(claims(&fixed, "").await["client_id"], "app");

    network.resource_server(network.authorization_server(settings("https://next.invalid")).protect(ENDPOINT));
    assert!(matches!(failure(&fixed).await, Error::IssuerChanged { .. }));
    assert_ne!(claims(&dynamic, "").await["client_id"], before["client_id"]);
    assert_eq!(network.sent("next.invalid/token", "grant_type"), ["authorization_code"]);
}

#[tokio::test]
async fn tokens_stay_on_the_origin_of_the_resource() {
    let (network, _) = world(|_| {});
    let client = network.client(code_flow());
    claims(&client, "").await;
    client.call(get("https://mcp.invalid:8443/other")).await.unwrap();
    for request in network.requests("") {
        assert!(request.uri() == ENDPOINT || !request.headers().contains_key("authorization"), "{}", request.uri());
    }
}

#[tokio::test]
async fn unsound_metadata_stops_the_flow_before_the_user_is_involved() {
    let server_with = |name: &str, value: Value| {
        let mut metadata = world(|_| {}).1.metadata();
        metadata[name] = value;
        metadata
    };
    let resource = |resource: &str, issuer: &str| json!({ "resource": resource, "authorization_servers": [issuer] });
    for (at, document, message) in [
        (RESOURCE_METADATA, resource("https://other.invalid/mcp", ISSUER), "which is not this server"),
        (RESOURCE_METADATA, resource(ENDPOINT, "http://auth.invalid/tenant"), "not an https URL"),
        (SERVER_METADATA, server_with("issuer", json!(format!("{ISSUER}/"))), "names the issuer"),
        (SERVER_METADATA, server_with("code_challenge_methods_supported", Value::Null), "PKCE"),
        (SERVER_METADATA, server_with("authorization_endpoint", json!("javascript:0")), "not an https URL"),
        (SERVER_METADATA, server_with("registration_endpoint", Value::Null), "pre-registered client id"),
    ] {
        let (network, _) = world(|_| {});
        network.publish(at, document);
        let error = failure(&network.client(code_flow())).await.to_string();
        assert!(error.contains(message), "{error}");
        assert!(network.requests("/authorize").is_empty());
    }
}

#[tokio::test]
async fn a_redirect_cannot_lead_discovery_inwards() {
    let (network, _) = world(|_| {});
    network.answer(SERVER_METADATA, |_| with_header(StatusCode::FOUND, "location", "https://inner.localhost/"));
    assert!(matches!(failure(&network.client(code_flow())).await, Error::Refused { reason: Refusal::Inwards, .. }));
    assert!(network.requests("localhost").is_empty());
}

#[tokio::test]
async fn a_callback_with_the_wrong_state_or_issuer_is_discarded() {
    for (own_state, iss) in [(false, ISSUER), (true, ""), (true, "https://auth.invalid/tenant/")] {
        let (network, _) = world(|_| {});
        let agent = UserAgent::new(url(CALLBACK), move |request| async move {
            let sent = query(&request);
            let state = sent.get("state").filter(|_| own_state).unwrap_or("other");
            Ok(Params::append_to(&url(CALLBACK), &[("code", "c"), ("error", "e"), ("state", state), ("iss", iss)]))
        });
        let error = failure(&network.client(Config::new(Grant::AuthorizationCode(agent)))).await;
        assert!(matches!(error, Error::BadCallback(_)), "{error}");
        assert!(network.requests("/token").is_empty());
    }
}

#[tokio::test]
async fn the_loopback_agent_waits_for_its_own_callback() {
    let (network, _) = world(|_| {});
    let (shown, mut urls) = tokio::sync::mpsc::unbounded_channel();
    let agent = UserAgent::loopback(0, move |url| shown.send(url.clone()).unwrap()).await.unwrap();
    let stray = format!("{}?code=c&state=other", agent.redirect_uri());
    let client = network.client(Config::new(Grant::AuthorizationCode(agent)));
    let browser = async {
        let callback = location(&network.call(get(urls.recv().await.unwrap().as_str()), &[]).await);
        let http = network::handler(network::client_builder().build().unwrap());
        assert_eq!(http.call(get(&stray)).await.unwrap().status(), StatusCode::NOT_FOUND);
        assert_eq!(http.call(get(callback.as_str())).await.unwrap().status(), StatusCode::OK);
    };
    assert_eq!(tokio::join!(claims(&client, ""), browser).0["sub"], "ada");
}

#[tokio::test]
async fn the_guarded_network_reaches_our_own_listener_only_for_a_local_target() {
    let serving = Listener::bind(0).await.unwrap().serve(Network::default().handler());
    let own = serving.origin().replace("127.0.0.1", "localhost");
    let reach = |target: &str| network::guarded(network::client_builder(), Some(&url(target))).unwrap().call(get(&own));
    assert_eq!(reach(&own).await.unwrap().status(), StatusCode::NOT_FOUND);
    assert_eq!(reach(ENDPOINT).await.unwrap_err().downcast::<Refusal>().unwrap(), Refusal::Inwards);
}

#[tokio::test]
async fn a_folded_challenge_is_read() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let asking = get(&format!("http://{}/", listener.local_addr().unwrap()));
    let answering = async {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.read_u8().await.unwrap();
        stream.write_all(b"HTTP/1.1 401 No\r\nWWW-Authenticate: Bearer realm=a,\r\n scope=b\r\n\r\n").await.unwrap();
        stream
    };
    let (answer, _open) =
        tokio::join!(network::handler(network::client_builder().build().unwrap()).call(asking), answering);
    assert_eq!(Challenge::all(answer.unwrap().headers())[0].param("scope"), Some("b"));
}

#[tokio::test]
async fn an_open_endpoint_is_not_waited_on_for_the_end_of_its_stream() {
    let network = Network::default();
    network.answer(ENDPOINT, |_| response(StatusCode::OK, EVENT_STREAM, Body::stream(futures_util::stream::pending())));
    assert_eq!(Flow::new(url(ENDPOINT), network.handler()).challenges().await.unwrap(), None);
}
