//! What one user has must be out of another's reach.

use mcpassay_protocol::oauth::Secret;

use super::{Context, guard::Guard, inside, protection, remote};
use crate::{
    cases::cases,
    verdict::{Outcome, Stop, blocked, fail},
};

cases! {
    "oauth/session-isolated" => session,
}

/// The second identity's token. Isolation holds under any scheme, so OAuth need not be claimed.
async fn other_user(context: &Context) -> Outcome<Secret> {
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

async fn session(context: &Context) -> Outcome {
    let (other, guard) = (other_user(context).await?, Guard::new(context).await?);
    let own = context.bare().await?;
    let opening = own.send(own.opening().header("authorization", format!("Bearer {}", other.expose()))).await?;
    if opening.result().is_none() {
        return blocked(format!("the second identity is not let in: initialize got {}", opening.outcome()));
    }
    let answer = guard.send_token(guard.one_guarded().await?, other.expose()).await?;
    match answer.result() {
        Some(_) => fail(&answer, format!("{} was served on another user's session", answer.subject())),
        None => Ok(()),
    }
}
