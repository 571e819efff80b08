//! Removing passes, and bringing them back.

use spvlab_protocol::{PassChoice, Step};

use super::PassesPane;
use crate::model::{Model, has_same_names};

pub(super) struct Removal {
    index: usize,
    pub pass: PassChoice,
    /// The list without it. In any other list, `index` would mean another place.
    left: Vec<PassChoice>,
}

impl PassesPane {
    pub(super) fn remove(&mut self, index: usize, model: &mut Model) {
        let pass = model.session.passes.remove(index);
        self.removals.push(Removal { index, pass, left: model.session.passes.clone() });
        match model.session.view.step {
            Step::Pass(shown) if shown > index => model.session.view.step = Step::Pass(shown - 1),
            Step::Pass(shown) if shown == model.session.passes.len() => {
                model.select_step(Step::Output)
            }
            _ => {}
        }
    }

    /// The last removal, while it can be undone.
    pub(super) fn last_removal(&self, model: &Model) -> Option<&Removal> {
        self.removals.last().filter(|it| has_same_names(&it.left, &model.session.passes))
    }

    pub(super) fn undo_removal(&mut self, model: &mut Model) -> Option<()> {
        self.last_removal(model)?;
        let Removal { index, pass, .. } = self.removals.pop()?;
        model.session.passes.insert(index, pass);
        model.select_step(Step::Pass(index));
        Some(())
    }
}
