//! The table of value numbering.

use rustc_hash::FxHashSet;
use spvlab_graph::Tone;
use spvlab_ir::Inst;
use spvlab_passes::recorder::Event;

use super::board::Board;
use crate::Table;

pub fn show(past: &[Event], board: &mut Board) {
    let (mut entries, mut displaced_ones) = (Vec::new(), FxHashSet::default());
    for event in past {
        match *event {
            Event::Numbered { inst, displaced } => {
                entries.push(inst);
                board.mark_as(inst, Tone::Plain, "in the table");
                displaced_ones.extend(displaced);
                displaced.inspect(|&it| board.mark_as(it, Tone::Faded, "left the table"));
            }
            Event::Replaced { inst, by } => board.mark_replaced(inst, by, Tone::Good),
            _ => {}
        }
    }
    entries.retain(|it| !displaced_ones.contains(it));
    entries.reverse();
    let name = |inst| board.mention(inst);
    let (entry, sentence) = match past.last() {
        Some(&Event::Replaced { inst, by }) => (
            by,
            format!(
                "The table has {} for the same computation, and that has surely run. It takes the place of {}.",
                name(by),
                name(inst)
            ),
        ),
        Some(&Event::Numbered { inst, displaced: Some(twin) }) => (
            inst,
            format!(
                "The table has {} for the same computation, but its result can't be used here. {} takes over the entry.",
                name(twin),
                name(inst)
            ),
        ),
        Some(&Event::Numbered { inst, .. }) => {
            (inst, format!("No entry computes what {} does, so it goes in the table.", name(inst)))
        }
        _ => return,
    };
    let cells = |&inst: &Inst| vec![board.final_line(inst)];
    let table = Table::of("The table, latest first", &entries, |&it| it == entry, cells);
    board.tables.push(table);
    board.sentence = sentence;
}
