//! The reader of links. The bytes are also packed, since few changes get past a link's checksum.

#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use spvlab_fuzz::properties;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    properties::link(&String::from_utf8_lossy(bytes));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(bytes, 0);
    properties::link(&format!("v1.{}", URL_SAFE_NO_PAD.encode(packed)));
});
