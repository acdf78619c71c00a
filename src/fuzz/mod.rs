//! The fuzzers, one for each kind of target.

pub mod client;
mod damage;
pub mod schema;
pub mod server;
