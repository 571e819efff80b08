//! The causes for which the passes on control flow and calls refuse, each on the least module that
//! shows it. The pass files have the rest.
//!
//! A line of assembly may hold several instructions, between semicolons. The question is about the
//! block or function `%99`.

use spvlab::ir::{Editor, Inst, Module, Op};
use spvlab::passes::{Question, Step};
use spvlab_text::{AssembleOptions, NumericIds};

const SHADER: &str = r#"OpCapability Shader; OpCapability Linkage; OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"; OpExecutionMode %main LocalSize 1 1 1"#;
const KERNEL: &str = r#"OpCapability Kernel; OpCapability Addresses
    OpMemoryModel Physical32 OpenCL; OpEntryPoint Kernel %main "main""#;
const MATRICES: &str = r#"OpCapability CooperativeMatrixKHR; OpCapability VulkanMemoryModel
    OpExtension "SPV_KHR_cooperative_matrix"; OpExtension "SPV_KHR_vulkan_memory_model"
    OpMemoryModel Logical Vulkan"#;
const DECLARATIONS: &str = "%void = OpTypeVoid; %void_fn = OpTypeFunction %void; %bool = OpTypeBool
    %uint = OpTypeInt 32 0; %true = OpConstantTrue %bool; %false = OpConstantFalse %bool
    %zero = OpConstant %uint 0; %one = OpConstant %uint 1; %two = OpConstant %uint 2
    %many = OpConstant %uint 1000; %n = OpSpecConstant %uint 5; %c = OpSpecConstantTrue %bool
    %local = OpTypePointer Function %uint; %pointer_fn = OpTypeFunction %void %local";
const IMAGE: &str =
    "%image = OpTypeImage %uint 2D 0 0 0 1 Unknown; %image_fn = OpTypeFunction %image
    %bound = OpTypePointer UniformConstant %image; %map = OpVariable %bound UniformConstant";

#[derive(Clone, Copy)]
struct Case<'a> {
    /// Up to the decorations.
    start: &'a str,
    globals: &'a str,
    functions: &'a str,
    /// Some shapes were valid under older rules only, and a pass may still be given them.
    is_valid: bool,
}

const PLAIN: Case = Case { start: SHADER, globals: "", functions: "", is_valid: true };
const OUTDATED: Case = Case { is_valid: false, ..PLAIN };

impl Case<'_> {
    /// With `body` in `%main`, the pass must refuse for `cause`, and blame a `culprit`.
    #[track_caller]
    fn refuses(self, flag: &str, cause: &str, culprit: Op, body: &str) {
        let Case { start, globals, functions, is_valid } = self;
        let text = format!(
            "{start}; {DECLARATIONS}; {globals}; %main = OpFunction %void None %void_fn
            %entry = OpLabel; %v = OpVariable %local Function; {body}; OpReturn; OpFunctionEnd
            {functions}"
        );
        let options = AssembleOptions { numeric_ids: NumericIds::Prefer, ..Default::default() };
        let mut words = spvlab_text::assemble(&text.replace(';', "\n"), &options).unwrap().words;
        words[1] = 0x0001_0300;
        let problems = spvlab_validate::validate(&words, &Default::default());
        assert_eq!(problems.is_empty(), is_valid, "{cause}: {problems:?}");

        let editor = Editor::new(Module::from_words(&words).unwrap()).map_err(|it| it.1).unwrap();
        let step: Step = flag.parse().unwrap();
        let marked = editor.all_insts().find(|&inst| editor.id(inst) == 99).unwrap();
        let questions =
            editor.insts(editor.block_of(marked)).flat_map(|inst| Question::about(&editor, inst));
        let mut questions: Vec<(&Question, Inst)> =
            questions.filter(|it| step.pass.questions.contains(&it.0)).collect();
        questions.dedup();
        let answers = questions.into_iter().filter_map(|(question, subject)| {
            let refusal = question.ask(&editor, &step, Default::default(), subject).refusal()?;
            Some((
                refusal.ending.unwrap_or(refusal.cause).name,
                refusal.cause.name,
                editor.op(refusal.culprit),
            ))
        });
        let answers = Vec::from_iter(answers);
        let is_expected = |&(ending, name, op): &(&str, &str, Op)| {
            [ending, name].contains(&cause) && op == culprit
        };
        assert!(answers.iter().any(is_expected), "{cause}: {answers:?}");
    }
}

fn repeat(count: usize, code: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| code(index) + ";").collect()
}

