//! Each kind of client and grant, from both ends.

use http::StatusCode;
use mcpassay_protocol::{
    http::{JSON, json_response},
    oauth::{
        AuthMethod, GrantType, Secret,
        jwt::{self, SigningKey},
        request,
    },
};
use mcpassay_reference_client::oauth::{Config, Credential, Error, Grant, IdentityProvider, Preregistered};
use mcpassay_reference_server::oauth::{AssertionKind, Client, ClientProof, Dpop, Keys, TrustedIssuer};
use serde_json::json;

use crate::world::*;

const PASSWORD: &str = "p+ss: wörd%";

fn with_secret(id: &str, grant: GrantType) -> Client {
    Client::new(id, ClientProof::Secret(Secret::new(PASSWORD)), &[grant])
}

fn preregistered(id: &str, credential: Credential) -> Preregistered {
    Preregistered { id: id.into(), credential, issuer: None }
}

fn as_robot(credential: Credential) -> Config {
    Config { client: Some(preregistered("ro:bot", credential)), ..Config::new(Grant::ClientCredentials) }
}

fn is_denied(error: &Error, expected: &str) -> bool {
    matches!(error, Error::Denied { code, .. } if code == expected)
}

#[tokio::test]
async fn a_registered_client_uses_the_one_method_on_offer() {
    for method in [AuthMethod::None, AuthMethod::SecretBasic, AuthMethod::SecretPost] {
        let (network, _) = world(|config| config.auth_methods = vec![method]);
        claims(&network.client(code_flow()), "").await;
        assert_eq!(
            network.requests("/token")[0].headers().contains_key("authorization"),
            method == AuthMethod::SecretBasic
        );
        assert_eq!(network.sent("/token", "client_secret") != [""], method == AuthMethod::SecretPost);
    }
}

#[tokio::test]
async fn a_registration_repeats_the_keys() {
    let (network, keys) = (world(|_| {}).0, SigningKey::generate().jwks());
    let client = json!({ "redirect_uris": [CALLBACK], "token_endpoint_auth_method": "private_key_jwt", "jwks": keys });
    let asking = request::post(&url(&format!("{ISSUER}/register")), JSON, client.to_string()).unwrap();
    assert_eq!(body(network.call(asking, &[]).await).await["jwks"], keys);
}

#[tokio::test]
async fn client_credentials_work_with_the_right_secret_or_key_only() {
    let (key, secret) = (SigningKey::generate(), Secret::new(PASSWORD));
    let by_secret = |method| {
        (
            method,
            ClientProof::Secret(secret.clone()),
            Credential::Secret(secret.clone()),
            Credential::Secret(Secret::random()),
        )
    };
    let by_key = (
        AuthMethod::PrivateKeyJwt,
        ClientProof::Keys(key.public().into()),
        Credential::Key(key),
        Credential::Key(SigningKey::generate()),
    );
    for (method, proof, right, wrong) in [by_secret(AuthMethod::SecretBasic), by_secret(AuthMethod::SecretPost), by_key]
    {
        let (network, _) = world(|config| {
            (config.auth_methods, config.grants) = (vec![method], vec![GrantType::ClientCredentials]);
            config.clients.push(Client::new("ro:bot", proof, &config.grants));
        });
        assert_eq!(claims(&network.client(as_robot(right)), "").await["sub"], "ro:bot");
        let replayed = network.call(network.requests("/token").remove(0), &[]).await;
        assert_eq!(replayed.status().is_success(), method != AuthMethod::PrivateKeyJwt, "an assertion is single-use");
        for credential in [wrong, Credential::None] {
            assert!(is_denied(&failure(&network.client(as_robot(credential))).await, "invalid_client"));
        }
    }
}

#[tokio::test]
async fn an_error_does_not_repeat_the_secret() {
    let (network, _) = world(|_| {});
    let echo = json!({ "error": "invalid_client", "error_description": format!("{PASSWORD} is wrong") });
    network.answer(&format!("{ISSUER}/token"), move |_| json_response(StatusCode::BAD_REQUEST, &echo));
    let config = as_robot(Credential::Secret(Secret::new(PASSWORD)));
    let shown = format!("{config:?} {}", failure(&network.client(config.clone())).await);
    assert!(shown.contains("[redacted] is wrong") && !shown.contains(PASSWORD), "{shown}");
}

