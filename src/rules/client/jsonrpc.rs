//! The JSON-RPC envelope of a client's messages.

use mcpassay_protocol::{
    json::{self, JsonError},
    jsonrpc::{self, Kind, code},
    meta,
    shape::{self, MethodKind, format},
};
use serde_json::Value;

use super::{Said, rules};
use crate::{
    rules::{Ruling, broken, each, holds, require},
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
    "client-jsonrpc/meta-keys" => meta_keys,
    "client-jsonrpc/trace-context" => trace_context,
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
        (_, Some(error)) if error["code"] == code::PARSE_ERROR && said.history.question(&response["id"]).is_some() => {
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

fn metas<'a>(said: &Said<'a>) -> impl Iterator<Item = &'a serde_json::Map<String, Value>> + use<'a> {
    said.messages().filter_map(|message| message.get("params").or(message.get("result"))?.get("_meta")?.as_object())
}

fn meta_keys(said: &Said) -> Ruling {
    each(metas(said).flat_map(serde_json::Map::keys), |key| {
        require(meta::is_valid_key(key), || format!("{} is not a valid `_meta` key", brief(&key.as_str().into())))
    })
}

fn trace_context(said: &Said) -> Ruling {
    each(metas(said).flatten(), |(key, value)| {
        let is_valid = match key.as_str() {
            "traceparent" => value.as_str().is_some_and(format::is_traceparent),
            "tracestate" | "baggage" => value
                .as_str()
                .is_some_and(|list| list.split(',').all(|member| member.trim().is_empty() || member.contains('='))),
            _ => return None,
        };
        require(is_valid, || format!("`{key}` is {}, which is not in the W3C format", brief(value)))
    })
}
