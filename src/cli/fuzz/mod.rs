//! `mcpassay fuzz`: one module per kind of target.

mod schema;
mod server;

use std::{io::Write, time::Duration};

use super::Exit;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Fuzz a server: its tools, prompts and resources, sequences of them, and the protocol around them
    Server(Box<server::Args>),
    /// Fuzz a $ref resolver: ours, or any that speaks the form of `schema inline --lines`
    Schema(Box<schema::Args>),
}

impl Command {
    pub async fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Server(args) => args.run().await,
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

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= YEAR);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0, and at most a year")
}
