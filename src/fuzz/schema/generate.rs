//! Schemas that crowd the budgets and the corners of `$ref`.
//!
//! Each schema has only a few corners, so that one fault does not hide another. Generation ends whatever the source of
//! randomness gives, so a coverage-guided fuzzer can be that source.

use mcpassay_protocol::{json::pointer_step, schema::Budget};
use rand::{Rng, RngExt};
use serde_json::{Map, Value, json};

use super::case::{BULK, Bulk, Case, Corner};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";
const PROPERTY_NAMES: [&str; 6] = ["p", "q", "r", "$ref", "$defs", "enum"];

/// Any case: most explore the corners, and the rest the budgets.
pub fn case(rng: &mut impl Rng) -> Case {
    match rng.random_range(0..20) {
        0 => Case::plain(many_references(rng)),
        1 | 2 => bulky(rng),
        _ => Case::plain(schema(rng)),
    }
}

/// A small schema, nearly always a legal one, whose definitions all accept different values.
pub fn schema(rng: &mut impl Rng) -> Value {
    use Corner::*;
    let all =
        [PercentEscape, PointerEscape, Identifier, Anchor, DynamicReference, Siblings, InheritedName, LookAlikeData];
    let corners = all.into_iter().filter(|_| rng.random_ratio(1, 5)).collect();
    let (is_draft_7, is_unruly) = (rng.random_ratio(1, 6), rng.random_ratio(1, 6));
    let mut schema = Builder { rng, corners, is_draft_7, is_unruly, serial: 0 }.resource(3);
    if is_draft_7 {
        schema.insert("$schema".into(), DRAFT_7.into());
    }
    Value::Object(schema)
}

fn pick<T: Copy>(rng: &mut impl Rng, options: &[T]) -> T {
    options[rng.random_range(0..options.len())]
}

fn near(rng: &mut impl Rng, limit: usize) -> usize {
    limit.saturating_sub(rng.random_range(0..4)) + 1
}

fn reference_to(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// Repeats, chains and doublings of references, about as many as the budgets allow or far more.
fn many_references(rng: &mut impl Rng) -> Value {
    let limit = Budget::Expansions.limit();
    let (uses, length, fan) = match rng.random_range(0..5) {
        0 => (near(rng, limit), 0, 1),
        1 => (1, near(rng, limit - 1), 1),
        2 => (1, rng.random_range(1..40), 2),
        3 => (near(rng, limit / 2), 1, 1),
        _ => (2, rng.random_range(1..12), 8),
    };
    let link =
        |at: usize| if fan == 1 { reference_to(at + 1) } else { json!({"allOf": vec![reference_to(at + 1); fan]}) };
    let definitions =
        (0..=length).map(|at| (at.to_string(), if at < length { link(at) } else { json!({"enum": [1]}) }));
    json!({"anyOf": vec![reference_to(0); uses], "$defs": definitions.collect::<Value>()})
}

/// A large or deep part, in place, in a definition that is used up to 64 times, or in one that is not used.
fn bulky(rng: &mut impl Rng) -> Case {
    use Bulk::*;
    let kinds = [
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
    ];
    let bulk = pick(rng, &kinds);
    let part = match bulk {
        NestedSchemas | NestedProperties | ManySchemas | BroadNestedSchemas => json!(BULK),
        NestedArrays | NestedObjects | ManyArrays | BroadNestedArrays => {
            json!({pick(rng, &["const", "default", "x-data"]): BULK})
        }
        Letters | WideCharacters => json!({"description": BULK}),
    };
    let uses = pick(rng, &[0, 1, 2, Budget::Expansions.limit(), Budget::Expansions.limit()]);
    let filling = Budget::Size.limit() / bulk.bytes_each();
    let amount = match rng.random_range(0..5) {
        0 => near(rng, Budget::Depth.limit() - 1),
        1 => (filling / uses.max(1)).saturating_sub(rng.random_range(0..32)).max(1),
        2 => rng.random_range(1..filling),
        3 => filling - 16,
        _ => 4 * filling,
    };
    let outline = match uses {
        0 if rng.random() => json!({"not": part}),
        0 => json!({"not": reference_to("a"), "$defs": {"a": {}, "unused": part}}),
        _ => json!({"anyOf": vec![reference_to("a"); uses], "$defs": {"a": part}}),
    };
    Case { outline, bulk: Some((bulk, amount)) }
}

struct Builder<'r, R> {
    rng: &'r mut R,
    corners: Vec<Corner>,
    is_draft_7: bool,
    /// Whether references may be recursive, dangle, or take forms that few resolvers follow.
    is_unruly: bool,
    serial: usize,
}

