//! What earlier exchanges have established, which the rules judge later ones by.

use std::{
    hash::{BuildHasher, Hash},
    sync::{Arc, Mutex, MutexGuard, OnceLock},
};

use foldhash::{HashMap, quality::RandomState};
use mcpassay_protocol::{
    Revision,
    headers::{self, Binding},
    json, jsonrpc, meta,
    schema::Validator,
};
use serde_json::{Value, json};

use super::{Exchange, history::History};
use crate::limits::{LIST_ENTRIES, REMEMBERED_VALUES};

/// One legacy session, or one run of modern requests.
#[derive(Debug)]
pub struct Conversation {
    facts: Mutex<Facts>,
    /// Shared with the other conversations that a run has with the same server on the same revision.
    tools: Arc<Mutex<HashMap<String, Arc<Tool>>>>,
    /// Only where the client is not our own probe.
    history: Option<Mutex<History>>,
}

#[derive(Debug)]
struct Facts {
    revision: Revision,
    known_revision: Option<Revision>,
    /// None until the client has sent `initialize`.
    is_initialized: Option<bool>,
    server_capabilities: Option<Arc<Value>>,
    client_capabilities: Arc<Value>,
    hasher: RandomState,
    notes: HashMap<u64, Value>,
}

/// A tool as it was last listed.
#[derive(Debug)]
pub struct Tool {
    pub name: String,
    /// A catalog can be huge and few of its tools are used, so they are kept as text, which is a tenth of the size.
    text: String,
    definition: OnceLock<Value>,
    bindings: OnceLock<Vec<Binding>>,
    output: OnceLock<Option<Validator>>,
}

impl Conversation {
    pub fn new(revision: Revision) -> Self {
        let facts = Facts {
            revision,
            known_revision: None,
            is_initialized: None,
            server_capabilities: None,
            client_capabilities: Arc::default(),
            hasher: RandomState::default(),
            notes: HashMap::default(),
        };
        Self { facts: Mutex::new(facts), tools: Arc::default(), history: None }
    }

    /// One that a tap listens to, and that keeps a history for the client's rules.
    pub fn tapped(revision: Revision) -> Self {
        Self { history: Some(Mutex::default()), ..Self::new(revision) }
    }

