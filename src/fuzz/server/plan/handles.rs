//! Values in a result that a later call may want: ids, cursors, tokens.

use std::sync::LazyLock;

use mcpassay_protocol::{
    generate::split_name,
    json::{self, pointer_step},
};
use regex::Regex;
use serde_json::Value;

use crate::{catalogue::capture::Capture, transcript::Exchange};

const MAX_HANDLES: usize = 8;
const MAX_HANDLE_BYTES: usize = 2048;
const MAX_DEPTH: usize = 4;
/// How much of a plain text is searched.
const SEARCHED_BYTES: usize = 400;
const TEXT: &str = "/result/content/0/text";

#[derive(Clone, Debug)]
pub struct Handle {
    /// Its key, or the word before it, as lower-case words.
    pub name: String,
    pub origin: Origin,
    /// What it was when it was seen.
    pub sample: Value,
    /// Whether it looks like the identity of something.
    pub is_key: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Returned(Capture),
    /// The caller chose it, in the argument at this pointer.
    Chosen(String),
}

/// Whether a name, in lower-case words, is that of an identity.
pub fn names_a_key(name: &str) -> bool {
    const KEYS: [&str; 13] =
        ["id", "uuid", "guid", "key", "handle", "token", "cursor", "ref", "slug", "name", "session", "ticket", "fd"];
    name.rsplit(' ').next().is_some_and(|last| KEYS.contains(&last.trim_end_matches('s')))
}

/// Whether a name, in lower-case words, is that of a place in a list.
pub fn names_a_page(name: &str) -> bool {
    name.split(' ').any(|word| ["cursor", "next", "after", "marker", "continuation", "page"].contains(&word))
}

/// Whether a word looks made by a program rather than taken from a language: `n7`, `TX_ABC`, `xKqW`.
fn looks_made_up(word: &str) -> bool {
    let has_inner_capital = word.chars().skip(1).any(char::is_uppercase) && word.len() > 5;
    has_inner_capital || word.contains(|c: char| c.is_ascii_digit() || c == '_') || word.contains('-') && word.len() > 7
}

/// The handles in a result, the likeliest first. What only repeats the request is none.
pub fn harvest(exchange: &Exchange) -> Vec<Handle> {
    let (Some(response), Some(request)) = (exchange.response(), exchange.request()) else { return Vec::new() };
    let (mut handles, sent) = (Vec::new(), request["params"]["arguments"].to_string());
    let mut add = |name: &str, value: &Value, capture| {
        let text = value.as_str().unwrap_or_default();
        // The next tool might fetch a web address, and a variable of the environment might be a secret.
        let is_delicate = text.starts_with("http") || (name.len() > 4 && !name.contains(char::is_lowercase));
        if !is_delicate && !text.contains(char::is_whitespace) && text.len() <= MAX_HANDLE_BYTES {
            let name = split_name(name);
            let is_key = names_a_key(&name) || names_a_page(&name) || name == "result" || looks_made_up(text);
            handles.push(Handle { name, origin: Origin::Returned(capture), sample: value.clone(), is_key });
        }
    };
    for pointer in ["/result/nextCursor", "/result/taskId", "/result/task/taskId"] {
        let name = pointer.rsplit('/').next().unwrap_or_default();
        response.pointer(pointer).into_iter().for_each(|value| add(name, value, Capture::at(pointer)));
    }
    let structured = &response["result"]["structuredContent"];
    each_scalar(structured, &mut |pointer, name, value| {
        add(name, value, Capture::at(format!("/result/structuredContent{pointer}")));
    });
    let text = response.pointer(TEXT).and_then(Value::as_str).unwrap_or_default();
    match json::parse(text.as_bytes()).ok().filter(|json| json.is_object() || json.is_array()) {
        Some(json) => each_scalar(&json, &mut |pointer, name, value| {
            add(name, value, Capture { json: Some(pointer.to_owned()), ..Capture::at(TEXT) });
        }),
        None => handles.extend(in_plain_text(text, &sent, response)),
    }
    let mut distinct: Vec<Handle> = Vec::new();
    for handle in handles {
        let is_echo =
            handle.sample.as_str().is_some_and(|text| text.len() > 1 && sent.contains(&handle.sample.to_string()));
        if !is_echo && !distinct.iter().any(|known| known.name == handle.name && known.sample == handle.sample) {
            distinct.push(handle);
        }
    }
    distinct.sort_by_key(|handle| !handle.is_key);
    distinct.truncate(MAX_HANDLES);
    distinct
}

