//! What an analysis's reader writes on: marks, a sentence and tables.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spvlab_graph::{Marks, Tone};
use spvlab_ir::{Inst, Module, Op};
use spvlab_passes::recorder::Worklist;
use spvlab_timeline::Timeline;

use crate::version::Version;
use crate::{Frame, Table};

/// The most instructions that a sentence lists.
const MAX_LISTED: usize = 5;

pub struct Board<'a> {
    timeline: &'a Timeline,
    pub shown: &'a Version,
    after: Option<&'a Version>,
    focus: Inst,
    window: Range<usize>,
    marks: FxHashMap<Inst, (Tone, String)>,
    edges: FxHashMap<[Inst; 2], Tone>,
    pub sentence: String,
    pub tables: Vec<Table>,
}

impl<'a> Board<'a> {
    pub fn new(
        timeline: &'a Timeline,
        shown: &'a Version,
        after: Option<&'a Version>,
        focus: Inst,
        reach: usize,
    ) -> Board<'a> {
        let (marks, edges, sentence, tables) = Default::default();
        let window = shown.window(focus, reach);
        Board { timeline, shown, after, focus, window, marks, edges, sentence, tables }
    }

    pub fn module(&self) -> &'a Module {
        &self.shown.module
    }

    /// Takes the place of any earlier mark.
    pub fn mark(&mut self, inst: Inst, tone: Tone, text: impl FnOnce(&Board) -> String) {
        if self.shown.is_within(&self.window, inst) {
            self.marks.insert(inst, (tone, text(self)));
        }
    }

    pub fn mark_as(&mut self, inst: Inst, tone: Tone, word: &str) {
        self.mark(inst, tone, |_| word.to_owned());
    }

    pub fn mark_replaced(&mut self, inst: Inst, by: Inst, tone: Tone) {
        self.mark(inst, tone, |board| format!("= {}", board.name(by)));
    }

    /// Makes an instruction stand out, with the words that it has.
    pub fn highlight(&mut self, inst: Inst) {
        if self.shown.is_within(&self.window, inst) {
            self.marks.entry(inst).or_insert((Tone::Pending, String::new())).0 = Tone::Pending;
        }
    }

    pub fn mark_edge(&mut self, ends: [Inst; 2], tone: Tone) {
        if self.shown.is_within(&self.window, ends[0]) {
            self.edges.insert(ends, tone);
        }
    }

    /// Also of what the pass has made.
    pub fn op(&self, inst: Inst) -> Op {
        self.home(inst).module.op(inst)
    }

    pub fn name(&self, inst: Inst) -> String {
        self.home(inst).name(self.timeline, inst)
    }

    pub fn mention(&self, inst: Inst) -> String {
        self.home(inst).mention(self.timeline, inst)
    }

    pub fn line(&self, inst: Inst) -> String {
        self.home(inst).quote(self.timeline, inst).replace('`', "")
    }

    /// Its line with the operands that the pass has given it.
    pub fn final_line(&self, inst: Inst) -> String {
        self.after.unwrap_or(self.shown).quote(self.timeline, inst).replace('`', "")
    }

    /// Such as "`%a`, `%b` and `%c`".
    pub fn list(&self, insts: &[Inst]) -> String {
        let mut parts = Vec::from_iter(insts.iter().take(MAX_LISTED).map(|&it| self.mention(it)));
        parts.extend(
            (insts.len() > MAX_LISTED).then(|| format!("{} more", insts.len() - MAX_LISTED)),
        );
        match parts.split_last() {
            Some((last, [])) => last.clone(),
            Some((last, others)) => format!("{} and {last}", others.join(", ")),
            None => "nothing".to_owned(),
        }
    }

    pub fn add_worklist(&mut self, title: &str, Worklist { next, count }: &Worklist) {
        let rows = next.iter().map(|&inst| (vec![self.line(inst)], false)).collect();
        self.tables.push(Table::part_of(title, rows, *count));
    }

    pub fn into_frame(self) -> Frame {
        let Board { shown, focus, marks, edges, sentence, tables, .. } = self;
        let function = shown.function_of(focus).map(|it| shown.handle(it));
        let marks = [Marks::default(), shown.marks(marks, edges, focus)];
        Frame { sentence, marks, leader: 1, function, tables, ..Frame::default() }
    }

    fn home(&self, inst: Inst) -> &Version {
        self.after.filter(|_| !self.shown.has(inst)).unwrap_or(self.shown)
    }
}