impl<R: Rng> Builder<'_, R> {
    fn wants(&mut self, corner: Corner, one_in: u32) -> bool {
        self.corners.contains(&corner) && self.rng.random_ratio(1, one_in)
    }

    fn next_serial(&mut self) -> usize {
        self.serial += 1;
        self.serial
    }

    /// Names for definitions, of which one is what another becomes if it is decoded once too often or too seldom.
    fn names(&mut self) -> Vec<&'static str> {
        let families: [(Corner, &[&[&'static str]]); 3] = [
            (Corner::PercentEscape, &[&["a b", "a%20b", "a+b"], &["é", "%C3%A9"], &["%61", "%2561"]]),
            (Corner::PointerEscape, &[&["a/b", "a~1b"], &["~1", "/", "~01"], &["~", "~0"]]),
            (Corner::InheritedName, &[&["__proto__", "constructor"]]),
        ];
        let mut names = vec!["a", "b"];
        for (corner, family) in families {
            if self.corners.contains(&corner) {
                names.extend(pick(self.rng, family));
            }
        }
        let turn = self.rng.random_range(0..names.len());
        names.rotate_left(turn);
        names
    }

    /// A schema with definitions of its own. Each refers only to later ones, unless the schema is unruly.
    fn resource(&mut self, depth: usize) -> Map<String, Value> {
        let names = self.names();
        let mut resource = self.applicator(depth, &names);
        let definitions = names.iter().enumerate().map(|(position, name)| {
            let visible = if self.is_unruly { &names } else { &names[position + 1..] };
            let depth = self.rng.random_range(0..depth);
            (name.to_string(), self.definition(depth, visible))
        });
        resource.insert("$defs".into(), definitions.collect());
        resource
    }

    fn definition(&mut self, depth: usize, names: &[&str]) -> Value {
        let mut definition = if depth == 0 { self.leaf() } else { self.subschema(depth, names) };
        if self.wants(Corner::Anchor, 2) && definition.is_object() && definition.get("$ref").is_none() {
            definition["$anchor"] = format!("anchor{}", self.next_serial()).into();
        }
        definition
    }

    fn subschema(&mut self, depth: usize, names: &[&str]) -> Value {
        if depth > 0 && self.wants(Corner::Identifier, 3) {
            let mut resource = self.resource(depth.min(2));
            let start = pick(self.rng, &["urn:example:", "https://schemas.invalid/"]);
            resource.insert("$id".into(), format!("{start}{}", self.next_serial()).into());
            return resource.into();
        }
        match self.rng.random_range(0..6) {
            0..3 if !names.is_empty() => self.reference(names),
            3 | 4 if depth > 0 => self.applicator(depth, names).into(),
            _ => self.leaf(),
        }
    }

    fn reference(&mut self, names: &[&str]) -> Value {
        let name = pointer_step(pick(self.rng, names));
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_~+".contains(&byte);
        let encodes_all = self.wants(Corner::PercentEscape, 6);
        let encode =
            |byte| if is_plain(byte) && !encodes_all { char::from(byte).into() } else { format!("%{byte:02X}") };
        let mut target = format!("#/$defs/{}", name.bytes().map(encode).collect::<String>());
        if self.is_unruly && self.rng.random_ratio(1, 4) {
            let odd =
                ["#", "#anchor1", "#/$defs/toString", "#/$defs/a/enum", "#/definitions/a", "urn:example:1#/$defs/a"];
            target = pick(self.rng, &odd).to_owned();
        }
        let keyword = if self.wants(Corner::DynamicReference, 3) { "$dynamicRef" } else { "$ref" };
        let mut reference = if self.wants(Corner::Siblings, 3) { self.assertion() } else { json!({}) };
        reference[keyword] = target.into();
        reference
    }

    fn applicator(&mut self, depth: usize, names: &[&str]) -> Map<String, Value> {
        let (tuple, dependent) =
            if self.is_draft_7 { ("items", "dependencies") } else { ("prefixItems", "dependentSchemas") };
        let part = |builder: &mut Self| builder.subschema(depth - 1, names);
        let schema = match self.rng.random_range(0..10) {
            0..3 => {
                let first = if self.wants(Corner::InheritedName, 2) { "__proto__" } else { "o" };
                let second = pick(self.rng, &PROPERTY_NAMES);
                json!({"type": "object", "properties": {first: part(self), second: part(self)}, "required": [first]})
            }
            3 | 4 => json!({pick(self.rng, &["anyOf", "oneOf", "allOf", tuple]): [part(self), part(self)]}),
            5 => json!({"type": "array", pick(self.rng, &["items", "contains", "unevaluatedItems"]): part(self)}),
            6 => json!({"if": part(self), "then": part(self), "else": part(self)}),
            7 => json!({pick(self.rng, &["patternProperties", dependent]): {"p": part(self)}}),
            8 => json!({"allOf": [part(self)], "unevaluatedProperties": part(self)}),
            _ => json!({pick(self.rng, &["not", "additionalProperties", "propertyNames"]): part(self)}),
        };
        let Value::Object(members) = schema else { unreachable!("each is an object") };
        members
    }

    fn leaf(&mut self) -> Value {
        if self.wants(Corner::LookAlikeData, 2) {
            let data = reference_to("a");
            return match self.rng.random_range(0..3) {
                0 => json!({"const": data}),
                1 => json!({"enum": [data, {"$defs": {"a": self.next_serial()}}]}),
                _ => json!({"default": data}),
            };
        }
        match self.rng.random_range(0..10) {
            0 => self.rng.random::<bool>().into(),
            1..4 => self.assertion(),
            _ => json!({"const": self.next_serial()}),
        }
    }

    fn assertion(&mut self) -> Value {
        match self.rng.random_range(0..3) {
            0 => json!({"type": pick(self.rng, &["string", "integer", "object", "array", "null"])}),
            1 => json!({"minimum": self.next_serial()}),
            _ => json!({"required": ["p"]}),
        }
    }
}
