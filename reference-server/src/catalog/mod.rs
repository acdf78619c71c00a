//! The registry: tools, resources, templates and prompts, each checked when it is registered.

mod checks;
mod prompt;
mod resource;
mod table;
mod tool;

use std::sync::{Arc, OnceLock};

pub(crate) use checks::{check_definition, check_output, check_server_info};
use futures_util::{FutureExt, future::BoxFuture};
pub use prompt::{Prompt, PromptBehavior};
pub use resource::{Provider, Resource, ResourceBehavior, Template, TemplateBehavior};
use serde_json::Value;
pub use table::Table;
use tokio::sync::broadcast;
pub use tool::{TaskSupport, Tool, ToolBehavior};

use crate::{Call, Decision, Output, Result, Round, changes::Change, error::guarded};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tool,
    Resource,
    Template,
    Prompt,
}

impl Kind {
    /// The field of a definition that is unique within its list.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Tool | Self::Prompt => "name",
            Self::Resource => "uri",
            Self::Template => "uriTemplate",
        }
    }

    /// The method that lists this kind, and the member of its result that holds the page.
    pub(crate) fn listing(self) -> (&'static str, &'static str) {
        match self {
            Self::Tool => ("tools/list", "tools"),
            Self::Resource => ("resources/list", "resources"),
            Self::Template => ("resources/templates/list", "resourceTemplates"),
            Self::Prompt => ("prompts/list", "prompts"),
        }
    }

    /// The method that runs an entry of this kind.
    pub(crate) fn method(self) -> &'static str {
        match self {
            Self::Tool => "tools/call",
            Self::Resource | Self::Template => "resources/read",
            Self::Prompt => "prompts/get",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot register `{key}`: {reason}")]
pub struct RegistrationError {
    pub key: String,
    pub reason: String,
}

impl From<RegistrationError> for crate::Error {
    fn from(error: RegistrationError) -> Self {
        Self::crashed(error)
    }
}

/// What sets one kind of entry apart from the others.
pub trait Behavior: std::fmt::Debug + Send + Sync + Sized + 'static {
    const KIND: Kind;
    /// What registration works out from the definition.
    type Prepared: Send + Sync;

    /// Checks what the definition's shape does not show.
    fn prepare(entry: &Entry<Self>) -> Result<Self::Prepared, String>;

    fn supports_tasks(&self) -> bool {
        false
    }
}

type AsyncFn<In, Out> = Box<dyn Fn(In) -> BoxFuture<'static, Result<Out>> + Send + Sync>;
/// From the text so far and the arguments already chosen, to suggestions, best first.
type Completer = Box<dyn Fn(&str, &Value) -> Vec<String> + Send + Sync>;

/// A [`Tool`], [`Resource`], [`Template`] or [`Prompt`].
#[must_use]
pub struct Entry<B: Behavior> {
    /// As it is advertised to the newest revision.
    pub(crate) definition: Value,
    pub(crate) metadata: Value,
    pub(crate) behavior: B,
    pub(crate) gate: Option<AsyncFn<Round, Decision>>,
    pub(crate) accepts_unprompted_answers: bool,
    pub(crate) completers: Vec<(String, Completer)>,
    handler: AsyncFn<Call, Output>,
    prepared: OnceLock<Result<B::Prepared, String>>,
}

impl<B: Behavior> Entry<B> {
    fn define<F>(definition: Value, behavior: B, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        Self {
            definition,
            metadata: Value::Null,
            behavior,
            gate: None,
            accepts_unprompted_answers: false,
            completers: Vec::new(),
            handler: Box::new(move |call| handler(call).boxed()),
            prepared: OnceLock::new(),
        }
    }

