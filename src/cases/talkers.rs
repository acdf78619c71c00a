//! Finds the samples during which the server sent something besides its response.

use std::time::Duration;

use serde_json::Value;

use super::Context;
use crate::discover::{List, Sample};

/// A sample that took this much longer than is usual for the server is not repeated in full.
const AFFORDABLE: Duration = Duration::from_secs(1);
const MAX_SURE: usize = 4;
const MAX_GUESSED: usize = 8;

pub fn is_affordable(context: &Context, sample: &Sample) -> bool {
    let all = context.samples.all();
    let much_quicker = all.iter().filter(|other| other.took + AFFORDABLE < sample.took).count();
    sample.exchange.response().is_some() && much_quicker * 2 < all.len()
}

/// A few samples that sent a message which `is_wanted`. On a shared channel the sender may be unknown, and any
/// tool is then a candidate: a case sees for itself whether the message comes.
pub fn talkers(context: &Context, is_wanted: impl Fn(&Value) -> bool) -> Vec<&Sample> {
    let has = |sample: &Sample, guessed: bool| {
        let mut frames = sample.exchange.frames.iter().filter(|frame| frame.guessed == guessed);
        frames.any(|frame| frame.messages().iter().any(&is_wanted))
    };
    let is_unsure = context.samples.all().iter().any(|sample| has(sample, true));
    let is_candidate = |sample: &&Sample| has(sample, false) || (is_unsure && sample.list == List::Tools);
    let answered = context.samples.all().iter().filter(is_candidate).filter(|it| it.exchange.response().is_some());
    // The quickest is always taken, so that a busy machine does not turn a verdict into a skip.
    let quickest = answered.clone().filter(|it| has(it, false)).map(|it| it.took).min();
    let mut samples: Vec<_> = answered.filter(|it| Some(it.took) == quickest || is_affordable(context, it)).collect();
    samples.dedup_by_key(|sample| &sample.name);
    samples.sort_by_key(|sample| (!has(sample, false), !has(sample, true)));
    samples.truncate(if is_unsure { MAX_GUESSED } else { MAX_SURE });
    samples
}
