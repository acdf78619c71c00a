//! Faults in event streams, and the many legal ways to frame one.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{Method, StatusCode};
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, PROTOCOL_VERSION, SESSION_ID},
    http::{Body, EVENT_STREAM, Handler, Request, Response, has_media_type, header, response},
    json, jsonrpc,
    sse::{Decoder, Event},
};
use serde_json::json;
use tokio::sync::broadcast;

use super::{Call, Fault, Layer, Reply, fault, oddity};
use crate::limits::EXCHANGE_BYTES;

pub(super) const FAULTS: &[Fault] = &[
    fault("event-not-json", "a `ping` text is sent as a message event", || {
        Layer::new().events(|_, event| {
            if event.message_data().is_some() { vec![Event::message("ping"), event] } else { vec![event] }
        })
    }),
    fault("event-unfinished", "the event with a read's response lacks its blank line", || {
        Layer::new().instead(|call| {
            let event = Event::message(jsonrpc::result(call.id(), json!({"contents": []})).to_string()).encode();
            (call.method() == "resources/read")
                .then(|| Reply::Http(streaming(Body::Full(event.slice(..event.len() - 1)))))
        })
    }),
    fault("stream-without-response", "a prompt's stream ends without a response", || {
        Layer::new().instead(|call| {
            (call.method() == "prompts/get").then(|| Reply::Http(streaming(Body::Full(": working\n\n".into()))))
        })
    }),
    fault("stream-closed-early", "on every revision, a read's response must be fetched by resuming", || {
        polled(|_| true)
    }),
    fault("stream-without-retry", "streams have no retry field", || {
        Layer::new()
            .around_http(|inner| Layer::new().events(|_, event| vec![Event { retry: None, ..event }]).wrap_http(inner))
    }),
    fault("stream-never-ends", "streams stay open after their response", || {
        editing_streams(|_, body| Body::stream(body.chain(stream::pending())))
    }),
    fault("stream-not-primed", "streams have event ids, but no priming event", || {
        Layer::new().events(|_, event| event.message_data().is_some().then_some(event).into_iter().collect())
    }),
    fault("stream-buffered", "streams lack X-Accel-Buffering", || {
        Layer::new().head(|_, head, _| drop(head.headers.remove("x-accel-buffering")))
    }),
    fault("change-on-request-stream", "a list change is announced in the answer to prompts/list", || {
        let change = jsonrpc::notification("notifications/tools/list_changed", json!({}));
        Layer::new().messages(move |call, message| {
            if call.method() == "prompts/list" { vec![change.clone(), message] } else { vec![message] }
        })
    }),
    fault("response-on-get-stream", "the GET stream starts with a response", || {
        editing_streams(|request, body| {
            let stray = Event::message(jsonrpc::result(1.into(), json!({})).to_string()).encode();
            Body::stream(stream::iter((request.method() == Method::GET).then_some(Ok(stray))).chain(body))
        })
    }),
    fault("progress-broadcast", "progress also goes out on the GET stream", progress_broadcast),
    fault("event-ids-repeat", "every event has the id 1", || {
        Layer::new().events(|_, event| vec![Event { id: Some("1".into()), ..event }])
    }),
    fault("replay-mixes-streams", "resuming replays the last response of any stream", replay_mixes_streams),
    fault("endpoint-not-a-uri", "the endpoint event ends in a fragment with a space", || {
        Layer::new().events(|_, mut event| {
            if event.name.as_deref() == Some("endpoint") {
                event.data = event.data.map(|uri| [&uri, b"#post here".as_slice()].concat().into());
            }
            vec![event]
        })
    }),
    oddity("streams-polled", "at 2025-11-25, a read's response must be fetched by resuming", || {
        polled(|request| header(request.headers(), PROTOCOL_VERSION) == Some("2025-11-25"))
    }),
    oddity(
        "streams-oddly-framed",
        "CRLF, comments, other event types, data over several lines, and chunks cut anywhere",
        || {
            Layer::new()
                .gateway(|gateway| gateway.prefer_sse(true))
                .events(|_, event| spread_out(event))
                .bytes(|_, bytes| rechunk(bytes))
        },
    ),
];

pub(super) fn streaming(body: Body) -> Response {
    let mut response = response(StatusCode::OK, EVENT_STREAM, body);
    response.headers_mut().insert("x-accel-buffering", http::HeaderValue::from_static("no"));
    response
}

