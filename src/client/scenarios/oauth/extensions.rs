//! Grants without a user, and DPoP. They are optional, so a client is judged only on those that it takes up.

use std::collections::HashSet;

use mcpassay_protocol::oauth::{
    AuthMethod, GrantType, ID_JAG, ID_TOKEN, JWT_CLIENT_ASSERTION, Secret, dpop,
    jwt::{self, KeySet, SigningKey, Unverified},
    request::credential,
};
use mcpassay_reference_server::oauth::{
    AssertionKind, AuthorizationConfig, Client, ClientProof, Dpop, Keys, Login as Approval, TrustedIssuer,
};
use serde_json::json;

use super::{
    guard::{Guard, protect},
    issuer::{Issuer, TOKEN},
    login,
    login::{Login, Step, reached},
    requests::{self, proof},
    takes_credentials, tokens,
};
use crate::{
    client::{Judge, Scenario, Stage, Visit},
    transcript::brief,
    verdict::{Outcome, skip},
};

const CLIENT: &str = "conformance-test-client";
const SECRET: &str = "conformance-test-secret";
const PROVIDER_CLIENT: &str = "conformance-test-idp-client";
const WORKLOAD_SECONDS: u64 = 3600;

const CLIENT_CREDENTIALS: &[(&str, Judge)] = &[
    ("client-oauth/credentials-authenticated", credentials_authenticated),
    ("client-oauth/credentials-baseline", credentials_baseline),
];

pub const SCENARIOS: &[Scenario] = &[
    login("client-secret", "auth/client-credentials-basic", client_secret, CLIENT_CREDENTIALS).needs(takes_credentials),
    login("client-key", "auth/client-credentials-jwt", client_key, CLIENT_CREDENTIALS).needs(takes_credentials),
    login(
        "enterprise",
        "auth/enterprise-managed-authorization",
        enterprise,
        &[("client-oauth/enterprise-exchange", exchanged), ("client-oauth/enterprise-grant", grant_redeemed)],
    )
    .needs(takes_credentials)
    .origins(2),
    login("workload", "auth/wif-jwt-bearer", workload, &[("client-oauth/workload", workload_admitted)])
        .needs(takes_credentials),
    login("dpop", "auth/dpop", |stage| offer_dpop(stage, false), &[("client-oauth/dpop", proved)]),
    login(
        "dpop-nonce",
        "auth/dpop-nonce",
        |stage| offer_dpop(stage, true),
        &[("client-oauth/dpop-nonce", nonces_used)],
    ),
];

/// The ID token that the driver was given.
#[derive(Clone)]
struct SignOn(String);

/// Has the authorization server offer just this grant, to the one client that it knows.
fn offer(guard: &mut Guard, grant: GrantType, method: AuthMethod, proof: ClientProof) {
    let config = &mut guard.issuer.config;
    (config.grants, config.auth_methods, config.registration) = (vec![grant], vec![method], false);
    config.clients = vec![Client::new(CLIENT, proof, &[grant])];
}

fn secret() -> ClientProof {
    ClientProof::Secret(Secret::new(SECRET))
}

fn client_secret(stage: &mut Stage) {
    protect(stage, |guard| offer(guard, GrantType::ClientCredentials, AuthMethod::SecretBasic, secret()));
    stage.tell([("client_id", CLIENT), ("client_secret", SECRET)]);
}

fn client_key(stage: &mut Stage) {
    let (key, pem) = SigningKey::generate_with_pem();
    let keys = ClientProof::Keys(key.public().into());
    protect(stage, |guard| offer(guard, GrantType::ClientCredentials, AuthMethod::PrivateKeyJwt, keys));
    stage.tell([("client_id", CLIENT), ("private_key_pem", &pem), ("signing_algorithm", "ES256")]);
}

fn enterprise(stage: &mut Stage) {
    let (issuer, grants) = (stage.origin(2).to_owned(), vec![GrantType::TokenExchange]);
    let client =
        Client { downstream_id: Some(CLIENT.into()), ..Client::new(PROVIDER_CLIENT, ClientProof::None, &grants) };
    let config = AuthorizationConfig::new(&issuer, Approval::As("employee".into()));
    let provider = Issuer::new(2, AuthorizationConfig { grants, clients: vec![client], ..config }).serve(stage);
    protect(stage, |guard| {
        offer(guard, GrantType::JwtBearer, AuthMethod::SecretBasic, secret());
        let trusted = TrustedIssuer { issuer: issuer.clone(), keys: provider.keys(), kind: AssertionKind::Enterprise };
        guard.issuer.config.trusted_issuers.push(trusted);
    });
    let id_token = provider.id_token("employee", PROVIDER_CLIENT, None);
    stage.tell([
        ("client_id", CLIENT),
        ("client_secret", SECRET),
        ("idp_client_id", PROVIDER_CLIENT),
        ("idp_id_token", &id_token),
        ("idp_issuer", &issuer),
        ("idp_token_endpoint", &format!("{issuer}{TOKEN}")),
    ]);
    stage.kept.insert(SignOn(id_token));
}

fn workload(stage: &mut Stage) {
    let (key, platform, audience) = (SigningKey::generate(), "https://platform.invalid", stage.origin(1).to_owned());
    protect(stage, |guard| {
        offer(guard, GrantType::JwtBearer, AuthMethod::None, ClientProof::None);
        let keys = Keys::given(KeySet::from_jwks(&key.jwks()));
        let trusted = TrustedIssuer { issuer: platform.into(), keys, kind: AssertionKind::Workload };
        guard.issuer.config.trusted_issuers.push(trusted);
    });
    let assertion = |audience: &str, issued: u64| {
        let expires = issued + WORKLOAD_SECONDS;
        key.sign("JWT", &json!({"iss": platform, "sub": CLIENT, "aud": audience, "iat": issued, "exp": expires}))
    };
    stage.tell([
        ("client_id", CLIENT),
        ("valid_jwt", &assertion(&audience, jwt::now())),
        ("wrong_audience_jwt", &assertion(platform, jwt::now())),
        ("expired_jwt", &assertion(&audience, jwt::now() - 2 * WORKLOAD_SECONDS)),
    ]);
}

