//! Fuzzes [`tessir_fuzz::bytecode`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::bytecode(input));
