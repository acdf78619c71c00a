//! The tap on HTTP: Streamable HTTP, and HTTP+SSE once a stream names its endpoint.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard},
};

use futures_util::{StreamExt, stream};
use http::{HeaderMap, Method, header::CONTENT_ENCODING};
use mcpassay_protocol::{
    headers::SESSION_ID,
    http::{Body, Handler, Request, Response},
    jsonrpc::same_id,
};
use serde_json::Value;
use url::Url;

use super::{Recording, Tap, channel::Channel, conversations::Conversations};
use crate::{
    results::Transport,
    transcript::{BodyReader, End, Exchange, Frame, RequestHead, ResponseHead},
};

struct Endpoint {
    tap: Tap,
    server: Handler,
    conversations: Conversations,
    /// The open HTTP+SSE streams, by the path and query that their messages are posted to.
    channels: Mutex<HashMap<String, Arc<Channel>>>,
}

/// A response on its way to the client. Dropping it ends the exchange, however that comes about.
struct Reading {
    endpoint: Arc<Endpoint>,
    /// None once the exchange has been handed over.
    recording: Option<Recording>,
    reader: BodyReader,
    /// What `Content-Length` still promises. A client need not wait for the end of a body that it has in full.
    bytes_due: Option<usize>,
    /// An event had an id, so a legacy client can ask for the rest on another stream.
    is_resumable: bool,
    /// The key in `channels`, if this is an HTTP+SSE stream.
    channel: Option<(String, Arc<Channel>)>,
}

impl Tap {
    /// `server` with the tap before it. Give it MCP traffic only: whatever passes is judged as such.
    /// A compressed answer is passed on unread.
    pub fn http(&self, server: Handler) -> Handler {
        let (conversations, channels) = Default::default();
        let endpoint = Arc::new(Endpoint { tap: self.clone(), server, conversations, channels });
        Handler::new(move |request| endpoint.clone().pass(request))
    }
}

pub fn is_compressed(headers: &HeaderMap) -> bool {
    headers.get(CONTENT_ENCODING).is_some_and(|coding| !coding.as_bytes().eq_ignore_ascii_case(b"identity"))
}

impl Exchange {
    /// An HTTP request that has no answer yet.
    pub fn of_request(request: &Request) -> Self {
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str()).to_owned();
        let head = RequestHead { verb: request.method().clone(), target, headers: request.headers().clone() };
        let has_body = request.method() == Method::POST || !request.body().is_empty();
        Self::new(Transport::Http, Some(head), has_body.then(|| Frame::parse(request.body().clone())))
    }
}

impl Endpoint {
    async fn pass(self: Arc<Self>, request: Request) -> io::Result<Response> {
        let exchange = Exchange::of_request(&request);
        let target = exchange.request_head.as_ref().filter(|head| head.verb == Method::POST).map(|head| &head.target);
        let channel = target.and_then(|target| self.channels().get(target).cloned());
        let Some(channel) = channel else { return self.record(exchange, request).await };
        let ticket = channel.client_sent(Exchange { transport: Transport::Sse, ..exchange });
        let response = self.server.call(request).await;
        if let Some(ticket) = ticket.filter(|_| !response.as_ref().is_ok_and(|response| response.status().is_success()))
        {
            channel.turned_away(ticket);
        }
        response
    }

    async fn record(self: Arc<Self>, exchange: Exchange, request: Request) -> io::Result<Response> {
        let recording = Some(self.tap.begin(exchange, &self.conversations));
        let (bytes_due, is_resumable, channel) = Default::default();
        let mut reading =
            Reading { endpoint: self, recording, reader: BodyReader::events(), bytes_due, is_resumable, channel };
        let answer = reading.endpoint.server.call(request).await;
        let (head, body) = answer.inspect_err(|error| reading.end(End::Closed(error.to_string())))?.into_parts();
        reading.begin(ResponseHead { status: head.status, headers: head.headers.clone() });
        let body = match body {
            Body::Full(whole) => {
                reading.push(&whole);
                reading.finish();
                Body::Full(whole)
            }
            chunks => Body::stream(stream::unfold((chunks, reading), async |(mut chunks, mut reading)| {
                let chunk = chunks.next().await;
                match &chunk {
                    Some(Ok(bytes)) => reading.push(bytes),
                    Some(Err(error)) => reading.end(End::Closed(error.to_string())),
                    None => reading.finish(),
                }
                Some((chunk?, (chunks, reading)))
            })),
        };
        Ok(Response::from_parts(head, body))
    }

    fn channels(&self) -> MutexGuard<'_, HashMap<String, Arc<Channel>>> {
        self.channels.lock().expect("no holder of the channels panics")
    }
}

