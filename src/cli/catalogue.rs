//! `mcpassay list`, `explain` and `coverage`: reading the catalogue.

use std::fmt::Write;

use anyhow::Context;
use serde_json::json;

use super::{Exit, print, selection::SelectionArgs};
use crate::{
    catalogue::{
        self, Check,
        coverage::{Coverage, Entry},
        ledger::{self, Requirement},
    },
    faults,
    report::words,
    results::Side,
    suggest::did_you_mean,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum ListFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Debug, clap::Args)]
pub struct ListArgs {
    /// List the faults and legal oddities that `--fault` takes instead
    #[arg(long)]
    faults: bool,
    /// Only the checks of this side
    #[arg(long)]
    side: Option<Side>,
    #[arg(long, value_enum, default_value_t)]
    format: ListFormat,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Debug, clap::Args)]
pub struct ExplainArgs {
    /// The id of a check or of a requirement
    id: String,
}

#[derive(Debug, clap::Args)]
pub struct CoverageArgs {
    /// Print only the totals, and the requirements that the wire can show but no check does
    #[arg(long)]
    gaps: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl ListArgs {
    pub fn run(self) -> anyhow::Result<Exit> {
        if self.faults {
            return print(&self.fault_list());
        }
        let revisions = self.selection.revisions();
        let is_wanted = |check: &&Check| {
            self.side.is_none_or(|side| check.side() == side)
                && revisions.iter().any(|one| check.revisions.contains(*one))
        };
        let checks = self.selection.checks(catalogue::checks().iter().filter(is_wanted).collect())?;
        match self.format {
            ListFormat::Json => return print(&format!("{:#}\n", json!(checks))),
            ListFormat::Markdown => return print(&catalogue::manual::page(&checks)),
            ListFormat::Text => {}
        }
        let width = checks.iter().map(|check| check.id.len()).max().unwrap_or_default();
        let line = |check: &&Check| {
            format!("{:width$}  {:6}  {:22}  {}\n", check.id, check.level, check.revisions, check.title)
        };
        print(&checks.iter().map(line).collect::<String>())
    }

    fn fault_list(&self) -> String {
        if self.format == ListFormat::Json {
            let all =
                every_fault().map(|fault| json!({"name": fault.name, "legal": fault.is_legal, "about": fault.about}));
            return format!("{:#}\n", all.collect::<serde_json::Value>());
        }
        let width = every_fault().map(|fault| fault.name.len()).max().unwrap_or_default();
        let kind = |fault: &faults::Fault| if fault.is_legal { "legal" } else { "fault" };
        every_fault().map(|fault| format!("{:width$}  {}  {}\n", fault.name, kind(fault), fault.about)).collect()
    }
}

fn every_fault() -> impl Iterator<Item = &'static faults::Fault> {
    faults::all().chain(faults::client::all())
}

impl ExplainArgs {
    pub fn run(self) -> anyhow::Result<Exit> {
        let checks =
            || catalogue::checks().iter().chain(crate::fuzz::server::checks()).chain(crate::fuzz::client::checks());
        let text = checks()
            .find(|check| check.id == self.id)
            .map(explain_check)
            .or_else(|| ledger::find(&self.id).map(explain_requirement));
        print(&text.with_context(|| {
            let ids = checks().map(|check| check.id.as_str());
            format!("there is no check `{}`{}; `mcpassay list` names them", self.id, did_you_mean(&self.id, ids))
        })?)
    }
}

fn explain_check(check: &Check) -> String {
    let transports = if check.transports.is_empty() { "all".into() } else { words::join(&check.transports, ", ") };
    let mut text = format!("{}: {}\n\n", check.id, check.title);
    let _ = writeln!(text, "Level       {}\nRevisions   {}\nTransports  {transports}", check.level, check.revisions);
    let _ = writeln!(text, "\nWhy  {}\nFix  {}", check.why, check.fix);
    for requirement in check.requirements.iter().filter_map(|id| ledger::find(id)) {
        let _ = write!(text, "\n{}", describe(requirement, requirement.revisions.last.min(check.revisions.last)));
    }
    if !check.faults.is_empty() {
        let _ = writeln!(text, "\nFails under the faults: {}", check.faults.join(", "));
    }
    text
}

fn explain_requirement(requirement: &'static Requirement) -> String {
    format!("{}  {}\n", describe(requirement, requirement.revisions.last), standing(&Entry::of(requirement)))
}

fn describe(requirement: &Requirement, revision: mcpassay_protocol::Revision) -> String {
    let Requirement { id, level, revisions, text, .. } = requirement;
    format!("{id} ({level}, {revisions})\n  {text}\n  {}\n", requirement.url(revision))
}

fn standing(entry: &Entry) -> String {
    match &entry.requirement.unseen {
        Some(reason) => format!("Not visible on the wire: {reason}"),
        None if entry.checks.is_empty() => "No check yet.".into(),
        None => format!("Checked by {}", entry.checks.join(", ")),
    }
}

impl CoverageArgs {
    pub fn run(self) -> anyhow::Result<Exit> {
        let mut coverage = Coverage::of_catalogue();
        coverage.requirements.retain(|entry| !self.gaps || entry.is_gap());
        if self.format == Format::Json {
            return print(&format!("{:#}\n", json!(coverage)));
        }
        let mut text = String::new();
        for entry in &coverage.requirements {
            let _ = writeln!(
                text,
                "{}  {}\n",
                describe(entry.requirement, entry.requirement.revisions.last),
                standing(entry)
            );
        }
        let _ = writeln!(text, "side    level   statements  visible  checked");
        for total in &coverage.totals {
            let (side, level, percent) = (total.side, total.level, total.percent());
            let _ = writeln!(
                text,
                "{side:6}  {level:6}  {:10}  {:7}  {:7}  {percent:5.1}%",
                total.statements, total.visible, total.checked
            );
        }
        print(&text)
    }
}
