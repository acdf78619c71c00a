//! Small changes to a message, below a given pointer.

use std::collections::HashSet;

use mcpassay_protocol::json::pointer_step;
use rand::{rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

/// What a value may be replaced by; `None` removes it.
fn replacements() -> Vec<Option<Value>> {
    let values = json!([null, true, "odd", 0, 7, -1, 0.5, [], [7], {}, vec!["many"; 101]]);
    values.as_array().unwrap().iter().cloned().map(Some).chain([None]).collect()
}

/// Every single change, except at places that `seen` has met before with the same surroundings.
pub fn exhaustive(message: &Value, root: &str, seen: &mut HashSet<(String, String)>) -> Vec<Value> {
    let replacements = replacements();
    let mut places = pointers(message, root);
    places.retain(|pointer| {
        let (parent, _) = pointer.rsplit_once('/').unwrap();
        seen.insert((pointer.clone(), outline(message.pointer(parent).unwrap())))
    });
    places.iter().flat_map(|pointer| replacements.iter().map(|new| replaced(message, pointer, new.clone()))).collect()
}

/// Moves a random part of the message to another place, twice, which mixes up the branches of unions.
pub fn random(message: &Value, root: &str, rng: &mut StdRng) -> Value {
    (0..2).fold(message.clone(), |message, _| {
        let places = pointers(&message, root);
        let (Some(from), Some(to)) = (places.choose(rng), places.choose(rng)) else { return message };
        replaced(&message, to, message.pointer(from).cloned())
    })
}

/// An object's keys and its strings, which is all that can select a branch.
fn outline(value: &Value) -> String {
    let fields = value.as_object().into_iter().flatten();
    fields.map(|(key, value)| format!("{key}={},", value.as_str().unwrap_or_default())).collect()
}

fn pointers(message: &Value, root: &str) -> Vec<String> {
    let steps = match message.pointer(root) {
        None => return Vec::new(),
        Some(Value::Object(fields)) => fields.keys().map(|key| pointer_step(key)).collect(),
        Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
        Some(_) => Vec::new(),
    };
    steps.iter().flat_map(|step| pointers(message, &format!("{root}/{step}"))).chain([root.to_owned()]).collect()
}

fn replaced(message: &Value, pointer: &str, new: Option<Value>) -> Value {
    let mut message = message.clone();
    let (parent, step) = pointer.rsplit_once('/').unwrap();
    match (new, message.pointer_mut(parent).unwrap()) {
        (Some(new), parent) => *parent.pointer_mut(&format!("/{step}")).unwrap() = new,
        (None, Value::Object(fields)) => fields.retain(|key, _| pointer_step(key) != step),
        (None, items) => drop(items.as_array_mut().unwrap().remove(step.parse().unwrap())),
    }
    message
}
