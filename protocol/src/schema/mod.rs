//! JSON Schema from a peer: judging it ([`check`]), validating with it ([`Validator`]) and inlining its references
//! ([`inline`]). Nothing here fetches a URL or reads a file.
//!
//! Schemas and instances may be hostile, and general-purpose validators and regex engines cannot be stopped once they
//! run. So evaluation is our own, and every step of it is charged to a meter. The tests hold it against the JSON
//! Schema Test Suite and the `jsonschema` crate.

mod check;
mod dialect;
pub(crate) mod document;
mod form;
mod graph;
mod inline;
pub(crate) mod meter;
pub(crate) mod pattern;
mod pointer;
mod problem;
mod validator;
mod value;

pub use check::check;
pub use inline::{Obstacle, inline};
pub use problem::{Budget, Kind, Problem};
pub use validator::{Mismatch, Validator, Validity};
