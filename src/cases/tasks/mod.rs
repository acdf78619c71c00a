//! Tasks: the extension of the modern era, and what it shares with the tasks of 2025-11-25.

pub(super) mod journey;
pub(super) mod legacy;

use std::sync::Arc;

pub use journey::{Journey, journeys};
use mcpassay_protocol::{headers, jsonrpc::code, meta, schema::Validity, shape};
use serde_json::{Value, json};

use self::journey::{about, create, created, is_terminal};
use super::{Context, cases, headers::mismatch, secrecy::Weakness};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::List,
    probe::NONEXISTENT,
    results::Transport,
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, blocked, combine, fail, skip},
};

cases! {
    "tasks/found-at-once" => found_at_once,
    "tasks/result" => result,
    "tasks/ids-unguessable" => ids_unguessable,
    "tasks/end-is-final" => end_is_final,
    "tasks/get-unknown" => |context| unknown(context, &["tasks/get"]),
    "tasks/change-unknown" => |context| unknown(context, &["tasks/update", "tasks/cancel"]),
    "tasks/stray-answers" => stray_answers,
    "tasks/cancel" => cancel,
    "tasks/extension-needed" => extension_needed,
    "tasks/required-refused" => required_refused,
    "tasks/name-header" => name_header,
}

fn ended(journeys: &[Journey]) -> Outcome<&Journey> {
    journeys
        .iter()
        .find(|journey| journey.has_ended())
        .map_or_else(|| blocked("no task ended in time; a longer --timeout waits longer"), Ok)
}

/// Another task like one that has been seen.
pub(super) async fn another(context: &Context) -> Outcome<(String, Arc<Exchange>)> {
    let creation = create(context, &journeys(context).await?[0].params).await?;
    match created(&creation).map(str::to_owned) {
        Some(id) => Ok((id, creation)),
        None => blocked("the tool made no second task"),
    }
}

async fn found_at_once(context: &Context) -> Outcome {
    let found = |journey: &Journey| {
        journey.polls[0].expect(Answer::Result)?;
        journey.polls[0].expect(Expect::default().having("/result/taskId", journey.id.as_str()))
    };
    combine(
        journeys(context).await?.iter().map(|journey| found(journey).about(|| "right after the task was made".into())),
    )
}

async fn result(context: &Context) -> Outcome {
    combine(journeys(context).await?.iter().filter_map(|journey| {
        let (exchange, result) = match &journey.retrieval {
            Some((retrieval, after)) if after.result()?["status"] == "completed" => {
                (retrieval, retrieval.response()?.get("result"))
            }
            Some(_) => return None,
            None => (
                journey.last(),
                Some(journey.last().result().filter(|task| task["status"] == "completed")?.get("result")?),
            ),
        };
        Some(match result.map_or_else(|| Some("is an error".into()), |result| flaw(context, journey, result)) {
            Some(flaw) => fail(
                exchange,
                format!("the result of the completed task of {} {flaw}", brief(&journey.tool.as_str().into())),
            ),
            None => Ok(()),
        })
    }))
}

/// How a task's result differs from any that its call could have returned.
fn flaw(context: &Context, journey: &Journey, result: &Value) -> Option<String> {
    let inspection = shape::result(context.revision(), &json!({"method": "tools/call"}), result)?;
    if let Some(violation) = inspection.violations.iter().find(|violation| violation.within == shape::Within::Other) {
        return Some(format!("is no tool result: {violation}"));
    }
    let tool = context.conversation().tool(&journey.tool).filter(|_| result["isError"] != true)?;
    match tool.output_validator()?.validate(&result["structuredContent"]) {
        Validity::Invalid(mismatch) => Some(format!("breaks the outputSchema: {}", mismatch.message)),
        _ => None,
    }
}

async fn ids_unguessable(context: &Context) -> Outcome {
    let draw = || async {
        let (id, creation) = another(context).await?;
        context.send(about(context, "tasks/cancel", &id)).await?;
        Ok((id.into_bytes(), creation))
    };
    // On 2025-11-25 an id need not be secret where the task is bound to its caller.
    let is_bound = context.transport() == Transport::Stdio
        || context.probe().target.remote().is_some_and(|remote| remote.has_credentials());
    match Weakness::among(draw).await? {
        Some((weakness, _)) if weakness != Weakness::Repeated && is_bound && !context.revision().is_modern() => Ok(()),
        Some((weakness, creation)) => fail(&creation, format!("task ids {weakness}")),
        None => Ok(()),
    }
}

