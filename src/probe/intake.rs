//! Lets one large answer in at a time, so that memory does not grow with the number of requests under way.

use std::{sync::Arc, time::Duration};

use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{Instant, timeout},
};

/// An answer that has passed this many bytes waits for its turn.
const LARGE: usize = 256 << 10;
/// After this long it goes on anyway: the holder may be a stream that its case keeps open.
const MAX_WAIT: Duration = Duration::from_secs(10);

static TURNS: std::sync::LazyLock<Arc<Semaphore>> = std::sync::LazyLock::new(|| Arc::new(Semaphore::new(1)));

/// One reader's place in the queue. Dropping it lets the next one in.
#[derive(Debug, Default)]
pub struct Intake {
    is_admitted: bool,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Intake {
    /// Call it before reading on, with the bytes held so far. Gives the time spent waiting, which is not the server's.
    pub async fn admit(&mut self, held: usize) -> Duration {
        if held < LARGE {
            *self = Self::default();
        }
        if held < LARGE || self.is_admitted {
            return Duration::ZERO;
        }
        let asked = Instant::now();
        let turn = timeout(MAX_WAIT, TURNS.clone().acquire_owned()).await.ok().and_then(Result::ok);
        *self = Self { is_admitted: true, _turn: turn };
        asked.elapsed()
    }
}
