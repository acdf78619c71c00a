//! Tools.

use std::sync::OnceLock;

use mcpassay_protocol::{
    headers::{self, Binding},
    schema::{self, Problem, Validator, Validity},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Behavior, Entry, Kind};
use crate::{Call, Error, Output, Result, audit::Redaction};

const MAX_NAME_BYTES: usize = 128;

pub type Tool = Entry<ToolBehavior>;

/// Whether a call may become a task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskSupport {
    #[default]
    Forbidden,
    Optional,
    Required,
}

#[derive(Debug, Default)]
pub struct ToolBehavior {
    pub(crate) tasks: TaskSupport,
    pub(crate) is_hosted: bool,
    pub(crate) redaction: Redaction,
}

type LazyValidator = OnceLock<Result<Validator, Problem>>;

/// A tool's header annotations, and its validators, which are compiled on first use.
#[derive(Debug)]
pub struct Prepared {
    pub(crate) bindings: Vec<Binding>,
    input: LazyValidator,
    output: LazyValidator,
}

impl Tool {
    /// A tool that takes no arguments, until it is given an [`input`](Self::input) schema.
    pub fn new<F>(name: &str, description: &str, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        let no_arguments = json!({"type": "object", "additionalProperties": false});
        let definition = json!({"name": name, "description": description, "inputSchema": no_arguments});
        Self::define(definition, ToolBehavior::default(), handler)
    }

    /// The JSON Schema of the arguments. It is advertised as written, and no call that breaks it reaches the handler.
    pub fn input(self, schema: Value) -> Self {
        self.with("inputSchema", schema)
    }

    /// The JSON Schema of [`Output::structured`]. No result that breaks it reaches the client.
    pub fn output(self, schema: Value) -> Self {
        self.with("outputSchema", schema)
    }

    /// Declares that the tool changes nothing.
    pub fn read_only(self) -> Self {
        self.hint("readOnlyHint", true)
    }

    /// Sets one of the tool's annotations, such as `destructiveHint`.
    pub fn hint(self, name: &str, value: bool) -> Self {
        let mut annotations = self.definition["annotations"].as_object().cloned().unwrap_or_default();
        annotations.insert(name.to_owned(), value.into());
        self.with("annotations", annotations)
    }

    pub fn tasks(mut self, support: TaskSupport) -> Self {
        self.behavior.tasks = support;
        self
    }

    /// Makes every call a task that the host finishes, from any process, through [`Gateway::task`]. The handler only
    /// hands the work over, and what it returns is dropped unless it is an error.
    ///
    /// [`Gateway::task`]: crate::Gateway::task
    pub fn hosted(mut self) -> Self {
        self.behavior.is_hosted = true;
        self.tasks(TaskSupport::Required)
    }

    pub fn redact(mut self, redaction: Redaction) -> Self {
        self.behavior.redaction = redaction;
        self
    }

    pub(crate) fn check_arguments(&self, arguments: &Value) -> Result<()> {
        match validate(&self.prepared()?.input, &self.definition["inputSchema"], arguments)? {
            None => Ok(()),
            Some(fault) => Err(Error::Failed(format!("Invalid arguments: {fault}"))),
        }
    }

    pub(crate) fn check_structure(&self, Output(result): &Output) -> Result<()> {
        let Some(schema) = self.definition.get("outputSchema").filter(|_| result["isError"] != true) else {
            return Ok(());
        };
        let structured = result.get("structuredContent").ok_or_else(|| Error::crashed("no structured content"))?;
        match validate(&self.prepared()?.output, schema, structured)? {
            None => Ok(()),
            Some(fault) => Err(Error::Crashed(format!("the result breaks the output schema: {fault}"))),
        }
    }
}

/// What is wrong with `instance`, in at most a few hundred bytes.
fn validate(compiled: &LazyValidator, schema: &Value, instance: &Value) -> Result<Option<String>> {
    let validator = compiled.get_or_init(|| Validator::new(schema)).as_ref().map_err(Error::crashed)?;
    let mut fault = match validator.validate(instance) {
        Validity::Valid => return Ok(None),
        Validity::Invalid(mismatch) => mismatch.to_string(),
        Validity::Undecided(limit) => limit,
    };
    // The message opens with the offending value, which may be huge, and ends with the reason.
    if let Some(excess) = fault.len().checked_sub(400) {
        fault.replace_range(..fault.ceil_char_boundary(excess), "...");
    }
    Ok(Some(fault))
}

impl Behavior for ToolBehavior {
    const KIND: Kind = Kind::Tool;
    type Prepared = Prepared;

    fn prepare(tool: &Tool) -> Result<Prepared, String> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        if tool.key().len() > MAX_NAME_BYTES || !tool.key().bytes().all(is_allowed) {
            return Err(format!("a tool's name has up to {MAX_NAME_BYTES} letters, digits, `_`, `-` and `.`"));
        }
        for field in ["inputSchema", "outputSchema"] {
            if let Some(problem) = tool.definition.get(field).and_then(|it| schema::check(it).into_iter().next()) {
                return Err(format!("its {field} is unusable: {problem}"));
            }
        }
        let bindings = headers::bindings(&tool.definition["inputSchema"]).map_err(|error| error.to_string())?;
        Ok(Prepared { bindings, input: OnceLock::new(), output: OnceLock::new() })
    }

    fn supports_tasks(&self) -> bool {
        self.tasks != TaskSupport::Forbidden
    }
}
