//! The table of passes, in the page's terms.

use spvlab::passes::{Fidelity, PASSES, Pipeline, RECIPES, Step};
use spvlab::protocol::{Catalog, PassChoice, PassInfo, Recipe};

pub fn catalog() -> Catalog {
    let passes = PASSES.iter().map(|pass| PassInfo {
        names: [&pass.name].into_iter().chain(pass.aliases).map(|&name| name.to_owned()).collect(),
        summary: pass.summary.to_owned(),
        explanation: pass.explanation.to_owned(),
        argument: pass.argument.map(|it| (it.form.to_owned(), it.help.to_owned())),
        rules: pass
            .rules()
            .map(|rule| (rule.name.to_owned(), with_letters(rule.template)))
            .collect(),
        is_broken: pass.fidelity == Fidelity::Wrong,
        changes_behaviour: pass.fidelity == Fidelity::Reducing,
    });
    let choice = |step: Step| PassChoice { name: step.to_string(), enabled: step.enabled };
    let recipes = RECIPES.iter().map(|recipe| Recipe {
        name: recipe.flag.to_owned(),
        passes: recipe.steps().map(choice).collect(),
    });
    Catalog {
        version: spvlab::VERSION.to_owned(),
        passes: passes.collect(),
        recipes: recipes.collect(),
    }
}

fn with_letters(template: &str) -> String {
    template.replace("{0}", "%a").replace("{1}", "%b").replace("{2}", "%c")
}

/// The pipeline, and the index of each entry that this version does not understand, with why.
pub fn pipeline(choices: &[PassChoice]) -> (Pipeline, Vec<(usize, String)>) {
    let mut skipped = Vec::new();
    let step = |(index, choice): (usize, &PassChoice)| match choice.name.parse::<Step>() {
        Ok(step) => Step { enabled: choice.enabled, ..step },
        Err(error) => {
            skipped.push((index, error.to_string()));
            // Any step that is switched off keeps the others at their indices.
            Step { pass: PASSES[0], argument: None, enabled: false }
        }
    };
    let steps = choices.iter().enumerate().map(step).collect();
    (Pipeline { steps, ..Pipeline::default() }, skipped)
}
