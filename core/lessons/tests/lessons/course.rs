//! Solves each exercise of the course, and sees a wrong answer to it refused.

use spvlab_lessons::{COURSE, Standing, course_lesson};

use crate::{complaints, report};

/// A lesson, a solution, a wrong answer, and words of what is held against that.
const ANSWERS: &[[&str; 4]] = &[
    [
        "reading",
        "%data = OpVar => %three = OpConstant %uint 3|%data = OpVar
        OpReturn => %new = OpIMul %uint %three %old|OpStore %a %new|OpReturn",
        "OpReturn => %new = OpIAdd %uint %old %old|OpStore %a %new|OpReturn",
        "pinned module: different",
    ],
    [
        "control-flow",
        "OpBranchConditional %more => OpLoopMerge %done %next None|OpBranchConditional %more
        OpBranchConditional %even => OpSelectionMerge %join None|OpBranchConditional %even",
        "OpBranchConditional %more => OpLoopMerge %next %done None|OpBranchConditional %more
        OpBranchConditional %even => OpSelectionMerge %join None|OpBranchConditional %even",
        "a valid output",
    ],
    [
        "store-cache",
        "%b0 = OpLoad %uint %b => %b0 = OpSelect %uint %large %next %two",
        "%b0 = OpLoad %uint %b => %b0 = OpSelect %uint %large %two %next",
        "behaviour: different",
    ],
    [
        "ssa",
        "OpLoad %float %glow => OpPhi %float %quarter %entry %one %disc
        %glow = OpVariable %Local Function =>\nOpStore %glow %quarter =>\nOpStore %glow %one =>",
        "OpLoad %float %glow => OpPhi %float %one %entry %quarter %disc
        %glow = OpVariable %Local Function =>\nOpStore %glow %quarter =>\nOpStore %glow %one =>",
        "behaviour: different",
    ],
    [
        "folding",
        "passes --simplify-instructions --eliminate-dead-branches --merge-blocks",
        "passes -O",
        "at most 3 passes",
    ],
    [
        "dead-code",
        "%copy = OpVariable %Local Function =>\nOpCopyMemory %copy %b =>\nOpStore %a %a0 =>
        %triple = OpIMul %uint %a0 %three =>\nOpStore %tally %triple =>\n%bool = OpTypeBool =>
        %tally = OpVariable %Shared Workgroup =>\n%three = OpConstant %uint 3 =>",
        "%copy = OpVariable %Local Function =>\nOpCopyMemory %copy %b =>\nOpStore %b %next =>
        %triple = OpIMul %uint %a0 %three =>\nOpStore %tally %triple =>\n%bool = OpTypeBool =>
        %tally = OpVariable %Shared Workgroup =>\n%three = OpConstant %uint 3 =>",
        "behaviour: different",
    ],
    [
        "scalar-replacement",
        "passes --scalar-replacement --ssa-rewrite --simplify-instructions",
        "passes --merge-blocks --simplify-instructions",
        "no OpVariable Function",
    ],
    [
        "inlining",
        "passes --merge-return --inline-entry-points-exhaustive --eliminate-dead-functions",
        "passes --eliminate-dead-functions --merge-return --inline-entry-points-exhaustive",
        "at most 1 OpFunction",
    ],
    [
        "subroutines",
        "passes --lower-subroutines --inline-entry-points-exhaustive --eliminate-dead-functions --if-conversion",
        "passes --inline-entry-points-exhaustive --merge-blocks --if-conversion --lower-subroutines",
        "no OpFunctionCall",
    ],
    [
        "loops",
        "OpLoad %uint %first => OpIAdd %uint %a0 %one\nOpLoad %uint %last => OpIAdd %uint %a0 %two",
        "OpLoad %uint %first => OpIAdd %uint %a0 %two\nOpLoad %uint %last => OpIAdd %uint %a0 %three",
        "behaviour: different",
    ],
    [
        "order",
        "passes --loop-unroll --simplify-instructions --scalar-replacement --ssa-rewrite",
        "passes --scalar-replacement --loop-unroll --simplify-instructions --compact-ids",
        "no %x = OpLoad",
    ],
    [
        "uniformity",
        "%slope = OpDPdx %float %y =>\n%left = => %slope = OpDPdx %float %y|%left =",
        "%slope = OpDPdx %float %y =>\n%left = => %slope = OpDPdx %float %x|%left =",
        "pinned module: different",
    ],
    [
        "floats",
        r#"inputs {"buffers": [{"set": 0, "binding": 0, "words": [1065353216, 1287568416]}]}"#,
        r#"inputs {"buffers": [{"set": 0, "binding": 0, "words": [1065353216, 1092616192]}]}"#,
        "both give the same",
    ],
    [
        "legalization",
        "passes --inline-entry-points-exhaustive --eliminate-dead-functions --scalar-replacement \
        --ssa-rewrite --simplify-instructions --trace-resources --eliminate-dead-code-aggressive",
        "passes --scalar-replacement --ssa-rewrite --eliminate-dead-code-aggressive",
        "a valid output",
    ],
    [
        "rules",
        "rules UMod(x, C) => BitwiseAnd(x, C - 1) if BitCount(C) == 1",
        // It happens to be right for the one constant in this shader.
        "rules UMod(x, C) => BitwiseAnd(x, C - 1)",
        "line 1 is refuted",
    ],
    [
        "rules",
        "rules SDiv(x, 4) => ShiftRightArithmetic(Select(SLessThan(x, 0), x + 3, x), 2)",
        "rules SDiv(x, 4) => ShiftRightArithmetic(x + 3, 2)",
        "line 1 is refuted",
    ],
    [
        "miscompile",
        r#"inputs {"locations": [{"location": 0, "words": [1056964608, 1056964608]}]}"#,
        r#"inputs {"locations": [{"location": 0, "words": [1065353216, 1056964608]}]}"#,
        "both give the same",
    ],
    [
        "reporting",
        r#"inputs {"buffers": [{"set": 0, "binding": 0, "words": [198]}]}"#,
        r#"inputs {"buffers": [{"set": 0, "binding": 0, "words": [197]}]}"#,
        "both give the same",
    ],
];

#[test]
fn each_exercise_starts_unmet_takes_its_solution_and_refuses_a_wrong_answer() {
    let (mut answers, mut faults) = (ANSWERS.iter(), Vec::new());
    for &(name, _) in COURSE {
        let lesson = course_lesson(name).unwrap().unwrap();
        assert!(lesson.exercises().count() > 0, "{name} has no exercise");
        for page in lesson.exercises().map(|index| &lesson.pages[index]) {
            let &[of_lesson, solution, wrong, complaint] = answers.next().expect(name);
            assert!(of_lesson == name && !page.hints.is_empty(), "{name}");
            let [start, solved, refused] = ["", solution, wrong].map(|deeds| report(page, deeds));
            if start.standing.is_met() {
                faults.push(format!("{name} is met from the start"));
            }
            if !solved.standing.is_met() {
                faults.push(format!("{name} is not solved: {solved:?}"));
            }
            if refused.standing != Standing::Unmet || !complaints(&refused).contains(complaint) {
                faults.push(format!("{name} does not refuse for `{complaint}`: {refused:?}"));
            }
        }
    }
    assert!(faults.is_empty() && answers.len() == 0, "{}", faults.join("\n\n"));
}

#[test]
fn the_course_lists_every_file_of_its_folder() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/course")).unwrap();
    assert_eq!(folder.count(), COURSE.len());
}
