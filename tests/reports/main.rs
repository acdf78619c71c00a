//! `mcpassay report` as a user runs it. Every other command ends in the same code.

#[cfg(unix)]
mod action;
mod baselines;
mod formats;
mod hostile_text;
mod merging;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use std::{fs, path::PathBuf, process::Command};

use mcpassay::results::{CheckResult, Report, Status};
use support::Ran;
use tempfile::TempDir;

/// A made-up run with a must and a should failure, advice, and results that are blocked, passed and skipped.
fn weather() -> Report {
    serde_json::from_str(include_str!("weather.json")).unwrap()
}

fn results_of<'a>(report: &'a mut Report, id: &'a str) -> impl Iterator<Item = &'a mut CheckResult> {
    report.results.iter_mut().filter(move |result| result.id == id)
}

fn with_status(mut report: Report, id: &str, status: Status) -> Report {
    results_of(&mut report, id).for_each(|result| result.status = status);
    report
}

fn without_must_failure() -> Report {
    with_status(weather(), "headers/name-mismatch", Status::Pass)
}

struct Folder(TempDir);

impl Folder {
    /// A folder that holds the report as `run.json`.
    fn with(report: &Report) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.save("run.json", report);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, contents: &impl serde::Serialize) {
        fs::write(self.path(name), serde_json::to_string(contents).unwrap()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcpassay"));
        command.current_dir(self.0.path()).env_remove("CLICOLOR_FORCE").arg("report").args(arguments.split(' '));
        command
    }

    fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}
