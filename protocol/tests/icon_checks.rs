//! What is, and what is not, a problem in an icon.

use base64::{Engine, prelude::BASE64_STANDARD};
use mcpassay_protocol::icons::{
    self,
    IconProblemKind::{self, *},
};
use serde_json::{Value, json};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

fn data(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

#[track_caller]
fn assert_problems(icon: Value, expected: &[IconProblemKind]) {
    let kinds: Vec<_> = icons::check(&icon).iter().map(|problem| problem.kind).collect();
    assert_eq!(kinds, expected, "{icon}");
}

#[test]
fn sources_are_judged_by_syntax_and_scheme() {
    for (src, expected) in [
        ("HTTPS://example.invalid/a.png", &[][..]),
        ("http://example.invalid/a.png", &[PlainHttp]),
        ("file:///a.png", &[UnsafeScheme]),
        ("/a.png", &[NotUri]),
        ("data:image/svg+xml,<svg/>", &[NotUri]),
        ("data:image/svg+xml,%3Csvg/%3E", &[DataNotBase64]),
        ("data:image/png;base64", &[MalformedData]),
        ("data:png;base64,", &[MalformedData]),
        ("data:image/png;base64,a", &[MalformedData]),
        ("data:text/html;base64,", &[DataNotImage]),
        ("DATA:Image/PNG;a=b;BASE64,iVBORw0KGgo%3D#fragment", &[]),
    ] {
        assert_problems(json!({"src": src}), expected);
    }
}

#[test]
fn each_format_matches_its_own_bytes_and_no_others() {
    let images: [(&str, &[u8]); 8] = [
        ("image/png", PNG),
        ("image/jpg", b"\xff\xd8\xff\xe0"),
        ("image/gif", b"GIF89a"),
        ("image/webp", b"RIFF\0\0\0\0WEBPVP8 "),
        ("image/avif", b"\0\0\0\x14ftypmif1\0\0\0\0avif"),
        ("image/bmp", b"BM\0\0"),
        ("image/x-icon", b"\0\0\x01\0\x01\0"),
        ("image/svg+xml", b"\xef\xbb\xbf<?xml version='1.0'?>\n<!-- \xc3\xa9 -->\n<svg/>"),
    ];
    for (declared, _) in images {
        assert_problems(json!({"src": data(declared, b"")}), &[TypeMismatch]);
        for (actual, bytes) in images {
            let expected: &[_] = if declared == actual { &[] } else { &[TypeMismatch] };
            assert_problems(json!({"src": data(declared, bytes)}), expected);
            assert_problems(json!({"src": data(actual, bytes), "mimeType": declared}), expected);
        }
    }
    assert_problems(json!({"src": data("image/apng", PNG)}), &[]);
    let problems = icons::check(&json!({"src": data("image/jpeg", PNG), "mimeType": "image/jpeg"}));
    assert_eq!(
        problems.iter().map(|p| &p.message).collect::<Vec<_>>(),
        ["src declares image/jpeg, but the data is PNG"]
    );
}

#[test]
fn mime_type_makes_up_for_a_missing_or_generic_type() {
    for generic in ["", "application/octet-stream"] {
        assert_problems(json!({"src": data(generic, PNG), "mimeType": "image/png"}), &[]);
        assert_problems(json!({"src": data(generic, PNG)}), &[DataNotImage]);
    }
}

#[test]
fn script_is_found_in_markup_only() {
    for (inside, expected) in [
        ("<script>1</script>", &[ScriptInSvg][..]),
        ("<g id='a>b' onload='1'/>", &[ScriptInSvg]),
        ("<a xlink:href=' javascript:1'/>", &[ScriptInSvg]),
        ("<!-- <script> -->", &[]),
        ("<text aria-label='x one=1'>turn onload=off</text>", &[]),
    ] {
        assert_problems(json!({"src": data("image/svg+xml", format!("<svg>{inside}</svg>").as_bytes())}), expected);
    }
}

#[test]
fn sizes_and_mime_types_have_a_syntax() {
    assert_problems(json!({"sizes": ["48x48", "16X32", "any"], "mimeType": "image/svg+xml; charset=utf-8"}), &[]);
    for size in ["48", "48x", "48x48 96x96", "48px"] {
        assert_problems(json!({"sizes": [size]}), &[BadSize]);
    }
    for mime_type in ["png", "image/", "text/html"] {
        assert_problems(json!({"mimeType": mime_type}), &[BadMimeType]);
    }
}

#[test]
fn wrong_json_types_are_left_to_the_shape() {
    assert_problems(json!({"src": 1, "mimeType": [], "sizes": "48"}), &[]);
    assert_problems(json!("icon"), &[]);
}
