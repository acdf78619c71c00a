//! The catalog of `mcpassay reference server`: an entry for every feature, and the official suite's fixtures.
//!
//! Every read-only entry answers within about 100 ms when given its default arguments.

mod fixtures;
mod media;
mod notes;
mod prompts;
mod questions;
mod resources;
mod tools;

use std::{
    sync::{Arc, LazyLock},
    time::Duration,
};

use serde_json::{Value, json};

use crate::{Builder, Gateway, Limits, Prompt, Resource, Template, Tool};

/// Small, so that every list has several pages. The official suite reads only the first page of tools, where it needs
/// `echo_headers` and `json_schema_2020_12_tool`.
const PAGE_SIZE: usize = 8;

/// The entries without state are shared, so a process checks and compiles them once however many gateways it builds.
static TOOLS: LazyLock<Vec<Arc<Tool>>> = LazyLock::new(|| shared([tools::all(), questions::all(), fixtures::tools()]));
static PROMPTS: LazyLock<Vec<Arc<Prompt>>> = LazyLock::new(|| shared([prompts::all(), fixtures::prompts()]));
static RESOURCES: LazyLock<Vec<Arc<Resource>>> = LazyLock::new(|| shared([resources::all(), fixtures::resources()]));
static TEMPLATES: LazyLock<Vec<Arc<Template>>> =
    LazyLock::new(|| shared([resources::templates(), vec![fixtures::template()]]));

/// The demo, ready to be adjusted and built.
pub fn builder() -> Builder {
    let info = json!({
        "name": "mcpassay-reference",
        "version": env!("CARGO_PKG_VERSION"),
        "title": "mcpassay reference gateway",
        "description": "A server with an example of every feature.",
        "websiteUrl": "https://mcpassay.invalid/",
        "icons": media::icons(),
    });
    let builder = Gateway::builder("", "")
        .server_info(info)
        .instructions("Every tool, prompt and resource here is an example. Only the notes keep any state.")
        .page_size(PAGE_SIZE)
        .cache_ttl(Duration::from_secs(5))
        .audit_resources()
        .limits(Limits { task_poll_interval: Duration::from_millis(20), ..Limits::default() });
    let builder = TOOLS.iter().cloned().fold(builder, Builder::tool);
    let builder = PROMPTS.iter().cloned().fold(builder, Builder::prompt);
    let builder = RESOURCES.iter().cloned().fold(builder, Builder::resource);
    notes::register(TEMPLATES.iter().cloned().fold(builder, Builder::template))
}

fn shared<T>(groups: impl IntoIterator<Item = Vec<T>>) -> Vec<Arc<T>> {
    groups.into_iter().flatten().map(Arc::new).collect()
}

/// The schema of an object with these properties and no others.
fn object(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// The schema of a form with one required field.
fn one_field(name: &str, kind: &str) -> Value {
    json!({"type": "object", "properties": {name: {"type": kind}}, "required": [name]})
}

/// The parameters of a sampling request with one message.
fn sampling(prompt: &str) -> Value {
    json!({"messages": [crate::content::user(crate::content::text(prompt))], "maxTokens": 100})
}

/// A completer over a fixed list.
fn starting_with(options: &'static [&'static str]) -> impl Fn(&str, &Value) -> Vec<String> {
    move |prefix, _| options.iter().filter(|option| option.starts_with(prefix)).map(ToString::to_string).collect()
}

async fn pause(milliseconds: u64) {
    tokio::time::sleep(Duration::from_millis(milliseconds)).await;
}
