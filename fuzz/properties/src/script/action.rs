//! The correct message for each step, made from the catalog and from what earlier answers handed out.

use arbitrary::Arbitrary;
use mcpassay::transcript::Exchange;
use mcpassay_protocol::{
    Revision,
    generate::{self, Consent, Generator},
    meta, shape,
};
use serde_json::{Value, json};

use super::demo::Catalog;
use crate::input::{Choices, pick};

#[derive(Arbitrary, Debug)]
pub enum Action {
    /// First, so that it is what an input that has run out stands for.
    Nothing,
    CallTool {
        tool: u8,
        choices: [u8; 4],
        as_task: bool,
    },
    GetPrompt(u8),
    Read(u8),
    ReadTemplate(u8),
    Complete(u8),
    /// A list's first page, or the page after the latest one of any list.
    List {
        list: u8,
        continues: bool,
    },
    /// Answers the latest `input_required`.
    Retry {
        accepts: bool,
    },
    /// Any method of the revision, with the parameters of all the simple ones.
    Any(u8),
    /// Another HTTP verb than POST.
    Verb(u8),
}

/// What answers have handed out, the latest of each.
#[derive(Default)]
pub struct Memory {
    cursor: Value,
    task: Value,
    note: Value,
    /// A request that was answered with `input_required`.
    unfinished: Value,
    /// The result that last held `inputRequests`.
    asked: Value,
}

impl Action {
    /// The method and its parameters. `id` is that of the request before.
    pub fn call(&self, catalog: &Catalog, memory: &Memory, revision: Revision, id: usize) -> Option<(String, Value)> {
        let uri_of =
            |template: u8| generate::template_uri(pick(&catalog.templates, template)?["uriTemplate"].as_str()?);
        let (method, params) = match *self {
            Self::Nothing | Self::Verb(_) => return None,
            Self::CallTool { tool, choices, as_task } => {
                ("tools/call", memory.tool_call(pick(&catalog.tools, tool)?, &choices, as_task)?)
            }
            Self::GetPrompt(prompt) => {
                let prompt = pick(&catalog.prompts, prompt)?;
                ("prompts/get", json!({"name": prompt["name"], "arguments": generate::prompt_arguments(prompt)}))
            }
            Self::Read(resource) => ("resources/read", json!({"uri": pick(&catalog.resources, resource)?["uri"]})),
            Self::ReadTemplate(template) => ("resources/read", json!({"uri": uri_of(template)?})),
            Self::Complete(template) => {
                let uri = pick(&catalog.templates, template)?["uriTemplate"].as_str()?;
                let argument = json!({"name": generate::template_variables(uri).pop(), "value": ""});
                ("completion/complete", json!({"ref": {"type": "ref/resource", "uri": uri}, "argument": argument}))
            }
            Self::List { list, continues } => {
                let lists = ["tools/list", "prompts/list", "resources/list", "resources/templates/list", "tasks/list"];
                (*pick(&lists, list)?, if continues { json!({"cursor": memory.cursor}) } else { json!({}) })
            }
            Self::Retry { accepts } => {
                let mut params = json!(memory.unfinished["params"].as_object()?);
                params["requestState"] = memory.asked["requestState"].clone();
                params["inputResponses"] = memory.answers(if accepts { Consent::Accept } else { Consent::Decline });
                (memory.unfinished["method"].as_str()?, params)
            }
            Self::Any(method) => {
                let methods: Vec<_> = shape::methods(revision).filter(|method| method.name != "initialize").collect();
                (pick(&methods, method)?.name, memory.simple_params(id))
            }
        };
        Some((method.to_owned(), params))
    }
}

impl Memory {
    pub fn learn(&mut self, exchange: &Exchange) {
        let (Some(request), Some(result)) = (exchange.request(), exchange.result()) else { return };
        let places = [
            (&mut self.cursor, result.get("nextCursor")),
            (&mut self.task, result.get("taskId").or(result.pointer("/task/taskId"))),
            (&mut self.note, result.pointer("/structuredContent/id")),
            (&mut self.unfinished, result.get("requestState").and(Some(request))),
            (&mut self.asked, result.get("inputRequests").and(Some(result))),
        ];
        for (place, found) in places {
            if let Some(found) = found {
                place.clone_from(found);
            }
        }
    }

    fn tool_call(&self, tool: &Value, choices: &[u8], as_task: bool) -> Option<Value> {
        let mut arguments = Generator::new(&tool["inputSchema"]).ok()?.random(&mut Choices::new(choices))?;
        if let Some(id) = arguments.get_mut("id").filter(|_| self.note.is_string()) {
            id.clone_from(&self.note);
        }
        let meta = json!({meta::PROGRESS_TOKEN: u32::from(choices[0]), meta::LOG_LEVEL: "notice"});
        let mut params = json!({"name": tool["name"], "arguments": arguments, "_meta": meta});
        if as_task {
            params["task"] = json!({"ttl": 60_000});
        }
        Some(params)
    }

    fn answers(&self, consent: Consent) -> Value {
        let requests = self.asked["inputRequests"].as_object().into_iter().flatten();
        let answer = |request: &Value| generate::answer(request["method"].as_str()?, &request["params"], consent);
        requests.filter_map(|(key, request)| Some((key, answer(request)?))).collect()
    }

    fn simple_params(&self, id: usize) -> Value {
        json!({
            "taskId": self.task,
            "inputResponses": self.answers(Consent::Accept),
            "requestId": id,
            "level": "debug",
            "uri": "demo://about",
            "notifications": {"toolsListChanged": true, "resourceSubscriptions": ["demo://about"]},
        })
    }
}
