//! One block of a diagram: what it holds, and the room that it needs.

use std::ops::Range;

use spvlab_timeline::{Chunk, Diff, DiffKind, DiffLine, Handle, Side, handle};

use super::Source;
use super::analyses::Remark;
use crate::geometry::text_width;
use crate::marks::MARK_LENGTH;
use crate::{BLOCK_PADDING, FOOTER_HEIGHT, Focus, Node, Rect, TOGGLE_WIDTH};

/// The room after a note for the name of a relation, in characters.
const RELATION_LENGTH: usize = 10;

pub struct Block {
    /// Without its lines and its relation.
    pub node: Node,
    /// Its place among all the function's blocks.
    pub index: usize,
    /// One for each line.
    pub insts: Vec<Handle>,
    /// Its lines, if they are code. Those of assembly are printed only for a window.
    pub code: Option<Vec<DiffLine>>,
    /// If it is folded, the labels and the instructions of the blocks that it stands for.
    pub hidden: Vec<Handle>,
}

impl Block {
    /// It has as yet no size, no place, and nothing said of it.
    pub fn new(source: Source, chunk: &Chunk, index: usize, name: String) -> Block {
        let inst = chunk.label();
        let change = match source.diff.entry(inst).map(|entry| entry.change) {
            Some(change @ (DiffKind::Added | DiffKind::Removed)) => change,
            _ => DiffKind::Same,
        };
        let Remark { note, heat, flagged } =
            source.annotations.remarks.get(&inst).cloned().unwrap_or_default();
        // A blank note is the footer in which a mark stands.
        let note = if source.options.is_played { " ".to_owned() } else { note };
        let is_before = source.side == Side::Before;
        let node = Node { inst, is_before, name, change, note, heat, flagged, ..Node::default() };
        let code = source
            .annotations
            .code
            .as_ref()
            .map(|blocks| blocks.get(&inst).cloned().unwrap_or_default());
        let insts = match &code {
            Some(lines) => lines.iter().map(|line| line.inst).collect(),
            None => listed_rows(source, chunk).map(|row| handle(chunk.inst(row))).collect(),
        };
        Block { node, index, insts, code, hidden: Vec::new() }
    }

    pub fn measure(&mut self, source: Source, chunk: &Chunk) {
        let (node, mut line) = (&self.node, spvlab_text::Line::default());
        let of_assembly = listed_rows(source, chunk).filter(|_| self.code.is_none()).map(|row| {
            source.timeline.print(chunk, row, &mut line);
            line.text.len()
        });
        let of_code = self.code.iter().flatten().map(|line| line.to_text().len());
        let lengths = of_assembly.chain(of_code).map(|length| length.min(source.line_length + 1));
        let summary = node.summary().map(|(_, summary)| summary.len());
        let spare = if source.options.overlay.follows_selection() { RELATION_LENGTH } else { 0 };
        let note = (!node.note.is_empty()).then(|| node.note.len() + spare);
        let footers = summary.into_iter().chain(note);

        // Each line has a sign and a space before it.
        let longest = lengths.map(|length| length + 2).chain(footers.clone()).max().unwrap_or(0);
        let longest = longest + if source.options.is_played { MARK_LENGTH + 1 } else { 0 };
        let toggle = node.fold.as_ref().map_or(0, |_| TOGGLE_WIDTH);
        let title = text_width(node.name.len() + node.roles.len() + 3) + toggle;
        self.node.rect.width = title.max(text_width(longest)) + 3 * BLOCK_PADDING;
        self.node.rect.height = Rect::default().line(self.insts.len()).y
            + BLOCK_PADDING
            + footers.count() as i32 * FOOTER_HEIGHT;
    }

    /// Where it has or hides the first instruction that passes a test.
    pub fn find(&self, test: impl Fn(Handle) -> bool) -> Option<Focus> {
        let block = self.node.rect;
        let at = |line, hidden_by| Some(Focus { line, block, is_wanted: false, hidden_by });
        if test(self.node.inst) {
            return at(block.title(), None);
        }
        let in_code = || self.code.as_ref()?.iter().position(|line| line.insts().any(&test));
        if let Some(index) = in_code().or_else(|| self.insts.iter().position(|&inst| test(inst))) {
            return at(block.line(index), None);
        }
        self.hidden.iter().find(|&&inst| test(inst))?;
        at(self.node.summary()?.0, Some(self.node.inst))
    }

    pub fn lines_in(&self, region: Rect) -> Range<usize> {
        if !self.node.rect.overlaps(region) {
            return 0..0;
        }
        self.node.rect.lines_in(region, 0..self.insts.len())
    }
}

pub fn is_changed(diff: &Diff, inst: Handle) -> bool {
    diff.entry(inst).is_some_and(|entry| entry.change != DiffKind::Same)
}

/// The label is the block's title.
fn listed_rows(source: Source, chunk: &Chunk) -> impl Iterator<Item = usize> {
    let (label, hides_debug) = (chunk.label(), source.options.hides_debug);
    let is_hidden =
        move |row| handle(chunk.inst(row)) == label || hides_debug && chunk.is_debug(row);
    (0..chunk.len()).filter(move |&row| !is_hidden(row))
}
