//! Tries one identity on one instruction: matches the pattern, checks the conditions, and
//! describes the result.

use spvlab_eval::{
    Class, Lane, Operation, Scalar, Shape, Value, evaluate, float_to_bits, truncate,
};
use spvlab_ir::spirv::Capability;
use spvlab_ir::{ExtSet, Inst, Marks, Module, Op, Section, Type, Version};

use super::{Expr, Subject};
use crate::notation::{Condition, Guard, Identity, MAX_NAMES, MAX_TYPES, Node, Term};

/// Why an identity does not apply. A greater one came closer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mismatch {
    Pattern,
    /// The index of the first condition that fails.
    Condition(usize),
    /// The result would be ill-typed here, or has a constant that is undefined.
    Result,
}

/// What the identity makes of the subject.
///
/// A commutative instruction matches with its operands in either order. A counter runs through
/// the combinations, with one bit for each such choice that the match has come to.
pub fn apply(identity: &Identity, it: Subject) -> Result<Expr, Mismatch> {
    let (mut closest, mut swaps, mut combinations) = (Mismatch::Pattern, 0, 1);
    while swaps < combinations {
        let mut attempt = Match::new(it, swaps);
        match attempt.complete(identity) {
            Ok(result) => return Ok(result),
            Err(mismatch) => closest = closest.max(mismatch),
        }
        combinations = combinations.max(1 << attempt.choice_count);
        swaps += 1;
    }
    Err(closest)
}

/// One attempt. What is not bound yet is `Inst::NONE`.
struct Match<'a> {
    it: Subject<'a>,
    swaps: u32,
    choice_count: u32,
    /// What each name of the rule stands for.
    values: [Inst; MAX_NAMES],
    /// For each type of the rule, that of the outermost value which has it, and its lanes' type.
    types: [Inst; MAX_TYPES],
    scalars: [Scalar; MAX_TYPES],
    /// The instructions that the pattern matched, other than the subject.
    inner: smallvec::SmallVec<[Inst; 8]>,
}

impl<'a> Match<'a> {
    fn new(it: Subject<'a>, swaps: u32) -> Self {
        let (values, types, inner) = Default::default();
        let scalars = [Scalar::Bool; MAX_TYPES];
        Match { it, swaps, choice_count: 0, values, types, scalars, inner }
    }

    fn complete(&mut self, identity: &Identity) -> Result<Expr, Mismatch> {
        if !self.bind(&identity.pattern, self.it.inst) || !self.settle_types(identity) {
            return Err(Mismatch::Pattern);
        }
        if let Some(index) = identity.conditions.iter().position(|it| !self.holds(it)) {
            return Err(Mismatch::Condition(index));
        }
        let (module, it) = (self.it.module, self.it);
        // A rule is about one lane. Only casts alone can't tell how the bits are cut into lanes.
        let only_casts = |term: &Term| {
            matches!(term.node, Node::Variable(_) | Node::Apply(Operation::Core(Op::Bitcast), _))
        };
        let mut matched = self.inner.iter().chain([&it.inst]);
        if matched.any(|&inst| changes_lanes(module, inst)) && !identity.terms().all(only_casts) {
            return Err(Mismatch::Pattern);
        }
        match self.describe(&identity.result).ok_or(Mismatch::Result)? {
            (Expr::Id(value), _) if module.ty(value) == it.ty => Ok(value.into()),
            // The subject is already the cast that this would make.
            (Expr::Id(value), _) if it.operand_of(it.inst, Op::Bitcast) == Some(value) => {
                Err(Mismatch::Pattern)
            }
            (result, shape) if shape == module.shape_of(it.ty) => Ok(self.cast(result, it.ty)),
            _ => Err(Mismatch::Result),
        }
    }
}

