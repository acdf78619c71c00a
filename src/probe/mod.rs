//! The probe sends exactly what a case asks for and records what comes back. It is not the reference client.

mod channel;
mod draft;
mod expect;
mod handshake;
mod intake;
mod live;
mod policy;
mod responder;
mod session;
mod streamable;

use std::{sync::Arc, time::Duration};

pub use draft::{Draft, Writing, remove_at, set_at};
pub use handshake::full_capabilities;
pub use live::Live;
pub use policy::{NONEXISTENT, ToolPolicy};
pub use responder::{Responder, cooperative};
pub use session::{History, Session};

use crate::{
    target::Target,
    transcript::{Conversation, Exchange},
};

/// Sees every finished exchange, and every piece of a long stream.
pub type Observer = Arc<dyn Fn(&Arc<Exchange>, &Conversation) + Send + Sync>;

/// What all sessions with one target share.
pub struct Probe {
    pub target: Target,
    pub policy: ToolPolicy,
    pub timeouts: Timeouts,
    pub observer: Observer,
}

#[derive(Clone, Copy, Debug)]
pub struct Timeouts {
    /// For the answer to one request.
    pub answer: Duration,
    /// For a process to start and give its first answer.
    pub startup: Duration,
}

impl Timeouts {
    pub fn new(answer: Duration) -> Self {
        // A healthy Python server can take 8 s to start on a busy machine.
        Self { answer, startup: (answer * 2).max(Duration::from_secs(10)) }
    }

    /// For a call whose answer we can do without: a slow tool is not at fault, and not worth the wait.
    pub fn patience(self) -> Duration {
        (self.answer / 5).max(Duration::from_secs(2)).min(self.answer)
    }
}

impl Default for Timeouts {
    fn default() -> Self {
        Self::new(Duration::from_secs(10))
    }
}
