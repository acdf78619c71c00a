//! Turns the chunks of an HTTP response body into an exchange's frames and events, within the limits.

use bytes::BytesMut;
use mcpassay_protocol::{http::EVENT_STREAM, sse};

use super::{Allowance, End, Exchange, Frame};
use crate::limits::EXCHANGE_BYTES;

#[derive(Debug)]
pub enum BodyReader {
    Whole(BytesMut),
    Events(sse::Decoder, Allowance),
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
        Self::Events(sse::Decoder::new(EXCHANGE_BYTES), Allowance::default())
    }

    /// The bytes that the reader and its exchange hold.
    pub fn held(&self) -> usize {
        match self {
            Self::Whole(body) => body.len(),
            Self::Events(decoder, allowance) => decoder.held() + allowance.bytes(),
        }
    }

    /// Adds what `chunk` completes to `exchange`. An error says which limit ends the exchange.
    pub fn push(&mut self, chunk: &[u8], exchange: &mut Exchange) -> Result<(), End> {
        match self {
            Self::Whole(body) if body.len() + chunk.len() > EXCHANGE_BYTES => return Err(Allowance::too_long()),
            Self::Whole(body) => body.extend_from_slice(chunk),
            Self::Events(decoder, allowance) => {
                if exchange.events.is_empty() {
                    *allowance = Allowance::default();
                }
                for event in decoder.push(chunk).map_err(|_| Allowance::too_long())? {
                    let fields = [&event.id, &event.name].into_iter().flatten().map(String::len).sum();
                    allowance.charge(event.data.as_deref().unwrap_or_default(), fields)?;
                    exchange.frames.extend(event.message_data().cloned().map(Frame::parse));
                    exchange.events.push(event);
                }
            }
        }
        Ok(())
    }

    /// Takes note that the body has ended.
    pub fn finish(&mut self, exchange: &mut Exchange) -> End {
        match self {
            Self::Whole(body) if !body.is_empty() => match Allowance::default().charge(body, 0) {
                Ok(()) => exchange.frames.push(Frame::parse(std::mem::take(body).freeze())),
                Err(limit) => return limit,
            },
            Self::Events(decoder, _) if decoder.has_unfinished_event() => return End::MidEvent,
            _ => {}
        }
        End::Complete
    }
}
