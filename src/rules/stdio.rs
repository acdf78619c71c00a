//! What a server writes to its standard output.

use mcpassay_protocol::json::JsonError;
use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds};
use crate::transcript::brief;

pub(super) const RULES: &[(&str, Rule)] = &[("stdio/only-messages", only_messages)];

/// Whether `value` is not even meant as a message, as a line of a JSON log is not.
pub(super) fn is_stray(value: &Value) -> bool {
    ["jsonrpc", "id", "method", "result"].iter().all(|member| value.get(member).is_none())
}

fn only_messages(seen: &Seen) -> Ruling {
    each(&seen.exchange.frames, |frame| {
        let line = frame.bytes.trim_ascii();
        match &frame.json {
            Err(JsonError::NotUtf8(_) | JsonError::TooDeep) => None,
            Err(_) if line.is_empty() => broken("", "stdout has an empty line"),
            Ok(_) if line.contains(&b'\n') => broken("", "a message is spread over several lines"),
            Ok(_) if frame.messages().first().is_some_and(|first| !is_stray(first)) => holds(),
            _ => broken(
                "",
                format!("stdout has the line {}, which is not a message", brief(&String::from_utf8_lossy(line).into())),
            ),
        }
    })
}
