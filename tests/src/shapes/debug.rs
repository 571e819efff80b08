//! More debug information than code.

use super::calls::{CALL, FUNCTION, RETURN};
use super::{END_IF, IF, Parts, Shape, TEST, UPDATE, repeat};

const OP_LINE: &str = "OpLine %file # 0;";
const LINE: &str = "%line# = OpExtInst %void %debug DebugLine %source %c@ %c@ %c0 %c0;";
const SCOPE: &str = "%scope# = OpExtInst %void %debug DebugScope %about_main;";

const DECLARATIONS: &str = "%source = OpExtInst %void %debug DebugSource %file;
    %unit = OpExtInst %void %debug DebugCompilationUnit %c1 %c4 %source %c2;
    %width = OpConstant %uint 32; %nothing = OpExtInst %void %debug DebugExpression;
    %about_uint = OpExtInst %void %debug DebugTypeBasic %file %width %c4 %c0;
    %signature = OpExtInst %void %debug DebugTypeFunction %c0 %void;";

pub static SHAPES: &[Shape] = &[
    Shape {
        name: "lines",
        parts: |size| Parts {
            annotations: r#"%file = OpString "shape";"#.to_owned(),
            body: repeat(size, &[OP_LINE, TEST, IF, OP_LINE, UPDATE, END_IF]),
            ..Parts::default()
        },
    },
    Shape {
        name: "debug-stores",
        parts: |size| {
            let body = repeat(1, &[SCOPE, &declare("%x")]) + &repeat(size, &[LINE, UPDATE]);
            described(&repeat(1, &[&variable("%about_main")]), Parts { body, ..Parts::default() })
        },
    },
    Shape {
        name: "debug-variables",
        parts: |size| {
            let set = "OpStore %v# %seen#; %kept# = OpLoad %uint %v#; OpStore %first %kept#;";
            let parts = Parts {
                locals: repeat(size, &["%v# = OpVariable %local Function;"]),
                body: repeat(size, &[SCOPE, LINE, &declare("%v#"), TEST, IF, set, UPDATE, END_IF]),
                ..Parts::default()
            };
            described(&repeat(size, &[&variable("%about_main")]), parts)
        },
    },
    Shape { name: "debug-functions", parts: functions },
];

fn functions(size: usize) -> Parts {
    let start = "%v# = OpVariable %local Function;
        %inside# = OpExtInst %void %debug DebugScope %about_f#;
        %definition# = OpExtInst %void %debug DebugFunctionDefinition %about_f# %f#;
        %place# = OpExtInst %void %debug DebugLine %source %c@ %c@ %c1 %c1;
        OpStore %v# %argument#;";
    let parts = Parts {
        body: repeat(1, &[SCOPE]) + &repeat(size, &[LINE, CALL]),
        functions: repeat(size, &[FUNCTION, start, &declare("%v#"), RETURN]),
        ..Parts::default()
    };
    described(&repeat(size, &[&function("%about_f#"), &variable("%about_f#")]), parts)
}

fn described(descriptions: &str, parts: Parts) -> Parts {
    Parts {
        imports: r#"OpExtension "SPV_KHR_non_semantic_info";
            %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100";"#
            .to_owned(),
        annotations: r#"%file = OpString "shape";"#.to_owned(),
        globals: [DECLARATIONS, &function("%about_main"), descriptions].concat(),
        ..parts
    }
}

fn function(id: &str) -> String {
    format!(
        "{id} = OpExtInst %void %debug DebugFunction %file %signature %source %c1 %c1 %unit %file %c0 %c1;"
    )
}

fn variable(scope: &str) -> String {
    format!(
        "%about_v# = OpExtInst %void %debug DebugLocalVariable %file %about_uint %source %c@ %c0 {scope} %c0;"
    )
}

fn declare(variable: &str) -> String {
    format!("%declare# = OpExtInst %void %debug DebugDeclare %about_v# {variable} %nothing;")
}
