//! The reference client: a Model Context Protocol client for every revision and transport.

pub mod network;
pub mod oauth;
