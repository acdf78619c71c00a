//! Legacy sessions: what `initialize` agreed on, and the requests in flight each way.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicI64, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use mcpassay_protocol::{
    Revision, json,
    jsonrpc::{self, RpcError},
};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use crate::{
    Error, Level, Limits, Result, StoreError,
    changes::{self, Interests},
    exchange::{Outgoing, Peer},
    gateway::lock,
    input::Capabilities,
    store::{self, Store},
};

/// Fixed when a session begins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// None when each request stands alone, because sessions are off.
    pub id: Option<String>,
    pub revision: Revision,
    pub subject: Option<String>,
    pub capabilities: Capabilities,
}

/// What the client has asked for since.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Preferences {
    pub log_level: Option<Level>,
    pub interests: Interests,
}

pub(crate) struct Session {
    pub terms: Terms,
    pub preferences: Mutex<Preferences>,
    pub in_flight: InFlight,
    pub ended: CancellationToken,
    /// Our requests that await the client's response, by id.
    awaited: Mutex<HashMap<String, oneshot::Sender<Result<Value, RpcError>>>>,
    serial: AtomicU64,
    last_seen: AtomicI64,
}

impl Session {
    pub fn new(terms: Terms, preferences: Preferences) -> Arc<Self> {
        Arc::new(Self {
            terms,
            preferences: Mutex::new(preferences),
            in_flight: InFlight::default(),
            ended: CancellationToken::new(),
            awaited: Mutex::default(),
            serial: AtomicU64::new(1),
            last_seen: AtomicI64::new(store::now()),
        })
    }

    pub fn log_level(&self) -> Option<Level> {
        lock(&self.preferences).log_level
    }

    /// A number that this session has not used for a request or a stream.
    pub fn next_serial(&self) -> u64 {
        self.serial.fetch_add(1, Relaxed)
    }

    /// Sends a request to the client and waits for its response.
    pub async fn request(&self, peer: &Peer, method: &str, params: Value) -> Result<Value> {
        let id = format!("server-{}", self.next_serial());
        let (sender, response) = oneshot::channel();
        {
            let mut awaited = lock(&self.awaited);
            awaited.retain(|_, waiter| !waiter.is_closed());
            awaited.insert(id.clone(), sender);
        }
        peer.send(jsonrpc::request(id.as_str(), method, params)).await;
        let response = tokio::select! {
            biased;
            response = tokio::time::timeout(peer.gateway.config().limits.input_ttl, response) => response,
            () = peer.input_ended() => return Err(Error::failed(format!("The client left without answering {method}"))),
        };
        let Ok(Ok(outcome)) = response else {
            peer.send(jsonrpc::notification("notifications/cancelled", json!({"requestId": id}))).await;
            return Err(Error::failed(format!("The client did not answer {method} in time")));
        };
        outcome.map_err(|error| Error::failed(format!("The client refused {method}: {error}")))
    }

    /// Takes a response from the client. One that nothing awaits is dropped.
    pub fn deliver(&self, id: &Value, outcome: Result<Value, RpcError>) {
        if let Some(waiter) = id.as_str().and_then(|id| lock(&self.awaited).remove(id)) {
            let _ = waiter.send(outcome);
        }
    }

    /// Sends the notifications that belong to no request, from this call until the session ends.
    pub fn notify(self: Arc<Self>, peer: &Peer) -> impl Future<Output = ()> + use<> {
        let (mut catalog, mut tasks) = (peer.gateway.catalog().changes(), peer.gateway.0.tasks.changes());
        // Not the peer itself, which would keep the gateway alive for as long as the session.
        let (outbox, ended) = (peer.outbox.clone(), self.ended.clone());
        let forward = async move {
            loop {
                let notices = tokio::select! {
                    change = changes::next(&mut catalog) => lock(&self.preferences).interests.notices(change),
                    task = changes::next(&mut tasks) => {
                        let own = task.filter(|task| task.session.is_some() && task.session == self.terms.id);
                        own.map(|task| ("notifications/tasks/status", task.summary())).into_iter().collect()
                    }
                };
                for (method, params) in notices {
                    let _ = outbox.send(Outgoing::Message(jsonrpc::notification(method, params))).await;
                }
            }
        };
        async move { ended.run_until_cancelled(forward).await.unwrap_or_default() }
    }
}

/// The client's requests that are being worked on, so that it can cancel them.
#[derive(Clone, Default)]
pub(crate) struct InFlight(Arc<Mutex<HashMap<String, CancellationToken>>>);

/// A request's place among those in flight, given up when dropped.
pub(crate) struct Flight {
    pub cancelled: CancellationToken,
    key: String,
    all: InFlight,
}

impl InFlight {
    /// The request is also cancelled when `scope` is.
    pub fn enter(&self, id: &Value, scope: &CancellationToken) -> Result<Flight> {
        let (key, cancelled) = (Self::key(id), scope.child_token());
        let mut all = lock(&self.0);
        if all.contains_key(&key) {
            return Err(Error::invalid_request("A request with this id is still in flight"));
        }
        all.insert(key.clone(), cancelled.clone());
        Ok(Flight { cancelled, key, all: self.clone() })
    }

    /// Takes any notification from the client. Only cancellation asks for anything.
    pub fn notified(&self, method: &str, params: &Value) {
        if method == "notifications/cancelled" {
            lock(&self.0).get(&Self::key(&params["requestId"])).inspect(|request| request.cancel());
        }
    }

