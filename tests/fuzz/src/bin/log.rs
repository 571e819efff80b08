//! The reader of `--print-all` logs.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spvlab_fuzz::properties::log(&String::from_utf8_lossy(bytes));
});
