//! What can be wrong with an icon that has the right shape. Nothing is ever fetched.
//!
//! The specification's rules on icons bind mostly those who display them, so few of these problems are a sender's
//! violation. Each [`IconProblemKind`] says which it is.

use std::{borrow::Cow, sync::LazyLock};

use percent_encoding::percent_decode_str;
use regex::bytes::Regex;
use serde_json::Value;

use self::IconProblemKind::*;
use crate::shape::{format, quoted};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IconProblem {
    pub kind: IconProblemKind,
    /// A whole clause that starts with the field's name.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IconProblemKind {
    /// `src` is no RFC 3986 URI. A MUST, since the schema gives it the format `uri`.
    NotUri,
    /// `src` uses `http`. Expressly allowed to a sender, but clients are told to accept only `https` and `data`.
    PlainHttp,
    /// `src` uses some other scheme, such as `javascript` or `file`. The specification names only HTTP, HTTPS and data
    /// URIs, with no keyword for the sender; clients MUST reject it.
    UnsafeScheme,
    /// A data URI breaks RFC 2397, or its base64 does not decode. No keyword covers it; no client can show it.
    MalformedData,
    /// A data URI is not base64-encoded, as the specification describes it. No keyword covers it; clients may reject it.
    DataNotBase64,
    /// A data URI is not of an image type, and `mimeType` does not make up for it. No keyword; clients will reject it.
    DataNotImage,
    /// The bytes are not of the declared type. No keyword for the sender; clients MUST reject it.
    TypeMismatch,
    /// An SVG holds script. Legal, but clients are warned of it and may refuse or sanitize the icon.
    ScriptInSvg,
    /// An entry of `sizes` is neither `WxH` nor `any`. The schema says "should", in lower case: at most a SHOULD.
    BadSize,
    /// `mimeType` is not an image media type. No keyword; clients keep a list of image types and will reject it.
    BadMimeType,
}

impl IconProblemKind {
    fn because(self, message: impl Into<String>) -> IconProblem {
        IconProblem { kind: self, message: message.into() }
    }
}

/// Fields that are missing or of the wrong JSON type are passed over: the icon's shape covers them.
pub fn check(icon: &Value) -> Vec<IconProblem> {
    let mime_type = icon["mimeType"].as_str();
    let mut problems = icon["src"].as_str().map(|src| check_source(src, mime_type)).unwrap_or_default();
    if let Some(mime_type) = mime_type.filter(|text| !format::is_media_type(text) || !is_image(&essence(text))) {
        problems.push(BadMimeType.because(format!("mimeType is {}, not an image media type", quoted(mime_type))));
    }
    let mut sizes = icon["sizes"].as_array().into_iter().flatten().filter_map(Value::as_str);
    if let Some(size) = sizes.find(|size| !is_size(size)) {
        problems.push(BadSize.because(format!("sizes holds {}, which is neither WxH nor \"any\"", quoted(size))));
    }
    problems
}

fn check_source(src: &str, mime_type: Option<&str>) -> Vec<IconProblem> {
    let Some((scheme, rest)) = src.split_once(':').filter(|_| format::is_uri(src)) else {
        return vec![NotUri.because(format!("src is {}, not a URI", quoted(src)))];
    };
    match scheme.to_ascii_lowercase().as_str() {
        "https" => Vec::new(),
        "http" => vec![PlainHttp.because("src uses http, not https")],
        "data" => match DataUri::parse(rest) {
            Ok(data) => data.check(mime_type),
            Err(flaw) => vec![MalformedData.because(format!("src is a data URI {flaw}"))],
        },
        _ => vec![UnsafeScheme.because(format!("src uses the scheme {}, not https or data", quoted(scheme)))],
    }
}

struct DataUri {
    /// In lower case and without parameters; empty if the URI names none.
    media_type: String,
    is_base64: bool,
    bytes: Vec<u8>,
}

