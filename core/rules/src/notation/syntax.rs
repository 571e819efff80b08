//! The syntax tree of an identity.

use std::borrow::Cow;

use spvlab_eval::{Class, Operation, Scalar};
use spvlab_grammar::spirv::Op;

/// Borrowed in the passes' static tables, and owned in what was parsed at run time.
pub type List<T> = Cow<'static, [T]>;

/// The most variables and named constants that a rule may have.
pub const MAX_NAMES: usize = 8;

/// The most distinct types that a rule may have.
pub const MAX_TYPES: usize = 16;

/// `pattern => result if conditions`.
///
/// It claims that wherever the pattern has a defined value and all conditions hold, the result has
/// the same bits. The claim is about scalars, and is applied to vectors lane by lane.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub pattern: Term,
    pub result: Term,
    pub conditions: List<Condition>,
    /// The types that terms refer to. The first is that of the pattern, and so of the result.
    pub types: List<ValueType>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub node: Node,
    /// An index into [`Identity::types`].
    pub ty: u8,
}

/// Variables and named constants are numbered together, in the order that they first appear.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// `x`: any value.
    Variable(u8),
    /// `C`: any constant. A vector of integers counts only if its lanes are equal.
    Constant(u8),
    /// An integer or a boolean, cut to the width of its type.
    Bits(u64),
    /// Rounded to the width of its type. `0.0` and `-0.0` are two numbers.
    Float(f64),
    /// `undef`: an `OpUndef`, which may be taken for any value.
    Undefined,
    /// The width in bits of one of [`Identity::types`], as an integer.
    Width(u8),
    /// An instruction, with the meaning that [`spvlab_eval::evaluate`] gives it.
    Apply(Operation, List<Term>),
}

/// What a rule asks of the lanes of some of its terms. Signedness comes from the opcodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueType {
    pub class: Class,
    /// `None` allows any width, and with [`Class::Any`] also what is no number.
    pub width: Option<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// A boolean term of constants and widths is true, in every lane.
    Holds(Term),
    /// `defined(x)`: the value is sure not to be poison.
    Defined(u8),
    /// `within(x, C)`: the value is sure to have no bit set that the constant term lacks.
    Within(u8, Term),
    /// `not_constant(x)`: the value is not one that a named constant would match.
    NotConstant(u8),
    Guard(Guard),
}

/// A condition on the matched instructions and their decorations. It says nothing of values, so a
/// proof can ignore it. The *outer* instruction is the one replaced, and the others are *inner*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guard {
    /// Only the outer instruction uses the inner ones, so they go with it.
    SingleUse,
    /// The outer instruction is `RelaxedPrecision` only if the inner ones are.
    KeepsPrecision,
    /// The outer instruction is not `RelaxedPrecision`.
    FullPrecision,
    /// None has a decoration but `RelaxedPrecision`, `NoContraction` or `NonUniform`.
    Undecorated,
    /// No execution mode or decoration adjusts the outer instruction's float arithmetic.
    DefaultFloats,
    /// None is `NoContraction`, or has another decoration that asks for it to stay as written.
    Contractible,
}

impl Identity {
    /// The pattern, the result, and those of the conditions.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let of_conditions = self.conditions.iter().filter_map(|condition| match condition {
            Condition::Holds(term) | Condition::Within(_, term) => Some(term),
            _ => None,
        });
        [&self.pattern, &self.result].into_iter().chain(of_conditions)
    }

    /// Every way to give each of its types a scalar type. Those of 32 bits come first.
    pub fn type_choices(&self) -> impl Iterator<Item = Vec<Scalar>> + use<> {
        use Scalar::{Bool, Float, Int};
        let scalars = [Int(32), Float(32), Bool, Int(8), Int(16), Int(64), Float(16), Float(64)];
        let accepted =
            |ty: &ValueType| Vec::from_iter(scalars.into_iter().filter(|&it| ty.accepts(it)));
        let lists = Vec::from_iter(self.types.iter().map(accepted));
        (0..lists.iter().map(|list| list.len() as u64).product()).map(move |mut rest: u64| {
            let choose = |list: &Vec<Scalar>| {
                let index = rest % list.len() as u64;
                rest /= list.len() as u64;
                list[index as usize]
            };
            lists.iter().map(choose).collect()
        })
    }
}

impl Term {
    /// Itself and all that it is made of, in the order that they are written.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|term| pending.extend(term.operands().iter().rev()))
        })
    }

    pub fn operands(&self) -> &[Term] {
        if let Node::Apply(_, operands) = &self.node { operands } else { &[] }
    }

    /// Whether it is known before the shader runs.
    pub fn is_constant(&self) -> bool {
        !matches!(self.node, Node::Variable(_) | Node::Undefined)
            && self.operands().iter().all(Term::is_constant)
    }

    /// The opcode of the instructions that it can match, if that is fixed.
    pub fn opcode(&self) -> Option<Op> {
        match self.node {
            Node::Apply(Operation::Core(op), _) => Some(op),
            Node::Apply(Operation::Glsl(_), _) => Some(Op::ExtInst),
            Node::Undefined => Some(Op::Undef),
            _ => None,
        }
    }
}

impl Condition {
    /// Whether it only says which number a constant is, as `FOrdEqual(Z, 0.0)` does for both zeros.
    /// A reader takes that for a part of the pattern.
    pub fn names_a_number(&self) -> bool {
        let Condition::Holds(term) = self else { return false };
        term.opcode() == Some(Op::FOrdEqual)
            && term.operands().iter().all(|it| it.opcode().is_none())
    }
}

impl ValueType {
    pub fn accepts(self, scalar: Scalar) -> bool {
        self.class.contains(scalar) && self.width.is_none_or(|width| width == scalar.width())
    }
}

/// A one-word summary of an instruction's operands, in the manner of a Bloom filter. A pattern can
/// match only an instruction that has all of its bits, so one comparison rules out most rules.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperandFilter(pub u32);

impl OperandFilter {
    /// Some operand is a constant.
    pub const CONSTANT: u32 = 1 << 30;
    /// Two operands are the same value.
    pub const REPEATED: u32 = 1 << 31;
    /// Some operand has 0, 1 or all bits set in every lane. Most rules with a number want these.
    const ZERO: u32 = 1 << 29;
    const ONE: u32 = 1 << 28;
    const ALL_ONES: u32 = 1 << 27;

    /// Some operand has these bits in every lane, at whatever width.
    #[inline]
    pub fn number(bits: u64) -> u32 {
        match bits {
            0 => Self::ZERO,
            1 => Self::ONE,
            0xFF | 0xFFFF | 0xFFFF_FFFF | u64::MAX => Self::ALL_ONES,
            _ => 0,
        }
    }

    /// Some operand is defined by this opcode, or by another that shares its bit.
    #[inline]
    pub fn defined_by(op: Op) -> u32 {
        1 << (op as u32 % 27)
    }

    pub fn of(pattern: &Term) -> OperandFilter {
        let operands = pattern.operands();
        let bits = operands.iter().enumerate().map(|(place, operand)| match operand.opcode() {
            Some(op) => Self::defined_by(op),
            // These three are of the same kind at every width.
            None if let Node::Bits(bits @ (0 | 1 | u64::MAX)) = operand.node => Self::number(bits),
            None if operand.is_constant() => Self::CONSTANT,
            None if operands[..place].contains(operand) => Self::REPEATED,
            None => 0,
        });
        OperandFilter(bits.fold(0, |all, bit| all | bit))
    }
}
