//! The one way to change a module.
//!
//! Every change starts with [`Editor::because`], so each has a reason. From that the editor
//! knows whether a pass did anything, which analyses are stale, and what to show the user.

mod blocks;
mod debug;
mod decorations;
mod fast_math;
mod globals;
mod insts;
mod intern;
mod reason;
mod storage;

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

pub use insts::{At, Operand};
pub use reason::{Change, ChangeKind, Rewrite, Rule, Trace, Why};

use crate::{
    BlockKind, BlockMap, Cfg, Constructs, Func, Inst, Loop, Loops, Module, Obstacle, Op, Places,
    Section, TripCount, Use,
};

#[derive(Clone)]
pub struct Editor {
    module: Module,
    analyses: Vec<Analyses>,
    interned: intern::Table,
    debug_none: Option<Inst>,
    revision: u32,
    rewrites: u64,
    trace: Option<Trace>,
    fuel: Option<u64>,
    /// The module as it stood when the fuel ran out.
    stopped: Option<Box<Module>>,
    failure: Option<Obstacle>,
}

/// Kept until the function's control flow changes.
#[derive(Clone, Default)]
struct Analyses {
    cfg: OnceCell<Rc<Cfg>>,
    structural_cfg: OnceCell<Rc<Cfg>>,
    constructs: OnceCell<Rc<Constructs>>,
    loops: OnceCell<Rc<Loops>>,
    /// By header. A count depends on values too, so it holds only for the revision beside it.
    trip_counts: RefCell<BlockMap<Option<(u32, TripCount)>>>,
    /// With the revision that it was made at, since other changes outdate it too.
    places: RefCell<Option<(u32, Rc<Places>)>>,
}

/// Changes that are correct only together, and so make up one rewrite. See [`Editor::because_in`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Batch {
    Empty,
    Started,
}

/// An editor that has been given a reason.
pub struct Edit<'a> {
    editor: &'a mut Editor,
}

impl Editor {
    /// Hands the module back when it is not in a shape that can be edited safely.
    pub fn new(module: Module) -> Result<Editor, Box<(Module, Obstacle)>> {
        let editor = Editor::unchecked(module);
        match editor.obstacle().or_else(|| editor.funcs().find_map(|it| editor.undominated_use(it)))
        {
            Some(obstacle) => Err(Box::new((editor.module, obstacle))),
            None => Ok(editor),
        }
    }

    /// Takes a module that [`Editor::new`] may refuse. Only instructions may then be removed,
    /// replaced and interned: analyses, effects and edits of blocks may panic or never end.
    pub fn unchecked(module: Module) -> Editor {
        Editor {
            analyses: module.funcs.iter().map(|_| Analyses::default()).collect(),
            module,
            interned: intern::Table::default(),
            debug_none: None,
            revision: 1,
            rewrites: 0,
            trace: None,
            fuel: None,
            stopped: None,
            failure: None,
        }
    }

    fn undominated_use(&self, func: Func) -> Option<Obstacle> {
        self.next_block(self.entry(func)?)?;
        let cfg = self.cfg(func);
        let is_undominated = |&user: &Inst| {
            self.id_operands(user).any(|(position, def)| {
                let home = self.block_of(def);
                if self.kind(home) != BlockKind::Basic || self.op(def) == Op::Label {
                    return false;
                }
                let reader = self.block_of(self.reader_of(Use { user, position }));
                home != reader && cfg.is_reachable(reader) && !cfg.dominates(home, reader)
            })
        };
        let inst = cfg.order().iter().flat_map(|&block| self.code(block)).find(is_undominated)?;
        let problem = "uses a value that does not dominate it";
        Some(Obstacle::Malformed { inst, op: self.op(inst), problem })
    }

