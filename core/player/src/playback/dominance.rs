//! Dominators and their frontiers, as the IR's analyses find them.

use rustc_hash::FxHashMap;
use spvlab_graph::Tone;
use spvlab_ir::{Block, Cfg, Editor, Frontiers, Inst};

use super::board::Board;
use crate::Table;

/// Blocks are named by their labels.
pub enum Finding {
    /// The blocks of a function that can be reached, in reverse postorder.
    Order(Vec<Inst>),
    /// `known` are the predecessors that had a dominator by then.
    Dominator {
        block: Inst,
        dominator: Inst,
        known: Vec<Inst>,
        unknown: Vec<Inst>,
    },
    /// The start of a search for frontiers, with each block's dominator.
    Tree(Vec<(Inst, Inst)>),
    Member {
        predecessor: Inst,
        block: Inst,
        join: Inst,
    },
}

impl Finding {
    pub fn block(&self) -> Inst {
        match self {
            Finding::Order(blocks) => blocks[0],
            Finding::Tree(blocks) => blocks[0].0,
            Finding::Dominator { block, .. } | Finding::Member { block, .. } => *block,
        }
    }
}

pub fn record(editor: &Editor, wants_frontiers: bool) -> Vec<Finding> {
    let mut all = Vec::new();
    let label = |block: Block| editor.label(block);
    for func in editor.funcs().filter(|&func| editor.entry(func).is_some()) {
        let dominator = |cfg: &Cfg, block| cfg.dominator(block).map(label).unwrap_or_default();
        if wants_frontiers {
            let cfg = editor.cfg(func);
            all.push(Finding::Tree(
                cfg.order().iter().map(|&it| (label(it), dominator(&cfg, it))).collect(),
            ));
            Frontiers::watched(editor, func, &cfg, |blocks| {
                let [predecessor, block, join] = blocks.map(label);
                all.push(Finding::Member { predecessor, block, join });
            });
            continue;
        }
        let start = all.len();
        let cfg = Cfg::watched(editor, func, |cfg, block| {
            let is_known =
                |it: &Block| *it != block && (cfg.rank(*it) == 1 || cfg.dominator(*it).is_some());
            let sources = || cfg.predecessors(block).iter().rev().copied();
            all.push(Finding::Dominator {
                block: label(block),
                dominator: dominator(cfg, block),
                known: sources().filter(is_known).map(label).collect(),
                unknown: sources().filter(|it| !is_known(it)).map(label).collect(),
            });
        });
        all.insert(start, Finding::Order(cfg.order().iter().copied().map(label).collect()));
    }
    all
}

pub fn show(past: &[Finding], board: &mut Board) {
    // The blocks of the latest function, and the idom or the frontier of every block.
    let (mut blocks, mut found) = (Vec::new(), FxHashMap::<Inst, Vec<Inst>>::default());
    let mut tree = FxHashMap::default();
    for finding in past {
        match *finding {
            Finding::Order(ref order) => {
                blocks.clone_from(order);
                (1..).zip(order).for_each(|(rank, &it)| {
                    board.mark(it, Tone::Faded, |_| format!("number {rank}"))
                });
                board.mark_as(order[0], Tone::Good, "root of the tree");
            }
            Finding::Dominator { block, dominator, .. } => {
                found.insert(block, vec![dominator]);
                board.mark(block, Tone::Good, |board| format!("idom {}", board.name(dominator)));
            }
            Finding::Tree(ref parents) => {
                blocks = parents.iter().map(|it| it.0).collect();
                blocks.iter().for_each(|&it| board.mark_as(it, Tone::Faded, "frontier empty"));
                tree = FxHashMap::from_iter(parents.iter().copied());
            }
            Finding::Member { block, join, .. } => found.entry(block).or_default().push(join),
        }
    }
    let names = |board: &Board, block| {
        Vec::from_iter(found.get(&block).into_iter().flatten().map(|&it| board.name(it))).join(" ")
    };
    let is_of_frontiers = !tree.is_empty();
    for &block in found.keys().filter(|_| is_of_frontiers) {
        board.mark(block, Tone::Good, |board| format!("frontier {}", names(board, block)));
    }

    let Some(latest) = past.last() else { return };
    let title =
        if is_of_frontiers { "Block, frontier" } else { "Block in reverse postorder, idom" };
    let cells = |&block: &Inst| vec![board.name(block), names(board, block)];
    let table = Table::of(title, &blocks, |&it| it == latest.block(), cells);
    board.tables.push(table);
    board.sentence = tell(latest, &tree, board);
}

fn tell(latest: &Finding, tree: &FxHashMap<Inst, Inst>, board: &mut Board) -> String {
    let (block, function) = (latest.block(), board.shown.function_of(latest.block()));
    let (name, function) = (board.mention(block), board.mention(function.unwrap_or_default()));
    match *latest {
        Finding::Order(_) => format!(
            "The blocks of {function} are numbered in reverse postorder, so that each comes after its \
             predecessors, back edges aside. The entry, {name}, is the root."
        ),
        Finding::Tree(_) => format!(
            "In {function}, each block with several predecessors is a join. Loop headers go first."
        ),
        Finding::Dominator { dominator, ref known, ref unknown, .. } => {
            for &source in known {
                board.mark_edge([source, block], Tone::Pending);
            }
            board.highlight(dominator);
            let (sources, dominator) = (board.list(known), board.mention(dominator));
            let found = match known.len() {
                1 => format!("{name} is reached from {sources}, so that is its idom."),
                _ => format!(
                    "{name} is reached from {sources}. Going up the tree from them, the paths meet at {dominator}: its idom."
                ),
            };
            match unknown.is_empty() {
                true => found,
                false => {
                    format!("{found} A back edge from {} has no say yet.", board.list(unknown))
                }
            }
        }
        Finding::Member { predecessor, join, .. } => {
            board.mark_edge([predecessor, join], Tone::Pending);
            board.highlight(join);
            let relation = match predecessor == block {
                true => "is a predecessor".to_owned(),
                false => format!("dominates {}, a predecessor", board.mention(predecessor)),
            };
            let (top, join) = (board.mention(tree[&join]), board.mention(join));
            format!(
                "{name} {relation} of the join {join}, and lies below that one's idom {top}. So {join} is in its frontier."
            )
        }
    }
}
