//! Reads a local copy's contents from where they were copied from.
//!
//! An array that is indexed at run time must be in memory. So compilers copy it into a local
//! first, even when it came from memory, and `ssa-rewrite` can't remove that local.
//!
//! ```text
//! ; Before --copy-propagate-arrays
//!    %copy = OpVariable %local_triple Function
//!   %table = OpAccessChain %uniform_table %uniforms %zero
//!  %loaded = OpLoad %Table %table
//!     %all = OpCopyLogical %Triple %loaded
//!            OpStore %copy %all
//! %element = OpAccessChain %local_uint %copy %index
//!   %value = OpLoad %uint %element
//!
//! ; After
//!   %table = OpAccessChain %uniform_table %uniforms %zero
//! %element = OpAccessChain %uniform_uint %table %index
//!   %value = OpLoad %uint %element
//! ```
//!
//! # Why it is safe
//!
//! Each read of the local becomes a read of the source, at the same point and with the same
//! indices. [`plan`] has a condition for each way in which the two could differ:
//!
//! - The local is stored once, whole, before every read. One that is filled element by element
//!   is first given such a store.
//! - What is stored is a faithful copy of some memory, though it may have been taken apart and put
//!   together again, as happens when a buffer's type and a local's differ in layout.
//! - Nothing writes the source's kind of memory while the function runs, or the source is a
//!   read-only buffer.
//! - What is finally loaded has one type in both.
//! - The read of the source does not depend on which invocations run it, since it moves down.
//!
//! A copy of a constant has no source to read. It becomes the local's initializer, which runs once
//! however deep in a loop the store was, and locals with the same one are merged. Linear time.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::prelude::*;
use crate::support::copies::{self, split_local_copies};
use crate::support::debug_values::{describe_alias, redeclare};
use crate::support::fills::{self, gather_fills};
use crate::support::pointers::other_access;

pub static PASS: Pass = Pass {
    name: "copy-propagate-arrays",
    summary: "Indexes the original instead of a local copy of it.",
    explanation: "An array that is indexed at run time must be in memory, so compilers copy it \
        into a local first, even from a uniform buffer. If the copy is never changed, and neither \
        is the original, the reads can go to the original and the copy dies. A copy of a constant \
        becomes the variable's initializer, and equal ones are shared.",
    rules: &[RULES, copies::RULES, fills::RULES],
    needs: &[Op::Variable],
    questions: &[&QUESTION],
    run,
    ..Pass::DEFAULT
};

rules! {
    UNCHANGED_COPY = "unchanged-copy": "{0} is an unchanged copy of what {1} points to";
    CONSTANT_COPY = "constant-copy": "{0} only ever holds the constant {1}";
    SAME_CONSTANT = "same-constant": "{0} holds the same constant as {1}";
}

static QUESTION: Question =
    Question::new("Why is {subject} not replaced by what it copies?", |module, inst| {
        let is_local = module.op(inst) == Op::Variable && module.func_of(inst).is_some();
        let is_array = module.op(module.pointee(inst)) == Op::TypeArray;
        (is_local && is_array && is_stored_whole(module, inst)).then_some(inst)
    })
    .done_when(|run| !is_stored_whole(run.after, run.subject));

fn is_stored_whole(module: &Module, variable: Inst) -> bool {
    module.uses(variable).any(|it| module.access(it) == Access::Store)
}

refusals! {
    CHANGED = "copy-changes": "{subject} is stored to more than once, as at {line}, so it is no unchanged copy.";
    USED_EARLIER = "used-before-copy": "{line} may run before the store that fills {subject}.";
    NOT_A_COPY = "not-a-copy": "The pass can't trace the stored value {culprit} back to one plain load.";
    PUSH_CONSTANT = "copy-of-push-constant": "{line} reads a push constant, which may be indexed only by values that all invocations share.";
    SOURCE_CHANGES = "source-changes": "{line} reads a kind of memory that may be written while the function runs, so the original may change after it is copied.";
    OTHER_TYPE = "copy-has-other-type": "{line} needs the local's type, and the original has another.";
    CONVERGENT = "copy-is-convergent": "{line} depends on which invocations run it together, so its read can't move down to {other_line}.";
}

