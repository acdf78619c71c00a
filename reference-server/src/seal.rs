//! Unguessable ids, digests, and values that a client carries but cannot alter.

use aws_lc_rs::{digest, hmac};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

pub(crate) const MIN_SECRET_BYTES: usize = 32;

/// 128 random bits in hexadecimal.
pub(crate) fn random_id() -> String {
    format!("{:032x}", rand::random::<u128>())
}

/// The SHA-256 of a value, whatever the order of its keys.
pub(crate) fn digest(mut value: Value) -> String {
    value.sort_all_objects();
    BASE64.encode(digest::digest(&digest::SHA256, value.to_string().as_bytes()))
}

pub(crate) struct Key(hmac::Key);

impl Key {
    pub fn new(secret: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, secret))
    }

    /// `payload.signature`, both in base64url. The payload is not encrypted.
    pub fn seal(&self, value: &impl Serialize) -> String {
        let payload = BASE64.encode(serde_json::to_vec(value).expect("sealed values are plain data"));
        format!("{payload}.{}", BASE64.encode(hmac::sign(&self.0, payload.as_bytes())))
    }

    pub fn open<T: DeserializeOwned>(&self, sealed: &str) -> Option<T> {
        let (payload, signature) = sealed.split_once('.')?;
        hmac::verify(&self.0, payload.as_bytes(), &BASE64.decode(signature).ok()?).ok()?;
        crate::store::decode(&BASE64.decode(payload).ok()?).ok()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_change_to_any_character_breaks_the_seal() {
        let key = Key::new(&[7; 32]);
        let sealed = key.seal(&json!({"round": 1}));
        assert_eq!(key.open(&sealed), Some(json!({"round": 1})));
        assert_eq!(Key::new(&[8; 32]).open::<Value>(&sealed), None);
        for (at, original) in sealed.char_indices() {
            let mut altered = sealed.clone();
            altered.replace_range(at..=at, if original == 'A' { "B" } else { "A" });
            assert_eq!(key.open::<Value>(&altered), None, "character {at}");
        }
    }

    #[test]
    fn digests_ignore_the_order_of_keys() {
        assert_eq!(digest(json!({"a": [{"x": 1, "y": 2}], "b": 2})), digest(json!({"b": 2, "a": [{"y": 2, "x": 1}]})));
        assert_ne!(digest(json!([1, 2])), digest(json!([2, 1])));
    }
}
