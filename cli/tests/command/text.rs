//! `as`, `dis` and `val`.

use crate::{Directory, SHADER, assert_has};

#[test]
fn raw_ids_give_back_the_same_file() {
    let directory = Directory::new();
    directory.run("as in.spvasm").succeeds();
    let text = directory.run("dis --raw-id out.spv").succeeds().stdout;
    let again = directory.pipe(&text, "as --preserve-numeric-ids - -o -").succeeds().stdout;
    assert_eq!(again, directory.read("out.spv"));
}

#[test]
fn the_target_sets_the_version_in_either_spelling() {
    let directory = Directory::new();
    for (flags, minor) in [("", 3), ("--target-env=vulkan1.2", 5), ("--target-env spv1.4", 4)] {
        assert_eq!(
            directory.run(&format!("as {flags} in.spvasm -o -")).succeeds().stdout[5],
            minor
        );
    }
    directory.run("as --target-env vulkan9 in.spvasm").exits(2, &["vulkan9", "vulkan1.1"]);
}

#[test]
fn the_listing_takes_spirv_dis_flags() {
    let directory = Directory::new();
    let listing = |flags: &str| directory.run(&format!("dis in.spvasm {flags}")).succeeds().text();
    assert_eq!(listing("--target-env vulkan1.1"), listing(""));
    assert!(listing("").starts_with("; SPIR-V\n; Version: 1.3\n"));
    assert!(listing("--no-header --no-indent").starts_with("OpCapability Shader\n"));
    assert_has(&listing("--color"), &["\x1b[34m%sum\x1b[0m = OpIAdd"]);
    let all = listing("--offsets --comment --nested-indent --reorder-blocks");
    assert_has(&all, &["; Function main", "%then =     OpLabel", "; 0x00000014\n", ", Block\n"]);
    assert!(!listing("--color --no-color").contains('\x1b'));
}

#[test]
fn errors_show_their_lines_and_write_nothing() {
    let directory = Directory::new();
    directory.write("bad.spvasm", SHADER.replace("OpIAdd", "OpIAd").replace("GLSL450", "GLSL45"));
    let phrases = [
        "bad.spvasm:3:39",
        "did you mean `GLSL450`?",
        "%sum = OpIAd %uint",
        "^^^^^ did you mean `OpIAdd`?",
    ];
    directory.run("as bad.spvasm").exits(1, &phrases);
    assert!(!directory.path("out.spv").exists());
}

#[test]
fn validation_speaks_of_the_users_names_and_lines() {
    let directory = Directory::new();
    assert_eq!(directory.run("val in.spvasm --target-env vulkan1.1").succeeds().stderr, "");
    directory.run("val in.spvasm --target-env vulkan1.0").exits(1, &["1.3"]);

    directory.write("float.spvasm", SHADER.replace("OpIAdd", "OpFAdd"));
    directory.run("val float.spvasm").exits(1, &["float.spvasm:37:10", "OpFAdd: ", "%uint"]);

    directory.write("bad.spvasm", SHADER.replace("OpBranch %merge", "OpBranch %merge OpReturn"));
    directory.run("val bad.spvasm").exits(1, &["bad.spvasm:34:33", "%then"]);
    directory.run("as bad.spvasm").succeeds();
    directory.run("val out.spv").exits(1, &["out.spv, instruction 34", "in: OpReturn"]);

    directory.write("typo.spvasm", SHADER.replace("%word %sum", "%word %sun"));
    directory.run("val typo.spvasm").exits(1, &["did you mean `%sum`?"]);
}

#[test]
fn input_that_is_no_module_is_refused() {
    let directory = Directory::new();
    directory.run("dis missing.spv").exits(1, &["can't read missing.spv"]);
    directory.run("dis").exits(1, &["<stdin>: there are no instructions"]);
    let binary = directory.run("as in.spvasm -o -").succeeds().stdout;
    directory.pipe(&binary, "as").exits(1, &["already a binary"]);
}

#[test]
fn a_damaged_binary_is_listed_as_far_as_it_goes_but_not_into_a_file() {
    let directory = Directory::new();
    let binary = directory.run("as in.spvasm -o -").succeeds().stdout;
    for (length, cause) in [(32, "the module is cut short"), (29, "the file ends inside a word")] {
        let fault = format!("byte 0x1c, word 7: {cause}");
        let listing =
            directory.pipe(&binary[..length], "dis -o in.spvasm").exits(1, &[&fault]).text();
        assert_has(&listing, &["OpCapability Shader\n; The binary is damaged here", &fault]);
        assert_eq!(directory.text("in.spvasm"), SHADER);
    }
}

#[test]
fn a_list_of_words_assembles_to_its_binary() {
    let directory = Directory::new();
    let list = include_bytes!("../../../tests/forms/same/glslang-vn.h");
    let binary = include_bytes!("../../../tests/forms/same/clean.spv");
    assert_eq!(directory.pipe(list, "as -o -").succeeds().stdout, binary);
    assert_eq!(directory.pipe(list, "as --target-env spv1.2 -o -").succeeds().stdout[5], 2);
}

#[test]
fn a_very_long_line_is_named_and_not_shown() {
    let text = "OpCapability Shader ".repeat(1000) + "OpNope";
    let outcome = Directory::new().pipe(text.as_bytes(), "as").exits(1, &["<stdin>:1:20001"]);
    assert!(!outcome.stderr.contains("Shader"));
}
