//! How long answers take, and so how long one is waited for.

use std::time::Duration;

use super::{
    attempt::Attempt,
    case::{Case, Claim},
    operation::Operation,
};

/// The least wait before a hang is suspected, and the least once it is being cut down.
const SUSPICION: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(300);
/// An operation that usually takes longer is left out of sequences.
const SLOW: Duration = Duration::from_millis(150);
/// Silence is a hang only if it lasts this many times as long as the operation's slowest answer.
const HANG_FACTOR: u32 = 5;

pub struct Pace {
    /// How long one answer may take.
    pub timeout: Duration,
    operations: Vec<Latency>,
}

#[derive(Clone, Copy, Default)]
struct Latency {
    answers: u32,
    /// A moving average.
    usual: Duration,
    slowest: Duration,
}

impl Pace {
    pub fn new(timeout: Duration, operations: usize) -> Self {
        Self { timeout, operations: vec![Latency::default(); operations] }
    }

    pub fn learn(&mut self, case: &Case, attempt: &Attempt) {
        for (call, answer) in case.calls.iter().zip(&attempt.answers) {
            // The refusal of invalid arguments says nothing of how long the work takes.
            if answer.exchange.response().is_some() && call.mutation.is_none() && call.claim == Claim::Valid {
                self.record(&call.operation, answer.took);
            }
        }
    }

    pub fn record(&mut self, operation: &Operation, took: Duration) {
        let Latency { answers, usual, slowest } = &mut self.operations[operation.index];
        *answers = answers.saturating_add(1);
        let memory = (*answers).min(16);
        *usual = (*usual * (memory - 1) + took) / memory;
        *slowest = took.max(*slowest);
    }

    /// After this long without an answer, a hang is suspected.
    pub fn patience(&self, case: &Case) -> Duration {
        (self.slowest_of(case) * 3).max(SUSPICION).min(self.timeout)
    }

    /// Long enough to tell a variant of a suspected hang from an answer.
    pub fn glance(&self, case: &Case) -> Duration {
        (self.slowest_of(case) * 2).max(GLANCE).min(self.timeout)
    }

    pub fn is_slow(&self, operation: &Operation) -> bool {
        self.operations[operation.index].usual > SLOW
    }

    pub fn has_answered(&self, operation: &Operation) -> bool {
        self.operations[operation.index].answers > 0
    }

    /// Whether the operation takes so long that its silence will never be a hang.
    pub fn is_beyond_judging(&self, operation: &Operation) -> bool {
        self.operations[operation.index].slowest * HANG_FACTOR > self.timeout
    }

    fn slowest_of(&self, case: &Case) -> Duration {
        case.calls.iter().map(|call| self.operations[call.operation.index].slowest).max().unwrap_or_default()
    }
}
