//! Values that break one constraint of one place.

use serde_json::{Value, json};

use super::Constraint;
use super::boundaries::{MAX_ITEMS, MAX_MEMBERS};
use super::build::{Builder, Style};
use super::graph::{elements, members};
use super::node::{Span, Types};
use super::number;
use super::places::{Change, Place};
use super::role::Role;
use super::shape::Shape;

const UNEXPECTED: &str = "mcpassayUnexpected";

impl Change {
    fn breaking(constraint: Constraint, what: impl Into<String>, value: impl Into<Value>) -> Self {
        Self { broken: Some(constraint), ..Self::new(what, value) }
    }

    fn coercible_if(self, coercible: bool) -> Self {
        Self { coercible: self.coercible || coercible, ..self }
    }
}

impl Builder<'_> {
    /// Breaks for every branch that the place has.
    pub fn all_breaks(&mut self, place: &Place) -> Vec<Change> {
        let mut changes = Vec::new();
        for shape in Shape::alternatives(self.graph, &place.ids, self.fuel) {
            let valid = self.fill(&shape, &place.name);
            changes.extend(valid.into_iter().flat_map(|valid| self.breaks(place, &shape, &valid)));
        }
        changes
    }

    /// Ways to spoil `valid`, a value of this shape.
    pub fn breaks(&mut self, place: &Place, shape: &Shape, valid: &Value) -> Vec<Change> {
        let role = shape.role(&place.name);
        let mut changes = match (shape.listed(), valid) {
            (Some(listed), _) => Vec::from_iter(unlisted(listed, valid, role)),
            (_, Value::String(_)) => self.string_breaks(shape, role),
            (_, Value::Number(_)) => number_breaks(shape, valid),
            (_, Value::Array(_)) => self.array_breaks(shape, &place.name, valid),
            (_, Value::Object(_)) => self.object_breaks(shape, valid),
            _ => Vec::new(),
        };
        changes.extend(self.wrong_types(place, shape, valid, role));
        changes.retain(|change| number::tolerated(role, &change.value));
        changes
    }

    fn wrong_types(&self, place: &Place, shape: &Shape, valid: &Value, role: Role) -> Vec<Change> {
        let mut wrong = vec![
            ("an object", json!({UNEXPECTED: 1})),
            ("a string", role.wrap("example").unwrap_or_else(|| "example.invalid".to_owned()).into()),
            ("an array", json!([[], []])),
            ("a number", json!(1)),
            ("a boolean", json!(true)),
            ("null", Value::Null),
        ];
        if valid.is_number() || valid.is_boolean() {
            wrong.push(("the value as a string", valid.to_string().into()));
        }
        if let Some(whole) = valid.as_f64().filter(|_| Types::of(valid) == Types::INTEGER) {
            wrong.push(("a fraction", json!(whole + 0.5)));
        }
        let takes = |coerced: &Value| self.graph.admits(&place.ids, coerced, self.fuel);
        wrong
            .into_iter()
            .filter(|(_, value)| !shape.types().meets(Types::of(value)))
            .map(|(what, value)| {
                let coercible = value.is_null() || coercions(&value).iter().any(takes);
                Change::breaking(Constraint::Type, format!("wrong type: {what}"), value).coercible_if(coercible)
            })
            .collect()
    }

    fn string_breaks(&mut self, shape: &Shape, role: Role) -> Vec<Change> {
        let length = shape.span(|part| part.length);
        let mut changes = Vec::new();
        for (what, size) in outside(length, "too short", "too long") {
            changes.extend(
                self.string_of_length(shape, role, size).map(|text| Change::breaking(Constraint::Length, what, text)),
            );
        }
        let size = length.nearest(3).min(MAX_ITEMS);
        let odd = ["^", "x", "0", " "].into_iter().filter_map(|c| role.wrap(&c.repeat(size)));
        let mismatch = odd.chain(["^".repeat(size)]).find(|text| !shape.matches(text));
        changes.extend(mismatch.map(|text| Change::breaking(Constraint::Pattern, "does not match the pattern", text)));
        changes
    }

    fn array_breaks(&mut self, shape: &Shape, name: &str, valid: &Value) -> Vec<Change> {
        let count = shape.span(|part| part.item_count);
        let mut changes = Vec::new();
        for (what, length) in
            outside(count, "too few items", "too many items").filter(|&(_, length)| length <= MAX_ITEMS + 1)
        {
            let items = self.styled(Style::Minimal, |builder| builder.array(shape, name, Some(length)));
            changes.extend(items.map(|items| Change::breaking(Constraint::ItemCount, what, items)));
        }
        let items = elements(valid);
        if let Some(first) = items.first().filter(|_| shape.parts().any(|part| part.unique)) {
            let kept = &items[..items.len().min(count.max.saturating_sub(1))];
            // A validator that reads the array into a set drops the duplicate.
            let repeated = [kept, std::slice::from_ref(first)].concat();
            changes.push(Change::breaking(Constraint::UniqueItems, "repeated item", repeated).coercible_if(true));
        }
        let closed = shape.item(items.len()).iter().any(|&id| self.graph[id].types == Types::NONE);
        if closed && items.len() < count.max {
            changes.push(Change::breaking(
                Constraint::ItemCount,
                "item past the tuple",
                [items, &[Value::Null]].concat(),
            ));
        }
        for (id, _) in shape.parts().filter_map(|part| part.contains) {
            let others: Vec<Value> =
                items.iter().filter(|item| !self.graph.admits(&[id], item, self.fuel)).cloned().collect();
            if count.holds(others.len()) {
                changes.push(Change::breaking(Constraint::Contains, "no matching item", others));
            }
        }
        changes
    }

    fn object_breaks(&mut self, shape: &Shape, valid: &Value) -> Vec<Change> {
        let mut changes = Vec::new();
        for name in shape.required().take(MAX_MEMBERS) {
            changes.extend(self.missing(shape, valid, name, Constraint::Required, "required property missing"));
        }
        for trigger in shape.declared().take(MAX_MEMBERS) {
            let needed = shape.parts().find_map(|part| part.dependent_required.get(trigger)?.first());
            if let Some((name, object)) = needed.and_then(|name| Some((name, self.object(shape, Some(trigger))?))) {
                changes.extend(self.missing(
                    shape,
                    &object.into(),
                    name,
                    Constraint::Dependency,
                    "dependent property missing",
                ));
            }
        }
        let count = shape.span(|part| part.property_count);
        let size = members(valid).count();
        if size == count.min && size > 0 {
            let optional =
                members(valid).map(|(name, _)| name).find(|&name| shape.required().all(|other| other != name));
            changes
                .extend(optional.and_then(|name| {
                    self.missing(shape, valid, name, Constraint::PropertyCount, "too few properties")
                }));
        }
        changes.extend(self.too_many_properties(shape, valid, count));
        changes.extend(self.unexpected_property(shape, valid));
        changes
    }

    /// Validators fill in a property that has a default, even a required one.
    fn missing(&self, shape: &Shape, object: &Value, name: &str, constraint: Constraint, what: &str) -> Option<Change> {
        let defaulted = shape.property(name).iter().any(|&id| self.graph[id].has_default);
        Some(Change::breaking(constraint, what, self.without(object, name)?).at(name).coercible_if(defaulted))
    }

    fn too_many_properties(&mut self, shape: &Shape, valid: &Value, count: Span) -> Option<Change> {
        let mut object = valid.as_object().filter(|_| count.max < MAX_MEMBERS)?.clone();
        let mut declared = shape.declared();
        for _ in 0..2 * MAX_MEMBERS {
            if object.len() > count.max {
                return Some(Change::breaking(Constraint::PropertyCount, "too many properties", object));
            }
            let name = declared.next().cloned().or_else(|| self.styled(Style::Varied, |builder| builder.key(shape)))?;
            let member = self.value(&shape.property(&name), &name)?;
            object.entry(name).or_insert(member);
        }
        None
    }

    /// Many validators drop an unknown property instead of refusing it.
    fn unexpected_property(&mut self, shape: &Shape, valid: &Value) -> Option<Change> {
        let rules: Vec<_> = shape.parts().filter_map(|part| part.property_names).collect();
        let misnamed = [UNEXPECTED, "^"].into_iter().find(|&name| !self.graph.admits(&rules, &name.into(), self.fuel));
        let name = misnamed.unwrap_or(UNEXPECTED);
        let (constraint, what, member) = match (self.value(&shape.property(name), name), misnamed) {
            (None, _) => (Constraint::AdditionalProperty, "property that is not allowed", json!(1)),
            (Some(member), Some(_)) => (Constraint::PropertyName, "property name that is not allowed", member),
            (Some(_), None) => return None,
        };
        let mut object = self.fuel.copy(valid)?;
        object.as_object_mut()?.insert(name.to_owned(), member);
        Some(Change::breaking(constraint, what, object).at(name).coercible_if(misnamed.is_none()))
    }
}

