//! Everything that a server can be asked to do, in one form: a method, and a schema for what varies.

use std::collections::{BTreeMap, HashSet};

use mcpassay_protocol::{
    Revision,
    generate::{self, Generator},
    meta,
    meta::LOG_LEVELS,
    schema::Validity,
};
use serde_json::{Map, Value, json};

use crate::{
    cases::literal,
    discover::{List, Offer},
    probe::{ToolPolicy, full_capabilities, set_at},
    report::words::{clip, count},
    run::Lane,
};

/// How many entries of one list are fuzzed. Which ones depends on the seed.
const MAX_ENTRIES: usize = 200;
/// A resource that says it is larger is not read.
const MAX_RESOURCE_BYTES: u64 = 1 << 20;
/// How many resources are subscribed to.
const SUBSCRIBED: usize = 4;

pub struct Operation {
    /// Its place among all operations.
    pub index: usize,
    /// What a message calls it: "tool `search`".
    pub label: String,
    pub name: String,
    pub method: &'static str,
    pub revisions: Vec<Revision>,
    pub generator: Generator,
    /// Ordinary arguments: the user's example, or else only the required ones.
    pub plain: Value,
    /// Ordinary arguments with the optional ones.
    pub full: Value,
    /// Its share of the time. A tool with one argument has 1.
    pub weight: f64,
    /// The parameters that do not vary.
    fixed: Value,
    place: Place,
}

/// Where the arguments go.
enum Place {
    /// Into the object at this pointer in the parameters.
    Members(&'static str),
    /// Into this template, which gives the `uri`.
    Template(String),
}

/// An operation before its schema is compiled.
struct Sketch {
    label: String,
    name: String,
    method: &'static str,
    schema: Value,
    fixed: Value,
    place: Place,
    weight: f64,
}

/// The operations of all lanes, and notes on what was left out.
pub fn survey(lanes: &[Lane], examples: &BTreeMap<String, Value>, seed: u64) -> (Vec<Operation>, Vec<String>) {
    let (mut operations, mut notes) = (Vec::<Operation>::new(), Vec::new());
    for lane in lanes {
        let mut survey = Survey { offer: &lane.offer, seed, notes: Vec::new() };
        for sketch in survey.sketches(&lane.session().probe().policy) {
            if let Some(known) =
                operations.iter_mut().find(|known| known.label == sketch.label && known.fixed == sketch.fixed)
            {
                known.revisions.push(lane.offer.revision);
                continue;
            }
            let (label, example) =
                (sketch.label.clone(), examples.get(&sketch.name).filter(|_| sketch.method == "tools/call"));
            match sketch.compile(operations.len(), lane.offer.revision, example) {
                Some(operation) => operations.push(operation),
                None => survey
                    .notes
                    .push(format!("No arguments could be made for {label}; give an example in mcpassay.toml.")),
            }
        }
        // Every revision has much the same to say.
        if notes.is_empty() {
            notes = survey.notes;
        }
    }
    (operations, notes)
}

impl Operation {
    pub fn is_tool(&self) -> bool {
        self.method == "tools/call"
    }

    pub fn accepts(&self, arguments: &Value) -> bool {
        self.generator.validator().validate(arguments) == Validity::Valid
    }

    /// A step's `params`. At each pointer of `variables`, that template stands in for the argument.
    pub fn params<'a>(&self, arguments: &Value, variables: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
        let mut params = literal(&self.fixed);
        match &self.place {
            Place::Members(pointer) => {
                let mut arguments = literal(arguments);
                variables.for_each(|(at, template)| set_at(&mut arguments, at, template.into()));
                match (params.pointer_mut(pointer), arguments) {
                    (Some(Value::Object(fixed)), Value::Object(members)) => fixed.extend(members),
                    (_, arguments) => set_at(&mut params, pointer, arguments),
                }
            }
            Place::Template(template) => params["uri"] = expand(template, arguments, variables.collect()).into(),
        }
        params
    }
}

/// Expansion would percent-encode `${name}`, so a marker keeps its place.
fn expand(template: &str, arguments: &Value, variables: Vec<(&str, &str)>) -> String {
    let markers: Vec<_> = (0..variables.len()).map(|number| format!("MCPASSAY{number}VARIABLE")).collect();
    let marked = variables.iter().zip(&markers).map(|((at, _), marker)| (at.trim_start_matches('/'), marker.as_str()));
    let given =
        arguments.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    let uri = generate::template_uri_with(template, &marked.chain(given).collect::<Vec<_>>()).unwrap_or_default();
    markers.iter().zip(&variables).fold(uri, |uri, (marker, (_, variable))| uri.replace(marker, variable))
}

