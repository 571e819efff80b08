//! The integers whose arithmetic the passes reason about.

use crate::prelude::*;

/// A scalar of 32 bits, all of which a device must compute. Each use of `OpUndef` may differ.
pub fn is_exact_int32(module: &Module, value: Inst) -> bool {
    matches!(module.type_of(value), Type::Int { width: 32, .. })
        && !module.marks(value).contains(Marks::RELAXED_PRECISION)
        && !module.is_undef_or_poison(value)
}
