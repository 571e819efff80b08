//! The reader of whole files: hex lists, Markdown, and the naming of other formats.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spvlab_fuzz::properties::file(bytes);
});
