//! `opt` and `bench`.

use spvlab::passes::PASSES;

use crate::{Directory, SHADER, assert_has};

#[test]
fn text_to_text_keeps_names_and_numbers() {
    let directory = Directory::new();
    directory.run("opt -O in.spvasm -o out.spvasm").succeeds();
    let output = directory.text("out.spvasm");
    assert_has(&output, &["%42 = OpLoad %uint %word", "%sum = OpIAdd %uint"]);
    assert!(!output.contains("%local"), "{output}");
    directory.run("val out.spvasm").succeeds();
}

#[test]
fn a_binary_goes_through_the_standard_streams() {
    let directory = Directory::new();
    let binary = directory.run("as in.spvasm -o -").succeeds().stdout;
    assert_eq!(directory.pipe(&binary, "opt - -o -").succeeds().stdout, binary);
    let optimized = directory.pipe(&binary, "opt -O --diff -o -").exits(0, &["=== pass 1"]).stdout;
    assert!(optimized.len() < binary.len());
    directory.pipe(&optimized, "val").succeeds();
}

#[test]
fn passes_run_in_the_order_given_and_print_as_spirv_opt_does() {
    let arguments = "opt --merge-blocks in.spvasm --ssa-rewrite --print-all --merge-blocks";
    let log = Directory::new().run(arguments).succeeds().stderr;
    let modules: Vec<_> = log.split_terminator("OpFunctionEnd\n\n").collect();
    let banners = [
        "before pass merge-blocks",
        "before pass ssa-rewrite",
        "before pass merge-blocks",
        "after last pass",
    ];
    assert_eq!(modules.len(), banners.len());
    for (module, banner) in modules.iter().zip(banners) {
        assert!(module.starts_with(&format!("; IR {banner}\nOpCapability Shader\n")), "{module}");
    }
    assert!(!modules[1].contains("OpPhi") && modules[2].contains("OpPhi"));
}

#[test]
fn the_diff_and_the_time_report_cover_every_pass() {
    let arguments = "opt --private-to-local --store-cache --diff --time-report in.spvasm";
    let outcome = Directory::new().run(arguments).exits(0, &["idle\nstore-cache ", "\ntotal "]);
    let headings = "=== pass 1, private-to-local: no change\n=== pass 2, store-cache\n";
    assert_has(&outcome.text(), &[headings, "- %early = OpLoad %uint %local", "why: "]);
}

#[test]
fn a_descriptor_array_that_stays_whole_gets_a_warning() {
    let directory = Directory::new();
    directory.write("array.spvasm", include_str!("descriptor-array.spvasm"));
    let run = |passes| directory.run(&format!("opt {passes} array.spvasm -o out.spvasm"));
    let warning =
        "--descriptor-scalar-replacement leaves %buffers as it is. `%place = OpAccessChain";
    run("--descriptor-scalar-replacement").exits(0, &["warning", warning]);

    let both = run("--replace-desc-array-access-using-var-index --descriptor-scalar-replacement");
    assert_eq!((both.status, both.stderr.as_str()), (0, ""));
    assert_has(&directory.text("out.spvasm"), &["Binding 3", "Binding 4"]);
}

#[test]
fn wrong_usage_names_the_flag() {
    let directory = Directory::new();
    let cases = [
        ("--workaround-1209", "`--workaround-1209`"),
        ("--switch-descriptorset=0:1", "run `spirv-opt --switch-descriptorset=0:1 IN -o OUT`"),
        ("--workaround-1209", "add `--spirv-opt=workaround-1209` to the playground's flags"),
        ("--convert-to-untyped", "run `spirv-opt --convert-to-untyped IN -o OUT`"),
        ("--merge-block", "did you mean `--merge-blocks`?"),
        ("-O3", "`-O3`; did you mean `-O` or `-Os`?"),
        ("--merge-blocks=3", "takes no argument"),
        ("--skip-validaton", "'--skip-validation'"),
    ];
    for (flag, phrase) in cases {
        directory.run(&format!("opt {flag} in.spvasm -o out.spv")).exits(2, &[phrase]);
    }
    directory.run("opt -O in.spvasm").exits(2, &["-o <OUT>"]);
    assert!(!directory.path("out.spv").exists());
}

