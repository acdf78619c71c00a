//! The options that name a server and say how to treat it.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use globset::{Glob, GlobSet};
use http::{HeaderMap, HeaderName, HeaderValue};
use url::Url;

use super::access::AccessArgs;
use crate::{
    config::Config,
    fixtures,
    mcp_json::{self, Endpoint, ServerEntry},
    probe::Timeouts,
    process::Program,
    reference,
    results::{self, Transport},
    secrets,
    target::{NetworkOptions, Remote, Target},
};

#[derive(Clone, Debug, clap::Args)]
pub struct TargetArgs {
    /// The server's URL: Streamable HTTP or HTTP+SSE, found by probing
    pub url: Option<String>,
    /// The server's command. Alone it speaks stdio; with a URL it is started, waited for and stopped
    #[arg(last = true, value_name = "CMD")]
    pub command: Vec<String>,
    /// Test the bundled reference gateway, over this transport [default: http]
    #[arg(long, value_name = "TRANSPORT", num_args = 0..=1, require_equals = true, default_missing_value = "http")]
    #[arg(conflicts_with_all = ["url", "command"])]
    pub reference: Option<Transport>,
    /// Test the servers in this mcp.json, .mcp.json or claude_desktop_config.json
    #[arg(long, value_name = "FILE", conflicts_with_all = ["url", "command", "reference", "header"])]
    pub servers: Option<PathBuf>,
    /// Only the server with this name in --servers
    #[arg(long, requires = "servers")]
    pub name: Vec<String>,
    /// Read settings from this file [default: mcpassay.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Put the reference under a fault, to see what a failure looks like
    #[arg(long, value_name = "NAME", requires = "reference")]
    pub fault: Vec<String>,
    /// Send this header with every request to the server's origin
    #[arg(short = 'H', long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    /// Also call the tools that match, though they are not marked read-only
    #[arg(long, value_name = "GLOB")]
    pub allow_tool: Vec<Glob>,
    /// Also call the official conformance suite's test tools, and run the checks that they make possible
    #[arg(long)]
    pub fixtures: bool,
    /// How long one answer may take [default: 10]. A start may take twice that, and at least 10
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    pub timeout: Option<Duration>,
    #[command(flatten)]
    pub network: NetworkOptions,
    #[command(flatten)]
    pub access: AccessArgs,
}

impl TargetArgs {
    pub fn config(&self) -> anyhow::Result<Config> {
        Config::load(self.config.as_deref())
    }

    /// Every server that is named. An entry of `--servers` that cannot be used is a target without a verdict.
    pub async fn targets(&self) -> anyhow::Result<Vec<Result<Target, Box<results::Target>>>> {
        ensure!(self.url.is_some() || !self.access.is_given(), "tokens are for one server, which is named by its URL");
        let Some(file) = &self.servers else { return Ok(vec![Ok(self.named_directly().await?)]) };
        let entries = mcp_json::select(mcp_json::load(file)?, &self.name)?;
        Ok(entries.into_iter().map(|entry| self.named_in(file, entry)).collect())
    }

    fn named_in(
        &self,
        file: &Path,
        ServerEntry { name, endpoint, .. }: ServerEntry,
    ) -> Result<Target, Box<results::Target>> {
        let target = endpoint.and_then(|endpoint| match endpoint {
            Endpoint::Local(program) => Ok(Target::stdio(program)),
            Endpoint::Remote { url, headers } => {
                let headers: Vec<_> = headers.iter().map(|(name, value)| format!("{name}: {value}")).collect();
                Ok(Target::at(self.remote(url, &headers)?, None))
            }
        });
        match target {
            Ok(mut target) => {
                target.invocation = shell_words::join(["--servers", &file.to_string_lossy(), "--name", &name]);
                target.name = name;
                Ok(target)
            }
            Err(error) => {
                Err(results::Target { name, incomplete: Some(format!("{error:#}")), ..Default::default() }.into())
            }
        }
    }

