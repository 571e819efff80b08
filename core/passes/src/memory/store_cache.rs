//! Answers a load from the value last stored to, or loaded from, the same place.
//!
//! `ssa-rewrite` removes a variable altogether, and so needs to see all that touches it. Buffers,
//! outputs and arrays with run-time indices must stay in memory, but many of their loads can still
//! go. This is *store-to-load forwarding*: walk through the code, remember what each place is known
//! to hold, forget it when something may overwrite it, and answer loads from what is remembered.
//!
//! ```text
//! ; Before --store-cache
//!  %array = OpVariable %local_triple Function
//!    %at0 = OpAccessChain %local_uint %array %zero
//!    %at1 = OpAccessChain %local_uint %array %one
//!           OpStore %at0 %input
//!           OpStore %at1 %one
//!           OpSelectionMerge %merge None
//!           OpBranchConditional %condition %then %merge
//!   %then = OpLabel
//!           OpStore %at1 %two
//!           OpBranch %merge
//!  %merge = OpLabel
//!  %first = OpLoad %uint %at0
//! %second = OpLoad %uint %at1
//!    %sum = OpIAdd %uint %first %second
//!
//! ; After
//!  %array = OpVariable %local_triple Function
//!    %at0 = OpAccessChain %local_uint %array %zero
//!    %at1 = OpAccessChain %local_uint %array %one
//!           OpStore %at0 %input
//!           OpStore %at1 %one
//!           OpSelectionMerge %merge None
//!           OpBranchConditional %condition %then %merge
//!   %then = OpLabel
//!           OpStore %at1 %two
//!           OpBranch %merge
//!  %merge = OpLabel
//! %second = OpLoad %uint %at1
//!    %sum = OpIAdd %uint %input %second
//! ```
//!
//! `%first` gives the stored value, since the store in `%then` is to another element. `%second`
//! stays, since its value depends on the path taken.
//!
//! # How it works
//!
//! The remembering and forgetting is [`StoreCache`]'s, in `support/store_cache`, which has the data
//! structures and the argument that what it recalls is true. It stops at each load and store. For a
//! load it may know a *witness*: an earlier store or load whose value is still in memory. Then:
//!
//! - If the witness accessed the very same place, its value replaces the load.
//! - If it accessed a whole, in which constant indices lead to the place, the load becomes an extract.
//! - With no witness the load stays, and is the witness for later ones.
//!
//! # Why it is safe
//!
//! A witness dominates the load, which is to say that it runs before it on every path. So its value
//! is defined there. And no path between the two has anything that may write the place.
//!
//! # What it leaves alone
//!
//! - Every store. `eliminate-dead-stores` removes those that nothing reads any longer.
//! - A load whose value differs by path, since this pass makes no phis, and a load of a whole whose
//!   parts were stored one by one.
//! - A load whose witness has another type, is less precise, or was rounded as it was stored.
//! - Volatile and coherent memory, in which other invocations' writes may show at any time.
//! - Memory that nothing writes, whose repeated loads `redundancy-elimination` merges.
//!
//! # Two variants
//!
//! The idea is that of Skia's SPIR-V writer, which forgets everything at a loop or a partial store.
//! Simpler still is to forget everything at each label, and to take only local variables:
//!
//! ```text
//! ; Before --eliminate-local-single-block
//!     %x = OpVariable %local_uint Function
//!          OpStore %x %input
//! %value = OpLoad %uint %x
//!          OpStore %out %value
//!
//! ; After
//! %x = OpVariable %local_uint Function
//!      OpStore %x %input
//!      OpStore %out %input
//! ```
//!
//! Forgetting nothing where paths join is wrong. Here the output should be 2 if `%then` ran:
//!
//! ```text
//! ; Before --broken-store-cache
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
//!          OpStore %x %one
//!          OpSelectionMerge %merge None
//!          OpBranchConditional %condition %then %merge
//!  %then = OpLabel
//!          OpStore %x %two
//!          OpBranch %merge
//! %merge = OpLabel
//!          OpStore %out %one
//! ```

use crate::Fidelity;
use crate::prelude::*;
use crate::support::pointers::{NOT_LOCAL, NOT_PLAIN_DATA, not_local, with_path};
use crate::support::store_cache::{AtLabel, Known, StoreCache, may_repeat_a_place};

pub static PASS: Pass = Pass {
    name: "store-cache",
    summary: "Replaces a load with the value last stored to the same place.",
    explanation: "It remembers what was stored to or loaded from each variable, member and \
        element, in any kind of memory, and answers later loads from that, also in later blocks. \
        After a conditional store, in a loop, and at a partial store, call or barrier, it forgets \
        only what may have been written. Two writable buffers may be bound to the same memory, \
        unless one is Restrict. Volatile and coherent memory is always read again.",
    rules: &[RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::StoreCache),
    needs: &[Op::Load],
    run: |editor, context| run(editor, context, AtLabel::ForgetJoinedWrites),
    ..Pass::DEFAULT
};

pub static SINGLE_BLOCK: Pass = Pass {
    name: "eliminate-local-single-block",
    summary: "Replaces loads of locals with values stored earlier in the same block.",
    explanation: "The store cache at its simplest: only for function variables, and forgetting \
        everything at each label, so control flow needs no thought.",
    rules: &[RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::StoreCache),
    needs: &[Op::Load],
    run: |editor, context| run(editor, context, AtLabel::ForgetEverything),
    ..Pass::DEFAULT
};

