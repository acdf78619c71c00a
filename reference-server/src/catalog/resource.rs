//! Resources, resource templates, and providers of resources that are not registered one by one.

use std::sync::OnceLock;

use futures_util::future::BoxFuture;
use mcpassay_protocol::shape::format::encode_literals;
use regex::Regex;
use serde_json::{Value, json};

use super::{Behavior, Entry, Kind};
use crate::{Call, Identity, Output, Result, content};

pub type Resource = Entry<ResourceBehavior>;
pub type Template = Entry<TemplateBehavior>;

#[derive(Debug)]
pub struct ResourceBehavior;

#[derive(Debug)]
pub struct TemplateBehavior;

/// A source of resources that come and go, such as files. What it has takes the place of a registered resource.
pub trait Provider: Send + Sync + 'static {
    /// The definitions of its resources. A provider that fails is left out of the list.
    fn list<'a>(&'a self, caller: Option<&'a Identity>) -> BoxFuture<'a, Result<Vec<Value>>>;

    /// The contents at `call.target`. Empty contents mean that it has no such resource.
    fn read(&self, call: Call) -> BoxFuture<'_, Result<Output>>;
}

impl Resource {
    /// A resource whose contents are made on each read. Empty contents mean that it does not exist.
    pub fn new<F>(uri: &str, name: &str, read: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        Self::define(json!({"uri": uri, "name": name}), ResourceBehavior, read)
    }

    pub fn text(uri: &str, name: &str, mime_type: &str, text: &str) -> Self {
        Self::fixed(uri, name, content::text_contents(uri, mime_type, text), text.len())
    }

    pub fn blob(uri: &str, name: &str, mime_type: &str, bytes: &[u8]) -> Self {
        Self::fixed(uri, name, content::blob_contents(uri, mime_type, bytes), bytes.len())
    }

    fn fixed(uri: &str, name: &str, contents: Value, size: usize) -> Self {
        let mime_type = contents["mimeType"].clone();
        let read = move |_| std::future::ready(Ok(Output::contents([contents.clone()])));
        Self::new(uri, name, read).with("mimeType", mime_type).with("size", size)
    }
}

impl Behavior for ResourceBehavior {
    const KIND: Kind = Kind::Resource;
    type Prepared = ();

    fn prepare(_: &Resource) -> Result<(), String> {
        Ok(())
    }
}

/// A URI template taken apart.
#[derive(Debug)]
pub struct Pattern {
    /// The text before the first variable, which rules out most URIs without a regular expression.
    prefix: String,
    variables: Vec<String>,
    source: String,
    regex: OnceLock<Option<Regex>>,
}

impl Template {
    /// Each `{variable}` stands for one or more characters other than `/`, and reaches the handler as an argument,
    /// not percent-decoded. Empty contents mean that the resource does not exist.
    pub fn new<F>(uri_template: &str, name: &str, read: impl Fn(Call) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Output>> + Send + 'static,
    {
        Self::define(json!({"uriTemplate": uri_template, "name": name}), TemplateBehavior, read)
    }

    /// Suggests values of a variable, given the text so far and the variables already chosen.
    pub fn complete(
        self,
        variable: &str,
        suggest: impl Fn(&str, &Value) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.completer(variable, Box::new(suggest))
    }

    pub(super) fn variables(&self, uri: &str) -> Option<Value> {
        let pattern = self.prepared().ok().filter(|pattern| uri.starts_with(&pattern.prefix))?;
        let captures = pattern.regex.get_or_init(|| Regex::new(&pattern.source).ok()).as_ref()?.captures(uri)?;
        let values = captures.iter().skip(1).flatten().map(|value| value.as_str());
        Some(pattern.variables.iter().zip(values).collect())
    }
}

impl Behavior for TemplateBehavior {
    const KIND: Kind = Kind::Template;
    type Prepared = Pattern;

    fn prepare(template: &Template) -> Result<Pattern, String> {
        let encoded = encode_literals(template.key());
        let mut parts = encoded.split('{');
        let prefix = parts.next().unwrap_or_default().to_owned();
        let (mut source, mut variables) = (format!("^{}", regex::escape(&prefix)), Vec::new());
        for (variable, literal) in parts.filter_map(|part| part.split_once('}')) {
            if !variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(format!("`{{{variable}}}` is not a plain variable"));
            }
            if variables.iter().any(|earlier| earlier == variable) {
                return Err(format!("the variable `{variable}` is used twice"));
            }
            variables.push(variable.to_owned());
            source.extend(["([^/]+)", &regex::escape(literal)]);
        }
        if variables.is_empty() {
            return Err("it has no variable".into());
        }
        Ok(Pattern { prefix, variables, source: source + "$", regex: OnceLock::new() })
    }
}
