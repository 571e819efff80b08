//! Which selections, switches and loops enclose each block.
//!
//! A header counts as outside its own construct, like its merge block.

use smallvec::SmallVec;

use crate::{Block, BlockMap, Func, Module, Op};

pub struct Constructs {
    nests: BlockMap<Nest>,
    exits: BlockMap<Block>,
    deepest: u32,
}

#[derive(Clone, Copy, Default)]
struct Nest {
    is_reached: bool,
    /// In the continue construct of the innermost loop.
    is_continuing: bool,
    /// In the continue construct of any loop.
    is_in_any_continue: bool,
    depth: u32,
    innermost: Block,
    innermost_loop: Block,
    breakable: Block,
}

impl Constructs {
    /// SPIR-V's limit on [`Constructs::depth`].
    pub const MAX_DEPTH: u32 = 1023;

    pub fn new(module: &Module, func: Func) -> Constructs {
        let mut constructs = Constructs {
            nests: BlockMap::new(module, func),
            exits: BlockMap::new(module, func),
            deepest: 0,
        };
        let mut pending = SmallVec::<[Block; 32]>::new();
        pending
            .extend(module.entry(func).filter(|&entry| constructs.claim(entry, Nest::default())));
        while let Some(block) = pending.pop() {
            let (outer, merge) = (constructs.nests[block], module.merge(block));
            for exit in merge.iter().flat_map(|it| [Some(it.block), it.continue_target]).flatten() {
                if exit != block {
                    constructs.exits[exit] = block;
                }
            }
            let mut reach =
                |block, nest| pending.extend(constructs.claim(block, nest).then_some(block));
            let mut inner = outer;
            if let Some(merge) = merge {
                reach(merge.block, outer);
                (inner.innermost, inner.depth) = (block, outer.depth + 1);
                if let Some(target) = merge.continue_target {
                    inner = Nest {
                        innermost_loop: block,
                        breakable: block,
                        is_continuing: false,
                        ..inner
                    };
                    let continuing =
                        Nest { is_continuing: true, is_in_any_continue: true, ..inner };
                    reach(target, continuing);
                    if target == block {
                        inner = continuing;
                    }
                } else if module.op(module.terminator(block)) == Op::Switch {
                    inner.breakable = block;
                }
            }
            module.successors(block).for_each(|successor| reach(successor, inner));
            constructs.deepest = constructs.deepest.max(inner.depth);
        }
        constructs
    }

    /// A header is reached before any branch to its merge block, so the first claim is right.
    fn claim(&mut self, block: Block, nest: Nest) -> bool {
        let is_first = !self.nests[block].is_reached;
        if is_first {
            self.nests[block] = Nest { is_reached: true, ..nest };
        }
        is_first
    }

    /// Whether branches and merge declarations lead here from the entry.
    pub fn is_reached(&self, block: Block) -> bool {
        self.nests[block].is_reached
    }

    /// The header of the innermost construct around a block.
    pub fn enclosing(&self, block: Block) -> Option<Block> {
        self.nests[block].innermost.some()
    }

    /// How many constructs are around a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.nests[block].depth
    }

    /// The depth inside the most deeply nested construct.
    pub fn deepest(&self) -> u32 {
        self.deepest
    }

    pub fn enclosing_loop(&self, block: Block) -> Option<Block> {
        self.nests[block].innermost_loop.some()
    }

    /// The header of the innermost loop or switch.
    pub fn enclosing_breakable(&self, block: Block) -> Option<Block> {
        self.nests[block].breakable.some()
    }

    /// Whether a block is in the continue construct of its innermost loop.
    pub fn is_continuing(&self, block: Block) -> bool {
        self.nests[block].is_continuing
    }

    /// Whether a block is in the continue construct of any loop, however far out.
    pub fn is_in_any_continue(&self, block: Block) -> bool {
        self.nests[block].is_in_any_continue
    }

    /// For a merge block or a continue target, the header that names it. A branch to such a block
    /// is a break or a continue. A header that is its own continue target has none.
    pub fn exit_of(&self, block: Block) -> Option<Block> {
        self.exits[block].some()
    }

    /// Whether a branch from `source` to `target` starts another iteration of a loop.
    pub fn is_back_edge(&self, source: Block, target: Block) -> bool {
        source == target || self.enclosing_loop(source) == Some(target)
    }
}
