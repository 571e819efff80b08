//! Does to a whole vector what was done to each of its lanes alike.
//!
//! Compilers that work on scalars leave `vec2(a.x * b.x, a.y * b.y)` where `a * b` would do. The pass
//! starts from a construct, and looks back along all its lanes at once. While they come from the same
//! operation, they form a *pack*, and so do their operands. This is known as superword-level
//! parallelism. A pack ends at lanes that are constants, are taken from vectors, or must be gathered.
//!
//! Each lane is computed by the same operation from the same values, so no bit changes. Most GPUs
//! run a lane at a time anyway. The gain is in the extracts and constructs that go, so the pass acts
//! only where the code gets shorter. Linear time.
//!
//! ```text
//! ; Before --vectorize
//!      %x = OpCompositeExtract %float %input 2
//!      %y = OpCompositeExtract %float %input 3
//! %half_x = OpFMul %float %x %half
//! %half_y = OpFMul %float %y %half
//! %colour = OpCompositeConstruct %vec4 %half_x %half_y %half %half
//!
//! ; After
//! %v2float = OpTypeVector %float 2
//!      %20 = OpConstantComposite %v2float %half %half
//!            ...
//!      %19 = OpVectorShuffle %v2float %input %input 2 3
//!      %21 = OpFMul %v2float %19 %20
//!  %colour = OpCompositeConstruct %vec4 %21 %half %half
//! ```

use crate::prelude::*;

pub static PASS: Pass = Pass {
    name: "vectorize",
    summary: "Replaces the same operation on each lane with one on the vector.",
    explanation: "When every lane of a new vector comes from the same operation, one operation on \
        vectors can make them all. Its operands may be packed in turn, back to the vectors that the \
        lanes were extracted from. The pass does so where that takes less code.",
    rules: &[RULES],
    questions: &[&QUESTION],
    needs: &[Op::CompositeConstruct],
    run,
    ..Pass::DEFAULT
};

rules! {
    ALIKE = "lanes-alike": "lanes of {0} are computed alike, so one operation on vectors makes them";
}

static QUESTION: Question =
    Question::new("Why are the lanes of {subject} computed one by one?", |module, inst| {
        alike_lanes(module, inst).map(|_| inst)
    })
    .done_when(|run| !run.trace.rewrites.iter().all(|it| it.why.about[0] != run.subject));

refusals! {
    GATHERING_COSTS_MORE = "gathering-costs-more": "The operands of {culprit} and its like would \
        have to be gathered into vectors, which takes more code than it saves.";
}

/// How many operations back a pack is followed.
const DEPTH: usize = 12;
/// Longer vectors need a capability.
const MOST_LANES: usize = 4;

type Lanes = SmallVec<[Inst; MOST_LANES]>;

/// How to make a vector of some scalars.
enum Pack {
    /// They are all the lanes of this vector, in order.
    Whole(Inst),
    Shuffle([Inst; 2], SmallVec<[u32; MOST_LANES]>),
    Gather(Lanes),
    /// The operation of this lane, on a pack for each of its arguments.
    Operation(Inst, Vec<Pack>),
}

fn run(editor: &mut Editor, context: &Context) {
    for &func in context.funcs {
        let constructs: Insts =
            editor.body(func).filter(|&it| alike_lanes(editor, it).is_some()).collect();
        for construct in constructs {
            let Some(places) = alike_lanes(editor, construct).filter(|_| editor.is_live(construct))
            else {
                continue;
            };
            let lanes = Lanes::from(&editor.operands(construct)[places.clone()]);
            let is_all = lanes.len() == editor.operands(construct).len();
            let (pack, gain) = pack_operation(editor, &lanes, DEPTH);
            let own_gain = if is_all { editor.word_count(construct) } else { lanes.len() - 1 };
            let decision = GATHERING_COSTS_MORE.when(gain + own_gain as isize <= 0, lanes[0]);
            if context.inquiry.check(construct, decision).is_none() {
                continue;
            }
            let mut edit = editor.because(ALIKE.about([construct]));
            let vector = build(&mut edit, construct, &pack, lanes.len() as u32);
            if is_all {
                edit.replace(construct, vector);
            } else {
                let mut operands = edit.operand_list(construct);
                operands.drain(places.start + 1..places.end);
                operands[places.start] = vector.into();
                edit.rewrite(construct, Op::CompositeConstruct, &operands);
            }
            lanes.into_iter().for_each(|lane| edit.remove_if_unused(lane));
        }
    }
}

/// The first run of a vector construct's operands that are computed alike.
#[inline]
fn alike_lanes(module: &Module, inst: Inst) -> Option<std::ops::Range<usize>> {
    if module.op(inst) != Op::CompositeConstruct || module.op(module.ty(inst)) != Op::TypeVector {
        return None;
    }
    let parts = Some(module.operands(inst)).filter(|parts| parts.len() <= MOST_LANES)?;
    let start = parts.windows(2).position(|pair| are_alike(module, pair))?;
    let end = (start + 2..=parts.len()).rfind(|&end| are_alike(module, &parts[start..end]))?;
    (module.block_of(parts[start]) == module.block_of(inst)).then_some(start..end)
}

/// The operands that are values. An extended instruction's first two name the operation.
fn arguments(module: &Module, inst: Inst) -> &[Inst] {
    &module.operands(inst)[if module.op(inst) == Op::ExtInst { 2 } else { 0 }..]
}

