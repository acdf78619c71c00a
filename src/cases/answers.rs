//! Clients that give no input, or not the input that was hoped for: elicitation, sampling and roots, in both eras.

use std::sync::{
    Arc, LazyLock,
    atomic::{AtomicBool, Ordering},
};

use mcpassay_protocol::jsonrpc::{self, RpcError, code};
use regex::Regex;
use serde_json::{Value, json};

use super::{
    Context, cases,
    mrtr::chain::{Round, askers, is_completed, on_each},
    talkers::talkers,
};
use crate::{
    catalogue::steps::Answer,
    discover::Sample,
    probe::{Session, cooperative, full_capabilities},
    results::Transport,
    rules::{ELICITATION, ROOTS, SAMPLING},
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, combine, fail, skip},
};

/// A value of the wrong type in a form, to be looked for in the result.
const MISTYPED: &str = "mcpassay-mistyped";

cases! {
    "elicitation/refusal-handled" => refusal_handled,
    "elicitation/refusal-handled-legacy" => refusal_handled,
    "elicitation/answer-validated" => answer_validated,
    "elicitation/unable-client" => unable_client,
    "roots/unavailable-handled" => roots_unavailable,
    "roots/list-changed-handled" => roots_changed,
}

/// Gives the result for a request's parameters. Null stands for a failure of the client.
type Reply = fn(&Value) -> Option<Value>;

/// The samples that may ask by `method`.
fn asking<'a>(context: &'a Context, method: &str) -> Vec<&'a Sample> {
    match context.revision().is_modern() {
        true => askers(context, |round| round.requests().any(|(_, asked, _)| asked == method)),
        false => talkers(context, |message| message["method"] == method),
    }
}

/// Repeats `sample`, and answers its first request with `method` by `reply`. Gives the exchange that follows.
async fn answering(session: &Session, sample: &Sample, method: &'static str, reply: Reply) -> Outcome<Arc<Exchange>> {
    let not_asked = || skip(format!("no {method} came that this applies to"));
    if session.revision().is_modern() {
        let round = Round::first(session, sample).await?;
        let mut answers = round.answers_with(|asked, params| reply(params).filter(|_| asked == method));
        answers.retain(|_, answer| !answer.is_null());
        return if answers == round.answers() {
            not_asked()
        } else {
            session.send(round.retry_with(session, answers)).await
        };
    }
    let usual = cooperative(full_capabilities(session.revision()));
    let was_asked = Arc::new(AtomicBool::new(false));
    let (fallback, is_spent) = (usual.clone(), was_asked.clone());
    session.set_responder(Arc::new(move |request| {
        let special = reply(&request["params"]).filter(|_| request["method"] == method);
        match special.filter(|_| !is_spent.swap(true, Ordering::Relaxed)) {
            Some(Value::Null) => {
                Some(jsonrpc::error(request["id"].clone(), &RpcError::new(code::INTERNAL_ERROR, "Failed")))
            }
            Some(result) => Some(jsonrpc::result(request["id"].clone(), result)),
            None => fallback(request),
        }
    }));
    let exchange = session.send(sample.again(session)).await;
    session.set_responder(usual);
    if was_asked.load(Ordering::Relaxed) { exchange } else { not_asked() }
}

/// Judges how each sample that asks by `method` ends under each of `replies`. They take turns, as they share a responder.
async fn with_replies(
    context: &Context,
    method: &'static str,
    replies: &[(&str, Reply)],
    judge: fn(&Arc<Exchange>) -> Outcome,
) -> Outcome {
    let samples = asking(context, method);
    if samples.is_empty() {
        return skip(format!("nothing that was sampled sends {method}"));
    }
    let session = &context.undisturbed().await?;
    let mut outcomes = Vec::new();
    for sample in samples {
        let trial = |sample| async move {
            for (what, reply) in replies {
                judge(&answering(session, sample, method, *reply).await?).about(|| format!("after {what}"))?;
            }
            Ok(())
        };
        outcomes.push(on_each(context, vec![sample], trial).await);
    }
    combine(outcomes)
}

