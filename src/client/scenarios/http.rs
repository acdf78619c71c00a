//! Every way in which the transports let a server frame an answer.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use mcpassay_protocol::{
    Revision,
    http::{Body, EVENT_STREAM, Handler, JSON, Response, has_media_type},
    json, jsonrpc,
    sse::{Decoder, Event},
};

use crate::{
    client::{Official, Scenario, Stage, Visit},
    faults::{Layer, Reply},
    limits::EXCHANGE_BYTES,
    results::Transport,
    transcript::Exchange,
    verdict::{Outcome, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    JSON_BODIES,
    Scenario::new(
        "json-charset",
        name_the_charset,
        &[("client-http/reads-json", |visit| {
            visit.accepted(visit.listing_or_opening()?, "an answer in `application/json; charset=utf-8`")
        })],
    ),
    STREAMED,
    Scenario::new(
        "sse-framing",
        |stage| reframe(stage, Some("tools/call"), loose_event),
        &[("client-http/sse-framing", |visit| {
            visit.accepted(
                visit.exchange("tools/call")?,
                "a stream with comments, CRLF, data on several lines and no event name",
            )
        })],
    )
    .given(&STREAMED),
    Scenario::new(
        "sse-rare-framing",
        frame_rarely,
        &[("client-http/sse-rare-framing", |visit| {
            visit.accepted(
                visit.exchange("tools/list")?,
                "a stream with a byte order mark, lines that end in a lone CR, and U+2028 within a line",
            )
        })],
    )
    .given(&STREAMED)
    .alone(),
    Scenario::new(
        "priming-event",
        prime,
        &[("client-http/priming-event", |visit| {
            visit.accepted(visit.exchange("initialize")?, "a stream that opens with an id and empty data")
        })],
    )
    .given(&STREAMED),
    Scenario::new("no-get", refuse_get_and_delete, &[("client-http/405-tolerated", tolerated_405)]),
    Scenario::new("http-sse", |stage| stage.transport = Transport::Sse, &[("client-sse/endpoint", posted_to_endpoint)])
        .alone()
        .official(Official::Unable)
        .brief(),
    Scenario::new(
        "stdio-log",
        log_to_stderr,
        &[("client-stdio/stderr-tolerated", |visit| {
            visit.accepted(visit.listing_or_opening()?, "a line on the server's stderr")
        })],
    ),
    Scenario::new(
        "stdio-pieces",
        cut_lines,
        &[("client-stdio/any-chunking", |visit| {
            visit.accepted(visit.listing_or_opening()?, "lines that arrived in pieces")
        })],
    ),
];

/// A plain server answers with JSON. If the client fails there, and works where all is streamed, that is the cause.
pub const JSON_BODIES: Scenario = Scenario::new(
    "json-bodies",
    |_| {},
    &[("client-http/reads-json", |visit| {
        let answer =
            visit.answered.iter().find(|exchange| exchange.result().is_some() && exchange.has_media_type(JSON));
        answer.map_or_else(
            || skip("no answer was JSON"),
            |answer| visit.accepted(answer, "an answer in application/json"),
        )
    })],
)
.given(&Scenario::new("all-streamed", |stage| reframe(stage, None, plain_event), &[("", read_streams)]));

pub const STREAMED: Scenario = Scenario::new(
    "streamed",
    |stage| reframe(stage, Some("tools/call"), plain_event),
    &[("client-http/reads-sse", read_streams)],
);

fn name_the_charset(stage: &mut Stage) {
    stage.layer(Layer::new().head(|call, head, _| {
        if call.method() != "tools/call" && has_media_type(&head.headers, JSON) {
            head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"));
        }
    }));
}

fn read_streams(visit: &Visit) -> Outcome {
    let last = visit.exchange("tools/call").or_else(|_| visit.exchange("tools/list"))?;
    visit.accepted(last, "an answer in text/event-stream")
}

/// Turns the answers to `method`, or to all, into streams. `frame` gets each event and its number.
fn reframe(stage: &mut Stage, method: Option<&'static str>, frame: fn(&Event, usize) -> Vec<Bytes>) {
    stage.layer(Layer::new().around_http(move |server| {
        Handler::new(move |request| {
            let message = json::parse(request.body()).unwrap_or_default();
            let is_chosen =
                message.get("id").is_some() && method.is_none_or(|method| jsonrpc::method(&message) == Some(method));
            let answer = server.call(request);
            async move {
                match answer.await? {
                    response if is_chosen && response.status() == StatusCode::OK => as_stream(response, frame).await,
                    response => Ok(response),
                }
            }
        })
    }));
}

async fn as_stream(response: Response, frame: fn(&Event, usize) -> Vec<Bytes>) -> std::io::Result<Response> {
    let (mut head, mut body) = response.into_parts();
    if !has_media_type(&head.headers, EVENT_STREAM) {
        body = Body::Full(Event::message(body.read(EXCHANGE_BYTES).await?).encode());
        // The other streams name no charset, and are UTF-8 all the same.
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream; charset=utf-8"));
    }
    let mut decoder = Decoder::new(EXCHANGE_BYTES);
    let events = body.flat_map(move |chunk| stream::iter(decoder.push(&chunk.unwrap_or_default()).unwrap_or_default()));
    let chunks = events.enumerate().flat_map(move |(number, event)| stream::iter(frame(&event, number)));
    // Each chunk goes out by itself only if the next is not ready at once.
    let paced = chunks.then(async |chunk| {
        tokio::time::sleep(std::time::Duration::from_millis(1)).await;
        Ok(chunk)
    });
    Ok(Response::from_parts(head, Body::stream(paced)))
}

fn plain_event(event: &Event, _: usize) -> Vec<Bytes> {
    vec![event.encode()]
}

fn data_lines(event: &Event, end: &str) -> String {
    let data = String::from_utf8_lossy(event.data.as_deref().unwrap_or_default()).replacen('{', "{\n", 1);
    data.lines().map(|line| format!("data:{line}{end}")).collect()
}

fn loose_event(event: &Event, _: usize) -> Vec<Bytes> {
    in_pieces(format!(": keep-alive\r\n\r\n:\r\nunknown: field\r\n{}\r\n", data_lines(event, "\r\n")).into())
}

fn frame_rarely(stage: &mut Stage) {
    stage.first_tool().definition["title"] = "One\u{2028}line".into();
    reframe(stage, Some("tools/list"), rare_event);
}

/// A parser may hold a last CR back to see whether LF follows, so a comment comes after it.
fn rare_event(event: &Event, number: usize) -> Vec<Bytes> {
    let mark = if number == 0 { "\u{feff}" } else { "" };
    vec![format!("{mark}{}event:message\r\r: end\n\n", data_lines(event, "\r")).into()]
}

fn log_to_stderr(stage: &mut Stage) {
    stage.first_tool().definition["annotations"]["title"] = "Its server logs to stderr".into();
    // One word, as some programs join and split the command.
    stage.log = Some("ERROR:only-a-test");
}

fn cut_lines(stage: &mut Stage) {
    stage.first_tool().definition["description"] = "Grüße aus 世界".into();
    stage.pieces = in_pieces;
}

/// Cuts inside a character if there is one of several bytes, and before the last byte.
pub fn in_pieces(whole: Bytes) -> Vec<Bytes> {
    let last = whole.len().saturating_sub(1);
    let cut = whole.iter().position(|byte| !byte.is_ascii()).map_or(last / 2, |start| start + 1).min(last);
    vec![whole.slice(..cut), whole.slice(cut..last), whole.slice(last..)]
}

/// A client of an older revision has not been told to expect such an event.
fn prime(stage: &mut Stage) {
    reframe(stage, Some("initialize"), |event, _| {
        let answer = json::parse(event.data.as_deref().unwrap_or_default()).unwrap_or_default();
        let priming = Event { id: Some("opening-0".into()), data: Some(Bytes::new()), ..Event::default() };
        match answer["result"]["protocolVersion"] == Revision::V2025_11_25.as_str() {
            true => vec![priming.encode(), Event { id: Some("opening-1".into()), ..event.clone() }.encode()],
            false => vec![event.encode()],
        }
    });
}

fn refuse_get_and_delete(stage: &mut Stage) {
    stage.layer(Layer::new().instead(|call| (call.verb() != Method::POST).then_some(Reply::Status(405))));
}

fn tolerated_405(visit: &Visit) -> Outcome {
    match visit.answered.iter().find(|exchange| exchange.status() == Some(405)) {
        Some(refused) => visit.accepted(refused, &format!("HTTP 405 in answer to {}", refused.subject())),
        None => skip("the client sent neither GET nor DELETE"),
    }
}

fn posted_to_endpoint(visit: &Visit) -> Outcome {
    let exchanges = || visit.sent.iter().map(|sent| &sent.exchange).chain(&visit.fetches);
    let is_astray = |exchange: &Exchange| {
        let posts_elsewhere =
            exchange.request_head.as_ref().is_some_and(|head| head.verb == Method::POST && head.target != "/mcp");
        posts_elsewhere && exchange.transport != Transport::Sse && exchange.method().is_some()
    };
    match exchanges().find(|exchange| is_astray(exchange)) {
        Some(astray) => fail(astray, "the client posted to another URI than the endpoint event names"),
        None if exchanges().any(|exchange| exchange.transport == Transport::Sse) => Ok(()),
        None => skip("the client does not fall back to HTTP+SSE"),
    }
}
