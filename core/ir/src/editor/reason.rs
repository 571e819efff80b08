//! Why a change was made, kept as handles and put into words only when shown.

use crate::Inst;

/// A named kind of rewrite. In `template`, `{0}` to `{2}` stand for the reason's instructions.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    pub name: &'static str,
    pub template: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Why {
    pub rule: &'static Rule,
    /// Unused places hold `Inst::NONE`. The others may since have been removed, and may be
    /// instructions without a result, such as stores.
    pub about: [Inst; 3],
}

impl Rule {
    #[inline]
    pub fn about<const N: usize>(&'static self, insts: [Inst; N]) -> Why {
        const { assert!(N <= 3) };
        Why {
            rule: self,
            about: std::array::from_fn(|at| insts.get(at).copied().unwrap_or_default()),
        }
    }
}

impl Why {
    /// Fills in the template. `name` says how to refer to an instruction.
    pub fn describe(&self, mut name: impl FnMut(Inst) -> String) -> String {
        let mut pieces = self.rule.template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (index, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let inst = index.parse().ok().and_then(|index: usize| self.about.get(index));
            text.extend(inst.map(|&inst| name(inst)));
            text.push_str(rest);
        }
        text
    }
}

#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub rewrites: Vec<Rewrite>,
    /// In the order that they were made. One instruction may have several.
    pub changes: Vec<Change>,
    /// Each variable that was made for one member of another, with that member's index.
    pub members: Vec<(Inst, u32)>,
}

impl Trace {
    /// Kept out of line, so that an edit without tracing stays small.
    #[inline(never)]
    pub(super) fn add_change(&mut self, inst: Inst, kind: ChangeKind) {
        self.changes.push(Change { inst, kind, rewrite: self.rewrites.len() - 1 });
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rewrite {
    pub why: Why,
    /// The fuel that it takes to get past this. The parts of one rewrite share a number.
    pub number: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub inst: Inst,
    pub kind: ChangeKind,
    /// An index into [`Trace::rewrites`].
    pub rewrite: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// `origin` is what it was cloned from or stands in for, or `Inst::NONE`.
    Created {
        origin: Inst,
    },
    Changed,
    Moved,
    Removed,
}
