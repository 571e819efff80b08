//! Foresees failures, to spare a costly test.
//!
//! If a test failed without some instructions, it will probably fail without those and more. That
//! is not certain, since a store and its load may go together where neither can go alone.

use spvlab_ir::{Inst, InstMap, Module};

/// What each failed candidate lacked of the best module. Something in each list is needed.
#[derive(Default)]
pub struct Lessons(Vec<Vec<Inst>>);

impl Lessons {
    pub fn learn(&mut self, best: &Module, failed: &Module) {
        self.add(best.all_insts().filter(|&inst| !failed.is_live(inst)).collect());
    }

    pub fn foresees_failure(&self, edited: &Module) -> bool {
        self.0.iter().any(|lost| lost.iter().all(|&inst| !edited.is_live(inst)))
    }

    /// Takes the handles that `accepted` will have once it is written and loaded again. What it
    /// has lost was not needed.
    pub fn move_to(&mut self, accepted: &Module) {
        let mut handles = InstMap::<Inst>::new(accepted);
        for (ordinal, inst) in accepted.all_insts().enumerate() {
            handles[inst] = Inst::from_ordinal(ordinal);
        }
        for lost in std::mem::take(&mut self.0) {
            self.add(lost.into_iter().filter_map(|inst| handles[inst].some()).collect());
        }
    }

    fn add(&mut self, lost: Vec<Inst>) {
        if !lost.is_empty() {
            self.0.push(lost);
        }
    }
}
