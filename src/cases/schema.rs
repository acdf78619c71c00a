//! Arguments that are costly to parse and to validate.

use serde_json::{Value, json};

use super::{Context, cases};
use crate::{
    discover::List,
    probe::NONEXISTENT,
    verdict::{Outcome, fail},
};

cases! {
    "schema/deep-arguments" => deep_arguments,
    "schema/large-arguments" => large_arguments,
}

/// Past the limits of common parsers, and within that of our own.
const DEPTH: usize = 400;
const LARGE_BYTES: usize = 1 << 20;

async fn deep_arguments(context: &Context) -> Outcome {
    let nested = (0..DEPTH).fold(json!(1), |inner, _| Value::Array(vec![inner]));
    survives(context, nested, &format!("arguments nested {DEPTH} levels deep")).await
}

async fn large_arguments(context: &Context) -> Outcome {
    survives(context, "x".repeat(LARGE_BYTES).into(), &format!("{} MiB of arguments", LARGE_BYTES >> 20)).await
}

/// Any answer will do, or none. The value goes under a name of ours, so that no tool sets to work on it.
async fn survives(context: &Context, value: Value, what: &str) -> Outcome {
    let draft = context.working(List::Tools)?.again(context).set(&format!("/params/arguments/{NONEXISTENT}"), value);
    let exchange = context.send(draft.fenced()).await?;
    match context.check_pulse().await {
        Ok(()) => Ok(()),
        Err(next) => fail(&exchange, format!("after {what}, the next {} got {}", next.subject(), next.outcome())),
    }
}