impl DataUri {
    /// Reads what follows `data:`.
    fn parse(text: &str) -> Result<Self, &'static str> {
        let text = text.split_once('#').map_or(text, |(before_fragment, _)| before_fragment);
        let (header, payload) = text.split_once(',').ok_or("with no comma before its data")?;
        let media_type = essence(&percent_decode_str(header).decode_utf8_lossy());
        if !media_type.is_empty() && !format::is_media_type(&media_type) {
            return Err("whose media type is malformed");
        }
        let is_base64 = header.rsplit_once(';').is_some_and(|(_, last)| last.eq_ignore_ascii_case("base64"));
        let payload = Cow::from(percent_decode_str(payload));
        let bytes = if is_base64 { format::decode_base64(&payload) } else { Some(payload.into_owned()) };
        Ok(Self { media_type, is_base64, bytes: bytes.ok_or("whose data is not valid base64")? })
    }

    fn check(&self, mime_type: Option<&str>) -> Vec<IconProblem> {
        let mut problems = Vec::new();
        if !self.is_base64 {
            problems.push(DataNotBase64.because("src is a data URI that is not base64-encoded"));
        }
        let is_generic = matches!(self.media_type.as_str(), "" | "application/octet-stream" | "text/plain");
        let is_overridden = is_generic && mime_type.is_some();
        if !is_image(&self.media_type) && !is_overridden {
            let found = if self.media_type.is_empty() { "text/plain" } else { &self.media_type };
            problems.push(DataNotImage.because(format!("src is a data URI of type {}, not an image", quoted(found))));
        }
        let mismatch = self.mismatch("src", &self.media_type);
        problems.extend(mismatch.or_else(|| self.mismatch("mimeType", &essence(mime_type?))));
        if is_svg(&self.bytes) && has_script(&self.bytes) {
            problems.push(ScriptInSvg.because("src is an SVG image that holds script"));
        }
        problems
    }

    /// A declared type whose signature we do not know is never a mismatch.
    fn mismatch(&self, field: &str, declared: &str) -> Option<IconProblem> {
        let expected = IMAGE_FORMATS.iter().find(|format| format.media_types.contains(&declared))?;
        if (expected.matches)(&self.bytes) {
            return None;
        }
        let actual = match IMAGE_FORMATS.iter().find(|format| (format.matches)(&self.bytes)) {
            Some(format) => format.name.to_owned(),
            None => format!("not {}", expected.name),
        };
        Some(TypeMismatch.because(format!("{field} declares {declared}, but the data is {actual}")))
    }
}

struct ImageFormat {
    name: &'static str,
    media_types: &'static [&'static str],
    matches: fn(&[u8]) -> bool,
}

const IMAGE_FORMATS: &[ImageFormat] = &[
    ImageFormat { name: "PNG", media_types: &["image/png"], matches: |b| b.starts_with(b"\x89PNG\r\n\x1a\n") },
    ImageFormat {
        name: "JPEG",
        media_types: &["image/jpeg", "image/jpg"],
        matches: |b| b.starts_with(b"\xff\xd8\xff"),
    },
    ImageFormat { name: "GIF", media_types: &["image/gif"], matches: |b| b.starts_with(b"GIF8") },
    ImageFormat { name: "WebP", media_types: &["image/webp"], matches: is_webp },
    ImageFormat { name: "AVIF", media_types: &["image/avif"], matches: is_avif },
    ImageFormat { name: "BMP", media_types: &["image/bmp", "image/x-ms-bmp"], matches: |b| b.starts_with(b"BM") },
    ImageFormat { name: "ICO", media_types: &["image/x-icon", "image/vnd.microsoft.icon"], matches: is_ico },
    ImageFormat { name: "SVG", media_types: &["image/svg+xml"], matches: is_svg },
];

fn is_webp(bytes: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP")
}

/// The leading `ftyp` box names AVIF as its main brand or as a compatible one.
fn is_avif(bytes: &[u8]) -> bool {
    let [length, kind, brands @ ..] = bytes.as_chunks::<4>().0 else { return false };
    let count = (u32::from_be_bytes(*length) as usize / 4).saturating_sub(2);
    kind == b"ftyp" && brands.iter().take(count).any(|brand| matches!(brand, b"avif" | b"avis"))
}

/// Icons and cursors share a media type.
fn is_ico(bytes: &[u8]) -> bool {
    matches!(bytes, [0, 0, 1 | 2, 0, ..])
}

/// Markup with an `svg` element. SVG may also be gzipped or in UTF-16, which gets the benefit of the doubt.
fn is_svg(bytes: &[u8]) -> bool {
    static SVG: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:\xef\xbb\xbf)?\s*(?:<.*)?<(?:[\w.-]+:)?svg[\s/>]"));
    matches!(bytes, [0x1f, 0x8b, ..] | [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) || SVG.is_match(bytes)
}

/// A `script` element, an event handler attribute or a `javascript:` link, outside comments.
fn has_script(svg: &[u8]) -> bool {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"<!--.*?(?:-->|$)"));
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        let inside_tag = r#"<\w(?:[^<>"']|"[^"]*"|'[^']*')*"#;
        pattern(&format!(
            r#"(?i)<(?:[\w.-]+:)?script[\s/>]|{inside_tag}(?:\son[a-z]+\s*=|href\s*=\s*["']\s*javascript:)"#
        ))
    });
    SCRIPT.is_match(&COMMENT.replace_all(svg, b""))
}

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?s-u){source}")).expect("a valid pattern")
}

/// A media type in lower case, without its parameters.
fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn is_image(essence: &str) -> bool {
    essence.starts_with("image/")
}

/// Letter case is free, as in the HTML attribute that `sizes` follows.
fn is_size(size: &str) -> bool {
    let is_length = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    size.eq_ignore_ascii_case("any")
        || size.split_once(['x', 'X']).is_some_and(|(width, height)| is_length(width) && is_length(height))
}
