//! ECMA-262 regular expressions, matched by code point and charged by the step.
//!
//! The syntax is that of the `u` flag, which JSON Schema recommends, widened by what patterns without the flag commonly
//! rely on: literal braces and brackets, `[\w-.]`, and a backslash before any punctuation. Escapes of other engines,
//! such as `\Z`, are refused rather than read as letters.

mod machine;
mod program;
mod set;
mod syntax;

pub use program::Pattern;
pub use syntax::{Node, parse};

use super::meter::Exhausted;

/// Why a pattern cannot be run. Its text completes "the pattern ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("is not an ECMA-262 regular expression: it has {0}")]
    Syntax(&'static str),
    /// It may well be legal.
    #[error("cannot be run: it has {0}")]
    Unsupported(&'static str),
    #[error("is too large")]
    Exhausted,
}

impl From<Exhausted> for PatternError {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}
