//! Faults in statuses, content types, `Origin` and sessions.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use http::{HeaderValue, Method, StatusCode, header::CONTENT_TYPE};
use mcpassay_protocol::{
    headers::{LAST_EVENT_ID, SESSION_ID},
    http::{ACCEPT_BOTH, Body, Handler, JSON, empty_response, json_response, response},
};
use serde_json::{Value, json};

use super::{Call, Fault, Layer, Reply, fault, oddity};

pub(super) const FAULTS: &[Fault] = &[
    fault("content-type-text", "JSON answers are labelled text/plain", || labelling("text/plain")),
    fault("request-gets-202", "a prompt is answered with an empty 202", || {
        Layer::new().instead(|call| (call.method() == "prompts/get").then_some(Reply::Status(202)))
    }),
    fault("json-body-twice", "the body that answers a read holds its JSON twice", || {
        Layer::new().bytes(|call, body| vec![body; if call.method() == "resources/read" { 2 } else { 1 }])
    }),
    fault("result-with-status-500", "the result of a read has status 500", || {
        changing_status(200, 500, |call, _| call.method() == "resources/read")
    }),
    fault("notification-gets-200", "a notification gets 200", || changing_status(202, 200, |_, _| true)),
    fault("notification-gets-body", "a notification gets 202 with a body", || {
        let accepted = || Reply::Http(response(StatusCode::ACCEPTED, "text/plain", Body::Full("Accepted".into())));
        Layer::new().instead(move |call| is_unknown_notification(call).then(accepted))
    }),
    fault("notification-gets-redirect", "an unknown notification gets 302", || {
        Layer::new().instead(|call| is_unknown_notification(call).then_some(Reply::Status(302)))
    }),
    fault("bad-json-gets-500", "a body that is not JSON gets 500", || {
        changing_status(400, 500, |_, body| body["error"]["code"] == -32700)
    }),
    fault("accept-compared-as-text", "Accept must be spelled in one way", || demanding("accept", ACCEPT_BOTH, 406)),
    fault("content-type-compared-as-text", "Content-Type may have no parameters", || {
        demanding("content-type", JSON, 415)
    }),
    fault("one-request-at-a-time", "a tools/list during another one is refused", one_request_at_a_time),
    fault("unknown-method-status-200", "an unknown method has status 200", || {
        changing_status(404, 200, |_, body| body["error"]["code"] == -32601)
    }),
    fault("origin-ignored", "Origin is not checked", || trusting(|_, _| true)),
    fault("origin-compared-by-prefix", "any Origin that starts like localhost is allowed", || {
        trusting(|_, origin| origin.starts_with("http://localhost"))
    }),
    fault("origin-ignored-on-get", "Origin is not checked on GET", || trusting(|call, _| call.verb() == Method::GET)),
    fault("origin-ignored-on-delete", "Origin is not checked on DELETE", || {
        trusting(|call, _| call.verb() == Method::DELETE)
    }),
    fault("origin-ignored-on-listen", "Origin is not checked on a subscription", || {
        trusting(|call, _| call.method() == crate::rules::LISTEN)
    }),
    fault("origin-refused-with-400", "a foreign Origin gets 400", || changing_status(403, 400, |_, _| true)),
    fault("get-gets-404", "GET gets 404", || answering(Method::GET, || Reply::Status(404))),
    fault("get-gets-json", "GET gets a health report", || {
        answering(Method::GET, || Reply::Http(json_response(StatusCode::OK, &json!({"status": "ok"}))))
    }),
    fault("session-id-with-space", "session ids have a space", || renaming_sessions(|id, _| format!("session {id}"))),
    fault("session-ids-counted", "session ids are counted up", || {
        renaming_sessions(|_, count| format!("session-{count:012}"))
    }),
    fault("missing-session-gets-404", "a request without its session id gets 404", || {
        changing_status(400, 404, |call, _| !call.is_modern() && call.header(SESSION_ID).is_none())
    }),
    fault("ended-session-gets-400", "an unknown session id gets 400", || {
        changing_status(404, 400, |call, _| call.header(SESSION_ID).is_some())
    }),
    fault("ended-session-takes-notifications", "a notification gets 202 whatever its session", || {
        changing_status(404, 202, |call, _| call.method().starts_with("notifications/"))
    }),
    fault("delete-ignored", "DELETE succeeds and ends nothing", || answering(Method::DELETE, || Reply::Status(200))),
    fault("delete-gets-500", "DELETE gets 500", || answering(Method::DELETE, || Reply::Status(500))),
    fault("session-id-on-modern", "answers to modern requests have a session id", || {
        Layer::new().head(|call, head, _| {
            if call.is_modern() {
                head.headers.insert(SESSION_ID, HeaderValue::from_static("left-over-from-an-older-era"));
            }
        })
    }),
    fault("last-event-id-refused", "a request with Last-Event-ID gets 400", || {
        Layer::new().instead(|call| call.header(LAST_EVENT_ID).map(|_| call.error(400, -32600)))
    }),
    oddity("http-short-sessions", "a session ends after thirty requests", || {
        let uses = Mutex::new(HashMap::<String, usize>::new());
        Layer::new().instead(move |call| {
            let mut uses = uses.lock().expect("no hook panics");
            let used = uses.entry(call.header(SESSION_ID)?.to_owned()).or_default();
            *used += 1;
            (*used > 30).then_some(Reply::Status(404))
        })
    }),
    oddity("http-bare-minimum", "GET and DELETE get 405, and the JSON type is in capitals with a charset", || {
        let refused = || Reply::Status(405);
        labelling("Application/JSON; charset=UTF-8")
            .and(answering(Method::GET, refused))
            .and(answering(Method::DELETE, refused))
            // Without GET no stream can be resumed, so none may be closed early.
            .request(|call| {
                if !call.is_modern() && call.params()["name"] == "test_reconnection" {
                    call.set("/params/name", "test_simple_text");
                }
            })
    }),
];

