//! Edits that faults in tools, resources and prompts share.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use super::{Call, Layer};
use crate::{discover::List, probe::set_at};

/// Edits the entries of each page of `list`.
pub(super) fn entries(list: List, edit: impl Fn(&mut Vec<Value>) + Send + Sync + 'static) -> Layer {
    Layer::new().result(list.method(), move |result| {
        result.get_mut(list.member()).and_then(Value::as_array_mut).into_iter().for_each(&edit);
    })
}

/// Adds `entry` to the first page of `list`.
pub(super) fn listing(list: List, entry: Value) -> Layer {
    results(move |call, result| {
        if call.method() == list.method() && !is_later_page(call) {
            result
                .get_mut(list.member())
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|all| all.push(entry.clone()));
        }
    })
}

/// Every other listing has one entry under another key.
pub(super) fn alternating(list: List) -> Layer {
    let listings = AtomicUsize::new(0);
    results(move |call, result| {
        if call.method() == list.method() && !is_later_page(call) && listings.fetch_add(1, Ordering::Relaxed) % 2 == 1 {
            set_at(result, &format!("/{}/0/{}", list.member(), list.key()), "demo:other".into());
        }
    })
}

pub(super) fn is_later_page(call: &Call) -> bool {
    call.params().get("cursor").is_some()
}

/// Edits each result, knowing its request.
pub(super) fn results(edit: impl Fn(&Call, &mut Value) + Send + Sync + 'static) -> Layer {
    Layer::new()
        .message(move |call, message| message.get_mut("result").into_iter().for_each(|result| edit(call, result)))
}

/// Edits each value that any result holds under `key`, at any depth.
pub(super) fn members(key: &'static str, edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Layer {
    fn visit(value: &mut Value, key: &str, edit: &impl Fn(&mut Value)) {
        value.get_mut(key).into_iter().for_each(edit);
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| visit(item, key, edit)),
            Value::Object(members) => members.values_mut().for_each(|member| visit(member, key, edit)),
            _ => {}
        }
    }
    Layer::new().result("*", move |result| visit(result, key, &edit))
}

/// Answers with `result` where `method` would have been refused as `is_meant` says.
pub(super) fn excusing(method: &'static str, result: Value, is_meant: fn(&Call, &Value) -> bool) -> Layer {
    Layer::new().message(move |call, message| {
        let is_refusal = message.get("error").is_some() || message["result"]["isError"] == true;
        if call.method() == method && is_refusal && is_meant(call, message) {
            *message = mcpassay_protocol::jsonrpc::result(call.id(), result.clone());
        }
    })
}

/// Takes a capability out of what the server declares.
pub(super) fn undeclaring(pointer: &'static str) -> Layer {
    Layer::new().remove("initialize", pointer).remove("server/discover", pointer)
}
