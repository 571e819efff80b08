//! What is known in a block: from the branches that lead there, and from how each value is computed.

use spirv::GlslStd450Op as Glsl;

use super::range::{Interval, Range, Relation, Sign};
use crate::prelude::*;
use crate::support::integers::is_exact_int32;

/// How many instructions back a range is worked out, and how deep a condition is taken apart.
const DEPTH: usize = 4;
/// Only so many of the latest facts are consulted, which keeps deep nests linear.
const MOST_FACTS: usize = 32;

#[derive(Clone, Copy)]
enum Claim {
    Is(bool),
    Within(Range),
}

/// It holds in all the blocks that `scope` dominates.
#[derive(Clone, Copy)]
struct Fact {
    scope: Block,
    value: Inst,
    claim: Claim,
}

/// Follows a walk of the dominator tree in preorder.
#[derive(Default)]
pub struct Facts {
    stack: Vec<Fact>,
}

impl Facts {
    /// Forgets what held in the subtree that the walk has left, and learns from the edge into `block`.
    pub fn enter(&mut self, module: &Module, cfg: &Cfg, block: Block) {
        while self.stack.pop_if(|fact| !cfg.dominates(fact.scope, block)).is_some() {}
        let &[source] = cfg.predecessors(block) else { return };
        if ends_loop(module, block) {
            return;
        }
        let (branch, label) = (module.terminator(source), module.label(block));
        match module.view(branch) {
            View::BranchIf { condition, if_true, if_false } if if_true != if_false => {
                self.learn(module, block, condition, if_true == label, DEPTH)
            }
            View::Switch { selector, default }
                if default != label && is_exact_int32(module, selector) =>
            {
                // Finding a block's case takes a search, so a long switch teaches nothing.
                let is_short = module.switch_cases(branch).nth(MOST_FACTS).is_none();
                let cases = module.switch_cases(branch).take_while(|_| is_short);
                let values =
                    cases.filter(|case| case.1 == label).map(|it| Range::constant(it.0 as u32));
                let claim = values.reduce(Range::join).map(Claim::Within);
                self.stack.extend(claim.map(|claim| Fact { scope: block, value: selector, claim }));
            }
            _ => {}
        }
    }

    fn learn(&mut self, module: &Module, scope: Block, condition: Inst, truth: bool, depth: usize) {
        if depth == 0 || module.is_constant(condition) || module.is_undef_or_poison(condition) {
            return;
        }
        self.stack.push(Fact { scope, value: condition, claim: Claim::Is(truth) });
        match (module.op(condition), module.operands(condition), truth) {
            (Op::LogicalNot, &[operand], _) => {
                self.learn(module, scope, operand, !truth, depth - 1)
            }
            (Op::LogicalAnd, operands, true) | (Op::LogicalOr, operands, false) => {
                operands.iter().for_each(|&it| self.learn(module, scope, it, truth, depth - 1))
            }
            _ => {
                let Some((relation, [left, right])) = comparison(module, condition) else { return };
                let (relation, values) = if truth {
                    (relation, [left, right])
                } else {
                    (relation.opposite(), [right, left])
                };
                let [left, right] = values.map(|it| self.range(module, it));
                for (value, range) in values.into_iter().zip(relation.implies(left, right)) {
                    if !module.is_constant(value) && range != Range::ANY {
                        self.stack.push(Fact { scope, value, claim: Claim::Within(range) });
                    }
                }
            }
        }
    }

    fn about(&self, value: Inst) -> impl Iterator<Item = &Fact> {
        self.stack.iter().rev().take(MOST_FACTS).filter(move |fact| fact.value == value)
    }

    /// What a branch has shown a boolean to be, with the block that the branch led to.
    pub fn truth(&self, value: Inst) -> Option<(bool, Block)> {
        self.about(value).find_map(|fact| match fact.claim {
            Claim::Is(truth) => Some((truth, fact.scope)),
            Claim::Within(_) => None,
        })
    }

    pub fn range(&self, module: &Module, value: Inst) -> Range {
        self.range_within(module, value, DEPTH)
    }

    fn range_within(&self, module: &Module, value: Inst, depth: usize) -> Range {
        if !is_exact_int32(module, value) {
            return Range::ANY;
        }
        if let Some(bits) = module.scalar_bits(value) {
            return Range::constant(bits as u32);
        }
        let own = (depth > 0).then(|| self.computed_range(module, value, depth - 1)).flatten();
        self.about(value).fold(own.unwrap_or(Range::ANY), |range, fact| match fact.claim {
            Claim::Within(known) => range.meet(known),
            Claim::Is(_) => range,
        })
    }

