//! Reductions for invalid modules. They go by the order of the binary, not by any analysis.

use super::flow::blocks_where;
use super::values::erase;
use crate::prelude::*;

pub static CONSTRUCTS: Reduction = Reduction {
    rule: Rule { name: "cut-constructs", template: "the test does not need construct {0}" },
    summary: "In a malformed module, removes the blocks between a header and its merge block.",
    needs: Needs::Malformed,
    find: |module| blocks_where(module, |block| module.merge(block).is_some()),
    apply: Apply::Each(|edit, site| {
        let Some(span) = span_to_merge(edit, edit.block_of(site.inst)) else { return };
        splice(edit, site.inst, &span, |_, _| true);
    }),
};

pub static BRANCHES: Reduction = Reduction {
    rule: Rule { name: "cut-branches", template: "the code after {0} needs no branches" },
    summary: "In a malformed module, makes one block of a construct, or of two neighbours.",
    needs: Needs::Malformed,
    find: |module| blocks_where(module, |block| module.is_branch(module.terminator(block))),
    apply: Apply::Each(|edit, site| {
        let block = edit.block_of(site.inst);
        let Some(span) = span_to_merge(edit, block).or_else(|| span_to_next(edit, block)) else {
            return;
        };
        splice(edit, site.inst, &span, |module, inst| module.op(inst).is_control_flow());
    }),
};

pub static ANYTHING: Reduction = Reduction {
    rule: Rule { name: "cut-instructions", template: "the test does not need {0}" },
    summary: "In an invalid module, removes unused instructions wherever they stand.",
    needs: Needs::Fault,
    find: |module| {
        let references = crate::cleanup::reference_counts(module);
        sites(
            module.all_insts().filter(|&inst| references[inst] == 0 && !is_skeleton(module, inst)),
        )
    },
    apply: Apply::Each(|edit, site| edit.remove(site.inst)),
};

/// Whether an instruction gives the module its outline. The validator stops at the first stage that
/// fails, so in an invalid module it would not report that one of these has gone.
fn is_skeleton(module: &Module, inst: Inst) -> bool {
    let op = module.op(inst);
    matches!(op, Op::Function | Op::FunctionParameter | Op::FunctionEnd)
        || Section::of(op) != Section::Globals && module.block_of(inst) == Section::of(op).block()
        || bounds_a_body(module, inst)
}

/// Whether an instruction is a function's first label or its last terminator.
fn bounds_a_body(module: &Module, inst: Inst) -> bool {
    let block = module.block_of(inst);
    match module.func_of(inst) {
        Some(func) if module.op(inst) == Op::Label => module.entry(func) == Some(block),
        Some(_) if module.is_terminator(inst) => {
            inst == module.terminator(block) && module.next_block(block).is_none()
        }
        _ => false,
    }
}

/// From a header's merge declaration to the label of its merge block, if that stands later.
fn span_to_merge(module: &Module, header: Block) -> Option<Vec<Inst>> {
    let merge = module.merge(header)?;
    let mut span = vec![merge.inst, module.terminator(header)];
    let mut block = module.next_block(header)?;
    while block != merge.block {
        span.extend(module.insts(block));
        block = module.next_block(block)?;
    }
    span.push(module.label(block));
    Some(span)
}

/// A branch and the label that follows it, if that is only this branch's target.
fn span_to_next(module: &Module, block: Block) -> Option<Vec<Inst>> {
    let (branch, label) = (module.terminator(block), module.label(module.next_block(block)?));
    let is_own = |user| user == branch || module.op(user) == Op::Phi;
    (module.op(branch) == Op::Branch && module.users(label).all(is_own))
        .then(|| vec![branch, label])
}

/// Removes the label that ends a span, and what `goes` picks of the rest. All that is left runs on
/// from the label `start`.
fn splice(edit: &mut Edit, start: Inst, span: &[Inst], goes: fn(&Module, Inst) -> bool) {
    let Some((&end, inside)) = span.split_last().filter(|(end, _)| edit.is_live(**end)) else {
        return;
    };
    let (first, last) = (edit.block_of(start), edit.block_of(end));
    let mut removed: Vec<_> = edit.phis(first).chain(edit.phis(last)).collect();
    if !edit.is_loop_header(first) {
        removed.retain(|&phi| edit.block_of(phi) == last);
    }
    removed.extend(inside.iter().filter(|&&inst| goes(edit, inst) || edit.is_terminator(inst)));
    for inst in removed.into_iter().rev() {
        match edit.op(inst) {
            Op::Label if edit.is_live(inst) => edit.remove(inst),
            _ => erase(edit, inst),
        }
    }
    edit.replace_uses(end, start);
    edit.remove(end);
    // Moving the rest keeps the blocks true to the binary, for the sites that follow.
    let rest = inside.iter().copied().chain(edit.insts(last)).filter(|&inst| edit.is_live(inst));
    rest.collect::<Vec<_>>().into_iter().for_each(|inst| edit.move_to(inst, At::End(first)));
}
