//! A `requestState` that is altered, moved, used again or kept too long.

use std::{sync::Arc, time::Duration};

use futures_util::future::try_join;
use mcpassay_protocol::{
    generate::{self, Consent},
    schema::{Validator, Validity},
};
use serde_json::{Map, Value, json};

use super::{
    chain::{Round, askers, is_completed, on_each, sampled},
    state::{MARK, alterations, forged, is_sealed},
};
use crate::{
    cases::Context,
    discover::{List, Sample},
    probe::Draft,
    rules::{ELICITATION, ROOTS, SAMPLING},
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, fail, skip},
};

const STATE: &str = "/params/requestState";
/// For clocks that count whole seconds.
const EXPIRY_MARGIN: Duration = Duration::from_millis(1100);

/// Tries `trial` on the last round of a new chain, and its state, for each sample that `is_wanted`.
pub async fn on_states<'a, F>(
    context: &'a Context,
    is_wanted: impl Fn(&Sample) -> bool,
    trial: impl Fn(Round<'a>, String) -> F,
) -> Outcome
where
    F: Future<Output = Outcome>,
{
    let trial = &trial;
    on_each(context, askers(context, |round| is_wanted(round.sample)), |sample| async move {
        let round = Round::last(context, sample).await?;
        let Some(state) = round.state().map(str::to_owned) else { return skip("the server sends no requestState") };
        trial(round, state).await
    })
    .await
}

async fn expect_refusal(context: &Context, retry: Draft, what: &str) -> Outcome {
    let exchange = context.send(retry).await?;
    if is_completed(&exchange) { fail(&exchange, format!("a retry with {what} completes the request")) } else { Ok(()) }
}

async fn refuses_alterations(context: &Context, round: &Round<'_>, state: &str) -> Outcome {
    for (what, altered) in alterations(state) {
        expect_refusal(context, round.retry(context).set(STATE, altered), &format!("a state that has {what}")).await?;
    }
    Ok(())
}

/// A state may go unprotected if tampering is harmless. One that is sealed, or that steers the result, is not of that kind.
pub async fn integrity(context: &Context) -> Outcome {
    on_states(
        context,
        |_| true,
        |round, state| async move {
            if is_sealed(&state) {
                return refuses_alterations(context, &round, &state).await;
            }
            let Some(forgery) = forged(&state, &round.said) else {
                return skip("the state is neither sealed nor readable");
            };
            let exchange = context.send(round.retry(context).set(STATE, forgery)).await?;
            match is_completed(&exchange) && exchange.result().is_some_and(|result| result.to_string().contains(MARK)) {
                true => fail(&exchange, "a value that was forged in the state comes back in the result"),
                false => Ok(()),
            }
        },
    )
    .await
}

pub async fn protected(context: &Context) -> Outcome {
    on_states(
        context,
        |_| true,
        |round, state| async move {
            if is_sealed(&state) { Ok(()) } else { refuses_alterations(context, &round, &state).await }
        },
    )
    .await
}

pub async fn untrusted(context: &Context) -> Outcome {
    on_each(context, askers(context, |_| true).into_iter().take(1).collect(), |sample| async move {
        let round = Round::first(context, sample).await?;
        for state in [json!(""), json!("{\"é"), json!("e30.e30.e30"), json!("null"), json!({})] {
            let exchange = context.send(round.retry(context).set(STATE, state.clone())).await?;
            if exchange.response().is_none() && exchange.status().is_none_or(|status| status < 400) {
                return fail(&exchange, format!("a retry with the state {state} got {}", exchange.outcome()));
            }
        }
        Ok(())
    })
    .await
}

/// Skips unless the state is one that the server verifies: sealed, or a handle of its own for each chain.
pub async fn skip_unless_verified(context: &Context, round: &Round<'_>, state: &str) -> Outcome {
    let is_repeated = sampled(context).iter().any(|first| first.state() == Some(state));
    let is_handle = state.len() >= 16 && !is_repeated && forged(state, "").is_none();
    let is_verified = is_sealed(state) || (is_handle && refuses_alterations(context, round, state).await.is_ok());
    if is_verified { Ok(()) } else { skip("the state is not one that the server verifies") }
}

pub async fn bound_to_request(context: &Context) -> Outcome {
    on_states(
        context,
        |_| true,
        |round, state| async move {
            skip_unless_verified(context, &round, &state).await?;
            let mut moves = Vec::new();
            if let Some(arguments) = other_arguments(context, round.sample) {
                moves.push((round.retry(context).set("/params/arguments", arguments), "other arguments".to_owned()));
            }
            // What sends no state of this kind may ignore one.
            let is_peer = |other: &Round| {
                other.sample.name != round.sample.name
                    && other.state().is_some_and(|it| is_sealed(it) == is_sealed(&state))
            };
            let (kin, others): (Vec<_>, Vec<_>) = sampled(context)
                .into_iter()
                .filter(is_peer)
                .partition(|it| it.sample.method() == round.sample.method());
            for other in kin.first().into_iter().chain(others.first()) {
                let answers: Map<_, _> = round.answers().into_iter().chain(other.answers()).collect();
                let place = format!("{} of {}", other.sample.method(), brief(&other.sample.name.as_str().into()));
                moves.push((other.retry_with(context, answers).set(STATE, state.as_str()), place));
            }
            if moves.is_empty() {
                return skip("there is no other request to move the state to");
            }
            for (retry, place) in moves {
                expect_refusal(context, retry, &format!("its state moved to {place}")).await?;
            }
            Ok(())
        },
    )
    .await
}

