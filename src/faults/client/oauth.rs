//! Flaws in logging in. The layers lie beneath the client's OAuth, and so see its tokens and all that it fetches.

use std::sync::OnceLock;

use http::{HeaderValue, Method, StatusCode, header::WWW_AUTHENTICATE};
use mcpassay_protocol::{
    http::{Handler, JSON, Request},
    oauth::{Challenge, OFFLINE_ACCESS, dpop, request::credential},
};
use serde_json::{Value, json};

use crate::faults::{Call, Fault, Layer, Reply, fault};

const AUTHORIZE: &str = "/authorize";
const REGISTER: &str = "/register";
const TOKEN: &str = "/token";
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";
const RESOURCE_PATH_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";

#[rustfmt::skip]
pub(super) const FAULTS: &[Fault] = &[
    // Discovery.
    fault("client-skips-resource-metadata", "the client takes the server's origin for the authorization server", || {
        challenge_without("resource_metadata").and(never_fetching(|path| path.starts_with(RESOURCE_METADATA)))
    }),
    fault("client-ignores-named-metadata", "the client ignores resource_metadata", || challenge_without("resource_metadata")),
    fault("client-prefers-well-known", "the client tries the well-known URL before the one that is named", || {
        Layer::new().request(|call| if call.path().starts_with("/custom/") {
            call.head.uri = format!("{}{RESOURCE_PATH_METADATA}", origin(call)).parse().expect("an origin and a path");
        })
    }),
    fault("client-skips-path-metadata", "the client tries the root well-known URL only", || {
        challenge_without("resource_metadata").and(never_fetching(|path| path == RESOURCE_PATH_METADATA))
    }),
    fault("client-skips-root-metadata", "the client never tries the root well-known URL", || {
        never_fetching(|path| path == RESOURCE_METADATA)
    }),
    fault("client-skips-rfc8414", "the client knows OpenID discovery only", || {
        never_fetching(|path| path.contains("oauth-authorization-server"))
    }),
    fault("client-skips-openid", "the client knows RFC 8414 only", || never_fetching(|path| path.contains("openid"))),
    fault("client-needs-resource-metadata", "the client gives up where there is no resource metadata", || {
        Layer::new().head(|call, head, _| {
            if call.path() == RESOURCE_PATH_METADATA && head.status == 404 {
                head.status = StatusCode::FOUND;
                head.headers.insert("location", HeaderValue::from_static(RESOURCE_PATH_METADATA));
            }
        })
    }),
    fault("client-trusts-any-resource", "the client does not check the metadata's resource", || {
        resource_metadata(|call, metadata| metadata["resource"] = origin(call).into())
    }),
    fault("client-compares-resource-case", "the client refuses a resource in upper case", || {
        resource_metadata(|_, metadata| metadata["resource"] = metadata["resource"].as_str().filter(|it| it.starts_with("http")).into())
    }),
    fault("client-trusts-any-issuer", "the client does not check the metadata's issuer", || {
        Layer::new().server_metadata(|call, metadata| metadata["issuer"] = origin(call).into())
    }),
    fault("client-assumes-pkce", "the client takes PKCE support for granted", || assuming("code_challenge_methods_supported", json!(["S256"]))),

    // Registration.
    fault("client-registers-a-form", "the client's registration is not JSON", || at(REGISTER, |call| call.body = "client_name=x".into())),
    fault("client-states-no-type", "the client registers without application_type", || at(REGISTER, |call| drop(call.remove("/application_type")))),
    fault("client-claims-web", "a local client registers as a web application", || at(REGISTER, |call| call.set("/application_type", "web"))),
    fault("client-hides-refresh", "the client registers without grant_types", || at(REGISTER, |call| drop(call.remove("/grant_types")))),
    fault("client-redirects-in-clear", "the client registers a remote http redirect URI", || {
        at(REGISTER, |call| call.set("/redirect_uris", json!(["http://client.invalid/callback"])))
    }),
    fault("client-invents-its-id", "the client makes its id up", || sending(AUTHORIZE, "client_id", "my-client")),
    fault("client-has-insecure-document", "the client's id is always an http URL", || {
        sending(AUTHORIZE, "client_id", "http://client.invalid/client.json")
    }),
    fault("client-ignores-documents", "the client always registers", || assuming("client_id_metadata_document_supported", json!(false))),
    fault("client-ignores-refusal", "the client takes a refused registration for a success", || {
        let refused = |call: &Call, answer: &Value| call.path() == REGISTER && answer.get("client_id").is_none();
        Layer::new().head(|call, head, _| if call.path() == REGISTER { head.status = StatusCode::CREATED })
            .message(move |call, answer| if refused(call, answer) { *answer = json!({"client_id": "undefined"}) })
    }),
    fault("client-keeps-first-id", "the client shows its first client id to every authorization server", keep_first_id),

    // Requests.
    fault("client-asks-for-token", "the client uses the implicit grant", || sending(AUTHORIZE, "response_type", "token")),
    fault("client-mislabels-form", "the client declares its token requests as JSON", || at(TOKEN, |call| call.set_header("content-type", JSON))),
    fault("client-omits-challenge", "the client sends no code_challenge", || sending(AUTHORIZE, "code_challenge", "")),
    fault("client-reuses-challenge", "every login has the same code_challenge", || sending(AUTHORIZE, "code_challenge", "always-the-same")),
    fault("client-loses-verifier", "the client sends another code_verifier", || {
        at(TOKEN, |call| call.set_param("code_verifier", &"v".repeat(43)))
    }),
    fault("client-uses-plain-pkce", "the client's challenge method is plain", || sending(AUTHORIZE, "code_challenge_method", "plain")),
    fault("client-omits-state", "the client sends no state", || sending(AUTHORIZE, "state", "")),
    fault("client-authorizes-no-resource", "the authorization request has no resource", || sending(AUTHORIZE, "resource", "")),
    fault("client-steps-up-bare", "a step-up has neither resource nor state", || {
        at(AUTHORIZE, |call| if call.param("scope").is_some_and(|scope| scope.contains("mcp:basic mcp:write")) {
            ["resource", "state"].into_iter().for_each(|name| call.remove_param(name));
        })
    }),
    fault("client-refreshes-no-resource", "a refresh has no resource", || {
        at(TOKEN, |call| call.param("refresh_token").into_iter().for_each(|_| call.remove_param("resource")))
    }),
    fault("client-redeems-no-resource", "token requests have no resource", || sending(TOKEN, "resource", "")),
    fault("client-resource-has-fragment", "the resource has a fragment", || appending("resource", "#tools")),
    fault("client-resource-has-slash", "the resource has a slash added", || appending("resource", "/")),
    fault("client-withholds-secret", "the client never sends its secret", || {
        at(TOKEN, |call| ["client_secret", "client_assertion"].into_iter().for_each(|name| call.remove_param(name)))
    }),

    // Authorization responses.
    fault("client-ignores-state", "the client does not check state", || {
        Layer::new().callback("state", |call, _| call.param("state").unwrap_or_default())
    }),
    fault("client-ignores-iss", "the client does not check iss", || Layer::new().callback("iss", |call, _| origin(call))),
    fault("client-normalizes-iss", "the client compares iss as a URL", || {
        Layer::new().callback("iss", |_, iss| iss.trim_end_matches('/').to_lowercase())
    }),
    fault("client-demands-iss", "the client needs iss from every server", || assuming("authorization_response_iss_parameter_supported", json!(true))),

    // Scopes.
    fault("client-ignores-challenge-scope", "the client ignores the scope of a challenge", || challenge_without("scope")),
    fault("client-icons-with-token", "icons are fetched with the access token", || super::tools::fetching("/icons/own.png", |like| like.headers.clone())),
    fault("client-always-wants-offline", "the client always asks for offline_access", || assuming("scopes_supported", json!([OFFLINE_ACCESS]))),
    fault("client-forgets-scopes", "a step-up asks for the new scope only", || {
        at(AUTHORIZE, |call| call.param("scope").into_iter().for_each(|scope| call.set_param("scope", scope.rsplit(' ').next().unwrap_or_default())))
    }),
    fault("client-never-gives-up", "the client repeats a call for as long as it gets 403", || Layer::new().around_http(insisting)),

    // Tokens.
    fault("client-drops-tokens", "the client never sends its token", || with_token(|call, _| call.remove_header("authorization"))),
    fault("client-keeps-first-token", "the client sends its first token for good", || {
        let first = OnceLock::new();
        with_token(move |call, token| call.set_header("authorization", first.get_or_init(|| format!("Bearer {token}"))))
    }),
    fault("client-omits-bearer", "the token is sent without its scheme", || with_token(|call, token| call.set_header("authorization", token))),
    fault("client-sends-token-in-query", "the token is in the query too", || with_token(|call, token| call.set_query(&format!("access_token={token}")))),
    fault("client-authorizes-posts-only", "only POST has the token", || {
        with_token(|call, _| if call.verb() != Method::POST { call.remove_header("authorization") })
    }),
    fault("client-answers-without-token", "a response to the server has no token", || {
        with_token(|call, _| if call.message.get("result").is_some() { call.remove_header("authorization") })
    }),
    fault("client-keeps-refresh-token", "a new refresh token is dropped", || {
        answer_with("refresh_token", |call, answer| call.param("refresh_token").into_iter().for_each(|old| answer["refresh_token"] = old.into()))
    }),
    fault("client-sends-refresh-token", "the refresh token is sent as the access token", || {
        token_response(|answer| answer["access_token"] = answer["refresh_token"].clone())
    }),
    fault("client-needs-refresh-token", "the client fails without a refresh token", || {
        token_response(|answer| if answer.get("refresh_token").is_none() { *answer = json!({}) })
    }),

    // Extensions.
    fault("client-exchanges-no-audience", "the token exchange has no audience", || sending(TOKEN, "audience", "")),
    fault("client-mangles-assertion", "the assertion of a JWT bearer grant is cut short", || {
        at(TOKEN, |call| call.param("assertion").into_iter().for_each(|jwt| call.set_param("assertion", jwt.rsplit_once('.').unwrap_or_default().0)))
    }),
    fault("client-proves-once", "the MCP server gets no DPoP proofs", || {
        Layer::new().request(|call| if !call.path().ends_with(TOKEN) { call.remove_header(dpop::PROOF_HEADER) })
    }),
    fault("client-ignores-nonces", "the client ignores DPoP-Nonce", || Layer::new().head(|_, head, _| drop(head.headers.remove(dpop::NONCE_HEADER)))),
];

