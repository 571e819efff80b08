//! The lattice, the worklists and the executable edges of `ccp`.

use rustc_hash::FxHashSet;
use spvlab_eval::Value;
use spvlab_graph::Tone;
use spvlab_ir::{Inst, Module, Type};
use spvlab_passes::recorder::Event;
use spvlab_run::number_text;

use super::board::Board;

/// `latest` are the events of this step, with which `past` ends.
pub fn show(past: &[Event], latest: &[Event], is_done: bool, board: &mut Board) {
    let module = board.module();
    for event in past {
        match *event {
            // Once the lists are empty, a block that no edge has led to never runs.
            Event::Executable { from: None, to } if is_done => {
                let blocks = module.func_of(to).into_iter().flat_map(|func| module.blocks(func));
                blocks.for_each(|it| board.mark_as(module.label(it), Tone::Bad, "never runs"));
                board.mark_as(to, Tone::Good, "can run");
            }
            Event::Executable { from, to } => {
                board.mark_as(to, Tone::Good, "can run");
                from.inspect(|&from| board.mark_edge([from, to], Tone::Good));
            }
            Event::Lowered { inst, constant: Some(ref value) } => {
                board.mark(inst, Tone::Good, |_| format!("constant {}", text(module, inst, value)))
            }
            Event::Lowered { inst, constant: None } => board.mark_as(inst, Tone::Plain, "varying"),
            _ => {}
        }
    }
    let Some(Event::Visited { inst, first_visits, revisits }) = latest.last() else { return };
    board.add_worklist("To visit for the first time", first_visits);
    board.add_worklist("Worklist, to visit again", revisits);

    let earlier = &past[..past.len() - latest.len()];
    let edge = |event: &Event| match *event {
        Event::Executable { from: Some(from), to } => Some([from, to]),
        _ => None,
    };
    let known = FxHashSet::from_iter(earlier.iter().filter_map(edge));
    let new_edges = Vec::from_iter(latest.iter().filter_map(edge).filter(|it| !known.contains(it)));
    new_edges.iter().filter(|_| !is_done).for_each(|&ends| board.mark_edge(ends, Tone::Pending));
    let mut changes = Vec::new();
    if !new_edges.is_empty() {
        let targets = Vec::from_iter(new_edges.iter().map(|it| it[1]));
        changes.push(format!("The branch can go to {}.", board.list(&targets)));
    }
    changes.extend(latest.iter().filter_map(|it| tell_of_level(it, earlier, board)).take(3));
    if changes.is_empty() {
        changes.push(format!("A visit to {} changes nothing.", board.mention(*inst)));
    }
    changes.extend(is_done.then(|| {
        "Both lists are empty, so each constant is one on every path that can run.".to_owned()
    }));
    board.sentence = changes.join(" ");
}

fn tell_of_level(event: &Event, earlier: &[Event], board: &Board) -> Option<String> {
    let Event::Lowered { inst, constant } = event else { return None };
    let was_constant =
        || earlier.iter().any(|it| matches!(it, Event::Lowered { inst: its, .. } if its == inst));
    let name = board.mention(*inst);
    Some(match constant {
        Some(value) => format!(
            "{name} is the constant `{}`, so far as is known.",
            text(board.module(), *inst, value)
        ),
        None if was_constant() => format!(
            "{name} is not that one constant after all. It drops to varying, and its users go on the worklist."
        ),
        None => format!("{name} is varying: the pass knows no one constant for it."),
    })
}

fn text(module: &Module, inst: Inst, value: &Value) -> String {
    let lane = module.as_type(module.lane_type(module.ty(inst)));
    let is_signed = matches!(lane, Type::Int { signed: true, .. });
    let lanes =
        value.lanes().iter().map(|&bits| number_text(value.shape().scalar, is_signed, bits));
    let text = Vec::from_iter(lanes).join(", ");
    if value.lanes().len() == 1 { text } else { format!("({text})") }
}
