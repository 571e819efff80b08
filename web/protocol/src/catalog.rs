//! The passes and recipes of an engine.

use serde::{Deserialize, Serialize};

use crate::{Engine, PassChoice};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub version: String,
    pub passes: Vec<PassInfo>,
    /// The first is the default.
    pub recipes: Vec<Recipe>,
    pub spirv_opt: SpirvOptCatalog,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpirvOptCatalog {
    pub version: String,
    /// The name of each, and the form of the argument that it needs.
    pub passes: Vec<(String, Option<String>)>,
    /// In the order of ours.
    pub recipes: Vec<Recipe>,
}

impl Catalog {
    pub fn recipes_of(&self, engine: Engine) -> &[Recipe] {
        if engine == Engine::Spvlab { &self.recipes } else { &self.spirv_opt.recipes }
    }

    pub fn has_pass(&self, engine: Engine, name: &str) -> bool {
        match engine {
            Engine::Spvlab => self.pass(name).is_some(),
            Engine::SpirvOpt => self.spirv_opt.passes.iter().any(|it| it.0 == name),
        }
    }

    /// The form of the argument that a pass takes, and its help.
    pub fn argument_of(&self, pass: &PassChoice) -> Option<(String, String)> {
        let theirs = self.spirv_opt.passes.iter().find(|it| it.0 == pass.parts().0);
        match (pass.engine(), theirs) {
            (Engine::SpirvOpt, Some((_, Some(form)))) => {
                Some((form.clone(), "As spirv-opt takes it".into()))
            }
            _ => self.pass(pass.parts().0)?.argument.clone(),
        }
    }

    /// The pass of a [`PassChoice::name`].
    pub fn pass(&self, choice: &str) -> Option<&PassInfo> {
        let name = choice.split('=').next()?;
        self.passes.iter().find(|pass| pass.names.iter().any(|known| known == name))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassInfo {
    /// Its own name, and then any others.
    pub names: Vec<String>,
    pub summary: String,
    pub explanation: String,
    /// The form of the argument that it takes, and its help.
    pub argument: Option<(String, String)>,
    /// Whether the pass is wrong on purpose, to show a miscompile.
    pub is_broken: bool,
    /// Whether it is meant to change what the module does.
    pub changes_behaviour: bool,
    /// Whether it has an analysis to watch.
    pub is_recorded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub passes: Vec<PassChoice>,
}

/// What only the reference shows of a pass. The first paint does not wait for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassReference {
    /// The name of each rule, and its reason.
    pub rules: Vec<(String, String)>,
    pub example: Option<PassExample>,
}

/// A few lines before and after a pass, from a module that its tests run it on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassExample {
    pub before: String,
    pub after: String,
    /// The whole module, and the pass with any argument that it needs.
    pub module: String,
    pub choice: PassChoice,
}
