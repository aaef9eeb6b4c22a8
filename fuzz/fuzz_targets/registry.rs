//! Fuzzes [`tessir_fuzz::registry`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::registry(input));