    /// Sets any field of the definition, such as `annotations`, `mimeType` or `_meta`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.definition[field] = value.into();
        self
    }

    pub fn title(self, title: &str) -> Self {
        self.with("title", title)
    }

    pub fn icons(self, icons: Value) -> Self {
        self.with("icons", icons)
    }

    /// Anything that the authorizer should know. It is never sent.
    pub fn metadata(self, metadata: Value) -> Self {
        Self { metadata, ..self }
    }

    /// Decides, before the handler runs, whether to ask the client for something. The gate is consulted again with
    /// each round of answers, also when a client repeats a round, so it should have no side effects.
    pub fn gate<F>(self, decide: impl Fn(Round) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Decision>> + Send + 'static,
    {
        Self { gate: Some(Box::new(move |round| decide(round).boxed())), ..self }
    }

    /// Lets the gate see answers that come with no request state. Nothing then shows that the question was ever put,
    /// or stops a replay, so this suits only entries that change nothing.
    pub fn accept_unprompted_answers(self) -> Self {
        Self { accepts_unprompted_answers: true, ..self }
    }

    /// The entry as the newest revision lists it.
    pub fn definition(&self) -> &Value {
        &self.definition
    }

    /// Its name, URI or URI template.
    pub fn key(&self) -> &str {
        self.definition[B::KIND.key()].as_str().unwrap_or_default()
    }

    fn completer(mut self, argument: &str, suggest: Completer) -> Self {
        self.completers.push((argument.to_owned(), suggest));
        self
    }

    /// Checks the entry, once however many gateways share it.
    pub(crate) fn prepared(&self) -> Result<&B::Prepared, RegistrationError> {
        let prepared = self.prepared.get_or_init(|| {
            check_definition(B::KIND, &self.definition)?;
            B::prepare(self)
        });
        prepared.as_ref().map_err(|reason| RegistrationError { key: self.key().to_owned(), reason: reason.clone() })
    }

    pub(crate) async fn run(&self, call: Call) -> Result<Output> {
        guarded(async { (self.handler)(call).await }).await
    }
}

/// Everything that a gateway offers.
pub struct Catalog {
    pub tools: Table<ToolBehavior>,
    pub resources: Table<ResourceBehavior>,
    pub templates: Table<TemplateBehavior>,
    pub prompts: Table<PromptBehavior>,
    pub(crate) providers: Vec<Box<dyn Provider>>,
    changes: broadcast::Sender<Change>,
}

/// The features that a catalog has ever had. One that was declared to a client is not taken back.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Offers {
    pub tools: bool,
    pub resources: bool,
    pub prompts: bool,
    pub completions: bool,
    pub logging: bool,
    pub tasks: bool,
}

impl Catalog {
    pub(crate) fn new(providers: Vec<Box<dyn Provider>>) -> Self {
        let changes = broadcast::Sender::new(64);
        Self {
            tools: Table::new(changes.clone()),
            resources: Table::new(changes.clone()),
            templates: Table::new(changes.clone()),
            prompts: Table::new(changes.clone()),
            providers,
            changes,
        }
    }

    pub(crate) fn offers(&self) -> Offers {
        let (tools, templates, prompts) = (self.tools.had(), self.templates.had(), self.prompts.had());
        let resources = self.resources.had().entries || templates.entries || !self.providers.is_empty();
        Offers {
            tools: tools.entries,
            resources,
            prompts: prompts.entries,
            completions: templates.completers || prompts.completers,
            logging: tools.entries || resources || prompts.entries,
            tasks: tools.tasks,
        }
    }

    /// Tells subscribers that a list has changed, as that of a [`Provider`] may.
    pub fn list_changed(&self, kind: Kind) {
        self.announce(Change::List(kind));
    }

    pub(crate) fn announce(&self, change: Change) {
        let _ = self.changes.send(change);
    }

    pub(crate) fn changes(&self) -> broadcast::Receiver<Change> {
        self.changes.subscribe()
    }

    /// The first template that `uri` fits, and the values of its variables.
    pub(crate) fn template_for(&self, uri: &str) -> Option<(Arc<Template>, Value)> {
        self.templates.after(None).find_map(|template| template.variables(uri).map(|values| (template, values)))
    }
}