/// `if (%c) { body }`, with labels that start with `name`.
fn when(name: &str, body: &str) -> String {
    format!(
        "OpSelectionMerge %{name}_end None; OpBranchConditional %c %{name} %{name}_end
        %{name} = OpLabel; {body}; OpBranch %{name}_end; %{name}_end = OpLabel"
    )
}

fn nest(name: &str, depth: usize, body: &str) -> String {
    (0..depth).fold(body.to_owned(), |inner, level| when(&format!("{name}{level}"), &inner))
}

/// `for (%i = 0; %i < limit; %i++) { body }`, with the header `%99`. `test` may define `limit`.
fn counted(control: &str, test: &str, limit: &str, body: &str) -> String {
    format!(
        "OpBranch %99; %99 = OpLabel; %i = OpPhi %uint %zero %entry %next %latch; {test}
        %more = OpULessThan %bool %i {limit}; OpLoopMerge %done %latch {control}
        OpBranchConditional %more %body %done; %body = OpLabel; {body}; OpBranch %latch
        %latch = OpLabel; %next = OpIAdd %uint %i %one; OpBranch %99; %done = OpLabel"
    )
}

/// `do { body } while (%c)`, with the header `%name`.
fn endless(name: &str, body: &str) -> String {
    format!(
        "OpBranch %{name}; %{name} = OpLabel; OpLoopMerge %end{name} %latch{name} None
        OpBranch %body{name}; %body{name} = OpLabel; {body}; OpBranch %latch{name}
        %latch{name} = OpLabel; OpBranchConditional %c %{name} %end{name}; %end{name} = OpLabel"
    )
}

/// `if (%c) goto target`, as a selection.
fn jump(name: &str, target: &str) -> String {
    format!(
        "OpSelectionMerge %{name}_end None; OpBranchConditional %c %{name} %{name}_end
        %{name} = OpLabel; OpBranch {target}; %{name}_end = OpLabel"
    )
}

/// `switch (0) { default: body }`, with the header `%99` and the merge block `%exit`.
fn wrapper(body: &str) -> String {
    format!(
        "OpBranch %99; %99 = OpLabel; OpSelectionMerge %exit None; OpSwitch %zero %inside
        %inside = OpLabel; {body}; OpBranch %exit; %exit = OpLabel"
    )
}

fn here(code: &str) -> String {
    format!("OpBranch %99; %99 = OpLabel; {code}")
}

fn sums(count: usize) -> String {
    repeat(count, |index| format!("%sum{index} = OpIAdd %uint %n %one"))
}

fn stores(count: usize) -> String {
    repeat(count, |_| "OpStore %v %n".into())
}

/// A loop that is entered from both sides of an if, whose header is `%fork`.
fn loop_after_if(fork: &str, header: &str) -> String {
    format!(
        "OpBranch {fork}; {fork} = OpLabel; OpSelectionMerge {header} None
        OpBranchConditional %c %then {header}; %then = OpLabel; OpBranch {header}
        {header} = OpLabel; %sum = OpIAdd %uint %n %one; OpLoopMerge %done {header} None
        OpBranchConditional %c {header} %done; %done = OpLabel"
    )
}

/// A loop whose continue target is also the merge block of an if.
fn continues_at_merge() -> String {
    let body = "OpSelectionMerge %latch None; OpBranchConditional %c %then %latch; %then = OpLabel";
    counted("Unroll", "", "%two", body)
}

#[test]
fn dead_branches() {
    let flag = "eliminate-dead-branches";
    let computed = "%less = OpULessThan %bool %one %two; OpSelectionMerge %end None
        OpBranchConditional %less %then %end; %then = OpLabel; OpBranch %end; %end = OpLabel";
    PLAIN.refuses(flag, "condition-not-constant", Op::ULessThan, &here(computed));
    PLAIN.refuses(flag, "switch-has-nested-break", Op::Branch, &wrapper(&jump("leave", "%exit")));

    let once = |header: &str, latch: &str| {
        format!(
            "OpBranch {header}; {header} = OpLabel; OpLoopMerge %done {latch} None
            OpBranchConditional %c %body %done; %body = OpLabel; {}; OpBranch {latch}
            {latch} = OpLabel; OpBranchConditional %false {header} %done; %done = OpLabel",
            jump("leave", "%done")
        )
    };
    PLAIN.refuses(flag, "nested-break", Op::Branch, &once("%99", "%latch"));
    PLAIN.refuses(flag, "back-edge", Op::Label, &once("%header", "%99"));
}

