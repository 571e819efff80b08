//! Proves that one module does what another does, for all inputs.
//!
//! Each module is executed symbolically into one shared graph of terms, whose normal forms make
//! equal things look alike. The two results are compared, with an induction for loops, and what
//! still differs goes to a SAT solver. `docs/proving.md` states the model in which a proof holds.
//!
//! Whatever is not modelled can cost a proof, and never gives a false one.

mod attempts;
mod compare;
mod entries;
mod execute;
mod reach;
mod rule;
mod solver;
mod terms;
mod witness;

pub use attempts::prove;
pub use reach::reach;
pub use rule::{Counterexample, RuleVerdict, prove_rule};
#[cfg(feature = "audit")]
pub use solver::audit;
pub use witness::{Assignment, Port, Source, Witness};

use spvlab_ir::Inst;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// How much work may be done. A step takes about as long as one of the interpreter's.
    pub steps: u64,
    /// Whether specialization constants may have any value, or keep their defaults.
    pub specializes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Proved,
    /// An instruction's decoration allows the second module more than the first.
    Loosened(Loosening),
    Unproved {
        /// What stopped the proof, as a clause that can follow "not proved, since".
        reason: String,
        /// Inputs on which the modules may differ.
        witnesses: Vec<Witness>,
        /// Whether a [`Loosening`] is not ruled out. No run would show one.
        may_loosen: bool,
    },
}

/// A decoration that the second module has lost, such as `NoContraction`, or has gained, such as
/// `RelaxedPrecision`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loosening {
    /// The instruction of the second module.
    pub inst: Inst,
    /// How it was decorated and how it is now, as in `NonUniform` and `not NonUniform`.
    pub before: String,
    pub after: String,
}

/// Whether any input leads to a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Never,
    /// These inputs may.
    Perhaps(Witness),
    Unknown,
}

/// One of the two modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Side {
    First,
    Second,
}

impl Side {
    const BOTH: [Side; 2] = [Side::First, Side::Second];
}

impl std::fmt::Display for Side {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(["first", "second"][*self as usize])
    }
}