fn run(editor: &mut Editor, context: &Context) {
    let (mut positions, inquiry) = (InstMap::default(), &context.inquiry);
    for &func in context.funcs {
        split_local_copies(editor, func);
        gather_fills(editor, func);
        let (mut tables, facts) = (Tables::default(), OnceCell::new());
        for variable in editor.locals(func).collect::<Insts>() {
            let Some(store) = inquiry.check(variable, only_store(editor, variable)) else {
                continue;
            };
            let value = store.and_then(|store| editor.stored_value(store)).unwrap_or_default();
            match (store, editor.initializer(variable)) {
                (None, None) => {}
                (None, Some(constant)) => share_table(editor, &mut tables, variable, constant),
                // A read before the store was undefined, so it may as well give the constant.
                (Some(store), None) if editor.is_constant(value) => {
                    let mut edit = editor.because(CONSTANT_COPY.about([variable, value]));
                    edit.push_operands(variable, &[value.into()]);
                    edit.remove(store);
                    share_table(editor, &mut tables, variable, value);
                }
                (Some(store), _) => {
                    let facts = facts.get_or_init(|| Facts::new(editor, func, &mut positions));
                    let plan = plan(editor, facts, &positions, variable, store);
                    if let Some(plan) = inquiry.check(variable, plan) {
                        propagate(editor, variable, store, plan);
                    }
                }
            }
        }
    }
}

/// The store of the whole variable, if there is one, provided that every other use only reads.
fn only_store(module: &Module, variable: Inst) -> Result<Option<Inst>, Refusal> {
    let mut store = None;
    for (operand @ Use { user, position }, access) in module.uses_through_chains(variable) {
        let only_locates = module.op(user) == Op::ImageTexelPointer && position == 0;
        match access {
            Access::Store => {
                let is_partial = module.accessed_pointer(user) != variable;
                CHANGED.when(is_partial || store.replace(user).is_some(), user)?;
            }
            Access::Load | Access::Chain => {}
            // Interpolation, the one derivative that takes a pointer, only reads through it.
            Access::Other if only_locates || module.effect(user) == Effect::Derivative => {}
            Access::Other => return Err(other_access(module, operand)),
        }
    }
    Ok(store)
}

/// The first local that is never written, for each type, initializer and precision.
type Tables = FxHashMap<(Inst, Inst, bool), Inst>;

fn share_table(editor: &mut Editor, tables: &mut Tables, variable: Inst, constant: Inst) {
    let is_relaxed = editor.marks(variable).contains(Marks::RELAXED_PRECISION);
    let first = *tables.entry((editor.ty(variable), constant, is_relaxed)).or_insert(variable);
    if first != variable {
        let mut edit = editor.because(SAME_CONSTANT.about([variable, first]));
        redeclare(&mut edit, variable, first);
        edit.replace(variable, first);
    }
}

/// What is worked out once for a function, when it first has a candidate.
struct Facts {
    func: Func,
    /// The kinds of memory that it may write.
    written: Memory,
    convergence: Convergence,
}

impl Facts {
    /// Also numbers the function's instructions in `positions`.
    fn new(module: &Module, func: Func, positions: &mut InstMap<u32>) -> Facts {
        // What other functions do is not looked into here.
        let (summaries, mut written) = (Summaries::unknown(), Memory::empty());
        for (inst, position) in module.body(func).zip(0..) {
            positions[inst] = position;
            module.for_each_write(inst, &summaries, |write| {
                written |= match write {
                    Write::Pointee(pointer) | Write::Root(pointer) => module.root(pointer).memory,
                    Write::Everything(memory) => memory,
                }
            });
        }
        Facts { func, written, convergence: Convergence::new(func) }
    }
}

/// Memory, as a pointer and the members to select from there.
struct Source {
    /// A load that the copy was made with.
    load: Inst,
    pointer: Inst,
    path: SmallVec<[u32; 4]>,
}

struct Plan {
    source: Source,
    class: StorageClass,
    /// The variable and then each chain on it, with the type that it points to in the source.
    pointees: Vec<(Inst, Inst)>,
}

fn plan(
    editor: &Editor,
    facts: &Facts,
    positions: &InstMap<u32>,
    variable: Inst,
    store: Inst,
) -> Result<Plan, Refusal> {
    let (cfg, home) = (editor.cfg(facts.func), editor.block_of(store));
    for user in editor.users(variable) {
        let block = editor.block_of(user);
        let is_later =
            cfg.dominates(home, block) && (block != home || positions[user] >= positions[store]);
        USED_EARLIER.when(!is_later, user)?;
    }

    let value = editor.stored_value(store).unwrap_or_default();
    let source = source_of(editor, value, 0).ok_or(NOT_A_COPY.at(value))?;
    let found = editor.storage_class(source.pointer).zip(type_at(editor, &source));
    let (class, ty) = found.ok_or(NOT_A_COPY.at(value))?;
    PUSH_CONSTANT.when(class == StorageClass::PushConstant, source.load)?;
    let is_written = editor.root(source.pointer).memory.intersects(facts.written)
        && !editor.is_unchanging_buffer(editor.base_of(source.pointer));
    SOURCE_CHANGES.when(is_written || editor.is_poll(source.load), source.load)?;

    let pointees = pointees_in_source(editor, variable, ty)?;
    for (Use { user, .. }, _) in editor.uses_through_chains(variable) {
        let may_sink = facts.convergence.may_sink(editor, source.load, editor.block_of(user));
        CONVERGENT.at(source.load).with_other(user).when(!may_sink)?;
    }
    Ok(Plan { source, class, pointees })
}

