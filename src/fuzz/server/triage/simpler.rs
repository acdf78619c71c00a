//! Simpler versions of a case, the boldest first. Arguments go back to the plain ones wherever they can, so that
//! what is left is the cause, and one bug does not slip into another.

use std::iter::successors;

use mcpassay_protocol::{generate, json::pointer_step};
use serde_json::{Value, json};

use super::traits::differences;
use crate::{
    catalogue::{capture::Conversion, steps::Input},
    fuzz::server::case::{Call, Case, Claim},
    probe::{remove_at, set_at},
};

/// The cuts of a long value are many, and the later ones all alike.
const CUTS_PER_VALUE: usize = 48;
/// A longer array is shortened before its items are looked into.
const SHORT_ARRAY: usize = 4;

pub fn simpler(case: &Case) -> impl Iterator<Item = Case> {
    let changed = case.calls.iter().enumerate().rev().flat_map(move |(index, call)| {
        let calls = plainer(call, index + 1 == case.calls.len())
            .chain(arguments(call).filter_map(|arguments| with_arguments(call, arguments)));
        calls.map(move |simpler| case.with(index, |call| *call = simpler))
    });
    shorter(case).chain(as_repetitions(case)).chain(changed)
}

/// With the earlier calls of the last call's operation turned into repetitions of it.
fn as_repetitions(case: &Case) -> Option<Case> {
    let is_same = |call: &Call| call.operation.index == case.last().operation.index;
    let (same, mut calls): (Vec<_>, Vec<_>) = case.calls.iter().cloned().partition(is_same);
    calls.push(Call { times: same.iter().map(|call| call.times).sum(), ..case.last().clone() });
    let is_in_turn = case.calls.iter().all(|call| !call.together);
    Some(Case { calls }).filter(|merged| same.len() > 1 && is_in_turn && merged.is_closed())
}

/// Without all of the earlier calls, without each half of them, and so on down to each one.
fn shorter(case: &Case) -> impl Iterator<Item = Case> {
    let earlier = case.calls.len() - 1;
    let sizes = successors(Some(earlier).filter(|size| *size > 0), |size| (*size > 1).then(|| size.div_ceil(2)));
    let gaps =
        sizes.flat_map(move |size| (0..earlier).step_by(size).map(move |start| start..earlier.min(start + size)));
    let cut = gaps.map(|gap| {
        let mut calls = case.calls.clone();
        calls[gap.end].together &= calls[gap.clone()].iter().all(|gone| gone.together);
        calls.drain(gap);
        Case { calls }
    });
    cut.filter(Case::is_closed)
}

/// The same arguments, sent in a plainer way. The last call's count is exact, since a run stops at the failure.
fn plainer(call: &Call, is_last: bool) -> impl Iterator<Item = Call> {
    let fewer = [1, call.times / 2, call.times - call.times / 4, call.times - 1]
        .into_iter()
        .filter(move |times| !is_last && (1..call.times).contains(times));
    let changes = [
        call.mutation.is_some().then(|| Call { mutation: None, ..call.clone() }),
        call.together.then(|| Call { together: false, ..call.clone() }),
        call.cancel.then(|| Call { cancel: false, ..call.clone() }),
        (call.input != Input::Accept).then(|| Call { input: Input::Accept, ..call.clone() }),
    ];
    changes.into_iter().flatten().chain(fewer.map(|times| Call { times, ..call.clone() }))
}

