//! Long blocks, many variables, and large types.

use super::{END_IF, IF, Parts, Shape, TEST, UPDATE, body, repeat};

/// Multiplies `%x` by `%part#`.
const GATHER: &str = "%sum# = OpLoad %uint %x; %product# = OpIMul %uint %sum# %part#;
    OpStore %x %product#;";
const READ: &str = "%part# = OpLoad %uint %v#;";

pub static SHAPES: &[Shape] = &[
    Shape { name: "block", parts: |size| body(repeat(size, &[UPDATE])) },
    Shape {
        name: "block-of-buffer-stores",
        parts: |size| {
            let copy =
                "%slot# = OpAccessChain %shared %buffer %c0 %c@; %old# = OpLoad %uint %first;
                %new# = OpIAdd %uint %old# %c#; OpStore %slot# %new#; OpStore %first %new#;";
            body(repeat(size, &[copy]))
        },
    },
    Shape {
        name: "block-with-barriers",
        parts: |size| {
            let wait =
                "%slot# = OpAccessChain %shared %buffer %c0 %c@; %part# = OpLoad %uint %slot#;
                OpControlBarrier %c2 %c2 %c0;";
            body(repeat(size, &[wait, GATHER]))
        },
    },
    Shape {
        name: "locals",
        parts: |size| {
            variables(
                size,
                Parts {
                    locals: repeat(size, &["%v# = OpVariable %local Function;"]),
                    ..Parts::default()
                },
            )
        },
    },
    Shape {
        name: "globals",
        parts: |size| {
            let parts = Parts {
                annotations: repeat(size, &[r#"OpName %v# "v";"#]),
                globals: repeat(size, &["%v# = OpVariable %private Private;"]),
                ..Parts::default()
            };
            variables(size, parts)
        },
    },
    Shape { name: "phis", parts: phis },
    Shape { name: "array-copies", parts: array_copies },
    Shape { name: "buffers", parts: buffers },
    Shape {
        name: "struct",
        parts: |size| aggregate(size, &format!("OpTypeStruct{}", " %uint".repeat(size))),
    },
    Shape { name: "array", parts: |size| aggregate(size, &format!("OpTypeArray %uint %c{size}")) },
    Shape { name: "inserts", parts: inserts },
    Shape { name: "small-structs", parts: small_structs },
    Shape {
        name: "specialization-constants",
        parts: |size| Parts {
            globals: "%s0 = OpSpecConstant %uint 1;".to_owned()
                + &repeat(size, &["%s@ = OpSpecConstantOp %uint IAdd %s# %c#;"]),
            body: repeat(size, &["%part# = OpCopyObject %uint %s#;", GATHER]),
            ..Parts::default()
        },
    },
];

/// Each is set, changed under a condition, and read at the end.
fn variables(size: usize, declarations: Parts) -> Parts {
    let body = repeat(size, &["OpStore %v# %in;"])
        + &repeat(size, &[TEST, IF, "OpStore %v# %c#;", END_IF])
        + &repeat(size, &[READ, GATHER]);
    Parts { body, ..declarations }
}

/// One if changes every variable.
fn phis(size: usize) -> Parts {
    let body = repeat(size, &["OpStore %v# %in;"])
        + &repeat(1, &[TEST, IF, "OpStore %first %c0;"])
        + &repeat(size, &["OpStore %v# %c#;"])
        + &repeat(1, &[END_IF])
        + &repeat(size, &[READ, GATHER]);
    Parts { locals: repeat(size, &["%v# = OpVariable %local Function;"]), body, ..Parts::default() }
}

/// All are copied from one table before any is read.
fn array_copies(size: usize) -> Parts {
    let read = "%v# = OpAccessChain %local %copy# %in;";
    Parts {
        globals: "%Row = OpTypeArray %uint %c4; %row = OpTypePointer Function %Row;
            %Table = OpTypePointer Private %Row; %table = OpVariable %Table Private;"
            .to_owned(),
        locals: repeat(size, &["%copy# = OpVariable %row Function;"]),
        body: repeat(size, &["%all# = OpLoad %Row %table; OpStore %copy# %all#;"])
            + &repeat(size, &[read, READ, GATHER]),
        ..Parts::default()
    }
}

fn buffers(size: usize) -> Parts {
    let access = "%v# = OpAccessChain %shared %b# %c0 %c0;";
    Parts {
        annotations: repeat(size, &["OpDecorate %b# DescriptorSet 0; OpDecorate %b# Binding @;"]),
        globals: repeat(size, &["%b# = OpVariable %block StorageBuffer;"]),
        body: repeat(size, &[access, READ, GATHER, "OpStore %v# %product#;"]),
        ..Parts::default()
    }
}

/// Written a member at a time, and read as a whole.
fn aggregate(size: usize, ty: &str) -> Parts {
    Parts {
        globals: format!("%Whole = {ty}; %whole = OpTypePointer Function %Whole;"),
        locals: "%v = OpVariable %whole Function;".to_owned(),
        body: repeat(size, &["%member# = OpAccessChain %local %v %c#; OpStore %member# %in;"])
            + "%all = OpLoad %Whole %v;"
            + &repeat(size, &["%part# = OpCompositeExtract %uint %all #;", GATHER]),
        ..Parts::default()
    }
}

fn inserts(size: usize) -> Parts {
    let extract = format!("%part# = OpCompositeExtract %uint %all{size} #;");
    Parts {
        globals: format!("%Whole = OpTypeArray %uint %c{size}; %all0 = OpConstantNull %Whole;"),
        body: repeat(size, &[UPDATE, "%all@ = OpCompositeInsert %Whole %new# %all# #;"])
            + &repeat(size, &[&extract, GATHER]),
        ..Parts::default()
    }
}

/// Each has a type of its own, and a member that is never read.
fn small_structs(size: usize) -> Parts {
    let ty = "%Pair# = OpTypeStruct %uint %uint; %pair# = OpTypePointer Function %Pair#;";
    let access = "%v# = OpAccessChain %local %s# %c1; OpStore %v# %in;";
    Parts {
        globals: repeat(size, &[ty]),
        locals: repeat(size, &["%s# = OpVariable %pair# Function;"]),
        body: repeat(size, &[access, READ, GATHER]),
        ..Parts::default()
    }
}
