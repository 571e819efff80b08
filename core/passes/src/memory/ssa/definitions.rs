//! Finds the definition of a variable that reaches each of its loads.
//!
//! # Terms
//!
//! - Block A *dominates* block B if every path from the entry to B goes through A. The nearest
//!   such A other than B is B's *immediate dominator*, its parent in the *dominator tree*.
//! - The *dominator order* lists that tree in preorder, so the blocks that A dominates take up one
//!   range of positions, which starts at A's own.
//! - The *dominance frontier* of A is where its dominance ends: the blocks that A does not strictly
//!   dominate, though it dominates a predecessor. There a path through A meets one that avoids it.
//!
//! # The method
//!
//! A store's value meets another in the dominance frontier of its block. Such a block, a *join*,
//! defines the variable anew, so the blocks of its own frontier are joins too, and so on. That is
//! the *iterated* dominance frontier, from Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently
//! Computing Static Single Assignment Form and the Control Dependence Graph" (TOPLAS, 1991).
//!
//! With the joins counted as definitions, **the one that reaches a load is the nearest that
//! dominates it**. Suppose that a path led from that definition through some other store to the
//! load. That store does not dominate the load, or it would be the nearer. So the path leaves the
//! blocks that the store dominates, and where it does is a join. The same goes for that join, until
//! the path comes to a join that does dominate the load. But that too would be nearer.
//!
//! The paper then walks the whole dominator tree, with a stack for each variable. Here one variable
//! is done at a time, so its definitions go into a table that is searched by position instead. Take
//! stores in `entry` and `then`, which make `merge` a join:
//!
//! ```text
//! block               entry   then   else    merge
//! position            0       1      2       3
//! dominates           0..4    1..2   2..3    3..4
//! nearest definition  entry   then   entry   merge
//! ```
//!
//! The last row changes only where the range of a defining block starts or ends. Those changes are
//! all that [`Definitions::segments`] holds, so its size does not depend on the function's.

use std::iter::once;

use crate::prelude::*;

refusals! {
    OVER_BUDGET = "phi-budget": "The variables before {subject} have used up the pass's budget for phis.";
}

/// Where a value of the variable comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Definition {
    /// A store, or the variable itself for its initializer.
    Store(Inst),
    /// The start of a join, by its index in [`Definitions::blocks`].
    Join(usize),
    /// Nothing has been stored yet.
    Undefined,
}

/// A block that is a join, or stores to the variable, or both.
#[derive(Clone, Copy)]
pub struct DefiningBlock {
    pub block: Block,
    is_join: bool,
    /// A join's phi, once something has needed it.
    pub phi: Option<Inst>,
    /// Only the last store in a block matters to other blocks.
    last_store: Option<Inst>,
}

/// A run of positions in the dominator order, which ends where the next segment starts.
struct Segment {
    start: u32,
    /// The nearest defining block that dominates the blocks there, by its index.
    nearest: Option<usize>,
}

/// The definitions of the variable that was resolved last. The buffers serve a whole function.
pub struct Definitions<'a> {
    func: Func,
    cfg: &'a Cfg,
    pub budget: &'a mut Budget,
    pub recorder: &'a Recorder,
    /// Made on first need, since most variables are stored and loaded within one block.
    frontiers: Option<Frontiers>,
    /// In dominator order.
    pub blocks: Vec<DefiningBlock>,
    /// In order of their starts. Of several with one start, the last counts.
    segments: Vec<Segment>,
}

/// Each load with the definition that reaches it.
type Loads = SmallVec<[(Inst, Definition); 8]>;

impl<'a> Definitions<'a> {
    pub fn new(func: Func, cfg: &'a Cfg, budget: &'a mut Budget, recorder: &'a Recorder) -> Self {
        let (blocks, segments) = Default::default();
        Definitions { func, cfg, budget, recorder, frontiers: None, blocks, segments }
    }

    /// `accesses` are the variable's reachable loads and stores, in dominator order.
    pub fn resolve(
        &mut self,
        module: &Module,
        variable: Inst,
        accesses: &[Inst],
    ) -> Result<Loads, Refusal> {
        let mut loads = self.resolve_within_blocks(module, variable, accesses);
        if loads.iter().any(|load| load.1 == Definition::Undefined) {
            self.add_joins(module, self.scope(module, variable, accesses))?;
            self.build_segments();
            for (load, definition) in loads.iter_mut().filter(|it| it.1 == Definition::Undefined) {
                *definition = self.at_start(module.block_of(*load));
            }
        }
        Ok(loads)
    }

    /// Lists the blocks that store, and gives each load the last store before it in its own block.
    /// The other loads are left `Undefined` for now.
    fn resolve_within_blocks(
        &mut self,
        module: &Module,
        variable: Inst,
        accesses: &[Inst],
    ) -> Loads {
        self.blocks.clear();
        let initializer = module.initializer(variable).map(|_| variable);
        let mut loads = Loads::new();
        for &access in initializer.iter().chain(accesses) {
            let block = module.block_of(access);
            let current = self.blocks.last_mut().filter(|it| it.block == block);
            if module.op(access) == Op::Load {
                let store = current.and_then(|it| it.last_store);
                loads.push((access, store.map_or(Definition::Undefined, Definition::Store)));
            } else if let Some(current) = current {
                current.last_store = Some(access);
            } else {
                let last_store = Some(access);
                self.blocks.push(DefiningBlock { block, is_join: false, phi: None, last_store });
            }
        }
        loads
    }

