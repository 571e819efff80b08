//! The contents of the store cache.

use spvlab_graph::Tone;
use spvlab_ir::{Inst, Op, View};
use spvlab_passes::recorder::{CacheEntry, Event};

use super::board::Board;
use crate::Table;

/// Past this many indices, a place is named from the pointer that they start at.
const MAX_INDICES: usize = 6;

/// `latest` are the events of this step, with which `past` ends.
pub fn show(past: &[Event], latest: &[Event], board: &mut Board) {
    let module = board.module();
    let mut states = past.iter().rev().filter_map(|event| match event {
        Event::Cache { after, contents } => Some((*after, &contents[..])),
        _ => None,
    });
    let Some((after, contents)) = states.next() else { return };
    let earlier = states.next().map_or(&[][..], |it| it.1);
    contents.iter().for_each(|it| board.mark_as(it.witness, Tone::Pending, "in the cache"));
    for event in past {
        match *event {
            Event::Cache { after, ref contents } if module.op(after) == Op::Label => {
                board.mark(after, Tone::Plain, |_| {
                    format!("places known on entry: {}", contents.len())
                })
            }
            Event::Replaced { inst, by } => board.mark_replaced(inst, by, Tone::Good),
            _ => {}
        }
    }
    let cells = |entry: &CacheEntry| {
        let part = if entry.is_part { "a part of " } else { "" };
        vec![place(entry.pointer, board), format!("{part}{}", board.name(entry.value))]
    };
    let table =
        Table::of("Place, value that it holds", contents, |it| !earlier.contains(it), cells);
    board.tables.push(table);

    let is_lost = |old: &&CacheEntry| contents.iter().all(|it| it.pointer != old.pointer);
    let lost = Vec::from_iter(
        earlier.iter().filter(is_lost).take(5).map(|it| format!("`{}`", place(it.pointer, board))),
    );
    let name = board.mention(after);
    let happening = match (latest.first(), module.op(after)) {
        (Some(&Event::Replaced { by, .. }), _) => {
            format!(
                "The cache knows the place that {name} loads, and answers from {}.",
                board.mention(by)
            )
        }
        (_, Op::Label) => {
            format!("The walk enters {name}, from what was known at the end of its idom.")
        }
        (_, Op::Load) if contents.iter().any(|it| it.witness == after) => {
            format!(
                "The cache has no answer for {name}. The load stays, and tells what the place holds from here on."
            )
        }
        (_, Op::Load) => format!("The pass leaves the load {name} alone."),
        (_, Op::Store | Op::Variable) => format!("{name} tells what its place holds from here on."),
        _ => format!("{name} may write memory."),
    };
    board.sentence = match lost.is_empty() {
        true => happening,
        false => format!("{happening} What is no longer known includes {}.", lost.join(", ")),
    };
}

/// Such as `%lights[%i][2]`.
fn place(mut pointer: Inst, board: &Board) -> String {
    let (module, mut path) = (board.module(), Vec::new());
    while let View::AccessChain { base, indices } = module.view(pointer)
        && !indices.is_empty()
        && path.len() < MAX_INDICES
    {
        let index =
            |&it: &Inst| module.int_value(it).map_or_else(|| board.name(it), |it| it.to_string());
        path.extend(indices.iter().rev().map(|it| format!("[{}]", index(it))));
        pointer = base;
    }
    [board.name(pointer)].into_iter().chain(path.into_iter().rev()).collect()
}
