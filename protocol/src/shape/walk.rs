//! Holds a value against a shape. No shape is recursive, so the definitions bound the depth, whatever a peer sends.

use std::fmt::Display;

use serde_json::{Map, Value};

use super::{
    Found, Inspection, MAX_VIOLATIONS, Violation, Within,
    grammar::{Field, Place, Shape, Variant},
};
use crate::{Revision, json};

/// A peer's string is cut to this many characters when a message quotes it.
const MAX_QUOTED: usize = 60;
const USUAL_POINTER_BYTES: usize = 64;

/// Inspects the object at `pointer`, which must have all of `shapes`.
pub fn value<'a>(revision: Revision, pointer: &str, value: &'a Value, shapes: &[Shape]) -> Inspection<'a> {
    let mut walk = Walk::new(revision);
    let at = At { path: Path::Root(pointer), within: Within::Other };
    shapes.iter().for_each(|shape| walk.visit(shape, value, at));
    walk.inspection
}

/// Inspects an object-valued member of `parent`. It may be left out if nothing inside it is required.
pub fn member<'a>(revision: Revision, pointer: &str, key: &str, parent: &'a Value, shapes: &[Shape]) -> Inspection<'a> {
    let pointer = format!("{pointer}/{key}");
    if let Some(member) = parent.get(key) {
        return value(revision, &pointer, member, shapes);
    }
    let first = value(revision, &pointer, &Value::Object(Map::new()), shapes).violations.into_iter().next();
    Inspection { violations: Vec::from_iter(first.map(|inner| Violation { pointer, ..inner })), found: Vec::new() }
}

/// A JSON pointer as a list on the stack, spelled out only when something is reported.
#[derive(Clone, Copy)]
enum Path<'p> {
    Root(&'p str),
    Key(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl Path<'_> {
    fn pointer(&self) -> String {
        match self {
            Self::Root(pointer) => String::with_capacity(USUAL_POINTER_BYTES) + pointer,
            Self::Key(parent, key) => parent.pointer() + "/" + &json::pointer_step(key),
            Self::Index(parent, index) => parent.pointer() + "/" + &index.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
struct At<'p> {
    path: Path<'p>,
    within: Within,
}

impl At<'_> {
    fn key<'p>(&'p self, key: &'p str) -> At<'p> {
        At { path: Path::Key(&self.path, key), within: self.within }
    }

    fn index(&self, index: usize) -> At<'_> {
        At { path: Path::Index(&self.path, index), within: self.within }
    }

    /// The same place, attributed as `shape` asks.
    fn entering(self, shape: &Shape) -> Self {
        match shape {
            Shape::Part(within, _) => Self { within: *within, ..self },
            _ => self,
        }
    }
}

struct Walk<'a> {
    revision: Revision,
    inspection: Inspection<'a>,
    /// How many known fields were met, which tells which branch of a union the sender meant.
    known_fields: usize,
}

impl<'a> Walk<'a> {
    fn new(revision: Revision) -> Self {
        Self { revision, inspection: Inspection::default(), known_fields: 0 }
    }

    fn visit(&mut self, shape: &Shape, value: &'a Value, at: At) {
        if self.has_type(shape, value) {
            self.descend(shape, value, at);
        } else {
            let (found, expected) = (json::type_phrase(value), self.expected(shape));
            self.report(at.entering(shape), format_args!("is {found}, not {expected}"));
        }
    }

    /// Looks inside a value that has the right JSON type.
    fn descend(&mut self, shape: &Shape, value: &'a Value, at: At) {
        match (*shape, value) {
            (Shape::Integer, _) if json::as_integer(value).is_none() => {
                self.report(at, format_args!("is {value}, not an integer"));
            }
            (Shape::Word(words), Value::String(text)) if !words.contains(&text.as_str()) => {
                self.report_word(at, value, words.iter().copied());
            }
            (Shape::Bounded(least, most, inner), _) => {
                self.bounds(least, most, value, at);
                self.descend(inner, value, at);
            }
            (Shape::Array(item), Value::Array(items)) => {
                items.iter().enumerate().for_each(|(index, value)| self.visit(item, value, at.index(index)));
            }
            (Shape::Map(entry), Value::Object(entries)) => {
                entries.iter().for_each(|(key, value)| self.visit(entry, value, at.key(key)));
            }
            (Shape::Object(fields), _) => fields.iter().for_each(|field| self.field(field, value, at)),
            (Shape::Tagged(key, variants), _) => self.tagged(key, variants, value, at),
            (Shape::Either(branches), _) => self.either(branches, value, at),
            (Shape::ChangedIn(first, old, new), _) => self.descend(self.current(first, old, new), value, at),
            (Shape::Listed(kind, inner), _) => {
                self.inspection.found.push(Found { kind, pointer: at.path.pointer(), value });
                self.descend(inner, value, at);
            }
            (Shape::Part(_, inner), _) => self.descend(inner, value, at.entering(shape)),
            _ => {}
        }
    }

    fn field(&mut self, field: &Field, object: &'a Value, at: At) {
        if !field.revisions.contains(self.revision) {
            return;
        }
        let (Place::Required(name) | Place::Optional(name)) = field.place else {
            return self.descend(&field.shape, object, at);
        };
        if let Some(value) = json::member(object, name) {
            self.known_fields += 1;
            self.visit(&field.shape, value, at.key(name));
        } else if let Place::Required(_) = field.place {
            self.report(at.key(name).entering(&field.shape), "is missing");
        }
    }

