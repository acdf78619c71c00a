//! Faults of the authorization server in the code flow.

use std::{collections::HashSet, sync::Mutex};

use http::{
    StatusCode,
    header::{CACHE_CONTROL, LOCATION},
};
use mcpassay_protocol::{http::empty_response, oauth::pkce};
use serde_json::{Value, json};

use crate::faults::{Call, Fault, Layer, Reply, fault};

const AUTHORIZE: &str = "/auth/authorize";
const TOKEN: &str = "/auth/token";

pub(in crate::faults) const FAULTS: &[Fault] = &[
    fault("redirect-unchecked", "any redirect URI is registered, and is sent a code", || {
        Layer::protected().instead(|call| match call.path() {
            "/auth/register" => Some(Reply::Message(201, json!({"client_id": "anyone"}))),
            AUTHORIZE => {
                let mut response = empty_response(StatusCode::FOUND);
                let location = format!("{}?code=for-anyone", call.param("redirect_uri")?);
                response.headers_mut().insert(LOCATION, location.try_into().ok()?);
                Some(Reply::Http(response))
            }
            _ => None,
        })
    }),
    fault("state-dropped", "the authorization response has no state", || response_without("state")),
    fault("iss-dropped", "the authorization response has no iss", || response_without("iss")),
    fault("resource-case-sensitive", "a resource in upper case is refused", || {
        Layer::protected().instead(|call| call.param("resource")?.starts_with("HTTP").then_some(Reply::Status(400)))
    }),
    fault("tokens-cacheable", "the token response may be cached", || {
        Layer::protected().head(|_, head, _| drop(head.headers.remove(CACHE_CONTROL)))
    }),
    fault("verifier-optional", "a code is redeemed without its verifier", || {
        let is_missing = |call: &Call| call.param("code").is_some() && call.param("code_verifier").is_none();
        Layer::protected().instead(move |call| is_missing(call).then(tokens))
    }),
    fault("verifier-ignored", "any well-formed verifier redeems a code", || {
        Layer::protected().instead(|call| pkce::is_well_formed(&call.param("code_verifier")?).then(tokens))
    }),
    fault("code-reusable", "a code can be redeemed again", || {
        let used = Mutex::new(HashSet::new());
        Layer::protected().instead(move |call| (!used.lock().ok()?.insert(call.param("code")?)).then(tokens))
    }),
    fault("refresh-token-kept", "a refresh gives the same refresh token back", || {
        token_response(|call, answer| {
            call.param("refresh_token").into_iter().for_each(|old| answer["refresh_token"] = old.into())
        })
    }),
    fault("tokens-last-a-year", "access tokens last a year", || {
        token_response(|_, answer| answer["expires_in"] = (365 * 24 * 3600).into())
    }),
];

fn tokens() -> Reply {
    Reply::Message(200, json!({"access_token": "not-earned", "token_type": "Bearer"}))
}

fn token_response(edit: fn(&Call, &mut Value)) -> Layer {
    Layer::protected().message(move |call, answer| {
        if call.path() == TOKEN && answer.get("access_token").is_some() {
            edit(call, answer);
        }
    })
}

fn response_without(name: &'static str) -> Layer {
    Layer::protected().callback(name, |_, _| String::new())
}
