//! Hands each frame of a shared stream to the exchange that waits for it.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::{
    probe::{
        Session,
        session::{WeakSession, lock},
    },
    transcript::{
        Allowance, End, Exchange, Frame,
        router::{Route, Router, Ticket},
    },
};

pub struct Switchboard {
    session: WeakSession,
    lines: Mutex<Lines>,
}

#[derive(Default)]
struct Lines {
    router: Router,
    waiting: HashMap<Ticket, Line>,
    has_answered: bool,
    hung_up: Option<End>,
}

struct Line {
    sender: UnboundedSender<Result<Frame, End>>,
    allowance: Allowance,
}

/// The frames of one exchange, then its end. Dropping it abandons the exchange.
pub struct Mailbox {
    receiver: UnboundedReceiver<Result<Frame, End>>,
    switchboard: Arc<Switchboard>,
    ticket: Ticket,
}

impl Switchboard {
    pub fn new(session: &Session) -> Self {
        Self { session: session.downgrade(), lines: Mutex::default() }
    }

    pub fn has_answered(&self) -> bool {
        lock(&self.lines).has_answered
    }

    pub fn open(self: &Arc<Self>, sent: &Frame) -> Mailbox {
        let (sender, receiver) = unbounded_channel();
        let mut lines = lock(&self.lines);
        let ticket = lines.router.open(sent);
        match lines.hung_up.clone() {
            Some(end) => drop(sender.send(Err(end))),
            None => drop(lines.waiting.insert(ticket, Line { sender, allowance: Allowance::default() })),
        }
        Mailbox { receiver, switchboard: self.clone(), ticket }
    }

    pub fn deliver(&self, mut frame: Frame) {
        let Some(session) = self.session.upgrade() else { return };
        session.receive(&frame);
        let mut lines = lock(&self.lines);
        match lines.router.route(&mut frame) {
            Route::To { ticket, last } => lines.put(ticket, frame, last),
            Route::Late => {}
            Route::Unsolicited => {
                drop(lines);
                session.record(Exchange::unsolicited(session.transport(), frame));
            }
        }
    }

    /// A message was past a limit, so there is no telling whose it was. Every open exchange ends, undecided.
    pub fn cut_off(&self, limit: &End) {
        for (_, line) in lock(&self.lines).waiting.drain() {
            let _ = line.sender.send(Err(limit.clone()));
        }
    }

    /// The stream has ended, and with it every exchange, open or yet to come.
    pub fn hang_up(&self, end: End) {
        lock(&self.lines).hung_up.get_or_insert(end.clone());
        self.cut_off(&end);
    }
}

impl Lines {
    fn put(&mut self, ticket: Ticket, frame: Frame, last: bool) {
        self.has_answered |= last;
        let Some(line) = self.waiting.get_mut(&ticket) else { return };
        let charged = line.allowance.charge(&frame.bytes, 0);
        let _ = line.sender.send(Ok(frame));
        let Some(end) = last.then_some(End::Complete).or(charged.err()) else { return };
        let _ = line.sender.send(Err(end));
        self.waiting.remove(&ticket);
    }
}

impl Mailbox {
    pub async fn next(&mut self) -> Result<Frame, End> {
        self.receiver.recv().await.unwrap_or(Err(End::Complete))
    }
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        let mut lines = lock(&self.switchboard.lines);
        lines.waiting.remove(&self.ticket);
        lines.router.abandon(self.ticket);
    }
}
