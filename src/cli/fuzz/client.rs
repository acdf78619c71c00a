//! `mcpassay fuzz client`.

use super::CampaignArgs;
use crate::{
    catalogue::Check,
    cli::{Exit, client::DriverArgs, output::OutputArgs, selection::SelectionArgs},
    fuzz::client::{Case, Settings, checks, fuzz},
    interrupt::interrupted,
    report::progress::Progress,
    results::{Command, Report},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    campaign: CampaignArgs,
    /// Run only this case, as a finding's reproducer names it
    #[arg(long, value_name = "CASE", conflicts_with_all = ["seed", "cases", "revision"])]
    case: Option<Case>,
    #[command(flatten)]
    driver: DriverArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let (output, driver, usual) = (self.output.prepare()?, self.driver.driver()?, self.driver.settings());
        let rules = super::rules_among(usual.checks, &self.selection, &self.output);
        let checks: Vec<&Check> = self.selection.checks(checks().iter().chain(rules).collect())?;
        let mut report = Report::start(Command::Fuzz);
        report.seed = self.case.is_none().then(|| self.campaign.announce_seed());
        (report.narrowed, report.shard) = (self.selection.narrows() || self.case.is_some(), self.selection.shard);
        let settings = Settings {
            driver,
            checks,
            revisions: self.selection.revisions(),
            timeouts: usual.timeouts,
            jobs: usual.jobs,
            seed: super::seed_of_shard(report.seed.unwrap_or_default(), self.selection.shard),
            time: self.campaign.time,
            cases: self.campaign.cases,
            only_case: self.case,
            invocation: usual.invocation,
        };
        let (summary, results) = fuzz(&settings, &Progress::new("fuzzing"), interrupted()).await?;
        (report.targets, report.results) = (vec![summary], results);
        report.finish();
        output.finish(report)
    }
}