/// The memory that a value is a faithful copy of.
fn source_of(module: &Module, value: Inst, depth: u32) -> Option<Source> {
    const DEEPEST: u32 = 12;
    let depth = (depth < DEEPEST).then_some(depth + 1)?;
    match module.view(value) {
        View::Load { pointer } => {
            let is_plain =
                module.effect(value) == Effect::Reads && module.memory_operands(value).is_empty();
            is_plain.then(|| Source { load: value, pointer, path: SmallVec::new() })
        }
        View::Extract { composite, path } => {
            let mut source = source_of(module, composite, depth)?;
            source.path.extend_from_slice(path);
            Some(source)
        }
        // Part n must be member n of one and the same whole, and that whole must have no more.
        View::Construct { parts } => {
            let mut wholes = parts.iter().zip(0..).map(|(&part, member)| {
                let mut source = source_of(module, part, depth)?;
                (source.path.pop() == Some(member)).then_some(source)
            });
            let whole = wholes.next()??;
            let ty = type_at(module, &whole)?;
            let is_alike = module.op(ty) == module.op(module.ty(value))
                && module.member_count(ty) == Some(parts.len() as u32);
            let is_same = |it: Source| it.pointer == whole.pointer && it.path == whole.path;
            (is_alike && wholes.all(|it| it.is_some_and(is_same))).then_some(whole)
        }
        View::Copy { source } => source_of(module, source, depth),
        _ => source_of(module, module.logical_copy_source(value)?, depth),
    }
}

fn type_at(module: &Module, source: &Source) -> Option<Inst> {
    let whole = module.pointee(source.pointer).some()?;
    source.path.iter().try_fold(whole, |ty, &member| module.member_type(ty, member))
}

/// Follows the chains on a variable as if it had the type `ty`. Each read must keep its type.
fn pointees_in_source(
    module: &Module,
    variable: Inst,
    ty: Inst,
) -> Result<Vec<(Inst, Inst)>, Refusal> {
    let mut pointees = vec![(variable, ty)];
    let mut done = 0;
    while let Some(&(pointer, pointee)) = pointees.get(done) {
        for operand @ Use { user, .. } in module.uses(pointer) {
            match module.access(operand) {
                Access::Chain => {
                    // Only a struct's members differ in type, and its index is a constant.
                    let part = |ty, &index| {
                        module.member_type(ty, module.int_value(index).unwrap_or(0) as u32)
                    };
                    let reached = module.indices(user).iter().try_fold(pointee, part);
                    pointees.push((user, reached.ok_or(OTHER_TYPE.at(user))?));
                }
                Access::Store => {}
                _ => OTHER_TYPE.when(pointee != module.pointee(pointer), user)?,
            }
        }
        done += 1;
    }
    Ok(pointees)
}

fn propagate(editor: &mut Editor, variable: Inst, store: Inst, plan: Plan) {
    let Plan { source, class, pointees } = plan;
    let [(_, whole), ref chains @ ..] = pointees[..] else { return };
    let value = editor.stored_value(store).unwrap_or_default();
    let mut edit = editor.because(UNCHANGED_COPY.about([variable, source.pointer]));

    // A pointer to just what was copied takes the variable's place.
    let mut pointer = source.pointer;
    if !source.path.is_empty() {
        let mut operands: Operands = smallvec![pointer.into()];
        operands.extend(source.path.iter().map(|&index| edit.uint(index).into()));
        let ty = edit.pointer_type(class, whole);
        pointer = edit.insert_for(variable, At::Before(store), Op::AccessChain, ty, &operands);
        edit.copy_uniformity(source.pointer, pointer);
    }
    // The chains now lead into the source's storage class, and `NonUniform` must reach the loads.
    for &(chain, pointee) in chains {
        let ty = edit.pointer_type(class, pointee);
        edit.set_type(chain, ty);
        edit.copy_uniformity(pointer, chain);
    }
    describe_alias(&mut edit, variable, pointer, At::Before(store));
    edit.remove(store);
    if edit.marks(pointer).contains(Marks::NON_UNIFORM) {
        let loads: Insts = edit.accesses(variable, Access::Load).collect();
        loads.into_iter().for_each(|load| edit.copy_uniformity(pointer, load));
    }
    // Not the debug instructions too: some may come before the new pointer.
    for Use { user, position } in edit.uses(variable).collect::<Vec<_>>() {
        edit.set_operand(user, position, pointer);
    }
    edit.remove(variable);
    edit.remove_if_unused(value);
}
