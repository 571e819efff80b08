//! What calling each function may do.

use smallvec::SmallVec;

use crate::{CallGraph, Effect, Func, Inst, Memory, Module, Op, View, Write};

/// A function that writes more variables than this counts as writing their whole kind of memory,
/// which keeps each call cheap to look at.
const LISTED_GLOBALS: usize = 32;

pub struct Summaries {
    known: Vec<Option<Summary>>,
    unknown: Summary,
}

#[derive(Clone, Default)]
pub struct Summary {
    /// The module-scope variables that it may write.
    pub globals: SmallVec<[Inst; 4]>,
    /// The kinds of memory in which it may write anything.
    pub memory: Memory,
    /// A bit for each parameter that it may write through. The last stands for all later ones.
    params: u64,
    /// Whether a call matters even when its result is unused.
    pub has_effects: bool,
    /// Whether it reads what other invocations may write at any time. See [`Module::is_poll`].
    pub polls: bool,
}

impl Summaries {
    /// Takes every function to do anything.
    pub fn unknown() -> Summaries {
        let unknown = Summary {
            globals: SmallVec::new(),
            memory: Memory::all(),
            params: !0,
            has_effects: true,
            polls: true,
        };
        Summaries { known: Vec::new(), unknown }
    }

    pub fn new(module: &Module) -> Summaries {
        let mut summaries = Summaries::unknown();
        if !module.may_contain(Op::FunctionCall) {
            return summaries;
        }
        summaries.known.resize(module.func_bound(), None);
        for &func in CallGraph::new(module).bottom_up() {
            if module.entry(func).is_some() && module.calls_of(func).next().is_some() {
                summaries.known[func.index()] = Some(summaries.summarize(module, func));
            }
        }
        summaries
    }

    /// The summary of an `OpFunction`. Imports and recursive functions may do anything.
    pub fn of(&self, module: &Module, callee: Inst) -> &Summary {
        let known = module.as_func(callee).and_then(|func| self.known.get(func.index())?.as_ref());
        known.unwrap_or(&self.unknown)
    }

    /// Whether an instruction is a poll, or calls a function with one.
    #[inline]
    pub fn polls(&self, module: &Module, inst: Inst) -> bool {
        match module.view(inst) {
            View::Call { callee, .. } => self.of(module, callee).polls,
            _ => module.is_poll(inst),
        }
    }

    fn summarize(&self, module: &Module, func: Func) -> Summary {
        let mut summary = Summary::default();
        for inst in module.body(func) {
            summary.has_effects |= match (module.effect(inst), module.view(inst)) {
                (Effect::Output | Effect::Opaque, _) => true,
                (_, View::Call { callee, .. }) => self.of(module, callee).has_effects,
                _ => module.is_abort(inst) && module.op(inst) != Op::Unreachable,
            };
            summary.polls |= module.may_poll() && self.polls(module, inst);
            module.for_each_write(inst, self, |write| summary.add(module, func, write));
        }
        // A function that waits has done something by the time it returns.
        let may_loop =
            || !module.is_structured() || module.blocks(func).any(|it| module.is_loop_header(it));
        summary.has_effects |= summary.polls && may_loop();
        summary.has_effects |=
            summary.params != 0 || !summary.globals.is_empty() || !summary.memory.is_empty();
        summary
    }
}

impl Summary {
    pub fn may_write_param(&self, index: usize) -> bool {
        self.params >> index.min(63) & 1 != 0
    }

    fn add(&mut self, module: &Module, func: Func, write: Write) {
        let root = match write {
            Write::Pointee(pointer) | Write::Root(pointer) => module.root(pointer),
            Write::Everything(memory) => return self.memory |= memory,
        };
        match module.op(root.pointer) {
            Op::Variable if root.memory == Memory::LOCAL => {}
            Op::Variable if self.globals.contains(&root.pointer) => {}
            Op::Variable if self.globals.len() < LISTED_GLOBALS => self.globals.push(root.pointer),
            Op::FunctionParameter => {
                let earlier = module.params(func).take(63).take_while(|&it| it != root.pointer);
                self.params |= 1 << earlier.count();
            }
            _ => self.memory |= root.memory,
        }
    }
}
