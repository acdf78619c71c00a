//! The transports: Streamable HTTP, HTTP+SSE and stdio.

mod capacity;
mod connection;
mod http;
mod stdio;
mod work;

pub(crate) use self::{
    capacity::Capacity,
    http::{Connections, Streams},
};
