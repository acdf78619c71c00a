//! Answers 401 and 403 by getting a token and trying again.

use std::{
    io,
    sync::{Arc, Mutex, PoisonError},
};

use http::StatusCode;
use mcpassay_protocol::{
    http::{Handler, Request, Response, header},
    oauth::{Challenge, Scopes, dpop, jwt},
};
use url::Url;

use super::{Config, Discovery, Error, Flow, Registration, Tokens};

/// One request causes at most this many refreshes and authorizations. After that its refusal is the answer.
const MAX_RENEWALS: usize = 3;
/// And it is repeated at most this often for a new DPoP nonce.
const MAX_NONCE_RETRIES: usize = 2;

/// Keeps one endpoint's tokens, in memory. Its clones share them.
#[derive(Clone)]
pub struct Authorizer(Arc<Shared>);

struct Shared {
    flow: Flow,
    /// Held while tokens are renewed, so that concurrent requests cause one login.
    state: tokio::sync::Mutex<State>,
    nonce: Mutex<Option<String>>,
}

struct State {
    config: Config,
    client: Option<Registration>,
    session: Option<Arc<Session>>,
}

struct Session {
    discovery: Discovery,
    client: Registration,
    /// All that was asked for, which may be more than was granted.
    scopes: Scopes,
    tokens: Tokens,
    /// Whether the tokens come from a refresh, and not straight from a grant.
    refreshed: bool,
}

/// Why new tokens are wanted.
enum Need {
    /// The access token has run out.
    Expired,
    /// There is no token, or it was refused. `again` if it was new when that happened.
    Token {
        challenges: Vec<Challenge>,
        again: bool,
    },
    Scope(Vec<Challenge>),
}

impl Authorizer {
    /// Discovery and token requests go through `http`; see [`Flow::new`].
    pub fn new(endpoint: Url, config: Config, http: Handler) -> Self {
        let state = State { config, client: None, session: None }.into();
        Self(Arc::new(Shared { flow: Flow::new(endpoint, http), state, nonce: Mutex::default() }))
    }

    /// Adds tokens to the requests that `inner` sends to the endpoint's origin, and to no others.
    ///
    /// When no token can be had, the error has the kind `PermissionDenied` and wraps an [`Error`]. When tokens can be
    /// had but do not help, the last 401 or 403 is passed on.
    pub fn wrap(&self, inner: Handler) -> Handler {
        let authorizer = self.clone();
        Handler::new(move |request| authorizer.clone().call(inner.clone(), request))
    }

    /// Gets tokens now, so that no request has to wait for a person. `None` if the endpoint does not ask for any.
    pub async fn log_in(&self) -> Result<Option<Tokens>, Error> {
        let (flow, mut state) = (&self.0.flow, self.0.state.lock().await);
        let Some(challenges) = flow.challenges().await? else { return Ok(None) };
        let (discovery, scopes) = state.discover(flow, &challenges).await?;
        Ok(Some(state.authorize(flow, discovery, scopes).await?.tokens.clone()))
    }

    async fn call(self, inner: Handler, request: Request) -> io::Result<Response> {
        let url = Url::parse(&request.uri().to_string()).ok();
        let Some(url) = url.filter(|url| url.origin() == self.0.flow.endpoint.origin()) else {
            return inner.call(request).await;
        };
        let mut session = self.0.state.lock().await.session.clone();
        if session.as_ref().is_some_and(|session| session.has_expired()) {
            session = self.renew(session.clone(), Need::Expired).await?.or(session);
        }
        for renewals in 0..MAX_RENEWALS {
            let response = self.send(&inner, &request, &url, session.as_deref()).await?;
            let Some(need) = Need::of(&response, renewals > 0) else { return Ok(response) };
            session = self.renew(session, need).await?;
            if session.is_none() {
                return Ok(response);
            }
        }
        self.send(&inner, &request, &url, session.as_deref()).await
    }

    async fn send(
        &self,
        inner: &Handler,
        request: &Request,
        url: &Url,
        session: Option<&Session>,
    ) -> io::Result<Response> {
        let Some(Session { tokens, .. }) = session else { return inner.call(request.clone()).await };
        let nonce = || self.0.nonce.lock().unwrap_or_else(PoisonError::into_inner);
        let mut retries = 0;
        loop {
            let mut request = request.clone();
            tokens.attach(&mut request, url, nonce().as_deref())?;
            let response = inner.call(request).await?;
            let Some(next) = header(response.headers(), dpop::NONCE_HEADER) else { return Ok(response) };
            *nonce() = Some(next.to_owned());
            if retries == MAX_NONCE_RETRIES || !has_error(&Challenge::all(response.headers()), dpop::USE_NONCE) {
                return Ok(response);
            }
            retries += 1;
        }
    }