/// The pattern.
impl Match<'_> {
    fn bind(&mut self, term: &Term, value: Inst) -> bool {
        let module = self.it.module;
        let width = || self.it.width_of(value);
        let matches = match &term.node {
            Node::Constant(_) if !is_matchable_constant(module, value) => false,
            Node::Variable(name) | Node::Constant(name) => {
                bind_once(&mut self.values[usize::from(*name)], value) == value
            }
            Node::Bits(bits) => module.splat_bits(value) == Some(truncate(*bits, width())),
            Node::Float(number) => {
                module.splat_bits(value) == Some(float_to_bits(*number, width()))
            }
            Node::Undefined => module.is_arbitrary(value),
            Node::Width(_) => false,
            Node::Apply(operation, terms) => {
                return self.bind_instruction(*operation, term, terms, value);
            }
        };
        matches && self.bind_type(term, value)
    }

    fn bind_instruction(
        &mut self,
        wanted: Operation,
        term: &Term,
        terms: &[Term],
        inst: Inst,
    ) -> bool {
        let module = self.it.module;
        let operands = match wanted {
            Operation::Core(op) if module.op(inst) == op => module.operands(inst),
            Operation::Glsl(_)
                if let Some((op, arguments)) = module.operation_of(inst)
                    && op == wanted =>
            {
                arguments
            }
            _ => return false,
        };
        if operands.len() != terms.len() || !self.bind_type(term, inst) {
            return false;
        }
        if inst != self.it.inst {
            self.inner.push(inst);
        }
        let swap = match (terms, operands) {
            ([_, second], &[left, right]) if module.is_commutative(inst) => {
                usize::from(self.should_swap(second, left, right))
            }
            _ => 0,
        };
        terms.iter().enumerate().all(|(place, term)| self.bind(term, operands[place ^ swap]))
    }

    fn should_swap(&mut self, second: &Term, left: Inst, right: Inst) -> bool {
        // Rules write a constant second. That settles the order, unless both operands are constant.
        let wants_constant =
            matches!(second.node, Node::Constant(_) | Node::Bits(_) | Node::Float(_));
        let mut swaps = wants_constant && self.it.module.is_constant(left);
        if !wants_constant || swaps && self.it.module.is_constant(right) {
            swaps ^= self.swaps >> self.choice_count & 1 == 1;
            self.choice_count += 1;
        }
        swaps
    }

    /// Values of one type of the rule may still differ in signedness, and in their number of lanes.
    fn bind_type(&mut self, term: &Term, value: Inst) -> bool {
        let (module, ty) = (self.it.module, self.it.module.ty(value));
        let bound = bind_once(&mut self.types[usize::from(term.ty)], ty);
        bound == ty || scalar_of(module, ty).is_some_and(|it| Some(it) == scalar_of(module, bound))
    }

    /// Checks the types that were bound against the rule's, and chooses the others.
    fn settle_types(&mut self, identity: &Identity) -> bool {
        for (index, wanted) in identity.types.iter().enumerate() {
            let ty = self.types[index];
            self.scalars[index] = match (scalar_of(self.it.module, ty), wanted.class, wanted.width)
            {
                (Some(scalar), ..) if wanted.accepts(scalar) => scalar,
                // A struct or a pointer, which the rule only passes on.
                (None, Class::Any, None) => continue,
                _ if ty != Inst::NONE => return false,
                (_, Class::Int, Some(width)) => Scalar::Int(width),
                (_, Class::Float, Some(width)) => Scalar::Float(width),
                _ => Scalar::Bool,
            };
        }
        true
    }
}

