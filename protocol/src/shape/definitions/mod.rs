//! The shapes themselves, a file per topic. A field exists in every revision unless it says otherwise.
//!
//! `schema.ts` has one type for all numbers. `Integer` stands only where the prose asks for one.

pub mod base;
pub mod catalog;
pub mod content;
pub mod elicitation;
pub mod errors;
pub mod input;
pub mod lifecycle;
pub mod sampling;
pub mod tasks;
pub mod utilities;

/// What every definition is written with.
mod vocabulary {
    pub use crate::{
        Revision::*,
        Revisions,
        shape::{
            FoundKind, Within,
            grammar::{Shape::*, *},
        },
    };
}
