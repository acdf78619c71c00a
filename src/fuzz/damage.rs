//! Damage to a JSON-RPC message, whichever side it is bound for.

use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::{Value, json};

/// Deeper than most parsers' stacks allow.
const DEEP: usize = 5000;

/// The text of a message after one random change.
pub struct Garbled {
    /// The change, in words that follow "the message".
    pub what: &'static str,
    pub raw: String,
    /// Each character of `raw` stands for one byte.
    pub latin1: bool,
}

pub fn pick<T: Clone>(items: &[T], rng: &mut impl Rng) -> T {
    items.choose(rng).expect("there is a choice").clone()
}

/// Values that are of the wrong type almost anywhere.
pub fn junk() -> [Value; 7] {
    [json!(null), json!(true), json!(1.5), json!([]), json!({}), json!([null]), json!({"": {}})]
}

impl Garbled {
    /// `text` is that of a JSON object, with nothing round it.
    pub fn of(text: &str, rng: &mut impl Rng) -> Self {
        let with_member = |member: &str| format!("{{{member},{}", &text[1..]);
        let in_string = |insert: &str| match text.contains("\"example\"") {
            true => text.replacen("\"example\"", &format!("\"example{insert}\""), 1),
            false => with_member(&format!("\"x\":\"{insert}\"")),
        };
        let mut latin1 = false;
        let (what, raw) = match rng.random_range(0..14) {
            0 => ("cut short", text[..text.floor_char_boundary(rng.random_range(1..text.len()))].to_owned()),
            1 => ("with text after it", format!("{text}}}")),
            2 => ("after a byte order mark", format!("\u{feff}{text}")),
            3 => ("in a batch", format!("[{text}]")),
            4 => ("in a batch within a batch", format!("[[{text}],null]")),
            5 => (
                "with a repeated key",
                with_member(pick(&["\"params\":null", "\"method\":0", "\"jsonrpc\":\"1\""], rng)),
            ),
            6 => ("with deep nesting", with_member(&format!("\"x\":{}{}", "[".repeat(DEEP), "]".repeat(DEEP)))),
            7 => (
                "with a number out of range",
                with_member(&format!("\"x\":{}", pick(&["1e999", "NaN", &"9".repeat(DEEP)], rng))),
            ),
            8 => ("with a lone surrogate", in_string("\\ud800")),
            9 => ("with a raw NUL", in_string("\0")),
            10 if text.is_ascii() => {
                latin1 = true;
                ("with a byte that is not UTF-8", in_string("\u{ff}"))
            }
            11 => ("with escaped keys", text.replacen("\"method\"", "\"\\u006dethod\"", 1)),
            12 => ("between white space", format!(" \t{text} \r")),
            _ => ("replaced by another JSON value", pick(&["null", "[]", "{}", "0", "\"\"", "[0]"], rng).to_owned()),
        };
        Self { what, raw, latin1 }
    }

    pub fn bytes(&self) -> Vec<u8> {
        if self.latin1 { self.raw.chars().map(|character| character as u8).collect() } else { self.raw.clone().into() }
    }
}
