//! Splits a local struct or array into one variable for each member.
//!
//! This is known as *scalar replacement of aggregates*. If only constants ever index an aggregate,
//! its members are separate variables in all but name. Once they really are, each is loaded and
//! stored whole, and `ssa-rewrite` can turn it into values.
//!
//! ```text
//! ; Before --scalar-replacement
//!   %pair = OpVariable %local_pair Function
//!  %first = OpAccessChain %local_uint %pair %zero
//! %second = OpAccessChain %local_uint %pair %one
//!           OpStore %first %one
//!           OpStore %second %two
//!      %a = OpLoad %uint %first
//!      %b = OpLoad %uint %second
//!
//! ; After
//! %pair_0 = OpVariable %local_uint Function
//! %pair_1 = OpVariable %local_uint Function
//!           OpStore %pair_0 %one
//!           OpStore %pair_1 %two
//!      %a = OpLoad %uint %pair_0
//!      %b = OpLoad %uint %pair_1
//! ```
//!
//! # How it works
//!
//! 1. [`members_to_keep`] looks at each use of the variable, to see whether it can be split, and
//!    which members are ever read. Only those get a variable, a *part*.
//! 2. [`Split`] points each use at the parts. An access chain loses its first index. A store of the
//!    whole becomes an extract and a store for each part. A load of the whole becomes loads of the
//!    parts, which are put together again only if something needs the whole.
//! 3. A part that is itself an aggregate goes on the worklist, to be split in turn.
//!
//! # Why it is safe
//!
//! Every pointer into the variable starts with a constant index, so it is known which member it
//! leads into, and it can't leave that member. So no one can tell that the members no longer lie
//! side by side. Kernels do have pointer arithmetic, and there a member's pointer must not escape.
//!
//! # What it leaves alone
//!
//! - A variable with a run-time index, or one that is volatile or passed whole to a call.
//! - One that is only ever moved whole. `ssa-rewrite` needs less code for that, unless it holds a
//!   resource and would need a phi.
//! - A long array that is moved whole, since each move would become an instruction for each element.

use spirv::{Capability, Decoration, StorageClass};

use crate::prelude::*;
use crate::support::copies::{self, split_local_copies};
use crate::support::debug_values::describe_store;
use crate::support::pointers::{
    UNKNOWN_INDEX, UNKNOWN_LENGTH, VOLATILE, is_own_variable, new_local, not_local, other_access,
    with_path,
};

pub static PASS: Pass = Pass {
    name: "scalar-replacement",
    summary: "Splits local structs and arrays into a variable for each member.",
    explanation: "When a local aggregate is only indexed by constants, its members are separate \
        variables in all but name. Splitting it lets ssa-rewrite turn each into values, and frees \
        textures and samplers from the structs that HLSL puts them in. Members that are never read \
        get no variable. A run-time index, or passing the variable to a call, keeps it whole.",
    argument: Some(Argument {
        form: "N",
        help: "An array that is loaded or stored whole is split into N variables at most: 100 by default, and 0 for no limit.",
        accepts: |argument| argument.parse::<u32>().is_ok(),
    }),
    rules: &[RULES, copies::RULES],
    needs: &[Op::TypeStruct, Op::TypeArray],
    questions: &[&QUESTION],
    run,
    ..Pass::DEFAULT
};

rules! {
    SPLIT = "split": "{0} is only indexed by constants, so each member can be a variable";
    UNREAD_MEMBER = "unread-member": "the member of {0} that {1} points to is never read";
}

static QUESTION: Question = Question::new("Why is {subject} not split?", |module, inst| {
    (is_own_variable(module, inst) && is_aggregate(module, inst)).then_some(inst)
})
.always_asked()
.if_unvisited(|editor, variable| not_local(editor, variable));

refusals! {
    OVER_BUDGET = "split-budget": "Splitting other variables has already grown the module to the pass's budget.";
    OPAQUE_INITIALIZER = "opaque-initializer": "The initializer {culprit} is not a constant whose members can be told apart.";
    ONLY_MOVED_WHOLE = "only-moved-whole": "{subject} is never indexed and {line} needs all of it, so splitting gains nothing; ssa-rewrite takes it whole.";
    TOO_MANY_MEMBERS = "too-many-members": "{line} moves {subject} whole, and it has more members than the pass's limit of {number}.";
}

const DEFAULT_LIMIT: u32 = 100;
/// The most operands that the `OpCompositeConstruct` for a whole load can take.
const HARD_LIMIT: u32 = 65_000;

fn run(editor: &mut Editor, context: &Context) {
    let limit = context.argument.and_then(|it| it.parse().ok()).unwrap_or(DEFAULT_LIMIT);
    let limit = if limit == 0 { HARD_LIMIT } else { limit.min(HARD_LIMIT) };
    for &func in context.funcs {
        split_local_copies(editor, func);
        let mut worklist: Insts =
            editor.locals(func).filter(|&it| is_aggregate(editor, it)).collect();
        // Types can nest so that a few of them stand for billions of members.
        let ceiling = editor.inst_bound() * 20 + HARD_LIMIT as usize * 4;
        while let Some(variable) = worklist.pop() {
            let fits = OVER_BUDGET.when(editor.inst_bound() >= ceiling, Inst::NONE);
            let members = fits.and_then(|()| members_to_keep(editor, variable, limit));
            if let Some(members) = context.inquiry.check(variable, members) {
                let parts = split(editor, variable, &members);
                worklist.extend(parts.into_iter().filter(|&part| is_aggregate(editor, part)));
            }
        }
    }
}