/// Valid arguments that differ wherever they can, so that the salient ones do too.
fn other_arguments(context: &Context, sample: &Sample) -> Option<Value> {
    let schema = match sample.list {
        List::Tools => context.conversation().tool(&sample.name)?.input_schema().clone(),
        _ => json!({"type": "object"}),
    };
    varied(sample.params.get("arguments")?, &schema)
}

/// `object` with each member changed that `schema` lets change; none if there is no such member.
fn varied(object: &Value, schema: &Value) -> Option<Value> {
    let validator = Validator::new(schema).ok()?;
    let mut varied = object.clone();
    for (name, value) in object.as_object()? {
        let nearby = match value {
            Value::String(text) => vec![format!("{text}x").into(), format!("x{text}").into()],
            Value::Bool(flag) => vec![(!flag).into()],
            _ => value
                .as_i64()
                .into_iter()
                .flat_map(|it| [it.saturating_add(1).into(), it.saturating_sub(1).into()])
                .collect(),
        };
        let listed = schema["properties"][name]["enum"].as_array().cloned().unwrap_or_default();
        let with = |other| {
            let mut candidate = varied.clone();
            candidate[name] = other;
            candidate
        };
        let candidates = nearby.into_iter().chain(listed).filter(|other| other != value);
        varied = candidates.map(with).find(|it| matches!(validator.validate(it), Validity::Valid)).unwrap_or(varied);
    }
    (varied != *object).then_some(varied)
}

/// Valid answers that differ from the usual ones.
fn other_answers(round: &Round) -> Option<Map<String, Value>> {
    let answers = round.answers_with(|method, params| {
        let mut answer = generate::answer(method, params, Consent::Accept)?;
        match method {
            ELICITATION => answer["content"] = varied(answer.get("content")?, &params["requestedSchema"])?,
            SAMPLING if answer["content"].is_object() => answer["content"]["text"] = "another example".into(),
            ROOTS => answer["roots"][0]["uri"] = "file:///mcpassay-other".into(),
            _ => {}
        }
        Some(answer)
    });
    (answers != round.answers()).then_some(answers)
}

/// The identical retry may complete again with the same result, as a client sends it after a lost response.
async fn is_used_once(context: &Context, round: Round<'_>, is_strict: bool) -> Outcome {
    let first = context.send(round.retry(context)).await?;
    if !is_completed(&first) {
        return fail(&first, format!("a valid retry got {}", first.outcome())).setup();
    }
    if is_strict {
        let again = context.send(round.retry(context)).await?;
        if is_completed(&again) && substance(&again) != substance(&first) {
            return fail(&again, "the retry of a finished chain completes again, with another result");
        }
    }
    let Some(changed) = other_answers(&round) else { return skip("the answers cannot be varied") };
    expect_refusal(context, round.retry_with(context, changed), "the state of a finished chain and other answers")
        .await?;

    let round = Round::last(context, round.sample).await?;
    let Some(changed) = other_answers(&round) else { return Ok(()) };
    let (one, other) =
        try_join(context.send(round.retry(context)), context.send(round.retry_with(context, changed))).await?;
    match is_completed(&one) && is_completed(&other) {
        true => fail(&other, "two retries with one state and different answers, sent at once, both complete"),
        false => Ok(()),
    }
}

fn substance(exchange: &Arc<Exchange>) -> Option<Vec<(&String, &Value)>> {
    Some(
        exchange.result()?.as_object()?.iter().filter(|(key, _)| !["_meta", "ttlMs"].contains(&key.as_str())).collect(),
    )
}

fn is_single_use(context: &Context, sample: &Sample) -> bool {
    context.settings.mrtr.single_use.iter().any(|glob| glob.compile_matcher().is_match(&sample.name))
}

pub async fn replay(context: &Context) -> Outcome {
    on_states(context, |sample| !is_single_use(context, sample), |round, _| is_used_once(context, round, false)).await
}

pub async fn single_use(context: &Context) -> Outcome {
    if context.settings.mrtr.single_use.is_empty() {
        return skip("`single-use` under [mrtr] in mcpassay.toml names what needs it");
    }
    on_states(context, |sample| is_single_use(context, sample), |round, _| is_used_once(context, round, true)).await
}

pub async fn expires(context: &Context) -> Outcome {
    let Some(seconds) = context.settings.mrtr.expiry_seconds else {
        return skip("it waits, so it needs `expiry-seconds` under [mrtr] in mcpassay.toml");
    };
    let mut rounds = Vec::new();
    for sample in askers(context, |_| true) {
        rounds.extend(Round::last(context, sample).await.ok().filter(|round| round.state().is_some()));
    }
    if rounds.is_empty() {
        return skip("no request that could be completed has a requestState");
    }
    tokio::time::sleep(Duration::from_secs(seconds.into()) + EXPIRY_MARGIN).await;
    for round in rounds {
        let refusal = expect_refusal(context, round.retry(context), &format!("a state older than {seconds} s")).await;
        refusal.about(|| format!("for {}", brief(&round.sample.name.as_str().into())))?;
    }
    Ok(())
}
