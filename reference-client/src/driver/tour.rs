//! Using what a server offers, with generated arguments.

use mcpassay_protocol::{
    generate::{self, Generator},
    jsonrpc::code,
};
use serde_json::{Value, json};

use super::{Outcome, Step};
use crate::{CallOptions, Client, Error};

pub struct Tour<'a> {
    client: &'a Client,
    read_only: bool,
    record: &'a mut (dyn FnMut(Step) + Send),
}

impl<'a> Tour<'a> {
    pub fn begin(client: &'a Client, read_only: bool, record: &'a mut (dyn FnMut(Step) + Send)) -> Self {
        record(Step { action: "connect".into(), outcome: Outcome::Worked(client.agreement().revision.to_string()) });
        Self { client, read_only, record }
    }

    pub async fn everything(&mut self) {
        let client = self.client;
        for tool in self.tools().await {
            self.call_with_generated_arguments(&tool).await;
        }
        for resource in self.list("/resources", "resources/list", client.list_resources()).await {
            let uri = text(&resource, "uri");
            self.step("resources/read", uri, outcome(client.read_resource(uri).await));
        }
        for template in self.list("/resources", "resources/templates/list", client.list_resource_templates()).await {
            self.read_template(text(&template, "uriTemplate")).await;
        }
        for prompt in self.list("/prompts", "prompts/list", client.list_prompts()).await {
            self.get_prompt(&prompt).await;
        }
    }

    pub async fn tools(&mut self) -> Vec<Value> {
        self.list("/tools", "tools/list", self.client.list_tools()).await
    }

    pub async fn call(&mut self, name: &str, arguments: Value) {
        let with_progress = self.client.with(CallOptions { progress: true, ..CallOptions::default() });
        let outcome = match with_progress.call_tool(name, arguments).await {
            Ok(result) if result["isError"] == true => Outcome::Worked("the tool reports an error".into()),
            Err(error @ Error::TaskFailed(_)) => Outcome::Worked(error.to_string()),
            Err(error @ Error::UnusableTool(_)) => Outcome::Skipped(error.to_string()),
            result => outcome(result),
        };
        self.step("tools/call", name, outcome);
    }

    async fn call_with_generated_arguments(&mut self, tool: &Value) {
        let name = text(tool, "name");
        let is_allowed = !self.read_only || tool["annotations"]["readOnlyHint"] == true;
        let arguments = if is_allowed { arguments_for(tool) } else { Err("it is not marked read-only".into()) };
        match arguments {
            Ok(arguments) => self.call(name, arguments).await,
            Err(reason) => self.step("tools/call", name, Outcome::Skipped(reason)),
        }
    }

    async fn read_template(&mut self, template: &str) {
        let outcome = match generate::template_uri(template) {
            Some(uri) => outcome_of_guess(self.client.read_resource(&uri).await),
            None => Outcome::Failed(Error::invalid("this is not a URI template")),
        };
        self.step("resources/read", template, outcome);
    }

    async fn get_prompt(&mut self, prompt: &Value) {
        let (name, arguments) = (text(prompt, "name"), generate::prompt_arguments(prompt));
        let judge = if arguments == json!({}) { outcome } else { outcome_of_guess };
        self.step("prompts/get", name, judge(self.client.get_prompt(name, arguments).await));
        if let Some(argument) = prompt["arguments"][0]["name"].as_str()
            && self.client.agreement().offers("/completions")
        {
            let suggestions = self.client.complete(json!({"type": "ref/prompt", "name": name}), argument, "").await;
            self.step("completion/complete", name, outcome(suggestions));
        }
    }

    /// Lists nothing if the server is known to lack the capability.
    async fn list(
        &mut self,
        capability: &str,
        method: &str,
        listing: impl Future<Output = Result<Vec<Value>, Error>>,
    ) -> Vec<Value> {
        let server = self.client.agreement();
        if server.capabilities.is_some() && !server.offers(capability) {
            return Vec::new();
        }
        let may_be_missing = server.capabilities.is_none() || method == "resources/templates/list";
        let (outcome, items) = match listing.await {
            Ok(items) => (Outcome::Worked(format!("{} listed", items.len())), items),
            Err(error) if may_be_missing && error.has_code(code::METHOD_NOT_FOUND) => {
                (Outcome::Skipped("not offered".into()), Vec::new())
            }
            Err(error) => (Outcome::Failed(error), Vec::new()),
        };
        (self.record)(Step { action: method.to_owned(), outcome });
        items
    }

    pub fn step(&mut self, method: &str, subject: &str, outcome: Outcome) {
        (self.record)(Step { action: format!("{method} {subject}"), outcome });
    }
}

fn text<'a>(item: &'a Value, member: &str) -> &'a str {
    item[member].as_str().unwrap_or_default()
}

/// As many arguments as go together, so that optional ones are mirrored into headers too.
fn arguments_for(tool: &Value) -> Result<Value, String> {
    let generator =
        Generator::new(&tool["inputSchema"]).map_err(|problem| format!("in its input schema, {problem}"))?;
    let arguments = generator.full().or_else(|| generator.minimal());
    arguments.filter(Value::is_object).ok_or_else(|| "no valid arguments were found".into())
}

fn outcome(result: Result<Value, Error>) -> Outcome {
    match result {
        Ok(_) => Outcome::Worked(String::new()),
        Err(error) if error.has_code(code::MISSING_CLIENT_CAPABILITY) => Outcome::Skipped(error.to_string()),
        Err(error) => Outcome::Failed(error),
    }
}

/// With no schema to say what is valid, a server may rightly refuse a made-up value.
fn outcome_of_guess(result: Result<Value, Error>) -> Outcome {
    match result {
        Err(error) if error.rpc().is_some() => Outcome::Skipped(format!("a made-up value was refused: {error}")),
        result => outcome(result),
    }
}
