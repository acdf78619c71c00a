//! A layer around an HTTP peer.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, Method, header};
use mcpassay_protocol::{
    http::{Body, EVENT_STREAM, Handler, Request, Response, empty_response, has_media_type, json_response},
    json,
    sse::{Decoder, Event},
};
use serde_json::Value;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

use super::{
    Call, Layer, Reply,
    call::status,
    layer::{Pending, replace},
};
use crate::limits::EXCHANGE_BYTES;

struct Wrapped {
    layer: Layer,
    inner: Handler,
    pending: Pending,
    has_crashed: AtomicBool,
}

impl Layer {
    pub fn wrap_http(&self, inner: Handler) -> Handler {
        let edited = if self.edits_traffic() {
            let wrapped = Arc::new(Wrapped {
                layer: self.clone(),
                inner,
                pending: Pending::default(),
                has_crashed: false.into(),
            });
            Handler::new(move |request| wrapped.clone().answer(request))
        } else {
            inner
        };
        self.around_http.iter().fold(edited, |handler, wrap| wrap(handler))
    }

    pub fn edits_sockets(&self) -> bool {
        !self.socket.is_empty()
    }

    /// Relays each connection of `front` to the address `back`, through the socket hooks.
    pub async fn relay(self, front: TcpListener, back: String) {
        let mut connections = JoinSet::new();
        while let Ok((client, _)) = front.accept().await {
            while connections.try_join_next().is_some() {}
            connections.spawn(self.clone().relay_one(client, back.clone()));
        }
    }

    async fn relay_one(self, mut client: TcpStream, back: String) -> io::Result<()> {
        let mut server = TcpStream::connect(back).await?;
        client.set_nodelay(true).and(server.set_nodelay(true))?;
        let ((mut from_client, mut to_client), (mut from_server, mut to_server)) = (client.split(), server.split());
        let inbound = async {
            let mut chunk = vec![0; 1 << 16];
            while let length @ 1.. = from_client.read(&mut chunk).await? {
                let edited = self.edit_read(Bytes::copy_from_slice(&chunk[..length]));
                to_server.write_all(&edited).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = inbound => ended,
            ended = tokio::io::copy(&mut from_server, &mut to_client) => ended.map(drop),
        }
    }
}

impl Wrapped {
    async fn answer(self: Arc<Self>, request: Request) -> io::Result<Response> {
        let mut call = Call::new(request);
        let reply =
            if self.has_crashed.load(Ordering::Relaxed) { Some(Reply::Crash) } else { self.layer.admit(&mut call) };
        let call = Arc::new(call);
        self.pending.push(call.clone());
        let response = match reply {
            None => {
                let mut request = Request::from_parts(call.head.clone(), call.edited_body());
                request.headers_mut().remove(header::CONTENT_LENGTH);
                self.inner.call(request).await?
            }
            Some(Reply::Message(code, message)) => json_response(status(code), &message),
            Some(Reply::Status(code)) => empty_response(status(code)),
            Some(Reply::Http(response)) => return Ok(response),
            Some(Reply::Silence) => std::future::pending().await,
            Some(Reply::Crash) => {
                self.has_crashed.store(true, Ordering::Relaxed);
                return Err(io::ErrorKind::ConnectionAborted.into());
            }
        };
        let (mut head, body) = response.into_parts();
        head.headers.remove(header::CONTENT_LENGTH);
        if has_media_type(&head.headers, EVENT_STREAM) {
            self.layer.head.iter().for_each(|edit| edit(&call, &mut head, &Value::Null));
            return Ok(Response::from_parts(head, self.edit_stream(call, body)));
        }
        let body = body.read(EXCHANGE_BYTES).await?;
        let message = json::parse(&body).ok();
        let messages = message.clone().map(|message| replace(&self.layer.messages, &call, message));
        let chunks = match messages.as_deref() {
            None => replace(&self.layer.bytes, &call, body),
            Some([]) => Vec::new(),
            Some([message]) => replace(&self.layer.bytes, &call, message.to_string().into()),
            Some(several) => {
                head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
                several.iter().flat_map(|message| self.encode(&call, Event::message(message.to_string()))).collect()
            }
        };
        self.layer.head.iter().for_each(|edit| edit(&call, &mut head, message.as_ref().unwrap_or(&Value::Null)));
        let body = match <[Bytes; 1]>::try_from(chunks) {
            Ok([whole]) => Body::Full(whole),
            Err(chunks) => Body::stream(stream::iter(chunks).map(Ok)),
        };
        Ok(Response::from_parts(head, body))
    }

    fn edit_stream(self: Arc<Self>, call: Arc<Call>, body: Body) -> Body {
        let mut decoder = Decoder::new(EXCHANGE_BYTES);
        Body::stream(body.flat_map(move |chunk| {
            let events = chunk.and_then(|chunk| decoder.push(&chunk).map_err(io::Error::other));
            stream::iter(match events {
                Ok(events) => events.into_iter().flat_map(|event| self.edit_event(&call, event)).map(Ok).collect(),
                Err(error) => vec![Err(error)],
            })
        }))
    }

    fn edit_event(&self, call: &Arc<Call>, event: Event) -> Vec<Bytes> {
        let Some(message) = event.message_data().and_then(|data| json::parse(data).ok()) else {
            return self.encode(call, event);
        };
        // A response on a GET stream answers a POST: on HTTP+SSE, or after resumption.
        let is_detached = call.verb() == Method::GET && message.get("method").is_none();
        let call = is_detached.then(|| self.pending.cause_of(&message)).flatten().unwrap_or_else(|| call.clone());
        let messages = replace(&self.layer.messages, &call, message);
        let last = messages.len().saturating_sub(1);
        let events = messages.iter().enumerate().map(|(index, message)| Event {
            id: event.id.clone().filter(|_| index == last),
            data: Some(message.to_string().into()),
            ..event.clone()
        });
        events.flat_map(|event| self.encode(&call, event)).collect()
    }

    fn encode(&self, call: &Call, event: Event) -> Vec<Bytes> {
        let events = replace(&self.layer.events, call, event);
        events.iter().flat_map(|event| replace(&self.layer.bytes, call, event.encode())).collect()
    }
}
