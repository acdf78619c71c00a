//! One validation.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::{
    Mismatch, Validity,
    assertion::LOOKUP_STEPS,
    compile::{Contains, Keyword, Program, Properties, Regex},
};
use crate::schema::{
    document::{ROOT, ResourceId, SiteId},
    meter::{Exhausted, Meter},
    pointer::Address,
};

/// Subschemas may be open this deep, which a 2 MiB stack holds without optimisation.
const MAX_NESTING: usize = 800;
const MAX_REMEMBERED: usize = 100_000;
const SUBSCHEMA_STEPS: usize = 8;

/// Why evaluation did not succeed. It is cheap to make, since most failures are in branches and never shown.
#[derive(Clone, Copy)]
enum Stop<'p> {
    Broken(&'p Keyword, Address),
    Exhausted,
    TooDeep,
    Pattern(&'p Regex),
}

impl From<Exhausted> for Stop<'_> {
    fn from(_: Exhausted) -> Self {
        Self::Exhausted
    }
}

type Outcome<'p, T = ()> = Result<T, Stop<'p>>;

pub struct Run<'p> {
    program: &'p Program,
    meter: Meter,
    /// The resource of each open subschema, outermost first.
    scope: Vec<ResourceId>,
    /// The positions of the members or items that the open subschemas have evaluated.
    evaluated: Vec<usize>,
    /// Outcomes of references on containers, so that branching recursion does not repeat its work.
    remembered: HashMap<(SiteId, Address), Outcome<'p>>,
}

impl<'p> Run<'p> {
    pub fn new(program: &'p Program, meter: Meter) -> Self {
        Self { program, meter, scope: Vec::new(), evaluated: Vec::new(), remembered: HashMap::new() }
    }

    pub fn judge(mut self, instance: &Value) -> Validity {
        Validity::Undecided(match self.apply(ROOT, instance) {
            Ok(()) => return Validity::Valid,
            Err(Stop::Broken(keyword, at)) => {
                let pointer = at.pointer(instance);
                let message = explain(keyword, instance.pointer(&pointer).unwrap_or(instance));
                return Validity::Invalid(Mismatch { pointer, message });
            }
            Err(Stop::Exhausted) => "the schema is too costly to validate this value with".to_owned(),
            Err(Stop::TooDeep) => format!("validation nests deeper than the limit of {MAX_NESTING} subschemas"),
            Err(Stop::Pattern(Regex { quoted, pattern: Err(error) })) => format!("the pattern {quoted} {error}"),
            Err(Stop::Pattern(Regex { quoted, .. })) => format!("the pattern {quoted} is too costly to match"),
        })
    }

