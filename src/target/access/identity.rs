//! Getting one identity's token, and getting another before it runs out.

use anyhow::{Context, ensure};
use mcpassay_protocol::oauth::{Scopes, Secret, jwt};
use mcpassay_reference_client::oauth::{Config, Credential, Discovery, Flow, Grant, Registration, Tokens};
use tokio::sync::Mutex;
use url::Url;

use super::{Access, issuer::LIFETIME};
use crate::secrets;

#[derive(Debug)]
pub struct Identity {
    source: Source,
    held: Mutex<Option<Held>>,
}

#[derive(Debug)]
enum Source {
    Given(Secret),
    Login(Box<Config>),
    Minted(&'static str),
}

#[derive(Debug)]
struct Held {
    token: Secret,
    /// In seconds since the Unix epoch.
    renew_at: Option<u64>,
    login: Option<Login>,
}

#[derive(Clone, Debug)]
struct Login {
    discovery: Discovery,
    registration: Registration,
    scopes: Scopes,
    refresh_token: Option<Secret>,
}

/// A client that the target's authorization server knows, with which its code flow can be tried.
#[derive(Clone, Debug)]
pub struct Client {
    pub issuer: String,
    pub id: String,
    pub secret: Option<Secret>,
    /// Whether the secret goes in the form, and not in the `Authorization` header.
    pub posts_secret: bool,
    pub redirect_uri: Url,
    pub scopes: Scopes,
    /// Whether its requests are approved without a person.
    pub is_headless: bool,
}

impl Identity {
    pub fn given(token: &str) -> Self {
        secrets::add(token);
        Self::of(Source::Given(Secret::new(token)))
    }

    pub fn logging_in(config: Config) -> Self {
        Self::of(Source::Login(config.into()))
    }

    pub(super) fn minted(subject: &'static str) -> Self {
        Self::of(Source::Minted(subject))
    }

    fn of(source: Source) -> Self {
        Self { source, held: Mutex::default() }
    }

    pub(super) fn logs_in(&self) -> bool {
        matches!(self.source, Source::Login(_))
    }

    /// Gets the first token. There is none to get if the server neither asks for one nor says where from.
    pub async fn sign_in(&self, access: &Access, flow: &Flow) -> anyhow::Result<()> {
        let mut held = self.held.lock().await;
        if held.is_none() {
            *held = self.obtain(access, flow, None).await?;
        }
        Ok(())
    }

    /// The token, renewed if it is about to run out. If that fails, the server will say what it thinks of the old one.
    pub async fn token(&self, access: &Access, flow: &Flow) -> Option<Secret> {
        let mut held = self.held.lock().await;
        let held = held.as_mut()?;
        if held.renew_at.take_if(|time| *time <= jwt::now()).is_some()
            && let Ok(Some(renewed)) = self.obtain(access, flow, held.login.clone()).await
        {
            *held = renewed;
        }
        Some(held.token.clone())
    }

    async fn obtain(&self, access: &Access, flow: &Flow, earlier: Option<Login>) -> anyhow::Result<Option<Held>> {
        match (&self.source, earlier) {
            (Source::Given(token), _) => Ok(Some(Held::new(token.clone(), None, None))),
            (Source::Minted(subject), _) => {
                let issuer = access.issuer.as_ref().context("there is no issuer")?;
                issuer.learn_terms(flow, &access.scopes).await;
                let token = Secret::new(issuer.sign(&issuer.claims(subject)));
                Ok(Some(Held::new(token, Some(jwt::now() + LIFETIME.as_secs()), None)))
            }
            (Source::Login(config), Some(login)) => login.renew(flow, config).await.map(Some),
            (Source::Login(config), None) => {
                let Some(login) = Login::prepare(flow, config, &access.scopes).await? else { return Ok(None) };
                if let Grant::AuthorizationCode(agent) = &config.grant {
                    access.client.get_or_init(|| login.client(agent.redirect_uri(), agent.is_headless()));
                }
                let tokens = flow.obtain(&login.discovery, &login.registration, &login.scopes, config).await?;
                login.hold(tokens).map(Some)
            }
        }
    }
}

impl Held {
    fn new(token: Secret, expires_at: Option<u64>, login: Option<Login>) -> Self {
        secrets::add(token.expose());
        let with_a_fifth_left = |end: u64| end - end.saturating_sub(jwt::now()) / 5;
        Self { token, renew_at: expires_at.map(with_a_fifth_left), login }
    }
}

impl Login {
    async fn prepare(flow: &Flow, config: &Config, extra: &Scopes) -> anyhow::Result<Option<Self>> {
        let challenges = flow.challenges().await?;
        let issuer = config.client.as_ref().and_then(|client| client.issuer.as_deref());
        // A server that guards only some methods answers the ping, and still publishes where tokens come from.
        let discovery = match flow.discover(challenges.as_deref().unwrap_or_default(), issuer).await {
            Ok(discovery) if challenges.is_some() || discovery.is_published => discovery,
            Err(error) if challenges.is_some() => return Err(error.into()),
            _ => return Ok(None),
        };
        ensure!(
            !discovery.requires_dpop,
            "the server takes only DPoP-bound tokens, and the harness sends bearer tokens"
        );
        let registration = flow.register(&discovery, config).await?;
        if let Credential::Secret(secret) = &registration.credential {
            secrets::add(secret.expose());
        }
        Ok(Some(Self { scopes: discovery.scopes.union(extra), discovery, registration, refresh_token: None }))
    }

    /// Nobody is asked to log in again in the middle of a run.
    async fn renew(self, flow: &Flow, config: &Config) -> anyhow::Result<Held> {
        let tokens = match (&self.refresh_token, &config.grant) {
            (Some(token), _) => flow.refresh(&self.discovery, &self.registration, token).await?,
            (None, Grant::AuthorizationCode(agent)) if !agent.is_headless() => anyhow::bail!("no refresh token"),
            (None, _) => flow.obtain(&self.discovery, &self.registration, &self.scopes, config).await?,
        };
        self.hold(tokens)
    }

    fn hold(self, tokens: Tokens) -> anyhow::Result<Held> {
        let Tokens { access_token, refresh_token, expires_at, .. } = tokens;
        ensure!(access_token.expose().bytes().all(|byte| byte.is_ascii_graphic()), "no header can carry the token");
        Ok(Held::new(access_token, expires_at, Some(Self { refresh_token, ..self })))
    }

    fn client(&self, redirect_uri: &Url, is_headless: bool) -> Client {
        let Registration { issuer, id, credential, posts_secret, .. } = self.registration.clone();
        let secret = if let Credential::Secret(secret) = credential { Some(secret) } else { None };
        let (redirect_uri, scopes) = (redirect_uri.clone(), self.scopes.clone());
        Client { issuer, id, secret, posts_secret, redirect_uri, scopes, is_headless }
    }
}
