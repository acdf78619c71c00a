//! What JSON and JSON-RPC let a server send.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use futures_util::future::join_all;
use mcpassay_protocol::{
    json,
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde_json::{Value, json};

use super::{OVERLAP, http::STREAMED, mrtr};
use crate::{
    client::{Scenario, Stage, Tool, Visit, Voice},
    faults::{Layer, Reply},
    probe::set_at,
    transcript::{Exchange, brief, history::is_retry},
    verdict::{Outcome, combine, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    PING,
    Scenario::new(
        "odd-json",
        write_odd_json,
        &[("client-jsonrpc/any-json", |visit| {
            visit.accepted(
                visit.listing_or_opening()?,
                "JSON with white space, escapes and its members in another order",
            )
        })],
    ),
    Scenario::new(
        "unknown-members",
        add_unknown_members,
        &[("client-jsonrpc/unknown-members", |visit| {
            visit.accepted(visit.listing_or_opening()?, "results with members that it does not know")
        })],
    ),
    Scenario::new(
        "unknown-meta",
        add_unknown_meta,
        &[("client-jsonrpc/unknown-meta", |visit| {
            visit.accepted(visit.listing_or_opening()?, "results with `_meta` keys that it does not know")
        })],
    ),
    Scenario::new(
        "large-result",
        enlarge_result,
        &[("client-jsonrpc/large-message", |visit| {
            visit.accepted(visit.exchange("tools/call")?, "a result of 256 KiB")
        })],
    ),
    Scenario::new("odd-ids", |stage| stage.aside(ask_with_odd_ids), &[("client-jsonrpc/any-id", answered_odd_ids)])
        .given(&PING),
    Scenario::new(
        "unknown-method",
        |stage| stage.aside(ask_the_unknown),
        &[("client-jsonrpc/method-not-found", refused_the_unknown)],
    )
    .given(&PING),
    Scenario::new("batch", |stage| stage.aside(ask_in_a_batch), &[("client-jsonrpc/batch-received", answered_batch)])
        .given(&PING),
    Scenario::new(
        "notifications",
        send_notifications,
        &[
            ("client-jsonrpc/notifications", |visit| {
                visit.accepted(visit.exchange("tools/call")?, "notifications before a result")
            }),
            ("client-jsonrpc/notification-unanswered", left_notifications_unanswered),
        ],
    )
    .given(&STREAMED),
    Scenario::new(
        "unknown-notification",
        |stage| stage.aside(send_unknown_notification),
        &[
            ("client-jsonrpc/unknown-notification", |visit| {
                visit.accepted(visit.exchange("tools/call")?, "a notification with an unknown method")
            }),
            ("client-jsonrpc/notification-unanswered", left_notifications_unanswered),
        ],
    )
    .given(&STREAMED),
    Scenario::new(
        "stray-cancellations",
        |stage| stage.aside(cancel_at_random),
        &[("client-cancellation/invalid-ignored", |visit| {
            visit.accepted(visit.exchange("tools/call")?, "cancellations of an unknown and of a finished request")
        })],
    )
    .given(&STREAMED),
    Scenario::new(
        "bad-input",
        |stage| stage.aside(talk_nonsense),
        &[("client-jsonrpc/survives-bad-input", |visit| {
            visit.survived(visit.exchange("tools/call")?, "messages that are not JSON-RPC")
        })],
    )
    .alone()
    .needs(Visit::calls_tools),
    Scenario::new("error", fail_a_call, &[("client-jsonrpc/error-response", took_error_in_stride)]).alone().with_tool(),
    Scenario::new(
        "no-result-type",
        omit_result_type,
        &[
            ("client-jsonrpc/result-type-absent", took_for_complete),
            ("client-jsonrpc/result-type-tolerated", |visit| {
                visit.accepted(visit.call(NO_RESULT_TYPE)?, "a result without resultType")
            }),
        ],
    )
    .alone()
    .official(mrtr::OFFICIAL),
    Scenario::new(
        "unknown-result-type",
        invent_result_type,
        &[("client-jsonrpc/result-type-unknown", |visit| {
            visit.refused(visit.call("mysterious")?, "a result with an unknown resultType")
        })],
    )
    .alone()
    .with_tool()
    .given(&REPORTS_ERRORS),
];

/// Whether a clean exit means anything: some programs report a failed call and exit 0 all the same.
pub const REPORTS_ERRORS: Scenario = Scenario::new(
    "error",
    fail_a_call,
    &[("", |visit| {
        let outcome = visit.refused(visit.call("failing")?, "an error");
        outcome
            .or_else(|_| skip("the client exits 0 even after a call has failed, so its exit status does not show this"))
    })],
)
.with_tool();

pub const PING: Scenario =
    Scenario::new("ping", |stage| stage.aside(ping), &[("client-era/ping", answered_ping)]).given(&STREAMED);

const NO_RESULT_TYPE: &str = "test_mrtr_no_result_type";
const UNKNOWN_METHOD: &str = "mcpassay/no-such-method";
const BATCHED: [&str; 2] = ["batched-1", "batched-2"];

/// The client's response to the server's request with this id, which it owes.
pub fn owed<'a>(visit: &'a Visit, id: &Value, what: &str) -> Outcome<(&'a Value, &'a Arc<Exchange>)> {
    let question = visit.question(id)?;
    visit.response(id).map_or_else(|| fail(&question, format!("the client did not answer {what}")), Ok)
}

async fn ping(voice: Voice) {
    voice.ask("ping", "ping", Value::Null).await;
}

fn answered_ping(visit: &Visit) -> Outcome {
    let (response, exchange) = owed(visit, &"ping".into(), "a ping")?;
    match response["result"].as_object() {
        Some(result) if result.keys().all(|member| member == "_meta") => Ok(()),
        _ => fail(exchange, "the answer to a ping is not an empty result"),
    }
}

fn odd_ids() -> [Value; 6] {
    [json!(0), json!(-1), json!(9_007_199_254_740_991_i64), json!(""), json!("17"), json!("é \"quoted\"")]
}

/// Each side has its own ids, so that of the open call is free too.
async fn ask_with_odd_ids(voice: Voice) {
    let is_taken = |id: &Value| odd_ids().iter().any(|odd| odd == id || retyped(odd).as_ref() == Some(id));
    let ids = odd_ids().into_iter().chain(Some(voice.call.id()).filter(|id| jsonrpc::is_valid_id(id) && !is_taken(id)));
    voice.fenced(join_all(ids.map(|id| voice.ask(id, "ping", json!({}))))).await;
}

fn retyped(id: &Value) -> Option<Value> {
    id.as_str().map_or_else(|| Some(id.to_string().into()), |text| text.parse().ok())
}

/// An answer under an id of another type is a rule's finding.
fn answered_odd_ids(visit: &Visit) -> Outcome {
    let ids = odd_ids().into_iter().chain(visit.requests("tools/call").map(|call| call.message()["id"].clone()));
    let unexplained = ids.filter(|id| retyped(id).is_none_or(|other| visit.response(&other).is_none()));
    combine(unexplained.map(|id| owed(visit, &id, &format!("a ping with the id {}", brief(&id))).map(drop)))
}

async fn ask_the_unknown(voice: Voice) {
    voice.fenced(voice.ask("unknown", UNKNOWN_METHOD, json!({}))).await;
}

fn refused_the_unknown(visit: &Visit) -> Outcome {
    let (response, exchange) = owed(visit, &"unknown".into(), "a request with an unknown method")?;
    match response.get("error") {
        Some(_) if jsonrpc::error_code(response) == Some(code::METHOD_NOT_FOUND) => Ok(()),
        Some(error) => fail(exchange, format!("an unknown method got error {}, not -32601", brief(&error["code"]))),
        None => fail(exchange, "an unknown method got a result"),
    }
}

async fn ask_in_a_batch(voice: Voice) {
    let answers = join_all(BATCHED.map(|id| voice.expect(id.into())));
    let [first, second] = BATCHED.map(|id| jsonrpc::request(id, "ping", Value::Null));
    let notice = jsonrpc::notification("notifications/cancelled", json!({"requestId": "never-sent"}));
    voice.say(json!([first, notice, second]).to_string());
    voice.fenced(answers).await;
}

fn answered_batch(visit: &Visit) -> Outcome {
    combine(BATCHED.map(|id| owed(visit, &id.into(), "a ping that came in a batch").map(drop)))
}

fn send_notifications(stage: &mut Stage) {
    stage.capabilities["logging"] = json!({});
    stage.aside(async |voice: Voice| {
        let asked_for = |key| meta::of_request(&voice.call.message, key);
        if let Some(token) = asked_for(meta::PROGRESS_TOKEN) {
            voice.notify("notifications/progress", json!({"progressToken": token, "progress": 0}));
            voice.notify("notifications/progress", json!({"progressToken": token, "progress": 0.5, "total": 1.5}));
        }
        if !voice.revision().is_modern() || asked_for(meta::LOG_LEVEL).is_some() {
            voice.notify("notifications/message", json!({"level": "emergency", "data": ["only a test", 1, null]}));
        }
        linger(&voice, "after-notifications").await;
    });
}

async fn send_unknown_notification(voice: Voice) {
    voice.notify("notifications/mcpassay/unknown", json!({}));
    linger(&voice, "after-the-unknown").await;
}

/// Keeps the call open for a wrong answer to arrive, or a request that overlaps it.
async fn linger(voice: &Voice, ping: &'static str) {
    if voice.revision().is_modern() {
        tokio::time::sleep(OVERLAP).await;
    } else {
        voice.fenced(voice.ask(ping, "ping", Value::Null)).await;
    }
}

fn left_notifications_unanswered(visit: &Visit) -> Outcome {
    visit.exchange("tools/call")?;
    match visit.response(&Value::Null).filter(|(message, _)| message.get("error").is_some()) {
        Some((_, exchange)) => fail(exchange, "the client answered a notification with an error"),
        None => Ok(()),
    }
}

async fn cancel_at_random(voice: Voice) {
    voice.notify("notifications/cancelled", json!({"requestId": "never-sent", "reason": "only a test"}));
    voice.ask("finished", "ping", Value::Null).await;
    voice.notify("notifications/cancelled", json!({"requestId": "finished"}));
}

async fn talk_nonsense(voice: Voice) {
    for text in ["{\"jsonrpc\": ", "42", "{}", r#"{"jsonrpc":"2.0","id":"never-asked","result":{}}"#] {
        voice.say(text);
    }
}

fn write_odd_json(stage: &mut Stage) {
    stage.first_tool().definition["title"] = "Grüße, 世界 🌍 \u{2028} \"a/b\"".into();
    stage.layer(Layer::new().bytes(|_, body| {
        let Ok(Value::Object(members)) = json::parse(&body) else { return vec![body] };
        let reversed: Value = members.into_iter().rev().collect();
        let text =
            format!(" \t{reversed:#}\n").replace('/', "\\/").replace('ü', "\\u00FC").replace('🌍', "\\ud83c\\udf0d");
        vec![text.into()]
    }));
}

fn add_unknown_members(stage: &mut Stage) {
    stage.capabilities["mcpassayFuture"] = json!({"nested": [1]});
    stage.first_tool().definition["mcpassayFuture"] = json!({"nested": null});
    stage.layer(Layer::new().set("*", "/mcpassayFuture", json!([1, {"a": null}])).set(
        "tools/call",
        "/content/0/mcpassayFuture",
        true,
    ));
}

fn add_unknown_meta(stage: &mut Stage) {
    stage.layer(Layer::new().result("*", |result| {
        set_at(result, "/_meta/io.modelcontextprotocol~1mcpassay-future", json!([1, "two"]));
        set_at(result, "/_meta/invalid.mcpassay~1note", Value::Null);
    }));
}

fn enlarge_result(stage: &mut Stage) {
    let is_first = AtomicBool::new(true);
    stage.layer(Layer::new().result("tools/call", move |result| {
        if let Some(content) =
            result.get_mut("content").and_then(Value::as_array_mut).filter(|_| is_first.swap(false, Ordering::Relaxed))
        {
            content.push(json!({"type": "text", "text": "größer ".repeat((256 << 10) / 9)}));
        }
    }));
}

fn fail_a_call(stage: &mut Stage) {
    let error = RpcError::new(-32001, "This call fails on purpose").with_data(json!(["any", "value"]));
    stage.tool(Tool::new("failing").answering(move |call| Reply::Message(200, jsonrpc::error(call.id(), &error))));
}

fn took_error_in_stride(visit: &Visit) -> Outcome {
    visit.survived(visit.call("failing")?, "an error response with the code -32001")?;
    let mut afterwards = visit.sent.iter().skip_while(|sent| sent.exchange.method() != Some("tools/call"));
    match afterwards.find(|sent| visit.revision.is_modern() && sent.exchange.method() == Some("initialize")) {
        Some(fallback) => fail(&fallback.exchange, "the client fell back to initialize after the code -32001"),
        None => Ok(()),
    }
}

fn omit_result_type(stage: &mut Stage) {
    stage.tool(
        Tool::new(NO_RESULT_TYPE).answering(|call| Reply::Message(200, jsonrpc::result(call.id(), Tool::done()))),
    );
}

/// The result comes from a modern server, which owes a `resultType`. So refusing it is only advised against.
fn took_for_complete(visit: &Visit) -> Outcome {
    let what = "a result without resultType";
    match visit.calls(NO_RESULT_TYPE).find(|call| is_retry(call.message())) {
        Some(retry) => fail(&retry.exchange, format!("the client took {what} for a request for input")),
        None => visit.survived(visit.call(NO_RESULT_TYPE)?, what),
    }
}

fn invent_result_type(stage: &mut Stage) {
    let mut result = Tool::done();
    result["resultType"] = "mcpassay_unknown".into();
    stage.tool(Tool::new("mysterious").answering(move |call| call.result(result.clone())));
}
