//! How a stage is protected: the settings, and the resource server that stands before the endpoint.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
};

use http::{
    HeaderValue, StatusCode,
    header::{AUTHORIZATION, WWW_AUTHENTICATE},
};
use mcpassay_protocol::{
    Revision,
    http::{Handler, Request, Response, empty_response},
    json,
    oauth::{AuthMethod, Challenge, Scopes},
};
use mcpassay_reference_server::{
    Authenticator,
    oauth::{AuthorizationConfig, Login, ResourceServer},
};
use serde_json::Value;

use super::issuer::Issuer;
use crate::{
    client::{LAST_TOOL, Stage, lock},
    faults::{Layer, Reply},
};

pub const PATH_METADATA: &str = "/.well-known/oauth-protected-resource/mcp";
pub const ROOT_METADATA: &str = "/.well-known/oauth-protected-resource";
pub const BASIC_SCOPE: &str = "mcp:basic";
pub const EXTRA_SCOPE: &str = "mcp:write";
/// More than "a few". After one more refusal the server gives way, so that an endless client ends too.
pub const MAX_STEP_UPS: usize = 10;

/// As it starts, it is the easiest server to log in to. Scenarios change a few things each.
#[derive(Clone)]
pub struct Guard {
    pub endpoint: String,
    /// The server's, and then those for authorization servers.
    pub origins: Vec<String>,
    /// The paths that hold the resource metadata.
    pub published: &'static [&'static str],
    /// The one that the challenge names. The others are empty until there has been a challenge.
    pub named: Option<&'static str>,
    /// What the metadata calls the resource, if not what its location implies.
    pub resource: Option<String>,
    pub challenged: Scopes,
    pub supported: Scopes,
    pub twist: Option<Twist>,
    pub issuer: Issuer,
}

/// What a client that has logged in meets when it calls a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Twist {
    /// Its token is refused. So is the next one, when it calls the last tool.
    Revoked,
    /// The tool asks for [`EXTRA_SCOPE`], and is never content.
    Insatiable,
    /// The authorization server at origin 2 takes over.
    NewIssuer,
}

struct Door {
    guard: Guard,
    /// One for each authorization server, in turn.
    resources: Vec<Arc<ResourceServer>>,
    has_moved: AtomicBool,
    has_challenged: AtomicBool,
    calls: AtomicUsize,
    /// The `Authorization` headers that [`Twist::Revoked`] has refused.
    revoked: Mutex<Vec<Option<HeaderValue>>>,
}

/// Puts the stage behind OAuth, as `adjust` has it, and keeps the [`Guard`] for the judges.
pub fn protect(stage: &mut Stage, adjust: impl FnOnce(&mut Guard)) {
    let mut guard = Guard::new(stage);
    adjust(&mut guard);
    let successor = (guard.twist == Some(Twist::NewIssuer)).then(|| guard.issuer.moved_to(2, &guard.origins[2]));
    let resource = |issuer: &Issuer| {
        ResourceServer::new(issuer.serve(stage).protect(&guard.endpoint)).expect("a loopback URL is a valid resource")
    };
    let resources = std::iter::once(&guard.issuer).chain(&successor).map(resource).collect();
    stage.kept.insert(guard.clone());
    let (has_moved, has_challenged, calls, revoked) = Default::default();
    let door = Arc::new(Door { guard, resources, has_moved, has_challenged, calls, revoked });
    for path in door.guard.published {
        stage.route(0, path, door.clone().publishing(path));
    }
    stage.layer(Layer::new().around_http(move |server| door.clone().before(server)));
}

impl Guard {
    fn new(stage: &Stage) -> Self {
        // Before 2025-06-18 a client looks for the authorization server at the endpoint's origin.
        let origin = usize::from(stage.revision >= Revision::V2025_06_18);
        let config = AuthorizationConfig {
            resources: vec![stage.url()],
            auth_methods: vec![AuthMethod::None, AuthMethod::SecretBasic, AuthMethod::SecretPost],
            ..AuthorizationConfig::new(stage.origin(origin), Login::As("tester".into()))
        };
        Self {
            endpoint: stage.url(),
            origins: stage.origins().to_vec(),
            published: &[PATH_METADATA, ROOT_METADATA],
            named: Some(PATH_METADATA),
            resource: None,
            challenged: Scopes::parse(BASIC_SCOPE),
            supported: Scopes::parse(BASIC_SCOPE),
            twist: None,
            issuer: Issuer::new(origin, config),
        }
    }

