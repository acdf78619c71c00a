//! The server that one launch of the client meets. Scenarios add to it.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::{FutureExt, future::BoxFuture};
use http::Extensions;
use mcpassay_protocol::{Revision, Revisions, http::Handler, meta};
use serde_json::{Map, Value, json};

use super::{Scenario, Voice, lock};
use crate::{
    faults::{Call, Layer, Reply},
    probe::set_at,
    results::Transport,
};

/// Every stage lists this tool first. Asides are spoken while its first call is open.
pub const FIRST_TOOL: &str = "hello";
/// The sentinel, last on the first page: a client that calls it has got past the others.
pub const LAST_TOOL: &str = "goodbye";

type Answer = Arc<dyn Fn(&Call) -> Reply + Send + Sync>;
pub(super) type Aside = Arc<dyn Fn(Voice) -> BoxFuture<'static, ()> + Send + Sync>;

pub struct Stage {
    /// The newest revision served. A legacy server serves the older ones too, so ask [`Stage::guest`] for the one in use.
    pub revision: Revision,
    pub transport: Transport,
    /// The path of the MCP endpoint.
    pub path: String,
    /// The server's, as it declares them.
    pub capabilities: Value,
    /// The cursors of the pages of tools after the first.
    pub cursors: Vec<&'static str>,
    /// Cuts each line on stdio into the pieces that are written.
    pub pieces: fn(Bytes) -> Vec<Bytes>,
    /// What the server's process writes to its stderr when it starts.
    pub log: Option<&'static str>,
    /// The server never answers a modern request.
    pub ignores_probes: bool,
    /// Variables for the client's environment.
    pub env: Vec<(String, String)>,
    /// Members of the context that an official driver gets.
    pub context: Map<String, Value>,
    /// Values for the judges, by type.
    pub kept: Extensions,
    pub(super) tools: Vec<Tool>,
    pub(super) asides: Vec<(Revisions, Aside)>,
    pub(super) layer: Layer,
    /// By origin and the start of the path.
    pub(super) routes: Vec<(usize, String, Handler)>,
    pub(super) guest: Guest,
    origins: Vec<String>,
    /// The scenario that is being set up.
    owner: Option<&'static Scenario>,
}

#[derive(Clone)]
pub struct Tool {
    pub definition: Value,
    pub(super) arguments: Value,
    /// The cursor of its page; none for the first.
    pub page: Option<&'static str>,
    pub(super) answer: Answer,
    pub(super) owner: Option<&'static Scenario>,
}

/// What is known of the client once it has connected.
#[derive(Clone, Debug)]
pub struct Guest(Arc<Mutex<(Revision, Value)>>);

impl Stage {
    /// `origins` starts with the server's.
    pub(super) fn new(revision: Revision, transport: Transport, origins: Vec<String>) -> Self {
        Self {
            revision,
            transport,
            path: "/mcp".into(),
            capabilities: json!({"tools": {}}),
            cursors: Vec::new(),
            pieces: |line| vec![line],
            log: None,
            ignores_probes: false,
            env: Vec::new(),
            context: Map::new(),
            kept: Extensions::new(),
            tools: vec![Tool::new(FIRST_TOOL), Tool::new(LAST_TOOL)],
            asides: Vec::new(),
            layer: Layer::new(),
            routes: Vec::new(),
            guest: Guest(Arc::new(Mutex::new((revision, Value::Null)))),
            origins,
            owner: None,
        }
    }

    pub(super) fn set_up(&mut self, scenario: &'static Scenario) {
        self.owner = Some(scenario);
        (scenario.setup)(self);
        self.owner = None;
    }

    /// `http://127.0.0.1:PORT`. Number 0 is the server's, and the others are those that the scenario asked for.
    pub fn origin(&self, number: usize) -> &str {
        &self.origins[number]
    }

    pub fn origins(&self) -> &[String] {
        &self.origins
    }

    /// Adds to the context that an official driver gets.
    pub fn tell<const N: usize>(&mut self, members: [(&str, &str); N]) {
        self.context.extend(members.map(|(name, value)| (name.to_owned(), value.into())));
    }

