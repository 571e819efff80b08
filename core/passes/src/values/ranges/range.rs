//! What is known of an integer: an interval for each way of reading it, and the bits that may be set.

use crate::prelude::*;

/// From `low` to `high`, both included.
#[derive(Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: i64,
    pub high: i64,
}

/// The values of a 32-bit integer. Each of the three parts holds, and sharpens the others.
#[derive(Clone, Copy, PartialEq)]
pub struct Range {
    pub signed: Interval,
    pub unsigned: Interval,
    pub possible_bits: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Signed,
    Unsigned,
}

/// An integer comparison, turned so that it asks whether its left operand is the smaller.
#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less(Sign),
    LessOrEqual(Sign),
}

impl Interval {
    pub const fn new(low: i64, high: i64) -> Interval {
        Interval { low, high }
    }

    pub fn contains(self, other: Interval) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    fn meet(self, other: Interval) -> Interval {
        Interval::new(self.low.max(other.low), self.high.min(other.high))
    }

    fn join(self, other: Interval) -> Interval {
        Interval::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The results of an operation that is monotonic in each operand.
    pub fn combine(self, other: Interval, operation: fn(i64, i64) -> i64) -> Interval {
        let corners =
            [self.low, self.high].map(|it| [other.low, other.high].map(|by| operation(it, by)));
        let [first, rest @ ..] = corners.as_flattened() else { return self };
        rest.iter().fold(Interval::new(*first, *first), |all, &it| all.join(Interval::new(it, it)))
    }
}

impl Range {
    pub const ANY: Range = Range {
        signed: Interval::new(i32::MIN as i64, i32::MAX as i64),
        unsigned: Interval::new(0, u32::MAX as i64),
        possible_bits: u32::MAX,
    };

    pub fn constant(bits: u32) -> Range {
        let [signed, unsigned] =
            [(bits as i32).into(), bits.into()].map(|it| Interval::new(it, it));
        Range { signed, unsigned, possible_bits: bits }
    }

    /// The result of arithmetic whose exact value lies in `exact`. Of one that may wrap, nothing is known.
    pub fn of(sign: Sign, exact: Interval) -> Range {
        match sign {
            _ if !Range::ANY.read(sign).contains(exact) => Range::ANY,
            Sign::Signed => Range { signed: exact, ..Range::ANY }.sharpened(),
            Sign::Unsigned => Range { unsigned: exact, ..Range::ANY }.sharpened(),
        }
    }

    pub fn with_bits(possible_bits: u32) -> Range {
        Range { possible_bits, ..Range::ANY }.sharpened()
    }

    pub fn read(self, sign: Sign) -> Interval {
        if sign == Sign::Signed { self.signed } else { self.unsigned }
    }

    pub fn as_constant(self) -> Option<u32> {
        (self.unsigned.low == self.unsigned.high).then_some(self.unsigned.low as u32)
    }

    /// What is known when both are.
    pub fn meet(self, other: Range) -> Range {
        let (signed, unsigned) =
            (self.signed.meet(other.signed), self.unsigned.meet(other.unsigned));
        Range { signed, unsigned, possible_bits: self.possible_bits & other.possible_bits }
            .sharpened()
    }

    /// What is known when either is.
    pub fn join(self, other: Range) -> Range {
        let (signed, unsigned) =
            (self.signed.join(other.signed), self.unsigned.join(other.unsigned));
        Range { signed, unsigned, possible_bits: self.possible_bits | other.possible_bits }
    }

    /// The two readings agree on a number without its sign bit. Facts that contradict each other
    /// belong to code that never runs, of which nothing need be known.
    fn sharpened(mut self) -> Range {
        self.unsigned.high = self.unsigned.high.min(self.possible_bits.into());
        if self.signed.low >= 0 || self.unsigned.high <= Range::ANY.signed.high {
            self.signed = self.signed.meet(self.unsigned);
            self.unsigned = self.signed;
        }
        if self.signed.low > self.signed.high || self.unsigned.low > self.unsigned.high {
            return Range::ANY;
        }
        let leading_zeros = (self.unsigned.high as u32).leading_zeros();
        self.possible_bits &= u32::MAX.checked_shr(leading_zeros).unwrap_or(0);
        self
    }
}

impl Relation {
    /// What an instruction asks of its operands, in the order that the relation takes them.
    pub fn of(module: &Module, inst: Inst) -> Option<(Relation, [Inst; 2])> {
        use {Relation::*, Sign::*};
        let &[left, right] = module.operands(inst) else { return None };
        Some(match module.op(inst) {
            Op::IEqual => (Equal, [left, right]),
            Op::INotEqual => (NotEqual, [left, right]),
            Op::SLessThan => (Less(Signed), [left, right]),
            Op::ULessThan => (Less(Unsigned), [left, right]),
            Op::SGreaterThan => (Less(Signed), [right, left]),
            Op::UGreaterThan => (Less(Unsigned), [right, left]),
            Op::SLessThanEqual => (LessOrEqual(Signed), [left, right]),
            Op::ULessThanEqual => (LessOrEqual(Unsigned), [left, right]),
            Op::SGreaterThanEqual => (LessOrEqual(Signed), [right, left]),
            Op::UGreaterThanEqual => (LessOrEqual(Unsigned), [right, left]),
            _ => return None,
        })
    }

    /// What holds of the operands in swapped order when this does not.
    pub fn opposite(self) -> Relation {
        match self {
            Relation::Equal => Relation::NotEqual,
            Relation::NotEqual => Relation::Equal,
            Relation::Less(sign) => Relation::LessOrEqual(sign),
            Relation::LessOrEqual(sign) => Relation::Less(sign),
        }
    }

    /// Whether it holds for all values in two ranges.
    pub fn always_holds(self, left: Range, right: Range) -> bool {
        match self {
            Relation::Equal => left.as_constant().is_some_and(|it| right.as_constant() == Some(it)),
            Relation::NotEqual => [[left, right], [right, left]].into_iter().any(|[one, other]| {
                one.signed.high < other.signed.low
                    || one.unsigned.high < other.unsigned.low
                    || one.as_constant().is_some_and(|bits| bits & !other.possible_bits != 0)
            }),
            Relation::Less(sign) => left.read(sign).high < right.read(sign).low,
            Relation::LessOrEqual(sign) => left.read(sign).high <= right.read(sign).low,
        }
    }

    /// What its holding says of each operand, given the range of the other.
    pub fn implies(self, left: Range, right: Range) -> [Range; 2] {
        let (sign, gap) = match self {
            Relation::Equal => return [right, left],
            Relation::NotEqual => {
                let nonzero = Range::of(Sign::Unsigned, Interval::new(1, u32::MAX.into()));
                return [right, left]
                    .map(|it| if it.as_constant() == Some(0) { nonzero } else { Range::ANY });
            }
            Relation::Less(sign) => (sign, 1),
            Relation::LessOrEqual(sign) => (sign, 0),
        };
        let Interval { low, high } = Range::ANY.read(sign);
        let below = Interval::new(low, right.read(sign).high - gap);
        let above = Interval::new(left.read(sign).low + gap, high);
        [below, above].map(|it| Range::of(sign, it))
    }
}
