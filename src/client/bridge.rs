//! Serves stdio and HTTP+SSE from a Streamable HTTP server, so that a scenario is written once for all transports.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, Method, StatusCode};
use mcpassay_protocol::{
    headers::SESSION_ID,
    http::{Body, EVENT_STREAM, Handler, Request, Response, empty_response, has_media_type, response},
    json,
    jsonrpc::{self, Kind},
    lines::LineDecoder,
    sse::{Decoder, Event},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    sync::mpsc,
    task::JoinSet,
};
use tokio_util::{io::ReaderStream, task::AbortOnDropHandle};

use super::lock;
use crate::limits::EXCHANGE_BYTES;

const QUEUED_MESSAGES: usize = 64;

/// One connection: messages go in, and the server's come out, each without a line break.
struct Connection {
    to_server: mpsc::Sender<Bytes>,
    from_server: mpsc::Receiver<Bytes>,
    _posting: AbortOnDropHandle<io::Result<()>>,
}

impl Connection {
    fn open(server: Handler) -> Self {
        let ((to_server, inbox), (outbox, from_server)) =
            (mpsc::channel(QUEUED_MESSAGES), mpsc::channel(QUEUED_MESSAGES));
        Self {
            to_server,
            from_server,
            _posting: AbortOnDropHandle::new(tokio::spawn(post_each(server, inbox, outbox))),
        }
    }
}

/// Requests run side by side. The handshake and all other messages keep their order.
async fn post_each(server: Handler, mut inbox: mpsc::Receiver<Bytes>, outbox: mpsc::Sender<Bytes>) -> io::Result<()> {
    let (mut session, mut running) = (None::<HeaderValue>, JoinSet::new());
    while let Some(body) = inbox.recv().await {
        while running.try_join_next().is_some() {}
        let Ok(message) = json::parse(&body) else { continue };
        let mut request =
            http::Request::post("/mcp").header("host", "127.0.0.1").body(body).map_err(io::Error::other)?;
        request.headers_mut().extend(session.clone().map(|id| (http::HeaderName::from_static(SESSION_ID), id)));
        let (answer, outbox) = (server.call(request), outbox.clone());
        if jsonrpc::kind(&message) != Kind::Request {
            answer.await?;
        } else if message["method"] == "initialize" {
            let answer = answer.await?;
            session = answer.headers().get(SESSION_ID).cloned();
            running.spawn(forward(answer, outbox));
        } else {
            running.spawn(async move { forward(answer.await?, outbox).await });
        }
    }
    Ok(())
}

async fn forward(response: Response, outbox: mpsc::Sender<Bytes>) -> io::Result<()> {
    let send = async |text: &Bytes| {
        let line = text.iter().map(|byte| if b"\r\n".contains(byte) { b' ' } else { *byte }).collect();
        outbox.send(line).await.map_err(io::Error::other)
    };
    let (head, mut body) = response.into_parts();
    if !has_media_type(&head.headers, EVENT_STREAM) {
        let whole = body.read(EXCHANGE_BYTES).await?;
        return if whole.is_empty() { Ok(()) } else { send(&whole).await };
    }
    let mut decoder = Decoder::new(EXCHANGE_BYTES);
    while let Some(chunk) = body.next().await {
        for event in decoder.push(&chunk?).map_err(io::Error::other)? {
            if let Some(data) = event.message_data() {
                send(data).await?;
            }
        }
    }
    Ok(())
}

/// One life of a stdio server. It ends with its input.
pub async fn stdio(
    server: Handler,
    pieces: fn(Bytes) -> Vec<Bytes>,
    input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let Connection { to_server, mut from_server, _posting } = Connection::open(server);
    let reading = async move {
        let (mut chunks, mut decoder) = (ReaderStream::new(input), LineDecoder::new(EXCHANGE_BYTES));
        while let Some(chunk) = chunks.next().await {
            decoder.push(&chunk?);
            while let Some(line) = decoder.next_line().map_err(io::Error::other)? {
                to_server.send(line).await.map_err(io::Error::other)?;
            }
        }
        Ok(())
    };
    let writing = async {
        while let Some(message) = from_server.recv().await {
            for (index, piece) in pieces([&message, b"\n".as_slice()].concat().into()).iter().enumerate() {
                if index > 0 {
                    // Without a pause the pieces would be joined again on their way.
                    tokio::time::sleep(std::time::Duration::from_millis(2)).await;
                }
                output.write_all(piece).await?;
            }
        }
        Ok(())
    };
    tokio::select! {
        ended = reading => ended,
        ended = writing => ended,
    }
}

/// A GET opens a stream, whose first event names where to POST. Any other POST gets 405.
pub fn http_sse(server: Handler, path: String) -> Handler {
    let streams: Arc<Mutex<HashMap<String, mpsc::Sender<Bytes>>>> = Arc::default();
    Handler::new(move |request: Request| {
        let (server, streams, path) = (server.clone(), streams.clone(), path.clone());
        async move {
            if request.method() == Method::GET {
                let (connection, mut streams) = (Connection::open(server), lock(&streams));
                let query = format!("stream={}&key=a%2Fb", streams.len());
                streams.insert(query.clone(), connection.to_server.clone());
                return Ok(event_stream(format!("{path}/messages?{query}"), connection));
            }
            let stream = lock(&streams).get(request.uri().query().unwrap_or_default()).cloned();
            let Some(stream) = stream else { return Ok(empty_response(StatusCode::METHOD_NOT_ALLOWED)) };
            let is_open = stream.send(request.into_body()).await.is_ok();
            Ok(empty_response(if is_open { StatusCode::ACCEPTED } else { StatusCode::NOT_FOUND }))
        }
    })
}

fn event_stream(endpoint: String, connection: Connection) -> Response {
    let opening = Event { name: Some("endpoint".into()), ..Event::message(endpoint) };
    let messages = stream::unfold(connection, async |mut connection| {
        Some((Event::message(connection.from_server.recv().await?), connection))
    });
    let events = stream::iter([opening]).chain(messages).map(|event| Ok(event.encode()));
    response(StatusCode::OK, EVENT_STREAM, Body::stream(events))
}
