//! What a timeline can tell about one instruction or id.

mod history;
mod operand_names;
mod operands;
mod refusals;
mod uses;
mod why_not;

use spvlab_ir::Inst;
use spvlab_protocol::Handle;

fn inst_of(handle: Handle) -> Inst {
    handle.checked_sub(1).map_or(Inst::NONE, |ordinal| Inst::from_ordinal(ordinal as usize))
}
