//! Header values and `x-mcp-header` annotations. The input is a header value; if it is also
//! `{"schema": ..., "arguments": ...}`, then edits, the arguments are mirrored.

use std::collections::HashSet;

use http::{HeaderName, HeaderValue};
use mcpassay_protocol::{
    headers::{bindings, decode, encode, mirror, wrap},
    jsonrpc,
};
use serde_json::{Value, json};

use crate::input::document;

pub fn check(data: &[u8]) {
    arrives_unchanged(&String::from_utf8_lossy(data));
    if let Ok(value) = decode(data) {
        arrives_unchanged(&value);
    }
    if let Some(call) = document(data) {
        mirrors_agree(&call["schema"], &call["arguments"]);
    }
}

fn arrives_unchanged(value: &str) {
    for header in [encode(value).into_owned(), wrap(value)] {
        assert!(HeaderValue::try_from(&header).is_ok_and(|header| header.to_str().is_ok()), "{header:?}");
        assert_eq!(header.trim_ascii(), header, "HTTP would trim this");
        assert_eq!(decode(header.as_bytes()).as_deref(), Ok(value));
    }
}

/// A server accepts the headers that a client makes, and no others.
fn mirrors_agree(schema: &Value, arguments: &Value) {
    let Ok(bindings) = bindings(schema) else { return };
    let headers = mirror(&jsonrpc::request(1, "tools/call", json!({"name": "t", "arguments": arguments})), &bindings);
    let mut names = HashSet::new();
    for binding in &bindings {
        let property = binding.path.iter().fold(schema, |schema, key| &schema["properties"][key]);
        assert_eq!(property["x-mcp-header"], binding.name, "{binding:?} in {schema}");
        let name = HeaderName::try_from(binding.header_name()).expect("an annotation makes a header name");
        let sent = headers.iter().find(|(sent, _)| name == **sent);
        let value = sent.map(|(_, header)| decode(header.as_bytes()).expect("a mirrored value decodes"));
        assert!(names.insert(name), "two annotations share a header in {schema}");
        assert!(binding.matches(arguments, value.as_deref()), "{binding:?} on {arguments}");
        assert_eq!(binding.matches(arguments, None), value.is_none(), "{binding:?} on {arguments}");
        let other = format!("{}1", value.unwrap_or_default());
        assert!(!binding.matches(arguments, Some(&other)), "{binding:?} takes {other} for {arguments}");
    }
}