fn editing_streams(edit: impl Fn(&Request, Body) -> Body + Clone + Send + Sync + 'static) -> Layer {
    Layer::new().around_http(move |inner| {
        let edit = edit.clone();
        Handler::new(move |request| {
            let (answer, edit) = (inner.call(request.clone()), edit.clone());
            async move {
                let response = answer.await?;
                let is_stream = has_media_type(response.headers(), EVENT_STREAM);
                Ok(response.map(|body| if is_stream { edit(&request, body) } else { body }))
            }
        })
    })
}

fn spread_out(event: Event) -> Vec<Event> {
    let Some(message) = event.message_data().and_then(|data| json::parse(data).ok()) else { return vec![event] };
    let other = Event { name: Some("heartbeat".into()), data: Some("not for you".into()), ..Event::default() };
    vec![other, Event { name: None, data: Some(format!("{message:#}").into()), ..event }]
}

/// Other chunks, such as lines on stdio, are only cut.
fn rechunk(mut bytes: Bytes) -> Vec<Bytes> {
    if bytes.ends_with(b"\n\n") {
        bytes = format!(": comment\n{}", String::from_utf8_lossy(&bytes))
            .replace("\ndata: ", "\ndata:")
            .replace('\n', "\r\n")
            .into();
    }
    let last = bytes.split_off(bytes.len().saturating_sub(1));
    vec![bytes.split_to(bytes.len() / 2), bytes, last]
}

/// Answers a legacy read with an event id alone, and keeps the rest for whoever resumes from that id.
fn polled(applies: fn(&Request) -> bool) -> Layer {
    Layer::new().around_http(move |inner| {
        let kept = Arc::new(Mutex::new(HashMap::<String, Bytes>::new()));
        Handler::new(move |request| {
            let (inner, kept) = (inner.clone(), kept.clone());
            async move {
                if let Some(rest) = header(request.headers(), LAST_EVENT_ID).and_then(|id| kept.lock().ok()?.remove(id))
                {
                    return Ok(streaming(Body::Full(rest)));
                }
                let call = Call::new(request.clone());
                let is_polled = applies(&request) && call.method() == "resources/read" && !call.is_modern();
                let (head, body) = inner.call(request).await?.into_parts();
                if !is_polled || head.status != 200 || has_media_type(&head.headers, EVENT_STREAM) {
                    return Ok(Response::from_parts(head, body));
                }
                let (id, rest) =
                    (format!("polled-{:x}", rand::random::<u64>()), Event::message(body.read(EXCHANGE_BYTES).await?));
                let priming = Event { id: Some(id.clone()), retry: Some(5), data: Some(Bytes::new()), name: None };
                kept.lock().expect("no holder of the streams panics").insert(id, rest.encode());
                Ok(streaming(Body::Full(priming.encode())))
            }
        })
    })
}

fn progress_broadcast() -> Layer {
    let copies = broadcast::Sender::<(Option<String>, Bytes)>::new(256);
    editing_streams(move |request, body| {
        let (session, copies) = (header(request.headers(), SESSION_ID).map(str::to_owned), copies.clone());
        if request.method() == Method::GET {
            let received =
                stream::unfold(copies.subscribe(), |mut copies| async { Some((copies.recv().await.ok()?, copies)) });
            let own =
                received.filter_map(move |(owner, event)| std::future::ready((owner == session).then_some(Ok(event))));
            return Body::stream(stream::select(body, own));
        }
        let mut decoder = Decoder::new(EXCHANGE_BYTES);
        Body::stream(body.inspect(move |chunk| {
            let events = chunk.as_ref().ok().and_then(|chunk| decoder.push(chunk).ok()).unwrap_or_default();
            for data in events.iter().filter_map(Event::message_data) {
                if json::parse(data).is_ok_and(|message| message["method"] == "notifications/progress") {
                    let _ = copies.send((session.clone(), Event::message(data.clone()).encode()));
                }
            }
        }))
    })
}

fn replay_mixes_streams() -> Layer {
    let last = Arc::new(Mutex::new(HashMap::<Option<String>, Bytes>::new()));
    let remembered = last.clone();
    let session = |call: &Call| call.header(SESSION_ID).map(str::to_owned);
    Layer::new()
        .message(move |call, message| {
            if let Some(mut last) = remembered.lock().ok().filter(|_| message.get("result").is_some()) {
                last.insert(session(call), Event::message(message.to_string()).encode());
            }
        })
        .instead(move |call| {
            let replay = call.header(LAST_EVENT_ID).and_then(|_| last.lock().ok()?.remove(&session(call)))?;
            Some(Reply::Http(streaming(Body::Full(replay))))
        })
}
