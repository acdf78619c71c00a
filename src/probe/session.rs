//! One connection to a server at one revision: a legacy session, a stdio process, or a run of modern requests.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, Weak,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use http::{HeaderValue, Method};
use mcpassay_protocol::{
    Revision,
    jsonrpc::{self, Kind},
    meta,
};
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Draft, Live, Probe, Responder, channel::Channel, handshake::client_info, responder};
use crate::{
    results::Transport,
    transcript::{Conversation, Exchange, Frame},
    verdict::{Outcome, blocked, skip},
};

/// Ids below this are left to cases that need particular ones.
const FIRST_ID: u64 = 1000;
/// Exchanges kept while it is not yet known whether the server speaks the session's revision.
const MAX_HELD: usize = 64;
/// A server's requests that are being answered at one time. More are left unanswered.
const MAX_ANSWERING: usize = 64;

/// The exchanges of one case, in the order in which they ended.
#[derive(Clone, Debug)]
pub struct History {
    case: &'static str,
    exchanges: Arc<Mutex<Vec<Arc<Exchange>>>>,
}

impl History {
    pub fn of(case: &'static str) -> Self {
        Self { case, exchanges: Arc::default() }
    }

    pub fn take(&self) -> Vec<Arc<Exchange>> {
        std::mem::take(&mut lock(&self.exchanges))
    }
}

/// Cheap to clone. When the last clone goes, so does a stdio server's process.
#[derive(Clone)]
pub struct Session {
    pub(super) state: Arc<State>,
    history: Option<History>,
}

pub(super) struct State {
    pub probe: Arc<Probe>,
    pub transport: Transport,
    pub conversation: Conversation,
    pub capabilities: Value,
    /// Set on stdio and HTTP+SSE.
    pub channel: OnceLock<Channel>,
    pub session_id: OnceLock<HeaderValue>,
    /// The server has left an SSE stream open after its response, so the end of the next is not waited for.
    pub lingers: AtomicBool,
    pub listens: AtomicBool,
    pub closing: CancellationToken,
    pub background: TaskTracker,
    responder: Mutex<Responder>,
    held: Mutex<Option<Vec<Arc<Exchange>>>>,
    inbox: broadcast::Sender<Arc<Value>>,
}

impl Drop for State {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

/// Lets a background task use a session without keeping it alive.
#[derive(Clone)]
pub(super) struct WeakSession(Weak<State>);

impl WeakSession {
    pub fn upgrade(&self) -> Option<Session> {
        Some(Session { state: self.0.upgrade()?, history: None })
    }
}

impl Session {
    /// Starts the process or opens the stream, if the transport has one, and sends nothing.
    /// `capabilities` are what this client declares.
    pub async fn connect(
        probe: &Arc<Probe>,
        transport: Transport,
        conversation: Conversation,
        capabilities: Value,
    ) -> Outcome<Self> {
        Self::unconnected(probe, transport, conversation, capabilities).with_channel().await
    }

    /// Like [`Self::connect`], but nothing is judged until [`Self::confirm`]: the server may not speak this revision.
    pub async fn tentative(probe: &Arc<Probe>, transport: Transport, conversation: Conversation) -> Outcome<Self> {
        let capabilities = super::full_capabilities(conversation.revision());
        let session = Self::unconnected(probe, transport, conversation, capabilities);
        *lock(&session.state.held) = Some(Vec::new());
        session.with_channel().await
    }

    fn unconnected(probe: &Arc<Probe>, transport: Transport, conversation: Conversation, capabilities: Value) -> Self {
        let state = State {
            probe: probe.clone(),
            transport,
            conversation,
            responder: Mutex::new(responder::cooperative(capabilities.clone())),
            capabilities,
            channel: OnceLock::new(),
            session_id: OnceLock::new(),
            lingers: AtomicBool::new(false),
            listens: AtomicBool::new(false),
            closing: CancellationToken::new(),
            background: TaskTracker::new(),
            held: Mutex::default(),
            inbox: broadcast::Sender::new(256),
        };
        Self { state: Arc::new(state), history: None }
    }

    async fn with_channel(self) -> Outcome<Self> {
        if self.transport() != Transport::Http {
            Channel::attach(&self).await?;
        }
        Ok(self)
    }

    /// Judges what a tentative session has held back, and all that follows.
    pub fn confirm(&self) {
        let held = lock(&self.state.held).take();
        for exchange in held.into_iter().flatten() {
            (self.probe().observer)(&exchange, self.conversation());
        }
    }

    /// What a tentative session has seen.
    pub fn held(&self) -> Vec<Arc<Exchange>> {
        lock(&self.state.held).clone().unwrap_or_default()
    }

    /// The same session, noting the exchanges made through this handle.
    pub fn recording(&self, history: &History) -> Self {
        Self { state: self.state.clone(), history: Some(history.clone()) }
    }

    /// The same session, for exchanges that are no part of any case.
    pub(super) fn aside(&self) -> Self {
        Self { state: self.state.clone(), history: None }
    }

    pub fn probe(&self) -> &Arc<Probe> {
        &self.state.probe
    }

    pub fn revision(&self) -> Revision {
        self.state.conversation.revision()
    }

    pub fn transport(&self) -> Transport {
        self.state.transport
    }

    pub fn conversation(&self) -> &Conversation {
        &self.state.conversation
    }

    pub fn session_id(&self) -> Option<&HeaderValue> {
        self.state.session_id.get()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }

    /// Every request and notification that the server sends from now on, on any stream.
    pub fn inbox(&self) -> broadcast::Receiver<Arc<Value>> {
        self.state.inbox.subscribe()
    }

