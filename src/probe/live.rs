//! An exchange that is still under way.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::StreamExt;
use http::Method;
use mcpassay_protocol::{
    headers,
    http::{Body, EVENT_STREAM},
    jsonrpc::{self, Kind},
};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout_at};

use super::{Draft, Session, channel::Mailbox, intake::Intake, streamable::Started};
use crate::transcript::{BodyReader, End, Exchange, Frame, is_sound_call};

/// How long an SSE stream is read after its response, for its end or for what should not follow.
const LINGER: Duration = Duration::from_millis(200);
/// After a later request has been answered, the time that an answer which is due may still take.
const FENCE_GRACE: Duration = Duration::from_millis(150);
const NUDGE_AFTER: Duration = Duration::from_secs(1);
/// Of an answer that passed a limit, only the start is judged and kept.
const KEPT_PAST_LIMIT: usize = 4;
/// The pause before resuming a stream whose server named none.
const DEFAULT_RETRY: Duration = Duration::from_millis(20);

/// End it with [`Self::finish`] or [`Self::close`]: a dropped one is not judged.
pub struct Live {
    session: Session,
    exchange: Exchange,
    source: Source,
    intake: Intake,
    timeout: Duration,
    deadline: Instant,
    fenced: bool,
    linger: Option<Duration>,
    /// How many frames [`Self::next`] has given out.
    given: usize,
    /// How many responses are still due.
    due: usize,
}

enum Source {
    Body(Body, BodyReader),
    Mailbox(Mailbox),
    Ended,
}

impl Live {
    pub(super) fn over_http(session: &Session, draft: &Draft, started: Started) -> Self {
        let source = started.body.map_or(Source::Ended, |body| Source::Body(body, BodyReader::new(&started.exchange)));
        Self { deadline: started.deadline, ..Self::new(session, draft, started.exchange, source) }
    }

    /// Without a mailbox, the exchange has already ended.
    pub(super) fn over_channel(session: &Session, draft: &Draft, exchange: Exchange, mailbox: Option<Mailbox>) -> Self {
        Self::new(session, draft, exchange, mailbox.map_or(Source::Ended, Source::Mailbox))
    }

    fn new(session: &Session, draft: &Draft, exchange: Exchange, source: Source) -> Self {
        let sent = exchange.sent.as_ref().map_or(&[][..], Frame::messages);
        let due = sent.iter().filter(|message| jsonrpc::kind(message) == Kind::Request).count();
        let timeout = session.timeout_of(draft);
        Self {
            session: session.clone(),
            fenced: draft.fenced || exchange.request().is_none(),
            exchange,
            source,
            intake: Intake::default(),
            timeout,
            deadline: Instant::now() + timeout,
            linger: draft.linger,
            given: 0,
            due,
        }
    }

    /// What has come so far.
    pub fn exchange(&self) -> &Exchange {
        &self.exchange
    }

    /// The next JSON that comes back; none once the exchange has ended or timed out.
    pub async fn next(&mut self) -> Option<&Value> {
        self.next_by(self.deadline).await
    }

    /// Like [`Self::next`], but gives up after `patience`, and the exchange stays open.
    pub async fn next_within(&mut self, patience: Duration) -> Option<&Value> {
        self.next_by(Instant::now() + patience).await
    }

    async fn next_by(&mut self, limit: Instant) -> Option<&Value> {
        while !self.exchange.frames[self.given..].iter().any(|frame| frame.json.is_ok()) {
            self.given = self.exchange.frames.len();
            if !self.read(limit).await {
                return None;
            }
        }
        let skipped = self.exchange.frames[self.given..].iter().position(|frame| frame.json.is_ok())?;
        self.given += skipped + 1;
        self.exchange.frames[self.given - 1].json.as_ref().ok()
    }

    /// Reads until the answer, proof of silence or the timeout.
    pub async fn finish(mut self) -> Arc<Exchange> {
        match self.source {
            Source::Mailbox(_) if self.fenced => self.read_until_fence().await,
            Source::Mailbox(_) => self.read_until_answer().await,
            _ => self.read_body().await,
        }
        self.close()
    }

    /// Stops reading. Over HTTP that closes the stream, which cancels a modern request.
    pub fn close(mut self) -> Arc<Exchange> {
        if matches!(self.exchange.end, End::Limit(_)) {
            self.exchange.frames.truncate(KEPT_PAST_LIMIT);
            self.exchange.events.truncate(KEPT_PAST_LIMIT);
            self.exchange.frames.shrink_to_fit();
            self.exchange.events.shrink_to_fit();
        }
        self.session.record(self.exchange)
    }

    /// Has the rules judge what has come, and forgets it, so that an endless stream takes no memory.
    pub fn judge_so_far(&mut self) -> Arc<Exchange> {
        self.given = 0;
        self.session.record(self.exchange.take_segment())
    }

    async fn read_body(&mut self) {
        let is_stream = self.exchange.has_media_type(EVENT_STREAM);
        let is_answered = |live: &Self| is_stream && live.due == 0 && live.exchange.sent.is_some();
        while !is_answered(self) && (self.read(self.deadline).await || self.resume().await) {}
        let lingers = &self.session.state.lingers;
        let linger = self.linger.unwrap_or(if lingers.load(Ordering::Relaxed) { Duration::ZERO } else { LINGER });
        self.deadline = Instant::now() + linger + self.timeout;
        let limit = Instant::now() + linger;
        while self.read(limit).await {}
        if !matches!(self.source, Source::Ended) {
            self.session.state.lingers.store(true, Ordering::Relaxed);
        }
    }