#[test]
fn merge_blocks() {
    let (flag, branching) = ("merge-blocks", endless("99", &when("then", "")));
    PLAIN.refuses(flag, "cannot-end-header", Op::SelectionMerge, &branching);
    let long_continue = format!(
        "OpLoopMerge %done %step None; OpBranch %step; %step = OpLabel; {}
        OpBranchConditional %c %99 %done; %done = OpLabel",
        "OpBranch %latch; %latch = OpLabel"
    );
    PLAIN.refuses(flag, "header-and-meeting-point", Op::Label, &here(&long_continue));
}

#[test]
fn cfg_cleanup_of_empty_blocks() {
    let flag = "cfg-cleanup";
    let empty_merge = "OpSelectionMerge %99 None; OpBranchConditional %c %then %99; %then = OpLabel
        OpStore %v %n; OpBranch %99; %99 = OpLabel; OpBranch %end; %end = OpLabel";
    PLAIN.refuses(flag, "block-named-elsewhere", Op::Branch, empty_merge);

    let switch = |first: &str, code: &str| {
        format!(
            "OpSelectionMerge %end None; OpSwitch %n %end 1 {first} 2 %second; {code}
            %99 = OpLabel; OpBranch %second; %second = OpLabel; OpStore %v %n; OpBranch %end
            %end = OpLabel"
        )
    };
    PLAIN.refuses(flag, "own-case", Op::Nop, &switch("%99", ""));
    let conditional = "%first = OpLabel; OpBranchConditional %c %99 %end";
    PLAIN.refuses(flag, "falls-through", Op::Label, &switch("%first", conditional));

    let latch = "OpBranch %header; %header = OpLabel; OpLoopMerge %done %step None; OpBranch %step
        %step = OpLabel; OpBranchConditional %c %99 %done; %99 = OpLabel; OpBranch %header
        %done = OpLabel";
    OUTDATED.refuses(flag, "has-back-edge", Op::Label, latch);
}

#[test]
fn cfg_cleanup_of_one_case_switches() {
    let (flag, leave) = ("cfg-cleanup", jump("leave", "%exit"));
    PLAIN.refuses(flag, "deep-break", Op::Branch, &wrapper(&when("outer", &leave)));
    let four = repeat(4, |index| jump(&format!("leave{index}"), "%exit"));
    PLAIN.refuses(flag, "too-many-ifs", Op::Nop, &wrapper(&four));
    let sometimes =
        "OpSelectionMerge %rest None; OpBranchConditional %c %then %rest; %then = OpLabel
        OpBranchConditional %c %exit %rest; %rest = OpLabel";
    PLAIN.refuses(flag, "sides-meet", Op::SelectionMerge, &wrapper(sometimes));
    let looping =
        "; OpLoopMerge %done %exit None; OpBranchConditional %c %exit %done; %done = OpLabel";
    PLAIN.refuses(flag, "irregular-exit", Op::Label, &(wrapper(&leave) + looping));
}

#[test]
fn if_conversion() {
    let (flag, arm) = ("if-conversion", |code: &str| here(&when("arm", code)));
    PLAIN.refuses(flag, "not-a-diamond", Op::Label, &arm("OpReturn; %dead = OpLabel"));
    let leaving = "OpSelectionMerge %end None; OpBranchConditional %c %then %end; %then = OpLabel
        OpReturn; %end = OpLabel";
    PLAIN.refuses(flag, "side-leaves", Op::Label, &here(leaving));
    PLAIN.refuses(flag, "ends-at-loop", Op::Label, &loop_after_if("%99", "%header"));
    PLAIN.refuses(flag, "arm-branches", Op::SelectionMerge, &arm(&when("inner", &stores(1))));
    PLAIN.refuses(flag, "arms-too-costly", Op::SelectionMerge, &arm(&sums(3)));
    let hinted = arm(&sums(33)).replace("None", "Flatten");
    PLAIN.refuses(flag, "arms-too-costly-for-hint", Op::Nop, &hinted);
}

#[test]
fn hoisting() {
    let flag = "loop-invariant-code-motion";
    PLAIN.refuses(flag, "no-preheader", Op::Label, &loop_after_if("%fork", "%99"));
    let load = endless("loop", &here("%loaded = OpLoad %image %map"));
    Case { globals: IMAGE, ..PLAIN }.refuses(flag, "image-stays", Op::Nop, &load);
}

