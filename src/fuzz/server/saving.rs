//! Findings as suite files, which `replay` and `--suite` run.

use std::{
    fs,
    path::{Path, PathBuf},
};

use aws_lc_rs::digest::{SHA256, digest};
use mcpassay_protocol::Revisions;

use super::{
    case::Case,
    checks::Kind,
    triage::findings::{Finding, Proof},
};
use crate::{
    catalogue::{
        Check,
        steps::{Answer, Step},
        suite_file::{FORMAT, SuiteFile},
    },
    report::store,
    secrets::redact,
};

/// Steps cannot sleep, so this many heartbeats give a server the time to die after its answer.
const WATCHING_HEARTBEATS: u32 = 1000;

/// The folder of a run's findings. It is made when the first one is saved.
pub struct Shelf {
    folder: PathBuf,
    /// Only findings of these checks are saved.
    selected: Vec<&'static Check>,
    /// The files that this run has made. Those of an earlier run are never removed.
    made: Vec<PathBuf>,
    /// Why a finding could not be saved.
    pub problem: Option<String>,
}

impl Shelf {
    pub fn new(folder: PathBuf, selected: Vec<&'static Check>) -> Self {
        Self { folder, selected, made: Vec::new(), problem: None }
    }

    /// Makes the finding's file say what the finding now does. The name follows the steps, so a finding that is found
    /// again takes no second file.
    pub fn update(&mut self, finding: &mut Finding) {
        let is_wanted =
            finding.proof == Proof::Given && self.selected.iter().any(|check| check.id == finding.sighting.check.id);
        let check = finding.case.as_ref().filter(|_| is_wanted).map(|case| as_check(finding, case));
        let path = check.as_ref().map(|check| self.folder.join(check.id.replace("finding/", "") + ".yaml"));
        if path == finding.file {
            return;
        }
        if let (Some(check), Some(path)) = (check, &path)
            && let Err(error) = self.write(check, path)
        {
            self.problem = Some(format!("A finding could not be saved in {}: {error:#}", self.folder.display()));
            return;
        }
        if let Some(outdated) = std::mem::replace(&mut finding.file, path).filter(|old| self.made.contains(old)) {
            let _ = fs::remove_file(outdated);
            // This works only if nothing is left in it.
            let _ = fs::remove_dir(&self.folder);
        }
    }

    fn write(&mut self, check: Check, path: &Path) -> anyhow::Result<()> {
        let text = serde_saphyr::to_string(&SuiteFile { format: FORMAT, checks: vec![check] })?;
        fs::create_dir_all(&self.folder)?;
        self.made.extend((!path.exists()).then(|| path.to_owned()));
        store::write(path, &redact(&text))
    }
}

fn as_check(finding: &Finding, case: &Case) -> Check {
    let (sighting, steps) = (&finding.sighting, steps(finding, case));
    let hash = digest(&SHA256, serde_json::to_string(&steps).unwrap_or_default().as_bytes());
    let hash: String = hash.as_ref()[..3].iter().map(|byte| format!("{byte:02x}")).collect();
    let words = format!("{} {}", sighting.check.id.replace("fuzz/", ""), redact(&case.last().operation.name));
    let words: Vec<_> = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Check {
        id: format!("finding/{:.80}-{hash}", words.join("-").to_ascii_lowercase()),
        title: sighting.check.title.clone(),
        level: sighting.check.level,
        revisions: Revisions::only(sighting.revision),
        why: super::results::message(finding),
        fix: sighting.check.fix.clone(),
        steps,
        ..Check::default()
    }
}

/// The case's steps, with what a server without the bug would answer.
fn steps(finding: &Finding, case: &Case) -> Vec<Step> {
    let (sighting, failing) = (&finding.sighting, case.last());
    let whole = finding.prelude.clone().unwrap_or_default().then(case);
    let mut steps = whole.steps();
    // A server may hang up on nonsense, as long as it stays up.
    let may_hang_up = failing.mutation.is_some() && sighting.is(Kind::Crash);
    if sighting.is(Kind::InvalidAccepted) {
        for step in steps.last_mut().into_iter() {
            (step.expect, step.or) = (Some(Answer::Rejection.into()), vec![Answer::ToolError.into()]);
        }
    } else if !sighting.is_of_rule() && !may_hang_up {
        for (step, call) in steps.iter_mut().zip(&whole.calls) {
            step.sound = call.operation.index == failing.operation.index;
        }
    }
    if sighting.is(Kind::Crash) || sighting.is_of_rule() {
        let heartbeat = if sighting.revision.is_modern() { "server/discover" } else { "ping" };
        steps.push(Step {
            request: Some(heartbeat.into()),
            params: serde_json::json!({}),
            times: sighting.delay.map(|_| WATCHING_HEARTBEATS),
            sound: true,
            ..Step::default()
        });
    }
    steps
}
