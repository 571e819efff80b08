//! Many functions, side by side or each calling the next.

use super::control::endless_loop;
use super::{IF, Parts, Shape, repeat};

pub(super) const FUNCTION: &str = "%f# = OpFunction %uint None %unary;
    %argument# = OpFunctionParameter %uint; %start# = OpLabel;";
pub(super) const CALL: &str = "%given# = OpLoad %uint %x;
    %result# = OpFunctionCall %uint %f# %given#; OpStore %x %result#;";
pub(super) const RETURN: &str = "OpReturnValue %argument#; OpFunctionEnd;";

const TEST: &str = "%test# = OpULessThan %bool %argument# %c@;";
const LEAVE: &str = "%counter# = OpAccessChain %shared %buffer %c0 %c1;
    %count# = OpAtomicIAdd %uint %counter# %c1 %c0 %argument#; OpReturnValue %count#;
    %end# = OpLabel;";
const CALL_NEXT: &str = "%square# = OpIMul %uint %argument# %argument#;
    %inner# = OpFunctionCall %uint %f@ %square#;";
const RETURN_SUM: &str = "%sum# = OpIAdd %uint %inner# %argument#; OpReturnValue %sum#;
    OpFunctionEnd;";

pub static SHAPES: &[Shape] = &[
    Shape {
        name: "functions",
        parts: |size| Parts {
            body: repeat(size, &[CALL]),
            functions: repeat(size, &[FUNCTION, TEST, IF, LEAVE, RETURN]),
            ..Parts::default()
        },
    },
    Shape {
        name: "calls-of-one-function",
        parts: |size| Parts {
            body: repeat(size, &[&CALL.replace("%f#", "%f0")]),
            functions: repeat(1, &[FUNCTION, TEST, IF, LEAVE, RETURN]),
            ..Parts::default()
        },
    },
    Shape { name: "call-chain", parts: |size| chain(size, &[CALL_NEXT, RETURN_SUM]) },
    Shape {
        name: "call-chain-with-returns",
        parts: |size| chain(size, &[TEST, IF, LEAVE, CALL_NEXT, RETURN_SUM]),
    },
    // Inlining all of these would double the code at each level.
    Shape {
        name: "call-tree",
        parts: |size| {
            let again = "%outer# = OpFunctionCall %uint %f@ %inner#; OpReturnValue %outer#;";
            chain(size, &[CALL_NEXT, again, "OpFunctionEnd;"])
        },
    },
    Shape { name: "returns", parts: returns },
    Shape { name: "entry-points", parts: entry_points },
];

fn chain(size: usize, link: &[&str]) -> Parts {
    let last = super::fill([size].into_iter(), &[FUNCTION, RETURN]);
    let functions = repeat(size, &[&[FUNCTION], link].concat()) + &last;
    Parts { body: repeat(1, &[CALL]), functions, ..Parts::default() }
}

fn returns(size: usize) -> Parts {
    let exit = [TEST, IF, LEAVE].concat().replace("%argument#", "%argument0");
    let exits = endless_loop(&repeat(size, &[&exit]));
    let functions = repeat(1, &[FUNCTION]) + &exits + "OpUnreachable; OpFunctionEnd;";
    Parts { body: repeat(1, &[CALL]), functions, ..Parts::default() }
}

/// They share one function, and each has a variable of its own.
fn entry_points(size: usize) -> Parts {
    let main = "%main# = OpFunction %void None %action; %entry# = OpLabel; OpStore %own# %c#;
        %given# = OpLoad %uint %own#; %result# = OpFunctionCall %uint %f0 %given#; OpReturn;
        OpFunctionEnd;";
    Parts {
        entry_points: repeat(size, &[r#"OpEntryPoint GLCompute %main# "main#";"#]),
        modes: repeat(size, &["OpExecutionMode %main# LocalSize 1 1 1;"]),
        globals: repeat(size, &["%own# = OpVariable %private Private;"]),
        functions: repeat(size, &[main]) + &repeat(1, &[FUNCTION, TEST, IF, LEAVE, RETURN]),
        ..Parts::default()
    }
}
