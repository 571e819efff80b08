//! The names that `spirv-dis` makes up from debug names, built-ins, types and constants.

use spvlab_grammar::spirv::{BuiltIn, Decoration, Op};
use spvlab_grammar::{Kind, Raw, decode_string, string_bytes};

use super::namer::Namer;
use crate::number::Float;
use crate::types::{self, Types};

/// Names the id that this instruction defines or describes.
pub fn name(raw: &Raw, types: &Types, namer: &mut Namer) {
    let Some(spec) = raw.spec else { return };
    let (id, wish) = match (spec.op, raw.operands) {
        (Op::Name, [target, name @ ..]) => return namer.suggest(*target, string_bytes(name)),
        (Op::Decorate, &[target, decoration, value])
            if decoration == Decoration::BuiltIn as u32 =>
        {
            let Some(wish) = built_in(value) else { return };
            (target, Some(wish))
        }
        _ if raw.result == 0 || namer.is_named(raw.result) => return,
        _ if namer.is_full() => (raw.result, None),
        (Op::Constant, _) => (raw.result, constant(raw, types, namer)),
        (Op::ConstantTrue, _) => (raw.result, Some("true".into())),
        (Op::ConstantFalse, _) => (raw.result, Some("false".into())),
        _ if spec.has_type => (raw.result, None),
        (op, _) => (raw.result, type_name(op, raw, namer)),
    };
    match wish {
        Some(wish) => namer.suggest(id, wish.bytes()),
        None => namer.number(id),
    }
}

fn constant(raw: &Raw, types: &Types, namer: &Namer) -> Option<String> {
    let mut name = part(raw.result_type, namer)? + "_";
    types.number(raw.result_type)?.write(raw.operands, &mut name)?;
    Some(name.replace('-', "n"))
}

fn type_name(op: Op, raw: &Raw, namer: &Namer) -> Option<String> {
    let part = |id| part(id, namer);
    let storage = |class| Some(Kind::StorageClass.enumerant(class)?.name);
    Some(match (op, raw.operands) {
        (Op::TypeVoid, _) => "void".into(),
        (Op::TypeBool, _) => "bool".into(),
        (Op::TypeInt, &[width, sign]) => integer(width, sign != 0),
        (Op::TypeFloat, operands @ [width, ..]) => match types::float(operands) {
            Some(Float::HALF) => "half".into(),
            Some(Float::SINGLE) => "float".into(),
            Some(Float::DOUBLE) => "double".into(),
            Some(Float::BFLOAT16) => "bfloat16".into(),
            Some(Float::E4M3) => "fp8e4m3".into(),
            Some(Float::E5M2) => "fp8e5m2".into(),
            _ => format!("fp{width}"),
        },
        (Op::TypeVector, &[lane, count]) => format!("v{count}{}", part(lane)?),
        (Op::TypeMatrix, &[column, count]) => format!("mat{count}{}", part(column)?),
        (Op::TypeArray, &[element, length]) => format!("_arr_{}_{}", part(element)?, part(length)?),
        (Op::TypeRuntimeArray, &[element]) => format!("_runtimearr_{}", part(element)?),
        (Op::TypeNodePayloadArrayAMDX, &[element]) => format!("_payloadarr_{}", part(element)?),
        (Op::TypePointer, &[class, target]) => {
            format!("_ptr_{}_{}", storage(class)?, part(target)?)
        }
        (Op::TypeUntypedPointerKHR, &[class]) => format!("_ptr_{}", storage(class)?),
        (Op::TypeStruct, _) => format!("_struct_{}", raw.result),
        (Op::TypeOpaque, [0]) => "Opaque__".into(),
        (Op::TypeOpaque, name) => format!("Opaque_{}", decode_string(name)),
        (Op::TypePipe, &[access]) => {
            format!("Pipe{}", Kind::AccessQualifier.enumerant(access)?.name)
        }
        (
            Op::TypeEvent
            | Op::TypeDeviceEvent
            | Op::TypeReserveId
            | Op::TypeQueue
            | Op::TypePipeStorage
            | Op::TypeNamedBarrier,
            _,
        ) => raw.spec?.name.strip_prefix("OpType")?.into(),
        _ => return None,
    })
}

/// The name of `id` as part of another. Where the user numbers the types, a new constant is
/// better off with a number too than with a name like `6_1`.
fn part(id: u32, namer: &Namer) -> Option<String> {
    let mut name = String::new();
    namer.write(id, &mut name);
    (!namer.was_given_a_number(id)).then_some(name)
}

fn integer(width: u32, signed: bool) -> String {
    let unsigned = if signed { "" } else { "u" };
    match width {
        8 => format!("{unsigned}char"),
        16 => format!("{unsigned}short"),
        32 => format!("{unsigned}int"),
        64 => format!("{unsigned}long"),
        _ if signed => format!("i{width}"),
        _ => format!("u{width}"),
    }
}

/// GLSL's name for a graphics built-in, and SPIR-V's for an OpenCL one. Newer ones get none.
fn built_in(value: u32) -> Option<String> {
    use BuiltIn::*;
    let name = Kind::BuiltIn.enumerant(value)?.name;
    match BuiltIn::from_u32(value)? {
        VertexIndex | InstanceIndex => Some(format!("gl_{name}")),
        BaseInstance => Some(format!("gl_{name}")),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            Some(format!("{name}KHR"))
        }
        _ if value <= LocalInvocationIndex as u32 => {
            Some(format!("gl_{}", name.replace("Id", "ID").replace("Workgroup", "WorkGroup")))
        }
        _ if value <= SubgroupLocalInvocationId as u32 => Some(name.into()),
        _ => None,
    }
}
