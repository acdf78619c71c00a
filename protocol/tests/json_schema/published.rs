//! Other people's test data.

use std::{fs, path::PathBuf};

use mcpassay_protocol::{
    json::parse,
    schema::{Kind, inline},
};

use super::*;

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("MCPASSAY_TEST_DATA").expect("MCPASSAY_TEST_DATA names the data folder")).join(path)
}

fn files(folder: &str) -> impl Iterator<Item = Value> {
    let paths = fs::read_dir(data(folder)).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("json".as_ref())).map(|path| parse(&fs::read(path).unwrap()).unwrap())
}

#[test]
#[ignore = "reads the resolver vectors from MCPASSAY_TEST_DATA"]
fn the_inliner_matches_each_vector_and_departs_from_each_noted_one() {
    let vectors = fs::read_to_string(data("resolver-vectors.jsonl")).unwrap();
    assert!(vectors.lines().count() > 50);
    for vector in vectors.lines().map(|line| parse(line.as_bytes()).unwrap()) {
        let agrees = match inline(&vector["input"]) {
            Ok(resolved) => vector.get("resolved") == Some(&resolved),
            Err(problem) => vector["problem"] == problem.kind.name(),
        };
        assert_eq!(agrees, vector.get("note").is_none(), "{}", vector["name"]);
    }
}

#[test]
#[ignore = "reads the JSON Schema Test Suite from MCPASSAY_TEST_DATA"]
fn the_json_schema_test_suite_passes_before_and_after_inlining() {
    let (mut judged, mut inlined, mut instances) = (0, 0, 0);
    for (folder, dialect) in [("draft2020-12", DRAFT_2020), ("draft7", DRAFT_7)] {
        for group in files(&format!("json-schema-tests/{folder}")).flat_map(|file| file.as_array().unwrap().clone()) {
            let mut schema = group["schema"].clone();
            if let Some(members) = schema.as_object_mut() {
                members.entry("$schema").or_insert(dialect.into());
            }
            let problems = check(&schema);
            if !problems.is_empty() {
                let needs_another =
                    problems.iter().all(|problem| matches!(problem.kind, Kind::RemoteRef | Kind::UnknownDialect));
                assert!(needs_another && schema.to_string().contains("localhost:1234"), "{problems:?} in {schema}");
                continue;
            }
            let resolved = inline(&schema).ok().filter(|resolved| **resolved != schema);
            for test in group["tests"].as_array().unwrap() {
                for schema in [Some(&schema), resolved.as_deref()].into_iter().flatten() {
                    assert_eq!(verdict(schema, &test["data"]), test["valid"].as_bool(), "{schema} on {}", test["data"]);
                }
                instances += 1;
            }
            judged += 1;
            inlined += usize::from(resolved.is_some());
        }
    }
    println!("{judged} schemas, {inlined} changed by inlining, {instances} instances");
    assert!(judged > 500 && inlined > 5);
}

#[test]
#[ignore = "reads the official MCP schemas from MCPASSAY_TEST_DATA"]
fn the_official_mcp_schemas_are_legal() {
    let mut count = 0;
    for mut schema in files("mcp-schema") {
        let container = if schema.get("$defs").is_some() { "$defs" } else { "definitions" };
        let names = schema[container].as_object().unwrap().keys();
        schema["anyOf"] = names.map(|name| json!({"$ref": format!("#/{container}/{name}")})).collect();
        assert!(check(&schema).iter().all(|problem| problem.kind.budget().is_some()));
        count += 1;
    }
    assert_eq!(count, 5);
}
