//! Faults in prompts.

use std::sync::atomic::{AtomicUsize, Ordering};

use mcpassay_reference_server::{Output, Prompt};
use serde_json::json;

use super::{
    Fault, Layer,
    edits::{alternating, excusing, listing, members},
    fault,
};
use crate::{discover::List, probe::remove_at};

const GET: &str = "prompts/get";

pub(super) const FAULTS: &[Fault] = &[
    fault("prompt-arguments-as-object", "a prompt's arguments are listed as an object", || {
        Layer::new().set("prompts/list", "/prompts/0/arguments", json!({"language": "string"}))
    }),
    fault("prompt-list-alternates", "every other listing has another prompt", || alternating(List::Prompts)),
    fault("prompt-of-each-process", "each process has a prompt of its own", || {
        let starts = AtomicUsize::new(0);
        Layer::new().gateway(move |builder| {
            let name = format!("process_{}", starts.fetch_add(1, Ordering::Relaxed));
            builder.prompt(Prompt::new(&name, "Is gone after a restart.", |_| async { Ok(Output::messages([])) }))
        })
    }),
    fault("listed-prompt-unknown", "a listed prompt does not exist", || {
        listing(List::Prompts, json!({"name": "gone"}))
    }),
    fault("prompt-with-system-role", "a message has the role `system`", || {
        Layer::new().set(GET, "/messages/0/role", "system")
    }),
    fault("prompt-content-as-array", "a message's content is an array", || {
        Layer::new().set(GET, "/messages/0/content", json!([{"type": "text", "text": "Hello"}]))
    }),
    fault("embedded-without-mime-type", "an embedded resource has no mimeType", || {
        members("resource", |resource| drop(remove_at(resource, "/mimeType")))
    }),
    fault("prompt-arguments-unchecked", "a prompt is served whatever its arguments", || {
        excusing(GET, json!({"resultType": "complete", "messages": []}), |call, _| {
            call.params()["name"] == "code_review"
        })
    }),
];
