use spvlab_grammar::Kind::*;
use spvlab_grammar::spirv::Op;
use spvlab_grammar::{Cause, Context, ExtSet, Kind, Raw, classify, instruction};

/// Id 64 is a 64-bit value, and ids 1 to 3 are imports.
struct Module;

impl Context for Module {
    fn literal_words(&self, selector: u32) -> usize {
        if selector == 64 { 2 } else { 1 }
    }

    fn ext_set(&self, import: u32) -> ExtSet {
        let names = ["GLSL.std.450", "NonSemantic.Mine", "OpenCL.DebugInfo.100"];
        ExtSet::from_name(names.get(import as usize - 1).unwrap_or(&"Mine"))
    }
}

fn kinds(op: Op, operands: &[u32]) -> Result<Vec<Kind>, Cause> {
    let opcode = op as u16;
    let raw =
        Raw { offset: 5, opcode, spec: instruction(opcode), result_type: 0, result: 0, operands };
    let mut kinds = Vec::new();
    let outcome = classify(&raw, &Module, &mut kinds);
    assert_eq!(kinds.len(), if outcome.is_ok() { operands.len() } else { 0 });
    outcome.map(|()| kinds).map_err(|error| error.cause)
}

#[test]
fn mask_parameters_follow_in_bit_order() {
    let aligned_and_available = kinds(Op::Store, &[1, 2, 0b1010, 16, 3]).unwrap();
    assert_eq!(aligned_and_available, [IdRef, IdRef, MemoryAccess, LiteralInteger, IdScope]);
}

#[test]
fn switch_cases_are_as_wide_as_the_selector() {
    let case = LiteralContextDependentNumber;
    assert_eq!(kinds(Op::Switch, &[7, 2, 0, 3]).unwrap(), [IdRef, IdRef, case, IdRef]);
    assert_eq!(kinds(Op::Switch, &[64, 2, 0, 0, 3]).unwrap(), [IdRef, IdRef, case, case, IdRef]);
}

#[test]
fn extended_instructions_follow_their_set() {
    let operands = |words: &[u32]| kinds(Op::ExtInst, words).map(|kinds| kinds[2..].to_vec());
    assert_eq!(operands(&[1, 4, 9]).unwrap(), [IdRef]);
    assert_eq!(operands(&[2, 999, 9, 9]).unwrap(), [IdRef, IdRef]);
    assert_eq!(operands(&[3, 30, 3, 0]).unwrap(), [OpenClDebugOperation, LiteralInteger]);
    assert_eq!(
        operands(&[1, 4, 9, 9]),
        Err(Cause::SurplusOperands { name: "OpExtInst", count: 1 })
    );
}

#[test]
fn a_constant_operation_has_its_opcodes_operands() {
    let extract = kinds(Op::SpecConstantOp, &[Op::CompositeExtract as u32, 4, 0, 1]).unwrap();
    assert_eq!(extract[1..], [IdRef, LiteralInteger, LiteralInteger]);
    let nested = kinds(Op::SpecConstantOp, &[Op::SpecConstantOp as u32; 3]).unwrap();
    assert_eq!(nested[1..], [Unknown, Unknown]);
}

#[test]
fn words_after_something_unknown_are_not_guessed() {
    assert_eq!(kinds(Op::Decorate, &[1, 99999, 0]).unwrap(), [IdRef, Decoration, Unknown]);
    assert_eq!(kinds(Op::Load, &[1, 1 << 30, 4]).unwrap(), [IdRef, MemoryAccess, Unknown]);
    assert_eq!(kinds(Op::ExtInst, &[4, 1, 9]).unwrap()[2], Unknown);
    assert_eq!(kinds(Op::ExtInst, &[1, 999, 9]).unwrap()[2], Unknown);
}

#[test]
fn malformed_operands_are_refused() {
    let name = "OpIAdd";
    assert_eq!(kinds(Op::IAdd, &[1]), Err(Cause::MissingOperand { name, kind: IdRef }));
    assert_eq!(kinds(Op::IAdd, &[1, 2, 3]), Err(Cause::SurplusOperands { name, count: 1 }));
    assert_eq!(kinds(Op::IAdd, &[1, 0]), Err(Cause::ZeroId { name }));
    assert_eq!(kinds(Op::Phi, &[1, 0]), Err(Cause::ZeroId { name: "OpPhi" }));
    let unterminated = kinds(Op::Name, &[1, 0x6161_6161]);
    assert_eq!(unterminated, Err(Cause::UnterminatedString { name: "OpName" }));
}
