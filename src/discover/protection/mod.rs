//! Whether a server turns away a client without credentials, and what it then says about OAuth.

mod fetch;
mod published;

use std::sync::Arc;

pub use fetch::Fetched;
use http::Method;
use mcpassay_protocol::{
    Revision,
    oauth::{Challenge, Scopes, metadata::ResourceMatch},
};
pub use published::{IssuerLookup, Lookup, Published, strings, web_url};

use crate::{
    probe::{Draft, Probe, Session},
    results::Transport,
    transcript::{Conversation, Exchange},
};

type Knock = fn(&Session) -> Draft;

#[derive(Debug)]
pub struct Protection {
    /// A request without credentials, and how it was turned away.
    pub refusal: Arc<Exchange>,
    /// No connection can be opened without credentials, in any era. Otherwise only some methods are guarded.
    pub is_total: bool,
    pub published: Published,
    /// Authorization is optional and may follow any scheme, so only a server that points to OAuth is held to it.
    pub claims_oauth: bool,
}

impl Protection {
    /// Of a server that has not let us in. None if it does not ask for credentials either.
    pub async fn from_outside(probe: &Arc<Probe>) -> Option<Self> {
        let knocks: [(_, Knock); 3] = [
            (Revision::LATEST_LEGACY, Session::opening),
            (Revision::FIRST_MODERN, Session::opening),
            (Revision::LATEST_LEGACY, |_| Draft::bodiless(Method::GET)),
        ];
        for (revision, draft) in knocks {
            if let Some(refusal) = knock(probe, revision, draft).await.filter(|answer| answer.wants_credentials()) {
                return Self::shown_by(probe, refusal, true).await;
            }
        }
        None
    }

    /// Of a server that accepts these revisions with our credentials. None if it opens a connection without them too.
    pub async fn at_opening(probe: &Arc<Probe>, accepted: &[Revision]) -> Option<Self> {
        let newest = |is_modern| accepted.iter().copied().filter(|it| it.is_modern() == is_modern).max();
        let mut refusal = None;
        for revision in [newest(false), newest(true)].into_iter().flatten() {
            let answer = knock(probe, revision, Session::opening).await?;
            if answer.result().is_some() || answer.status().is_none() {
                return None;
            }
            refusal.get_or_insert(answer);
        }
        Self::shown_by(probe, refusal?, true).await
    }

    /// Fetches what `refusal` and the well-known locations lead to.
    pub async fn shown_by(probe: &Probe, refusal: Arc<Exchange>, is_total: bool) -> Option<Self> {
        let remote = probe.target.remote()?;
        let challenge = refusal.oauth_challenge();
        let endpoint = remote.endpoint();
        let named = refusal.named_metadata().and_then(|named| endpoint.join(&named).ok());
        let published = Published::fetch(probe, remote, named).await;
        // A document on a shared host may be about a neighbour, unless it names this server or we are asked for a token.
        let is_about_it = |document: &Fetched| {
            let resource = document.json()["resource"].as_str().unwrap_or_default();
            challenge.is_some() || ResourceMatch::of(resource, &endpoint) != ResourceMatch::Unrelated
        };
        let claims_oauth = remote.access().presumes_oauth()
            || refusal.response_header("www-authenticate").is_some_and(|header| header.contains("resource_metadata"))
            || published.named.is_some()
            || published.resource().is_some_and(is_about_it)
            || (published.is_early() && challenge.is_some());
        Some(Self { refusal, is_total, published, claims_oauth })
    }
}

/// One request without credentials, on a connection of its own that no rule sees.
async fn knock(probe: &Arc<Probe>, revision: Revision, draft: Knock) -> Option<Arc<Exchange>> {
    let session = Session::tentative(probe, Transport::Http, Conversation::new(revision)).await.ok()?;
    let answer = session.send_briefly(draft(&session).anonymous()).await.ok();
    session.close().await;
    answer
}

impl Exchange {
    /// Whether the answer asks for credentials, with the right status or not.
    pub fn wants_credentials(&self) -> bool {
        matches!(self.status(), Some(401 | 403))
            || (self.has_response_header("www-authenticate") && self.result().is_none())
    }

    fn oauth_challenges(&self) -> impl Iterator<Item = Challenge> {
        self.response_head.iter().flat_map(|head| Challenge::all(&head.headers)).filter(Challenge::is_oauth)
    }

    /// The Bearer challenge, or else the DPoP one.
    pub fn oauth_challenge(&self) -> Option<Challenge> {
        self.oauth_challenges().min_by_key(|challenge| !challenge.has_scheme("Bearer"))
    }

    /// A parameter of any Bearer or DPoP challenge. Each of a server's handlers may add a challenge with its own part.
    pub fn challenge_param(&self, name: &str) -> Option<String> {
        self.oauth_challenges().find_map(|challenge| challenge.param(name).map(str::to_owned))
    }

    pub fn named_metadata(&self) -> Option<String> {
        self.challenge_param("resource_metadata")
    }

    pub fn challenged_scopes(&self) -> Scopes {
        Scopes::parse(&self.challenge_param("scope").unwrap_or_default())
    }
}