impl Sketch {
    fn new(kind: &str, name: &str, method: &'static str, fixed: Value, weight: f64) -> Self {
        let label = if kind.is_empty() { name.to_owned() } else { format!("{kind} `{}`", clip(name, 80)) };
        Self { label, name: name.to_owned(), method, schema: strings([], []), fixed, place: Place::Members(""), weight }
    }

    fn of_method(method: &'static str, schema: Value) -> Self {
        Self { schema, ..Self::new("", method, method, json!({}), 0.05) }
    }

    /// The words of `description` become candidates for the arguments.
    fn taking(self, mut schema: Value, place: Place, description: &Value) -> Self {
        if let (Some(members), Some(description)) = (schema.as_object_mut(), description.as_str()) {
            let own = members.get("description").and_then(Value::as_str).unwrap_or_default();
            members.insert("description".into(), format!("{own} {description}").into());
        }
        let breadth = schema["properties"].as_object().map_or(0, Map::len).min(9) as f64;
        Self { weight: self.weight * breadth.sqrt().max(0.5), schema, place, ..self }
    }

    fn compile(self, index: usize, revision: Revision, example: Option<&Value>) -> Option<Operation> {
        let Self { label, name, method, schema, fixed, place, weight } = self;
        let generator = Generator::new(&schema).or_else(|_| Generator::new(&strings([], []))).ok()?;
        let plain = example.cloned().or_else(|| generator.minimal()).filter(Value::is_object)?;
        let full = generator.full().filter(Value::is_object).unwrap_or_else(|| plain.clone());
        Some(Operation {
            index,
            label,
            name,
            method,
            revisions: vec![revision],
            generator,
            plain,
            full,
            weight,
            fixed,
            place,
        })
    }
}

/// The schema of an object whose members are strings, given with their descriptions.
fn strings<'a>(
    members: impl IntoIterator<Item = (&'a str, &'a str)>,
    required: impl IntoIterator<Item = &'a str>,
) -> Value {
    let member = |(name, description)| (name, json!({"type": "string", "description": description}));
    let properties: Value = members.into_iter().map(member).collect();
    json!({"type": "object", "properties": properties, "required": required.into_iter().collect::<Vec<_>>()})
}

struct Survey<'a> {
    offer: &'a Offer,
    seed: u64,
    notes: Vec<String>,
}

impl<'a> Survey<'a> {
    fn sketches(&mut self, policy: &ToolPolicy) -> Vec<Sketch> {
        let listed = self.offer.catalog.listing(List::Tools).keys().collect::<HashSet<_>>();
        let closed = listed.iter().filter(|name| !policy.allows(name)).count();
        if closed > 0 {
            let tools = count(listed.len(), "tool");
            self.notes.push(format!(
                "{closed} of {tools} are not marked read-only and were not fuzzed; --allow-tool GLOB adds them."
            ));
        }
        let mut sketches = Vec::new();
        for (name, tool) in self.entries(List::Tools, |name, _| policy.allows(name)) {
            sketches.extend(self.calls(name, tool));
        }
        for (name, prompt) in self.entries(List::Prompts, |_, _| true) {
            sketches.extend(self.prompt(name, prompt));
        }
        for (template, entry) in self.entries(List::Templates, |_, _| true) {
            sketches.extend(self.template(template, entry));
        }
        let is_small = |_: &str, entry: &Value| entry["size"].as_u64().is_none_or(|size| size <= MAX_RESOURCE_BYTES);
        let resources = self.entries(List::Resources, is_small);
        let weight = 0.3 / resources.len().max(6) as f64;
        sketches.extend(
            resources
                .iter()
                .map(|(uri, _)| Sketch::new("resource", uri, "resources/read", json!({"uri": uri}), weight)),
        );
        sketches.extend(self.protocol_methods());
        sketches
    }

    fn entries(&mut self, list: List, is_wanted: impl Fn(&str, &Value) -> bool) -> Vec<(&'a str, &'a Value)> {
        let named =
            self.offer.catalog.listing(list).entries().filter_map(|entry| Some((entry[list.key()].as_str()?, entry)));
        let mut entries: Vec<_> = named.filter(|(name, entry)| is_wanted(name, entry)).collect();
        if entries.len() > MAX_ENTRIES {
            let (total, what) = (entries.len(), list.member());
            self.notes.push(format!("{MAX_ENTRIES} of the {total} {what} were fuzzed; another seed takes others."));
            entries.rotate_left(self.seed.wrapping_mul(MAX_ENTRIES as u64) as usize % total);
            entries.truncate(MAX_ENTRIES);
        }
        entries
    }

