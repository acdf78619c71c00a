//! Reports: every format is rendered from the one model in [`crate::results`].

mod diff;
mod findings;
pub mod progress;
pub mod store;
mod text;
pub mod verdict;
pub mod words;

use crate::results::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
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
    pub const FILES: [(Self, &str); 1] = [(Self::Json, "report.json")];

    /// Text comes with ANSI styles, which [`anstream`] removes unless it writes to a terminal.
    pub fn render(self, report: &Report, detail: Detail) -> anyhow::Result<String> {
        Ok(match self {
            Self::Text => text::render(report, detail),
            Self::Json => store::to_json(report)?,
        })
    }
}
