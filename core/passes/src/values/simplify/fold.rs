//! Computes operations on constants, where every device would get the same bits.

use spvlab_eval::{MAX_LANES, Operation, Scalar, Shape, Value, evaluate, is_portable};

use super::expr::{Expr, Found, Subject, found};
use crate::prelude::*;

rules! {
    FOLD = "fold": "{0} has constant operands, and is {1}";
}

#[inline]
pub fn fold(it: Subject) -> Option<Found> {
    let module = it.module;
    // Nearly every instruction fails this, before any closer look.
    module.is_constant(it.operand(if it.op == Op::ExtInst { 2 } else { 0 })).then_some(())?;
    let (operation, arguments) = operation_of(module, it.inst)?;
    if !arguments.iter().all(|&argument| module.is_constant(argument)) {
        return None;
    }
    let values: SmallVec<[Value; 3]> =
        arguments.iter().map(|&id| value_of(module, id)).collect::<Option<_>>()?;
    let result = compute(module, it.inst, operation, &values)?;
    found(&FOLD, Expr::Number(it.ty, Box::new(result)))
}

/// What the evaluator calls an instruction, and its value operands.
#[inline]
pub fn operation_of(module: &Module, inst: Inst) -> Option<(Operation, &[Inst])> {
    match (module.op(inst), module.view(inst)) {
        (_, View::Glsl { op, arguments }) => Some((Operation::Glsl(op), arguments)),
        (Op::ExtInst, _) => None,
        (op, _) => module
            .kinds(inst)
            .iter()
            .all(|kind| kind.is_id())
            .then(|| (Operation::Core(op), module.operands(inst))),
    }
}

/// The result of an instruction for these operands, if it is certain.
pub fn compute(
    module: &Module,
    inst: Inst,
    operation: Operation,
    arguments: &[Value],
) -> Option<Value> {
    let shape = shape_of(module, module.ty(inst))?;
    let involves_floats =
        shape.scalar.is_float() || arguments.iter().any(|it| it.shape().scalar.is_float());
    // These can ask for another rounding than the evaluator's.
    let is_adjusted = module.decoration(inst, spirv::Decoration::SaturatedConversion).is_some()
        || involves_floats
            && (module.has_float_controls()
                || module.marks(inst).contains(Marks::OTHER_DECORATION));
    evaluate(operation, shape, arguments)
        .filter(|result| !is_adjusted && is_portable(operation, arguments, result))
}

pub fn shape_of(module: &Module, ty: Inst) -> Option<Shape> {
    let (column, columns) = match module.as_type(ty) {
        Type::Matrix { column, count } => (column, count),
        _ => (ty, 1),
    };
    let scalar = match module.as_type(module.lane_type(column)) {
        Type::Bool => Scalar::Bool,
        Type::Int { width, .. } => Scalar::Int(width.try_into().ok()?),
        Type::Float { width } => Scalar::Float(width.try_into().ok()?),
        _ => return None,
    };
    let shape = Shape::matrix(
        scalar,
        module.lane_count(column)?.try_into().ok()?,
        columns.try_into().ok()?,
    );
    (shape.is_valid() && module.is_plain_data(ty)).then_some(shape)
}

pub fn value_of(module: &Module, constant: Inst) -> Option<Value> {
    let shape = shape_of(module, module.ty(constant)).filter(|_| module.is_constant(constant))?;
    let part = |whole: Inst, index: u8, count: u8| {
        if count == 1 || module.op(whole) == Op::ConstantNull {
            whole
        } else {
            module.operand(whole, index.into())
        }
    };
    let mut lanes = SmallVec::<[u64; MAX_LANES]>::new();
    for column in 0..shape.columns {
        for row in 0..shape.rows {
            let lane = part(part(constant, column, shape.columns), row, shape.rows);
            lanes.push(if module.op(lane) == Op::ConstantNull {
                0
            } else {
                module.scalar_bits(lane)?
            });
        }
    }
    Value::new(shape, &lanes)
}

pub fn constant_from(edit: &mut Edit, ty: Inst, value: &Value) -> Inst {
    if value.shape().columns == 1 {
        return vector_constant(edit, ty, value.lanes());
    }
    let column = edit.operand(ty, 0);
    let columns = value.lanes().chunks(value.shape().rows.into());
    let columns: Insts = columns.map(|lanes| vector_constant(edit, column, lanes)).collect();
    edit.composite(ty, &columns)
}

fn vector_constant(edit: &mut Edit, ty: Inst, lanes: &[u64]) -> Inst {
    let element = edit.lane_type(ty);
    let parts: Insts = lanes.iter().map(|&bits| edit.scalar(element, bits)).collect();
    if element == ty { parts[0] } else { edit.composite(ty, &parts) }
}
