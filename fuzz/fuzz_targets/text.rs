//! Fuzzes [`tessir_fuzz::text`].
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| tessir_fuzz::text(input));

libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], len: usize, most: usize, seed: u32| {
    match tessir_fuzz::edit_tokens(&buffer[..len], seed).filter(|edited| edited.len() <= most) {
        Some(edited) => {
            buffer[..edited.len()].copy_from_slice(&edited);
            edited.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(buffer, len, most),
    }
});
