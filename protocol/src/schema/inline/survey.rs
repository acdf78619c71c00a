//! Working out what inlining would come to, in time linear in the schema as written.

use serde_json::{Map, Value};

use super::{Obstacle, Position, holds_definitions};
use crate::{
    json::MAX_DEPTH,
    schema::{
        Budget, Problem,
        dialect::Dialect,
        pointer::{Address, split_reference, step_into},
        value::{self, bracketed, key_size, quote},
    },
};

/// Data may nest this deep, so that the result can be read back wherever in it the data lands.
const DATA_LEVELS: usize = MAX_DEPTH - 2 * (Budget::Depth.limit() + 2);

type Surveyed<T> = Result<T, Box<Problem<Obstacle>>>;

#[derive(Default)]
pub struct Plan<'a> {
    /// Each schema that is a reference, with its target. The expansion budget keeps this short.
    pub hops: Vec<(Address, &'a Value)>,
    /// Members that name a schema (`$id`, an anchor), and whether the result has that name without any copy. Each
    /// is written at most once.
    pub names: Vec<(Address, bool)>,
    pub size: usize,
    /// The first reference outside the positions that are inlined.
    leftover: Option<Address>,
    /// The first `$ref` property of an instance.
    look_alike: Option<Address>,
}

pub fn survey(root: &Value) -> Result<Plan<'_>, Problem<Obstacle>> {
    let mut survey = Survey { root, plan: Plan::default(), expansions: 0, definitions: Vec::new() };
    let place = Place { depth: 0, resource: root, dialect: Dialect::default(), origin: Origin::InPlace };
    survey.plan.size = survey.schema(root, place).map_err(|problem| *problem)?.first;
    if survey.plan.hops.is_empty() && (root.get("$defs").is_some() || root.get("definitions").is_some()) {
        // Without a reference nothing is dropped.
        survey.plan.size = value::size(root, MAX_DEPTH).ok_or_else(|| *survey.over(Budget::Depth, root))?;
    }
    Ok(survey.plan)
}

impl Plan<'_> {
    pub fn admit(&self, root: &Value) -> Result<(), Problem<Obstacle>> {
        let leftover = |at: Option<Address>| at.filter(|_| !self.hops.is_empty()).map(|at| at.pointer(root));
        if let Some(pointer) = leftover(self.leftover) {
            let message = "this reference cannot be inlined, and the definitions that it may need would be dropped";
            return Err(Problem::new(Obstacle::LeftoverRef, pointer, message));
        }
        if self.size <= Budget::Size.limit() {
            return Ok(());
        }
        let message = format!("the result would have {} bytes, which is {}", self.size, Budget::Size.exceeded());
        // Data never causes a refusal. But where there is one anyway, any `$ref` in the result is named before its size.
        Err(match leftover(self.look_alike) {
            Some(pointer) => {
                Problem::new(Obstacle::LeftoverRef, pointer, format!("a `$ref` remains here, and {message}"))
            }
            None => Problem::new(Obstacle::OverBudget(Budget::Size), "", message),
        })
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    depth: usize,
    /// The schema that `#` means here.
    resource: &'a Value,
    dialect: Dialect,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    /// No reference led here.
    InPlace,
    /// The root's `$defs`, which is dropped.
    DroppedDefinition,
    /// The `$defs` beside a nested `$id`, which stays in the result.
    KeptDefinition,
}

/// What a part of the schema comes to.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// Its bytes in the first copy, and in later ones.
    first: usize,
    later: usize,
    /// The levels of subschemas and references below it.
    height: usize,
    /// It has a resource in another dialect, which needs its `$id` and so can be copied only once.
    is_unique: bool,
}

impl Extent {
    fn of(size: usize) -> Self {
        Self { first: size, later: size, ..Self::default() }
    }

    /// Adds an entry of a container, with `label` bytes before it and a comma after.
    fn add(&mut self, label: usize, entry: Self) {
        self.first += label + entry.first + 1;
        self.later += label + entry.later + 1;
        self.height = self.height.max(entry.height);
        self.is_unique |= entry.is_unique;
    }

    fn closed(self) -> Self {
        Self { first: bracketed(self.first), later: bracketed(self.later), ..self }
    }
}

struct Definition {
    at: Address,
    /// Its extent and the expansions inside it, once its walk has ended.
    walked: Option<(Extent, usize)>,
}

