//! The editor of a visitor's own rules. It stands above the result while their pass is selected.

use spvlab_protocol::query::CheckRules;
use spvlab_protocol::{Finding, PassChoice, Step, Tab};
use yew::prelude::*;

use super::{Pane, passes};
use crate::model::{Area, Model};
use crate::queries::Answer;
use crate::widgets::check_mark::checklist;
use crate::widgets::text_field::{Field, text_field};
use crate::widgets::{Sender, obstacle, prose};

const NOTATION: &str = "Opcodes are SPIR-V's, without `Op`, and values have 32 bits unless stated, as in \
    `x:i16`. `x` is any value and `C` any constant. A condition follows `if`, as in \
    `UMod(x, C) => BitwiseAnd(x, C - 1) if BitCount(C) == 1`.";

#[derive(Debug)]
pub enum Action {
    /// Selects the pass of rules, which is added if there is none.
    Write,
    Edit(String),
}

#[derive(Default)]
pub struct RulesPane {
    /// Those of the selected pass. They stay until the next ones come.
    pub findings: Option<Answer<Vec<Finding>>>,
    is_outdated: bool,
}

impl RulesPane {
    pub fn update(&mut self, action: Action, model: &mut Model) {
        match (action, selected(model)) {
            (Action::Edit(text), Some((index, _))) => {
                model.session.passes[index].name = PassChoice::of_rules(&text).name;
                model.work_changed();
            }
            (Action::Write, _) => {
                model.close_reduction();
                match model.passes().iter().position(|pass| pass.rules().is_some()) {
                    Some(index) => model.select_step(Step::Pass(index)),
                    None => model.send(passes::Action::Add(PassChoice::of_rules("").name)),
                }
                model.show_tab(Tab::DIFF);
                (model.phone_area, model.maximized) = (Area::Result, None);
            }
            _ => {}
        }
    }
}

/// The index and the text of the selected pass, if that is one of rules.
fn selected(model: &Model) -> Option<(usize, &str)> {
    let Step::Pass(index) = model.session.view.step else { return None };
    let pass = model
        .session
        .passes
        .get(index)
        .filter(|_| model.log().is_none() && model.reduction.is_none())?;
    Some((index, pass.rules()?))
}

impl Pane for RulesPane {
    /// Every pass of rules is checked, since its row shows the verdict too.
    fn fetch(&mut self, model: &mut Model) {
        let shown = selected(model).map(|(index, _)| index);
        self.findings.take_if(|_| shown.is_none());
        for index in 0..model.session.passes.len() {
            let Some(text) = model.session.passes[index].rules().map(Into::into) else { continue };
            let answer = model.want(&CheckRules { text });
            if shown == Some(index) {
                self.is_outdated = answer.is_none();
                self.findings = answer.or(self.findings.take());
            }
        }
    }

    fn view(&self, model: &Model, send: &Sender) -> Html {
        let Some((_, text)) = selected(model) else { return Html::default() };
        let field = Field {
            label: "Rules, one a line",
            rows: 3,
            example: "IMul(x, 8) => ShiftLeftLogical(x, 3)",
        };
        let verdicts = match &self.findings {
            Some(Ok(findings)) => checklist(findings, self.is_outdated),
            Some(Err(error)) => obstacle(&error.cause),
            None => Html::default(),
        };
        html! {
            <section class="rules" aria-label="Rules">
                {text_field(field, text, send, |text| Action::Edit(text).into())}
                {verdicts}
                <details><summary>{"Notation"}</summary>{prose(NOTATION)}</details>
            </section>
        }
    }
}
