//! Listing and calling tools: their `x-mcp-header` annotations and their output schemas.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use futures_util::{FutureExt, future::BoxFuture};
use mcpassay_protocol::{
    Revision,
    headers::{self, Binding},
    jsonrpc::code,
    schema::{Kind, Validator, Validity},
};
use serde_json::{Value, json};

use crate::{Client, Error, error::within, lock};

/// What the last listing said of each tool, by name. A tool that was left out has the reason.
#[derive(Default)]
pub struct Catalog(Mutex<HashMap<String, Result<Arc<Tool>, Error>>>);

#[derive(Default)]
struct Tool {
    bindings: Vec<Binding>,
    output_schema: Option<Value>,
    requires_task: bool,
}

impl Catalog {
    /// A tool that was never listed may still be called.
    fn get(&self, name: &str) -> Result<Arc<Tool>, Error> {
        lock(&self.0).get(name).cloned().unwrap_or_else(|| Ok(Arc::default()))
    }
}

impl Client {
    /// All the tools but those that cannot be called, of which the host is warned.
    pub async fn list_tools(&self) -> Result<Vec<Value>, Error> {
        let mut definitions = self.list("tools/list", "tools").await?;
        let host = &self.peer().options.host;
        let mut catalog = HashMap::new();
        definitions.retain(|definition| {
            let Some(name) = definition["name"].as_str() else {
                host.warn("left out a tool that has no name");
                return false;
            };
            let tool =
                self.read_definition(definition).inspect_err(|error| host.warn(&format!("left out `{name}`: {error}")));
            let is_usable = tool.is_ok();
            catalog.insert(name.to_owned(), tool);
            is_usable
        });
        *lock(&self.tools().0) = catalog;
        Ok(definitions)
    }

    fn read_definition(&self, definition: &Value) -> Result<Arc<Tool>, Error> {
        let bindings = match self.peer().transport.streamable() {
            Some(_) => {
                headers::bindings(&definition["inputSchema"]).map_err(|error| Error::UnusableTool(error.to_string()))?
            }
            None => Vec::new(),
        };
        let has_structured_output = self.agreement().revision >= Revision::V2025_06_18;
        let output_schema = definition.get("outputSchema").filter(|schema| has_structured_output && !schema.is_null());
        let requires_task = definition["execution"]["taskSupport"] == "required";
        Ok(Arc::new(Tool { bindings, output_schema: output_schema.cloned(), requires_task }))
    }

    /// The tool's final result, which may have `isError`. List the tools first: that is how the client learns
    /// which headers to send and which schema to hold the result against.
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<Value, Error> {
        let tool = self.tools().get(name)?;
        let mut validator = self.output_validator(name, &tool)?;
        let mut params = json!({"name": name, "arguments": arguments});
        let server = self.agreement();
        let has_legacy_tasks = server.revision == Revision::V2025_11_25 && server.offers("/tasks/requests/tools/call");
        let result = if tool.requires_task && has_legacy_tasks {
            params["task"] = json!({});
            within(self.peer().options.call_timeout, self.call_as_legacy_task(params)).await?
        } else {
            self.run_rounds("tools/call", params).await?.result
        };
        if let Ok(relisted) = self.tools().get(name)
            && relisted.output_schema != tool.output_schema
        {
            validator = self.output_validator(name, &relisted)?;
        }
        if let Some(validator) = validator.filter(|_| result["isError"] != true) {
            self.check_output(name, &validator, &result)?;
        }
        Ok(result)
    }

    async fn call_as_legacy_task(&self, params: Value) -> Result<Value, Error> {
        let created = self.send("tools/call", &params, &[]).await?;
        self.follow_legacy_task(&created["task"]).await
    }

    /// One round of a call. If the server finds the headers wrong, its annotations may have changed since the listing.
    pub(crate) fn send_tool_call<'a>(&'a self, params: &'a Value) -> BoxFuture<'a, Result<Value, Error>> {
        let attempt = move || async move {
            let tool = self.tools().get(params["name"].as_str().unwrap_or_default())?;
            self.send("tools/call", params, &tool.bindings).await
        };
        async move {
            match attempt().await {
                Err(error) if self.is_modern() && error.has_code(code::HEADER_MISMATCH) => {
                    self.peer().cache.forget("tools/list");
                    self.list_tools().await?;
                    attempt().await
                }
                outcome => outcome,
            }
        }
        .boxed()
    }

    /// A schema that nobody could apply stops the call. One that is only too much for this client does not.
    fn output_validator(&self, name: &str, tool: &Tool) -> Result<Option<Validator>, Error> {
        match tool.output_schema.as_ref().map(Validator::new).transpose() {
            Ok(validator) => Ok(validator),
            Err(problem) if matches!(problem.kind, Kind::OverBudget(_) | Kind::BadPattern) => {
                self.warn_unchecked(name, &problem.to_string());
                Ok(None)
            }
            Err(problem) => Err(Error::UnusableTool(format!("in its output schema, {problem}"))),
        }
    }

    fn check_output(&self, name: &str, validator: &Validator, result: &Value) -> Result<(), Error> {
        let missing = || Error::invalid("the tool has an output schema, but the result has no `structuredContent`");
        match validator.validate(result.get("structuredContent").ok_or_else(missing)?) {
            Validity::Valid => {}
            Validity::Undecided(reason) => self.warn_unchecked(name, &reason),
            Validity::Invalid(mismatch) => return Err(Error::invalid(format!("in `structuredContent`, {mismatch}"))),
        }
        Ok(())
    }

    fn warn_unchecked(&self, name: &str, reason: &str) {
        self.peer().options.host.warn(&format!("the output of `{name}` is not validated: {reason}"));
    }
}
