//! A schema prepared for generation: every subschema read once, with references as edges.

use std::collections::{BTreeSet, HashMap};
use std::ops::Index;

use serde_json::Value;

use super::node::{Choice, Id, Node, Span, Types};
use super::number::Bound;
use super::pattern::Pattern;
use super::role::Role;
use super::text;
use crate::json::as_integer;
use crate::schema::Problem;
use crate::schema::document::Document;

pub const ROOT: Id = 0;

/// Values nest no deeper than this.
pub const MAX_DEPTH: usize = 64;

const MAX_WORDS: usize = 512;

pub struct Graph {
    nodes: Vec<Node>,
    /// For each node, how deep its shallowest value goes: the way out of a recursive schema.
    heights: Vec<usize>,
    /// The words of the titles and descriptions.
    pub words: Vec<String>,
}

impl Index<Id> for Graph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Graph {
    pub fn new(schema: &Value) -> Result<Self, Problem> {
        let document = Document::read(schema)?;
        let mut reader = Reader { document, nodes: Vec::new(), ids: HashMap::new(), unread: Vec::new() };
        let mut words = BTreeSet::new();
        reader.id(schema);
        while let Some((id, schema)) = reader.unread.pop() {
            reader.nodes[id] = reader.read(schema);
            let prose = ["title", "description"].into_iter().filter_map(|keyword| schema[keyword].as_str());
            words.extend(prose.flat_map(text::words).take(MAX_WORDS.saturating_sub(words.len())));
        }
        let words = words.into_iter().map(str::to_owned).collect();
        Ok(Self { heights: heights(&reader.nodes), nodes: reader.nodes, words })
    }

    pub fn height(&self, id: Id) -> usize {
        self.heights[id]
    }
}

fn heights(nodes: &[Node]) -> Vec<usize> {
    let mut heights = vec![usize::MAX; nodes.len()];
    for _ in 0..MAX_DEPTH {
        let before = heights.clone();
        for (id, node) in nodes.iter().enumerate().rev() {
            heights[id] = height(node, &heights);
        }
        if heights == before {
            break;
        }
    }
    heights
}

fn height(node: &Node, heights: &[usize]) -> usize {
    if node.types == Types::NONE {
        return usize::MAX;
    }
    let members = node.required.iter().filter_map(|name| node.properties.get(name).copied());
    let item = node.item(0).filter(|_| node.item_count.min > 0);
    let below = members.chain(item).map(|id| heights[id].saturating_add(1));
    let chosen = node.choices.iter().filter_map(|choice| choice.branches.iter().map(|&id| heights[id]).min());
    below.chain(chosen).chain(node.all.iter().map(|&id| heights[id])).max().unwrap_or(0)
}

struct Reader<'s> {
    document: Document<'s>,
    nodes: Vec<Node>,
    ids: HashMap<*const Value, Id>,
    unread: Vec<(Id, &'s Value)>,
}

impl<'s> Reader<'s> {
    fn id(&mut self, schema: &'s Value) -> Id {
        *self.ids.entry(schema).or_insert_with(|| {
            self.unread.push((self.nodes.len(), schema));
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        })
    }

    fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn child(&mut self, schema: &'s Value, keyword: &str) -> Option<Id> {
        schema.get(keyword).filter(|child| !child.is_array()).map(|child| self.id(child))
    }

    fn children(&mut self, schema: &'s Value, keyword: &str) -> Vec<Id> {
        elements(&schema[keyword]).iter().map(|child| self.id(child)).collect()
    }

    fn read(&mut self, schema: &'s Value) -> Node {
        let mut node = read_scalar(schema);
        self.read_array(schema, &mut node);
        self.read_object(schema, &mut node);
        self.read_composition(schema, &mut node);
        node
    }

    fn read_array(&mut self, schema: &'s Value, node: &mut Node) {
        let (prefix, rest) =
            if schema["items"].is_array() { ("items", "additionalItems") } else { ("prefixItems", "items") };
        node.prefix_items = self.children(schema, prefix);
        node.items = self.child(schema, rest);
        node.unevaluated_items = self.child(schema, "unevaluatedItems");
        node.item_count = span(schema, "minItems", "maxItems");
        node.unique = schema["uniqueItems"] == true;
        let matches = Span { min: size(&schema["minContains"]).unwrap_or(1), ..span(schema, "", "maxContains") };
        node.contains = self.child(schema, "contains").map(|id| (id, matches));
    }

