//! The reference authorization server on a stage.
//!
//! It would stop a flawed client at its first flaw, and hide the others. So the code flow is repaired on its way in,
//! after it has been recorded: every client is taken for one stand-in, and no metadata document is ever fetched.

use std::sync::{Arc, Mutex};

use http::header::LOCATION;
use mcpassay_protocol::oauth::{AuthMethod, FORM, GrantType, jwt::SigningKey, pkce};
use mcpassay_reference_server::oauth::{AuthorizationConfig, AuthorizationServer, Client, ClientProof};
use regex::Regex;
use serde_json::{Value, json};
use url::Url;

use crate::{
    client::{Stage, lock},
    faults::{Call, Layer, Reply, edit_header},
};

pub const AUTHORIZE: &str = "/authorize";
pub const TOKEN: &str = "/token";
pub const REGISTER: &str = "/register";
const CODE_GRANTS: [GrantType; 2] = [GrantType::AuthorizationCode, GrantType::RefreshToken];
const STAND_IN: &str = "stand-in";
const CALLBACK: &str = "https://stand-in.invalid/callback";
/// The parameter in which a repaired authorization request keeps its own redirect URI.
const OWN_REDIRECT: &str = "own_redirect_uri";
const VERIFIER: &str = "the-verifier-of-the-client-that-stands-in-for-all";

#[derive(Clone)]
pub struct Issuer {
    /// The number of its origin.
    origin: usize,
    pub config: AuthorizationConfig,
    /// Goes around the repairs.
    layer: Layer,
}

impl Issuer {
    pub fn new(origin: usize, config: AuthorizationConfig) -> Self {
        Self { origin, config, layer: Layer::new() }
    }

    /// A server like this one, that shares nothing with it.
    pub fn moved_to(&self, origin: usize, issuer: &str) -> Self {
        Self::new(
            origin,
            AuthorizationConfig { issuer: issuer.into(), key: SigningKey::generate(), ..self.config.clone() },
        )
    }

    pub fn layer(&mut self, layer: Layer) {
        self.layer = std::mem::take(&mut self.layer).and(layer);
    }

    /// Sets a member of its metadata. Null takes it out.
    pub fn advertise(&mut self, name: &'static str, value: impl Into<Value>) {
        let value = value.into();
        self.layer(Layer::new().server_metadata(move |_, metadata| match &value {
            Value::Null => drop(metadata.remove(name)),
            value => drop(metadata.insert(name.into(), value.clone())),
        }));
    }

    /// Sets a parameter of its authorization responses. An empty value takes it out.
    pub fn call_back_with(&mut self, name: &'static str, value: impl Into<String>) {
        let value = value.into();
        self.layer(Layer::new().callback(name, move |_, _| value.clone()));
    }

    /// Moves its endpoints to where only the metadata leads.
    pub fn hide_endpoints(&mut self) {
        const PREFIX: &str = "/oauth";
        let is_endpoint = |path: &str| [AUTHORIZE, TOKEN, REGISTER].iter().any(|name| path.ends_with(name));
        let moving = Layer::new().server_metadata(move |_, metadata| {
            for (_, value) in metadata.iter_mut().filter(|(name, _)| name.ends_with("_endpoint")) {
                if let Some(mut url) = value.as_str().and_then(|url| Url::parse(url).ok()) {
                    url.set_path(&format!("{PREFIX}{}", url.path()));
                    *value = url.as_str().into();
                }
            }
        });
        let closing = Layer::new().instead(move |call| {
            (is_endpoint(call.path()) && !call.path().starts_with(PREFIX)).then_some(Reply::Status(404))
        });
        let opening = moving.request(|call| {
            let target = call.head.uri.path_and_query().and_then(|target| target.as_str().strip_prefix(PREFIX));
            call.head.uri = target.and_then(|target| target.parse().ok()).unwrap_or_else(|| call.head.uri.clone());
        });
        self.layer(opening.around_http(move |server| closing.wrap_http(server)));
    }

