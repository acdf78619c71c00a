//! The contract between `@modelcontextprotocol/conformance` and a client under test.

use mcpassay_protocol::{Revision, Revisions, oauth::jwt::Invalid, revision::UnknownRevision};
use serde_json::{Value, json};

use super::{Outcome, auth::Credentials, tour::Tour};
use crate::{Error, Options, Server, oauth::Authorizer};

const SCENARIO: &str = "MCP_CONFORMANCE_SCENARIO";
const PROTOCOL_VERSION: &str = "MCP_CONFORMANCE_PROTOCOL_VERSION";
const CONTEXT: &str = "MCP_CONFORMANCE_CONTEXT";
const AUTH: &str = "auth/";

#[derive(Clone, Debug)]
pub struct Scenario {
    script: Script,
    revision: Option<Revision>,
    context: Value,
    credentials: Option<Credentials>,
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
    #[error("{CONTEXT} is not the JSON that the scenario needs")]
    Context(#[from] serde_json::Error),
    #[error("cannot use the private key in {CONTEXT}")]
    Key(#[from] Invalid),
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
            _ => name.starts_with(AUTH).then_some(Self::Tour),
        }
    }
}

impl Scenario {
    /// The scenario that the suite's environment variables name, if any. `variable` looks one up.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Self>, ScenarioError> {
        let Some(name) = variable(SCENARIO) else { return Ok(None) };
        let context = variable(CONTEXT).map(|context| serde_json::from_str(&context)).transpose()?.unwrap_or_default();
        Ok(Some(Self {
            credentials: name.strip_prefix(AUTH).map(|name| Credentials::read(name, &context)).transpose()?,
            script: Script::named(&name).ok_or(ScenarioError::Unknown(name))?,
            revision: variable(PROTOCOL_VERSION).map(|version| version.parse()).transpose()?,
            context,
        }))
    }

    /// The suite's revision is the newest to speak: some of its mocks negotiate an older one.
    pub(super) fn adjust(&self, options: &mut Options) {
        if let Some(revision) = self.revision {
            options.revisions = Revisions::until(revision);
        }
    }

    /// Whether it logs in, and so fetches URLs that the server names through the server's handler.
    pub fn uses_oauth(&self) -> bool {
        self.credentials.is_some()
    }

    pub(super) fn authorize(&self, server: &mut Server) {
        if let (Some(credentials), Server::Http { url, handler }) = (&self.credentials, server) {
            *handler = Authorizer::new(url.clone(), credentials.config(handler), handler.clone()).wrap(handler.clone());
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
