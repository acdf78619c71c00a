//! The server's side of a call that it holds open: notifications and requests of its own, and the client's answers.

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, future::join_all, stream};
use http::StatusCode;
use mcpassay_protocol::{
    Revision,
    http::{Body, EVENT_STREAM, response},
    jsonrpc,
    sse::Event,
};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::{Guest, lock, stage::Aside};
use crate::faults::{Call, Reply};

const FENCE_PINGS: usize = 3;

#[derive(Clone)]
pub struct Voice {
    /// The call whose stream this is.
    pub call: Arc<Call>,
    guest: Guest,
    questions: Questions,
    events: mpsc::UnboundedSender<Bytes>,
}

/// The server's requests that wait for an answer.
#[derive(Clone)]
pub(super) struct Questions {
    waiting: Arc<Mutex<Vec<Waiter>>>,
    fences: Arc<AtomicUsize>,
    patience: Duration,
}

type Waiter = (Value, oneshot::Sender<Value>);

impl Voice {
    /// A stream on which the asides are spoken, and then `last`.
    pub(super) fn stream(call: &Call, guest: Guest, questions: Questions, asides: Vec<Aside>, last: Value) -> Reply {
        let (events, mut queued) = mpsc::unbounded_channel();
        let voice = Self { call: Arc::new(call.clone()), guest, questions, events };
        let speaking = stream::once(async move {
            join_all(asides.iter().map(|aside| aside(voice.clone()))).await;
            voice.say(last.to_string());
            None
        });
        let spoken = stream::poll_fn(move |context| queued.poll_recv(context)).map(Some);
        let chunks = stream::select(spoken, speaking).filter_map(async |chunk| chunk.map(Ok));
        Reply::Http(response(StatusCode::OK, EVENT_STREAM, Body::stream(chunks)))
    }

    pub fn revision(&self) -> Revision {
        self.guest.revision()
    }

    pub fn client_declares(&self, pointer: &str) -> bool {
        self.guest.declares(&self.call, pointer)
    }

    /// Sends text in the place of a message.
    pub fn say(&self, text: impl Into<Bytes>) {
        // The client is free to hang up.
        let _ = self.events.send(Event::message(text).encode());
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.say(jsonrpc::notification(method, params).to_string());
    }

    /// Sends a request now. The future gives the client's response, or none if it takes too long.
    pub fn ask<I: Into<Value>>(
        &self,
        id: I,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Option<Value>> + use<I> {
        let id = id.into();
        let answer = self.expect(id.clone());
        self.say(jsonrpc::request(id, method, params).to_string());
        answer
    }

    /// The response with this id, for a request that is yet to be said.
    pub fn expect(&self, id: Value) -> impl Future<Output = Option<Value>> + use<> {
        let (sender, answer) = oneshot::channel();
        lock(&self.questions.waiting).push((id, sender));
        let patience = self.questions.patience;
        async move { tokio::time::timeout(patience, answer).await.ok()?.ok() }
    }

    /// Waits for an `answer` that needs no user. Once the client has answered later pings, it gets only a moment more.
    pub async fn fenced(&self, answer: impl Future) {
        let fence = async {
            for _ in 0..FENCE_PINGS {
                let number = self.questions.fences.fetch_add(1, Ordering::Relaxed);
                self.ask(format!("fence-{number}"), "ping", Value::Null).await?;
            }
            tokio::time::sleep(self.questions.patience / 10).await;
            Some(())
        };
        let delayed = async {
            tokio::time::sleep(self.questions.patience / 50).await;
            fence.await
        };
        tokio::select! {
            _ = answer => {}
            _ = delayed => {}
        }
    }
}

impl Questions {
    pub fn new(patience: Duration) -> Self {
        Self { waiting: Arc::default(), fences: Arc::default(), patience }
    }

    /// An id of the wrong type is a rule's finding, and no reason to keep waiting.
    pub fn deliver(&self, response: &Value) {
        let text = |id: &Value| id.as_str().map_or_else(|| id.to_string(), str::to_owned);
        let mut waiting = lock(&self.waiting);
        let exact = waiting.iter().position(|(id, _)| jsonrpc::same_id(id, &response["id"]));
        if let Some(index) = exact.or_else(|| waiting.iter().position(|(id, _)| text(id) == text(&response["id"]))) {
            let _ = waiting.swap_remove(index).1.send(response.clone());
        }
    }
}