#[test]
fn unswitching() {
    let (flag, invariant) = ("loop-unswitch", when("then", &stores(1)));
    PLAIN.refuses(flag, "no-invariant-branch", Op::Nop, &endless("99", ""));
    PLAIN.refuses(flag, "too-large-to-clone", Op::Nop, &endless("99", &when("then", &stores(200))));
    let shifted =
        "%shifted = OpShiftLeftLogical %uint %one %n; %odd = OpIEqual %bool %shifted %one;";
    let risky = shifted.to_owned() + &endless("99", &invariant.replace("%c ", "%odd "));
    PLAIN.refuses(flag, "condition-may-be-poison", Op::IEqual, &risky);

    let tests = repeat(3, |index| format!("%c{index} = OpIEqual %bool %n %one"));
    let ifs =
        repeat(3, |index| when(&format!("if{index}"), "").replace("%c ", &format!("%c{index} ")));
    PLAIN.refuses(
        flag,
        "out-of-rounds",
        Op::Nop,
        &(tests + &endless("99", &endless("inner", &ifs))),
    );
    let deep = endless("99", &invariant) + ";" + &nest("deep", 1023, "");
    PLAIN.refuses(flag, "no-room-to-nest", Op::Nop, &deep);

    let escaping = endless("99", &(invariant + "; %loaded = OpLoad %image %map"))
        + "; %late = OpCopyObject %image %loaded";
    Case { globals: IMAGE, ..PLAIN }.refuses(flag, "value-escapes", Op::Load, &escaping);
}

#[test]
fn unrolling_for_a_loops_length() {
    let flag = "loop-unroll";
    PLAIN.refuses(
        flag,
        "no-exit-test",
        Op::Nop,
        &endless("99", "").replace("Conditional %c %99 %end99", " %99"),
    );
    let (load, step) = ("%limit = OpLoad %uint %v", "OpStore %v %i");
    PLAIN.refuses(flag, "counter-in-memory", Op::Load, &counted("None", load, "%limit", step));
    PLAIN.refuses(flag, "value-in-memory", Op::Load, &counted("None", load, "%limit", ""));
    let open_start = counted("None", "", "%two", "").replace("%zero %entry", "%n %entry");
    PLAIN.refuses(flag, "unknown-start", Op::Phi, &open_start);
    // The operand of this instruction is a type, which is no value to blame.
    let start = &SHADER.replace("OpMemoryModel Logical GLSL450", MATRICES);
    let globals = "%subgroup = OpConstant %uint 3
        %matrix = OpTypeCooperativeMatrixKHR %uint %subgroup %two %two %zero";
    let length =
        counted("None", "%limit = OpCooperativeMatrixLengthKHR %uint %matrix", "%limit", "");
    Case { start, globals, ..PLAIN }.refuses(
        flag,
        "unknown-value",
        Op::CooperativeMatrixLengthKHR,
        &length,
    );
    let chain =
        repeat(40, |at| format!("%x{} = OpIAdd %uint %x{at} %zero", at + 1)).replace("%x0", "%two");
    PLAIN.refuses(flag, "intricate-test", Op::IAdd, &counted("None", &chain, "%x40", ""));
}

#[test]
fn unrolling_for_a_loops_size_and_shape() {
    let (flag, skip) = ("loop-unroll", jump("skip", "%latch"));
    PLAIN.refuses(
        flag,
        "one-copy-with-part",
        Op::LoopMerge,
        &counted("None", &stores(20), "%one", &stores(20)),
    );
    PLAIN.refuses(
        flag,
        "unrolled-over-budget",
        Op::Nop,
        &counted("Unroll", "", "%many", &stores(40)),
    );
    let levels =
        (0..16).fold(String::new(), |inner, level| endless(&format!("loop{level}"), &inner));
    PLAIN.refuses(flag, "too-many-levels", Op::Nop, &counted("Unroll", "", "%two", &levels));
    Case { start: KERNEL, ..PLAIN }.refuses(
        flag,
        "unstructured",
        Op::Nop,
        &counted("Unroll", "", "%two", ""),
    );

    PLAIN.refuses(flag, "needs-hint", Op::Branch, &counted("None", "", "%two", &skip));
    OUTDATED.refuses(flag, "no-funnel", Op::Branch, &continues_at_merge());
    let deep = counted("Unroll", "", "%two", &skip) + ";" + &nest("deep", 1023, "");
    PLAIN.refuses(flag, "copies-too-deep", Op::LoopMerge, &deep);
}

