//! Which calls may be inlined.

use spirv::{Decoration, FunctionControl, FunctionParameterAttribute};

use super::{Policy, Site, cost};
use crate::calls::returns::{has_single_exit, returning_blocks};
use crate::prelude::*;

/// A function may grow to this many instructions, or to `GROWTH` times the module if that is more.
const BUDGET: usize = 50_000;
const GROWTH: usize = 20;

pub struct Callees {
    facts: Vec<Facts>,
    budget: usize,
}

#[derive(Clone, Copy, Default)]
struct Facts {
    is_inlinable: bool,
    /// Some block ends in neither a branch nor the return, or no path leads to that.
    has_dead_end: bool,
    call_count: usize,
    /// See [`cost::work`].
    work: usize,
    /// Its instructions once every call in it is inlined.
    expanded_size: usize,
}

impl Callees {
    pub fn new(editor: &Editor, graph: &CallGraph, policy: Policy) -> Callees {
        let mut facts =
            vec![Facts { expanded_size: usize::MAX, ..Facts::default() }; editor.func_bound()];
        for &func in graph.bottom_up() {
            let call_count = editor.calls_of(func).count();
            let inlined = graph
                .callees(func)
                .map(|callee| facts[callee.index()])
                .filter(|it| it.is_inlinable);
            let own_size = editor.body(func).count();
            let ends = editor.blocks(func).map(|block| editor.terminator(block));
            let (returns, aborts) = ends.fold((0, 0), |(returns, aborts), end| {
                (
                    returns + u32::from(editor.is_return(end)),
                    aborts + u32::from(editor.is_abort(end)),
                )
            });
            let mut work = 0;
            if policy == Policy::ByCost {
                work = cost::work(editor, func, |callee| {
                    Some(facts[callee.index()]).filter(|it| it.is_inlinable).map(|it| it.work)
                });
            }
            let is_wanted = call_count > 0
                && (policy == Policy::Exhaustive || cost::pays_off(editor, func, work, call_count));
            facts[func.index()] = Facts {
                is_inlinable: is_wanted && is_inlinable(editor, func),
                work,
                has_dead_end: aborts > 0
                    || returns != 1
                    || returning_blocks(editor, func).is_empty(),
                call_count,
                expanded_size: inlined
                    .fold(own_size, |size, it| size.saturating_add(it.expanded_size)),
            };
        }
        Callees { facts, budget: BUDGET.max(GROWTH * editor.inst_count()) }
    }

    pub fn can_inline(&self, module: &Module, caller: Func, callee: Func, site: Site) -> bool {
        let facts = self.facts[callee.index()];
        let fits = facts.call_count == 1 || self.facts[caller.index()].expanded_size <= self.budget;
        // Every path through a continue construct must reach the back edge.
        let breaks_continue = site.is_in_continue && facts.has_dead_end;
        facts.is_inlinable
            && fits
            && !breaks_continue
            && keeps_memory_marks(module, site.call, callee)
    }
}

fn is_inlinable(editor: &Editor, func: Func) -> bool {
    let control = editor.words(editor.def(func))[0];
    let is_copied_in = |param: Inst| {
        let by_value = [FunctionParameterAttribute::ByVal as u32];
        let mut decorations = editor.decorations(param).into_iter();
        decorations.any(|it| {
            it.decoration == Decoration::FuncParamAttr as u32 && it.parameters == by_value
        })
    };
    editor.entry(func).is_some()
        && control & (FunctionControl::DONT_INLINE | FunctionControl::OPT_NONE_EXT).bits() == 0
        && !editor.params(func).any(is_copied_in)
        && has_single_exit(editor, func)
}

/// A parameter's `Volatile` or `Coherent` would vanish with it, unless the argument has it too.
fn keeps_memory_marks(module: &Module, call: Inst, callee: Func) -> bool {
    module.params(callee).zip(&module.operands(call)[1..]).all(|(param, &argument)| {
        let needed = module.marks(param) & (Marks::VOLATILE | Marks::COHERENT);
        needed.is_empty() || module.memory_marks(argument).contains(needed)
    })
}
