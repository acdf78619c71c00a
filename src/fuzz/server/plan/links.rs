//! Which operation's handles fit which other's arguments: guessed from names, then tried.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use mcpassay_protocol::generate::{Sample, is_guarded, split_name};
use rand::{Rng, RngExt, seq::IndexedRandom};
use serde_json::Value;

use super::handles::{Handle, Origin, each_scalar, harvest, names_a_key, names_a_page};
use crate::{
    catalogue::capture::{Capture, Conversion},
    fuzz::server::{
        case::{Binding, Call, Case},
        operation::Operation,
    },
    probe::set_at,
    transcript::Exchange,
};

const CANDIDATES_PER_SLOT: usize = 4;
const LINKS_PER_SLOT: usize = 2;
/// How far below the best a second link's affinity may be.
const RIVALRY: i32 = 4;
/// The affinity of a handle that only looks like an identity.
const KEY_AFFINITY: i32 = 2;
/// How many producers may stand behind one another.
const MAX_CHAIN: usize = 3;
const CREATING_VERBS: [&str; 18] = [
    "create", "add", "put", "set", "open", "new", "make", "register", "insert", "write", "save", "store", "start",
    "begin", "lock", "acquire", "reserve", "define",
];

/// An argument that a handle could go into.
#[derive(Clone, Debug)]
struct Slot {
    pointer: String,
    name: String,
    conversion: Conversion,
    is_required: bool,
}

#[derive(Clone)]
pub struct Link {
    slot: Slot,
    producer: Arc<Operation>,
    handle: Handle,
    affinity: i32,
}

/// Links to try together.
#[derive(Clone, Default)]
pub struct Guess {
    pub links: Vec<Link>,
    /// Another handle is likelier to belong there.
    pub is_long_shot: bool,
}

/// What has been learned about one operation.
#[derive(Default)]
struct Facts {
    /// Arguments with which it succeeded.
    working: Option<Value>,
    /// It succeeded with no handle.
    stands_alone: bool,
    handles: Vec<Handle>,
    links: Vec<Link>,
}

pub struct Knowledge {
    pub operations: Vec<Arc<Operation>>,
    facts: Vec<Facts>,
}

impl Knowledge {
    pub fn new(operations: Vec<Arc<Operation>>) -> Self {
        Self { facts: operations.iter().map(|_| Facts::default()).collect(), operations }
    }

    pub fn stands_alone(&self, operation: &Operation) -> bool {
        self.facts[operation.index].stands_alone
    }

    /// A call with arguments that worked, or else with plain ones.
    pub fn usual_call(&self, operation: &Arc<Operation>) -> Call {
        Call::new(operation, self.facts[operation.index].working.as_ref().unwrap_or(&operation.plain).clone())
    }

    pub fn producers_of(&self, consumer: &Operation) -> impl Iterator<Item = usize> {
        self.facts[consumer.index].links.iter().map(|link| link.producer.index)
    }

    /// The operations that take a handle which `first` gives or takes.
    pub fn followers(&self, first: &Operation) -> impl Iterator<Item = &Arc<Operation>> {
        let is_shared = move |producer| producer == first.index || self.producers_of(first).any(|own| own == producer);
        self.operations.iter().filter(move |other| self.producers_of(other).any(is_shared))
    }

    /// Calls with a boundary value in an argument that takes no handle. What they store may harm only a later call.
    pub fn edge_calls(&self, operation: &Arc<Operation>) -> Vec<Call> {
        let links = &self.facts[operation.index].links;
        let is_free = |sample: &Sample| links.iter().all(|link| link.slot.pointer != sample.pointer);
        let edges = operation.generator.boundaries().into_iter().filter(is_free);
        edges.map(|sample| Call::new(operation, sample.value)).collect()
    }

    /// Takes in that `call` succeeded, with these links. Says whether that revealed handles.
    pub fn learn(&mut self, call: &Call, links: &[Link], exchange: &Exchange) -> bool {
        let facts = &mut self.facts[call.operation.index];
        // Success with every argument replaced proves nothing about each, if less was enough.
        let is_telling = facts.working.is_none() || links.iter().all(|link| link.is_likely());
        for link in links.iter().filter(|_| is_telling) {
            let known = || facts.links.iter().filter(|known| known.slot.pointer == link.slot.pointer);
            // Any small number may happen to be an id, so a link that is far less likely than another is chance.
            let is_rival =
                |known: &Link| known.producer.index != link.producer.index && known.affinity <= link.affinity + RIVALRY;
            if known().count() < LINKS_PER_SLOT && known().all(is_rival) {
                facts.links.push(link.clone());
            }
        }
        facts.stands_alone |= links.is_empty();
        if facts.working.is_some() && !facts.handles.is_empty() {
            return false;
        }
        facts.working.get_or_insert_with(|| call.arguments.clone());
        facts.handles = harvest(exchange);
        facts.handles.extend(chosen_names(call));
        !facts.handles.is_empty()
    }