#[test]
fn the_help_lists_every_pass() {
    let help = Directory::new().run("opt --help").succeeds().text();
    PASSES.iter().for_each(|pass| assert_has(&help, &[pass.name, pass.summary]));
}

#[test]
fn the_input_is_validated_unless_that_is_skipped() {
    let directory = Directory::new();
    directory.write("bad.spvasm", SHADER.replace("OpMemoryModel Logical GLSL450", ""));
    directory.run("opt -O bad.spvasm -o out.spv").exits(1, &["OpMemoryModel"]);
    directory.run("opt -O --skip-validation bad.spvasm -o out.spv").succeeds();

    directory.run("opt -O --validate-after-all in.spvasm").succeeds();
    let arguments = "opt --ssa-rewrite --skip-validation --validate-after-all bad.spvasm";
    let log = directory.run(arguments).exits(1, &["before any pass", "OpMemoryModel"]).stderr;
    assert!(!log.contains("after pass"), "{log}");
}

#[test]
fn a_module_with_an_unknown_opcode_is_left_as_it_is() {
    let directory = Directory::new();
    directory.write("new.spvasm", SHADER.replace("OpReturn", "OpUnknown(9999, 2) %late OpReturn"));
    directory.run("as new.spvasm").succeeds();
    let outcome = directory
        .run("opt -O --skip-validation out.spv -o -")
        .exits(0, &["opcode 9999 is unknown"]);
    assert_eq!(outcome.stdout, directory.read("out.spv"));
}

#[test]
fn a_module_that_is_left_as_it_is_fails_what_had_to_be_done() {
    let directory = Directory::new();
    let case = include_str!("../../../tests/cases/miscompiles/strip-debug-passes-through.spvasm");
    directory.write("new.spvasm", case);
    let orders =
        ["strip-debug", "strip-reflect", "freeze-spec-const", "set-spec-const-default-value=0:1"];
    for order in orders {
        for output in ["out.spv", "out/"] {
            let outcome = directory.run(&format!("opt -O --{order} new.spvasm -o {output}"));
            outcome.exits(1, &["can't be carried out", "opcode 7777 is unknown"]);
            assert!(!directory.path(output).exists());
        }
    }
    directory
        .run("bench --strip-debug new.spvasm")
        .exits(1, &["--strip-debug can't be carried out"]);
}

#[test]
fn a_run_time_texel_offset_needs_its_flag_under_vulkan() {
    let directory = Directory::new();
    directory
        .write("raw.spvasm", include_str!("../../../tests/cases/unfinished/const-offset.spvasm"));
    let run = |words: &str| directory.run(&format!("{words} --target-env vulkan1.1 raw.spvasm"));
    run("opt -O -o out.spv").exits(1, &["Offset only in a gather", "--legalize-hlsl"]);
    run("val --allow-offset-texture-operand").succeeds();
    assert_eq!(run("opt --legalize-hlsl -o out.spv").succeeds().stderr, "");
}

#[test]
fn bench_prints_a_row_for_each_file() {
    let directory = Directory::new();
    let words = |arguments| (directory.run(arguments).succeeds().stdout.len() / 4).to_string();
    let table = directory.run("bench -O missing.spv in.spvasm").exits(1, &["missing.spv"]).text();
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows[0], ["missing.spv", "failed"]);
    let [path, time, before, after, words_in, words_out] = rows[1][..] else { panic!("{table}") };
    assert_eq!((path, before), ("in.spvasm", "39"));
    assert!(time.parse::<f64>().is_ok() && after.parse::<u32>().unwrap() < 39);
    assert_eq!([words_in, words_out], ["as in.spvasm -o -", "opt -O in.spvasm -o -"].map(words));
}

