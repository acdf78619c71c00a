//! A layer is a few hooks that edit what goes into a peer and what comes out.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::response::Parts;
use mcpassay_protocol::{http::Handler, sse::Event};
use mcpassay_reference_server::Builder;
use serde_json::Value;

use super::{Call, Reply};
use crate::probe::{remove_at, set_at};

type Hooks<F> = Vec<Arc<F>>;
type Serving = BoxFuture<'static, ()>;
type Instead = dyn Fn(&Call) -> Option<Reply> + Send + Sync;
type Replace<T> = dyn Fn(&Call, T) -> Vec<T> + Send + Sync;
type EditHead = dyn Fn(&Call, &mut Parts, &Value) + Send + Sync;
type Wrap<T> = dyn Fn(T) -> T + Send + Sync;

/// Hooks run in the order of the fields below, and each kind in the order in which it was added.
/// A hook that must remember something captures an `Arc<Mutex<_>>`: each use of a fault builds a new layer.
#[derive(Clone, Default)]
pub struct Layer {
    is_protected: bool,
    pub(super) gateway: Hooks<Wrap<Builder>>,
    pub(super) socket: Hooks<Wrap<Bytes>>,
    pub(super) request: Hooks<dyn Fn(&mut Call) + Send + Sync>,
    pub(super) instead: Hooks<Instead>,
    pub(super) head: Hooks<EditHead>,
    pub(super) messages: Hooks<Replace<Value>>,
    pub(super) events: Hooks<Replace<Event>>,
    pub(super) bytes: Hooks<Replace<Bytes>>,
    pub(super) around_http: Hooks<Wrap<Handler>>,
    pub(super) around_stdio: Hooks<Wrap<Serving>>,
}

impl Layer {
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the reference gateway behind OAuth, over HTTP. The hooks then see its authorization server's traffic too.
    pub fn protected() -> Self {
        Self { is_protected: true, ..Self::default() }
    }

    pub fn is_protected(&self) -> bool {
        self.is_protected
    }

    /// Configures the reference gateway, or adds to its catalog.
    pub fn gateway(mut self, configure: impl Fn(Builder) -> Builder + Send + Sync + 'static) -> Self {
        self.gateway.push(Arc::new(configure));
        self
    }

    /// Edits each read from a TCP connection or from stdin, before it is parsed.
    pub fn socket(mut self, edit: impl Fn(Bytes) -> Bytes + Send + Sync + 'static) -> Self {
        self.socket.push(Arc::new(edit));
        self
    }

    /// Edits a request on its way in. Repairing a bad one makes the peer accept what it should refuse.
    pub fn request(mut self, edit: impl Fn(&mut Call) + Send + Sync + 'static) -> Self {
        self.request.push(Arc::new(edit));
        self
    }

    /// Answers in the peer's place.
    pub fn instead(mut self, answer: impl Fn(&Call) -> Option<Reply> + Send + Sync + 'static) -> Self {
        self.instead.push(Arc::new(answer));
        self
    }

    /// Edits an HTTP response's status and headers. The value is its JSON body, or null for a stream.
    pub fn head(mut self, edit: impl Fn(&Call, &mut Parts, &Value) + Send + Sync + 'static) -> Self {
        self.head.push(Arc::new(edit));
        self
    }

    /// Replaces each outgoing JSON message by any number. A JSON response that becomes several turns into a stream.
    pub fn messages(mut self, replace: impl Fn(&Call, Value) -> Vec<Value> + Send + Sync + 'static) -> Self {
        self.messages.push(Arc::new(replace));
        self
    }

    /// Replaces each outgoing SSE event by any number.
    pub fn events(mut self, replace: impl Fn(&Call, Event) -> Vec<Event> + Send + Sync + 'static) -> Self {
        self.events.push(Arc::new(replace));
        self
    }

    /// Replaces each outgoing body, encoded event or line, with its line feed, by any number of chunks.
    pub fn bytes(mut self, replace: impl Fn(&Call, Bytes) -> Vec<Bytes> + Send + Sync + 'static) -> Self {
        self.bytes.push(Arc::new(replace));
        self
    }

    /// Wraps the whole HTTP peer, for what takes time or several requests.
    pub fn around_http(mut self, wrap: impl Fn(Handler) -> Handler + Send + Sync + 'static) -> Self {
        self.around_http.push(Arc::new(wrap));
        self
    }

    /// Wraps the life of a stdio peer.
    pub fn around_stdio(mut self, wrap: impl Fn(Serving) -> Serving + Send + Sync + 'static) -> Self {
        self.around_stdio.push(Arc::new(wrap));
        self
    }

    /// Edits each outgoing JSON message.
    pub fn message(self, edit: impl Fn(&Call, &mut Value) + Send + Sync + 'static) -> Self {
        self.messages(move |call, mut message| {
            edit(call, &mut message);
            vec![message]
        })
    }

