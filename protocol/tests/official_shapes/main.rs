//! Holds our message shapes against the official JSON Schemas.
//!
//! Each revision is tried on the instances of every revision, so a field that we date wrongly shows up too.

mod mutation;
mod schema;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    env,
    path::Path,
};

use mcpassay_protocol::{
    Revision,
    shape::{self, Inspection, MethodKind, Sender},
};
use rand::{SeedableRng, rngs::StdRng};
use schema::Schema;
use serde_json::{Value, json};

const RANDOM_MUTATIONS: usize = 10;
const ERRORS: [&str; 3] =
    ["MissingRequiredClientCapabilityError", "UnsupportedProtocolVersionError", "URLElicitationRequiredError"];

/// A kind of message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Request(String),
    Notification(String),
    Result { method: String, result_type: &'static str },
    Error(&'static str),
}

impl Subject {
    /// The part of the message that the shapes describe.
    fn root(&self) -> &'static str {
        match self {
            Self::Request(_) | Self::Notification(_) => "/params",
            Self::Result { .. } => "/result",
            Self::Error(_) => "/error/data",
        }
    }

    /// `None` if a mutation made it a message of another kind.
    fn inspect<'a>(&self, revision: Revision, message: &'a Value) -> Option<Inspection<'a>> {
        let inspection = match self {
            Self::Request(_) => shape::request(revision, message),
            Self::Notification(_) => shape::notification(revision, message),
            Self::Error(_) => Some(shape::error(revision, &message["error"])),
            Self::Result { method, result_type } => {
                let result = message.get("result")?;
                let mut request = json!({"method": method});
                if revision.is_modern() && result["resultType"].as_str().unwrap_or("complete") != *result_type {
                    return None;
                }
                if *result_type == "task" && !revision.is_modern() {
                    result.get("task")?;
                    request["params"] = json!({"task": {}});
                }
                shape::result(revision, &request, result)
            }
        };
        Some(inspection.expect("a known method"))
    }

    fn instances(&self, source: &Schema, schema: &Value) -> Vec<Value> {
        let mut messages = source.instances(&schema["allOf"][0]);
        if let Some(result) = schema["allOf"][0]["properties"]["result"]["$ref"].as_str() {
            messages.extend(source.examples(&format!("{}Response", result.trim_start_matches("#/$defs/"))));
        }
        for message in &mut messages {
            if let Self::Result { result_type, .. } = self {
                message["result"]["resultType"] = json!(result_type);
            } else {
                // The envelope of the revision under test may ask for these.
                (message["jsonrpc"], message["id"]) = (json!("2.0"), json!(1));
            }
        }
        messages
    }
}

fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// The definition names and methods in a union such as `ClientRequest`.
fn members<'s>(schema: &'s Schema, union: &'s str) -> Vec<(&'s str, String)> {
    let Some(definition) = schema.definitions.get(union) else { return Vec::new() };
    let names = match definition["anyOf"].as_array() {
        Some(branches) => branches.iter().filter_map(|branch| branch["$ref"].as_str()?.rsplit('/').next()).collect(),
        None => vec![union],
    };
    let method = |name: &str| schema.definitions[name]["properties"]["method"]["const"].as_str().unwrap().to_owned();
    names.into_iter().map(|name| (name, method(name))).collect()
}