    /// The URL of a path at the server's origin.
    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.origins[0])
    }
}

impl Door {
    fn before(self: Arc<Self>, server: Handler) -> Handler {
        Handler::new(move |request| {
            let (door, server) = (self.clone(), server.clone());
            async move {
                match door.refusal(&request).await {
                    Some(refusal) => Ok(refusal),
                    None => server.call(request).await,
                }
            }
        })
    }

    fn publishing(self: Arc<Self>, path: &'static str) -> Handler {
        let document = move |asked: &str| {
            let is_there = self.guard.named.is_none_or(|named| named == path) || self.has_challenged.load(Relaxed);
            (asked == path && is_there).then(|| Reply::Message(200, self.metadata(path)))
        };
        let nothing = Handler::new(|_| async { Ok(empty_response(StatusCode::NOT_FOUND)) });
        Layer::new().instead(move |call| document(call.path())).wrap_http(nothing)
    }

    fn resource(&self) -> &Arc<ResourceServer> {
        &self.resources[usize::from(self.has_moved.load(Relaxed))]
    }

    fn metadata(&self, path: &str) -> Value {
        let (guard, mut metadata) = (&self.guard, self.resource().metadata());
        let implied = if path == ROOT_METADATA { &guard.origins[0] } else { &guard.endpoint };
        metadata["resource"] = guard.resource.as_ref().unwrap_or(implied).as_str().into();
        if !guard.supported.is_empty() {
            metadata["scopes_supported"] = guard.supported.iter().collect();
        }
        metadata
    }

    async fn refusal(&self, request: &Request) -> Option<Response> {
        let message = json::parse(request.body()).unwrap_or_default();
        let twist = self.guard.twist.filter(|_| message["method"] == "tools/call");
        let is_last = message["params"]["name"] == LAST_TOOL;
        self.has_moved.fetch_or(twist == Some(Twist::NewIssuer) && !is_last, Relaxed);
        if let Err(refusal) = self.resource().authenticate(request).await {
            let challenges = Challenge::all(refusal.headers());
            return Some(self.challenging(refusal, challenges, &self.guard.challenged));
        }
        let extra = Scopes::parse(EXTRA_SCOPE);
        let (status, error, scopes) = match twist? {
            Twist::Revoked if self.revokes(request, is_last) => {
                (StatusCode::UNAUTHORIZED, "invalid_token", &self.guard.challenged)
            }
            Twist::Insatiable if !is_last && self.calls.fetch_add(1, Relaxed) <= MAX_STEP_UPS => {
                (StatusCode::FORBIDDEN, "insufficient_scope", &extra)
            }
            _ => return None,
        };
        Some(self.challenging(empty_response(status), vec![Challenge::new("Bearer").with("error", error)], scopes))
    }

    fn revokes(&self, call: &Request, is_last: bool) -> bool {
        let (mut revoked, token) = (lock(&self.revoked), call.headers().get(AUTHORIZATION).cloned());
        let is_due = revoked.len() == usize::from(is_last) && !revoked.contains(&token);
        revoked.extend(is_due.then_some(token));
        is_due
    }

    /// Gives a refusal these challenges, with the scopes and the metadata URL of this scenario.
    fn challenging(&self, mut refusal: Response, challenges: Vec<Challenge>, scopes: &Scopes) -> Response {
        self.has_challenged.store(true, Relaxed);
        let named = self.guard.named.map(|path| self.guard.url(path)).unwrap_or_default();
        let reword = |mut challenge: Challenge| {
            challenge.params.retain(|(name, _)| name != "resource_metadata");
            challenge.with("scope", scopes).with("resource_metadata", &named)
        };
        refusal.headers_mut().insert(WWW_AUTHENTICATE, Challenge::header(challenges.into_iter().map(reword)));
        refusal
    }
}
