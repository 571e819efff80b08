//! Loads a vector once, in place of several of its lanes.
//!
//! Front ends turn each `v.x` into an access chain and a load of its own. The pass groups the loads of
//! one vector's lanes. It loads the whole where the first of them stood, and those that this dominates
//! become extracts, which `simplify-instructions` often turns into one shuffle.
//!
//! # Why it is safe
//!
//! Nothing writes the memory, so it does not matter when a lane is read. An input always has all of
//! its lanes. A buffer may be bound so that it ends within a vector, so there the last lane must be
//! read in the same block anyway. Linear time.
//!
//! ```text
//! ; Before --merge-loads
//! %input_float = OpTypePointer Input %float
//!                ...
//!        %at_y = OpAccessChain %input_float %in %one
//!           %y = OpLoad %float %at_y
//!        %at_z = OpAccessChain %input_float %in %two
//!           %z = OpLoad %float %at_z
//!
//! ; After
//! %input_float = OpTypePointer Input %float
//!                ...
//!          %21 = OpLoad %vec4 %in
//!           %y = OpCompositeExtract %float %21 1
//!           %z = OpCompositeExtract %float %21 2
//! ```

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use crate::prelude::*;
use crate::support::addresses::{Address, LaneAddress};
use crate::support::pointers::with_path;

pub static PASS: Pass = Pass {
    name: "merge-loads",
    summary: "Loads a vector once, in place of several of its lanes.",
    explanation: "Each `v.x` of an input or a uniform comes as an access chain and a load. When \
        several lanes of one vector are read, one load and an extract for each is less code and fewer \
        accesses. Memory that may be written is left alone.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::AccessChain, Op::InBoundsAccessChain],
    run,
    ..Pass::DEFAULT
};

rules! {
    LANE_OF = "lane-of-load": "{0} is a lane of {1}, which is loaded whole";
}

static QUESTION: Question =
    Question::new("Why is {subject} loaded without the rest of its vector?", |module, inst| {
        lane_loaded(module, inst).map(|_| inst)
    });

refusals! {
    ONLY_LANE = "only-lane-read": "No other load of a lane of that vector always comes before or \
        after it, so a wider load would save nothing.";
    MAY_END_EARLY = "last-lane-unread": "The vector's last lane is not read in the same block, and \
        the memory that is bound may end before it.";
}

#[inline]
fn lane_loaded(module: &Module, inst: Inst) -> Option<LaneAddress> {
    let View::Load { pointer } = module.view(inst) else { return None };
    let address = LaneAddress::of(module, pointer)?;
    (module.is_repeatable(inst) && module.memory_operands(inst).is_empty()).then_some(address)
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        let cfg = editor.cfg(func);
        // Each group has a first load, and then those of the same vector that it dominates.
        let mut groups = Vec::<SmallVec<[(Inst, LaneAddress); 2]>>::new();
        let mut latest_group = FxHashMap::<Address, usize>::default();
        for &block in cfg.dominator_order() {
            for load in editor.code(block) {
                let Some(address) = lane_loaded(editor, load) else { continue };
                let index = latest_group.entry(address.vector.clone()).or_insert(groups.len());
                match groups.get_mut(*index) {
                    Some(group) if cfg.dominates(editor.block_of(group[0].0), block) => {
                        group.push((load, address))
                    }
                    _ => {
                        *index = groups.len();
                        groups.push(smallvec![(load, address)]);
                    }
                }
            }
        }
        for group in &groups {
            match check_group(editor, group) {
                Ok(()) => merge(editor, group),
                Err(refusal) => group.iter().for_each(|it| context.inquiry.note(it.0, || refusal)),
            }
        }
    }
}

fn check_group(module: &Module, group: &[(Inst, LaneAddress)]) -> Result<(), Refusal> {
    let (first, address) = &group[0];
    let is_input = module.storage_class(address.vector.base) == Some(StorageClass::Input);
    // A whole variable needs no chain, so even one lane costs nothing, and the load may be a repeat.
    let is_free = is_input && address.vector.indices.is_empty();
    ONLY_LANE.when(!is_free && group.iter().all(|it| it.1.lane == address.lane), Inst::NONE)?;
    let reads_last = |(load, other): &(Inst, LaneAddress)| {
        Some(other.lane + 1) == module.lane_count(address.vector_type)
            && module.block_of(*load) == module.block_of(*first)
    };
    MAY_END_EARLY.when(!is_input && !group.iter().any(reads_last), Inst::NONE)
}

fn merge(editor: &mut Editor, group: &[(Inst, LaneAddress)]) {
    let (first, address) = &group[0];
    let (chain, at) = (editor.accessed_pointer(*first), At::Before(*first));
    let mut edit = editor.because(LANE_OF.about([*first]));
    let pointer = address.vector_pointer(&mut edit, chain, at);
    let whole = edit.insert_for(*first, at, Op::Load, address.vector_type, &[pointer.into()]);
    edit.amend(LANE_OF.about([*first, whole]));
    for (load, address) in group {
        let chain = edit.accessed_pointer(*load);
        edit.explain(LANE_OF.about([*load, whole]));
        edit.rewrite(*load, Op::CompositeExtract, &with_path([whole], &[address.lane]));
        edit.remove_if_unused(chain);
    }
}
