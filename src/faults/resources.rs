//! Faults in resources, templates and reads.

use mcpassay_protocol::jsonrpc::{self, RpcError, code};
use serde_json::{Value, json};

use super::{
    Fault, Layer, Reply,
    edits::{alternating, excusing, listing, members},
    fault, oddity,
};
use crate::{discover::List, probe::set_at};

const LIST: &str = "resources/list";
const TEMPLATES: &str = "resources/templates/list";
const READ: &str = "resources/read";

pub(super) const FAULTS: &[Fault] = &[
    fault("resource-without-name", "a resource has no name", || Layer::new().remove(LIST, "/resources/0/name")),
    fault("resource-audience-unknown", "a resource is meant for the role `system`", || {
        Layer::new().set(LIST, "/resources/0/annotations", json!({"audience": ["system"]}))
    }),
    fault("resource-list-alternates", "every other listing has another resource", || alternating(List::Resources)),
    fault("resource-uri-without-scheme", "a resource's URI is a path", || at("/notes.txt")),
    fault("resource-uri-with-space", "a resource's URI holds a space", || at("demo://my notes")),
    fault("resource-size-wrong", "a resource's size is not that of its content", || {
        Layer::new().set(LIST, "/resources/0/size", 1)
    }),
    fault("listed-resource-unreadable", "a listed resource does not exist", || at("demo://gone")),
    fault("template-without-uri", "a template has no uriTemplate", || {
        Layer::new().remove(TEMPLATES, "/resourceTemplates/0/uriTemplate")
    }),
    fault("template-unclosed", "a template's variable has no closing brace", || template("demo://items/{id")),
    fault("contents-without-uri", "contents have no URI", || Layer::new().remove(READ, "/contents/0/uri")),
    fault("contents-without-body", "contents have neither text nor a blob", || {
        Layer::new().remove(READ, "/contents/0/text")
    }),
    fault("blob-not-base64", "a blob is plain text", || members("blob", |blob| *blob = "not encoded".into())),
    fault("mime-type-as-extension", "each mimeType is `png`", || members("mimeType", |kind| *kind = "png".into())),
    fault("last-modified-in-words", "lastModified is `yesterday`", || {
        members("lastModified", |time| *time = "yesterday".into())
    }),
    fault("not-found-code-of-other-era", "a missing resource gets the code of the other era", || {
        Layer::new().message(|call, message| {
            if call.method() == READ && message.get("error").is_some() {
                let other = if call.is_modern() { code::RESOURCE_NOT_FOUND } else { code::INVALID_PARAMS };
                set_at(message, "/error/code", other.into());
            }
        })
    }),
    fault("missing-resource-is-empty", "a missing resource has empty contents", || {
        excusing(READ, empty(), |_, _| true)
    }),
    fault("missing-instance-is-internal", "a missing resource that fits a template gets -32603", || {
        Layer::new().instead(|call| {
            let uri =
                call.params()["uri"].as_str().filter(|uri| call.method() == READ && uri.starts_with("demo://echo/"))?;
            let missing = RpcError::new(code::INTERNAL_ERROR, format!("Resource {uri} not found"));
            Some(Reply::Message(200, jsonrpc::error(call.id(), &missing)))
        })
    }),
    fault("malformed-uri-accepted", "a URI with a space is served", || {
        excusing(READ, empty(), |call, _| call.params()["uri"].as_str().is_some_and(|uri| uri.contains(' ')))
    }),
    oddity(
        "resources-of-every-form",
        "rare URIs, templates of level 4, empty contents and types with parameters",
        || {
            let uris = ["urn:isbn:0451450523", "x+y.z-1://u@[::1]:8/a%20b?c=d#e"].map(at);
            let templates = ["demo://tree{/path*}{?q,tags*}{#part:3}", "demo://caf\u{e9}/{a.b}"].map(template);
            let contents = json!([
                {"uri": "demo://about#intro", "mimeType": "text/plain; charset=\"utf-8\"", "text": ""},
                {"uri": "demo://about/logo", "blob": ""},
            ]);
            let annotations = json!({"audience": [], "priority": 0, "lastModified": "2026-01-01T01:00:00.5+01:00"});
            let edits = Layer::new().set(LIST, "/resources/0/annotations", annotations).result(READ, move |result| {
                if result["contents"][0]["uri"] == "demo://about" {
                    set_at(result, "/contents", contents.clone());
                }
            });
            uris.into_iter().chain(templates).fold(edits, Layer::and)
        },
    ),
];

fn at(uri: &str) -> Layer {
    listing(List::Resources, json!({"uri": uri, "name": "extra"}))
}

fn template(template: &str) -> Layer {
    listing(List::Templates, json!({"uriTemplate": template, "name": "extra"}))
}

fn empty() -> Value {
    json!({"resultType": "complete", "contents": []})
}
