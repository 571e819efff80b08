//! Goes through the grammar. Each opcode, operand and decoration either has its effects in
//! `statements`, and passes take exactly those liberties with it, or they take none.

mod probe;
mod statements;

use probe::{Liberty, Probe, operands};
use spvlab::grammar::{
    Enumerant, ExtSet, InstructionSpec, Kind, all_instructions, instruction_named,
};
use spvlab::ir::{Op, Section};
use spvlab_tests::check_all;
use statements::*;

fn names(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

fn stated(statements: &[Statement], name: &str) -> Option<&'static [Liberty]> {
    statements.iter().find(|statement| names(statement.1, name)).map(|statement| statement.0)
}

fn expect(probe: &Probe, expected: &[Liberty]) -> Result<(), String> {
    let (taken, decoration) = (probe.liberties(), probe.decoration.as_deref().unwrap_or_default());
    require(
        taken == expected,
        format!("{} {decoration}: {taken:?}, not {expected:?}", probe.instruction),
    )
}

fn require(holds: bool, complaint: String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(complaint) }
}

fn probe_of(spec: &InstructionSpec, id: &str, choice: Option<(Kind, &Enumerant)>) -> Probe {
    let ty = if spec.has_type { "%uint" } else { "" };
    let instruction = format!("{} {ty} {}", spec.name, operands(spec.operands, id, choice));
    Probe { instruction, has_result: spec.has_result, ..Probe::default() }
}

fn spelled(instruction: &str) -> Probe {
    Probe { instruction: instruction.into(), has_result: true, ..Probe::default() }
}

/// An opcode's liberties, and the operand to try it with.
fn statement_of(spec: &InstructionSpec) -> Option<(&'static [Liberty], &'static str)> {
    let tables = [(OPCODES, "%x"), (POINTER_OPCODES, "%cell"), (IMAGE_OPCODES, "%image")];
    tables.into_iter().find_map(|(table, id)| Some((stated(table, &spec.name[2..])?, id)))
}

/// The opcodes that stand among a block's code.
fn operations() -> Vec<&'static str> {
    let is_operation = |spec: &&InstructionSpec| {
        let is_declaration =
            spec.op.is_type() || spec.op.is_constant() || Section::of(spec.op) != Section::Globals;
        let is_extended = matches!(spec.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        let is_end = names(SOLITARY_ENDS, &spec.name[2..]) || spec.op == Op::EmitMeshTasksEXT;
        !(is_declaration || is_extended || is_end || names(STRUCTURE, &spec.name[2..]))
    };
    all_instructions().iter().filter(is_operation).map(|spec| spec.name).collect()
}

#[test]
fn every_opcode_is_stated_or_opaque() {
    check_all(&operations(), |name| {
        let spec = instruction_named(name).unwrap();
        if let Some((liberties, id)) = statement_of(spec) {
            return expect(&probe_of(spec, id, None), liberties);
        }
        expect(&probe_of(spec, "%x", None), OPAQUE)?;
        let probe = probe_of(spec, "%cell", None);
        let writes = !probe.instruction.contains("%cell") || !probe.is_crossed("%cell");
        require(writes, "a local's value is forwarded past it".into())
    });
}

#[test]
fn every_statement_names_what_the_grammar_has() {
    let opcodes = [OPCODES, POINTER_OPCODES, IMAGE_OPCODES].concat();
    let lists = opcodes.iter().map(|it| it.1).chain([STRUCTURE, SOLITARY_ENDS]);
    for name in lists.flat_map(str::split_whitespace) {
        assert!(instruction_named(&format!("Op{name}")).is_some(), "{name}");
    }
    let lists = VALUE_DECORATIONS.iter().map(|it| it.1).chain([DECLARATION_DECORATIONS]);
    for name in lists.flat_map(str::split_whitespace) {
        assert!(Kind::Decoration.enumerant_named(name).is_some(), "{name}");
    }
}

#[test]
fn only_mesh_emission_ends_a_function_for_its_whole_group() {
    for name in SOLITARY_ENDS.split_whitespace().chain(["EmitMeshTasksEXT"]) {
        let probe = probe_of(instruction_named(&format!("Op{name}")).unwrap(), "%x", None);
        assert_eq!(probe.is_split(""), names(SOLITARY_ENDS, name), "{name}");
    }
}

