//! Newline-delimited framing, as on stdio.

use bytes::{Bytes, BytesMut};

/// A line or event grew past the decoder's limit, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message is longer than the limit of {0} bytes")]
pub struct TooLong(pub usize);

/// Splits a byte stream at line feeds, however it is chunked.
#[derive(Debug)]
pub struct LineDecoder {
    pending: BytesMut,
    scanned: usize,
    limit: usize,
}

impl LineDecoder {
    pub fn new(limit: usize) -> Self {
        Self { pending: BytesMut::new(), scanned: 0, limit }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.pending.extend_from_slice(chunk);
    }

    /// The next whole line without its line feed. A carriage return stays: to JSON it is white space.
    pub fn next_line(&mut self) -> Result<Option<Bytes>, TooLong> {
        let end = self.pending[self.scanned..].iter().position(|byte| *byte == b'\n').map(|at| self.scanned + at);
        if end.unwrap_or(self.pending.len()) > self.limit {
            return Err(TooLong(self.limit));
        }
        let Some(end) = end else {
            self.scanned = self.pending.len();
            return Ok(None);
        };
        self.scanned = 0;
        Ok(Some(self.pending.split_to(end + 1).freeze().slice(..end)))
    }

    /// How many bytes wait to be given out.
    pub fn held(&self) -> usize {
        self.pending.len()
    }

    /// What followed the last line feed.
    pub fn finish(self) -> Bytes {
        self.pending.freeze()
    }
}

/// A message as one line.
pub fn encode(message: &serde_json::Value) -> Bytes {
    let mut line = serde_json::to_vec(message).expect("a JSON value serializes");
    line.push(b'\n');
    line.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_survive_any_chunking() {
        for size in 1..12 {
            let mut decoder = LineDecoder::new(8);
            let mut lines = Vec::new();
            for chunk in b"one\r\n\ntwo\nrest".chunks(size) {
                decoder.push(chunk);
                lines.extend(std::iter::from_fn(|| decoder.next_line().unwrap()));
            }
            assert_eq!(lines, ["one\r", "", "two"]);
            assert_eq!(decoder.finish(), "rest");
        }
    }

    #[test]
    fn an_endless_line_is_refused_at_the_limit() {
        let mut decoder = LineDecoder::new(4);
        decoder.push(b"12345");
        assert_eq!(decoder.next_line(), Err(TooLong(4)));
    }
}
