//! An SVG badge for a README. It holds no text of the target's.

use askama::Template;

use super::{
    verdict::{Section, Tally, Verdict},
    words::count,
};
use crate::results::{Command, Report};

#[derive(Template)]
#[template(path = "badge.svg", escape = "html")]
struct Badge {
    label: &'static str,
    value: String,
    colour: &'static str,
}

pub fn render(report: &Report) -> askama::Result<String> {
    let tally = Tally::of(&Section::all(report));
    // A pass that rests on a baseline or on a part of the checks says so.
    let (value, colour) = match Verdict::of(report) {
        Verdict::Failed if tally.must > 0 => (count(tally.must, "must failure"), "#c62f3b"),
        Verdict::Failed => ("failed".to_owned(), "#c62f3b"),
        Verdict::Undecided => ("no verdict".to_owned(), "#6b7280"),
        Verdict::Passed if tally.accepted > 0 => (count(tally.accepted, "known failure"), "#9a6700"),
        Verdict::Passed if report.narrowed || report.shard.is_some() => ("partial run".to_owned(), "#6b7280"),
        Verdict::Passed => ("passed".to_owned(), "#1a7f45"),
    };
    let label = if report.command == Command::Fuzz { "MCP fuzzing" } else { "MCP conformance" };
    Ok(Badge { label, value, colour }.render()? + "\n")
}

impl Badge {
    /// An estimate for 11-pixel Verdana, with padding. The text is then fitted to it.
    fn width(text: &str) -> usize {
        text.chars().map(|letter| if " fijlrt".contains(letter) { 4 } else { 7 }).sum::<usize>() + 12
    }
}