#[test]
fn every_operand_of_a_stated_opcode_is_stated_or_makes_it_opaque() {
    check_all(&operations(), |name| {
        let spec = instruction_named(name).unwrap();
        let Some((own, id)) = statement_of(spec) else { return Ok(()) };
        let kinds =
            spec.operands.iter().map(|operand| operand.kind).filter(|it| it.is_enumerated());
        kinds.flat_map(|kind| kind.enumerants().iter().map(move |it| (kind, it))).try_for_each(
            |choice| {
                let operand = format!("{}.{}", choice.0.name(), choice.1.name);
                let expected = match operand.as_str() {
                    "ImageOperands.Bias" if name.contains("Gather") => DERIVATIVE,
                    "ImageOperands.NonPrivateTexel" => OBSERVES,
                    _ if names(NEUTRAL_OPERANDS, &operand)
                        || names(NEUTRAL_KINDS, choice.0.name()) =>
                    {
                        own
                    }
                    _ => OPAQUE,
                };
                expect(&probe_of(spec, id, Some(choice)), expected)
            },
        )
    });
}

#[test]
fn every_memory_semantics_bit_makes_an_atomic_a_barrier() {
    for semantics in Kind::MemorySemantics.enumerants() {
        let probe = Probe {
            globals: format!("%semantics = OpConstant %uint {}", semantics.value),
            ..spelled("OpAtomicIAdd %uint %cell %one %semantics %one")
        };
        let expected = if semantics.name == "Relaxed" { OUTPUT } else { OPAQUE };
        assert_eq!(expect(&probe, expected), Ok(()), "{}", semantics.name);
    }
}

#[test]
fn every_extended_instruction_is_stated_or_opaque() {
    let sets = [
        "GLSL.std.450",
        "OpenCL.std",
        "SPV_AMD_shader_trinary_minmax",
        "SPV_AMD_gcn_shader",
        "SPV_AMD_shader_ballot",
        "SPV_AMD_shader_explicit_vertex_parameter",
        "NonSemantic.DebugPrintf",
        "NonSemantic.DebugBreak",
        "Arm.MotionEngine.100",
        "TOSA.001000.1",
    ];
    check_all(&sets, |name| {
        let set = ExtSet::from_name(name);
        set.instructions().iter().try_for_each(|instruction| {
            let with = |id| Probe {
                imports: format!("%set = OpExtInstImport \"{name}\""),
                ..spelled(&format!(
                    "OpExtInst %uint %set {} {}",
                    instruction.name,
                    operands(instruction.parameters, id, None)
                ))
            };
            match (set, stated(GLSL_EXCEPTIONS, instruction.name)) {
                (ExtSet::Glsl, Some(liberties)) => expect(&with("%cell"), liberties),
                (ExtSet::Glsl | ExtSet::AmdTrinaryMinmax, _) => expect(&with("%x"), PURE),
                // OpenCL's functions have effects only through pointers.
                (ExtSet::OpenClStd, _) if instruction.name != "printf" => {
                    expect(&with("%x"), PURE).and(expect(&with("%cell"), OPAQUE))
                }
                _ if set.is_non_semantic() => expect(&with("%x"), OUTPUT),
                _ => expect(&with("%x"), OPAQUE),
            }
        })
    });
}

#[test]
fn arithmetic_on_cooperative_matrices_needs_its_whole_group() {
    for ty in ["KHR %uint %one %one %one %zero", "NV %uint %one %one %one"] {
        for operation in ["OpIAdd %Matrix %m %m", "OpSNegate %Matrix %m", "OpUConvert %Matrix %m"] {
            let globals = format!("%Matrix = OpTypeCooperativeMatrix{ty}\n%m = OpUndef %Matrix");
            assert_eq!(expect(&Probe { globals, ..spelled(operation) }, OBSERVES), Ok(()));
        }
    }
}

