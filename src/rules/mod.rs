//! What must always hold. Server runs, client runs, fuzzing, replay and `watch` all apply the same rules.
//!
//! A rule sees one exchange, whatever was sent in it: it must not blame a peer for our own malformed input.

mod asks;
mod caching;
mod cancellation;
mod client;
mod completion;
mod elicitation;
mod era;
mod errors;
mod headers;
mod http;
mod icons;
mod jsonrpc;
mod logging;
mod meta;
mod mrtr;
mod pagination;
mod parts;
mod progress;
mod prompts;
mod resources;
mod roots;
mod ruling;
mod sampling;
mod schema;
mod seen;
mod stdio;
mod streams;
mod subscriptions;
mod tasks;
mod tools;

pub use asks::{ELICITATION, ROOTS, SAMPLING, needed_capabilities};
pub use cancellation::CANCELLED;
use clap::ValueEnum;
use foldhash::HashMap;
pub use logging::LOG;
use mcpassay_protocol::{Revision, Revisions};
pub use progress::PROGRESS;
pub use ruling::{Breach, Rule, Ruling, broken, each, holds, require};
pub use seen::{Inspected, Seen};
pub use subscriptions::{ACKNOWLEDGED, LISTEN};

use crate::{
    catalogue::Check,
    results::{Side, Transport},
    transcript::{Conversation, Exchange},
};

/// Each topic's rules, by the id of their check.
#[rustfmt::skip]
const TOPICS: &[&[(&str, Rule)]] = &[
    era::RULES,
    errors::RULES,
    caching::RULES,
    completion::RULES,
    headers::RULES,
    http::RULES,
    icons::RULES,
    jsonrpc::RULES,
    meta::RULES,
    stdio::RULES,
    pagination::RULES,
    prompts::RULES,
    resources::RULES,
    schema::RULES,
    streams::RULES,
    tools::RULES,
    cancellation::RULES,
    elicitation::RULES,
    logging::RULES,
    mrtr::RULES,
    progress::RULES,
    roots::RULES,
    sampling::RULES,
    subscriptions::RULES,
    tasks::RULES,
];

pub fn all() -> impl Iterator<Item = &'static (&'static str, Rule)> {
    TOPICS.iter().copied().flatten().chain(client::all())
}

pub fn find(id: &str) -> Option<Rule> {
    all().find(|(name, _)| *name == id).map(|(_, rule)| *rule)
}

/// The rules among some checks.
#[derive(Clone, Debug)]
pub struct Rulebook(HashMap<(Revision, Transport), Vec<(&'static Check, Rule)>>);

impl Rulebook {
    pub fn of(checks: impl IntoIterator<Item = &'static Check>) -> Self {
        let mut book = HashMap::<_, Vec<_>>::default();
        for (check, rule) in checks.into_iter().filter_map(|check| Some((check, find(&check.id)?))) {
            for transport in Transport::value_variants().iter().copied().filter(|transport| check.runs_on(*transport)) {
                check
                    .revisions
                    .iter()
                    .for_each(|revision| book.entry((revision, transport)).or_default().push((check, rule)));
            }
        }
        Self(book)
    }

    /// The ruling of each rule that has something to say about `exchange`.
    pub fn apply(&self, exchange: &Exchange, conversation: &Conversation) -> Vec<(&'static Check, Result<(), Breach>)> {
        let seen = Seen::new(exchange, conversation);
        let is_fair =
            |check: &Check| seen.is_on_revision || check.revisions == Revisions::ALL || check.side() == Side::Client;
        let rules = self.0.get(&(seen.revision, exchange.transport)).map_or(&[][..], Vec::as_slice);
        let mut rulings = Vec::with_capacity(rules.len());
        let fair = rules.iter().filter(|(check, _)| is_fair(check));
        rulings.extend(fair.filter_map(|(check, rule)| Some((*check, rule(&seen)?))));
        rulings
    }
}