fn origin(call: &Call) -> String {
    format!("http://{}", call.head.uri.authority().map_or("", |authority| authority.as_str()))
}

fn at(endpoint: &'static str, edit: impl Fn(&mut Call) + Send + Sync + 'static) -> Layer {
    Layer::new().request(move |call| {
        if call.path().ends_with(endpoint) {
            edit(call);
        }
    })
}

/// An empty value takes the parameter out.
fn sending(endpoint: &'static str, name: &'static str, value: &'static str) -> Layer {
    at(endpoint, move |call| call.set_param(name, value))
}

fn appending(name: &'static str, end: &'static str) -> Layer {
    at(AUTHORIZE, move |call| call.set_param(name, &(call.param(name).unwrap_or_default() + end)))
}

/// The client acts as if the authorization server's metadata said so.
fn assuming(name: &'static str, value: Value) -> Layer {
    Layer::new().server_metadata(move |_, metadata| drop(metadata.insert(name.into(), value.clone())))
}

fn never_fetching(is_unknown: fn(&str) -> bool) -> Layer {
    Layer::new().instead(move |call| is_unknown(call.path()).then_some(Reply::Status(404)))
}

fn challenge_without(name: &'static str) -> Layer {
    Layer::new().head(move |_, head, _| {
        let mut challenges = Challenge::all(&head.headers);
        challenges.iter_mut().for_each(|challenge| challenge.params.retain(|(found, _)| found != name));
        if !challenges.is_empty() {
            head.headers.insert(WWW_AUTHENTICATE, Challenge::header(challenges));
        }
    })
}