    fn read_object(&mut self, schema: &'s Value, node: &mut Node) {
        for (name, child) in members(&schema["properties"]) {
            node.declared.push(name.clone());
            node.properties.insert(name.clone(), self.id(child));
        }
        for (source, child) in members(&schema["patternProperties"]) {
            node.pattern_properties.push((Pattern::new(source), self.id(child)));
        }
        node.additional_properties = self.child(schema, "additionalProperties");
        node.unevaluated_properties = self.child(schema, "unevaluatedProperties");
        node.property_names = self.child(schema, "propertyNames");
        node.property_count = span(schema, "minProperties", "maxProperties");
        node.required = strings(&schema["required"]);
        let dependencies = ["dependencies", "dependentRequired", "dependentSchemas"];
        for (name, consequence) in dependencies.into_iter().flat_map(|keyword| members(&schema[keyword])) {
            if consequence.is_array() {
                node.dependent_required.insert(name.clone(), strings(consequence));
            } else {
                node.choices.push(self.dependent_schema(name, consequence));
            }
        }
    }

    fn read_composition(&mut self, schema: &'s Value, node: &mut Node) {
        node.all = self.children(schema, "allOf");
        for target in self.targets(schema) {
            node.all.push(self.id(target));
        }
        node.not = self.child(schema, "not");
        for (keyword, exclusive) in [("anyOf", false), ("oneOf", true)] {
            if schema[keyword].is_array() {
                node.choices.push(Choice { branches: self.children(schema, keyword), exclusive });
            }
        }
        if let Some(condition) = self.child(schema, "if") {
            let met =
                Node { all: self.child(schema, "then").into_iter().chain([condition]).collect(), ..Node::default() };
            let unmet =
                Node { all: Vec::from_iter(self.child(schema, "else")), not: Some(condition), ..Node::default() };
            node.choices.push(Choice { branches: vec![self.add(met), self.add(unmet)], exclusive: false });
        }
    }

    /// What the schema refers to. A dynamic reference is taken at its static target.
    fn targets(&self, schema: &Value) -> Vec<&'s Value> {
        let sites = &self.document.sites;
        let references = self.document.site_of(schema).into_iter().flat_map(|site| &sites[site].references);
        references.filter_map(|reference| Some(sites[reference.target?].value)).collect()
    }

    /// Either the property is absent, or it is present and the schema holds.
    fn dependent_schema(&mut self, name: &str, schema: &'s Value) -> Choice {
        let nothing = self.id(&Value::Bool(false));
        let absent = Node { properties: HashMap::from([(name.to_owned(), nothing)]), ..Node::default() };
        let present = Node { required: vec![name.to_owned()], all: vec![self.id(schema)], ..Node::default() };
        Choice { branches: vec![self.add(absent), self.add(present)], exclusive: false }
    }
}

fn read_scalar(schema: &Value) -> Node {
    let examples = schema.get("default").into_iter().chain(elements(&schema["examples"])).chain(schema.get("example"));
    let format = schema["format"].as_str().or(schema["contentEncoding"].as_str());
    Node {
        types: types(schema),
        implied: implied_types(schema),
        listed: schema.get("const").map(|only| vec![only.clone()]).or_else(|| schema["enum"].as_array().cloned()),
        suggested: examples.cloned().collect(),
        has_default: schema.get("default").is_some(),
        format: format.and_then(Role::of_format),
        described: schema["description"].as_str().and_then(Role::of_description),
        offered: schema["description"].as_str().map(text::offered).unwrap_or_default(),
        bounds: Bound::read(schema),
        multiple_of: schema["multipleOf"].as_f64().filter(|&step| step > 0.0),
        length: span(schema, "minLength", "maxLength"),
        pattern: schema["pattern"].as_str().map(Pattern::new),
        ..Node::default()
    }
}

fn types(schema: &Value) -> Types {
    match &schema["type"] {
        _ if *schema == false => Types::NONE,
        Value::String(name) => Types::named(name),
        Value::Array(names) => {
            names.iter().filter_map(Value::as_str).fold(Types::NONE, |all, name| all | Types::named(name))
        }
        _ => Types::default(),
    }
}

fn implied_types(schema: &Value) -> Option<Types> {
    members(schema).find_map(|(keyword, _)| match keyword.as_str() {
        "properties" | "required" | "patternProperties" | "additionalProperties" | "minProperties" => {
            Some(Types::OBJECT)
        }
        "items" | "prefixItems" | "contains" | "minItems" => Some(Types::ARRAY),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => Some(Types::NUMBER),
        _ => None,
    })
}

fn span(schema: &Value, min: &str, max: &str) -> Span {
    Span { min: size(&schema[min]).unwrap_or(0), max: size(&schema[max]).unwrap_or(usize::MAX) }
}

fn size(value: &Value) -> Option<usize> {
    as_integer(value).map(|size| usize::try_from(size.max(0)).unwrap_or(usize::MAX))
}

pub fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn strings(value: &Value) -> Vec<String> {
    elements(value).iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
