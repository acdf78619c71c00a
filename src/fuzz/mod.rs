//! The fuzzers, one for each kind of target.

pub mod schema;
pub mod server;
