//! Values made from a JSON Schema: valid ones in place of fixtures, and edge cases and near misses for fuzzing.
//!
//! - **Confirmed.** Whatever is called valid or invalid has been through [`Validator`].
//! - **Inert.** Made-up hosts are under `.invalid`, IP addresses are from the documentation ranges, nothing is a
//!   shell, SQL or path payload, and durations and counts stay small. The schema's own defaults, examples and enum
//!   values are used as they are and never edited.
//! - **Bounded.** A schema that asks for too much gets `None`, or fewer samples.
//! - **Deterministic.** The same schema and the same random source give the same values.
//!
//! ```
//! use mcpassay_protocol::generate::Generator;
//! use serde_json::json;
//!
//! let schema = json!({"properties": {"url": {"type": "string"}, "page": {"type": "integer"}}, "required": ["url"]});
//! let generator = Generator::new(&schema).unwrap();
//! assert_eq!(generator.minimal(), Some(json!({"url": "https://example.invalid/"})));
//! assert_eq!(generator.full(), Some(json!({"url": "https://example.invalid/", "page": 1})));
//! ```

mod answers;
mod boundaries;
mod build;
mod containers;
mod fuel;
mod graph;
mod invalid;
mod node;
mod number;
mod pattern;
mod places;
mod requests;
mod role;
mod screen;
mod shape;
mod shrink;
mod special;
mod text;

use std::collections::HashSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use serde_json::Value;

pub use self::answers::{Consent, answer, elicitation_answer, roots_answer, sampling_answer};
pub use self::boundaries::CHOICE;
use self::build::{Builder, Style};
use self::fuel::Fuel;
use self::graph::{Graph, ROOT};
use self::places::{Change, Place};
pub use self::requests::{prompt_arguments, template_uri, template_uri_with, template_variables};
pub use self::role::split_name;
use self::shape::Shape;
pub use self::shrink::shrink;
pub use self::text::words;
use crate::schema::{Problem, Validator, Validity};

/// [`Generator::boundaries`] and [`Generator::invalid`] each give at most this many samples.
pub const MAX_SAMPLES: usize = 1000;

const MAX_EXAMPLES: usize = 16;
const TRIES: usize = 16;

/// A series ends once the validator has given up on this many of its values.
const MAX_UNDECIDED: usize = 8;

/// A whole value that differs from a valid one in one place.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub value: Value,
    /// The JSON pointer of the place. For a missing property, where it would have been.
    pub pointer: String,
    /// The change in a few words, such as `astral characters` or `above the maximum`.
    pub what: String,
    /// What an invalid sample breaks; `None` for a valid one.
    pub broken: Option<Constraint>,
    /// Whether common lenient validators repair this invalid value instead of refusing it: `"1"` for an integer,
    /// `1` for a boolean, `null`, an unknown property.
    pub coercible: bool,
}

/// The kind of constraint that an invalid sample breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Constraint {
    Required,
    Type,
    /// `enum` or `const`.
    Enum,
    Minimum,
    Maximum,
    MultipleOf,
    Length,
    Pattern,
    ItemCount,
    UniqueItems,
    Contains,
    AdditionalProperty,
    PropertyName,
    PropertyCount,
    Dependency,
}

/// A schema prepared once for making many values.
pub struct Generator {
    graph: Graph,
    validator: Validator,
}

impl Generator {
    /// Fails on a schema that the validator cannot use.
    pub fn new(schema: &Value) -> Result<Self, Problem> {
        Ok(Self { validator: Validator::new(schema)?, graph: Graph::new(schema)? })
    }

    /// The validator that confirms this generator's values.
    pub fn validator(&self) -> &Validator {
        &self.validator
    }

    /// An ordinary valid value with required properties only.
    pub fn minimal(&self) -> Option<Value> {
        self.ordinary(Style::Minimal)
    }

    /// An ordinary valid value with as many optional properties as go together.
    pub fn full(&self) -> Option<Value> {
        self.ordinary(Style::Full).or_else(|| self.minimal())
    }

    /// Distinct ordinary values: the schema's own examples, the minimal and the full value, and then the minimal
    /// one with each example of a property.
    pub fn examples(&self) -> Vec<Value> {
        let (fuel, mut rng) = (Fuel::for_a_series(), fixed_rng());
        let minimal = self.minimal();
        let mut builder = Builder::new(&self.graph, &fuel, &mut rng, Style::Minimal);
        let places = minimal.clone().map(|minimal| builder.places(minimal)).unwrap_or_default();
        let suggested = |(place, base): &(Place, Value)| -> Vec<Value> {
            let shapes = Shape::alternatives(&self.graph, &place.ids, &fuel);
            let values = shapes.iter().flat_map(Shape::suggested).filter(|value| !value.is_null()).take(MAX_EXAMPLES);
            values.filter_map(|value| place.put(base, fuel.copy(value)?, &fuel)).collect()
        };
        let (whole, inner) = places.split_at(places.len().min(1));
        let all =
            whole.iter().flat_map(suggested).chain(minimal).chain(self.full()).chain(inner.iter().flat_map(suggested));
        let mut seen = HashSet::new();
        all.filter(|value| seen.insert(value.clone()) && self.accepts(value)).take(MAX_EXAMPLES).collect()
    }

