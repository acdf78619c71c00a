//! The code flow step by step, so that a case can change one thing in it. It needs the client of `--login`.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use mcpassay_protocol::{
    http::JSON,
    oauth::{FORM, GrantType, OFFLINE_ACCESS, Params, metadata::canonical_resource, pkce, random_id, request},
};
use serde_json::{Value, json};
use url::Url;

use super::{Context, metadata::issuers, oauth, remote};
use crate::{
    discover::protection::{Fetched, strings, web_url},
    target::Client,
    transcript::Exchange,
    verdict::{Outcome, blocked, skip},
};

/// It has characters that must be escaped on the way there and back.
pub const STATE: &str = "mcpassay state+/=";

/// Parameters to send in place of the right ones. An empty value leaves one out.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

pub struct CodeFlow<'a> {
    context: &'a Context,
    pub client: &'a Client,
    pub metadata: &'a Value,
    pub resource: String,
    verifier: String,
}

/// The last answer to an authorization request.
pub struct Authorization {
    pub answer: Fetched,
    /// Where it sends the user, if that is the redirect URI that was asked for. It is never fetched.
    pub callback: Option<Url>,
}

impl<'a> CodeFlow<'a> {
    pub async fn new(context: &'a Context) -> Outcome<Self> {
        let issuers = issuers(context).await?;
        let Some(client) = remote(context)?.access().client.get() else {
            return blocked("it needs a client at the authorization server; pass --login");
        };
        let server = issuers
            .into_iter()
            .find(|server| server.issuer.trim_end_matches('/') == client.issuer.trim_end_matches('/'));
        let Some(document) = server.and_then(|server| server.lookup.found.as_ref()) else {
            return blocked("no authorization server metadata was found");
        };
        let stated = oauth(context).await?.published.resource().and_then(|it| it.json()["resource"].as_str());
        let resource = stated.map_or(canonical_resource(remote(context)?.url()), str::to_owned);
        Ok(Self { context, client, metadata: document.json(), resource, verifier: random_id() })
    }

    /// For a case that needs requests to be approved.
    pub async fn headless(context: &'a Context) -> Outcome<Self> {
        let flow = Self::new(context).await?;
        if flow.client.is_headless {
            Ok(flow)
        } else {
            blocked("it needs logins without a person; pass --login=headless")
        }
    }

    fn endpoint(&self, name: &str) -> Outcome<Url> {
        self.metadata[name].as_str().and_then(web_url).map_or_else(|| skip(format!("there is no {name}")), Ok)
    }

    pub async fn authorize(&self, changes: Changes<'_>) -> Outcome<Authorization> {
        let offline = strings(&self.metadata["scopes_supported"]).find(|scope| *scope == OFFLINE_ACCESS);
        let scopes: Vec<_> =
            self.client.scopes.iter().chain(offline.filter(|_| !self.client.scopes.is_empty())).collect();
        let (scope, challenge) = (scopes.join(" "), pkce::challenge(&self.verifier));
        let right = [
            ("response_type", "code"),
            ("client_id", &self.client.id),
            ("redirect_uri", self.client.redirect_uri.as_str()),
            ("resource", &self.resource),
            ("scope", &scope),
            ("state", STATE),
            ("code_challenge", &challenge),
            ("code_challenge_method", pkce::METHOD),
        ];
        let params = changed(&right, changes);
        let redirect_uri = params.iter().find_map(|(name, value)| (*name == "redirect_uri").then_some(*value));
        let is_callback = |url: &Url| redirect_uri.is_some_and(|uri| url.as_str().starts_with(uri));
        let url = Params::append_to(&self.endpoint("authorization_endpoint")?, &params);
        let may_follow = |next: &Url| !is_callback(next) && next.origin() != self.client.redirect_uri.origin();
        let answer = conclusive(Fetched::get(self.context.probe(), &url, may_follow).await)?;
        Ok(Authorization { callback: answer.location().filter(is_callback), answer })
    }

    /// A right request, approved.
    pub async fn approved(&self) -> Outcome<Authorization> {
        let authorization = self.authorize(&[]).await?;
        match authorization.param("code") {
            Some(_) => Ok(authorization),
            None => blocked(format!("a valid authorization request gave no code: {}", authorization.answer.describe())),
        }
    }

    pub async fn redeem(&self, approved: &Authorization, changes: Changes<'_>) -> Outcome<Fetched> {
        let code = approved.param("code").unwrap_or_default();
        let right = [
            ("code", code.as_str()),
            ("code_verifier", &self.verifier),
            ("redirect_uri", self.client.redirect_uri.as_str()),
        ];
        self.grant(GrantType::AuthorizationCode, &changed(&right, changes)).await
    }

    /// The answer that ends a whole, right flow.
    pub async fn tokens(&self) -> Outcome<Fetched> {
        issued(self.redeem(&self.approved().await?, &[]).await?)
    }

    pub async fn grant(&self, grant: GrantType, params: Changes<'_>) -> Outcome<Fetched> {
        let Client { id, secret, posts_secret, .. } = self.client;
        let mut form = [&[("grant_type", grant.name()), ("resource", &self.resource)], params].concat();
        let basic = secret.as_ref().filter(|_| !posts_secret).map(|secret| (AUTHORIZATION, request::basic(id, secret)));
        // Some servers take an id in the form, beside the header, for a second way of authenticating.
        if basic.is_none() {
            form.push(("client_id", id));
            form.extend(secret.iter().map(|secret| ("client_secret", secret.expose())));
        }
        let build = |url: &Url| {
            let mut request = request::post(url, FORM, Params::encode(&form))?;
            request.headers_mut().extend(basic);
            Ok(request)
        };
        conclusive(Fetched::send(self.context.probe(), &self.endpoint("token_endpoint")?, build).await)
    }

    pub async fn register(&self, redirect_uri: &str) -> Outcome<Fetched> {
        let client = json!({
            "client_name": "mcpassay",
            "redirect_uris": [redirect_uri],
            "grant_types": [GrantType::AuthorizationCode.name(), GrantType::RefreshToken.name()],
            "token_endpoint_auth_method": "none",
        });
        let build = |url: &Url| request::post(url, JSON, client.to_string());
        conclusive(Fetched::send(self.context.probe(), &self.endpoint("registration_endpoint")?, build).await)
    }
}

impl Authorization {
    pub fn param(&self, name: &str) -> Option<String> {
        self.callback.as_ref()?.query_pairs().find(|(found, _)| found == name).map(|(_, value)| value.into_owned())
    }

    pub fn exchange(&self) -> &Arc<Exchange> {
        &self.answer.exchange
    }
}

pub fn has_token(answer: &Fetched) -> bool {
    answer.json()["access_token"].is_string()
}

/// An answer that a case builds on, which must hold a token.
pub fn issued(answer: Fetched) -> Outcome<Fetched> {
    if has_token(&answer) {
        Ok(answer)
    } else {
        blocked(format!("a valid token request failed: {}", answer.describe()))
    }
}

fn conclusive(answer: Fetched) -> Outcome<Fetched> {
    if answer.is_conclusive() { Ok(answer) } else { blocked(answer.describe()) }
}

fn changed<'a>(right: Changes<'a>, changes: Changes<'a>) -> Vec<(&'a str, &'a str)> {
    let kept = right.iter().filter(|(name, _)| changes.iter().all(|(changed, _)| changed != name));
    kept.chain(changes).copied().filter(|(_, value)| !value.is_empty()).collect()
}
