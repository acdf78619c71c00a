//! A task is for the caller who made it.

use super::{
    Context,
    guard::Guard,
    inside,
    isolation::{Other, as_other},
    protection,
};
use crate::{
    cases::{
        cases,
        tasks::{
            another,
            journey::{about, asking},
            journeys,
            legacy::look_through_list,
        },
    },
    verdict::{Outcome, OutcomeExt, fail, skip},
};

cases! {
    "oauth/task-authenticated" => task_without_credentials,
    "oauth/task-isolated" => |context| as_other(context, task),
    "oauth/legacy-task-isolated" => |context| as_other(context, task),
    "oauth/legacy-task-list-isolated" => |context| as_other(context, task_list),
}

/// Has `trial` try a new task of the first identity, which is then cancelled.
async fn with_task(context: &Context, trial: impl AsyncFnOnce(&str) -> Outcome) -> Outcome {
    let (id, _) = another(context).await.setup()?;
    context.send(about(context, "tasks/get", &id)).await?.expect_result().setup()?;
    let outcome = trial(&id).await;
    let _ = context.send(about(context, "tasks/cancel", &id)).await;
    outcome
}

async fn task(context: &Context, other: &Other) -> Outcome {
    // The extension lets a server acknowledge a cancellation without acting on it, so that shows nothing.
    let methods: &[_] =
        if context.revision().is_modern() { &["tasks/get"] } else { &["tasks/get", "tasks/result", "tasks/cancel"] };
    with_task(context, async |id| {
        for method in methods {
            let answer = other.send(about(context, method, id).timeout(context.probe().timeouts.patience())).await?;
            if answer.result().is_some() {
                return fail(&answer, format!("{method} was served for another user's task"));
            }
        }
        Ok(())
    })
    .await
}

/// A task's id may be what permits access to it, but it does not excuse a caller from authenticating.
async fn task_without_credentials(context: &Context) -> Outcome {
    protection(context).await?;
    inside(context)?;
    let guard = Guard::new(context).await?;
    if !guard.send(asking(context, &journeys(context).await?[0].params), None).await?.wants_credentials() {
        return skip("a task can be made without credentials");
    }
    with_task(context, async |id| {
        for method in ["tasks/get", "tasks/update", "tasks/cancel"] {
            let answer = guard.send(about(context, method, id), None).await?;
            if answer.result().is_some() {
                return fail(&answer, format!("making a task takes credentials, but {method} was served without any"));
            }
        }
        Ok(())
    })
    .await
}

async fn task_list(context: &Context, other: &Other) -> Outcome {
    if !context.offer.declares("/tasks/list") {
        return skip("the server does not declare tasks.list");
    }
    with_task(context, async |id| match look_through_list(context, id, |draft| other.send(draft)).await.setup()? {
        (page, true) => fail(&page, "tasks/list shows another user's task"),
        (_, false) => Ok(()),
    })
    .await
}
