//! Chooses operands: an earlier value, a constant, or a new expression.

use super::Generator;
use super::body::{Scope, Value};
use super::declarations::Id;
use super::integers::{ARITHMETIC, COMPARISONS};
use super::types::{BOOL, Basic, Scalar, Type, UINT};

impl Generator {
    /// Some value of the type. It may write instructions, but never ends the block.
    pub(super) fn value(&mut self, ty: impl Into<Type>) -> Id {
        let ty = ty.into();
        if let Some(value) = self.restricted_value(&ty) {
            return value;
        }
        if self.random.percent(15) {
            return self.constant(ty);
        }
        self.earlier(&ty).unwrap_or_else(|| self.first_value(&ty))
    }

    /// A new expression of the type, over earlier values.
    pub(super) fn expression(&mut self, ty: &Type) -> Id {
        if let Some(value) = self.restricted_value(ty) {
            return value;
        }
        match (ty, self.random.below(20)) {
            (Type::Basic(basic), 0..12) => match basic.scalar {
                Scalar::Bool => self.boolean_expression(*basic),
                Scalar::Int { .. } => self.integer_expression(*basic),
                Scalar::Float => self.float_expression(*basic),
            },
            (Type::Basic(basic), 12 | 13) => self.select(*basic),
            (_, 14) => {
                let original = self.value(ty);
                self.op("OpCopyObject", ty, original.to_string())
            }
            _ => self.composite_expression(ty),
        }
    }

    /// Some value, if the type is one that has no constants and few operations.
    fn restricted_value(&mut self, ty: &Type) -> Option<Id> {
        if self.is_pointer_value(ty) {
            return Some(self.pointer_value(ty));
        }
        self.storage_only(ty).map(|narrow| self.storage_only_value(narrow))
    }

    /// An earlier value or a new expression.
    pub(super) fn operand(&mut self, ty: impl Into<Type>) -> Id {
        let ty = ty.into();
        if self.random.percent(50) { self.value(ty) } else { self.expression(&ty) }
    }

    pub(super) fn constant(&mut self, ty: impl Into<Type>) -> Id {
        let ty = ty.into();
        if let Some(&pointer) = self.body.default_pointers.get(&ty) {
            return pointer;
        }
        let specialized = self.globals.spec_constants.iter().filter(|(_, own)| *own == ty);
        let specialized: Vec<Id> = specialized.map(|&(id, _)| id).collect();
        if !specialized.is_empty() && self.random.percent(40) {
            return self.random.pick(&specialized);
        }
        self.module.random_constant(&mut self.random, &ty)
    }

    pub(super) fn earlier(&mut self, ty: &Type) -> Option<Id> {
        self.find(self.body.scope, |value| value.ty == *ty).map(|value| value.id)
    }

    /// One of the wanted values that dominate the end of `scope`. The caller must use it.
    pub(super) fn find(&mut self, scope: Scope, wanted: impl Fn(&Value) -> bool) -> Option<Value> {
        let index = self.find_index(scope, wanted)?;
        self.body.values[index].is_used = true;
        Some(self.body.values[index].clone())
    }

    fn find_index(&mut self, scope: Scope, wanted: impl Fn(&Value) -> bool) -> Option<usize> {
        let visible = self.body.visible(scope).filter(|&index| wanted(&self.body.values[index]));
        self.random.pick_early(&visible.collect::<Vec<_>>())
    }

    pub(super) fn any_type(&mut self) -> Type {
        self.random.pick(&self.globals.palette)
    }

    /// The type of a recent value that a phi may take.
    pub(super) fn type_in(&mut self, scope: Scope) -> Type {
        let suits_phi = |&index: &usize| match &self.body.values[index].ty {
            ty @ Type::Pointer(..) => self.is_pointer_value(ty),
            ty => self.storage_only(ty).is_none(),
        };
        let suitable: Vec<usize> = self.body.visible(scope).filter(suits_phi).collect();
        let index = self.random.pick_early(&suitable);
        index.map_or(UINT.into(), |index| self.body.values[index].ty.clone())
    }

