//! How a server introduces itself, and whether it keeps to the revision that was agreed.

use mcpassay_protocol::{
    Revision,
    jsonrpc::{self, code},
    meta,
    shape::{self, FoundKind, Sender, Within},
};
use serde_json::Value;

use super::{
    Rule, Ruling, Seen, broken, each, holds,
    jsonrpc::{messages, requests},
    require,
};
use crate::transcript::brief;

pub(super) const RULES: &[(&str, Rule)] = &[
    ("era/discover-shape", |seen| result_shape(seen, "server/discover")),
    ("era/initialize-shape", |seen| result_shape(seen, "initialize")),
    ("era/capabilities-shape", capabilities_shape),
    ("era/extension-ids", extension_ids),
    ("era/counteroffer-latest", counteroffer_latest),
    ("era/quiet-before-initialized", quiet_before_initialized),
    ("era/ping-before-initialized", ping_before_initialized),
    ("era/negotiated-version", negotiated_version),
    ("era/negotiated-version-early", negotiated_version),
];

fn result_shape(seen: &Seen, method: &str) -> Ruling {
    seen.keeps_shape(&[Within::Other], |inspected| inspected.method == method && inspected.is_result())
}

fn capabilities_shape(seen: &Seen) -> Ruling {
    seen.keeps_shape(&[Within::Capabilities], |inspected| {
        matches!(inspected.method, "initialize" | "server/discover")
            || jsonrpc::error_code(inspected.message) == Some(code::MISSING_CLIENT_CAPABILITY)
    })
}

fn extension_ids(seen: &Seen) -> Ruling {
    seen.each_found(FoundKind::Extensions, |_, found| {
        each(found.value.as_object()?.keys(), |id| match id.contains('/') && meta::is_valid_key(id) {
            true => holds(),
            false => broken(
                &found.pointer,
                format!("the extension {} is not named by a prefix, a slash and a name", brief(&id.as_str().into())),
            ),
        })
    })
}

fn counteroffer_latest(seen: &Seen) -> Ruling {
    let (asked, agreed) =
        (&seen.request("initialize")?["params"]["protocolVersion"], &seen.result("initialize")?["protocolVersion"]);
    let offered: Revision = agreed.as_str().filter(|_| asked.is_string() && asked != agreed)?.parse().ok()?;
    let known = seen.conversation.known_revision()?;
    require(offered >= known, || {
        format!("initialize with {} got {offered}, though the server also accepts {known}", brief(asked))
    })
}

fn quiet_before_initialized(seen: &Seen) -> Ruling {
    messages(seen).next().filter(|_| seen.conversation.awaits_initialized())?;
    let early = requests(seen).filter(|request| request["method"] != "ping");
    each(early, |request| {
        broken("", format!("the server sent {} before notifications/initialized", brief(&request["method"])))
    })
    .or(holds())
}

fn ping_before_initialized(seen: &Seen) -> Ruling {
    let exchange = seen.exchange;
    let is_plain = |ping: &&Value| {
        ping.get("params").is_none_or(|params| params.as_object().is_some_and(|params| params.is_empty()))
    };
    seen.request("ping").filter(is_plain).filter(|_| seen.conversation.awaits_initialized())?;
    // A server that has no ping at all is another check's finding, and so is a lost session.
    let is_elsewhere =
        exchange.error_code() == Some(code::METHOD_NOT_FOUND) || exchange.status().is_some_and(|status| status > 400);
    exchange.response().filter(|_| !is_elsewhere && !exchange.is_rate_limited())?;
    require(exchange.error().is_none(), || format!("before notifications/initialized, ping got {}", exchange.outcome()))
}

/// A method that no revision defines may be an experiment. One that another revision defines is not.
fn negotiated_version(seen: &Seen) -> Ruling {
    messages(seen).next()?;
    let calls = messages(seen).filter_map(|message| shape::method(jsonrpc::method(message)?));
    let foreign = calls
        .filter(|method| !method.revisions.contains(seen.revision) || method.sender(seen.revision) == Sender::Client);
    each(foreign, |method| {
        broken("/method", format!("the server sent {}, which no server of {} sends", method.name, seen.revision))
    })
    .or(holds())
}
