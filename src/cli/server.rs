//! `mcpassay server` and `mcpassay replay`

use std::{path::PathBuf, sync::Arc};

use mcpassay_protocol::Revision;

use super::{Exit, output::OutputArgs, selection::SelectionArgs, snapshot::SnapshotArgs, target::TargetArgs};
use crate::{
    catalogue::{Check, suite_file},
    config::Config,
    discover::Sampling,
    interrupt::interrupted,
    report::progress::Progress,
    results::{self, CheckResult, Command, Report},
    run::{Run, Settings, attach_reference},
};

#[derive(Debug, clap::Args)]
pub struct ServerArgs {
    /// Also run the checks in this YAML file
    #[arg(long, value_name = "FILE")]
    suite: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, clap::Args)]
pub struct ReplayArgs {
    /// A saved finding, or any suite file
    file: PathBuf,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, clap::Args)]
struct RunArgs {
    /// How many cases run at a time over Streamable HTTP
    #[arg(short, long, value_name = "N", default_value_t = Settings::DEFAULT_JOBS as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=256))]
    jobs: u16,
    #[command(flatten)]
    snapshot: SnapshotArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl ServerArgs {
    pub async fn run(self) -> anyhow::Result<Exit> {
        let config = self.run.target.config()?;
        let own = suite_file::load(&[config.suites.as_slice(), &self.suite].concat())?;
        let checks = Settings::default().checks.into_iter().chain(own).collect();
        self.run.judge(checks, &self.suite, config, |_| {}).await
    }
}

impl ReplayArgs {
    /// Runs the file's checks, under the rules that always hold.
    pub async fn run(self) -> anyhow::Result<Exit> {
        let files = [self.file];
        let rules = Settings::default().checks.into_iter().filter(|check| crate::rules::find(&check.id).is_some());
        let own = suite_file::load(&files)?;
        // Other calls would change the state that a finding was cut down to.
        let send_nothing_else = |settings: &mut Settings| {
            if own.iter().flat_map(|check| &check.steps).all(|step| step.from.is_none()) {
                settings.sampling = Sampling::Nothing;
            }
            let is_used = |revision: &Revision| own.iter().any(|check| check.revisions.contains(*revision));
            if settings.revisions.iter().any(is_used) {
                settings.revisions.retain(is_used);
            }
        };
        let checks = own.iter().copied().chain(rules).collect();
        self.run.judge(checks, &files, self.run.target.config()?, send_nothing_else).await
    }
}

impl RunArgs {
    async fn judge(
        &self,
        checks: Vec<&'static Check>,
        suites: &[PathBuf],
        config: Config,
        adjust: impl FnOnce(&mut Settings),
    ) -> anyhow::Result<Exit> {
        let (output, recorded) = (self.output.prepare()?, self.snapshot.read()?);
        let mut report = Report::start(Command::Server);
        let leaves_checks_out = checks.len() < Settings::default().checks.len();
        (report.narrowed, report.shard) = (leaves_checks_out || self.selection.narrows(), self.selection.shard);
        let mut settings = self.settings(self.selection.checks(checks)?, config)?;
        adjust(&mut settings);
        let suite_option = |path: &PathBuf| format!("--suite {}", shell_words::quote(&path.to_string_lossy()));
        settings.repeated_options.extend(suites.iter().map(suite_option));
        let mut targets = self.target.targets().await?;
        match self.selection.shard {
            Some(shard) if targets.len() >= shard.count as usize && targets.len() > 1 => {
                targets = shard.take(targets, |_| true)
            }
            Some(shard) => settings.checks = shard.take(settings.checks, |check| crate::cases::is_case(check)),
            None => {}
        }

        anyhow::ensure!(
            targets.len() < 2 || !self.snapshot.is_given(),
            "--snapshot holds one server; choose it with --name"
        );

        let (settings, progress) = (Arc::new(settings), Progress::new("starting"));
        let (mut interruption, mut is_interrupted) = (std::pin::pin!(interrupted()), false);
        for target in targets {
            let run = match target {
                Ok(target) => Run::new(target, settings.clone()),
                Err(unusable) => {
                    report.targets.push(*unusable);
                    continue;
                }
            };
            let judged = tokio::select! {
                biased;
                () = &mut interruption, if !is_interrupted => None,
                judged = self.judge_one(&run, &progress), if !is_interrupted => Some(judged),
                else => None,
            };
            is_interrupted = judged.is_none();
            let (summary, results) = judged.unwrap_or_else(|| {
                run.cut_short("interrupted".into());
                run.results()
            });
            report.results.extend(self.snapshot.settle(&run, &summary, recorded.as_ref(), &settings.revisions)?);
            report.targets.push(summary);
            report.results.extend(results);
        }
        drop(progress);
        report.finish();
        output.finish(report)
    }

    fn settings(&self, checks: Vec<&'static Check>, config: Config) -> anyhow::Result<Settings> {
        Ok(Settings {
            checks,
            revisions: self.selection.revisions(),
            sampling: Sampling::Broad,
            allowed_tools: self.target.allowed_tools(&config)?,
            examples: config.examples.into_iter().map(|(tool, arguments)| (tool, arguments.into())).collect(),
            mrtr: config.mrtr,
            timeouts: self.target.timeouts(),
            jobs: self.jobs.into(),
            keep_examples: self.output.compare || self.snapshot.is_given(),
            repeated_options: self.target.repeated(),
        })
    }

    async fn judge_one(&self, run: &Run, progress: &Progress) -> (results::Target, Vec<CheckResult>) {
        run.execute(progress).await;
        let (summary, mut results) = run.results();
        attach_reference(run, &mut results, self.output.compare).await;
        (summary, results)
    }
}
