//! `mcpassay fuzz schema`.

use std::time::Duration;

use anyhow::Context;

use super::{CampaignArgs, seconds};
use crate::{
    cli::{Exit, output::OutputArgs},
    fuzz::schema::{Settings, fuzz},
    interrupt::interrupted,
    process::Program,
    secrets,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    campaign: CampaignArgs,
    /// How long the resolver may take over one schema
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = seconds)]
    timeout: Duration,
    /// The resolver to start [default: mcpassay schema inline --lines]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let output = self.output.prepare()?;
        secrets::add_from_arguments(&self.command);
        let interruption = interrupted();
        let (resolver, name) = if self.command.is_empty() {
            (own_resolver()?, "mcpassay schema inline --lines".to_owned())
        } else {
            let resolver = Program::new(self.command);
            let name = resolver.shown();
            (resolver, name)
        };
        let CampaignArgs { time, cases, .. } = self.campaign;
        let settings =
            Settings { resolver, name, seed: self.campaign.announce_seed(), time, cases, timeout: self.timeout };
        output.finish(fuzz(&settings, interruption).await)
    }
}

/// Ours runs as a child like any other, so that a crash or a stall in it would be a finding too.
fn own_resolver() -> anyhow::Result<Program> {
    let path = std::env::current_exe().context("cannot find this program's own file")?;
    Ok(Program::new([&path.to_string_lossy(), "schema", "inline", "--lines"].map(str::to_owned).into()))
}
