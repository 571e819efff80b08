//! The assembler.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spvlab_fuzz::properties::text(&String::from_utf8_lossy(bytes));
});