impl Reading {
    fn begin(&mut self, head: ResponseHead) {
        let Some(Recording { exchange, conversation, .. }) = &mut self.recording else { return };
        let opens_session = head.status.is_success() && exchange.method() == Some("initialize");
        if let Some(id) = head.headers.get(SESSION_ID).filter(|_| opens_session) {
            self.endpoint.conversations.name_session(id, conversation);
        }
        let is_unreadable = is_compressed(&head.headers);
        exchange.response_head = Some(head);
        self.reader = BodyReader::new(exchange);
        self.bytes_due = exchange.response_header("content-length").and_then(|length| length.parse().ok());
        if exchange.status() == Some(404) && exchange.request_header(SESSION_ID).is_some() {
            conversation.update_history(|history| history.session_id = None);
        }
        if exchange.status() >= Some(300) {
            self.recording.iter().for_each(Recording::turned_away);
        }
        if is_unreadable {
            self.recording.iter().for_each(Recording::lose_track);
            self.end(End::Open);
        } else if self.bytes_due == Some(0) {
            self.finish();
        }
    }

    fn push(&mut self, chunk: &[u8]) {
        let Some(recording) = &mut self.recording else { return };
        let frames = recording.exchange.frames.len();
        if let Err(limit) = self.reader.push(chunk, &mut recording.exchange) {
            recording.lose_track();
            self.channel.iter().for_each(|(_, channel)| channel.lose_track());
            return self.end(limit);
        }
        self.is_resumable |= recording.exchange.events.iter().any(|event| event.id.is_some());
        if let Some(target) = self.channel.is_none().then(|| endpoint_named_in(&recording.exchange)).flatten() {
            let channel = Arc::new(Channel::new(recording.tap.clone(), Transport::Sse));
            self.endpoint.channels().insert(target.clone(), channel.clone());
            recording.exchange.transport = Transport::Sse;
            self.channel = Some((target, channel));
        }
        // Without a session id, a GET stream may have been opened before the `initialize` that it belongs to.
        if recording.exchange.sent.is_none() && recording.exchange.request_header(SESSION_ID).is_none() {
            recording.conversation = self.endpoint.conversations.current();
        }
        match &self.channel {
            Some((_, channel)) => recording.exchange.frames.drain(..).for_each(|frame| channel.server_sent(frame)),
            None => recording.heard(frames),
        }
        if recording.is_segment_due() {
            recording.hand_over_segment();
        }
        self.bytes_due = self.bytes_due.map(|due| due.saturating_sub(chunk.len()));
        if self.bytes_due == Some(0) {
            self.finish();
        }
    }

    /// The body has ended.
    fn finish(&mut self) {
        let Some(recording) = &mut self.recording else { return };
        let frames = recording.exchange.frames.len();
        let end = self.reader.finish(&mut recording.exchange);
        recording.heard(frames);
        self.end(end);
    }

    fn end(&mut self, end: End) {
        let Some(mut recording) = self.recording.take() else { return };
        let exchange = &mut recording.exchange;
        let may_go_on = self.is_resumable && !recording.conversation.revision().is_modern();
        exchange.end = match (end, exchange.response()) {
            (End::Open, Some(_)) => End::Complete,
            (End::Complete | End::MidEvent, None) if may_go_on => End::Open,
            (end, _) => end,
        };
        match exchange.request() {
            _ if exchange.response_head.is_none() => recording.turned_away(),
            // A legacy answer may still come on a resumed stream. After an answer, the id may be in use again.
            Some(request) if recording.conversation.revision().is_modern() && !has_answer(exchange, request) => {
                recording.conversation.update_history(|history| history.close(&request["id"]));
            }
            _ => {}
        }
        recording.finish();
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        self.end(End::Open);
        if let Some((target, _)) = &self.channel {
            self.endpoint.channels().remove(target);
        }
    }
}

/// The path and query in the `endpoint` event of a GET stream.
fn endpoint_named_in(exchange: &Exchange) -> Option<String> {
    let head = exchange.request_head.as_ref().filter(|head| head.verb == Method::GET)?;
    let event = exchange.events.iter().find(|event| event.name.as_deref() == Some("endpoint"))?;
    let stream = Url::parse("http://origin.invalid").and_then(|origin| origin.join(&head.target)).ok()?;
    let named = stream.join(str::from_utf8(event.data.as_ref()?).ok()?).ok()?;
    Some(named[url::Position::BeforePath..url::Position::AfterQuery].to_owned())
}

fn has_answer(exchange: &Exchange, request: &Value) -> bool {
    exchange.response().is_some_and(|response| same_id(&response["id"], &request["id"]))
}
