//! The server of one case: a small catalog, under a layer that makes the case's mutations and notes each.

use std::{
    io,
    sync::{Arc, Mutex},
    time::Duration,
};

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, StatusCode, header::CONTENT_TYPE, response::Parts};
use mcpassay_protocol::{
    http::{Body, EVENT_STREAM, Handler, JSON, Request, Response, has_media_type, header},
    json, jsonrpc,
    sse::{Decoder, Event},
};
use rand::{SeedableRng, rngs::StdRng};
use regex::bytes::Regex;
use serde_json::{Value, json};

use super::{
    case::{Case, Mutation},
    changes::{Edit, Licence},
    lock,
};
use crate::{
    client::{Stage, Tool, in_pieces},
    faults::Layer,
    fuzz::damage::{Garbled, pick},
    limits::EXCHANGE_BYTES,
    report::words::clip,
    results::Evidence,
};

const EVIDENCE_CHARS: usize = 1500;

/// A mutation that was made.
#[derive(Clone, Debug)]
pub struct Made {
    pub licence: Licence,
    /// What was done to which answer.
    pub what: String,
    /// The same without the details that one bug is blind to.
    pub cause: String,
}

/// What the layer has done in one launch.
#[derive(Debug, Default)]
pub struct Record {
    waiting: Vec<Mutation>,
    pub made: Vec<Made>,
    /// The last answer that was changed.
    pub evidence: Option<Evidence>,
}

/// An answer on its way from a message to bytes. Each later form is made when a change first needs it.
struct Answer {
    head: Parts,
    message: Value,
    before: Vec<String>,
    text: Option<Vec<u8>>,
    body: Option<Vec<u8>>,
    is_cut: bool,
    is_in_pieces: bool,
}

/// What a mutation names the answer to this request by.
pub fn subject(request: &Value) -> Option<String> {
    let method = jsonrpc::method(request).filter(|_| request.get("id").is_some())?;
    let tool = request["params"]["name"].as_str().filter(|_| method == "tools/call");
    Some(tool.map_or_else(|| method.to_owned(), |tool| format!("{method}/{tool}")))
}

pub fn set_up(stage: &mut Stage, case: &Case, record: Arc<Mutex<Record>>) {
    offer_tools(stage);
    if case.mutations.iter().any(|mutation| matches!(mutation.change().edit, Edit::Pieces)) {
        stage.pieces = in_pieces;
    }
    lock(&record).waiting.clone_from(&case.mutations);
    stage.layer(Layer::new().around_http(move |server| {
        let record = record.clone();
        Handler::new(move |request| answer(server.clone(), request, record.clone()))
    }));
}

/// They give mutations something to work on, and are sound in every revision.
fn offer_tools(stage: &mut Stage) {
    let image = json!({"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACw="});
    let text = json!({"type": "text", "text": "done", "annotations": {"audience": ["user"], "priority": 0.5}});
    let first = stage.first_tool();
    *first = first.clone().answering(move |call| call.result(json!({"content": [text, image]})));

    let unit = json!({"type": "string", "enum": ["m", "ft"]});
    let height = json!({"type": "number", "minimum": 0});
    let output = json!({"type": "object", "properties": {"height": height, "unit": unit}, "required": ["height"]});
    let measure = Tool::new("measure").with("/inputSchema/properties/unit", unit);
    stage.tool(measure.structured(output, json!({"height": 2, "unit": "m"})));
}

async fn answer(server: Handler, request: Request, record: Arc<Mutex<Record>>) -> io::Result<Response> {
    let asked = json::parse(request.body()).unwrap_or_default();
    let response = server.call(request).await?;
    let Some(subject) = subject(&asked).filter(|_| response.status() == StatusCode::OK) else { return Ok(response) };
    let due: Vec<_> = lock(&record).waiting.extract_if(.., |mutation| mutation.subject == subject).collect();
    if due.is_empty() {
        return Ok(response);
    }
    let mut answer = Answer::read(response).await?;
    let made: Vec<_> = due.iter().filter_map(|mutation| answer.mutate(mutation, &asked)).collect();
    let mut record = lock(&record);
    if !made.is_empty() {
        record.evidence =
            Some(Evidence { request: clip(&asked.to_string(), EVIDENCE_CHARS), response: answer.shown() });
    }
    record.made.extend(made);
    Ok(answer.into_response())
}

