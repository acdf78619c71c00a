//! `mcpassay report`: render, merge and compare saved reports.

use std::{io::Write, path::PathBuf};

use super::{Exit, output::OutputArgs};
use crate::report::{
    self,
    merge::{self, Saved},
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// JSON reports, or folders written by --out. Shards are joined; other runs go side by side
    #[arg(value_name = "REPORT", required_unless_present = "schema")]
    reports: Vec<PathBuf>,
    /// Compare with an earlier report: only failures that are new since then fail the run
    #[arg(long, value_name = "REPORT", conflicts_with = "baseline")]
    against: Option<PathBuf>,
    /// Print the JSON Schema of the JSON report
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    output: OutputArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Exit> {
        if self.schema {
            std::io::stdout().write_all(report::JSON_SCHEMA.as_bytes())?;
            return Ok(Exit::Passed);
        }
        let output = self.output.prepare()?;
        let mut report = merge::merge(self.reports.iter().map(|path| Saved::load(path)).collect::<Result<_, _>>()?)?;
        if let Some(earlier) = &self.against {
            merge::compare(&mut report, &Saved::load(earlier)?);
        }
        output.finish(report)
    }
}
