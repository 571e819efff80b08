//! Dependence analysis: in which iterations do two memory accesses touch the same place?
//!
//! ```text
//! for (i = 0; i < n; i++) { a[i + 1] = ...;  ... = a[i]; }     // distance 1
//! for (i = 0; i < n; i++) { a[2 * i] = ...;  ... = a[2 * i + 1]; }  // never
//! ```
//!
//! The indices are compared level by level, as linear functions of the counter. If they differ by a
//! constant, the accesses meet only so many iterations apart: the *distance*. If the counter's steps
//! can't make up that difference, they never meet. Anything else may meet at any time.

use super::addresses::{Address, Index};
use super::counted_loops::{CountedLoop, Linear};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Dependence {
    None,
    /// The second access comes to a place this many iterations after the first does.
    Distance(i64),
    Unknown,
}

/// A load or a store, with the loop whose counter its indices are read by.
pub type LoopAccess<'a> = (&'a CountedLoop, Inst);

/// The loads and stores of a loop that may depend on any other.
pub fn accesses(module: &Module, counted: &CountedLoop) -> Vec<Inst> {
    let is_access = |&inst: &Inst| {
        matches!(module.op(inst), Op::Load | Op::Store) && !module.is_repeatable(inst)
    };
    counted.code(module).filter(is_access).collect()
}

/// The two loops must be one, or count alike.
pub fn dependence(module: &Module, first: LoopAccess, second: LoopAccess) -> Dependence {
    let pointers = [first.1, second.1].map(|access| module.accessed_pointer(access));
    let only_read = [first.1, second.1].iter().all(|&access| module.op(access) == Op::Load);
    if only_read || !module.root(pointers[0]).may_overlap(module.root(pointers[1])) {
        return Dependence::None;
    }
    let [one, other] = pointers.map(|pointer| Address::of(module, pointer));
    // Two bindings, or two elements of an array of them, may overlap at any offset.
    let is_one_object = one.base == other.base
        && !first.0.contains(module, one.base)
        && !module.is_array_of_buffers(module.pointee(one.base));
    if !is_one_object {
        return Dependence::Unknown;
    }
    let linear = |counted: &CountedLoop, index| match index {
        Index::Constant(bits) => {
            Some(Linear { offset: i32::try_from(bits).ok()?.into(), ..Linear::default() })
        }
        Index::Value(value) => counted.linear(module, value),
    };
    let mut found = Dependence::Unknown;
    for (&index, &other) in one.indices.iter().zip(&other.indices) {
        let level = linear(first.0, index).zip(linear(second.0, other));
        found = match (found, level.map_or(Dependence::Unknown, |it| compare(it, first.0.step))) {
            (_, Dependence::None) => return Dependence::None,
            (Dependence::Distance(one), Dependence::Distance(other)) if one != other => {
                return Dependence::None;
            }
            (known, Dependence::Unknown) => known,
            (_, distance) => distance,
        };
    }
    found
}

/// When two indices are equal.
fn compare((first, second): (Linear, Linear), step: i64) -> Dependence {
    let (gap, each_iteration) = (first.offset - second.offset, first.stride * step);
    match (first.base, first.stride) == (second.base, second.stride) {
        false => Dependence::Unknown,
        true if each_iteration.abs() > Linear::LARGEST => Dependence::Unknown,
        true if each_iteration == 0 && gap == 0 => Dependence::Unknown,
        true if each_iteration == 0 || gap % each_iteration != 0 => Dependence::None,
        true => Dependence::Distance(gap / each_iteration),
    }
}
