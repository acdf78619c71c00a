//! `mcpassay server` as a user runs it.

mod bad_input;
mod configuration;
mod oauth;
mod reaching;
mod safety;
#[path = "../support/mod.rs"]
mod support;
mod surroundings;
mod verdicts;

/// One quick case, for tests about something else.
const ONE_CHECK: &str = "--only jsonrpc/unknown-method";
