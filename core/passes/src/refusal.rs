//! Why a pass leaves something alone.
//!
//! A pass's conditions give a [`Refusal`] where they fail, and the pass shows each to an
//! [`Inquiry`]. That costs a comparison, and nothing is put into words here.

use std::cell::Cell;

use spvlab_ir::Inst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub cause: Cause,
    /// The instruction that is in the way, or `Inst::NONE`.
    pub culprit: Inst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The pass never comes to it.
    Unreachable,
    NotLocal,
    Volatile,
    OverBudget,
    NestedTooDeeply,

    // Loads.
    ReadOnly,
    Coherent,
    FirstAccess,
    EarlierBlock,
    /// The culprit may change the memory between an access that told its value and the load.
    Overwritten {
        how: Interference,
        /// The label where the culprit's path joins the load's, if it is not on every path.
        join: Option<Inst>,
    },
    /// The culprit is a label, where the pass gave up following each write.
    TooManyWrites,
    /// No one write overlaps the load, but the pass's summary of them does.
    MixedWrites,
    OtherType,
    LessPrecise,
    RoundedForStore,

    // Variables.
    Indexed,
    UnknownIndex,
    AddressTaken,
    SeveralStores,
    NoPhi,
    NotPlainData,
    UnknownLength,
    OpaqueInitializer,
    OnlyMovedWhole,
    TooManyMembers {
        limit: u32,
    },

    // Calls.
    CallerGoes,
    NoBody,
    Recursive,
    DontInline,
    CopiedArgument,
    OpaqueDecoration,
    EarlyReturn,
    CheaperAsCall {
        calls: u32,
    },
    DeadEndInContinue,
    LosesMemoryMark,

    // Loops.
    DontUnroll,
    Unstructured,
    NoExitTest,
    UnknownValue,
    UnknownStart,
    IntricateTest,
    TooManyTrips {
        limit: u32,
    },
    BreakInSwitch,
    Continue,
    LargerUnrolled {
        copies: u32,
        /// The part before the test is copied once more.
        has_partial_copy: bool,
    },
    ValueEscapes,
}

/// How an instruction may change the memory that a load reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interference {
    /// It writes through a pointer that may lead there.
    Pointer,
    /// It writes another buffer or an image, which may be bound to the same memory.
    Binding,
    Call,
    /// It is ordered with other invocations, whose writes may show from there on.
    Ordering,
    /// It is a loop, which may be waiting for another invocation's write.
    Waiting,
    /// Its effects are not stated.
    Unknown,
}

impl Cause {
    pub(crate) fn at(self, culprit: Inst) -> Refusal {
        Refusal { cause: self, culprit }
    }

    /// Refuses when `condition` holds.
    pub(crate) fn when(self, condition: bool, culprit: Inst) -> Result<(), Refusal> {
        if condition { Err(self.at(culprit)) } else { Ok(()) }
    }
}

/// Keeps a pass's latest refusal of one instruction. The default is about none.
#[derive(Default)]
pub struct Inquiry {
    subject: Inst,
    refusal: Cell<Option<Refusal>>,
}

impl Inquiry {
    pub fn about(subject: Inst) -> Inquiry {
        Inquiry { subject, refusal: Cell::new(None) }
    }

    pub fn is_open(&self) -> bool {
        self.subject != Inst::NONE
    }

    /// Notes a refusal of `inst`, which is worked out only if that is the subject.
    #[inline]
    pub fn note(&self, inst: Inst, refusal: impl FnOnce() -> Refusal) {
        if inst == self.subject {
            self.refusal.set(Some(refusal()));
        }
    }

    /// Passes on a decision about `inst`, and notes it if it is a refusal.
    #[inline]
    pub fn check<T>(&self, inst: Inst, decision: Result<T, Refusal>) -> Option<T> {
        decision.map_err(|refusal| self.note(inst, || refusal)).ok()
    }

    pub fn refusal(&self) -> Option<Refusal> {
        self.refusal.get()
    }
}
