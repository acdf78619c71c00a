//! Every method: when it exists, who sends it, what it needs, and its shapes.

use self::Sender::{Both, Client, Server};
use super::{
    definitions::{base, catalog, elicitation, lifecycle, sampling, tasks, utilities},
    grammar::{OBJECT, Shape},
};
use crate::{
    Revision::{self, V2025_03_26, V2025_06_18, V2025_11_25},
    Revisions,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MethodKind {
    Request,
    Notification,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sender {
    Client,
    Server,
    Both,
}

#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub name: &'static str,
    pub kind: MethodKind,
    /// Where it is a JSON-RPC message. In the modern era a server's requests live on only inside `inputRequests`.
    pub revisions: Revisions,
    /// Whether a modern server may answer with the result type `input_required`.
    pub may_require_input: bool,
    /// Whether the answer may be a task.
    pub may_become_task: bool,
    legacy_sender: Sender,
    modern_sender: Sender,
    capabilities: &'static [(Revisions, &'static str)],
    pub(super) params: Shape,
    pub(super) result: Shape,
}

/// The method of this name in any revision or in the tasks extension.
pub fn method(name: &str) -> Option<&'static Method> {
    METHODS.iter().find(|method| method.name == name)
}

/// The methods of one revision, with those of the tasks extension.
pub fn methods(revision: Revision) -> impl Iterator<Item = &'static Method> {
    METHODS.iter().filter(move |method| method.revisions.contains(revision))
}

impl Method {
    pub fn sender(&self, revision: Revision) -> Sender {
        if revision.is_modern() { self.modern_sender } else { self.legacy_sender }
    }

    /// The capability it needs, as a JSON pointer into the capabilities of a request's receiver or a notification's
    /// sender. The capability is declared if the pointer leads to an object or to `true`.
    pub fn capability(&self, revision: Revision) -> Option<&'static str> {
        self.capabilities.iter().find(|(revisions, _)| revisions.contains(revision)).map(|(_, pointer)| *pointer)
    }

    const fn during(self, revisions: Revisions) -> Self {
        Self { revisions, ..self }
    }

    const fn needs(self, capabilities: &'static [(Revisions, &'static str)]) -> Self {
        Self { capabilities, ..self }
    }

    const fn in_modern_era_from(self, modern_sender: Sender) -> Self {
        Self { modern_sender, ..self }
    }

    const fn or_input_required(self) -> Self {
        Self { may_require_input: true, ..self }
    }

    const fn or_task(self) -> Self {
        Self { may_become_task: true, ..self }
    }
}

const fn request(sender: Sender, name: &'static str, params: Shape, result: Shape) -> Method {
    Method {
        name,
        kind: MethodKind::Request,
        revisions: ALL,
        may_require_input: false,
        may_become_task: false,
        legacy_sender: sender,
        modern_sender: sender,
        capabilities: &[],
        params,
        result,
    }
}

const fn notification(sender: Sender, name: &'static str, params: Shape) -> Method {
    Method { kind: MethodKind::Notification, ..request(sender, name, params, OBJECT) }
}

const ALL: Revisions = Revisions::ALL;
const LEGACY: Revisions = Revisions::LEGACY;
const MODERN: Revisions = Revisions::MODERN;
const TASKS_EXTENSION: (Revisions, &str) = (MODERN, "/extensions/io.modelcontextprotocol~1tasks");

