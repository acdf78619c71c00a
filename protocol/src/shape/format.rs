//! The syntax of strings. Each predicate accepts all that its standard allows.

use std::sync::LazyLock;

use base64::{
    Engine, alphabet,
    engine::{GeneralPurpose, GeneralPurposeConfig},
};
use iri_string::{template::UriTemplateStr, types::UriStr};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use regex::Regex;

/// An RFC 3986 URI: it has a scheme, and may have a fragment.
pub fn is_uri(text: &str) -> bool {
    UriStr::new(text).is_ok()
}

/// An RFC 6570 template of any level.
pub fn is_uri_template(text: &str) -> bool {
    // The library refuses literals beyond ASCII, which the RFC allows, as its errata do the apostrophe.
    // A tilde stands in for them: it too is legal as a literal and nowhere else.
    let plain = text.replace(|c| c == '\'' || c >= '\u{a0}', "~");
    // The library panics if a character beyond ASCII follows a percent sign.
    plain.is_ascii() && UriTemplateStr::new(&plain).is_ok()
}

/// A URI template with its literals beyond ASCII percent-encoded, as they are in each of its expansions.
pub fn encode_literals(template: &str) -> String {
    utf8_percent_encode(template, CONTROLS).to_string()
}

/// RFC 4648 base64: the standard alphabet, padded, with no white space.
pub fn is_base64(text: &str) -> bool {
    decode_base64(text.as_bytes()).is_some()
}

/// Stray bits in the last character pass, since RFC 4648 leaves refusing them to the decoder.
pub(crate) fn decode_base64(text: &[u8]) -> Option<Vec<u8>> {
    const ENGINE: GeneralPurpose =
        GeneralPurpose::new(&alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));
    ENGINE.decode(text).ok()
}

/// An ISO 8601 calendar, ordinal or week date, basic or extended, with an optional time and zone.
/// The space and the lower-case letters of RFC 3339 pass too.
pub fn is_timestamp(text: &str) -> bool {
    static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?xi-u) ^ (?<year> \d{4} | [+-]\d{6} )
              (?: -? (?<month> 0[1-9]|1[0-2] ) -? (?<day> 0[1-9]|[12]\d|3[01] )
                | -? (?: 00[1-9]|0[1-9]\d|[12]\d\d|3[0-5]\d|36[0-6] )
                | -? W (?: 0[1-9]|[1-4]\d|5[0-3] ) -? [1-7] )
              (?: [T\x20]
                  (?: (?: [01]\d|2[0-3] ) (?: :?[0-5]\d (?: :?(?: [0-5]\d|60 ) )? )? (?: [.,]\d+ )?
                    | 24 (?: :?00 ){0,2} (?: [.,]0+ )? )
                  (?: Z | [+-] (?: [01]\d|2[0-3] ) (?: :?[0-5]\d )? )? )? $",
        )
    });
    TIMESTAMP.captures(text).is_some_and(|parts| {
        let number = |name| parts.name(name).and_then(|part| part.as_str().parse::<i32>().ok());
        match (number("year"), number("month"), number("day")) {
            (Some(year), Some(month), Some(day)) => day <= days_in(year, month),
            _ => true,
        }
    })
}

fn days_in(year: i32, month: i32) -> i32 {
    match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// An RFC 9110 media type: `type/subtype`, then any parameters.
pub fn is_media_type(text: &str) -> bool {
    static MEDIA_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let token = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+";
        let quoted = r#""(?:[^"\\\x00-\x08\x0a-\x1f\x7f]|\\.)*""#;
        pattern(&format!(r"^{token}/{token}(?:[ \t]*;[ \t]*(?:{token}=(?:{token}|{quoted}))?)*$"))
    });
    MEDIA_TYPE.is_match(text)
}

/// A W3C Trace Context `traceparent`. Versions after `00` may append fields.
pub fn is_traceparent(text: &str) -> bool {
    let is_hex =
        |field: &str, digits| field.len() == digits && field.bytes().all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'));
    let is_id = |field: &str, digits| is_hex(field, digits) && field.bytes().any(|digit| digit != b'0');
    let fields: Vec<&str> = text.splitn(5, '-').collect();
    let [version, trace, parent, flags, ref further @ ..] = fields[..] else { return false };
    let version_fits = is_hex(version, 2) && version != "ff" && (version != "00" || further.is_empty());
    version_fits && is_id(trace, 32) && is_id(parent, 16) && is_hex(flags, 2)
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}