/// Visits each string and integer with its pointer and its nearest key. Of an array, only the first item is seen.
pub fn each_scalar(value: &Value, visit: &mut impl FnMut(&str, &str, &Value)) {
    fn walk(value: &Value, pointer: &str, name: &str, visit: &mut impl FnMut(&str, &str, &Value)) {
        match value {
            _ if pointer.matches('/').count() > MAX_DEPTH => {}
            Value::Object(members) => {
                members
                    .iter()
                    .for_each(|(key, member)| walk(member, &format!("{pointer}/{}", pointer_step(key)), key, visit));
            }
            Value::Array(items) => {
                items.iter().take(1).for_each(|item| walk(item, &format!("{pointer}/0"), name, visit))
            }
            _ if value.is_string() || value.is_i64() => visit(pointer, name, value),
            _ => {}
        }
    }
    walk(value, "", "result", visit);
}

/// Words that look made up, follow a word such as "id", or are the whole text.
fn in_plain_text(text: &str, sent: &str, response: &Value) -> Vec<Handle> {
    const WORD: &str = "[0-9A-Za-z_-]";
    static WORDS: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("{WORD}+")).expect("a valid pattern"));
    let words: Vec<_> =
        WORDS.find_iter(&text[..text.floor_char_boundary(SEARCHED_BYTES)]).map(|word| word.as_str()).collect();
    let is_label = |word: &&str| {
        word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') && !sent.contains(&format!("\"{word}\""))
    };
    let handle = |(index, word): (usize, &&str)| {
        let label = index.checked_sub(1).map(|before| words[before]).filter(is_label);
        let name = split_name(label.unwrap_or("result"));
        if !(looks_made_up(word) || names_a_key(&name) || words.len() == 1) {
            return None;
        }
        let prefix =
            word.split_inclusive(['-', '_']).next().filter(|prefix| prefix.len() < 8 && prefix.len() < word.len());
        let patterns = [
            label.map(|label| format!("{label}[^0-9A-Za-z_-]+({WORD}+)")),
            prefix.map(|prefix| format!("({prefix}{WORD}+)")),
            (index == 0).then(|| format!("({WORD}+)")),
            Some(format!("({WORD}*[0-9]{WORD}*)")),
            Some(format!("({WORD}+)[^0-9A-Za-z_-]*$")),
        ];
        let captures = patterns
            .into_iter()
            .flatten()
            .map(|pattern| Capture { pattern: pattern.try_into().ok(), ..Capture::at(TEXT) });
        let capture = captures.into_iter().find(|capture| capture.read(response).is_some_and(|read| read == *word))?;
        Some(Handle { name, origin: Origin::Returned(capture), sample: (*word).into(), is_key: true })
    };
    words.iter().enumerate().filter_map(handle).take(MAX_HANDLES).collect()
}

#[cfg(test)]
mod tests {
    use mcpassay_protocol::jsonrpc;
    use serde_json::json;

    use super::*;
    use crate::{results::Transport, transcript::Frame};

    fn response(text: &str) -> Value {
        jsonrpc::result(1.into(), json!({"content": [{"type": "text", "text": text}]}))
    }

    #[test]
    fn a_handle_seen_in_one_text_is_found_in_the_next() {
        for (first, next, wanted) in [
            (r#"{"note": {"id": 3}}"#, r#"{"note": {"id": 14}}"#, json!(14)),
            ("Saved example as note 3.", "Saved 12 eggs as note 14.", json!("14")),
            ("Opened example: cart-9f", "Opened a 2 b: cart-ab", json!("cart-ab")),
            ("Your token: abc", "Your token: x-y", json!("x-y")),
            ("Transaction TX_ABC started", "Transaction TX_DEF started", json!("TX_DEF")),
            ("a1b2", "ffee", json!("ffee")),
        ] {
            let request = jsonrpc::request(1, "tools/call", json!({"arguments": {"text": "example"}}));
            let mut exchange = Exchange::new(Transport::Stdio, None, Some(Frame::of(request)));
            exchange.frames.push(Frame::of(response(first)));
            let Origin::Returned(capture) = &harvest(&exchange)[0].origin else { panic!("{first}") };
            assert_eq!(capture.read(&response(next)), Some(wanted), "{first}");
        }
    }
}