    /// The plain call, and the call as a task where the server has those.
    fn calls(&self, name: &str, tool: &Value) -> Vec<Sketch> {
        let call = |fixed, weight| {
            let sketch = Sketch::new("tool", name, "tools/call", fixed, weight);
            sketch.taking(tool["inputSchema"].clone(), Place::Members("/arguments"), &tool["description"])
        };
        let support = tool["execution"]["taskSupport"].as_str();
        let as_task = match self.offer.revision.is_modern() {
            true => self.has_tasks().then(|| json!({"name": name, "_meta": self.task_meta()})),
            false => matches!(support, Some("optional" | "required")).then(|| json!({"name": name, "task": {}})),
        };
        [call(json!({"name": name}), 1.0)].into_iter().chain(as_task.map(|fixed| call(fixed, 0.1))).collect()
    }

    fn prompt(&self, name: &str, prompt: &Value) -> Vec<Sketch> {
        let arguments = prompt["arguments"].as_array().into_iter().flatten();
        let named: Vec<_> = arguments.filter_map(|argument| Some((argument["name"].as_str()?, argument))).collect();
        let described =
            named.iter().map(|(name, argument)| (*name, argument["description"].as_str().unwrap_or_default()));
        let required = named.iter().filter(|(_, argument)| argument["required"] == true).map(|(name, _)| *name);
        let get = Sketch::new("prompt", name, "prompts/get", json!({"name": name}), 0.6);
        let get = get.taking(strings(described, required), Place::Members("/arguments"), &prompt["description"]);
        let reference = json!({"type": "ref/prompt", "name": name});
        [get].into_iter().chain(self.completions(name, &reference, named.iter().map(|(name, _)| *name))).collect()
    }

    fn template(&self, template: &str, entry: &Value) -> Vec<Sketch> {
        let Some(uri) = generate::template_uri(template) else { return Vec::new() };
        let variables = generate::template_variables(template);
        let names = || variables.iter().map(String::as_str);
        let read = Sketch::new("resource", template, "resources/read", json!({"uri": uri}), 0.6);
        // A variable that names a host keeps its inert value.
        let read = match uri.contains(".invalid") {
            true => Sketch { weight: 0.05, ..read },
            false => {
                let schema = strings(names().map(|name| (name, "")), names());
                read.taking(schema, Place::Template(template.to_owned()), &entry["description"])
            }
        };
        let reference = json!({"type": "ref/resource", "uri": template});
        [read].into_iter().chain(self.completions(template, &reference, names())).collect()
    }

    fn completions<'n>(&self, owner: &str, reference: &Value, arguments: impl Iterator<Item = &'n str>) -> Vec<Sketch> {
        let complete = |argument: &str| {
            let fixed = json!({"ref": reference, "argument": {"name": argument}});
            let kind = format!("completion of `{}` in", clip(argument, 80));
            let schema = strings([("value", "")], ["value"]);
            Sketch::new(&kind, owner, "completion/complete", fixed, 0.3).taking(
                schema,
                Place::Members("/argument"),
                &Value::Null,
            )
        };
        arguments.take(if self.offer.declares("/completions") { 8 } else { 0 }).map(complete).collect()
    }

    fn protocol_methods(&self) -> Vec<Sketch> {
        let listings = self.offer.catalog.listings().iter().filter(|listing| listing.works());
        let mut sketches: Vec<_> =
            listings.map(|listing| Sketch::of_method(listing.list.method(), strings([("cursor", "")], []))).collect();
        let is_modern = self.offer.revision.is_modern();
        sketches.push(Sketch::of_method(if is_modern { "server/discover" } else { "ping" }, strings([], [])));
        if !is_modern && self.offer.declares("/logging") {
            let schema = json!({"properties": {"level": {"enum": LOG_LEVELS}}, "required": ["level"]});
            sketches.push(Sketch::of_method("logging/setLevel", schema));
        }
        let can_subscribe = !is_modern && self.offer.declares("/resources/subscribe");
        let uris: Vec<_> = self.offer.catalog.listing(List::Resources).keys().take(SUBSCRIBED).collect();
        for method in
            ["resources/subscribe", "resources/unsubscribe"].into_iter().filter(|_| can_subscribe && !uris.is_empty())
        {
            sketches
                .push(Sketch::of_method(method, json!({"properties": {"uri": {"enum": uris}}, "required": ["uri"]})));
        }
        for method in ["tasks/get", "tasks/cancel"].into_iter().filter(|_| self.has_tasks()) {
            let fixed = if is_modern { json!({"_meta": self.task_meta()}) } else { json!({}) };
            sketches.push(Sketch { fixed, ..Sketch::of_method(method, strings([("taskId", "")], ["taskId"])) });
        }
        sketches
    }

    fn has_tasks(&self) -> bool {
        self.offer.declares("/tasks") || self.offer.capabilities["extensions"].get(meta::TASKS_EXTENSION).is_some()
    }

    fn task_meta(&self) -> Value {
        let mut capabilities = full_capabilities(self.offer.revision);
        capabilities["extensions"] = json!({meta::TASKS_EXTENSION: {}});
        json!({meta::CLIENT_CAPABILITIES: capabilities})
    }
}
