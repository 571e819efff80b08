//! The reader of glslang's dumps.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let body = String::from_utf8_lossy(bytes);
    spvlab_fuzz::properties::text(&format!("// Module Version 10000\n{body}"));
});
