//! Times inlining, checking and validating. With `--json` it prints each workload with its times, as JSON Lines, for
//! `interop/node/inline-bench.js` to run a peer on.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use mcpassay_protocol::{
    json,
    schema::{Validator, check, inline},
};
use serde_json::{Value, json};

/// A tool's arguments as zod writes them: everything in place.
fn flat_tool() -> Value {
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": "Words to look for in the title and the body", "minLength": 1},
            "state": {"type": "string", "enum": ["open", "closed", "all"], "default": "open"},
            "labels": {"type": "array", "items": {"type": "string"}, "description": "Only issues with these labels"},
            "limit": {"type": "integer", "minimum": 1, "maximum": 100, "description": "The size of a page"},
            "cursor": {"type": "string", "description": "Where the last page ended"}
        },
        "required": ["query"],
        "additionalProperties": false
    })
}

/// A tool's arguments as pydantic writes them: each model is a definition, and is used twice.
fn tool_with_models(models: usize) -> Value {
    let model = |number: usize| {
        let fields = json!({
            "name": {"title": "Name", "type": "string", "description": "What it is called"},
            "count": {"title": "Count", "type": "integer", "minimum": 0, "default": 1},
            "note": {"title": "Note", "anyOf": [{"type": "string"}, {"type": "null"}], "default": null}
        });
        (
            format!("Model{number}"),
            json!({"title": "Model", "type": "object", "properties": fields, "required": ["name"]}),
        )
    };
    let uses = (0..models).flat_map(|number| {
        let reference = json!({"$ref": format!("#/$defs/Model{number}")});
        [(format!("many{number}"), json!({"type": "array", "items": reference})), (format!("one{number}"), reference)]
    });
    json!({"type": "object", "properties": uses.collect::<Value>(), "$defs": (0..models).map(model).collect::<Value>()})
}

fn used_64_times(definition: Value) -> Value {
    json!({"anyOf": vec![json!({"$ref": "#/$defs/a"}); 64], "$defs": {"a": definition}})
}

fn workloads() -> Vec<(&'static str, Value)> {
    let tower = (0..60).fold(json!({}), |inner, _| json!({"not": inner}));
    let deep_data = (0..350).fold(json!(0), |inner, _| json!([inner]));
    vec![
        ("typical, no reference", flat_tool()),
        ("typical, 1 model", tool_with_models(1)),
        ("typical, 4 models", tool_with_models(4)),
        ("typical, 24 models", tool_with_models(24)),
        ("64 KB wide, used 64 times", used_64_times(json!({"anyOf": vec![json!({}); 21_000]}))),
        ("64 KB deep schemas, used 64 times", used_64_times(json!({"anyOf": vec![tower; 130]}))),
        ("64 KB deep data, used 64 times", used_64_times(json!({"const": vec![deep_data; 90]}))),
    ]
}

/// Microseconds for one call, in the best of many short batches, which other load disturbs least.
fn time<T>(mut work: impl FnMut() -> T) -> f64 {
    let batch = |_| {
        let (start, mut calls) = (Instant::now(), 0);
        while start.elapsed() < Duration::from_millis(2) {
            (0..4).for_each(|_| drop(black_box(work())));
            calls += 4;
        }
        start.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
    };
    (0..50).map(batch).fold(f64::INFINITY, f64::min)
}

/// From the text of a schema to the text of its answer.
fn inline_text(text: &str) -> Option<String> {
    serde_json::to_string(&inline(&json::parse(text.as_bytes()).ok()?).ok()?).ok()
}

fn main() {
    let schema = flat_tool();
    let start = Instant::now();
    black_box(check(&schema));
    let first_check = start.elapsed();

    let as_json = std::env::args().any(|argument| argument == "--json");
    for (name, schema) in workloads() {
        let text = schema.to_string();
        let (value_us, text_us) = (time(|| inline(&schema)), time(|| inline_text(&text)));
        if as_json {
            println!("{}", json!({"name": name, "text": text, "valueMicros": value_us, "textMicros": text_us}));
        } else {
            let (check_us, compile_us) = (time(|| check(&schema)), time(|| Validator::new(&schema)));
            println!("{name:34} inline {value_us:8.2} µs   check {check_us:8.2} µs   compile {compile_us:8.2} µs");
        }
    }
    if !as_json {
        let validator = Validator::new(&schema).expect("a legal schema");
        let arguments = json!({"query": "crash", "state": "all", "labels": ["bug", "urgent"], "limit": 20});
        println!("validating typical arguments: {:.2} µs", time(|| validator.validate(&arguments)));
        println!("the first check of a process: {first_check:.1?}");
    }
}