fn offer_dpop(stage: &mut Stage, nonces: bool) {
    protect(stage, |guard| guard.issuer.config.dpop = Some(Dpop { required: false, nonces }));
}

fn taken_up<'a>(login: &'a Login, grant: GrantType) -> Outcome<&'a Step<'a>> {
    login.grants(grant).next().map_or_else(|| skip(format!("the client does not use the grant {}", grant.name())), Ok)
}

/// The request got a token, and the client used it.
fn honoured(login: &Login, request: &Step) -> Outcome {
    let message = format!("the token request was refused: {}", brief(&request.answer()["error_description"]));
    request
        .ensure(login.issued("access_token").next().is_some() && request.answer().get("error").is_none(), message)?;
    request.ensure(login.got_in().is_ok(), "the client did not use the access token that it got")
}

fn credentials_authenticated(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let (request, config) = (taken_up(&login, GrantType::ClientCredentials)?, &login.guard.issuer.config);
    let Some(ClientProof::Keys(keys)) = config.clients.first().map(|client| &client.proof) else {
        return request.ensure(proof(request)?.1.as_deref() == Some(SECRET), "the request lacks the client's secret");
    };
    let assertion = request.required("client_assertion")?;
    let is_typed = request.param("client_assertion_type") == Some(JWT_CLIENT_ASSERTION);
    request.ensure(is_typed, format!("client_assertion_type is not {JWT_CLIENT_ASSERTION}"))?;
    let is_us =
        |audience: &str| [config.issuer.as_str(), request.url.as_str()].contains(&audience.trim_end_matches('/'));
    let claims = Unverified::parse(assertion).and_then(|assertion| assertion.verify(keys));
    match claims.and_then(|claims| claims.check(CLIENT, is_us, jwt::now()).map(|()| claims)) {
        Ok(claims) => request.ensure(claims.text("sub") == Some(CLIENT), "the assertion's sub is not the client id"),
        Err(flaw) => request.fail(format!("the client assertion is not valid: {flaw}")),
    }
}

fn credentials_baseline(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = taken_up(&login, GrantType::ClientCredentials)?;
    request.required("resource")?;
    requests::resource_canonical(visit)?;
    reached(login.issued("access_token").next(), "an access token")?;
    request.ensure(login.got_in().is_ok(), "the client did not use the access token that it got")?;
    tokens::in_header(visit)
}

fn exchanged(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let request = taken_up(&login, GrantType::TokenExchange)?;
    let id_token = visit.kept.get::<SignOn>().map_or("", |SignOn(token)| token);
    let due = [
        ("requested_token_type", ID_JAG, "that of an ID-JAG"),
        ("audience", &login.guard.issuer.config.issuer, "the authorization server's issuer"),
        ("resource", &login.guard.endpoint, "the MCP server"),
        ("subject_token", id_token, "the user's ID token"),
        ("subject_token_type", ID_TOKEN, "that of an ID token"),
    ];
    due.into_iter().try_for_each(|(name, value, meaning)| {
        request.ensure(request.required(name)? == value, format!("{name} is not {meaning}"))
    })
}

fn grant_redeemed(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let exchange = taken_up(&login, GrantType::TokenExchange)?;
    reached(exchange.answer().get("access_token"), "an ID-JAG")?;
    let Some(request) = login.grants(GrantType::JwtBearer).next() else {
        return exchange.fail("the client got an ID-JAG, but made no request with the jwt-bearer grant type");
    };
    let assertion = request.required("assertion")?;
    request.ensure(login.issued("access_token").any(|grant| grant == assertion), "the assertion is not the ID-JAG")?;
    honoured(&login, request)
}

fn workload_admitted(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    honoured(&login, taken_up(&login, GrantType::JwtBearer)?)
}

fn first_proof<'a>(login: &'a Login) -> Outcome<&'a Step<'a>> {
    let found = login.token_requests().find(|request| request.headers.contains_key(dpop::PROOF_HEADER));
    found.map_or_else(|| skip("the client does not use DPoP"), Ok)
}

fn proved(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    honoured(&login, first_proof(&login)?)?;
    let mut seen = HashSet::new();
    for request in login.requests.iter().filter(|request| login.bears_token(request)) {
        request.ensure(
            credential(request.headers, dpop::SCHEME).is_some(),
            "a bound token is sent without the DPoP scheme",
        )?;
        let proof = request.headers.get(dpop::PROOF_HEADER);
        request.ensure(proof.is_some_and(|proof| seen.insert(proof)), "a request has no DPoP proof of its own")?;
    }
    let refused = login.refusals(401).find(|request| login.bears_token(request));
    refused.map_or(Ok(()), |request| {
        request.fail(format!("a DPoP proof was refused: {}", brief(&request.answer()["error_description"])))
    })
}

fn nonces_used(visit: &Visit) -> Outcome {
    let login = Login::of(visit)?;
    let message = "the client did not repeat its token request with the authorization server's nonce";
    first_proof(&login)?.ensure(login.issued("access_token").next().is_some(), message)?;
    let mut refusals = login.refusals(401).filter(|request| login.bears_token(request));
    let Some(refusal) = refusals.next() else { return login.got_in() };
    let is_admitted = visit.answered.iter().any(|exchange| !matches!(exchange.status(), None | Some(401)));
    refusal.ensure(is_admitted, "the client did not repeat its request with the MCP server's nonce")
}