pub(super) fn is_unknown_notification(call: &Call) -> bool {
    call.message.get("id").is_none() && call.method().contains("no-such")
}

fn labelling(content_type: &'static str) -> Layer {
    Layer::new().head(move |_, head, _| {
        if head.headers.get(CONTENT_TYPE).is_some_and(|found| found == JSON) {
            head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        }
    })
}

fn changing_status(from: u16, to: u16, applies: fn(&Call, &Value) -> bool) -> Layer {
    Layer::new().head(move |call, head, body| {
        if head.status == from && applies(call, body) {
            head.status = super::call::status(to);
        }
    })
}

fn answering(verb: Method, reply: fn() -> Reply) -> Layer {
    Layer::new().instead(move |call| (call.verb() == verb).then(reply))
}

fn demanding(name: &'static str, value: &'static str, status: u16) -> Layer {
    Layer::new().instead(move |call| {
        (call.verb() == Method::POST && call.header(name) != Some(value)).then_some(Reply::Status(status))
    })
}

fn trusting(is_trusted: fn(&Call, &str) -> bool) -> Layer {
    Layer::new().request(move |call| {
        if call.header("origin").is_some_and(|origin| is_trusted(call, origin)) {
            call.remove_header("origin");
        }
    })
}

/// Shows each session under a name made from its id and the number of sessions so far.
fn renaming_sessions(rename: fn(&str, usize) -> String) -> Layer {
    let real_ids = Arc::new(Mutex::new(HashMap::<String, String>::new()));
    let known = real_ids.clone();
    Layer::new()
        .request(move |call| {
            if let Some(real) = call.header(SESSION_ID).and_then(|shown| known.lock().ok()?.get(shown).cloned()) {
                call.set_header(SESSION_ID, &real);
            }
        })
        .head(move |_, head, _| {
            let real = head.headers.remove(SESSION_ID).and_then(|real| real.to_str().map(str::to_owned).ok());
            if let (Some(real), Ok(mut real_ids)) = (real, real_ids.lock()) {
                let shown = rename(&real, real_ids.len());
                head.headers.extend(shown.parse().ok().map(|value| (http::HeaderName::from_static(SESSION_ID), value)));
                real_ids.insert(shown, real);
            }
        })
}

fn one_request_at_a_time() -> Layer {
    Layer::new().around_http(|inner| {
        let turn = Arc::new(tokio::sync::Mutex::new(()));
        Handler::new(move |request| {
            let (inner, turn) = (inner.clone(), turn.clone());
            async move {
                let text = String::from_utf8_lossy(request.body());
                if text.contains("tools/list") && !text.contains("cursor") {
                    let Ok(_turn) = turn.try_lock() else { return Ok(empty_response(StatusCode::CONFLICT)) };
                    tokio::time::sleep(Duration::from_millis(300)).await;
                }
                inner.call(request).await
            }
        })
    })
}
