//! A short diff of a target's answer against the reference's.
//!
//! The two have different catalogs, ids and wording, so a raw diff is nearly all noise. Each answer is first cut down
//! to its outline: the status, the media type, the members that decide what kind of answer it is, and whichever
//! headers and members the failure's message names.

use std::collections::HashSet;

use serde_json::{Map, Value};
use similar::{Algorithm, ChangeTag};

use super::words::clip;
use crate::results::CheckResult;

/// A diff that changes more lines than this compares unlike things, and is not shown.
const MAX_CHANGES: usize = 24;
const MAX_BODY_LINES: usize = 4;
const MAX_TEXT: usize = 80;
const CONTEXT: usize = 3;

pub struct Diff {
    /// `Delete` is the reference's side, and `Insert` the target's.
    pub lines: Vec<(ChangeTag, String)>,
}

impl Diff {
    pub fn of(result: &CheckResult) -> Option<Self> {
        Self::between(&result.reference.as_ref()?.response, &result.exchange.as_ref()?.response, &result.message)
    }

    pub fn between(reference: &str, target: &str, message: &str) -> Option<Self> {
        let focus = Focus::new(message);
        let (reference, target) = (Answer::parse(reference), Answer::parse(target));
        let with_bodies = !reference.is_cut() && !target.is_cut();
        let (old, new) = (reference.outline(&focus, with_bodies), target.outline(&focus, with_bodies));
        let operations = similar::capture_diff_slices(Algorithm::Myers, &old, &new);
        let mut lines = Vec::new();
        for hunk in similar::group_diff_ops(operations, CONTEXT) {
            if !lines.is_empty() {
                lines.push((ChangeTag::Equal, "…".to_owned()));
            }
            let changes = hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new));
            lines.extend(changes.map(|change| (change.tag(), change.value())));
        }
        let changes = lines.iter().filter(|(tag, _)| *tag != ChangeTag::Equal).count();
        (1..=MAX_CHANGES).contains(&changes).then_some(Self { lines })
    }
}

/// The words of a failure's message, in lower case.
struct Focus(HashSet<String>);

impl Focus {
    fn new(message: &str) -> Self {
        let words = message.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-' | '$'));
        Self(words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect())
    }

    /// A prefixed name, such as `io.modelcontextprotocol/serverInfo`, is known by its last part.
    fn names(&self, name: &str) -> bool {
        name.rsplit('/').next().is_some_and(|last| self.0.contains(&last.to_lowercase()))
    }

    fn message(&self, message: &Value) -> Value {
        let Some(members) = message.as_object() else {
            return message.as_array().map_or_else(
                || sample(message),
                |batch| batch.iter().take(MAX_BODY_LINES).map(|message| self.message(message)).collect(),
            );
        };
        let member = |key: &str| {
            let value = members.get(key)?;
            let shown = match key {
                "jsonrpc" if value == "2.0" && !self.names(key) => return None,
                "id" if !self.names(key) => return None,
                "result" | "error" | "params" => self.named_within(value).unwrap_or_else(|| sample(value)),
                _ => sample(value),
            };
            Some((key.to_owned(), shown))
        };
        ["jsonrpc", "id", "method", "params", "result", "error"].into_iter().filter_map(member).collect()
    }

    /// The parts of `value` that matter, under the members that lead to them.
    fn named_within(&self, value: &Value) -> Option<Value> {
        match value {
            Value::Object(members) => {
                let mut kept: Map<_, _> =
                    members.iter().filter_map(|(key, value)| Some((key.clone(), self.member(key, value)?))).collect();
                kept.sort_keys();
                (!kept.is_empty()).then_some(Value::Object(kept))
            }
            Value::Array(items) => {
                let named = items.iter().enumerate().find(|(index, _)| self.names(&index.to_string()));
                // The other answer, or an abridged one, has no such index. Any item shows what one should look like.
                let mut candidates = named.map(|(_, item)| item).into_iter().chain(items);
                let item = candidates.find(|item| !item.is_string())?;
                Some(Value::Array(vec![self.named_within(item)?]))
            }
            _ => None,
        }
    }

    fn member(&self, key: &str, value: &Value) -> Option<Value> {
        let decisive = match key {
            "code" => value.is_number(),
            "isError" => value == true,
            "resultType" => value != "complete",
            _ => false,
        };
        if decisive || self.names(key) {
            return Some(self.named_within(value).unwrap_or_else(|| sample(value)));
        }
        // Schemas and tool output hold arbitrary names, which would match the message's words by chance.
        let free_form = key.ends_with("Schema") || key == "structuredContent";
        if free_form { None } else { self.named_within(value) }
    }
}

/// Stands for the contents of an object or array while it is printed.
const ELIDED: [(&str, &str); 2] = [("\"{…}\"", "{…}"), ("\"[…]\"", "[…]")];

fn sample(value: &Value) -> Value {
    match value {
        Value::String(text) => clip(text, MAX_TEXT).into(),
        Value::Object(_) => "{…}".into(),
        Value::Array(_) => "[…]".into(),
        other => other.clone(),
    }
}

