//! What sets a case apart from a plain call. Once a case is cut down, that is its cause.

use std::collections::BTreeSet;

use mcpassay_protocol::json::pointer_step;
use serde_json::Value;

use crate::{catalogue::steps::Input, fuzz::server::case::Call};

const LONG_STRING: usize = 32;
const LONG_ARRAY: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Traits(Vec<Trait>);

#[derive(Clone, Debug)]
struct Trait {
    operation: usize,
    /// The pointer of an argument, or a word for how the call is made.
    place: String,
    class: Class,
    value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Absent,
    /// Any value but the plain one.
    Changed,
    Empty,
    Long,
    NotAscii,
    Control,
    Negative,
    Fraction,
    Positive,
    /// Only the very value is known to matter.
    Particular,
}

/// The pointers at which a call's arguments differ from the plain ones. Objects are looked into, arrays are not.
pub fn differences(call: &Call) -> Vec<String> {
    fn walk(plain: Option<&Value>, given: Option<&Value>, pointer: String, found: &mut Vec<String>) {
        match (plain, given) {
            _ if plain == given => {}
            (Some(Value::Object(plain)), Some(Value::Object(given))) => {
                for name in given.keys().chain(plain.keys().filter(|name| !given.contains_key(*name))) {
                    walk(plain.get(name), given.get(name), format!("{pointer}/{}", pointer_step(name)), found);
                }
            }
            _ => found.push(pointer),
        }
    }
    let mut found = Vec::new();
    walk(Some(&call.operation.plain), Some(&call.arguments), String::new(), &mut found);
    found
}

/// Whether `call` has ordinary values where `linked` has handles. If it fails alike, it has hit on a stale handle.
pub fn guesses_handles(call: &Call, linked: &Call) -> bool {
    let is_ordinary = |value| matches!(Class::of(value), Class::Positive | Class::Particular);
    let is_guessed =
        |pointer: &str| !call.is_bound(pointer) && call.arguments.pointer(pointer).is_some_and(is_ordinary);
    linked.bindings.iter().any(|binding| is_guessed(&binding.pointer))
}

impl Traits {
    /// The traits of `calls`, of which the last is the one that fails.
    pub fn of(calls: &[Call]) -> Self {
        let mut traits = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let manner = [
                ("before", index + 1 < calls.len() || call.times > 1),
                ("overlapping", call.together || call.cancel),
                ("declined", call.input == Input::Decline),
                (call.mutation.as_ref().map_or("", |mutation| &mutation.what), call.mutation.is_some()),
            ];
            let manner = manner
                .into_iter()
                .filter(|(_, holds)| *holds)
                .map(|(word, _)| Trait::new(call, word, Some(&Value::Null)));
            let differing = differences(call).into_iter().filter(|pointer| !call.is_bound(pointer));
            traits.extend(
                manner.chain(differing.map(|pointer| Trait::new(call, &pointer, call.arguments.pointer(&pointer)))),
            );
        }
        Self(traits)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The failure needs the optional argument at `pointer` to be left out.
    pub fn absence(call: &Call, pointer: &str) -> Self {
        Self(vec![Trait::new(call, pointer, None)])
    }

    /// The failure may come with any change to the argument at `pointer`.
    pub fn any_change(call: &Call, pointer: &str) -> Self {
        Self(vec![Trait { class: Class::Changed, ..Trait::new(call, pointer, None) }])
    }

    /// The pointer and the value, if the only trait is an argument of `call`.
    pub fn lone_argument<'a>(&'a self, call: &'a Call) -> Option<(&'a str, &'a Value)> {
        let [Trait { place, .. }] = self.0.as_slice() else { return None };
        Some((place, call.arguments.pointer(place)?))
    }

    /// Whether `calls`, whose traits are `theirs`, have all of these.
    pub fn occur_in(&self, calls: &[Call], theirs: &Self) -> bool {
        self.0.iter().all(|ours| match ours.class {
            Class::Absent => calls.iter().any(|call| {
                call.operation.index == ours.operation && call.arguments.pointer(&ours.place).is_none_or(Value::is_null)
            }),
            _ => theirs.0.iter().any(|their| ours.covers(their)),
        })
    }

    /// Whether two cut-down cases most likely show one bug: one has all the kinds of trait that the other has.
    pub fn resemble(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.kinds(), other.kinds());
        ours.is_subset(&theirs) || theirs.is_subset(&ours)
    }

    /// Whether both are about the same arguments of the same calls, whatever the values.
    pub fn share_places(&self, other: &Self) -> bool {
        let places = |traits| {
            Self::kinds(traits).into_iter().map(|(operation, place, _)| (operation, place)).collect::<BTreeSet<_>>()
        };
        places(self) == places(other)
    }

    fn kinds(&self) -> BTreeSet<(usize, &str, Class)> {
        self.0.iter().map(|one| (one.operation, one.place.as_str(), one.class)).collect()
    }
}

impl Trait {
    fn new(call: &Call, place: &str, value: Option<&Value>) -> Self {
        let class = match value {
            None => Class::Absent,
            // An optional string that fails with its most ordinary value is taken to fail with any.
            Some(Value::String(_)) if call.operation.full.pointer(place) == value => Class::Changed,
            Some(value) => Class::of(value),
        };
        Self {
            operation: call.operation.index,
            place: place.to_owned(),
            class,
            value: value.cloned().unwrap_or_default(),
        }
    }

    fn covers(&self, other: &Self) -> bool {
        let is_alike = match self.class {
            Class::Positive => other.class == Class::Positive && other.value.as_f64() >= self.value.as_f64(),
            Class::Negative => other.class == Class::Negative && other.value.as_f64() <= self.value.as_f64(),
            Class::Changed => true,
            Class::Particular => other.value == self.value,
            class => other.class == class,
        };
        self.operation == other.operation && self.place == other.place && is_alike
    }
}

impl Class {
    fn of(value: &Value) -> Self {
        match value {
            Value::String(text) if text.trim_matches(' ').is_empty() => Self::Empty,
            Value::String(text) if text.len() > LONG_STRING => Self::Long,
            Value::String(text) if !text.is_ascii() => Self::NotAscii,
            Value::String(text) if text.contains(char::is_control) => Self::Control,
            Value::Array(items) if items.is_empty() => Self::Empty,
            Value::Array(items) if items.len() > LONG_ARRAY => Self::Long,
            Value::Array(items) if items.len() == 1 && items[0].is_string() && Self::of(&items[0]) != Self::Empty => {
                Self::of(&items[0])
            }
            Value::Number(number) => match number.as_f64().unwrap_or_default() {
                0.0 => Self::Empty,
                ..0.0 => Self::Negative,
                number if number.fract() != 0.0 => Self::Fraction,
                _ => Self::Positive,
            },
            _ => Self::Particular,
        }
    }
}
