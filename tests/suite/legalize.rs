//! What front ends emit becomes valid for Vulkan, and still does the same.

use std::fmt::Write;
use std::fs;

use spvlab::ir::Module;
use spvlab::passes::{Pipeline, RECIPES};
use spvlab::run::{Verdict, check};
use spvlab::{optimize, validate};
use spvlab_tests::{Khronos, Lavapipe, VULKAN, check_all, corpus, project_root, shared};

use crate::glslang_dumps::read;

/// The result of a flag, which takes the input and makes it valid for the environment.
fn legalized(tools: &Khronos, words: &[u32], flag: &str, env: &str) -> Result<Vec<u32>, String> {
    let load = |words: &[u32]| Module::from_words(words).map_err(|error| error.to_string());
    let (pipeline, input) = (Pipeline::from_flags([flag]).unwrap(), load(words)?);
    let before_hlsl_legalization = pipeline.relaxes_input(&input);
    let rules = validate::Options { before_hlsl_legalization, ..Default::default() };
    if let Some(problem) = validate::validate(words, &rules).first() {
        return Err(format!("the input is refused: {problem}"));
    }
    let output = optimize(words, &pipeline).map_err(|error| error.to_string())?.words;
    tools.validate(&output, env)?;
    match check(&input, &load(&output)?) {
        verdict @ Verdict::Different(_) => Err(verdict.to_string()),
        _ => Ok(output),
    }
}

#[test]
fn the_legalization_corpus_becomes_valid() {
    let (Some(tools), Some(folder)) = (Khronos::find(), shared("corpus/legalize")) else { return };
    let table = fs::read_to_string(folder.join("cases.tsv")).unwrap();
    check_all(&Vec::from_iter(table.lines().skip(1)), |row| {
        let columns = Vec::from_iter(row.split('\t'));
        let words = read(&fs::read(folder.join(columns[0])).unwrap())?;
        legalized(tools, &words, "--legalize-hlsl", columns[1]).map(drop)
    });
}

#[test]
fn every_dump_that_glslang_legalizes_becomes_valid() {
    let (Some(tools), Some(mut cases)) = (Khronos::find(), corpus::cases(&["glslang-dumps"]))
    else {
        return;
    };
    cases.retain(|case| {
        case.path.with_file_name(case.name.replace("glslang-dumps/", "legal-")).exists()
    });
    check_all(&cases, |case| {
        legalized(tools, &read(&case.bytes())?, "--legalize-hlsl", "vulkan1.0").map(drop)
    });
}

#[test]
fn unoptimized_hlsl_becomes_valid_with_and_without_debug_information() {
    let Some(tools) = Khronos::find() else { return };
    let files = fs::read_dir(project_root().join("tests/hlsl")).unwrap().flatten();
    let paths = Vec::from_iter(files.map(|file| file.path().display().to_string()));
    check_all(&paths, |path| {
        [&[][..], &["-g"], &["-gVS"]].iter().try_for_each(|debug| {
            let flags = [&["-D", "-Od", "-e", "main", "--target-env", VULKAN], *debug].concat();
            let words = tools.compile(path.as_ref(), &flags)?.0;
            tools.validate(&words, VULKAN).err().ok_or("it needs no legalization")?;
            legalized(tools, &words, "--legalize-hlsl", VULKAN).map(drop)
        })
    });
}

#[test]
fn the_examples_of_the_page_become_valid() {
    let Some(tools) = Khronos::find() else { return };
    for (name, flag) in [("subroutines", "-O"), ("hlsl-textures", "--legalize-hlsl")] {
        let path = project_root().join(format!("www/examples/{name}.spvasm"));
        let words = read(&fs::read(path).unwrap()).unwrap();
        assert!(tools.validate(&words, VULKAN).is_err(), "{name}");
        legalized(tools, &words, flag, VULKAN).unwrap();
    }
}

#[test]
fn a_function_that_takes_textures_is_inlined_against_its_hint() {
    let Some(tools) = Khronos::find() else { return };
    let text =
        fs::read_to_string(project_root().join("www/examples/hlsl-textures.spvasm")).unwrap();
    let hinted = text.replace("None %Read", "DontInline %Read");
    assert_ne!(hinted, text);
    legalized(tools, &read(hinted.as_bytes()).unwrap(), "--legalize-hlsl", VULKAN).unwrap();
}

