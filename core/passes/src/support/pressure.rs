//! Weighs a move against *register pressure*: how many values must be held at once.
//!
//! A value that is computed earlier is held for longer. A GPU shares its registers among all the
//! invocations in flight, so a shader that holds more runs fewer of them at a time. A move is
//! refused where it would raise the function's peak, once that is high enough to matter.

use std::cell::OnceCell;

use crate::prelude::*;

refusals! {
    TOO_MANY_VALUES = "too-many-live-values": "Moving it would hold more than {number} words of \
        values at once, and a GPU would have registers for fewer invocations.";
}

/// In 32-bit lanes. Below this peak, every move is worth its registers.
pub const COMFORTABLE_PEAK: u64 = 96;
/// So few lanes are granted without the cost of finding what is live.
const SLACK: i64 = 16;
/// A long stretch of blocks is judged by its first ones.
const MOST_BLOCKS: usize = 32;

/// Serves one pass in one function, whose edges stay as they are.
pub struct Pressure {
    func: Func,
    liveness: OnceCell<Option<Liveness>>,
    /// The lanes that moves have added to each block.
    added: BlockMap<i64>,
}

impl Pressure {
    pub fn new(func: Func) -> Pressure {
        Pressure { func, liveness: OnceCell::new(), added: BlockMap::default() }
    }

    /// Makes room to hold the result of `inst` through some blocks, in place of its operands.
    pub fn hoist(&mut self, editor: &Editor, inst: Inst, over: &[Block]) -> Result<(), Refusal> {
        self.add(editor, net_lanes(editor, inst), over)
    }

    /// The reverse: its operands are held in place of its result.
    pub fn sink(&mut self, editor: &Editor, inst: Inst, over: &[Block]) -> Result<(), Refusal> {
        self.add(editor, -net_lanes(editor, inst), over)
    }

    fn add(&mut self, editor: &Editor, lanes: i64, blocks: &[Block]) -> Result<(), Refusal> {
        let blocks = &blocks[..blocks.len().min(MOST_BLOCKS)];
        if lanes > 0 && blocks.iter().any(|&block| self.added[block] + lanes > SLACK) {
            self.check_peak(editor, lanes, blocks)?;
        }
        blocks.iter().for_each(|&block| self.added[block] += lanes);
        Ok(())
    }

    fn check_peak(&mut self, editor: &Editor, lanes: i64, blocks: &[Block]) -> Result<(), Refusal> {
        if self.liveness.get().is_none() {
            // The analysis counts what has moved so far.
            self.added = BlockMap::default();
        }
        let analyse = || Liveness::new(editor, self.func, &editor.cfg(self.func));
        let liveness = self.liveness.get_or_init(analyse).as_ref();
        let limit = liveness.map_or(0, Liveness::peak).max(COMFORTABLE_PEAK);
        let fits = |&block: &Block| {
            liveness.is_some_and(|it| {
                it.peak_in(block).saturating_add_signed(self.added[block] + lanes) <= limit
            })
        };
        TOO_MANY_VALUES.at(Inst::NONE).with_number(limit as usize).when(!blocks.iter().all(fits))
    }
}

/// The lanes of an instruction's result, less those of the operands that only it needs.
fn net_lanes(module: &Module, inst: Inst) -> i64 {
    let lanes = |value| Liveness::lanes_of(module, module.ty(value)) as i64;
    let operands = module.id_operands(inst).map(|(_, operand)| operand);
    let freed =
        operands.filter(|&it| module.func_of(it).is_some() && module.sole_user(it).is_some());
    lanes(inst) - freed.map(lanes).sum::<i64>()
}
