//! The one policy for whether a difference in behaviour is a fault.

use spvlab_passes::Fidelity;
use spvlab_run::{Difference, Effort};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Fault,
    /// Float algebra accounts for the difference, and was allowed.
    Rounding,
    /// It is a pass's job to change behaviour.
    Intended,
    /// The second module only defines less than the first, or needs more, and is not its result.
    /// That is a fault only if their original is like the first.
    LessDefined,
    /// The other way round: the second module does all that the first does, and more. That is a fault
    /// of the first, unless the first is the original.
    MoreDefined,
}

/// What lies between two modules, and so how far they may differ.
#[derive(Clone, Debug, Default)]
pub struct Tolerance {
    /// Those of the passes that changed something.
    pub fidelities: Vec<Fidelity>,
    /// Whether another tool had a hand in it. Others regroup floats, as Vulkan lets them.
    pub is_foreign: bool,
}

impl Tolerance {
    pub fn classify(&self, difference: &Difference) -> Judgement {
        if difference.is_rounding() && (self.is_foreign || self.has(Fidelity::Inexact)) {
            Judgement::Rounding
        } else if self.intends_change() {
            Judgement::Intended
        } else {
            Judgement::Fault
        }
    }

    /// Whether one of our passes says that it may change a result, by rounding or on purpose.
    pub fn expects_change(&self) -> bool {
        self.has(Fidelity::Inexact) || self.intends_change()
    }

    /// Once a pass has fixed specialization constants, only their default values can be tried.
    pub fn limit(&self, effort: Effort) -> Effort {
        let is_fixed = self.has(Fidelity::FixesSpecialization);
        Effort { specializes: effort.specializes && !is_fixed, ..effort }
    }

    /// A pass that is wrong must not hide behind one that is meant to change behaviour.
    fn intends_change(&self) -> bool {
        (self.has(Fidelity::Deliberate) || self.has(Fidelity::Reducing))
            && !(self.has(Fidelity::Wrong) || self.has(Fidelity::Unchecked))
    }

    fn has(&self, fidelity: Fidelity) -> bool {
        self.fidelities.contains(&fidelity)
    }
}
