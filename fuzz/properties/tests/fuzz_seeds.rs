//! Each target's seeds, as they are and with random bytes after them.

use std::{fs, panic::catch_unwind, path::Path};

use mcpassay::faults;
use mcpassay_reference_server::demo;
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn replay(target: &str, check: fn(&[u8]), tails: usize) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../seeds").join(target);
    for entry in fs::read_dir(folder).unwrap() {
        let (path, mut rng) = (entry.unwrap().path(), Xoshiro256PlusPlus::seed_from_u64(0));
        let seed = fs::read(&path).unwrap();
        for round in 0..=tails {
            let length = if round == 0 { 0 } else { rng.random_range(1..=8) << (round % 5) };
            let input: Vec<u8> = seed.iter().copied().chain((0..length).map(|_| rng.random())).collect();
            assert!(catch_unwind(|| check(&input)).is_ok(), "{} as b\"{}\"", path.display(), input.escape_ascii());
        }
    }
}

macro_rules! targets {
    ($($target:ident: $tails:literal,)*) => {$(
        #[test]
        fn $target() {
            replay(stringify!($target), mcpassay_properties::$target::check, $tails);
        }
    )*};
}

targets! {
    arguments: 10,
    framing: 100,
    gateway: 10,
    headers: 100,
    resolver_raw: 30,
    resolver_structured: 3,
    rules: 10,
    sealed_state: 30,
    shapes: 100,
    templates: 20,
    tool_gate: 100,
}

#[test]
#[should_panic(expected = "jsonrpc/")]
fn the_gateway_target_notices_a_fault() {
    let fault = faults::stack(&["id-stringified".to_owned()]).unwrap();
    mcpassay_properties::gateway::check_against(fault.wrap_http(demo::builder().build().unwrap().http()), b"");
}
