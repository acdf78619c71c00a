//! Cases provoke something and judge the answer. Linear ones are YAML steps; the others are functions here.

mod answers;
mod cancellation;
mod capabilities;
mod completion;
mod context;
mod era;
mod fixtures;
mod handshake;
mod headers;
mod http;
mod jsonrpc;
mod lists;
mod logging;
mod malformed;
mod mrtr;
mod oauth;
mod origin;
mod pagination;
mod param_headers;
mod player;
mod progress;
mod prompts;
mod resources;
mod schema;
mod secrecy;
mod sessions;
mod stdio;
mod steps;
mod subscriptions;
mod talkers;
mod tasks;
mod tools;

pub use context::Context;
use futures_util::future::BoxFuture;
pub use player::{Player, literal};
pub use tasks::Journey;

use crate::{catalogue::Check, verdict::Outcome};

pub type Case = for<'a> fn(&'a Context) -> BoxFuture<'a, Outcome>;

/// Lists `async fn(&Context) -> Outcome` functions under the ids of their checks.
macro_rules! cases {
    ($($id:literal => $case:expr),* $(,)?) => {
        pub(in crate::cases) const CASES: &[(&str, $crate::cases::Case)] = &[$(($id, |context| Box::pin($case(context)))),*];
    };
}
pub(crate) use cases;

#[rustfmt::skip]
const TOPICS: &[&[(&str, Case)]] = &[
    capabilities::CASES,
    era::CASES,
    handshake::CASES,
    fixtures::CASES,
    tasks::CASES,
    tasks::legacy::CASES,
    headers::CASES,
    http::CASES,
    jsonrpc::CASES,
    malformed::CASES,
    completion::CASES,
    lists::CASES,
    oauth::challenge::CASES,
    oauth::code_flow::CASES,
    oauth::isolation::CASES,
    oauth::metadata::CASES,
    oauth::minted::CASES,
    oauth::tasks::CASES,
    oauth::tokens::CASES,
    origin::CASES,
    pagination::CASES,
    param_headers::CASES,
    prompts::CASES,
    resources::CASES,
    schema::CASES,
    sessions::CASES,
    stdio::CASES,
    tools::CASES,
    answers::CASES,
    cancellation::CASES,
    logging::CASES,
    mrtr::CASES,
    progress::CASES,
    subscriptions::CASES,
];

pub fn all() -> impl Iterator<Item = &'static (&'static str, Case)> {
    TOPICS.iter().copied().flatten()
}

/// Whether `check` provokes something, rather than being a rule.
pub fn is_case(check: &Check) -> bool {
    !check.steps.is_empty() || all().any(|(id, _)| *id == check.id)
}

pub async fn run(check: &Check, context: &Context) -> Outcome {
    match all().find(|(id, _)| *id == check.id) {
        Some((_, case)) if check.steps.is_empty() => case(context).await,
        _ => steps::run(&check.steps, context).await,
    }
}
