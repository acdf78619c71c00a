//! One self-contained HTML page. It is complete without its script, which only filters it.

mod coverage;
mod grid;
mod items;

use askama::Template;
use aws_lc_rs::digest::{SHA256, digest};
use base64::{Engine, prelude::BASE64_STANDARD};

use self::{coverage::Coverage, grid::Grid, items::Lists};
use super::{
    verdict::{self, Section, Tally, Verdict},
    words,
};
use crate::results::{Command, Report};

const SCRIPT: &str = include_str!("../../../templates/report.js");
const STYLE: &str = include_str!("../../../templates/report.css");

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    sections: &'a [Section<'a>],
    verdict: Verdict,
    tally: Tally,
    grids: Vec<Grid<'a>>,
    lists: Lists<'a>,
    coverage: Coverage<'a>,
}

pub fn render(report: &Report) -> askama::Result<String> {
    let sections = Section::all(report);
    let page = Page {
        report,
        sections: &sections,
        verdict: Verdict::of(report),
        tally: Tally::of(&sections),
        grids: Grid::all(&sections),
        lists: Lists::new(&sections),
        coverage: Coverage::new(report),
    };
    // The template escapes markup. This does the same for characters that would hide or reorder text.
    Ok(words::plain_lines(&page.render()?) + "\n")
}

impl Page<'_> {
    fn several(&self) -> bool {
        self.sections.len() > 1
    }

    fn kind(&self) -> &'static str {
        match self.report.command {
            Command::Server => "MCP server conformance",
            Command::Client => "MCP client conformance",
            Command::Watch => "MCP traffic conformance",
            Command::Fuzz => "MCP fuzzing",
        }
    }

    fn subject(&self) -> String {
        match self.sections {
            [only] => only.target.name.clone(),
            all => verdict::targets_passed(all),
        }
    }

    fn problems(&self) -> Vec<String> {
        let shortfall = self.sections.first().and_then(Section::shortfall).filter(|_| !self.several());
        shortfall.map(str::to_owned).into_iter().chain(verdict::run_problems(self.report)).collect()
    }

    /// Each count with its class and label. Zeros are left out, but for the two that a reader looks for.
    fn figures(&self) -> Vec<(usize, &'static str, &'static str)> {
        let Tally { must, should, advice, accepted, passed, blocked, skipped } = self.tally;
        let figures = [
            (must, "must", if must == 1 { "must failure" } else { "must failures" }),
            (should, "should", if should == 1 { "should failure" } else { "should failures" }),
            (advice, "advice", "advice"),
            (accepted, "accepted", "accepted"),
            (passed, "pass", "passed"),
            (blocked, "blocked", "blocked"),
            (skipped, "skip", "skipped"),
        ];
        figures.into_iter().filter(|(number, class, _)| *number > 0 || matches!(*class, "must" | "pass")).collect()
    }

    /// The page's content security policy lets only this script run.
    fn script_hash(&self) -> String {
        BASE64_STANDARD.encode(digest(&SHA256, words::join(SCRIPT.lines().chain([""]), "\n").as_bytes()))
    }
}

impl Verdict {
    fn class(self) -> &'static str {
        match self {
            Self::Passed => "pass",
            Self::Undecided => "blocked",
            Self::Failed => "must",
        }
    }
}