#[test]
fn every_control_is_a_hint_or_is_obeyed() {
    let looped = "OpBranch %loop\n%loop = OpLabel\n%i = OpPhi %uint %zero %entry %one %loop
        %again = OpIEqual %bool %i %zero\nOpLoopMerge %end %loop CONTROL
        OpBranchConditional %again %loop %end\n%end = OpLabel\nOpReturn";
    let chosen = "OpSelectionMerge %end CONTROL\nOpBranchConditional %odd %then %end
        %then = OpLabel\nOpBranch %end\n%end = OpLabel\nOpReturn";
    let callee =
        "%callee = OpFunction %void CONTROL %signature\n%only = OpLabel\nOpReturn\nOpFunctionEnd";
    let called = "%call = OpFunctionCall %void %callee\nOpReturn";
    for (kind, pass, code, op) in [
        (Kind::LoopControl, "loop-unroll", looped, Op::LoopMerge),
        (Kind::SelectionControl, "if-conversion", chosen, Op::SelectionMerge),
        (Kind::FunctionControl, "inline-entry-points-exhaustive", called, Op::FunctionCall),
    ] {
        for control in kind.enumerants() {
            let text = format!("{} {}", control.name, operands(control.parameters, "%x", None));
            let own = if kind == Kind::FunctionControl { &text } else { "None" };
            let probe = Probe { functions: callee.replace("CONTROL", own), ..Probe::default() };
            let stays = probe.after(pass, &code.replace("CONTROL", &text)).editor.may_contain(op);
            let list = if stays { FORBIDDING_CONTROLS } else { HINTING_CONTROLS };
            assert!(names(list, control.name), "{}: stays is {stays}", control.name);
        }
    }
}

#[test]
fn every_decoration_is_stated_or_makes_its_target_opaque() {
    let decorations = Vec::from_iter(Kind::Decoration.enumerants().iter().map(|it| it.name));
    check_all(&decorations, |&name| {
        let parameters = Kind::Decoration.enumerant_named(name).unwrap().parameters;
        let text = format!("{name} {}", operands(parameters, "%one", None));
        let on = |target: &str| {
            Probe {
            decorations: format!("OpDecorate {target} {text}"),
            functions: "%callee = OpFunction %void None %signature\n%only = OpLabel\nOpReturn\nOpFunctionEnd".into(),
            instruction: "OpNop".into(),
            ..Probe::default()
        }
        };
        let value = Probe { decoration: Some(text.clone()), ..spelled("OpIAdd %uint %x %one") };
        if let Some(liberties) = stated(VALUE_DECORATIONS, name) {
            return expect(&value, liberties);
        }
        let is_plain = names(DECLARATION_DECORATIONS, name);
        for (variable, pointer) in [("%buffer", "%word"), ("%Buffer", "%word"), ("%cell", "%cell")]
        {
            let is_forwarded = on(variable).is_crossed(pointer);
            require(
                is_forwarded == is_plain,
                format!("on {variable}, forwarded is {is_forwarded}"),
            )?;
        }
        if is_plain || names(SHARING_DECORATIONS, name) {
            let used =
                on("%buffer").after("eliminate-dead-code-aggressive", "OpStore %word %x\nOpReturn");
            return require(used.keeps("OpDecorate %buffer"), "it is dropped".into());
        }
        expect(&value, OPAQUE)?;
        let constant = Probe { instruction: "OpIAdd %uint %one %one".into(), ..value };
        let folded = constant.after("ccp simplify-instructions", "FIRST\nOpReturn");
        require(folded.keeps("FIRST"), "a value with it is folded".into())?;
        let call = "%call = OpFunctionCall %void %callee\nOpReturn";
        let inlined = on("%callee").after("inline-entry-points-exhaustive", call);
        require(inlined.keeps("%call"), "a function with it is inlined".into())
    });
}

#[test]
fn every_storage_class_is_stated_or_shared_with_the_outside() {
    for class in Kind::StorageClass.enumerants().iter().map(|it| it.name) {
        let mut probe = Probe::default();
        let variable = match class {
            "Function" => "%cell",
            _ => {
                probe.globals =
                    format!("%to = OpTypePointer {class} %uint\n%v = OpVariable %to {class}");
                "%v"
            }
        };
        let twice = format!(
            "%first = OpLoad %uint {variable}\nOpControlBarrier %one %one %one
            %second = OpLoad %uint {variable}\nOpReturn"
        );
        let is_reused = !probe.after("store-cache redundancy-elimination", &twice).keeps("%second");
        assert_eq!(
            is_reused,
            names(READ_ONLY_CLASSES, class) || names(PRIVATE_CLASSES, class),
            "{class}"
        );

        let unread = format!("OpStore {variable} %x\nOpReturn");
        let is_dropped = !probe.after("eliminate-dead-code-aggressive", &unread).keeps("OpStore");
        assert_eq!(is_dropped, names(INTERNAL_CLASSES, class), "{class}");
    }
}
