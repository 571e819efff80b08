//! The scalars of each type, and where they lie.
//!
//! The interpreter has layouts of its own, so that the two can't share a mistake.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spvlab_eval::{Scalar, Shape};
use spvlab_ir::spirv::{Decoration, StorageClass};
use spvlab_ir::{Inst, InstWords, Module, Op, Type};

use super::{Executor, Result, Scalars, Stop};
use crate::terms::{Function, Sort, Term, Value};

/// The most scalars in one value or local variable.
const MAX_SCALARS: u32 = 1 << 14;
const MAX_NESTING: u32 = 64;

/// What a pointer counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Units {
    Scalars,
    /// Bytes, with no gaps, and a whole word for a narrow scalar.
    Packed,
    /// Bytes, by the layout decorations.
    Explicit,
}

/// The layout of matrices, which a struct's member has and their type does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MatrixLayout {
    stride: Option<u32>,
    is_row_major: bool,
}

#[derive(Clone)]
pub enum Form {
    Empty,
    Single(Sort),
    /// A vector, a matrix or an array. A runtime array has no length.
    Repeat {
        part: Inst,
        length: Option<Term>,
        count: Option<u32>,
    },
    Struct(Rc<[Inst]>),
}

#[derive(Clone)]
pub struct Layout {
    pub form: Form,
    /// Its size in scalars and in packed bytes, unless an array's length is not a constant.
    size: Option<[u32; 2]>,
    pub shape: Option<Shape>,
    /// The same number for the same type in either module.
    pub signature: u32,
    nesting: u32,
}

/// A scalar, and its offset.
pub type Leaf = (Sort, u32);

/// A struct's member or an array's first element.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Inst,
    /// Of a member. For an array, the distance from one element to the next.
    pub offset: u32,
    pub matrix: MatrixLayout,
}

#[derive(Default)]
pub struct Layouts {
    types: FxHashMap<Inst, Layout>,
    members: FxHashMap<(Inst, Units), Rc<[Option<Part>]>>,
    leaves: FxHashMap<(Inst, Units, MatrixLayout), Rc<[Leaf]>>,
}

pub fn size_of(sort: Sort) -> u32 {
    match sort {
        Sort::Bool => 4,
        Sort::Bits(width) => u32::from(width) / 8,
        Sort::Opaque => 8,
    }
}

impl Layouts {
    pub fn get(&self, ty: Inst) -> Result<&Layout> {
        self.types.get(&ty).ok_or_else(|| Stop::unsupported("one of the types"))
    }

    pub fn scalar_count(&self, ty: Inst) -> Result<u32> {
        match self.size(ty, Units::Scalars)? {
            count @ ..=MAX_SCALARS => Ok(count),
            _ => Err(Stop::unsupported(&format!("a value of over {MAX_SCALARS} scalars"))),
        }
    }

    pub fn size(&self, ty: Inst, units: Units) -> Result<u32> {
        let unknown = || Stop::unsupported("a whole array whose length is not a constant");
        Ok(self.get(ty)?.size.ok_or_else(unknown)?[usize::from(units != Units::Scalars)])
    }

    pub fn member(&mut self, module: &Module, ty: Inst, index: u64, units: Units) -> Result<Part> {
        if !self.members.contains_key(&(ty, units)) {
            let members = self.lay_out_members(module, ty, units)?;
            self.members.insert((ty, units), members);
        }
        let member = self.members[&(ty, units)].get(index as usize).copied().flatten();
        member.ok_or_else(|| Stop::unsupported("a member whose offset is not a constant"))
    }

    fn lay_out_members(
        &self,
        module: &Module,
        ty: Inst,
        units: Units,
    ) -> Result<Rc<[Option<Part>]>> {
        let Form::Struct(members) = &self.get(ty)?.form else { return Ok([].into()) };
        if units == Units::Explicit {
            let members = members.iter().zip(module.member_layouts(ty)).map(|(&ty, it)| {
                let has_matrices = module.op(module.innermost_element(ty)) == Op::TypeMatrix;
                let stride = it.matrix_stride.filter(|_| has_matrices);
                let is_row_major = has_matrices && it.is_row_major == Some(true);
                Some(Part { ty, offset: it.offset?, matrix: MatrixLayout { stride, is_row_major } })
            });
            return Ok(members.collect());
        }
        let mut next = Some(0u32);
        let members = members.iter().map(|&ty| {
            let offset = next?;
            next = self.size(ty, units).ok().and_then(|size| offset.checked_add(size));
            Some(Part { ty, offset, matrix: MatrixLayout::default() })
        });
        Ok(members.collect())
    }

