//! Requests to a token endpoint, one method for each grant.

use std::{io, sync::PoisonError};

use http::{HeaderValue, Method, header::AUTHORIZATION};
use mcpassay_protocol::{
    http::{Request, header},
    oauth::{
        FORM, GrantType, ID_JAG, ID_TOKEN, JWT_CLIENT_ASSERTION, OFFLINE_ACCESS, Params, Scopes, Secret, dpop,
        jwt::{self, SigningKey},
        random_id, request,
    },
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::{
    Code, Config, Credential, Discovery, Error, Flow, Grant, IdentityProvider, Registration, flow::Answer,
    registration::check_issuer,
};

const ASSERTION_SECONDS: u64 = 120;
/// The parameters that an error message must not repeat.
const SENSITIVE: [&str; 5] = ["code", "code_verifier", "refresh_token", "assertion", "subject_token"];

/// What a token endpoint issued.
#[derive(Clone, Debug)]
pub struct Tokens {
    pub access_token: Secret,
    pub refresh_token: Option<Secret>,
    /// In seconds since the Unix epoch.
    pub expires_at: Option<u64>,
    /// The key that the access token is bound to. Without one it is a bearer token.
    pub dpop_key: Option<SigningKey>,
}

#[derive(Deserialize)]
struct Issued {
    access_token: Secret,
    token_type: Option<String>,
    refresh_token: Option<Secret>,
    /// A number, which some servers write as a string.
    #[serde(default)]
    expires_in: Value,
}

type Form<'a> = [(&'a str, &'a str)];

impl Flow {
    /// Gets tokens for `scopes` by the grant of `config`.
    pub async fn obtain(
        &self,
        discovery: &Discovery,
        client: &Registration,
        scopes: &Scopes,
        config: &Config,
    ) -> Result<Tokens, Error> {
        let scope = scopes.to_string();
        match &config.grant {
            Grant::AuthorizationCode(agent) => {
                let offered = discovery.server.scopes_supported.as_ref().is_some_and(|it| it.contains(OFFLINE_ACCESS));
                // On its own it would replace the server's default scopes with none.
                let offline = (config.offline_access && offered && !scopes.is_empty()).then_some(OFFLINE_ACCESS);
                let code = self.authorize(discovery, client, &scopes.iter().chain(offline).collect(), agent).await?;
                self.exchange(discovery, client, code).await
            }
            Grant::ClientCredentials => {
                self.grant(discovery, client, GrantType::ClientCredentials, &[("scope", &scope)]).await
            }
            Grant::Workload(assertion) => {
                let form = [("assertion", assertion.expose()), ("scope", &scope)];
                self.grant(discovery, client, GrantType::JwtBearer, &form).await
            }
            Grant::Enterprise(provider) => {
                let assertion = identity_assertion(provider, discovery, &scope).await?;
                self.grant(discovery, client, GrantType::JwtBearer, &[("assertion", assertion.expose())]).await
            }
        }
    }

    pub async fn exchange(&self, discovery: &Discovery, client: &Registration, code: Code) -> Result<Tokens, Error> {
        let Code { code, verifier, redirect_uri } = &code;
        let form =
            [("code", code.expose()), ("code_verifier", verifier.expose()), ("redirect_uri", redirect_uri.as_str())];
        self.grant(discovery, client, GrantType::AuthorizationCode, &form).await
    }

    /// The result holds the refresh token to use next: a new one, or else the same.
    pub async fn refresh(&self, discovery: &Discovery, client: &Registration, token: &Secret) -> Result<Tokens, Error> {
        let tokens =
            self.grant(discovery, client, GrantType::RefreshToken, &[("refresh_token", token.expose())]).await?;
        Ok(Tokens { refresh_token: tokens.refresh_token.or_else(|| Some(token.clone())), ..tokens })
    }

    async fn grant(
        &self,
        discovery: &Discovery,
        client: &Registration,
        grant: GrantType,
        form: &Form<'_>,
    ) -> Result<Tokens, Error> {
        check_issuer(&client.issuer, &discovery.server)?;
        let form = [&[("grant_type", grant.name()), ("resource", &discovery.resource)], form].concat();
        let (answer, issued) = self.request_token(&discovery.server.token_endpoint, client, &form).await?;
        let dpop_key = match issued.token_type.map(|name| name.to_ascii_lowercase()).as_deref() {
            None | Some("bearer") => None,
            Some("dpop") if client.dpop_key.is_some() => client.dpop_key.clone(),
            Some(_) => return Err(answer.malformed("its token_type is not one that was asked for")),
        };
        let token = issued.access_token.expose();
        if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(answer.malformed("its access token cannot go in a header"));
        }
        let lifetime = issued.expires_in.as_u64().or_else(|| issued.expires_in.as_str()?.parse().ok());
        let expires_at = lifetime.map(|seconds| jwt::now().saturating_add(seconds));
        Ok(Tokens { access_token: issued.access_token, refresh_token: issued.refresh_token, expires_at, dpop_key })
    }

    /// Asks once, and once more if the server wants its DPoP nonce in the proof.
    async fn request_token(
        &self,
        url: &Url,
        client: &Registration,
        form: &Form<'_>,
    ) -> Result<(Answer, Issued), Error> {
        let mut answer = self.post_form(url, client, form).await?;
        if client.dpop_key.is_some() && answer.json()["error"] == dpop::USE_NONCE {
            answer = self.post_form(url, client, form).await?;
        }
        let mut secrets: Vec<_> = form.iter().filter(|(name, _)| SENSITIVE.contains(name)).map(|pair| pair.1).collect();
        if let Credential::Secret(secret) = &client.credential {
            secrets.push(secret.expose());
        }
        answer.outcome("a token response", &secrets).map(|issued| (answer, issued))
    }

    async fn post_form(&self, url: &Url, client: &Registration, form: &Form<'_>) -> Result<Answer, Error> {
        let last_nonce = || self.nonce.lock().unwrap_or_else(PoisonError::into_inner);
        let nonce = last_nonce().clone().filter(|(from, _)| from == url).map(|(_, nonce)| nonce);
        let answer = self.send(url, |url| token_request(url, client, form, nonce.as_deref())).await?;
        if let Some(nonce) = header(&answer.head.headers, dpop::NONCE_HEADER) {
            *last_nonce() = Some((url.clone(), nonce.to_owned()));
        }
        Ok(answer)
    }
}