    fn apply(&mut self, site: SiteId, value: &Value) -> Outcome<'p> {
        let node = &self.program.nodes[site];
        self.meter.spend(SUBSCHEMA_STEPS + node.keywords.len())?;
        if self.scope.len() >= MAX_NESTING {
            return Err(Stop::TooDeep);
        }
        self.scope.push(node.resource);
        let start = self.evaluated.len();
        let mut outcome = Ok(());
        for keyword in &node.keywords {
            outcome = self.keyword(keyword, value, start);
            if outcome.is_err() {
                self.evaluated.truncate(start);
                break;
            }
        }
        self.scope.pop();
        outcome
    }

    /// Applies a subschema whose failure is an answer rather than the end.
    fn test(&mut self, site: SiteId, value: &Value) -> Outcome<'p, bool> {
        match self.apply(site, value) {
            Err(Stop::Broken(..)) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    /// Applies a subschema to the member or item at a position, which then counts as evaluated.
    fn descend(&mut self, site: SiteId, part: &Value, position: usize) -> Outcome<'p> {
        let start = self.evaluated.len();
        self.apply(site, part)?;
        self.evaluated.truncate(start);
        self.evaluated.extend(self.program.tracks_evaluated.then_some(position));
        Ok(())
    }

    /// `start` is where this schema's part of `evaluated` begins.
    fn keyword(&mut self, keyword: &'p Keyword, value: &Value, start: usize) -> Outcome<'p> {
        let holds = match (keyword, value) {
            (Keyword::Reference { target, dynamic }, _) => return self.follow(*target, dynamic.as_deref(), value),
            (Keyword::AllOf(sites), _) => return self.all(sites, value),
            (Keyword::If { condition, then, otherwise }, _) => {
                return self.branch(*condition, *then, *otherwise, value);
            }
            (Keyword::Dependent { when, schema }, _) => return self.dependent(when, *schema, value),
            (Keyword::Properties(properties), Value::Object(members)) => return self.properties(properties, members),
            (Keyword::Items { prefix, rest }, Value::Array(items)) => return self.items(prefix, *rest, items),
            (Keyword::UnevaluatedProperties(site), Value::Object(members)) => {
                return self.unevaluated(*site, members.values(), start);
            }
            (Keyword::UnevaluatedItems(site), Value::Array(items)) => {
                return self.unevaluated(*site, items.iter(), start);
            }
            (Keyword::Assert(assertion), _) => assertion.holds(value, &mut self.meter).map_err(Stop::from),
            (Keyword::Pattern(regex), Value::String(text)) => self.is_found(regex, text),
            (Keyword::AnyOf(sites), _) => self.matches(sites, value, 1).map(|count| count > 0),
            (Keyword::OneOf(sites), _) => self.matches(sites, value, 2).map(|count| count == 1),
            (Keyword::Not(site), _) => self.test(*site, value).map(|holds| !holds),
            (Keyword::PropertyNames(site), Value::Object(members)) => self.names(*site, members),
            (Keyword::Contains(contains), Value::Array(items)) => self.contains(contains, items),
            _ => Ok(true),
        };
        if holds? { Ok(()) } else { Err(Stop::Broken(keyword, Address::of(value))) }
    }

    fn follow(&mut self, target: SiteId, dynamic: Option<&str>, value: &Value) -> Outcome<'p> {
        if let Some(name) = dynamic {
            let target = self.outermost(name)?.unwrap_or(target);
            return self.apply(target, value);
        }
        let depends_on_context = self.program.tracks_evaluated || self.program.is_dynamic;
        if depends_on_context || !(value.is_object() || value.is_array()) {
            return self.apply(target, value);
        }
        self.meter.spend(2 * LOOKUP_STEPS)?;
        let key = (target, Address::of(value));
        if let Some(outcome) = self.remembered.get(&key) {
            return *outcome;
        }
        let outcome = self.apply(target, value);
        if self.remembered.len() < MAX_REMEMBERED {
            self.remembered.insert(key, outcome);
        }
        outcome
    }

    fn outermost(&mut self, anchor: &str) -> Result<Option<SiteId>, Exhausted> {
        self.meter.spend(self.scope.len() * (1 + anchor.len() / 8))?;
        Ok(self.scope.iter().find_map(|resource| self.program.dynamic_anchors[*resource].get(anchor)).copied())
    }

    fn all(&mut self, sites: &[SiteId], value: &Value) -> Outcome<'p> {
        for site in sites {
            self.apply(*site, value)?;
        }
        Ok(())
    }

    /// Counts the subschemas that hold, stopping at `enough` unless the rest could evaluate something.
    fn matches(&mut self, sites: &[SiteId], value: &Value, enough: usize) -> Outcome<'p, usize> {
        let mut count = 0;
        for site in sites {
            count += usize::from(self.test(*site, value)?);
            if count == enough && !self.program.tracks_evaluated {
                break;
            }
        }
        Ok(count)
    }

    fn branch(&mut self, test: SiteId, then: Option<SiteId>, otherwise: Option<SiteId>, value: &Value) -> Outcome<'p> {
        let taken = if self.test(test, value)? { then } else { otherwise };
        self.all(taken.as_slice(), value)
    }

    fn dependent(&mut self, when: &str, site: SiteId, value: &Value) -> Outcome<'p> {
        self.meter.spend(LOOKUP_STEPS + when.len() / 8)?;
        if value.get(when).is_some() { self.apply(site, value) } else { Ok(()) }
    }

    fn is_found(&mut self, regex: &'p Regex, text: &str) -> Outcome<'p, bool> {
        self.meter.spend(LOOKUP_STEPS)?;
        let pattern = regex.pattern.as_ref().ok();
        pattern.and_then(|pattern| pattern.is_found(text, &mut self.meter).ok()).ok_or(Stop::Pattern(regex))
    }

    fn properties(&mut self, properties: &'p Properties, members: &Map<String, Value>) -> Outcome<'p> {
        for (position, (name, member)) in members.iter().enumerate() {
            self.meter.spend(LOOKUP_STEPS + name.len() / 8)?;
            let named = properties.named.get(name);
            let mut is_additional = named.is_none();
            for (regex, site) in &properties.patterned {
                if self.is_found(regex, name)? {
                    is_additional = false;
                    self.descend(*site, member, position)?;
                }
            }
            if let Some(site) = if is_additional { properties.additional.as_ref() } else { named } {
                self.descend(*site, member, position)?;
            }
        }
        Ok(())
    }

    fn names(&mut self, site: SiteId, members: &Map<String, Value>) -> Outcome<'p, bool> {
        for name in members.keys() {
            self.meter.spend(LOOKUP_STEPS + name.len() / 8)?;
            if !self.test(site, &Value::from(name.as_str()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn items(&mut self, prefix: &[SiteId], rest: Option<SiteId>, items: &[Value]) -> Outcome<'p> {
        for (position, item) in items.iter().enumerate() {
            let Some(site) = prefix.get(position).copied().or(rest) else { break };
            self.descend(site, item, position)?;
        }
        Ok(())
    }

    fn contains(&mut self, contains: &Contains, items: &[Value]) -> Outcome<'p, bool> {
        let start = self.evaluated.len();
        let mut count = 0;
        for (position, item) in items.iter().enumerate() {
            match self.descend(contains.schema, item, position) {
                Ok(()) => count += 1,
                Err(Stop::Broken(..)) => {}
                Err(stop) => return Err(stop),
            }
        }
        if !contains.evaluates {
            self.evaluated.truncate(start);
        }
        Ok(count >= contains.min && contains.max.is_none_or(|max| count <= max))
    }

    fn unevaluated<'v>(
        &mut self,
        site: SiteId,
        parts: impl ExactSizeIterator<Item = &'v Value>,
        start: usize,
    ) -> Outcome<'p> {
        self.meter.spend(parts.len() + self.evaluated.len() - start)?;
        let mut is_evaluated = vec![false; parts.len()];
        self.evaluated[start..].iter().for_each(|position| is_evaluated[*position] = true);
        for (position, part) in parts.enumerate() {
            if !is_evaluated[position] {
                self.descend(site, part, position)?;
            }
        }
        Ok(())
    }
}

fn explain(keyword: &Keyword, value: &Value) -> String {
    match keyword {
        Keyword::Assert(assertion) => assertion.explain(value),
        Keyword::Pattern(regex) => format!("must match the pattern {}", regex.quoted),
        Keyword::AnyOf(_) => "must match at least one schema of `anyOf`".to_owned(),
        Keyword::OneOf(_) => "must match exactly one schema of `oneOf`".to_owned(),
        Keyword::PropertyNames(_) => "has a property whose name does not match `propertyNames`".to_owned(),
        Keyword::Contains(Contains { min, max: None, .. }) => {
            format!("at least {min} of the items must match `contains`")
        }
        Keyword::Contains(Contains { min, max: Some(max), .. }) => {
            format!("from {min} to {max} of the items must match `contains`")
        }
        _ => "must not match the schema of `not`".to_owned(),
    }
}
