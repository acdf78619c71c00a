//! Which transport a server is on, and which revisions it accepts.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use mcpassay_protocol::Revision;
use tokio::time::timeout;

use super::{
    Catalog, Offer, diagnosis,
    opening::{self, Accepted, Refused, Warmth},
};
use crate::{
    probe::{Probe, Session},
    results::Transport,
    target::{Reach, Unreachable},
    transcript::End,
};

pub struct Discovery {
    pub transport: Transport,
    /// Each wanted revision that is on offer, newest first, with the session that found it.
    pub offers: Vec<(Offer, Session)>,
    /// The server takes one client at a time, so the sessions above are already closed.
    pub exclusive: bool,
}

struct Search<'a> {
    probe: &'a Arc<Probe>,
    wanted: &'a [Revision],
    transport: Transport,
    exclusive: bool,
    warmth: Warmth,
    found: BTreeMap<Revision, Accepted>,
    offers: Vec<(Offer, Session)>,
    accepted: Vec<Revision>,
    refusals: Vec<(Revision, Refused)>,
}

/// Opens a session at each of the `wanted` revisions that the server accepts, and lists its catalog there.
pub async fn discover(probe: &Arc<Probe>, wanted: &[Revision]) -> Result<Discovery, Unreachable> {
    // The newest legacy revision shows whether the server is dual-era, and which tools are read-only.
    let is_needed = |revision: &Revision| {
        wanted.contains(revision)
            || (*revision == Revision::LATEST_LEGACY
                && wanted.iter().any(|one| one.is_modern() || *one == Revision::OLDEST))
    };
    let candidates: Vec<_> = Revision::ALL.into_iter().rev().filter(is_needed).collect();
    conclude(search(probe, wanted, &candidates).await)
}

/// Like [`discover`], but content with the newest revision of each era, which on stdio saves three processes.
pub async fn discover_newest(probe: &Arc<Probe>) -> Result<Discovery, Unreachable> {
    let search = search(probe, &Revision::ALL, &[Revision::LATEST, Revision::LATEST_LEGACY]).await;
    let is_error = |refused: &Refused| matches!(refused, Refused::Answered(exchange, _) if exchange.error().is_some());
    match search.offers.is_empty() && search.refusals.iter().any(|(_, refused)| is_error(refused)) {
        true => discover(probe, &Revision::ALL).await,
        false => conclude(search),
    }
}

async fn search<'a>(probe: &'a Arc<Probe>, wanted: &'a [Revision], candidates: &[Revision]) -> Search<'a> {
    match probe.target.reach {
        Reach::Stdio(_) => search_stdio(probe, wanted, candidates).await,
        Reach::Url(_) => search_url(probe, wanted, candidates).await,
    }
}

fn conclude(search: Search) -> Result<Discovery, Unreachable> {
    let Search { probe, wanted, transport, exclusive, mut offers, accepted, refusals, .. } = search;
    if offers.is_empty() {
        return Err(diagnosis::explain(&probe.target, wanted, &accepted, &refusals));
    }
    offers.sort_by_key(|(offer, _)| std::cmp::Reverse(offer.revision));
    let protection = Arc::default();
    for (offer, _) in &mut offers {
        (offer.accepted, offer.protection) = (accepted.clone(), Arc::clone(&protection));
    }
    Ok(Discovery { transport, offers, exclusive })
}

/// A process for each revision, all at once. If they get in each other's way, one after another.
async fn search_stdio<'a>(probe: &'a Arc<Probe>, wanted: &'a [Revision], candidates: &[Revision]) -> Search<'a> {
    let mut search = Search::new(probe, wanted, Transport::Stdio, false);
    search.start_processes(candidates).await;
    let has_died = |(revision, refused): &(Revision, Refused)| {
        matches!(refused, Refused::Answered(exchange, _) if matches!(exchange.end, End::Closed(_)))
            && !(revision.is_modern() && search.found.len() > usize::from(candidates.len() > 2))
    };
    if search.found.is_empty() || !search.refusals.iter().any(has_died) {
        search.take_stock().await;
        return search;
    }
    join_all(search.found.values().map(|found| found.session.close())).await;
    let mut alone = Search { warmth: search.warmth, ..Search::new(probe, wanted, Transport::Stdio, true) };
    alone.open_one_by_one(candidates).await;
    alone
}

async fn search_url<'a>(probe: &'a Arc<Probe>, wanted: &'a [Revision], candidates: &[Revision]) -> Search<'a> {
    let mut search = Search::new(probe, wanted, Transport::Http, false);
    let legacy: Vec<_> = candidates.iter().copied().filter(|revision| !revision.is_modern()).collect();
    // The newest of each era go first: some servers take only one `initialize` in their life.
    let (first, rest) = newest_of_each_era(candidates);
    search.open(first).await;
    let mut answers = search.refusals.iter().filter_map(|(_, refused)| match refused {
        Refused::Answered(exchange, _) => Some(exchange),
        Refused::NotSent(_) => None,
    });
    let has_answered = answers.clone().any(|exchange| exchange.status().is_some() && !exchange.is_challenge());
    let may_be_sse = answers.any(|exchange| exchange.status().is_some_and(|status| (400..500).contains(&status)));
    if has_answered || !search.found.is_empty() {
        search.open(rest).await;
    }
    search.take_stock().await;
    if !search.accepted.is_empty() || !has_answered || !may_be_sse {
        return search;
    }
    // Such servers often keep one stream only, which a second client would take over.
    let mut old = Search::new(probe, wanted, Transport::Sse, true);
    old.open_one_by_one(&legacy).await;
    let has_no_stream =
        |refused: &Refused| matches!(refused, Refused::Answered(exchange, _) if exchange.sent.is_none());
    if old.refusals.iter().any(|(_, refused)| has_no_stream(refused)) && old.accepted.is_empty() { search } else { old }
}

