//! Origins, identities, the authorizer and the rate limit.

use mcpassay_protocol::Revision;
use mcpassay_reference_server::{Access, Denial, Resource, demo};
use serde_json::json;

use crate::support::*;

/// An entry's metadata names the one subject that may see and use it.
fn only_its_owner(access: &Access<'_>) -> Result<(), Denial> {
    match (access.metadata.as_str(), access.identity) {
        (Some("panic"), _) => panic!("secret detail"),
        (None, _) => Ok(()),
        (Some(_), None) => Err(Denial::Unauthenticated),
        (Some(owner), Some(caller)) if owner == caller.subject => Ok(()),
        (Some(owner), Some(_)) => Err(Denial::InsufficientScope(vec![owner.into()])),
    }
}

#[tokio::test]
async fn one_authorizer_decides_lists_and_calls() {
    let owned = |name: &str| tool(name).metadata(name.into());
    let tools = builder().tool(tool("open")).tool(owned("ann")).tool(owned("panic"));
    let anonymous = Client::new(&tools.authenticator(Names).authorizer(only_its_owner).build().unwrap());
    assert_eq!(anonymous.named("bad").send("tools/call", json!({"name": "open"})).await.status, 401);
    for revision in [Revision::LATEST_LEGACY, Revision::LATEST] {
        for (client, visible, status, challenge) in [
            (anonymous.clone(), 1, 401, Some("Bearer")),
            (anonymous.named("bob"), 1, 403, Some("Bearer scope=\"ann\"")),
            (anonymous.named("ann"), 2, 200, None),
        ] {
            let client = client.on(revision).await;
            assert_eq!(client.list("tools/list", "tools").await.len(), visible);
            let answer = client.send("tools/call", json!({"name": "ann"})).await;
            let sent = answer.headers.get("www-authenticate").map(|value| value.to_str().unwrap());
            assert_eq!((answer.status, sent), (status, challenge));
            assert_eq!(
                client.call("panic", json!({})).await["error"],
                json!({"code": -32603, "message": "Internal error"})
            );
        }
    }
}

#[tokio::test]
async fn the_identity_comes_from_the_transport_alone() {
    assert_eq!(text(&Client::new(&demo()).named("ann").call("whoami", json!({})).await), "local");
    let anonymous = Client::new(&demo::builder().authenticator(Names).build().unwrap());
    assert_eq!(text(&anonymous.named("ann").call("whoami", json!({})).await), "ann");
    let claiming = json!({"name": "whoami", "identity": {"subject": "ann"}, "_meta": {"subject": "ann"}});
    assert_eq!(anonymous.send("tools/call", claiming).await.status, 401);
}

#[tokio::test]
async fn resources_need_an_identity_unless_the_host_opts_out() {
    let resource = |uri| Resource::text(uri, "r", "text/plain", "");
    let guarded = || {
        let both = builder().resource(resource("a://open")).resource(resource("a://ann").metadata("ann".into()));
        both.authenticator(Names).authorizer(only_its_owner)
    };
    for (builder, open) in [(guarded(), 401), (guarded().anonymous_resources(), 200)] {
        let client = Client::new(&builder.build().unwrap());
        assert_eq!(client.send("resources/list", json!({})).await.status, open);
        assert_eq!(client.send("resources/read", json!({"uri": "a://open"})).await.status, open);
        assert_eq!(client.send("resources/read", json!({"uri": "a://ann"})).await.status, 401);
        let watch = json!({"notifications": {"resourceSubscriptions": ["a://ann", "a://open"]}});
        let granted = client.named("bob").send("subscriptions/listen", watch).await.message().await.unwrap();
        assert_eq!(granted["params"]["notifications"]["resourceSubscriptions"], json!(["a://open"]));
    }
}

#[tokio::test]
async fn origins_are_checked_by_default_and_cors_is_not_granted() {
    let client = Client::new(&demo());
    let local = client.with("origin", "http://localhost:5173").send("tools/list", json!({})).await;
    assert_eq!((local.status, local.headers.get("access-control-allow-origin")), (200, None));
    for (method, path) in [("POST", "/mcp"), ("OPTIONS", "/mcp"), ("GET", "/sse")] {
        let foreign = client.with("origin", "http://other.invalid");
        assert_eq!(foreign.http(method, path, vec![], "{}".into()).await.status, 403);
    }
}

#[tokio::test]
async fn an_allowed_origin_gets_cors() {
    let client = Client::new(&demo::builder().origins(|it| it == "https://app.invalid").cors(true).build().unwrap());
    let page = client.with("origin", "https://app.invalid");
    let preflight = page.with("access-control-request-headers", "mcp-method").bare("OPTIONS").await;
    assert_eq!(
        (preflight.status, &preflight.headers["access-control-allow-headers"]),
        (204, &"mcp-method".parse().unwrap())
    );
    assert_eq!(page.send("no/such", json!({})).await.headers["access-control-allow-origin"], "https://app.invalid");
    assert_eq!(client.with("origin", "http://localhost").bare("OPTIONS").await.status, 403);
}

#[tokio::test]
async fn the_rate_limit_is_per_subject() {
    let client = Client::new(&builder().tool(tool("t")).authenticator(Names).rate_limit(1).build().unwrap());
    let limited = loop {
        let answer = client.named("ann").send("tools/call", json!({"name": "t"})).await;
        if answer.status != 200 {
            break answer;
        }
    };
    assert_eq!((limited.status, &limited.headers["retry-after"]), (429, &1.into()));
    assert_eq!(text(&client.named("bob").call("t", json!({})).await), "done");
}