    /// A legacy server may close a stream that has an event id before its response. Clients then ask for the rest.
    async fn resume(&mut self) -> bool {
        let is_cut = self.due > 0 && self.exchange.has_media_type(EVENT_STREAM);
        if is_cut && self.exchange.end == End::Complete {
            self.exchange.cut_after.get_or_insert(self.exchange.events.len());
        }
        let events = &self.exchange.events;
        let has_ended = matches!(self.exchange.end, End::Complete | End::MidEvent | End::Closed(_));
        let is_resumable = is_cut && has_ended && !self.session.revision().is_modern();
        let Some(last) = events.iter().rev().find_map(|event| event.id.clone()).filter(|_| is_resumable) else {
            return false;
        };
        let retry = events.iter().rev().find_map(|event| event.retry).map_or(DEFAULT_RETRY, Duration::from_millis);
        if retry >= self.deadline.saturating_duration_since(Instant::now()) {
            self.exchange.end = End::TimedOut(self.timeout);
            return false;
        }
        sleep(retry.max(DEFAULT_RETRY)).await;
        let get = Draft::bodiless(Method::GET).header(headers::LAST_EVENT_ID, last);
        let Ok(headers) = self.session.headers(&get, false) else { return false };
        match self.session.start_http(&get, None, None, headers, self.timeout).await {
            Ok(Started { exchange, body: Some(body), .. }) if exchange.has_media_type(EVENT_STREAM) => {
                (self.source, self.exchange.end) = (Source::Body(body, BodyReader::events()), End::Open);
                // A resumed stream is also the standalone one, which need not end.
                self.linger = self.linger.or(Some(Duration::ZERO));
                true
            }
            _ => false,
        }
    }

    /// Some stdio servers that have died exit only when the next line arrives, so a long silence is sent one.
    async fn read_until_answer(&mut self) {
        let limit = Instant::now() + NUDGE_AFTER;
        while self.read(limit).await {}
        let is_opening = matches!(self.exchange.method(), Some("initialize" | "server/discover" | "ping"));
        if self.exchange.end == End::Open && self.exchange.frames.is_empty() && !is_opening {
            drop(Box::pin(self.session.open(self.session.heartbeat())).await);
        }
        while self.read(self.deadline).await {}
    }

    /// Silence is proven once a later request has been answered. If an answer is due, it gets a second chance.
    async fn read_until_fence(&mut self) {
        let sent = self.exchange.sent.as_ref().map_or(&[][..], Frame::messages);
        let is_one_way = |message: &Value| match jsonrpc::kind(message) {
            Kind::Notification => is_sound_call(message),
            kind => kind == Kind::Response,
        };
        let rounds = if !sent.is_empty() && sent.iter().all(is_one_way) { 1 } else { 2 };
        for round in 0..rounds {
            if round > 0 {
                let limit = Instant::now() + FENCE_GRACE;
                while self.read(limit).await {}
            }
            if matches!(self.source, Source::Ended) {
                return;
            }
            let fence = Box::pin(self.session.aside().send(self.session.heartbeat())).await;
            self.deadline = Instant::now() + self.timeout;
            while self.read(Instant::now()).await {}
            if let Some(fence) = fence.ok().filter(|fence| fence.response().is_none() && self.exchange.end == End::Open)
            {
                return self.end(fence.end.clone());
            }
        }
        if self.exchange.end == End::Open {
            self.end(End::Complete);
        }
    }

    /// Takes in more of the answer. False if the exchange has ended, or nothing came by `limit`.
    async fn read(&mut self, mut limit: Instant) -> bool {
        if let Source::Body(_, reader) = &self.source {
            let waited = self.intake.admit(reader.held()).await;
            (self.deadline, limit) = (self.deadline + waited, limit + waited);
        }
        let (known, limit) = (self.exchange.frames.len(), limit.min(self.deadline));
        let progress = match &mut self.source {
            Source::Ended => return false,
            Source::Body(body, reader) => until(limit, body.next()).await.map(|chunk| match chunk {
                Some(Ok(chunk)) => reader.push(&chunk, &mut self.exchange),
                Some(Err(error)) => Err(End::Closed(error.to_string())),
                None => Err(reader.finish(&mut self.exchange)),
            }),
            Source::Mailbox(mailbox) => {
                until(limit, mailbox.next()).await.map(|frame| frame.map(|frame| self.exchange.frames.push(frame)))
            }
        };
        for frame in &self.exchange.frames[known..] {
            let responses = frame.messages().iter().filter(|message| jsonrpc::kind(message) == Kind::Response);
            self.due = self.due.saturating_sub(responses.count());
            if matches!(self.source, Source::Body(..)) {
                self.session.receive(frame);
            }
        }
        let has_more = self.exchange.frames.len() > known;
        match progress {
            Some(Err(end)) => self.end(end),
            _ if Instant::now() >= self.deadline && !has_more => self.end(End::TimedOut(self.timeout)),
            Some(Ok(())) => return has_more || Instant::now() < limit,
            None => {}
        }
        has_more
    }

    fn end(&mut self, end: End) {
        (self.source, self.exchange.end) = (Source::Ended, end);
    }
}

/// What `future` gives by `limit`. A limit that has passed costs one poll, not a tick of the timer.
async fn until<T>(limit: Instant, future: impl Future<Output = T>) -> Option<T> {
    match limit <= Instant::now() {
        true => futures_util::FutureExt::now_or_never(tokio::task::unconstrained(future)),
        false => timeout_at(limit, future).await.ok(),
    }
}
