//! One input for a resolver.

use std::{collections::BTreeSet, iter::successors};

use mcpassay_protocol::generate::shrink;
use serde_json::Value;

use crate::report::words::join;

/// The string that stands for a case's bulk.
pub const BULK: &str = "BULK";
const BULK_AS_JSON: &str = "\"BULK\"";
/// One level of what is both deep and broad, which is slow for a walk that does work for each step of each path.
const BROAD_SCHEMA: &str = r#"{"allOf":[{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},"#;
const BROAD_ARRAY: &str = "[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,";

/// A small schema, and the large or deep part that goes into it. Kept apart, they stay cheap to shrink and short to
/// show, and the bulk can be deeper than a [`Value`] may safely be.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub outline: Value,
    pub bulk: Option<(Bulk, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bulk {
    NestedSchemas,
    NestedProperties,
    NestedArrays,
    NestedObjects,
    ManySchemas,
    ManyArrays,
    BroadNestedSchemas,
    BroadNestedArrays,
    Letters,
    WideCharacters,
}

/// A corner of `$ref` that a case has. Failures whose smallest cases have the same corners have one cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Corner {
    PercentEscape,
    PointerEscape,
    Identifier,
    Anchor,
    DynamicReference,
    Siblings,
    InheritedName,
    LookAlikeData,
    Depth,
    Size,
}

/// The text of a bulk is `start`, `before` many times, `middle`, and `after` as many times.
struct Recipe {
    start: &'static str,
    before: &'static str,
    middle: &'static str,
    after: &'static str,
    unit: &'static str,
}

