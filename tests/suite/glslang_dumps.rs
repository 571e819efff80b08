//! glslang's dumps read as the modules that they list.

use std::fs;

use spvlab::Input;
use spvlab_tests::{Khronos, VULKAN, check_all, corpus, shared};

pub fn read(bytes: &[u8]) -> Result<Vec<u32>, String> {
    Input::read(bytes, &Input::KEEP_IDS).map(|input| input.words).map_err(|it| it.to_string())
}

#[test]
fn every_dump_is_read_and_is_valid() {
    let (Some(tools), Some(cases)) = (Khronos::find(), corpus::cases(&["glslang-dumps"])) else {
        return;
    };
    check_all(&cases, |case| {
        let flags = [
            "--target-env",
            &case.target_env,
            "--before-hlsl-legalization",
            "--scalar-block-layout",
        ];
        tools.validate_with(&read(&case.bytes())?, &flags)
    });
}

#[test]
fn the_reference_dump_is_valid_for_vulkan() {
    let path = shared("reference/partial-flatten-local.glslang.txt");
    let (Some(tools), Some(path)) = (Khronos::find(), path) else { return };
    tools.validate(&read(&fs::read(path).unwrap()).unwrap(), "vulkan1.0").unwrap();
}

#[test]
fn a_dump_gives_the_very_words_that_glslang_writes() {
    let (Some(tools), Some(mut cases)) = (Khronos::find(), corpus::cases(&["traps"])) else {
        return;
    };
    cases.retain(|case| case.name.ends_with(".comp"));
    check_all(&cases, |case| {
        // With its syntax tree before it, and its source inside it.
        let flags = ["--target-env", VULKAN, "-H", "-i", "-gVS"];
        let (words, dump) = tools.compile(&case.path, &flags)?;
        (read(dump.as_bytes())? == words).then_some(()).ok_or("the words differ".into())
    });
}

#[test]
fn a_broken_dump_is_not_taken_for_a_file_of_another_kind() {
    let error = read(b"// Module Version 10000\nCapability Shader\nCapability Bad\n").unwrap_err();
    assert!(error.starts_with("3:12: glslang had no name"), "{error}");
}
