//! Which values a function must hold at each point, because something later may read them.
//!
//! ```text
//! float a = x * y;       // live: a
//! float b = sin(x);      // live: a, b
//! return a + b;          // neither is needed again
//! ```
//!
//! A value is live on every path from its definition to a use. So from each use the analysis walks
//! backward until it meets the definition. A phi uses a value at the end of the block that brings it.

use rustc_hash::FxHashSet;

use crate::{Block, BlockMap, Cfg, Func, Inst, Module, Op, Type};

/// Long ranges over many blocks would take quadratic time.
const MOST_STEPS: usize = 4_000_000;

pub struct Liveness {
    live_in: BlockMap<Vec<Inst>>,
    peaks: BlockMap<u64>,
    peak: u64,
}

impl Liveness {
    /// `None` if the function is too large. Pointers and resources take no room.
    pub fn new(module: &Module, func: Func, cfg: &Cfg) -> Option<Liveness> {
        let [mut live_in, mut live_out] =
            [(); 2].map(|()| BlockMap::<Vec<Inst>>::new(module, func));
        let is_held = |value: Inst| {
            module.func_of(value) == Some(func)
                && module.op(value) != Op::Function
                && width(module, module.ty(value)) > 0
        };
        let (mut pending, mut steps) = (Vec::new(), 0);
        // Each value is followed to its end before the next, so a list has it only as its last entry.
        let add = |list: &mut Vec<Inst>, value| {
            (list.last() != Some(&value)).then(|| list.push(value)).is_some()
        };
        for value in module.params(func).chain(module.body(func)).filter(|&it| is_held(it)) {
            for operand in module.uses(value) {
                let block = module.block_of(module.reader_of(operand));
                if module.op(operand.user) == Op::Phi {
                    add(&mut live_out[block], value);
                }
                pending.push(block);
            }
            while let Some(block) = pending.pop() {
                steps += 1;
                if block != module.block_of(value)
                    && cfg.is_reachable(block)
                    && add(&mut live_in[block], value)
                {
                    cfg.predecessors(block)
                        .iter()
                        .for_each(|&it| _ = add(&mut live_out[it], value));
                    pending.extend(cfg.predecessors(block));
                }
            }
            if steps > MOST_STEPS {
                return None;
            }
        }

        let mut peaks = BlockMap::<u64>::new(module, func);
        let width_of = |value| width(module, module.ty(value));
        for &block in cfg.order() {
            let mut live = FxHashSet::from_iter(live_out[block].iter().copied());
            let mut held: u64 = live.iter().map(|&it| width_of(it)).sum();
            peaks[block] = held;
            for inst in Vec::from_iter(module.code(block))
                .into_iter()
                .rev()
                .filter(|&it| module.op(it) != Op::Phi)
            {
                held -= if live.remove(&inst) { width_of(inst) } else { 0 };
                let read = module
                    .id_operands(inst)
                    .map(|it| it.1)
                    .filter(|&it| is_held(it) && live.insert(it));
                held += read.map(width_of).sum::<u64>();
                peaks[block] = peaks[block].max(held);
            }
        }
        let locals: u64 = module
            .locals(func)
            .filter(|&it| module.is_used(it))
            .map(|it| width(module, module.pointee(it)))
            .sum();
        let peak = cfg.order().iter().map(|&block| peaks[block]).max().unwrap_or(0) + locals;
        Some(Liveness { live_in, peaks, peak })
    }

    /// How many 32-bit lanes a value of some type takes.
    pub fn lanes_of(module: &Module, ty: Inst) -> u64 {
        width(module, ty)
    }

    /// The values that come from before a block, in the order of their definitions.
    pub fn live_in(&self, block: Block) -> &[Inst] {
        &self.live_in[block]
    }

    /// The most 32-bit lanes that values take at once in a block.
    pub fn peak_in(&self, block: Block) -> u64 {
        self.peaks[block]
    }

    /// The same in any block, with the function's variables too.
    pub fn peak(&self) -> u64 {
        self.peak
    }
}

/// In 32-bit lanes. Only so many parts of a type are looked at, since a few can stand for billions.
fn width(module: &Module, ty: Inst) -> u64 {
    let (mut pending, mut total) =
        (smallvec::SmallVec::<[(Inst, u32); 4]>::from_elem((ty, 1), 1), 0u32);
    for _ in 0..256 {
        let Some((ty, count)) = pending.pop() else { break };
        let times = |factor: u32| count.saturating_mul(factor);
        match module.as_type(ty) {
            Type::Bool => total = total.saturating_add(count),
            Type::Int { width, .. } | Type::Float { width } => {
                total = total.saturating_add(times(width.div_ceil(32)))
            }
            Type::Vector { element, count } | Type::Matrix { column: element, count } => {
                pending.push((element, times(count)))
            }
            Type::Array { element, .. } => {
                pending.push((element, times(module.member_count(ty).unwrap_or(1))))
            }
            Type::Struct { members } => {
                pending.extend(members.iter().take(256).map(|&it| (it, count)))
            }
            _ => {}
        }
    }
    total.into()
}