struct Survey<'a> {
    root: &'a Value,
    plan: Plan<'a>,
    expansions: usize,
    definitions: Vec<Definition>,
}

impl<'a> Survey<'a> {
    #[cold]
    fn refuse(&self, obstacle: Obstacle, at: &Value, message: impl Into<String>) -> Box<Problem<Obstacle>> {
        Box::new(Problem::new(obstacle, Address::of(at).pointer(self.root), message))
    }

    fn over(&self, budget: Budget, at: &Value) -> Box<Problem<Obstacle>> {
        self.refuse(Obstacle::OverBudget(budget), at, format!("the schema is {}", budget.exceeded()))
    }

    fn child(&mut self, schema: &'a Value, place: Place<'a>) -> Surveyed<Extent> {
        let extent = self.schema(schema, Place { depth: place.depth + 1, ..place })?;
        Ok(Extent { height: extent.height + 1, ..extent })
    }

    fn schema(&mut self, schema: &'a Value, mut place: Place<'a>) -> Surveyed<Extent> {
        if place.depth > Budget::Depth.limit() {
            return Err(self.over(Budget::Depth, schema));
        }
        let Value::Object(members) = schema else { return self.data(schema, false) };
        let mut extent = Extent::default();
        let mut is_resource = false;
        if members.keys().any(|keyword| keyword.starts_with('$') || keyword == "id") {
            if let Some((_, reference)) = members.iter().find(|(keyword, _)| *keyword == "$ref") {
                return self.reference(schema, members, reference, place);
            }
            let declared = members.get("$schema").and_then(Value::as_str).map(Dialect::named);
            let changes_dialect = declared.is_some_and(|declared| declared != Some(place.dialect));
            place.dialect = declared.flatten().unwrap_or(place.dialect);
            let id = members.get(place.dialect.id_keyword()).and_then(Value::as_str);
            is_resource = id.is_some_and(|id| !split_reference(id).0.is_empty());
            extent.is_unique = is_resource && changes_dialect;
            if is_resource {
                place.resource = schema;
            }
        }
        for (keyword, value) in members {
            if place.depth == 0 && holds_definitions(keyword) {
                continue;
            }
            let later = extent.later;
            extent.add(key_size(keyword), self.member(keyword, value, place)?);
            if place.origin != Origin::InPlace
                && (defines_name(keyword, value, place.dialect) || is_resource && keyword == "$schema")
            {
                self.plan.names.push((Address::of(value), place.origin == Origin::KeptDefinition));
                extent.later = later;
            }
        }
        Ok(extent.closed())
    }

    fn member(&mut self, keyword: &str, value: &'a Value, place: Place<'a>) -> Surveyed<Extent> {
        let mut entries = Extent::default();
        match Position::of(keyword, value) {
            Position::One => return self.child(value, place),
            Position::List(list) => {
                for item in list {
                    entries.add(0, self.child(item, place)?);
                }
            }
            Position::Map(map) => {
                for (name, member) in map {
                    entries.add(key_size(name), self.child(member, place)?);
                }
            }
            Position::Instance => return self.data(value, true),
            Position::Other if place.origin != Origin::InPlace && keyword == "x-mcp-header" => {
                let message = "an x-mcp-header behind a reference invalidates its tool, and inlining would hide that";
                return Err(self.refuse(Obstacle::UnsupportedRef, value, message));
            }
            Position::Other => {
                if is_reference(keyword, value) {
                    self.plan.leftover.get_or_insert(Address::of(value));
                }
                return self.data(value, false);
            }
        }
        Ok(entries.closed())
    }

    fn data(&mut self, data: &Value, is_instance: bool) -> Surveyed<Extent> {
        let size = value::size(data, DATA_LEVELS).ok_or_else(|| {
            let message = format!("this value nests deeper than the limit of {DATA_LEVELS} levels");
            self.refuse(Obstacle::OverBudget(Budget::Depth), data, message)
        })?;
        let first = if is_instance { &mut self.plan.look_alike } else { &mut self.plan.leftover };
        if first.is_none() {
            *first = find_member(data, &is_reference).map(Address::of);
        }
        Ok(Extent::of(size))
    }

