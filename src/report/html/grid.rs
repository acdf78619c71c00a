//! The tables at the top of the page: topic by revision for one target, and side by side for several.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    report::{findings::group_by, verdict::Section, words::count},
    results::{CheckResult, Level, Status},
};

/// How a result is shown, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Must,
    Should,
    Advice,
    Accepted,
    Pass,
    Blocked,
    Skip,
}

impl Mark {
    pub fn of(result: &CheckResult) -> Self {
        match (result.status, result.level) {
            (Status::Fail, _) if result.accepted.is_some() => Self::Accepted,
            (Status::Fail, Level::Must) => Self::Must,
            (Status::Fail, Level::Should) => Self::Should,
            (Status::Fail, Level::Advice) => Self::Advice,
            (Status::Pass, _) => Self::Pass,
            (Status::Blocked, _) => Self::Blocked,
            (Status::Skip, _) => Self::Skip,
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Self::Must => "must",
            Self::Should => "should",
            Self::Advice => "advice",
            Self::Accepted => "accepted",
            Self::Pass => "pass",
            Self::Blocked => "blocked",
            Self::Skip => "skip",
        }
    }
}

pub struct Grid<'a> {
    pub title: &'static str,
    /// The filters that a row and a column set when a cell is chosen.
    pub row_filter: &'static str,
    pub column_filter: &'static str,
    pub columns: Vec<&'a str>,
    pub rows: Vec<(&'a str, Vec<Option<Cell>>)>,
}

/// The results behind one cell.
pub struct Cell {
    pub mark: Mark,
    pub passed: usize,
    /// All but the skipped.
    pub applicable: usize,
    worst: usize,
}

type Key<'a> = fn(&'a CheckResult) -> &'a str;

impl<'a> Grid<'a> {
    pub fn all(sections: &[Section<'a>]) -> Vec<Self> {
        let results = || sections.iter().flat_map(|section| section.results);
        let topic: (_, Key) = ("topic", CheckResult::topic);
        let mut grids = if sections.len() == 1 {
            vec![Self::new("Topics by revision", results(), topic, ("revision", |result| result.revision.as_str()))]
        } else {
            let target: (_, Key) = ("target", |result| &result.target);
            let failing: BTreeSet<_> =
                results().filter(|result| result.status == Status::Fail).map(|result| &result.id).collect();
            let contested = results().filter(|result| failing.contains(&result.id));
            vec![
                Self::new("Topics by target", results(), topic, target),
                Self::new("Revisions by target", results(), ("revision", |result| result.revision.as_str()), target),
                Self::new("Checks that some target fails", contested, ("check", |result| &result.id), target),
            ]
        };
        grids.retain(|grid| !grid.rows.is_empty());
        grids
    }

    fn new(
        title: &'static str,
        results: impl Iterator<Item = &'a CheckResult>,
        (row_filter, row): (&'static str, Key<'a>),
        (column_filter, column): (&'static str, Key<'a>),
    ) -> Self {
        let rows: BTreeMap<_, _> =
            group_by(results, row).into_iter().map(|(name, results)| (name, group_by(results, column))).collect();
        let columns: BTreeSet<_> = rows.values().flat_map(BTreeMap::keys).copied().collect();
        let cells = |row: &BTreeMap<_, Vec<_>>| columns.iter().map(|column| Cell::new(row.get(column)?)).collect();
        let mut rows: Vec<(_, Vec<_>)> = rows.iter().map(|(name, row)| (*name, cells(row))).collect();
        rows.retain(|(_, cells)| cells.iter().any(Option::is_some));
        Self { title, row_filter, column_filter, columns: columns.into_iter().collect(), rows }
    }
}

impl Cell {
    /// `None` if nothing applies.
    fn new(results: &[&CheckResult]) -> Option<Self> {
        let marks = || results.iter().map(|result| Mark::of(result)).filter(|mark| *mark != Mark::Skip);
        let number = |wanted| marks().filter(|mark| *mark == wanted).count();
        let mark = marks().min()?;
        Some(Self { mark, passed: number(Mark::Pass), applicable: marks().count(), worst: number(mark) })
    }

    pub fn description(&self) -> String {
        let passed = format!("{} of {} passed", self.passed, count(self.applicable, "check"));
        match self.mark {
            Mark::Pass if self.passed == self.applicable => passed,
            Mark::Pass => format!("{passed}, {} blocked", self.applicable - self.passed),
            mark => format!("{passed}, {} {}", self.worst, mark.class()),
        }
    }
}