    /// Sets of links to try, for each operation that has none yet.
    pub fn guesses(&self) -> Vec<(Arc<Operation>, Guess)> {
        let unlinked = self.operations.iter().filter(|operation| self.facts[operation.index].links.is_empty());
        unlinked
            .flat_map(|consumer| self.guesses_for(consumer).into_iter().map(|guess| (consumer.clone(), guess)))
            .collect()
    }

    /// An operation that never succeeded may need more state than a guess gave it, so its likeliest links stand.
    pub fn settle(&mut self) {
        for consumer in self.operations.clone() {
            if self.facts[consumer.index].links.is_empty() {
                let best = slots(&consumer)
                    .into_iter()
                    .filter_map(|slot| self.candidates(&consumer, &slot).into_iter().next());
                self.facts[consumer.index].links =
                    best.filter(|link| link.is_likely() && link.affinity > KEY_AFFINITY).collect();
            }
        }
    }

    fn guesses_for(&self, consumer: &Operation) -> Vec<Guess> {
        let by_slot: Vec<_> = slots(consumer).iter().map(|slot| self.candidates(consumer, slot)).collect();
        let (mut guesses, mut wild) = (Vec::new(), Vec::new());
        for link in by_slot.iter().flatten() {
            let is_other = |other: &&Link| other.slot.is_required && other.slot.pointer != link.slot.pointer;
            let others = by_slot.iter().filter_map(|candidates| candidates.first()).filter(is_other);
            guesses.push([link].into_iter().chain(others.filter(|other| other.is_likely())).cloned().collect());
            // `from` and `to` may both want the same kind of handle.
            let alike = |other: &&Link| {
                other.slot.conversion == link.slot.conversion && other.handle.origin == link.handle.origin
            };
            let same_kind = by_slot.iter().flatten().filter(|other| other.producer.index == link.producer.index);
            let all: Vec<_> =
                [link].into_iter().chain(same_kind.filter(is_other).filter(alike)).take(2).cloned().collect();
            wild.extend((all.len() > 1 && !self.stands_alone(consumer)).then_some(all));
        }
        let is_outdone = |link: &Link| {
            by_slot
                .iter()
                .flatten()
                .any(|other| other.slot.pointer == link.slot.pointer && other.affinity > link.affinity)
        };
        let guess = |links: Vec<Link>| Guess { is_long_shot: links.iter().any(is_outdone), links };
        guesses.into_iter().chain(wild).map(guess).collect()
    }

    fn candidates(&self, consumer: &Operation, slot: &Slot) -> Vec<Link> {
        let is_desperate = slot.is_required && !self.stands_alone(consumer);
        let offered = self
            .operations
            .iter()
            .flat_map(|producer| self.facts[producer.index].handles.iter().map(move |handle| (producer, handle)));
        let mut links: Vec<_> = offered
            .filter(|(producer, _)| may_feed(producer, consumer, slot))
            .map(|(producer, handle)| Link::new(slot, consumer, producer, handle))
            .filter(|link| link.is_likely() || (is_desperate && link.handle.is_key))
            .collect();
        links.sort_by_key(|link| Reverse(link.affinity));
        links.into_iter().filter(|link| link.fits(consumer)).take(CANDIDATES_PER_SLOT).collect()
    }

    /// Adds `call` to `case`, after whatever must produce its handles. The argument at `keep` stays as it is.
    pub fn append(&self, case: &mut Case, call: Call, keep: Option<&str>, rng: &mut impl Rng) {
        let links = self.choose_links(case, &call, rng);
        let is_free = |link: &Link| keep.is_none_or(|kept| kept.is_empty() || !link.slot.pointer.starts_with(kept));
        let links: Vec<_> = links.into_iter().filter(is_free).collect();
        self.append_linked(case, call, &links, MAX_CHAIN, rng);
    }

    /// Calls of an operation that takes its own cursor, each with that of the one before.
    pub fn pages(&self, operation: &Arc<Operation>, pages: usize, rng: &mut impl Rng) -> Case {
        let own = self.facts[operation.index].links.iter().find(|link| link.producer.index == operation.index);
        let mut case = Case::default();
        self.append(&mut case, self.usual_call(operation), own.map(|link| link.slot.pointer.as_str()), rng);
        for link in std::iter::repeat_n(own, pages).flatten() {
            let (source, mut next) = (case.calls.len() - 1, Call { captures: Vec::new(), ..case.last().clone() });
            make_room(&mut next, &link.slot.pointer);
            next.bindings.retain(|binding| binding.pointer != link.slot.pointer);
            next.bindings
                .push(Binding { pointer: link.slot.pointer.clone(), template: link.template(&mut case, source) });
            case.calls.push(next);
        }
        case
    }