/// Every kind of message in a revision, with its schema: first its own definition, then what it inherits.
fn subjects(schema: &Schema) -> BTreeMap<Subject, Value> {
    let has = |name: &str| schema.definitions.contains_key(name);
    // A definition that redeclares `params` loses the inherited `_meta`, which the prose allows on every message.
    let inherited = |base: &str| match format!("{base}Params") {
        params if has(&params) => json!({"properties": {"params": reference(&params)}}),
        _ => reference(base),
    };
    let result = |method: &str, result_type, name: &str| {
        let message = json!({"type": "object", "properties": {"result": reference(name)}});
        (Subject::Result { method: method.to_owned(), result_type }, json!({"allOf": [message]}))
    };
    let mut subjects = BTreeMap::new();
    for (name, method) in ["ClientRequest", "ServerRequest"].iter().flat_map(|union| members(schema, union)) {
        let own_result = name.replace("Request", "Result");
        subjects.extend([result(&method, "complete", if has(&own_result) { &own_result } else { "Result" })]);
        subjects.insert(Subject::Request(method), json!({"allOf": [reference(name), inherited("Request")]}));
    }
    for (name, method) in ["ClientNotification", "ServerNotification"].iter().flat_map(|union| members(schema, union)) {
        subjects.insert(Subject::Notification(method), json!({"allOf": [reference(name), inherited("Notification")]}));
    }
    let interim = [("input_required", "InputRequiredResult"), ("task", "CreateTaskResult")];
    subjects.extend(interim.iter().filter(|(_, name)| has(name)).map(|(kind, name)| result("tools/call", kind, name)));
    let errors = ERRORS.iter().filter(|name| has(name));
    subjects.extend(errors.map(|name| (Subject::Error(name), json!({"allOf": [reference(name)]}))));
    subjects
}

fn schemas() -> [Schema; 5] {
    let data = env::var("MCPASSAY_TEST_DATA").expect("MCPASSAY_TEST_DATA names the folder that holds mcp-schema");
    Revision::ALL.map(|revision| Schema::load(&Path::new(&data).join("mcp-schema"), revision))
}

fn with_mutations(instances: Vec<Value>, root: &str) -> Vec<Value> {
    let (mut seen, mut rng) = (HashSet::new(), StdRng::seed_from_u64(1));
    let mut messages = Vec::new();
    for instance in instances {
        messages.extend(mutation::exhaustive(&instance, root, &mut seen));
        messages.extend((0..RANDOM_MUTATIONS).map(|_| mutation::random(&instance, root, &mut rng)));
        messages.push(instance);
    }
    messages
}

#[test]
#[ignore = "needs the official schemas in MCPASSAY_TEST_DATA"]
fn shapes_accept_exactly_what_the_official_schemas_accept() {
    let schemas = schemas();
    let mut by_subject: BTreeMap<Subject, Vec<(&Schema, Value)>> = BTreeMap::new();
    for schema in &schemas {
        for (subject, official) in subjects(schema) {
            by_subject.entry(subject).or_default().push((schema, official));
        }
    }
    let (mut compared, mut disagreements) = (0, Vec::new());
    for (subject, revisions) in &by_subject {
        let instances = revisions.iter().flat_map(|(schema, official)| subject.instances(schema, official));
        let messages = with_mutations(instances.collect(), subject.root());
        for (schema, official) in revisions {
            let (revision, validator) = (schema.revision, schema.validator(official.clone()));
            let mut verdicts = BTreeSet::new();
            let mut first_disagreement = None;
            for message in &messages {
                let Some(Inspection { violations, .. }) = subject.inspect(revision, message) else { continue };
                compared += 1;
                verdicts.insert(violations.is_empty());
                if violations.is_empty() != validator.is_valid(message) {
                    first_disagreement
                        .get_or_insert_with(|| format!("{revision} {subject:?} {violations:?} {message}"));
                }
            }
            assert_eq!(verdicts.len(), 2, "{revision} {subject:?} needs valid and invalid messages");
            disagreements.extend(first_disagreement);
        }
    }
    println!("compared {compared} messages of {} kinds", by_subject.len());
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
#[ignore = "needs the official schemas in MCPASSAY_TEST_DATA"]
fn methods_and_their_senders_are_the_official_ones() {
    for schema in schemas() {
        let revision = schema.revision;
        for (side, other) in [(Sender::Client, Sender::Server), (Sender::Server, Sender::Client)] {
            for kind in [MethodKind::Request, MethodKind::Notification] {
                let union = format!("{side:?}{kind:?}");
                let official: BTreeSet<_> = members(&schema, &union).into_iter().map(|(_, method)| method).collect();
                let ours = shape::methods(revision)
                    .filter(|method| method.kind == kind && method.sender(revision) != other)
                    .filter(|method| !method.capability(revision).is_some_and(|needs| needs.starts_with("/extensions")))
                    .map(|method| method.name.to_owned());
                assert_eq!(ours.collect::<BTreeSet<_>>(), official, "{revision} {union}");
            }
        }
    }
}