impl Answer {
    async fn read(response: Response) -> io::Result<Self> {
        let (mut head, body) = response.into_parts();
        let mut text = body.read(EXCHANGE_BYTES).await?;
        if has_media_type(&head.headers, EVENT_STREAM) {
            let events = Decoder::new(EXCHANGE_BYTES).push(&text).map_err(io::Error::other)?;
            text = events.iter().rev().find_map(Event::message_data).cloned().unwrap_or_default();
        }
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(JSON));
        let message = json::parse(&text).map_err(io::Error::other)?;
        let (before, text, body, is_cut, is_in_pieces) = Default::default();
        Ok(Self { head, message, before, text, body, is_cut, is_in_pieces })
    }

    fn mutate(&mut self, mutation: &Mutation, request: &Value) -> Option<Made> {
        let change = mutation.change();
        let what = self.edit(&change.edit, request, &mut StdRng::seed_from_u64(mutation.seed.into()))?;
        let cause = match change.edit {
            Edit::Message(_) if change.licence == Licence::Fail => format!("{} {}", change.name, request["method"]),
            Edit::Garble => what.clone(),
            _ => change.name.to_owned(),
        };
        Some(Made { licence: change.licence, what: format!("{what} in the answer to {}", mutation.subject), cause })
    }

    fn edit(&mut self, edit: &Edit, request: &Value, rng: &mut StdRng) -> Option<String> {
        Some(match edit {
            Edit::Message(edit) => edit(&mut self.message, rng)?,
            Edit::Before(make) => {
                let (what, text) = make(request, rng)?;
                self.before.push(text);
                what
            }
            Edit::Text(what, edit) => {
                self.text = Some(edit(str::from_utf8(&self.text()).ok()?).into());
                (*what).into()
            }
            Edit::Garble => {
                let garbled = Garbled::of(str::from_utf8(&self.text()).ok()?.trim(), rng);
                self.text = Some(garbled.bytes());
                format!("the JSON {}", garbled.what)
            }
            Edit::Stream(what, replacements) => {
                let replace = |body: Vec<u8>, (pattern, with): &(&str, &str)| {
                    Regex::new(pattern).expect("a valid pattern").replace_all(&body, with.as_bytes()).into_owned()
                };
                self.body = Some(replacements.iter().fold(self.body(true), replace));
                (*what).into()
            }
            Edit::Status => {
                self.head.status = StatusCode::from_u16(pick(&[202, 302, 400, 404, 429, 500, 599], rng)).ok()?;
                format!("HTTP {}", self.head.status.as_u16())
            }
            Edit::MediaType => {
                let media_type = pick(&["", "text/html", ";;=,", "application/json; charset=x", EVENT_STREAM], rng);
                self.body = Some(self.body(false));
                self.head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
                format!("the Content-Type `{media_type}`")
            }
            Edit::Cut => {
                let body = self.body(false);
                (self.body, self.is_cut) = (Some(body[..body.len() / 2].to_vec()), true);
                "a connection lost half way".into()
            }
            Edit::Pieces => {
                self.is_in_pieces = true;
                "delivery in pieces".into()
            }
        })
    }

    fn text(&self) -> Vec<u8> {
        self.text.clone().unwrap_or_else(|| self.message.to_string().into())
    }

    /// Several messages need a stream, whether or not one is wanted.
    fn body(&mut self, wants_stream: bool) -> Vec<u8> {
        if self.body.is_some() || (!wants_stream && self.before.is_empty()) {
            return self.body.clone().unwrap_or_else(|| self.text());
        }
        self.head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(EVENT_STREAM));
        let texts = self.before.iter().map(|text| text.clone().into_bytes()).chain([self.text()]);
        texts.flat_map(|text| Event::message(text).encode()).collect()
    }

    fn shown(&mut self) -> String {
        let body = clip(&String::from_utf8_lossy(&self.body(false)), EVIDENCE_CHARS);
        let media_type = header(&self.head.headers, "content-type").unwrap_or_default();
        format!("{}\ncontent-type: {media_type}\n\n{}", self.head.status, body.trim_end_matches('\n'))
    }

    fn into_response(mut self) -> Response {
        let body = Bytes::from(self.body(false));
        if !self.is_cut && !self.is_in_pieces {
            return Response::from_parts(self.head, Body::Full(body));
        }
        let loss = self.is_cut.then(|| Err(io::ErrorKind::ConnectionAborted.into()));
        // Without a pause the pieces would be joined again on their way.
        let paced = stream::iter(in_pieces(body).into_iter().map(Ok).chain(loss)).then(async |piece| {
            tokio::time::sleep(Duration::from_millis(2)).await;
            piece
        });
        Response::from_parts(self.head, Body::stream(paced))
    }
}