    /// Valid values at the edges of what the schema allows. The places take turns, so any prefix is well spread.
    pub fn boundaries(&self) -> Vec<Sample> {
        self.series(|builder, place| builder.boundaries(place))
    }

    /// Valid values that code may single out: the words and numbers of the descriptions, names that mean something to
    /// a runtime, small numbers, and all of a short range. The places take turns, so any prefix is well spread.
    pub fn special(&self) -> Vec<Sample> {
        self.series(|builder, place| builder.special(place))
    }

    /// Values that each break one constraint. The places take turns, so any prefix is well spread.
    pub fn invalid(&self) -> Vec<Sample> {
        self.series(|builder, place| builder.all_breaks(place))
    }

    /// A valid value, biased to awkward values and to the words of the schema's descriptions.
    pub fn random(&self, rng: &mut impl Rng) -> Option<Value> {
        self.first_valid(rng, Style::Random, |builder, _| builder.value(&[ROOT], "")).or_else(|| self.minimal())
    }

    /// Another valid value that differs from `valid` in one place.
    pub fn mutate(&self, valid: &Value, rng: &mut impl Rng) -> Option<Value> {
        self.first_valid(rng, Style::Random, |builder, _| {
            let (place, old) = builder.random_place(valid)?;
            let new = builder.variation(&place, old).filter(|new| new != old)?;
            place.put(valid, new, builder.fuel)
        })
    }

    /// A random valid value with one constraint broken.
    pub fn almost_valid(&self, rng: &mut impl Rng) -> Option<Sample> {
        let base = self.random(rng)?;
        let fuel = Fuel::for_one_value();
        let mut builder = Builder::new(&self.graph, &fuel, rng, Style::Minimal);
        (0..TRIES).find_map(|_| {
            let (place, valid) = builder.random_place(&base)?;
            let mut changes = builder.breaks(&place, &Shape::of(&self.graph, &place.ids, valid, &fuel)?, valid);
            changes.shuffle(builder.rng);
            let sample = changes.pop()?.apply(&place, &base, &fuel)?;
            (self.confirm(&sample) == Some(true)).then_some(sample)
        })
    }

    fn accepts(&self, value: &Value) -> bool {
        matches!(self.validator.validate(value), Validity::Valid)
    }

    /// Whether the sample is what it claims to be; `None` if the validator cannot tell.
    fn confirm(&self, sample: &Sample) -> Option<bool> {
        match self.validator.validate(&sample.value) {
            Validity::Valid => Some(sample.broken.is_none()),
            Validity::Invalid(_) => Some(sample.broken.is_some()),
            Validity::Undecided(_) => None,
        }
    }

    fn ordinary(&self, style: Style) -> Option<Value> {
        self.first_valid(&mut fixed_rng(), style, |builder, attempt| {
            let style = match attempt {
                0 => style,
                1..8 => Style::Varied,
                _ => Style::Random,
            };
            builder.styled(style, |builder| builder.value(&[ROOT], ""))
        })
    }

    fn first_valid(
        &self,
        rng: &mut dyn Rng,
        style: Style,
        mut attempt: impl FnMut(&mut Builder, usize) -> Option<Value>,
    ) -> Option<Value> {
        let fuel = Fuel::for_one_value();
        let mut builder = Builder::new(&self.graph, &fuel, rng, style);
        (0..TRIES).find_map(|number| attempt(&mut builder, number).filter(|value| self.accepts(value)))
    }

    fn series(&self, changes: impl Fn(&mut Builder, &Place) -> Vec<Change>) -> Vec<Sample> {
        let Some(minimal) = self.minimal() else { return Vec::new() };
        let mut rng = fixed_rng();
        let mut places = Builder::new(&self.graph, &Fuel::for_a_series(), &mut rng, Style::Minimal).places(minimal);
        places.retain(|(_, base)| self.accepts(base));
        let mut turns = Vec::new();
        for (place, base) in &places {
            let fuel = Fuel::for_one_of(if place.pointer.is_empty() { 1 } else { places.len() });
            let changes = changes(&mut Builder::new(&self.graph, &fuel, &mut rng, Style::Minimal), place);
            turns.extend(changes.into_iter().enumerate().map(|(turn, change)| (turn, change, place, base)));
        }
        turns.sort_by_key(|&(turn, ..)| turn);
        let fuel = Fuel::for_a_series();
        self.confirmed(turns.into_iter().filter_map(|(_, change, place, base)| change.apply(place, base, &fuel)))
    }

    fn confirmed(&self, samples: impl Iterator<Item = Sample>) -> Vec<Sample> {
        let (mut confirmed, mut seen, mut undecided) = (Vec::new(), HashSet::new(), 0);
        for sample in samples.filter(|sample| seen.insert((sample.pointer.clone(), sample.value.to_string()))) {
            match self.confirm(&sample) {
                Some(true) => confirmed.push(sample),
                Some(false) => {}
                None => undecided += 1,
            }
            if confirmed.len() == MAX_SAMPLES || undecided == MAX_UNDECIDED {
                break;
            }
        }
        confirmed
    }
}

/// Whether a careless value for a property of this name could reach another machine, run something or cause a wait.
pub fn is_guarded(name: &str) -> bool {
    role::Role::of_name(name).is_some_and(role::Role::is_guarded)
}

/// For the methods that take no random source but may have to try their luck.
fn fixed_rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(0)
}
