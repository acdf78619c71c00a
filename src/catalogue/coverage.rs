//! Which requirements the checks account for.

use mcpassay_protocol::Revision;
use serde::Serialize;

use super::ledger::{self, Requirement};
use crate::results::{self, Command, Level, Report, Side};

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub totals: Vec<Total>,
    pub requirements: Vec<Entry>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    #[serde(flatten)]
    pub requirement: &'static Requirement,
    /// The ids of the checks that cite it.
    pub checks: Vec<&'static str>,
}

#[derive(Debug, Serialize)]
pub struct Total {
    pub side: Side,
    pub level: Level,
    pub statements: usize,
    /// Those that the wire can show.
    pub visible: usize,
    pub checked: usize,
}

/// The ledger's totals for each revision that a run judged, on the sides that it judged.
pub fn by_revision(report: &Report) -> Vec<results::Coverage> {
    let is_judged = |side| {
        report.command == Command::Watch || report.results.iter().any(|result| super::side_of(&result.id) == side)
    };
    let sides: Vec<_> = [Side::Server, Side::Client].into_iter().filter(|side| is_judged(*side)).collect();
    let ledger = ledger::requirements().iter().filter(|requirement| sides.contains(&requirement.side()));
    let entries: Vec<_> = ledger.map(Entry::of).collect();
    let total = |revision| {
        let current = entries.iter().filter(|entry| entry.requirement.revisions.contains(revision));
        let checked = current.clone().filter(|entry| !entry.checks.is_empty()).count();
        results::Coverage { revision, requirements: current.count() as u32, checked: checked as u32 }
    };
    let judged =
        Revision::ALL.into_iter().filter(|revision| report.results.iter().any(|result| result.revision == *revision));
    judged.map(total).collect()
}

impl Coverage {
    pub fn of_catalogue() -> Self {
        let requirements: Vec<_> = ledger::requirements().iter().map(Entry::of).collect();
        let total = |side, level| {
            let group = requirements
                .iter()
                .filter(|entry| (entry.requirement.side(), entry.requirement.level) == (side, level));
            Total {
                side,
                level,
                statements: group.clone().count(),
                visible: group.clone().filter(|entry| entry.requirement.unseen.is_none()).count(),
                checked: group.filter(|entry| !entry.checks.is_empty()).count(),
            }
        };
        let of_side = |side| [Level::Must, Level::Should, Level::Advice].map(|level| total(side, level));
        Self { totals: [Side::Server, Side::Client].into_iter().flat_map(of_side).collect(), requirements }
    }
}

impl Entry {
    pub fn of(requirement: &'static Requirement) -> Self {
        let citing = super::checks().iter().filter(|check| check.requirements.contains(&requirement.id));
        Self { requirement, checks: citing.map(|check| check.id.as_str()).collect() }
    }

    /// Whether the wire can show it, and no check does.
    pub fn is_gap(&self) -> bool {
        self.checks.is_empty() && self.requirement.unseen.is_none()
    }
}

impl Total {
    /// The share of the visible statements that have a check.
    pub fn percent(&self) -> f64 {
        100.0 * self.checked as f64 / self.visible.max(1) as f64
    }
}