    fn key(id: &Value) -> String {
        json::as_integer(id).map_or_else(|| id.to_string(), |integer| integer.to_string())
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        lock(&self.all.0).remove(&self.key);
    }
}

/// The sessions of Streamable HTTP. A database file keeps a copy, for restarts and for other processes.
pub(crate) struct Sessions {
    open: Mutex<HashMap<String, Arc<Session>>>,
    file: Option<Store>,
    capacity: usize,
    idle: Duration,
}

impl Sessions {
    pub fn new(store: Store, limits: &Limits) -> Self {
        let file = store.is_file.then_some(store);
        Self { open: Mutex::default(), file, capacity: limits.sessions, idle: limits.session_idle }
    }

    pub async fn begin(&self, id: &str, session: Arc<Session>) -> Result<(), StoreError> {
        self.write("INSERT INTO sessions VALUES (?1, ?2, ?3)", &session).await?;
        self.admit(id, session).await.map(drop)
    }

    /// Stores a change of preferences. The sessions of other transports have no row, so nothing is stored for them.
    pub async fn save(&self, session: &Session) -> Result<(), StoreError> {
        self.write("UPDATE sessions SET record = ?2, expires = ?3 WHERE id = ?1", session).await
    }

    async fn write(&self, statement: &'static str, session: &Session) -> Result<(), StoreError> {
        let Some(file) = &self.file else { return Ok(()) };
        let record = serde_json::to_string(&(&session.terms, &*lock(&session.preferences)))?;
        let (id, expires) = (session.terms.id.clone(), self.expiry(session));
        file.write(move |db| Ok(db.execute(statement, params![id, record, expires]).map(drop)?)).await
    }

    async fn admit(&self, id: &str, session: Arc<Session>) -> Result<Arc<Session>, StoreError> {
        let (session, evicted) = {
            let mut open = lock(&self.open);
            let idlest = (open.len() >= self.capacity)
                .then(|| open.iter().min_by_key(|(_, session)| session.last_seen.load(Relaxed)))
                .flatten()
                .map(|(id, _)| id.clone());
            let evicted = idlest.and_then(|id| open.remove_entry(&id));
            (open.entry(id.to_owned()).or_insert(session).clone(), evicted)
        };
        if let Some((id, evicted)) = evicted {
            evicted.ended.cancel();
            self.end(&id).await?;
        }
        Ok(session)
    }

    /// The session, which counts as seen now. Another subject's session is as good as unknown.
    pub async fn find(&self, id: &str, subject: Option<&str>) -> Result<Option<Arc<Session>>, StoreError> {
        let mut session = lock(&self.open).get(id).cloned();
        if let (None, Some(file)) = (&session, &self.file) {
            const SELECT: &str = "SELECT record FROM sessions WHERE id = ?1 AND expires >= ?2";
            let key = id.to_owned();
            let mut stored = file.run(move |db| store::records(db, SELECT, params![key, store::now()])).await?;
            if let Some((terms, preferences)) = stored.pop() {
                session = Some(self.admit(id, Session::new(terms, preferences)).await?);
            }
        }
        let session = session.filter(|session| session.terms.subject.as_deref() == subject);
        Ok(session.inspect(|session| session.last_seen.store(store::now(), Relaxed)))
    }

    pub async fn end(&self, id: &str) -> Result<(), StoreError> {
        if let Some(file) = &self.file {
            let id = id.to_owned();
            file.write(move |db| Ok(db.execute("DELETE FROM sessions WHERE id = ?1", [id])?)).await?;
        }
        lock(&self.open).remove(id).inspect(|session| session.ended.cancel());
        Ok(())
    }

    fn expiry(&self, session: &Session) -> i64 {
        session.last_seen.load(Relaxed) + store::millis(self.idle)
    }

    /// Ends idle sessions, and those that another process has ended.
    pub async fn prune(&self) -> Result<(), StoreError> {
        let now = store::now();
        let open: Vec<_> = lock(&self.open).iter().map(|(id, session)| (id.clone(), self.expiry(session))).collect();
        let (mut over, in_use): (Vec<_>, Vec<_>) = open.into_iter().partition(|(_, expires)| *expires < now);
        if let Some(file) = &self.file {
            over.extend(file.write(move |db| renew(db, in_use)).await?);
            file.prune("sessions", "expires", now).await?;
        }
        let mut open = lock(&self.open);
        over.iter().filter_map(|(id, _)| open.remove(id)).for_each(|session| session.ended.cancel());
        Ok(())
    }
}

impl Drop for Sessions {
    fn drop(&mut self) {
        lock(&self.open).values().for_each(|session| session.ended.cancel());
    }
}

/// Moves each session's stored expiry on, and returns those that are no longer stored.
fn renew(db: &rusqlite::Connection, sessions: Vec<(String, i64)>) -> Result<Vec<(String, i64)>, StoreError> {
    let mut update = db.prepare("UPDATE sessions SET expires = max(expires, ?2) WHERE id = ?1")?;
    let mut gone = Vec::new();
    for (id, expires) in sessions {
        if update.execute(params![id, expires])? == 0 {
            gone.push((id, expires));
        }
    }
    Ok(gone)
}
