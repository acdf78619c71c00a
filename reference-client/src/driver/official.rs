//! The contract between `@modelcontextprotocol/conformance` and a client under test.

use mcpassay_protocol::{Revision, Revisions, revision::UnknownRevision};
use serde_json::{Value, json};

use super::{Outcome, tour::Tour};
use crate::{Error, Options};

const SCENARIO: &str = "MCP_CONFORMANCE_SCENARIO";
const PROTOCOL_VERSION: &str = "MCP_CONFORMANCE_PROTOCOL_VERSION";
const CONTEXT: &str = "MCP_CONFORMANCE_CONTEXT";

#[derive(Clone, Debug)]
pub struct Scenario {
    script: Script,
    revision: Option<Revision>,
    context: Value,
}

#[derive(Clone, Copy, Debug)]
enum Script {
    Tour,
    ListTools,
    /// Makes the calls that the context lists.
    GivenCalls,
    /// Hands one tool's input schema to another, to show that the client keeps all of it.
    EchoSchema,
}

#[derive(Debug, thiserror::Error)]
pub enum ScenarioError {
    #[error("{SCENARIO} names `{0}`, which this client has no script for")]
    Unknown(String),
    #[error("cannot use {PROTOCOL_VERSION}")]
    Revision(#[from] UnknownRevision),
    #[error("{CONTEXT} is not JSON")]
    Context(#[from] serde_json::Error),
}

impl Script {
    fn named(name: &str) -> Option<Self> {
        match name {
            "initialize"
            | "tools_call"
            | "elicitation-sep1034-client-defaults"
            | "sse-retry"
            | "request-metadata"
            | "sep-2322-client-request-state"
            | "http-standard-headers"
            | "http-invalid-tool-headers" => Some(Self::Tour),
            "json-schema-ref-no-deref" => Some(Self::ListTools),
            "http-custom-headers" => Some(Self::GivenCalls),
            "json-schema-2020-12-preservation" => Some(Self::EchoSchema),
            _ => None,
        }
    }
}

impl Scenario {
    /// The scenario that the suite's environment variables name, if any. `variable` looks one up.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, ScenarioError> {
        let Some(name) = variable(SCENARIO) else { return Ok(None) };
        Ok(Some(Self {
            script: Script::named(&name).ok_or(ScenarioError::Unknown(name))?,
            revision: variable(PROTOCOL_VERSION).map(|version| version.parse()).transpose()?,
            context: variable(CONTEXT).map(|context| serde_json::from_str(&context)).transpose()?.unwrap_or_default(),
        }))
    }

    /// The suite's revision is the newest to speak: some of its mocks negotiate an older one.
    pub(super) fn adjust(&self, options: &mut Options) {
        if let Some(revision) = self.revision {
            options.revisions = Revisions::until(revision);
        }
    }

    pub(super) async fn act(&self, tour: &mut Tour<'_>) {
        match self.script {
            Script::Tour => tour.everything().await,
            Script::ListTools => drop(tour.tools().await),
            Script::GivenCalls => {
                tour.tools().await;
                for call in self.context["toolCalls"].as_array().into_iter().flatten() {
                    tour.call(call["name"].as_str().unwrap_or_default(), call["arguments"].clone()).await;
                }
            }
            Script::EchoSchema => echo_schema(tour).await,
        }
    }
}

async fn echo_schema(tour: &mut Tour<'_>) {
    let (source, echo) = ("json_schema_2020_12_tool", "json_schema_echo");
    match tour.tools().await.iter().find(|tool| tool["name"] == source) {
        Some(tool) => tour.call(echo, json!({"schema": tool["inputSchema"]})).await,
        None => tour.step("tools/call", echo, Outcome::Failed(Error::invalid(format!("`{source}` is not listed")))),
    }
}
