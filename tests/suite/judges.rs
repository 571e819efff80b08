//! The judges themselves: they accept what is right and notice what is wrong.

use spvlab_tests::{
    BUFFER_WORDS, Bindings, Khronos, Lavapipe, VULKAN, check_all, corpus, initial_words,
};

const INCREMENT: &str = r#"
            OpCapability Shader
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
            OpExecutionMode %main LocalSize 1 1 1
            OpDecorate %block Block
            OpMemberDecorate %block 0 Offset 0
            OpDecorate %buffer DescriptorSet 0
            OpDecorate %buffer Binding 1
    %void = OpTypeVoid
    %func = OpTypeFunction %void
    %uint = OpTypeInt 32 0
   %block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %block
 %to_uint = OpTypePointer StorageBuffer %uint
    %zero = OpConstant %uint 0
     %one = OpConstant %uint 1
  %buffer = OpVariable %to_block StorageBuffer
    %main = OpFunction %void None %func
   %entry = OpLabel
    %word = OpAccessChain %to_uint %buffer %zero
     %old = OpLoad %uint %word
     %new = OpIAdd %uint %old %one
            OpStore %word %new
            OpReturn
            OpFunctionEnd
"#;

#[test]
fn spirv_val_tells_valid_from_invalid() {
    let Some(tools) = Khronos::find() else { return };
    let verdict = |text: &str| {
        tools.validate(&tools.assemble(text, &["--target-env", VULKAN]).unwrap(), VULKAN)
    };
    assert_eq!(verdict(INCREMENT), Ok(()));
    assert!(verdict(&INCREMENT.replace("OpIAdd", "OpFAdd")).unwrap_err().contains("FAdd"));
}

#[test]
fn lavapipe_runs_a_module_on_each_seed() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let module = tools.assemble(INCREMENT, &["--target-env", VULKAN]).unwrap();
    let expected = [1, 7].map(|seed| {
        let mut words = initial_words(seed);
        words[BUFFER_WORDS] += 1;
        words
    });
    assert_eq!(driver.run(&module, &[1, 7]).unwrap(), expected);
}

#[test]
fn lavapipe_binds_the_buffers_in_each_way() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    // The declaration of binding 0, a word of it, and the places of that word and of `copy`.
    let cases = [
        (Bindings::Separate, "buffer A { uint word; } a", "a", 0, BUFFER_WORDS + 1),
        (Bindings::SameBuffer, "buffer A { uint word; } a", "a", 0, 1),
        (Bindings::Array, "buffer A { uint word; } a[2]", "a[1]", 64, BUFFER_WORDS + 1),
        (Bindings::UniformArray, "uniform A { uint word; } a[2]", "a[1]", 64, BUFFER_WORDS + 1),
    ];
    for (bindings, declaration, block, from, to) in cases {
        let source = format!(
            "#version 460
            layout(binding = 0) {declaration};
            layout(binding = 1) buffer B {{ uint first, copy; }};
            void main() {{ copy = {block}.word; }}"
        );
        let mut expected = initial_words(1);
        expected[to] = expected[from];
        let module = compile(tools, "comp", &source);
        assert!(driver.run_bound(bindings, &module, &[1]).unwrap() == [expected], "{bindings:?}");
    }
}

/// To SPIR-V 1.6.
fn compile(tools: &Khronos, stage: &str, source: &str) -> Vec<u32> {
    let file = tempfile::NamedTempFile::with_suffix(format!(".{stage}")).unwrap();
    std::fs::write(&file, source).unwrap();
    tools.compile_glsl(file.path(), "vulkan1.3").unwrap()
}

#[test]
fn every_trap_is_valid_and_writes_to_its_buffers() {
    let (Some(tools), Some(driver)) = (Khronos::find(), Lavapipe::find()) else { return };
    let Some(cases) = corpus::cases(&["traps"]) else { return };
    check_all(&cases, |case| {
        let module = case.words(tools);
        tools.validate(&module, VULKAN)?;
        assert!(driver.run(&module, &[1])? != [initial_words(1)], "nothing was written");
        Ok(())
    });
}

#[test]
#[should_panic(expected = "2 of 3 cases failed\n\n2: refused\n\n3: panicked: broken")]
fn refusals_and_panics_are_reported_together() {
    check_all(&[1, 2, 3], |case| match case {
        1 => Ok(()),
        2 => Err("refused".to_owned()),
        _ => panic!("broken"),
    });
}
