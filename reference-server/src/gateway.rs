//! The gateway and the state that its transports share.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak},
    time::Duration,
};

use tokio_util::task::AbortOnDropHandle;

use crate::{
    Access, Builder, Denial, Error, Identity, Result, StoreError, audit,
    builder::Config,
    catalog::{Catalog, Kind},
    changes::Change,
    error::consult,
    input, seal,
    session::Sessions,
    store::Store,
    tasks::Tasks,
    transport::{Capacity, Connections, Streams},
};

/// An MCP server. Clones share everything.
#[derive(Clone)]
pub struct Gateway(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub config: Config,
    pub catalog: Catalog,
    pub store: Store,
    pub audit: audit::Log,
    pub key: seal::Key,
    pub sessions: Sessions,
    pub tasks: Tasks,
    pub capacity: Capacity,
    pub streams: Streams,
    pub connections: Connections,
    /// The caller, where nothing authenticates.
    pub local: Arc<Identity>,
    pruning: OnceLock<AbortOnDropHandle<()>>,
}

impl Gateway {
    /// A gateway with an empty catalog, which calls itself `name`.
    pub fn builder(name: &str, version: &str) -> Builder {
        Builder::new(name, version)
    }

    pub(crate) fn new(config: Config, catalog: Catalog) -> Result<Self, StoreError> {
        let (store, stored_secret) = Store::open(config.database.as_deref())?;
        let audit = audit::Log::new(store.clone());
        Ok(Self(Arc::new(Shared {
            key: seal::Key::new(config.secret.as_ref().unwrap_or(&stored_secret)),
            sessions: Sessions::new(store.clone(), &config.limits),
            tasks: Tasks::new(store.clone(), audit.clone()),
            capacity: Capacity::new(&config.limits),
            streams: Streams::default(),
            connections: Connections::default(),
            local: Arc::new(Identity::new("local")),
            pruning: OnceLock::new(),
            config,
            catalog,
            store,
            audit,
        })))
    }

    /// What is registered. It may be changed while the gateway serves, and subscribers are told.
    pub fn catalog(&self) -> &Catalog {
        &self.0.catalog
    }

    pub fn audit(&self) -> &audit::Log {
        &self.0.audit
    }

    /// Tells the subscribers of a resource that it has changed.
    pub fn resource_updated(&self, uri: &str) {
        self.0.catalog.announce(Change::Resource(uri.into()));
    }

    /// Removes idle sessions, expired tasks and claims, and old audit rows. A gateway that serves does so on a timer.
    pub async fn prune(&self) -> Result<(), StoreError> {
        self.0.sessions.prune().await?;
        self.0.tasks.prune().await?;
        input::prune(&self.0.store).await?;
        self.0.audit.prune(self.0.config.limits.audit_age).await
    }

    pub(crate) fn config(&self) -> &Config {
        &self.0.config
    }

    /// Starts the timer on first use, since building needs no runtime.
    pub(crate) fn keep_pruning(&self) {
        self.0.pruning.get_or_init(|| {
            let interval = self.config().limits.prune_interval;
            AbortOnDropHandle::new(tokio::spawn(prune_every(interval, Arc::downgrade(&self.0))))
        });
    }

    pub(crate) fn authorize(&self, access: &Access<'_>) -> Result<()> {
        let is_resource = matches!(access.kind, Kind::Resource | Kind::Template);
        if is_resource && access.identity.is_none() && !self.config().anonymous_resources {
            return Err(Denial::Unauthenticated.into());
        }
        let Some(decide) = &self.config().authorizer else { return Ok(()) };
        Ok(consult(|| decide(access)).ok_or_else(|| Error::crashed("the authorizer panicked"))??)
    }
}

impl fmt::Debug for Gateway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gateway").field("revisions", &self.config().revisions).finish_non_exhaustive()
    }
}

async fn prune_every(interval: Duration, gateway: Weak<Shared>) {
    loop {
        tokio::time::sleep(interval).await;
        let Some(shared) = gateway.upgrade() else { return };
        // What a failed pass leaves is taken by the next.
        let _ = Gateway(shared).prune().await;
    }
}

/// No lock here is held across the host's code, so a poisoned one still guards whole values.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
