//! The driver contract of `@modelcontextprotocol/conformance`.
//!
//! Such a driver knows a fixed set of scenario names, and for most of them calls one tool by name. So each of our
//! scenarios borrows the name whose known behaviour suits it.

use mcpassay_protocol::Revision;
use serde_json::{Value, json};

use super::{Scenario, Stage};

/// What a scenario asks of an official driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Official {
    /// To list the tools and call one, whichever.
    AnyCall,
    /// To call the scenario's own tool.
    OwnTool,
    /// What it does under this scenario name.
    Named(&'static str),
    /// Nothing that such a driver is known to do.
    Unable,
}

const TOOLS_CALL: &str = "tools_call";
pub const CUSTOM_HEADERS: Official = Official::Named("http-custom-headers");
pub const ELICITATION: Official = Official::Named("elicitation-sep1034-client-defaults");

impl Official {
    pub(super) fn name(self) -> &'static str {
        if let Self::Named(name) = self { name } else { TOOLS_CALL }
    }

    /// The one tool that the driver calls, if it does not go by the list.
    fn tool(self) -> Option<&'static str> {
        match self {
            ELICITATION => Some("test_client_elicitation_defaults"),
            Self::Named(name) => name.starts_with("auth/").then_some("test-tool"),
            _ => Some("add_numbers"),
        }
    }
}

impl Stage {
    /// Sets the driver's variables, and renames a tool to what the driver calls. Gives the old name and the new.
    pub(super) fn cue_official_driver(&mut self, scenarios: &[&Scenario]) -> Option<(String, &'static str)> {
        let mut cues = scenarios.iter().map(|scenario| scenario.official);
        let cue = cues.find(|cue| *cue != Official::AnyCall).unwrap_or(Official::AnyCall);
        if cue == CUSTOM_HEADERS {
            let calls = self.tools.iter().map(|tool| json!({"name": tool.name(), "arguments": tool.arguments}));
            self.context.insert("toolCalls".into(), calls.collect());
        }
        let version = self.revision.max(Revision::LATEST_LEGACY);
        self.env.push(("MCP_CONFORMANCE_SCENARIO".into(), cue.name().into()));
        self.env.push(("MCP_CONFORMANCE_PROTOCOL_VERSION".into(), version.to_string()));
        if !self.context.is_empty() {
            self.context.insert("name".into(), cue.name().into());
            self.env.push(("MCP_CONFORMANCE_CONTEXT".into(), Value::from(self.context.clone()).to_string()));
        }
        let own = self.tools.iter().position(|tool| tool.owner.is_some_and(|owner| owner.official == cue));
        let (tool, called) = (&mut self.tools[own.filter(|_| cue != Official::AnyCall).unwrap_or(0)], cue.tool()?);
        let renamed = (tool.name().to_owned(), called);
        tool.definition["name"] = called.into();
        Some(renamed)
    }
}