    pub fn set_responder(&self, responder: Responder) {
        *lock(&self.state.responder) = responder;
    }

    /// An id that no request of this process has had.
    pub fn next_id(&self) -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(FIRST_ID);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    /// A correct request for this revision.
    pub fn request(&self, method: &str, params: Value) -> Draft {
        let draft = Draft::of(jsonrpc::request(self.next_id(), method, params));
        if !self.revision().is_modern() {
            return draft;
        }
        draft.default_meta([
            (meta::PROTOCOL_VERSION, self.revision().as_str().into()),
            (meta::CLIENT_INFO, client_info()),
            (meta::CLIENT_CAPABILITIES, self.state.capabilities.clone()),
        ])
    }

    pub fn notification(&self, method: &str, params: Value) -> Draft {
        Draft::of(jsonrpc::notification(method, params))
    }

    /// The cheapest request that every server must answer.
    pub fn heartbeat(&self) -> Draft {
        self.request(if self.revision().is_modern() { "server/discover" } else { "ping" }, json!({}))
    }

    /// Sends a correct request, and waits for the answer.
    pub async fn call(&self, method: &str, params: Value) -> Outcome<Arc<Exchange>> {
        self.send(self.request(method, params)).await
    }

    /// Sends `draft`, and waits for the answer, for proof of silence, or for the timeout.
    /// An error means that nothing was decided: the draft may not be sent, or the server stayed busy.
    pub async fn send(&self, draft: Draft) -> Outcome<Arc<Exchange>> {
        Ok(self.open(draft).await?.finish().await)
    }

    /// Like [`Self::send`], but does not wait for the end of a stream that a GET has opened.
    pub async fn send_briefly(&self, draft: Draft) -> Outcome<Arc<Exchange>> {
        let live = self.open(draft).await?;
        let is_open_stream = live.exchange().sent.is_none() && live.exchange().status() == Some(200);
        Ok(if is_open_stream { live.close() } else { live.finish().await })
    }

    /// Sends `draft`, and leaves the reading to the caller. Over HTTP it waits for the response's head.
    pub async fn open(&self, mut draft: Draft) -> Outcome<Live> {
        let headers = self.headers(&draft, draft.raw.is_some() || !draft.message.is_null())?;
        let sent = match (&draft.raw, draft.message.take()) {
            (Some(raw), _) => Some(Frame::parse(raw.clone())),
            (None, Value::Null) => None,
            (None, message) => Some(Frame::of(message)),
        };
        if let Some(tool) =
            sent.as_ref().and_then(|sent| self.probe().policy.forbidden_in(sent, draft.raw.is_some(), &headers))
        {
            return blocked(format!("tool `{tool}` is not marked read-only; --allow-tool would let it be called"));
        }
        sent.iter().flat_map(Frame::messages).for_each(|message| self.conversation().anticipate(message));
        let is_post = draft.verb.as_ref().is_none_or(|verb| verb == Method::POST);
        match (self.state.channel.get(), sent) {
            (Some(channel), Some(sent)) if is_post => channel.open(self, &draft, sent, headers).await,
            (Some(_), _) if self.transport() == Transport::Stdio => skip("it needs HTTP"),
            (_, sent) => self.open_http(&draft, sent, headers).await,
        }
    }

    pub(super) fn timeout_of(&self, draft: &Draft) -> Duration {
        draft.timeout.unwrap_or(self.probe().timeouts.answer)
    }

    pub(super) fn downgrade(&self) -> WeakSession {
        WeakSession(Arc::downgrade(&self.state))
    }

    /// Takes in a finished exchange, and hands it to the rules.
    pub(super) fn record(&self, exchange: Exchange) -> Arc<Exchange> {
        let exchange = Arc::new(Exchange { case: self.history.as_ref().map(|history| history.case), ..exchange });
        self.conversation().learn(&exchange);
        self.probe().policy.learn(&exchange, self.revision());
        if let Some(history) = &self.history {
            lock(&history.exchanges).push(exchange.clone());
        }
        if let Some(held) = lock(&self.state.held).as_mut() {
            if held.len() < MAX_HELD || exchange.sent.is_some() {
                held.push(exchange.clone());
            }
            return exchange;
        }
        (self.probe().observer)(&exchange, self.conversation());
        exchange
    }

    /// Passes on the server's own requests and notifications, and answers the requests where the revision has them.
    pub(super) fn receive(&self, frame: &Frame) {
        for message in frame.messages() {
            let kind = jsonrpc::kind(message);
            if matches!(kind, Kind::Request | Kind::Notification) && self.state.inbox.receiver_count() > 0 {
                let _ = self.state.inbox.send(Arc::new(message.clone()));
            }
            if kind == Kind::Request && !self.revision().is_modern() && self.state.background.len() < MAX_ANSWERING {
                let responder = lock(&self.state.responder).clone();
                if let Some(response) = responder(message) {
                    self.send_in_background(Draft::of(response));
                }
            }
        }
    }

    fn send_in_background(&self, draft: Draft) {
        let session = self.aside();
        let telling = async move { session.tell(draft).await };
        self.state.background.spawn(self.state.closing.clone().run_until_cancelled_owned(telling));
    }

    /// Sends a notification or a response without proving the silence that should follow.
    pub fn tell(&self, draft: Draft) -> futures_util::future::BoxFuture<'_, Outcome<Arc<Exchange>>> {
        Box::pin(async move {
            let live = self.open(draft).await?;
            Ok(if self.transport() == Transport::Http { live.finish().await } else { live.close() })
        })
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder of a session's lock panics")
}
