//! A run against one client: it is launched against staged servers, and judged by the wire and by how it ends.
//!
//! A [`Scenario`] sets a [`Stage`] and judges the [`Visit`] that follows. Starting the client is what takes time, so
//! scenarios share a launch, and are taken apart only if it goes wrong.

mod bridge;
mod driver;
mod lane;
mod official;
mod plan;
mod run;
mod scenario;
pub mod scenarios;
mod script;
mod stage;
mod venue;
mod visit;
mod voice;

pub use driver::{Contract, Driver, Launcher, Who};
pub use official::Official;
pub use run::{Run, Settings};
pub(crate) use run::{explain, last_lines};
pub use scenario::{Company, Judge, Scenario};
pub(crate) use scenarios::{era::usual_refusal, http::in_pieces};
pub use stage::{FIRST_TOOL, Guest, LAST_TOOL, Stage, Tool};
pub use visit::{Ending, Sent, Visit};
pub use voice::Voice;

fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("no holder of a client run's state panics")
}
