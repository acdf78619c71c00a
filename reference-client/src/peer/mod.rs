//! JSON-RPC over one transport: ids, timeouts and cancellation here, and what arrives in [`incoming`].

mod incoming;

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use http::HeaderMap;
use mcpassay_protocol::{
    Revision,
    headers::{self, Binding},
    jsonrpc, meta,
};
use serde_json::{Value, json};
use tokio::{
    sync::{Semaphore, broadcast, oneshot},
    task::{JoinError, JoinHandle},
};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use crate::{
    CallOptions, Error, Options,
    cache::Cache,
    error::within,
    limits, lock,
    transport::{self, Messages, Reply, Transport},
};

pub struct Peer {
    pub transport: Transport,
    pub options: Options,
    pub cache: Cache,
    /// The notifications that a subscription may want.
    pub changes: broadcast::Sender<Arc<Value>>,
    /// Set once the server is known to be modern.
    pub modern: OnceLock<Revision>,
    next_id: AtomicU64,
    waiting: Mutex<HashMap<u64, oneshot::Sender<Value>>>,
    /// The server's requests that are being answered, by id as JSON text.
    answering: Mutex<HashMap<String, CancellationToken>>,
    answer_slots: Arc<Semaphore>,
    notices: TaskTracker,
    /// Ends every call and background task.
    closed: CancellationToken,
    loss: OnceLock<Error>,
}

/// Owns a [`Peer`], whose background tasks would otherwise keep it alive.
pub struct Connection {
    pub peer: Arc<Peer>,
    _close_on_drop: DropGuard,
}

impl Connection {
    /// `shared` is the stream on which a transport delivers everything, if it has one.
    pub fn new(transport: Transport, shared: Option<Messages>, options: Options) -> Self {
        let peer = Arc::new(Peer {
            transport,
            options,
            cache: Cache::default(),
            changes: broadcast::Sender::new(limits::UNREAD_NOTIFICATIONS),
            modern: OnceLock::new(),
            next_id: AtomicU64::new(1),
            waiting: Mutex::default(),
            answering: Mutex::default(),
            answer_slots: Arc::new(Semaphore::new(limits::SERVER_REQUESTS)),
            notices: TaskTracker::new(),
            closed: CancellationToken::new(),
            loss: OnceLock::new(),
        });
        if let Some(messages) = shared {
            peer.spawn(|peer| async move {
                let cause = peer.read(messages, None).await.err().unwrap_or(Error::Closed);
                peer.loss.get_or_init(|| cause);
                peer.closed.cancel();
            });
        }
        Self { _close_on_drop: peer.closed.clone().drop_guard(), peer }
    }
}

/// A request that is ready to be sent.
pub struct Request {
    pub id: u64,
    message: Value,
    headers: HeaderMap,
}

