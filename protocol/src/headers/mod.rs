//! The HTTP headers that mirror fields of a modern request, and how their values are encoded.

mod annotations;

use std::borrow::Cow;

pub use annotations::{AnnotationError, Binding, ParamType, bindings};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";
pub const METHOD: &str = "mcp-method";
pub const NAME: &str = "mcp-name";
pub const PARAM_PREFIX: &str = "mcp-param-";
pub const SESSION_ID: &str = "mcp-session-id";
pub const LAST_EVENT_ID: &str = "last-event-id";

const WRAP_START: &str = "=?base64?";
const WRAP_END: &str = "?=";

/// The parameter of `method` that `Mcp-Name` mirrors.
pub fn name_parameter(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        "tasks/get" | "tasks/update" | "tasks/cancel" => Some("taskId"),
        _ => None,
    }
}

/// The mirrored headers of a modern request: lower-case names and encoded values.
/// `bindings` are those of the tool that it calls, if any.
pub fn mirror(request: &Value, bindings: &[Binding]) -> Vec<(String, String)> {
    let mut headers = Vec::new();
    if let Some(version) = crate::meta::of_request(request, crate::meta::PROTOCOL_VERSION).and_then(Value::as_str) {
        headers.push((PROTOCOL_VERSION.to_owned(), version.to_owned()));
    }
    let Some(method) = crate::jsonrpc::method(request) else { return headers };
    headers.push((METHOD.to_owned(), method.to_owned()));
    let params = &request["params"];
    if let Some(name) = name_parameter(method).and_then(|parameter| params[parameter].as_str()) {
        headers.push((NAME.to_owned(), encode(name).into_owned()));
    }
    for binding in bindings {
        if let Some(value) = binding.value(&params["arguments"]) {
            headers.push((binding.header_name(), encode(&value).into_owned()));
        }
    }
    headers
}

/// `value` as it is, or wrapped where it would not arrive unchanged.
pub fn encode(value: &str) -> Cow<'_, str> {
    let is_plain = value.bytes().all(|byte| (0x20..0x7f).contains(&byte))
        && value.trim_matches(' ') == value
        && !(value.starts_with(WRAP_START) && value.ends_with(WRAP_END));
    if is_plain { value.into() } else { wrap(value).into() }
}

/// `value` in the base64 form, needed or not.
pub fn wrap(value: &str) -> String {
    format!("{WRAP_START}{}{WRAP_END}", BASE64_STANDARD.encode(value))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it holds a character outside visible ASCII, space and tab")]
    Character,
    #[error("its base64 is malformed")]
    Base64,
    #[error("its base64 does not decode to UTF-8")]
    Utf8,
}

/// The value that a header stands for.
pub fn decode(header: &[u8]) -> Result<Cow<'_, str>, DecodeError> {
    if !header.iter().all(|byte| *byte == b'\t' || (0x20..0x7f).contains(byte)) {
        return Err(DecodeError::Character);
    }
    let text = str::from_utf8(header.trim_ascii()).map_err(|_| DecodeError::Character)?;
    let Some(wrapped) = text.strip_prefix(WRAP_START).and_then(|rest| rest.strip_suffix(WRAP_END)) else {
        return Ok(text.into());
    };
    let bytes = BASE64_STANDARD.decode(wrapped).map_err(|_| DecodeError::Base64)?;
    String::from_utf8(bytes).map(Cow::Owned).map_err(|_| DecodeError::Utf8)
}

/// Whether `text` is an RFC 9110 token, and so can be part of a header name.
pub fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_encode_as_the_specification_shows() {
        for (value, header) in [
            ("us-west1", "us-west1"),
            ("Hello, 世界", "=?base64?SGVsbG8sIOS4lueVjA==?="),
            (" padded ", "=?base64?IHBhZGRlZCA=?="),
            ("line1\nline2", "=?base64?bGluZTEKbGluZTI=?="),
            ("=?base64?literal?=", "=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?="),
        ] {
            assert_eq!(encode(value), header);
            assert_eq!(decode(header.as_bytes()).unwrap(), value);
        }
    }

    #[test]
    fn bad_wrapping_is_an_error_and_half_wrapping_is_literal() {
        assert_eq!(decode(b"=?base64?SGVsbG8?="), Err(DecodeError::Base64));
        assert_eq!(decode(b"=?base64?/w==?="), Err(DecodeError::Utf8));
        assert_eq!(decode("é".as_bytes()), Err(DecodeError::Character));
        assert_eq!(decode(b"=?BASE64?SGVsbG8=?=").unwrap(), "=?BASE64?SGVsbG8=?=");
    }
}