#[test]
fn lowered_subroutines_match_the_ladder_that_was_written_out() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let Some(folder) = shared("reference") else { return };
    let words = read(&fs::read(folder.join("subroutines.spvasm")).unwrap()).unwrap();
    let written = tools.compile_glsl(&folder.join("subroutines-lowered.comp"), VULKAN).unwrap();
    let seeds = Vec::from_iter(0..32);
    let expected = driver.run(&written, &seeds).unwrap();
    for flag in RECIPES.iter().map(|recipe| recipe.flag).chain(["--lower-subroutines"]) {
        let lowered = legalized(tools, &words, flag, VULKAN).unwrap();
        assert!(driver.run(&lowered, &seeds).unwrap() == expected, "{flag}");
    }
}

/// More than the 1,023 levels that control flow may nest.
#[test]
fn each_of_1100_subroutines_is_reached_by_its_index() {
    const COUNT: u32 = 1100;
    let Some(tools) = Khronos::find() else { return };
    let words = read(table_of_subroutines(COUNT).as_bytes()).unwrap();
    let lowered = legalized(tools, &words, "--lower-subroutines", VULKAN).unwrap();
    let module = Module::from_words(&lowered).unwrap();
    let inputs = r#"{"buffers": [{"set": 0, "binding": 0, "words": [0]}]}"#;
    let run = spvlab::run::run(&module, &serde_json::from_str(inputs).unwrap()).unwrap();
    let expected =
        (0..COUNT).fold(0u32, |hash, index| hash.wrapping_mul(COUNT + 1).wrapping_add(index));
    assert_eq!(serde_json::to_value(run.outputs).unwrap()["buffers"][0]["words"][0], expected);
}

/// Calls each entry of a table in turn, and hashes the results. Function `n` gives `n`.
fn table_of_subroutines(count: u32) -> String {
    let (mut constants, mut entries, mut functions) = (String::new(), String::new(), String::new());
    for n in 0..count {
        writeln!(constants, "%c{n} = OpConstant %uint {n}").unwrap();
        writeln!(constants, "%to{n} = OpConstantFunctionPointerINTEL %pointer %f{n}").unwrap();
        write!(entries, " %to{n}").unwrap();
        writeln!(functions, "%f{n} = OpFunction %uint None %getter %l{n} = OpLabel").unwrap();
        writeln!(functions, "OpReturnValue %c{n} OpFunctionEnd").unwrap();
    }
    let factor = count + 1;
    format!(
        r#"; Version: 1.3
        OpCapability Shader OpCapability FunctionPointersINTEL
        OpExtension "SPV_INTEL_function_pointers"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Buffer Block OpMemberDecorate %Buffer 0 Offset 0
        OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0
        %void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0
        %void_fn = OpTypeFunction %void %getter = OpTypeFunction %uint
        %pointer = OpTypePointer CodeSectionINTEL %getter
        %count = OpConstant %uint {count} %factor = OpConstant %uint {factor}
        {constants}
        %Table = OpTypeArray %pointer %count %entries = OpConstantComposite %Table {entries}
        %table_ptr = OpTypePointer Private %Table %slot_ptr = OpTypePointer Private %pointer
        %table = OpVariable %table_ptr Private %entries
        %Buffer = OpTypeStruct %uint %buffer_ptr = OpTypePointer StorageBuffer %Buffer
        %word_ptr = OpTypePointer StorageBuffer %uint %buffer = OpVariable %buffer_ptr StorageBuffer
        %main = OpFunction %void None %void_fn
        %entry = OpLabel OpBranch %loop
        %loop = OpLabel
        %index = OpPhi %uint %c0 %entry %next %loop
        %hash = OpPhi %uint %c0 %entry %mixed %loop
        %slot = OpAccessChain %slot_ptr %table %index %callee = OpLoad %pointer %slot
        %result = OpFunctionPointerCallINTEL %uint %callee
        %scaled = OpIMul %uint %hash %factor %mixed = OpIAdd %uint %scaled %result
        %next = OpIAdd %uint %index %c1 %more = OpULessThan %bool %next %count
        OpLoopMerge %done %loop None OpBranchConditional %more %loop %done
        %done = OpLabel
        %out = OpAccessChain %word_ptr %buffer %c0 OpStore %out %mixed
        OpReturn OpFunctionEnd
        {functions}"#
    )
}
