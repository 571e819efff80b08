//! The alignment of two binaries, of which the second starts at the last magic number.

#![no_main]

use spvlab::Input;
use spvlab::grammar::has_magic_number;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(start) = (0..bytes.len()).rfind(|&at| has_magic_number(&bytes[at..])) else { return };
    if let [Ok(before), Ok(after)] = [&bytes[..start], &bytes[start..]].map(Input::from_binary) {
        spvlab_fuzz::properties::alignment(&before, &after);
    }
});
