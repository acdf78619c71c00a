//! From a request to its final result, through rounds of input and through a task.

use futures_util::FutureExt;
use mcpassay_protocol::shape::{self, Within};
use serde_json::{Map, Value, json};

use crate::{Client, Error, error::within, host, limits};

/// The methods that a server may answer by asking for input.
const TAKE_INPUT: [&str; 3] = ["tools/call", "prompts/get", "resources/read"];

pub struct Outcome {
    pub result: Value,
    pub took_input: bool,
}

impl Client {
    pub(crate) async fn run_rounds(&self, method: &str, params: Value) -> Result<Outcome, Error> {
        let outcome = within(self.peer().options.call_timeout, self.rounds(method, params)).await?;
        if TAKE_INPUT.contains(&method) {
            self.check_shape(method, &outcome.result)?;
        }
        Ok(outcome)
    }

    /// A result without its substance is refused. Lesser flaws, such as a bad icon or a missing hint, cost nothing.
    fn check_shape(&self, method: &str, result: &Value) -> Result<(), Error> {
        let inspection = shape::result(self.agreement().revision, &json!({"method": method}), result);
        let mut violations = inspection.into_iter().flat_map(|inspection| inspection.violations);
        violations.find(|violation| violation.within == Within::Other).map(Error::invalid).map_or(Ok(()), Err)
    }

    async fn rounds(&self, method: &str, original: Value) -> Result<Outcome, Error> {
        let mut params = original.clone();
        for round in 0..=limits::ROUNDS {
            let is_tool_call = method == "tools/call";
            // Boxed, as a tool call may list the tools again, which comes back here.
            let sending =
                if is_tool_call { self.send_tool_call(&params) } else { self.send(method, &params, &[]).boxed() };
            let result = sending.await?;
            let took_input = round > 0;
            match self.result_type(&result) {
                Some("complete") => return Ok(Outcome { result, took_input }),
                Some("task") if is_tool_call => {
                    return Ok(Outcome { result: self.follow_task(result).await?, took_input });
                }
                Some("input_required") if round == limits::ROUNDS => break,
                Some("input_required") if TAKE_INPUT.contains(&method) => {
                    params = self.retry_params(original.clone(), result).await?;
                }
                _ => return Err(unexpected_type(method, &result)),
            }
        }
        Err(Error::Limit { limit: limits::ROUNDS, of: "rounds of input" })
    }

    /// One request whose result can only be complete.
    pub(crate) async fn send_for_result(&self, method: &str, params: &Value) -> Result<Value, Error> {
        let result = self.send(method, params, &[]).await?;
        if self.result_type(&result) == Some("complete") { Ok(result) } else { Err(unexpected_type(method, &result)) }
    }

    /// The member means nothing in the legacy era.
    fn result_type<'a>(&self, result: &'a Value) -> Option<&'a str> {
        result.get("resultType").filter(|_| self.is_modern()).map_or(Some("complete"), Value::as_str)
    }

    /// The original parameters, with this round's answers and state and nothing from any other.
    async fn retry_params(&self, mut params: Value, mut asked: Value) -> Result<Value, Error> {
        match (asked["inputRequests"].take(), asked["requestState"].take()) {
            (Value::Null, Value::Null) => return Err(Error::invalid("`input_required` asks for nothing")),
            (requests @ (Value::Object(_) | Value::Null), state @ (Value::String(_) | Value::Null)) => {
                match requests.as_object().filter(|requests| !requests.is_empty()) {
                    Some(requests) => params["inputResponses"] = self.answer_all(requests).await?,
                    None => tokio::time::sleep(limits::MIN_PAUSE).await,
                }
                if !state.is_null() {
                    params["requestState"] = state;
                }
            }
            _ => return Err(Error::invalid("`inputRequests` must be an object, and `requestState` a string")),
        }
        Ok(params)
    }

    /// The host's answers, under the keys of the requests.
    pub(crate) async fn answer_all(&self, requests: &Map<String, Value>) -> Result<Value, Error> {
        if requests.len() > limits::INPUT_REQUESTS {
            return Err(Error::Limit { limit: limits::INPUT_REQUESTS, of: "input requests" });
        }
        let mut answers = Map::new();
        for (key, request) in requests {
            let method = request["method"].as_str().ok_or_else(|| Error::invalid("an input request has no method"))?;
            let answer = host::ask(&*self.peer().options.host, method, &request["params"]).await;
            let unanswered = |reason| Error::Unanswered { method: method.to_owned(), reason };
            answers.insert(key.clone(), answer.map_err(|error| unanswered(error.message))?);
        }
        Ok(answers.into())
    }
}

fn unexpected_type(method: &str, result: &Value) -> Error {
    Error::invalid(format!("`{method}` cannot have the `resultType` {}", result["resultType"]))
}