pub static BROKEN: Pass = Pass {
    name: "broken-store-cache",
    summary: "Deliberately wrong: a store cache that ignores control flow.",
    explanation: "This pass miscompiles on purpose, to show the behaviour check at work, and is in \
        no recipe. It is store-cache without the step that forgets a value where paths join. So \
        after an if, or at the top of a loop, it still believes the value from before. Its output \
        is valid SPIR-V, which is why validation alone is not enough.",
    fidelity: Fidelity::Wrong,
    rules: &[RULES],
    questions: &[&QUESTION],
    algorithm: Some(Algorithm::StoreCache),
    needs: &[Op::Load],
    run: |editor, context| run(editor, context, AtLabel::IgnoreJoins),
    ..Pass::DEFAULT
};

rules! {
    STORED = "stored": "load {0} gives {1}, which was stored through {2}";
    LOADED = "loaded": "load {0} gives the same as load {1}";
    PART = "part-of-known": "load {0} reads a part of {1}, which is still in memory";
}

static QUESTION: Question = Question::new("Why is this load not forwarded?", |module, inst| {
    (module.op(inst) == Op::Load).then_some(inst)
})
.always_asked();

refusals! {
    OTHER_TYPE = "other-type": "The memory holds {culprit}, but that has another type than the load.";
    LESS_PRECISE = "less-precise": "The earlier load {culprit} has relaxed precision, and this one needs full precision.";
    ROUNDED_FOR_STORE = "rounded-for-store": "The stored value {culprit} has a rounding mode, so nothing but stores may use it.";
}

/// A forwarded index can show two pointers to be the same, which takes another round.
const ROUNDS: usize = 4;

fn run(editor: &mut Editor, context: &Context, at_label: AtLabel) {
    let (mut summaries, inquiry) = (None, &context.inquiry);
    for &func in context.funcs {
        if !inquiry.is_open() && !may_repeat_a_place(editor, func, Op::Load) {
            continue;
        }
        // They say what each callee may write.
        let summaries = summaries.get_or_insert_with(|| Summaries::new(editor));
        for _ in 0..ROUNDS {
            let cache = StoreCache::new(editor, func, summaries, at_label, inquiry);
            if !forward_loads(editor, cache.recorded_by(editor, &context.recorder), context) {
                break;
            }
        }
    }
}

/// One walk over a function. Says whether a pointer or an index was replaced.
fn forward_loads(editor: &mut Editor, mut cache: StoreCache, context: &Context) -> bool {
    let inquiry = &context.inquiry;
    let takes_only_locals = cache.at_label == AtLabel::ForgetEverything;
    let mut changed_address = false;
    while let Some((access, place)) = cache.next_access(editor) {
        let View::Load { pointer } = editor.view(access) else {
            cache.record_store(access, place);
            continue;
        };
        if takes_only_locals && cache.places.root(place).memory != Memory::LOCAL {
            let variable = editor.base_of(pointer);
            inquiry.note(access, || not_local(editor, variable).unwrap_or(NOT_LOCAL.at(variable)));
            continue;
        }
        let Some(known) = cache.recall(place) else {
            inquiry.note(access, || cache.explain_miss(editor, place));
            cache.record_load(access, place);
            continue;
        };
        let is_chain = |user| matches!(editor.view(user), View::AccessChain { .. });
        let is_address = editor.is_pointer(access) || editor.users(access).any(is_chain);
        let is_forwarded = inquiry.check(access, forward(editor, access, &known)).is_some();
        if is_forwarded {
            context.recorder.note(|| Event::Replaced { inst: access, by: known.value(editor) });
            changed_address |= is_address;
        }
        // A load that stays, if only as an extract, is a witness of exactly this place.
        if !is_forwarded || !known.path.is_empty() {
            cache.record_load(access, place);
        }
    }
    changed_address
}

/// Replaces a load with the value that memory is known to hold, or with a part of that.
fn forward(editor: &mut Editor, load: Inst, known: &Known) -> Result<(), Refusal> {
    let value = known.value(editor);
    let was_loaded = value == known.witness;
    // A device may have read fewer bits for a relaxed load than memory holds.
    let is_relaxed = |inst| editor.marks(inst).contains(Marks::RELAXED_PRECISION);
    LESS_PRECISE.when(was_loaded && is_relaxed(value) && !is_relaxed(load), value)?;
    // A conversion with a rounding mode may feed nothing but stores.
    let rounding = editor.decoration(value, spirv::Decoration::FPRoundingMode);
    ROUNDED_FOR_STORE.when(rounding.is_some(), value)?;

    if known.path.is_empty() {
        OTHER_TYPE.when(editor.ty(value) != editor.ty(load), value)?;
        // The witness of an initializer is the variable, which is its own pointer.
        let pointer = editor.accessed_pointer(known.witness).some().unwrap_or(known.witness);
        let why = if was_loaded {
            LOADED.about([load, value])
        } else {
            STORED.about([load, value, pointer])
        };
        editor.because(why).replace(load, value);
    } else {
        NOT_PLAIN_DATA.when(!editor.is_plain_data(editor.ty(value)), editor.ty(value))?;
        let operands = with_path([value], &known.path);
        editor.because(PART.about([load, value])).rewrite(load, Op::CompositeExtract, &operands);
    }
    Ok(())
}
