//! Turns the chunks of an HTTP response body into an exchange's frames and events, within the limits.

use bytes::BytesMut;
use mcpassay_protocol::{http::EVENT_STREAM, sse};

use super::{End, Exchange, Frame};
use crate::limits::{EXCHANGE_BYTES, EXCHANGE_MESSAGES};

#[derive(Debug)]
pub enum BodyReader {
    Whole(BytesMut),
    /// `held` counts the bytes of the events that the exchange holds.
    Events {
        decoder: sse::Decoder,
        held: usize,
    },
}

impl BodyReader {
    /// A reader for the response whose head `exchange` holds.
    pub fn new(exchange: &Exchange) -> Self {
        match exchange.has_media_type(EVENT_STREAM) {
            true => Self::events(),
            false => Self::Whole(BytesMut::new()),
        }
    }

    pub fn events() -> Self {
        Self::Events { decoder: sse::Decoder::new(EXCHANGE_BYTES), held: 0 }
    }

    /// Adds what `chunk` completes to `exchange`. An error says which limit ends the exchange.
    pub fn push(&mut self, chunk: &[u8], exchange: &mut Exchange) -> Result<(), End> {
        let too_large = || End::Limit(format!("{} MiB in answer to one request", EXCHANGE_BYTES >> 20));
        match self {
            Self::Whole(body) if body.len() + chunk.len() > EXCHANGE_BYTES => return Err(too_large()),
            Self::Whole(body) => body.extend_from_slice(chunk),
            Self::Events { decoder, held } => {
                if exchange.events.is_empty() {
                    *held = 0;
                }
                for event in decoder.push(chunk).map_err(|_| too_large())? {
                    *held += [&event.id, &event.name].into_iter().flatten().map(String::len).sum::<usize>();
                    *held += event.data.as_ref().map_or(0, |data| data.len());
                    exchange.frames.extend(event.message_data().cloned().map(Frame::parse));
                    exchange.events.push(event);
                }
                if *held > EXCHANGE_BYTES {
                    return Err(too_large());
                }
                if exchange.events.len() > EXCHANGE_MESSAGES {
                    return Err(End::Limit(format!("{EXCHANGE_MESSAGES} events in answer to one request")));
                }
            }
        }
        Ok(())
    }

    /// Takes note that the body has ended.
    pub fn finish(&mut self, exchange: &mut Exchange) -> End {
        match self {
            Self::Whole(body) if !body.is_empty() => exchange.frames.push(Frame::parse(std::mem::take(body).freeze())),
            Self::Events { decoder, .. } if decoder.has_unfinished_event() => return End::MidEvent,
            _ => {}
        }
        End::Complete
    }
}