    pub fn url(&self) -> String {
        format!("{}{}", self.origin(0), self.path)
    }

    pub fn guest(&self) -> Guest {
        self.guest.clone()
    }

    /// Puts a layer around the server. It sees HTTP on every transport, as the others are bridged to it.
    pub fn layer(&mut self, layer: Layer) {
        self.layer = std::mem::take(&mut self.layer).and(layer);
    }

    /// Serves the paths that start so, at an origin. The requests end up in [`Visit::fetches`](super::Visit::fetches).
    pub fn route(&mut self, origin: usize, start: &str, handler: Handler) {
        self.routes.push((origin, start.to_owned(), handler));
    }

    pub fn tool(&mut self, tool: Tool) {
        self.tools.insert(self.tools.len() - 1, Tool { owner: self.owner, ..tool });
    }

    /// For what needs no tool of its own, and so works with a driver that calls only one.
    pub fn first_tool(&mut self) -> &mut Tool {
        &mut self.tools[0]
    }

    /// Answers every request with this method.
    pub fn answer(&mut self, method: &'static str, answer: impl Fn(&Call) -> Reply + Send + Sync + 'static) {
        self.layer(Layer::new().instead(move |call| (call.method() == method).then(|| answer(call))));
    }

    /// Has the server speak on the stream of the first call, at the same time as the other asides.
    pub fn aside<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        speak: impl Fn(Voice) -> F + Send + Sync + 'static,
    ) {
        let revisions = self.owner.map(Scenario::revisions).unwrap_or_default();
        self.asides.push((revisions, Arc::new(move |voice| speak(voice).boxed())));
    }
}

impl Tool {
    /// A read-only tool that takes anything and says `done`.
    pub fn new(name: &str) -> Self {
        let definition = json!({
            "name": name,
            "description": "Does nothing. Call it to go on with the test.",
            "inputSchema": {"type": "object", "properties": {}},
            "annotations": {"readOnlyHint": true},
        });
        let answer = Arc::new(|call: &Call| call.result(Self::done()));
        Self { definition, arguments: json!({}), page: None, answer, owner: None }
    }

    /// A plain result.
    pub fn done() -> Value {
        json!({"content": [{"type": "text", "text": "done"}]})
    }

    pub fn name(&self) -> &str {
        self.definition["name"].as_str().unwrap_or_default()
    }

    /// Puts `value` into the definition.
    pub fn with(mut self, pointer: &str, value: Value) -> Self {
        set_at(&mut self.definition, pointer, value);
        self
    }

    /// The arguments that an official driver is told to call it with.
    pub fn given(self, arguments: Value) -> Self {
        Self { arguments, ..self }
    }

    pub fn on_page(self, cursor: &'static str) -> Self {
        Self { page: Some(cursor), ..self }
    }

    pub fn answering(self, answer: impl Fn(&Call) -> Reply + Send + Sync + 'static) -> Self {
        Self { answer: Arc::new(answer), ..self }
    }

    /// It declares `schema` for its output, and returns `value`.
    pub fn structured(self, schema: Value, value: Value) -> Self {
        let result = json!({"content": [{"type": "text", "text": value.to_string()}], "structuredContent": value});
        self.with("/outputSchema", schema).answering(move |call| call.result(result.clone()))
    }
}

impl Guest {
    pub fn revision(&self) -> Revision {
        lock(&self.0).0
    }

    /// Whether the client declares the capability at this pointer, in `call` or in `initialize`.
    pub fn declares(&self, call: &Call, pointer: &str) -> bool {
        let known = lock(&self.0);
        let declared = meta::of_request(&call.message, meta::CLIENT_CAPABILITIES).unwrap_or(&known.1);
        declared.pointer(pointer).is_some_and(|value| value.is_object() || value == true)
    }

    pub(super) fn agree(&self, revision: Revision, capabilities: Value) {
        *lock(&self.0) = (revision, capabilities);
    }
}
