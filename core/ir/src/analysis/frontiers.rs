//! Dominance frontiers: where control flow from a block meets control flow that avoided it.
//!
//! A block in a loop lists no member beyond the loop's header, which lists those itself. Iterated
//! frontiers are the same for it, and a nest of loops takes linear room in place of quadratic.

use crate::{Block, BlockMap, Cfg, Func, Module};

pub struct Frontiers {
    nodes: BlockMap<Node>,
    /// A member of a frontier, and the index of the next one. Index 0 ends a list.
    members: Vec<(Block, u32)>,
    search: u32,
    pending: Vec<Block>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    first: u32,
    /// The nearest member that strictly dominates the block.
    header: Option<Block>,
    /// The latest search that queued this block, and the latest that reported it.
    queued: u32,
    reported: u32,
}

impl Frontiers {
    pub fn new(module: &Module, func: Func, cfg: &Cfg) -> Frontiers {
        Frontiers::watched(module, func, cfg, |_| {})
    }

    /// The same, and tells `watch` of each new member: the predecessor of the join that the walk
    /// started from, the block that it has come to, and the join.
    pub fn watched(
        module: &Module,
        func: Func,
        cfg: &Cfg,
        mut watch: impl FnMut([Block; 3]),
    ) -> Frontiers {
        let mut members = Vec::with_capacity(2 * cfg.order().len());
        members.push((Block::NONE, 0));
        let nodes = BlockMap::new(module, func);
        let mut frontiers = Frontiers { nodes, members, search: 0, pending: Vec::new() };
        let is_header = |join| cfg.predecessors(join).iter().any(|&it| cfg.dominates(join, it));
        // Inner loops come first, so that every later walk can skip them.
        for headers in [true, false] {
            for &join in cfg.order().iter().rev() {
                if cfg.predecessors(join).len() > 1 && is_header(join) == headers {
                    cfg.predecessors(join)
                        .iter()
                        .for_each(|&it| frontiers.add(cfg, it, join, &mut watch));
                }
            }
        }
        frontiers
    }

    /// Lists `join` in the blocks from a predecessor of it up to its dominator.
    fn add(
        &mut self,
        cfg: &Cfg,
        predecessor: Block,
        join: Block,
        watch: &mut impl FnMut([Block; 3]),
    ) {
        let (top, mut runner) = (cfg.dominator(join), Some(predecessor));
        let is_below_top = |&it: &Block| top.is_some_and(|top| top != it && cfg.dominates(top, it));
        while let Some(block) = runner.filter(|_| runner != top) {
            let node = &mut self.nodes[block];
            if self.members[node.first as usize].0 == join {
                break;
            }
            if let Some(header) = node.header.filter(is_below_top) {
                runner = Some(header);
                continue;
            }
            self.members.push((join, node.first));
            node.first = self.members.len() as u32 - 1;
            watch([predecessor, block, join]);
            if join != block && cfg.dominates(join, block) {
                node.header.get_or_insert(join);
            }
            runner = cfg.dominator(block);
        }
    }

    /// Visits the iterated frontier of some blocks, once a block: every place where something
    /// written in one of them meets another version of it. It neither visits a block that
    /// `is_wanted` refuses nor goes on from there, so the wanted blocks must be all, or those
    /// that one block strictly dominates.
    pub fn for_each_join(
        &mut self,
        blocks: impl IntoIterator<Item = Block>,
        is_wanted: impl Fn(Block) -> bool,
        mut visit: impl FnMut(Block),
    ) {
        self.search += 1;
        blocks.into_iter().for_each(|block| self.queue(block));
        while let Some(block) = self.pending.pop() {
            let mut index = self.nodes[block].first;
            while index != 0 {
                let (join, next) = self.members[index as usize];
                if std::mem::replace(&mut self.nodes[join].reported, self.search) != self.search
                    && is_wanted(join)
                {
                    visit(join);
                    self.queue(join);
                }
                index = next;
            }
        }
    }

    fn queue(&mut self, block: Block) {
        let node = &mut self.nodes[block];
        if node.first != 0 && std::mem::replace(&mut node.queued, self.search) != self.search {
            self.pending.push(block);
        }
    }
}