    /// `part` is the element type of `ty`.
    pub fn element(
        &self,
        module: &Module,
        [ty, part]: [Inst; 2],
        units: Units,
        matrix: MatrixLayout,
    ) -> Result<Part> {
        let scalar = self.get(ty)?.shape.map(|shape| u32::from(shape.scalar.width()) / 8);
        let stride = match (units, module.op(ty), matrix.is_row_major) {
            (Units::Scalars | Units::Packed, ..) => Some(self.size(part, units)?),
            (_, Op::TypeMatrix, false) | (_, Op::TypeVector, true) => matrix.stride,
            (_, Op::TypeMatrix | Op::TypeVector, _) => scalar,
            _ => array_stride(module, ty),
        };
        let offset = stride.ok_or_else(|| Stop::unsupported("memory without a layout"))?;
        // A pointer to a component, or to a contiguous column, needs no layout any more.
        let is_needed = match module.op(ty) {
            Op::TypeMatrix => matrix.is_row_major,
            op => op != Op::TypeVector,
        };
        Ok(Part { ty: part, offset, matrix: if is_needed { matrix } else { Default::default() } })
    }

    pub fn leaves(
        &mut self,
        module: &Module,
        ty: Inst,
        units: Units,
        matrix: MatrixLayout,
    ) -> Result<Rc<[Leaf]>> {
        if let Some(leaves) = self.leaves.get(&(ty, units, matrix)) {
            return Ok(leaves.clone());
        }
        let mut leaves = Vec::with_capacity(self.scalar_count(ty)? as usize);
        let mut add = |inner: &[Leaf], start: u32| {
            leaves.extend(inner.iter().map(|&(sort, offset)| (sort, offset.wrapping_add(start))))
        };
        match self.get(ty)?.form.clone() {
            Form::Empty => {}
            Form::Single(sort) => add(&[(sort, 0)], 0),
            Form::Repeat { part, count, .. } => {
                let element = self.element(module, [ty, part], units, matrix)?;
                let inner = self.leaves(module, part, units, element.matrix)?;
                let count = count.filter(|_| !inner.is_empty()).unwrap_or(0);
                (0..count).for_each(|index| add(&inner, index.wrapping_mul(element.offset)));
            }
            Form::Struct(members) => {
                for index in 0..members.len() as u64 {
                    let member = self.member(module, ty, index, units)?;
                    add(&self.leaves(module, member.ty, units, member.matrix)?, member.offset);
                }
            }
        }
        Ok(self.leaves.entry((ty, units, matrix)).or_insert(leaves.into()).clone())
    }
}

pub fn array_stride(module: &Module, ty: Inst) -> Option<u32> {
    module.decoration(ty, Decoration::ArrayStride)?.first().copied()
}

