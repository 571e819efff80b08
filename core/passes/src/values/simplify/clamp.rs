//! A comparison of a clamped value with a constant outside its bounds.
//!
//! Clamping a NaN may give either bound, so an answer that holds between the bounds is right.

use Op::*;
use spirv::GlslStd450Op as Glsl;
use spvlab_eval::float_from_bits;

use super::expr::{Found, Subject, found};
use crate::prelude::*;

rules! {
    CLAMPED = "compare-clamped": "no value within the clamp's bounds changes the answer of {0}";
}

pub fn simplify(it: Subject) -> Option<Found> {
    let module = it.module;
    let number = |value: Inst| {
        let number = float_from_bits(module.splat_bits(value)?, it.width_of(value));
        // A device may flush a subnormal before it compares.
        let smallest = match it.width_of(value) {
            16 => 1.0 / 16384.0,
            32 => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        (number == 0.0 || number.abs() >= smallest).then_some(number)
    };
    let range = |value: Inst| match module.view(value) {
        View::Glsl { op: Glsl::FClamp | Glsl::NClamp, arguments: &[_, low, high] } => {
            Some((number(low)?, number(high)?)).filter(|(low, high)| low <= high)
        }
        _ => number(value).map(|constant| (constant, constant)),
    };
    let is_relaxed = |inst| module.marks(inst).contains(Marks::RELAXED_PRECISION);
    if it.module.has_float_controls()
        || [it.inst, it.operand(0), it.operand(1)].into_iter().any(is_relaxed)
    {
        return None;
    }
    let (left, right) = (range(it.operand(0))?, range(it.operand(1))?);
    let is_apart = left.1 < right.0 || right.1 < left.0;
    let holds: fn(f64, f64) -> bool = match it.op {
        FOrdLessThan | FUnordLessThan => |left, right| left < right,
        FOrdLessThanEqual | FUnordLessThanEqual => |left, right| left <= right,
        FOrdGreaterThan | FUnordGreaterThan => |left, right| left > right,
        FOrdGreaterThanEqual | FUnordGreaterThanEqual => |left, right| left >= right,
        FOrdEqual | FUnordEqual if is_apart => |_, _| false,
        FOrdNotEqual | FUnordNotEqual if is_apart => |_, _| true,
        _ => return None,
    };
    let answer = holds(left.0, right.1);
    (answer == holds(left.1, right.0)).then(|| found(&CLAMPED, it.splat(answer.into())))?
}
