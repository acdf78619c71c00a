//! What a client has declared that it can answer.

use mcpassay_protocol::{
    Revision::{self, V2025_06_18, V2025_11_25},
    jsonrpc::{RpcError, code},
    meta, shape,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Ask, ROOTS, SAMPLING};
use crate::{Error, Result, wire};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Capabilities {
    roots: bool,
    sampling: bool,
    sampling_tools: bool,
    sampling_context: bool,
    forms: bool,
    urls: bool,
    /// The tasks extension of the modern era.
    pub tasks: bool,
}

impl Capabilities {
    /// A capability that the revision lacks counts for nothing.
    pub fn read(declared: &Value, revision: Revision) -> Self {
        let (sampling, elicitation) = (&declared["sampling"], &declared["elicitation"]);
        let has_modes = revision >= V2025_11_25;
        let urls = has_modes && elicitation["url"].is_object();
        Self {
            roots: declared["roots"].is_object(),
            sampling: sampling.is_object(),
            sampling_tools: has_modes && sampling["tools"].is_object(),
            sampling_context: !has_modes || sampling["context"].is_object(),
            // Naming no mode means forms.
            forms: revision >= V2025_06_18 && elicitation.is_object() && (!urls || elicitation["form"].is_object()),
            urls,
            tasks: revision.is_modern() && declared["extensions"][meta::TASKS_EXTENSION].is_object(),
        }
    }

    /// Fails unless the client can answer every question. A malformed question is a crash.
    pub fn require(self, ask: &Ask, revision: Revision) -> Result<()> {
        let first_fault = |revision| ask.requests.values().find_map(|request| fault(request, revision));
        if let Some(fault) = first_fault(Revision::LATEST_LEGACY) {
            return Err(Error::Crashed(format!("bad input request: {fault}")));
        }
        let mut missing = Value::Null;
        for (_, path) in ask.requests.values().flat_map(|request| self.needs(request)).filter(|(has, _)| !has) {
            let capability = path.iter().fold(&mut missing, |parent, name| &mut parent[*name]);
            if capability.is_null() {
                *capability = json!({});
            }
        }
        match missing {
            Value::Null if revision >= Revision::LATEST_LEGACY || first_fault(revision).is_none() => Ok(()),
            Value::Null => Err(Error::Failed(format!("This needs input that revision {revision} cannot ask for"))),
            _ if revision.is_modern() => Err(lacking(missing).into()),
            _ => Err(Error::Failed(lacking(missing).message)),
        }
    }

    /// The capabilities that one request needs: whether the client has each, and its path.
    fn needs(self, request: &Value) -> Vec<(bool, &'static [&'static str])> {
        let params = &request["params"];
        match request["method"].as_str() {
            Some(ROOTS) => vec![(self.roots, &["roots"])],
            Some(SAMPLING) => {
                let uses_tools = params.get("tools").or(params.get("toolChoice")).is_some();
                let uses_context = params.get("includeContext").is_some_and(|context| context != "none");
                vec![
                    (self.sampling, &["sampling"]),
                    (self.sampling_tools || !uses_tools, &["sampling", "tools"]),
                    (self.sampling_context || !uses_context, &["sampling", "context"]),
                ]
            }
            _ if params["mode"] == "url" => vec![(self.urls, &["elicitation", "url"])],
            _ => vec![(self.forms, &["elicitation", "form"])],
        }
    }
}

/// Why a request is malformed on a legacy revision's wire.
fn fault(request: &Value, revision: Revision) -> Option<String> {
    let mut request = request.clone();
    wire::input_request(&mut request["params"], revision);
    shape::request(revision, &request)?.violations.first().map(ToString::to_string)
}

pub(crate) fn needs_tasks() -> RpcError {
    lacking(json!({"extensions": {meta::TASKS_EXTENSION: {}}}))
}

fn lacking(capabilities: Value) -> RpcError {
    RpcError::new(code::MISSING_CLIENT_CAPABILITY, format!("The client must declare the capabilities {capabilities}"))
        .with_data(json!({"requiredCapabilities": capabilities}))
}
