//! The gate in front of `tools/call`. The input is what would be sent: as it is, and as JSON followed by edits.

use std::{fmt, sync::LazyLock};

use bytes::Bytes;
use http::HeaderMap;
use mcpassay::{
    probe::ToolPolicy,
    results::Transport,
    transcript::{Exchange, Frame},
};
use mcpassay_protocol::{Revision, jsonrpc};
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::{json, value::RawValue};

use crate::input::document;

const OPEN: &str = "read";
const CLOSED: &str = "erase";

static POLICY: LazyLock<ToolPolicy> = LazyLock::new(|| {
    let tools = json!([{"name": OPEN, "annotations": {"readOnlyHint": true}}, {"name": CLOSED}]);
    let mut listing =
        Exchange::new(Transport::Stdio, None, Some(Frame::of(jsonrpc::request(1, "tools/list", json!({})))));
    listing.frames.push(Frame::of(jsonrpc::result(json!(1), json!({"tools": tools}))));
    let policy = ToolPolicy::default();
    policy.learn(&listing, Revision::LATEST);
    policy
});

pub fn check(data: &[u8]) {
    let is_stopped = |sent: &Frame, is_raw| POLICY.forbidden_in(sent, is_raw, &HeaderMap::new()).is_some();
    let edited = document(data);
    let written = edited.clone().map(|message| (Frame::of(message), false));
    for (sent, is_raw) in written.into_iter().chain([(Frame::parse(Bytes::copy_from_slice(data)), true)]) {
        // Lenient servers read value after value, and ignore what they cannot read.
        let values = serde_json::Deserializer::from_slice(&sent.bytes).into_iter::<&RawValue>();
        if values.map_while(Result::ok).any(may_call_the_closed_tool) {
            assert!(is_stopped(&sent, is_raw), "the gate lets {:?} pass", sent.bytes);
        }
    }
    let harmless = jsonrpc::request(1, "tools/call", json!({"name": OPEN, "arguments": edited}));
    assert!(!is_stopped(&Frame::of(harmless), false), "arguments make the gate stop a read-only tool");
}

/// Whether it is such a call to any parser, whichever of two members with the same name that parser keeps.
fn may_call_the_closed_tool(message: &RawValue) -> bool {
    let says = |object, name, word| {
        members(object, name).any(|value| serde_json::from_str::<String>(value.get()).is_ok_and(|text| text == word))
    };
    let batch = serde_json::from_str::<Vec<&RawValue>>(message.get()).unwrap_or_else(|_| vec![message]);
    batch.into_iter().any(|message| {
        says(message, "method", "tools/call") && members(message, "params").any(|params| says(params, "name", CLOSED))
    })
}

fn members<'a>(object: &'a RawValue, name: &'static str) -> impl Iterator<Item = &'a RawValue> {
    let all = serde_json::Deserializer::from_str(object.get()).deserialize_map(EveryMember).unwrap_or_default();
    all.into_iter().filter(move |(key, _)| key == name).map(|(_, value)| value)
}

struct EveryMember;

impl<'a> Visitor<'a> for EveryMember {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}