impl Tokens {
    /// Puts the access token on a request to `url`, with a new proof if the token is bound.
    pub fn attach(&self, request: &mut Request, url: &Url, nonce: Option<&str>) -> io::Result<()> {
        let token = self.access_token.expose();
        let scheme = if self.dpop_key.is_some() { dpop::SCHEME } else { "Bearer" };
        request.headers_mut().insert(AUTHORIZATION, sensitive(format!("{scheme} {token}"))?);
        if let Some(key) = &self.dpop_key {
            let proof =
                dpop::Call { method: request.method(), url, access_token: Some(token) }.prove(key, nonce, jwt::now());
            request.headers_mut().insert(dpop::PROOF_HEADER, sensitive(proof)?);
        }
        Ok(())
    }
}

/// Exchanges the user's ID token for a grant that is addressed to the authorization server (RFC 8693).
async fn identity_assertion(provider: &IdentityProvider, discovery: &Discovery, scope: &str) -> Result<Secret, Error> {
    let IdentityProvider { token_endpoint, client, id_token, http } = provider;
    let issuer = client.issuer.as_deref().unwrap_or(token_endpoint.as_str());
    let form = [
        ("grant_type", GrantType::TokenExchange.name()),
        ("requested_token_type", ID_JAG),
        ("audience", &discovery.server.issuer),
        ("resource", &discovery.resource),
        ("scope", scope),
        ("subject_token", id_token.expose()),
        ("subject_token_type", ID_TOKEN),
    ];
    let client = Registration::at(issuer, &client.id, client.credential.clone());
    let (answer, issued) =
        Flow::new(token_endpoint.clone(), http.clone()).request_token(token_endpoint, &client, &form).await?;
    // Any other token would be the provider's own, which the target's authorization server must not get.
    let is_grant = answer.json()["issued_token_type"] == ID_JAG;
    is_grant.then_some(issued.access_token).ok_or_else(|| answer.malformed("its issued_token_type is not an ID-JAG"))
}

fn token_request(url: &Url, client: &Registration, form: &Form<'_>, nonce: Option<&str>) -> io::Result<Request> {
    let post = |identity: &Form<'_>| request::post(url, FORM, Params::encode(&[form, identity].concat()));
    let mut request = match &client.credential {
        Credential::None => post(&[("client_id", &client.id)])?,
        Credential::Secret(secret) if client.posts_secret => {
            post(&[("client_id", &client.id), ("client_secret", secret.expose())])?
        }
        Credential::Secret(secret) => {
            let mut request = post(&[])?;
            request.headers_mut().insert(AUTHORIZATION, request::basic(&client.id, secret));
            request
        }
        Credential::Key(key) => post(&[
            ("client_assertion_type", JWT_CLIENT_ASSERTION),
            ("client_assertion", &client_assertion(client, key)),
        ])?,
    };
    if let Some(key) = &client.dpop_key {
        let proof = dpop::Call { method: &Method::POST, url, access_token: None }.prove(key, nonce, jwt::now());
        request.headers_mut().insert(dpop::PROOF_HEADER, sensitive(proof)?);
    }
    Ok(request)
}

/// Its audience is the issuer, which was validated. The token endpoint could be another server's, named to steal it.
/// It has no key id, as we cannot know the one under which the key was registered.
fn client_assertion(client: &Registration, key: &SigningKey) -> String {
    let (id, now) = (&client.id, jwt::now());
    let claims = json!({ "iss": id, "sub": id, "aud": client.issuer, "iat": now, "exp": now + ASSERTION_SECONDS, "jti": random_id() });
    key.sign_with(&[("typ", json!("JWT"))], &claims)
}

fn sensitive(text: String) -> io::Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text).map_err(io::Error::other)?;
    value.set_sensitive(true);
    Ok(value)
}
