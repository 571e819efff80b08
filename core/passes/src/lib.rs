//! SPIR-V optimization passes that explain each rewrite, and the recipes that order them.
//!
//! Any pass may run on any valid module, in any order. [`PASSES`] lists them, a [`Pipeline`]
//! picks and orders them, and a [`Manager`] runs them.

mod calls;
mod cleanup;
mod control;
mod descriptors;
mod example;
mod legalize;
mod loops;
mod manager;
mod memory;
mod module;
mod pass;
mod pipeline;
mod question;
mod recipes;
pub mod recorder;
mod refusal;
pub mod spirv_opt;
mod support;
mod table;
mod user_rules;
mod values;

pub use example::{Example, example};
pub use manager::Manager;
pub use pass::{Argument, Fidelity, Options, Pass, RuleStatus};
pub use pipeline::{FlagError, Pipeline, Step};
pub use question::{Answer, Leftover, Question};
pub use recipes::{RECIPES, Recipe};
pub use refusal::{Cause, Naming, Refusal};
pub use table::{PASSES, find_pass};
pub use user_rules::APPLY_RULES;

/// The parts of passes that a reducer applies to places of its own choice.
pub mod mechanisms {
    pub use crate::control::loop_to_selection::{convert_loops, convertible_loops};
    pub use crate::control::merge_blocks::merge_blocks;
    pub use crate::refusal::Inquiry;
    pub use crate::support::branches::fold_branches;
    pub use crate::support::dominance::repair_dominance;
    pub use crate::support::unreachable::remove_cut_off_blocks;
}

/// What nearly every pass needs.
mod prelude {
    pub use smallvec::{SmallVec, smallvec};
    pub use spvlab_ir::*;

    pub(crate) use crate::pass::rules;
    pub use crate::pass::{Argument, Context, Pass};
    pub use crate::question::Question;
    pub use crate::recorder::{Algorithm, Event, Recorder, Worklist};
    pub(crate) use crate::refusal::refusals;
    pub use crate::refusal::{Inquiry, Refusal};

    pub type Insts = SmallVec<[Inst; 8]>;
    pub type Operands = SmallVec<[Operand; 8]>;
}
