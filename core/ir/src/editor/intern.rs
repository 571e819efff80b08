//! Finding a type or constant, or making it once.
//!
//! Structs, specialization constants and whatever is decorated have an identity of their own,
//! and are never handed out. Floats compare by their bits.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;
use smallvec::SmallVec;

use super::{At, Edit, Operand};
use crate::spirv::StorageClass;
use crate::{Inst, Marks, Module, Op, Section, Type};

/// Built on first use, since many small modules never need it.
pub(super) type Table = Option<HashTable<Inst>>;

fn hash(op: Op, ty: Inst, words: &[u32]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write_u64(u64::from(op as u32) << 32 | u64::from(ty.0));
    words.iter().for_each(|&word| hasher.write_u32(word));
    hasher.finish()
}

impl Module {
    /// A hash of the opcode, the result type and the operands.
    #[inline]
    pub fn content_hash(&self, inst: Inst) -> u64 {
        hash(self.op(inst), self.ty(inst), self.words(inst))
    }

    #[inline]
    pub fn have_same_content(&self, first: Inst, second: Inst) -> bool {
        self.has_content(first, self.op(second), self.ty(second), self.words(second))
    }

    #[inline]
    fn has_content(&self, inst: Inst, op: Op, ty: Inst, words: &[u32]) -> bool {
        self.op(inst) == op
            && self.ty(inst) == ty
            && self.words(inst) == words
            && self.is_live(inst)
    }

    /// Whether any other global with the same words would do as well as this one.
    pub fn is_interchangeable(&self, inst: Inst) -> bool {
        let op = self.op(inst);
        // Scalars and vectors must be unique, whatever decorates them.
        (Op::TypeVoid..=Op::TypeMatrix).contains(&op)
            || !self.marks(inst).intersects(Marks::DECORATED)
                && ((Op::ConstantTrue..=Op::ConstantNull).contains(&op)
                    || matches!(op, Op::Undef | Op::TypePointer | Op::TypeFunction))
    }

    fn index_globals(&self) -> HashTable<Inst> {
        let mut table = HashTable::with_capacity(self.section(Section::Globals).count() + 8);
        for inst in self.section(Section::Globals).filter(|&it| self.is_interchangeable(it)) {
            let is_same = |&other: &Inst| self.have_same_content(other, inst);
            table
                .entry(self.content_hash(inst), is_same, |&it| self.content_hash(it))
                .or_insert(inst);
        }
        table
    }
}

impl Edit<'_> {
    /// The type or constant with these words. A new one goes last among the globals.
    pub fn intern(&mut self, op: Op, ty: Inst, operands: &[Operand]) -> Inst {
        let words: SmallVec<[u32; 8]> = operands.iter().map(|operand| operand.parts().0).collect();
        let hash = hash(op, ty, &words);
        let mut table = self.editor.interned.take().unwrap_or_else(|| self.index_globals());
        let found = table.find(hash, |&inst| self.has_content(inst, op, ty, &words)).copied();
        let inst = found.unwrap_or_else(|| {
            let inst = self.insert(At::End(Section::Globals.block()), op, ty, operands);
            self.editor.module.mark_global(inst);
            *table.insert_unique(hash, inst, |&it| self.content_hash(it)).get()
        });
        self.editor.interned = Some(table);
        inst
    }

    pub fn bool_type(&mut self) -> Inst {
        self.intern(Op::TypeBool, Inst::NONE, &[])
    }

    pub fn uint_type(&mut self) -> Inst {
        self.intern(Op::TypeInt, Inst::NONE, &[32.into(), 0.into()])
    }

    pub fn vector_type(&mut self, element: Inst, count: u32) -> Inst {
        self.intern(Op::TypeVector, Inst::NONE, &[element.into(), count.into()])
    }

    pub fn pointer_type(&mut self, class: StorageClass, pointee: Inst) -> Inst {
        self.intern(Op::TypePointer, Inst::NONE, &[(class as u32).into(), pointee.into()])
    }

    pub fn undef(&mut self, ty: Inst) -> Inst {
        self.intern(Op::Undef, ty, &[])
    }

    pub fn null(&mut self, ty: Inst) -> Inst {
        match self.as_type(ty) {
            Type::Bool | Type::Int { .. } | Type::Float { .. } => self.scalar(ty, 0),
            _ => self.intern(Op::ConstantNull, ty, &[]),
        }
    }

    pub fn bool(&mut self, value: bool) -> Inst {
        let ty = self.bool_type();
        self.scalar(ty, value.into())
    }

    pub fn uint(&mut self, value: u32) -> Inst {
        let ty = self.uint_type();
        self.scalar(ty, value.into())
    }

    /// A boolean, integer or float constant from its low bits.
    pub fn scalar(&mut self, ty: Inst, bits: u64) -> Inst {
        let (width, is_signed) = match self.as_type(ty) {
            Type::Int { width, signed } => (width, signed),
            Type::Float { width } => (width, false),
            _ if bits & 1 != 0 => return self.intern(Op::ConstantTrue, ty, &[]),
            _ => return self.intern(Op::ConstantFalse, ty, &[]),
        };
        let spare = 64 - width.clamp(1, 64);
        let bits = if is_signed {
            ((bits << spare) as i64 >> spare) as u64
        } else {
            bits << spare >> spare
        };
        let words = [(bits as u32).into(), ((bits >> 32) as u32).into()];
        self.intern(Op::Constant, ty, &words[..if width > 32 { 2 } else { 1 }])
    }

    /// Folding can make an index negative in code that never runs. Validators refuse that
    /// constant, and accept the same bits as an unsigned one, which index the same.
    pub(super) fn respell_negative_indices(&mut self, chain: Inst) {
        let first = if self.op(chain) == Op::PtrAccessChain { 2 } else { 1 };
        for position in first..self.words(chain).len() {
            let index = self.operand(chain, position);
            if let Some(value @ ..0) = self.signed_value(index)
                && let Type::Int { width, signed: true } = self.type_of(index)
            {
                let ty = self.intern(Op::TypeInt, Inst::NONE, &[width.into(), 0.into()]);
                let unsigned = self.scalar(ty, value as u64);
                self.set_operand(chain, position, unsigned);
            }
        }
    }

    pub fn composite(&mut self, ty: Inst, parts: &[Inst]) -> Inst {
        let operands: SmallVec<[Operand; 8]> = parts.iter().map(|&part| part.into()).collect();
        self.intern(Op::ConstantComposite, ty, &operands)
    }

    /// A scalar, or a vector with the same bits in every lane.
    pub fn splat(&mut self, ty: Inst, bits: u64) -> Inst {
        let lane = self.scalar(self.lane_type(ty), bits);
        match self.as_type(ty) {
            Type::Vector { count, .. } => self.composite(ty, &[lane; 16][..count.min(16) as usize]),
            _ => lane,
        }
    }
}