    fn computed_range(&self, module: &Module, inst: Inst, depth: usize) -> Option<Range> {
        use Sign::*;
        let range = |value| self.range_within(module, value, depth);
        let read_as = |sign, left: Range, right: Range, operation| {
            Range::of(sign, left.read(sign).combine(right.read(sign), operation))
        };
        let wrapping = |left, right, operation| {
            let (left, right) = (range(left), range(right));
            read_as(Signed, left, right, operation).meet(read_as(Unsigned, left, right, operation))
        };
        let count = |value| module.int_value(value).filter(|&count| count < 32);
        if let View::Glsl { op, arguments } = module.view(inst) {
            let sign = if matches!(op, Glsl::SMin | Glsl::SMax | Glsl::SClamp) {
                Signed
            } else {
                Unsigned
            };
            return Some(match (op, arguments) {
                (Glsl::SMin | Glsl::UMin, &[x, y]) => read_as(sign, range(x), range(y), i64::min),
                (Glsl::SMax | Glsl::UMax, &[x, y]) => read_as(sign, range(x), range(y), i64::max),
                (Glsl::SClamp | Glsl::UClamp, &[x, low, high]) => read_as(
                    sign,
                    read_as(sign, range(x), range(low), i64::max),
                    range(high),
                    i64::min,
                ),
                _ => return None,
            });
        }
        Some(match (module.op(inst), module.operands(inst)) {
            (Op::IAdd, &[x, y]) => wrapping(x, y, |x, y| x + y),
            (Op::ISub, &[x, y]) => wrapping(x, y, |x, y| x - y),
            (Op::IMul, &[x, y]) => wrapping(x, y, i64::saturating_mul),
            (Op::UDiv, &[x, y]) => read_as(Unsigned, range(x), range(y), |x, y| x / y.max(1)),
            (Op::UMod, &[_, y]) => {
                Range::of(Unsigned, Interval::new(0, range(y).unsigned.high - 1))
            }
            (Op::BitwiseAnd, &[x, y]) => {
                Range::with_bits(range(x).possible_bits & range(y).possible_bits)
            }
            (Op::BitwiseOr | Op::BitwiseXor, &[x, y]) => {
                Range::with_bits(range(x).possible_bits | range(y).possible_bits)
            }
            (Op::ShiftLeftLogical, &[x, y]) => {
                Range::with_bits(range(x).possible_bits << count(y)?)
            }
            (Op::ShiftRightLogical, &[x, y]) => {
                read_as(Unsigned, range(x), Range::constant(count(y)? as u32), |x, y| x >> y)
            }
            (Op::BitFieldUExtract, &[_, _, bits]) => Range::with_bits((1 << count(bits)?) - 1),
            (Op::Bitcast, &[x]) => range(x),
            (Op::Select, &[_, x, y]) => range(x).join(range(y)),
            // A fact may be of a later iteration than a phi's entry, so only constants count.
            (Op::Phi, entries) if entries.len() <= MOST_FACTS => {
                let mut values = module.incoming(inst).map(|(value, _)| module.scalar_bits(value));
                let first = Range::constant(values.next()?? as u32);
                values.try_fold(first, |all, bits| Some(all.join(Range::constant(bits? as u32))))?
            }
            _ => return None,
        })
    }
}

/// Whether a block is a loop's merge block, or breaks to one. What a loop's exit test says afterwards
/// is true, but the prover can't follow it, and the whole shader would go unproved.
fn ends_loop(module: &Module, block: Block) -> bool {
    let merges_loop = |it| module.headers_merging_at(it).any(|it| module.is_loop_header(it));
    let breaks = module.ending(block) == Op::Branch && module.successors(block).any(merges_loop);
    breaks || merges_loop(block)
}

/// A comparison of exact 32-bit integers.
pub fn comparison(module: &Module, inst: Inst) -> Option<(Relation, [Inst; 2])> {
    Relation::of(module, inst).filter(|(_, operands)| {
        operands.iter().all(|&operand| is_exact_int32(module, operand))
            && !module.marks(inst).contains(Marks::RELAXED_PRECISION)
    })
}
