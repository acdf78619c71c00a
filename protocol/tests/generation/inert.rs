//! Nothing that is made up names a real machine or asks for a long wait. These values are only inspected, never sent.

use serde_json::{Value, json};
use url::Url;

use crate::{everything, generator};

/// Everything that ends up in a property with this name and schema.
fn values(name: &str, schema: Value) -> Vec<Value> {
    let generator = generator(&json!({"type": "object", "required": [name], "properties": {name: schema}}));
    let values: Vec<Value> = everything(&generator, 150).iter().filter_map(|value| value.get(name)).cloned().collect();
    assert!(!values.is_empty(), "no values for {name}");
    values
}

#[test]
fn hosts_in_urls_are_reserved_or_the_schemas_own() {
    let own = "https://docs.example.com/start";
    for (name, schema) in [
        ("url", json!({"type": "string", "default": own})),
        ("source", json!({"type": "string", "format": "uri", "minLength": 40, "maxLength": 50})),
        ("source", json!({"type": "string", "pattern": "^wss?://[a-z.]+/[0-9]+$"})),
    ] {
        for text in values(name, schema).iter().filter_map(Value::as_str).filter(|&text| text != own) {
            let host = Url::parse(text).ok().and_then(|url| url.host_str().map(str::to_owned));
            assert!(host.is_none_or(|host| host.ends_with(".invalid")), "{text}");
        }
    }
}

#[test]
fn bare_hosts_and_addresses_are_reserved() {
    let documentation = ["192.0.2.", "198.51.100.", "203.0.113."];
    for (name, schema) in [
        ("host", json!({"type": "string"})),
        ("target", json!({"type": "string", "description": "The hostname to look up, such as localhost"})),
        ("peer", json!({"type": "string", "format": "ipv4"})),
        ("ip", json!({"type": "string", "pattern": r"^(\d{1,3}\.){3}\d{1,3}$"})),
    ] {
        for value in values(name, schema) {
            let text = value.as_str().filter(|text| !text.starts_with('^'));
            let reserved =
                |text: &str| text.ends_with(".invalid") || documentation.iter().any(|range| text.starts_with(range));
            assert!(text.is_none_or(reserved) && !value.is_number(), "{name}: {value}");
        }
    }
}

#[test]
fn a_pattern_that_insists_on_a_real_host_gets_nothing() {
    assert_eq!(generator(&json!({"type": "string", "pattern": r"^https://[a-z]+\.com/$"})).minimal(), None);
}

#[test]
fn waits_and_counts_stay_small_and_ports_are_not_scanned() {
    let numbers = |name| {
        values(name, json!({"type": "integer", "maximum": 60_000})).into_iter().filter_map(|value| value.as_f64())
    };
    assert!(numbers("timeoutSeconds").all(|seconds| seconds <= 2.0));
    assert!(numbers("count").all(|count| count <= 1000.0));
    assert!(numbers("port").all(|port| port == 9.0 || port < 1.0));
}

#[test]
fn commands_are_never_words_from_the_description() {
    let commands = values("command", json!({"type": "string", "description": "For example: halt"}));
    assert!(
        commands
            .iter()
            .filter_map(Value::as_str)
            .all(|text| text.starts_with("example") || text.chars().all(|c| c == 'x'))
    );
}
