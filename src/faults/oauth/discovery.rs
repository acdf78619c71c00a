//! Faults in the challenge and the metadata.

use http::{
    HeaderValue, Method, StatusCode,
    header::{CONTENT_TYPE, WWW_AUTHENTICATE},
};
use mcpassay_protocol::{
    http::{Body, response},
    json::pointer_step,
    meta::CLIENT_CREDENTIALS_EXTENSION,
    oauth::Challenge,
};
use serde_json::{Value, json};

use super::edit_header;
use crate::{
    faults::{Call, Fault, Layer, Reply, fault, oddity},
    probe::{remove_at, set_at},
};

const RESOURCE: &str = "/.well-known/oauth-protected-resource";
const RFC_8414: &str = "/.well-known/oauth-authorization-server";
const OPENID: &str = "/.well-known/openid-configuration";

pub(in crate::faults) const FAULTS: &[Fault] = &[
    oddity("auth", "OAuth tokens are required, and the harness can mint them", || {
        let pointer = format!("/capabilities/extensions/{}", pointer_step(CLIENT_CREDENTIALS_EXTENSION));
        Layer::protected().result("server/discover", move |result| set_at(result, &pointer, json!({})))
    }),
    oddity(
        "oauth-other-locations",
        "metadata is at the root and by OpenID only, among other challenges and pages",
        || {
            let at_root = Layer::new().request(|call| match call.path() {
                RESOURCE => call.head.uri = format!("{RESOURCE}/mcp").parse().unwrap_or_default(),
                path if path.starts_with(RESOURCE) => call.head.uri = Default::default(),
                _ => {}
            });
            let terse = challenge(401, |bearer| {
                bearer.scheme = "bearer".into();
                bearer.params.retain(|(name, _)| name != "resource_metadata");
            });
            let beside_basic = Layer::new().head(|_, head, _| {
                edit_header(head, WWW_AUTHENTICATE, |bearer| {
                    Some(format!("Basic realm=demo, Bearer realm=demo, {bearer}"))
                });
            });
            at_root.and(hidden(RFC_8414)).and(terse).and(beside_basic).and(firewalled()).and(with_landing_page())
        },
    ),
    fault("resource-metadata-lost", "the resource metadata that the challenge names is not there", || hidden(RESOURCE)),
    fault("no-token-403", "a request without a token gets 403", || restatus(401, StatusCode::FORBIDDEN)),
    fault("challenge-dropped", "a 401 has no WWW-Authenticate", || {
        Layer::protected().head(|_, head, _| drop(head.headers.remove(WWW_AUTHENTICATE)))
    }),
    fault("challenge-unquoted", "the challenge's URL is not quoted", || {
        Layer::protected().head(|_, head, _| edit_header(head, WWW_AUTHENTICATE, |value| Some(value.replace('"', ""))))
    }),
    fault("challenge-not-bearer", "the challenge has another scheme", || {
        challenge(401, |it| it.scheme = "Token".into())
    }),
    fault("challenge-always-error", "every 401 has the error invalid_request", || {
        challenge(401, |bearer| set_param(bearer, "error", "invalid_request"))
    }),
    fault("challenge-no-scope", "a 401 names no scope", || challenge(401, |bearer| set_param(bearer, "scope", ""))),
    fault("challenge-offline-access", "a 401 asks for offline_access", || {
        challenge(401, |bearer| set_param(bearer, "scope", "mcp:read offline_access"))
    }),
    fault("oauth-unpublished", "a token is needed, and nothing says where from", || {
        challenge(401, |bearer| bearer.params.clear()).and(hidden("/.well-known/"))
    }),
    fault("resource-metadata-as-text", "the resource metadata is text/plain", || {
        Layer::protected().head(|call, head, _| {
            if call.path().starts_with(RESOURCE) {
                head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/plain"));
            }
        })
    }),
    fault("resource-missing", "the resource metadata has no resource", || without(RESOURCE, "/resource")),
    fault("resource-scopes-string", "scopes_supported is a string", || {
        with(RESOURCE, "/scopes_supported", json!("a b"))
    }),
    fault("resource-foreign", "the resource is another server", || {
        with(RESOURCE, "/resource", json!("https://other.invalid/mcp"))
    }),
    fault("resource-slash", "the resource ends with a slash", || document(RESOURCE, |it| add_slash(it, "/resource"))),
    fault("resource-no-issuers", "authorization_servers is empty", || {
        with(RESOURCE, "/authorization_servers", json!([]))
    }),
    fault("server-metadata-lost", "the authorization server has no metadata", || hidden(RFC_8414).and(hidden(OPENID))),
    fault("token-endpoint-missing", "the metadata has no token_endpoint", || without(RFC_8414, "/token_endpoint")),
    fault("issuer-slash", "the metadata's issuer has a slash more", || {
        document(RFC_8414, |it| add_slash(it, "/issuer"))
    }),
    fault("pkce-plain-only", "only the PKCE method plain is listed", || {
        with(RFC_8414, "/code_challenge_methods_supported", json!(["plain"]))
    }),
    fault("openid-without-pkce", "there is only OpenID metadata, which lists no PKCE method", || {
        hidden(RFC_8414).and(without(OPENID, "/code_challenge_methods_supported"))
    }),
    fault("no-client-documents", "client ID metadata documents are not offered", || {
        without(RFC_8414, "/client_id_metadata_document_supported")
    }),
    fault("secret-in-form-only", "a client can authenticate with client_secret_post only", || {
        with(RFC_8414, "/token_endpoint_auth_methods_supported", json!(["none", "client_secret_post"]))
    }),
    fault("endpoint-plain-http", "an endpoint on another host is not HTTPS", || {
        with(RFC_8414, "/revocation_endpoint", json!("http://auth.invalid/revoke"))
    }),
    fault("iss-unadvertised", "iss is sent, but not advertised", || {
        without(RFC_8414, "/authorization_response_iss_parameter_supported")
    }),
];