/// The sizes just outside a span.
fn outside(span: Span, below: &'static str, above: &'static str) -> impl Iterator<Item = (&'static str, usize)> {
    [(below, span.min.checked_sub(1)), (above, span.max.checked_add(1))]
        .into_iter()
        .filter_map(|(what, size)| Some((what, size?)))
}

fn unlisted(listed: &[Value], valid: &Value, role: Role) -> Option<Change> {
    let value = match valid {
        Value::String(_) => role.wrap(UNEXPECTED).unwrap_or_else(|| "example.invalid".to_owned()).into(),
        Value::Number(_) => number::to_json(listed.iter().filter_map(Value::as_f64).fold(0.0, f64::max) + 1.0)?,
        Value::Bool(flag) => Value::Bool(!flag),
        Value::Array(_) => json!([UNEXPECTED]),
        Value::Object(_) => json!({UNEXPECTED: 1}),
        Value::Null => return None,
    };
    Some(Change::breaking(Constraint::Enum, "not among the listed values", value))
}

fn number_breaks(shape: &Shape, valid: &Value) -> Vec<Change> {
    let bounds = [(Constraint::Minimum, "below the minimum", false), (Constraint::Maximum, "above the maximum", true)];
    let mut changes: Vec<Change> = bounds
        .into_iter()
        .filter_map(|(constraint, what, upper)| {
            Some(Change::breaking(constraint, what, number::bound(shape, upper)?.outside(shape)?))
        })
        .collect();
    if let Some((step, valid)) = shape.parts().find_map(|part| part.multiple_of).zip(valid.as_f64()) {
        let nudge = if step > 1.0 || !shape.types().meets(Types::FRACTION) { 1.0 } else { step / 2.0 };
        let within = |&number: &f64| shape.parts().flat_map(|part| &part.bounds).all(|bound| bound.holds(number));
        let between = [valid + nudge, valid - nudge].into_iter().find(within).and_then(number::to_json);
        changes.extend(between.map(|number| Change::breaking(Constraint::MultipleOf, "not a multiple", number)));
    }
    changes
}

/// What a lenient validator might read `value` as.
fn coercions(value: &Value) -> Vec<Value> {
    let mut readings = match value {
        Value::String(text) => Vec::from_iter(serde_json::from_str(text).ok()),
        Value::Bool(flag) => vec![u8::from(*flag).into(), flag.to_string().into()],
        Value::Number(number) => {
            let whole = number.as_f64().and_then(|number| number::to_json(number.trunc()));
            [number.to_string().into(), true.into()].into_iter().chain(whole).collect()
        }
        _ => return Vec::new(),
    };
    readings.push(json!([value]));
    readings
}
