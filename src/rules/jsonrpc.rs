//! The JSON-RPC envelope.

use mcpassay_protocol::jsonrpc::{self, Kind};

use super::{Rule, Ruling, Seen, broken, each, require};
use crate::transcript::brief;

pub(super) const RULES: &[(&str, Rule)] = &[("jsonrpc/envelope", envelope), ("jsonrpc/response-id", response_id)];

fn envelope(seen: &Seen) -> Ruling {
    each(seen.exchange.messages(), |message| match jsonrpc::kind(message) {
        Kind::Other => broken("", format!("{} is not a request, a notification or a response", brief(message))),
        _ => {
            require(message["jsonrpc"] == "2.0", || format!("`jsonrpc` is {}, not \"2.0\"", brief(&message["jsonrpc"])))
        }
    })
}

fn response_id(seen: &Seen) -> Ruling {
    let (request, response) = (seen.exchange.request()?, seen.exchange.response()?);
    // A request that HTTP turns away may not have been read at all.
    if response["id"].is_null() && seen.exchange.status().is_some_and(|status| status >= 400) {
        return None;
    }
    require(jsonrpc::same_id(&request["id"], &response["id"]), || {
        format!("the response to {} has another id than the request", seen.exchange.subject())
    })
}
