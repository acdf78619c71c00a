//! Reading JSON from a peer: all that RFC 8259 allows, up to a stated depth.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::Value;

/// Brackets may nest this deep. A schema at the resolver's depth budget needs about 130.
pub const MAX_DEPTH: usize = 512;
const FEW_MEMBERS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum JsonError {
    #[error("not UTF-8 (byte {0})")]
    NotUtf8(usize),
    #[error("nested deeper than the limit of {MAX_DEPTH} levels")]
    TooDeep,
    #[error("not JSON ({0})")]
    Syntax(String),
}

/// The same as `value.get(name)`. Comparing the names of a handful of members is cheaper than hashing one.
#[inline]
pub fn member<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    match value.as_object()? {
        members if members.len() > FEW_MEMBERS => members.get(name),
        members => members.iter().find_map(|(key, value)| (key == name).then_some(value)),
    }
}

/// The type of a value, with its article.
pub(crate) fn type_phrase(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

/// Parses one JSON text. The grammar allows an escaped lone surrogate, which becomes U+FFFD, and a number of any size,
/// which becomes the nearest that an `f64` holds.
pub fn parse(bytes: &[u8]) -> Result<Value, JsonError> {
    let text = str::from_utf8(bytes).map_err(|error| JsonError::NotUtf8(error.valid_up_to()))?;
    if let Ok(value) = serde_json::from_str(text) {
        return Ok(value);
    }
    if is_too_deep(bytes) {
        return Err(JsonError::TooDeep);
    }
    let text = replace_lone_surrogates(text);
    let text = clamp_numbers(&text);
    let mut reader = serde_json::Deserializer::from_str(&text);
    reader.disable_recursion_limit();
    Value::deserialize(&mut reader)
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| JsonError::Syntax(error.to_string()))
}

/// The deepest nesting of brackets outside strings.
pub fn depth(bytes: &[u8]) -> usize {
    let (mut deepest, mut open) = (0, 0usize);
    for byte in outside_strings(bytes) {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => continue,
        }
        deepest = deepest.max(open);
    }
    deepest
}

/// Whether `bytes` nest deeper than [`MAX_DEPTH`].
pub fn is_too_deep(bytes: &[u8]) -> bool {
    bytes.iter().filter(|byte| matches!(byte, b'[' | b'{')).count() > MAX_DEPTH && depth(bytes) > MAX_DEPTH
}

/// About how much memory `bytes` take once parsed. Many small values take a hundred times their text.
pub fn footprint(bytes: &[u8]) -> usize {
    const VALUE: usize = 96;
    const CONTAINER: usize = 384;
    let cost = |byte| match byte {
        b',' | b':' => VALUE,
        b'[' | b'{' => CONTAINER,
        _ => 0,
    };
    2 * bytes.len() + outside_strings(bytes).map(cost).sum::<usize>()
}

/// The bytes of a JSON text without its strings.
pub fn outside_strings(bytes: &[u8]) -> impl Iterator<Item = u8> {
    let (mut in_string, mut escaped) = (false, false);
    bytes.iter().copied().filter(move |byte| {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if in_string => escaped = true,
            b'"' => in_string = !in_string,
            _ => return !in_string,
        }
        false
    })
}

fn replace_lone_surrogates(text: &str) -> std::borrow::Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}";
        Regex::new(&format!(r"\\\\|{pair}|(\\u[dD][89a-fA-F][[:xdigit:]]{{2}})")).expect("a valid pattern")
    });
    ESCAPE.replace_all(text, |escape: &Captures| match escape.get(1) {
        Some(_) => r"\ufffd".to_owned(),
        None => escape[0].to_owned(),
    })
}

fn clamp_numbers(text: &str) -> std::borrow::Cow<'_, str> {
    static STRING_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"?|(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"#).expect("a valid pattern")
    });
    let huge = STRING_OR_NUMBER.find_iter(text).filter(|token| token.as_str().parse() == Ok(f64::INFINITY));
    let (mut clamped, mut copied) = (String::new(), 0);
    for number in huge {
        clamped.extend([&text[copied..number.start()], &format!("{:e}", f64::MAX)]);
        copied = number.end();
    }
    if copied == 0 { text.into() } else { (clamped + &text[copied..]).into() }
}

/// Escapes one step of a JSON pointer (RFC 6901).
pub fn pointer_step(key: &str) -> String {
    if key.contains(['~', '/']) { key.replace('~', "~0").replace('/', "~1") } else { key.to_owned() }
}

/// The value of a JSON number with no fractional part: `7` and `7.0` are the same integer.
pub fn as_integer(value: &Value) -> Option<i128> {
    let number = value.as_number()?;
    number.as_i128().or_else(|| number.as_f64().filter(|float| float.fract() == 0.0).map(|float| float as i128))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nested(levels: usize) -> Vec<u8> {
        ["[".repeat(levels), "]".repeat(levels)].concat().into_bytes()
    }

    #[test]
    fn nesting_is_read_up_to_the_limit() {
        assert!(parse(&nested(MAX_DEPTH)).is_ok());
        assert_eq!(parse(&nested(MAX_DEPTH + 1)), Err(JsonError::TooDeep));
        assert_eq!(parse(&nested(1_000_000)), Err(JsonError::TooDeep));
    }

    #[test]
    fn lone_surrogates_are_json() {
        let value = parse(br#"["\ud83d", "\ud83d\ude00", "\\ud83d"]"#).unwrap();
        assert_eq!(value, serde_json::json!(["\u{fffd}", "\u{1f600}", "\\ud83d"]));
    }

    #[test]
    fn numbers_of_any_size_are_json() {
        let value = parse(format!(r#"[-1e999, "\"1e999", {}, 1e-999]"#, "9".repeat(400)).as_bytes()).unwrap();
        assert_eq!(value, serde_json::json!([f64::MIN, "\"1e999", f64::MAX, 0.0]));
        assert!(parse(b"01e999").is_err());
    }

    #[test]
    fn errors_name_their_kind() {
        assert_eq!(parse(b"\"\xff\""), Err(JsonError::NotUtf8(1)));
        assert!(matches!(parse(b"{} {}"), Err(JsonError::Syntax(_))));
    }
}
