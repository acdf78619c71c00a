//! Server-sent events, as the HTML standard frames them.

use bytes::{BufMut, Bytes, BytesMut};

use crate::lines::TooLong;

/// One block of fields, ended by a blank line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Event {
    /// The `event` field; none means `message`.
    pub name: Option<String>,
    /// The `id` field of this block, not the last one seen.
    pub id: Option<String>,
    /// The `retry` field, in milliseconds.
    pub retry: Option<u64>,
    /// The `data` lines joined by line feeds; none if the block has no such line.
    pub data: Option<Bytes>,
}

impl Event {
    pub fn message(data: impl Into<Bytes>) -> Self {
        Self { name: Some("message".into()), data: Some(data.into()), ..Self::default() }
    }

    /// The JSON-RPC text, unless this is a priming event or one of another type.
    pub fn message_data(&self) -> Option<&Bytes> {
        let is_message = matches!(self.name.as_deref(), None | Some("" | "message"));
        self.data.as_ref().filter(|data| is_message && !data.trim_ascii().is_empty())
    }

    pub fn encode(&self) -> Bytes {
        let mut out = BytesMut::with_capacity(self.data.as_ref().map_or(0, Bytes::len) + 64);
        let mut field = |name: &str, value: &[u8]| {
            for part in [name.as_bytes(), b": ", value, b"\n"] {
                out.put_slice(part);
            }
        };
        let retry = self.retry.map(|retry| retry.to_string());
        for (name, value) in [("event", &self.name), ("id", &self.id), ("retry", &retry)] {
            if let Some(value) = value {
                field(name, value.as_bytes());
            }
        }
        for line in self.data.iter().flat_map(|data| data.split(|byte| *byte == b'\n')) {
            field("data", line);
        }
        out.put_u8(b'\n');
        out.freeze()
    }
}

/// Splits a byte stream into events, however it is chunked. Comments and unknown fields are dropped.
#[derive(Debug)]
pub struct Decoder {
    line: Vec<u8>,
    event: Event,
    data: Option<Vec<u8>>,
    first_line: bool,
    after_carriage_return: bool,
    limit: usize,
}

impl Decoder {
    /// `limit` bounds one event, in bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            line: Vec::new(),
            event: Event::default(),
            data: None,
            first_line: true,
            after_carriage_return: false,
            limit,
        }
    }

    /// The events that `chunk` completes.
    pub fn push(&mut self, mut chunk: &[u8]) -> Result<Vec<Event>, TooLong> {
        let mut events = Vec::new();
        while !chunk.is_empty() {
            if std::mem::take(&mut self.after_carriage_return) && chunk[0] == b'\n' {
                chunk = &chunk[1..];
                continue;
            }
            let end = chunk.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            self.line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            if self.held() > self.limit {
                return Err(TooLong(self.limit));
            }
            let Some(end) = end else { break };
            self.after_carriage_return = chunk[end] == b'\r';
            chunk = &chunk[end + 1..];
            events.extend(self.end_line());
        }
        Ok(events)
    }

    /// How many bytes of an unfinished event have come.
    pub fn held(&self) -> usize {
        self.line.len() + self.data.as_ref().map_or(0, Vec::len)
    }

    /// Whether data is waiting for its blank line. If the stream ends now, clients discard it.
    pub fn has_unfinished_event(&self) -> bool {
        self.data.is_some() || self.line.starts_with(b"data")
    }

    fn end_line(&mut self) -> Option<Event> {
        let whole = std::mem::take(&mut self.line);
        let byte_order_mark = std::mem::take(&mut self.first_line) && whole.starts_with(b"\xef\xbb\xbf");
        let line = &whole[if byte_order_mark { 3 } else { 0 }..];
        if line.is_empty() {
            let event = Event { data: self.data.take().map(Bytes::from), ..std::mem::take(&mut self.event) };
            return (event != Event::default()).then_some(event);
        }
        let colon = line.iter().position(|byte| *byte == b':').unwrap_or(line.len());
        let value = line.get(colon + 1..).unwrap_or_default();
        let value = value.strip_prefix(b" ").unwrap_or(value);
        let text = || String::from_utf8_lossy(value).into_owned();
        match (&line[..colon], &mut self.data) {
            (b"data", Some(data)) => {
                data.push(b'\n');
                data.extend_from_slice(value);
            }
            (b"data", None) => self.data = Some(value.to_vec()),
            (b"event", _) => self.event.name = Some(text()),
            (b"id", _) if !value.contains(&0) => self.event.id = Some(text()),
            (b"retry", _) if value.iter().all(u8::is_ascii_digit) => {
                self.event.retry = text().parse().ok().or(self.event.retry);
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_ending_and_chunking_gives_the_same_events() {
        let stream = b"\xef\xbb\xbfid: 1\r\ndata\r\n\r\n: comment\n\nretry: 5\rretry: x\rdata:a\rdata:  b\r\rdata: cut";
        for size in 1..stream.len() {
            let mut decoder = Decoder::new(64);
            let events: Vec<_> = stream.chunks(size).flat_map(|chunk| decoder.push(chunk).unwrap()).collect();
            let priming = Event { id: Some("1".into()), data: Some("".into()), ..Event::default() };
            let joined = Event { retry: Some(5), data: Some("a\n b".into()), ..Event::default() };
            assert_eq!(events, [priming, joined]);
            assert!(decoder.has_unfinished_event());
        }
    }

    #[test]
    fn an_event_reads_back_as_written() {
        let event = Event { id: Some("7".into()), retry: Some(10), ..Event::message("{\n}") };
        assert_eq!(Decoder::new(64).push(&event.encode()), Ok(vec![event]));
    }

    #[test]
    fn an_endless_event_is_refused_at_the_limit() {
        assert_eq!(Decoder::new(16).push(&b"data: x\n".repeat(20)), Err(TooLong(16)));
    }
}
