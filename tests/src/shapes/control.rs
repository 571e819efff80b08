//! Many blocks, in a row or nested.

use super::{END_IF, IF, Parts, Shape, TEST, UPDATE, body, nest, repeat};

/// SPIR-V allows constructs to nest 1,023 deep, which is about a quarter of the largest size.
const SIZE_PER_LEVEL: usize = 4;

const PUBLISH: &str = "%slot# = OpAccessChain %shared %buffer %c0 %c@; OpStore %slot# %seen#;";

/// A loop of two trips that asks to be unrolled, with the counter `%i#`.
const FOR: &str = "OpStore %i# %c0; OpBranch %head#; %head# = OpLabel; %count# = OpLoad %uint %i#;
    %more# = OpULessThan %bool %count# %c2; OpLoopMerge %done# %next# Unroll;
    OpBranchConditional %more# %trip# %done#; %trip# = OpLabel;";
const END_FOR: &str = "OpBranch %next#; %next# = OpLabel; %step# = OpIAdd %uint %count# %c1;
    OpStore %i# %step#; OpBranch %head#; %done# = OpLabel;";

const WHILE: &str = "OpBranch %head#; %head# = OpLabel; %limit# = OpLoad %uint %x;
    %more# = OpULessThan %bool %limit# %c@; OpLoopMerge %done# %next# None;
    OpBranchConditional %more# %trip# %done#; %trip# = OpLabel;";
const END_WHILE: &str = "OpBranch %next#; %next# = OpLabel; OpBranch %head#; %done# = OpLabel;";

pub static SHAPES: &[Shape] = &[
    Shape { name: "ifs", parts: |size| body(repeat(size, &[TEST, IF, UPDATE, END_IF])) },
    Shape {
        name: "ifs-with-stores",
        parts: |size| body(repeat(size, &[TEST, IF, UPDATE, PUBLISH, END_IF])),
    },
    // Each condition is known only once the one before it is.
    Shape {
        name: "dependent-ifs",
        parts: |size| {
            body(
                "OpStore %x %c0;".to_owned()
                    + &repeat(size, &[TEST, IF, "OpStore %x %c@;", END_IF]),
            )
        },
    },
    Shape {
        name: "nested-ifs",
        parts: |size| {
            body(nest(size / SIZE_PER_LEVEL, &[TEST, IF, UPDATE, PUBLISH], "", &[END_IF]))
        },
    },
    Shape {
        name: "nested-pure-ifs",
        parts: |size| body(nest(size / SIZE_PER_LEVEL, &[TEST, IF], "OpStore %x %c1;", &[END_IF])),
    },
    Shape { name: "loops", parts: |size| body(repeat(size, &[WHILE, UPDATE, END_WHILE])) },
    Shape {
        name: "nested-loops",
        parts: |size| body(nest(size / SIZE_PER_LEVEL, &[WHILE, UPDATE], "", &[END_WHILE])),
    },
    Shape {
        name: "unrolled-loops",
        parts: |size| with_counters(size, repeat(size, &[FOR, UPDATE, END_FOR])),
    },
    Shape {
        name: "long-unrolled-loops",
        parts: |size| {
            let mut parts = with_counters(
                size / 200,
                repeat(size / 200, &[&FOR.replace("%c2", "%many"), UPDATE, END_FOR]),
            );
            parts.globals = "%many = OpConstant %uint 1000;".to_owned();
            parts
        },
    },
    Shape {
        name: "nested-loops-with-invariants",
        parts: |size| {
            let invariant = "%same# = OpIMul %uint %in %c@; OpStore %first %same#;";
            body(nest(size / SIZE_PER_LEVEL, &[WHILE, UPDATE, invariant], "", &[END_WHILE]))
        },
    },
    // Unrolling all of these would double the code at each level.
    Shape {
        name: "nested-unrolled-loops",
        parts: |size| {
            let depth = size / SIZE_PER_LEVEL;
            with_counters(depth, nest(depth, &[FOR, UPDATE], "", &[END_FOR]))
        },
    },
    Shape {
        name: "loops-with-invariant-ifs",
        parts: |size| {
            let test = "%test# = OpULessThan %bool %in %c@;";
            body(repeat(size / 2, &[test, WHILE, IF, UPDATE, END_IF, END_WHILE]))
        },
    },
    Shape {
        name: "breaks",
        parts: |size| {
            body(endless_loop(&repeat(
                size,
                &[TEST, IF, "OpBranch %after; %end# = OpLabel;", UPDATE],
            )))
        },
    },
    Shape { name: "switch", parts: |size| switch(size, &[UPDATE, "OpBranch %after;"]) },
    Shape { name: "switch-of-empty-cases", parts: |size| switch(size, &["OpBranch %after;"]) },
    Shape {
        name: "switch-that-falls-through",
        parts: |size| switch(size, &[UPDATE, "OpBranch %case@;"]),
    },
];

/// It ends with the label `%after`.
pub(super) fn endless_loop(inner: &str) -> String {
    format!(
        "OpBranch %top; %top = OpLabel; OpLoopMerge %after %again None; OpBranch %inside;
        %inside = OpLabel; {inner} OpBranch %again; %again = OpLabel; OpBranch %top; %after = OpLabel;"
    )
}

fn with_counters(count: usize, body: String) -> Parts {
    Parts {
        locals: repeat(count, &["%i# = OpVariable %local Function;"]),
        body,
        ..Parts::default()
    }
}

fn switch(size: usize, case: &[&str]) -> Parts {
    let targets = repeat(size + 1, &[" # %case#"]);
    let cases = repeat(size, &[&["%case# = OpLabel;"], case].concat());
    body(format!(
        "OpSelectionMerge %after None; OpSwitch %in %after {targets}; {cases}
        %case{size} = OpLabel; OpStore %x %c1; OpBranch %after; %after = OpLabel;"
    ))
}