    async fn named_directly(&self) -> anyhow::Result<Target> {
        secrets::add_from_arguments(&self.command);
        let program = (!self.command.is_empty()).then(|| Program::new(self.command.clone()));
        match (self.reference, &self.url, program) {
            (Some(transport), ..) => reference::target(&self.fault, transport).await,
            (None, Some(url), program) => {
                let remote = self.remote(parse_url(url)?, &self.header)?;
                let access = self.access.access(&self.config()?.identities, remote.has_authorization()).await?;
                Ok(Target::at(remote.with_access(access), program))
            }
            (None, None, Some(program)) => {
                ensure!(self.header.is_empty(), "--header needs a URL: a stdio server has no headers");
                Ok(Target::stdio(program))
            }
            (None, None, None) => bail!("name a server: a URL, `-- COMMAND`, --servers FILE or --reference"),
        }
    }

    fn remote(&self, url: Url, headers: &[String]) -> anyhow::Result<Remote> {
        let headers = headers.iter().map(|header| parse_header(header)).collect::<anyhow::Result<HeaderMap>>()?;
        Remote::new(url, headers, &self.network)
    }

    pub fn allowed_tools(&self, config: &Config) -> anyhow::Result<GlobSet> {
        let fixtures = fixtures::globs().filter(|_| self.fixtures || self.reference.is_some());
        Ok(GlobSet::new(self.allow_tool.iter().chain(&config.allow_tools).cloned().chain(fixtures))?)
    }

    pub fn timeouts(&self) -> Timeouts {
        self.timeout.map_or_else(Timeouts::default, Timeouts::new)
    }

    /// The options that a reproducer repeats. A header that may be a credential is read from a variable instead.
    pub fn repeated(&self) -> Vec<String> {
        let option = |name: &str, value: &str| format!("--{name} {}", shell_words::quote(value));
        let header = |header: &String| {
            let (name, _) = parse_header(header).ok()?;
            let variable = name.as_str().to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            Some(match secrets::is_sensitive_name(name.as_str()) || secrets::redact(header) != *header {
                true => format!("--header {}\"$MCP_{variable}\"", shell_words::quote(&format!("{name}: "))),
                false => option("header", header),
            })
        };
        let NetworkOptions { ca_cert, client_cert, client_key, rate } = &self.network;
        let files =
            [("config", &self.config), ("ca-cert", ca_cert), ("client-cert", client_cert), ("client-key", client_key)];
        (self.header.iter().filter_map(header))
            .chain(self.allow_tool.iter().map(|glob| option("allow-tool", glob.glob())))
            .chain(self.fixtures.then(|| "--fixtures".to_owned()))
            .chain(self.timeout.map(|timeout| option("timeout", &timeout.as_secs_f64().to_string())))
            .chain(files.into_iter().filter_map(|(name, path)| Some(option(name, &path.as_ref()?.to_string_lossy()))))
            .chain(self.access.repeated())
            .chain(rate.map(|rate| option("rate", &rate.to_string())))
            .collect()
    }
}

pub fn parse_url(text: &str) -> anyhow::Result<Url> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if text.contains("://") => bail!("the server's URL is not valid: {error}"),
        _ => bail!("the server's URL must start with http:// or https://; a command goes after `--`"),
    }
}

/// The errors do not repeat the value, which may be a credential.
pub fn parse_header(text: &str) -> anyhow::Result<(HeaderName, HeaderValue)> {
    let (name, value) = text.split_once(':').context("--header takes 'Name: value', and one has no colon")?;
    let name = HeaderName::try_from(name.trim()).ok().context("--header has a name that HTTP does not allow")?;
    let value = HeaderValue::try_from(value.trim()).ok();
    Ok((name.clone(), value.with_context(|| format!("--header {name} has a character that HTTP does not allow"))?))
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    const YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && *seconds <= YEAR);
    seconds.map(Duration::from_secs_f64).ok_or_else(|| "it must be a positive number of seconds".into())
}
