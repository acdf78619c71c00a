//! What only the tasks of 2025-11-25 have.

use std::sync::Arc;

use mcpassay_protocol::{jsonrpc::code, meta};
use serde_json::json;

use super::{
    another, ended,
    journey::{about, asking, created, is_terminal, with_support},
    journeys, unknown,
};
use crate::{
    cases::{Context, cases},
    catalogue::steps::{Answer, Base, Expect},
    limits,
    probe::{Draft, NONEXISTENT},
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, blocked, combine, fail, skip},
};

const FOR_TOOLS: &str = "/tasks/requests/tools/call";
/// A century, in milliseconds.
const ENDLESS_TTL: u64 = 100 * 365 * 24 * 3_600_000;

cases! {
    "tasks/legacy-created" => is_created,
    "tasks/legacy-result-waits" => result_waits,
    "tasks/legacy-required" => required,
    "tasks/legacy-forbidden" => forbidden,
    "tasks/legacy-undeclared-ignored" => undeclared_ignored,
    "tasks/legacy-unknown" => unknown_task,
    "tasks/legacy-id-decides" => id_decides,
    "tasks/legacy-cancel" => cancel,
    "tasks/legacy-cancel-ended" => cancel_ended,
    "tasks/legacy-end-is-final" => end_is_final,
    "tasks/legacy-list" => list,
    "tasks/legacy-ttl-capped" => ttl_capped,
}

fn declared(context: &Context, pointer: &str) -> Outcome {
    match context.offer.declares(pointer) {
        true => Ok(()),
        false => skip(format!("the server does not declare {}", pointer[1..].replace('/', "."))),
    }
}

async fn is_created(context: &Context) -> Outcome {
    declared(context, FOR_TOOLS)?;
    let Some((sample, _)) = with_support(context)
        .into_iter()
        .filter(|(_, support)| support != "forbidden")
        .min_by_key(|(_, support)| support != "optional")
    else {
        return blocked("no callable tool supports tasks; --allow-tool GLOB lets more be called");
    };
    let creation = context.send(asking(context, &sample.params)).await?;
    if let Some(id) = created(&creation) {
        return context.send(about(context, "tasks/cancel", id)).await.map(drop);
    }
    match creation.success() {
        Some(_) => fail(
            &creation,
            format!(
                "{} supports tasks, and answered a task request with its result",
                brief(&sample.name.as_str().into())
            ),
        ),
        None => blocked(format!("the task request got {}", creation.outcome())),
    }
}

async fn result_waits(context: &Context) -> Outcome {
    combine(journeys(context).await?.iter().filter_map(|journey| {
        let (retrieval, after) = journey.retrieval.as_ref().filter(|(retrieval, _)| retrieval.response().is_some())?;
        Some(match is_terminal(after.result()?) {
            true => Ok(()),
            false => fail(
                retrieval,
                format!(
                    "tasks/result got {} while the task was still {}",
                    retrieval.outcome(),
                    brief(&after.result()?["status"])
                ),
            ),
        })
    }))
}

/// The page names -32601 in one place and -32600 in another.
async fn required(context: &Context) -> Outcome {
    declared(context, FOR_TOOLS)?;
    let plain_calls = with_support(context).into_iter().filter(|(_, support)| support == "required");
    let refused = Expect::errors([code::METHOD_NOT_FOUND, code::INVALID_REQUEST]);
    combine(
        plain_calls.map(|(sample, _)| {
            sample.exchange.expect(refused.clone()).about(|| "for a tool that requires a task".into())
        }),
    )
}

async fn forbidden(context: &Context) -> Outcome {
    declared(context, FOR_TOOLS)?;
    let mut samples = with_support(context).into_iter();
    let Some((sample, _)) = samples
        .find(|(sample, support)| support == "forbidden" && sample.exchange.success().is_some() && sample.is_quick())
    else {
        return skip("no working tool is without task support");
    };
    let exchange = context.send(asking(context, &sample.params)).await?;
    exchange.expect(Expect::error(code::METHOD_NOT_FOUND)).about(|| "as a task, for a tool without task support".into())
}

async fn undeclared_ignored(context: &Context) -> Outcome {
    let bases = [Base::Prompt].into_iter().chain((!context.offer.declares(FOR_TOOLS)).then_some(Base::Tool));
    let trial = |draft: Draft| async move {
        let exchange = context.send(draft.set("/params/task", json!({"ttl": 60_000}))).await?;
        exchange.expect(Answer::Result).about(|| "with a `task` parameter, which the server does not declare".into())
    };
    context.all_of(bases.map(|base| context.on_each(base, trial))).await
}

async fn unknown_task(context: &Context) -> Outcome {
    let methods = ["tasks/get", "tasks/result", "tasks/cancel"];
    unknown(context, &methods[..if context.offer.declares("/tasks/cancel") { 3 } else { 2 }]).await
}

async fn id_decides(context: &Context) -> Outcome {
    let journey = &journeys(context).await?[0];
    context.send(about(context, "tasks/get", &journey.id)).await?.expect(Answer::Result).setup()?;
    let misleading = about(context, "tasks/get", &journey.id).meta(meta::RELATED_TASK, json!({"taskId": NONEXISTENT}));
    let exchange = context.send(misleading).await?;
    exchange.expect(Answer::Result).about(|| "with another task in related-task".into())
}