/// The text of an answer, taken apart again.
#[derive(Default)]
struct Answer<'a> {
    status: Option<&'a str>,
    headers: Vec<(String, &'a str)>,
    body: Vec<&'a str>,
}

impl<'a> Answer<'a> {
    fn parse(text: &'a str) -> Self {
        let mut lines = text.lines().peekable();
        let is_status =
            |line: &&str| line.split(' ').next().is_some_and(|code| code.parse::<http::StatusCode>().is_ok());
        let mut answer = Self { status: lines.next_if(is_status), ..Self::default() };
        if answer.status.is_some() {
            let headers = lines.by_ref().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
            answer.headers = headers.map(|(name, value)| (name.to_ascii_lowercase(), value.trim())).collect();
            answer.headers.sort();
        }
        answer.body = lines.filter(|line| !line.is_empty() && !line.starts_with('…')).collect();
        answer
    }

    fn is_cut(&self) -> bool {
        self.body.iter().any(|line| line.ends_with('…'))
    }

    fn outline(&self, focus: &Focus, with_body: bool) -> Vec<String> {
        let mut lines: Vec<_> = self.status.iter().map(|status| clip(status, MAX_TEXT)).collect();
        for (name, value) in &self.headers {
            if name == "content-type" {
                // A JSON body and an event stream are equally good, and hold the same messages.
                let media_type = value.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
                if focus.names(name) || !matches!(&*media_type, "application/json" | "text/event-stream") {
                    lines.push(format!("{name}: {}", clip(&media_type, MAX_TEXT)));
                }
            } else if focus.names(name) {
                lines.push(format!("{name}: {}", clip(value, MAX_TEXT)));
            }
        }
        if with_body {
            lines.extend(self.body.iter().filter_map(|line| body_outline(line, focus)).take(MAX_BODY_LINES).flatten());
        }
        lines
    }
}

/// `None` for a notification that has nothing to do with the failure.
fn body_outline(line: &str, focus: &Focus) -> Option<Vec<String>> {
    let Ok(message) = serde_json::from_str::<Value>(line) else {
        return Some(vec![clip(line, MAX_TEXT)]);
    };
    if message.get("id").is_none() && message["method"].as_str().is_some_and(|method| !focus.names(method)) {
        return None;
    }
    let outline = focus.message(&message);
    if outline.as_object().is_some_and(Map::is_empty) {
        return Some(vec![clip(line, MAX_TEXT)]);
    }
    let printed = ELIDED.iter().fold(format!("{outline:#}"), |text, (quoted, bare)| text.replace(quoted, bare));
    // Without commas, a member that is added or missing changes one line and not two.
    Some(printed.lines().map(|line| line.trim_end_matches(',').to_owned()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(reference: &str, target: &str, message: &str) -> Vec<String> {
        let lines = Diff::between(reference, target, message).map(|diff| diff.lines).unwrap_or_default();
        let changed = lines.into_iter().filter(|(tag, _)| *tag != ChangeTag::Equal);
        changed.map(|(tag, line)| format!("{tag}{}", line.trim())).collect()
    }

    #[test]
    fn ids_wording_catalogs_and_framing_are_noise() {
        let reference =
            "200 OK\ncontent-type: application/json\n\n{\"id\":1,\"result\":{\"tools\":[{\"name\":\"a\"}]}}";
        let target = "200 OK\nContent-Type: text/event-stream\ndate: today\n\n\
            {\"method\":\"notifications/message\"}\n{\"result\":{\"tools\":[],\"x\":1},\"id\":\"b\"}";
        assert_eq!(changes(reference, target, "it was slow"), [""; 0]);
    }

    #[test]
    fn status_and_error_code_always_count() {
        let reference = "400 Bad Request\n\n{\"id\":1,\"error\":{\"code\":-32020,\"message\":\"ours\"}}";
        let target = "200 OK\n\n{\"id\":2,\"error\":{\"message\":\"theirs\",\"code\":-32600}}";
        let expected = ["-400 Bad Request", "+200 OK", "-\"code\": -32020", "+\"code\": -32600"];
        assert_eq!(changes(reference, target, ""), expected);
    }

    #[test]
    fn the_member_that_the_message_names_is_compared() {
        let reference = r#"{"result":{"tools":[{"name":"a","title":"A"}]}}"#;
        let target = r#"{"result":{"tools":[{"name":"b","title":"B"},{"name":"c","title":7}]}}"#;
        let found = changes(reference, target, "/result/tools/1/title is not a string");
        assert_eq!(found, ["-\"title\": \"A\"", "+\"title\": 7"]);
        let abridged = r#"{"result":{"tools":["… 2 more",{"name":"c","title":7},"… 9 more"]}}"#;
        assert_eq!(changes(reference, abridged, "/result/tools/2/title is not a string"), found);
    }

    #[test]
    fn a_cut_body_leaves_only_the_head_to_compare() {
        let found = changes("404 Not Found\n\n{\"error\":{\"code\":1}}", "200 OK\n\n{\"result\":{\"a…", "");
        assert_eq!(found, ["-404 Not Found", "+200 OK"]);
    }
}
