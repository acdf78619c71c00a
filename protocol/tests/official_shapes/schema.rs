//! An official schema, its known differences from `schema.ts`, and instances derived from it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use mcpassay_protocol::Revision;
use serde_json::{Map, Value, json};

pub struct Schema {
    pub revision: Revision,
    pub definitions: Map<String, Value>,
    /// A folder of official examples for each definition that has any.
    examples: PathBuf,
}

impl Schema {
    pub fn load(folder: &Path, revision: Revision) -> Self {
        let text = fs::read_to_string(folder.join(format!("{revision}.json"))).expect("the official schema");
        let document: Value = serde_json::from_str(&text.replace("#/definitions/", "#/$defs/")).unwrap();
        let mut definitions = document.get("$defs").unwrap_or(&document["definitions"]).clone();
        remove_known_differences(revision, &mut definitions);
        let definitions = serde_json::from_value(definitions).unwrap();
        Self { revision, definitions, examples: folder.join(format!("{revision}-examples")) }
    }

    pub fn validator(&self, mut schema: Value) -> jsonschema::Validator {
        schema["$defs"] = self.definitions.clone().into();
        jsonschema::draft202012::options().should_validate_formats(false).build(&schema).unwrap()
    }

    pub fn examples(&self, name: &str) -> Vec<Value> {
        let mut files: Vec<_> =
            fs::read_dir(self.examples.join(name)).into_iter().flatten().map(|file| file.unwrap().path()).collect();
        files.sort();
        files.iter().map(|file| serde_json::from_slice(&fs::read(file).unwrap()).unwrap()).collect()
    }

    /// Instances that between them hold every field, every branch of a union and every official example.
    pub fn instances(&self, schema: &Value) -> Vec<Value> {
        let all = |schemas: &Vec<Value>| schemas.iter().map(|schema| self.instances(schema)).collect::<Vec<_>>();
        if let Some(name) = schema["$ref"].as_str().and_then(|target| target.strip_prefix("#/$defs/")) {
            return [self.instances(&self.definitions[name]), self.examples(name)].concat();
        }
        if let Some(branches) = schema["anyOf"].as_array() {
            return all(branches).concat();
        }
        if let Some(parts) = schema["allOf"].as_array() {
            return side_by_side(&all(parts));
        }
        if let Some(words) = schema["enum"].as_array() {
            return words.clone();
        }
        if let Some(constant) = schema.get("const") {
            return vec![constant.clone()];
        }
        let types = schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
        types.iter().flat_map(|name| self.instances_of_type(name.as_str(), schema)).collect()
    }

    fn instances_of_type(&self, name: Option<&str>, schema: &Value) -> Vec<Value> {
        match name {
            Some("object") => {
                let named = schema["properties"].as_object().into_iter().flatten().map(|(k, v)| (k.as_str(), v));
                let other = schema.get("additionalProperties").map(|schema| ("other", schema));
                let field =
                    |(key, schema): (&str, _)| self.instances(schema).iter().map(|value| json!({key: value})).collect();
                side_by_side(&named.chain(other).map(field).collect::<Vec<_>>())
            }
            Some("array") => self.instances(&schema["items"]).iter().map(|item| json!([item])).collect(),
            Some("number" | "integer") => vec![json!(1)],
            Some("boolean") => vec![json!(true)],
            Some("null") => vec![Value::Null],
            _ => vec![json!("text")],
        }
    }
}

/// Merges the first object of every column, then the second of every column, until each has been used.
fn side_by_side(columns: &[Vec<Value>]) -> Vec<Value> {
    let row = |index: usize| {
        let objects = columns.iter().filter_map(|column| column[index % column.len()].as_object());
        Value::Object(objects.flat_map(Map::clone).collect())
    };
    (0..columns.iter().map(Vec::len).max().unwrap_or(1)).map(row).collect()
}

/// Every place where the generated JSON Schema departs from `schema.ts`, or the shapes from both, and why.
fn remove_known_differences(revision: Revision, definitions: &mut Value) {
    // The generator turns `number` into `integer`. Ids, progress tokens and `ttlMs` stay: the prose asks for it.
    const NUMBERS: [&str; 9] =
        ["size", "total", "maxTokens", "minLength", "maxLength", "minItems", "maxItems", "ttl", "pollInterval"];
    widen_fields(definitions, &NUMBERS);
    if let Some(content) = definitions.pointer_mut("/ElicitResult/properties/content") {
        widen(content);
    }
    // The generated `JSONValue` lacks null and fractions.
    if let Some(any) = definitions.get_mut("JSONValue") {
        *any = json!({});
    }
    // Legacy revisions state this limit only in a comment.
    definitions["CompleteResult"]["properties"]["completion"]["properties"]["values"]["maxItems"] = json!(100);
    // We let `params` be left out whenever nothing inside is required.
    if revision == Revision::V2025_11_25 {
        definitions["CancelledNotification"]["required"] = json!(["jsonrpc", "method"]);
    }
}

fn widen_fields(schema: &mut Value, fields: &[&str]) {
    for (key, inner) in schema.as_object_mut().into_iter().flatten() {
        if fields.contains(&key.as_str()) { widen(inner) } else { widen_fields(inner, fields) }
    }
}

fn widen(schema: &mut Value) {
    *schema = serde_json::from_str(&schema.to_string().replace(r#""integer""#, r#""number""#)).unwrap();
}
