//! Which of the specification's requirements the run reached, worked out from the results' citations.

use std::collections::BTreeMap;

use mcpassay_protocol::Revision;

use super::grid::Mark;
use crate::results::{self, Citation, Level, Report, Status};

pub struct Coverage<'a> {
    pub revisions: Vec<RevisionCoverage>,
    /// Each cited requirement with its worst outcome on any revision, worst first.
    pub requirements: Vec<(Mark, &'a Citation)>,
}

pub struct RevisionCoverage {
    pub revision: Revision,
    pub met: usize,
    pub broken: usize,
    /// Cited only by checks that were blocked or skipped.
    pub undecided: usize,
    pub ledger: Option<results::Coverage>,
}

impl<'a> Coverage<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut by_revision = BTreeMap::<_, BTreeMap<_, Mark>>::new();
        let mut overall = BTreeMap::<_, (Mark, _)>::new();
        // Failed advice breaks no requirement, and does not show that one is met.
        for result in
            report.results.iter().filter(|result| result.level != Level::Advice || result.status != Status::Fail)
        {
            let mark = Mark::of(result);
            for citation in &result.requirements {
                let worst = by_revision.entry(result.revision).or_default().entry(&citation.id).or_insert(mark);
                *worst = mark.min(*worst);
                let worst = overall.entry(&citation.id).or_insert((mark, citation));
                *worst = (mark.min(worst.0), citation);
            }
        }
        let revisions = by_revision.into_iter().map(|(revision, marks)| RevisionCoverage {
            revision,
            met: marks.values().filter(|mark| **mark == Mark::Pass).count(),
            broken: marks.values().filter(|mark| **mark < Mark::Pass).count(),
            undecided: marks.values().filter(|mark| **mark > Mark::Pass).count(),
            ledger: report.coverage.iter().find(|ledger| ledger.revision == revision).copied(),
        });
        let mut requirements: Vec<_> = overall.into_values().collect();
        requirements.sort_by_key(|(mark, _)| *mark);
        Self { revisions: revisions.collect(), requirements }
    }
}

impl RevisionCoverage {
    /// Requirements of the ledger that no check of this run cites.
    pub fn untouched(&self) -> usize {
        self.ledger
            .map_or(0, |ledger| (ledger.requirements as usize).saturating_sub(self.met + self.broken + self.undecided))
    }
}
