//! Faults in the checking of tokens. Most put a good token in place of a bad one on its way in.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use http::{Method, StatusCode};
use mcpassay_protocol::{
    headers::SESSION_ID,
    oauth::{Params, jwt, request::credential},
};
use mcpassay_reference_server::oauth::demo::READ_SCOPE;
use serde_json::{Value, json};

use super::discovery::{challenge, restatus, set_param};
use crate::{
    faults::{Call, Fault, Layer, Reply, fault, oddity},
    probe::set_at,
    reference::protected::KEY,
    target::FIRST_SUBJECT,
};

pub(in crate::faults) const FAULTS: &[Fault] = &[
    oddity("oauth-calls-only", "only calls and their tasks need a token; elsewhere any or none will do", || {
        admitting(|call| call.method() != "tools/call" && !call.method().starts_with("tasks/") && !is_signed(call))
    }),
    fault("any-token-accepted", "any bearer token is let in", || admitting(|call| token(call).is_some())),
    fault("any-token-reads", "resources/read takes any bearer token", || {
        admitting(|call| token(call).is_some() && call.method() == "resources/read")
    }),
    fault("bad-token-500", "a token that is no JWT gets 500", || {
        Layer::protected()
            .instead(|call| (token(call).is_some() && claims(call).is_none()).then_some(Reply::Status(500)))
    }),
    fault("empty-token-accepted", "`Bearer` alone is let in", || admitting(|call| token(call) == Some(""))),
    fault("signature-ignored", "a JWT's signature is not checked", || {
        Layer::protected().request(|call| {
            if let Some(claims) = claims(call) {
                authorize(call, &claims);
            }
        })
    }),
    fault("bearer-case-sensitive", "the scheme must be written `Bearer`", || {
        Layer::protected().request(|call| {
            if call.header("authorization").is_some_and(|value| !value.starts_with("Bearer ")) {
                call.remove_header("authorization");
            }
        })
    }),
    fault("query-token-accepted", "a token in the query string is let in", || {
        Layer::protected().request(|call| {
            let query = Params::parse(call.head.uri.query().unwrap_or_default().as_bytes());
            if let Some(token) = query.as_ref().ok().and_then(|query| query.get("access_token")) {
                call.set_header("authorization", &format!("Bearer {token}"));
            }
        })
    }),
    fault("prompts-unguarded", "prompts/get needs no token", || admitting(|call| call.method() == "prompts/get")),
    fault("completion-unguarded", "completion/complete needs no token", || {
        admitting(|call| call.method() == "completion/complete")
    }),
    fault("listen-unguarded", "subscriptions/listen needs no token", || {
        admitting(|call| call.method() == "subscriptions/listen")
    }),
    fault("get-401-bare", "the 401 for GET has no challenge", || {
        Layer::protected().head(|call, head, _| {
            if call.verb() == Method::GET {
                head.headers.remove("www-authenticate");
            }
        })
    }),
    fault("tasks-unguarded", "tasks/get needs no token", || admitting(|call| call.method() == "tasks/get")),
    fault("session-authenticates", "a session id stands in for a token", || {
        admitting(|call| call.header(SESSION_ID).is_some())
    }),
    fault("delete-unguarded", "DELETE needs no token", || admitting(|call| call.verb() == Method::DELETE)),
    fault("expiry-ignored", "exp is not checked", || ignoring("exp")),
    fault("expiry-ignored-on-calls", "tools/call does not check exp", || {
        correcting("exp", |call, _| call.method() == "tools/call")
    }),
    fault("nbf-ignored", "nbf is not checked", || ignoring("nbf")),
    fault("audience-ignored", "aud is not checked", || ignoring("aud")),
    fault("audience-by-prefix", "aud need only start with the server's URL", || {
        correcting("aud", |_, aud| aud.as_str().is_some_and(|aud| aud.starts_with("http://")))
    }),
    fault("issuer-ignored", "iss is not checked", || ignoring("iss")),
    fault("users-confused", "every user is taken for the first", || ignoring("sub")),
    fault("no-token-error-200", "a read without a token gets a JSON-RPC error with status 200", || {
        let is_anonymous_read = |call: &Call| call.method() == "resources/read" && token(call).is_none();
        Layer::protected().instead(move |call| is_anonymous_read(call).then(|| call.error(200, -32600)))
    }),
    fault("own-resources-public", "what a resource holds depends on the user, and is marked public", || {
        Layer::protected().message(|call, message| {
            if let Some(mut claims) = claims(call).filter(|_| message["result"]["contents"][0]["text"].is_string()) {
                set_at(message, "/result/contents/0/text", claims["sub"].take());
                set_at(message, "/result/cacheScope", "public".into());
            }
        })
    }),
    fault("under-scoped-401", "too little scope gets 401", || restatus(403, StatusCode::UNAUTHORIZED)),
    fault("insufficient-scope-unnamed", "a 403 names no scope", || {
        challenge(403, |bearer| set_param(bearer, "scope", ""))
    }),
    fault("insufficient-scope-partial", "a 403 names only the basic scope", || {
        challenge(403, |bearer| set_param(bearer, "scope", READ_SCOPE))
    }),
];

fn token(call: &Call) -> Option<&str> {
    credential(&call.head.headers, "Bearer")
}

fn claims(call: &Call) -> Option<Value> {
    let payload = BASE64_URL_SAFE_NO_PAD.decode(token(call)?.split('.').nth(1)?).ok()?;
    serde_json::from_slice(&payload).ok().filter(Value::is_object)
}

fn is_signed(call: &Call) -> bool {
    let token = token(call).and_then(|token| jwt::Unverified::parse(token).ok());
    token.is_some_and(|token| token.verify(&KEY.public().into()).is_ok())
}

fn good_claims(call: &Call) -> Value {
    let origin = format!("http://{}", call.header("host").unwrap_or_default());
    json!({
        "iss": format!("{origin}/auth"),
        "aud": format!("{origin}/mcp"),
        "sub": FIRST_SUBJECT,
        "scope": READ_SCOPE,
        "nbf": 0,
        "exp": jwt::now() + 3600,
    })
}

fn authorize(call: &mut Call, claims: &Value) {
    call.set_header("authorization", &format!("Bearer {}", KEY.sign("at+jwt", claims)));
}

/// Lets these requests in as the first identity.
fn admitting(is_admitted: fn(&Call) -> bool) -> Layer {
    Layer::protected().request(move |call| {
        if is_admitted(call) && !call.path().starts_with("/auth") {
            authorize(call, &good_claims(call));
        }
    })
}

/// Puts one claim right in each token that the gateway's issuer signed.
fn ignoring(claim: &'static str) -> Layer {
    correcting(claim, |_, _| true)
}

/// The same, only for the requests and values that `applies` picks.
fn correcting(claim: &'static str, applies: fn(&Call, &Value) -> bool) -> Layer {
    Layer::protected().request(move |call| {
        if let Some(mut claims) = claims(call).filter(|claims| applies(call, &claims[claim]) && is_signed(call)) {
            claims[claim] = good_claims(call)[claim].take();
            authorize(call, &claims);
        }
    })
}
