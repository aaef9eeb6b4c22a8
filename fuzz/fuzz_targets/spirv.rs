//! Fuzzes [`tessir_fuzz::spirv`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::spirv(input));
