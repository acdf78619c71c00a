//! Requests and notifications that refer to earlier ones: cursors, retries, cancellation and progress.

use mcpassay_protocol::{
    jsonrpc::{is_valid_id, same_id},
    meta,
};
use serde_json::Value;

use super::{Said, rules};
use crate::{
    rules::{Ruling, broken, each, holds, require},
    transcript::{
        brief,
        history::{Mark, Round, is_retry},
    },
};

rules! {
    "client-pagination/cursor-opaque" => cursor_opaque,
    "client-mrtr/state-echoed" => state_echoed,
    "client-mrtr/state-not-shared" => state_not_shared,
    "client-mrtr/same-arguments" => same_arguments,
    "client-mrtr/new-id" => new_id,
    "client-mrtr/all-answered" => all_answered,
    "client-cancellation/own-requests" => cancels_own_requests,
    "client-progress/token-unique" => token_unique,
    "client-progress/reports" => progress_reports,
}

fn cursor_opaque(said: &Said) -> Ruling {
    each(said.requests().filter(|(method, _)| method.ends_with("/list")), |(method, request)| {
        let cursor = request["params"].get("cursor").filter(|cursor| cursor.is_string() && !said.history.has_gaps)?;
        require(said.history.has(Mark::Cursor(method, cursor)), || {
            format!("{method} has the cursor {}, which the server has not given out for it", brief(cursor))
        })
    })
}

impl<'a> Said<'a> {
    fn retry(&self) -> Option<&'a Value> {
        self.exchange.request().filter(|request| is_retry(request) && request["method"] != "tasks/update")
    }

    /// The round of input that the request follows.
    pub(super) fn retried_round(&self) -> Option<(&'a Value, &Round)> {
        let retry = self.retry()?;
        Some((retry, self.history.rounds().filter(|round| round.is_retried_by(retry)).last()?))
    }
}

fn state_echoed(said: &Said) -> Ruling {
    let retry = said.retry()?;
    let round = said.history.rounds().filter(|round| round.is_about(retry)).last()?;
    let flaw = match (round.state(), retry["params"].get("requestState")) {
        _ if said.retried_round().is_some() => return holds(),
        (None, _) => "has a requestState, though the server gave none",
        (_, None) => "lacks the requestState",
        _ => "has another requestState than the server last gave",
    };
    broken("/params/requestState", format!("the retry of {} {flaw}", said.exchange.subject()))
}

/// A client that tries a call again after an error may have lost its round, so only the origin of the state counts.
fn state_not_shared(said: &Said) -> Ruling {
    let request = said.exchange.request().filter(|request| request["method"] != "tasks/update")?;
    if !is_retry(request) {
        return said.history.has(Mark::InputAsked(None)).then_some(Ok(()));
    }
    let params = &request["params"];
    let carries = params["requestState"].is_string()
        || params["inputResponses"].as_object().is_some_and(|given| !given.is_empty());
    let was_asked = said.history.has(Mark::InputAsked(Some(Round::subject(request))));
    let is_known = carries && !said.history.has_gaps && said.history.has(Mark::InputAsked(None));
    require(was_asked, || {
        format!("{} carries state or answers, though it was never asked for input", said.exchange.subject())
    })
    .filter(|_| is_known)
}

fn same_arguments(said: &Said) -> Ruling {
    let (retry, _) = said.retried_round()?;
    let given = |request: &Value| request["params"]["arguments"].as_object().cloned().unwrap_or_default();
    let mut rounds = said.history.rounds().filter(|round| round.is_retried_by(retry));
    require(rounds.any(|round| given(&round.request) == given(retry)), || {
        format!(
            "the retry of {} has other arguments than the request that was asked for input",
            said.exchange.subject()
        )
    })
}

fn new_id(said: &Said) -> Ruling {
    let (retry, round) = said.retried_round()?;
    require(!same_id(&retry["id"], &round.request["id"]), || {
        format!("the retry of {} has the same id", said.exchange.subject())
    })
}

fn all_answered(said: &Said) -> Ruling {
    let (retry, round) = said.retried_round()?;
    each(round.result["inputRequests"].as_object()?.keys(), |key| {
        require(retry["params"]["inputResponses"].get(key).is_some(), || {
            format!("the retry of {} has no answer to {}", said.exchange.subject(), brief(&key.as_str().into()))
        })
    })
}

/// How many requests a cancellation is taken to overtake at most.
const OVERTAKEN_REQUESTS: i64 = 32;

fn cancels_own_requests(said: &Said) -> Ruling {
    let was_sent = |id: &Value| said.history.has(Mark::Request(id));
    let may_be_next = |id: &Value| match id.as_i64() {
        Some(id) => (1..=OVERTAKEN_REQUESTS).any(|back| was_sent(&id.saturating_sub(back).into())),
        None => said.history.has(Mark::TextId),
    };
    each(said.calls_of("notifications/cancelled"), |notice| {
        let id = notice["params"].get("requestId").filter(|id| is_valid_id(id))?;
        let may_be_ahead = !said.is_in_order() && may_be_next(id);
        let what = match () {
            () if said.history.has(Mark::Initialize(id)) => "initialize",
            () if said.history.has(Mark::TaskRequest(id)) && !said.revision.is_modern() => {
                "a task, which takes tasks/cancel"
            }
            () if was_sent(id) || may_be_ahead || said.history.has_gaps => return holds(),
            () => "a request that it never sent",
        };
        broken("", format!("the client sent notifications/cancelled for {what}"))
    })
}

fn token_unique(said: &Said) -> Ruling {
    let token_of = |request| meta::of_request(request, meta::PROGRESS_TOKEN);
    each(said.requests(), |(_, request)| {
        let token = token_of(request)?;
        // The news that the client has given up a subscription, or a request that it now repeats, may come late.
        let may_be_over =
            |open: &Value| open["method"] == "subscriptions/listen" || Round::subject(open) == Round::subject(request);
        let active = said.history.open_requests().filter(|open| said.is_in_order() || !may_be_over(open));
        require(!active.filter_map(token_of).any(|taken| same_id(taken, token)), || {
            format!("{} has the progress token of a request that is still unanswered", said.exchange.subject())
        })
    })
}

fn progress_reports(said: &Said) -> Ruling {
    each(said.calls_of("notifications/progress"), |report| {
        let (token, progress) = (report["params"].get("progressToken")?, report["params"]["progress"].as_f64()?);
        let flaw = match said.history.question_with_token(token) {
            None if said.history.has_gaps => return None,
            None => "for a token that the server never gave",
            Some(asked) if asked.progress == Some(progress) => "that does not increase",
            Some(_) if !said.is_in_order() => return holds(),
            Some(asked) if asked.is_answered && asked.request["params"].get("task").is_none() => {
                "after it had answered"
            }
            Some(asked) if asked.progress.is_some_and(|before| progress < before) => "that decreases",
            Some(_) => return holds(),
        };
        broken("", format!("the client reported progress {flaw}"))
    })
}