fn arguments(call: &Call) -> impl Iterator<Item = Value> {
    let (plain, full) = (&call.operation.plain, &call.operation.full);
    let is_free = |pointer: &String| !call.bindings.iter().any(|binding| binding.pointer.starts_with(pointer));
    let places: Vec<_> = differences(call).into_iter().filter(is_free).filter(|_| call.mutation.is_none()).collect();
    let put = |mut arguments: Value, pointer: &str, value: Option<&Value>| {
        match value {
            Some(value) => set_at(&mut arguments, pointer, value.clone()),
            None => drop(remove_at(&mut arguments, pointer)),
        }
        arguments
    };
    let all =
        places.iter().fold(call.arguments.clone(), |arguments, place| put(arguments, place, plain.pointer(place)));
    let each = |base: &Value| {
        // What a valid call lacks belongs to another branch of a union, or is optional.
        let present =
            places.iter().filter(|place| call.claim != Claim::Valid || call.arguments.pointer(place).is_some());
        present.map(|place| put(call.arguments.clone(), place, base.pointer(place))).collect::<Vec<_>>()
    };
    let reverted = [all].into_iter().chain(each(plain)).chain(each(full));
    let cut = places.into_iter().flat_map(move |place| {
        let value = call.arguments.pointer(&place).filter(|value| Some(*value) != full.pointer(&place));
        // Under its name, so that a host or a path is known for what it is.
        let name = place.rsplit('/').next().unwrap_or_default();
        let named = value.map(|value| json!({name: value})).unwrap_or_default();
        let cuts = generate::shrink(&named).filter_map(|mut named| Some(named.get_mut(name)?.take()));
        let leaps = value.filter(|_| !generate::is_guarded(name)).map(leaps).unwrap_or_default();
        let usual = value.zip(full.pointer(&place)).map(|(value, usual)| nearer(value, usual)).unwrap_or_default();
        let smaller: Vec<_> = leaps.into_iter().chain(usual).chain(cuts).take(CUTS_PER_VALUE).collect();
        smaller.into_iter().map(move |value| put(call.arguments.clone(), &place, Some(&value)))
    });
    reverted.chain(cut).filter(|arguments| *arguments != call.arguments)
}

/// A value that is more like the `usual` one: of its type, as a lenient validator would make it, or with one part of
/// it, at any depth, the same.
fn nearer(value: &Value, usual: &Value) -> Vec<Value> {
    let parts: Vec<_> = match value {
        _ if usual.is_boolean() && !value.is_boolean() => return vec![true.into(), false.into()],
        Value::String(_) if usual.is_number() => return Vec::from_iter(Conversion::Number.apply(value)),
        Value::Array(items) if items.len() <= SHORT_ARRAY => {
            items.iter().enumerate().map(|(index, item)| (format!("/{index}"), item, usual.get(0))).collect()
        }
        Value::Object(members) => {
            members.iter().map(|(name, member)| (format!("/{}", pointer_step(name)), member, usual.get(name))).collect()
        }
        _ => Vec::new(),
    };
    let mut all = Vec::new();
    for (pointer, part, usual) in parts {
        let Some(usual) = usual.filter(|usual| *usual != part) else { continue };
        for part in [usual.clone()].into_iter().chain(nearer(part, usual)) {
            let mut whole = value.clone();
            set_at(&mut whole, &pointer, part);
            all.push(whole);
        }
    }
    all
}

/// Short cuts to the smallest value of the same kind. The general cuts get there too, but in many more trials.
fn leaps(value: &Value) -> Vec<Value> {
    match value {
        Value::Number(number) => {
            let number = number.as_f64().unwrap_or_default();
            let smaller =
                [-1, 256, 65_536, 1_i64 << 31].into_iter().filter(|leap| (0.0..1.0).contains(&(*leap as f64 / number)));
            smaller.map(Value::from).collect()
        }
        Value::String(text) if text.chars().count() > 1 && !text.contains(['.', '/']) => {
            let unusual = text.chars().filter(|c| !c.is_ascii_graphic()).take(2);
            let odd = unusual.chain(text.chars().filter(char::is_ascii_punctuation).take(4)).map(String::from);
            let prefixes = lengths(text.chars().count()).map(|length| text.chars().take(length).collect());
            odd.chain(prefixes).map(Value::String).collect()
        }
        Value::Array(items) => lengths(items.len()).map(|length| items[..length].into()).collect(),
        _ => Vec::new(),
    }
}

/// One, and then ever closer to `length`, which finds a threshold by bisection.
fn lengths(length: usize) -> impl Iterator<Item = usize> {
    let gaps = successors(Some(length / 2), |gap| Some(gap / 2)).take_while(|gap| *gap > 0);
    (length > 1).then_some(1).into_iter().chain(gaps.map(move |gap| length - gap))
}

/// Valid arguments stay valid, and invalid ones become valid or stay invalid in the same way.
fn with_arguments(call: &Call, arguments: Value) -> Option<Call> {
    if call.operation.accepts(&arguments) {
        return Some(Call { arguments, claim: Claim::Valid, ..call.clone() });
    }
    let validator = call.operation.generator.validator();
    let is_same_break = match &call.claim {
        Claim::Valid => false,
        Claim::Repairable => true,
        Claim::Invalid(pointer) => arguments.pointer(pointer) == call.arguments.pointer(pointer),
    };
    (is_same_break && validator.validate(&arguments) == validator.validate(&call.arguments))
        .then(|| Call { arguments, ..call.clone() })
}
