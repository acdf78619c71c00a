//! Exchanges in words and as text: short, and without credentials.

use std::fmt::Write;

use http::HeaderMap;
use mcpassay_protocol::{json::pointer_step, jsonrpc};
use serde_json::Value;

use super::{End, Exchange, Frame};
use crate::{
    results::Evidence,
    secrets::{self, REDACTED},
};

/// A longer message is abridged.
const MESSAGE_CHARS: usize = 1500;
const STRING_CHARS: usize = 200;
const BRIEF_CHARS: usize = 80;
/// Frames shown from each end of a long answer, and items from the start of a long array.
const ITEMS: usize = 3;
/// Headers that say nothing about conformance.
const NOISE: [&str; 8] = [
    "accept-encoding",
    "connection",
    "content-length",
    "date",
    "keep-alive",
    "server",
    "transfer-encoding",
    "user-agent",
];

/// A target's value, short enough for a sentence.
pub fn brief(value: &Value) -> String {
    cut(&abridge(value, "").to_string(), BRIEF_CHARS)
}

impl Exchange {
    /// What was sent, in a few words: "tools/call", "GET", "a batch".
    pub fn subject(&self) -> String {
        match (self.method(), self.sent_json(), &self.sent, self.verb()) {
            (Some(method), ..) => cut(method, BRIEF_CHARS),
            (_, Some(Value::Array(_)), ..) => "a batch".into(),
            (_, Some(sent), ..) if jsonrpc::kind(sent) == jsonrpc::Kind::Response => "a response".into(),
            (_, _, Some(_), _) => "a malformed message".into(),
            (_, _, None, Some(verb)) => verb.to_string(),
            (_, _, None, None) => "nothing".into(),
        }
    }

    /// What came back, in a few words: "HTTP 400 with error -32602", "no answer within 10 s".
    pub fn outcome(&self) -> String {
        let answer = match (self.error(), self.result(), &self.end) {
            (Some(error), ..) => format!("error {}", brief(&error["code"])),
            (_, Some(result), _) if result["isError"] == true => "a result with isError".into(),
            (_, Some(result), _) if result["resultType"] == "input_required" => "a request for input".into(),
            (_, Some(_), _) => "a result".into(),
            (.., End::TimedOut(limit)) => format!("no answer within {} s", limit.as_secs_f64()),
            (.., End::Closed(reason)) => format!("no answer ({reason})"),
            (.., End::Limit(limit)) => format!("more than the limit of {limit}"),
            (.., End::MidEvent) => "a stream that ends inside an event".into(),
            _ if self.status().is_some() => "no JSON-RPC response".into(),
            _ => "no answer".into(),
        };
        self.status().map_or(answer.clone(), |status| format!("HTTP {status} with {answer}"))
    }

    /// The exchange as text. Where a message must be abridged, what the pointer `focus` names is kept.
    pub fn evidence(&self, focus: &str) -> Evidence {
        let mut request = String::new();
        if let Some(head) = &self.request_head {
            write_head(&mut request, format_args!("{} {}", head.verb, head.target), &head.headers);
        }
        request.extend(self.sent.iter().map(|frame| show(frame, focus)));

        let mut response = String::new();
        if let Some(head) = &self.response_head {
            write_head(&mut response, format_args!("{}", head.status), &head.headers);
        }
        let hidden = ITEMS..self.frames.len().saturating_sub(ITEMS);
        for (index, frame) in self.frames.iter().enumerate() {
            if !hidden.contains(&index) {
                let _ = writeln!(response, "{}", show(frame, focus));
            } else if index == hidden.start {
                let _ = writeln!(response, "… {} more", hidden.len());
            }
        }
        // An exchange that is still open is shown for what was sent in it.
        if self.response().is_none() && self.end != End::Open && (response.is_empty() || self.end != End::Complete) {
            let _ = write!(response, "({})", self.outcome());
        }
        let clean = |text: &str| secrets::redact(text.trim_end()).into_owned();
        Evidence { request: clean(&request), response: clean(&response) }
    }
}

fn write_head(out: &mut String, start: std::fmt::Arguments, headers: &HeaderMap) {
    let _ = writeln!(out, "{start}");
    for (name, value) in headers.iter().filter(|(name, _)| !NOISE.contains(&name.as_str())).take(32) {
        let value = match name.as_str() {
            "authorization" | "cookie" | "set-cookie" | "dpop" => REDACTED.into(),
            _ => cut(&String::from_utf8_lossy(value.as_bytes()), 2 * STRING_CHARS),
        };
        let _ = writeln!(out, "{name}: {value}");
    }
    out.push('\n');
}

fn show(frame: &Frame, focus: &str) -> String {
    match &frame.json {
        Ok(json) if frame.bytes.len() > MESSAGE_CHARS => cut(&abridge(json, focus).to_string(), 2 * MESSAGE_CHARS),
        _ => cut(String::from_utf8_lossy(&frame.bytes).trim_end(), MESSAGE_CHARS),
    }
}

fn abridge(value: &Value, focus: &str) -> Value {
    let within = |step: &str| {
        let rest = focus.strip_prefix('/')?.strip_prefix(step)?;
        (rest.is_empty() || rest.starts_with('/')).then_some(rest)
    };
    match value {
        Value::String(text) => cut(text, STRING_CHARS).into(),
        Value::Object(members) => {
            let member =
                |(key, value): (&String, _)| (key.clone(), abridge(value, within(&pointer_step(key)).unwrap_or("")));
            members.iter().map(member).collect()
        }
        Value::Array(items) => {
            let index = focus.split('/').nth(1).and_then(|step| step.parse::<usize>().ok());
            let kept =
                index.filter(|index| *index < items.len()).map_or(0..items.len().min(ITEMS), |index| index..index + 1);
            let gap = |count: usize| (count > 0).then(|| Value::from(format!("… {count} more")));
            let shown = kept.clone().map(|index| abridge(&items[index], within(&index.to_string()).unwrap_or("")));
            gap(kept.start).into_iter().chain(shown).chain(gap(items.len() - kept.end)).collect()
        }
        other => other.clone(),
    }
}

/// Credentials go first: a cut could leave half of one, which would no longer be recognised.
fn cut(text: &str, chars: usize) -> String {
    let text = secrets::redact(text);
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn abridging_keeps_the_item_in_focus() {
        let list = json!({"tools": (0..100).map(|number| json!({"name": number})).collect::<Vec<_>>()});
        assert_eq!(abridge(&list, "/tools/40/name"), json!({"tools": ["… 40 more", {"name": 40}, "… 59 more"]}));
    }
}
