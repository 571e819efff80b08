//! Listings and diffs, a window at a time.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{Handle, Step};

/// Everything that decides which rows a listing has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub step: Step,
    pub form: Form,
    pub reasons: bool,
    /// Whether types and constants are spelled where they are used, and not listed.
    pub compact: bool,
    /// Whether line markers, embedded sources and the instructions of debug sets are left out.
    pub hides_debug: bool,
    /// Whether its lines are C-like code, which a `CodeDiff` prints in place of a `Diff`.
    pub shows_code: bool,
    /// An unchanged run that holds one of these instructions is shown in full.
    pub unfolded: Vec<Handle>,
    /// Whether it is stepped through. Nothing is folded then, and a whole module has no changes marked.
    pub is_played: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Unified,
    SideBySide,
    /// The whole module after the step.
    Whole,
}

/// A window of a listing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub total: usize,
    pub first: usize,
    pub rows: Vec<Row>,
    /// The row of the instruction that the window was to be put around.
    pub found: Option<usize>,
    pub counts: Counts,
}

impl Rows {
    /// Prints `range` of a listing's slots, or as many rows around the one that was `found`.
    pub fn window<T>(
        slots: &[T],
        range: Range<usize>,
        found: Option<usize>,
        counts: Counts,
        print: impl FnMut(&T) -> Row,
    ) -> Rows {
        let total = slots.len();
        // A window that starts at the top has lost its spare rows above, so it is doubled.
        let window =
            found.map_or(range.clone(), |row| row.saturating_sub(range.len())..row + range.len());
        let first = window.start.min(total.saturating_sub(window.len()));
        let rows = slots[first..window.end.clamp(first, total)].iter().map(print).collect();
        Rows { total, first, rows, found, counts }
    }
}

/// How many instructions a step touched.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub added: usize,
    pub removed: usize,
    pub changed: usize,
    pub moved: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Row {
    Line(DiffLine),
    Pair {
        before: Option<DiffLine>,
        after: Option<DiffLine>,
    },
    /// Why the lines above changed.
    Reason(String),
    Fold {
        first: Handle,
        count: usize,
        /// How many of those are names and decorations that came or went with their targets. The
        /// rest are unchanged.
        names: usize,
        /// The function and block in which the run ends.
        place: String,
    },
}

impl Row {
    /// The instructions that the row shows.
    pub fn insts(&self) -> impl Iterator<Item = Handle> {
        let lines = match self {
            Row::Line(line) => [Some(line), None],
            Row::Pair { before, after } => [after.as_ref(), before.as_ref()],
            Row::Reason(_) | Row::Fold { .. } => [None, None],
        };
        lines.into_iter().flatten().flat_map(DiffLine::insts)
    }
}

/// One instruction or, as code, one statement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffLine {
    pub inst: Handle,
    pub change: DiffKind,
    pub tokens: Vec<DiffToken>,
    /// Present for code, whose tokens hold their own spaces.
    pub depth: Option<u16>,
}

impl DiffLine {
    /// Its own instruction, and then any that are folded into it, perhaps several times.
    pub fn insts(&self) -> impl Iterator<Item = Handle> {
        let folded = self.tokens.iter().map(|token| token.inst).filter(|&inst| inst != self.inst);
        [self.inst].into_iter().chain(folded)
    }

    /// Whether it is a later line of its instruction, as a closing brace or a case is.
    pub fn is_continuation(&self) -> bool {
        let starts = |start| self.tokens.first().is_some_and(|it| it.text.starts_with(start));
        self.depth.is_some() && ["}", "case ", "default:"].into_iter().any(starts)
    }

    /// What stands between a token and the next.
    pub fn gap(&self, token: &DiffToken) -> &'static str {
        if self.depth.is_some() { "" } else { token.class.gap() }
    }

    /// The instruction, without its sign.
    pub fn to_text(&self) -> String {
        let words = self.tokens.iter().flat_map(|token| [&*token.text, self.gap(token)]);
        words.collect::<String>().trim_end().to_owned()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum DiffKind {
    #[default]
    Same,
    Added,
    Removed,
    Changed,
    /// The place that a moved instruction left.
    MovedAway,
    /// The place where it arrived. Its operands may have changed too.
    MovedHere,
}

impl DiffKind {
    /// Also its class in a stylesheet.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The character that stands before a line.
    pub fn sign(self) -> char {
        match self {
            DiffKind::Same => ' ',
            DiffKind::Added => '+',
            DiffKind::Removed => '-',
            DiffKind::Changed => '~',
            DiffKind::MovedAway => '<',
            DiffKind::MovedHere => '>',
        }
    }
}

/// A word of an instruction. The `=` after a result is not one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffToken {
    pub text: String,
    pub class: TokenStyle,
    pub mark: Mark,
    /// The instruction that it belongs to.
    pub inst: Handle,
    /// In code, what assembly calls the id that it names.
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(prefix = "t-", serialize_all = "kebab-case")]
pub enum TokenStyle {
    Result,
    Opcode,
    Type,
    Id,
    Number,
    String,
    Enumerant,
    /// Only code has punctuation.
    Plain,
}

impl TokenStyle {
    pub fn css_class(self) -> &'static str {
        self.into()
    }

    /// What stands between such a token and the next.
    pub fn gap(self) -> &'static str {
        if self == TokenStyle::Result { " = " } else { " " }
    }
}

/// Which versions of a changed instruction have a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Both,
    Old,
    New,
}

/// What one step did to one instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub line: DiffLine,
    /// The `OpFunction` that holds it.
    pub function: Option<Handle>,
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reason {
    /// An index into the pipeline.
    pub pass: usize,
    pub rule: String,
    pub text: String,
}

/// The instructions of a listing that hold some text, in the listing's order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Matches {
    pub insts: Vec<Handle>,
    /// How many more there are.
    pub omitted: usize,
}
