//! The parser of rules, their prover, and the pass that applies them.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spvlab_fuzz::properties::rules(&String::from_utf8_lossy(bytes));
});
