//! The sessions of legacy Streamable HTTP.

use std::sync::Arc;

use http::Method;
use serde_json::Value;

use super::{Context, cases, secrecy::Weakness};
use crate::{
    catalogue::steps::Expect,
    probe::{Draft, Session},
    transcript::Exchange,
    verdict::{Outcome, OutcomeExt, blocked, fail, skip},
};

cases! {
    "http/session-id-unguessable" => unguessable,
    "http/session-ended" => ended,
    "http/session-delete" => deletable,
}

async fn new_id(context: &Context) -> Outcome<(Vec<u8>, Arc<Exchange>)> {
    let session = context.bare().await?;
    let opening = session.send(session.opening()).await?;
    match session.session_id() {
        Some(id) => Ok((id.as_bytes().to_vec(), opening)),
        None => blocked("a second session could not be opened"),
    }
}

async fn unguessable(context: &Context) -> Outcome {
    match Weakness::among(|| new_id(context)).await? {
        Some((weakness, opening)) => fail(&opening, format!("session ids {weakness}")),
        None => Ok(()),
    }
}

async fn delete(context: &Context) -> Outcome<(Session, Arc<Exchange>)> {
    let session = context.fresh().await?;
    if session.session_id() == context.session_id() {
        return blocked("every session has the same id, so none can be ended alone");
    }
    let deletion = session.send(Draft::bodiless(Method::DELETE)).await?;
    // There is nothing left to delete when the case ends.
    session.abandon().await;
    Ok((session, deletion))
}

async fn ended(context: &Context) -> Outcome {
    let (session, deletion) = delete(context).await?;
    match deletion.status() {
        Some(200..300) => {}
        Some(405) => return skip("the server does not let clients end sessions"),
        _ => return blocked(format!("DELETE got {}", deletion.outcome())),
    }
    let after = session.send(session.heartbeat()).await?;
    if deletion.status() == Some(202) && after.result().is_some() {
        return blocked("the server accepted DELETE for later, and the session still works");
    }
    after.expect(Expect::status(404)).about(|| "after DELETE".into())?;
    let patience = context.probe().timeouts.patience();
    for draft in [session.notification("notifications/initialized", Value::Null), Draft::bodiless(Method::GET)] {
        let other = session.open(draft.timeout(patience)).await?.close();
        if let Some(status @ 200..300) = other.status() {
            return fail(&other, format!("after DELETE, {} got HTTP {status}; expected HTTP 404", other.subject()));
        }
    }
    Ok(())
}

async fn deletable(context: &Context) -> Outcome {
    let (_, deletion) = delete(context).await?;
    deletion.expect(Expect { status: vec![200, 202, 204, 405], ..Expect::default() })
}
