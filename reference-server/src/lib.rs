//! The reference gateway: a Model Context Protocol server for every revision and transport.
//!
//! Register [`Tool`]s, [`Resource`]s, [`Template`]s and [`Prompt`]s with a [`Builder`], then serve the [`Gateway`]
//! through [`Gateway::http`] or [`Gateway::serve_stdio`]. Entries are written once, for the newest revision; each
//! client gets them on its own revision's wire.
//!
//! A request passes through `transport` (framing, headers, sessions), `methods` (one function for each MCP method),
//! `input` (rounds of questions), its entry's handler, and `wire` (dropping what the client's revision lacks).

mod access;
pub mod audit;
mod builder;
mod call;
pub mod catalog;
mod changes;
pub mod content;
pub mod demo;
mod error;
mod exchange;
mod gateway;
mod identity;
mod input;
pub mod listener;
mod message;
mod methods;
pub mod oauth;
mod seal;
mod session;
mod store;
mod tasks;
mod transport;
mod wire;

pub use access::{Access, Authenticator, Denial, Operation};
pub use builder::{BuildError, Builder, Limits};
pub use call::Call;
pub use catalog::{Prompt, Provider, Resource, TaskSupport, Template, Tool};
pub use content::Output;
pub use error::{Error, Result};
pub use exchange::Level;
pub use gateway::Gateway;
pub use identity::Identity;
pub use input::{Answers, Ask, Decision, Round};
pub use store::StoreError;
pub use tasks::{TaskError, TaskHandle};
