//! What must hold on any input. Each `check` is the body of one cargo-fuzz target, and panics on a counterexample.
//!
//! Nothing here needs libFuzzer, so the ordinary tests replay the seeds through the same functions.

pub mod arguments;
pub mod framing;
pub mod gateway;
pub mod headers;
mod input;
pub mod resolver_raw;
pub mod resolver_structured;
pub mod rules;
mod script;
pub mod sealed_state;
pub mod shapes;
pub mod templates;
pub mod tool_gate;
mod wire;
