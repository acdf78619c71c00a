//! Reports: every format is rendered from the one model in [`crate::results`].
//!
//! `findings`, `verdict` and `diff` decide what there is to say. Each format only lays it out, and escapes it.

mod badge;
mod diff;
pub(crate) mod findings;
mod github;
mod html;
mod junit;
mod markdown;
pub mod merge;
pub mod progress;
mod sarif;
pub mod store;
mod text;
pub mod verdict;
pub mod words;

pub use diff::Diff;

use crate::results::Report;

/// Describes [`Format::Json`].
pub const JSON_SCHEMA: &str = include_str!("../../docs/report.schema.json");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
    Sarif,
    Markdown,
    Html,
    Badge,
    Github,
}

/// What the text adds to the failures.
#[derive(Clone, Copy, Debug, Default)]
pub struct Detail {
    /// Legal differences from the reference.
    pub compare: bool,
    /// Every result, and all the evidence.
    pub verbose: bool,
}

impl Format {
    /// The formats that `--out` writes, with their file names.
    pub const FILES: [(Self, &str); 6] = [
        (Self::Json, "report.json"),
        (Self::Html, "report.html"),
        (Self::Markdown, "report.md"),
        (Self::Junit, "junit.xml"),
        (Self::Sarif, "report.sarif"),
        (Self::Badge, "badge.svg"),
    ];

    /// The report must be sorted. Text has ANSI styles, which [`anstream`] removes unless it writes to a terminal.
    pub fn render(self, report: &Report, detail: Detail) -> anyhow::Result<String> {
        Ok(match self {
            Self::Text => text::render(report, detail),
            Self::Json => store::to_json(report)?,
            Self::Junit => junit::render(report)?,
            Self::Sarif => store::to_json(&sarif::log(report))?,
            Self::Markdown => markdown::render(report),
            Self::Html => html::render(report)?,
            Self::Badge => badge::render(report)?,
            Self::Github => github::render(report),
        })
    }
}
