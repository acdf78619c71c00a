//! Judging real traffic between a host and a server as it passes through.
//!
//! [`Proxy`] and [`relay`] carry the bytes past a [`Tap`](crate::tap::Tap), and the [`Judge`] applies the rules.

mod http;
mod judge;
mod stdio;

pub use judge::Judge;
pub use stdio::relay;

pub use self::http::Proxy;
