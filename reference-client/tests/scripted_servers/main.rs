//! The reference client against servers that say exactly what a test scripts.

mod calls;
mod eras;
mod listings;
mod sessions;
mod streams;
mod support;
