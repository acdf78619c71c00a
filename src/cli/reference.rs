//! `mcpassay reference`: the implementations that the harness is held against.

use super::{Exit, reference_client};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Use all that a server offers, with generated arguments; also a driver for the official conformance suite
    Client(reference_client::Args),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Client(args) => args.run().await,
        }
    }
}
