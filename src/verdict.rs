//! How a case ends. `?` carries anything but a pass out of it.

use std::sync::Arc;

use crate::transcript::Exchange;

pub type Outcome<T = ()> = Result<T, Stop>;

#[derive(Clone, Debug)]
pub enum Stop {
    /// The target broke the check's requirement in this exchange.
    Fail(String, Arc<Exchange>),
    /// The check does not apply to this target.
    Skip(String),
    /// The check applies but cannot be decided. The text says why, and what would unblock it.
    Blocked(String),
}

impl Stop {
    pub fn message(&self) -> &str {
        match self {
            Self::Fail(message, _) | Self::Skip(message) | Self::Blocked(message) => message,
        }
    }
}

pub fn fail<T>(exchange: &Arc<Exchange>, message: impl Into<String>) -> Outcome<T> {
    Err(Stop::Fail(message.into(), exchange.clone()))
}

pub fn skip<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop::Skip(reason.into()))
}

pub fn blocked<T>(reason: impl Into<String>) -> Outcome<T> {
    Err(Stop::Blocked(reason.into()))
}

pub trait OutcomeExt<T> {
    /// Marks a step that only prepares the case. If it fails, that is another check's finding, and this one is blocked.
    fn setup(self) -> Outcome<T>;

    /// Puts the circumstance of a failure before its message: "with mcp-name: x, tools/call got …".
    fn about(self, circumstance: impl FnOnce() -> String) -> Outcome<T>;
}

impl<T> OutcomeExt<T> for Outcome<T> {
    fn setup(self) -> Outcome<T> {
        self.map_err(|stop| match stop {
            Stop::Fail(message, _) => Stop::Blocked(format!("a step before the check did not work: {message}")),
            other => other,
        })
    }

    fn about(self, circumstance: impl FnOnce() -> String) -> Outcome<T> {
        self.map_err(|stop| match stop {
            Stop::Fail(message, exchange) => Stop::Fail(format!("{}, {message}", circumstance()), exchange),
            other => other,
        })
    }
}

/// One outcome for several trials: the first failure; else a pass if any passed; else blocked; else skipped.
pub fn combine(outcomes: impl IntoIterator<Item = Outcome>) -> Outcome {
    let rank = |outcome: &Outcome| match outcome {
        Err(Stop::Fail(..)) => 0,
        Ok(()) => 1,
        Err(Stop::Blocked(_)) => 2,
        Err(Stop::Skip(_)) => 3,
    };
    outcomes.into_iter().min_by_key(rank).unwrap_or_else(|| skip("the server offers nothing to try this on"))
}
