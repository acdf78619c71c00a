//! `mcpassay fuzz`: one module per kind of target.

mod client;
mod schema;
mod server;

use std::{io::Write, time::Duration};

use super::{Exit, output::OutputArgs, selection::SelectionArgs};
use crate::{
    catalogue::Check,
    results::{Level, Shard},
    rules,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Fuzz a server: its tools, prompts and resources, sequences of them, and the protocol around them
    Server(Box<server::Args>),
    /// Fuzz a client, with answers that are mutated or oddly framed
    Client(Box<client::Args>),
    /// Fuzz a $ref resolver: ours, or any that speaks the form of `schema inline --lines`
    Schema(Box<schema::Args>),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Server(args) => args.run().await,
            Self::Client(args) => args.run().await,
            Self::Schema(args) => args.run().await,
        }
    }
}

/// The options that every fuzzer has.
#[derive(Clone, Debug, clap::Args)]
struct CampaignArgs {
    /// The same seed gives the same inputs [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How long to fuzz
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    time: Duration,
    /// Stop after this many inputs, if time is left
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
}

impl CampaignArgs {
    /// Chooses the seed and prints it at once, so that even a run that is killed can be repeated.
    fn announce_seed(&self) -> u64 {
        let seed = self.seed.unwrap_or_else(|| rand::random::<u32>().into());
        let _ = writeln!(std::io::stderr(), "seed {seed}");
        seed
    }
}

/// Seeds that are chosen for the user have 32 bits, so no shard repeats another seed's inputs.
fn seed_of_shard(seed: u64, shard: Option<Shard>) -> u64 {
    seed ^ shard.map_or(0, |shard| u64::from(shard.index - 1) << 32)
}

/// Advice is left to the ordinary run, unless it is asked for.
fn rules_among(mut checks: Vec<&'static Check>, selection: &SelectionArgs, output: &OutputArgs) -> Vec<&'static Check> {
    let wants_advice = output.fail_on == Some(Level::Advice) || !selection.only.is_empty();
    checks.retain(|check| rules::find(&check.id).is_some() && (check.level != Level::Advice || wants_advice));
    checks
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= YEAR);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0, and at most a year")
}
