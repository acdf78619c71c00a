//! One revision's part of a run: its shared session, and what to do when that is lost.

use std::sync::{Arc, Mutex, OnceLock};

use mcpassay_protocol::headers::SESSION_ID;

use crate::{
    catalogue::Check,
    discover::{Offer, Samples},
    probe::{Session, full_capabilities},
    results::Transport,
    transcript::{End, Exchange},
    verdict::Outcome,
};

pub struct Lane {
    pub offer: Arc<Offer>,
    pub cases: Vec<&'static Check>,
    pub samples: OnceLock<Arc<Samples>>,
    session: Mutex<Session>,
    renewing: tokio::sync::Mutex<()>,
}

/// Each but the first holds the exchange that went unanswered.
pub enum Health {
    Up,
    /// The session was lost, and a new one works.
    Renewed(Arc<Exchange>),
    Down(Arc<Exchange>),
}

impl Lane {
    pub fn new(offer: Offer, session: Session) -> Self {
        let (samples, renewing) = Default::default();
        Self { offer: Arc::new(offer), cases: Vec::new(), samples, session: Mutex::new(session), renewing }
    }

    pub fn session(&self) -> Session {
        self.session.lock().expect("no holder of the session panics").clone()
    }

    pub fn replace(&self, session: Session) {
        *self.session.lock().expect("no holder of the session panics") = session;
    }

    /// Finds out whether the server is up, after something went wrong on the session `used`.
    pub async fn examine(&self, used: &Session) -> Health {
        let Err(unanswered) = used.check_pulse().await else { return Health::Up };
        // Past a limit it was we who hung up, so a new connection is fair even where there are no sessions.
        let is_past_limit = matches!(unanswered.end, End::Limit(_));
        let is_connection_all = !is_past_limit && (used.transport() == Transport::Stdio || used.revision().is_modern());
        if is_connection_all || self.renew(used).await.is_err() {
            return Health::Down(unanswered);
        }
        match self.session().check_pulse().await {
            Err(next) if !self.has_expired(&next).await => Health::Down(unanswered),
            _ => Health::Renewed(unanswered),
        }
    }

    /// Whether `refused` only met the end of its session, which a server whose sessions work may bring at any time.
    pub async fn has_expired(&self, refused: &Exchange) -> bool {
        let mut pages = self.offer.catalog.listings().iter().flat_map(|listing| &listing.pages);
        let sessions_work = self.offer.heartbeat_works || pages.any(|page| page.result().is_some());
        let Some(id) = refused.ended_session().filter(|_| sessions_work) else { return false };
        let session = self.session();
        session.send(session.heartbeat().header(SESSION_ID, id)).await.is_ok_and(|next| next.ended_session().is_some())
    }

    /// Replaces the session `lost`, unless another case already has. On stdio that starts the server again.
    pub async fn renew(&self, lost: &Session) -> Outcome {
        let _turn = self.renewing.lock().await;
        if !self.session().is_same(lost) {
            return Ok(());
        }
        lost.abandon().await;
        let session = lost.sibling(full_capabilities(lost.revision())).await?;
        // Other cases must not get it before its handshake.
        let opened = session.handshake().await;
        self.replace(session.clone());
        opened?;
        session.listen();
        Ok(())
    }
}
