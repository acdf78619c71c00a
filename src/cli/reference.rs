//! `mcpassay reference`: the implementations that the harness is held against.

use super::{Exit, reference_audit, reference_client, reference_server};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Serve the reference gateway with its demo catalog
    Server(reference_server::Args),
    /// Use all that a server offers, with generated arguments; also a driver for the official conformance suite
    Client(reference_client::Args),
    /// Print a gateway's audit log as JSON Lines, newest first
    Audit(reference_audit::Args),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Server(args) => args.run().await,
            Self::Client(args) => args.run().await,
            Self::Audit(args) => args.run().await,
        }
    }
}
