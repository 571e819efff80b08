//! Counts a loop's iterations by running its counters on the evaluator.
//!
//! That is exact for any comparison, step and wraparound, with no formula to get wrong.

use spvlab_eval::Value;

use super::dead_branches::target_for;
use crate::prelude::*;
use crate::support::loops::Loop;
use crate::values::simplify::fold::{compute, operation_of, value_of};

/// The most instructions that a test and its counters may take.
const LONGEST_SLICE: usize = 32;

pub struct Trips {
    /// The branch that ends the loop.
    pub test: Inst,
    /// The condition that leaves the loop.
    pub leaves_on: bool,
    /// How many times the test lets the loop go on.
    pub count: usize,
    /// What the test is computed from. All of it is constant once the loop is unrolled.
    pub slice: Insts,
}

pub fn count_trips(
    module: &Module,
    cfg: &Cfg,
    looped: Loop,
    most: usize,
) -> Result<Trips, Refusal> {
    let exits = looped.spine(cfg).filter_map(|block| exit_test(module, looped, block));
    let counts =
        exits.map(|(test, leaves_on)| trips_until(module, cfg, looped, test, leaves_on, most));
    // Of several refusals, that of a test which could be counted says most.
    let rank = |count: &Result<Trips, Refusal>| match count {
        Ok(trips) => trips.count,
        Err(Refusal { cause: Cause::TooManyTrips { .. }, .. }) => most + 1,
        Err(_) => most + 2,
    };
    counts.min_by_key(rank).unwrap_or(Err(Cause::NoExitTest.at(Inst::NONE)))
}

/// A block's branch if it can leave the loop, with the condition on which it does.
fn exit_test(module: &Module, looped: Loop, block: Block) -> Option<(Inst, bool)> {
    let test = module.terminator(block);
    let View::BranchIf { .. } = module.view(test) else { return None };
    let exit = View::Branch { target: module.label(looped.merge.block) };
    let leaves = |to: Block| to == looped.merge.block || module.view(module.terminator(to)) == exit;
    let leaves_on = [false, true]
        .into_iter()
        .find(|&on| target_for(module, test, on.into()).is_some_and(leaves))?;
    Some((test, leaves_on))
}

fn trips_until(
    module: &Module,
    cfg: &Cfg,
    looped: Loop,
    test: Inst,
    leaves_on: bool,
    most: usize,
) -> Result<Trips, Refusal> {
    let condition = module.operand(test, 0);
    let unknown = |value| Cause::UnknownValue.at(value);
    let mut counters = Counters { module, cfg, looped, phis: SmallVec::new(), slice: Insts::new() };
    counters.discover(condition)?;
    let mut index = 0;
    while let Some(counter) = counters.phis.get(index) {
        counters.discover(counter.next)?;
        index += 1;
    }
    for count in 0..=most {
        let mut known: SmallVec<[(Inst, Value); 8]> =
            counters.phis.iter().map(|it| (it.phi, it.value)).collect();
        let lookup = |known: &[(Inst, Value)], id: Inst| {
            known.iter().find(|it| it.0 == id).map(|it| it.1).or_else(|| value_of(module, id))
        };
        for &inst in &counters.slice {
            let (operation, arguments) = operation_of(module, inst).ok_or(unknown(inst))?;
            let values: Option<SmallVec<[Value; 3]>> =
                arguments.iter().map(|&id| lookup(&known, id)).collect();
            // A step that fails may be one that the last iteration never reaches.
            known.extend(
                values.and_then(|it| compute(module, inst, operation, &it)).map(|it| (inst, it)),
            );
        }
        if (lookup(&known, condition).ok_or(unknown(condition))?.lanes()[0] != 0) == leaves_on {
            counters.slice.extend(counters.phis.iter().map(|it| it.phi));
            return Ok(Trips { test, leaves_on, count, slice: counters.slice });
        }
        for counter in &mut counters.phis {
            counter.value = lookup(&known, counter.next).ok_or(unknown(counter.next))?;
        }
    }
    Err(Cause::TooManyTrips { limit: most as u32 }.at(test))
}

struct Counter {
    phi: Inst,
    value: Value,
    next: Inst,
}

struct Counters<'a> {
    module: &'a Module,
    cfg: &'a Cfg,
    looped: Loop,
    phis: SmallVec<[Counter; 2]>,
    /// Each instruction after its operands.
    slice: Insts,
}

impl Counters<'_> {
    /// Fails unless a value comes from constants and header phis that start as constants.
    fn discover(&mut self, value: Inst) -> Result<(), Refusal> {
        let module = self.module;
        let mut pending: SmallVec<[(Inst, bool); 8]> = smallvec![(value, false)];
        while let Some((inst, has_operands)) = pending.pop() {
            if module.is_constant(inst)
                || self.slice.contains(&inst)
                || self.phis.iter().any(|it| it.phi == inst)
            {
                continue;
            }
            let is_inside = module.kind(module.block_of(inst)) == BlockKind::Basic
                && self.cfg.dominates(self.looped.header, module.block_of(inst));
            Cause::UnknownValue.when(!is_inside, inst)?;
            let length = pending.len() + self.slice.len() + self.phis.len();
            Cause::IntricateTest.when(length > LONGEST_SLICE, value)?;
            match module.view(inst) {
                View::Phi { incoming: &[first, second] }
                    if module.block_of(inst) == self.looped.header =>
                {
                    let is_back = |entry: [Inst; 2]| module.block_of(entry[1]) == self.looped.latch;
                    let (start, back) =
                        if is_back(first) { (second, first) } else { (first, second) };
                    self.phis.push(Counter {
                        phi: inst,
                        value: value_of(module, start[0]).ok_or(Cause::UnknownStart.at(inst))?,
                        next: back[0],
                    });
                }
                _ if has_operands => self.slice.push(inst),
                _ => {
                    let (_, arguments) = operation_of(module, inst)
                        .filter(|_| module.effect(inst) == Effect::Pure)
                        .ok_or(Cause::UnknownValue.at(inst))?;
                    pending.push((inst, true));
                    pending.extend(arguments.iter().map(|&argument| (argument, false)));
                }
            }
        }
        Ok(())
    }
}
