//! Dominance frontiers: where control flow from a block meets control flow that avoided it.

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
    /// The latest search that queued this block, and the latest that reported it.
    queued: u32,
    reported: u32,
}

impl Frontiers {
    pub fn new(module: &Module, func: Func, cfg: &Cfg) -> Frontiers {
        let mut nodes = BlockMap::<Node>::new(module, func);
        let mut members = Vec::with_capacity(2 * cfg.order().len());
        members.push((Block::NONE, 0));
        for &join in cfg.order().iter().filter(|&&block| cfg.predecessors(block).len() > 1) {
            for &predecessor in cfg.predecessors(join) {
                let mut runner = Some(predecessor);
                while let Some(block) = runner.filter(|_| runner != cfg.dominator(join)) {
                    let first = &mut nodes[block].first;
                    if members[*first as usize].0 == join {
                        break;
                    }
                    members.push((join, *first));
                    *first = members.len() as u32 - 1;
                    runner = cfg.dominator(block);
                }
            }
        }
        Frontiers { nodes, members, search: 0, pending: Vec::new() }
    }

    /// Visits the iterated frontier of some blocks, once a block: every place where something
    /// written in one of them meets another version of it. It neither visits a block that
    /// `is_wanted` refuses nor goes on from there.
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
