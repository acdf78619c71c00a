//! Pairs requests with answers where all share one channel: stdio and HTTP+SSE.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard},
};

use mcpassay_protocol::jsonrpc::{self, Kind};

use super::{Recording, Tap, conversations::Conversations};
use crate::{
    results::Transport,
    transcript::{
        End, Exchange, Frame,
        router::{Route, Router, Ticket},
    },
};

/// With more requests unanswered than this, the oldest is handed over as it stands.
const OPEN_REQUESTS: usize = 1024;

/// Dropping it hands over what is still open.
pub struct Channel {
    tap: Tap,
    transport: Transport,
    conversations: Conversations,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    router: Router,
    /// Oldest first.
    open: VecDeque<(Ticket, Recording)>,
    /// A request was given up on for want of room, so a message that fits none may still have been asked for.
    is_overrun: bool,
    /// Requests or answers go unseen, so none can be paired.
    is_lost: bool,
}

impl Channel {
    pub fn new(tap: Tap, transport: Transport) -> Self {
        Self { tap, transport, conversations: Conversations::default(), waiting: Mutex::default() }
    }

    /// Gives the ticket of an exchange that stays open for an answer.
    pub fn client_sent(&self, exchange: Exchange) -> Option<Ticket> {
        let mut waiting = self.waiting();
        if waiting.is_lost {
            return None;
        }
        let mut recording = self.tap.begin(exchange, &self.conversations);
        let sent = recording.exchange.sent.as_ref()?;
        let expects_answer = |message| matches!(jsonrpc::kind(message), Kind::Request | Kind::Other);
        if sent.json.is_err() || sent.messages().iter().any(expects_answer) {
            let ticket = waiting.router.open(sent);
            waiting.open.push_back((ticket, recording));
            if waiting.open.len() > OPEN_REQUESTS {
                waiting.is_overrun = true;
                waiting.abandon(0);
            }
            return Some(ticket);
        }
        for cancelled in sent.messages().iter().filter(|message| message["method"] == "notifications/cancelled") {
            let is_cancelled = |open: &Exchange| {
                open.request()
                    .is_some_and(|request| jsonrpc::same_id(&request["id"], &cancelled["params"]["requestId"]))
            };
            if let Some(index) = waiting.open.iter().position(|(_, open)| is_cancelled(&open.exchange)) {
                waiting.abandon(index);
            }
        }
        recording.exchange.end = End::Complete;
        recording.finish();
        None
    }

    /// HTTP has refused what was sent under `ticket`.
    pub fn turned_away(&self, ticket: Ticket) {
        let mut waiting = self.waiting();
        if let Some(index) = waiting.index_of(ticket) {
            waiting.open[index].1.turned_away();
            waiting.abandon(index);
        }
    }

    pub fn server_sent(&self, mut frame: Frame) {
        let mut waiting = self.waiting();
        if waiting.is_lost {
            return;
        }
        let (ticket, last) = match waiting.router.route(&mut frame) {
            Route::To { ticket, last } => (ticket, last),
            Route::Unsolicited if waiting.is_overrun && frame.json.is_ok() => return,
            Route::Unsolicited => return self.unsolicited(frame),
            // It crossed a cancellation, but the client may still answer a request in it.
            Route::Late => {
                let current = self.conversations.current();
                return frame
                    .messages()
                    .iter()
                    .for_each(|late| current.update_history(|history| history.server_said(late)));
            }
        };
        let Some(index) = waiting.index_of(ticket) else { return };
        let recording = &mut waiting.open[index].1;
        recording.exchange.frames.push(frame);
        recording.heard(recording.exchange.frames.len() - 1);
        if last {
            recording.exchange.end = End::Complete;
            waiting.finish(index);
        } else if recording.is_segment_due() {
            recording.hand_over_segment();
        }
    }

    /// One side has passed a limit, and nothing more is recorded. An empty exchange lets the observer see the gap.
    pub fn lose_track(&self) {
        self.waiting().is_lost = true;
        let conversation = self.conversations.current();
        conversation.update_history(|history| history.has_gaps = true);
        (self.tap.answered)(&Exchange::new(self.transport, None, None).into(), &conversation);
    }

    fn unsolicited(&self, frame: Frame) {
        let exchange = Exchange { case: self.tap.case, ..Exchange::unsolicited(self.transport, frame) };
        let recording = Recording { tap: self.tap.clone(), exchange, conversation: self.conversations.current() };
        recording.heard(0);
        recording.finish();
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().expect("no holder of the channel panics")
    }
}

impl Waiting {
    fn index_of(&self, ticket: Ticket) -> Option<usize> {
        self.open.iter().position(|(open, _)| *open == ticket)
    }

    fn abandon(&mut self, index: usize) {
        self.router.abandon(self.open[index].0);
        self.finish(index);
    }

    fn finish(&mut self, index: usize) {
        if let Some((_, recording)) = self.open.remove(index) {
            recording.finish();
        }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.open.drain(..).for_each(|(_, recording)| recording.finish());
    }
}
