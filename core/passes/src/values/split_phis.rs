//! Replaces a phi of a struct or an array with a phi for each member that differs.
//!
//! A large struct that passes through branches is put together for each phi, and taken apart again
//! after it, though most members come out as they went in. So the pass follows each member back along
//! every edge. Where all lead to the same value, no phi is needed. The phi itself becomes a construct
//! of the members, which goes if it is only taken apart.
//!
//! Member by member the same values are picked, so nothing else changes. The pass splits only if the
//! constructs and extracts that go outweigh the new phis. Linear time.
//!
//! ```text
//! ; Before --split-phis
//!   %entry = OpLabel
//!  %before = OpCompositeConstruct %Pair %input %input2
//!            OpSelectionMerge %merge None
//!            OpBranchConditional %condition %then %merge
//!    %then = OpLabel
//! %changed = OpCompositeInsert %Pair %one %before 1
//!            OpBranch %merge
//!   %merge = OpLabel
//!    %pair = OpPhi %Pair %changed %then %before %entry
//!  %second = OpCompositeExtract %uint %pair 1
//!
//! ; After
//!    %entry = OpLabel
//!   %before = OpCompositeConstruct %Pair %input %input2
//!             OpSelectionMerge %merge None
//!             OpBranchConditional %condition %then %merge
//!     %then = OpLabel
//!  %changed = OpCompositeInsert %Pair %one %before 1
//!             OpBranch %merge
//!    %merge = OpLabel
//! %pair_phi = OpPhi %uint %one %then %input2 %entry
//!     %pair = OpCompositeConstruct %Pair %input %pair_phi
//!   %second = OpCompositeExtract %uint %pair 1
//! ```

use crate::prelude::*;
use crate::support::pointers::with_path;

pub static PASS: Pass = Pass {
    name: "split-phis",
    summary: "Replaces a phi of a struct with phis of the members that differ.",
    explanation: "A struct that is changed in one arm of an if is rebuilt whole for the phi, and \
        taken apart again afterwards. Tracing each member shows that most are the same on every \
        edge. Only the others need a phi, and the constructs and extracts around it can go.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::Phi],
    run,
    ..Pass::DEFAULT
};

rules! {
    BY_MEMBER = "by-member": "{0} is cheaper as a phi for each member that differs";
}

static QUESTION: Question = Question::new("Why is {subject} not split?", |module, inst| {
    is_phi_of_aggregate(module, inst).then_some(inst)
});

refusals! {
    NOT_SMALLER = "phis-not-smaller": "Its members would need {number} phis, which is more code than \
        the constructs and extracts that would go.";
}

const MOST_MEMBERS: u32 = 256;
const MOST_EDGES: usize = 16;
/// The words of an extract of one member.
const EXTRACT: usize = 5;

/// A part of a value. With an empty path it is the value itself.
type Origin = (Inst, Path);

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        let cfg = editor.cfg(func);
        // The last is taken first. So a phi is split before those that it feeds, which can then see
        // through it, and has few phis of its own block to move past.
        let phis = cfg.order().iter().rev().flat_map(|&block| editor.phis(block));
        let mut worklist: Vec<_> = phis.filter(|&it| is_phi_of_aggregate(editor, it)).collect();
        while let Some(phi) = worklist.pop() {
            if let Some(members) = context.inquiry.check(phi, plan(editor, phi)) {
                let made = split(editor, phi, &members);
                worklist.extend(made.into_iter().filter(|&it| is_phi_of_aggregate(editor, it)));
            }
        }
    }
}

fn is_phi_of_aggregate(module: &Module, inst: Inst) -> bool {
    let ty = module.ty(inst);
    module.op(inst) == Op::Phi
        && matches!(module.op(ty), Op::TypeStruct | Op::TypeArray)
        && module.is_plain_data(ty)
        && module.member_count(ty).is_some_and(|count| (1..=MOST_MEMBERS).contains(&count))
        && module.incoming(inst).nth(MOST_EDGES).is_none()
}

/// Where one member comes from along each edge.
struct Member {
    origins: SmallVec<[Origin; 2]>,
    /// The one origin of all edges that bring something new, if they agree.
    common: Option<Origin>,
}

