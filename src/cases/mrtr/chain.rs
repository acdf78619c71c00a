//! A chain is the rounds of one request: its first sending, and each retry with answers.

use std::sync::Arc;

use mcpassay_protocol::{
    generate::{self, Consent},
    jsonrpc,
};
use serde_json::{Map, Value, json};

use crate::{
    cases::Context,
    discover::Sample,
    probe::{Draft, Session},
    transcript::{Exchange, brief},
    verdict::{Outcome, OutcomeExt, Stop, blocked, fail, skip},
};

const MAX_ROUNDS: usize = 8;
/// How many of the samples that ask for input one check tries.
const TRIED: usize = 4;

/// A result that asks for input.
#[derive(Clone)]
pub struct Round<'a> {
    pub sample: &'a Sample,
    pub exchange: Arc<Exchange>,
    /// The JSON of all that the client has said in earlier rounds.
    pub said: String,
}

pub fn asks_for_input(exchange: &Exchange) -> bool {
    exchange.result().is_some_and(|result| result["resultType"] == "input_required")
}

/// Only this is acceptance. Asking again, an error and a tool's error are all refusals.
pub fn is_completed(exchange: &Exchange) -> bool {
    exchange.result().is_some_and(|result| result["isError"] != true) && !asks_for_input(exchange)
}

/// The first rounds that the samples ran into, one for each name.
pub fn sampled(context: &Context) -> Vec<Round<'_>> {
    let mut rounds: Vec<_> = context.samples.all().iter().filter_map(|it| Round::of(it, &it.exchange)).collect();
    rounds.dedup_by_key(|round| &round.sample.name);
    rounds
}

/// A few samples whose first round `is_wanted`, with every method among them.
pub fn askers(context: &Context, is_wanted: impl Fn(&Round) -> bool) -> Vec<&Sample> {
    let all: Vec<_> = sampled(context).into_iter().filter(is_wanted).map(|round| round.sample).collect();
    let mut ranked: Vec<_> =
        all.chunk_by(|a, b| a.method() == b.method()).flat_map(|it| it.iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(TRIED).map(|(_, sample)| *sample).collect()
}

/// Tries `trial` on each of `samples`, and names the one that fails.
pub async fn on_each<'a, F>(context: &Context, samples: Vec<&'a Sample>, trial: impl Fn(&'a Sample) -> F) -> Outcome
where
    F: Future<Output = Outcome>,
{
    if samples.is_empty() {
        return skip("nothing that was sampled asks for this kind of input");
    }
    let trials: Vec<_> = samples.into_iter().map(|sample| named(sample, trial(sample))).collect();
    context.all_of(trials).await
}

async fn named(sample: &Sample, trial: impl Future<Output = Outcome>) -> Outcome {
    trial.await.about(|| format!("for {}", brief(&sample.name.as_str().into())))
}

impl<'a> Round<'a> {
    fn of(sample: &'a Sample, exchange: &Arc<Exchange>) -> Option<Self> {
        asks_for_input(exchange).then(|| Self { sample, exchange: exchange.clone(), said: sample.params.to_string() })
    }

    /// Begins a new chain.
    pub async fn first(session: &Session, sample: &'a Sample) -> Outcome<Self> {
        let exchange = session.send(sample.again(session)).await?;
        Self::of(sample, &exchange).ok_or_else(|| {
            Stop::Blocked(format!("{} asked for input once, and then got {}", exchange.subject(), exchange.outcome()))
        })
    }

    /// Begins a new chain, and stops at the round whose retry was seen to complete the request.
    pub async fn last(session: &Session, sample: &'a Sample) -> Outcome<Self> {
        let length = chain_length(session, sample).await?;
        let mut round = Self::first(session, sample).await?;
        for _ in 1..length {
            let Some(next) = round.followed_by(&session.send(round.retry(session)).await?) else {
                return blocked("the number of rounds differs from one call to the next");
            };
            round = next;
        }
        Ok(round)
    }

    pub fn followed_by(&self, exchange: &Arc<Exchange>) -> Option<Self> {
        let said = format!("{}{}", self.said, exchange.request()?["params"]["inputResponses"]);
        Some(Self { said, ..Self::of(self.sample, exchange)? })
    }

    pub fn state(&self) -> Option<&str> {
        self.exchange.result()?["requestState"].as_str()
    }

    /// The key, method and parameters of each request.
    pub fn requests(&self) -> impl Iterator<Item = (&String, &str, &Value)> {
        let requests = self.exchange.result().and_then(|result| result["inputRequests"].as_object());
        requests.into_iter().flatten().filter_map(|(key, it)| Some((key, jsonrpc::method(it)?, &it["params"])))
    }

    /// Valid answers, except where `special` gives one for a request's method and parameters.
    pub fn answers_with(&self, special: impl Fn(&str, &Value) -> Option<Value>) -> Map<String, Value> {
        let answer =
            |method, params| special(method, params).or_else(|| generate::answer(method, params, Consent::Accept));
        self.requests().filter_map(|(key, method, params)| Some((key.clone(), answer(method, params)?))).collect()
    }

    pub fn answers(&self) -> Map<String, Value> {
        self.answers_with(|_, _| None)
    }

    /// The retry that a good client sends.
    pub fn retry(&self, session: &Session) -> Draft {
        let answers = self.answers();
        if answers.is_empty() { self.unanswered(session) } else { self.retry_with(session, answers) }
    }

    pub fn retry_with(&self, session: &Session, answers: impl Into<Value>) -> Draft {
        self.unanswered(session).set("/params/inputResponses", answers)
    }

    /// A retry with the state alone.
    pub fn unanswered(&self, session: &Session) -> Draft {
        let draft = self.sample.again(session);
        self.state().into_iter().fold(draft, |draft, state| draft.set("/params/requestState", state))
    }

    /// Answers this round and all that follow, with `adjust` applied to each retry. Gives their number, and the last.
    pub async fn finish(
        mut self,
        session: &Session,
        adjust: impl Fn(Draft) -> Draft,
    ) -> Outcome<(usize, Arc<Exchange>)> {
        for number in 1..=MAX_ROUNDS {
            let exchange = session.send(adjust(self.retry(session))).await?;
            match self.followed_by(&exchange) {
                Some(next) => self = next,
                None => return Ok((number, exchange)),
            }
        }
        // The user has not really visited a URL, and a server may wait for something else by rounds without requests.
        match self.requests().any(|(_, _, params)| params["mode"] != "url") {
            true => {
                fail(&self.exchange, format!("input is still asked for after {MAX_ROUNDS} rounds of valid answers"))
            }
            false => skip("the server waits for something that happens outside the protocol"),
        }
    }
}

/// How many retries complete the sample's request. A chain is driven to find out, unless one has been.
pub async fn chain_length(session: &Session, sample: &Sample) -> Outcome<u64> {
    let key = ("chain length", &sample.params);
    if let Some(length) = session.conversation().recall(key).and_then(|length| length.as_u64()) {
        return Ok(length);
    }
    let (length, end) = Round::first(session, sample).await?.finish(session, |retry| retry).await.setup()?;
    if !is_completed(&end) {
        return blocked(format!("with generated answers, {} got {}", end.subject(), end.outcome()));
    }
    session.conversation().note(key, json!(length));
    Ok(length as u64)
}
