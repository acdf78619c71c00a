//! Prompts that are asked for with arguments missing or malformed.

use mcpassay_protocol::{json::pointer_step, jsonrpc::code};
use serde_json::json;

use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::{List, Sample},
    probe::Draft,
    transcript::brief,
    verdict::{Outcome, OutcomeExt, combine, fail, skip},
};

cases! {
    "prompts/missing-argument" => missing_argument,
    "prompts/arguments-validated" => arguments_validated,
    "prompts/listed-gettable" => listed_gettable,
}

/// How many required arguments are left out, one at a time.
const OMISSIONS: usize = 4;

/// Each required argument of the prompts that work. Samples have no others.
fn required_arguments(context: &Context) -> impl Iterator<Item = (&Sample, &String)> {
    let working = context.samples.of(List::Prompts).filter(|sample| sample.exchange.success().is_some());
    working.flat_map(|sample| {
        sample.params["arguments"].as_object().into_iter().flatten().map(move |(name, _)| (sample, name))
    })
}

async fn missing_argument(context: &Context) -> Outcome {
    context.working(List::Prompts)?;
    let Some((first, _)) = required_arguments(context).next() else { return skip("no prompt requires an argument") };
    let one_missing = required_arguments(context).take(OMISSIONS).map(|(sample, name)| {
        (sample, format!("/params/arguments/{}", pointer_step(name)), brief(&name.as_str().into()))
    });
    let omissions: Vec<_> = one_missing.chain([(first, "/params/arguments".into(), "`arguments`".into())]).collect();
    let trials = omissions.iter().map(|(sample, pointer, what)| async move {
        let exchange = context.send(sample.again(context).remove(pointer)).await?;
        if exchange.result().is_some() && exchange.success().is_none() {
            return skip("the server asks for what is missing");
        }
        let circumstance = || format!("for prompt {} without {what}", brief(&sample.name.as_str().into()));
        exchange.expect(Expect::error(code::INVALID_PARAMS)).about(circumstance)
    });
    context.all_of(trials.collect::<Vec<_>>()).await
}

async fn arguments_validated(context: &Context) -> Outcome {
    let mut flawed = vec![("with no name", json!({}))];
    if let Some((sample, name)) = required_arguments(context).next() {
        let with = |pointer: &str, value| Draft::of(sample.params.clone()).set(pointer, value).message;
        flawed.push(("with a string as the arguments", with("/arguments", json!("x"))));
        let pointer = format!("/arguments/{}", pointer_step(name));
        flawed.push(("with an object as an argument's value", with(&pointer, json!({"not": "a string"}))));
    }
    context.refuses_each("prompts/get", flawed, Answer::Rejection.into()).await
}

/// Only prompts that require nothing are judged, since a generated argument may rightly be refused.
async fn listed_gettable(context: &Context) -> Outcome {
    let plain = context.samples.of(List::Prompts).filter(|sample| sample.params["arguments"] == json!({}));
    combine(plain.filter(|sample| sample.exchange.response().is_some()).map(|Sample { name, exchange, .. }| {
        match exchange.error_code() {
            None | Some(code::MISSING_CLIENT_CAPABILITY | code::URL_ELICITATION_REQUIRED) => Ok(()),
            Some(_) => {
                fail(exchange, format!("the listed prompt {} got {}", brief(&name.as_str().into()), exchange.outcome()))
            }
        }
    }))
}
