//! Each revision's wire. Entries and results are written for the newest; this takes out what an older one lacks.

use mcpassay_protocol::Revision::{self, V2025_03_26, V2025_06_18, V2025_11_25};
use serde_json::Value;

use crate::content;

/// Fields, each with the revision that introduced it.
type Fields = [(&'static str, Revision)];

const DESCRIPTIVE: &Fields = &[("title", V2025_06_18), ("_meta", V2025_06_18), ("icons", V2025_11_25)];
const TOOL: &Fields = &[("annotations", V2025_03_26), ("outputSchema", V2025_06_18)];
const IMPLEMENTATION: &Fields = &[("description", V2025_11_25), ("websiteUrl", V2025_11_25)];

fn strip(value: &mut Value, fields: &Fields, revision: Revision) {
    let Some(members) = value.as_object_mut() else { return };
    for (field, _) in fields.iter().filter(|(_, since)| revision < *since) {
        members.shift_remove(*field);
    }
}

fn each<'a>(value: &'a mut Value, field: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten()
}

/// A resource, a template, or anything else with a title, icons and annotations.
pub(crate) fn described(value: &mut Value, revision: Revision) {
    strip(value, DESCRIPTIVE, revision);
    if let Some(annotations) = value.get_mut("annotations") {
        strip(annotations, &[("lastModified", V2025_06_18)], revision);
    }
}

pub(crate) fn implementation(info: &mut Value, revision: Revision) {
    strip(info, DESCRIPTIVE, revision);
    strip(info, IMPLEMENTATION, revision);
}

pub(crate) fn tool(tool: &mut Value, revision: Revision) {
    strip(tool, DESCRIPTIVE, revision);
    strip(tool, TOOL, revision);
    if !revision.is_modern() && tool["outputSchema"]["type"] != "object" {
        tool.as_object_mut().and_then(|tool| tool.shift_remove("outputSchema"));
    }
}

pub(crate) fn prompt(prompt: &mut Value, revision: Revision) {
    strip(prompt, DESCRIPTIVE, revision);
    each(prompt, "arguments").for_each(|argument| strip(argument, DESCRIPTIVE, revision));
}

/// The result of a call, a read or a prompt.
pub(crate) fn result(result: &mut Value, revision: Revision) {
    if revision.is_modern() {
        return;
    }
    // Until the modern era, structured content is an object.
    if revision < V2025_06_18 || !result["structuredContent"].is_object() {
        result.as_object_mut().and_then(|result| result.shift_remove("structuredContent"));
    }
    each(result, "content").for_each(|content| block(content, revision));
    each(result, "messages").filter_map(|message| message.get_mut("content")).for_each(|it| block(it, revision));
    each(result, "contents").for_each(|contents| described(contents, revision));
}

/// A content type that the revision lacks becomes text.
fn block(block: &mut Value, revision: Revision) {
    let field = |name: &str| block[name].as_str().unwrap_or_default();
    match field("type") {
        "audio" if revision < V2025_03_26 => *block = content::text(format!("[{} audio]", field("mimeType"))),
        "resource_link" if revision < V2025_06_18 => {
            *block = content::text(format!("{}: {}", field("name"), field("uri")));
        }
        _ => described(block, revision),
    }
    if let Some(resource) = block.get_mut("resource") {
        described(resource, revision);
    }
}

pub(crate) fn progress(params: &mut Value, revision: Revision) {
    strip(params, &[("message", V2025_03_26)], revision);
}

/// The parameters of a request to a legacy client.
pub(crate) fn input_request(params: &mut Value, revision: Revision) {
    if params["mode"] == "url" {
        params["elicitationId"] = crate::seal::random_id().into();
    }
    strip(params, &[("mode", V2025_11_25)], revision);
    let fields = params.pointer_mut("/requestedSchema/properties").and_then(Value::as_object_mut);
    for field in fields.into_iter().flat_map(|fields| fields.values_mut()).filter(|field| field["type"] != "boolean") {
        strip(field, &[("default", V2025_11_25)], revision);
    }
}
