//! The event streams of legacy sessions. Each is a log that outlives its connection, so that a client can resume it.
//!
//! An event's id is `STREAM-EVENT`, both counted within the session.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use futures_util::stream;
use mcpassay_protocol::{Revision, http::Response, sse::Event};
use tokio::sync::watch;

use super::reply;
use crate::{exchange::Outgoing, gateway::lock, session::Session, transport::capacity::Place};

/// The number of the stream that a GET opens.
const STANDALONE: u64 = 0;
/// A stream forgets its oldest events past this, but never the newest.
const STREAM_BYTES: usize = 256 << 10;
const STANDALONE_BYTES: usize = 16 << 10;
/// The oldest finished streams are forgotten past this.
const FINISHED_BYTES: usize = 16 << 20;
/// About what keeping a stream costs besides its events.
const STREAM_OVERHEAD: usize = 1024;
/// How long a 2025-11-25 client is told to wait before it reconnects.
const RETRY: Duration = Duration::from_millis(500);

/// A session's id and a stream's number.
type Key = (String, u64);

#[derive(Debug, Default)]
struct Log {
    entries: VecDeque<Entry>,
    /// The number of the first entry that is still kept.
    first: u64,
    bytes: usize,
    is_finished: bool,
    /// The number of the next entry to send.
    next: u64,
    /// The open connections, oldest first. Only the last is written to, so that no message goes out twice.
    readers: Vec<u64>,
}

#[derive(Clone, Debug)]
struct Entry {
    event: Bytes,
    closes_connection: bool,
}

impl Log {
    fn end(&self) -> u64 {
        self.first + self.entries.len() as u64
    }

    fn has_entry_for(&self, reader: u64) -> bool {
        self.readers.last() == Some(&reader) && self.next < self.end()
    }

    fn take(&mut self, reader: u64) -> Option<Entry> {
        let entry = self.entries.get((self.next - self.first) as usize).filter(|_| self.has_entry_for(reader))?.clone();
        self.next += 1;
        Some(entry)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Streams(Arc<Mutex<Kept>>);

#[derive(Debug, Default)]
struct Kept {
    logs: HashMap<Key, watch::Sender<Log>>,
    finished: VecDeque<(Key, usize)>,
    finished_bytes: usize,
}

impl Streams {
    /// A new stream for one request.
    pub(super) fn open(&self, session: &Session) -> (Reader, Writer) {
        self.create(&mut lock(&self.0), session, session.next_serial())
    }

    /// The session's standalone stream from where it was last read, and its writer if the stream is new.
    pub(super) fn standalone(&self, session: &Session) -> (Reader, Option<Writer>) {
        let mut kept = lock(&self.0);
        if let Some(log) = key(session, STANDALONE).and_then(|key| kept.logs.get(&key)) {
            return (Reader::new(log), None);
        }
        let (reader, writer) = self.create(&mut kept, session, STANDALONE);
        (reader, Some(writer))
    }

    pub(super) fn resume(&self, session: &Session, last_event: &str) -> Option<Reader> {
        let (stream, event) = last_event.split_once('-')?;
        let (key, event) = (key(session, stream.parse().ok()?)?, event.parse::<u64>().ok()?);
        let log = lock(&self.0).logs.get(&key).filter(|log| event < log.borrow().end())?.clone();
        let reader = Reader::new(&log);
        log.send_modify(|log| log.next = log.first.max(event + 1));
        Some(reader)
    }

    fn create(&self, kept: &mut Kept, session: &Session, number: u64) -> (Reader, Writer) {
        let (log, key) = (watch::Sender::default(), key(session, number));
        kept.logs.extend(key.clone().map(|key| (key, log.clone())));
        let writer = Writer { log, key, streams: self.clone() };
        // Clients of earlier revisions fail on an event with no message in it.
        if session.terms.revision == Revision::V2025_11_25 && writer.key.is_some() {
            writer.append(priming(RETRY), false);
        }
        (Reader::new(&writer.log), writer)
    }
}

/// Without a session nothing could resume a stream, so it has no key and its events have no ids.
fn key(session: &Session, number: u64) -> Option<Key> {
    Some((session.terms.id.clone()?, number))
}

fn priming(retry: Duration) -> Event {
    Event { data: Some(Bytes::new()), retry: u64::try_from(retry.as_millis()).ok(), ..Event::default() }
}

/// Dropping it finishes the stream.
pub(super) struct Writer {
    log: watch::Sender<Log>,
    key: Option<Key>,
    streams: Streams,
}

impl Writer {
    pub fn write(&self, outgoing: Outgoing) {
        match outgoing {
            Outgoing::Message(message) => self.append(reply::event(&message), false),
            Outgoing::Disconnect(retry) if self.key.is_some() => self.append(priming(retry), true),
            Outgoing::Disconnect(_) => {}
        }
    }

    fn append(&self, mut event: Event, closes_connection: bool) {
        let number = self.key.as_ref().map(|(_, number)| *number);
        let budget = if number == Some(STANDALONE) { STANDALONE_BYTES } else { STREAM_BYTES };
        self.log.send_modify(|log| {
            event.id = number.map(|number| format!("{number}-{}", log.end()));
            while log.bytes > budget
                && let Some(oldest) = log.entries.pop_front()
            {
                log.bytes -= oldest.event.len();
                log.first += 1;
                log.next = log.next.max(log.first);
            }
            let event = event.encode();
            log.bytes += event.len();
            log.entries.push_back(Entry { event, closes_connection });
        });
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.log.send_modify(|log| log.is_finished = true);
        let Some(key) = self.key.take() else { return };
        let bytes = self.log.borrow().bytes + STREAM_OVERHEAD;
        let mut kept = lock(&self.streams.0);
        while kept.finished_bytes + bytes > FINISHED_BYTES
            && let Some((oldest, size)) = kept.finished.pop_front()
        {
            kept.logs.remove(&oldest);
            kept.finished_bytes -= size;
        }
        kept.finished_bytes += bytes;
        kept.finished.push_back((key, bytes));
    }
}

/// One connection to a stream.
pub(super) struct Reader {
    log: watch::Sender<Log>,
    number: u64,
}

impl Reader {
    fn new(log: &watch::Sender<Log>) -> Self {
        let mut number = 0;
        log.send_modify(|log| {
            number = log.readers.last().map_or(0, |last| last + 1);
            log.readers.push(number);
        });
        Self { log: log.clone(), number }
    }

    /// `place` is held for as long as the connection is.
    pub fn response(self, place: Option<Place>) -> Response {
        reply::events(stream::unfold(Some((self, place)), |open| async move {
            let (reader, place) = open?;
            let entry = reader.read().await?;
            Some((entry.event, (!entry.closes_connection).then_some((reader, place))))
        }))
    }

    async fn read(&self) -> Option<Entry> {
        loop {
            self.log.subscribe().wait_for(|log| log.is_finished || log.has_entry_for(self.number)).await.ok()?;
            let (mut entry, mut is_finished) = (None, false);
            self.log.send_if_modified(|log| {
                (entry, is_finished) = (log.take(self.number), log.is_finished);
                false
            });
            if entry.is_some() || is_finished {
                return entry;
            }
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.log.send_modify(|log| log.readers.retain(|reader| *reader != self.number));
    }
}
