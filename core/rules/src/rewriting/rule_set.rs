//! A table of identities, and how the one for an instruction is found.

use spvlab_ir::{Editor, Func, Inst, Module, Obstacle, Op, Rule};

use super::{Found, Mismatch, Subject, apply_rules, matcher};
use crate::notation::{Identity, OperandFilter, ParsedRule, sort_by_opcode};

/// How many rewrites a set of rules may make for each instruction before it counts as endless.
const REWRITES_PER_INSTRUCTION: usize = 16;
/// The same for the instructions that they may make in all, which bounds their memory.
const MAX_NEW_INSTRUCTIONS: usize = 1_000_000;

/// An identity, ready to run.
#[derive(Debug, PartialEq)]
pub struct Peephole {
    pub rule: Rule,
    /// As [`ParsedRule::line`].
    pub line: &'static str,
    pub filter: OperandFilter,
    pub identity: Identity,
}

impl Eq for Peephole {}

impl Peephole {
    /// The text of one of the identity's conditions.
    pub fn condition_text(&self, index: usize) -> Option<&'static str> {
        self.line.split_once(" if ")?.1.split(" and ").nth(index)
    }
}

/// Identities by opcode. Those of one opcode are tried in the order that they were written.
#[derive(Clone, Copy)]
pub struct RuleSet {
    pub peepholes: &'static [Peephole],
    /// See [`sort_by_opcode`].
    pub starts: &'static [u32],
}

#[derive(Debug, thiserror::Error)]
#[error("{}", Obstacle::EndlessRules { last, rewrites: *rewrites })]
pub struct Endless {
    pub last: &'static Rule,
    pub rewrites: usize,
}

impl RuleSet {
    pub const EMPTY: RuleSet = RuleSet { peepholes: &[], starts: &[] };

    /// Makes rules from run time ready to run. A trace may name them long afterwards, so their
    /// memory is never freed: do this once for each text.
    pub fn leak(mut rules: Vec<ParsedRule>) -> RuleSet {
        let starts = sort_by_opcode(&mut rules).leak();
        let ready = |ParsedRule { name, reason, line, identity, .. }| Peephole {
            rule: Rule { name: name.leak(), template: reason.leak() },
            line: line.leak(),
            filter: OperandFilter::of(&identity.pattern),
            identity,
        };
        RuleSet { peepholes: Vec::from_iter(rules.into_iter().map(ready)).leak(), starts }
    }

    /// Applies the rules to a whole module. They may undo each other, and are then stopped.
    pub fn run(self, editor: &mut Editor) -> Result<(), Endless> {
        let funcs: Vec<Func> = editor.funcs().filter(|&it| editor.entry(it).is_some()).collect();
        let most_rewrites = REWRITES_PER_INSTRUCTION * editor.inst_count();
        let largest_bound = editor.inst_bound() + MAX_NEW_INSTRUCTIONS;
        let (mut rewrites, mut outcome) = (0, Ok(()));
        apply_rules(editor, &funcs, |it, _| {
            let found = outcome.is_ok().then(|| self.find(it))??;
            if rewrites == most_rewrites || it.module.inst_bound() > largest_bound {
                outcome = Err(Endless { last: found.rule, rewrites });
            }
            rewrites += 1;
            Some(found)
        });
        outcome
    }

    /// The first identity that applies.
    #[inline]
    pub fn find(self, it: Subject) -> Option<Found> {
        self.candidates(it).find_map(|peephole| {
            let result = matcher::apply(&peephole.identity, it).ok()?;
            Some(Found { rule: &peephole.rule, result })
        })
    }

    /// Of the identities whose pattern matches in vain, the one that came closest.
    pub fn near_miss(self, it: Subject) -> Option<(&'static Peephole, Mismatch)> {
        let misses = self
            .candidates(it)
            .filter_map(|peephole| Some((peephole, matcher::apply(&peephole.identity, it).err()?)));
        let is_near = |&(peephole, miss): &(&Peephole, Mismatch)| match miss {
            Mismatch::Condition(index) => !peephole.identity.conditions[index].names_a_number(),
            _ => miss == Mismatch::Result,
        };
        misses.filter(is_near).max_by_key(|&(_, miss)| miss)
    }

    #[inline(always)]
    fn candidates(self, it: Subject) -> impl Iterator<Item = &'static Peephole> {
        let of_opcode = match self.starts.get(it.op as usize..) {
            Some(&[start, end, ..]) => &self.peepholes[start as usize..end as usize],
            _ => &[],
        };
        let operands = if of_opcode.is_empty() { &[] } else { arguments(it.module, it.inst) };
        let mut present = 0;
        for (place, &operand) in operands.iter().enumerate() {
            present |= match it.module.is_constant(operand) {
                true => {
                    let number = it.module.splat_bits(operand).map_or(0, OperandFilter::number);
                    OperandFilter::CONSTANT | number
                }
                false => OperandFilter::defined_by(it.module.op(operand)),
            };
            if place > 0 && operands[..place].contains(&operand) {
                present |= OperandFilter::REPEATED;
            }
        }
        of_opcode.iter().filter(move |peephole| peephole.filter.0 & !present == 0)
    }
}

/// The operands of an instruction that is known to have only values for them.
#[inline]
fn arguments(module: &Module, inst: Inst) -> &[Inst] {
    match module.op(inst) {
        Op::ExtInst => module.operation_of(inst).map_or(&[], |(_, arguments)| arguments),
        _ => module.operands(inst),
    }
}