/// Splits `candidates`, which are newest first, after the first legacy one.
fn newest_of_each_era(candidates: &[Revision]) -> (&[Revision], &[Revision]) {
    let modern = candidates.iter().take_while(|revision| revision.is_modern()).count();
    candidates.split_at(candidates.len().min(modern + 1))
}

impl<'a> Search<'a> {
    fn new(probe: &'a Arc<Probe>, wanted: &'a [Revision], transport: Transport, exclusive: bool) -> Self {
        let (found, offers, accepted, refusals) = Default::default();
        Self { probe, wanted, transport, exclusive, warmth: Warmth::new(None), found, offers, accepted, refusals }
    }

    async fn open(&mut self, revisions: &[Revision]) {
        let revisions: Vec<_> =
            revisions.iter().copied().filter(|revision| !self.accepted.contains(revision)).collect();
        let attempts =
            revisions.iter().map(|revision| opening::open(self.probe, self.transport, *revision, &self.warmth));
        for (offered, attempt) in revisions.iter().zip(join_all(attempts).await) {
            self.note(*offered, attempt).await;
        }
    }

    /// Slow starters compete for the processor, so the older revisions' processes give way, and start again later.
    async fn start_processes(&mut self, candidates: &[Revision]) {
        let (_, older) = newest_of_each_era(candidates);
        let attempts = candidates.iter().map(|revision| {
            let patience = if older.contains(revision) { self.probe.timeouts.startup / 4 } else { Duration::MAX };
            timeout(patience, opening::open(self.probe, self.transport, *revision, &self.warmth))
        });
        let mut postponed = Vec::new();
        for (offered, attempt) in candidates.iter().zip(join_all(attempts).await) {
            match attempt {
                Ok(attempt) => self.note(*offered, attempt).await,
                Err(_) => postponed.push(*offered),
            }
        }
        let speaks_legacy = self.warmth.borrow().is_some();
        if speaks_legacy {
            self.open(&postponed).await;
        }
    }

    async fn note(&mut self, offered: Revision, attempt: Result<Accepted, Refused>) {
        match attempt {
            Ok(found) if self.accepted.contains(&found.session.revision()) => found.session.close().await,
            Ok(found) => {
                self.accepted.push(found.session.revision());
                self.found.insert(found.session.revision(), found);
            }
            Err(refused) => self.refusals.push((offered, refused)),
        }
    }

    async fn open_one_by_one(&mut self, revisions: &[Revision]) {
        for revision in revisions {
            self.open(&[*revision]).await;
            self.take_stock().await;
            let is_mute =
                |refused: &Refused| !matches!(refused, Refused::Answered(exchange, _) if exchange.response().is_some());
            if self.accepted.is_empty() && self.refusals.iter().any(|(at, refused)| !at.is_modern() && is_mute(refused))
            {
                return;
            }
        }
    }

    /// Lists the catalog of each session found since the last call.
    async fn take_stock(&mut self) {
        let found = std::mem::take(&mut self.found);
        let offers = join_all(found.into_values().map(|found| self.survey(found))).await;
        self.offers.extend(offers.into_iter().flatten());
    }

    async fn survey(&self, Accepted { session, opening }: Accepted) -> Option<(Offer, Session)> {
        let revision = session.revision();
        let is_wanted = self.wanted.contains(&revision);
        if !is_wanted && !self.wanted.contains(&Revision::OLDEST) {
            session.close().await;
            return None;
        }
        if is_wanted {
            session.confirm();
        }
        let _ = session.initialized().await;
        let declared = session.conversation().server_capabilities();
        let catalog = Catalog::list(&session, declared.as_deref()).await;
        let capabilities = declared.unwrap_or_else(|| Arc::new(catalog.implied_capabilities()));
        let heartbeat =
            if revision.is_modern() { Ok(opening.clone()) } else { session.send(session.heartbeat()).await };
        let heartbeat_works = heartbeat.is_ok_and(|heartbeat| heartbeat.result().is_some());
        let has_sessions = session.session_id().is_some();
        let offer = Offer {
            revision,
            opening,
            capabilities,
            has_sessions,
            heartbeat_works,
            catalog,
            conversation: session.conversation().sibling(),
            accepted: Vec::new(),
            protection: Arc::default(),
        };
        if self.exclusive || !is_wanted {
            session.close().await;
        }
        is_wanted.then_some((offer, session))
    }
}
