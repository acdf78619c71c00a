//! Prompt definitions and prompt messages.

use mcpassay_protocol::shape::{FoundKind, Within};

use super::{
    Rule, Ruling, Seen, broken, each, holds,
    parts::{page_shape, result_shape, shape_at, syntax},
};

pub(super) const RULES: &[(&str, Rule)] = &[
    ("prompts/list-shape", |seen| page_shape(seen, "prompts/list")),
    ("prompts/get-shape", |seen| result_shape(seen, GET)),
    ("prompts/content-blocks", |seen| shape_at(seen, GET, &[Within::ContentBlock, Within::Annotations], |_| true)),
    ("prompts/content-encoding", content_encoding),
    ("prompts/embedded-mime-type", embedded_mime_type),
];

const GET: &str = "prompts/get";

fn content_encoding(seen: &Seen) -> Ruling {
    each([syntax::BASE64, syntax::MEDIA_TYPE], |syntax| syntax.holds_in(seen, |method, _| method == GET))
}

fn embedded_mime_type(seen: &Seen) -> Ruling {
    seen.result(GET)?.get("messages")?;
    seen.each_found(FoundKind::ContentBlock, |_, block| {
        let resource = block.value["resource"].as_object().filter(|_| block.value["type"] == "resource")?;
        match resource.contains_key("mimeType") {
            true => holds(),
            false => broken(&block.pointer, format!("{GET}: {}/resource has no mimeType", block.pointer)),
        }
    })
}
