//! What a timeline answers about one instruction or id.

use serde::{Deserialize, Serialize};

use crate::{DiffLine, Handle, Reason};

/// What happened to an instruction in all passes, to those it was cloned from, and to its clones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The instruction of the input that it is, or is a clone of. `None` if a pass made it afresh.
    pub origin: Option<DiffLine>,
    /// In the order of the pipeline.
    pub events: Vec<HistoryEvent>,
    /// How many more events there are.
    pub omitted: usize,
    /// How many of it and its clones are in the output.
    pub survivors: usize,
    /// Whether any pass cloned it.
    pub has_clones: bool,
    /// The last pass that removed it or a clone. What only stood in for it does not count.
    pub removed_by: Option<usize>,
}

/// What one pass did to one instruction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HistoryEvent {
    /// An index into the pipeline.
    pub pass: usize,
    pub fate: Fate,
    /// As that pass's diff shows it.
    pub line: DiffLine,
    pub reasons: Vec<Reason>,
    /// The pass's rewrites that touch it, counted from 1: the first few, and the last.
    pub rewrites: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fate {
    Created,
    /// Made as a copy of another instruction of this history.
    Cloned,
    Changed,
    Moved,
    Removed,
}

/// One word of an instruction, explained.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExplainedOperand {
    /// The text of its token.
    pub text: String,
    /// Its token's text in a compact listing.
    pub compact: String,
    /// What the grammar calls it, such as "Pointer".
    pub name: String,
    /// The type of the value that an id stands for, spelled out, such as `vec4<f32>`.
    pub ty: Option<String>,
    /// Its value if it is a constant, or what it spells if it is a type.
    pub value: Option<String>,
}

/// Where a module defines and uses an id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Uses {
    pub definition: Option<DiffLine>,
    pub uses: Vec<DiffLine>,
    /// How many more uses there are.
    pub omitted: usize,
}

/// Why a pass leaves a load, a variable, a call or a loop as it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhyNot {
    /// Such as "Why is this load not forwarded?"
    pub question: String,
    /// The name of the pass that was asked.
    pub pass: String,
    /// One sentence. If nothing stops the pass, it says so.
    pub answer: String,
    /// The instruction that is in the way.
    pub culprit: Option<Handle>,
}
