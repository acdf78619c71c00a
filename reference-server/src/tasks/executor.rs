//! Creating a task, and running it here or handing it to the host.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value, json};

use super::{Insertion, Owner, State, Task, TaskError, TaskHandle, failure, handle::MAX_INPUT_BYTES};
use crate::{Call, Error, Result, Tool, message::exceeds, seal, store};

const MIN_TTL: Duration = Duration::from_mins(1);
const MAX_TTL: Duration = Duration::from_hours(7 * 24);
/// A task whose executor has been silent this long died with its process.
const LEASE: Duration = Duration::from_secs(45);

/// Stores a task for `call` and answers with it. `run` gives the tool's result, as it would be sent inline.
pub(crate) async fn start<F>(
    tool: Arc<Tool>,
    call: Call,
    ttl: Duration,
    run: impl FnOnce(Arc<Tool>, Call) -> F + Send + 'static,
) -> Result<Value>
where
    F: Future<Output = Result<Value>> + Send + 'static,
{
    if exceeds(&call.arguments, MAX_INPUT_BYTES) {
        return Err(TaskError::TooLarge("arguments", MAX_INPUT_BYTES).into());
    }
    let task = new_task(&tool, &call, ttl)?;
    // Apart from the request, so that a client that leaves cannot strand a stored task that nothing runs.
    let task = tokio::spawn(launch(task, tool, call, run)).await.map_err(Error::crashed)??;
    let mut result = task.summary();
    if !task.revision.is_modern() {
        return Ok(json!({"task": result}));
    }
    result["resultType"] = "task".into();
    Ok(result)
}

fn new_task(tool: &Tool, call: &Call, ttl: Duration) -> Result<Task> {
    let (gateway, exchange, now) = (call.gateway(), &call.exchange, store::now());
    let limits = &gateway.config().limits;
    // The task must last as long as the state that approved it, or a repeat of that retry would run the tool again.
    let approval = call.idempotency_key.as_ref().map_or(Duration::ZERO, |_| limits.input_ttl);
    Ok(Task {
        id: seal::random_id(),
        owner: Owner::of(exchange)?,
        tool: tool.key().to_owned(),
        revision: exchange.revision,
        session: exchange.session.as_ref().and_then(|session| session.terms.id.clone()),
        capabilities: exchange.capabilities,
        state: State::Working,
        created: now,
        updated: now,
        ttl: store::millis(ttl.max(approval).clamp(MIN_TTL, MAX_TTL)),
        poll_interval: store::millis(limits.task_poll_interval),
        round: 0,
        answers: Map::new(),
        lease: (gateway.0.store.is_file && !tool.behavior.is_hosted).then(|| now + store::millis(LEASE)),
    })
}

async fn launch<F>(task: Task, tool: Arc<Tool>, mut call: Call, run: impl FnOnce(Arc<Tool>, Call) -> F) -> Result<Task>
where
    F: Future<Output = Result<Value>> + Send + 'static,
{
    let gateway = call.gateway().clone();
    let (key, max_live) = (call.idempotency_key.get_or_insert(task.id.clone()), gateway.config().limits.live_tasks);
    let task = match gateway.0.tasks.insert(task, key.clone(), max_live).await? {
        Insertion::New(task) => task,
        Insertion::Existing(task) => return Ok(task),
        Insertion::TooMany => return Err(Error::invalid_params(format!("The limit is {max_live} unfinished tasks"))),
    };
    let handle = gateway.task(&task.id);
    let call = call.into_task(handle.clone());
    if !tool.behavior.is_hosted {
        tokio::spawn(execute(handle, task.lease.is_some(), run(tool, call)));
        return Ok(task);
    }
    match tool.run(call).await {
        // If the host has ended the task in the meantime, that stands.
        Err(error) if handle.fail(error.to_rpc()).await.is_ok() => Err(error),
        _ => Ok(task),
    }
}

/// Runs the work until it is done, or until the task is cancelled or expires, which drops it.
async fn execute(handle: TaskHandle, is_leased: bool, work: impl Future<Output = Result<Value>>) {
    let outcome = tokio::select! {
        outcome = work => outcome,
        Ok(()) = handle.ended() => return,
        () = hold_lease(&handle), if is_leased => return,
    };
    let state = outcome.map_or_else(|error| State::Failed(error.to_rpc()), State::Completed);
    if let Err(error @ (TaskError::TooLarge(..) | TaskError::Store(_))) = handle.end(state).await {
        let _ = handle.end(failure(Error::from(error).to_rpc().message)).await;
    }
}

async fn hold_lease(handle: &TaskHandle) {
    loop {
        tokio::time::sleep(LEASE / 4).await;
        let renewed = handle.renew_lease(store::now() + store::millis(LEASE)).await;
        if matches!(renewed, Err(TaskError::Conflict | TaskError::NotFound)) {
            return;
        }
    }
}
