//! Taking a call through its entry's gate, in either era.

use mcpassay_protocol::jsonrpc::{RpcError, code};
use serde_json::{Value, json};

use super::{
    Answers, Ask, Decision, Round, ask_directly,
    continuation::{Continuation, Retry, Token, already_resolved},
};
use crate::{
    Call, Denial, Error, Output, Result,
    catalog::{Behavior, Entry},
    error::guarded,
};

const MAX_ROUNDS: u32 = 16;

/// How a call leaves the gate.
pub(crate) enum Passage {
    Run(Box<Call>),
    Answered(Output),
    /// An `input_required` result.
    Suspended(Value),
}

pub(crate) async fn pass_gate<B: Behavior>(entry: &Entry<B>, call: Call, retry: Retry) -> Result<Passage> {
    if entry.gate.is_none() {
        retry.refuse_state()?;
        return Ok(Passage::Run(Box::new(call)));
    }
    // State is bound to a principal, so there must be one.
    call.identity()?;
    if call.revision().is_modern() {
        Box::pin(modern_round(entry, call, retry)).await
    } else {
        Box::pin(legacy_rounds(entry, call)).await
    }
}

async fn legacy_rounds<B: Behavior>(entry: &Entry<B>, call: Call) -> Result<Passage> {
    let mut round = Round { call: call.clone(), number: 0, state: Value::Null, answers: Answers::default() };
    loop {
        let number = round.number + 1;
        let ask = match consult(entry, round).await? {
            Step::Ask(ask) => ask,
            Step::End(ending) => return ending.apply(call),
        };
        let answers = ask_directly(&call.exchange, &ask.requests, None).await?;
        round = Round { call: call.clone(), number, state: ask.state, answers };
    }
}

async fn modern_round<B: Behavior>(entry: &Entry<B>, mut call: Call, retry: Retry) -> Result<Passage> {
    let (continuation, unprompted) = match (retry.state, retry.responses) {
        (Some(state), responses) => (Some(Continuation::redeem(B::KIND, &call, &state, responses).await?), None),
        (None, Some(_)) if !entry.accepts_unprompted_answers => {
            return Err(Error::invalid_params(
                "`inputResponses` needs the `requestState` that came with the questions",
            ));
        }
        (None, responses) => (None, responses),
    };
    let token = continuation.as_ref().map(|continuation| &continuation.token);
    call.idempotency_key = token.map(|token| token.chain.clone());
    let round = |number, state: &Value, answers| Round { call: call.clone(), number, state: state.clone(), answers };
    let step = match &continuation {
        Some(it) => consult(entry, round(it.token.round, &it.token.state, it.answers.clone())).await?,
        None => match (consult(entry, round(0, &Value::Null, Answers::default())).await?, unprompted) {
            // They are taken as the answers to what the gate would have asked.
            (Step::Ask(ask), Some(responses)) => {
                consult(entry, round(1, &ask.state, Answers::to(&super::methods(&ask.requests), responses)?)).await?
            }
            (step, _) => step,
        },
    };
    match step {
        Step::Ask(_) if continuation.as_ref().is_some_and(|it| it.is_repeat) => Err(already_resolved()),
        Step::Ask(ask) => {
            let state = Token::mint(B::KIND, &call, token, &ask)?;
            let mut result = json!({"resultType": "input_required", "requestState": state});
            if !ask.requests.is_empty() {
                result["inputRequests"] = ask.requests.into();
            }
            Ok(Passage::Suspended(result))
        }
        Step::End(ending) => {
            if let Some(continuation) = &continuation {
                continuation.claim(ending.name()).await?;
            }
            ending.apply(call)
        }
    }
}

/// A decision, once it is known whether the client can be asked.
enum Step {
    Ask(Ask),
    End(Ending),
}

enum Ending {
    Proceed(Value),
    Complete(Output),
    Decline(String),
}

impl Ending {
    fn name(&self) -> &'static str {
        match self {
            Self::Proceed(_) => "proceed",
            Self::Complete(_) => "complete",
            Self::Decline(_) => "decline",
        }
    }

    fn apply(self, mut call: Call) -> Result<Passage> {
        match self {
            Self::Proceed(input) => {
                call.input = input;
                Ok(Passage::Run(Box::new(call)))
            }
            Self::Complete(output) => Ok(Passage::Answered(output)),
            Self::Decline(reason) => Err(Denial::Forbidden(reason).into()),
        }
    }
}

async fn consult<B: Behavior>(entry: &Entry<B>, round: Round) -> Result<Step> {
    let Some(gate) = &entry.gate else { return Ok(Step::End(Ending::Proceed(Value::Null))) };
    let (number, exchange) = (round.number, round.call.exchange.clone());
    let ask = match guarded(async { gate(round).await }).await? {
        Decision::Proceed(input) => return Ok(Step::End(Ending::Proceed(input))),
        Decision::Complete(output) => return Ok(Step::End(Ending::Complete(output))),
        Decision::Decline(reason) => return Ok(Step::End(Ending::Decline(reason))),
        Decision::Ask(_) if number >= MAX_ROUNDS => {
            let text = format!("The request is not settled after {MAX_ROUNDS} rounds of input");
            return Err(RpcError::new(code::INTERNAL_ERROR, text).into());
        }
        Decision::Ask(ask) => ask,
    };
    match (exchange.capabilities.require(&ask, exchange.revision), &ask.fallback) {
        (Ok(()), _) => Ok(Step::Ask(ask)),
        (Err(error @ Error::Crashed(_)), _) | (Err(error), None) => Err(error),
        (Err(_), Some(fallback)) => Ok(Step::End(Ending::Complete(fallback.clone()))),
    }
}
