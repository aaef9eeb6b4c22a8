//! Fuzzes [`tessir_fuzz::edits`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::edits(input));
