//! Simpler versions of a value, for cutting a finding down to its cause.

use std::iter::{empty, once, successors};

use serde_json::{Map, Value};

use super::number;
use super::role::Role;

type Candidates<'v> = Box<dyn Iterator<Item = Value> + Send + 'v>;

/// Candidates that are each strictly simpler than `value`, the boldest cuts first, so taking any one that still
/// shows a failure and starting again always ends. They keep their type but need not be valid.
///
/// Hosts, ports and paths are removed whole or left alone, since a part of one names something else.
pub fn shrink(value: &Value) -> impl Iterator<Item = Value> {
    candidates(value, None)
}

fn candidates(value: &Value, role: Option<Role>) -> Candidates<'_> {
    match value {
        Value::Object(members) => shrink_object(members),
        Value::Array(items) => shrink_array(items, role),
        Value::String(text) => shrink_string(text, role),
        Value::Number(_) if role != Some(Role::Port) => Box::new(shrink_number(value).into_iter()),
        Value::Bool(true) => Box::new(once(Value::Bool(false))),
        _ => Box::new(empty()),
    }
}

/// What is left of `items` without all of them, without each half, each quarter, and so on down to each one.
fn cuts<T: Clone>(items: Vec<T>) -> impl Iterator<Item = Vec<T>> {
    let length = items.len();
    let sizes = successors(Some(length).filter(|&length| length > 0), |&size| (size > 1).then(|| size.div_ceil(2)));
    let gaps =
        sizes.flat_map(move |size| (0..length).step_by(size).map(move |start| (start, length.min(start + size))));
    gaps.map(move |(start, end)| [&items[..start], &items[end..]].concat())
}

fn shrink_object(members: &Map<String, Value>) -> Candidates<'_> {
    let fewer = cuts(members.iter().collect())
        .map(|kept| kept.into_iter().map(|(name, member)| (name.clone(), member.clone())).collect());
    let simpler = members.iter().flat_map(move |(name, member)| {
        candidates(member, Role::of_name(name)).map(move |simpler| {
            let mut copy = members.clone();
            copy.insert(name.clone(), simpler);
            Value::Object(copy)
        })
    });
    Box::new(fewer.chain(simpler))
}

fn shrink_array(items: &[Value], role: Option<Role>) -> Candidates<'_> {
    let fewer = cuts(items.iter().collect()).map(|kept| kept.into_iter().cloned().collect());
    let simpler = items.iter().enumerate().flat_map(move |(index, item)| {
        candidates(item, role).map(move |simpler| [&items[..index], &[simpler], &items[index + 1..]].concat().into())
    });
    Box::new(fewer.chain(simpler))
}

fn shrink_string(text: &str, role: Option<Role>) -> Candidates<'_> {
    let (kept, free) = match after_authority(text) {
        Some(path) => text.split_at(path),
        None if names_something(text) || role.is_some_and(|role| role.is_guarded()) => return Box::new(empty()),
        None => ("", text),
    };
    let shorter = cuts(free.chars().collect()).map(move |rest| kept.chars().chain(rest).collect::<String>());
    Box::new(shorter.map(Value::String))
}

/// Where the path starts in a URL under `.invalid`.
fn after_authority(text: &str) -> Option<usize> {
    let host = text.find("://")? + 3;
    let end = host + text[host..].find('/')?;
    text[host..end].ends_with(".invalid").then_some(end + 1)
}

/// Whether the text has a word that looks like a host, an address or a path.
fn names_something(text: &str) -> bool {
    text.split_whitespace().any(|word| word.trim_end_matches(['.', ':']).contains(['.', ':', '/', '\\']))
}

/// Zero, then ever closer to the number itself, which finds a threshold by bisection.
fn shrink_number(value: &Value) -> Vec<Value> {
    if let Some(whole) = value.as_number().and_then(serde_json::Number::as_i128) {
        let gaps = successors(Some(whole), |gap| Some(gap / 2)).take_while(|&gap| gap != 0);
        return gaps.filter_map(|gap| serde_json::Number::from_i128(whole - gap)).map(Value::Number).collect();
    }
    let number = value.as_f64().unwrap_or_default();
    let simpler = [0.0, 0.5, number.trunc(), (number.abs().sqrt() * number.signum()).trunc()];
    let mut simpler: Vec<f64> = simpler.into_iter().filter(|simpler| simpler.abs() < number.abs()).collect();
    simpler.sort_by(|left, right| left.abs().total_cmp(&right.abs()));
    simpler.dedup();
    simpler.into_iter().filter_map(number::to_json).collect()
}
