//! Fuzzes [`tessir_fuzz::programs`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::programs(input));
