//! Puts the reasons for rewrites into words.

use spvlab_ir::{Inst, Why};
use spvlab_text::{Line, Printer};

use super::{Timeline, print};
use crate::Reason;

/// One instruction, such as an entry point, can be touched by thousands of rewrites.
const MAX_REASONS_OF_A_PASS: usize = 50;
/// A call or a switch can have thousands of operands.
const LONGEST_QUOTE: usize = 120;

impl Timeline {
    /// The reason for each of a pass's rewrites that touched an instruction.
    pub(crate) fn reasons(&self, pass: usize, inst: Inst) -> Vec<Reason> {
        let trace = &self.traces[pass];
        let touches = trace.changes.iter().filter(|change| change.inst == inst);
        let mut whys: Vec<_> = touches.map(|change| trace.rewrites[change.rewrite].why).collect();
        // Several rules may share a sentence.
        whys.dedup_by_key(|why| (why.rule.template, why.about));
        let reason = |why: &Why| Reason {
            pass,
            rule: why.rule.name.to_owned(),
            text: self.explain(pass, why),
        };
        whys.iter().take(MAX_REASONS_OF_A_PASS).map(reason).collect()
    }

    /// Puts one of a pass's reasons into words.
    pub fn explain(&self, pass: usize, why: &Why) -> String {
        let naming = &self.namings[self.snapshots[pass + 1].numbering];
        why.describe(|inst| match (naming.id(inst), self.quoted[pass].get(&inst)) {
            (Some(id), _) => naming.printer.name(id),
            (None, Some(words)) => quote(&naming.printer, words),
            (None, None) => "nothing".to_owned(),
        })
    }
}

/// An instruction as part of a sentence.
pub fn quote(printer: &Printer, words: &[u32]) -> String {
    let mut line = Line::default();
    print(printer, words, &mut line);
    let end = line.text.floor_char_boundary(LONGEST_QUOTE);
    ["`", &line.text[..end], if end < line.text.len() { "…`" } else { "`" }].concat()
}
