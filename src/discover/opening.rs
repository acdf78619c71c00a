//! Asks a server whether it speaks one revision. Nothing is judged unless it does.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{Revision, jsonrpc::code};
use serde_json::json;
use tokio::sync::watch;

use crate::{
    probe::{Probe, Session},
    results::Transport,
    transcript::{Conversation, Exchange},
    verdict::Stop,
};

/// After a legacy process has answered, the least time that its twin gets for `server/discover`.
const MIN_SILENCE: Duration = Duration::from_secs(1);

/// A session whose first request was taken. A legacy server may have chosen another revision than was offered.
pub struct Accepted {
    pub session: Session,
    pub opening: Arc<Exchange>,
}

/// Why a revision is not on offer.
#[derive(Clone, Debug)]
pub enum Refused {
    /// The exchange, and the first thing that the server wrote unasked.
    Answered(Arc<Exchange>, Option<Arc<Exchange>>),
    NotSent(String),
}

/// How long a legacy handshake took on stdio, once one has been answered.
pub type Warmth = watch::Sender<Option<Duration>>;

impl From<Stop> for Refused {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Fail(_, exchange) => Self::Answered(exchange, None),
            Stop::Skip(reason) | Stop::Blocked(reason) => Self::NotSent(reason),
        }
    }
}

pub async fn open(
    probe: &Arc<Probe>,
    transport: Transport,
    revision: Revision,
    warmth: &Warmth,
) -> Result<Accepted, Refused> {
    let mut session = Session::tentative(probe, transport, Conversation::new(revision)).await?;
    let started = tokio::time::Instant::now();
    let (opening, is_accepted) = if revision.is_modern() {
        let (mut opening, was_initialized) = discover(&session, warmth).await?;
        if was_initialized && opening.response().is_some() {
            // It was only slow, and our `initialize` may have tied this process to the legacy era.
            session.close().await;
            session = Session::tentative(probe, transport, Conversation::new(revision)).await?;
            opening = session.send(session.opening()).await?;
        }
        let is_modern = is_modern(&session, &opening).await;
        (opening, is_modern)
    } else {
        let opening = session.send(session.opening()).await?;
        if opening.response().is_some() {
            warmth.send_if_modified(|took| took.replace(started.elapsed()).is_none());
        }
        let is_agreed = agrees_on_known_revision(&opening);
        (opening, is_agreed)
    };
    if is_accepted {
        return Ok(Accepted { session, opening });
    }
    session.close().await;
    Err(Refused::Answered(opening, session.held().into_iter().find(|exchange| exchange.sent.is_none())))
}

/// A legacy stdio server may ignore the probe. Once its twin is known to be up, `initialize` shows that it has.
/// Also says whether that was sent.
async fn discover(session: &Session, warmth: &Warmth) -> Result<(Arc<Exchange>, bool), Stop> {
    let mut live = session.open(session.opening()).await?;
    if session.transport() != Transport::Stdio {
        return Ok((live.finish().await, false));
    }
    let mut was_initialized = false;
    let shown_silent = async {
        let took = warmth.subscribe().wait_for(Option::is_some).await.ok().and_then(|took| *took);
        tokio::time::sleep(took.unwrap_or_default().max(MIN_SILENCE)).await;
        was_initialized = true;
        let _ = session.send(session.initialize(Revision::LATEST_LEGACY.as_str())).await;
        tokio::time::sleep(MIN_SILENCE / 4).await;
    };
    tokio::select! {
        () = async { while live.next().await.is_some() {} } => {}
        () = shown_silent => {}
    }
    Ok((live.close(), was_initialized))
}

/// A server that fails `server/discover` is still modern if it gives a modern error, or serves a modern list.
async fn is_modern(session: &Session, opening: &Exchange) -> bool {
    if let Some(result) = opening.result() {
        let versions = result["supportedVersions"].as_array();
        let lists_only_legacy = versions.is_some_and(|versions| {
            let is_legacy = |version: &serde_json::Value| {
                version.as_str().is_some_and(|version| version < Revision::FIRST_MODERN.as_str())
            };
            !versions.is_empty() && versions.iter().all(is_legacy)
        });
        if !lists_only_legacy && ["supportedVersions", "resultType"].iter().any(|key| result.get(key).is_some()) {
            return true;
        }
    } else if opening.response().is_none() || opening.is_challenge() {
        return false;
    }
    if matches!(opening.error_code(), Some(code::HEADER_MISMATCH | code::MISSING_CLIENT_CAPABILITY)) {
        return true;
    }
    let list = session.request("tools/list", json!({})).fenced().timeout(session.probe().timeouts.patience());
    session.send(list).await.is_ok_and(|list| list.result().is_some_and(|result| result.get("resultType").is_some()))
}

/// A result without a version is malformed, which the rules report; it does not hide the server.
fn agrees_on_known_revision(opening: &Exchange) -> bool {
    opening.result().is_some_and(|result| match result["protocolVersion"].as_str() {
        Some(version) => version.parse::<Revision>().is_ok_and(|agreed| !agreed.is_modern()),
        None => ["capabilities", "serverInfo"].iter().any(|key| result.get(key).is_some()),
    })
}
