//! Takes the samples of some lanes, and steers round calls that are slow or that kill the server.

use std::{collections::HashSet, sync::Arc};

use futures_util::future::join_all;

use super::{
    Settings,
    lane::{Health, Lane},
    schedule::{Lives, Schedule, stays_up},
};
use crate::{
    discover::Samples,
    results::Transport,
    transcript::{End, Exchange, brief},
    verdict::Stop,
};

/// After this many calls have each brought the server down, the cases go on without samples.
const MAX_KILLERS: usize = 3;

/// The server was down after these samples.
struct Collapse<'a> {
    lane: &'a Lane,
    /// The first request without an answer, and what it named.
    trigger: Arc<Exchange>,
    name: Option<String>,
    unanswered: Arc<Exchange>,
}

impl<'a> Schedule<'a> {
    /// The two eras go side by side. Within one, the newest revision goes first, and the others avoid its slow calls.
    pub(super) async fn take_samples(&self, lives: &mut Lives) {
        let (mut width, mut killers) = (self.run.settings.jobs, HashSet::new());
        while lives.is_some() {
            let eras: Vec<_> = self
                .lanes
                .chunk_by(|left, right| left.offer.revision.is_modern() == right.offer.revision.is_modern())
                .collect();
            let mut collapses = Vec::new();
            for together in eras.chunks(width) {
                collapses.extend(join_all(together.iter().map(|era| self.sample_era(era, &killers, width))).await);
            }
            let Some(Collapse { lane, trigger, name, unanswered }) = collapses.into_iter().flatten().next() else {
                return;
            };
            self.revive(&unanswered, lives).await;
            // Only with one request at a time is it sure which did it.
            if width == 1 || lives.is_none() || name.is_none() {
                let named = name.as_deref().map(|name| format!(" of {}", brief(&name.into()))).unwrap_or_default();
                let message = format!(
                    "the server went down on valid requests: {}{named} got {}",
                    trigger.subject(),
                    trigger.outcome()
                );
                self.run.tally.record(stays_up(), lane.offer.revision, &Err(Stop::Fail(message, trigger)), &[]);
                killers.extend(name);
                if killers.len() >= MAX_KILLERS {
                    return;
                }
            }
            width = 1;
        }
    }

    async fn sample_era(&self, era: &'a [Lane], killers: &HashSet<String>, width: usize) -> Option<Collapse<'a>> {
        for lane in era.iter().filter(|lane| lane.samples.get().is_none()) {
            let avoided = self.run.slow_calls(lane.offer.revision, |slow| slow.union(killers).cloned().collect());
            if let Some(collapse) = self.sample(lane, &avoided, width).await {
                return Some(collapse);
            }
        }
        None
    }

    async fn sample(&self, lane: &'a Lane, avoided: &HashSet<String>, width: usize) -> Option<Collapse<'a>> {
        let revision = lane.offer.revision;
        if !lane.session().is_closed() {
            lane.session().listen();
        } else if lane.renew(&lane.session()).await.is_err() {
            self.run.cut_short(format!("the server could not be reached again for {revision}"));
        }
        let session = lane.session();
        let Settings { sampling, examples, .. } = &*self.run.settings;
        let samples = Samples::take(&session, &lane.offer, *sampling, examples, avoided, width).await;
        let troubled = samples.all().iter().find(|sample| sample.exchange.is_troubled());
        let last_pages = lane.offer.catalog.listings().iter().filter_map(|listing| listing.pages.last());
        let trigger = last_pages.chain(troubled.map(|sample| &sample.exchange)).find(|exchange| exchange.is_troubled());
        if let Some(trigger) = trigger
            && let Health::Down(unanswered) = lane.examine(&session).await
        {
            // A stdio server that handles one request at a time is only busy with a slow tool: no blame, but a restart.
            let is_busy = matches!(unanswered.end, End::TimedOut(_)) && session.transport() == Transport::Stdio;
            if !is_busy || lane.renew(&session).await.is_err() {
                let name =
                    troubled.filter(|sample| Arc::ptr_eq(&sample.exchange, trigger)).map(|sample| sample.name.clone());
                return Some(Collapse { lane, trigger: trigger.clone(), name, unanswered });
            }
        }
        let slow = samples.all().iter().filter(|sample| sample.is_slow()).map(|sample| sample.name.clone());
        self.run.slow_calls(revision, |known| known.extend(slow));
        self.run.note(revision, &samples.notes);
        lane.samples.get_or_init(|| Arc::new(samples));
        None
    }
}
