//! What can be told about a `requestState` from outside, and ways to alter one.

use base64::{
    Engine,
    engine::GeneralPurpose,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD},
};
use serde_json::Value;

/// Put into a forged state, to be looked for in the result.
pub const MARK: &str = "mcpassay-altered";

/// A shorter part is a version or a label, not a signature or a ciphertext.
const MIN_SIGNATURE: usize = 20;
/// Base64 of more than a random handle needs: a nonce, a tag and a payload.
const MIN_CIPHERTEXT: usize = 66;
const SEPARATORS: [char; 3] = ['.', ':', '|'];
const ALPHABETS: [&GeneralPurpose; 4] =
    [&BASE64_URL_SAFE_NO_PAD, &BASE64_STANDARD, &BASE64_URL_SAFE, &BASE64_STANDARD_NO_PAD];

/// A part of a state that is JSON, plain or in base64.
struct Payload<'a> {
    text: &'a str,
    json: Value,
    alphabet: Option<&'static GeneralPurpose>,
}

impl<'a> Payload<'a> {
    fn of(state: &'a str) -> Option<Self> {
        std::iter::once(state).chain(state.split(SEPARATORS).rev()).find_map(Self::read)
    }

    fn read(text: &'a str) -> Option<Self> {
        let parse =
            |bytes: &[u8]| serde_json::from_slice(bytes).ok().filter(|it: &Value| it.is_object() || it.is_array());
        let decode = |alphabet: &'static GeneralPurpose| {
            Some(Self { text, json: parse(&alphabet.decode(text).ok()?)?, alphabet: Some(alphabet) })
        };
        let plain = parse(text.as_bytes()).map(|json| Self { text, json, alphabet: None });
        plain.or_else(|| ALPHABETS.into_iter().find_map(decode))
    }
}

/// Base64, or hexadecimal, of bytes that are no text.
fn is_binary(part: &str) -> bool {
    let is_mixed = part.bytes().any(|byte| byte.is_ascii_digit()) || part.bytes().any(|byte| byte.is_ascii_uppercase());
    let bytes = ALPHABETS.iter().find_map(|alphabet| alphabet.decode(part).ok());
    is_mixed && bytes.is_some_and(|bytes| str::from_utf8(&bytes).is_err())
}

/// Whether the state has the look of a signed payload or of a ciphertext. A mere random handle has not.
pub fn is_sealed(state: &str) -> bool {
    let least = match Payload::of(state) {
        Some(payload) if payload.text == state => return false,
        Some(_) => MIN_SIGNATURE,
        None => MIN_CIPHERTEXT,
    };
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    state.split(SEPARATORS).any(|part| part.len() >= if is_hex(part) { 2 * least } else { least } && is_binary(part))
}

/// The state with [`MARK`] added to each string in its payload that is the server's own, not something `said` to it.
pub fn forged(state: &str, said: &str) -> Option<String> {
    fn mark(value: &mut Value, said: &str) {
        match value {
            Value::String(text) if !said.contains(text.as_str()) => text.push_str(MARK),
            Value::Array(items) => items.iter_mut().for_each(|item| mark(item, said)),
            Value::Object(members) => members.values_mut().for_each(|member| mark(member, said)),
            _ => {}
        }
    }
    rewritten(state, |json| mark(json, said))
}

fn rewritten(state: &str, edit: impl FnOnce(&mut Value)) -> Option<String> {
    let payload = Payload::of(state)?;
    let mut json = payload.json.clone();
    edit(&mut json);
    let text = payload.alphabet.map_or_else(|| json.to_string(), |alphabet| alphabet.encode(json.to_string()));
    (json != payload.json).then(|| state.replacen(payload.text, &text, 1))
}

/// Altered states, each with what was done to it. Every one decodes to other bytes, however lenient the decoder.
pub fn alterations(state: &str) -> Vec<(&'static str, String)> {
    let extended = rewritten(state, |json| {
        if let Some(members) = json.as_object_mut() {
            members.insert(MARK.into(), true.into());
        }
    });
    let longest = state.split(SEPARATORS).max_by_key(|part| part.len()).unwrap_or_default();
    let last = state.rsplit(SEPARATORS).next().filter(|last| last.len() >= MIN_SIGNATURE && *last != longest);
    let changed = |part: &str| Some(state.replacen(part, &with_middle_changed(part)?, 1));
    let unsigned = last.and_then(|last| state.strip_suffix(last)).map(str::to_owned);
    let all = [
        ("a member added to its payload", extended),
        ("one character changed", changed(longest)),
        ("one character of its signature changed", last.and_then(changed)),
        ("its signature cut off", unsigned),
    ];
    all.into_iter().filter_map(|(what, altered)| Some((what, altered?))).collect()
}

/// The digits are in every alphabet, and have no other case.
fn with_middle_changed(part: &str) -> Option<String> {
    let (at, old) = part.char_indices().nth(part.chars().count() / 2)?;
    Some(format!("{}{}{}", &part[..at], if old == '0' { '1' } else { '0' }, &part[at + old.len_utf8()..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn noise(bytes: u8) -> String {
        BASE64_URL_SAFE_NO_PAD.encode((0..bytes).map(|index| index.wrapping_mul(151) ^ 0xa7).collect::<Vec<_>>())
    }

    #[test]
    fn signatures_and_ciphertexts_are_seals_but_handles_and_plain_data_are_not() {
        let (payload, uuid) = (BASE64_URL_SAFE_NO_PAD.encode(r#"{"step":1}"#), "3f2b8c1e-9d4a-4b6f-8a2e-5c7d9e0f1a3b");
        for sealed in
            [format!("{payload}.{}", noise(32)), format!("v1.{payload}.{}", noise(16)), format!("v1.{}", noise(90))]
        {
            assert!(is_sealed(&sealed), "{sealed}");
        }
        let text = BASE64_STANDARD.encode("waiting for the answer to the question about the name of the user");
        let json = format!(r#"{{"id":"{}"}}"#, noise(90));
        for plain in
            [&payload, uuid, &format!("{payload}.{uuid}"), &noise(32), &"9f".repeat(32), &text, &json, "step-2", ""]
        {
            assert!(!is_sealed(plain), "{plain}");
        }
    }

    #[test]
    fn a_forgery_marks_only_what_the_client_did_not_say() {
        let forgery = forged(r#"{"name":"Ada","role":"guest"}"#, r#"{"name":"Ada"}"#);
        assert_eq!(forgery.unwrap(), format!(r#"{{"name":"Ada","role":"guest{MARK}"}}"#));
        assert_eq!(forged(r#"{"name":"Ada"}"#, "Ada"), None);
    }

    #[test]
    fn every_alteration_differs() {
        for state in ["0", "é", "a.b", &format!("{}.{}", BASE64_STANDARD.encode("{}".repeat(30)), noise(32))] {
            let altered = alterations(state);
            assert!(!altered.is_empty() && altered.iter().all(|(_, altered)| altered != state), "{state}");
        }
    }
}