impl Executor<'_> {
    /// Lays out a type whose parts are known. A pointer type may be laid out before its pointee.
    pub(super) fn define_type(&mut self, ty: Inst) -> Result<()> {
        let (module, source) = (self.module, InstWords::new(self.module, ty));
        let scalar = match module.as_type(ty) {
            Type::Bool => Some(Scalar::Bool),
            Type::Int { width, .. } => u8::try_from(width).ok().map(Scalar::Int),
            Type::Float { width } => u8::try_from(width).ok().map(Scalar::Float),
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => {
                Some(Scalar::Int(64))
            }
            _ => None,
        };
        let mut shape = scalar.map(Shape::scalar).filter(|shape| shape.is_valid());
        let form = match (module.as_type(ty), shape) {
            (_, Some(shape)) => Form::Single(Sort::of(shape.scalar)),
            (Type::Void | Type::Function { .. }, _) => Form::Empty,
            (Type::Vector { element: part, count } | Type::Matrix { column: part, count }, _) => {
                let inner = self.layouts.get(part)?.shape.zip(u8::try_from(count).ok());
                shape =
                    inner.and_then(|(inner, count)| match (source.op, inner.rows, inner.columns) {
                        (Op::TypeVector, 1, 1) => Some(Shape { rows: count, ..inner }),
                        (Op::TypeMatrix, _, 1) => Some(Shape { columns: count, ..inner }),
                        _ => None,
                    });
                let length = self.terms.constant(Sort::Bits(32), count.into());
                Form::Repeat { part, length: Some(length), count: Some(count) }
            }
            (Type::Array { element, length }, _) => {
                let length = self.integer(length)?.bits;
                let count = self.terms.as_constant(length).and_then(|it| it.try_into().ok());
                Form::Repeat { part: element, length: Some(length), count }
            }
            (Type::RuntimeArray { element }, _) => {
                Form::Repeat { part: element, length: None, count: None }
            }
            (Type::Struct { members }, _) => Form::Struct(members.into()),
            // Another encoding, whose bits can only be moved.
            _ if source.op == Op::TypeFloat && matches!(source.word(0), 8 | 16) => {
                Form::Single(Sort::Bits(source.word(0) as u8))
            }
            _ => Form::Single(Sort::Opaque),
        };
        let (size, nesting) = self.measure(&form)?;
        let signature = self.signature(source)?;
        let shape = shape.filter(|shape| shape.is_valid());
        self.layouts.types.insert(ty, Layout { form, size, shape, signature, nesting });
        Ok(())
    }

    fn measure(&self, form: &Form) -> Result<(Option<[u32; 2]>, u32)> {
        let (parts, times) = match form {
            Form::Empty => return Ok((Some([0; 2]), 0)),
            Form::Single(sort) => return Ok((Some([1, size_of(*sort).max(4)]), 0)),
            Form::Repeat { part, count, .. } => (std::slice::from_ref(part), *count),
            Form::Struct(members) => (&members[..], Some(1)),
        };
        let (mut size, mut nesting) = (times.map(|_| [0u32; 2]), 0);
        for &part in parts {
            let part = self.layouts.get(part)?;
            let grown = |at: usize| size?[at].checked_add(part.size?[at].checked_mul(times?)?);
            size = grown(0).zip(grown(1)).map(<[u32; 2]>::from);
            nesting = nesting.max(part.nesting + 1);
        }
        if nesting > MAX_NESTING {
            Err(Stop::unsupported("so deep a type"))
        } else {
            Ok((size, nesting))
        }
    }

    fn signature(&mut self, source: InstWords) -> Result<u32> {
        let mut words = vec![source.op as u32];
        // A pointer may lead back to its own struct.
        let length = if self.module.is_pointer_type(source.inst) { 1 } else { source.words.len() };
        for position in 0..length {
            match source.id(position) {
                Inst::NONE => words.push(source.word(position)),
                ty if self.module.ty(ty) == Inst::NONE => {
                    words.push(self.layouts.get(ty)?.signature)
                }
                value => words.extend(self.value(value)?.iter().map(|it| it.bits.index() as u32)),
            }
        }
        Ok(self.terms.declare(Function::Instruction { words: words.into(), index: 0 }).0)
    }

    /// The distance between an array's elements, where specialization constants decide it.
    pub(super) fn computed_stride(&mut self, [ty, part]: [Inst; 2], units: Units) -> Option<Term> {
        match units {
            Units::Scalars => None,
            Units::Packed => self.computed_size(part),
            Units::Explicit => self.decorating_constant(ty, None, Decoration::ArrayStrideIdEXT),
        }
    }

    /// The same for the offset of a member.
    pub(super) fn computed_offset(&mut self, ty: Inst, index: u64, units: Units) -> Option<Term> {
        let Form::Struct(members) = self.layouts.get(ty).ok()?.form.clone() else { return None };
        match units {
            Units::Scalars => None,
            Units::Packed => self.computed_total(members.get(..index as usize)?),
            Units::Explicit => {
                self.decorating_constant(ty, Some(index as u32), Decoration::OffsetIdEXT)
            }
        }
    }

    fn computed_size(&mut self, ty: Inst) -> Option<Term> {
        self.terms.spend(2);
        match (self.layouts.size(ty, Units::Packed), self.layouts.get(ty).ok()?.form.clone()) {
            _ if self.terms.is_exhausted() => None,
            (Ok(size), _) => Some(self.terms.constant(Sort::Bits(32), size.into())),
            (_, Form::Repeat { part, length, .. }) => {
                let (size, length) =
                    (self.computed_size(part)?, self.terms.resize(Op::UConvert, length?, 32));
                Some(self.terms.arithmetic(Op::IMul, size, length))
            }
            (_, Form::Struct(members)) => self.computed_total(&members),
            _ => None,
        }
    }

    fn computed_total(&mut self, types: &[Inst]) -> Option<Term> {
        let sizes = types
            .iter()
            .map(|&ty| Some((1, self.computed_size(ty)?)))
            .collect::<Option<Vec<_>>>()?;
        Some(self.terms.sum(Sort::Bits(32), &sizes))
    }

    fn decorating_constant(
        &mut self,
        ty: Inst,
        member: Option<u32>,
        wanted: Decoration,
    ) -> Option<Term> {
        let mut decorations = self.module.decorations(ty).into_iter();
        let applied =
            decorations.find(|it| (it.member, it.decoration) == (member, wanted as u32))?;
        let constant = self.integer(*self.module.operands(applied.inst).last()?).ok()?;
        Some(self.terms.resize(Op::UConvert, constant.bits, 32))
    }

    /// One leaf for each scalar of a type.
    pub(super) fn leaves(&mut self, ty: Inst) -> Result<Rc<[Leaf]>> {
        self.layouts.leaves(self.module, ty, Units::Scalars, MatrixLayout::default())
    }

    pub(super) fn shape(&self, value: Inst) -> Option<Shape> {
        self.layouts.get(self.module.ty(value)).ok()?.shape
    }

    /// A value of a type, from a function of each scalar's number and sort.
    pub(super) fn fill(
        &mut self,
        ty: Inst,
        mut scalar: impl FnMut(&mut Self, u32, Sort) -> Value,
    ) -> Result<Scalars> {
        Ok(self.leaves(ty)?.iter().map(|&(sort, index)| scalar(self, index, sort)).collect())
    }

    /// The module need not be valid, and terms rely on their sorts.
    pub(super) fn require_type(&mut self, ty: Inst, scalars: &[Value]) -> Result<()> {
        let leaves = self.leaves(ty)?;
        let fits = |(leaf, scalar): (&Leaf, &Value)| leaf.0 == self.terms.sort(scalar.bits);
        let is_typed = leaves.len() == scalars.len() && leaves.iter().zip(scalars).all(fits);
        if is_typed { Ok(()) } else { Err(self.ill_typed()) }
    }
}
