//! A connected client, and the retries that every request gets.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use mcpassay_protocol::headers::Binding;
use serde_json::{Value, json};
use tokio::sync::{RwLock, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{
    Agreement, CallOptions, Error, Options, Server, lock, negotiation,
    peer::{Connection, Peer, finished},
    subscription::Subscribers,
    tools::Catalog,
};

/// How long connecting waits for the GET stream, whose headers some servers hold back until its first event.
const LISTEN_HEAD_START: Duration = Duration::from_millis(250);

/// Clones share one connection, which ends with [`close`](Self::close) or with the last of them.
/// Results are the server's JSON as it came.
#[derive(Clone)]
pub struct Client {
    shared: Arc<Shared>,
    pub(crate) call: CallOptions,
}

struct Shared {
    connection: Connection,
    agreement: Mutex<Arc<Agreement>>,
    /// Cancelled when its session is replaced, and locked while that happens.
    session: RwLock<CancellationToken>,
    tools: Catalog,
    subscribers: Subscribers,
}

impl Client {
    pub async fn connect(server: Server, options: Options) -> Result<Self, Error> {
        let (connection, agreement) = negotiation::connect(&server, &options).await?;
        let session = RwLock::new(listen_in_session(&connection.peer).await);
        let (agreement, tools, subscribers) =
            (Mutex::new(agreement.into()), Catalog::default(), Subscribers::default());
        let shared = Shared { connection, agreement, session, tools, subscribers };
        Ok(Self { shared: shared.into(), call: CallOptions::default() })
    }

    pub fn agreement(&self) -> Arc<Agreement> {
        lock(&self.shared.agreement).clone()
    }

    /// The same connection, with other options for the calls made through the returned value.
    pub fn with(&self, call: CallOptions) -> Self {
        Self { shared: self.shared.clone(), call }
    }

    pub async fn read_resource(&self, uri: &str) -> Result<Value, Error> {
        self.cached("resources/read", json!({"uri": uri})).await
    }

    /// `arguments` is an object of strings.
    pub async fn get_prompt(&self, name: &str, arguments: Value) -> Result<Value, Error> {
        Ok(self.run_rounds("prompts/get", json!({"name": name, "arguments": arguments})).await?.result)
    }

    /// Suggestions for an `argument` of the prompt or template that `reference` names, given what is `typed` so far.
    pub async fn complete(&self, reference: Value, argument: &str, typed: &str) -> Result<Value, Error> {
        let params = json!({"ref": reference, "argument": {"name": argument, "value": typed}});
        self.send_for_result("completion/complete", &params).await
    }

    /// Sends pending cancellations, then ends the session or the server's input. Calls under way fail.
    pub async fn close(self) {
        self.peer().close().await;
    }

    pub(crate) fn peer(&self) -> &Arc<Peer> {
        &self.shared.connection.peer
    }

    pub(crate) fn tools(&self) -> &Catalog {
        &self.shared.tools
    }

    pub(crate) fn subscribers(&self) -> &Subscribers {
        &self.shared.subscribers
    }

    pub(crate) fn is_modern(&self) -> bool {
        self.peer().modern.get().is_some()
    }

    /// Waits out a handshake that is under way. The token is cancelled when another session replaces this one.
    pub(crate) async fn session(&self) -> CancellationToken {
        self.shared.session.read().await.clone()
    }

    /// A request whose result may come from the cache, and may go into it.
    pub(crate) async fn cached(&self, method: &str, params: Value) -> Result<Value, Error> {
        let cache = &self.peer().cache;
        let is_cacheable = self.is_modern() && self.call.headers.is_empty();
        let epoch = match is_cacheable.then(|| cache.get(method, &params)) {
            Some(Ok(fresh)) => return Ok(fresh),
            missing => missing.and_then(Result::err),
        };
        let outcome = self.run_rounds(method, params.clone()).await?;
        if let Some(epoch) = epoch.filter(|_| !outcome.took_input) {
            cache.put(epoch, method, &params, &outcome.result);
        }
        Ok(outcome.result)
    }

    /// One request, sent a second time under a new id if its session or its modern stream is lost.
    pub(crate) async fn send(&self, method: &str, params: &Value, bindings: &[Binding]) -> Result<Value, Error> {
        let attempt = || async {
            self.session().await;
            self.peer().request((method, params.clone()), bindings, &self.call).await
        };
        match attempt().await {
            Err(Error::SessionLost) => {
                // In the background, so that cancelling this call cannot leave half a handshake.
                let client = self.clone();
                finished(self.peer().spawn(|_| async move { client.renew_session().await })).await?;
            }
            Err(Error::StreamEnded) if self.is_modern() => {}
            outcome => return outcome,
        }
        attempt().await
    }

    /// Sends a request from where nobody can wait for it.
    pub(crate) fn send_in_parting(&self, method: &'static str, params: Value) {
        let client = self.clone();
        self.peer().notice(|peer| async move { peer.request((method, params), &[], &client.call).await });
    }

    /// Calls that lose the same session together get one new one.
    async fn renew_session(&self) -> Result<(), Error> {
        let mut session = self.shared.session.write().await;
        if self.peer().transport.streamable().is_some_and(|http| http.has_lost_session()) {
            session.cancel();
            let agreement = negotiation::handshake(self.peer(), self.agreement().revision).await?;
            *lock(&self.shared.agreement) = agreement.into();
            *session = listen_in_session(self.peer()).await;
        }
        Ok(())
    }
}

/// Opens the GET stream of a legacy HTTP session, and reads it until the returned token is cancelled.
async fn listen_in_session(peer: &Arc<Peer>) -> CancellationToken {
    let session = CancellationToken::new();
    if let Some(http) = peer.transport.streamable().filter(|_| peer.modern.get().is_none()).cloned() {
        let (opening, opened) = oneshot::channel::<()>();
        peer.spawn(|peer| {
            session.clone().run_until_cancelled_owned(async move {
                // A server need not offer this stream.
                let Ok(messages) = http.listen().await else { return };
                drop(opening);
                if let Err(error) = peer.read(messages, None).await {
                    peer.options.host.warn(&format!("the GET stream has ended: {error}"));
                }
            })
        });
        let _ = tokio::time::timeout(LISTEN_HEAD_START, opened).await;
    }
    session
}
