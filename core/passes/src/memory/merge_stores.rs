//! Joins the stores that fill one place into a store of the whole.
//!
//! `position = p; position.y = -p.y;` stores twice, and `color.r = r; color.g = g; ...` once for each
//! lane. The pass goes through each block with a list of the stores that nothing has read yet. A
//! store into a part of a listed one changes that one's value with an insert. Stores to all lanes of a
//! vector become one store of a construct.
//!
//! The joined store stands where the last of them stood. Nothing between could read the memory or
//! write it in another way, so no one can tell that the earlier ones were put off. Linear time.
//!
//! ```text
//! ; Before --merge-stores
//! %output_float = OpTypePointer Output %float
//!                 ...
//!                 OpStore %out %input
//!         %at_y = OpAccessChain %output_float %out %one
//!                 OpStore %at_y %half
//!
//! ; After
//! %output_float = OpTypePointer Output %float
//!                 ...
//!           %17 = OpCompositeInsert %vec4 %half %input 1
//!                 OpStore %out %17
//! ```

use crate::prelude::*;
use crate::support::addresses::{Address, LaneAddress};
use crate::support::pointers::with_path;

pub static PASS: Pass = Pass {
    name: "merge-stores",
    summary: "Joins the stores that fill one place into a store of the whole.",
    explanation: "A store to a part of what was just stored can change that value instead, so \
        that memory is written once. Likewise, a store to each lane of a vector is one store of the \
        vector. The stores must be in one block, with nothing between that may read them.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::Store],
    run,
    ..Pass::DEFAULT
};

rules! {
    PART_OF_STORE = "part-of-store": "{0} is a part of what was just stored to {1}";
    ALL_LANES = "all-lanes-stored": "the store through {0} is the last of one to each lane";
}

static QUESTION: Question = Question::new("Why is this lane stored on its own?", |module, inst| {
    let View::Store { pointer, .. } = module.view(inst) else { return None };
    LaneAddress::of(module, pointer).map(|_| inst)
})
.done_when(|run| {
    !run.stays(run.subject)
        || run.after.accessed_pointer(run.subject) != run.before.accessed_pointer(run.subject)
})
.if_unvisited(|_, _| Some(NO_OTHER_STORES.at(Inst::NONE)));

refusals! {
    NO_OTHER_STORES = "no-other-stores": "The rest of its vector is not stored in the same block, or \
        something between the stores may access the memory.";
}

/// How many stores are kept in mind, since each new one is compared with them all.
const WINDOW: usize = 8;

struct Store {
    inst: Inst,
    address: Address,
    root: Root,
}

/// The stores of a block that could still be put off.
type Unread = SmallVec<[Store; WINDOW]>;

fn run(editor: &mut Editor, context: &Context) {
    let mut unread = Unread::new();
    for &func in context.funcs {
        let mut cursor = editor.body(func).next();
        while let Some(inst) = cursor {
            let next_block = || editor.code(editor.next_block(editor.block_of(inst))?).next();
            cursor = editor.next_code(inst).or_else(next_block);
            if unread.is_empty() && editor.op(inst) != Op::Store {
                continue;
            }
            match (editor.effect(inst), editor.view(inst)) {
                (Effect::Writes { .. }, View::Store { pointer, .. }) if is_plain(editor, inst) => {
                    let (address, root) = (Address::of(editor, pointer), editor.root(pointer));
                    add_store(editor, &mut unread, Store { inst, address, root });
                }
                (Effect::Reads, View::Load { pointer }) => {
                    let read = editor.root(pointer);
                    unread.retain(|store| !store.root.may_overlap(read));
                }
                // An image may be bound to the memory of a buffer.
                (Effect::Pure | Effect::Derivative, _) => {
                    if editor.id_operands(inst).any(|(_, it)| editor.is_image_or_sampler(it)) {
                        unread.retain(|store| !store.root.memory.contains(Memory::BUFFER));
                    }
                }
                _ => unread.clear(),
            }
        }
    }
}

