//! What one user has must be out of another's reach. That holds under any scheme, so OAuth need not be claimed.

use std::sync::Arc;

use http::Method;
use mcpassay_protocol::oauth::Secret;
use serde_json::Value;

use super::{Context, guard::Guard, inside, protection, quoted, remote};
use crate::{
    cases::{
        cases,
        mrtr::{
            chain::{asks_for_input, is_completed},
            replay::{on_states, skip_unless_verified},
        },
    },
    catalogue::steps::Base,
    discover::List,
    probe::{Draft, Session},
    transcript::Exchange,
    verdict::{Outcome, Stop, blocked, fail},
};

/// How many resources are read as both users.
const COMPARED_READS: usize = 8;

cases! {
    "oauth/session-isolated" => |context| as_other(context, session),
    "oauth/state-isolated" => |context| as_other(context, state),
    "oauth/public-is-shared" => |context| as_other(context, public_results),
}

/// The second identity, on a connection of its own.
pub(super) struct Other {
    token: Secret,
    session: Session,
}

impl Other {
    pub async fn send(&self, draft: Draft) -> Outcome<Arc<Exchange>> {
        self.session.send(draft.anonymous().header("authorization", format!("Bearer {}", self.token.expose()))).await
    }
}

/// Runs `trial` once the second identity is seen to be let in: otherwise its being refused would prove nothing.
pub(super) async fn as_other(context: &Context, trial: impl AsyncFnOnce(&Context, &Other) -> Outcome) -> Outcome {
    let other = Other { token: other_token(context).await?, session: context.bare().await? };
    let opening = other.send(other.session.opening()).await?;
    if opening.result().is_none() {
        return blocked(format!("the second identity is not let in: {} got {}", opening.subject(), opening.outcome()));
    }
    if !context.revision().is_modern() {
        other.send(other.session.notification("notifications/initialized", Value::Null)).await?;
    }
    let outcome = trial(context, &other).await;
    if other.session.session_id().is_some() {
        // The runner would end it with the first identity's token.
        let _ = other.send(Draft::bodiless(Method::DELETE)).await;
        other.session.abandon().await;
    }
    outcome
}

async fn other_token(context: &Context) -> Outcome<Secret> {
    protection(context).await?;
    inside(context)?;
    let remote = remote(context)?;
    let needed = || Stop::Blocked("it needs another user's token; pass --second-token-env or --mint".into());
    let token = remote.second_token().await.ok_or_else(needed)?;
    match remote.token().is_some_and(|own| own.is(token.expose())) {
        true => blocked("both identities have the same token"),
        false => Ok(token),
    }
}

async fn session(context: &Context, other: &Other) -> Outcome {
    let guard = Guard::new(context).await?;
    let answer = guard.send_token(guard.renumbered(&guard.one_guarded().await?), other.token.expose()).await?;
    match answer.result() {
        Some(_) => fail(&answer, format!("{} was served on another user's session", answer.subject())),
        None => Ok(()),
    }
}

async fn state(context: &Context, other: &Other) -> Outcome {
    on_states(
        context,
        |_| true,
        |round, state| async move {
            skip_unless_verified(context, &round, &state).await?;
            if !asks_for_input(&*other.send(round.sample.again(context)).await?) {
                return blocked("the second identity is not asked for input by the same request");
            }
            let answer = other.send(round.retry(context)).await?;
            if is_completed(&answer) {
                fail(&answer, "a retry with another user's requestState was completed")
            } else {
                Ok(())
            }
        },
    )
    .await
}

async fn public_results(context: &Context, other: &Other) -> Outcome {
    let reads = context.samples.working(List::Resources).into_iter().take(COMPARED_READS);
    let reads = reads.map(|sample| sample.again(context));
    for draft in context.bases(Base::Lists).into_iter().flatten().chain(reads) {
        let anew = || draft.clone().set("/id", context.next_id());
        let ours = context.send(anew()).await?;
        let Some(shared) = public_content(&ours) else { continue };
        let theirs = other.send(anew()).await?;
        // What changes by itself differs for one user too.
        if public_content(&theirs).is_some_and(|content| content != shared)
            && public_content(&*context.send(anew()).await?) == Some(shared)
        {
            let uri = draft.message["params"]["uri"].as_str().map(|uri| format!(" of {}", quoted(uri)));
            let subject = theirs.subject() + &uri.unwrap_or_default();
            return fail(&theirs, format!("{subject} is marked public, but differs from user to user"));
        }
    }
    Ok(())
}

/// A public result, without what may rightly differ each time.
fn public_content(exchange: &Exchange) -> Option<Value> {
    let mut result = exchange.success().filter(|result| result["cacheScope"] == "public")?.as_object()?.clone();
    result.retain(|name, _| !matches!(name.as_str(), "_meta" | "ttlMs" | "nextCursor"));
    Some(result.into())
}
