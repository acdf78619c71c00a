//! `mcpassay reference client`: the reference client, driven through all that a server offers.

use std::{
    io::Write,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::{Context, ensure};
use http::{HeaderMap, HeaderName, HeaderValue};
use mcpassay_protocol::Revisions;
use mcpassay_reference_client::{
    Launcher, Options, Server,
    driver::{Driver, Outcome, Scenario, Step, Unattended},
    network,
    oauth::Authorizer,
};
use url::Url;

use super::{
    Exit,
    login::{LoginArgs, remembering_tokens},
};
use crate::{
    faults::{self, Layer},
    interrupt::interrupted,
    process::{Process, Program},
    report::words,
    secrets,
};

/// How long a stdio server has to exit by itself once its input has ended.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const LINE_CHARACTERS: usize = 400;

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("target").required(true))]
pub struct Args {
    /// The server's URL, for Streamable HTTP or HTTP+SSE
    #[arg(group = "target")]
    url: Option<String>,
    /// The command that starts a stdio server
    #[arg(last = true, group = "target", value_name = "CMD", conflicts_with = "login")]
    command: Vec<String>,
    /// Also call the tools that are not marked read-only
    #[arg(long)]
    all_tools: bool,
    /// Send this header with every HTTP request
    #[arg(long = "header", value_name = "NAME: VALUE", conflicts_with = "command")]
    headers: Vec<String>,
    /// The revisions to speak: one, a range such as 2025-06-18.., legacy, modern or all
    #[arg(long = "revision", value_name = "R", default_value = "all")]
    revisions: Revisions,
    /// How long one request may take
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    timeout: Duration,
    /// Give the client this fault; may be repeated
    #[arg(long, value_name = "NAME")]
    fault: Vec<String>,
    #[command(flatten)]
    login: LoginArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        ensure!(self.revisions.first <= self.revisions.last, "--revision {} holds no revision", self.revisions);
        let options = Options {
            host: Arc::new(Unattended::new(|warning| say(std::io::stderr(), &format!("warning: {warning}")))),
            headers: parse_headers(&self.headers)?,
            revisions: self.revisions,
            request_timeout: self.timeout,
            ..Options::default()
        };
        let scenario = Scenario::from_variables(|name| std::env::var(name).ok())?;
        let (child, layer) = (Child::default(), faults::client::stack(&self.fault)?);
        let (mut server, authorizer) = match &self.url {
            Some(url) => http_server(url, &self.login, scenario.as_ref()).await?,
            None => (child.server(Program::new(self.command), layer.clone()), None),
        };
        if let Server::Http { handler, .. } = &mut server {
            *handler = layer.wrap_http(handler.clone());
        }
        // The official suite's mocks mark nothing, and expect their tools to be called.
        let driver = Driver { read_only: !self.all_tools && scenario.is_none(), options, scenario };
        let ending = tokio::select! {
            () = interrupted() => Err("interrupted".to_owned()),
            failures = drive(driver, server, authorizer) => failures,
        };
        let log = child.stop().await;
        let exit = match ending {
            Ok(0) => return Ok(Exit::Passed),
            Ok(_) => Exit::Failed,
            Err(cause) => {
                say(std::io::stderr(), &format!("error: {cause}"));
                Exit::NoVerdict
            }
        };
        log.lines().for_each(|line| say(std::io::stderr(), &format!("server: {line}")));
        Ok(exit)
    }
}

/// Logging in comes first, as a person takes longer than a request may.
async fn drive(driver: Driver, server: Server, authorizer: Option<Authorizer>) -> Result<usize, String> {
    if let Some(authorizer) = authorizer {
        authorizer.log_in().await.map_err(|error| format!("cannot log in: {error}"))?;
    }
    driver.run(server, print_step).await.map_err(|error| format!("cannot connect: {error}"))
}

async fn http_server(
    url: &str,
    login: &LoginArgs,
    scenario: Option<&Scenario>,
) -> anyhow::Result<(Server, Option<Authorizer>)> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.context("the URL must be a whole http:// or https:// URL; a command goes after `--`")?;
    ensure!(url.username().is_empty() && url.password().is_none(), "give credentials with --header, not in the URL");
    secrets::add_from_url(&url);
    let http = if login.is_wanted() || scenario.is_some_and(Scenario::uses_oauth) {
        remembering_tokens(network::guarded(network::client_builder(), Some(&url))?)
    } else {
        network::handler(network::client_builder().build()?)
    };
    let authorizer = login.authorizer(&url, &http).await?;
    let handler = authorizer.as_ref().map_or(http.clone(), |authorizer| authorizer.wrap(http));
    Ok((Server::Http { url, handler }, authorizer))
}

/// The stdio server's process. If the client starts another, that takes its place.
#[derive(Clone, Default)]
struct Child(Arc<Mutex<Option<Process>>>);

impl Child {
    fn server(&self, program: Program, layer: Layer) -> Server {
        secrets::add_from_arguments(&program.argv);
        let child = self.clone();
        Server::Stdio(Launcher::new(program.shown(), move || {
            let (process, stdin, stdout) = program.spawn_piped()?;
            child.replace(Some(process));
            Ok(layer.clone().pipes(stdout, stdin))
        }))
    }

    fn replace(&self, process: Option<Process>) -> Option<Process> {
        std::mem::replace(&mut self.0.lock().expect("no holder of the process panics"), process)
    }

    /// Gives the end of its log.
    async fn stop(self) -> String {
        let Some(mut process) = self.replace(None) else { return String::new() };
        let _ = tokio::time::timeout(EXIT_GRACE, process.wait()).await;
        let log = process.log_tail();
        process.stop().await;
        log
    }
}

fn print_step(Step { action, outcome }: Step) {
    let (status, note) = match outcome {
        Outcome::Worked(note) => ("ok", note),
        Outcome::Skipped(reason) => ("skip", reason),
        Outcome::Failed(error) => ("FAIL", error.to_string()),
    };
    let separator = if note.is_empty() { "" } else { ": " };
    say(std::io::stdout(), &format!("{status:<4} {action}{separator}{note}"));
}

/// The exit status is the verdict, so a reader that has gone away does not stop the run.
fn say(mut out: impl Write, line: &str) {
    let _ = writeln!(out, "{}", words::plain(&words::clip(&secrets::redact(line), LINE_CHARACTERS)));
}

/// Parsed here and not by clap, whose errors would repeat the value.
fn parse_headers(lines: &[String]) -> anyhow::Result<HeaderMap> {
    let parse = |line: &String| {
        let (name, value) = line.split_once(':')?;
        secrets::add_named(name, value.trim());
        Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value.trim()).ok()?))
    };
    lines.iter().map(parse).collect::<Option<_>>().context("--header takes 'Name: value'")
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0")
}
