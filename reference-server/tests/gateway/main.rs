//! The gateway as a host and its clients see it. Error codes and statuses are written out, not taken from the code.

mod access;
mod audit;
mod catalog;
mod hostile;
mod input;
mod revisions;
mod sessions;
mod stdio;
mod support;
mod tasks;
