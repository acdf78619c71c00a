//! Calls of tools that do not exist, and calls with arguments that are missing, malformed or invalid.

use std::{collections::HashSet, sync::Arc};

use mcpassay_protocol::{
    generate::{self, Generator},
    jsonrpc::code,
};
use serde_json::{Value, json};

use super::{Context, cases, headers::swap_case};
use crate::{
    catalogue::steps::Answer,
    discover::{List, Sample},
    probe::{Draft, NONEXISTENT},
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, combine, fail, skip},
};

cases! {
    "tools/unknown-tool" => unknown_tool,
    "tools/unknown-tool-error" => unknown_tool_error,
    "tools/name-case-sensitive" => name_case_sensitive,
    "tools/malformed-call" => malformed_call,
    "tools/arguments-validated" => arguments_validated,
    "tools/invalid-arguments-in-result" => invalid_arguments_in_result,
    "tools/arguments-optional" => arguments_optional,
    "tools/listed-callable" => listed_callable,
}

/// How many tools get invalid arguments.
const PROBED_TOOLS: usize = 24;
/// How many invalid calls are made on the newest revision of each era, and on the others.
const INVALID_CALLS: usize = 20;
const INVALID_CALLS_EARLY: usize = 4;

fn call(context: &Context, name: &str, arguments: &Value) -> Draft {
    context.request("tools/call", json!({"name": name, "arguments": arguments}))
}

/// Passes on an error of either kind. A task or a request for input may yet end in one.
fn expect_refusal(exchange: &Arc<Exchange>) -> Outcome {
    if exchange.success().is_none() && exchange.result().is_some_and(|result| result["isError"] != true) {
        return skip("the tool did not answer at once");
    }
    exchange.expect_one_of(&[Answer::Rejection.into(), Answer::ToolError.into()])
}

async fn call_unknown(context: &Context) -> Outcome<Arc<Exchange>> {
    context.send(call(context, &format!("{NONEXISTENT}-tool"), &json!({}))).await
}

async fn unknown_tool(context: &Context) -> Outcome {
    expect_refusal(&call_unknown(context).await?).about(|| "for a tool that does not exist".into())
}

async fn unknown_tool_error(context: &Context) -> Outcome {
    let exchange = call_unknown(context).await?;
    expect_refusal(&exchange).setup()?;
    exchange.expect(Answer::Error).about(|| "for a tool that does not exist".into())
}

async fn name_case_sensitive(context: &Context) -> Outcome {
    let sample = context.working(List::Tools)?;
    let Some(swapped) = swap_case(&sample.name).filter(|swapped| context.conversation().tool(swapped).is_none()) else {
        return skip("the tool's name has no other spelling that is free");
    };
    let exchange = context.send(call(context, &swapped, &sample.params["arguments"])).await?;
    if exchange.success().is_some() {
        unknown_tool(context).await.setup()?;
    }
    expect_refusal(&exchange)
        .about(|| format!("with {} spelled {}", brief(&sample.name.as_str().into()), brief(&swapped.into())))
}

async fn malformed_call(context: &Context) -> Outcome {
    let mut drafts = vec![
        ("with no name", context.request("tools/call", json!({}))),
        ("with a number as the name", context.request("tools/call", json!({"name": 7, "arguments": {}}))),
    ];
    // A tool that takes no input has none to validate.
    let has_input = |sample: &&Sample| sample.params["arguments"] != json!({});
    if let Some(sample) = context.samples.working(List::Tools).into_iter().find(has_input) {
        drafts.push(("with a string as the arguments", call(context, &sample.name, &"x".into())));
    }
    let trial = |(flaw, draft): (&'static str, Draft)| async move {
        expect_refusal(&context.send(draft).await?).about(|| flaw.into())
    };
    context.all_of(drafts.into_iter().map(trial).collect::<Vec<_>>()).await
}

/// Arguments that break one constraint of a tool that works, and that no lenient validator would repair.
struct InvalidCall<'a> {
    tool: &'a str,
    arguments: generate::Sample,
}

impl InvalidCall<'_> {
    async fn send(&self, context: &Context) -> Outcome<Arc<Exchange>> {
        context.send(call(context, self.tool, &self.arguments.value)).await
    }

    fn describe(&self) -> String {
        let generate::Sample { pointer, what, .. } = &self.arguments;
        format!(
            "for tool {} with invalid arguments (at {}: {what})",
            brief(&self.tool.into()),
            brief(&pointer.as_str().into())
        )
    }
}

