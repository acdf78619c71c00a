//! The options that choose checks and revisions.

use std::collections::HashSet;

use anyhow::{bail, ensure};
use globset::Glob;
use mcpassay_protocol::Revision;

use crate::{
    catalogue::{self, Check},
    results::Shard,
    suggest::did_you_mean,
};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Selection")]
pub struct SelectionArgs {
    /// Only this revision; may be repeated [default: every one that is offered]
    #[arg(long, value_name = "R", value_delimiter = ',')]
    pub revision: Vec<Revision>,
    /// Only the checks whose id or topic matches, such as 'headers/*'
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<Glob>,
    /// Leave out the checks whose id or topic matches
    #[arg(long, value_name = "GLOB")]
    pub skip: Vec<Glob>,
    /// Do only part I of N of the work; `mcpassay report` joins the parts
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

impl SelectionArgs {
    pub fn revisions(&self) -> Vec<Revision> {
        Revision::ALL
            .into_iter()
            .filter(|revision| self.revision.is_empty() || self.revision.contains(revision))
            .collect()
    }

    /// Whether anything is left out.
    pub fn narrows(&self) -> bool {
        !(self.revision.is_empty() && self.only.is_empty() && self.skip.is_empty())
    }

    /// The chosen ones among `offered`. An `--only` that matches nothing is a mistake, not an empty run.
    pub fn checks(&self, offered: Vec<&'static Check>) -> anyhow::Result<Vec<&'static Check>> {
        if let Some(idle) =
            self.only.iter().find(|glob| !offered.iter().copied().any(matcher(std::slice::from_ref(glob))))
        {
            let hint = did_you_mean(idle.glob(), offered.iter().map(|check| check.id.as_str()));
            bail!("--only {idle} matches no check{hint}; `mcpassay list` names them");
        }
        let (is_named, is_skipped) = (matcher(&self.only), matcher(&self.skip));
        let named = offered.iter().copied().filter(|check| self.only.is_empty() || is_named(check));
        let mut chosen = catalogue::with_provokers(named.filter(|check| !is_skipped(check)).collect());
        // A command that offers rules without their cases, such as `replay`, must not send those cases.
        let offered_ids: HashSet<_> = offered.iter().map(|check| &check.id).collect();
        chosen.retain(|check| offered_ids.contains(&check.id) && !is_skipped(check));
        ensure!(!chosen.is_empty(), "--skip leaves no check to run");
        Ok(chosen)
    }
}

fn matcher(globs: &[Glob]) -> impl Fn(&Check) -> bool + use<> {
    let globs: Vec<_> = globs.iter().map(Glob::compile_matcher).collect();
    move |check| globs.iter().any(|glob| glob.is_match(&check.id) || glob.is_match(check.topic()))
}