    /// Starts a rewrite: a group of changes after which the module does what it did before.
    #[inline]
    pub fn because(&mut self, why: Why) -> Edit<'_> {
        if self.fuel == Some(self.rewrites) {
            self.stop();
        }
        self.rewrites += 1;
        self.and_because(why)
    }

    /// Goes on with the latest rewrite, under another reason.
    #[inline]
    pub fn and_because(&mut self, why: Why) -> Edit<'_> {
        if let Some(trace) = &mut self.trace {
            trace.rewrites.push(Rewrite { why, number: self.rewrites });
        }
        Edit { editor: self }
    }

    /// Starts the batch's rewrite on its first change, and goes on with it on each later one.
    #[inline]
    pub fn because_in(&mut self, batch: &mut Batch, why: Why) -> Edit<'_> {
        match std::mem::replace(batch, Batch::Started) {
            Batch::Empty => self.because(why),
            Batch::Started => self.and_because(why),
        }
    }

    #[inline(never)]
    fn forget_analyses(&mut self, func: Func) {
        // The other analyses are outdated by their revisions.
        let Analyses { cfg, structural_cfg, constructs, loops, .. } =
            &mut self.analyses[func.index()];
        drop((cfg.take(), structural_cfg.take(), constructs.take(), loops.take()));
    }

    #[cold]
    fn stop(&mut self) {
        self.stopped = Some(Box::new(self.module.clone()));
    }

    /// Makes [`Editor::finish`] give the module as it stood after this many rewrites in all.
    /// Bisecting on it finds the one rewrite that does harm.
    pub fn set_fuel(&mut self, rewrites: u64) {
        self.fuel = Some(rewrites);
    }

    /// Grows with every change.
    pub fn module_revision(&self) -> u32 {
        self.revision
    }

    /// Records changes from now on. That never alters what a pass does.
    pub fn start_tracing(&mut self) {
        self.trace = Some(Trace::default());
    }

    /// What was recorded since the last call.
    pub fn take_trace(&mut self) -> Trace {
        self.trace.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Set when an edit gave a module that can't be written, or a pass gave up.
    pub fn failure(&self) -> Option<Obstacle> {
        self.failure
    }

    /// Ends the pipeline after the present pass.
    pub fn give_up(&mut self, why: Obstacle) {
        self.failure = Some(why);
    }

    pub fn finish(self) -> Module {
        self.stopped.map_or(self.module, |module| *module)
    }

    /// A snapshot, which can be kept through edits.
    pub fn cfg(&self, func: Func) -> Rc<Cfg> {
        self.analyses[func.index()].cfg.get_or_init(|| Rc::new(Cfg::new(self, func))).clone()
    }

    /// A snapshot, which is made anew once the function, a global or a decoration has changed.
    pub fn places(&self, func: Func) -> Rc<Places> {
        let outside = [Section::Globals, Section::Annotations].map(|it| self.revision(it.block()));
        let revision = outside.into_iter().fold(self.func_revision(func), u32::max);
        let mut cached = self.analyses[func.index()].places.borrow_mut();
        cached.take_if(|(made_at, _)| *made_at != revision);
        cached.get_or_insert_with(|| (revision, Rc::new(Places::new(self, func)))).1.clone()
    }

    /// A snapshot, which can be kept through edits.
    pub fn constructs(&self, func: Func) -> Rc<Constructs> {
        let cell = &self.analyses[func.index()].constructs;
        cell.get_or_init(|| Rc::new(Constructs::new(self, func))).clone()
    }

    /// A snapshot of [`Cfg::structural`], which can be kept through edits.
    pub fn structural_cfg(&self, func: Func) -> Rc<Cfg> {
        let cell = &self.analyses[func.index()].structural_cfg;
        cell.get_or_init(|| Rc::new(Cfg::structural(self, func))).clone()
    }

    /// A snapshot, which can be kept through edits.
    pub fn loops(&self, func: Func) -> Rc<Loops> {
        self.analyses[func.index()].loops.get_or_init(|| Rc::new(Loops::new(self, func))).clone()
    }

    /// How often one of a function's [`Editor::loops`] repeats, if that is at most `limit` times.
    pub fn trip_count(&self, func: Func, looped: Loop, limit: usize) -> TripCount {
        let entry = &mut self.analyses[func.index()].trip_counts.borrow_mut()[looped.header];
        entry.take_if(|(revision, count)| *revision != self.revision || count.limit != limit);
        let count = || TripCount::new(self, &self.cfg(func), looped, limit);
        entry.get_or_insert_with(|| (self.revision, count())).1.clone()
    }
}

impl Edit<'_> {
    /// Gives the reason for the changes that follow, within the same rewrite.
    #[inline]
    pub fn explain(&mut self, why: Why) -> &mut Self {
        self.editor.and_because(why);
        self
    }

    /// Replaces the latest reason, which could not yet name what has since been made.
    #[inline]
    pub fn amend(&mut self, why: Why) -> &mut Self {
        if let Some(latest) = self.editor.trace.as_mut().and_then(|it| it.rewrites.last_mut()) {
            latest.why = why;
        }
        self
    }

    /// Says which member of its origin a new variable holds, so that it can be named after that.
    pub fn note_member(&mut self, part: Inst, member: u32) {
        if let Some(trace) = &mut self.editor.trace {
            trace.members.push((part, member));
        }
    }

    /// Every change passes through here, while the instruction is in its block.
    #[inline]
    fn record(&mut self, inst: Inst, kind: ChangeKind) {
        self.touch(inst);
        if let Some(trace) = &mut self.editor.trace {
            trace.add_change(inst, kind);
        }
        if Module::has_restricted_operands(self.op(inst)) && kind != ChangeKind::Removed {
            self.respell_refused_constants(inst);
        }
    }

    /// Outdates what was known of an instruction's block and function.
    #[inline(always)]
    fn touch(&mut self, inst: Inst) {
        let editor = &mut *self.editor;
        editor.revision += 1;
        let block = editor.module.block_of(inst);
        let home = &mut editor.module.blocks[block.index()];
        home.revision = editor.revision;
        if let Some(func) = home.func {
            editor.module.funcs[func.index()].revision = editor.revision;
            if (Op::LoopMerge..=Op::Switch).contains(&editor.module.op(inst)) {
                editor.forget_analyses(func);
            }
        }
    }
}

impl Deref for Editor {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Deref for Edit<'_> {
    type Target = Editor;

    #[inline]
    fn deref(&self) -> &Editor {
        self.editor
    }
}
