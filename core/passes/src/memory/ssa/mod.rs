//! Turns local variables into SSA values.
//!
//! In *static single assignment* (SSA) form every value has one definition, so a pass can see at
//! a glance where an operand comes from. A variable hides that: what a load gives depends on the
//! store that ran last. This pass finds that store for each load, and uses its value directly.
//! Where the answer depends on the path taken, a *phi* chooses by the edge that control came along.
//!
//! ```text
//! ; Before --ssa-rewrite
//! %entry = OpLabel
//!     %x = OpVariable %local_uint Function
//!          OpStore %x %one
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//!          OpStore %x %two
//!          OpBranch %merge
//! %merge = OpLabel
//! %value = OpLoad %uint %x
//!          OpStore %out %value
//!
//! ; After
//! %entry = OpLabel
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//!          OpBranch %merge
//! %merge = OpLabel
//! %x_phi = OpPhi %uint %one %entry %two %then
//!          OpStore %out %x_phi
//! ```
//!
//! # How it works
//!
//! An `OpCopyMemory` of a local first becomes a load and a store. Then each variable goes through
//! these phases alone, as one rewrite:
//!
//! 1. [`check_uses`] makes sure that it is only loaded and stored, and always whole.
//! 2. [`Definitions::resolve`] finds the *definition* that reaches each load: a store, or a *join*,
//!    which is a block where paths with different stores meet. That file explains how.
//! 3. [`Promotion::replace_loads`] gives each load the value of its definition. A join gets a phi
//!    only now, when something needs it, so no phi is made for a value that is never read.
//! 4. [`Promotion::fill_phis`] gives each phi the value at the end of each predecessor. That may
//!    call for more phis, so it runs off a worklist. A phi exists before its operands are sought,
//!    which is what ends the search in a loop.
//! 5. [`Promotion::remove_variable`] removes the stores and the variable.
//!
//! # Why it is safe
//!
//! After phase 1 no pointer to the variable is anywhere but in its own loads and stores. So no
//! call, no other pointer and no other invocation (thread of the shader) can touch it, and a load
//! gives just what the latest of those stores wrote. Phase 2 finds that store, or a join whose phi by
//! phase 4 has the same property. A load that no store precedes reads undefined memory, and becomes
//! `OpUndef`. With the loads gone, nothing can tell whether the stores happen.
//!
//! # What it leaves alone
//!
//! - A variable that is indexed. `scalar-replacement` and `convert-local-access-chains` turn
//!   accesses to parts into accesses to wholes, and so come first.
//! - One that is volatile, or whose pointer is passed to a call or used in any other way.
//! - One that holds an image, or a *logical* pointer, which has no address. SPIR-V has no phi for
//!   those, so they go only if one store reaches each load, and no access is unreachable.
//! - Those that come after the module's [`Budget`] for phis is spent.
//! - Phis whose operands turn out equal, which are `simplify-instructions`' to remove.
//!
//! # The easy case
//!
//! `eliminate-local-single-store` is the same pass, for variables with at most one store. A load
//! that the store may or may not precede still gets a phi, with `OpUndef` for the other path.
//!
//! ```text
//! ; Before --eliminate-local-single-store
//!     %t = OpVariable %local_uint Function
//!          OpStore %t %input
//! %value = OpLoad %uint %t
//!          OpStore %out %value
//!
//! ; After
//! OpStore %out %input
//! ```

mod definitions;

use std::iter::successors;

use definitions::{Budget, Definition, Definitions};
use rustc_hash::FxHashMap;

use crate::prelude::*;
use crate::support::copies::{self, split_local_copies};
use crate::support::debug_values::{describe_value, place_for_store};
use crate::support::pointers::{check_fixed_parts, is_own_variable, not_local, other_access};

pub static PASS: Pass = Pass {
    name: "ssa-rewrite",
    aliases: &["eliminate-local-multi-store"],
    summary: "Replaces local variables with values and phis.",
    explanation: "Front ends keep every local in memory. Here each load is replaced by the value \
        that was last stored. Where paths with different stores meet, after an if or at the top of \
        a loop, an OpPhi picks the value by the edge that was taken. Then the stores and the \
        variable go. A variable stays if it is indexed or passed to a call.",
    rules: &[RULES, copies::RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::PhiPlacement),
    needs: &[Op::Variable],
    run: |editor, context| promote_locals(editor, context, Stores::Any),
    ..Pass::DEFAULT
};

pub static SINGLE_STORE: Pass = Pass {
    name: "eliminate-local-single-store",
    summary: "Replaces locals that are stored once with the stored value.",
    explanation: "The easy case of ssa-rewrite: a variable with one store has one value, so each \
        load that the store dominates can use it directly. Most temporaries and inlined parameters \
        are of this kind.",
    rules: &[RULES, copies::RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::PhiPlacement),
    needs: &[Op::Variable],
    run: |editor, context| promote_locals(editor, context, Stores::One),
    ..Pass::DEFAULT
};

