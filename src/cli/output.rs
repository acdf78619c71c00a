//! The options that every judging command shares: what to print, what to write, and what fails the run.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::Exit;
use crate::{
    baseline::{Baseline, CheckIds},
    catalogue::{self, coverage},
    report::{
        Detail, Format,
        store::Staged,
        verdict::{self, Verdict},
        words::{count, plain},
    },
    results::{Level, Report},
};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// What to print on standard output [default: text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Also write the report into this folder, in every format
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// The weakest level whose failures make the exit code 1 [default: must]
    #[arg(long, value_enum, value_name = "LEVEL")]
    pub fail_on: Option<Level>,
    /// Known failures: they still run, but fail the run only once they are stale
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write the baseline afresh, accepting this run's failures
    #[arg(long, group = "baseline_change")]
    pub write_baseline: bool,
    /// Add this run's failures to the baseline and remove stale entries, keeping globs and reasons
    #[arg(long, group = "baseline_change")]
    pub update_baseline: bool,
    /// Remove stale entries from the baseline, and accept nothing new
    #[arg(long, group = "baseline_change")]
    pub prune_baseline: bool,
    /// Also list legal differences from the reference's answers
    #[arg(long)]
    pub compare: bool,
    /// List every result, and cut no evidence short
    #[arg(long, short)]
    pub verbose: bool,
}

/// Where a run's report goes, checked before the run starts.
#[derive(Debug)]
pub struct Output {
    args: OutputArgs,
    baseline: Option<(PathBuf, Baseline)>,
    is_on_stderr: bool,
}

impl OutputArgs {
    /// Call this before the run, so that a bad baseline or an unwritable folder costs no time.
    pub fn prepare(&self) -> anyhow::Result<Output> {
        if let Some(folder) = &self.out {
            let probe = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
            probe.with_context(|| format!("cannot write reports into {}", folder.display()))?;
        }
        ensure!(
            self.baseline.is_some() || !self.changes_baseline(),
            "name the baseline to change with --baseline FILE"
        );
        let baseline = self.baseline.clone().map(|path| self.open_baseline(&path).map(|baseline| (path, baseline)));
        Ok(Output { args: self.clone(), baseline: baseline.transpose()?, is_on_stderr: false })
    }

    fn changes_baseline(&self) -> bool {
        self.write_baseline || self.update_baseline || self.prune_baseline
    }

    fn open_baseline(&self, path: &Path) -> anyhow::Result<Baseline> {
        if self.changes_baseline() {
            Staged::new(path, "")?;
        }
        if self.write_baseline || (self.update_baseline && !path.exists()) {
            return Ok(Baseline::default());
        }
        ensure!(path.exists(), "there is no baseline at {}; --write-baseline creates it", path.display());
        Baseline::load(path)
    }
}

impl Output {
    /// Prints on standard error, for a command whose standard output is taken.
    pub fn on_stderr(self) -> Self {
        Self { is_on_stderr: true, ..self }
    }

    /// Writes the files for a run that is still going on. The baseline is applied, but not changed.
    pub fn write_interim(&self, mut report: Report) -> anyhow::Result<()> {
        let Some(folder) = &self.args.out else { return Ok(()) };
        self.complete(&mut report);
        if let Some((_, baseline)) = &self.baseline {
            baseline.apply(&mut report, &existing_checks());
        }
        write_files(&report, folder)
    }

    /// Applies the baseline, writes the files, prints the report, and decides the exit code.
    pub fn finish(mut self, mut report: Report) -> anyhow::Result<Exit> {
        self.complete(&mut report);
        // Each is tried even if another fails, so that a long run is not lost to a full disk or a closed pipe.
        let saved = self.apply_baseline(&mut report);
        let written = self.args.out.as_deref().map_or(Ok(()), |folder| write_files(&report, folder));
        let printed = self.print(&report);
        saved.and(written).and(printed)?;
        Ok(match Verdict::of(&report) {
            Verdict::Passed => Exit::Passed,
            Verdict::Failed => Exit::Failed,
            Verdict::Undecided => Exit::NoVerdict,
        })
    }

    fn complete(&self, report: &mut Report) {
        report.redact();
        report.sort();
        report.fail_on = self.args.fail_on.unwrap_or(report.fail_on);
        if report.coverage.is_empty() {
            report.coverage = coverage::by_revision(report);
        }
    }

    fn apply_baseline(&mut self, report: &mut Report) -> anyhow::Result<()> {
        let Some((path, baseline)) = &mut self.baseline else { return Ok(()) };
        let existing = existing_checks();
        let changing = self.args.changes_baseline() && report.is_whole();
        if changing && self.args.prune_baseline {
            baseline.prune(report, &existing);
        } else if changing {
            baseline.update(report, &existing);
        }
        baseline.apply(report, &existing);
        if changing {
            baseline.save(path)?;
            remark("note", &format!("{} now accepts {}", path.display(), count(baseline.entries(), "known failure")));
        } else if self.args.changes_baseline() {
            remark("note", &format!("{} was left as it was, since this is not a whole run", path.display()));
        }
        Ok(())
    }

    fn print(&self, report: &Report) -> anyhow::Result<()> {
        if report.results.is_empty() {
            verdict::causes_of_silence(report).iter().for_each(|cause| remark("error", cause));
        }
        let detail = Detail { compare: self.args.compare, verbose: self.args.verbose };
        let text = self.args.format.unwrap_or_default().render(report, detail)?;
        let write = |stream: &mut dyn Write| stream.write_all(text.as_bytes()).and_then(|()| stream.flush());
        let written = if self.is_on_stderr {
            write(&mut anstream::stderr().lock())
        } else {
            write(&mut anstream::stdout().lock())
        };
        written.context("cannot print the report")
    }
}

fn existing_checks() -> CheckIds {
    catalogue::checks().iter().map(|check| check.id.clone()).collect()
}

/// No file is replaced until all have been written, so the folder never mixes two runs.
fn write_files(report: &Report, folder: &Path) -> anyhow::Result<()> {
    let stage =
        |(format, name): (Format, &str)| Staged::new(&folder.join(name), &format.render(report, Detail::default())?);
    let staged: Vec<_> = Format::FILES.into_iter().map(stage).collect::<Result<_, _>>()?;
    staged.into_iter().try_for_each(Staged::commit)
}

pub(super) fn remark(kind: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", plain(text));
}
