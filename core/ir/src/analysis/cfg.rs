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
        Cfg::watched(module, func, |_, _| {})
    }

    /// The same, and shows `watch` the graph each time that a block has been given a dominator.
    pub fn watched(module: &Module, func: Func, watch: impl FnMut(&Cfg, Block)) -> Cfg {
        Cfg::over(module, func, |block| module.successors(block), watch)
    }

    /// Also follows the edges from a header to its merge block and continue target. The order is
    /// then one in which each construct's blocks stand together.
    pub fn structural(module: &Module, func: Func) -> Cfg {
        let successors = |block| {
            let declared =
                module.merge(block).map(|merge| [merge.continue_target, Some(merge.block)]);
            module.successors(block).chain(declared.into_iter().flatten().flatten())
        };
        Cfg::over(module, func, successors, |_, _| {})
    }

    fn over<I>(
        module: &Module,
        func: Func,
        successors: impl Fn(Block) -> I,
        mut watch: impl FnMut(&Cfg, Block),
    ) -> Cfg
    where
        I: Iterator<Item = Block>,
    {
        let mut cfg = Cfg { nodes: BlockMap::new(module, func), lists: Vec::new(), count: 0 };
        let Some(entry) = module.entry(func) else { return cfg };
        // Most functions are one block.
        if successors(entry).next().is_none() {
            cfg.nodes[entry] = Node { rank: 1, subtree_size: 1, ..Node::default() };
            return Cfg { lists: vec![entry; 2], count: 1, ..cfg };
        }
        cfg.find_edges(entry, successors);
        cfg.improve_dominators(&mut watch);
        cfg.number_dominator_tree();
        // One sweep is enough unless a loop can be entered in the middle.
        if !cfg.is_reducible() {
            while cfg.improve_dominators(&mut watch) {}
            cfg.lists[..cfg.count].iter().for_each(|&block| cfg.nodes[block].subtree_size = 0);
            cfg.number_dominator_tree();
        }
        cfg
    }

    /// Lists the reverse postorder and the predecessors.
    fn find_edges<I>(&mut self, entry: Block, successors: impl Fn(Block) -> I)
    where
        I: Iterator<Item = Block>,
    {
        let mut targets = SmallVec::<[Block; 32]>::new();
        // Each block with the range of its targets.
        let mut postorder = SmallVec::<[(Block, u32, u32); 16]>::new();
        // The same, and the targets that are still to be visited end here.
        let mut open = SmallVec::<[(Block, u32, u32, u32); 16]>::new();
        let mut unseen = Some(entry);
        loop {
            if let Some(block) = unseen.take() {
                self.nodes[block].rank = 1;
                let start = targets.len() as u32;
                successors(block).for_each(|target| targets.push(target));
                open.push((block, start, targets.len() as u32, targets.len() as u32));
            }
            let Some((block, start, end, left)) = open.last_mut() else { break };
            if left == start {
                postorder.push((*block, *start, *end));
                open.pop();
                continue;
            }
            *left -= 1;
            let target = targets[*left as usize];
            self.nodes[target].predecessor_count += 1;
            unseen = (self.nodes[target].rank == 0).then_some(target);
        }

        self.count = postorder.len();
        self.lists = vec![Block::NONE; 2 * self.count + targets.len()];
        let mut next_free = 2 * self.count as u32;
        for (index, &(block, ..)) in postorder.iter().rev().enumerate() {
            self.lists[index] = block;
            let node = &mut self.nodes[block];
            (node.rank, node.first_predecessor) = (index as u32 + 1, next_free);
            next_free += std::mem::take(&mut node.predecessor_count);
        }
        for &(source, start, end) in &postorder {
            targets[start as usize..end as usize]
                .iter()
                .for_each(|&target| self.add_predecessor(target, source));
        }
    }

    #[inline]
    fn add_predecessor(&mut self, block: Block, source: Block) {
        let node = &mut self.nodes[block];
        let at = (node.first_predecessor + node.predecessor_count) as usize;
        if node.predecessor_count == 0 || self.lists[at - 1] != source {
            self.lists[at] = source;
            node.predecessor_count += 1;
        }
    }

    /// One sweep. Says whether it changed anything.
    fn improve_dominators(&mut self, watch: &mut impl FnMut(&Cfg, Block)) -> bool {
        let mut changed = false;
        for index in 1..self.count {
            let block = self.lists[index];
            let is_known = |it: &Block| self.rank(*it) == 1 || self.dominator(*it).is_some();
            let dominator = match self.predecessors(block) {
                &[only] => only,
                all => all
                    .iter()
                    .copied()
                    .filter(is_known)
                    .reduce(|a, b| self.common_dominator(a, b))
                    .unwrap_or_default(),
            };
            changed |= std::mem::replace(&mut self.nodes[block].dominator, dominator) != dominator;
            watch(self, block);
        }
        changed
    }

    fn is_reducible(&self) -> bool {
        self.order().iter().all(|&block| {
            let mut later =
                self.predecessors(block).iter().take_while(|&&it| self.rank(it) > self.rank(block));
            later.all(|&source| self.dominates(block, source))
        })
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
    #[inline]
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

    /// The block with a back edge to `header`: a predecessor that `header` dominates.
    pub fn latch(&self, header: Block) -> Option<Block> {
        self.predecessors(header).iter().copied().find(|&it| self.dominates(header, it))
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
