//! What one launch meets: a revision and a few mutations, in a form that fits on a command line.

use std::{fmt, str::FromStr};

use anyhow::Context;
use mcpassay_protocol::Revision;
use rand::{Rng, RngExt};

use super::changes::{CHANGES, Change, Licence};
use crate::{fuzz::damage::pick, results::Transport};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    pub revision: Revision,
    /// In the order of [`CHANGES`].
    pub mutations: Vec<Mutation>,
}

/// A change to the first answer about a subject. Later ones are sound, so a client that retries gets on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mutation {
    /// An index into [`CHANGES`].
    change: usize,
    /// A method, or `tools/call/` and the name of a tool.
    pub subject: String,
    /// Decides the change's own choices.
    pub seed: u16,
}

impl Case {
    pub fn plain(revision: Revision) -> Self {
        Self { revision, mutations: Vec::new() }
    }

    /// Only a launch whose changes are all mild can show a mild fault, so each draws the worst that it may hold.
    pub fn random(revision: Revision, subjects: &[String], transport: Transport, rng: &mut impl Rng) -> Self {
        let worst = pick(&[Licence::CarryOn, Licence::Fail, Licence::Fail, Licence::Wait], rng);
        let allowed = |is_wanted: &dyn Fn(Licence) -> bool| -> Vec<usize> {
            let fits = |change: &Change| transport == Transport::Http || !change.needs_http();
            (0..CHANGES.len()).filter(|index| fits(&CHANGES[*index]) && is_wanted(CHANGES[*index].licence)).collect()
        };
        let (of_worst, others) = (allowed(&|licence| licence == worst), allowed(&|licence| licence <= worst));
        let count = if worst == Licence::CarryOn { rng.random_range(2..=6) } else { rng.random_range(1..=3) };
        let mutation = |number| Mutation {
            change: pick(if number == 0 { &of_worst } else { &others }, rng),
            subject: pick(subjects, rng),
            seed: rng.random(),
        };
        Self::of(revision, (0..count).map(mutation).collect())
    }

    fn of(revision: Revision, mut mutations: Vec<Mutation>) -> Self {
        mutations.sort();
        mutations.dedup_by(|a, b| (a.change, &a.subject) == (b.change, &b.subject));
        Self { revision, mutations }
    }

    pub fn without(&self, index: usize) -> Self {
        let mut smaller = self.clone();
        smaller.mutations.remove(index);
        smaller
    }
}

impl Mutation {
    pub fn change(&self) -> &'static Change {
        &CHANGES[self.change]
    }
}

/// `2025-11-25,junk:tools/list:7,crlf:initialize:0`
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.revision)?;
        self.mutations.iter().try_for_each(|it| write!(f, ",{}:{}:{}", it.change().name, it.subject, it.seed))
    }
}

impl FromStr for Case {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let mutation = |text: &str| {
            let [name, subject, seed] = text.split(':').collect::<Vec<_>>().try_into().ok()?;
            let change = CHANGES.iter().position(|change| change.name == name)?;
            Some(Mutation { change, subject: subject.to_owned(), seed: seed.parse().ok()? })
        };
        let mut parts = text.split(',');
        let revision = parts.next().and_then(|first| first.parse().ok()).context("it must start with a revision")?;
        let mutations = parts.map(|part| mutation(part).with_context(|| format!("`{part}` is not a known mutation")));
        Ok(Self::of(revision, mutations.collect::<Result<_, _>>()?))
    }
}

#[cfg(test)]
mod tests {
    use rand::{SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn a_case_reads_back_as_it_is_written() {
        let subjects = ["initialize", "tools/call/hello"].map(String::from);
        for seed in 0..100 {
            let case = Case::random(Revision::LATEST, &subjects, Transport::Http, &mut StdRng::seed_from_u64(seed));
            assert_eq!(case.to_string().parse::<Case>().unwrap(), case);
        }
    }
}
