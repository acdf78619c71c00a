#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| mcpassay_properties::sealed_state::check(data));
