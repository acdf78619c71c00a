//! JSON Schema from a peer: judging it, and validating with it. Nothing here fetches a URL or reads a file.

mod check;
mod problem;
mod validator;

pub use check::check;
pub use problem::{Budget, Kind, Problem};
pub use validator::{Mismatch, Validator, Validity};
