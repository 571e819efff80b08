//! Phi placement and renaming, in `ssa-rewrite`.

use rustc_hash::FxHashMap;
use spvlab_graph::Tone;
use spvlab_ir::{Inst, Op};
use spvlab_passes::recorder::Event;

use super::board::Board;
use crate::Table;

struct Phi {
    inst: Inst,
    block: Inst,
    /// Each value with the block that it comes from.
    entries: Vec<[Inst; 2]>,
}

pub fn show(past: &[Event], board: &mut Board) {
    let start = past.iter().rposition(|it| matches!(it, Event::Variable { .. })).unwrap_or(0);
    let Some(Event::Variable { variable, accesses }) = past.get(start) else { return };
    let (mut phis, mut indices) = (Vec::<Phi>::new(), FxHashMap::default());
    let mut promoting = (Inst::NONE, &[][..]);
    for (index, event) in past.iter().enumerate() {
        let is_current = index >= start;
        match *event {
            Event::Variable { variable, ref accesses } => {
                promoting = (variable, accesses);
                accesses.iter().filter(|_| is_current).for_each(|&it| mark_access(it, board));
            }
            Event::Join { block } if is_current => {
                board.mark_as(block, Tone::Pending, "join, with no phi")
            }
            Event::Phi { phi, block } => {
                indices.insert(phi, phis.len());
                phis.push(Phi { inst: phi, block, entries: Vec::new() });
            }
            Event::PhiEntry { phi, value, from } => phis[indices[&phi]].entries.push([value, from]),
            Event::Replaced { inst, by } => {
                board.mark_replaced(inst, by, if is_current { Tone::Good } else { Tone::Faded })
            }
            Event::Promoted => {
                for &inst in promoting.1.iter().chain([&promoting.0]) {
                    if board.op(inst) != Op::Load {
                        board.mark_as(inst, Tone::Faded, "removed");
                    }
                }
            }
            _ => {}
        }
    }

    let mut by_block = FxHashMap::<Inst, Vec<Inst>>::default();
    phis.iter().rev().for_each(|phi| by_block.entry(phi.block).or_default().push(phi.inst));
    for (block, phis) in by_block {
        let names = |board: &Board| Vec::from_iter(phis.iter().map(|&it| board.name(it))).join(" ");
        board.mark(block, Tone::Good, |board| format!("phi {}", names(board)));
    }
    let latest = &past[past.len() - 1];
    let is_touched = |it: &Phi| matches!(*latest, Event::Phi { phi, .. } | Event::PhiEntry { phi, .. } if phi == it.inst);
    let cells = |phi: &Phi| {
        let entry =
            |&[value, from]: &[Inst; 2]| format!("{} from {}", board.name(value), board.name(from));
        vec![
            board.name(phi.inst),
            board.name(phi.block),
            Vec::from_iter(phi.entries.iter().map(entry)).join(", "),
        ]
    };
    let table = Table::of("Phi, block, entries", &phis, is_touched, cells);
    board.tables.push(table);
    if let Event::PhiEntry { phi, from, .. } = *latest {
        board.mark_edge([from, phis[indices[&phi]].block], Tone::Pending);
    }
    board.sentence = tell(latest, *variable, accesses, board);
}

fn mark_access(access: Inst, board: &mut Board) {
    let is_store = board.op(access) == Op::Store;
    board.mark_as(access, Tone::Pending, if is_store { "defines it" } else { "needs its value" });
}

fn tell(latest: &Event, variable: Inst, accesses: &[Inst], board: &mut Board) -> String {
    let name = board.mention(variable);
    match *latest {
        Event::Join { block } => {
            board.highlight(block);
            let block = board.mention(block);
            format!(
                "{block} is in the iterated frontier of the blocks that store {name}, so different values of it may meet there."
            )
        }
        Event::Phi { phi, block } => {
            let (phi, block) = (board.mention(phi), board.mention(block));
            format!(
                "Something needs the value of {name} at the join {block}, which so gets the phi {phi}."
            )
        }
        Event::PhiEntry { phi, value, from } => {
            let [phi, value, from] = [phi, value, from].map(|it| board.mention(it));
            format!(
                "At the end of {from}, {name} holds {value}. That is the entry of {phi} for this edge."
            )
        }
        Event::Replaced { inst, by } => {
            let [load, value] = [inst, by].map(|it| board.mention(it));
            format!(
                "The nearest definition of {name} that dominates the load {load} gives {value}, which takes its place."
            )
        }
        Event::Promoted => format!("No load of {name} is left, so it goes, with its stores."),
        _ => format!(
            "The pass turns to {name}. Its loads and stores, {} in all, are marked.",
            accesses.len()
        ),
    }
}
