//! What a module's validity asks of an integer once it is an ordinary constant.
//!
//! A specialization constant may have a default that the module can't work with, such as an array
//! length below an index that is extracted. It is valid only while the value is unknown.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::prelude::*;

refusals! {
    WRONG_LENGTH = "unworkable-length": "It is an array's length, and its value is below 1 or does not fit how the array is built or indexed. Validators accept that only while the value is open.";
    SHAPE = "unworkable-shape": "It is a dimension of a type, and the pass can't show that {line} stays valid with its value. Validators check that only once the value is fixed.";
    REFUSED_OPERAND = "unworkable-operand": "{line} would be invalid with this value as an ordinary constant.";
}

#[derive(Default)]
pub struct Demands {
    /// The range that each specialization constant which is an array's length must lie in.
    lengths: FxHashMap<Inst, RangeInclusive<i64>>,
    /// Each dimension of another type that must stay open, with an instruction that it may not fit.
    open: FxHashMap<Inst, Inst>,
}

impl Demands {
    pub fn new(module: &Module) -> Demands {
        let mut demands = Demands::default();
        for inst in module.all_insts() {
            if let Type::Array { length, .. } = module.as_type(inst) {
                demands.narrow(module, length, 1..=i64::MAX);
            }
            demands.note_shapes(module, inst);
            match module.view(inst) {
                View::Extract { composite, path } | View::Insert { composite, path, .. } => {
                    path.iter().try_fold(module.ty(composite), |ty, &index| {
                        demands.narrow_length(module, ty, i64::from(index) + 1..=i64::MAX);
                        module.member_type(ty, index)
                    });
                }
                view if matches!(view, View::Construct { .. })
                    || module.op(inst) == Op::SpecConstantComposite =>
                {
                    let count = module.words(inst).len() as i64;
                    demands.narrow_length(module, module.ty(inst), count..=count);
                }
                // The elements are packed, and must reach into the last word.
                _ if matches!(module.op(inst), Op::ConstantDataKHR | Op::SpecConstantDataKHR) => {
                    let element = module.innermost_element(module.ty(inst));
                    let Type::Int { width: width @ 1.., .. } = module.as_type(element) else {
                        continue;
                    };
                    let (bits, width) = (module.words(inst).len() as i64 * 32, i64::from(width));
                    demands.narrow_length(
                        module,
                        module.ty(inst),
                        (bits - 32) / width + 1..=bits / width,
                    );
                }
                _ => {}
            }
        }
        demands
    }

    /// Whether a specialization constant may become an ordinary one with these bits.
    pub fn check(&self, module: &Module, constant: Inst, bits: u64) -> Result<(), Refusal> {
        let value = match module.type_of(constant) {
            Type::Int { width: width @ 1..=64, signed: true } => {
                spvlab_eval::sign_extend(bits, width as u8)
            }
            _ => bits.try_into().unwrap_or(i64::MAX),
        };
        WRONG_LENGTH
            .when(self.lengths.get(&constant).is_some_and(|it| !it.contains(&value)), Inst::NONE)?;
        self.open.get(&constant).map_or(Ok(()), |&culprit| Err(SHAPE.at(culprit)))?;
        module
            .uses(constant)
            .try_for_each(|it| REFUSED_OPERAND.when(!module.accepts_constant(it, bits), it.user))
    }

    /// Cooperative matrices must have the shapes that their instructions ask. The rules for long vectors
    /// and tensors are not stated here, so their dimensions stay open.
    fn note_shapes(&mut self, module: &Module, inst: Inst) {
        const SCOPE: usize = 1;
        const ROWS: usize = 2;
        const COLUMNS: usize = 3;
        const USE: usize = 4;
        let is_matrix = |ty| {
            matches!(module.op(ty), Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV)
        };
        let op = module.op(inst);
        if op.is_type() && op != Op::TypeArray {
            for (position, dimension) in module.id_operands(inst) {
                let allowed = match position {
                    SCOPE => 2..=3,
                    USE => 0..=2,
                    _ => 1..=u32::MAX,
                };
                let fits = default_of(module, dimension).is_some_and(|it| allowed.contains(&it));
                self.open.extend((!is_matrix(inst) || !fits).then_some((dimension, inst)));
            }
        }
        if !is_matrix(module.ty(inst)) {
            return;
        }
        let values = module.id_operands(inst).map(|(_, operand)| operand).chain([inst]);
        let types: Insts =
            values.map(|value| module.ty(value)).filter(|&ty| is_matrix(ty)).collect();
        let mut require_equal = |position, first, other_position, second| {
            let pair = [module.operand(first, position), module.operand(second, other_position)];
            let [one, other] = pair.map(|it| default_of(module, it));
            if pair[0] != pair[1] && (one.is_none() || one != other) {
                self.open.extend(pair.map(|dimension| (dimension, inst)));
            }
        };
        let is_product =
            matches!(op, Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV);
        let alike = match types[..] {
            [a, b, c, _] if is_product => {
                require_equal(ROWS, a, ROWS, c);
                require_equal(COLUMNS, a, ROWS, b);
                require_equal(COLUMNS, b, COLUMNS, c);
                [a, b].into_iter().for_each(|factor| require_equal(SCOPE, factor, SCOPE, c));
                &types[2..]
            }
            _ => &types[..],
        };
        for pair in alike.windows(2) {
            (SCOPE..=USE).for_each(|position| require_equal(position, pair[0], position, pair[1]));
        }
    }

    fn narrow_length(&mut self, module: &Module, ty: Inst, range: RangeInclusive<i64>) {
        if let Type::Array { length, .. } = module.as_type(ty) {
            self.narrow(module, length, range);
        }
    }

    fn narrow(&mut self, module: &Module, value: Inst, range: RangeInclusive<i64>) {
        if matches!(module.op(value), Op::SpecConstant | Op::SpecConstantOp) {
            let known = self.lengths.entry(value).or_insert(i64::MIN..=i64::MAX);
            *known = *known.start().max(range.start())..=*known.end().min(range.end());
        }
    }
}

/// The value of an ordinary 32-bit constant, or the default of one that can be set.
fn default_of(module: &Module, constant: Inst) -> Option<u32> {
    let is_literal = matches!(module.op(constant), Op::Constant | Op::SpecConstant);
    module.words(constant).first().copied().filter(|_| is_literal)
}