#[tokio::test]
async fn a_metadata_document_is_a_client_id_if_it_says_so() {
    const ID: &str = "https://app.invalid/client.json";
    for (stated_id, redirect_uri, works) in
        [(ID, CALLBACK, true), ("https://app.invalid/", CALLBACK, false), (ID, "http://localhost/", false)]
    {
        let documents = Network::default();
        documents.publish(ID, json!({ "client_id": stated_id, "client_name": "App", "redirect_uris": [redirect_uri] }));
        let (network, _) = world(|config| config.client_documents = Some(documents.handler()));
        let client = network.client(Config { metadata_url: Some(ID.into()), ..code_flow() });
        assert_eq!(client.call(needing("")).await.is_ok(), works, "{stated_id} {redirect_uri}");
        assert!(network.requests("/register").is_empty());
        network.call(get(&format!("{ISSUER}/authorize?client_id=https://app.localhost/client.json")), &[]).await;
        assert!(documents.requests("localhost").is_empty());
    }
}

#[tokio::test]
async fn an_identity_provider_vouches_for_one_user_and_client() {
    let (intranet, mut config) = (Network::default(), settings("https://idp.invalid"));
    config.grants = vec![GrantType::TokenExchange];
    config.clients.push(Client { downstream_id: Some("app".into()), ..with_secret("sso", GrantType::TokenExchange) });
    let idp = intranet.authorization_server(config);
    let (network, _) = world(|config| {
        config.grants = vec![GrantType::JwtBearer];
        config.clients.extend(["app", "other"].map(|id| with_secret(id, GrantType::JwtBearer)));
        let keys = Keys::fetched(intranet.handler());
        config.trusted_issuers.push(TrustedIssuer {
            issuer: idp.issuer().into(),
            keys,
            kind: AssertionKind::Enterprise,
        });
    });
    let client = |id, id_token_audience| {
        let known_as = |id| preregistered(id, Credential::Secret(Secret::new(PASSWORD)));
        let provider = IdentityProvider {
            token_endpoint: url("https://idp.invalid/token"),
            client: known_as("sso"),
            id_token: Secret::new(idp.id_token("grace", id_token_audience, None)),
            http: intranet.handler(),
        };
        network.client(Config { client: Some(known_as(id)), ..Config::new(Grant::Enterprise(Box::new(provider))) })
    };
    assert_eq!(claims(&client("app", "sso"), "write").await["sub"], "grace");
    assert!(is_denied(&failure(&client("other", "sso")).await, "invalid_grant"));
    assert!(is_denied(&failure(&client("app", "another-app")).await, "invalid_grant"));
}

#[tokio::test]
async fn a_workload_presents_its_own_token_once() {
    let platform = SigningKey::generate();
    let (network, _) = world(|config| {
        config.grants = vec![GrantType::JwtBearer];
        let keys = Keys::given(platform.public().into());
        config.trusted_issuers.push(TrustedIssuer { issuer: "cluster".into(), keys, kind: AssertionKind::Workload });
    });
    let client = |audience| {
        let token =
            platform.sign("JWT", &json!({ "iss": "cluster", "sub": "job", "aud": audience, "exp": jwt::now() + 3600 }));
        network.client(Config::new(Grant::Workload(Secret::new(token))))
    };
    assert_eq!(claims(&client(ISSUER), "").await["sub"], "job");
    assert!(is_denied(&failure(&client("https://other.invalid")).await, "invalid_grant"));
    assert_eq!(network.requests("/token").len(), 2);
}

#[tokio::test]
async fn a_bound_token_is_useless_without_a_new_proof() {
    for (required, nonces) in [(false, false), (true, true)] {
        let (network, _) = world(|config| config.dpop = Some(Dpop { required, nonces }));
        let client = network.client(Config { prefer_dpop: !required, ..code_flow() });
        assert!(claims(&client, "write").await["cnf"]["jkt"].is_string());

        let accepted = network.requests(ENDPOINT).pop().unwrap();
        let as_bearer = accepted.headers()["authorization"].to_str().unwrap().replace("DPoP", "Bearer");
        assert_eq!(body(network.call(accepted, &[]).await).await["error"], "invalid_dpop_proof");
        assert_eq!(
            body(network.call(needing(""), &[("authorization", &as_bearer)]).await).await["error"],
            "invalid_token"
        );
    }
}
