//! The JSON-RPC envelope of a client's messages.

use mcpassay_protocol::{
    json::{self, JsonError},
    jsonrpc::{self, Kind, code},
    meta,
    shape::{self, MethodKind},
};
use serde_json::Value;

use super::{Said, rules};
use crate::{
    rules::{
        Ruling, broken, each,
        errors::wordy,
        holds,
        meta::{bad_trace_context, reserved, unreversed},
        require,
    },
    transcript::{brief, history::Mark},
};

rules! {
    "client-jsonrpc/valid-json" => valid_json,
    "client-jsonrpc/envelope" => envelope,
    "client-jsonrpc/request-id" => request_id,
    "client-jsonrpc/id-fresh" => id_fresh,
    "client-jsonrpc/id-not-in-flight" => id_not_in_flight,
    "client-jsonrpc/batches" => batches,
    "client-jsonrpc/response-id" => response_id,
    "client-jsonrpc/response-form" => response_form,
    "client-jsonrpc/no-responses" => no_responses,
    "client-jsonrpc/error-message" => error_message,
    "client-jsonrpc/meta-keys" => |said| each_meta(said, |key, _| (!meta::is_valid_key(key)).then_some("is not a valid key")),
    "client-jsonrpc/meta-reverse-dns" => |said| each_meta(said, |key, _| unreversed(key)),
    "client-jsonrpc/meta-reserved-prefix" => |said| each_meta(said, |key, _| reserved(key, said.revision)),
    "client-jsonrpc/trace-context" => |said| each_meta(said, bad_trace_context),
}

fn valid_json(said: &Said) -> Ruling {
    match &said.exchange.sent.as_ref()?.json {
        Ok(_) => holds(),
        Err(JsonError::TooDeep) => None,
        Err(error) => broken("", format!("the client sent something that is {error}")),
    }
}

fn envelope(said: &Said) -> Ruling {
    each(said.messages(), |message| {
        let wrong = |member: &str, due| broken("", format!("`{member}` is {}, not {due}", brief(&message[member])));
        match jsonrpc::kind(message) {
            Kind::Other => broken("", format!("{} is not a request, a notification or a response", brief(message))),
            _ if message["jsonrpc"] != "2.0" => wrong("jsonrpc", "\"2.0\""),
            Kind::Response => holds(),
            _ if !message["method"].is_string() => wrong("method", "a string"),
            _ if message.get("params").is_some_and(|params| !params.is_object()) => wrong("params", "an object"),
            _ => holds(),
        }
    })
}

fn request_id(said: &Said) -> Ruling {
    each(said.messages(), |message| {
        let method = jsonrpc::method(message)?;
        match (shape::method(method).map(|known| known.kind), message.get("id")) {
            (Some(MethodKind::Notification), Some(_)) => broken("/id", format!("the notification {method} has an id")),
            (Some(MethodKind::Request), None) => broken("", format!("the request {method} has no id")),
            (_, id) => require(id.is_none_or(jsonrpc::is_valid_id), || {
                format!("{} has the id {}", said.exchange.subject(), brief(&message["id"]))
            }),
        }
    })
}

fn id_fresh(said: &Said) -> Ruling {
    each(said.requests().filter(|_| !said.history.is_mixed), |(_, request)| {
        let is_used =
            said.history.has(Mark::Request(&request["id"])) && !said.history.has(Mark::TurnedAway(&request["id"]));
        require(!is_used, || format!("{} has an id that the session has used before", said.exchange.subject()))
    })
}

fn id_not_in_flight(said: &Said) -> Ruling {
    each(said.requests(), |(_, request)| {
        require(!said.history.is_open(&request["id"]), || {
            format!("{} has the id of a request that is still unanswered", said.exchange.subject())
        })
    })
}

fn batches(said: &Said) -> Ruling {
    let Some(batch) = said.exchange.sent_json()?.as_array() else { return holds() };
    let responses = said.responses().count();
    let flaw = match () {
        () if !said.revision.has_batches() => "a batch, which this revision does not have",
        () if batch.is_empty() => "an empty batch",
        () if responses > 0 && responses < batch.len() => "a batch that mixes responses with other messages",
        () if said.calls_of("initialize").next().is_some() => "initialize in a batch",
        () => return holds(),
    };
    broken("", format!("the client sent {flaw}"))
}

fn response_id(said: &Said) -> Ruling {
    each(said.responses(), |response| match said.history.question(&response["id"]) {
        // This is how to say that a message could not be read.
        _ if response["id"].is_null() && response.get("error").is_some() => None,
        Some(question) => require(!question.is_answered, || "the client answered a request twice".into()),
        None if said.history.has_gaps => None,
        None => broken(
            "/id",
            format!("a response has the id {}, which no request of the server's has", brief(&response["id"])),
        ),
    })
}

fn response_form(said: &Said) -> Ruling {
    each(said.responses(), |response| match (response.get("result"), response.get("error")) {
        (Some(_), Some(_)) => broken("", "a response has both `result` and `error`"),
        (Some(result), _) => require(result.is_object(), || format!("a result is {}, not an object", brief(result))),
        _ if jsonrpc::error_code(response) == Some(code::PARSE_ERROR)
            && said.history.question(&response["id"]).is_some() =>
        {
            broken("/error/code", "a request that is valid JSON got the code for a parse error")
        }
        (_, error) => {
            let error = error?;
            require(json::as_integer(&error["code"]).is_some() && error["message"].is_string(), || {
                format!("the error {} lacks an integer `code` or a string `message`", brief(error))
            })
        }
    })
}

fn no_responses(said: &Said) -> Ruling {
    each(said.messages(), |message| {
        require(jsonrpc::kind(message) != Kind::Response, || "the client sent a JSON-RPC response".into())
    })
}

fn error_message(said: &Said) -> Ruling {
    each(said.responses(), |response| {
        let request = said.history.question(&response["id"])?.request.to_string();
        let flaw = wordy(response["error"]["message"].as_str()?, request.as_bytes());
        flaw.map_or(holds(), |flaw| broken("/error/message", format!("an error's message {flaw}")))
    })
}

/// Rules on each member of `_meta`. `flaw` says what is wrong with it.
fn each_meta(said: &Said, flaw: impl Fn(&str, &Value) -> Option<&'static str>) -> Ruling {
    let metas =
        said.messages().filter_map(|message| message.get("params").or(message.get("result"))?["_meta"].as_object());
    each(metas.flatten(), |(key, value)| {
        flaw(key, value)
            .map_or(holds(), |flaw| broken("", format!("{} in `_meta` {flaw}", brief(&key.as_str().into()))))
    })
}
