//! Ready-made pipelines. Each is a flat list, so the page can toggle and reorder it.

use crate::{Fidelity, Pipeline, Step};

pub struct Recipe {
    /// The command-line flag.
    pub flag: &'static str,
    pub title: &'static str,
    stages: &'static [&'static [&'static str]],
}

pub static RECIPES: &[Recipe] = &[
    Recipe {
        flag: "-O",
        title: "Optimize",
        stages: &[
            LOWER,
            INLINE_ALL,
            PROMOTE,
            FOLD,
            UNROLL_NESTS,
            PROMOTE_AGAIN,
            SHARE,
            FLATTEN,
            &["loop-invariant-code-motion"],
            FINISH,
        ],
    },
    Recipe {
        flag: "-Os",
        title: "Optimize for size",
        stages: &[
            LOWER,
            INLINE_BY_COST,
            PROMOTE,
            FOLD,
            UNROLL_NESTS,
            PROMOTE_AGAIN,
            SHARE,
            FLATTEN,
            FINISH,
        ],
    },
    Recipe {
        flag: "--legalize-hlsl",
        title: "Legalize HLSL",
        stages: &[
            LOWER,
            &["remove-dont-inline=illegal", "wrap-opkill"],
            INLINE_ALL,
            FIX_POINTERS,
            PROMOTE_ALL,
            FOLD,
            PROMOTE_ALL,
            FOLD,
            BEFORE_UNROLLING,
            UNROLL,
            UNROLL,
            UNROLL,
            PROMOTE_ALL,
            FOLD,
            TRACE_RESOURCES,
            FIX_POINTERS,
            &["eliminate-dead-code-aggressive", "merge-blocks"],
        ],
    },
];

/// No other pass can see through a function pointer.
const LOWER: &[&str] = &["lower-subroutines"];

/// One function lets every later pass see everything.
const INLINE_ALL: &[&str] =
    &["merge-return=callees", "inline-entry-points-exhaustive", "eliminate-dead-functions"];
const INLINE_BY_COST: &[&str] =
    &["merge-return=callees", "inline-by-cost", "eliminate-dead-functions"];

/// Memory becomes values.
const PROMOTE: &[&str] =
    &["private-to-local", "scalar-replacement", "convert-local-access-chains", "ssa-rewrite"];

/// Values fold, and branches with them. Loops then show their length.
const FOLD: &[&str] = &["ccp", "simplify-instructions", "eliminate-dead-branches", "merge-blocks"];

/// A loop may be small enough to unroll only once the copies of the loop in it have folded.
const UNROLL_NESTS: &[&str] = &[
    "loop-unroll",
    "simplify-instructions",
    "loop-unroll",
    "simplify-instructions",
    "loop-unroll",
];

/// Constant indices free more memory, and equal pointers show what is known of the rest.
const PROMOTE_AGAIN: &[&str] = &[
    "simplify-instructions",
    "copy-propagate-arrays",
    "scalar-replacement",
    "convert-local-access-chains",
    "ssa-rewrite",
    "split-phis",
    "redundancy-elimination",
    "store-cache",
    "propagate-ranges",
    "fold-float-algebra",
    "simplify-instructions",
    "eliminate-dead-branches",
];

/// With dead code out of the way, the arms of an if show what they have in common.
const SHARE: &[&str] = &[
    "eliminate-dead-stores",
    "merge-stores",
    "eliminate-dead-inserts",
    "eliminate-dead-code-aggressive",
    "merge-loads",
    "cfg-cleanup",
    "merge-blocks",
    "partial-redundancy-elimination",
    "merge-tails",
];

/// What is left of an if can then be judged.
const FLATTEN: &[&str] = &["if-conversion", "thread-jumps", "vectorize", "simplify-instructions"];

/// These choices depend on how many users a value has, so they come last.
const FINISH: &[&str] = &[
    "redundancy-elimination",
    "combine-access-chains",
    "reduce-load-size",
    "eliminate-dead-code-aggressive",
    "code-sink",
    "cfg-cleanup",
    "merge-blocks",
];

const FIX_POINTERS: &[&str] = &["fix-storage-class", "interpolate-fixup"];

/// A texture must leave its variable, however large that is. Each choice that folds may free more.
const PROMOTE_ALL: &[&str] =
    &["private-to-local", "scalar-replacement=0", "convert-local-access-chains", "ssa-rewrite"];

/// What can be resolved in its loop, or is dead, is no reason to unroll. A table of constants
/// becomes an initializer, so that no copy of the loop stores all of it again.
const BEFORE_UNROLLING: &[&str] =
    &["trace-resources", "copy-propagate-arrays", "eliminate-dead-code-aggressive"];

/// Constant counters index tables, whose entries may index others or be another loop's length.
const UNROLL: &[&str] = &[
    "loop-unroll=legalize",
    "simplify-instructions",
    "eliminate-dead-branches",
    "scalar-replacement=0",
    "convert-local-access-chains",
    "ssa-rewrite",
    "simplify-instructions",
];

/// What is still in a variable is read from where it was copied from, and unused parts go.
const TRACE_RESOURCES: &[&str] = &[
    "trace-resources",
    "copy-propagate-arrays",
    "store-cache",
    "fold-texel-offsets",
    "fold-float-algebra",
    "simplify-instructions",
    "eliminate-dead-stores",
    "vector-dce",
    "eliminate-dead-inserts",
    "eliminate-dead-code-aggressive",
    "reduce-load-size",
];

impl Recipe {
    pub fn find(flag: &str) -> Option<&'static Recipe> {
        RECIPES.iter().find(|recipe| recipe.flag == flag)
    }

    /// Recipes keep every bit, so an inexact pass is listed but switched off.
    pub fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        self.stages.iter().copied().flatten().map(|text| {
            let step: Step = text.parse().expect("a recipe names passes of the table");
            Step { enabled: step.pass.fidelity != Fidelity::Inexact, ..step }
        })
    }

    pub fn pipeline(&self) -> Pipeline {
        Pipeline { steps: self.steps().collect(), ..Pipeline::default() }
    }
}