/// Refuses a request that has no `User-Agent`, or that allows a compression which the harness could not read.
fn firewalled() -> Layer {
    let is_plain =
        |call: &Call| call.header("user-agent").is_some() && call.header("accept-encoding") == Some("identity");
    Layer::new().instead(move |call| (!is_plain(call)).then_some(Reply::Status(403)))
}

/// A GET of the endpoint without a token gets a page for people.
fn with_landing_page() -> Layer {
    let is_visitor =
        |call: &Call| call.verb() == Method::GET && call.path() == "/mcp" && call.header("authorization").is_none();
    Layer::new().instead(move |call| {
        is_visitor(call).then(|| Reply::Http(response(StatusCode::OK, "text/html", Body::empty())))
    })
}

/// Every path with this part is 404.
fn hidden(part: &'static str) -> Layer {
    Layer::protected().instead(move |call| call.path().contains(part).then_some(Reply::Status(404)))
}

fn document(part: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Layer {
    Layer::protected().message(move |call, document| {
        if call.path().contains(part) {
            edit(document);
        }
    })
}

fn with(part: &'static str, pointer: &'static str, value: Value) -> Layer {
    document(part, move |document| set_at(document, pointer, value.clone()))
}

fn without(part: &'static str, pointer: &'static str) -> Layer {
    document(part, move |document| drop(remove_at(document, pointer)))
}

fn add_slash(document: &mut Value, pointer: &str) {
    if let Some(Value::String(url)) = document.pointer_mut(pointer) {
        url.push('/');
    }
}

pub(super) fn restatus(from: u16, to: StatusCode) -> Layer {
    Layer::protected().head(move |_, head, _| {
        if head.status == from {
            head.status = to;
        }
    })
}

/// Edits the first challenge of each response with this status, and drops the others.
pub(super) fn challenge(status: u16, edit: fn(&mut Challenge)) -> Layer {
    Layer::protected().head(move |_, head, _| {
        if head.status == status {
            edit_header(head, WWW_AUTHENTICATE, |value| {
                let mut first = Challenge::parse(value).into_iter().next()?;
                edit(&mut first);
                Some(first.to_string())
            });
        }
    })
}

/// An empty value takes the parameter out.
pub(super) fn set_param(challenge: &mut Challenge, name: &str, value: &str) {
    challenge.params.retain(|(found, _)| found != name);
    *challenge = challenge.clone().with(name, value);
}