async fn cancel(context: &Context) -> Outcome {
    declared(context, "/tasks/cancel")?;
    let (id, _) = another(context).await?;
    let cancellation = context.send(about(context, "tasks/cancel", &id)).await?;
    let after = context.send(about(context, "tasks/get", &id)).await?;
    // A task that has just ended cannot be cancelled, and a cancelled one may be deleted at once.
    match (cancellation.result(), after.result()) {
        (None, Some(task)) if !is_terminal(task) => cancellation.expect(Answer::Result),
        (None, _) => skip("the task had ended before it could be cancelled"),
        (Some(_), Some(_)) => [cancellation, after]
            .iter()
            .try_for_each(|exchange| exchange.expect(Expect::default().having("/result/status", "cancelled"))),
        (Some(_), None) => Ok(()),
    }
}

async fn cancel_ended(context: &Context) -> Outcome {
    declared(context, "/tasks/cancel")?;
    let finished = ended(journeys(context).await?)?.id.clone();
    for (id, state) in [(Some(finished), "has ended"), (cancelled(context).await.ok(), "is cancelled")] {
        let Some(id) = id else { continue };
        let exchange = context.send(about(context, "tasks/cancel", &id)).await?;
        exchange.expect(Expect::error(code::INVALID_PARAMS)).about(|| format!("for a task that {state}"))?;
    }
    Ok(())
}

/// The id of a new task that the server has just called cancelled.
async fn cancelled(context: &Context) -> Outcome<String> {
    declared(context, "/tasks/cancel")?;
    let (id, _) = another(context).await?;
    let cancellation = context.send(about(context, "tasks/cancel", &id)).await?;
    cancellation.expect(Expect::default().having("/result/status", "cancelled")).setup()?;
    Ok(id)
}

/// By the time that a later task of the same kind has ended, so has the work of the cancelled one.
async fn end_is_final(context: &Context) -> Outcome {
    super::end_is_final(context).await?;
    let (true, Ok(id)) = (journeys(context).await?[0].has_ended(), cancelled(context).await) else { return Ok(()) };
    let Ok((later, _)) = another(context).await else { return Ok(()) };
    context.send(about(context, "tasks/result", &later).timeout(context.probe().timeouts.patience())).await?;
    let again = context.send(about(context, "tasks/get", &id)).await?;
    match again.result().map(|task| &task["status"]).filter(|status| *status != "cancelled") {
        Some(status) => fail(&again, format!("a task went from \"cancelled\" to {}", brief(status))),
        None => Ok(()),
    }
}

async fn list(context: &Context) -> Outcome {
    declared(context, "/tasks/list")?;
    let junk = context.call("tasks/list", json!({"cursor": NONEXISTENT})).await?;
    junk.expect(Expect::error(code::INVALID_PARAMS)).about(|| "with a made-up cursor".into())?;
    let Ok([journey, ..]) = journeys(context).await else { return Ok(()) };
    for id in [journey.id.clone()].into_iter().chain(cancelled(context).await.ok()) {
        let (page, is_listed) = look_through_list(context, &id, |draft| context.send(draft)).await?;
        if !is_listed && context.send(about(context, "tasks/get", &id)).await?.result().is_some() {
            return fail(&page, "a task that tasks/get finds is on no page of tasks/list");
        }
    }
    Ok(())
}

/// The page that has this task, or else the last, and which of the two it is.
pub async fn look_through_list<F>(
    context: &Context,
    id: &str,
    send: impl Fn(Draft) -> F,
) -> Outcome<(Arc<Exchange>, bool)>
where
    F: Future<Output = Outcome<Arc<Exchange>>>,
{
    let mut params = json!({});
    for _ in 0..limits::PAGES {
        let page = send(context.request("tasks/list", params)).await?;
        let result = page.expect_result()?;
        let is_listed = result["tasks"].as_array().into_iter().flatten().any(|task| task["taskId"] == id);
        match result["nextCursor"].as_str() {
            Some(cursor) if !is_listed => params = json!({"cursor": cursor}),
            _ => return Ok((page, is_listed)),
        }
    }
    blocked(format!("tasks/list has more than the limit of {} pages", limits::PAGES))
}

async fn ttl_capped(context: &Context) -> Outcome {
    let params = &journeys(context).await?[0].params;
    let creation = context.send(asking(context, params).set("/params/task/ttl", ENDLESS_TTL)).await?;
    let Some((id, result)) = created(&creation).zip(creation.result()) else {
        return creation.expect(Answer::Response);
    };
    context.send(about(context, "tasks/cancel", id)).await?;
    match result["task"]["ttl"].as_f64().is_some_and(|ttl| ttl < ENDLESS_TTL as f64) {
        true => Ok(()),
        false => fail(
            &creation,
            format!("a task that asked for a century was granted the ttl {}", brief(&result["task"]["ttl"])),
        ),
    }
}
