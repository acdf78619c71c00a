//! How long answers take, and so how long one is waited for.

use std::time::Duration;

use super::{
    attempt::Attempt,
    case::{Case, Claim},
    operation::Operation,
};

/// The least wait before a hang is suspected, and the least once it is being cut down.
const SUSPICION: Duration = Duration::from_secs(1);
const GLANCE: Duration = Duration::from_millis(200);
/// An operation that usually takes longer is left out of sequences.
const SLOW: Duration = Duration::from_millis(150);
const QUICK: Duration = Duration::from_micros(600);
/// What one call, repeated, may take in all.
const LONGEST_RUN: Duration = Duration::from_millis(400);
/// Silence is a hang only if it lasts this many times as long as the operation's slowest answer.
const HANG_FACTOR: u32 = 5;
/// A case is left alone with the server for this many typical answers, so that a crash shows before the next is sent.
const HEAD_START_FACTOR: u32 = 20;
const SHORTEST_HEAD_START: Duration = Duration::from_millis(5);
/// How far one answer moves the estimate of the median.
const MEDIAN_STEP: f64 = 1.1;

pub struct Pace {
    /// How long one answer may take.
    pub timeout: Duration,
    /// The shortest silence that is a hang, where the run has no time for the whole timeout.
    least_hang: Duration,
    /// About the median of all answers' times.
    typical: Duration,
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
    pub fn new(timeout: Duration, least_hang: Duration, operations: usize) -> Self {
        Self { timeout, least_hang, typical: SHORTEST_HEAD_START, operations: vec![Latency::default(); operations] }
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
        self.typical = took.clamp(self.typical.div_f64(MEDIAN_STEP), self.typical.mul_f64(MEDIAN_STEP));
    }

    /// Whether the server answers so fast that it could hardly be kept waiting.
    pub fn is_quick(&self) -> bool {
        self.typical < QUICK
    }

    pub fn head_start(&self) -> Duration {
        (self.typical * HEAD_START_FACTOR).max(SHORTEST_HEAD_START)
    }

    /// After this long without an answer, a hang is suspected.
    pub fn patience(&self, case: &Case) -> Duration {
        (self.slowest_of(case) * 3).max(SUSPICION).min(self.timeout)
    }

    /// Long enough to tell a variant of a suspected hang from an answer.
    pub fn glance(&self, case: &Case) -> Duration {
        (self.slowest_of(case) * 2).max(self.head_start()).max(GLANCE).min(self.timeout)
    }

    /// How long a suspected hang is waited out, if the run can `spare` that much.
    pub fn proof(&self, case: &Case, spare: Duration) -> Duration {
        (self.slowest_of(case) * HANG_FACTOR).max(self.least_hang).max(spare).min(self.timeout)
    }

    pub fn is_slow(&self, operation: &Operation) -> bool {
        self.operations[operation.index].usual > SLOW
    }

    /// How many of `wanted` calls in a row are soon over.
    pub fn affordable(&self, operation: &Operation, wanted: u32) -> u32 {
        let fitting = LONGEST_RUN.div_duration_f64(self.operations[operation.index].usual);
        wanted.min(fitting as u32).max(1)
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
