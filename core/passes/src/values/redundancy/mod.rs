//! Global value numbering: an instruction that repeats one that dominates it is replaced.
//!
//! ```text
//! ; Before --redundancy-elimination
//!   %sum = OpIAdd %uint %input %input2
//!          OpStore %out %sum
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//! %again = OpIAdd %uint %input2 %input
//!          OpStore %out2 %again
//!          OpBranch %merge
//! %merge = OpLabel
//!
//! ; After
//!   %sum = OpIAdd %uint %input %input2
//!          OpStore %out %sum
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//!          OpStore %out2 %sum
//!          OpBranch %merge
//! %merge = OpLabel
//! ```
//!
//! # How it works
//!
//! A hash table holds each computation seen so far, by its opcode, type and operands. The first
//! instruction with that content is the *value number* of all its repeats. A repeat is replaced at
//! once, so its users have the same operands as the first one's, and are found to be repeats too.
//!
//! One block *dominates* another if every path to the other goes through it. Blocks are visited in
//! the dominator tree's preorder, so once an instruction fails to dominate the current block it
//! dominates no later one. One table entry for each computation is then enough. Linear time.
//!
//! # Why it is safe
//!
//! In SSA form an operand never changes, so an instruction without effects gives the same result each
//! time. The earlier one has run on every path to the repeat, so its result is there to be used.
//!
//! # What it leaves alone
//!
//! Whatever depends on more than its operands: a load from memory that may change, which is for
//! `store-cache`, a call, or a subgroup operation. Instructions with different decorations. And two
//! repeats in the arms of an `if`, since neither dominates the other. Those are for [`partial`].

pub mod partial;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use partial::Hoister;

use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "redundancy-elimination",
    aliases: &["local-redundancy-elimination"],
    summary: "Reuses a value instead of computing it again.",
    explanation: "Two instructions with the same opcode, operands and decorations give the same \
        result if they have no effects. When the first is on every path to the second, the second \
        can go. That includes loads from memory that nothing writes. Derivatives and images are \
        reused only within a block, and subgroup operations never.",
    rules: &[RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::ValueNumbering),
    run: |editor, context| eliminate(editor, context, |_| None),
    ..Pass::DEFAULT
};

rules! {
    REPEATED = "repeated": "{0} repeats {1}, which always runs first";
}

static QUESTION: Question = Question::new("Why is {subject} computed again?", |module, inst| {
    earlier_twin(module, inst).map(|_| inst)
})
.if_unvisited(|editor, inst| check_twins(editor, inst, earlier_twin(editor, inst)?).err());

refusals! {
    NOT_DOMINATED = "twin-does-not-dominate": "{culprit} computes the same, but does not run on every \
        path to here.";
    OTHER_BLOCK = "twin-in-other-block": "{culprit} looks the same, but is in another block. An image, \
        a derivative or a phi is reused only within its own.";
    MORE_INVOCATIONS = "twin-before-reconvergence": "{culprit} is the same pointer, but more \
        invocations may be together here, and its index need not be uniform among them.";
    DECORATIONS = "twin-has-other-decorations": "{culprit} has the same operands, but other decorations.";
    MEMORY = "memory-may-change": "{culprit} has the same operands, but this pass reuses a read only \
        from memory that nothing can write.";
    EFFECTS = "not-repeatable": "{culprit} has the same operands, but such an instruction may have \
        effects, or depend on more than its operands.";
}

/// `new_hoister` gives what deals with the twins of a function that do not dominate each other.
fn eliminate(editor: &mut Editor, context: &Context, new_hoister: fn(Func) -> Option<Hoister>) {
    // Each computation's hash, and the latest instruction that makes it and was kept.
    let mut table = HashTable::<(u64, Inst)>::with_capacity(editor.inst_count().min(256));
    for &func in context.funcs {
        let (cfg, convergence) = (editor.cfg(func), Convergence::new(func));
        let mut hoister = new_hoister(func);
        for &block in cfg.dominator_order() {
            let mut cursor = editor.code(block).next();
            while let Some(inst) = cursor {
                cursor = editor.next_code(inst);
                let Some(reach) = reach(editor, inst) else { continue };
                let hash = hash(editor, inst);
                let is_same = |&(other_hash, other): &(u64, Inst)| {
                    other_hash == hash
                        && computes_same(editor, inst, other)
                        && editor.have_same_decorations(inst, other)
                };
                match table.entry(hash, is_same, |&(hash, _)| hash) {
                    Entry::Vacant(entry) => {
                        entry.insert((hash, inst));
                        context.recorder.note(|| Event::Numbered { inst, displaced: None });
                    }
                    Entry::Occupied(mut entry) => {
                        let (_, earlier) = entry.get_mut();
                        let outcome =
                            match check_reuse(editor, &cfg, &convergence, *earlier, inst, reach) {
                                Ok(()) => {
                                    let why = REPEATED.about([inst, *earlier]);
                                    editor.because(why).replace(inst, *earlier);
                                    Ok(())
                                }
                                Err(refusal)
                                    if refusal.is(&NOT_DOMINATED)
                                        && editor.func_of(*earlier) == Some(func)
                                        && let Some(hoister) = &mut hoister =>
                                {
                                    hoister.merge(editor, &cfg, &convergence, [*earlier, inst])
                                }
                                refused => refused,
                            };
                        if context.inquiry.check(inst, outcome).is_some() {
                            context.recorder.note(|| Event::Replaced { inst, by: *earlier });
                        } else {
                            context
                                .recorder
                                .note(|| Event::Numbered { inst, displaced: Some(*earlier) });
                            *earlier = inst;
                        }
                    }
                }
            }
        }
    }
}

