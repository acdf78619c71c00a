#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| mcpassay_properties::templates::check(data));
