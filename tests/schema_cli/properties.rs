//! The generated schemas, as a test of our validator and inliner.

use mcpassay::fuzz::schema::{generate, oracle};
use mcpassay_protocol::{
    generate::Generator,
    schema::{Validity, inline},
};
use rand::{SeedableRng, rngs::Xoshiro256PlusPlus};
use serde_json::Value;

fn schemas(count: usize) -> impl Iterator<Item = Value> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    (0..count).map(move |_| generate::schema(&mut rng))
}

#[test]
fn our_validator_agrees_with_the_jsonschema_crate() {
    let mut compared = 0;
    for schema in schemas(500) {
        let (Ok(ours), Ok(theirs)) = (Generator::new(&schema), jsonschema::validator_for(&schema)) else { continue };
        for value in oracle::instances(&ours) {
            let verdict = ours.validator().validate(&value);
            if !matches!(verdict, Validity::Undecided(_)) {
                assert_eq!(verdict == Validity::Valid, theirs.is_valid(&value), "{schema} on {value}");
                compared += 1;
            }
        }
    }
    assert!(compared > 3000, "{compared}");
}

#[test]
fn inlining_twice_changes_nothing_more() {
    let mut changed = 0;
    for schema in schemas(1000) {
        if let Ok(once) = inline(&schema) {
            assert_eq!(inline(&once).as_deref(), Ok(&*once));
            changed += usize::from(*once != schema);
        }
    }
    assert!(changed > 300, "{changed}");
}
