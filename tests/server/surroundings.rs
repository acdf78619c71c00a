//! Legal servers in awkward surroundings: behind proxies and redirects, rate-limited, or with handlers that come and go.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use http::{HeaderValue, header};
use mcpassay::{
    faults::{Call, Layer, Reply},
    results::{Level, Status},
};
use mcpassay_protocol::jsonrpc::{self, RpcError};
use serde_json::json;

use crate::support::{Folder, Server, with_header};

/// The statuses of the checks that `options` select, none of which may be a violation.
#[track_caller]
fn unblamed(layer: Layer, path: &str, options: &str) -> Vec<Status> {
    let server = Server::under(layer);
    let ran = Folder::new().run(&format!("server {}{path} --format json {options}", server.origin()));
    let blamed: Vec<_> = ran.failures().into_iter().filter(|failure| failure.level != Level::Advice).collect();
    assert!(blamed.is_empty(), "{blamed:#?}");
    let results = ran.report().results.into_iter().filter(|result| options.contains(&result.id));
    results.map(|result| result.status).collect()
}

#[track_caller]
fn modern(layer: Layer, check: &str) -> Vec<Status> {
    unblamed(layer, "/mcp", &format!("--revision 2026-07-28 --only {check}"))
}

fn behind_nginx(layer: Layer) -> Layer {
    layer.head(|_, head, _| {
        head.headers.remove("x-accel-buffering");
        head.headers.insert(header::SERVER, HeaderValue::from_static("nginx/1.27"));
    })
}

/// Answers in the gateway's place each request whose method is unknown.
fn for_unknown_methods(answer: impl Fn(&Call) -> Option<Reply> + Send + Sync + 'static) -> Layer {
    Layer::new().instead(move |call| call.method().ends_with("no-such/method").then(|| answer(call))?)
}

#[test]
fn what_a_proxy_does_is_not_the_servers_fault() {
    let streaming = Layer::new().gateway(|gateway| gateway.prefer_sse(true));
    assert_eq!(modern(behind_nginx(streaming), "http/stream-unbuffered"), [Status::Skip]);
    let validating = Layer::new().instead(|call| call.header("mcp-method").is_none().then_some(Reply::Status(400)));
    assert_eq!(modern(behind_nginx(validating), "headers/method-missing"), [Status::Blocked]);
    for status in [403, 504] {
        let refusing = for_unknown_methods(move |_| Some(Reply::Status(status)));
        assert_eq!(modern(behind_nginx(refusing), "http/unknown-method-404"), [Status::Blocked]);
    }
}

#[test]
fn a_rate_limit_is_waited_out_or_blocks() {
    let requests = AtomicUsize::new(0);
    let shedding =
        for_unknown_methods(move |_| (requests.fetch_add(1, Ordering::Relaxed) == 0).then_some(Reply::Status(503)));
    assert_eq!(modern(shedding, "http/unknown-method-404"), [Status::Pass]);
    let error = RpcError::new(-32000, "Rate limit exceeded");
    let limiting = for_unknown_methods(move |call| Some(Reply::Message(200, jsonrpc::error(call.id(), &error))));
    assert_eq!(modern(limiting, "http/unknown-method-404"), [Status::Blocked]);
}

#[test]
fn a_handler_that_fails_by_itself_is_not_blamed_on_the_request() {
    // Only samples carry a progress token, so each prompt works once.
    let is_repeat = |call: &Call| call.method() == "prompts/get" && call.params()["_meta"]["progressToken"].is_null();
    let spent = Layer::new().instead(move |call| is_repeat(call).then(|| call.error(200, -32603)));
    assert_eq!(modern(spent, "jsonrpc/unknown-meta"), [Status::Pass]);

    let repeats = AtomicUsize::new(0);
    let is_first = move |call: &Call| is_repeat(call) && repeats.fetch_add(1, Ordering::Relaxed) == 0;
    let flaky = Layer::new().instead(move |call| is_first(call).then(|| call.error(200, -32603)));
    assert_eq!(modern(flaky, "jsonrpc/unknown-meta"), [Status::Pass]);
}

#[test]
fn any_text_is_a_cursor_where_cursors_are_names() {
    let by_name = Layer::new().instead(|call| {
        let page = match call.params().get("cursor") {
            None => json!({"prompts": [{"name": "a"}], "nextCursor": "a"}),
            Some(_) => json!({"prompts": [{"name": "z"}]}),
        };
        (call.method() == "prompts/list").then(|| call.result(page))
    });
    assert_eq!(modern(by_name, "pagination/invalid-cursor"), [Status::Pass]);
}

