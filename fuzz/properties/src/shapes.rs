//! Message shapes. The input is `[request, response]`, then edits.

use std::collections::BTreeSet;

use mcpassay_protocol::{
    Revision,
    shape::{self, Inspection, MAX_VIOLATIONS},
};
use serde_json::Value;

use crate::input::{document, split_pointer};

pub fn check(data: &[u8]) {
    let Some(pair) = document(data) else { return };
    let mut sorted = pair.clone();
    sorted.sort_all_objects();
    for revision in Revision::ALL {
        for ((message, found), (_, again)) in inspect(revision, &pair).zip(inspect(revision, &sorted)) {
            points_into(message, &found);
            if found.violations.len() < MAX_VIOLATIONS {
                assert_eq!(violations(&found), violations(&again), "the order of members matters in {message}");
            }
        }
    }
}

fn inspect(revision: Revision, pair: &Value) -> impl Iterator<Item = (&Value, Inspection<'_>)> {
    let (request, response) = (&pair[0], &pair[1]);
    let inspections = [
        (request, shape::request(revision, request)),
        (request, shape::notification(revision, request)),
        (response, response.get("result").and_then(|result| shape::result(revision, request, result))),
        (response, response.get("error").map(|error| shape::error(revision, error))),
    ];
    inspections.into_iter().filter_map(|(message, inspection)| Some((message, inspection?)))
}

/// A report can show every place that an inspection names.
fn points_into(message: &Value, inspection: &Inspection) {
    assert!(inspection.violations.len() <= MAX_VIOLATIONS);
    for violation in &inspection.violations {
        let (parent, _) = split_pointer(&violation.pointer);
        assert!(message.pointer(parent).is_some(), "`{violation}` points outside {message}");
    }
    for found in &inspection.found {
        assert_eq!(message.pointer(&found.pointer), Some(found.value), "{} of {message}", found.pointer);
    }
}

fn violations<'a>(inspection: &'a Inspection) -> BTreeSet<&'a str> {
    inspection.violations.iter().map(|violation| violation.pointer.as_str()).collect()
}