    /// The session that replaces `used`, or `None` if there is nothing left to try.
    ///
    /// It is a task of its own because a request can be cancelled at any time, and that must not lose a rotated refresh
    /// token or a login that the user is in the middle of.
    async fn renew(&self, used: Option<Arc<Session>>, need: Need) -> io::Result<Option<Arc<Session>>> {
        let shared = self.0.clone();
        let renewal = tokio::spawn(async move {
            let mut state = shared.state.lock().await;
            match &state.session {
                Some(newer) if used.as_ref().is_none_or(|used| !Arc::ptr_eq(used, newer)) => Ok(Some(newer.clone())),
                _ => state.renew(&shared.flow, need).await,
            }
        });
        renewal.await?.map_err(|error| io::Error::new(io::ErrorKind::PermissionDenied, error))
    }
}

impl State {
    async fn renew(&mut self, flow: &Flow, need: Need) -> Result<Option<Arc<Session>>, Error> {
        let (Need::Token { challenges, .. } | Need::Scope(challenges)) = &need else {
            return Ok(self.refresh(flow).await);
        };
        // Discovery is repeated each time, as that is how a change of authorization server shows.
        let (discovery, scopes) = self.discover(flow, challenges).await?;
        let unchanged = |old: &Arc<Session>| old.client.suits(&discovery) && old.scopes.covers(&scopes);
        match (self.session.clone().filter(unchanged), need) {
            (Some(_), Need::Token { again: false, .. }) => {
                if let Some(session) = self.refresh(flow).await {
                    return Ok(Some(session));
                }
            }
            (Some(old), Need::Token { .. }) if old.refreshed => {}
            // The very same request was just made, and would bring no better token.
            (Some(_), _) => return Ok(None),
            (None, _) => {}
        }
        self.authorize(flow, discovery, scopes).await.map(Some)
    }

    /// The authorization server, and the scopes to ask it for: those called for now, with those asked of it before.
    async fn discover(&self, flow: &Flow, challenges: &[Challenge]) -> Result<(Discovery, Scopes), Error> {
        let configured = self.config.client.as_ref().and_then(|client| client.issuer.as_deref());
        let preferred = configured.or(self.client.as_ref().map(|client| client.issuer.as_str()));
        let discovery = flow.discover(challenges, preferred).await?;
        let earlier = self.session.as_ref().filter(|old| old.client.issuer == discovery.server.issuer);
        let scopes = discovery.scopes.union(earlier.map_or(&self.config.scopes, |old| &old.scopes));
        Ok((discovery, scopes))
    }

    async fn authorize(&mut self, flow: &Flow, discovery: Discovery, scopes: Scopes) -> Result<Arc<Session>, Error> {
        // Another server's tokens are of no more use, whether or not new ones can be had.
        self.session.take_if(|old| old.client.issuer != discovery.server.issuer);
        let client = match self.client.clone().filter(|client| client.suits(&discovery)) {
            Some(client) => client,
            None => self.client.insert(flow.register(&discovery, &self.config).await?).clone(),
        };
        if let Some(preregistered) = &mut self.config.client {
            preregistered.issuer.get_or_insert_with(|| client.issuer.clone());
        }
        let tokens =
            flow.obtain(&discovery, &client, &scopes, &self.config).await.inspect_err(|error| self.note(error))?;
        Ok(self.session.insert(Arc::new(Session { discovery, client, scopes, tokens, refreshed: false })).clone())
    }

    /// `None` if there is no refresh token, or it did not work.
    async fn refresh(&mut self, flow: &Flow) -> Option<Arc<Session>> {
        let old = self.session.clone()?;
        let outcome = flow.refresh(&old.discovery, &old.client, old.tokens.refresh_token.as_ref()?).await;
        let (discovery, client, scopes) = (old.discovery.clone(), old.client.clone(), old.scopes.clone());
        let tokens = outcome.inspect_err(|error| self.note(error)).ok()?;
        Some(self.session.insert(Arc::new(Session { discovery, client, scopes, tokens, refreshed: true })).clone())
    }

    /// A server that has forgotten us is registered with again.
    fn note(&mut self, error: &Error) {
        if matches!(error, Error::Denied { code, .. } if code == "invalid_client") {
            self.client = None;
        }
    }
}

impl Session {
    fn has_expired(&self) -> bool {
        self.tokens.expires_at.is_some_and(|time| time <= jwt::now())
    }
}

impl Need {
    fn of(response: &Response, again: bool) -> Option<Self> {
        let challenges = Challenge::all(response.headers());
        match response.status() {
            // A new token would be refused for its nonce too.
            _ if has_error(&challenges, dpop::USE_NONCE) => None,
            StatusCode::UNAUTHORIZED => Some(Self::Token { challenges, again }),
            StatusCode::FORBIDDEN if has_error(&challenges, "insufficient_scope") => Some(Self::Scope(challenges)),
            _ => None,
        }
    }
}

fn has_error(challenges: &[Challenge], code: &str) -> bool {
    challenges.iter().any(|challenge| challenge.param("error") == Some(code))
}
