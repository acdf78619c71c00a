//! JSON pointers. Walks keep no path: they remember a value by its address, and look it up when they have to report it.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::json::{MAX_DEPTH, pointer_step};

/// The identity of a value within a borrowed document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address(usize);

impl Address {
    pub fn of(value: &Value) -> Self {
        Self(std::ptr::from_ref(value).addr())
    }

    /// The pointer to this value from `root`; empty if it is not inside.
    pub fn pointer(self, root: &Value) -> String {
        let steps = self.steps_up(root, MAX_DEPTH).unwrap_or_default();
        steps.iter().rev().flat_map(|step| ["/", step]).collect()
    }

    fn steps_up(self, value: &Value, levels: usize) -> Option<Vec<String>> {
        if self == Self::of(value) {
            return Some(Vec::new());
        }
        let levels = levels.checked_sub(1)?;
        let (mut steps, step) = match value {
            Value::Array(items) => items
                .iter()
                .zip(0usize..)
                .find_map(|(item, at)| Some((self.steps_up(item, levels)?, at.to_string())))?,
            Value::Object(members) => {
                members.iter().find_map(|(key, member)| Some((self.steps_up(member, levels)?, pointer_step(key))))?
            }
            _ => return None,
        };
        steps.push(step);
        Some(steps)
    }
}

/// Splits a URI reference into what names a document and its percent-decoded fragment.
pub fn split_reference(reference: &str) -> (&str, Cow<'_, str>) {
    let (document, fragment) = reference.split_once('#').unwrap_or((reference, ""));
    (document, percent_decode_str(fragment).decode_utf8_lossy())
}

/// The member or item that one escaped step of a pointer names.
pub fn step_into<'a>(value: &'a Value, step: &str) -> Option<&'a Value> {
    match value {
        Value::Object(members) => members.get(referencing::unescape_segment(step).as_ref()),
        Value::Array(items) => items.get(referencing::parse_index(step)?),
        _ => None,
    }
}