rules! {
    STORED = "stored": "load {0} of {1} gives {2}";
    PHI = "phi": "different values of {0} meet in block {1}";
    PROMOTED = "promoted": "every load of {0} has been replaced by a value";
}

static QUESTION: Question =
    Question::new("Why is {subject} not turned into SSA values?", variable_of)
        .always_asked()
        .if_unvisited(|editor, variable| not_local(editor, variable));

/// The variable that an instruction declares, or the local that it loads.
fn variable_of(module: &Module, inst: Inst) -> Option<Inst> {
    let variable = match module.view(inst) {
        View::Load { pointer } if not_local(module, pointer).is_none() => module.base_of(pointer),
        _ => inst,
    };
    is_own_variable(module, variable).then_some(variable)
}

refusals! {
    INDEXED = "indexed": "{line} reaches a part of {subject}, and only a variable that is loaded and stored whole can become values: scalar-replacement or convert-local-access-chains must come first.";
    SEVERAL_STORES = "several-stores": "{subject} is stored more than once, as at {line}, and that takes the phis of ssa-rewrite.";
    NO_PHI = "no-phi": "{subject} has no one stored value at every load, and a phi can't have its type, {culprit}.";
}

/// How many stores a variable may have. Its initializer counts as one.
#[derive(Clone, Copy, PartialEq)]
enum Stores {
    One,
    Any,
}

fn promote_locals(editor: &mut Editor, context: &Context, stores: Stores) {
    // It hears each refusal, in case someone has asked "why not?".
    let inquiry = &context.inquiry;
    let mut budget = Budget::new(editor);
    let mut next_access = InstMap::default();
    for &func in context.funcs {
        split_local_copies(editor, func);
        let qualifies =
            |&it: &Inst| inquiry.check(it, check_uses(editor, it, stores, inquiry)).is_some();
        let variables: Insts = editor.locals(func).filter(qualifies).collect();
        if variables.is_empty() {
            continue;
        }
        // No edge changes below, so these serve all the variables of the function.
        let cfg = editor.cfg(func);
        let mut definitions = Definitions::new(func, &cfg, &mut budget, &context.recorder);
        let mut predecessors = Predecessors::default();
        link_accesses(editor, &cfg, &mut next_access);
        for variable in variables {
            let accesses: SmallVec<[Inst; 16]> =
                successors(next_access[variable].some(), |&it| next_access[it].some()).collect();
            let outcome = promote(editor, &mut definitions, &mut predecessors, variable, &accesses);
            inquiry.check(variable, outcome);
        }
    }
}

/// Phase 1: a variable must only be loaded and stored whole.
fn check_uses(
    module: &Module,
    variable: Inst,
    allowed: Stores,
    inquiry: &Inquiry,
) -> Result<(), Refusal> {
    let mut is_stored = module.initializer(variable).is_some();
    for operand in module.uses(variable) {
        match module.access(operand) {
            Access::Load => {}
            Access::Store => {
                SEVERAL_STORES.when(is_stored && allowed == Stores::One, operand.user)?;
                is_stored = true;
            }
            Access::Chain => {
                // Access chains are another pass's to remove, and what stops that is the deeper cause.
                if inquiry.is_open() {
                    check_fixed_parts(module, variable)?;
                }
                return Err(INDEXED.at(operand.user));
            }
            Access::Other => return Err(other_access(module, operand)),
        }
    }
    Ok(())
}

/// Makes a linked list for each local: the variable, then its reachable loads and stores in
/// dominator order. One backward walk builds them all, so that a variable's time depends on its
/// own accesses, and not on the size of the function.
fn link_accesses(module: &Module, cfg: &Cfg, next_access: &mut InstMap<Inst>) {
    for &block in cfg.dominator_order().iter().rev() {
        for inst in successors(Some(module.terminator(block)), |&inst| module.prev(inst)) {
            if let View::Load { pointer } | View::Store { pointer, .. } = module.view(inst)
                && module.op(pointer) == Op::Variable
                && module.func_of(pointer).is_some()
            {
                next_access[inst] = std::mem::replace(&mut next_access[pointer], inst);
            }
        }
    }
}

/// Each join's predecessors, unreachable ones included, since a phi must name them all. They are
/// kept because they are found among the uses of the join's label, which grow with the phis.
type Predecessors = FxHashMap<Block, SmallVec<[Block; 4]>>;