    /// Edits the result of each request with this method; `*` stands for any.
    pub fn result(self, method: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        self.message(move |call, message| {
            if let Some(result) = message.get_mut("result").filter(|_| method == "*" || call.method() == method) {
                edit(result);
            }
        })
    }

    /// Edits the parameters of each outgoing notification or request with this method.
    pub fn params(self, method: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        self.message(move |_, message| {
            if message["method"] == method {
                edit(&mut message["params"]);
            }
        })
    }

    /// Sends `make`'s message, if it gives one, before each response.
    pub fn before_response(self, make: impl Fn(&Call) -> Option<Value> + Send + Sync + 'static) -> Self {
        self.messages(move |call, message| {
            let is_response = message.get("method").is_none();
            is_response.then(|| make(call)).flatten().into_iter().chain([message]).collect()
        })
    }

    /// Puts `value` at `pointer` in each result of `method` that has the pointer's parent.
    pub fn set(self, method: &'static str, pointer: &'static str, value: impl Into<Value>) -> Self {
        let (value, parent) = (value.into(), pointer.rsplit_once('/').map_or("", |(parent, _)| parent));
        self.result(method, move |result| {
            if result.pointer(parent).is_some() {
                set_at(result, pointer, value.clone());
            }
        })
    }

    /// Takes `pointer` out of each result of `method`.
    pub fn remove(self, method: &'static str, pointer: &'static str) -> Self {
        self.result(method, move |result| drop(remove_at(result, pointer)))
    }

    /// Changes one error code into another.
    pub fn recode(self, from: i64, to: i64) -> Self {
        self.message(move |_, message| {
            if message["error"]["code"] == from {
                message["error"]["code"] = to.into();
            }
        })
    }

    /// Both layers, this one's hooks first.
    pub fn and(mut self, other: Self) -> Self {
        self.is_protected |= other.is_protected;
        self.gateway.extend(other.gateway);
        self.socket.extend(other.socket);
        self.request.extend(other.request);
        self.instead.extend(other.instead);
        self.head.extend(other.head);
        self.messages.extend(other.messages);
        self.events.extend(other.events);
        self.bytes.extend(other.bytes);
        self.around_http.extend(other.around_http);
        self.around_stdio.extend(other.around_stdio);
        self
    }

    pub fn configure(&self, builder: Builder) -> Builder {
        self.gateway.iter().fold(builder, |builder, configure| configure(builder))
    }

    /// Whether any hook looks at single requests or answers. If none does, the peer is served as it is.
    pub(super) fn edits_traffic(&self) -> bool {
        self.request.len()
            + self.instead.len()
            + self.head.len()
            + self.messages.len()
            + self.events.len()
            + self.bytes.len()
            > 0
    }

    pub(super) fn edit_read(&self, chunk: Bytes) -> Bytes {
        self.socket.iter().fold(chunk, |chunk, edit| edit(chunk))
    }

    /// Applies the inbound hooks.
    pub(super) fn admit(&self, call: &mut Call) -> Option<Reply> {
        self.request.iter().for_each(|edit| edit(call));
        self.instead.iter().find_map(|answer| answer(call))
    }
}

/// Passes `item` through each hook in turn.
pub(super) fn replace<T>(hooks: &Hooks<Replace<T>>, call: &Call, item: T) -> Vec<T> {
    hooks.iter().fold(vec![item], |items, hook| items.into_iter().flat_map(|item| hook(call, item)).collect())
}

/// The calls whose answers come later on a shared stream.
#[derive(Default)]
pub(super) struct Pending(std::sync::Mutex<std::collections::VecDeque<Arc<Call>>>);

impl Pending {
    const LIMIT: usize = 128;

    pub fn push(&self, call: Arc<Call>) {
        let mut calls = self.0.lock().expect("no holder of the calls panics");
        calls.truncate(Self::LIMIT);
        calls.push_front(call);
    }

    /// The call that `message` answers or reports on; else the latest.
    pub fn cause_of(&self, message: &Value) -> Option<Arc<Call>> {
        use mcpassay_protocol::meta::{PROGRESS_TOKEN, SUBSCRIPTION_ID, of_request};

        let id = message.get("id").filter(|_| message.get("method").is_none()).or(of_request(message, SUBSCRIPTION_ID));
        let token = message["params"].get(PROGRESS_TOKEN);
        let is_cause = |call: &&Arc<Call>| {
            (id.is_some() && call.message.get("id") == id && call.message.get("method").is_some())
                || (token.is_some() && of_request(&call.message, PROGRESS_TOKEN) == token)
        };
        let calls = self.0.lock().expect("no holder of the calls panics");
        calls.iter().find(is_cause).or(calls.front()).cloned()
    }
}
