//! The reference gateway: a Model Context Protocol server for every revision and transport.

mod identity;
pub mod listener;
pub mod oauth;

pub use identity::Identity;
