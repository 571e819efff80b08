//! Reads the edges of a function from its instructions, which need not be valid.

use rustc_hash::FxHashMap;
use spvlab_grammar::spirv::Op;
use spvlab_text::{Line, TokenClass};
use spvlab_timeline::{Chunk, Timeline};

use crate::layout::{Link, Shape};
use crate::{ConstructKind, EdgeKind};

/// The most characters of case values that an edge is labelled with.
const MAX_LABEL_LENGTH: usize = 12;
/// It is never cut from a label, or the switch would seem to have none.
const DEFAULT: &str = "default";

/// Each block's declarations and then its branches. Those to no block of the function are left out.
pub fn exits(timeline: &Timeline, blocks: &[&Chunk]) -> Vec<Vec<Link>> {
    let indices: FxHashMap<u32, usize> =
        blocks.iter().zip(0..).map(|(block, index)| (block.label_id(), index)).collect();
    let exits_of = |block: &&Chunk| {
        let (mut exits, branches): (Vec<Link>, Vec<Link>) = (0..block.len())
            .flat_map(|row| targets(timeline, block, row))
            .filter_map(|(id, kind, label)| {
                Some(Link { label, ..Link::new(*indices.get(&id)?, kind) })
            })
            .partition(|exit| !exit.kind.is_branch());
        exits.extend(branches);
        exits
    };
    blocks.iter().map(exits_of).collect()
}

pub fn branch_targets(exits: &[Link]) -> impl Iterator<Item = usize> {
    exits.iter().filter(|exit| exit.kind.is_branch()).map(|exit| exit.target)
}

/// A block with these exits, and as yet no size.
pub fn shape(exits: &[Link]) -> Shape {
    let has = |kind| exits.iter().any(|exit| exit.kind == kind);
    let construct = has(EdgeKind::Merge).then(|| match has(EdgeKind::Continue) {
        true => ConstructKind::Loop,
        false if has(EdgeKind::Case) => ConstructKind::Switch,
        false => ConstructKind::Selection,
    });

    Shape { width: 0, height: 0, construct, links: exits.to_vec() }
}

/// What each block is to the constructs that it takes part in.
pub fn roles(exits: &[Vec<Link>]) -> Vec<String> {
    let mut roles = vec![[None; 3]; exits.len()];
    for (source, exits) in exits.iter().enumerate() {
        for exit in exits {
            match exit.kind {
                EdgeKind::Merge => roles[exit.target][0] = Some("merge"),
                EdgeKind::Continue => {
                    roles[exit.target][1] = Some("continue");
                    roles[source][2] = Some("loop header");
                }
                _ => {}
            }
        }
    }
    roles.iter().map(|roles| Vec::from_iter(roles.iter().flatten().copied()).join(", ")).collect()
}

fn targets(timeline: &Timeline, block: &Chunk, row: usize) -> Vec<(u32, EdgeKind, String)> {
    let Some(raw) = block.raw(row) else { return Vec::new() };
    let (skipped, kinds): (usize, &[(EdgeKind, &str)]) = match raw.spec.map(|spec| spec.op) {
        Some(Op::SelectionMerge) => (0, &[(EdgeKind::Merge, "")]),
        Some(Op::LoopMerge) => (0, &[(EdgeKind::Merge, ""), (EdgeKind::Continue, "")]),
        Some(Op::Branch) => (0, &[(EdgeKind::Jump, "")]),
        Some(Op::BranchConditional) => (1, &[(EdgeKind::True, "T"), (EdgeKind::False, "F")]),
        Some(Op::Switch) => return cases(timeline, block, row),
        _ => return Vec::new(),
    };
    let ids = raw.operands.iter().skip(skipped);
    ids.zip(kinds).map(|(&id, &(kind, label))| (id, kind, label.to_owned())).collect()
}

/// One edge for each target, with the default last. The printer knows how wide the values are.
fn cases(timeline: &Timeline, block: &Chunk, row: usize) -> Vec<(u32, EdgeKind, String)> {
    let mut line = Line::default();
    timeline.print(block, row, &mut line);
    let [_, _, default, pairs @ ..] = &line.tokens[..] else { return Vec::new() };
    let values = pairs.windows(2).filter(|pair| pair[0].class == TokenClass::Literal);
    let values = values.map(|pair| (line.text_of(&pair[0]), pair[1].id));

    let mut cases: Vec<(u32, EdgeKind, String)> = Vec::new();
    let mut case_of = FxHashMap::default();
    for (value, id) in
        values.chain([(DEFAULT, default.id)]).filter_map(|(value, id)| Some((value, id?)))
    {
        let Some(&index) = case_of.get(&id) else {
            case_of.insert(id, cases.len());
            cases.push((id, EdgeKind::Case, value.to_owned()));
            continue;
        };
        let label: &mut String = &mut cases[index].2;
        if label.len() < MAX_LABEL_LENGTH || value == DEFAULT {
            label.extend([",", value]);
        } else if !label.ends_with('…') {
            label.push('…');
        }
    }
    cases
}
