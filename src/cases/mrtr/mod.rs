//! Requests of several round trips: whole chains, and retries whose answers or capabilities are wrong.

pub(super) mod chain;
pub(super) mod replay;
mod state;

use mcpassay_protocol::{jsonrpc::code, meta};
use serde_json::{Value, json};

use self::chain::{Round, askers, asks_for_input, chain_length, is_completed, on_each, sampled};
use super::{Context, cases};
use crate::{
    catalogue::steps::{Answer, Expect},
    discover::Sample,
    probe::{full_capabilities, remove_at},
    rules::needed_capabilities,
    target::Delivery,
    verdict::{Outcome, OutcomeExt, fail, skip},
};

/// How many chains are driven to their end, for the rules to judge.
const MAX_CHAINS: usize = 16;

cases! {
    "mrtr/retry-completes" => retry_completes,
    "mrtr/retry-not-assumed" => retry_not_assumed,
    "mrtr/missing-capability" => missing_capability,
    "mrtr/missing-answer" => missing_answer,
    "mrtr/extra-answer" => extra_answer,
    "mrtr/invalid-answer" => invalid_answer,
    "mrtr/malformed-responses" => malformed_responses,
    "mrtr/state-integrity" => replay::integrity,
    "mrtr/state-protected" => replay::protected,
    "mrtr/state-untrusted" => replay::untrusted,
    "mrtr/state-bound-to-request" => replay::bound_to_request,
    "mrtr/state-replay" => replay::replay,
    "mrtr/state-single-use" => replay::single_use,
    "mrtr/state-expires" => replay::expires,
}

fn with_requests(context: &Context) -> Vec<&Sample> {
    askers(context, |round| round.requests().next().is_some())
}

/// Each retry travels on a new connection. A tool's error is an ending too: it may dislike a generated answer.
async fn retry_completes(context: &Context) -> Outcome {
    let samples = sampled(context).iter().take(MAX_CHAINS).map(|round| round.sample).collect();
    on_each(context, samples, |sample| async move {
        let first = Round::first(context, sample).await?;
        let (_, end) = first.finish(context, |retry| retry.delivery(Delivery::Fresh)).await?;
        end.expect(Answer::Result).about(|| "with valid answers on a new connection".into())
    })
    .await
}

/// The samples were never retried.
async fn retry_not_assumed(context: &Context) -> Outcome {
    on_each(context, askers(context, |_| true), |sample| async move {
        let exchange = context.send(sample.again(context)).await?;
        exchange.expect(Answer::Result).about(|| "after a round that was never answered".into())
    })
    .await
}

/// Takes away each capability that a first round needs. Asking all the same is for the rules to find.
async fn missing_capability(context: &Context) -> Outcome {
    let mut trials: Vec<(&Sample, &str)> = Vec::new();
    for round in sampled(context) {
        for path in round.requests().flat_map(|(_, method, params)| needed_capabilities(method, params)) {
            if !trials.iter().any(|(sample, tried)| tried == path && sample.method() == round.sample.method()) {
                trials.push((round.sample, path));
            }
        }
    }
    if trials.is_empty() {
        return skip("nothing that was sampled asks for input");
    }
    for sample in with_requests(context) {
        with_needed_capabilities_only(context, sample).await?;
    }
    let trials: Vec<_> = trials.into_iter().map(|(sample, path)| without_capability(context, sample, path)).collect();
    context.all_of(trials).await
}

/// Shows the rules whether anything else is asked of a client that has just what the first round needed.
async fn with_needed_capabilities_only(context: &Context, sample: &Sample) -> Outcome {
    let rounds = sampled(context);
    let requests = rounds.iter().filter(|round| round.sample.name == sample.name).flat_map(Round::requests);
    let needed: Vec<_> = requests.flat_map(|(_, method, params)| needed_capabilities(method, params)).collect();
    let mut capabilities = full_capabilities(context.revision());
    for unneeded in ["/roots", "/sampling", "/elicitation"].iter().filter(|path| !needed.contains(path)) {
        remove_at(&mut capabilities, unneeded);
    }
    context.send(sample.again(context).meta(meta::CLIENT_CAPABILITIES, capabilities)).await.map(drop)
}

