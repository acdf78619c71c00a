//! Legal behaviour that belongs to no one topic: other configurations of the gateway, and other ways to frame.

use mcpassay_protocol::{Revision, Revisions};

use super::{Fault, Layer, oddity};

pub(super) const FAULTS: &[Fault] = &[
    oddity("modern-only", "only the modern era is served", || serving(Revisions::MODERN)),
    oddity("legacy-only", "only the legacy era is served", || serving(Revisions::LEGACY)),
    oddity("one-old-revision", "only 2025-03-26 is served", || serving(Revisions::only(Revision::V2025_03_26))),
    oddity("no-sessions", "legacy clients get no session id", || {
        Layer::new().gateway(|gateway| gateway.sessions(false))
    }),
    oddity("always-sse", "every answer is an event stream", || {
        Layer::new().gateway(|gateway| gateway.prefer_sse(true))
    }),
];

fn serving(revisions: Revisions) -> Layer {
    Layer::new().gateway(move |gateway| gateway.revisions(revisions.iter()))
}
