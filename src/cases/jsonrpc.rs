//! Legal messages that a server's author may not have thought of.

use std::sync::Arc;

use mcpassay_protocol::jsonrpc::{self, code};
use serde_json::{Value, json};

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Base, Expect},
    discover::{List, Sample},
    probe::{Draft, NONEXISTENT},
    results::Transport,
    transcript::{End, Exchange, brief},
    verdict::{Outcome, OutcomeExt, combine, fail},
};

cases! {
    "jsonrpc/request-answered" => request_answered,
    "jsonrpc/unknown-method" => unknown_method,
    "jsonrpc/any-id" => any_id,
    "jsonrpc/any-spelling" => any_spelling,
    "jsonrpc/unknown-notification" => unknown_notification,
    "jsonrpc/batch-answered" => batch_answered,
    "jsonrpc/batch-notifications" => batch_notifications,
    "jsonrpc/batch-invalid" => batch_invalid,
    "jsonrpc/batch-refused" => batch_refused,
}

/// Looks at what discovery and sampling have already waited for. A tool may take any time, and on a shared channel
/// a slow one may hold up the rest.
async fn request_answered(context: &Context) -> Outcome {
    let unanswered = End::TimedOut(context.probe().timeouts.answer);
    let is_held_up = context.transport() != Transport::Http && context.samples.of(List::Tools).any(Sample::is_slow);
    let samples = context.samples.all().iter().filter(|sample| sample.list != List::Tools && !is_held_up);
    let pages = context.offer.catalog.listings().iter().flat_map(|listing| &listing.pages);
    let exchanges = pages.chain(samples.map(|sample| &sample.exchange));
    let decided = exchanges
        .filter(|exchange| exchange.response().is_some() || (exchange.end == unanswered && exchange.frames.is_empty()));
    combine(decided.map(|exchange| exchange.expect(Answer::Response)))
}

/// Besides a name like no other: names that a router by prefix, by folded case or by object lookup would take.
async fn unknown_method(context: &Context) -> Outcome {
    let near_miss = context.heartbeat().message["method"].as_str().unwrap_or_default().to_uppercase();
    let methods = [format!("{NONEXISTENT}/method"), format!("tools/{NONEXISTENT}"), near_miss, "constructor".into()];
    let trials = methods.map(|method| async move {
        // With a string id, so that the rules see one echoed in an error.
        let draft = context.request(&method, json!({})).set("/id", format!("mcpassay-{}", context.next_id()));
        context.send(draft).await?.expect(Expect::error(code::METHOD_NOT_FOUND))
    });
    context.all_of(trials).await
}

/// Whether each comes back as it went is for the rule on ids to judge.
async fn any_id(context: &Context) -> Outcome {
    let session = &context.undisturbed().await?;
    let ids = [
        json!(0),
        json!(-7),
        json!((1_i64 << 53) - 1),
        json!(""),
        json!("007"),
        json!("é \"✓\"/😀"),
        // Some libraries end a line at these, which JSON allows unescaped.
        json!("a\u{2028}b\u{2029}c\u{85}d"),
        json!("long-".repeat(60)),
    ];
    let trials = ids.into_iter().filter(|id| !session.conversation().was_cancelled(id)).map(|id| async move {
        let exchange = session.send(context.base(Base::Any)?.set("/id", id.clone())).await?;
        exchange.expect(Answer::Result).about(|| format!("with the id {}", brief(&id)))
    });
    context.all_of(trials).await
}

async fn any_spelling(context: &Context) -> Outcome {
    let draft = context.base(Base::Any)?;
    let members = draft.message.as_object().into_iter().flatten().rev().map(|(name, value)| {
        let escaped: String = name.chars().map(|letter| format!("\\u{:04x}", u32::from(letter))).collect();
        format!("\"{escaped}\" :\t{}", value.to_string().replace('/', "\\/"))
    });
    let text = format!(" {{ {} }} ", members.collect::<Vec<_>>().join(" , "));
    let exchange = context.send(draft.raw(text)).await?;
    exchange.expect(Answer::Result).about(|| "with its members reversed, spaced out and escaped".into())
}

fn unknown_notice(context: &Context) -> Draft {
    context.request(&format!("notifications/{NONEXISTENT}"), json!({})).remove("/id")
}

/// Whether they get a response is for a rule to judge.
async fn unknown_notification(context: &Context) -> Outcome {
    for draft in [unknown_notice(context), context.base(Base::Any)?.remove("/id")] {
        context.send(draft.timeout(context.probe().timeouts.patience())).await?;
    }
    let exchange = context.send(context.base(Base::Any)?).await?;
    exchange.expect(Answer::Result).about(|| "after notifications that the server does not know".into())
}

/// Sends `others` in a batch between two requests, and gives the number of further responses.
async fn batch_around(context: &Context, others: &[Value]) -> Outcome<(Arc<Exchange>, usize)> {
    let (first, last) = (context.base(Base::Any)?.message, context.base(Base::Any)?.message);
    let ids = [first["id"].clone(), last["id"].clone()];
    let exchange = context.send(Draft::of([&[first], others, &[last]].concat().into())).await?;
    exchange.expect(Answer::Response)?;
    let has_result = |id: &&Value| {
        exchange.responses().any(|response| jsonrpc::same_id(id, &response["id"]) && response.get("result").is_some())
    };
    match ids.iter().filter(has_result).count() {
        2 => Ok((exchange.clone(), exchange.responses().count() - 2)),
        0 => fail(&exchange, format!("a batch of two requests got {}; expected two results", exchange.outcome())),
        _ => fail(&exchange, "only one of the two requests in a batch got its result"),
    }
}

async fn batch_answered(context: &Context) -> Outcome {
    batch_around(context, &[]).await.map(drop)
}

async fn batch_notifications(context: &Context) -> Outcome {
    batch_answered(context).await.setup()?;
    let notice = [unknown_notice(context).message];
    let (mixed, further) = batch_around(context, &notice).await.about(|| "with a notification in it".into())?;
    if further > 0 {
        return fail(&mixed, "the notification in a batch got a response");
    }
    let alone = context.send(Draft::of(notice.to_vec().into())).await?;
    let is_refused = alone.status().is_some_and(|status| status >= 400);
    match alone.frames.iter().any(|frame| frame.json.as_ref().is_ok_and(Value::is_array)) || alone.response().is_some()
    {
        true if !is_refused => fail(&alone, "a batch of notifications alone got an answer"),
        _ => Ok(()),
    }
}

async fn batch_invalid(context: &Context) -> Outcome {
    batch_answered(context).await.setup()?;
    let empty = context.send(Draft::of(json!([]))).await?;
    let invalid = context.base(Base::Any)?.remove("/jsonrpc").message;
    let holding_invalid = context.send(Draft::of(json!([invalid]))).await?;
    combine([
        empty.expect(Answer::Rejection).about(|| "with nothing in it".into()),
        holding_invalid
            .expect_one_of(&[Answer::Rejection.into(), Answer::Silence.into()])
            .about(|| "with a member that has no `jsonrpc`".into()),
    ])
}

async fn batch_refused(context: &Context) -> Outcome {
    let member = context.base(Base::Any)?;
    let batch = json!([member.message]).to_string();
    context.send(member.raw(batch)).await?.expect_one_of(&[Answer::Rejection.into(), Answer::Silence.into()])
}
