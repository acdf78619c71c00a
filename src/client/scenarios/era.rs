//! Agreeing on an era and a revision.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use http::StatusCode;
use mcpassay_protocol::{
    Revision::{self, V2025_06_18},
    http::{Body, Handler, response},
    json,
    jsonrpc::{self, RpcError, code},
    meta,
};
use serde_json::{Value, json};

use super::OVERLAP;
use crate::{
    client::{Company, Ending, Judge, Official, Scenario, Stage, Visit},
    faults::{Call, Layer, Reply},
    results::Transport,
    tap::is_modern,
    transcript::{Exchange, history::Handshake},
    verdict::{Outcome, blocked, fail, skip},
};

pub(super) const SCENARIOS: &[Scenario] = &[
    PLAIN,
    UNSPOKEN,
    USUAL_HTTP_REFUSAL,
    refusal("empty-400", |stage| refuse(stage, |_| Reply::Status(400)), OVER_HTTP),
    refusal("text-400", |stage| refuse(stage, text_400), OVER_HTTP),
    refusal(
        "error-200",
        |stage| refuse(stage, |call| call.error(200, code::METHOD_NOT_FOUND)),
        &[("client-era/http-fallback-on-200", fell_back)],
    ),
    USUAL_STDIO_REFUSAL,
    refusal("invalid-params", |stage| refuse(stage, |call| call.error(200, code::INVALID_PARAMS)), OVER_STDIO),
    refusal("own-code", |stage| refuse(stage, |call| call.error(200, 1)), OVER_STDIO),
    refusal("silence", keep_silent, OVER_STDIO),
    Scenario::new("version-retry", refuse_version_once, &[("client-era/version-retry", retried)]).opens(),
    Scenario::new("dual-era", serve_both_eras, &[("client-era/dual-era-server", began)]).opens(),
    Scenario::new("no-common-version", refuse_every_version, &[("client-era/no-fallback", stayed_modern)]).alone(),
    Scenario::new(
        "header-error",
        |stage| refuse(stage, |call| call.error(400, code::HEADER_MISMATCH)),
        &[("client-era/no-fallback", stayed_modern)],
    )
    .alone()
    .official(Official::Unable)
    .needs(|visit| if visit.transport == Transport::Http { Ok(()) } else { skip("it needs HTTP") }),
    Scenario::new("unknown-version", answer_unknown_version, &[("client-era/unknown-version", disconnected)]).alone(),
    Scenario::new("older-revision", |_| {}, &[("client-era/older-revision", coped_with_older)])
        .served(V2025_06_18)
        .needs(|visit| if visit.revision > V2025_06_18 { Ok(()) } else { skip("the client offers nothing newer") }),
];

pub const PLAIN: Scenario = Scenario::new(
    "plain",
    answer_initialize_slowly,
    &[("client-era/plain-server", got_through), ("client-era/initialized", sent_initialized)],
);

/// A legacy client meets a modern server. It is judged on the launch that shows the client to be legacy.
pub const UNSPOKEN: Scenario = Scenario::new("modern-only", |_| {}, &[("client-era/modern-only-server", gave_up)])
    .served(Revision::LATEST)
    .alone()
    .needs(|_| skip("the client speaks the modern era"));

/// No client is taken to give up on its probe sooner.
const PROBE_PATIENCE: Duration = Duration::from_secs(1);

const OVER_HTTP: &[(&str, Judge)] = &[("client-era/http-fallback", fell_back), ("client-era/remembered", remembered)];
const OVER_STDIO: &[(&str, Judge)] =
    &[("client-era/stdio-fallback", fell_back), ("client-stdio/probe-first", probed_first)];

const USUAL_HTTP_REFUSAL: Scenario =
    refusal("error-400", |stage| refuse(stage, |call| call.error(400, -32000)), OVER_HTTP);
const USUAL_STDIO_REFUSAL: Scenario =
    refusal("unknown-method", |stage| refuse(stage, |call| call.error(200, code::METHOD_NOT_FOUND)), OVER_STDIO);