static METHODS: &[Method] = &[
    // Lifecycle
    request(Client, "initialize", lifecycle::INITIALIZE, lifecycle::INITIALIZE_RESULT).during(LEGACY),
    notification(Client, "notifications/initialized", OBJECT).during(LEGACY),
    request(Client, "server/discover", OBJECT, lifecycle::DISCOVER_RESULT).during(MODERN),
    // Tools
    request(Client, "tools/list", base::PAGE_REQUEST, catalog::TOOLS).needs(&[(ALL, "/tools")]),
    request(Client, "tools/call", catalog::CALL_TOOL, catalog::CALL_TOOL_RESULT)
        .needs(&[(ALL, "/tools")])
        .or_input_required()
        .or_task(),
    notification(Server, "notifications/tools/list_changed", OBJECT).needs(&[(ALL, "/tools/listChanged")]),
    // Prompts
    request(Client, "prompts/list", base::PAGE_REQUEST, catalog::PROMPTS).needs(&[(ALL, "/prompts")]),
    request(Client, "prompts/get", catalog::GET_PROMPT, catalog::GET_PROMPT_RESULT)
        .needs(&[(ALL, "/prompts")])
        .or_input_required(),
    notification(Server, "notifications/prompts/list_changed", OBJECT).needs(&[(ALL, "/prompts/listChanged")]),
    // Resources
    request(Client, "resources/list", base::PAGE_REQUEST, catalog::RESOURCES).needs(&[(ALL, "/resources")]),
    request(Client, "resources/templates/list", base::PAGE_REQUEST, catalog::TEMPLATES).needs(&[(ALL, "/resources")]),
    request(Client, "resources/read", catalog::READ_RESOURCE, catalog::READ_RESOURCE_RESULT)
        .needs(&[(ALL, "/resources")])
        .or_input_required(),
    request(Client, "resources/subscribe", catalog::ONE_RESOURCE, OBJECT)
        .during(LEGACY)
        .needs(&[(ALL, "/resources/subscribe")]),
    request(Client, "resources/unsubscribe", catalog::ONE_RESOURCE, OBJECT)
        .during(LEGACY)
        .needs(&[(ALL, "/resources/subscribe")]),
    notification(Server, "notifications/resources/updated", catalog::ONE_RESOURCE)
        .needs(&[(ALL, "/resources/subscribe")]),
    notification(Server, "notifications/resources/list_changed", OBJECT).needs(&[(ALL, "/resources/listChanged")]),
    // Utilities
    request(Both, "ping", OBJECT, OBJECT).during(LEGACY),
    request(Client, "completion/complete", utilities::COMPLETE, utilities::COMPLETE_RESULT)
        .needs(&[(Revisions::since(V2025_03_26), "/completions")]),
    request(Client, "logging/setLevel", utilities::SET_LEVEL, OBJECT).during(LEGACY).needs(&[(ALL, "/logging")]),
    notification(Server, "notifications/message", utilities::LOG_MESSAGE).needs(&[(ALL, "/logging")]),
    notification(Both, "notifications/cancelled", utilities::CANCELLED),
    notification(Both, "notifications/progress", utilities::PROGRESS).in_modern_era_from(Server),
    request(Client, "subscriptions/listen", utilities::SUBSCRIPTION, utilities::LISTEN_RESULT).during(MODERN),
    notification(Server, "notifications/subscriptions/acknowledged", utilities::SUBSCRIPTION).during(MODERN),
    // What a client offers
    request(Server, "sampling/createMessage", sampling::CREATE_MESSAGE, sampling::CREATE_MESSAGE_RESULT)
        .during(LEGACY)
        .needs(&[(ALL, "/sampling")])
        .or_task(),
    request(Server, "elicitation/create", elicitation::ELICIT, elicitation::ELICIT_RESULT)
        .during(Revisions::between(V2025_06_18, V2025_11_25))
        .needs(&[(ALL, "/elicitation")])
        .or_task(),
    notification(Server, "notifications/elicitation/complete", elicitation::COMPLETED)
        .during(Revisions::only(V2025_11_25)),
    request(Server, "roots/list", OBJECT, utilities::ROOTS).during(LEGACY).needs(&[(ALL, "/roots")]),
    notification(Client, "notifications/roots/list_changed", OBJECT)
        .during(LEGACY)
        .needs(&[(ALL, "/roots/listChanged")]),
    // Tasks
    request(Both, "tasks/get", tasks::ONE_TASK, tasks::STATE)
        .during(Revisions::since(V2025_11_25))
        .in_modern_era_from(Client)
        .needs(&[(LEGACY, "/tasks"), TASKS_EXTENSION]),
    request(Both, "tasks/cancel", tasks::ONE_TASK, tasks::CANCEL_RESULT)
        .during(Revisions::since(V2025_11_25))
        .in_modern_era_from(Client)
        .needs(&[(LEGACY, "/tasks/cancel"), TASKS_EXTENSION]),
    request(Both, "tasks/result", tasks::ONE_TASK, OBJECT).during(tasks::BUILT_IN).needs(&[(ALL, "/tasks")]),
    request(Both, "tasks/list", base::PAGE_REQUEST, tasks::LIST).during(tasks::BUILT_IN).needs(&[(ALL, "/tasks/list")]),
    notification(Both, "notifications/tasks/status", tasks::STATE).during(tasks::BUILT_IN),
    request(Client, "tasks/update", tasks::UPDATE, OBJECT).during(MODERN).needs(&[TASKS_EXTENSION]),
    notification(Server, "notifications/tasks", tasks::STATE).during(MODERN).needs(&[TASKS_EXTENSION]),
];