    fn tagged(&mut self, key: &str, variants: &[Variant], object: &'a Value, at: At) {
        let revision = self.revision;
        let variants = variants.iter().filter(|variant| variant.revisions.contains(revision));
        let tag = json::member(object, key);
        match (variants.clone().find(|variant| tag.map_or(variant.is_default, |tag| tag == variant.tag)), tag) {
            (Some(variant), _) => self.descend(&variant.shape, object, at),
            (None, Some(tag)) => self.report_word(at.key(key), tag, variants.map(|variant| variant.tag)),
            (None, None) => self.report(at.key(key), "is missing"),
        }
    }

    /// Takes the first branch that fits or, if none does, the one that knows the most of the value's fields.
    fn either(&mut self, branches: &[Shape], value: &'a Value, at: At) {
        let mut closest: Option<Self> = None;
        for branch in branches.iter().filter(|branch| self.has_type(branch, value)) {
            let mut trial = Self::new(self.revision);
            trial.descend(branch, value, at);
            if trial.inspection.violations.is_empty() {
                closest = Some(trial);
                break;
            }
            if closest.as_ref().is_none_or(|closest| trial.known_fields > closest.known_fields) {
                closest = Some(trial);
            }
        }
        if let Some(Self { inspection, known_fields, .. }) = closest {
            self.known_fields += known_fields;
            self.inspection.found.extend(inspection.found);
            self.inspection.violations.extend(inspection.violations);
            self.inspection.violations.truncate(MAX_VIOLATIONS);
        }
    }

    fn bounds(&mut self, least: f64, most: f64, value: &Value, at: At) {
        match (value.as_array().map(Vec::len), value.as_f64()) {
            (Some(items), _) if items as f64 > most => {
                self.report(at, format_args!("has {items} items, more than {most}"));
            }
            (_, Some(number)) if number < least => self.report(at, format_args!("is {value}, less than {least}")),
            (_, Some(number)) if number > most => self.report(at, format_args!("is {value}, more than {most}")),
            _ => {}
        }
    }

    fn current<'s>(&self, first: Revision, old: &'s Shape, new: &'s Shape) -> &'s Shape {
        if self.revision < first { old } else { new }
    }

    fn has_type(&self, shape: &Shape, value: &Value) -> bool {
        match *shape {
            Shape::Any => true,
            Shape::Null => value.is_null(),
            Shape::Boolean => value.is_boolean(),
            Shape::Text | Shape::Word(_) => value.is_string(),
            Shape::Number | Shape::Integer => value.is_number(),
            Shape::Array(_) => value.is_array(),
            Shape::Map(_) | Shape::Object(_) | Shape::Tagged(..) => value.is_object(),
            Shape::Either(branches) => branches.iter().any(|branch| self.has_type(branch, value)),
            Shape::ChangedIn(first, old, new) => self.has_type(self.current(first, old, new), value),
            Shape::Bounded(.., inner) | Shape::Listed(_, inner) | Shape::Part(_, inner) => self.has_type(inner, value),
        }
    }

    /// The JSON types that `has_type` accepts, in words.
    fn expected(&self, shape: &Shape) -> String {
        match *shape {
            Shape::Any => "any value".into(),
            Shape::Null => "null".into(),
            Shape::Boolean => "a boolean".into(),
            Shape::Text | Shape::Word(_) => "a string".into(),
            Shape::Number => "a number".into(),
            Shape::Integer => "an integer".into(),
            Shape::Array(_) => "an array".into(),
            Shape::Map(_) | Shape::Object(_) | Shape::Tagged(..) => "an object".into(),
            Shape::Either(branches) => alternatives(branches.iter().map(|branch| self.expected(branch)).collect()),
            Shape::ChangedIn(first, old, new) => self.expected(self.current(first, old, new)),
            Shape::Bounded(.., inner) | Shape::Listed(_, inner) | Shape::Part(_, inner) => self.expected(inner),
        }
    }

    fn report_word<'w>(&mut self, at: At, value: &Value, words: impl Iterator<Item = &'w str>) {
        let found = value.as_str().map_or_else(|| json::type_phrase(value).to_owned(), quoted);
        self.report(at, format_args!("is {found}, not {}", alternatives(words.map(quoted).collect())));
    }

    fn report(&mut self, at: At, message: impl Display) {
        let violations = &mut self.inspection.violations;
        if violations.len() == MAX_VIOLATIONS {
            return;
        }
        // Shapes may overlap, and one complaint about a value is enough.
        let pointer = at.path.pointer();
        if violations.iter().all(|earlier| earlier.pointer != pointer) {
            violations.push(Violation { pointer, message: message.to_string(), within: at.within });
        }
    }
}

/// "a", "a or b", "a, b or c".
fn alternatives(mut choices: Vec<String>) -> String {
    choices.dedup();
    let last = choices.pop().unwrap_or_default();
    if choices.is_empty() { last } else { format!("{} or {last}", choices.join(", ")) }
}

/// A peer's string in quotes, escaped and cut short.
pub fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(MAX_QUOTED).map_or(text.len(), |(end, _)| end);
    format!("{:?}{}", &text[..end], if end < text.len() { "…" } else { "" })
}