fn plan(module: &Module, phi: Inst) -> Result<Vec<Member>, Refusal> {
    let count = module.member_count(module.ty(phi)).unwrap_or(0);
    let members = Vec::from_iter((0..count).map(|index| {
        let origins: SmallVec<[Origin; 2]> =
            module.incoming(phi).map(|(value, _)| origin(module, value, index)).collect();
        let mut new = origins.iter().filter(|it| it.0 != phi || it.1[..] != [index]);
        let first = new.next().filter(|first| new.all(|other| other == *first));
        // In a loop, what another phi of the header gives is of the iteration before.
        let common = first.filter(|it| module.block_of(it.0) != module.block_of(phi)).cloned();
        Member { origins, common }
    }));

    // A phi or an insert that takes the whole is likely to be split or folded in turn.
    let needs_whole =
        |user| !matches!(module.op(user), Op::CompositeExtract | Op::CompositeInsert | Op::Phi);
    let is_whole = module.users(phi).any(needs_whole);
    let extracts = |member: &Member| member.origins.iter().filter(|it| !it.1.is_empty()).count();
    let cost_of = |member: &Member| match &member.common {
        Some((_, path)) => EXTRACT * usize::from(is_whole && !path.is_empty()),
        None => module.word_count(phi) + EXTRACT * extracts(member),
    };
    let cost =
        members.iter().map(cost_of).sum::<usize>() + usize::from(is_whole) * (3 + members.len());
    let is_assembly =
        |&it: &Inst| matches!(module.op(it), Op::CompositeConstruct | Op::CompositeInsert);
    let built = module.incoming(phi).map(|(value, _)| value).filter(is_assembly);
    let taken = module.users(phi).filter(|&user| module.op(user) == Op::CompositeExtract);
    let saved: usize = built.chain(taken).chain([phi]).map(|it| module.word_count(it)).sum();
    let phis = members.iter().filter(|member| member.common.is_none()).count();
    NOT_SMALLER.at(Inst::NONE).with_number(phis).when(cost >= saved)?;
    Ok(members)
}

/// Follows a member of a value back through the instructions that only move it.
fn origin(module: &Module, value: Inst, index: u32) -> Origin {
    let (mut value, mut path): Origin = (value, smallvec![index]);
    for _ in 0..Part::MOST_STEPS {
        (value, path) = match module.view(value) {
            View::Extract { composite, path: outer }
                if module.op(module.ty(composite)) != Op::TypeVector =>
            {
                (composite, outer.iter().chain(&path).copied().collect())
            }
            _ if !path.is_empty()
                && let Part::In(source, path) = module.step_back(value, &path) =>
            {
                (source, path)
            }
            _ => break,
        };
    }
    (value, path)
}

/// Gives the new phis.
fn split(editor: &mut Editor, phi: Inst, members: &[Member]) -> Insts {
    let (block, whole) = (editor.block_of(phi), editor.ty(phi));
    let sources: SmallVec<[Block; 4]> = editor.incoming(phi).map(|(_, source)| source).collect();
    let mut edit = editor.because(BY_MEMBER.about([phi]));
    let extract = |edit: &mut Edit, (value, path): &Origin, ty, at| match path.is_empty() {
        true => *value,
        false => edit.insert_for(phi, at, Op::CompositeExtract, ty, &with_path([*value], path)),
    };
    // The construct takes its place first, so that extracts can stand before it.
    edit.rewrite(phi, Op::CompositeConstruct, &[]);
    let mut phis = Insts::new();
    for (member, index) in members.iter().zip(0..) {
        let ty = edit.member_type(whole, index).unwrap_or_default();
        let part = match &member.common {
            Some(origin) => extract(&mut edit, origin, ty, At::Before(phi)),
            None => {
                let mut entries = SmallVec::<[(Inst, Block); 4]>::new();
                for (origin, &source) in member.origins.iter().zip(&sources) {
                    let at = edit.end_of(source);
                    entries.push((extract(&mut edit, origin, ty, at), source));
                }
                phis.push(edit.insert_phi(phi, block, ty, entries.into_iter()));
                phis[phis.len() - 1]
            }
        };
        edit.push_operands(phi, &[part.into()]);
    }
    phis
}
