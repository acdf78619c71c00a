//! The reference client's OAuth against the reference servers. The network is a function in memory, except in the few
//! tests that open a loopback port of their own.

mod bridge;
mod client;
mod command;
mod gateway;
mod grants;
mod resource;
mod server;
mod world;