/// The conditions.
impl Match<'_> {
    fn holds(&self, condition: &Condition) -> bool {
        let module = self.it.module;
        let named = |name: &u8| self.values[usize::from(*name)];
        // Lanes that a constant lacks are undefined, so none of a longer constant's goes unchecked.
        let lane_count = |&ty: &Inst| module.lane_count(ty).unwrap_or(1) as usize;
        let has_in_every_lane = |term: &Term, bits: u64| {
            let mut lanes = 0..self.types.iter().map(lane_count).fold(1, usize::max);
            lanes.all(|index| self.lane(term, index).is_some_and(|it| it.bits & bits == bits))
        };
        match condition {
            Condition::Holds(term) => has_in_every_lane(term, 1),
            Condition::Within(name, mask) => {
                has_in_every_lane(mask, self.it.possible_bits(named(name)))
            }
            Condition::Defined(name) => module.is_defined(named(name)),
            Condition::NotConstant(name) => !is_matchable_constant(module, named(name)),
            Condition::Guard(guard) => self.passes(*guard),
        }
    }

    fn passes(&self, guard: Guard) -> bool {
        let Subject { module, inst, .. } = self.it;
        let outer = module.marks(inst);
        let (mut any, mut every) = (outer, outer);
        for &inner in &self.inner {
            any |= module.marks(inner);
            every &= module.marks(inner);
        }
        let as_written = Marks::NO_CONTRACTION | Marks::OTHER_DECORATION;
        let is_matched = |user: Inst| user == inst || self.inner.contains(&user);
        match guard {
            Guard::SingleUse => self.inner.iter().all(|&it| module.users(it).all(is_matched)),
            // A relaxed instruction may truncate its operands, which the inner ones took whole.
            Guard::KeepsPrecision => !(outer - every).contains(Marks::RELAXED_PRECISION),
            Guard::FullPrecision => !outer.contains(Marks::RELAXED_PRECISION),
            Guard::Undecorated => !any.contains(Marks::OTHER_DECORATION),
            Guard::DefaultFloats => self.it.has_default_floats(),
            Guard::Contractible => !any.intersects(as_written),
        }
    }

    /// One lane of a constant term, if it is defined. A constant of equal lanes serves every lane.
    fn lane(&self, term: &Term, index: usize) -> Option<Lane> {
        let (module, mut names) = (self.it.module, [Lane::default(); MAX_NAMES]);
        for (lane, &value) in
            names.iter_mut().zip(&self.values).filter(|it| module.is_constant(*it.1))
        {
            if let Some(bits) = module.splat_bits(value) {
                *lane = Lane::new(bits);
            } else if let Some(constant) = module.value_of(value) {
                *lane = constant.lane(index);
            }
        }
        Some(term.evaluate(&self.scalars, &names)?.lane(0)).filter(|lane| !lane.undefined)
    }
}

