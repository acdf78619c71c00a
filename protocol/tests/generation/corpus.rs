//! The share of published schemas that get a value.

use std::fs;
use std::path::{Path, PathBuf};

use mcpassay_protocol::generate::Generator;
use serde_json::{Value, json};

use crate::everything;

fn documents(folder: &str) -> Vec<Value> {
    let data = PathBuf::from(std::env::var_os("MCPASSAY_TEST_DATA").expect("MCPASSAY_TEST_DATA is set"));
    let paths = fs::read_dir(data.join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: &Path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).map(|path| read(&path)).collect()
}

/// Schemas that the validator refuses, for their remote references, are left out.
fn share_with_a_value(schemas: Vec<Value>) -> f64 {
    let (mut usable, mut served) = (0, 0);
    for (schema, generator) in schemas.iter().filter_map(|schema| Some((schema, Generator::new(schema).ok()?))) {
        usable += 1;
        if everything(&generator, 3).is_empty() || generator.minimal().is_none() {
            println!("no value for {schema:.300}");
        } else {
            served += 1;
        }
    }
    println!("{served} of {usable} usable schemas, out of {}", schemas.len());
    f64::from(served) / f64::from(usable)
}

#[test]
#[ignore = "needs the JSON Schema Test Suite in MCPASSAY_TEST_DATA"]
fn satisfiable_schemas_of_the_test_suite_get_a_value() {
    let dialects = [
        ("draft2020-12", "https://json-schema.org/draft/2020-12/schema"),
        ("draft7", "http://json-schema.org/draft-07/schema#"),
    ];
    let mut schemas = Vec::new();
    for (folder, dialect) in dialects {
        let files = documents(&format!("json-schema-tests/{folder}"));
        let groups = files.iter().flat_map(|file| file.as_array().unwrap());
        for group in groups.filter(|group| group["tests"].as_array().unwrap().iter().any(|test| test["valid"] == true))
        {
            let mut schema = group["schema"].clone();
            if let Some(keywords) = schema.as_object_mut() {
                keywords.entry("$schema").or_insert(json!(dialect));
            }
            schemas.push(schema);
        }
    }
    assert!(share_with_a_value(schemas) >= 0.98);
}

#[test]
#[ignore = "needs the protocol's schemas in MCPASSAY_TEST_DATA"]
fn every_definition_of_the_protocol_gets_a_value() {
    let mut schemas = Vec::new();
    for document in documents("mcp-schema") {
        let keyword = if document.get("$defs").is_some() { "$defs" } else { "definitions" };
        for name in document[keyword].as_object().unwrap().keys() {
            let mut schema = document.clone();
            schema["allOf"] = json!([{"$ref": format!("#/{keyword}/{name}")}]);
            schemas.push(schema);
        }
    }
    assert_eq!(share_with_a_value(schemas), 1.0);
}