    /// The block of a store that dominates every other access, as with most variables that are
    /// declared in a loop or an if. Every path to a load passes that store, which hides whatever
    /// was there before. So only the joins that its block strictly dominates can matter.
    fn scope(&self, module: &Module, variable: Inst, accesses: &[Inst]) -> Option<Block> {
        let (&first, &last) = accesses.first().zip(accesses.last())?;
        let block = module.block_of(first);
        let starts_afresh = module.initializer(variable).is_none() && module.op(first) == Op::Store;
        // What a block dominates is one range, so all that lies before the last access is in it.
        (starts_afresh && self.cfg.dominates(block, module.block_of(last))).then_some(block)
    }

    /// Adds the iterated dominance frontier of the blocks that store, as far as it is in `scope`.
    fn add_joins(&mut self, module: &Module, scope: Option<Block>) -> Result<(), Refusal> {
        let cfg = self.cfg;
        // The frontier of the scope's own block lies outside the scope.
        if scope.is_some() && self.blocks.len() == 1 {
            return Ok(());
        }
        OVER_BUDGET.when(self.budget.0 == 0, Inst::NONE)?;
        let frontiers =
            self.frontiers.get_or_insert_with(|| Frontiers::new(module, self.func, cfg));
        let storing: SmallVec<[Block; 8]> = self.blocks.iter().map(|it| it.block).collect();
        let is_in_scope = |block| scope.is_none_or(|top| top != block && cfg.dominates(top, block));
        frontiers.for_each_join(storing, is_in_scope, |block| {
            self.blocks.push(DefiningBlock { block, is_join: true, phi: None, last_store: None });
            self.recorder.note(|| Event::Join { block: module.label(block) });
        });
        self.budget.spend(self.blocks.len());

        // A join that also stores is now listed twice. Its two entries become one.
        self.blocks.sort_unstable_by_key(|it| (cfg.dominated(it.block).start, it.is_join));
        self.blocks.dedup_by(|join, storing| {
            storing.is_join |= join.block == storing.block;
            join.block == storing.block
        });
        Ok(())
    }

    /// Sweeps over the ranges that the defining blocks dominate. They nest like brackets, so a
    /// stack holds those that are open, with the nearest definition on top.
    fn build_segments(&mut self) {
        self.segments.clear();
        // Where each open range ends, and the index of its block.
        let mut open = SmallVec::<[(u32, usize); 8]>::new();
        let ranges = self.blocks.iter().map(|it| self.cfg.dominated(it.block));
        // A last range, beyond all blocks, closes whatever is still open.
        for (index, range) in ranges.chain(once(u32::MAX..u32::MAX)).enumerate() {
            // Where a range ends, the one around it is the nearest again.
            while let Some(&(end, _)) = open.last().filter(|(end, _)| *end <= range.start) {
                open.pop();
                self.segments.push(Segment { start: end, nearest: open.last().map(|it| it.1) });
            }
            self.segments.push(Segment { start: range.start, nearest: Some(index) });
            open.push((range.end, index));
        }
    }

    /// The nearest defining block that dominates a reachable block, which may be that block itself.
    fn nearest(&self, block: Block) -> Option<usize> {
        let position = self.cfg.dominated(block).start;
        self.segments[..self.segments.partition_point(|it| it.start <= position)].last()?.nearest
    }

    /// A join starts with its own definition, and any other block with its immediate dominator's.
    fn at_start(&self, block: Block) -> Definition {
        match self.nearest(block) {
            Some(index) if self.blocks[index].block == block && self.blocks[index].is_join => {
                Definition::Join(index)
            }
            _ => self.cfg.dominator(block).map_or(Definition::Undefined, |it| self.at_end(it)),
        }
    }

    /// In the nearest defining block, a store comes after the join's phi and so prevails.
    pub fn at_end(&self, block: Block) -> Definition {
        let nearest = self.nearest(block).filter(|_| self.cfg.is_reachable(block));
        nearest.map_or(Definition::Undefined, |index| {
            self.blocks[index].last_store.map_or(Definition::Join(index), Definition::Store)
        })
    }
}

/// Many variables in a deep nest of loops would need a phi for each variable in each loop. So there
/// is a budget, of which a defining block costs 1, and an edge of a phi more. Once it is spent, a
/// variable that would need a search for joins stays.
pub struct Budget(usize);

impl Budget {
    const BASE: usize = 4_000_000;
    const PER_INSTRUCTION: usize = 40;
    const COST_PER_PHI_EDGE: usize = 10;

    pub fn new(module: &Module) -> Budget {
        let phis = module.count_of(Op::Phi);
        let others = module.inst_bound().saturating_sub(phis);
        let mut budget = Budget(Self::BASE + Self::PER_INSTRUCTION * others);
        // The phis of an earlier run count as spent, at two edges each.
        budget.spend_on_phi(2 * phis);
        budget
    }

    pub fn spend_on_phi(&mut self, edges: usize) {
        self.spend(Self::COST_PER_PHI_EDGE * edges);
    }

    fn spend(&mut self, cost: usize) {
        self.0 = self.0.saturating_sub(cost);
    }
}
