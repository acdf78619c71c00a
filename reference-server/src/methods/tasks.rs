//! The `tasks/*` methods of the modern extension and of 2025-11-25.

use mcpassay_protocol::meta;
use serde_json::{Value, json};

use super::lists::Cursor;
use crate::{
    Error, Result,
    exchange::Exchange,
    input::{ask_directly, needs_tasks},
    message::{take_object, text},
    tasks::{Owner, State, Task, TaskError},
};

/// The caller's own task. Someone else's looks the same as one that never existed.
pub(super) async fn owned(exchange: &Exchange, id: &str) -> Result<Task> {
    let owner = Owner::of(exchange)?;
    let task = exchange.gateway().task(id).read().await?;
    Ok((task.owner == owner).then_some(task).ok_or(TaskError::NotFound)?)
}

async fn named(exchange: &Exchange, params: &Value) -> Result<Task> {
    if exchange.revision.is_modern() && !exchange.capabilities.tasks {
        return Err(needs_tasks().into());
    }
    owned(exchange, text(params, "taskId")?).await
}

pub(super) async fn get(exchange: &Exchange, params: &Value) -> Result<Value> {
    let task = named(exchange, params).await?;
    Ok(if exchange.revision.is_modern() { task.details() } else { task.summary() })
}

pub(super) async fn update(exchange: &Exchange, mut params: Value) -> Result<Value> {
    let task = named(exchange, &params).await?;
    let responses = take_object(&mut params, "inputResponses")?;
    let responses = responses.ok_or_else(|| Error::invalid_params("`inputResponses` must be an object"))?;
    exchange.gateway().task(&task.id).answer(&task, responses).await?;
    Ok(json!({}))
}

pub(super) async fn cancel(exchange: &Exchange, params: &Value) -> Result<Value> {
    let task = named(exchange, params).await?;
    match exchange.gateway().task(&task.id).end(State::Cancelled).await {
        Ok(_) | Err(TaskError::Conflict) if exchange.revision.is_modern() => Ok(json!({})),
        cancelled => Ok(cancelled?.summary()),
    }
}

/// Waits for the task to end, and meanwhile puts its questions to the client.
pub(super) async fn result(exchange: &Exchange, params: &Value) -> Result<Value> {
    let handle = exchange.gateway().task(&named(exchange, params).await?.id);
    let _place = exchange.gateway().0.capacity.stream()?;
    loop {
        let task = handle.until(|task| task.state != State::Working).await?;
        match &task.state {
            State::Completed(result) => {
                let mut result = result.clone();
                result["_meta"][meta::RELATED_TASK] = json!({"taskId": task.id});
                return Ok(result);
            }
            State::Failed(error) => return Err(error.clone().into()),
            State::InputRequired(requests) => tokio::select! {
                answers = ask_directly(exchange, requests, Some(&task.id)) => match answers {
                    Ok(answers) => handle.answer(&task, answers.0).await?,
                    Err(error) => drop(handle.fail(error.to_rpc()).await),
                },
                moved_on = handle.until(|now| now.state != task.state) => drop(moved_on?),
            },
            State::Cancelled | State::Working => return Err(Error::invalid_params("The task was cancelled")),
        }
    }
}

pub(super) async fn list(exchange: &Exchange, params: &Value) -> Result<Value> {
    let (gateway, cursor) = (exchange.gateway(), Cursor::read("tasks/list", params)?);
    let size = gateway.config().page_size;
    let tasks = gateway.0.tasks.list(Owner::of(exchange)?, cursor.after.clone(), size.saturating_add(1)).await?;
    Ok(cursor.page("tasks", "taskId", size, tasks.iter().map(Task::summary)))
}