    pub fn append_linked(&self, case: &mut Case, mut call: Call, links: &[Link], depth: usize, rng: &mut impl Rng) {
        let mut used = Vec::new();
        for link in links {
            if !make_room(&mut call, &link.slot.pointer) {
                continue;
            }
            let Some(source) = self.source(case, link, &used, depth, rng) else { continue };
            used.push((source, &link.handle.origin));
            call.bindings.push(Binding { pointer: link.slot.pointer.clone(), template: link.template(case, source) });
        }
        case.calls.push(call);
    }

    /// One link for each slot that is to be filled, by preference from a producer that the case already has.
    fn choose_links(&self, case: &Case, call: &Call, rng: &mut impl Rng) -> Vec<Link> {
        let facts = &self.facts[call.operation.index];
        let mut links: Vec<_> = facts.links.iter().collect();
        let is_present = |link: &Link| case.calls.iter().any(|earlier| earlier.operation.index == link.producer.index);
        let sign = if rng.random_ratio(1, 8) { 1 } else { -1 };
        links.sort_by_key(|link| (!is_present(link), sign * link.affinity));
        let mut slots = HashSet::new();
        links.retain(|link| slots.insert(&link.slot.pointer));
        let is_needed = |link: &Link| link.slot.is_required && (!facts.stands_alone || names_a_key(&link.slot.name));
        links.into_iter().filter(|link| is_needed(link) || rng.random_ratio(1, 3)).cloned().collect()
    }

    /// The index of a call of the link's producer: mostly the first that is there, so that calls meet on one handle.
    fn source(
        &self,
        case: &mut Case,
        link: &Link,
        used: &[(usize, &Origin)],
        depth: usize,
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let may_share = depth == MAX_CHAIN && rng.random_ratio(1, 6);
        let is_source = |index: &usize| {
            let call = &case.calls[*index];
            let is_taken = used.contains(&(*index, &link.handle.origin));
            call.operation.index == link.producer.index && !call.cancel && (may_share || !is_taken)
        };
        let present: Vec<_> = (0..case.calls.len()).filter(is_source).collect();
        let chosen = if rng.random_ratio(3, 4) { present.first() } else { present.choose(rng) };
        chosen.copied().or_else(|| {
            let (producer, depth) = (self.usual_call(&link.producer), depth.checked_sub(1)?);
            let mut links = self.choose_links(case, &producer, rng);
            links.retain(|link| link.slot.is_required);
            self.append_linked(case, producer, &links, depth, rng);
            Some(case.calls.len() - 1)
        })
    }
}

impl Link {
    fn new(slot: &Slot, consumer: &Operation, producer: &Arc<Operation>, handle: &Handle) -> Self {
        let nouns = |texts: &[&str]| -> HashSet<String> {
            let words = split_name(&texts.join(" "));
            let nouns = words.split(' ').filter(|word| word.len() > 2 && *word != "get");
            nouns.map(|word| word.trim_end_matches('s').to_owned()).collect()
        };
        let offered = nouns(&[&handle.name, &producer.name, handle.sample.as_str().unwrap_or_default()]);
        let shared = |text: &str| i32::from(!nouns(&[text]).is_disjoint(&offered));
        let is_listed = matches!(&handle.origin, Origin::Returned(capture) if capture.json.as_ref().unwrap_or(&capture.at).contains("/0/"));
        let affinity = 3 * i32::from(slot.name == handle.name)
            + KEY_AFFINITY * i32::from(handle.is_key)
            + 3 * shared(&slot.name)
            + 2 * shared(&consumer.name)
            + 3 * i32::from(creates(producer))
            - i32::from(is_listed || matches!(handle.origin, Origin::Chosen(_)));
        Self { slot: slot.clone(), producer: producer.clone(), handle: handle.clone(), affinity }
    }

    fn is_likely(&self) -> bool {
        let is_returned = matches!(self.handle.origin, Origin::Returned(_));
        let is_named_alike = self.slot.name.rsplit(' ').next() == self.handle.name.rsplit(' ').next();
        let are_pages = names_a_page(&self.slot.name) && names_a_page(&self.handle.name);
        self.handle.is_key
            && (self.slot.name == self.handle.name
                || are_pages
                || names_a_key(&self.slot.name) && (is_returned || is_named_alike))
    }

