//! `mcpassay fuzz server`, on servers with planted bugs and on sound ones.

mod command;
mod findings;
mod planted;
#[path = "../support/mod.rs"]
mod support;