async fn end_is_final(context: &Context) -> Outcome {
    let journey = ended(journeys(context).await?)?;
    let again = context.send(about(context, "tasks/get", &journey.id)).await?;
    match again.result().zip(journey.last().result()).map(|(now, then)| (&now["status"], &then["status"])) {
        Some((now, then)) if now != then => fail(&again, format!("a task went from {} to {}", brief(then), brief(now))),
        Some(_) => Ok(()),
        None => skip("the ended task was no longer kept"),
    }
}

pub(super) async fn unknown(context: &Context, methods: &[&'static str]) -> Outcome {
    let trials = methods.iter().map(|method| async move {
        context.send(about(context, method, NONEXISTENT)).await?.expect(Expect::error(code::INVALID_PARAMS))
    });
    context.all_of(trials).await.about(|| "for a task that does not exist".into())
}

async fn stray_answers(context: &Context) -> Outcome {
    let updates = journeys(context).await?.iter().filter_map(|journey| journey.updates.first());
    combine(
        updates.map(|update| update.expect(Answer::Result).about(|| "with one answer that was not asked for".into())),
    )
}

async fn cancel(context: &Context) -> Outcome {
    let (id, _) = another(context).await?;
    let cancellation = context.send(about(context, "tasks/cancel", &id)).await?;
    let after = context.send(about(context, "tasks/get", &id)).await?;
    if cancellation.result().is_none() && after.result().is_none_or(is_terminal) {
        return skip("the task had ended before it could be cancelled");
    }
    cancellation.expect(Answer::Result)
}

async fn extension_needed(context: &Context) -> Outcome {
    let id = journeys(context).await?[0].id.as_str();
    let plain = |method| context.request(method, json!({"taskId": id}));
    let mut drafts =
        vec![plain("tasks/get"), plain("tasks/update").set("/params/inputResponses", json!({})), plain("tasks/cancel")];
    drafts.push(context.request("subscriptions/listen", json!({"notifications": {"taskIds": [id]}})));
    let trials = drafts.into_iter().map(|draft| async {
        let mut live = context.open(draft).await?;
        let is_open = live.next().await.is_some_and(|first| first.get("method").is_some());
        let exchange = if is_open { live.close() } else { live.finish().await };
        match exchange.error_code() {
            Some(code::METHOD_NOT_FOUND) if exchange.method() == Some("subscriptions/listen") => {
                skip("the server has no subscriptions")
            }
            _ if is_open => fail(&exchange, format!("{} was taken up without the extension", exchange.subject())),
            _ => {
                exchange.expect(Expect::error(code::MISSING_CLIENT_CAPABILITY)).about(|| "without the extension".into())
            }
        }
    });
    context.all_of(trials).await
}

/// The samples did not declare the extension. A tool that refused them, and then succeeded as a task, needs it.
async fn required_refused(context: &Context) -> Outcome {
    let pointer = format!(
        "/data/requiredCapabilities/extensions/{}",
        mcpassay_protocol::json::pointer_step(meta::TASKS_EXTENSION)
    );
    combine(journeys(context).await?.iter().filter_map(|journey| {
        let plain = &context.samples.of(List::Tools).find(|sample| sample.params == journey.params)?.exchange;
        let has_succeeded = |task: &Value| task["status"] == "completed" && task["result"]["isError"] != true;
        let error = plain.error().filter(|_| journey.last().result().is_some_and(has_succeeded))?;
        Some(plain.expect(Expect::error(code::MISSING_CLIENT_CAPABILITY)).and_then(
            |()| match error.pointer(&pointer) {
                Some(_) => Ok(()),
                None => fail(plain, "the error does not name the tasks extension in data.requiredCapabilities"),
            },
        ))
    }))
}

async fn name_header(context: &Context) -> Outcome {
    let journey = &journeys(context).await?[0];
    journey.last().expect(Answer::Result).setup()?;
    context.send(about(context, "tasks/get", &journey.id).header(headers::NAME, NONEXISTENT)).await?.expect(mismatch())
}