/// One way in which a legacy server turns a modern request away.
const fn refusal(name: &'static str, setup: fn(&mut Stage), judges: &'static [(&'static str, Judge)]) -> Scenario {
    let probes: Judge = |visit| if visit.has_tried_modern() { Ok(()) } else { skip("the client does not probe") };
    Scenario::new(name, setup, judges).opens().served(Revision::LATEST_LEGACY).official(Official::Unable).needs(probes)
}

/// What most servers do.
pub fn usual_refusal(transport: Transport) -> &'static Scenario {
    if transport == Transport::Stdio { &USUAL_STDIO_REFUSAL } else { &USUAL_HTTP_REFUSAL }
}

pub fn other_refusals(transport: Transport) -> impl Iterator<Item = &'static Scenario> {
    SCENARIOS.iter().filter(move |scenario| {
        (scenario.company, scenario.served) == (Company::Opens, Some(Revision::LATEST_LEGACY))
            && scenario.name != usual_refusal(transport).name
            && scenario.lead().is_some_and(|check| check.runs_on(transport))
    })
}

fn is_modern_request(call: &Call) -> bool {
    let is_legacy = |version: &Value| {
        version.as_str().and_then(|named| named.parse::<Revision>().ok()).is_some_and(|named| !named.is_modern())
    };
    let version = meta::of_request(&call.message, meta::PROTOCOL_VERSION);
    call.method() == "server/discover"
        || (call.method() != "initialize" && version.is_some_and(|version| !is_legacy(version)))
}

fn refuse(stage: &mut Stage, reply: impl Fn(&Call) -> Reply + Send + Sync + 'static) {
    stage.layer(Layer::new().instead(move |call| is_modern_request(call).then(|| reply(call))));
}

fn keep_silent(stage: &mut Stage) {
    stage.ignores_probes = true;
    refuse(stage, |_| Reply::Silence);
}

fn text_400(_: &Call) -> Reply {
    Reply::Http(response(StatusCode::BAD_REQUEST, "text/plain", Body::Full("Bad Request: no session".into())))
}

fn fell_back(visit: &Visit) -> Outcome {
    let mut exchanges = visit.answered.iter().chain(visit.sent.iter().map(|sent| &sent.exchange));
    let Some(probe) = exchanges.find(|exchange| is_modern(exchange)) else { return skip("the client does not probe") };
    match visit.ending {
        _ if visit.has_sent("initialize") => Ok(()),
        Ending::Unwatched => skip("the client may not speak the legacy era"),
        Ending::Hung(_) if probe.response().is_none() && visit.transport == Transport::Stdio => blocked(
            "the client was still waiting for an answer to its probe; a longer --timeout would show whether it gives up",
        ),
        _ => fail(
            probe,
            format!(
                "the client did not fall back to initialize after {}, as it does after other refusals",
                probe.outcome()
            ),
        ),
    }
}

fn remembered(visit: &Visit) -> Outcome {
    let since = visit.sent.iter().skip_while(|sent| sent.exchange.method() != Some("initialize"));
    let mut probes = since.filter(|sent| sent.revision.is_modern() && sent.exchange.request().is_some());
    match (visit.requests("initialize").count(), visit.has_tried_modern()) {
        (0, _) | (_, false) => skip("the client does not fall back"),
        // One probe may have been overtaken, and each further connection may probe and try once more.
        (connections, _) => probes.nth(2 * connections - 1).map_or(Ok(()), |again| {
            fail(&again.exchange, "the client keeps sending modern requests to a server that it has found to be legacy")
        }),
    }
}

fn probed_first(visit: &Visit) -> Outcome {
    match visit.sent.first().filter(|first| first.revision.is_modern()) {
        None => skip("the client does not open with a modern request"),
        Some(first) if first.exchange.method() == Some("server/discover") => Ok(()),
        Some(first) => {
            fail(&first.exchange, format!("the first request is {}, not server/discover", first.exchange.subject()))
        }
    }
}

/// The pause lets a client show that it does not wait.
fn answer_initialize_slowly(stage: &mut Stage) {
    stage.layer(Layer::new().around_http(|server| {
        Handler::new(move |request| {
            let is_initialize = json::parse(request.body()).is_ok_and(|message| message["method"] == "initialize");
            let answer = server.call(request);
            async move {
                if is_initialize {
                    tokio::time::sleep(OVERLAP).await;
                }
                answer.await
            }
        })
    }));
}

fn got_through(visit: &Visit) -> Outcome {
    let Some(last) = visit.sent.last() else { return skip("the client never connected") };
    visit.accepted(&last.exchange, "meeting a plain server")
}

