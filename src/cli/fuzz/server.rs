//! `mcpassay fuzz server`.

use std::{path::PathBuf, time::Duration};

use futures_util::FutureExt;

use super::CampaignArgs;
use crate::{
    catalogue::Check,
    cli::{Exit, output::OutputArgs, selection::SelectionArgs, target::TargetArgs},
    fuzz::server::{Settings, checks, fuzz},
    interrupt::interrupted,
    report::progress::Progress,
    results::{Command, Report},
    run,
};

/// Unless `--timeout` says how long an answer may take, this much silence will do for a hang.
const LEAST_HANG: Duration = Duration::from_secs(5);

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    campaign: CampaignArgs,
    /// Save findings in this folder [default: mcpassay-findings, or findings under --out]
    #[arg(long, value_name = "DIR")]
    findings: Option<PathBuf>,
    /// How many cases may be under way at a time [default: 8, or 32 for a very quick server]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: Option<u16>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (output, config) = (self.output.prepare()?, self.target.config()?);
        let (checks, targets) = (self.selection.checks(self.offered_checks())?, self.target.targets().await?);
        let mut report = Report::start(Command::Fuzz);
        let seed = self.campaign.announce_seed();
        (report.seed, report.narrowed, report.shard) = (Some(seed), self.selection.narrows(), self.selection.shard);
        let settings = Settings {
            checks,
            revisions: self.selection.revision.clone(),
            allowed_tools: self.target.allowed_tools(&config)?,
            examples: config.examples.into_iter().map(|(tool, arguments)| (tool, arguments.into())).collect(),
            timeouts: self.target.timeouts(),
            least_hang: self.target.timeout.unwrap_or(LEAST_HANG),
            jobs: self.jobs.map(usize::from),
            seed: super::seed_of_shard(seed, self.selection.shard),
            time: self.campaign.time,
            cases: self.campaign.cases,
            folder: self.folder(),
            repeated_options: self.target.repeated(),
        };
        let (progress, interruption) = (Progress::new("starting"), interrupted().shared());
        for target in targets {
            let (summary, results) = match target {
                Ok(target) => fuzz(target, &settings, &progress, interruption.clone()).await,
                Err(unusable) => (*unusable, Vec::new()),
            };
            report.targets.push(summary);
            report.results.extend(results);
        }
        drop(progress);
        report.finish();
        output.finish(report)
    }

    fn offered_checks(&self) -> Vec<&'static Check> {
        checks()
            .iter()
            .chain(super::rules_among(run::Settings::default().checks, &self.selection, &self.output))
            .collect()
    }

    fn folder(&self) -> PathBuf {
        let under_out = || self.output.out.as_ref().map(|out| out.join("findings"));
        self.findings.clone().or_else(under_out).unwrap_or_else(|| "mcpassay-findings".into())
    }
}
