//! `mcpassay client`, and `mcpassay relay`, which is the server command that it hands to a stdio client.

use std::{io::Write, net::Ipv4Addr, time::Duration};

use anyhow::{Context, ensure};
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;

use super::{Exit, output::OutputArgs, selection::SelectionArgs, target::parse_seconds};
use crate::{
    client::{Contract, Driver, Run, Settings, Who},
    faults,
    interrupt::interrupted,
    probe::Timeouts,
    process::Program,
    report::progress::Progress,
    results::{Command, Report, Transport},
    rules, secrets,
};

#[derive(Debug, clap::Args)]
pub struct ClientArgs {
    /// Start no client: print the addresses for a person to connect a host to, and report on Ctrl-C
    #[arg(long, group = "client", conflicts_with = "driver")]
    serve: bool,
    #[command(flatten)]
    driver: DriverArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The options that say which client to launch, and how.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("client").required(true))]
pub struct DriverArgs {
    /// The client. It is started many times, with the server's URL as its last argument
    #[arg(last = true, group = "client", value_name = "CMD")]
    command: Vec<String>,
    /// Judge the bundled reference client
    #[arg(long, group = "client")]
    reference: bool,
    /// Give the reference client this fault; may be repeated
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    fault: Vec<String>,
    /// What the client is written to do
    #[arg(long, value_enum, default_value_t)]
    driver: Contract,
    /// How the client reaches the server. With stdio, its last arguments are the server's command
    #[arg(long, value_enum, default_value = "http")]
    transport: Transport,
    /// Short for --transport stdio
    #[arg(long, conflicts_with = "transport")]
    stdio: bool,
    /// How long the client may be silent [default: 10]. A start may take twice that, and at least 10
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// How many clients run at a time [default: one more than there are processors]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
}

#[derive(Debug, clap::Args)]
pub struct RelayArgs {
    /// The loopback port that `mcpassay client` listens on
    port: u16,
    /// A line to write to stderr first
    log: Option<String>,
}

impl ClientArgs {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let output = self.output.prepare()?;
        let mut report = Report::start(Command::Client);
        (report.narrowed, report.shard) = (self.selection.narrows(), self.selection.shard);
        let (mut driver, mut settings) = (self.driver.driver()?, self.driver.settings());
        (settings.checks, settings.revisions) = (self.selection.checks(settings.checks)?, self.selection.revisions());
        if let Some(shard) = self.selection.shard {
            settings.checks = shard.take(settings.checks, |check| rules::find(&check.id).is_none());
        }
        let (done, interruption) = (CancellationToken::new(), interrupted());
        if self.serve {
            ensure!(self.driver.fault.is_empty(), "--fault needs --reference");
            driver.who = Who::Person(done.clone());
            settings.invocation = format!("--transport {} --serve", driver.transport);
            writeln!(
                std::io::stderr(),
                "Connect the host to any of these and have it call each tool. Then press Ctrl-C."
            )?;
        }

        let run = Run::new(driver, settings, if self.serve { Progress::hidden() } else { Progress::new("launching") });
        let stopped = async {
            interruption.await;
            done.cancel();
            if self.serve {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            ended = run.execute() => ended?,
            () = stopped => run.cut_short("interrupted".into()),
        }
        let (summary, results) = run.results();
        (report.targets, report.results) = (vec![summary], results);
        report.finish();
        output.finish(report)
    }
}

impl DriverArgs {
    pub fn driver(&self) -> anyhow::Result<Driver> {
        let transport = self.transport();
        ensure!(
            self.driver == Contract::Plain || transport == Transport::Http,
            "official drivers speak Streamable HTTP only"
        );
        faults::client::stack(&self.fault)?;
        secrets::add_from_arguments(&self.command);
        let who = if self.reference { Who::Reference(self.fault.clone()) } else { Who::Program(self.program()) };
        Ok(Driver { who, contract: self.driver, transport })
    }

    pub fn settings(&self) -> Settings {
        let default = Settings::default();
        Settings {
            timeouts: self.timeout.map_or(default.timeouts, Timeouts::new),
            jobs: self.jobs.map_or(default.jobs, usize::from),
            invocation: self.invocation(),
            ..default
        }
    }

    fn program(&self) -> Program {
        Program::new(self.command.clone())
    }

    fn transport(&self) -> Transport {
        if self.stdio { Transport::Stdio } else { self.transport }
    }

    fn invocation(&self) -> String {
        let mut words = Vec::new();
        words.extend((self.driver == Contract::Official).then(|| "--driver official".to_owned()));
        words.extend((self.transport() != Transport::Http).then(|| format!("--transport {}", self.transport())));
        words.extend(self.timeout.map(|timeout| format!("--timeout {}", timeout.as_secs_f64())));
        words.extend(self.fault.iter().map(|name| format!("--fault {name}")));
        words.push(if self.reference { "--reference".into() } else { format!("-- {}", self.program().shown()) });
        words.join(" ")
    }
}

impl RelayArgs {
    pub async fn run(self) -> anyhow::Result<Exit> {
        if let Some(line) = &self.log {
            // The client need not give us a stderr.
            let _ = writeln!(std::io::stderr(), "{line}");
        }
        let connecting = tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
        let mut socket =
            connecting.await.with_context(|| format!("no run of `mcpassay client` listens on port {}", self.port))?;
        socket.set_nodelay(true)?;
        let (mut from_server, mut to_server) = socket.split();
        let (mut stdin, mut stdout) = (tokio::io::stdin(), tokio::io::stdout());
        let inbound = async {
            tokio::io::copy(&mut stdin, &mut to_server).await?;
            to_server.shutdown().await?;
            std::future::pending().await
        };
        // Either side may hang up at any time, and the harness is the one to say what that means.
        let _: std::io::Result<u64> = tokio::select! {
            failed = inbound => failed,
            ended = tokio::io::copy(&mut from_server, &mut stdout) => ended,
        };
        Ok(Exit::Passed)
    }
}