    fn reference(
        &mut self,
        schema: &'a Value,
        members: &Map<String, Value>,
        reference: &Value,
        place: Place<'a>,
    ) -> Surveyed<Extent> {
        // The root's definitions are dropped, so they are not lost with the reference.
        let is_sibling = |keyword: &&String| *keyword != "$ref" && !(place.depth == 0 && holds_definitions(keyword));
        if let Some(sibling) = members.keys().find(is_sibling) {
            return Err(self.refuse(
                Obstacle::RefHasSiblings,
                reference,
                format!("`$ref` has {} beside it", quote(sibling)),
            ));
        }
        let target = self.target(reference, place.resource)?;
        let known = self.definitions.iter().find(|known| known.at == Address::of(target)).map(|known| known.walked);
        if let Some(None) = known {
            return Err(self.refuse(Obstacle::Cycle, reference, "the definition is recursive"));
        }
        self.expansions += 1;
        if self.expansions > Budget::Expansions.limit() {
            return Err(self.over(Budget::Expansions, reference));
        }
        self.plan.hops.push((Address::of(schema), target));
        let is_kept = !std::ptr::eq(place.resource, self.root);
        let origin = if is_kept { Origin::KeptDefinition } else { Origin::DroppedDefinition };
        let extent = match known.flatten() {
            Some((extent, expansions))
                if place.depth + extent.height <= Budget::Depth.limit()
                    && self.expansions + expansions <= Budget::Expansions.limit() =>
            {
                self.expansions += expansions;
                extent
            }
            // A definition that no longer fits is walked again, to find where it breaks the budget.
            _ => self.definition(target, Place { origin, ..place })?,
        };
        match known.is_some() || is_kept {
            false => Ok(extent),
            true if extent.is_unique => {
                let message = "the definition has a resource in another dialect, which must not appear twice";
                Err(self.refuse(Obstacle::UnsupportedRef, reference, message))
            }
            true => Ok(Extent { first: extent.later, ..extent }),
        }
    }

    fn definition(&mut self, target: &'a Value, place: Place<'a>) -> Surveyed<Extent> {
        let (position, before) = (self.definitions.len(), self.expansions);
        self.definitions.push(Definition { at: Address::of(target), walked: None });
        let extent = self.child(target, place)?;
        self.definitions[position].walked = Some((extent, self.expansions - before));
        Ok(extent)
    }

    fn target(&self, reference: &Value, resource: &'a Value) -> Surveyed<&'a Value> {
        let Some(text) = reference.as_str() else {
            return Err(self.refuse(Obstacle::RefNotString, reference, "`$ref` is not a string"));
        };
        let refuse = |obstacle, what| self.refuse(obstacle, reference, format!("{} {what}", quote(text)));
        let (location, fragment) = split_reference(text);
        let is_local = location.is_empty() && !text.contains(['\n', '\r', '\u{2028}', '\u{2029}']);
        let name = fragment.strip_prefix("/$defs/").filter(|name| is_local && !name.is_empty() && !name.contains('/'));
        let name = name.ok_or_else(|| refuse(Obstacle::UnsupportedRef, "is not of the form #/$defs/NAME"))?;
        match resource.get("$defs").filter(|all| all.is_object()).and_then(|all| step_into(all, name)) {
            Some(target @ (Value::Object(_) | Value::Bool(_))) => Ok(target),
            Some(_) => Err(refuse(Obstacle::UnknownDef, "is not a schema")),
            None => Err(refuse(Obstacle::UnknownDef, "is not defined")),
        }
    }
}

fn is_reference(key: &str, value: &Value) -> bool {
    value.is_string() && matches!(key, "$ref" | "$dynamicRef" | "$recursiveRef")
}

/// Whether a keyword names its schema, or holds definitions of which one is named.
fn defines_name(keyword: &str, value: &Value, dialect: Dialect) -> bool {
    let is_name = |key: &str, value: &Value| {
        value.is_string() && (key == dialect.id_keyword() || matches!(key, "$anchor" | "$dynamicAnchor"))
    };
    is_name(keyword, value) || holds_definitions(keyword) && find_member(value, &is_name).is_some()
}

/// The first member at any depth that passes a test.
fn find_member<'v>(value: &'v Value, test: &impl Fn(&str, &Value) -> bool) -> Option<&'v Value> {
    match value {
        Value::Array(items) => items.iter().find_map(|item| find_member(item, test)),
        Value::Object(members) => members
            .iter()
            .find_map(|(key, member)| if test(key, member) { Some(member) } else { find_member(member, test) }),
        _ => None,
    }
}
