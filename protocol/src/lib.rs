//! The Model Context Protocol as pure code: nothing in this crate opens a socket, a file or a process.

pub mod generate;
pub mod headers;
pub mod http;
pub mod icons;
pub mod json;
pub mod jsonrpc;
pub mod lines;
pub mod meta;
pub mod oauth;
pub mod revision;
pub mod schema;
pub mod shape;
pub mod sse;

pub use revision::{Revision, Revisions};