#[test]
fn a_redirect_to_a_login_page_does_not_move_the_endpoint() {
    let layer = Layer::new().instead(|call| match call.path() {
        "/login" => Some(Reply::Status(200)),
        _ => call.header("x-api-key").is_none().then(|| with_header(307, "location", "/login")),
    });
    let options =
        "-H 'X-Api-Key: the-key' --jobs 1 --only oauth/offered --only tools/unknown-tool --revision 2026-07-28";
    assert_eq!(unblamed(layer, "/mcp", options)[1], Status::Pass);
}

#[test]
fn the_resource_may_be_the_url_that_a_redirect_leads_to() {
    let layer =
        Layer::protected().instead(|call| (call.path() == "/old").then(|| with_header(307, "location", "/mcp")));
    assert_eq!(unblamed(layer, "/old", "--only oauth/resource-matches"), [Status::Pass]);
}

#[test]
fn a_login_follows_the_redirect_that_drops_a_slash() {
    let layer = Layer::protected().instead(|call| match call.path() {
        "/mcp/" => Some(with_header(307, "location", "/mcp")),
        // Only the challenge then leads to the metadata.
        path => (path.contains("protected-resource") && call.head.uri.query().is_none()).then_some(Reply::Status(404)),
    });
    let layer = layer.head(|_, head, _| {
        let challenge = head.headers.remove(header::WWW_AUTHENTICATE);
        let named = challenge.map(|it| it.to_str().unwrap().replace("resource/mcp", "resource/mcp?named"));
        head.headers.extend(named.map(|named| (header::WWW_AUTHENTICATE, named.parse().unwrap())));
    });
    assert_eq!(unblamed(layer, "/mcp/", "--login=headless --only oauth/bearer-any-case"), [Status::Pass]);
}

#[test]
fn metadata_behind_a_gateway_that_wants_a_key_is_not_missing() {
    let layer = Layer::protected().instead(|call| call.header("x-api-key").is_none().then_some(Reply::Status(403)));
    let options = "-H 'X-Api-Key: the-key' -H 'Authorization: Bearer stale' --only oauth/resource-metadata";
    assert_eq!(unblamed(layer, "/mcp", options), [Status::Blocked]);
}

#[test]
fn a_server_that_is_reached_from_behind_its_proxy_keeps_its_public_name() {
    // It is plain HTTP so that the boundary refuses it, and no name is looked up.
    const PUBLIC: &str = "http://public.invalid/mcp";
    let layer = Layer::protected().head(|_, head, _| {
        if let Some(challenge) = head.headers.get_mut(header::WWW_AUTHENTICATE) {
            *challenge = format!("Bearer resource_metadata=\"{PUBLIC}\"").parse().unwrap();
        }
    });
    let layer =
        layer.message(|_, document| document.get_mut("resource").into_iter().for_each(|it| *it = PUBLIC.into()));
    assert_eq!(unblamed(layer, "/mcp", "--only oauth/resource-matches"), [Status::Blocked]);
}

#[test]
fn a_server_that_takes_only_bound_tokens_names_no_error_for_a_bearer_one() {
    let layer = Layer::protected().head(|_, head, _| {
        head.headers
            .get_mut(header::WWW_AUTHENTICATE)
            .into_iter()
            .for_each(|it| *it = HeaderValue::from_static("DPoP"));
    });
    assert_eq!(unblamed(layer, "/mcp", "--only oauth/challenge-invalid-token"), [Status::Skip]);
}

#[test]
fn a_confidential_client_names_itself_only_once() {
    let layer = Layer::protected().request(|call| {
        if call.path() == "/auth/register" {
            call.set("/token_endpoint_auth_method", "client_secret_basic");
        }
    });
    let is_named_twice = |call: &Call| call.header("authorization").is_some() && call.param("client_id").is_some();
    let layer = layer.instead(move |call| is_named_twice(call).then_some(Reply::Status(400)));
    assert_eq!(unblamed(layer, "/mcp", "--login=headless --only oauth/pkce-enforced"), [Status::Pass]);
}

#[test]
fn a_token_that_is_withdrawn_in_a_case_is_not_refused_for_its_spelling() {
    let is_withdrawn = AtomicBool::new(false);
    let layer = Layer::protected().request(move |call| {
        let is_lower_case = call.header("authorization").is_some_and(|value| value.starts_with("bearer"));
        if is_withdrawn.fetch_or(is_lower_case, Ordering::Relaxed) || is_lower_case {
            call.remove_header("authorization");
        }
    });
    assert_eq!(unblamed(layer, "/mcp", "--login=headless --only oauth/bearer-any-case"), [Status::Blocked]);
}