/// Whether scalars come from one lanewise operation in one block, and have no other use.
fn are_alike(module: &Module, lanes: &[Inst]) -> bool {
    let first = lanes[0];
    let is_scalar = |value| {
        let ty = module.ty(value);
        module.is_plain_data(ty)
            && matches!(module.op(ty), Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    };
    let is_like_first = |&lane: &Inst| {
        let types = |inst| arguments(module, inst).iter().map(|&it| module.ty(it));
        (module.op(lane), module.ty(lane)) == (module.op(first), module.ty(first))
            && (module.op(lane) != Op::ExtInst || module.ext_inst(lane) == module.ext_inst(first))
            && module.sole_user(lane).is_some()
            && module.block_of(lane) == module.block_of(first)
            && module.have_same_decorations(lane, first)
            && types(lane).eq(types(first))
    };
    // The offset and the count of a bit field are scalars even for a vector.
    let is_bit_field = (Op::BitFieldInsert..=Op::BitFieldUExtract).contains(&module.op(first));
    module.op(lanes[1]) == module.op(first)
        && module.is_lanewise(first)
        && module.effect(first) == Effect::Pure
        && !is_bit_field
        && is_scalar(first)
        && arguments(module, first).iter().all(|&argument| is_scalar(argument))
        && lanes.iter().all(is_like_first)
}

/// Packs lanes that are alike. Also gives how many words that saves, which may be negative.
fn pack_operation(module: &Module, lanes: &[Inst], depth: usize) -> (Pack, isize) {
    let mut gain = ((lanes.len() - 1) * module.word_count(lanes[0])) as isize;
    let packs = (0..arguments(module, lanes[0]).len()).map(|position| {
        let column: Lanes = lanes.iter().map(|&lane| arguments(module, lane)[position]).collect();
        let (pack, its_gain) = pack_operands(module, column, module.block_of(lanes[0]), depth);
        gain += its_gain;
        pack
    });
    let pack = Pack::Operation(lanes[0], packs.collect());
    (pack, gain)
}

/// The cheapest way to have some scalars as a vector in `block`. No work moves there from another.
fn pack_operands(module: &Module, lanes: Lanes, block: Block, depth: usize) -> (Pack, isize) {
    if lanes.iter().all(|&lane| module.is_constant(lane)) {
        return (Pack::Gather(lanes), 0);
    }
    let gathering = -3 - lanes.len() as isize;
    let other = match depth > 0 && module.block_of(lanes[0]) == block && are_alike(module, &lanes) {
        true => Some(pack_operation(module, &lanes, depth - 1)),
        false => pack_extracts(module, &lanes),
    };
    other.filter(|&(_, gain)| gain > gathering).unwrap_or((Pack::Gather(lanes), gathering))
}

/// Lanes that are all extracted from one or two vectors.
fn pack_extracts(module: &Module, lanes: &[Inst]) -> Option<(Pack, isize)> {
    let source = |lane| match module.view(lane) {
        View::Extract { composite, path: &[index] }
            if let Type::Vector { count, .. } = module.type_of(composite) =>
        {
            Some((composite, index, count))
        }
        _ => None,
    };
    let (first, _, first_count) = source(lanes[0])?;
    let (mut second, mut picks) = (None, SmallVec::new());
    for &lane in lanes {
        let (vector, index, _) = source(lane)?;
        (vector == first || *second.get_or_insert(vector) == vector).then_some(())?;
        picks.push(if vector == first { index } else { first_count + index });
    }
    let unneeded = lanes.iter().filter(|&&lane| module.sole_user(lane).is_some());
    let gain = unneeded.map(|&lane| module.word_count(lane) as isize).sum();
    Some(match picks.iter().copied().eq(0..first_count) {
        true => (Pack::Whole(first), gain),
        false => (
            Pack::Shuffle([first, second.unwrap_or(first)], picks),
            gain - 5 - lanes.len() as isize,
        ),
    })
}

/// Makes the vector right before `construct`, which all that it is made from comes before.
fn build(edit: &mut Edit, construct: Inst, pack: &Pack, count: u32) -> Inst {
    let (like, op, operands): (_, _, Operands) = match pack {
        Pack::Whole(vector) => return *vector,
        Pack::Gather(lanes) if lanes.iter().all(|&lane| edit.is_constant(lane)) => {
            let ty = edit.vector_type(edit.ty(lanes[0]), count);
            return edit.composite(ty, lanes);
        }
        Pack::Gather(lanes) => {
            (lanes[0], Op::CompositeConstruct, lanes.iter().map(|&it| it.into()).collect())
        }
        Pack::Shuffle(vectors, picks) => {
            (vectors[0], Op::VectorShuffle, crate::support::pointers::with_path(*vectors, picks))
        }
        Pack::Operation(lane, packs) => {
            let mut operands = edit.operand_list(*lane);
            operands.truncate(operands.len() - packs.len());
            operands.extend(packs.iter().map(|it| build(edit, construct, it, count).into()));
            (*lane, edit.op(*lane), operands)
        }
    };
    let ty = edit.vector_type(edit.lane_type(edit.ty(like)), count);
    let vector = edit.insert_for(construct, At::Before(construct), op, ty, &operands);
    if let Pack::Operation(lane, _) = pack {
        edit.copy_decorations(*lane, vector, |_| true);
    }
    vector
}