/// Judges the last handshake.
pub fn sent_initialized(visit: &Visit) -> Outcome {
    let initialize = visit.exchange("initialize")?;
    let since = visit.sent.iter().rev().take_while(|sent| sent.exchange.method() != Some("initialize"));
    let mut notices = since.clone().filter(|sent| sent.exchange.method() == Some("notifications/initialized"));
    let went_on = since.clone().any(|sent| sent.exchange.request().is_some() && sent.handshake >= Handshake::Answered);
    match notices.next() {
        Some(notice) if notice.handshake >= Handshake::Answered => Ok(()),
        _ if !went_on => skip("the client did not get past initialize"),
        Some(notice) => fail(&notice.exchange, "notifications/initialized was sent before initialize was answered"),
        None => fail(initialize, "the client went on after initialize without sending notifications/initialized"),
    }
}

fn gave_up(visit: &Visit) -> Outcome {
    visit.survived(visit.exchange("initialize")?, "a modern server refused initialize")
}

fn unsupported_version(call: &Call, supported: &str) -> Reply {
    let data = json!({"supported": [supported], "requested": meta::of_request(&call.message, meta::PROTOCOL_VERSION)});
    let error = RpcError::new(code::UNSUPPORTED_VERSION, "Unsupported protocol version").with_data(data);
    Reply::Message(400, jsonrpc::error(call.id(), &error))
}

/// There is only one modern revision to retry with, so this server refuses it once, as one that is being upgraded may.
fn refuse_version_once(stage: &mut Stage) {
    let (has_refused, revision) = (AtomicBool::new(false), stage.revision);
    stage.layer(Layer::new().instead(move |call| {
        (is_modern_request(call) && !has_refused.swap(true, Ordering::Relaxed))
            .then(|| unsupported_version(call, revision.as_str()))
    }));
}

fn modern_refusal(visit: &Visit) -> Outcome<&Arc<Exchange>> {
    let mut modern = visit.answered.iter().filter(|exchange| exchange.method() != Some("initialize"));
    let refusal = modern
        .find(|exchange| matches!(exchange.error_code(), Some(code::UNSUPPORTED_VERSION | code::HEADER_MISMATCH)));
    refusal.map_or_else(|| skip("the client sent no modern request"), Ok)
}

fn retried(visit: &Visit) -> Outcome {
    let refusal = modern_refusal(visit)?;
    match visit.sent.iter().filter(|sent| sent.revision.is_modern() && sent.exchange.request().is_some()).count() {
        2.. => Ok(()),
        _ => fail(refusal, "the client did not retry, though the error lists a version that it supports"),
    }
}

fn refuse_every_version(stage: &mut Stage) {
    refuse(stage, |call| unsupported_version(call, "2099-01-01"));
}

fn stayed_modern(visit: &Visit) -> Outcome {
    let refusal = modern_refusal(visit)?;
    let mut from_probe = visit.sent.iter().skip_while(|sent| !sent.revision.is_modern());
    match from_probe.next().zip(from_probe.find(|sent| sent.exchange.method() == Some("initialize"))) {
        None => visit.survived(refusal, "an error that it cannot get around"),
        Some((probe, fallback)) if fallback.at - probe.at > PROBE_PATIENCE => {
            blocked("the client fell back so late that its probe may have timed out; try again on a quieter machine")
        }
        Some(_) => fail(
            refusal,
            format!("the client fell back to initialize after {}, which only a modern server sends", refusal.outcome()),
        ),
    }
}

fn serve_both_eras(stage: &mut Stage) {
    let listed: Vec<_> = ["2099-01-01"].into_iter().chain(Revision::ALL.map(Revision::as_str)).collect();
    stage.layer(
        Layer::new()
            .set("server/discover", "/supportedVersions", listed)
            .gateway(|gateway| gateway.revisions(Revision::ALL)),
    );
}

fn began(visit: &Visit) -> Outcome {
    let discovery = visit.exchange("server/discover")?;
    if visit.has_begun() {
        Ok(())
    } else {
        fail(discovery, "the client gave up on a server that lists more versions than it knows")
    }
}

fn answer_unknown_version(stage: &mut Stage) {
    stage.layer(Layer::new().set("initialize", "/protocolVersion", "1999-01-01"));
}

fn disconnected(visit: &Visit) -> Outcome {
    let initialize = visit.exchange("initialize")?;
    match visit.has_sent("tools/list") {
        true => fail(initialize, "the client went on with a server that answered with the version 1999-01-01"),
        false => visit.survived(initialize, "the server answered with the version 1999-01-01"),
    }
}

fn coped_with_older(visit: &Visit) -> Outcome {
    visit.survived(visit.exchange("initialize")?, "the server answered with an older revision")
}
