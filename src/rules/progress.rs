//! Progress notifications: only for a request that asked and is still running, and always further on.

use std::collections::HashMap;

use mcpassay_protocol::{
    jsonrpc::{self, Kind, same_id},
    meta,
    shape::Within,
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, require};
use crate::{results::Transport, transcript::brief};

pub const PROGRESS: &str = "notifications/progress";

pub(super) const RULES: &[(&str, Rule)] = &[
    ("progress/shape", |seen| seen.keeps_shape(&[Within::Other], |inspected| inspected.method == PROGRESS)),
    ("progress/increases", increases),
    ("progress/within-total", within_total),
    ("progress/known-token", known_token),
    ("progress/stops-after-completion", stops_after_completion),
];

/// A token of another type is a matter of shape.
fn token_of(notification: &Value) -> Option<&Value> {
    notification["params"].get(meta::PROGRESS_TOKEN).filter(|token| jsonrpc::is_valid_id(token))
}

/// A long stream may see a token come round again, so only a request's own exchange is judged.
fn increases(seen: &Seen) -> Ruling {
    seen.exchange.request()?;
    let mut latest = HashMap::new();
    each(seen.exchange.calls(PROGRESS), |notification| {
        let progress = notification["params"]["progress"].as_f64()?;
        match latest.insert(token_of(notification)?, progress) {
            Some(before) if progress <= before => broken(
                "/params/progress",
                format!("the progress of {} goes from {before} to {progress}", seen.exchange.subject()),
            ),
            _ => holds(),
        }
    })
}

fn within_total(seen: &Seen) -> Ruling {
    each(seen.exchange.calls(PROGRESS), |notification| {
        let params = &notification["params"];
        let (progress, total) = (params["progress"].as_f64()?, params["total"].as_f64()?);
        require(progress <= total, || format!("progress is {progress} of a total of {total}"))
    })
}

fn is_own(seen: &Seen, token: &Value) -> bool {
    let sent = seen.exchange.sent.iter().flat_map(|frame| frame.messages());
    sent.filter_map(|request| meta::of_request(request, meta::PROGRESS_TOKEN)).any(|own| same_id(own, token))
}

/// A legacy stream may carry what belongs to another request, so there any token that the client gave will do.
fn known_token(seen: &Seen) -> Ruling {
    let own = seen.exchange.sent_json().and_then(|sent| meta::of_request(sent, meta::PROGRESS_TOKEN));
    if own.is_some_and(|own| !jsonrpc::is_valid_id(own)) {
        return None;
    }
    let is_private = seen.revision.is_modern() && seen.exchange.transport == Transport::Http;
    each(seen.exchange.calls(PROGRESS), |notification| {
        let token = token_of(notification)?;
        let is_given = |token: &Value| seen.conversation.progress_request(token).is_some();
        if is_own(seen, token) || (!is_private && is_given(token)) {
            return holds();
        }
        let retyped = token.as_str().map_or_else(|| Some(token.to_string().into()), |text| text.parse().ok());
        let complaint = match retyped.filter(is_given) {
            Some(_) if token.is_string() => "an integer progress token comes back as a string",
            Some(_) => "a string progress token comes back as a number",
            None => "progress is reported with a token that the request did not give",
        };
        broken("/params/progressToken", complaint)
    })
}

fn stops_after_completion(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    // On a shared channel, progress that finds no open request arrives on its own.
    let is_stray = exchange.sent.is_none() && exchange.transport != Transport::Http;
    let mut has_ended = is_stray;
    each(exchange.messages(), |message| {
        has_ended |= jsonrpc::kind(message) == Kind::Response && exchange.request().is_some();
        let token =
            token_of(message).filter(|token| message["method"] == PROGRESS && (is_stray || is_own(seen, token)))?;
        let request = seen.conversation.progress_request(token)?;
        let may_be_task = request["isTask"] == true && !seen.revision.is_modern();
        require(!has_ended || may_be_task, || format!("progress follows the response to {}", brief(&request["method"])))
    })
}
