//! The peephole simplifier: small named rules, applied until none applies.
//!
//! A rule looks at one instruction and at those that define its operands, as through a peephole,
//! and gives a cheaper way to compute the same bits. No one rule does much, but each uncovers work
//! for the next.
//!
//! ```text
//! ; Before --simplify-instructions
//!      %in = OpAccessChain %buffer_uint %buffer %zero %zero
//!   %input = OpLoad %uint %in
//!     %sum = OpIAdd %uint %input %input2
//!    %rest = OpISub %uint %sum %input
//!    %unit = OpISub %uint %three %two
//! %product = OpIMul %uint %rest %unit
//!            OpStore %out %product
//!
//! ; After
//! OpStore %out %input2
//! ```
//!
//! # The rules
//!
//! Most have a fixed shape, such as `ISub(IAdd(x, y), x) => y`. Each of those is one line of
//! `exact.rules`, which is the place to start reading. The others are code, since they follow
//! operands to any depth or take any number of them:
//!
//! | File | What it simplifies |
//! |---|---|
//! | `fold.rs` | operations on constants |
//! | `ranges.rs` | comparisons whose answer the operands' possible values decide |
//! | `signs.rs` | casts between signed and unsigned that their user ignores |
//! | `sums.rs` | sums of integers with constants in several places |
//! | `extract.rs`, `lanes.rs`, `aggregate.rs` | composites that are taken apart and put together |
//! | `copies.rs` | copies and phis that only rename a value |
//! | `branches.rs`, `image.rs` | the operands of branches and of image instructions |
//!
//! # Why it is safe
//!
//! In SSA form a value never changes, so an equation between values holds wherever they are in
//! scope. A result is made of the matched instructions' operands, which dominate the instruction
//! that it replaces. Each rule removes work or reaches further back in the data flow, so the
//! process ends.
//!
//! # What it leaves alone
//!
//! Whatever could change a float's bits: `x * 0.0` is not zero for a NaN, and `x + 0.0` is not `x`
//! for -0.0. Those rules are in `fold-float-algebra`. It never looks into memory, and it changes no
//! edge of the control-flow graph.

mod aggregate;
mod branches;
mod copies;
mod extract;
mod fold;
mod image;
mod lanes;
mod ranges;
mod signs;
mod sums;

use spvlab_rules::{Found, RuleSet, Subject, apply_rules};

use crate::prelude::*;
use crate::support::peepholes::{has_matching_pattern, note_near_miss, was_rewritten};

pub static PASS: Pass = Pass {
    name: "simplify-instructions",
    aliases: &["eliminate-insert-extract"],
    summary: "Folds constants and applies exact algebraic rules.",
    explanation: "Each instruction is matched against small rules: an operation on constants is \
        computed now, `x + 0` is `x`, an extract from a construct is the operand, a phi of one \
        value is that value. Vectors are traced lane by lane to where they come from. Every rule \
        keeps the result's bits, so `x * 0.0` stays: it is not zero for a NaN.",
    identities: IDENTITIES,
    rules: &[
        fold::RULES,
        ranges::RULES,
        signs::RULES,
        sums::RULES,
        extract::RULES,
        lanes::RULES,
        aggregate::RULES,
        copies::RULES,
        branches::RULES,
        image::RULES,
    ],
    questions: &[&QUESTION],
    run: |editor, context| {
        apply_rules(editor, context.funcs, |it, cfg| find_rule(it, cfg, &context.inquiry))
    },
    ..Pass::DEFAULT
};

static IDENTITIES: RuleSet = include!(concat!(env!("OUT_DIR"), "/exact.rules"));

static QUESTION: Question = Question::new("Why is {subject} not simplified?", |module, inst| {
    let it = Subject::new(module, inst);
    let looks_simple = has_matching_pattern(IDENTITIES, it)
        || fold::unchecked_result(it).is_some()
        || copies::sole_incoming_value(it).is_some();
    looks_simple.then_some(inst)
})
.done_when(was_rewritten);

#[inline]
fn find_rule(it: Subject, cfg: &Cfg, inquiry: &Inquiry) -> Option<Found> {
    use Op::*;
    let in_code = match it.op {
        CompositeExtract | VectorExtractDynamic => extract::simplify,
        CompositeConstruct | CompositeInsert | VectorShuffle | VectorInsertDynamic => {
            if it.module.op(it.ty) == TypeVector { lanes::simplify } else { aggregate::simplify }
        }
        Transpose => aggregate::simplify,
        Phi => return copies::phi(it, cfg, inquiry),
        Image => return image::of_sampled(it),
        CopyObject | CopyLogical | Undef => return copies::simplify(it),
        AccessChain | InBoundsAccessChain => {
            return copies::simplify(it).or_else(|| signs::uncast_indices(it));
        }
        BranchConditional | Switch => return branches::simplify(it),
        op if op == ExtInst || (ConvertFToU..=BitCount).contains(&op) => {
            note_near_miss(IDENTITIES, it, inquiry);
            arithmetic
        }
        op if takes_image_operands(op) => return image::simplify(it),
        _ => return None,
    };
    fold::fold(it, inquiry).or_else(|| in_code(it))
}

fn arithmetic(it: Subject) -> Option<Found> {
    use Op::*;
    if it.op == Select
        && let Some(shuffle) = lanes::select_as_shuffle(it)
    {
        return Some(shuffle);
    }
    IDENTITIES.find(it).or_else(|| match it.op {
        IAdd | ISub => sums::gather_constants(it).or_else(|| signs::uncast_arithmetic(it)),
        Bitcast => signs::uncast_result(it),
        op if signs::is_signless(op) || matches!(op, ConvertSToF | ConvertUToF) => {
            signs::uncast_arithmetic(it)
        }
        FMul => lanes::multiply_by_scalar(it),
        op if (IEqual..=SLessThanEqual).contains(&op) => {
            ranges::compare_integers(it).or_else(|| signs::uncast_operands(it))
        }
        op if (FOrdEqual..=FUnordGreaterThanEqual).contains(&op) => ranges::compare_clamped(it),
        _ => None,
    })
}
