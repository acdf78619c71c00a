//! Configuring a gateway.

use std::{collections::BTreeSet, path::PathBuf, sync::Arc, time::Duration};

use mcpassay_protocol::Revision;
use serde_json::{Value, json};

use crate::{
    Access, Authenticator, Call, Denial, Gateway, Prompt, Provider, Resource, StoreError, Template, Tool,
    access::{Authorizer, RateLimit},
    catalog::{Catalog, RegistrationError, check_server_info},
    seal::MIN_SECRET_BYTES,
};

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{0}")]
    Setting(&'static str),
    #[error(transparent)]
    Registration(#[from] RegistrationError),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// The bounds that a host may want to move. The fixed ones are in the manual.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The longest message from a client.
    pub message_bytes: usize,
    /// Requests being worked on at once.
    pub requests: usize,
    /// Streams that stay open until the client leaves.
    pub streams: usize,
    /// Legacy sessions. One more ends the session that was idle longest.
    pub sessions: usize,
    pub session_idle: Duration,
    /// Unfinished tasks of one subject.
    pub live_tasks: usize,
    /// How long a task is kept, from a minute to a week.
    pub task_ttl: Duration,
    /// How often clients are told to poll a task.
    pub task_poll_interval: Duration,
    /// How long a client has to answer a round of questions, up to an hour.
    pub input_ttl: Duration,
    pub audit_age: Duration,
    pub prune_interval: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 8 << 20,
            requests: 2048,
            streams: 512,
            sessions: 4096,
            session_idle: Duration::from_hours(1),
            live_tasks: 256,
            task_ttl: Duration::from_hours(24),
            task_poll_interval: Duration::from_secs(2),
            input_ttl: Duration::from_mins(5),
            audit_age: Duration::from_hours(30 * 24),
            prune_interval: Duration::from_mins(1),
        }
    }
}

type OriginRule = dyn Fn(&str) -> bool + Send + Sync;
type TaskRule = dyn Fn(&Call) -> bool + Send + Sync;

pub(crate) struct Config {
    pub server_info: Value,
    pub instructions: Option<String>,
    pub revisions: BTreeSet<Revision>,
    pub sessions: bool,
    pub page_size: usize,
    pub prefer_sse: bool,
    pub cache_ttl: Duration,
    pub origins: Option<Box<OriginRule>>,
    pub cors: bool,
    pub authenticator: Option<Box<dyn Authenticator>>,
    pub authorizer: Option<Box<Authorizer>>,
    pub anonymous_resources: bool,
    pub rate_limit: Option<RateLimit>,
    pub audit_resources: bool,
    pub task_scope: String,
    pub task_rule: Option<Box<TaskRule>>,
    pub secret: Option<Vec<u8>>,
    pub database: Option<PathBuf>,
    pub limits: Limits,
}

impl Config {
    pub fn serves_modern(&self) -> bool {
        self.revisions.last().is_some_and(|newest| newest.is_modern())
    }

    /// Oldest first.
    pub fn legacy_revisions(&self) -> impl DoubleEndedIterator<Item = Revision> {
        self.revisions.range(..Revision::FIRST_MODERN).copied()
    }

    pub fn serves_legacy(&self) -> bool {
        self.legacy_revisions().next().is_some()
    }

    /// The revision called `name`, if it is served.
    pub fn served(&self, name: &str) -> Option<Revision> {
        name.parse().ok().filter(|revision| self.revisions.contains(revision))
    }

    /// Newest first.
    pub fn version_names(&self) -> Vec<&'static str> {
        self.revisions.iter().rev().map(|revision| revision.as_str()).collect()
    }

    fn check(&self) -> Result<(), BuildError> {
        let short_secret = self.secret.as_ref().is_some_and(|secret| secret.len() < MIN_SECRET_BYTES);
        let faults = [
            (self.revisions.is_empty(), "at least one revision must be served"),
            (self.page_size == 0, "the page size must be at least 1"),
            (self.limits.prune_interval.is_zero(), "the pruning interval must not be zero"),
            (short_secret, "the secret must have at least 32 bytes"),
            (self.anonymous_resources && self.authorizer.is_none(), "anonymous resources need an authorizer"),
        ];
        match faults.into_iter().find(|(is_at_fault, _)| *is_at_fault) {
            Some((_, fault)) => Err(BuildError::Setting(fault)),
            None => Ok(check_server_info(&self.server_info)?),
        }
    }
}

/// Makes a [`Gateway`]. Nothing is checked before [`Builder::build`].
#[must_use]
pub struct Builder {
    config: Config,
    tools: Vec<Arc<Tool>>,
    resources: Vec<Arc<Resource>>,
    templates: Vec<Arc<Template>>,
    prompts: Vec<Arc<Prompt>>,
    providers: Vec<Box<dyn Provider>>,
}

impl Builder {
    pub(crate) fn new(name: &str, version: &str) -> Self {
        let config = Config {
            server_info: json!({"name": name, "version": version}),
            instructions: None,
            revisions: Revision::ALL.into(),
            sessions: true,
            page_size: 100,
            prefer_sse: false,
            cache_ttl: Duration::ZERO,
            origins: None,
            cors: false,
            authenticator: None,
            authorizer: None,
            anonymous_resources: false,
            rate_limit: None,
            audit_resources: false,
            task_scope: String::new(),
            task_rule: None,
            secret: None,
            database: None,
            limits: Limits::default(),
        };
        Self { config, tools: vec![], resources: vec![], templates: vec![], prompts: vec![], providers: vec![] }
    }

