//! Faults in cursors and pages.

use std::{collections::HashSet, sync::Mutex};

use mcpassay_protocol::jsonrpc::code::{INTERNAL_ERROR, INVALID_PARAMS};
use serde_json::{Value, json};

use super::{
    Call, Fault, Layer,
    edits::{entries, is_later_page, results},
    fault, oddity,
};
use crate::{
    discover::List,
    probe::{NONEXISTENT, set_at},
};

pub(super) const FAULTS: &[Fault] = &[
    fault("lists-fail", "each list request gets an internal error", || {
        Layer::new().instead(|call| List::of_method(call.method()).map(|_| call.error(200, INTERNAL_ERROR)))
    }),
    fault("next-cursor-null", "the last page has a nextCursor of null", || ending_with(Value::Null)),
    fault("next-cursor-number", "the last page has a number as its nextCursor", || ending_with(0.into())),
    fault("cursors-loop", "the last page leads back to the first", || {
        ending_with("again".into()).and(forgetting(|cursor| cursor == "again"))
    }),
    fault("pages-without-end", "every page of prompts has a new cursor", || {
        Layer::new().instead(|call| {
            let page =
                call.params()["cursor"].as_str().and_then(|cursor| cursor.parse::<u32>().ok()).unwrap_or_default();
            let prompts = || (0..500).map(|number| json!({"name": format!("p{page}-{number}")})).collect::<Vec<_>>();
            (call.method() == "prompts/list")
                .then(|| call.result(json!({"prompts": prompts(), "nextCursor": (page + 1).to_string()})))
        })
    }),
    fault("pages-overlap", "one entry is on every page", || {
        let shared = json!({"name": "shared", "uri": "demo://shared", "inputSchema": {"type": "object"}});
        let lists = [List::Tools, List::Prompts, List::Resources].into_iter();
        lists.fold(Layer::new(), |layer, list| {
            let shared = shared.clone();
            layer.and(entries(list, move |entries| entries.push(shared.clone())))
        })
    }),
    fault("cursor-works-once", "a cursor is used up by its page", || {
        let unused = std::sync::Arc::new(Mutex::new(HashSet::new()));
        let given = unused.clone();
        let giving = results(move |_, result| {
            given.lock().expect("no holder of the cursors panics").extend(result.get("nextCursor").cloned());
        });
        giving.and(refusing(move |call| {
            !unused.lock().expect("no holder of the cursors panics").remove(&call.params()["cursor"])
        }))
    }),
    fault("own-cursor-refused", "no cursor of prompts/list works", || refusing(|call| call.method() == "prompts/list")),
    fault("bad-cursor-restarts", "an invalid cursor gets the first page", || {
        forgetting(|cursor| cursor.starts_with(NONEXISTENT))
    }),
    oddity("pagination-not-used", "every list has one page", || {
        Layer::new().gateway(|gateway| gateway.page_size(1000))
    }),
    oddity("pagination-from-an-empty-page", "each list starts with no entries and the empty cursor", || {
        forgetting(str::is_empty).and(results(|call, result| {
            if let Some(list) = List::of_method(call.method())
                && call.original["params"].get("cursor").is_none()
            {
                set_at(result, &format!("/{}", list.member()), json!([]));
                set_at(result, "/nextCursor", "".into());
            }
        }))
    }),
];

fn ending_with(cursor: Value) -> Layer {
    results(move |call, result| {
        if List::of_method(call.method()).is_some() && result.get("nextCursor").is_none() {
            set_at(result, "/nextCursor", cursor.clone());
        }
    })
}

/// These cursors stand for the start of the list.
fn forgetting(is_meant: fn(&str) -> bool) -> Layer {
    Layer::new().request(move |call| {
        if call.params()["cursor"].as_str().is_some_and(is_meant) {
            call.remove("/params/cursor");
        }
    })
}

fn refusing(is_meant: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Layer {
    Layer::new().instead(move |call| (is_later_page(call) && is_meant(call)).then(|| call.error(200, INVALID_PARAMS)))
}
