//! The table of passes, in the page's terms.

use spvlab::passes::{APPLY_RULES, Fidelity, PASSES, Pass, RECIPES, example, find_pass, spirv_opt};
use spvlab_protocol::{Catalog, PassChoice, PassExample, PassInfo, PassReference, Recipe};
use spvlab_protocol::{Engine, SpirvOptCatalog};

pub fn passes() -> impl Iterator<Item = &'static Pass> {
    PASSES.iter().copied().chain([&APPLY_RULES])
}

pub fn catalog() -> Catalog {
    let passes = passes().map(|pass| PassInfo {
        names: [&pass.name].into_iter().chain(pass.aliases).map(|&name| name.to_owned()).collect(),
        summary: pass.summary.to_owned(),
        explanation: pass.explanation.to_owned(),
        argument: pass.argument.map(|it| (it.form.to_owned(), it.help.to_owned())),
        is_broken: pass.fidelity == Fidelity::Wrong,
        changes_behaviour: pass.fidelity == Fidelity::Reducing,
        is_recorded: pass.algorithm.is_some(),
    });
    let recipes = RECIPES.iter().map(|recipe| Recipe {
        name: recipe.flag.to_owned(),
        passes: PassChoice::all_of(&recipe.pipeline()),
    });
    Catalog {
        version: spvlab::VERSION.to_owned(),
        passes: passes.collect(),
        recipes: recipes.collect(),
        spirv_opt: spirv_opt_catalog(),
    }
}

fn spirv_opt_catalog() -> SpirvOptCatalog {
    let pass = |(name, argument): (&str, Option<&str>)| (name.into(), argument.map(Into::into));
    let recipe = |(name, passes): (&str, &str)| Recipe {
        name: name.into(),
        passes: passes.split(' ').map(|flag| Engine::SpirvOpt.pass(flag)).collect(),
    };
    SpirvOptCatalog {
        version: spirv_opt::VERSION.into(),
        passes: spirv_opt::passes().map(pass).collect(),
        recipes: spirv_opt::RECIPES.into_iter().map(recipe).collect(),
    }
}

pub fn reference(pass: &Pass) -> PassReference {
    let rules = pass.rules().map(|rule| {
        let reason = rule.template.replace("{0}", "%a").replace("{1}", "%b").replace("{2}", "%c");
        let mark = pass.status_of(rule).mark();
        let line = pass.line_of(rule).map_or(String::new(), |line| format!("`{line}` ({mark}): "));
        (rule.name.to_owned(), line + &reason)
    });
    let example = if *pass == APPLY_RULES { example_of_rules() } else { example_of(pass) };
    PassReference { rules: rules.collect(), example }
}

fn example_of(pass: &Pass) -> Option<PassExample> {
    example(pass).map(|it| PassExample {
        before: it.before.into(),
        after: it.after.into(),
        module: it.module.into(),
        choice: PassChoice { name: it.flag.trim_start_matches('-').into(), enabled: true },
    })
}

/// The rules of a small pass, as a visitor's own, do what that pass does.
fn example_of_rules() -> Option<PassExample> {
    let pass = find_pass("strength-reduction")?;
    let lines = Vec::from_iter(pass.identities.peepholes.iter().map(|it| it.line));
    Some(PassExample { choice: PassChoice::of_rules(&lines.join("\n")), ..example_of(pass)? })
}
