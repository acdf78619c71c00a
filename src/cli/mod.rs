//! The command line: one module per command.

mod access;
mod catalogue;
mod client;
mod fuzz;
mod login;
pub mod output;
mod reference;
mod reference_audit;
mod reference_client;
mod reference_server;
mod report;
mod schema;
mod selection;
mod server;
mod snapshot;
mod target;
mod watch;

use std::{io::Write, process::ExitCode, thread};

use clap::{CommandFactory, Parser, Subcommand};
use tokio::runtime::Builder;

/// Deeply nested JSON is walked recursively, within stated limits that this stack holds.
const STACK_BYTES: usize = 16 << 20;

/// Conformance suite and protocol fuzzer for the Model Context Protocol
#[derive(Debug, Parser)]
#[command(name = "mcpassay", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Judge a server
    Server(Box<server::ServerArgs>),
    /// Judge a client
    Client(Box<client::ClientArgs>),
    /// The stdio server that `client --stdio` hands to a client
    #[command(hide = true)]
    Relay(client::RelayArgs),
    /// Judge real traffic between a host and a server as it passes through
    Watch(Box<watch::WatchArgs>),
    /// Run a saved finding, or any suite file, against a server
    Replay(Box<server::ReplayArgs>),
    /// Run the reference gateway or the reference client
    #[command(subcommand)]
    Reference(reference::Command),
    /// Throw generated inputs at a target, and shrink those that break it
    #[command(subcommand)]
    Fuzz(fuzz::Command),
    /// Judge a JSON Schema, or inline its references
    #[command(subcommand)]
    Schema(schema::Command),
    /// List the checks
    List(catalogue::ListArgs),
    /// Say what a check expects, why, and how to meet it
    Explain(catalogue::ExplainArgs),
    /// Print the specification's requirements, each with its checks
    Coverage(catalogue::CoverageArgs),
    /// Render, merge and compare saved JSON reports
    Report(report::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// How a command ends. An `Err` from a command is printed and ends as [`Exit::Usage`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Passed = 0,
    Failed = 1,
    Usage = 2,
    NoVerdict = 3,
}

impl Command {
    async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Reference(command) => command.run().await,
            Self::Fuzz(command) => command.run().await,
            Self::Schema(command) => command.run(),
            Self::Report(args) => args.run(),
            Self::Server(args) => args.run().await,
            Self::Client(args) => args.run().await,
            Self::Relay(args) => args.run().await,
            Self::Watch(args) => args.run().await,
            Self::Replay(args) => args.run().await,
            Self::List(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Coverage(args) => args.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "mcpassay", &mut script);
                print(&String::from_utf8(script)?)
            }
        }
    }
}

/// Prints a listing. A reader that has had enough, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<Exit> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            anyhow::bail!("cannot write to standard output: {error}")
        }
        _ => Ok(Exit::Passed),
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let running = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| run(cli.command));
    let joined = running.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    let exit = joined.map_err(anyhow::Error::from).flatten().unwrap_or_else(|error| {
        let _ = writeln!(std::io::stderr(), "error: {error:#}");
        Exit::Usage
    });
    ExitCode::from(exit as u8)
}

fn run(command: Command) -> anyhow::Result<Exit> {
    let mut builder = match command {
        // One loop hands out all the cases, and waking another thread for each costs more than it saves.
        Command::Fuzz(fuzz::Command::Server(_)) => Builder::new_current_thread(),
        _ => Builder::new_multi_thread(),
    };
    let runtime = builder.thread_stack_size(STACK_BYTES).enable_all().build()?;
    let exit = runtime.block_on(runtime.spawn(command.run()));
    // A read of standard input cannot be interrupted, so blocking threads are not waited for long.
    runtime.shutdown_timeout(std::time::Duration::from_millis(50));
    exit?
}
