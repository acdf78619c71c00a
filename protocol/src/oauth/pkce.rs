//! Proof Key for Code Exchange (RFC 7636), with the one method that OAuth 2.1 keeps.

use super::sha256;

pub const METHOD: &str = "S256";

/// The `code_challenge` for a verifier. [`Secret::random`](super::Secret::random) makes a good verifier.
pub fn challenge(verifier: &str) -> String {
    sha256(verifier)
}

/// Whether `text` has the length and alphabet of a verifier or a challenge.
pub fn is_well_formed(text: &str) -> bool {
    (43..=128).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

pub fn verify(verifier: &str, expected_challenge: &str) -> bool {
    is_well_formed(verifier) && challenge(verifier) == expected_challenge
}
