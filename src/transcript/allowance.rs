//! Counts what one exchange has taken in, against the limits.

use mcpassay_protocol::json;

use super::End;
use crate::limits::{EXCHANGE_BYTES, EXCHANGE_MEMORY, EXCHANGE_MESSAGES};

#[derive(Debug, Default)]
pub struct Allowance {
    bytes: usize,
    memory: usize,
    messages: usize,
}

impl Allowance {
    /// Counts one message before it is parsed, and `framing` bytes more.
    pub fn charge(&mut self, message: &[u8], framing: usize) -> Result<(), End> {
        self.bytes += message.len() + framing;
        self.memory += json::footprint(message);
        self.messages += 1;
        match () {
            () if self.bytes > EXCHANGE_BYTES => Err(Self::too_long()),
            () if self.memory > EXCHANGE_MEMORY => {
                Err(End::Limit(format!("{} MiB of parsed JSON in one answer", EXCHANGE_MEMORY >> 20)))
            }
            () if json::is_too_deep(message) => Err(End::Limit(format!("{} levels of nesting", json::MAX_DEPTH))),
            () if self.messages > EXCHANGE_MESSAGES => {
                Err(End::Limit(format!("{EXCHANGE_MESSAGES} messages in one answer")))
            }
            () => Ok(()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn too_long() -> End {
        End::Limit(format!("{} MiB in one answer", EXCHANGE_BYTES >> 20))
    }
}
