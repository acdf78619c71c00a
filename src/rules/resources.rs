//! Resources, templates and contents, wherever they appear.

use super::{
    Rule, Ruling, Seen,
    parts::{page_shape, result_shape, syntax},
};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("resources/list-shape", |seen| page_shape(seen, "resources/list")),
    ("resources/templates-shape", |seen| page_shape(seen, "resources/templates/list")),
    ("resources/read-shape", |seen| result_shape(seen, "resources/read")),
    ("resources/uri-syntax", uri_syntax),
    ("resources/template-syntax", |seen| syntax::TEMPLATE.holds_in(seen, |_, pointer| pointer.starts_with("/result"))),
    ("resources/blob-base64", |seen| syntax::BASE64.holds_in(seen, |method, _| method == "resources/read")),
    ("resources/mime-type", |seen| syntax::MEDIA_TYPE.holds_in(seen, |method, _| method != "prompts/get")),
    ("resources/last-modified", |seen| syntax::TIMESTAMP.holds_in(seen, |_, at| at.ends_with("/lastModified"))),
];

fn uri_syntax(seen: &Seen) -> Ruling {
    // The answer to a read of a malformed URI only repeats it.
    let asked = seen.request("resources/read").map(|request| &request["params"]["uri"]);
    if asked.is_some_and(|uri| !uri.as_str().is_some_and(syntax::URI.is_sound)) {
        return None;
    }
    syntax::URI.holds_in(seen, |_, pointer| pointer.starts_with("/result") && pointer.ends_with("/uri"))
}
