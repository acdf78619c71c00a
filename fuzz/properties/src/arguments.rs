//! Values made from a schema. The input is a schema, then edits; it also makes the random choices.

use mcpassay_protocol::{
    generate::{Generator, MAX_SAMPLES, Sample, shrink},
    json,
    schema::Validity,
};
use serde_json::Value;

use crate::input::{Choices, document, split_pointer};

/// Of each series, this many are validated again.
const RECHECKED: usize = 16;

pub fn check(data: &[u8]) {
    let Some(schema) = document(data) else { return };
    let Ok(generator) = Generator::new(&schema) else { return };
    let draw = || {
        let mut choices = Choices::new(data);
        let random = generator.random(&mut choices);
        let mutated = random.as_ref().and_then(|random| generator.mutate(random, &mut choices));
        (random, mutated, generator.almost_valid(&mut choices))
    };
    let drawn = draw();
    assert_eq!(drawn, draw(), "the same choices give other values for {schema}");
    let (random, mutated, almost_valid) = drawn;
    assert!(mutated.is_none() || mutated != random, "a mutation changes nothing for {schema}");

    for value in generator.examples().iter().chain(&random).chain(&mutated) {
        assert_eq!(verdict_on_the_wire(&generator, value), Validity::Valid, "{value} for {schema}");
        assert!(shrink(value).take(RECHECKED).all(|simpler| simpler != *value), "{value} shrinks to itself");
    }
    for (samples, is_valid) in
        [(generator.boundaries(), true), (generator.invalid(), false), (Vec::from_iter(almost_valid), false)]
    {
        assert!(samples.len() <= MAX_SAMPLES);
        for Sample { value, pointer, broken, what, .. } in samples.iter().take(RECHECKED) {
            let claims = (broken.is_none(), verdict_on_the_wire(&generator, value) == Validity::Valid);
            assert_eq!(claims, (is_valid, is_valid), "{value} ({what}) for {schema}");
            assert!(value.pointer(split_pointer(pointer).0).is_some(), "{pointer} is outside {value} for {schema}");
        }
    }
}

/// What is said of a value must be true of the bytes that a server gets.
fn verdict_on_the_wire(generator: &Generator, value: &Value) -> Validity {
    let received = json::parse(value.to_string().as_bytes()).expect("a generated value can be read back");
    generator.validator().validate(&received)
}
