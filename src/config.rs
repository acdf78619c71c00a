//! `mcpassay.toml`: what cannot be guessed about a server.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use globset::Glob;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::{report::store, suggest};

/// Read from the working directory, unless `--config` names another file.
pub const DEFAULT_FILE: &str = "mcpassay.toml";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// Tools that may be called although they are not marked read-only.
    #[serde(deserialize_with = "globs")]
    pub allow_tools: Vec<Glob>,
    /// Suite files, relative to this file.
    pub suites: Vec<PathBuf>,
    /// Arguments that work, by tool.
    pub examples: BTreeMap<String, Map<String, Value>>,
    pub identities: Identities,
    pub mrtr: Mrtr,
}

/// Who we are to a protected server, unless an option says so.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Identities {
    pub first: Option<Identity>,
    pub second: Option<Identity>,
}

/// A token, or client credentials. The file names the variables that hold them, and has no secret itself.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Identity {
    pub token_env: Option<String>,
    pub client_id: Option<String>,
    pub client_secret_env: Option<String>,
    /// The only authorization server that may see the secret.
    pub issuer: Option<String>,
}

/// What the server promises about its `requestState`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mrtr {
    /// The tools, prompts and resource URIs whose state may be used only once.
    #[serde(deserialize_with = "globs")]
    pub single_use: Vec<Glob>,
    /// How long a state lasts. The check of expiry waits this long, and is skipped without it.
    pub expiry_seconds: Option<u16>,
}

impl Config {
    /// The file `named`, or else the default one if there is one.
    pub fn load(named: Option<&Path>) -> anyhow::Result<Self> {
        let Some(path) = named.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists())) else {
            return Ok(Self::default());
        };
        let read =
            || toml::from_str::<Self>(&store::read_text(path)?).map_err(|error| anyhow!(suggest::with_hint(&error)));
        let mut config = read().with_context(|| format!("cannot read {}", path.display()))?;
        for suite in &mut config.suites {
            *suite = path.with_file_name("").join(&suite);
        }
        Ok(config)
    }
}

fn globs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Glob>, D::Error> {
    let patterns = Vec::<String>::deserialize(deserializer)?;
    patterns.iter().map(|pattern| Glob::new(pattern).map_err(serde::de::Error::custom)).collect()
}
