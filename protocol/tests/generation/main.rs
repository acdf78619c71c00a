//! Value generation, seen from outside. The `jsonschema` crate is the second opinion on what is valid.

mod corpus;
mod hostile;
mod inert;
mod requests;
mod samples;
mod schemas;
mod shrinking;

use mcpassay_protocol::generate::Generator;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use serde_json::Value;

fn generator(schema: &Value) -> Generator {
    Generator::new(schema).unwrap_or_else(|problem| panic!("{schema}: {problem:?}"))
}

fn rng(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// What every method makes of a schema, valid or not.
fn everything(generator: &Generator, rounds: usize) -> Vec<Value> {
    let mut rng = rng(7);
    let mut values = generator.examples();
    values.extend(generator.boundaries().into_iter().chain(generator.invalid()).map(|sample| sample.value));
    for _ in 0..rounds {
        let random = generator.random(&mut rng);
        values.extend(random.as_ref().and_then(|value| generator.mutate(value, &mut rng)));
        values.extend(random);
        values.extend(generator.almost_valid(&mut rng).map(|sample| sample.value));
    }
    values
}