fn is_aggregate(module: &Module, variable: Inst) -> bool {
    matches!(module.op(module.pointee(variable)), Op::TypeStruct | Op::TypeArray)
}

type Members = SmallVec<[u32; 8]>;

/// The members that are read, in order, if the variable can be split and that is worth doing.
fn members_to_keep(module: &Module, variable: Inst, limit: u32) -> Result<Members, Refusal> {
    let ty = module.pointee(variable);
    let count = module.member_count(ty).ok_or(UNKNOWN_LENGTH.at(ty))?;
    VOLATILE.when(module.is_volatile(variable), variable)?;
    if let Some(initializer) = module.initializer(variable) {
        let has_members = matches!(
            module.op(initializer),
            Op::ConstantNull | Op::ConstantComposite | Op::SpecConstantComposite
        );
        OPAQUE_INITIALIZER.when(!has_members, initializer)?;
    }

    let mut members = Members::new();
    let (mut is_indexed, mut whole_store, mut whole_load) = (false, None, None);
    for operand in module.uses(variable) {
        let user = operand.user;
        match module.access(operand) {
            Access::Chain => {
                let member = indexed_member(module, user).ok_or(UNKNOWN_INDEX.at(user))?;
                members.extend(is_read(module, user)?.then_some(member));
                is_indexed = true;
            }
            // A load that is only taken apart reads just the members that are taken.
            Access::Load => {
                for reader in module.users(user) {
                    match extracted_member(module, reader).filter(|&member| member < count) {
                        Some(member) => members.push(member),
                        None => whole_load = Some(user),
                    }
                }
            }
            Access::Store => whole_store = Some(user),
            Access::Other => return Err(other_access(module, operand)),
        }
    }

    // A struct's members are all spelled out in its type, so splitting one can't explode.
    let limit = if module.op(ty) == Op::TypeStruct { HARD_LIMIT } else { limit };
    let too_many = |culprit| TOO_MANY_MEMBERS.at(culprit).with_number(limit as usize);
    if let Some(load) = whole_load {
        // No phi can hold a resource, so one in a variable must be freed of its neighbours.
        let mut stores = module.users(variable).filter(|&user| module.op(user) == Op::Store);
        let frees_resource = module.holds_resource(ty) && stores.nth(1).is_some();
        ONLY_MOVED_WHOLE.when(!is_indexed && !frees_resource, load)?;
        too_many(load).when(count > limit)?;
        return Ok((0..count).collect());
    }
    members.sort_unstable();
    members.dedup();
    match whole_store {
        Some(store) if members.len() > limit as usize => Err(too_many(store)),
        _ => Ok(members),
    }
}

/// The member that a chain's first index selects, if that is a constant within range.
fn indexed_member(module: &Module, chain: Inst) -> Option<u32> {
    let View::AccessChain { base, indices } = module.view(chain) else { return None };
    module.member_index(module.pointee(base), *indices.first()?)
}

fn extracted_member(module: &Module, inst: Inst) -> Option<u32> {
    let View::Extract { path, .. } = module.view(inst) else { return None };
    path.first().copied()
}

/// Whether a member is read through a chain. Refuses one that could lead to its neighbours.
fn is_read(module: &Module, chain: Inst) -> Result<bool, Refusal> {
    let mut is_read = false;
    for (operand, access) in module.uses_through_chains(chain) {
        if access == Access::Other && module.has_capability(Capability::Addresses) {
            return Err(other_access(module, operand));
        }
        is_read |= matches!(access, Access::Load | Access::Other);
    }
    Ok(is_read)
}

/// Replaces a variable with a part for each of `members`, and gives the parts.
fn split(editor: &mut Editor, variable: Inst, members: &[u32]) -> Insts {
    let mut edit = editor.because(SPLIT.about([variable]));
    describe_stores(&mut edit, variable, members);
    let parts = members.iter().map(|&member| new_part(&mut edit, variable, member)).collect();
    let mut split = Split { edit, variable, members, parts };
    for user in split.edit.users(variable).collect::<Insts>() {
        match split.edit.view(user) {
            View::AccessChain { .. } => split.chain(user),
            View::Store { value, .. } => split.store(user, value),
            _ => split.load(user),
        }
    }
    split.edit.remove(variable);
    split.parts
}

/// Whether a `DebugDeclare` can say that a variable is a part of a source variable.
fn has_indices(module: &Module, declaration: Inst) -> bool {
    matches!(module.ext_inst(declaration), Some((ExtSet::ShaderDebugInfo, _)))
}

