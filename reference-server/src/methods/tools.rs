//! `tools/call`.

use std::{sync::Arc, time::Duration};

use mcpassay_protocol::{Revision, json::as_integer};
use serde_json::Value;

use crate::{
    Call, Error, Operation, Output, Result, TaskSupport, Tool,
    audit::{Category, Pending},
    catalog::Kind,
    error::{CRASH_TEXT, consult},
    exchange::Exchange,
    input::{Passage, Retry, needs_tasks, pass_gate},
    message::{take_object, text},
    tasks,
};

/// How a call is to be run.
enum Mode {
    Inline,
    Task { ttl: Duration },
}

pub(super) async fn call(exchange: &Arc<Exchange>, mut params: Value) -> Result<Value> {
    let name = text(&params, "name")?.to_owned();
    let tool = exchange.gateway().catalog().tools.get(&name).ok_or_else(|| super::unknown("tool", &name))?;
    let arguments = take_object(&mut params, "arguments")?.unwrap_or_default().into();
    let retry = Retry::take(&mut params, exchange.revision)?;
    let call = Call::new(exchange.clone(), name, arguments);
    let mode = mode(&tool, &call, &mut params)?;

    let row = begin_row(exchange, &tool, &call.arguments).await;
    match (admit(&tool, call, retry).await, mode) {
        (Ok(Passage::Suspended(result)), _) => {
            row.discard();
            Ok(result)
        }
        (Ok(Passage::Run(call)), Mode::Task { ttl }) => {
            row.discard();
            Box::pin(tasks::start(tool, *call, ttl, run_as_task)).await
        }
        (Ok(Passage::Run(call)), Mode::Inline) => conclude(&tool, tool.run(*call).await, exchange.revision, row),
        (Ok(Passage::Answered(output)), _) => conclude(&tool, Ok(output), exchange.revision, row),
        (Err(error), _) => {
            row.refuse(&error, &tool.behavior.redaction);
            match error {
                Error::Failed(text) => Ok(tool_error(text)),
                error => Err(error),
            }
        }
    }
}

async fn admit(tool: &Tool, call: Call, retry: Retry) -> Result<Passage> {
    let exchange = &call.exchange;
    exchange.authorize(Operation::Use, tool, tool.key(), &call.arguments)?;
    let rate_limit = exchange.gateway().config().rate_limit.as_ref();
    if rate_limit.is_some_and(|limit| !limit.admits(exchange.peer.subject().unwrap_or_default())) {
        return Err(Error::busy("Too many tool calls; try again in a second"));
    }
    match tool.check_arguments(&call.arguments) {
        // Before 2025-11-25, bad arguments are a protocol error rather than something for the model to read.
        Err(Error::Failed(fault)) if exchange.revision < Revision::V2025_11_25 => Err(Error::invalid_params(fault)),
        Err(error) => Err(error),
        Ok(()) => pass_gate(tool, call, retry).await,
    }
}

fn mode(tool: &Tool, call: &Call, params: &mut Value) -> Result<Mode> {
    let (support, config) = (tool.behavior.tasks, call.gateway().config());
    let ttl = config.limits.task_ttl;
    if call.revision().is_modern() {
        let is_wanted = || config.task_rule.as_ref().and_then(|rule| consult(|| rule(call))).unwrap_or(true);
        return match (support, call.exchange.capabilities.tasks) {
            (TaskSupport::Required, false) => Err(needs_tasks().into()),
            (TaskSupport::Required, true) => Ok(Mode::Task { ttl }),
            (TaskSupport::Optional, true) if call.identity().is_ok() && is_wanted() => Ok(Mode::Task { ttl }),
            _ => Ok(Mode::Inline),
        };
    }
    let has_tasks = call.revision() == Revision::V2025_11_25 && call.gateway().catalog().offers().tasks;
    match (support, if has_tasks { take_object(params, "task")? } else { None }) {
        (TaskSupport::Required, _) if !has_tasks => Err(super::unknown("tool", tool.key())),
        (TaskSupport::Required, None) => Err(Error::method_not_found("This tool must be called as a task")),
        (TaskSupport::Forbidden, Some(_)) => Err(Error::method_not_found("This tool cannot be called as a task")),
        (_, None) => Ok(Mode::Inline),
        (_, Some(task)) => Ok(Mode::Task { ttl: task.get("ttl").map_or(Ok(ttl), requested_ttl)? }),
    }
}

fn requested_ttl(ttl: &Value) -> Result<Duration> {
    let millis = as_integer(ttl).filter(|millis| *millis >= 0);
    let millis = millis.ok_or_else(|| Error::invalid_params("`task.ttl` must be a whole number of milliseconds"))?;
    Ok(Duration::from_millis(millis.try_into().unwrap_or(u64::MAX)))
}

async fn run_as_task(tool: Arc<Tool>, call: Call) -> Result<Value> {
    let exchange = call.exchange.clone();
    let row = begin_row(&exchange, &tool, &call.arguments).await;
    conclude(&tool, tool.run(call).await, exchange.revision, row)
}

async fn begin_row<'a>(exchange: &'a Exchange, tool: &Tool, arguments: &Value) -> Pending<'a> {
    let row = exchange.gateway().audit().begin(Category::Tool, tool.key(), "call", exchange.identity()).await;
    row.with_arguments(arguments, &tool.behavior.redaction)
}

/// Turns how a handler ended into what the client gets, and into its audit row.
fn conclude(tool: &Tool, outcome: Result<Output>, revision: Revision, row: Pending<'_>) -> Result<Value> {
    let result = outcome.and_then(|output| {
        tool.check_structure(&output)?;
        super::deliver(Kind::Tool, output, revision)
    });
    let reported = result.as_ref().ok().filter(|result| result["isError"] == true);
    let reported = reported.map(|result| Error::failed(result["content"][0]["text"].as_str().unwrap_or_default()));
    row.end(result.as_ref().err().or(reported.as_ref()));
    match result {
        Err(Error::Failed(text)) => Ok(tool_error(text)),
        Err(Error::Crashed(_)) => Ok(tool_error(CRASH_TEXT)),
        result => result,
    }
}

fn tool_error(text: impl Into<String>) -> Value {
    Output::text(text).with("isError", true).0
}