    /// Makes a value of a type that has none yet, from words of the input.
    fn first_value(&mut self, ty: &Type) -> Id {
        let &Type::Basic(basic @ Basic { scalar, lanes: 1 }) = ty else {
            return self.construct(ty);
        };
        match scalar {
            Scalar::Bool => self.one_in(2),
            Scalar::Float => self.float_from_integer(basic),
            Scalar::Int { .. } if basic == UINT => self.input_word(),
            Scalar::Int { .. } => {
                let word = self.value(UINT);
                self.convert(word, UINT, basic)
            }
        }
    }

    /// A condition to branch on.
    pub(super) fn condition(&mut self) -> Id {
        match self.random.below(10) {
            0..3 => self.one_in(2),
            3..6 => self.value(BOOL),
            _ => self.expression(&BOOL.into()),
        }
    }

    /// A condition that holds about once in `odds` times.
    pub(super) fn one_in(&mut self, odds: u32) -> Id {
        let (word, salt) = (self.value(UINT), self.input_word());
        let mixed = self.binary("OpBitwiseXor", UINT, word, salt);
        let threshold = self.module.uint(u32::MAX / odds);
        self.binary("OpULessThan", BOOL, mixed, threshold)
    }

    fn select(&mut self, ty: Basic) -> Id {
        let condition = self.value(BOOL.with_lanes(ty.lanes));
        let (chosen, other) = (self.value(ty), self.value(ty));
        let inner = self.op("OpSelect", ty, format!("{condition} {chosen} {other}"));
        if self.random.percent(70) {
            return inner;
        }
        let third = self.value(ty);
        let (chosen, other) = self.random.pick(&[(inner, third), (third, inner)]);
        self.op("OpSelect", ty, format!("{condition} {chosen} {other}"))
    }

    fn boolean_expression(&mut self, ty: Basic) -> Id {
        match self.random.below(10) {
            0..5 => self.integer_comparison(ty),
            5 => self.float_comparison(ty),
            6 => {
                let operand = self.operand(ty);
                self.op("OpLogicalNot", ty, operand.to_string())
            }
            7 if ty.lanes == 1 => {
                let lanes = self.random.between(2, 4);
                let vector = self.operand(BOOL.with_lanes(lanes));
                let opcode = self.random.pick(&["OpAny", "OpAll"]);
                self.op(opcode, ty, vector.to_string())
            }
            _ => {
                let opcode = self.random.pick(LOGICAL);
                let (left, right) = (self.value(ty), self.value(ty));
                self.binary(opcode, ty, left, right)
            }
        }
    }

    /// Computes an earlier value again, or a look-alike with its operands or its opcode changed.
    pub(super) fn repeat(&mut self) {
        let is_tangle_open = self.body.context.is_tangle_open;
        let may_repeat =
            |(opcode, _): &(&str, String)| !(is_tangle_open && opcode.starts_with("OpGroup"));
        let is_wanted = |value: &Value| value.recipe.as_ref().is_some_and(may_repeat);
        let Some(index) = self.find_index(self.body.scope, is_wanted) else { return };
        let Value { ty, recipe, .. } = self.body.values[index].clone();
        let (mut opcode, mut operands) = recipe.expect("it was chosen for its recipe");
        let families = [LOGICAL, ARITHMETIC, COMPARISONS];
        if let Some(family) = families.iter().find(|family| family.contains(&opcode)) {
            match self.random.below(4) {
                0 => opcode = self.random.pick(family),
                1 | 2 => operands = operands.rsplit(' ').collect::<Vec<_>>().join(" "),
                _ => {}
            }
        }
        self.op(opcode, ty, operands);
    }
}

const LOGICAL: &[&str] = &["OpLogicalAnd", "OpLogicalOr", "OpLogicalEqual", "OpLogicalNotEqual"];