/// Tells a debugger of the stores that no part's declaration will: those to members that are never
/// read, and all of them where parts can't be declared.
fn describe_stores(edit: &mut Edit, variable: Inst, members: &[u32]) {
    let count = edit.member_count(edit.pointee(variable));
    for declaration in edit.debug_declarations(variable).collect::<Insts>() {
        let mut stores = Insts::new();
        for user in edit.users(variable) {
            let has_part = match indexed_member(edit, user) {
                Some(member) => members.binary_search(&member).is_ok(),
                None => count == Some(members.len() as u32),
            };
            match edit.op(user) {
                _ if has_part && has_indices(edit, declaration) => {}
                Op::Store => stores.push(user),
                Op::Load => {}
                _ => stores.extend(edit.accesses(user, Access::Store)),
            }
        }
        stores.into_iter().for_each(|store| describe_store(edit, declaration, store));
    }
}

/// The rewrite of one variable's uses.
struct Split<'a> {
    edit: Edit<'a>,
    variable: Inst,
    /// The members that are read, in order, and the new variable for each.
    members: &'a [u32],
    parts: Insts,
}

impl Split<'_> {
    fn chain(&mut self, chain: Inst) {
        let edit = &mut self.edit;
        let position =
            indexed_member(edit, chain).and_then(|it| self.members.binary_search(&it).ok());
        let part = position.map(|it| self.parts[it]);
        match (part, &edit.indices(chain)[1..]) {
            (Some(part), []) if edit.ty(chain) == edit.ty(part) => edit.replace(chain, part),
            (Some(part), rest) => {
                let operands: Operands = [part].iter().chain(rest).map(|&id| id.into()).collect();
                edit.rewrite(chain, edit.op(chain), &operands);
            }
            // The member is never read, so only stores and further chains use this one.
            (None, _) => {
                let users: Insts = edit.uses_through_chains(chain).map(|it| it.0.user).collect();
                edit.explain(UNREAD_MEMBER.about([self.variable, chain]));
                users.into_iter().rev().chain([chain]).for_each(|inst| edit.remove(inst));
                edit.explain(SPLIT.about([self.variable]));
            }
        }
    }

    fn store(&mut self, store: Inst, value: Inst) {
        let (edit, at) = (&mut self.edit, At::Before(store));
        for (&member, &part) in self.members.iter().zip(&self.parts) {
            let (ty, operands) = (edit.pointee(part), with_path([value], &[member]));
            let piece = edit.insert_for(store, at, Op::CompositeExtract, ty, &operands);
            edit.insert_for(store, at, Op::Store, Inst::NONE, &[part.into(), piece.into()]);
        }
        edit.remove(store);
    }

    /// The parts are loaded where the whole was, so that they see the same stores.
    fn load(&mut self, load: Inst) {
        let mut pieces: SmallVec<[Option<Inst>; 8]> = smallvec![None; self.parts.len()];
        let mut piece = |edit: &mut Edit, position: usize| {
            *pieces[position].get_or_insert_with(|| {
                let (part, at) = (self.parts[position], At::Before(load));
                let piece = edit.insert_for(load, at, Op::Load, edit.pointee(part), &[part.into()]);
                edit.copy_uniformity(load, piece);
                piece
            })
        };
        let edit = &mut self.edit;
        for reader in edit.users(load).collect::<Insts>() {
            let View::Extract { path: [member, rest @ ..], .. } = edit.view(reader) else {
                continue;
            };
            let Ok(position) = self.members.binary_search(member) else { continue };
            let (rest, piece) = (Members::from(rest), piece(edit, position));
            if rest.is_empty() {
                edit.replace(reader, piece);
            } else {
                edit.rewrite(reader, Op::CompositeExtract, &with_path([piece], &rest));
            }
        }
        if edit.is_used(load) {
            let all: Operands = (0..self.parts.len()).map(|it| piece(edit, it).into()).collect();
            edit.rewrite(load, Op::CompositeConstruct, &all);
        } else {
            edit.remove(load);
        }
    }
}

/// Declares the variable for one member, with its share of the initializer and of what describes
/// the whole.
fn new_part(edit: &mut Edit, variable: Inst, member: u32) -> Inst {
    let ty = edit.member_type(edit.pointee(variable), member).unwrap_or_default();
    let initializer = edit.initializer(variable).and_then(|whole| match edit.op(whole) {
        Op::ConstantNull => Some(edit.null(ty)),
        _ => edit.operand(whole, member as usize).some().filter(|&it| !edit.is_undef_or_poison(it)),
    });
    let part = new_local(edit, variable, At::Before(variable), ty, initializer);
    edit.note_member(part, member);
    edit.copy_precision(variable, part);
    // A variable that holds buffer addresses must say whether they may alias.
    let element = edit.as_type(edit.innermost_element(ty));
    if matches!(element, Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. }) {
        edit.decorate(part, Decoration::AliasedPointer);
    }
    let has_indices = |&it: &Inst| has_indices(edit, it);
    for declaration in edit.debug_declarations(variable).filter(has_indices).collect::<Insts>() {
        let to_part = |id| if id == variable { part } else { id };
        let clone = edit.copy(declaration, At::Before(declaration), to_part);
        let index = edit.uint(member);
        edit.push_operands(clone, &[index.into()]);
    }
    part
}
