//! `mcpassay client`, and the taps that it is built on.

mod proof;
