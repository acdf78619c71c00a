//! Servers from the files that MCP clients keep: `mcp.json`, `.mcp.json` and `claude_desktop_config.json`.

mod variables;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};
use url::Url;

use self::variables::{Input, Variables};
use crate::{
    process::Program,
    report::{store, words},
    secrets,
};

/// Where Claude and Cursor, VS Code, and VS Code's `settings.json` keep their servers.
const SERVER_TABLES: [&str; 4] = ["/mcpServers", "/servers", "/mcp/servers", "/mcp.servers"];
const INPUT_LISTS: [&str; 3] = ["/inputs", "/mcp/inputs", "/mcp.inputs"];

#[derive(Debug)]
pub struct ServerEntry {
    pub name: String,
    pub disabled: bool,
    /// A mistake in one entry, or a variable that it lacks, spoils only that entry.
    pub endpoint: anyhow::Result<Endpoint>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Endpoint {
    Remote { url: Url, headers: Vec<(String, String)> },
    Local(Program),
}

/// Every server in the file, in its order. Their credentials are given to [`secrets`].
pub fn load(path: &Path) -> anyhow::Result<Vec<ServerEntry>> {
    read(path, &|name| std::env::var(name).ok()).with_context(|| format!("cannot read servers from {}", path.display()))
}

/// The entries with these names, even if disabled; with no names, all that are enabled.
pub fn select(mut entries: Vec<ServerEntry>, names: &[String]) -> anyhow::Result<Vec<ServerEntry>> {
    if let Some(unknown) = names.iter().find(|name| entries.iter().all(|entry| entry.name != **name)) {
        let known = words::first_few(entries.iter().map(|entry| words::plain(&entry.name)), 20);
        bail!("the file has no server named `{unknown}`; it has {known}");
    }
    entries.retain(|entry| if names.is_empty() { !entry.disabled } else { names.contains(&entry.name) });
    ensure!(!entries.is_empty(), "every server in the file is disabled; choose one with --name");
    Ok(entries)
}

fn read(path: &Path, environment: &dyn Fn(&str) -> Option<String>) -> anyhow::Result<Vec<ServerEntry>> {
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    let file: Value = jsonc_parser::parse_to_serde_value(&store::read_text(path)?, &options)?;
    let inputs = INPUT_LISTS.iter().filter_map(|pointer| file.pointer(pointer)?.as_array()).flatten();
    let inputs = inputs.filter_map(|input| Input::deserialize(input).ok()).collect();
    let variables = Variables { workspace: workspace_of(path)?, inputs, environment };

    let mut servers = Map::new();
    for (pointer, table) in SERVER_TABLES.iter().filter_map(|pointer| Some((pointer, file.pointer(pointer)?))) {
        for (name, entry) in
            table.as_object().with_context(|| format!("{pointer} is not an object of named servers"))?
        {
            let earlier = servers.insert(name.clone(), entry.clone());
            ensure!(earlier.is_none_or(|earlier| earlier == *entry), "`{}` is defined twice", words::plain(name));
        }
    }
    ensure!(!servers.is_empty(), "it has no server under `mcpServers`, `servers` or `mcp.servers`");
    let entries = servers.into_iter().map(|(name, entry)| ServerEntry {
        name,
        disabled: entry["disabled"] == true || entry["enabled"] == false,
        endpoint: endpoint(&Fields { entry: &entry, variables: &variables }),
    });
    Ok(entries.collect())
}

/// The project that a file belongs to: its folder, or the one above an editor's own folder.
fn workspace_of(path: &Path) -> anyhow::Result<PathBuf> {
    let mut folder = std::path::absolute(path)?;
    folder.pop();
    if [".vscode", ".cursor"].iter().any(|editor| folder.ends_with(editor)) {
        folder.pop();
    }
    Ok(folder)
}

fn endpoint(fields: &Fields) -> anyhow::Result<Endpoint> {
    let has = |key| !fields.entry[key].is_null();
    match (fields.entry["type"].as_str(), has("command"), has("url")) {
        (_, false, false) => bail!("the entry has neither `command` nor `url`"),
        (None, true, true) => bail!("the entry has both `command` and `url`; say which is meant with `type`"),
        (Some("stdio"), true, _) | (_, true, false) => local(fields),
        _ => remote(fields),
    }
}

fn remote(fields: &Fields) -> anyhow::Result<Endpoint> {
    let url = Url::parse(&fields.text("url")?.unwrap_or_default()).context("`url` is not a URL")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "`url` must start with http:// or https://");
    secrets::add_from_url(&url);
    let headers = fields.pairs("headers")?;
    headers.iter().for_each(|(name, value)| secrets::add_named(name, value));
    Ok(Endpoint::Remote { url, headers })
}

fn local(fields: &Fields) -> anyhow::Result<Endpoint> {
    let workspace = &fields.variables.workspace;
    let command = fields.text("command")?.filter(|command| !command.is_empty()).context("`command` is empty")?;
    let cwd = fields.text("cwd")?.map_or_else(|| workspace.clone(), |cwd| workspace.join(cwd));
    ensure!(cwd.is_dir(), "`cwd` is {}, which is not a folder", cwd.display());

    let mut argv = fields.list("args")?;
    // Cursor lets the arguments be part of the command.
    let holds_arguments = argv.is_empty() && !command.contains('\\') && !cwd.join(&command).exists();
    let words = if holds_arguments { shell_words::split(&command).context("`command`")? } else { vec![command] };
    argv.splice(..0, words);
    secrets::add_from_arguments(&argv);

    let mut env = match fields.text("envFile")? {
        Some(file) => variables::read_env_file(&workspace.join(file))?,
        None => Vec::new(),
    };
    env.extend(fields.pairs("env")?);
    env.iter().for_each(|(name, value)| secrets::add_named(name, value));
    Ok(Endpoint::Local(Program { argv, env, cwd: Some(cwd) }))
}

/// An entry's members, with variables filled in. Errors name the member and never quote it, as it may be a credential.
struct Fields<'a> {
    entry: &'a Value,
    variables: &'a Variables<'a>,
}

impl Fields<'_> {
    fn text(&self, key: &str) -> anyhow::Result<Option<String>> {
        self.scalar(&self.entry[key]).with_context(|| format!("`{key}`"))
    }

    fn list(&self, key: &str) -> anyhow::Result<Vec<String>> {
        let item = |(index, item)| self.scalar(item).with_context(|| format!("`{key}[{index}]`")).transpose();
        match &self.entry[key] {
            Value::Null => Ok(Vec::new()),
            Value::Array(items) => items.iter().enumerate().filter_map(item).collect(),
            _ => bail!("`{key}` must be an array"),
        }
    }

    fn pairs(&self, key: &str) -> anyhow::Result<Vec<(String, String)>> {
        let pair = |(name, value): (&String, _)| {
            let value = self.scalar(value).with_context(|| format!("`{key}.{name}`")).transpose()?;
            Some(value.map(|value| (name.clone(), value)))
        };
        match &self.entry[key] {
            Value::Null => Ok(Vec::new()),
            Value::Object(members) => members.iter().filter_map(pair).collect(),
            _ => bail!("`{key}` must be an object"),
        }
    }

    fn scalar(&self, value: &Value) -> anyhow::Result<Option<String>> {
        match value {
            Value::Null => Ok(None),
            Value::String(text) => self.variables.expand(text).map(Some),
            Value::Bool(_) | Value::Number(_) => Ok(Some(value.to_string())),
            Value::Array(_) | Value::Object(_) => bail!("it must be a string"),
        }
    }
}

#[cfg(test)]
mod tests;
