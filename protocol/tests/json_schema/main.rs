//! Checking, validating with and inlining JSON Schema.

mod checking;
mod hostile;
mod inlining;
mod patterns;
mod published;
mod validating;

use mcpassay_protocol::schema::{Validator, Validity, check};
use serde_json::{Map, Value, json};

const DRAFT_4: &str = "http://json-schema.org/draft-04/schema#";
const DRAFT_6: &str = "http://json-schema.org/draft-06/schema#";
const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const DRAFT_2019: &str = "https://json-schema.org/draft/2019-09/schema";
const DRAFT_2020: &str = "https://json-schema.org/draft/2020-12/schema";

fn validity(schema: &Value, instance: &Value) -> Validity {
    Validator::new(schema).unwrap_or_else(|problem| panic!("{problem} in {schema}")).validate(instance)
}

/// The verdict, or `None` where there is none.
fn verdict(schema: &Value, instance: &Value) -> Option<bool> {
    match validity(schema, instance) {
        Validity::Undecided(_) => None,
        decided => Some(decided == Validity::Valid),
    }
}

fn problem_names(schema: &Value) -> Vec<&'static str> {
    check(schema).iter().map(|problem| problem.kind.name()).collect()
}

fn def(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// `core` inside this many objects that each have the one key.
fn nest(key: &str, levels: usize, core: Value) -> Value {
    (0..levels).fold(core, |inner, _| Value::Object(Map::from_iter([(key.to_owned(), inner)])))
}

/// A schema whose definitions each lead to the next by `link`, and end in a string.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let links = (0..length).map(|at| (at.to_string(), link(def(at + 1))));
    let definitions: Map<_, _> = links.chain([(length.to_string(), json!({"type": "string"}))]).collect();
    json!({"allOf": [def(0)], "$defs": definitions})
}