impl Bulk {
    fn recipe(self) -> Recipe {
        let (start, before, middle, after, unit) = match self {
            Self::NestedSchemas => ("", r#"{"items":"#, "{}", "}", "levels of `items`"),
            Self::NestedProperties => ("", r#"{"properties":{"a":"#, "{}", "}}", "levels of `properties`"),
            Self::NestedArrays => ("", "[", "0", "]", "nested arrays"),
            Self::NestedObjects => ("", r#"{"a":"#, "0", "}", "nested objects"),
            Self::ManySchemas => (r#"{"anyOf":["#, "{},", "{}]}", "", "more empty schemas in one `anyOf`"),
            Self::ManyArrays => ("[", "[],", "[]]", "", "more empty arrays in one array"),
            Self::BroadNestedSchemas => ("", BROAD_SCHEMA, "{}", "]}", "levels of `allOf`, each with 24 empty schemas"),
            Self::BroadNestedArrays => ("", BROAD_ARRAY, "0", "]", "nested arrays, each with 40 numbers"),
            Self::Letters => ("\"", "a", "\"", "", "letters in a string"),
            Self::WideCharacters => ("\"", "😀", "\"", "", "four-byte characters in a string"),
        };
        Recipe { start, before, middle, after, unit }
    }

    fn corners(self) -> &'static [Corner] {
        match self {
            Self::NestedSchemas | Self::NestedProperties | Self::NestedArrays | Self::NestedObjects => &[Corner::Depth],
            Self::ManySchemas | Self::ManyArrays | Self::Letters | Self::WideCharacters => &[Corner::Size],
            Self::BroadNestedSchemas | Self::BroadNestedArrays => &[Corner::Depth, Corner::Size],
        }
    }

    pub fn bytes_each(self) -> usize {
        let Recipe { before, after, .. } = self.recipe();
        before.len() + after.len()
    }

    fn text(self, amount: usize) -> String {
        let Recipe { start, before, middle, after, .. } = self.recipe();
        [start, &before.repeat(amount), middle, &after.repeat(amount)].concat()
    }
}

impl Case {
    pub fn plain(outline: Value) -> Self {
        Self { outline, bulk: None }
    }

    /// The schema as one line of JSON.
    pub fn text(&self) -> String {
        let outline = self.outline.to_string();
        match self.bulk {
            Some((bulk, amount)) => outline.replace(BULK_AS_JSON, &bulk.text(amount)),
            None => outline,
        }
    }

    /// The schema, in short.
    pub fn shown(&self) -> String {
        match self.bulk {
            Some((bulk, amount)) => {
                format!("{}, where {BULK_AS_JSON} is {amount} {}", self.outline, bulk.recipe().unit)
            }
            None => self.outline.to_string(),
        }
    }

    /// A POSIX shell command that prints [`Self::text`].
    pub fn printer(&self) -> String {
        let outline = self.outline.to_string();
        let literal = |text: &str| Some(format!("printf %s {}", shell_words::quote(text)));
        let Some(((bulk, amount), (head, tail))) = self.bulk.zip(outline.split_once(BULK_AS_JSON)) else {
            return format!("printf '%s\\n' {}", shell_words::quote(&outline));
        };
        let Recipe { start, before, middle, after, .. } = bulk.recipe();
        let repeated = |text: &str| {
            (!text.is_empty()).then(|| format!("yes {} | head -n {amount} | tr -d '\\n'", shell_words::quote(text)))
        };
        let parts =
            [literal(&[head, start].concat()), repeated(before), literal(middle), repeated(after), literal(tail)];
        format!("{{ {}; echo; }}", join(parts.into_iter().flatten(), "; "))
    }

    /// Cases with less bulk, the boldest first.
    pub fn lighter(&self) -> impl Iterator<Item = Self> {
        let (bulk, amount) = self.bulk.unwrap_or((Bulk::Letters, 0));
        let cuts = successors(Some(amount), |cut| Some(cut / 2)).take_while(|cut| *cut > 0);
        cuts.map(move |cut| match amount - cut {
            0 => {
                Self::plain(serde_json::from_str(&Self { bulk: Some((bulk, 0)), ..self.clone() }.text()).expect("JSON"))
            }
            less => Self { bulk: Some((bulk, less)), ..self.clone() },
        })
    }

    /// Cases with a simpler outline, the boldest first.
    pub fn simpler(&self) -> impl Iterator<Item = Self> {
        let outlines = shrink(&self.outline).chain(hoisted(&self.outline));
        outlines.filter(Value::is_object).map(|outline| {
            let bulk = self.bulk.filter(|_| outline.to_string().contains(BULK_AS_JSON));
            Self { outline, bulk }
        })
    }

    pub fn references(&self) -> usize {
        members(&self.outline).filter(|(key, _)| *key == "$ref").count()
    }

    pub fn corners(&self) -> BTreeSet<Corner> {
        let mut corners: BTreeSet<_> = self.bulk.iter().flat_map(|(bulk, _)| bulk.corners()).copied().collect();
        for (key, value) in members(&self.outline) {
            let text = value.as_str().unwrap_or_default();
            let has_reference = || members(value).any(|(key, _)| key == "$ref");
            let found = [
                (Corner::PercentEscape, key == "$ref" && text.contains('%')),
                (Corner::PointerEscape, key == "$ref" && text.contains('~')),
                (Corner::Identifier, matches!(key, "$id" | "id")),
                (Corner::Anchor, key == "$anchor"),
                (Corner::DynamicReference, matches!(key, "$dynamicRef" | "$recursiveRef")),
                (Corner::Siblings, value.get("$ref").is_some() && value.as_object().is_some_and(|all| all.len() > 1)),
                (Corner::InheritedName, matches!(key, "__proto__" | "constructor")),
                (Corner::LookAlikeData, matches!(key, "const" | "enum" | "default") && has_reference()),
            ];
            corners.extend(found.into_iter().filter_map(|(corner, is_here)| is_here.then_some(corner)));
        }
        corners
    }
}

impl Corner {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::PercentEscape => "a percent-encoded reference",
            Self::PointerEscape => "`~` in a reference",
            Self::Identifier => "an `$id`",
            Self::Anchor => "an anchor",
            Self::DynamicReference => "a dynamic reference",
            Self::Siblings => "keywords beside `$ref`",
            Self::InheritedName => "a name that JavaScript objects inherit",
            Self::LookAlikeData => "data that looks like a reference",
            Self::Depth => "deep nesting",
            Self::Size => "a large value",
        }
    }
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|members| members.values()))
}

/// Every member of every object in a value.
pub(super) fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let mut pending = vec![value];
    let values = std::iter::from_fn(move || pending.pop().inspect(|value| pending.extend(children(value))));
    values.filter_map(Value::as_object).flatten().map(|(key, member)| (key.as_str(), member))
}

/// The value with one object in it replaced by an object one or two levels further in, which unwraps a subschema.
/// Its definitions stay, unless one of them takes its place.
fn hoisted(value: &Value) -> Box<dyn Iterator<Item = Value> + Send + '_> {
    let definitions = value.get("$defs");
    let here = children(value).filter(|_| value.is_object()).flat_map(move |child| {
        let kept = definitions.filter(|all| !std::ptr::eq(*all, child));
        children(child).chain([child]).filter_map(Value::as_object).map(move |inner| {
            inner.clone().into_iter().chain(kept.map(|all| ("$defs".to_owned(), all.clone()))).collect()
        })
    });
    let below = children(value).enumerate().flat_map(move |(position, child)| {
        hoisted(child).map(move |simpler| {
            let mut copy = value.clone();
            match &mut copy {
                Value::Array(items) => items[position] = simpler,
                Value::Object(members) => *members.values_mut().nth(position).expect("a member") = simpler,
                _ => {}
            }
            copy
        })
    });
    Box::new(here.chain(below))
}