#[test]
fn a_file_of_flags_stands_for_its_flags() {
    let directory = Directory::new();
    directory.write(
        "flags",
        "\u{feff}# Two passes.\r\n--ssa-rewrite # First.\r\n\r\n--merge-blocks\r\n",
    );
    assert_eq!(directory.run("opt -Oconfig=flags --compact-ids in.spvasm -o a.spv").status, 0);
    directory.run("opt --ssa-rewrite --merge-blocks --compact-ids in.spvasm -o b.spv");
    assert_eq!(directory.read("a.spv"), directory.read("b.spv"));

    directory.write("nested", "-Oconfig=nested");
    for (file, cause) in [("nested", "can't name another"), ("absent", "absent: ")] {
        let outcome = directory.run(&format!("opt -Oconfig={file} in.spvasm -o c.spv"));
        assert!(outcome.status == 2 && outcome.stderr.contains(cause), "{}", outcome.stderr);
    }
}

#[test]
fn names_follow_their_ids_through_a_renumbering() {
    let directory = Directory::new();
    directory.run("opt --ssa-rewrite --compact-ids in.spvasm -o compact.spvasm");
    directory.run("opt --ssa-rewrite in.spvasm -o sparse.spvasm");
    let named = |file| {
        let text = directory.text(file);
        let results = text.lines().filter_map(|line| line.trim().split_once(" = "));
        let named = results.filter(|(name, _)| name[1..].parse::<u32>().is_err());
        Vec::from_iter(named.map(|(name, rest)| format!("{name} {:?}", rest.split(' ').next())))
    };
    assert_eq!(named("compact.spvasm"), named("sparse.spvasm"));
    assert!(!directory.text("compact.spvasm").contains("%42"));
}

#[test]
fn default_values_may_be_the_next_word_and_must_fit() {
    let directory = Directory::new();
    let module = "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450
        OpDecorate %size SpecId 7 %uint = OpTypeInt 32 0 %size = OpSpecConstant %uint 1";
    directory.write("spec.spvasm", module);
    let set = |value| {
        directory
            .run(&format!("opt spec.spvasm --set-spec-const-default-value {value} -o out.spvasm"))
    };
    assert_eq!(set("7:64").status, 0);
    assert!(directory.text("out.spvasm").contains("%size = OpSpecConstant %uint 64"));
    assert_eq!([set("7:1.5").status, set("7").status, set("7:many").status], [1, 2, 2]);
}

/// Copies a sampler to a variable, as HLSL compilers do.
const RAW_HLSL: &str = r#"OpCapability Shader OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %bound DescriptorSet 0 OpDecorate %bound Binding 0
    %void = OpTypeVoid %function = OpTypeFunction %void %sampler = OpTypeSampler
    %to_bound = OpTypePointer UniformConstant %sampler %bound = OpVariable %to_bound UniformConstant
    %to_copy = OpTypePointer Function %sampler
    %main = OpFunction %void None %function %entry = OpLabel %copy = OpVariable %to_copy Function
    %handle = OpLoad %sampler %bound OpStore %copy %handle OpBranch %next
    %next = OpLabel OpReturn OpFunctionEnd"#;

#[test]
fn legalization_is_suggested_only_where_it_may_help() {
    let directory = Directory::new();
    let optimize = |text: &str, flags: &str| {
        directory.write("in.spvasm", text);
        directory.run(&format!("opt {flags} --target-env vulkan1.1 in.spvasm -o out.spv"))
    };
    optimize(RAW_HLSL, "-O").exits(1, &["--legalize-hlsl"]);
    let unbound = optimize(&RAW_HLSL.replace("OpDecorate %bound Binding 0", ""), "-O");
    assert!(!unbound.exits(1, &[]).stderr.contains("--legalize-hlsl"));
    let stuck = RAW_HLSL.replace("%copy %handle", "%copy %handle Volatile");
    let log =
        optimize(&stuck, "--legalize-hlsl").exits(0, &["not legal yet", "can't store"]).stderr;
    assert!(!log.contains("legalize the module"), "{log}");
    directory
        .run("opt --legalize-hlsl in.spvasm -o out.spv")
        .exits(0, &["not legal yet", "Vulkan"]);
}
