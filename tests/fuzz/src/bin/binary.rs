//! The reader of binaries, the disassembler and the loader.

#![no_main]

use spvlab::Input;
use spvlab_fuzz::properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(input) = Input::from_binary(bytes) {
        properties::listing(&input.words, &input.names);
        properties::loading(&input.words);
    }
});
