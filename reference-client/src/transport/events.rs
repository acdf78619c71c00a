//! Reading an event stream, and remembering what it takes to resume it.

use std::{collections::VecDeque, time::Duration};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::HeaderValue;
use mcpassay_protocol::{
    http::Body,
    sse::{Decoder, Event},
};

use super::Messages;
use crate::{Error, limits};

const DEFAULT_RETRY: Duration = Duration::from_secs(1);

pub struct Events {
    body: Body,
    decoder: Decoder,
    decoded: VecDeque<Event>,
    pub last_id: Option<HeaderValue>,
    /// How long to wait before reconnecting.
    pub retry: Duration,
    /// The reconnections since the last event.
    pub idle_reconnections: usize,
}

impl Events {
    pub fn new(body: Body) -> Self {
        let decoder = Decoder::new(limits::MESSAGE_BYTES);
        Self { body, decoder, decoded: VecDeque::new(), last_id: None, retry: DEFAULT_RETRY, idle_reconnections: 0 }
    }

    /// Goes on with a new connection. An unfinished event of the old one is discarded.
    pub fn continue_with(&mut self, body: Body) {
        (self.body, self.decoder) = (body, Decoder::new(limits::MESSAGE_BYTES));
    }

    /// The next event, or none once the connection has ended, cleanly or not.
    pub async fn next(&mut self) -> Result<Option<Event>, Error> {
        loop {
            // A body that is always ready must not keep timeouts from firing.
            tokio::task::consume_budget().await;
            if let Some(event) = self.decoded.pop_front() {
                self.remember(&event);
                return Ok(Some(event));
            }
            let Some(Ok(chunk)) = self.body.next().await else { return Ok(None) };
            self.decoded.extend(self.decoder.push(&chunk)?);
        }
    }

    pub async fn next_message(&mut self) -> Result<Option<Bytes>, Error> {
        while let Some(event) = self.next().await? {
            if let Some(data) = event.message_data() {
                return Ok(Some(data.clone()));
            }
        }
        Ok(None)
    }

    /// The messages of this connection alone.
    pub fn into_messages(self) -> Messages {
        stream::try_unfold(self, async |mut events| Ok(events.next_message().await?.map(|data| (data, events)))).boxed()
    }

    fn remember(&mut self, event: &Event) {
        self.idle_reconnections = 0;
        if let Some(id) = &event.id {
            self.last_id = HeaderValue::try_from(id).ok().filter(|id| !id.is_empty());
        }
        if let Some(retry) = event.retry {
            self.retry = Duration::from_millis(retry).max(limits::MIN_PAUSE);
        }
    }
}