    fn fits(&self, consumer: &Operation) -> bool {
        self.slot
            .conversion
            .apply(&self.handle.sample)
            .is_some_and(|sample| takes(consumer, &self.slot.pointer, sample))
    }

    /// Makes the call at `source` yield the handle, and gives what stands for it in later calls.
    fn template(&self, case: &mut Case, source: usize) -> String {
        let number = case.calls.iter().map(|call| call.captures.len()).sum::<usize>() + 1;
        let producer = &mut case.calls[source];
        match &self.handle.origin {
            Origin::Chosen(pointer) => {
                if !producer.is_bound(pointer) && make_room(producer, pointer) {
                    producer
                        .bindings
                        .push(Binding { pointer: pointer.clone(), template: format!("${{unique}}{source}") });
                }
                let bound = producer.bindings.iter().find(|binding| binding.pointer == *pointer);
                bound.map_or_else(|| "${unique}".to_owned(), |binding| binding.template.clone())
            }
            Origin::Returned(capture) => {
                let needs_converting = self.handle.sample.is_string() != (self.slot.conversion == Conversion::String);
                let capture =
                    Capture { conversion: needs_converting.then_some(self.slot.conversion), ..capture.clone() };
                let known = producer.captures.iter().find(|(_, known)| *known == capture).map(|(name, _)| name.clone());
                let name = known.unwrap_or_else(|| {
                    let name = format!("{}{number}", self.handle.name.replace(' ', "_"));
                    producer.captures.push((name.clone(), capture));
                    name
                });
                format!("${{{name}}}")
            }
        }
    }
}

/// A cursor goes back to where it came from; nothing else feeds itself, and the protocol's cursors go nowhere else.
fn may_feed(producer: &Operation, consumer: &Operation, slot: &Slot) -> bool {
    let is_list = |operation: &Operation| operation.method.ends_with("/list");
    match producer.index == consumer.index {
        true => !slot.is_required && (names_a_page(&slot.name) || slot.name.ends_with("token")),
        false => !is_list(producer) && !is_list(consumer) && consumer.method != "completion/complete",
    }
}

fn creates(operation: &Operation) -> bool {
    operation.is_tool() && split_name(&operation.name).split(' ').any(|word| CREATING_VERBS.contains(&word))
}

fn takes(operation: &Operation, pointer: &str, value: Value) -> bool {
    let mut arguments = operation.full.clone();
    set_at(&mut arguments, pointer, value);
    operation.accepts(&arguments)
}

/// Arguments that could reach another machine or run something keep their inert values.
fn slots(operation: &Operation) -> Vec<Slot> {
    let mut slots = Vec::new();
    each_scalar(&operation.full, &mut |pointer, name, value| {
        if !is_guarded(name) && !value.as_str().is_some_and(|text| text.contains(['.', ':'])) {
            let conversion = if value.is_string() { Conversion::String } else { Conversion::Number };
            let is_required = operation.plain.pointer(pointer).is_some();
            slots.push(Slot { pointer: pointer.to_owned(), name: split_name(name), conversion, is_required });
        }
    });
    slots
}

/// The pointers of the arguments that any word could go into.
pub fn text_slots(operation: &Operation) -> impl Iterator<Item = String> + use<> {
    slots(operation).into_iter().filter(|slot| slot.conversion == Conversion::String).map(|slot| slot.pointer)
}

/// Names that the caller gives to what a call creates.
fn chosen_names(call: &Call) -> impl Iterator<Item = Handle> {
    let sample = Value::from("m00a1b20");
    let slots = slots(&call.operation).into_iter().filter(|_| creates(&call.operation));
    slots.filter(|slot| slot.is_required && names_a_key(&slot.name) && !call.is_bound(&slot.pointer)).filter_map(
        move |slot| {
            let handle = Handle {
                name: slot.name,
                origin: Origin::Chosen(slot.pointer.clone()),
                sample: sample.clone(),
                is_key: true,
            };
            takes(&call.operation, &slot.pointer, sample.clone()).then_some(handle)
        },
    )
}

/// Brings in the optional argument that holds `pointer`, if it is missing. False if there is still no such place.
fn make_room(call: &mut Call, pointer: &str) -> bool {
    let top = pointer[1..].find('/').map_or(pointer, |end| &pointer[..=end]);
    if call.arguments.pointer(top).is_none()
        && let Some(value) = call.operation.full.pointer(top)
    {
        set_at(&mut call.arguments, top, value.clone());
    }
    call.arguments.pointer(pointer).is_some()
}
