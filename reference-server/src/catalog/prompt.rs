//! Prompts.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Behavior, Entry, Kind};
use crate::{Call, Error, Output, Result};

pub type Prompt = Entry<PromptBehavior>;

#[derive(Debug)]
pub struct PromptBehavior;

impl Prompt {
    pub fn new<F>(name: &str, description: &str, handler: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        Self::define(json!({"name": name, "description": description}), PromptBehavior, handler)
    }

    /// Declares an argument without which the handler is not reached.
    pub fn required(self, name: &str, description: &str) -> Self {
        self.argument(json!({"name": name, "description": description, "required": true}))
    }

    pub fn optional(self, name: &str, description: &str) -> Self {
        self.argument(json!({"name": name, "description": description, "required": false}))
    }

    /// Suggests values of an argument, given the text so far and the arguments already chosen.
    pub fn complete(
        self,
        argument: &str,
        suggest: impl Fn(&str, &Value) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.completer(argument, Box::new(suggest))
    }

    fn argument(self, argument: Value) -> Self {
        let all: Value = self.arguments().cloned().chain([argument]).collect();
        self.with("arguments", all)
    }

    fn arguments(&self) -> impl Iterator<Item = &Value> {
        self.definition["arguments"].as_array().into_iter().flatten()
    }

    pub(crate) fn check_arguments(&self, given: &Value) -> Result<()> {
        if !given.as_object().is_some_and(|given| given.values().all(Value::is_string)) {
            return Err(Error::invalid_params("The arguments of a prompt must be strings"));
        }
        let mut required = self.arguments().filter(|it| it["required"] == true).filter_map(|it| it["name"].as_str());
        match required.find(|name| given.get(name).is_none()) {
            Some(name) => Err(Error::invalid_params(format!("The argument `{name}` is required"))),
            None => Ok(()),
        }
    }
}

impl Behavior for PromptBehavior {
    const KIND: Kind = Kind::Prompt;
    type Prepared = ();

    fn prepare(prompt: &Prompt) -> Result<(), String> {
        let mut seen = HashSet::new();
        match prompt.arguments().map(|argument| &argument["name"]).find(|name| !seen.insert(*name)) {
            Some(name) => Err(format!("the argument {name} is declared twice")),
            None => Ok(()),
        }
    }
}
