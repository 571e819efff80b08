//! A function's reachable blocks, their edges and their dominators.
//!
//! Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Meeting
//! predecessors from the last to the first keeps a long run of early exits linear. Each subtree
//! of the dominator tree is an interval of its preorder, so a query takes constant time.

use smallvec::SmallVec;

use crate::{Block, BlockKind, BlockMap, Func, Inst, Module};

pub struct Cfg {
    nodes: BlockMap<Node>,
    /// Three runs: the reverse postorder, the dominator preorder, and all predecessors.
    lists: Vec<Block>,
    count: usize,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// The place in reverse postorder, from 1. An unreachable block has 0.
    rank: u32,
    first_predecessor: u32,
    predecessor_count: u32,
    dominator: Block,
    preorder: u32,
    subtree_size: u32,
}

impl Cfg {
    /// Follows branches alone.
    pub fn new(module: &Module, func: Func) -> Cfg {
        Cfg::over(module, func, |block| module.successors(block))
    }

    /// Also follows the edges from a header to its merge block and continue target. The order is
    /// then one in which each construct's blocks stand together.
    pub fn structural(module: &Module, func: Func) -> Cfg {
        Cfg::over(module, func, |block| {
            let declared =
                module.merge(block).map(|merge| [merge.continue_target, Some(merge.block)]);
            module.successors(block).chain(declared.into_iter().flatten().flatten())
        })
    }

    fn over<I>(module: &Module, func: Func, successors: impl Fn(Block) -> I) -> Cfg
    where
        I: Iterator<Item = Block>,
    {
        let slots = module.funcs[func.index()].slots as usize;
        let lists = Vec::with_capacity(slots * 4);
        let mut cfg = Cfg { nodes: BlockMap::new(module, func), lists, count: 0 };
        if let Some(entry) = module.entry(func) {
            let edges = cfg.order_blocks(entry, successors);
            cfg.list_predecessors(&edges);
            cfg.find_dominators();
            cfg.number_dominator_tree();
        }
        cfg
    }

    /// Returns the edges, grouped by source in postorder.
    fn order_blocks<I>(&mut self, entry: Block, successors: impl Fn(Block) -> I) -> Vec<[Block; 2]>
    where
        I: Iterator<Item = Block>,
    {
        let mut edges = Vec::new();
        // A block stays on the stack, marked as open, until its successors are done.
        let mut stack: SmallVec<[(Block, bool); 32]> = SmallVec::from_slice(&[(entry, false)]);
        while let Some((block, is_open)) = stack.pop() {
            if is_open {
                self.lists.push(block);
                edges.extend(successors(block).map(|successor| [block, successor]));
            } else if std::mem::replace(&mut self.nodes[block].rank, 1) == 0 {
                stack.push((block, true));
                let unseen = successors(block).filter(|&successor| self.nodes[successor].rank == 0);
                stack.extend(unseen.map(|successor| (successor, false)));
            }
        }
        self.lists.reverse();
        self.count = self.lists.len();
        for (rank, &block) in (1..).zip(&self.lists) {
            self.nodes[block].rank = rank;
        }
        edges
    }

    fn list_predecessors(&mut self, edges: &[[Block; 2]]) {
        edges.iter().for_each(|&[_, target]| self.nodes[target].predecessor_count += 1);
        let mut end = 2 * self.count as u32;
        for &block in &self.lists {
            let node = &mut self.nodes[block];
            node.first_predecessor = end;
            end += std::mem::take(&mut node.predecessor_count);
        }
        self.lists.resize(end as usize, Block::NONE);
        for &[source, target] in edges {
            let node = &mut self.nodes[target];
            let at = (node.first_predecessor + node.predecessor_count) as usize;
            if node.predecessor_count == 0 || self.lists[at - 1] != source {
                self.lists[at] = source;
                node.predecessor_count += 1;
            }
        }
    }

    fn find_dominators(&mut self) {
        let mut has_back_edge = false;
        loop {
            let mut changed = false;
            for index in 1..self.count {
                let block = self.lists[index];
                let mut known = self.predecessors(block).iter().copied().filter(|&predecessor| {
                    let Node { rank, dominator, .. } = self.nodes[predecessor];
                    has_back_edge |= rank as usize > index;
                    rank == 1 || dominator != Block::NONE
                });
                let first = known.next().unwrap_or_default();
                let dominator = known.fold(first, |a, b| self.common_dominator(a, b));
                changed |=
                    std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            }
            if !changed || !has_back_edge {
                return;
            }
        }
    }

    fn number_dominator_tree(&mut self) {
        for index in (0..self.count).rev() {
            let block = self.lists[index];
            self.nodes[block].subtree_size += 1;
            let Node { dominator, subtree_size, .. } = self.nodes[block];
            if index > 0 {
                // For now, how many blocks its later siblings dominate.
                self.nodes[block].preorder = self.nodes[dominator].subtree_size;
                self.nodes[dominator].subtree_size += subtree_size;
            }
        }
        for index in 0..self.count {
            let block = self.lists[index];
            let mut node = self.nodes[block];
            if index > 0 {
                let parent = self.nodes[node.dominator];
                node.preorder =
                    parent.preorder + parent.subtree_size - node.preorder - node.subtree_size;
            }
            self.nodes[block] = node;
            self.lists[self.count + node.preorder as usize] = block;
        }
    }

    /// The reachable blocks in reverse postorder: each comes after its predecessors, back edges
    /// aside.
    pub fn order(&self) -> &[Block] {
        &self.lists[..self.count]
    }

    /// The reachable blocks, each followed at once by all that it dominates. In a reducible graph
    /// each also comes after its predecessors, back edges aside.
    pub fn dominator_order(&self) -> &[Block] {
        &self.lists[self.count..2 * self.count]
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].rank != 0
    }

    /// The place in [`Cfg::order`], from 1.
    pub fn rank(&self, block: Block) -> u32 {
        self.nodes[block].rank
    }

    /// The reachable predecessors, once each, the latest first.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        let node = &self.nodes[block];
        &self.lists[node.first_predecessor as usize..][..node.predecessor_count as usize]
    }

    /// The immediate dominator.
    #[inline]
    pub fn dominator(&self, block: Block) -> Option<Block> {
        self.nodes[block].dominator.some()
    }

    /// A block dominates itself. An unreachable block takes part in no dominance.
    #[inline]
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let (upper, lower) = (&self.nodes[upper], &self.nodes[lower]);
        lower.rank != 0 && lower.preorder.wrapping_sub(upper.preorder) < upper.subtree_size
    }

    /// Where the blocks that a reachable block dominates stand in [`Cfg::dominator_order`].
    pub fn dominated(&self, block: Block) -> std::ops::Range<u32> {
        let node = &self.nodes[block];
        node.preorder..node.preorder + node.subtree_size
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common_dominator(&self, mut first: Block, mut second: Block) -> Block {
        while first != second {
            let later = if self.rank(first) > self.rank(second) { &mut first } else { &mut second };
            *later = self.nodes[*later].dominator;
        }
        first
    }

    /// Whether a value is defined before a block starts, on every path to it.
    pub fn is_available_at(&self, module: &Module, value: Inst, block: Block) -> bool {
        let home = module.block_of(value);
        module.kind(home) != BlockKind::Basic || home != block && self.dominates(home, block)
    }
}