#[test]
fn loop_to_selection() {
    let flag = "loop-to-selection";
    OUTDATED.refuses(flag, "continues-at-merge", Op::Label, &continues_at_merge());
    let forever = endless("99", "").replace("Conditional %c %99 %end99", " %99");
    PLAIN.refuses(flag, "merge-not-dominated", Op::Label, &forever);
}

#[test]
fn merge_return() {
    let flag = "merge-return";
    let functions =
        "%pick = OpFunction %image None %image_fn; %start = OpLabel; %loaded = OpLoad %image %map
        OpSelectionMerge %late None; OpBranchConditional %c %99 %late; %99 = OpLabel
        OpReturnValue %loaded; %late = OpLabel; OpReturnValue %loaded; OpFunctionEnd";
    Case { globals: IMAGE, functions, ..PLAIN }.refuses(flag, "result-type", Op::Function, "");

    // Each of these values would need an entry for each of these returns.
    let count = 3200;
    let returns = repeat(count, |index| jump(&format!("early{index}"), "%nowhere"));
    let looped =
        endless("loop", &(returns.replace("OpBranch %nowhere", "OpReturn") + &sums(count)));
    let uses = repeat(count, |index| format!("OpStore %v %sum{index}"));
    PLAIN.refuses(flag, "too-many-phis", Op::Nop, &format!("{looped}; {}", here(&uses)));
}

#[test]
fn inlining() {
    let flag = "inline-entry-points-exhaustive";
    let call = |callee: &str| format!("%call_{callee} = OpFunctionCall %void %{callee}");
    let function = |name: &str, body: &str| {
        format!(
            "%{name} = OpFunction %void None %void_fn; %in_{name} = OpLabel; {body}; OpReturn; OpFunctionEnd"
        )
    };
    let refuses = |cause, culprit, functions: &str, body: &str| {
        Case { functions, ..PLAIN }.refuses(flag, cause, culprit, body)
    };
    let first = here(&call("f0"));
    refuses("recursive", Op::Nop, &function("f0", "%again = OpFunctionCall %void %f0"), &first);
    refuses(
        "callee-too-deep",
        Op::Function,
        &function("f0", &nest("inner", 600, "")),
        &nest("outer", 600, &first),
    );
    let doubling = repeat(20, |level| {
        let next = format!("f{}", level + 1);
        let twice = format!("{}; %again_{next} = OpFunctionCall %void %{next}", call(&next));
        function(&format!("f{level}"), &twice)
    });
    let twice = first.clone() + "; %again = OpFunctionCall %void %f0";
    refuses("caller-over-budget", Op::Function, &(doubling + &function("f20", "")), &twice);

    let start = &format!(r#"{SHADER}; OpDecorate %f0 LinkageAttributes "f" Import"#);
    let globals = "%f0 = OpFunction %void None %void_fn; OpFunctionEnd";
    Case { start, globals, ..PLAIN }.refuses(flag, "no-body", Op::Function, &first);

    let functions = "%f = OpFunction %void None %pointer_fn; %p = OpFunctionParameter %local
        %start = OpLabel; OpReturn; OpFunctionEnd";
    for (cause, start) in [
        ("copied-argument", format!("{KERNEL}; OpDecorate %p FuncParamAttr ByVal")),
        ("loses-memory-mark", format!("{SHADER}; OpDecorate %p Volatile")),
        (
            "opaque-decoration",
            format!(
                r#"OpCapability FPGAArgumentInterfacesALTERA; {}; OpDecorate %p StableKernelArgumentALTERA"#,
                KERNEL.replace(
                    "OpMemoryModel",
                    r#"OpExtension "SPV_ALTERA_fpga_argument_interfaces"; OpMemoryModel"#
                )
            ),
        ),
    ] {
        let body = here("%call = OpFunctionCall %void %f %v");
        Case { start: &start, functions, ..PLAIN }.refuses(
            flag,
            cause,
            Op::FunctionParameter,
            &body,
        );
    }
}

#[test]
fn dead_functions() {
    let start = &SHADER
        .replace(
            "%main LocalSize 1 1 1",
            "%main LocalSize 1 1 1; OpExecutionMode %99 LocalSize 1 1 1",
        )
        .replace("OpEntryPoint", r#"OpEntryPoint GLCompute %99 "other"; OpEntryPoint"#);
    let functions =
        "%99 = OpFunction %void None %void_fn; %start = OpLabel; OpReturn; OpFunctionEnd";
    Case { start, functions, ..PLAIN }.refuses(
        "eliminate-dead-functions",
        "root-function",
        Op::EntryPoint,
        "",
    );
}
