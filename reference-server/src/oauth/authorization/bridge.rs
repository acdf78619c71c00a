//! Logs users in at an OpenID provider that knows nothing of MCP.
//!
//! Copying the provider's endpoints into our metadata would not do: its `iss` would differ from our issuer, and clients
//! would reject it. So clients deal with this server alone, which is itself one client of the provider. The provider
//! then cannot tell our clients apart, and would let a stranger ride on an earlier consent. Hence each request is first
//! put to the user here, and tied to the browser that answered.

use std::time::Duration;

use http::{
    StatusCode,
    header::{AUTHORIZATION, COOKIE},
};
use mcpassay_protocol::{
    http::{Body, Request, Response, response},
    oauth::{
        AuthMethod, FORM, GrantType, Params, Secret,
        boundary::is_secure,
        jwt::{self, Unverified},
        metadata::ServerMetadata,
        pkce, random_id, request,
    },
};
use url::Url;

use super::{AuthorizationServer, MAX_RECORDS, Upstream, authorize::Asked, params};
use crate::oauth::{
    ConfigError, Keys,
    expiring::Expiring,
    fetch, parse_issuer,
    reply::{self, Failure},
};

const LOGIN_LIFETIME: Duration = Duration::from_secs(600);
const METADATA_LIFETIME: Duration = Duration::from_secs(3600);
const UNREACHABLE: Failure = Failure::new("upstream_metadata_unreachable", "the identity provider cannot be used");

pub(super) struct Bridge {
    upstream: Upstream,
    keys: Keys,
    provider: Expiring<(ServerMetadata, Url)>,
    awaiting_consent: Expiring<Pending>,
    awaiting_login: Expiring<Pending>,
}

#[derive(Clone)]
struct Pending {
    asked: Asked,
    /// The cookie of the browser that was shown the consent page.
    browser: Secret,
    verifier: Secret,
}

impl Bridge {
    pub fn new(upstream: Upstream) -> Result<Self, ConfigError> {
        parse_issuer(&upstream.issuer)?;
        Ok(Self {
            keys: Keys::fetched(upstream.http.clone()),
            upstream,
            provider: Expiring::new(1),
            awaiting_consent: Expiring::new(MAX_RECORDS),
            awaiting_login: Expiring::new(MAX_RECORDS),
        })
    }

    pub fn ask_consent(&self, server: &AuthorizationServer, asked: Asked) -> Response {
        let (id, browser) = (random_id(), Secret::random());
        let page = consent_page(&server.endpoint("consent"), &id, &asked);
        let secure = if server.url.scheme() == "https" { "; Secure" } else { "" };
        let lifetime = 2 * LOGIN_LIFETIME.as_secs();
        let cookie = format!("login-{id}={}; Max-Age={lifetime}; HttpOnly; SameSite=Lax{secure}", browser.expose());
        self.awaiting_consent.insert(&id, Pending { asked, browser, verifier: Secret::random() }, LOGIN_LIFETIME);
        let policy = "default-src 'none'; frame-ancestors 'none'";
        reply::with_headers(
            response(StatusCode::OK, "text/html; charset=utf-8", Body::Full(page.into())),
            [("set-cookie", cookie.as_str()), ("content-security-policy", policy), ("cache-control", "no-store")],
        )
    }

    pub async fn consent(&self, server: &AuthorizationServer, request: &Request) -> Result<Response, Failure> {
        let params = params(request)?;
        let id = params.get("login").unwrap_or_default();
        let pending = resume(&self.awaiting_consent, id, request)?;
        if params.get("decision") != Some("allow") {
            return Ok(server.deny(&pending.asked.callback, &Failure::new("access_denied", "the user refused")));
        }
        let Some((_, endpoint)) = self.provider().await else {
            return Ok(UNREACHABLE.response(StatusCode::BAD_GATEWAY));
        };
        let login = Params::append_to(
            &endpoint,
            &[
                ("response_type", "code"),
                ("client_id", &self.upstream.client_id),
                ("redirect_uri", server.endpoint("callback").as_str()),
                ("scope", "openid"),
                ("state", id),
                ("nonce", id),
                ("code_challenge", &pkce::challenge(pending.verifier.expose())),
                ("code_challenge_method", pkce::METHOD),
            ],
        );
        self.awaiting_login.insert(id, pending, LOGIN_LIFETIME);
        Ok(reply::redirect(StatusCode::SEE_OTHER, &login))
    }

