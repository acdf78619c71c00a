//! Launching the client against a stage, and seeing how it ends.

use std::{io::Write, process::ExitStatus, time::Duration};

use anyhow::Context;
use mcpassay_protocol::Revision;
use mcpassay_reference_client::{
    self as reference_client, Server, driver, network,
    oauth::{Authorizer, Config, Grant, UserAgent},
};
use mcpassay_reference_server::listener::Listener;
use tokio::{net::TcpStream, sync::Semaphore, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{
    Ending, Scenario, Stage, Visit, lock,
    venue::{Address, Log, Venue},
};
use crate::{
    faults::{self, Layer},
    probe::{Observer, Timeouts},
    process::Program,
    results::Transport,
};

/// A client that keeps busy gets this many timeouts in all.
const TIMEOUTS_PER_VISIT: u32 = 12;
const SHORT_PROBE: Duration = Duration::from_millis(100);

/// The client, and how it is told what to do.
#[derive(Clone, Debug)]
pub struct Driver {
    pub who: Who,
    pub contract: Contract,
    pub transport: Transport,
}

#[derive(Clone, Debug)]
pub enum Who {
    /// It gets the URL, or the words of the server command, as its last arguments.
    Program(Program),
    /// The reference client in this process, under the faults with these names.
    Reference(Vec<String>),
    /// Someone who is shown the addresses, and is done when the token is cancelled.
    Person(CancellationToken),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Contract {
    /// It lists the tools, calls each, and exits 0 if all worked
    #[default]
    Plain,
    /// It is written for @modelcontextprotocol/conformance
    Official,
}

pub struct Launcher {
    pub driver: Driver,
    timeouts: Timeouts,
    slots: Semaphore,
    rules: Observer,
}

impl Driver {
    /// What reports call the client.
    pub fn name(&self) -> String {
        match &self.who {
            Who::Program(program) => program.shown(),
            Who::Reference(_) => "reference client".into(),
            Who::Person(_) => "client".into(),
        }
    }
}

impl Launcher {
    /// At most `jobs` clients run at a time. `rules` sees each thing that they send.
    pub fn new(driver: Driver, timeouts: Timeouts, jobs: usize, rules: Observer) -> Self {
        let jobs = if matches!(driver.who, Who::Person(_)) { Semaphore::MAX_PERMITS } else { jobs };
        Self { driver, timeouts, slots: Semaphore::new(jobs), rules }
    }

    /// One launch against a stage that `scenarios` set up, and then `more`. An error is ours, not the client's.
    pub async fn launch(
        &self,
        revision: Revision,
        scenarios: &[&'static Scenario],
        more: impl FnOnce(&mut Stage),
    ) -> anyhow::Result<Visit> {
        let _slot = self.slots.acquire().await?;
        let mut listeners = Vec::new();
        for _ in 0..=scenarios.iter().map(|scenario| scenario.origins).max().unwrap_or(0) {
            listeners.push(Listener::bind(0).await.context("cannot listen on a loopback port")?);
        }
        let mut stage = Stage::new(revision, self.driver.transport, listeners.iter().map(Listener::origin).collect());
        scenarios.iter().for_each(|scenario| stage.set_up(scenario));
        more(&mut stage);
        let is_official = self.driver.contract == Contract::Official;
        let renamed = is_official.then(|| stage.cue_official_driver(scenarios)).flatten();
        let case = scenarios.first().and_then(|scenario| scenario.lead()).filter(|_| scenarios.len() <= 2);
        let observed = (self.rules.clone(), case.map(|check| check.id.as_str()));
        let venue = Venue::open(&stage, listeners, observed, self.timeouts.answer / 2).await?;

        let is_brief = scenarios.iter().any(|scenario| scenario.is_brief);
        let stalled = self.stalled(&venue.log, if is_brief { self.timeouts.patience() } else { self.timeouts.answer });
        let (ending, stderr) = match &self.driver.who {
            Who::Program(program) => run_program(program, &stage, &venue.address, stalled).await?,
            Who::Reference(faults) => run_reference(faults, &stage, &venue.address, stalled).await?,
            Who::Person(done) => {
                announce(&venue.address, revision, scenarios)?;
                done.cancelled().await;
                (Ending::Unwatched, String::new())
            }
        };
        if ending != Ending::Unwatched {
            // Another process, such as a browser, may keep a connection open.
            let _ = timeout(self.timeouts.patience(), venue.drained()).await;
        }
        let records = std::mem::take(&mut *lock(&venue.log.records));
        Ok(Visit::new(stage, self.driver.contract, records, renamed, (ending, stderr)))
    }

    /// Resolves when the client has been silent for too long, or will not stop.
    async fn stalled(&self, log: &Log, silence: Duration) -> Ending {
        let mut activity = log.activity.subscribe();
        let watching = async {
            let mut limit = self.timeouts.startup;
            while timeout(limit, activity.changed()).await.is_ok() {
                if *activity.borrow_and_update() {
                    return Ending::Runaway;
                }
                limit = silence;
            }
            Ending::Hung(limit)
        };
        let in_all = self.timeouts.startup + self.timeouts.answer * TIMEOUTS_PER_VISIT;
        timeout(in_all, watching).await.unwrap_or(Ending::Runaway)
    }
}

impl Address {
    /// What the client is given.
    fn words(&self) -> anyhow::Result<Vec<String>> {
        Ok(match self {
            Self::Url(url) => vec![url.clone()],
            Self::Relay { port, log } => {
                let binary =
                    std::env::current_exe().context("cannot find our own binary, which is the server command")?;
                let command = [binary.to_string_lossy().into_owned(), "relay".into(), port.to_string()];
                command.into_iter().chain(log.map(String::from)).collect()
            }
        })
    }
}

fn announce(address: &Address, revision: Revision, scenarios: &[&Scenario]) -> anyhow::Result<()> {
    let names = crate::report::words::first_few(scenarios.iter().map(|scenario| scenario.name), 3);
    Ok(writeln!(std::io::stderr(), "{}  {revision}  {names}", shell_words::join(address.words()?))?)
}

async fn run_program(
    program: &Program,
    stage: &Stage,
    address: &Address,
    stalled: impl Future<Output = Ending>,
) -> anyhow::Result<(Ending, String)> {
    let mut program = program.clone();
    program.argv.extend(address.words()?);
    program.env.extend(stage.env.iter().cloned());
    let (mut process, _open_stdin, mut stdout) = program.spawn_piped()?;
    let discarding = async {
        let _ = tokio::io::copy(&mut stdout, &mut tokio::io::sink()).await;
        std::future::pending().await
    };
    let ending = tokio::select! {
        status = process.wait() => Ending::of(status?),
        ending = stalled => ending,
        never = discarding => never,
    };
    Ok((ending, process.log_tail()))
}

impl Ending {
    fn of(status: ExitStatus) -> Self {
        match status.code() {
            Some(0) => Self::Clean,
            Some(code) => Self::Failed(code),
            None => Self::Crashed(status.to_string()),
        }
    }
}

async fn run_reference(
    faults: &[String],
    stage: &Stage,
    address: &Address,
    stalled: impl Future<Output = Ending>,
) -> anyhow::Result<(Ending, String)> {
    let layer = faults::client::stack(faults)?;
    let variable = |name: &str| stage.env.iter().find(|(set, _)| set == name).map(|(_, value)| value.clone());
    let mut client =
        driver::Driver { scenario: driver::Scenario::from_variables(variable)?, ..driver::Driver::default() };
    // Load must not be mistaken for silence, and silence need not be waited out.
    client.options.probe_timeout = if stage.ignores_probes { SHORT_PROBE } else { client.options.request_timeout };
    let server = match address {
        Address::Url(url) => {
            let mut handler = layer.wrap_http(network::plain());
            // An official scenario brings its own way of logging in.
            if client.scenario.is_none() {
                let config = Config::new(Grant::AuthorizationCode(UserAgent::unattended()));
                handler = Authorizer::new(url.parse()?, config, handler.clone()).wrap(handler);
            }
            Server::Http { url: url.parse()?, handler }
        }
        Address::Relay { port, .. } => Server::Stdio(relay_launcher(*port, layer)),
    };
    let mut stderr = String::new();
    let on_step = |step: driver::Step| {
        if let driver::Outcome::Failed(error) = step.outcome {
            stderr += &format!("{}: {error}\n", step.action);
        }
    };
    let ended = tokio::select! {
        failures = Box::pin(client.run(server, on_step)) => failures.map(|failures| if failures == 0 { Ending::Clean } else { Ending::Failed(1) }),
        ending = stalled => Ok(ending),
    };
    Ok(ended.map_or_else(|error| (Ending::Failed(1), error.to_string()), |ending| (ending, stderr)))
}

/// What `mcpassay relay` does, without the process.
fn relay_launcher(port: u16, layer: Layer) -> reference_client::Launcher {
    reference_client::Launcher::new("relay", move || {
        let socket = std::net::TcpStream::connect(("127.0.0.1", port))?;
        socket.set_nonblocking(true).and(socket.set_nodelay(true))?;
        let (from_server, to_server) = TcpStream::from_std(socket)?.into_split();
        Ok(layer.clone().pipes(from_server, to_server))
    })
}