/// Phases 2 to 5. `accesses` are the variable's reachable loads and stores, in dominator order.
fn promote(
    editor: &mut Editor,
    definitions: &mut Definitions,
    predecessors: &mut Predecessors,
    variable: Inst,
    accesses: &[Inst],
) -> Result<(), Refusal> {
    definitions.recorder.note(|| Event::Variable { variable, accesses: accesses.to_vec() });
    let loads = definitions.resolve(editor, variable, accesses)?;
    let ty = editor.pointee(variable);
    // An image or a logical pointer can't be a phi, nor usefully undefined.
    if !editor.can_be_phi(ty) {
        let is_all_reachable = editor.users(variable).count() == accesses.len();
        let needs_only_stores = loads.iter().all(|load| matches!(load.1, Definition::Store(_)));
        NO_PHI.when(!(is_all_reachable && needs_only_stores), ty)?;
    }

    let edit = editor.because(PROMOTED.about([variable]));
    let mut promotion = Promotion { edit, definitions, variable, ty, unfilled: Vec::new() };
    promotion.replace_loads(&loads);
    promotion.fill_phis(predecessors);
    promotion.remove_variable(accesses);
    definitions.recorder.note(|| Event::Promoted);
    Ok(())
}

/// The rewrite of one variable.
struct Promotion<'a, 'cfg> {
    edit: Edit<'a>,
    definitions: &'a mut Definitions<'cfg>,
    variable: Inst,
    /// The type of the variable's values.
    ty: Inst,
    /// The worklist: each phi that has no operands yet.
    unfilled: Vec<Inst>,
}

impl Promotion<'_, '_> {
    /// Phase 3.
    fn replace_loads(&mut self, loads: &[(Inst, Definition)]) {
        for &(load, definition) in loads {
            let value = self.value_of(definition);
            self.edit.explain(STORED.about([load, self.variable, value])).replace(load, value);
            self.definitions.recorder.note(|| Event::Replaced { inst: load, by: value });
        }
    }

    /// Phase 4.
    fn fill_phis(&mut self, predecessors: &mut Predecessors) {
        while let Some(phi) = self.unfilled.pop() {
            let join = self.edit.block_of(phi);
            let sources =
                predecessors.entry(join).or_insert_with(|| self.edit.distinct_predecessors(join));
            let mut operands = Operands::new();
            for &source in sources.iter() {
                let value = self.value_of(self.definitions.at_end(source));
                let from = self.edit.label(source);
                operands.extend([value, from].map(Operand::Id));
                self.definitions.recorder.note(|| Event::PhiEntry { phi, value, from });
            }
            self.definitions.budget.spend_on_phi(sources.len());
            let why = PHI.about([self.variable, self.edit.label(join)]);
            self.edit.explain(why).push_operands(phi, &operands);
        }
    }

    /// Phase 5.
    fn remove_variable(&mut self, accesses: &[Inst]) {
        self.edit.explain(PROMOTED.about([self.variable]));
        self.describe_values(accesses);
        for user in self.edit.users(self.variable).collect::<Insts>() {
            // The loads that remain are in unreachable blocks.
            if self.edit.op(user) == Op::Load {
                let undefined = self.edit.undef(self.ty);
                self.edit.replace(user, undefined);
            } else {
                self.edit.remove(user);
            }
        }
        self.edit.remove(self.variable);
    }

    /// A store's value is read only now, since it may be a load that has just been replaced.
    fn value_of(&mut self, definition: Definition) -> Inst {
        let Promotion { edit, variable, ty, .. } = self;
        match definition {
            Definition::Store(store) => edit.stored_value(store).unwrap_or_default(),
            Definition::Undefined => edit.undef(*ty),
            Definition::Join(index) => {
                let join = &mut self.definitions.blocks[index];
                *join.phi.get_or_insert_with(|| {
                    let label = edit.label(join.block);
                    edit.explain(PHI.about([*variable, label]));
                    let phi = edit.insert_for(*variable, At::After(label), Op::Phi, *ty, &[]);
                    edit.copy_precision(*variable, phi);
                    self.unfilled.push(phi);
                    self.definitions.recorder.note(|| Event::Phi { phi, block: label });
                    phi
                })
            }
        }
    }

    /// Tells a debugger each value that the variable takes, now that it has no address.
    fn describe_values(&mut self, accesses: &[Inst]) {
        let (edit, variable) = (&mut self.edit, self.variable);
        for declaration in edit.debug_declarations(variable).collect::<Insts>() {
            let stored = accesses.iter().filter_map(|&it| {
                Some((edit.stored_value(it)?, place_for_store(edit, declaration, it)))
            });
            let joins = self.definitions.blocks.iter();
            let joined = joins.filter_map(|it| Some((it.phi?, edit.start_of(it.block))));
            // Finding the start walks past every variable, so it is done only for an initializer.
            let start = || edit.start_of(edit.block_of(variable));
            let initial = edit.initializer(variable).map(|value| (value, start()));
            for (value, at) in stored.chain(joined).chain(initial).collect::<Vec<_>>() {
                describe_value(edit, declaration, value, &[], at);
            }
        }
    }
}
