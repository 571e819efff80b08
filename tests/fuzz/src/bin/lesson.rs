//! The readers of a lesson's file, link and Markdown. The bytes are also packed, as a link's are.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use spvlab_fuzz::properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::lesson(bytes);
    properties::markdown(&String::from_utf8_lossy(bytes));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    properties::hand_in(&format!("v1.{}", URL_SAFE_NO_PAD.encode(packed)));
});
