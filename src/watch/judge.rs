//! Applies the client's rules to what the host sends, and the server's to what comes back.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard},
};

use mcpassay_protocol::{Revision, meta};
use serde_json::Value;
use tokio::sync::Notify;

use crate::{
    catalogue::Check,
    report::words::{clip, count},
    results::{self, CheckResult, Side, Transport},
    run::Tally,
    tap::Tap,
    transcript::{Conversation, Exchange},
};

pub struct Judge {
    name: String,
    revisions: Vec<Revision>,
    client: Tally,
    server: Tally,
    traffic: Mutex<Traffic>,
    activity: Notify,
}

/// What the summary says.
#[derive(Default)]
struct Traffic {
    transport: Option<Transport>,
    sent: usize,
    has_answers: bool,
    speaks_modern: bool,
    client: Option<String>,
    server: Option<String>,
    /// Why the server last could not be reached, or how it ended.
    trouble: Option<String>,
    notes: BTreeSet<&'static str>,
}

impl Judge {
    /// `name` is the server's, without credentials.
    pub fn new(name: String, checks: &[&'static Check], revisions: Vec<Revision>) -> Arc<Self> {
        let tally = |side| {
            let own: Vec<_> = checks.iter().copied().filter(|check| check.side() == side).collect();
            Tally::new(&own, false)
        };
        let (client, server) = (tally(Side::Client), tally(Side::Server));
        Arc::new(Self { name, revisions, client, server, traffic: Mutex::default(), activity: Notify::new() })
    }

    /// Resolves once something was judged since it last did.
    pub async fn activity(&self) {
        self.activity.notified().await;
    }

    /// The verdicts so far.
    pub fn results(&self) -> (results::Target, Vec<CheckResult>) {
        let of_side = |(side, tally): (Side, &Tally)| {
            tally.results(&self.name).into_iter().map(move |result| CheckResult { side: Some(side), ..result })
        };
        let all = [(Side::Client, &self.client), (Side::Server, &self.server)].into_iter().flat_map(of_side);
        let results: Vec<_> = all.filter(|result| self.revisions.contains(&result.revision)).collect();
        let revisions: BTreeSet<_> = results.iter().map(|result| result.revision).collect();
        let summary = self.traffic().summary();
        (results::Target { name: self.name.clone(), revisions: Vec::from_iter(revisions), ..summary }, results)
    }

    pub(super) fn tap(self: &Arc<Self>) -> Tap {
        let (of_sent, of_answered) = (self.clone(), self.clone());
        Tap {
            sent: Arc::new(move |exchange, conversation| of_sent.sent(exchange, conversation)),
            answered: Arc::new(move |exchange, conversation| of_answered.answered(exchange, conversation)),
            case: None,
        }
    }

    /// Adds a remark to the summary, once.
    pub(super) fn note(&self, note: &'static str) {
        self.traffic().notes.insert(note);
    }

    /// Says what went wrong with the server. True if that is news.
    pub(super) fn trouble(&self, cause: &str) -> bool {
        self.traffic().trouble.replace(cause.to_owned()).is_none_or(|before| before != cause)
    }

    fn sent(&self, exchange: &Arc<Exchange>, conversation: &Conversation) {
        self.traffic().client_sent(exchange);
        self.client.observe(exchange, conversation);
        self.activity.notify_one();
    }

    fn answered(&self, exchange: &Arc<Exchange>, conversation: &Conversation) {
        if conversation.history().is_some_and(|history| history.has_gaps) {
            self.note("some traffic was not judged: it was past a limit, compressed, or part of an earlier session");
        }
        let is_judged = self.traffic().server_answered(exchange, conversation.revision());
        if is_judged {
            self.server.observe(exchange, conversation);
        }
        self.activity.notify_one();
    }

    fn traffic(&self) -> MutexGuard<'_, Traffic> {
        self.traffic.lock().expect("no holder of the traffic panics")
    }
}

impl Traffic {
    fn client_sent(&mut self, exchange: &Exchange) {
        self.transport = Some(exchange.transport);
        self.sent += usize::from(exchange.sent.is_some());
        if let (None, Some(request)) = (&self.client, exchange.request()) {
            self.client = named(meta::of_request(request, meta::CLIENT_INFO).or(request["params"].get("clientInfo")));
        }
    }

    /// Gives whether to judge it. A host may try the modern era on any server, and one that declines is not bound by
    /// its rules.
    fn server_answered(&mut self, exchange: &Exchange, revision: Revision) -> bool {
        if let Some(result) = exchange.result() {
            // Some legacy servers answer any unknown method with an empty result.
            let is_hollow = exchange.method() == Some("server/discover")
                && ["supportedVersions", "capabilities"].iter().all(|member| result.get(member).is_none());
            self.speaks_modern |= revision.is_modern() && !is_hollow;
            if self.server.is_none() {
                self.server = named(result["_meta"].get(meta::SERVER_INFO).or(result.get("serverInfo")));
            }
        } else if let Some(status @ 300..) = exchange.status().filter(|_| !self.has_answers) {
            self.trouble = Some(format!("the last answer was HTTP {status}"));
        }
        let is_noise = exchange.sent.is_none() && exchange.messages().all(|message| message.get("jsonrpc").is_none());
        let is_judged = self.speaks_modern || is_noise || !revision.is_modern();
        self.has_answers |= is_judged && exchange.protocol_frames().next().is_some();
        is_judged
    }

    fn summary(&self) -> results::Target {
        let trouble = self.trouble.as_ref().map(|cause| format!(": {cause}")).unwrap_or_default();
        let incomplete = match (self.sent, self.has_answers) {
            (0, _) => Some(format!("no message from a host passed through{trouble}")),
            (_, false) => Some(format!("no message from the server could be judged{trouble}")),
            _ => None,
        };
        let host = self.client.as_ref().map_or("the host".into(), |name| format!("the host, {name},"));
        let volume = (self.sent > 0).then(|| format!("{host} sent {}", count(self.sent, "message")));
        let notes = volume.into_iter().chain(self.notes.iter().map(|note| (*note).to_owned())).collect();
        let (transport, implementation) = (self.transport, self.server.clone());
        results::Target { transport, implementation, notes, incomplete, ..results::Target::default() }
    }
}

/// The name and version in a `clientInfo` or `serverInfo`.
fn named(info: Option<&Value>) -> Option<String> {
    let text = format!("{} {}", info?["name"].as_str()?, info?["version"].as_str()?);
    Some(clip(&crate::secrets::redact(&text), 80))
}
