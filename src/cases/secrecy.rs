//! Whether the ids that a server hands out could be guessed.

use std::sync::Arc;

use crate::{transcript::Exchange, verdict::Outcome};

/// Even if wholly random, a shorter id holds too few bits.
const MIN_LENGTH: usize = 12;
/// Ids that differ in fewer places come from a counter or a clock.
const MIN_DIFFERENCES: usize = 6;
/// Ids that differ in fewer places may come from a fine clock, so more of them are drawn.
const SURELY_RANDOM: usize = 12;
/// Random ids come in rising order once in 3.6 million runs of this length.
const RUN: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Weakness {
    #[error("repeat")]
    Repeated,
    #[error("have fewer than {MIN_LENGTH} characters")]
    Short,
    #[error("hardly differ from one to the next")]
    Alike,
    #[error("rise by small steps, as from a clock")]
    Rising,
}

impl Weakness {
    /// What the ids from `draw` give away, and the exchange that brought the last. Two are enough for most.
    pub async fn among<F>(draw: impl Fn() -> F) -> Outcome<Option<(Self, Arc<Exchange>)>>
    where
        F: Future<Output = Outcome<(Vec<u8>, Arc<Exchange>)>>,
    {
        let (mut earlier, mut drawn) = (draw().await?.0, 1);
        loop {
            let (later, exchange) = draw().await?;
            drawn += 1;
            match Self::of_pair(&earlier, &later) {
                Some(Self::Rising) if drawn < RUN => earlier = later,
                weakness => return Ok(weakness.map(|weakness| (weakness, exchange))),
            }
        }
    }

    fn of_pair(earlier: &[u8], later: &[u8]) -> Option<Self> {
        let changed = earlier.iter().zip(later).filter(|(left, right)| left != right).count();
        match changed + earlier.len().abs_diff(later.len()) {
            0 => Some(Self::Repeated),
            _ if earlier.len().max(later.len()) < MIN_LENGTH => Some(Self::Short),
            1..MIN_DIFFERENCES => Some(Self::Alike),
            MIN_DIFFERENCES..SURELY_RANDOM if earlier < later => Some(Self::Rising),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use futures_util::FutureExt;
    use rand::{
        SeedableRng,
        distr::{Alphanumeric, SampleString},
        rngs::Xoshiro256PlusPlus,
    };

    use super::*;
    use crate::results::Transport;

    fn weakness(next: impl FnMut() -> String) -> Option<Weakness> {
        let (next, exchange) = (RefCell::new(next), Arc::new(Exchange::new(Transport::Http, None, None)));
        let draw = || std::future::ready(Ok((next.borrow_mut()().into_bytes(), exchange.clone())));
        Weakness::among(draw).now_or_never()?.ok()?.map(|(weakness, _)| weakness)
    }

    #[test]
    fn a_random_tail_after_a_long_prefix_is_not_a_clock() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut id = || format!("region-eu-west-1-session-{}", Alphanumeric.sample_string(&mut rng, 11));
        assert_eq!((0..2000).find_map(|_| weakness(&mut id)), None);
    }

    #[test]
    fn a_fine_clock_is_found() {
        let mut nanoseconds = 1_799_000_000_000_000_000_u64;
        let id = || {
            nanoseconds += 13_579_246;
            format!("session-{nanoseconds}")
        };
        assert_eq!(weakness(id), Some(Weakness::Rising));
    }
}
