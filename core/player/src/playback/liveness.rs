//! The marking of dead-code elimination.

use spvlab_graph::Tone;
use spvlab_ir::Inst;
use spvlab_passes::recorder::Event;

use super::board::Board;

pub fn show(past: &[Event], board: &mut Board) {
    let round = past.iter().rposition(|it| matches!(it, Event::Roots { .. })).unwrap_or(0);
    for (index, event) in past.iter().enumerate() {
        match event {
            Event::Swept { dead } => {
                dead.iter().for_each(|&it| board.mark_as(it, Tone::Bad, "dead"))
            }
            _ if index < round => {}
            Event::Roots { marked, .. } => mark_waiting(marked, board),
            Event::Needs { inst, marked, .. } => {
                board.mark_as(*inst, Tone::Good, "live");
                mark_waiting(marked, board);
            }
            _ => {}
        }
    }
    let in_blocks = |insts: &[Inst]| {
        Vec::from_iter(insts.iter().copied().filter(|&it| board.shown.is_in_block(it)))
    };
    board.sentence = match past.last() {
        Some(Event::Roots { marked, .. }) => {
            let again = if round > 0 { "A call has gone, so the pass starts again. " } else { "" };
            let roots = board.list(&in_blocks(marked));
            format!("{again}It marks the interface, and what must run whatever uses it: {roots}.")
        }
        Some(Event::Needs { inst, marked, .. }) => match marked.is_empty() {
            true => format!(
                "{} is live, and all that it needs is marked already.",
                board.mention(*inst)
            ),
            false => format!("{} is live, and needs {}.", board.mention(*inst), board.list(marked)),
        },
        Some(Event::Swept { dead }) if dead.is_empty() => {
            "The worklist is empty, and everything is live.".to_owned()
        }
        Some(Event::Swept { dead }) => {
            // Code comes after the declarations, and is of more interest.
            let dead = Vec::from_iter(dead.iter().rev().copied());
            format!(
                "The worklist is empty. What has not been marked is dead: {}.",
                board.list(&dead)
            )
        }
        _ => String::new(),
    };
    if let Some(Event::Roots { worklist, .. } | Event::Needs { worklist, .. }) = past.last() {
        board.add_worklist("Worklist", worklist);
    }
}

fn mark_waiting(insts: &[Inst], board: &mut Board) {
    insts.iter().for_each(|&inst| board.mark_as(inst, Tone::Pending, "live, on the worklist"));
}