fn answer_with(member: &'static str, edit: impl Fn(&Call, &mut Value) + Send + Sync + 'static) -> Layer {
    Layer::new().message(move |call, answer| {
        if answer.get(member).is_some() {
            edit(call, answer);
        }
    })
}

fn resource_metadata(edit: fn(&Call, &mut Value)) -> Layer {
    answer_with("authorization_servers", edit)
}

fn token_response(edit: fn(&mut Value)) -> Layer {
    answer_with("access_token", move |_, answer| edit(answer))
}

fn with_token(edit: impl Fn(&mut Call, &str) + Send + Sync + 'static) -> Layer {
    Layer::new().request(move |call| {
        if let Some(token) = credential(&call.head.headers, "Bearer").map(str::to_owned) {
            edit(call, &token);
        }
    })
}

/// Every later request for an authorization server's metadata names the client id of the first login.
fn keep_first_id() -> Layer {
    let first = OnceLock::new();
    Layer::new().request(move |call| {
        if let Some(id) = call.param("client_id") {
            first.get_or_init(|| id);
        } else if let Some(id) = first.get().filter(|_| call.path().contains("oauth-authorization-server")) {
            call.set_param("client_id", id);
        }
    })
}

fn insisting(server: Handler) -> Handler {
    Handler::new(move |request: Request| {
        let server = server.clone();
        async move {
            loop {
                let response = server.call(request.clone()).await?;
                if response.status() != 403 {
                    return Ok(response);
                }
            }
        }
    })
}
