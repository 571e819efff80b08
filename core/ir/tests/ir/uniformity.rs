//! Which values are uniform. In each case the values numbered from 100 are, and those from 200 are not.

use spvlab_ir::{Editor, Module, Uniformity};

/// %20 is a uniform condition and %21 a divergent one.
const START: &str = "OpCapability Shader
OpMemoryModel Logical GLSL450
OpDecorate %11 BuiltIn LocalInvocationIndex
%1 = OpTypeVoid
%2 = OpTypeFunction %1
%3 = OpTypeInt 32 0
%4 = OpConstant %3 7
%5 = OpConstant %3 1
%6 = OpTypeBool
%7 = OpTypePointer Input %3
%8 = OpTypePointer PushConstant %3
%10 = OpTypePointer Function %3
%11 = OpVariable %7 Input
%12 = OpVariable %8 PushConstant
%9 = OpFunction %1 None %2
%13 = OpLabel
%14 = OpVariable %10 Function
%100 = OpLoad %3 %12
%200 = OpLoad %3 %11
%20 = OpIEqual %6 %100 %4
%21 = OpIEqual %6 %200 %4
";

fn analysed(body: &str) -> (Editor, Uniformity) {
    let words = super::assemble(&format!("{START}{body}\nOpReturn\nOpFunctionEnd"));
    let editor = Editor::new(Module::from_words(&words).unwrap()).ok().unwrap();
    let func = editor.funcs().next().unwrap();
    let uniformity = Uniformity::new(&editor, func, &editor.cfg(func), editor.constructs(func));
    (editor, uniformity)
}

#[track_caller]
fn check(body: &str) {
    let (editor, uniformity) = analysed(body);
    for value in editor.all_insts().filter(|&inst| editor.id(inst) >= 100) {
        let id = editor.id(value);
        assert_eq!(uniformity.is_uniform(&editor, value), id < 200, "%{id}");
    }
}

fn choice(condition: u32, arm: &str, after: &str) -> String {
    format!(
        "OpSelectionMerge %31 None OpBranchConditional %{condition} %30 %31
        %30 = OpLabel {arm} OpBranch %31
        %31 = OpLabel {after}"
    )
}

/// A loop with a counter, whose body is block %41, and which ends on a uniform condition.
fn counting(counter: u32, body: &str) -> String {
    format!(
        "OpBranch %40
        %40 = OpLabel %{counter} = OpPhi %3 %4 %13 %44 %42
        OpLoopMerge %43 %42 None OpBranchConditional %20 %41 %43
        %41 = OpLabel {body} OpBranch %42
        %42 = OpLabel %44 = OpIAdd %3 %{counter} %5 OpBranch %40
        %43 = OpLabel"
    )
}

#[test]
fn divergence_follows_operands() {
    check("%101 = OpIAdd %3 %100 %4  %201 = OpIAdd %3 %101 %200");
    check("%201 = OpGroupNonUniformBroadcastFirst %3 %5 %100");
}

#[test]
fn a_phi_is_as_uniform_as_the_branch_that_chooses() {
    check(&choice(20, "", "%101 = OpPhi %3 %4 %13 %5 %30"));
    check(&choice(21, "%101 = OpIAdd %3 %100 %4", "%201 = OpPhi %3 %4 %13 %5 %30"));
}

#[test]
fn a_local_is_as_uniform_as_its_stores() {
    check(&choice(20, "OpStore %14 %100", "%101 = OpLoad %3 %14"));
    check(&choice(20, "OpStore %14 %200", "%201 = OpLoad %3 %14"));
    check(&choice(21, "OpStore %14 %100", "%201 = OpLoad %3 %14"));
    check("%50 = OpCopyObject %10 %14  OpStore %50 %200  %201 = OpLoad %3 %14");
    check("%50 = OpSelect %10 %20 %14 %14  OpStore %50 %200  %201 = OpLoad %3 %14");
}

#[test]
fn a_counter_is_uniform_only_if_all_leave_the_loop_together() {
    check(&counting(101, &choice(21, "", "")));
    let nested_break = |outer, inner| {
        choice(outer, &format!("OpBranchConditional %{inner} %43 %32 %32 = OpLabel"), "")
    };
    check(&counting(101, &nested_break(20, 20)));
    check(&counting(201, &nested_break(20, 21)));
    check(&counting(201, &nested_break(21, 20)));
}

#[test]
fn invocations_meet_again_only_after_a_divergent_construct() {
    for (condition, meet) in [(20, false), (21, true)] {
        let (editor, uniformity) = analysed(&counting(
            45,
            &format!("OpBranchConditional %{condition} %43 %32 %32 = OpLabel"),
        ));
        let may_reconverge = |from, to| {
            let [from, to] = [from, to].map(|id| editor.block_of(super::by_id(&editor, id)));
            uniformity.may_reconverge(&editor, from, to)
        };
        assert_eq!(may_reconverge(40, 43), meet);
        assert!(!may_reconverge(13, 43) && !may_reconverge(40, 32));
    }
}
