//! Sessions that end, and streams that break.

use std::{
    sync::{
        Arc, Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use bytes::Bytes;
use http::{HeaderValue, Method, StatusCode};
use mcpassay_protocol::{
    Revision::V2025_06_18,
    headers::{LAST_EVENT_ID, SESSION_ID},
    http::{Body, EVENT_STREAM, header, response},
    jsonrpc,
    sse::Event,
};

use super::{era::sent_initialized, http::STREAMED};
use crate::{
    client::{Ending, Official, Scenario, Sent, Stage, Tool, Visit, lock},
    faults::{Layer, Reply},
    results::Transport,
    transcript::Exchange,
    verdict::{Outcome, blocked, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    Scenario::new(
        "resumption",
        interrupt_stream,
        &[("client-http/resumes", resumed), ("client-http/retry-respected", waited)],
    )
    .alone()
    .with_tool()
    .given(&STREAMED),
    Scenario::new(
        "session-lost",
        lose_session,
        &[("client-http/session-lost", started_over), ("client-era/initialized", sent_initialized)],
    )
    .alone()
    .with_tool(),
    Scenario::new(
        "broken-stream",
        break_stream,
        &[("client-http/broken-stream", reissued), ("client-http/no-resumption", did_not_resume)],
    )
    .alone()
    .with_tool()
    .brief(),
    Scenario::new(
        "unanswered",
        |stage| stage.tool(Tool::new("unanswered").answering(|_| Reply::Silence)),
        &[("client-cancellation/on-timeout", cancelled_on_timeout)],
    )
    .alone()
    .official(Official::Unable)
    .needs(|visit| match visit.revision.is_modern() && visit.transport == Transport::Http {
        true => skip("giving up closes the stream, which cancels the request"),
        false => visit.calls_tools(),
    })
    .brief(),
    Scenario::new("session", use_every_character, &[("client-http/session-deleted", deleted)]),
    Scenario::new(
        "sessionless",
        |stage| stage.layer(Layer::new().gateway(|gateway| gateway.sessions(false))),
        &[("client-http/sessionless", worked_without_session)],
    )
    .served(V2025_06_18),
];

/// Longer than the second that clients tend to wait by themselves.
const RETRY: Duration = Duration::from_millis(1200);
const EVENT_ID: &str = "call-7/2";

fn event_stream(events: &[Event]) -> Reply {
    let bytes: Vec<u8> = events.iter().flat_map(Event::encode).collect();
    Reply::Http(response(StatusCode::OK, EVENT_STREAM, Body::stream(futures_util::stream::iter([Ok(bytes.into())]))))
}

fn interrupt_stream(stage: &mut Stage) {
    let owed = Arc::new(Mutex::new(None));
    let remembered = owed.clone();
    stage.tool(Tool::new("resumed").answering(move |call| {
        *lock(&remembered) = Some(jsonrpc::result(call.id(), Tool::done()));
        let marker = |id: &str| Event { id: Some(id.into()), data: Some(Bytes::new()), ..Event::default() };
        event_stream(&[marker("call-7/1"), Event { retry: RETRY.as_millis().try_into().ok(), ..marker(EVENT_ID) }])
    }));
    stage.layer(Layer::new().instead(move |call| {
        call.header(LAST_EVENT_ID).filter(|_| call.verb() == Method::GET)?;
        let answer = lock(&owed).take()?.to_string();
        Some(event_stream(&[Event { id: Some("call-7/3".into()), ..Event::message(answer) }]))
    }));
}

fn resumption(visit: &Visit) -> Option<&Sent> {
    visit.sent.iter().find(|sent| {
        sent.exchange.verb() == Some(&Method::GET) && sent.exchange.request_header(LAST_EVENT_ID).is_some()
    })
}

fn resumed(visit: &Visit) -> Outcome {
    let call = visit.call("resumed")?;
    let timed_out = |(call, notice): (&Sent, &Sent)| notice.at - call.at < RETRY.mul_f64(1.2);
    match resumption(visit) {
        None if visit.calls("resumed").zip(visit.requests("notifications/cancelled")).any(timed_out) => {
            blocked("the client cancelled the call before it was due to reconnect; give it a longer timeout")
        }
        None => fail(
            call,
            format!("the client did not resume a stream that was closed after an event id, and {}", visit.ending),
        ),
        Some(get) if get.exchange.request_header(LAST_EVENT_ID) != Some(EVENT_ID) => {
            fail(&get.exchange, format!("Last-Event-ID is not that of the last event, {EVENT_ID}"))
        }
        Some(get) => visit.accepted(&get.exchange, "the answer came on the resumed stream"),
    }
}

/// The time runs from before the stream was sent, so load can only lengthen it.
fn waited(visit: &Visit) -> Outcome {
    let Some((call, get)) = visit.calls("resumed").next().zip(resumption(visit)) else {
        return skip("the client did not resume");
    };
    match get.at - call.at >= RETRY.mul_f64(0.9) {
        true => Ok(()),
        false => fail(
            &get.exchange,
            format!("the client reconnected sooner than the {} ms that `retry` asks for", RETRY.as_millis()),
        ),
    }
}

/// The first call ends its session, and is answered with 404, as is all that names the session afterwards.
fn lose_session(stage: &mut Stage) {
    stage.tool(Tool::new("after_the_loss"));
    let lost = OnceLock::new();
    stage.layer(Layer::new().instead(move |call| {
        let session = call.header(SESSION_ID)?;
        if call.method() == "tools/call" {
            lost.get_or_init(|| session.to_owned());
        }
        (lost.get()? == session).then_some(Reply::Status(404))
    }));
}

fn started_over(visit: &Visit) -> Outcome {
    let is_loss = |exchange: &&Arc<Exchange>| exchange.method() == Some("tools/call") && exchange.status() == Some(404);
    let Some(loss) = visit.answered.iter().find(is_loss) else { return skip("the client called no tool in a session") };
    let mut later = visit.sent.iter().map(|sent| &sent.exchange).skip_while(|sent| sent.method() != Some("tools/call"));
    match later.find(|sent| sent.method() == Some("initialize")) {
        Some(renewal) if renewal.request_header(SESSION_ID).is_some() => {
            fail(renewal, "the new initialize carries the id of the lost session")
        }
        Some(_) => left_lost_session(visit, loss),
        None if visit.ending == Ending::Unwatched && visit.requests("tools/call").count() < 2 => {
            skip("no tool was called after the 404")
        }
        None => fail(loss, format!("after HTTP 404 the client sent no new initialize, and {}", visit.ending)),
    }
}

/// Calls that were under way may still name the lost session, but a second `notifications/initialized` may not.
fn left_lost_session(visit: &Visit, loss: &Exchange) -> Outcome {
    let is_stale = |notice: &&Sent| notice.exchange.request_header(SESSION_ID) == loss.request_header(SESSION_ID);
    match visit.requests("notifications/initialized").filter(is_stale).nth(1) {
        Some(notice) => fail(&notice.exchange, "the client initialized again, but kept the id of the lost session"),
        None => Ok(()),
    }
}

fn break_stream(stage: &mut Stage) {
    let has_broken = AtomicBool::new(false);
    stage.tool(Tool::new("cut_off").answering(move |call| match has_broken.swap(true, Ordering::Relaxed) {
        false => event_stream(&[Event { id: Some(EVENT_ID.into()), retry: Some(10), ..Event::default() }]),
        true => call.result(Tool::done()),
    }));
}

fn reissued(visit: &Visit) -> Outcome {
    let (broken, mut calls) = (visit.call("cut_off")?, visit.calls("cut_off"));
    match calls.next().zip(calls.next()) {
        Some((first, again)) if first.message()["id"] == again.message()["id"] => {
            fail(broken, "the request was sent again under the same id")
        }
        Some(_) => Ok(()),
        None => skip("the client did not send the request again"),
    }
}

fn did_not_resume(visit: &Visit) -> Outcome {
    visit.call("cut_off")?;
    resumption(visit).map_or(Ok(()), |get| fail(&get.exchange, "the client tried to resume a modern stream"))
}

fn cancelled_on_timeout(visit: &Visit) -> Outcome {
    let call = visit.call("unanswered")?;
    let names_call = |notice: &Sent| {
        visit.calls("unanswered").any(|call| jsonrpc::same_id(&call.message()["id"], &notice.params()["requestId"]))
    };
    match visit.ending {
        _ if visit.requests("notifications/cancelled").any(names_call) => Ok(()),
        Ending::Clean | Ending::Failed(_) => fail(call, "the client gave up on a call without cancelling it"),
        _ => {
            skip("the client's timeout is longer than it was watched; a longer --timeout would show what it does then")
        }
    }
}

/// Any visible ASCII may stand in a session id. The rules see whether it comes back whole.
fn use_every_character(stage: &mut Stage) {
    const TAIL: &str = ".Aa!#$%&*+/:;=?@[]^_{|}~";
    let lengthen = Layer::new().head(|_, head, _| {
        let longer = header(&head.headers, SESSION_ID).and_then(|id| HeaderValue::try_from(format!("{id}{TAIL}")).ok());
        if let Some(id) = longer {
            head.headers.insert(SESSION_ID, id);
        }
    });
    stage.layer(lengthen.request(|call| {
        if let Some(id) = call.header(SESSION_ID).and_then(|id| id.strip_suffix(TAIL)).map(str::to_owned) {
            call.set_header(SESSION_ID, &id);
        }
    }));
}

fn deleted(visit: &Visit) -> Outcome {
    let initialize = visit.exchange("initialize")?;
    match visit.sent.iter().any(|sent| sent.exchange.verb() == Some(&Method::DELETE)) {
        true => Ok(()),
        false if visit.ending == Ending::Clean => {
            fail(initialize, "the client exited without ending its session with DELETE")
        }
        false => skip("the client did not finish"),
    }
}

/// Without a first request, the client may just not speak this revision.
fn worked_without_session(visit: &Visit) -> Outcome {
    visit.accepted(visit.exchange("tools/list")?, "an initialize result without a session id")
}
