//! The scenarios, a file per topic.

mod catalog;
pub(super) mod era;
mod headers;
pub(super) mod http;
mod icons;
mod jsonrpc;
mod listening;
mod mrtr;
pub(super) mod oauth;
mod questions;
mod receiver;
mod schema;
mod sessions;
mod tasks;

use std::time::Duration;

use super::Scenario;

/// How long an answer is held back, so that what a client sends alongside its request finds that one open.
const OVERLAP: Duration = Duration::from_millis(100);

#[rustfmt::skip]
const TOPICS: &[&[Scenario]] = &[
    // A client without limits stalls on one of these, so they start first.
    schema::SCENARIOS,
    sessions::SCENARIOS,
    era::SCENARIOS,
    catalog::SCENARIOS,
    headers::SCENARIOS,
    http::SCENARIOS,
    icons::SCENARIOS,
    jsonrpc::SCENARIOS,
    listening::SCENARIOS,
    mrtr::SCENARIOS,
    oauth::SCENARIOS,
    oauth::CALLBACKS,
    oauth::EXTENSIONS,
    questions::SCENARIOS,
    receiver::SCENARIOS,
    tasks::SCENARIOS,
];

pub fn all() -> impl Iterator<Item = &'static Scenario> {
    TOPICS.iter().copied().flatten()
}
