//! What can be judged of a server that does not let us in: how it asks for credentials.

use std::sync::Arc;

use futures_util::{StreamExt, stream};
use mcpassay_protocol::Revision;

use super::Run;
use crate::{
    cases::{self, Context},
    catalogue::Check,
    discover::{Offer, protection::Protection},
    probe::Session,
    results::Transport,
    transcript::Conversation,
    verdict::{Stop, blocked},
};

const TOPIC: &str = "oauth";

impl Run {
    /// Runs the OAuth checks. True if they are all that was asked for, and no credentials were meant to work.
    pub(super) async fn judge_from_outside(&self) -> bool {
        let checks: Vec<_> = self.checks().iter().copied().filter(|check| check.topic() == TOPIC).collect();
        let has_credentials =
            self.target().remote().is_some_and(|remote| remote.has_credentials() || remote.access().first.is_some());
        self.run_from_outside(&checks).await.is_some() && checks.len() == self.checks().len() && !has_credentials
    }

    async fn run_from_outside(&self, checks: &[&'static Check]) -> Option<()> {
        let wanted = self.settings.revisions.iter().copied();
        let covered = wanted.filter(|revision| checks.iter().any(|check| check.revisions.contains(*revision)));
        let newest = covered.clone().max()?;
        let protection = Protection::from_outside(&self.probe).await?;
        // The server cannot tell us its revisions, so it is asked at the newest that its metadata fits.
        let early = covered.clone().find(|it| *it == Revision::V2025_03_26 && protection.published.is_early());
        let revision = early.unwrap_or(newest);
        let older: Vec<_> = covered.filter(|it| *it > Revision::V2025_03_26 && *it < revision).collect();
        let session = Session::tentative(&self.probe, Transport::Http, Conversation::new(revision)).await.ok()?;
        let offer = Arc::new(Offer::locked(revision, protection));
        let run_case = async |check: &'static Check| {
            let context = Context::new(&check.id, &session, offer.clone(), Arc::default(), self.settings.clone());
            let mut outcome = cases::run(check, &context).await;
            if let Err(Stop::Fail(message, _)) = &outcome
                && let Some(lenient) = older.iter().filter(|it| !check.revisions.contains(**it)).max()
            {
                outcome = blocked(format!(
                    "{message}, which {lenient} allows; credentials or --revision would show which revision applies"
                ));
            }
            self.tally.record(check, revision, &outcome, &context.finish().await.0);
        };
        let applicable = checks.iter().copied().filter(|check| check.revisions.contains(revision));
        let running: Vec<_> = applicable.map(run_case).collect();
        stream::iter(running).buffer_unordered(self.settings.jobs).collect::<()>().await;
        Some(())
    }
}
