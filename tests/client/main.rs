//! `mcpassay client`, and the taps that it is built on.

#[cfg(unix)]
mod command_line;
mod proof;
#[path = "../support/mod.rs"]
mod support;
mod taps;
