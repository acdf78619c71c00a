//! Named layers around a sound peer. Faults prove that a check can fail; oddities prove that nothing legal is blamed.

mod asks;
mod caching;
mod call;
mod cancellation;
pub mod client;
mod completion;
mod edits;
mod era;
mod headers;
mod http;
mod icons;
mod jsonrpc;
mod layer;
mod logging;
mod mrtr;
mod oauth;
mod oddities;
mod over_http;
mod over_stdio;
mod pagination;
mod progress;
mod prompts;
mod resources;
mod schema;
mod stdio;
mod streams;
mod subscriptions;
mod tasks;
mod tools;

pub use call::{Call, Reply};
pub use layer::Layer;
pub(crate) use oauth::edit_header;

/// A layer by name.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub name: &'static str,
    /// What the peer does under it, in a line.
    pub about: &'static str,
    /// It is odd but legal, so it must fail no `must` or `should` check.
    pub is_legal: bool,
    pub layer: fn() -> Layer,
}

pub const fn fault(name: &'static str, about: &'static str, layer: fn() -> Layer) -> Fault {
    Fault { name, about, is_legal: false, layer }
}

pub const fn oddity(name: &'static str, about: &'static str, layer: fn() -> Layer) -> Fault {
    Fault { name, about, is_legal: true, layer }
}

#[rustfmt::skip]
const TOPICS: &[&[Fault]] = &[
    era::FAULTS,
    headers::FAULTS,
    http::FAULTS,
    jsonrpc::FAULTS,
    oauth::authorization::FAULTS,
    oauth::discovery::FAULTS,
    oauth::tokens::FAULTS,
    oddities::FAULTS,
    stdio::FAULTS,
    streams::FAULTS,
    caching::FAULTS,
    completion::FAULTS,
    icons::FAULTS,
    pagination::FAULTS,
    prompts::FAULTS,
    resources::FAULTS,
    schema::FAULTS,
    tools::FAULTS,
    asks::FAULTS,
    cancellation::FAULTS,
    logging::FAULTS,
    mrtr::FAULTS,
    progress::FAULTS,
    subscriptions::FAULTS,
    tasks::FAULTS,
];

/// Those for servers.
pub fn all() -> impl Iterator<Item = &'static Fault> + Clone {
    TOPICS.iter().copied().flatten()
}

/// The layers with these names, stacked.
pub fn stack(names: &[String]) -> anyhow::Result<Layer> {
    stack_from(all(), names)
}

fn stack_from(faults: impl Iterator<Item = &'static Fault> + Clone, names: &[String]) -> anyhow::Result<Layer> {
    names.iter().try_fold(Layer::default(), |stack, name| match faults.clone().find(|fault| fault.name == name) {
        Some(fault) => Ok(stack.and((fault.layer)())),
        None => anyhow::bail!(
            "there is no fault `{name}`{}; `mcpassay list --faults` names them",
            crate::suggest::did_you_mean(name, faults.clone().map(|fault| fault.name))
        ),
    })
}