    pub fn serve(&self, stage: &mut Stage) -> Arc<AuthorizationServer> {
        let mut config = self.config.clone();
        let stand_in = Client::new(STAND_IN, ClientProof::None, &CODE_GRANTS);
        config.clients.push(Client { redirect_uris: vec![CALLBACK.into()], ..stand_in });
        config.redirect_allow_list = vec![Regex::new(&regex::escape(CALLBACK)).expect("an escaped text is a pattern")];
        let takes_keys = config.auth_methods.contains(&AuthMethod::PrivateKeyJwt);
        let offered: Value = config.auth_methods.iter().map(|method| method.name()).collect();
        let repairs = repairs(config.auth_methods.clone()).server_metadata(move |_, metadata| {
            metadata.insert("token_endpoint_auth_methods_supported".into(), offered.clone());
            metadata.retain(|name, _| takes_keys || name != "token_endpoint_auth_signing_alg_values_supported");
        });
        // The stand-in is public, whatever is offered to others.
        config.auth_methods.push(AuthMethod::None);
        let server = AuthorizationServer::new(config).expect("a loopback URL is a valid issuer");
        stage.route(self.origin, "/", self.layer.wrap_http(repairs.wrap_http(server.handler())));
        server
    }
}

fn repairs(offered: Vec<AuthMethod>) -> Layer {
    // The redirect URI of the latest registration, for a client that leaves it out of its requests.
    let registered = Arc::new(Mutex::new(None));
    let noted = registered.clone();
    Layer::new()
        .request(move |call| {
            if call.path().ends_with(AUTHORIZE) {
                repair_authorization(call);
            } else if call.path().ends_with(REGISTER) && call.message.is_object() {
                *lock(&noted) = call.message["redirect_uris"][0].as_str().map(str::to_owned);
                repair_registration(call, &offered);
            } else if CODE_GRANTS.iter().any(|grant| call.param("grant_type").as_deref() == Some(grant.name())) {
                repair_token_request(call);
            } else if call.param("grant_type").as_deref() == Some(GrantType::JwtBearer.name()) {
                // Which scopes an assertion is good for is the server's policy, and no fault of the client's.
                call.remove_param("scope");
            }
        })
        .message(|call, answer| {
            if let Some(uris) = answer.get_mut("redirect_uris") {
                *uris = call.original["redirect_uris"].clone();
            }
        })
        .head(move |call, head, _| {
            let own = call.param(OWN_REDIRECT).or_else(|| lock(&registered).clone());
            edit_header(head, LOCATION, |given| lead_back(&own?, given));
        })
}

/// The client's own redirect URI, with the parameters of the one that the stand-in was given.
fn lead_back(own: &str, given: &str) -> Option<String> {
    let mut location = Url::parse(own).ok()?;
    location.query_pairs_mut().extend_pairs(Url::parse(given).ok()?.query_pairs());
    Some(location.into())
}

fn repair_registration(call: &mut Call, offered: &[AuthMethod]) {
    call.set("/redirect_uris", json!([CALLBACK]));
    if let [only] = offered {
        call.set("/token_endpoint_auth_method", only.name());
    }
}

fn repair_authorization(call: &mut Call) {
    call.set_param(OWN_REDIRECT, &call.param("redirect_uri").unwrap_or_default());
    call.set_param("response_type", "code");
    call.set_param("code_challenge", &pkce::challenge(VERIFIER));
    call.set_param("code_challenge_method", pkce::METHOD);
    stand_in(call);
}

fn repair_token_request(call: &mut Call) {
    call.set_header("content-type", FORM);
    call.remove_header("authorization");
    call.set_param("code_verifier", VERIFIER);
    ["client_secret", "client_assertion"].into_iter().for_each(|name| call.remove_param(name));
    stand_in(call);
}

fn stand_in(call: &mut Call) {
    call.set_param("client_id", STAND_IN);
    ["redirect_uri", "resource"].into_iter().for_each(|name| call.remove_param(name));
}
