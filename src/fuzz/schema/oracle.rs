//! What must hold of a resolver's answer.

use std::collections::HashSet;

use mcpassay_protocol::{
    generate::Generator,
    schema::{Budget, Kind, Validity, check},
};
use rand::{SeedableRng, rngs::SmallRng};
use serde_json::{Value, json};

use super::case::members;
use crate::{report::words::clip, results::Level};

/// Valid values, and invalid ones, that are drawn from each of the two schemas.
const DRAWS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oracle {
    Survives,
    Ends,
    Answers,
    WithinBudget,
    Usable,
    SameVerdicts,
    UniqueNames,
}

/// An oracle that does not hold, and what was seen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub oracle: Oracle,
    pub detail: String,
}

impl Oracle {
    pub const ALL: [Self; 7] = [
        Self::Survives,
        Self::Ends,
        Self::Answers,
        Self::WithinBudget,
        Self::Usable,
        Self::SameVerdicts,
        Self::UniqueNames,
    ];

    /// Its permanent id, what it expects, and how to mend a breach.
    pub fn entry(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Survives => (
                "resolver/crash",
                "The resolver survives every schema",
                "Bound the depth of every recursive walk, over data as well as over subschemas.",
            ),
            Self::Ends => (
                "resolver/hang",
                "The resolver answers in time",
                "Charge the budgets as the work is done, and flush standard output after each answer.",
            ),
            Self::Answers => (
                "resolver/answer",
                "Each answer is one line of JSON with either `resolved` or `problem`",
                "Write nothing else to standard output.",
            ),
            Self::WithinBudget => (
                "resolver/budget",
                "A resolved schema is at most 64 levels deep and 65,536 bytes long",
                "Apply the budgets to every schema, with or without references, and count UTF-8 bytes.",
            ),
            Self::Usable => (
                "resolver/broken-output",
                "A usable schema is still usable once resolved",
                "Refuse a schema in which a reference would outlive the definitions that it needs.",
            ),
            Self::SameVerdicts => (
                "resolver/wrong-inlining",
                "A resolved schema accepts the same values as the original",
                "Resolve a reference against the nearest `$id`, decode `%` and then `~`, and leave data alone.",
            ),
            Self::UniqueNames => (
                "resolver/duplicate-name",
                "No `$id` or `$anchor` is defined twice in a resolved schema",
                "Keep the name on one copy of a definition only.",
            ),
        }
    }

    /// JSON Schema leaves a name that is defined twice undefined, rather than forbidding it.
    pub fn level(self) -> Level {
        if self == Self::UniqueNames { Level::Should } else { Level::Must }
    }

    pub fn breach(self, detail: impl Into<String>) -> Breach {
        Breach { oracle: self, detail: detail.into() }
    }
}

/// Judges what a resolver made of a schema. The same two schemas always get the same judgement.
pub fn judge(original: Option<&Value>, resolved: &Value) -> Result<(), Breach> {
    let size = resolved.to_string().len();
    if size > Budget::Size.limit() {
        return Err(Oracle::WithinBudget.breach(format!("the result has {size} bytes")));
    }
    if check(resolved).iter().any(|problem| problem.kind == Kind::OverBudget(Budget::Depth)) {
        return Err(Oracle::WithinBudget.breach("the result is more than 64 levels deep"));
    }
    let Some(original) = original.filter(|original| *original != resolved) else { return Ok(()) };
    // A schema that is illegal, or that gives one name to two schemas, has no meaning to keep.
    let (Ok(before), None) = (Generator::new(original), repeated_name(original)) else { return Ok(()) };
    let after = Generator::new(resolved)
        .map_err(|problem| Oracle::Usable.breach(format!("the result has a problem: {problem}")))?;
    same_verdicts(&before, &after)?;
    repeated_name(resolved).map_or(Ok(()), |name| Err(Oracle::UniqueNames.breach(format!("{name} is defined twice"))))
}

fn same_verdicts(before: &Generator, after: &Generator) -> Result<(), Breach> {
    for value in instances(before).into_iter().chain(instances(after)) {
        let change = match (before.validator().validate(&value), after.validator().validate(&value)) {
            (Validity::Valid, Validity::Invalid(_)) => "valid before inlining and invalid after",
            (Validity::Invalid(_), Validity::Valid) => "invalid before inlining and valid after",
            _ => continue,
        };
        return Err(Oracle::SameVerdicts.breach(format!("the value {} is {change}", clip(&value.to_string(), 200))));
    }
    Ok(())
}

/// Values on both sides of a schema's edge, the plainest first.
pub fn instances(generator: &Generator) -> Vec<Value> {
    let mut rng = SmallRng::seed_from_u64(0);
    let mut values = Vec::from_iter(generator.minimal().into_iter().chain(generator.full()));
    values.extend([json!(null), json!(0), json!(""), json!([]), json!({})]);
    for _ in 0..DRAWS {
        values.extend(generator.random(&mut rng));
        values.extend(generator.almost_valid(&mut rng).map(|sample| sample.value));
    }
    values
}

fn repeated_name(schema: &Value) -> Option<&Value> {
    let mut seen = HashSet::new();
    let names = members(schema).filter(|(key, value)| matches!(*key, "$id" | "$anchor") && value.is_string());
    names.map(|(_, name)| name).find(|name| !seen.insert(*name))
}
