//! `_meta`, wherever a server's message has one.

use mcpassay_protocol::{
    Revision,
    json::pointer_step,
    meta,
    shape::{FoundKind, Within, format::is_traceparent},
};

use serde_json::Value;

use super::{Rule, Ruling, Seen, broken, each, holds};
use crate::transcript::brief;

/// Top-level domains that hardly end a reversed name.
const TOP_LEVEL_DOMAINS: [&str; 4] = ["com", "org", "net", "io"];

pub(super) const RULES: &[(&str, Rule)] = &[
    ("jsonrpc/meta-object", |seen| seen.keeps_shape(&[Within::Meta], |_| true)),
    ("jsonrpc/meta-keys", key_grammar),
    ("jsonrpc/meta-reverse-dns", reverse_dns),
    ("jsonrpc/meta-reserved-prefix", reserved_prefix),
    ("jsonrpc/meta-trace-context", trace_context),
];

/// Rules on each member that is the server's own, and not handed back from the request. `fault` says what is wrong.
fn each_member(seen: &Seen, fault: impl Fn(&str, &Value) -> Option<&'static str>) -> Ruling {
    let is_echo = |key: &str| seen.exchange.sent_json().is_some_and(|sent| meta::of_request(sent, key).is_some());
    seen.each_found(FoundKind::Meta, |inspected, found| {
        each(found.value.as_object()?, |(key, value)| match fault(key, value) {
            None => holds(),
            Some(_) if is_echo(key) => None,
            Some(fault) => broken(
                format!("{}/{}", found.pointer, pointer_step(key)),
                format!("{}: {} in {} {fault}", inspected.method, brief(&key.as_str().into()), found.pointer),
            ),
        })
    })
}

fn labels(key: &str) -> Vec<&str> {
    key.split_once('/').map_or(Vec::new(), |(prefix, _)| prefix.split('.').collect())
}

fn key_grammar(seen: &Seen) -> Ruling {
    each_member(seen, |key, _| (!meta::is_valid_key(key)).then_some("is not a valid key"))
}

fn reverse_dns(seen: &Seen) -> Ruling {
    each_member(seen, |key, _| unreversed(key))
}

fn reserved_prefix(seen: &Seen) -> Ruling {
    each_member(seen, |key, _| reserved(key, seen.revision))
}

fn trace_context(seen: &Seen) -> Ruling {
    each_member(seen, bad_trace_context)
}

/// A first label of up to three letters may itself be a top-level domain.
pub(super) fn unreversed(key: &str) -> Option<&'static str> {
    let is_unreversed =
        matches!(labels(key)[..], [first, .., last] if first.len() > 3 && TOP_LEVEL_DOMAINS.contains(&last));
    is_unreversed.then_some("has a domain name that is not reversed")
}

/// Official extensions add keys under `io.modelcontextprotocol/`, so any key there may be in order.
pub(super) fn reserved(key: &str, revision: Revision) -> Option<&'static str> {
    let (labels, is_reserved) = (labels(key), |label: &&str| matches!(*label, "mcp" | "modelcontextprotocol"));
    let is_taken = match revision >= Revision::V2025_11_25 {
        true => labels.get(1).is_some_and(is_reserved),
        false => labels.iter().rev().skip(1).any(is_reserved),
    };
    (is_taken && labels != ["io", "modelcontextprotocol"]).then_some("has a prefix that MCP reserves")
}

pub(super) fn bad_trace_context(key: &str, value: &Value) -> Option<&'static str> {
    match key {
        "traceparent" if !value.as_str().is_some_and(is_traceparent) => Some("is not a W3C traceparent"),
        "tracestate" | "baggage" if !value.as_str().is_some_and(is_pair_list) => {
            Some("is not a list of key=value pairs")
        }
        _ => None,
    }
}

fn is_pair_list(text: &str) -> bool {
    let mut members = text.split(',').map(str::trim).filter(|member| !member.is_empty());
    members.all(|member| member.split_once('=').is_some_and(|(key, _)| !key.is_empty()))
}
