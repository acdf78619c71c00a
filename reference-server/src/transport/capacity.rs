//! Bounds on what clients can make the gateway hold at once. Past one, a request is refused and others go on.

use std::sync::Arc;

use mcpassay_protocol::json;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{Error, Limits, Result};

/// About what one parsed JSON value takes.
const BYTES_PER_VALUE: usize = 128;
const MAX_VALUES: usize = 250_000;
/// Messages that parse to more than this share a pool, so that they cannot crowd out the small ones.
const SMALL_BYTES: usize = 16 << 10;
const POOL_BYTES: usize = 64 << 20;

#[derive(Debug)]
pub(crate) struct Capacity {
    requests: Arc<Semaphore>,
    streams: Arc<Semaphore>,
    pool: Arc<Semaphore>,
    message_bytes: usize,
}

/// A share of the capacity, given back when dropped.
pub(crate) type Place = OwnedSemaphorePermit;

impl Capacity {
    pub fn new(limits: &Limits) -> Self {
        let semaphore = |permits: usize| Arc::new(Semaphore::new(permits.min(Semaphore::MAX_PERMITS)));
        Self {
            requests: semaphore(limits.requests),
            streams: semaphore(limits.streams),
            pool: semaphore(POOL_BYTES),
            message_bytes: limits.message_bytes,
        }
    }

    pub fn request(&self) -> Result<Place> {
        self.requests.clone().try_acquire_owned().map_err(|_| Error::busy("Too many requests are in flight"))
    }

    pub fn stream(&self) -> Result<Place> {
        self.streams.clone().try_acquire_owned().map_err(|_| Error::busy("Too many streams are open"))
    }

    /// Room for a message once it is parsed, judged before parsing it.
    pub fn message(&self, bytes: &[u8]) -> Result<Option<Place>> {
        let values = if bytes.len() > self.message_bytes { usize::MAX } else { count_values(bytes) };
        if values > MAX_VALUES {
            let limit = self.message_bytes;
            return Err(Error::too_large(format!("The limit for a message is {limit} bytes and {MAX_VALUES} values")));
        }
        let weight = bytes.len() + values * BYTES_PER_VALUE;
        let share = || self.pool.clone().try_acquire_many_owned(weight.min(POOL_BYTES) as u32);
        (weight > SMALL_BYTES).then(share).transpose().map_err(|_| Error::busy("Too many large messages are in flight"))
    }
}

/// Roughly how many values a JSON text holds. A container takes the room of several.
fn count_values(bytes: &[u8]) -> usize {
    let weight = |byte| match byte {
        b',' => 1,
        b']' | b'}' => 3,
        _ => 0,
    };
    json::outside_strings(bytes).map(weight).sum()
}
