//! Lets someone watch a pass work.
//!
//! A pass tells the [`Recorder`] of its context each step that it takes. A plain run has no
//! listener, and then an event is never built.

use std::cell::RefCell;
use std::rc::Rc;

use spvlab_eval::Value;
use spvlab_ir::Inst;

use crate::table::IS_FIRST_ENGINE;

/// A recording ends once its events, and the instructions that they list, are this many.
pub const MAX_RECORDED: usize = 2_000_000;
/// How many of a worklist's instructions an event names.
const NEXT_LISTED: usize = 12;

/// One step of an analysis. A block is named by its label.
#[derive(Clone, Debug)]
pub enum Event {
    /// `ssa-rewrite` turns to a variable, with its reachable loads and stores.
    Variable {
        variable: Inst,
        accesses: Vec<Inst>,
    },
    /// A block is in the iterated frontier of the variable's stores.
    Join {
        block: Inst,
    },
    Phi {
        phi: Inst,
        block: Inst,
    },
    PhiEntry {
        phi: Inst,
        value: Inst,
        from: Inst,
    },
    /// The variable and its stores are removed.
    Promoted,

    /// `ccp` moves a value down to a constant or, without one, to `Varying`.
    Lowered {
        inst: Inst,
        constant: Option<Box<Value>>,
    },
    /// A block can run, and the edge into it can be taken. A function's entry has no edge.
    Executable {
        from: Option<Inst>,
        to: Inst,
    },
    /// It has finished with an instruction, and these two lists wait.
    Visited {
        inst: Inst,
        first_visits: Worklist,
        revisits: Worklist,
    },

    /// Dead-code elimination starts a round, from what has a visible effect.
    Roots {
        marked: Vec<Inst>,
        worklist: Worklist,
    },
    Needs {
        inst: Inst,
        marked: Vec<Inst>,
        worklist: Worklist,
    },
    Swept {
        dead: Vec<Inst>,
    },

    /// What the store cache holds once it has passed a label, an access or a write.
    Cache {
        after: Inst,
        contents: Vec<CacheEntry>,
    },

    /// Value numbering puts an instruction in its table, in place of any twin that was there.
    Numbered {
        inst: Inst,
        displaced: Option<Inst>,
    },

    /// An instruction gives way to a value, or to an extract of it.
    Replaced {
        inst: Inst,
        by: Inst,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CacheEntry {
    /// One of the pointers to the place.
    pub pointer: Inst,
    pub witness: Inst,
    pub value: Inst,
    /// Whether the place holds only a part of that value.
    pub is_part: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Worklist {
    /// The first few, in the order in which they will be taken.
    pub next: Vec<Inst>,
    pub count: usize,
}

impl Worklist {
    pub(crate) fn of(stack: &[Inst]) -> Worklist {
        let next = stack.iter().rev().take(NEXT_LISTED).copied().collect();
        Worklist { next, count: stack.len() }
    }
}

#[derive(Debug, Default)]
pub struct Recording {
    pub events: Vec<Event>,
    /// Whether the pass went on after [`MAX_RECORDED`].
    pub is_cut: bool,
    size: usize,
}

/// Its clones add to one recording.
#[derive(Clone, Default)]
pub struct Recorder(Option<Rc<RefCell<Recording>>>);

impl Recorder {
    pub fn listening() -> Recorder {
        Recorder(Some(Rc::default()))
    }

    #[inline(always)]
    pub(crate) fn is_on(&self) -> bool {
        !IS_FIRST_ENGINE && self.0.is_some()
    }

    #[inline(always)]
    pub(crate) fn note(&self, event: impl FnOnce() -> Event) {
        if self.is_on() {
            self.add(1, event);
        }
    }

    /// `cost` is the work of building the event, where that is more than its size.
    #[cold]
    #[inline(never)]
    pub(crate) fn add(&self, cost: usize, event: impl FnOnce() -> Event) {
        let Some(mut recording) = self.0.as_ref().map(|it| it.borrow_mut()) else { return };
        recording.is_cut |= recording.size >= MAX_RECORDED;
        if !recording.is_cut {
            let event = event();
            recording.size += cost.max(event.size());
            recording.events.push(event);
        }
    }

    pub fn finish(self) -> Recording {
        self.0.map(|it| it.take()).unwrap_or_default()
    }
}

impl Event {
    fn size(&self) -> usize {
        1 + match self {
            Event::Variable { accesses: listed, .. }
            | Event::Roots { marked: listed, .. }
            | Event::Needs { marked: listed, .. }
            | Event::Swept { dead: listed } => listed.len(),
            Event::Cache { contents, .. } => contents.len(),
            _ => 0,
        }
    }
}

/// What a pass records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    PhiPlacement,
    ConstantPropagation,
    Liveness,
    StoreCache,
    ValueNumbering,
}