/// Each kind of constraint comes first, then each tool, then each kind on each tool, then each argument.
fn invalid_calls<'a>(context: &'a Context) -> Outcome<Vec<InvalidCall<'a>>> {
    context.working(List::Tools)?;
    let mut names = HashSet::new();
    let working = context.samples.of(List::Tools).filter(|sample| sample.exchange.success().is_some());
    let per_tool = working.filter(|sample| names.insert(&sample.name)).map(|sample| spoil(context, &sample.name));
    let calls: Vec<_> = per_tool.filter(|calls| !calls.is_empty()).take(PROBED_TOOLS).flatten().collect();
    if calls.is_empty() {
        return skip("no tool that works constrains its arguments");
    }
    let mut covered = HashSet::new();
    let mut repeats = |InvalidCall { tool, arguments }: &InvalidCall<'a>| {
        let (tool, kind, place) = (Some(*tool), arguments.broken, Some(arguments.pointer.clone()));
        let aspects = [(None, kind, None), (tool, None, None), (tool, kind, None), (tool, kind, place)];
        aspects.map(|aspect| !covered.insert(aspect))
    };
    let mut ranked: Vec<_> = calls.into_iter().map(|call| (repeats(&call), call)).collect();
    ranked.sort_by_key(|(repeats, _)| *repeats);
    Ok(ranked.into_iter().map(|(_, call)| call).collect())
}

fn spoil<'a>(context: &Context, tool: &'a str) -> Vec<InvalidCall<'a>> {
    let generator = context.conversation().tool(tool).and_then(|tool| Generator::new(tool.input_schema()).ok());
    let samples = generator.map(|generator| generator.invalid()).unwrap_or_default().into_iter();
    let plain = samples.filter(|sample| !sample.coercible && sample.value.is_object() && !sample.pointer.is_empty());
    plain.map(|arguments| InvalidCall { tool, arguments }).collect()
}

async fn arguments_validated(context: &Context) -> Outcome {
    let mut calls = invalid_calls(context)?;
    let is_newest = context.revision().is_modern()
        || context.offer.accepted.iter().all(|other| other.is_modern() || *other <= context.revision());
    calls.truncate(if is_newest { INVALID_CALLS } else { INVALID_CALLS_EARLY });
    let trials =
        calls.iter().map(|call| async { expect_refusal(&call.send(context).await?).about(|| call.describe()) });
    context.all_of(trials.collect::<Vec<_>>()).await
}

async fn invalid_arguments_in_result(context: &Context) -> Outcome {
    let calls = invalid_calls(context)?;
    // A bad argument that also travels as a header may be refused before the tool is reached.
    let has_headers = |name| context.conversation().tool(name).is_some_and(|tool| !tool.bindings().is_empty());
    let Some(call) = calls.iter().find(|call| !has_headers(call.tool)) else {
        return skip("every tool that constrains its arguments mirrors some as headers");
    };
    let exchange = call.send(context).await?;
    expect_refusal(&exchange).setup()?;
    exchange.expect(Answer::ToolError).about(|| call.describe())
}

async fn arguments_optional(context: &Context) -> Outcome {
    context.working(List::Tools)?;
    let working = context.samples.working(List::Tools);
    let Some(sample) = working.iter().find(|sample| sample.params["arguments"] == json!({})) else {
        return skip("every tool that works needs arguments");
    };
    let exchange = context.send(sample.again(context).remove("/params/arguments")).await?;
    let circumstance = || format!("for tool {} with `arguments` left out", brief(&sample.name.as_str().into()));
    match exchange.expect_result().about(circumstance)?["isError"] == true {
        true => fail(&exchange, format!("{}, the result has isError, but not with {{}}", circumstance())),
        false => Ok(()),
    }
}

/// Generated arguments may be refused, and a tool may need a task or more of the client.
async fn listed_callable(context: &Context) -> Outcome {
    let needs_task = |name| {
        context
            .conversation()
            .tool(name)
            .is_some_and(|tool| tool.definition()["execution"]["taskSupport"] == "required")
    };
    let answered = context.samples.of(List::Tools).filter(|sample| sample.exchange.response().is_some());
    combine(answered.filter(|sample| !needs_task(&sample.name)).map(|Sample { name, exchange, .. }| {
        let call = format!("a valid call of the listed tool {}", brief(&name.as_str().into()));
        match exchange.error_code() {
            Some(code::METHOD_NOT_FOUND | code::INTERNAL_ERROR) => {
                fail(exchange, format!("{call} got {}", exchange.outcome()))
            }
            _ if calls_unknown(exchange, name) => fail(exchange, format!("{call} was told that there is no such tool")),
            _ => Ok(()),
        }
    }))
}

/// Whether the answer is a refusal in the words that the specification's example and the SDKs have for an unknown tool.
fn calls_unknown(exchange: &Exchange, name: &str) -> bool {
    let tool_error = exchange.result().filter(|result| result["isError"] == true);
    let text =
        exchange.error().map(|error| &error["message"]).or(tool_error.map(|result| &result["content"][0]["text"]));
    let wordings = [format!("Unknown tool: {name}"), format!("Tool {name} not found")];
    text.and_then(Value::as_str)
        .is_some_and(|text| wordings.iter().any(|wording| text.replace(['"', '\''], "").ends_with(wording)))
}