    fn set(mut self, change: impl FnOnce(&mut Config)) -> Self {
        change(&mut self.config);
        self
    }

    pub fn tool(mut self, tool: impl Into<Arc<Tool>>) -> Self {
        self.tools.push(tool.into());
        self
    }

    pub fn resource(mut self, resource: impl Into<Arc<Resource>>) -> Self {
        self.resources.push(resource.into());
        self
    }

    pub fn template(mut self, template: impl Into<Arc<Template>>) -> Self {
        self.templates.push(template.into());
        self
    }

    pub fn prompt(mut self, prompt: impl Into<Arc<Prompt>>) -> Self {
        self.prompts.push(prompt.into());
        self
    }

    pub fn provider(mut self, provider: impl Provider) -> Self {
        self.providers.push(Box::new(provider));
        self
    }

    /// The whole `serverInfo` object: `name` and `version`, and perhaps `title`, `description`, `websiteUrl`, `icons`.
    pub fn server_info(self, info: Value) -> Self {
        self.set(|config| config.server_info = info)
    }

    pub fn instructions(self, text: impl Into<String>) -> Self {
        self.set(|config| config.instructions = Some(text.into()))
    }

    /// Which revisions are served. By default, all.
    pub fn revisions(self, revisions: impl IntoIterator<Item = Revision>) -> Self {
        self.set(|config| config.revisions = revisions.into_iter().collect())
    }

    /// Whether legacy clients of Streamable HTTP get a session. Without one they get no logs, subscriptions or
    /// questions, and GET and DELETE are answered with 405.
    pub fn sessions(self, on: bool) -> Self {
        self.set(|config| config.sessions = on)
    }

    pub fn page_size(self, entries: usize) -> Self {
        self.set(|config| config.page_size = entries)
    }

    /// Whether a lone response is sent as an event stream even to a client whose `Accept` names JSON first.
    pub fn prefer_sse(self, on: bool) -> Self {
        self.set(|config| config.prefer_sse = on)
    }

    /// The `ttlMs` of discovery and lists. Reads are always stale at once, and every `cacheScope` is private.
    pub fn cache_ttl(self, ttl: Duration) -> Self {
        self.set(|config| config.cache_ttl = ttl)
    }

    /// Which `Origin` values are allowed. By default, those of loopback hosts.
    pub fn origins(self, is_allowed: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.set(|config| config.origins = Some(Box::new(is_allowed)))
    }

    /// Whether pages from the allowed origins may read responses.
    pub fn cors(self, on: bool) -> Self {
        self.set(|config| config.cors = on)
    }

    pub fn authenticator(self, authenticator: impl Authenticator) -> Self {
        self.set(|config| config.authenticator = Some(Box::new(authenticator)))
    }

    /// Decides every use and every list entry. A panic denies.
    pub fn authorizer(self, decide: impl Fn(&Access<'_>) -> Result<(), Denial> + Send + Sync + 'static) -> Self {
        self.set(|config| config.authorizer = Some(Box::new(decide)))
    }

    /// Lets the authorizer decide on resources for anonymous callers, who are otherwise challenged.
    pub fn anonymous_resources(self) -> Self {
        self.set(|config| config.anonymous_resources = true)
    }

    /// Limits each subject's tool calls. Anonymous callers share one allowance.
    pub fn rate_limit(self, calls_per_second: u32) -> Self {
        self.set(|config| config.rate_limit = Some(RateLimit::new(calls_per_second)))
    }

    /// Audits resource lists and reads, besides tools and tasks.
    pub fn audit_resources(self) -> Self {
        self.set(|config| config.audit_resources = true)
    }

    /// Keeps this gateway's tasks apart from those of others on the same database.
    pub fn task_scope(self, scope: impl Into<String>) -> Self {
        self.set(|config| config.task_scope = scope.into())
    }

    /// Decides whether a modern call that may become a task does. By default, and after a panic, it does.
    pub fn task_when(self, rule: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Self {
        self.set(|config| config.task_rule = Some(Box::new(rule)))
    }

    /// The key that seals request state. By default it is random, and kept in the database.
    pub fn secret(self, secret: impl Into<Vec<u8>>) -> Self {
        self.set(|config| config.secret = Some(secret.into()))
    }

    /// Keeps state in an SQLite file, which several processes may share, instead of in memory.
    pub fn database(self, path: impl Into<PathBuf>) -> Self {
        self.set(|config| config.database = Some(path.into()))
    }

    pub fn limits(self, limits: Limits) -> Self {
        self.set(|config| config.limits = limits)
    }

    pub fn build(self) -> Result<Gateway, BuildError> {
        self.config.check()?;
        let catalog = Catalog::new(self.providers);
        catalog.tools.replace(self.tools)?;
        catalog.resources.replace(self.resources)?;
        catalog.templates.replace(self.templates)?;
        catalog.prompts.replace(self.prompts)?;
        Ok(Gateway::new(self.config, catalog)?)
    }
}