    pub async fn callback(&self, server: &AuthorizationServer, request: &Request) -> Result<Response, Failure> {
        let params = params(request)?;
        let pending = resume(&self.awaiting_login, params.get("state").unwrap_or_default(), request)?;
        Ok(match self.identify(&params, &pending, &server.endpoint("callback")).await {
            Some(subject) => server.approve(pending.asked, &subject),
            None => server.deny(&pending.asked.callback, &Failure::new("access_denied", "the user did not log in")),
        })
    }

    /// The subject of the provider's ID token. Its other tokens are dropped, so none can be passed on.
    async fn identify(&self, callback: &Params, pending: &Pending, redirect_uri: &Url) -> Option<String> {
        let (provider, _) = self.provider().await.filter(|(provider, _)| provider.sent(callback.get("iss")))?;
        let Upstream { issuer, client_id, client_secret, http } = &self.upstream;
        let in_header = client_secret.as_ref().filter(|_| provider.accepts(AuthMethod::SecretBasic));
        let in_form = client_secret.as_ref().filter(|_| in_header.is_none());
        let form = Params::encode(&[
            ("grant_type", GrantType::AuthorizationCode.name()),
            ("code", callback.get("code")?),
            ("code_verifier", pending.verifier.expose()),
            ("redirect_uri", redirect_uri.as_str()),
            ("client_id", client_id),
            ("client_secret", in_form.map(Secret::expose).unwrap_or_default()),
        ]);
        let mut redeem = request::post(&provider.token_endpoint, FORM, form).ok()?;
        redeem.headers_mut().extend(in_header.map(|secret| (AUTHORIZATION, request::basic(client_id, secret))));
        let (_, tokens) = fetch::send(http, redeem).await.ok()?;
        let claims = self.keys.verify(issuer, &Unverified::parse(tokens["id_token"].as_str()?).ok()?).await.ok()?;
        claims.check(issuer, |audience| audience == client_id, jwt::now()).ok()?;
        claims.subject().ok().filter(|_| claims.text("nonce") == callback.get("state")).map(str::to_owned)
    }

    /// The provider's metadata and its authorization endpoint.
    async fn provider(&self) -> Option<(ServerMetadata, Url)> {
        let issuer = &self.upstream.issuer;
        if let Some(known) = self.provider.get(issuer) {
            return Some(known);
        }
        let metadata =
            fetch::server_metadata(&self.upstream.http, issuer).await.filter(|it| is_secure(&it.token_endpoint))?;
        let endpoint = metadata.authorization_endpoint.clone().filter(is_secure)?;
        self.provider.insert(issuer, (metadata.clone(), endpoint.clone()), METADATA_LIFETIME);
        Some((metadata, endpoint))
    }
}

/// Takes a pending login, if this is the browser that began it.
fn resume(stage: &Expiring<Pending>, id: &str, request: &Request) -> Result<Pending, Failure> {
    let name = format!("login-{id}=");
    let headers = request.headers().get_all(COOKIE).iter().filter_map(|value| value.to_str().ok());
    let cookie = headers.flat_map(|value| value.split(';')).find_map(|cookie| cookie.trim().strip_prefix(&name));
    let pending = stage.take(id).filter(|pending| cookie.is_some_and(|cookie| pending.browser.is(cookie)));
    pending.ok_or(Failure::new("invalid_request", "this login has expired, or began in another browser"))
}

fn consent_page(action: &Url, id: &str, asked: &Asked) -> String {
    let scopes = if asked.scopes.is_empty() { "none".to_owned() } else { asked.scopes.to_string() };
    let host = asked.callback.uri.host_str().unwrap_or_default();
    let [action, name, resource, scopes, host] =
        [action.as_str(), &asked.client.name, &asked.resource, &scopes, host].map(escape);
    let warning = match asked.callback.uri.scheme() {
        "http" => {
            "<p>That is your own computer, where any program can use this name. Go on only if you just started it."
        }
        _ => "",
    };
    format!(
        r#"<!doctype html>
<html lang="en">
<title>Allow access?</title>
<h1>Allow <bdi>{name}</bdi> to act for you?</h1>
<p>It asks to use {resource}. Scopes: {scopes}.
<p>Access will be sent to <strong>{host}</strong>.{warning}
<form method="post" action="{action}">
<input type="hidden" name="login" value="{id}">
<button name="decision" value="deny">Deny</button> <button name="decision" value="allow">Allow</button>
</form>
"#
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
