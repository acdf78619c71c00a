//! Holds an exchange against what a case expects of it.

use std::{fmt, sync::Arc};

use mcpassay_protocol::jsonrpc::code;
use serde_json::Value;

use crate::{
    catalogue::steps::{Answer, Expect},
    results::Transport,
    transcript::{End, Exchange, brief},
    verdict::{Outcome, blocked, fail},
};

impl From<Answer> for Expect {
    fn from(answer: Answer) -> Self {
        Self { answer: Some(answer), ..Self::default() }
    }
}

impl Expect {
    pub fn error(code: i64) -> Self {
        Self::errors([code])
    }

    pub fn errors(codes: impl Into<Vec<i64>>) -> Self {
        Self { error: codes.into(), ..Self::default() }
    }

    pub fn status(status: u16) -> Self {
        Self::default().with_status(status)
    }

    /// Given twice, either status will do.
    pub fn with_status(mut self, status: u16) -> Self {
        self.status.push(status);
        self
    }

    pub fn having(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        self.has.insert(pointer.to_owned(), value.into());
        self
    }

    pub fn is_met_by(&self, exchange: &Exchange) -> bool {
        self.answer.is_none_or(|answer| answer.is_met_by(exchange))
            && (self.error.is_empty() || exchange.error_code().is_some_and(|code| self.error.contains(&code)))
            && (self.status.is_empty()
                || exchange.transport == Transport::Stdio
                || exchange.status().is_some_and(|status| self.status.contains(&status)))
            && self.unmet_value(exchange).is_none()
    }

    fn unmet_value<'a>(&'a self, exchange: &'a Exchange) -> Option<(&'a str, Option<&'a Value>)> {
        let found = |pointer| exchange.response().and_then(|response| response.pointer(pointer));
        let (pointer, _) = self.has.iter().find(|(pointer, value)| found(pointer) != Some(value))?;
        Some((pointer, found(pointer)))
    }

    fn describe(&self, transport: Transport) -> String {
        let either = |values: Vec<String>| values.join(" or ");
        let mut parts = Vec::new();
        if !self.status.is_empty() && transport != Transport::Stdio {
            parts.push(format!("HTTP {}", either(self.status.iter().map(ToString::to_string).collect())));
        }
        parts.extend(self.answer.filter(|_| self.error.is_empty()).map(|answer| answer.to_string()));
        if !self.error.is_empty() {
            parts.push(format!("error {}", either(self.error.iter().map(ToString::to_string).collect())));
        }
        parts.extend(self.has.iter().map(|(pointer, value)| format!("{} at {pointer}", brief(value))));
        parts.join(" with ")
    }
}

impl Answer {
    fn is_met_by(self, exchange: &Exchange) -> bool {
        match self {
            Self::Result => exchange.result().is_some(),
            Self::Error => exchange.error().is_some(),
            Self::Response => exchange.response().is_some(),
            Self::Rejection => exchange.error().is_some() || exchange.status().is_some_and(|status| status >= 400),
            Self::ToolError => exchange.result().is_some_and(|result| result["isError"] == true),
            Self::Silence => exchange.response().is_none() && matches!(exchange.end, End::Complete | End::Open),
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Result => "a result",
            Self::Error => "an error",
            Self::Response => "a result or an error",
            Self::Rejection => "a rejection",
            Self::ToolError => "a result with isError",
            Self::Silence => "no JSON-RPC response",
        })
    }
}

impl Exchange {
    pub fn expect(self: &Arc<Self>, expected: impl Into<Expect>) -> Outcome {
        self.expect_one_of(&[expected.into()])
    }

    /// The result, or a failure that says what came instead.
    pub fn expect_result(self: &Arc<Self>) -> Outcome<&Value> {
        self.expect(Answer::Result).map(|()| self.result().unwrap_or(&Value::Null))
    }

    /// Passes if any alternative is met. An answer that only says "not now" or "not you" decides nothing.
    pub fn expect_one_of(self: &Arc<Self>, alternatives: &[Expect]) -> Outcome {
        let is_named = |status| alternatives.iter().any(|expected| expected.status.contains(&status));
        match (self.status(), &self.end) {
            (Some(status @ (401 | 403)), _) if !is_named(status) && self.is_challenge() => {
                return blocked(format!(
                    "the server answered HTTP {status}; pass credentials that allow {}",
                    self.subject()
                ));
            }
            (_, End::Limit(limit)) if self.response().is_none() => {
                return blocked(format!("the answer to {} passed the limit of {limit}", self.subject()));
            }
            _ if alternatives.iter().any(|expected| expected.is_met_by(self)) => return Ok(()),
            _ if self.is_rate_limited() => {
                let remedy =
                    if self.transport == Transport::Stdio { "lift it for the test" } else { "try a lower --rate" };
                return blocked(format!("{} met the server's rate limit; {remedy}", self.subject()));
            }
            _ if self.was_kept_from_server() || self.may_be_refused_by_proxy(alternatives) => {
                return blocked(format!("{} got {}, perhaps from a proxy", self.subject(), self.outcome()));
            }
            _ => {}
        }
        let wanted: Vec<_> = alternatives.iter().map(|expected| expected.describe(self.transport)).collect();
        let detail = match alternatives.iter().find_map(|expected| expected.unmet_value(self)) {
            Some((pointer, Some(found))) => format!(" with {} at {pointer}", brief(found)),
            Some((pointer, None)) if self.response().is_some() => format!(" with nothing at {pointer}"),
            _ => String::new(),
        };
        fail(self, format!("{} got {}{detail}; expected {}", self.subject(), self.outcome(), wanted.join(", or ")))
    }

    /// An intermediary that checks the mirrored headers owes only an error status.
    fn may_be_refused_by_proxy(&self, alternatives: &[Expect]) -> bool {
        alternatives.iter().any(|expected| expected.error.contains(&code::HEADER_MISMATCH))
            && matches!(self.status(), Some(400..500))
            && self.response().is_none()
            && self.is_relayed()
    }

    /// Whether the server asks for credentials, or for better ones.
    pub fn is_challenge(&self) -> bool {
        self.status() == Some(401) || (self.status() == Some(403) && self.has_response_header("www-authenticate"))
    }
}
