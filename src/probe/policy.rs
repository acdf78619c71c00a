//! Which tools may be called. Every message passes this gate, whatever case, suite or mutation made it.

use std::sync::RwLock;

use foldhash::HashMap;
use globset::GlobSet;
use mcpassay_protocol::{Revision, headers};
use serde_json::Value;

use crate::transcript::{Exchange, Frame};

/// Names that start like this are ours, made up so that no server has them.
pub const NONEXISTENT: &str = "mcpassay-no-such";

#[derive(Debug, Default)]
pub struct ToolPolicy {
    /// From `--allow-tool`.
    allowed: GlobSet,
    /// Whether each listed tool was marked read-only every time that it could have been.
    read_only: RwLock<HashMap<String, Option<bool>>>,
}

impl ToolPolicy {
    pub fn new(allowed: GlobSet) -> Self {
        Self { allowed, read_only: RwLock::default() }
    }

    /// Takes in the marks of a `tools/list` result.
    pub fn learn(&self, exchange: &Exchange, revision: Revision) {
        let listed = (exchange.method() == Some("tools/list")).then(|| exchange.result()).flatten();
        let Some(tools) = listed.and_then(|result| result["tools"].as_array()) else { return };
        let mut marks = self.read_only.write().expect("no holder of the marks panics");
        for tool in tools {
            let Some(name) = tool["name"].as_str() else { continue };
            let hint = &tool["annotations"]["readOnlyHint"];
            // The oldest revision has no annotations, so there a missing mark says nothing.
            let mark = (revision > Revision::OLDEST || !hint.is_null()).then_some(*hint == true);
            match marks.get_mut(name) {
                Some(known) => *known = [*known, mark].into_iter().flatten().min(),
                None => drop(marks.insert(name.to_owned(), mark)),
            }
        }
    }

    pub fn is_read_only(&self, name: &str) -> bool {
        self.read_only.read().expect("no holder of the marks panics").get(name) == Some(&Some(true))
    }

    pub fn allows(&self, name: &str) -> bool {
        self.is_read_only(name) || self.allowed.is_match(name)
    }

    /// A tool that we may not call, and that a server which validates nothing could take this message to name.
    /// `is_raw` says that the bytes were not written from the parsed message.
    pub fn forbidden_in(&self, sent: &Frame, is_raw: bool, mirrored: &http::HeaderMap) -> Option<String> {
        let header = |name| mirrored.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let header_calls = header(headers::METHOD).is_some_and(|method| is_call(&method));
        // Parsers differ over broken JSON and repeated keys, so there a name counts wherever it stands.
        if is_raw {
            let text = unescape(&String::from_utf8_lossy(&sent.bytes));
            let named = (header_calls || is_call(&text)).then(|| self.forbidden_within(&text)).flatten();
            if named.is_some() {
                return named;
            }
        }
        let json = sent.json.as_ref().unwrap_or(&Value::Null);
        let mut names = Vec::new();
        collect_names(json, header_calls, &mut names);
        let header_name = header(headers::NAME).filter(|_| header_calls || is_raw || !names.is_empty());
        let decoded = header_name.as_ref().and_then(|name| headers::decode(name.as_bytes()).ok());
        let in_header = decoded.and_then(|name| self.forbidden_near(&name));
        in_header.or_else(|| {
            names.into_iter().find_map(|name| match name {
                Value::String(name) => self.forbidden_as(name),
                // A lenient server may coerce `["x"]` or `{"name": "x"}` to a name.
                other => self.forbidden_within(&other.to_string()),
            })
        })
    }

    /// An unlisted name may be a hidden tool, so it must be ours, or an allowed tool's name in disguise.
    fn forbidden_as(&self, name: &str) -> Option<String> {
        if self.allows(name) {
            return None;
        }
        let marks = self.read_only.read().expect("no holder of the marks panics");
        let is_harmless = name.starts_with(NONEXISTENT)
            || name.trim().is_empty()
            || marks.keys().any(|listed| listed.eq_ignore_ascii_case(name.trim()));
        drop(marks);
        self.forbidden_near(name).or_else(|| (!is_harmless).then(|| name.to_owned()))
    }

    fn forbidden_near(&self, name: &str) -> Option<String> {
        if self.allows(name) {
            return None;
        }
        self.forbidden(|listed| listed.eq_ignore_ascii_case(name.trim()))
    }

    fn forbidden_within(&self, text: &str) -> Option<String> {
        // A lenient parser may close a string that the end of the text cuts off.
        let text = format!("{}\"", text.trim_end());
        self.forbidden(|listed| text.contains(&Value::from(listed).to_string()))
    }

