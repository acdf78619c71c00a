//! Making arrays and objects.

use rand::RngExt;
use rand::seq::IteratorRandom;
use serde_json::{Map, Value};

use super::build::{Builder, Style};
use super::node::{Id, Types};
use super::shape::Shape;

/// How often to ask for another item or key when the last was taken already.
const FRESH_TRIES: usize = 24;

type Members = Map<String, Value>;

impl Builder<'_> {
    /// An array of exactly `length` items, whatever the bounds say, or else of a length that suits the style.
    pub fn array(&mut self, shape: &Shape, name: &str, length: Option<usize>) -> Option<Vec<Value>> {
        let count = shape.span(|part| part.item_count);
        let mut owed: Vec<(Id, usize)> =
            shape.parts().filter_map(|part| part.contains).map(|(id, span)| (id, span.min)).collect();
        let least = length.unwrap_or_else(|| owed.iter().map(|&(_, owed)| owed).fold(count.min, usize::max));
        let wanted = length.unwrap_or_else(|| count.nearest(self.usual_length(shape)).max(least));
        self.fuel.spend(wanted).filter(|()| length.is_some() || least <= count.max)?;
        let mut items = Vec::new();
        while items.len() < wanted || (length.is_none() && owed.iter().any(|&(_, owed)| owed > 0)) {
            let ids = shape.item(items.len());
            let owing = owed.iter_mut().filter(|(_, owed)| *owed > 0).find_map(|(id, owed)| {
                let item = self.item(shape, &[ids.as_slice(), &[*id]].concat(), name, &items)?;
                *owed -= 1;
                Some(item)
            });
            match owing.or_else(|| self.item(shape, &ids, name, &items)) {
                Some(item) if items.len() <= wanted + shape.tuple_length() + owed.len() => items.push(item),
                _ => break,
            }
        }
        (items.len() >= least).then_some(items)
    }

    /// Even a minimal array has an item: an empty one seldom makes a tool do anything.
    fn usual_length(&mut self, shape: &Shape) -> usize {
        match self.style {
            _ if self.is_frugal() => 0,
            Style::Random if self.rng.random_ratio(1, 32) => self.rng.random_range(4..40),
            Style::Random => self.rng.random_range(0..4) + shape.tuple_length(),
            _ => shape.tuple_length().max(1),
        }
    }

    fn item(&mut self, shape: &Shape, ids: &[Id], name: &str, earlier: &[Value]) -> Option<Value> {
        let unique = shape.parts().any(|part| part.unique);
        let mut item = self.value(ids, name)?;
        for _ in 0..FRESH_TRIES {
            if !unique || self.fuel.spend(earlier.len() / 64).is_some() && !earlier.contains(&item) {
                return Some(item);
            }
            item = self.styled(Style::Varied, |builder| builder.value(ids, name))?;
        }
        None
    }

    /// An object that has the property `including`, besides what the shape and the style call for.
    pub fn object(&mut self, shape: &Shape, including: Option<&str>) -> Option<Members> {
        let count = shape.span(|part| part.property_count);
        self.fuel.spend(count.min)?;
        let mut members = Map::new();
        for name in shape.required().map(String::as_str).chain(including) {
            self.add(shape, name, &mut members)?;
        }
        for name in shape.declared() {
            self.fuel.spend(1)?;
            if members.len() < count.min || self.wants_optional() {
                self.add_if_possible(shape, name, &mut members);
            }
        }
        let wanted = count.nearest(members.len() + usize::from(shape.is_map() && self.wants_optional()));
        for attempt in 0..wanted.saturating_add(FRESH_TRIES) {
            if members.len() >= wanted {
                break;
            }
            let style = if attempt == 0 { self.style } else { Style::Varied };
            if let Some(name) = self.styled(style, |builder| builder.key(shape)) {
                self.add_if_possible(shape, &name, &mut members);
            }
        }
        count.holds(members.len()).then_some(members)
    }

    fn wants_optional(&mut self) -> bool {
        !self.is_frugal()
            && match self.style {
                Style::Minimal => false,
                Style::Full => true,
                Style::Varied | Style::Random => self.rng.random(),
            }
    }

    /// Adds a property and those that it brings along.
    fn add(&mut self, shape: &Shape, name: &str, members: &mut Members) -> Option<()> {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            self.fuel.spend(shape.parts().map(|part| 1 + part.pattern_properties.len()).sum())?;
            self.fuel.spend_on_text(name.len())?;
            if !members.contains_key(name) {
                members.insert(name.to_owned(), self.value(&shape.property(name), name)?);
                pending.extend(
                    shape.parts().filter_map(|part| part.dependent_required.get(name)).flatten().map(String::as_str),
                );
            }
        }
        Some(())
    }

    fn add_if_possible(&mut self, shape: &Shape, name: &str, members: &mut Members) {
        let before = members.len();
        if self.add(shape, name, members).is_none() || members.len() > shape.span(|part| part.property_count).max {
            let added: Vec<String> = members.keys().skip(before).cloned().collect();
            for name in added.iter().rev() {
                members.shift_remove(name);
            }
        }
    }

    /// A name for a property that the schema does not declare.
    pub fn key(&mut self, shape: &Shape) -> Option<String> {
        let rules: Vec<Id> = shape.parts().filter_map(|part| part.property_names).collect();
        let mut patterns = shape.parts().flat_map(|part| &part.pattern_properties).map(|(pattern, _)| pattern);
        let plain = self.style.is_plain();
        let key = match if plain { patterns.next() } else { patterns.choose(self.rng) } {
            Some(pattern) => {
                pattern.write(if plain { 1 } else { self.rng.random_range(1..12) }, plain, self.rng, self.fuel)?.into()
            }
            None => {
                let names = Shape::new(self.graph, &rules, self.fuel, |choice| {
                    choice.branches.iter().copied().choose(self.rng)
                })?;
                if names.listed().is_some() {
                    self.fill(&names, "")?
                } else {
                    self.synthesise(&names, Types::STRING, "")?
                }
            }
        };
        key.as_str().filter(|_| self.graph.admits(&rules, &key, self.fuel)).map(str::to_owned)
    }
}