/// The result.
impl Match<'_> {
    /// A term of the result with its shape, if it is a number. `None` if SPIR-V would not allow it.
    fn describe(&self, term: &Term) -> Option<(Expr, Option<Shape>)> {
        let module = self.it.module;
        if let Node::Variable(name) | Node::Constant(name) = term.node {
            let value = self.values[usize::from(name)];
            return Some((value.into(), module.shape_of(module.ty(value))));
        }
        let (ty, scalar) = (self.types[usize::from(term.ty)], self.scalars[usize::from(term.ty)]);
        let shape = match ty {
            Inst::NONE => Some(self.new_shape(scalar)?),
            _ => module.shape_of(ty),
        };
        let expr = match &term.node {
            Node::Apply(operation, operands) if !term.is_constant() => {
                self.describe_instruction(*operation, ty, shape, operands)?
            }
            _ => {
                let undefined = Lane::default().undefined_if(true);
                let value = Value::from_fn(shape?, |at| self.lane(term, at).unwrap_or(undefined));
                Expr::Number(ty, Box::new(value.filter(Value::is_defined)?))
            }
        };
        Some((if ty == Inst::NONE { Expr::OfNewType(shape?, Box::new(expr)) } else { expr }, shape))
    }

    /// The shape for a type that the pattern does not have. It has as many lanes as the subject.
    fn new_shape(&self, scalar: Scalar) -> Option<Shape> {
        let capability = match scalar {
            Scalar::Int(8) => Some(Capability::Int8),
            Scalar::Int(16) => Some(Capability::Int16),
            Scalar::Int(64) => Some(Capability::Int64),
            Scalar::Float(16) => Some(Capability::Float16),
            Scalar::Float(64) => Some(Capability::Float64),
            _ => None,
        };
        let shape = Shape::vector(scalar, self.it.module.shape_of(self.it.ty)?.rows);
        capability.is_none_or(|it| self.it.module.has_capability(it)).then_some(shape)
    }

    fn describe_instruction(
        &self,
        operation: Operation,
        ty: Inst,
        shape: Option<Shape>,
        terms: &[Term],
    ) -> Option<Expr> {
        use Op::*;
        let module = self.it.module;
        let (op, mut operands) = match operation {
            Operation::Core(op) => (op, Vec::new()),
            Operation::Glsl(op) => {
                let mut imports = module.section(Section::Imports);
                let import = imports.find(|&it| module.ext_set(it) == ExtSet::Glsl)?;
                (ExtInst, vec![import.into(), Expr::Word(op as u32)])
            }
        };
        // Most instructions take integers of either signedness. These want their own type.
        let is_strict =
            matches!(op, UDiv | UMod | Select) || (BitFieldInsert..=BitReverse).contains(&op);
        let mut samples = Vec::new();
        for term in terms {
            let (operand, its_shape) = self.describe(term)?;
            samples.extend(its_shape.and_then(|it| Value::from_fn(it, |_| Lane::default())));
            let needs_type = is_strict && its_shape == shape && ty != Inst::NONE;
            operands.push(if needs_type { self.cast(operand, ty) } else { operand });
        }

        let is_signed =
            matches!(module.as_type(module.lane_type(ty)), Type::Int { signed: true, .. });
        let first_shape = samples.first().map(Value::shape);
        let is_refused = !takes_width(operation, first_shape, shape)
            || match op {
                UDiv | UMod | UConvert | ConvertFToU if is_signed => true,
                UConvert | SConvert | FConvert => first_shape == shape,
                // Before SPIR-V 1.4, a condition has a lane for each of the result's.
                Select if module.version() < Version::new(1, 4) => {
                    first_shape.map(Shape::lane_count) != Some(shape.map_or(1, Shape::lane_count))
                }
                _ => false,
            };
        // The evaluator knows the other rules for shapes. Only a select takes what is no number.
        let is_well_typed = match shape {
            Some(shape) => evaluate(operation, shape, &samples).is_some(),
            None => op == Select,
        };
        (is_well_typed && !is_refused).then_some(Expr::Op(ty, op, operands))
    }

    /// An existing value may be of the other signedness than the type that is wanted.
    fn cast(&self, expr: Expr, ty: Inst) -> Expr {
        match expr {
            Expr::Id(value) if self.it.module.ty(value) != ty => {
                Expr::Op(ty, Op::Bitcast, vec![expr])
            }
            _ => expr,
        }
    }
}

/// Fills a place that is empty, and gives what it holds.
fn bind_once(place: &mut Inst, value: Inst) -> Inst {
    if *place == Inst::NONE {
        *place = value;
    }
    *place
}

fn scalar_of(module: &Module, ty: Inst) -> Option<Scalar> {
    module.shape_of(ty).map(|shape| shape.scalar)
}

fn is_matchable_constant(module: &Module, value: Inst) -> bool {
    let is_float = || module.op(module.lane_type(module.ty(value))) == Op::TypeFloat;
    module.is_constant(value) && (is_float() || module.splat_bits(value).is_some())
}

fn changes_lanes(module: &Module, inst: Inst) -> bool {
    let lanes = |value| module.lane_count(module.ty(value));
    module.op(inst) == Op::Bitcast && lanes(inst) != lanes(module.operand(inst, 0))
}

/// Vulkan has operations on bit fields only for 32 bits, and GLSL.std.450 no transcendental ones for 64.
fn takes_width(operation: Operation, operand: Option<Shape>, result: Option<Shape>) -> bool {
    use spvlab_ir::spirv::GlslStd450Op::{FindILsb, FindUMsb, Log2, Radians};
    let mut widths = operand.into_iter().chain(result).map(|shape| shape.scalar.width());
    match operation {
        Operation::Core(op) if (Op::BitFieldInsert..=Op::BitCount).contains(&op) => {
            widths.all(|it| it == 32)
        }
        Operation::Glsl(op) if (FindILsb..=FindUMsb).contains(&op) => widths.all(|it| it == 32),
        Operation::Glsl(op) if (Radians..=Log2).contains(&op) => widths.all(|it| it < 64),
        _ => true,
    }
}