    fn forbidden(&self, is_named: impl Fn(&str) -> bool) -> Option<String> {
        let marks = self.read_only.read().expect("no holder of the marks panics");
        let mut closed = marks.iter().filter(|(_, mark)| **mark != Some(true)).map(|(name, _)| name);
        closed.find(|name| is_named(name) && !self.allowed.is_match(name)).cloned()
    }
}

/// `text` with the JSON escapes that could spell a name or a method written out.
fn unescape(text: &str) -> String {
    let mut parts = text.split("\\u");
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let escaped = part.get(..4).and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        plain.extend(escaped);
        plain.push_str(&part[if escaped.is_some() { 4 } else { 0 }..]);
    }
    plain.replace("\\/", "/")
}

fn is_call(method: &str) -> bool {
    method.to_ascii_lowercase().contains("tools/call")
}

/// What stands for the tool's name in each message that is, or whose header says it is, a call.
fn collect_names<'a>(json: &'a Value, header_calls: bool, names: &mut Vec<&'a Value>) {
    let method = &json["method"];
    match json {
        Value::Array(batch) => batch.iter().for_each(|message| collect_names(message, header_calls, names)),
        _ if header_calls || method.as_str().map_or_else(|| is_call(&method.to_string()), is_call) => {
            names.push(if json["params"].is_object() { &json["params"]["name"] } else { &json["params"] });
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use mcpassay_protocol::jsonrpc;
    use serde_json::json;

    use super::*;
    use crate::results::Transport;

    fn listing(tools: Value) -> Exchange {
        let mut exchange =
            Exchange::new(Transport::Stdio, None, Some(Frame::of(jsonrpc::request(1, "tools/list", json!({})))));
        exchange.frames.push(Frame::of(jsonrpc::result(1.into(), json!({"tools": tools}))));
        exchange
    }

    fn policy() -> ToolPolicy {
        let policy = ToolPolicy::default();
        let read_only = |name| json!({"name": name, "annotations": {"readOnlyHint": true}});
        let tools = json!([read_only("look"), {"name": "erase"}, read_only("twice"), {"name": "twice"}]);
        policy.learn(&listing(tools), Revision::LATEST);
        policy.learn(&listing(json!([{"name": "look"}])), Revision::OLDEST);
        policy
    }

    fn call(name: Value) -> Value {
        jsonrpc::request(1, "tools/call", json!({"name": name}))
    }

    #[test]
    fn only_read_only_and_made_up_tools_pass() {
        let (policy, headers) = (policy(), http::HeaderMap::new());
        for name in [json!("look"), json!("LOOK"), json!(NONEXISTENT), json!(7), Value::Null] {
            assert_eq!(policy.forbidden_in(&Frame::of(call(name)), false, &headers), None);
        }
        for message in [
            call(json!("erase")),
            call(json!(" Erase")),
            call(json!("twice")),
            call(json!("unlisted")),
            call(json!(["erase"])),
            json!([call(json!("look")), call(json!("erase"))]),
            json!({"method": "TOOLS/CALL", "params": ["erase", {}]}),
        ] {
            assert!(policy.forbidden_in(&Frame::of(message.clone()), false, &headers).is_some(), "{message}");
        }
    }

    #[test]
    fn neither_a_header_nor_broken_json_can_name_a_forbidden_tool() {
        let mut headers = http::HeaderMap::new();
        let cut = Frame::parse(r#"{"method":"tools/call","params":{"name":"erase""#.into());
        assert_eq!(policy().forbidden_in(&cut, true, &headers).as_deref(), Some("erase"));
        headers.insert(headers::NAME, headers::wrap("erase").try_into().unwrap());
        assert_eq!(policy().forbidden_in(&Frame::of(call(json!("look"))), false, &headers).as_deref(), Some("erase"));
    }

    #[test]
    fn repeated_keys_escapes_and_cuts_hide_no_forbidden_tool() {
        for raw in [
            r#"{"method":"tools/call","params":{"name":"erase","name":"look"}}"#,
            r#"{"method":"tools\/call","method":"ping","params":{"name":"\u0065rase"}}"#,
            r#"{"method":"tools/c\u0061ll","params":{"name":"erase"#,
        ] {
            let forbidden = policy().forbidden_in(&Frame::parse(raw.into()), true, &http::HeaderMap::new());
            assert_eq!(forbidden.as_deref(), Some("erase"), "{raw}");
        }
    }
}
