//! WGSL as a FILE.

#![cfg(feature = "wgsl")]

use crate::{Directory, assert_has};

const SOURCE: &str = "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
fn twice(x: u32) -> u32 { return x + x; }
@compute @workgroup_size(1) fn main() {
    out[0] = twice(21u);
}
";

#[test]
fn wgsl_is_compiled_whatever_its_name() {
    let directory = Directory::new();
    directory.write("shader.txt", format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")));
    directory.run("val shader.txt --target-env vulkan1.1").succeeds();
    directory.run("opt shader.txt -O -o out.spv").succeeds();
    assert_has(&directory.run("dis out.spv").succeeds().text(), &["%uint_42", "OpName %out"]);
    assert_has(&directory.run("dis shader.txt").succeeds().text(), &["OpFunctionCall"]);
    directory.pipe(SOURCE.as_bytes(), "check - out.spv").succeeds();
}

#[test]
fn an_error_in_wgsl_shows_its_line() {
    let directory = Directory::new();
    directory.write("bad.wgsl", SOURCE.replace("twice(21u)", "thrice(21u)"));
    directory.run("opt bad.wgsl -O -o out.spv").exits(1, &["bad.wgsl:4:14", "`thrice`", "^^^^^^"]);
    assert!(!directory.path("out.spv").exists());
}