/// Any answer will do, a deliberate error too, unless it reads as an exception that nothing caught.
fn copes(exchange: &Arc<Exchange>) -> Outcome {
    static UNCAUGHT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"TypeError|KeyError|IndexError|NoneType|Cannot read propert|Cannot destructure|index out of range")
            .expect("a valid pattern")
    });
    exchange.expect(Answer::Response)?;
    let failure = exchange.error().or(exchange.result().filter(|result| result["isError"] == true));
    let is_bare_crash = exchange.error().is_some_and(|error| {
        let message = error["message"].as_str().unwrap_or_default().to_lowercase();
        exchange.error_code() == Some(code::INTERNAL_ERROR)
            && ["internal error", "internal server error"].contains(&message.as_str())
    });
    match failure.is_some_and(|failure| UNCAUGHT.is_match(&failure.to_string()))
        || (is_bare_crash && exchange.method() == Some("tools/call"))
    {
        true => fail(exchange, format!("{} got {} that reads as a crash", exchange.subject(), exchange.outcome())),
        false => Ok(()),
    }
}

async fn refusal_handled(context: &Context) -> Outcome {
    let replies: [(_, Reply); 3] = [
        ("a declined elicitation", |_| Some(json!({"action": "decline"}))),
        ("a cancelled elicitation", |_| Some(json!({"action": "cancel"}))),
        ("an elicitation that the client failed to process", |_| Some(Value::Null)),
    ];
    // In the modern era a failure is an answer left out, which has a check of its own.
    let count = if context.revision().is_modern() { 2 } else { 3 };
    with_replies(context, ELICITATION, &replies[..count], copes).await
}

/// A server may drop a bad answer and go on, so only a value that comes back shows that nothing checked it.
async fn answer_validated(context: &Context) -> Outcome {
    let mistyped: Reply = |params| {
        let fields = params["requestedSchema"]["properties"].as_object().filter(|fields| !fields.is_empty())?;
        let wrong = |field: &Value| if field["type"] == "string" { json!([MISTYPED]) } else { json!(MISTYPED) };
        let content: serde_json::Map<_, _> = fields.iter().map(|(name, field)| (name.clone(), wrong(field))).collect();
        Some(json!({"action": "accept", "content": content}))
    };
    with_replies(context, ELICITATION, &[("a form with values of the wrong type", mistyped)], |exchange| {
        let text = exchange.result().filter(|_| is_completed(exchange)).map(Value::to_string).unwrap_or_default();
        let is_complaint =
            ["invalid", "error", "expected", "valid"].iter().any(|word| text.to_lowercase().contains(word));
        if text.contains(MISTYPED) && !is_complaint { fail(exchange, "the result holds such a value") } else { Ok(()) }
    })
    .await
}

async fn roots_unavailable(context: &Context) -> Outcome {
    with_replies(context, ROOTS, &[("an empty list of roots", |_| Some(json!({"roots": []})))], copes).await
}

/// The rules see whether such a client is asked all the same.
async fn unable_client(context: &Context) -> Outcome {
    let mut samples: Vec<_> = [ELICITATION, SAMPLING, ROOTS].into_iter().flat_map(|it| asking(context, it)).collect();
    samples.sort_by_key(|sample| &sample.name);
    samples.dedup_by_key(|sample| &sample.name);
    let newest = context.offer.accepted.iter().filter(|revision| !revision.is_modern()).max();
    if samples.is_empty() {
        return skip("nothing that was sampled asks for input");
    } else if context.transport() == Transport::Stdio && newest != Some(&context.revision()) {
        return skip("it needs a process of its own, so it runs on the newest legacy revision only");
    }
    let mut declarations = vec![json!({})];
    if context.revision() == mcpassay_protocol::Revision::V2025_11_25 && context.transport() != Transport::Stdio {
        declarations.push(json!({"sampling": {}, "elicitation": {}}));
    }
    for capabilities in declarations {
        let session = &context.fresh_declaring(capabilities).await?;
        on_each(context, samples.clone(), |sample| async move {
            session.send(sample.again(session)).await?.expect(Answer::Response)
        })
        .await?;
    }
    Ok(())
}

async fn roots_changed(context: &Context) -> Outcome {
    let session = context.fresh_declaring(json!({"roots": {"listChanged": true}})).await?;
    session.tell(session.notification("notifications/roots/list_changed", Value::Null)).await?;
    let next = session.send(session.heartbeat()).await?;
    next.expect(Answer::Response).about(|| "after notifications/roots/list_changed".into())
}
