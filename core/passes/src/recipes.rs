//! Ready-made pipelines. Each is a flat list, so the page can toggle and reorder it.

use crate::{Pipeline, Step};

pub struct Recipe {
    /// The command-line flag.
    pub flag: &'static str,
    pub title: &'static str,
    steps: &'static [&'static str],
}

pub static RECIPES: &[Recipe] = &[Recipe { flag: "-O", title: "Optimize", steps: OPTIMIZE }];

const OPTIMIZE: &[&str] = &[
    // One function lets every later pass see everything.
    "merge-return=callees",
    "inline-entry-points-exhaustive",
    "eliminate-dead-functions",
    // Memory becomes values.
    "private-to-local",
    "scalar-replacement",
    "convert-local-access-chains",
    "ssa-rewrite",
    "store-cache",
    // Values fold, and branches with them.
    "simplify-instructions",
    "eliminate-dead-branches",
    "redundancy-elimination",
    // Folded indices and merged pointers free more memory.
    "scalar-replacement",
    "convert-local-access-chains",
    "ssa-rewrite",
    "store-cache",
    "simplify-instructions",
    "eliminate-dead-branches",
    "redundancy-elimination",
    "eliminate-dead-code-aggressive",
    "merge-blocks",
];

impl Recipe {
    pub fn find(flag: &str) -> Option<&'static Recipe> {
        RECIPES.iter().find(|recipe| recipe.flag == flag)
    }

    pub fn steps(&self) -> impl Iterator<Item = Step> + use<> {
        self.steps.iter().map(|step| step.parse().expect("a recipe names passes of the table"))
    }

    pub fn pipeline(&self) -> Pipeline {
        Pipeline { steps: self.steps().collect(), ..Pipeline::default() }
    }
}