fn is_plain(module: &Module, store: Inst) -> bool {
    let pointer = module.accessed_pointer(store);
    module.memory_operands(store).is_empty()
        && !module.is_coherent(pointer)
        && module.is_plain_data(module.pointee(pointer))
}

fn add_store(editor: &mut Editor, unread: &mut Unread, mut store: Store) {
    if !merge_into_whole(editor, unread, &mut store) {
        merge_lanes(editor, unread, &mut store);
    }
    // An earlier store can't be put off past one that may write the same memory.
    let pointer = editor.accessed_pointer(store.inst);
    unread.retain(|earlier| {
        let other = editor.accessed_pointer(earlier.inst);
        !earlier.root.may_overlap(store.root)
            || earlier.root.pointer == store.root.pointer
                && !editor.is_array_of_buffers(editor.pointee(store.root.pointer))
                && Places::surely_differ(editor, other, pointer)
    });
    if unread.len() == WINDOW {
        unread.remove(0);
    }
    unread.push(store);
}

/// If `store` writes a part of an unread one, makes it write the whole. Says whether it did.
fn merge_into_whole(editor: &mut Editor, unread: &mut Unread, store: &mut Store) -> bool {
    let found = unread.iter().enumerate().find_map(|(place, whole)| {
        let ty = editor.pointee(editor.accessed_pointer(whole.inst));
        let path = whole.address.path_to(editor, &store.address, ty)?;
        (!path.is_empty()).then_some((place, ty, path))
    });
    let Some((place, ty, path)) = found else { return false };
    let whole = unread.remove(place);
    let [chain, pointer] = [store.inst, whole.inst].map(|it| editor.accessed_pointer(it));
    let values = [store.inst, whole.inst].map(|it| editor.stored_value(it).unwrap_or_default());
    let mut edit = editor.because(PART_OF_STORE.about([chain, pointer]));
    let (at, operands) = (At::Before(store.inst), with_path(values, &path));
    let changed = edit.insert_for(store.inst, at, Op::CompositeInsert, ty, &operands);
    edit.rewrite(store.inst, Op::Store, &[pointer.into(), changed.into()]);
    edit.remove(whole.inst);
    edit.remove_if_unused(chain);
    store.address = whole.address;
    true
}

/// If `store` writes the one lane of a vector that no unread store does, makes it write them all.
fn merge_lanes(editor: &mut Editor, unread: &mut Unread, store: &mut Store) -> Option<()> {
    let chain = editor.accessed_pointer(store.inst);
    let own = LaneAddress::of(editor, chain)?;
    let store_to = |lane| {
        let mut all = std::iter::once(&*store).chain(unread.iter());
        let is_to_lane = |other: &&Store| {
            own.vector
                .path_to(editor, &other.address, own.vector_type)
                .is_some_and(|it| it[..] == [lane])
        };
        all.find(is_to_lane).map(|it| it.inst)
    };
    let stores: Insts =
        (0..editor.lane_count(own.vector_type)?).map(store_to).collect::<Option<_>>()?;
    let values: Operands =
        stores.iter().filter_map(|&it| Some(editor.stored_value(it)?.into())).collect();
    let chains: Insts = stores.iter().map(|&it| editor.accessed_pointer(it)).collect();
    unread.retain(|other| !stores.contains(&other.inst));

    let (mut edit, at) = (editor.because(ALL_LANES.about([chain])), At::Before(store.inst));
    let vector = edit.insert_for(store.inst, at, Op::CompositeConstruct, own.vector_type, &values);
    let pointer = own.vector_pointer(&mut edit, chain, at);
    edit.rewrite(store.inst, Op::Store, &[pointer.into(), vector.into()]);
    stores.into_iter().filter(|&it| it != store.inst).for_each(|it| edit.remove(it));
    chains.into_iter().for_each(|it| edit.remove_if_unused(it));
    store.address = own.vector;
    Some(())
}