async fn without_capability(context: &Context, sample: &Sample, path: &str) -> Outcome {
    let mut capabilities = full_capabilities(context.revision());
    remove_at(&mut capabilities, path);
    let exchange = context.send(sample.again(context).meta(meta::CLIENT_CAPABILITIES, capabilities)).await?;
    let name = path[1..].replace('/', ".");
    let complaint = match (exchange.error(), exchange.result()) {
        (Some(error), _) if exchange.error_code() == Some(code::MISSING_CLIENT_CAPABILITY) => {
            let listed = error["data"]["requiredCapabilities"].as_object();
            if listed.is_none_or(|listed| name.split('.').next().is_some_and(|top| listed.contains_key(top))) {
                return Ok(());
            }
            "error -32021 whose requiredCapabilities do not list it".to_owned()
        }
        // A server may do without, and a tool may then fail for reasons of its own.
        (_, Some(result)) if result["isError"] != true || !result["content"].to_string().contains("capabilit") => {
            return Ok(());
        }
        _ => {
            chain_length(context, sample).await?;
            format!("{}; expected error -32021", exchange.outcome())
        }
    };
    fail(&exchange, format!("without the capability {name}, {} got {complaint}", exchange.subject()))
}

/// Completing is right too, as the answer may not have been necessary.
async fn missing_answer(context: &Context) -> Outcome {
    on_each(context, with_requests(context), |sample| async move {
        chain_length(context, sample).await?;
        for has_responses in [true, false] {
            let round = Round::first(context, sample).await?;
            let all_but_one: serde_json::Map<_, _> = round.answers().into_iter().skip(1).collect();
            let retry = if has_responses { round.retry_with(context, all_but_one) } else { round.unanswered(context) };
            let exchange = context.send(retry).await?;
            if !asks_for_input(&exchange) && !is_completed(&exchange) {
                return fail(&exchange, format!("a retry that lacks an answer got {}", exchange.outcome()));
            }
        }
        Ok(())
    })
    .await
}

async fn extra_answer(context: &Context) -> Outcome {
    on_each(context, with_requests(context), |sample| async move {
        let round = Round::last(context, sample).await?;
        let mut answers = round.answers();
        answers.insert("mcpassay-unasked".into(), json!({"action": "accept", "content": {"note": "example"}}));
        let exchange = context.send(round.retry_with(context, answers)).await?;
        match is_completed(&exchange) {
            true => Ok(()),
            false => fail(&exchange, format!("a retry with one answer too many got {}", exchange.outcome())),
        }
    })
    .await
}

async fn invalid_answer(context: &Context) -> Outcome {
    on_each(context, with_requests(context), |sample| async move {
        // Neither is a result of any of the three kinds.
        for invalid in [json!(12345), json!({"action": "perhaps"})] {
            let round = Round::last(context, sample).await?;
            let answers = round.answers_with(|_, _| Some(invalid.clone()));
            if answers.is_empty() {
                return skip("the last round asks for nothing");
            }
            let exchange = context.send(round.retry_with(context, answers)).await?;
            if is_completed(&exchange) {
                return fail(&exchange, format!("a retry with the answer {invalid} completes the request"));
            }
        }
        Ok(())
    })
    .await
}

/// Asking again is let through, as the text also has a server ignore what it does not recognize.
async fn malformed_responses(context: &Context) -> Outcome {
    on_each(context, with_requests(context), |sample| async move {
        let round = Round::first(context, sample).await?;
        let exchange = context.send(round.retry_with(context, Value::from("text"))).await?;
        let asking_again = Expect::default().having("/result/resultType", "input_required");
        exchange.expect_one_of(&[Answer::Error.into(), asking_again]).about(|| "with a string as inputResponses".into())
    })
    .await
}
