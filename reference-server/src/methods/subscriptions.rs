//! Hearing of changes: `subscriptions/listen`, and the `resources/subscribe` of the legacy era.

use mcpassay_protocol::{jsonrpc, meta};
use serde_json::{Value, json};

use super::{resources, tasks};
use crate::{
    Error, Result,
    changes::{self, Interests, Notice},
    exchange::Exchange,
    gateway::lock,
    input::needs_tasks,
    message::{Request, take_object, text},
    session::Session,
    tasks::Task,
};

/// Runs until the client cancels it, or ends gracefully when the client's input does.
pub(super) async fn listen(exchange: &Exchange, Request { id, mut params, .. }: Request) -> Result<Value> {
    let gateway = exchange.gateway();
    let filter = take_object(&mut params, "notifications")?.map_or(Value::Null, Value::Object);
    let requested = serde_json::from_value(filter)
        .map_err(|_| Error::invalid_params("`notifications` must be a subscription filter"))?;
    let _place = gateway.0.capacity.stream()?;
    let (mut catalog, mut tasks) = (gateway.catalog().changes(), gateway.0.tasks.changes());
    let granted = grant(exchange, requested).await?;

    let subscription = json!({meta::SUBSCRIPTION_ID: id});
    let mut notices = vec![("notifications/subscriptions/acknowledged", json!({"notifications": granted}))];
    loop {
        for (method, mut params) in notices {
            params["_meta"] = subscription.clone();
            exchange.peer.send(jsonrpc::notification(method, params)).await;
        }
        notices = tokio::select! {
            change = changes::next(&mut catalog) => granted.notices(change),
            task = changes::next(&mut tasks), if !granted.task_ids.is_empty() => match task {
                Some(task) if granted.task_ids.contains(&task.id) => vec![task_notice(&task)],
                Some(_) => vec![],
                None => current_tasks(exchange, &granted).await,
            },
            () = exchange.peer.input_ended() => return Ok(json!({"_meta": subscription})),
        };
    }
}

/// The part of a filter that the gateway offers and the caller may see.
async fn grant(exchange: &Exchange, mut filter: Interests) -> Result<Interests> {
    filter.check_size()?;
    if !filter.task_ids.is_empty() && !exchange.capabilities.tasks {
        return Err(needs_tasks().into());
    }
    let offers = exchange.gateway().catalog().offers();
    filter.tools_list_changed &= offers.tools;
    filter.prompts_list_changed &= offers.prompts;
    filter.resources_list_changed &= offers.resources;
    filter.resource_subscriptions.retain(|uri| offers.resources && resources::authorize(exchange, uri).is_ok());
    for id in std::mem::take(&mut filter.task_ids) {
        if tasks::owned(exchange, &id).await.is_ok() {
            filter.task_ids.insert(id);
        }
    }
    Ok(filter)
}

fn task_notice(task: &Task) -> Notice {
    ("notifications/tasks", task.details())
}

/// For a subscriber that fell behind: every watched task as it now stands.
async fn current_tasks(exchange: &Exchange, granted: &Interests) -> Vec<Notice> {
    let mut notices = Vec::new();
    for id in &granted.task_ids {
        notices.extend(tasks::owned(exchange, id).await.as_ref().map(task_notice));
    }
    notices
}

pub(super) async fn subscribe(exchange: &Exchange, session: &Session, params: &Value) -> Result<Value> {
    let uri = text(params, "uri")?;
    resources::authorize(exchange, uri)?;
    {
        let interests = &mut lock(&session.preferences).interests;
        interests.resource_subscriptions.insert(uri.to_owned());
        interests.check_size().inspect_err(|_| _ = interests.resource_subscriptions.remove(uri))?;
    }
    exchange.gateway().0.sessions.save(session).await?;
    Ok(json!({}))
}

pub(super) async fn unsubscribe(exchange: &Exchange, session: &Session, params: &Value) -> Result<Value> {
    lock(&session.preferences).interests.resource_subscriptions.remove(text(params, "uri")?);
    exchange.gateway().0.sessions.save(session).await?;
    Ok(json!({}))
}
