//! `${...}` references as Claude, VS Code and Cursor write them, and `envFile`s.

use std::{
    path::{MAIN_SEPARATOR_STR, Path, PathBuf},
    sync::LazyLock,
};

use anyhow::{Context, bail};
use regex::Regex;
use serde::Deserialize;

use crate::{report::store, secrets};

pub struct Variables<'a> {
    pub workspace: PathBuf,
    pub inputs: Vec<Input>,
    pub environment: &'a dyn Fn(&str) -> Option<String>,
}

/// A value that VS Code would prompt for.
#[derive(Deserialize)]
pub struct Input {
    id: String,
    default: Option<String>,
    #[serde(default)]
    password: bool,
}

impl Variables<'_> {
    /// One pass: a reference inside a variable's value stays as it is.
    pub fn expand(&self, text: &str) -> anyhow::Result<String> {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once("${")
            && let Some((reference, after)) = after.split_once('}')
        {
            expanded += before;
            expanded += &self.resolve(reference)?;
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn resolve(&self, reference: &str) -> anyhow::Result<String> {
        if let Some((name, default)) = reference.split_once(":-") {
            let value = self.variable(name.strip_prefix("env:").unwrap_or(name));
            return Ok(value.ok().filter(|value| !value.is_empty()).unwrap_or_else(|| default.to_owned()));
        }
        match reference.split_once(':') {
            Some(("env", name)) => self.variable(name),
            Some(("input", id)) => self.input(id),
            Some(_) => bail!("only an editor can fill in ${{{reference}}}; use ${{env:NAME}}"),
            None => Ok(match reference {
                "workspaceFolder" | "workspaceRoot" => self.workspace.display().to_string(),
                "workspaceFolderBasename" => self.workspace.file_name().unwrap_or_default().display().to_string(),
                "userHome" => std::env::home_dir().context("the home folder is unknown")?.display().to_string(),
                "pathSeparator" | "/" => MAIN_SEPARATOR_STR.to_owned(),
                name => self.variable(name)?,
            }),
        }
    }

    fn variable(&self, name: &str) -> anyhow::Result<String> {
        let value = (self.environment)(name).with_context(|| format!("the environment variable {name} is not set"))?;
        if secrets::is_sensitive_name(name) {
            secrets::add(&value);
        }
        Ok(value)
    }

    fn input(&self, id: &str) -> anyhow::Result<String> {
        let name = format!("MCPASSAY_INPUT_{}", id.replace(|c: char| !c.is_ascii_alphanumeric(), "_").to_uppercase());
        let input = self.inputs.iter().find(|input| input.id == id);
        let value = self.variable(&name).ok().or_else(|| input?.default.clone()).with_context(|| {
            format!("VS Code would prompt for ${{input:{id}}}; give its value in the environment variable {name}")
        })?;
        if input.is_some_and(|input| input.password) {
            secrets::add(&value);
        }
        Ok(value)
    }
}

/// `NAME=value` lines. As in the editors, and unlike in the dotenv crates, `$` and inner spaces are plain text.
pub fn read_env_file(path: &Path) -> anyhow::Result<Vec<(String, String)>> {
    static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#"(?:"((?:\\.|[^"\\])*)"|'([^']*)'|(.*?))"#;
        Regex::new(&format!(r"(?mR)^[ \t]*(?:export[ \t]+)?([[:word:].-]+)[ \t]*=[ \t]*{value}(?:[ \t]+#.*|[ \t]*)$"))
            .expect("a valid pattern")
    });
    let text = store::read_text(path).with_context(|| format!("cannot read `envFile` {}", path.display()))?;
    let pairs = ASSIGNMENT.captures_iter(&text).map(|line| {
        let value = match line.get(2) {
            Some(quoted) => quoted.as_str().replace("\\n", "\n").replace("\\\"", "\""),
            None => line.get(3).or(line.get(4)).map_or("", |value| value.as_str()).to_owned(),
        };
        (line[1].to_owned(), value)
    });
    Ok(pairs.collect())
}
