//! The reference client: a Model Context Protocol client for every revision and transport.
//!
//! It opens no socket and starts no process itself. A [`Server`] supplies an HTTP handler or a pair of pipes, so a
//! caller can put anything in between. Dropping the future of a call cancels the call.
//!
//! ```no_run
//! use mcpassay_reference_client::{Client, Options, Server, network};
//! use serde_json::json;
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let handler = network::handler(network::client_builder().build()?);
//! let server = Server::Http { url: "http://127.0.0.1:3000/mcp".parse()?, handler };
//! let client = Client::connect(server, Options::default()).await?;
//! println!("{} tools", client.list_tools().await?.len());
//! println!("{}", client.call_tool("add", json!({"a": 1, "b": 2})).await?);
//! client.close().await;
//! # Ok(())
//! # }
//! ```

mod cache;
mod client;
pub mod driver;
mod error;
mod host;
pub mod limits;
mod listing;
mod negotiation;
pub mod network;
pub mod oauth;
mod options;
mod peer;
mod rounds;
mod subscription;
mod tasks;
mod tools;
mod transport;

pub use client::Client;
pub use error::Error;
pub use host::{Host, NoHost};
pub use negotiation::{Agreement, EraCache};
pub use options::{CallOptions, Options};
pub use subscription::{Filter, Subscription};
pub use transport::{Launcher, Pipes, Server};

/// Every critical section here leaves its data whole, so a panic elsewhere is no reason to stop using it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
