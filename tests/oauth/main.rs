//! The reference client's OAuth against the reference servers. The network is a function, so that,
//! but for two loopback ports of our own, nothing is connected to.

mod bridge;
mod client;
mod grants;
mod resource;
mod server;
mod world;
