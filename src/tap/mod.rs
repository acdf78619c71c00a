//! Passive recorders between one client and one server. They change no byte, and their memory stays flat.
//!
//! A [`Tap`] wraps an HTTP [`Handler`](mcpassay_protocol::http::Handler), for Streamable HTTP and HTTP+SSE, or relays
//! the bytes of stdio. It sorts the traffic into conversations, and shows each exchange to its observers before the
//! other side gets to see it.

mod channel;
mod conversations;
mod http;
mod stdio;

use std::sync::Arc;

use self::conversations::Conversations;
pub use self::{conversations::is_modern, http::is_compressed};
use crate::{
    probe::Observer,
    transcript::{Conversation, Exchange, Frame},
};

/// A stream is handed over in segments of about this many messages.
const SEGMENT_MESSAGES: usize = 256;

#[derive(Clone)]
pub struct Tap {
    /// Sees each thing that the client sends, once and in order, before there is an answer. For the client's rules.
    pub sent: Observer,
    /// Sees each exchange when it has ended, a long stream in segments, and what the server says unasked. For the
    /// server's rules.
    pub answered: Observer,
    /// The check that the exchanges are made for, if there is just one.
    pub case: Option<&'static str>,
}

/// An exchange that is under way.
struct Recording {
    tap: Tap,
    exchange: Exchange,
    conversation: Arc<Conversation>,
}

impl Tap {
    /// Takes in what the client has sent.
    fn begin(&self, mut exchange: Exchange, conversations: &Conversations) -> Recording {
        exchange.case = self.case;
        let conversation = conversations.of(&exchange);
        (self.sent)(&Arc::new(exchange.clone()), &conversation);
        for message in exchange.sent.iter().flat_map(Frame::messages) {
            conversation.anticipate(message);
            conversation.update_history(|history| history.client_said(message));
        }
        Recording { tap: self.clone(), exchange, conversation }
    }
}

impl Recording {
    /// Takes in the frames from this index on, which the client is about to get.
    fn heard(&self, from: usize) {
        let fresh = self.exchange.frames[from..].iter().flat_map(Frame::messages);
        for message in fresh.clone() {
            self.conversation.update_history(|history| history.server_said(message));
        }
        if fresh.into_iter().any(|message| message.get("result").is_some()) {
            self.conversation.learn(&self.exchange);
        }
    }

    /// The server may never have read what was sent, so the client is free to send it again.
    fn turned_away(&self) {
        for message in self.exchange.sent.iter().flat_map(Frame::messages) {
            self.conversation.update_history(|history| history.turned_away(message));
        }
    }

    /// The answer cannot be read, so nothing may be concluded from not having seen it.
    fn lose_track(&self) {
        self.conversation.update_history(|history| {
            history.has_gaps = true;
            self.exchange.request().into_iter().for_each(|request| history.close(&request["id"]));
        });
    }

    /// Whether what has come is due to be judged. A stream that only carries notifications may never end.
    fn is_segment_due(&self) -> bool {
        let held = self.exchange.frames.len().max(self.exchange.events.len());
        let is_endless = self.exchange.sent.is_none() || self.exchange.method() == Some("subscriptions/listen");
        held >= if is_endless { 1 } else { SEGMENT_MESSAGES }
    }

    fn hand_over_segment(&mut self) {
        (self.tap.answered)(&Arc::new(self.exchange.take_segment()), &self.conversation);
    }

    fn finish(self) {
        (self.tap.answered)(&Arc::new(self.exchange), &self.conversation);
    }
}
