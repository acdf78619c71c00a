//! Results that ask for input, and the error for a client that cannot give it.

use std::{collections::HashSet, fmt};

use mcpassay_protocol::{
    jsonrpc::code,
    shape::{self, Within},
};
use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds, require};
use crate::{results::Transport, transcript::brief};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("mrtr/result-shape", result_shape),
    ("mrtr/not-empty", not_empty),
    ("mrtr/keys-unique", keys_unique),
    ("mrtr/supported-methods", supported_methods),
    ("mrtr/missing-capability-data", missing_capability_data),
    ("mrtr/missing-capability-status", missing_capability_status),
];

fn input_required<'a>(seen: &Seen<'a>) -> Option<&'a Value> {
    seen.exchange.result().filter(|result| result["resultType"] == "input_required")
}

/// The parameters of each kind of request are judged under that kind's topic.
fn result_shape(seen: &Seen) -> Ruling {
    each(seen.inspected(), |inspected| {
        let violations = inspected.inspection.violations.iter().filter(|it| it.within == Within::InputRequest);
        each(violations, |violation| match seen.asks().iter().any(|ask| ask.contains(inspected.message, violation)) {
            true => None,
            false => broken(&violation.pointer, format!("{}: {violation}", inspected.method)),
        })
    })
    .or_else(|| input_required(seen).and(holds()))
}

fn not_empty(seen: &Seen) -> Ruling {
    let result = input_required(seen)?;
    require(result.get("inputRequests").or(result.get("requestState")).is_some(), || {
        format!("{} asks for input with neither inputRequests nor requestState", seen.exchange.subject())
    })
}

fn supported_methods(seen: &Seen) -> Ruling {
    input_required(seen)?;
    let method = shape::method(seen.exchange.method()?)?;
    require(method.may_require_input, || format!("{} is answered with input_required", method.name))
}

/// Parsing keeps only the last of two equal keys, so the bytes are read again.
fn keys_unique(seen: &Seen) -> Ruling {
    #[derive(Deserialize)]
    struct Response {
        result: Round,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Round {
        input_requests: RepeatedKey,
    }

    input_required(seen)?;
    each(&seen.exchange.frames, |frame| {
        match serde_json::from_slice::<Response>(&frame.bytes).ok()?.result.input_requests.0 {
            Some(key) => {
                broken("/result/inputRequests", format!("inputRequests has the key {} twice", brief(&key.into())))
            }
            None => holds(),
        }
    })
}

/// The first key that an object has twice.
struct RepeatedKey(Option<String>);

impl<'de> Deserialize<'de> for RepeatedKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(None))
    }
}

impl<'de> Visitor<'de> for RepeatedKey {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, IgnoredAny)) = members.next_entry::<String, _>()? {
            self.0 = self.0.or(keys.replace(key));
        }
        Ok(self)
    }
}

fn lacks_capability(seen: &Seen) -> Option<()> {
    (seen.exchange.error_code()? == code::MISSING_CLIENT_CAPABILITY).then_some(())
}

fn missing_capability_data(seen: &Seen) -> Ruling {
    lacks_capability(seen)?;
    seen.keeps_shape(&[Within::Other], |inspected| inspected.message.get("error").is_some())
}

/// Once a stream has carried something else, its status can no longer be chosen.
fn missing_capability_status(seen: &Seen) -> Ruling {
    lacks_capability(seen)
        .filter(|()| seen.exchange.transport == Transport::Http && seen.exchange.frames.len() == 1)?;
    require(seen.exchange.status() == Some(400), || {
        format!("{} got {}; expected HTTP 400", seen.exchange.subject(), seen.exchange.outcome())
    })
}