    pub fn history(&self) -> Option<MutexGuard<'_, History>> {
        self.history.as_ref().map(lock)
    }

    pub fn update_history(&self, change: impl FnOnce(&mut History)) {
        if let Some(mut history) = self.history() {
            change(&mut history);
        }
    }

    /// A new conversation with the same server.
    pub fn sibling(&self) -> Self {
        let sibling = Self { tools: self.tools.clone(), ..Self::new(self.revision()) };
        sibling.facts().server_capabilities = self.server_capabilities();
        sibling.facts().known_revision = Some(self.revision());
        sibling
    }

    pub fn revision(&self) -> Revision {
        self.facts().revision
    }

    /// A revision that the server has accepted in another conversation.
    pub fn known_revision(&self) -> Option<Revision> {
        self.facts().known_revision
    }

    /// Whether the client has sent `initialize`, and not yet `notifications/initialized`.
    pub fn awaits_initialized(&self) -> bool {
        self.facts().is_initialized == Some(false)
    }

    /// None until the server has declared them.
    pub fn server_capabilities(&self) -> Option<Arc<Value>> {
        self.facts().server_capabilities.clone()
    }

    /// What the client has declared, as far as `exchange` is concerned: per request if modern, else in `initialize`.
    pub fn client_capabilities(&self, exchange: &Exchange) -> Arc<Value> {
        let facts = self.facts();
        let per_request = exchange.sent_json().and_then(|sent| meta::of_request(sent, meta::CLIENT_CAPABILITIES));
        match per_request {
            Some(declared) if facts.revision.is_modern() => Arc::new(declared.clone()),
            _ => facts.client_capabilities.clone(),
        }
    }

    pub fn tool(&self, name: &str) -> Option<Arc<Tool>> {
        lock(&self.tools).get(name).cloned()
    }

    /// Keeps a rule's note under `key`, and gives back the one before. Past the limit, all notes are forgotten.
    pub fn note(&self, key: impl Hash, note: Value) -> Option<Value> {
        let mut facts = self.facts();
        if facts.notes.len() >= REMEMBERED_VALUES {
            facts.notes.clear();
        }
        let key = facts.hasher.hash_one(key);
        facts.notes.insert(key, note)
    }

    pub fn recall(&self, key: impl Hash) -> Option<Value> {
        let facts = self.facts();
        facts.notes.get(&facts.hasher.hash_one(key)).cloned()
    }

    /// Takes in a message that the client is about to send. What it cancels may end before its own exchange does.
    pub fn anticipate(&self, sent: &Value) {
        match jsonrpc::method(sent) {
            Some("notifications/cancelled") => {
                drop(self.note(("cancelled", &sent["params"]["requestId"]), Value::Null))
            }
            Some("initialize") => _ = self.facts().is_initialized.get_or_insert(false),
            Some("notifications/initialized") => self.facts().is_initialized = Some(true),
            Some("subscriptions/listen") => drop(self.note(("subscription", &sent["id"]), Value::Null)),
            _ => {}
        }
        if let Some(token) = meta::of_request(sent, meta::PROGRESS_TOKEN) {
            let is_task = sent["params"].get("task").is_some();
            self.note(("progress", token), json!({"method": sent["method"], "isTask": is_task}));
        }
    }

    /// Whether the client has opened a subscription with this id.
    pub fn is_subscription(&self, id: &Value) -> bool {
        self.recall(("subscription", id)).is_some()
    }

    /// Of the request that gave this progress token: its `method`, and whether it `isTask`.
    pub fn progress_request(&self, token: &Value) -> Option<Value> {
        self.recall(("progress", token))
    }

    /// Whether the client has cancelled the request with this id.
    pub fn was_cancelled(&self, id: &Value) -> bool {
        self.recall(("cancelled", id)).is_some()
    }

    /// Takes in what `exchange` establishes.
    pub fn learn(&self, exchange: &Exchange) {
        let (Some(request), Some(result)) = (exchange.request(), exchange.result()) else { return };
        let capabilities = || result.get("capabilities").filter(|found| found.is_object()).cloned().map(Arc::new);
        let mut facts = self.facts();
        match (exchange.method(), facts.revision.is_modern()) {
            (Some("initialize"), false) => {
                let agreed = result["protocolVersion"].as_str().and_then(|version| version.parse::<Revision>().ok());
                facts.revision = agreed.filter(|agreed| !agreed.is_modern()).unwrap_or(facts.revision);
                facts.server_capabilities = capabilities();
                facts.client_capabilities = Arc::new(request["params"]["capabilities"].clone());
            }
            (Some("server/discover"), true) if facts.server_capabilities.is_none() => {
                facts.server_capabilities = capabilities();
            }
            (Some("tools/list"), _) => self.learn_tools(result["tools"].as_array().map_or(&[], Vec::as_slice)),
            _ => {}
        }
    }

    fn learn_tools(&self, definitions: &[Value]) {
        let mut tools = lock(&self.tools);
        for definition in definitions {
            let Some(name) = definition["name"].as_str() else { continue };
            let text = serde_json::to_string(definition).unwrap_or_default();
            if tools.get(name).map_or(tools.len() < LIST_ENTRIES, |known| known.text != text) {
                tools.insert(name.to_owned(), Arc::new(Tool::new(name, text)));
            }
        }
    }

    fn facts(&self) -> MutexGuard<'_, Facts> {
        lock(&self.facts)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder of a conversation panics")
}

impl Tool {
    fn new(name: &str, text: String) -> Self {
        let (definition, bindings, output) = Default::default();
        Self { name: name.to_owned(), text, definition, bindings, output }
    }

    pub fn definition(&self) -> &Value {
        self.definition.get_or_init(|| json::parse(self.text.as_bytes()).unwrap_or_default())
    }

    /// False if the definition surely has no member with this name. It does not parse the definition.
    pub fn may_have(&self, member: &str) -> bool {
        self.text.contains(member)
    }

    pub fn input_schema(&self) -> &Value {
        &self.definition()["inputSchema"]
    }

    /// The arguments that travel as headers; none if an annotation is invalid.
    pub fn bindings(&self) -> &[Binding] {
        if !self.may_have("x-mcp-header") {
            return &[];
        }
        self.bindings.get_or_init(|| headers::bindings(self.input_schema()).unwrap_or_default())
    }

    /// None if there is no `outputSchema`, or none that can be used.
    pub fn output_validator(&self) -> Option<&Validator> {
        let schema = self.definition().get("outputSchema").filter(|schema| schema.is_object());
        self.output.get_or_init(|| Validator::new(schema?).ok()).as_ref()
    }
}