impl Peer {
    /// Gives a request its id, and for a `modern` revision its `_meta` and mirrored headers.
    /// `params` is an object, and `bindings` are those of the tool that it calls.
    pub fn prepare(
        &self,
        modern: Option<Revision>,
        (method, mut params): (&str, Value),
        bindings: &[Binding],
        call: &CallOptions,
    ) -> Result<Request, Error> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        if let Some(revision) = modern {
            params["_meta"] = self.modern_meta(revision);
        }
        if call.progress {
            params["_meta"][meta::PROGRESS_TOKEN] = id.into();
        }
        let message = jsonrpc::request(id, method, params);
        let mirrors = modern.is_some() && self.transport.streamable().is_some();
        let mirrored = if mirrors { headers::mirror(&message, bindings) } else { Vec::new() };
        let mut chosen = self.options.headers.clone();
        chosen.extend(call.headers.clone());
        Ok(Request { id, message, headers: transport::request_headers(chosen, &mirrored, &*self.options.host)? })
    }

    fn modern_meta(&self, revision: Revision) -> Value {
        let mut capabilities = self.options.host.capabilities();
        capabilities["extensions"][meta::TASKS_EXTENSION] = json!({});
        let mut fields = json!({
            meta::PROTOCOL_VERSION: revision,
            meta::CLIENT_INFO: self.options.info,
            meta::CLIENT_CAPABILITIES: capabilities,
        });
        if let Some(level) = &self.options.log_level {
            fields[meta::LOG_LEVEL] = json!(level);
        }
        fields
    }

    /// Sends a request in the connection's era and waits for its result, for a limited time.
    pub async fn request(
        self: &Arc<Self>,
        request: (&str, Value),
        bindings: &[Binding],
        call: &CallOptions,
    ) -> Result<Value, Error> {
        let request = self.prepare(self.modern.get().copied(), request, bindings, call)?;
        within(call.timeout.unwrap_or(self.options.request_timeout), self.exchange(request)).await
    }

    /// Sends a request and waits for its result. Dropping the future cancels the request.
    pub async fn exchange(self: &Arc<Self>, request: Request) -> Result<Value, Error> {
        let (sender, mut answer) = oneshot::channel();
        lock(&self.waiting).insert(request.id, sender);
        let mut in_flight = InFlight { peer: self, id: request.id, needs_notice: self.needs_notice(&request.message) };
        let response = tokio::select! {
            biased;
            Ok(response) = &mut answer => Ok(response),
            cause = self.lost() => Err(cause),
            Err(error) = self.deliver(request) => answer.try_recv().map_err(|_| error),
        };
        in_flight.needs_notice = false;
        let mut response = response?;
        match (response["result"].take(), &response["error"]) {
            (result @ Value::Object(_), Value::Null) => Ok(result),
            (_, Value::Null) => Err(Error::invalid("`result` is not an object")),
            (_, error) => Err(Error::from_member(error)),
        }
    }

    /// Sends a request and reads what comes straight back. Once that is read, no answer is to come.
    async fn deliver(self: &Arc<Self>, request: Request) -> Result<(), Error> {
        match self.transport.send(&request.message, request.headers).await? {
            Reply::Shared => Ok(()),
            Reply::Json(body) => {
                self.receive(body, Some(request.id)).await;
                Err(Error::invalid("the body is not the response to the request"))
            }
            Reply::Stream(messages) => self.read(messages, Some(request.id)).await.and(Err(Error::StreamEnded)),
        }
    }

    /// Whether giving up on `request` takes `notifications/cancelled`.
    fn needs_notice(&self, request: &Value) -> bool {
        let is_opening = matches!(jsonrpc::method(request), Some("initialize" | "server/discover"));
        let is_legacy_task = request["params"].get("task").is_some();
        let closing_the_stream_says_it = self.modern.get().is_some() && self.transport.streamable().is_some();
        !(is_opening || is_legacy_task || closing_the_stream_says_it)
    }

    /// Sends a notification or a response.
    pub async fn tell(&self, message: &Value) -> Result<(), Error> {
        let headers = transport::request_headers(self.options.headers.clone(), &[], &*self.options.host)?;
        within(self.options.request_timeout, self.transport.send(message, headers)).await.map(drop)
    }

    /// Runs `work` in the background until the connection closes.
    pub fn spawn<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F) -> JoinHandle<Option<F::Output>>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(work(self.clone())))
    }

    /// Runs a parting word in the background, briefly. Whether it succeeds changes nothing for the client.
    pub fn notice<F>(self: &Arc<Self>, work: impl FnOnce(Arc<Self>) -> F)
    where
        F: Future<Output: Send> + Send + 'static,
    {
        // This is called from `drop`, which can also run while the runtime shuts down.
        if let Ok(runtime) = tokio::runtime::Handle::try_current()
            && !self.closed.is_cancelled()
        {
            self.notices.spawn_on(tokio::time::timeout(limits::NOTICE_TIME, work(self.clone())), &runtime);
        }
    }

    /// Resolves, with the cause, when the connection has ended.
    pub async fn lost(&self) -> Error {
        self.closed.cancelled().await;
        self.loss.get().cloned().unwrap_or(Error::Closed)
    }

    pub async fn close(&self) {
        self.notices.close();
        self.notices.wait().await;
        self.closed.cancel();
        let _ = tokio::time::timeout(limits::CLOSE_TIME, self.transport.close()).await;
    }
}

/// The outcome of what [`Peer::spawn`] started.
pub async fn finished<T>(work: impl Future<Output = Result<Option<Result<T, Error>>, JoinError>>) -> Result<T, Error> {
    work.await.ok().flatten().unwrap_or(Err(Error::Closed))
}

/// Forgets a request when its caller does, so that a late answer is ignored.
struct InFlight<'a> {
    peer: &'a Arc<Peer>,
    id: u64,
    needs_notice: bool,
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        let is_unanswered = lock(&self.peer.waiting).remove(&self.id).is_some();
        if is_unanswered && self.needs_notice {
            let notice = jsonrpc::notification("notifications/cancelled", json!({"requestId": self.id}));
            self.peer.notice(|peer| async move { peer.tell(&notice).await });
        }
    }
}
