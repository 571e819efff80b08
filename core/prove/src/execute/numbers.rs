//! Arithmetic, logic and conversions, scalar by scalar.

use smallvec::SmallVec;
use spvlab_eval::{Lanewise, Operation, Scalar, Shape};
use spvlab_ir::spirv::GlslStd450Op as Glsl;
use spvlab_ir::{Inst, InstWords, Op, Type, View};

use super::{Executor, Result, Scalars};
use crate::terms::{Function, Numeric, Sort, Term, Value};

type Lanes = SmallVec<[Term; 4]>;

impl Executor<'_> {
    /// `None` if the instruction is not one that the evaluator knows.
    pub(super) fn calculate(&mut self, source: InstWords) -> Result<Option<Scalars>> {
        let module = self.module;
        let (operation, mut ids): (_, SmallVec<[Inst; 4]>) =
            match (source.op, module.view(source.inst)) {
                (_, View::Glsl { op, arguments }) => (Operation::Glsl(op), arguments.into()),
                (Op::ConvertPtrToU | Op::ConvertUToPtr, _) => {
                    (Operation::Core(Op::UConvert), source.ids().collect())
                }
                (op, _) => (Operation::Core(op), source.ids().collect()),
            };
        // These two give their second result through a pointer.
        let stores = matches!(operation, Operation::Glsl(Glsl::Modf | Glsl::Frexp));
        let pointer = if stores { ids.pop() } else { None };
        let types = match (pointer, module.as_type(source.ty)) {
            (Some(pointer), _) => vec![source.ty, module.pointee(pointer)],
            (_, Type::Struct { members: members @ [_, _] }) => members.to_vec(),
            _ => vec![source.ty],
        };
        let results = types.iter().map(|&ty| self.layouts.get(ty).ok()?.shape).collect();
        let (Some(results), Some(operands)) =
            (results, ids.iter().map(|&id| self.shape(id)).collect())
        else {
            return Ok(None);
        };
        let numeric = Numeric { operation, results, operands };
        if self.has_other_rounding(source, &numeric) && pointer.is_none() {
            return Ok(None);
        }
        let values = ids.iter().map(|&id| self.value(id)).collect::<Result<SmallVec<[_; 3]>>>()?;
        let Some(mut scalars) = self.operate(numeric, &values) else { return Ok(None) };
        if let Some(pointer) = pointer {
            let first = self.layouts.scalar_count(source.ty)? as usize;
            self.store_operand(source, pointer, types[1], &scalars[first..])?;
            scalars.truncate(first);
        }
        Ok(Some(scalars))
    }

    fn operate(&mut self, numeric: Numeric, values: &[Scalars]) -> Option<Scalars> {
        let Numeric { operation, ref results, ref operands } = numeric;
        if let [result] = results[..]
            && Lanewise::new(operation, result, operands.iter().copied()).is_some()
        {
            let has_floats = operands.iter().chain([&result]).any(|shape| shape.scalar.is_float());
            let kind = if has_floats { Kind::Float } else { Kind::Exact };
            let lane = |lane: usize| {
                // A scalar operand serves every lane.
                let operands: Scalars =
                    values.iter().map(|it| it[lane.min(it.len() - 1)]).collect();
                self.one_lane(operation, kind, result.scalar, &operands)
            };
            return Some((0..result.lane_count()).map(lane).collect());
        }
        // The evaluator says whether the shapes fit.
        numeric.evaluate(std::iter::empty())?;
        Some(match (operation, values) {
            (Operation::Core(Op::Bitcast), [value]) => self.repack(value, results[0]),
            (Operation::Core(op @ (Op::Any | Op::All)), [lanes]) => {
                let join = if op == Op::Any { Op::LogicalOr } else { Op::LogicalAnd };
                let join = |all, lane| {
                    self.one_lane(Operation::Core(join), Kind::Exact, Scalar::Bool, &[all, lane])
                };
                lanes.iter().copied().reduce(join).into_iter().collect()
            }
            (Operation::Core(Op::Transpose), [matrix]) => {
                rows_of(matrix, operands[0].rows).flatten().collect()
            }
            (Operation::Core(Op::Dot), [left, right]) => {
                [self.dot(results[0], left, right)][..].into()
            }
            (
                Operation::Core(
                    op @ (Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix),
                ),
                [left, right],
            ) => {
                let rows = if op == Op::VectorTimesMatrix { 1 } else { operands[0].rows };
                let columns = right.chunks(operands[1].rows.into());
                let pairs =
                    columns.flat_map(|column| rows_of(left, rows).map(move |row| (row, column)));
                pairs.map(|(row, column)| self.dot(results[0], &row, column)).collect()
            }
            _ => self.across_lanes(numeric, &values.concat()),
        })
    }

    fn one_lane(
        &mut self,
        operation: Operation,
        kind: Kind,
        result: Scalar,
        operands: &[Value],
    ) -> Value {
        let (sort, lanes): (_, Lanes) =
            (Sort::of(result), operands.iter().map(|it| it.bits).collect());
        let bits = self.terms.lane(operation, kind == Kind::Float, sort, &lanes);
        for fault in self.terms.division_faults(operation, sort, &lanes) {
            self.hazard(fault);
        }
        let is_outside = self.terms.is_outside_domain(operation, sort, &lanes);
        let inherited = self.terms.any_undefined(operands);
        let promises = self.breaks_promises(operation, &lanes);
        Value { undefined: self.terms.any([inherited, is_outside, promises]), ..bits.into() }
    }

    /// Each scalar of a product of matrices and vectors is one of these.
    fn dot(&mut self, result: Shape, left: &[Value], right: &[Value]) -> Value {
        let numeric = Numeric {
            operation: Operation::Core(Op::Dot),
            results: [Shape::scalar(result.scalar)][..].into(),
            operands: [Shape::vector(result.scalar, left.len() as u8); 2][..].into(),
        };
        // Each product is the same either way round.
        let pairs = left
            .iter()
            .zip(right)
            .map(|(&one, &other)| if one.bits <= other.bits { (one, other) } else { (other, one) });
        let (lesser, greater): (Scalars, Scalars) = pairs.unzip();
        self.across_lanes(numeric, &[lesser, greater].concat())[0]
    }

    /// An operation of which every result may depend on every operand.
    fn across_lanes(&mut self, numeric: Numeric, operands: &[Value]) -> Scalars {
        let lanes = Vec::from_iter(operands.iter().map(|it| it.bits));
        let mut undefined = self.terms.any_undefined(operands);
        let is_partial = matches!(
            numeric.operation,
            Operation::Core(Op::SDotAccSat | Op::UDotAccSat | Op::SUDotAccSat)
                | Operation::Glsl(
                    Glsl::MatrixInverse
                        | Glsl::Frexp
                        | Glsl::FrexpStruct
                        | Glsl::PackSnorm4x8
                        | Glsl::PackUnorm4x8
                        | Glsl::PackSnorm2x16
                        | Glsl::PackUnorm2x16
                )
        );
        if is_partial {
            let is_outside =
                self.terms.invoke(Function::OutsideNumeric(numeric.clone()), Sort::Bool, &lanes);
            undefined = self.terms.either(undefined, is_outside);
        }
        let sorts = numeric
            .results
            .iter()
            .flat_map(|it| std::iter::repeat_n(Sort::of(it.scalar), it.lane_count()));
        let scalar = |(index, sort)| {
            let function = Function::Numeric { numeric: numeric.clone(), index };
            Value { undefined, ..self.terms.invoke(function, sort, &lanes).into() }
        };
        (0..).zip(sorts).map(scalar).collect()
    }

    /// A bitcast. Lower-numbered lanes hold the lower bits.
    fn repack(&mut self, lanes: &[Value], result: Shape) -> Scalars {
        let (from, to) = (self.terms.width(lanes[0].bits), result.scalar.width());
        if from == to {
            return lanes.into();
        }
        let scalar = |index: usize| {
            let first = index * usize::from(to) / usize::from(from);
            let parts = &lanes[first..first + usize::from(to / from).max(1)];
            let mut addends = Vec::new();
            for (position, part) in (0..).zip(parts) {
                let skipped = index as u64 * u64::from(to) % u64::from(from);
                let skipped = self.terms.constant(Sort::Bits(from), skipped);
                let shifted = self.terms.arithmetic(Op::ShiftRightLogical, part.bits, skipped);
                addends
                    .push((1 << (position * from), self.terms.resize(Op::UConvert, shifted, to)));
            }
            let undefined = self.terms.any_undefined(parts);
            Value { undefined, ..self.terms.sum(Sort::Bits(to), &addends).into() }
        };
        (0..result.lane_count()).map(scalar).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Exact,
    /// It takes or gives floats.
    Float,
}

/// A matrix's lanes go column by column.
fn rows_of(matrix: &[Value], rows: u8) -> impl Iterator<Item = Scalars> + Clone {
    (0..rows.into()).map(move |row| matrix.iter().copied().skip(row).step_by(rows.into()).collect())
}