/// How far from an instruction its result can stand in for a repeat.
#[derive(PartialEq)]
enum Reach {
    Block,
    Function,
}

/// `None` if a repeat may give another result.
///
/// SPIR-V wants an image to be used in the block that makes it. A derivative depends on which
/// neighbouring pixels run its block, and a phi on the edge by which its block was entered.
#[inline]
fn reach(module: &Module, inst: Inst) -> Option<Reach> {
    if module.is_repeatable(inst) {
        return Some(if module.is_image_or_sampler(inst) { Reach::Block } else { Reach::Function });
    }
    (module.op(inst) == Op::Phi || module.effect(inst) == Effect::Derivative)
        .then_some(Reach::Block)
}

/// Whether the result of `earlier` may be used where its repeat stands.
#[inline]
fn check_reuse(
    editor: &Editor,
    cfg: &Cfg,
    convergence: &Convergence,
    earlier: Inst,
    repeat: Inst,
    reach: Reach,
) -> Result<(), Refusal> {
    let (home, block) = (editor.block_of(earlier), editor.block_of(repeat));
    if home == block {
        return Ok(());
    }
    let dominates = editor.parent(home) == editor.parent(block) && cfg.dominates(home, block);
    NOT_DOMINATED.when(!dominates, earlier)?;
    OTHER_BLOCK.when(reach == Reach::Block, earlier)?;
    // The accesses through a pointer stay where they are, so it is as if the pointer moved to them.
    let is_tied = editor.is_pointer(repeat) && !convergence.may_sink(editor, earlier, block);
    MORE_INVOCATIONS.when(is_tied, earlier)
}

/// The nearest instruction above this one that a reader would take for the same computation.
fn earlier_twin(module: &Module, inst: Inst) -> Option<Inst> {
    let is_computed = module.kind(module.block_of(inst)) == BlockKind::Basic
        && !matches!(module.op(module.ty(inst)), Op::Nop | Op::TypeVoid)
        && module.op(inst) != Op::Variable;
    let above = module.body(module.func_of(inst).filter(|_| is_computed)?);
    above.take_while(|&it| it != inst).filter(|&it| computes_same(module, inst, it)).last()
}

/// What keeps two twins from even meeting in the table.
fn check_twins(module: &Module, inst: Inst, twin: Inst) -> Result<(), Refusal> {
    let cause = if module.effect(inst) == Effect::Reads { &MEMORY } else { &EFFECTS };
    cause.when(reach(module, inst).is_none(), twin)?;
    DECORATIONS.when(!module.have_same_decorations(inst, twin), twin)
}

/// The operands of a commutative instruction in a fixed order, so that `a + b` meets `b + a`.
fn swappable_operands(module: &Module, inst: Inst) -> Option<[Inst; 2]> {
    match module.operands(inst) {
        &[left, right] if module.is_commutative(inst) => Some([left.min(right), left.max(right)]),
        _ => None,
    }
}

fn hash(module: &Module, inst: Inst) -> u64 {
    use std::hash::BuildHasher;
    match swappable_operands(module, inst) {
        Some(operands) => rustc_hash::FxBuildHasher.hash_one((module.op(inst), operands)),
        None => module.content_hash(inst),
    }
}

fn computes_same(module: &Module, inst: Inst, other: Inst) -> bool {
    let is_swapped = || {
        (module.op(inst), module.ty(inst)) == (module.op(other), module.ty(other))
            && swappable_operands(module, inst)
                .is_some_and(|it| Some(it) == swappable_operands(module, other))
    };
    module.have_same_content(other, inst) || is_swapped()
}
