//! The smallest well-formed media.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::content;

/// One blue pixel.
pub(super) const PNG: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\
    \xde\0\0\0\x0cIDATx\x9cc\x90\xcf\x7f\x0d\0\x02\x2a\x01zx\x92\xcb\x82\0\0\0\0IEN\
    D\xaeB\x60\x82";
/// Half a millisecond of silence.
const WAV: &[u8] = b"RIFF\x28\0\0\0WAVEfmt\x20\x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\
    \x01\0\x08\0data\x04\0\0\0\x80\x80\x80\x80";

pub(super) fn image() -> Value {
    content::image(PNG, "image/png")
}

pub(super) fn audio() -> Value {
    content::audio(WAV, "audio/wav")
}

/// One icon of each URI scheme.
pub(super) fn icons() -> Value {
    let data = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(PNG));
    json!([
        {"src": data, "mimeType": "image/png", "sizes": ["1x1"], "theme": "light"},
        {"src": "https://mcpassay.invalid/icon.svg", "mimeType": "image/svg+xml", "sizes": ["any"], "theme": "dark"},
    ])
}
