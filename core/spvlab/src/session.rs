//! What a permalink stores.
//!
//! These types are a file format: see `docs/permalinks.md`. A new field needs a default, and no
//! field or variant is ever renamed or removed.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use spvlab_graph::{GraphOptions, Sides};
use spvlab_input::Language;
use spvlab_passes::Pipeline;
use spvlab_player::Playing;
use spvlab_timeline::{Handle, Step};

/// A module, a pipeline, and a view of the result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    /// The version of the engine that made the link.
    #[serde(default)]
    pub engine: String,
    /// The file's name.
    #[serde(default)]
    pub name: String,
    pub source: Arc<str>,
    /// What the source was last taken for, unless that is SPIR-V.
    #[serde(default)]
    pub language: Option<Language>,
    /// The name of one of the language's stages, such as `fragment`.
    #[serde(default)]
    pub stage: Option<String>,
    /// The function that is compiled. Without one, it is found in the source.
    #[serde(default)]
    pub entry_point: Option<String>,
    /// Macros, as in `SHADOWS LIGHTS=4`.
    #[serde(default)]
    pub defines: String,
    /// The document's other files, which the source may include.
    #[serde(default)]
    pub files: Vec<SourceFile>,
    pub passes: Vec<PassChoice>,
    /// Flags that are no passes, without their dashes, such as `preserve-bindings`.
    #[serde(default)]
    pub options: Vec<String>,
    #[serde(default)]
    pub pinned: Option<Arc<Pinned>>,
    /// That of the output when the link was made, if there was one.
    #[serde(default)]
    pub digest: String,
    #[serde(default)]
    pub view: View,
}

impl Session {
    /// A file's text, with what its name says of its language and stage.
    pub fn of_file(name: String, source: Arc<str>) -> Session {
        let language = Language::compiled().find(|language| language.claims(&name));
        let stage = language.and_then(|it| it.stage_of_file(&name)).map(|it| it.name.to_owned());
        Session { name, source, language, stage, ..Session::default() }
    }

    /// What the files that are made from it are called, without an extension.
    pub fn stem(&self) -> &str {
        let name = self.name.rsplit('/').next().unwrap_or_default();
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        if stem.is_empty() { "module" } else { stem }
    }

    pub fn plan(&self) -> Plan {
        Plan { passes: self.passes.clone(), options: self.options.clone() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    /// Its path, with `/` between folders.
    pub name: String,
    pub text: Arc<str>,
}

impl SourceFile {
    /// Without its folders.
    pub fn base_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().filter(|it| !it.is_empty()).unwrap_or("source")
    }
}

/// An optimizer. A pipeline may have passes of both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    Spvlab,
    SpirvOpt,
}

impl Engine {
    /// The one that most of the passes belong to.
    pub fn of(passes: &[PassChoice]) -> Engine {
        let theirs = passes.iter().filter(|pass| pass.engine() == Engine::SpirvOpt).count();
        if 2 * theirs > passes.len() { Engine::SpirvOpt } else { Engine::Spvlab }
    }

    pub fn other(self) -> Engine {
        if self == Engine::Spvlab { Engine::SpirvOpt } else { Engine::Spvlab }
    }

    pub fn name(self) -> &'static str {
        match self {
            Engine::Spvlab => "spvlab",
            Engine::SpirvOpt => "spirv-opt",
        }
    }

    /// Its pass with this flag.
    pub fn pass(self, flag: &str) -> PassChoice {
        let prefix = if self == Engine::SpirvOpt { OF_SPIRV_OPT } else { "" };
        PassChoice { name: [prefix, flag].concat(), enabled: true }
    }
}

const OF_SPIRV_OPT: &str = "spirv-opt=";
/// Spelled here too, so that the page links no pass.
const APPLY_RULES: &str = "apply-rules";

/// A pipeline: the `passes` and `options` of a session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    pub passes: Vec<PassChoice>,
    pub options: Vec<String>,
}

/// What the visitor's work is compared with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pinned {
    /// The name of the file that `source` is from.
    pub name: String,
    /// Without a source of its own, the pipeline runs on the session's.
    pub source: Option<Arc<str>>,
    pub plan: Plan,
}

/// One entry of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassChoice {
    /// The flag without its dashes: `name`, or `name=argument`. That of a pass of spirv-opt follows
    /// `spirv-opt=`.
    pub name: String,
    pub enabled: bool,
}

impl PassChoice {
    pub fn all_of(pipeline: &Pipeline) -> Vec<PassChoice> {
        let steps = pipeline.steps.iter();
        steps.map(|step| PassChoice { name: step.to_string(), enabled: step.enabled }).collect()
    }

    pub fn engine(&self) -> Engine {
        if self.name.starts_with(OF_SPIRV_OPT) { Engine::SpirvOpt } else { Engine::Spvlab }
    }

    /// As its own engine has it.
    pub fn flag(&self) -> &str {
        self.name.strip_prefix(OF_SPIRV_OPT).unwrap_or(&self.name)
    }

    /// What the page calls it: its flag, but without a text of rules.
    pub fn label(&self) -> &str {
        self.rules().map_or(self.flag(), |_| APPLY_RULES)
    }

    /// The pass that applies a text of rules.
    pub fn of_rules(text: &str) -> PassChoice {
        PassChoice { name: [APPLY_RULES, "=", text].concat(), enabled: true }
    }

    /// That text, if it is such a pass.
    pub fn rules(&self) -> Option<&str> {
        let (name, text) = self.name.split_once('=').unwrap_or((&self.name, ""));
        (name == APPLY_RULES).then_some(text)
    }

    /// The pass's own name, and its argument, which may be empty.
    pub fn parts(&self) -> (&str, &str) {
        self.flag().split_once('=').unwrap_or((self.flag(), ""))
    }

    /// The name for those parts. The argument may have the quotes that it needs in a shell.
    pub fn spelled(pass: &str, argument: &str) -> String {
        let argument = argument.trim();
        let within = |quote| argument.strip_prefix(quote)?.strip_suffix(quote);
        match within('"').or(within('\'')).unwrap_or(argument) {
            "" => pass.to_owned(),
            argument => format!("{pass}={argument}"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct View {
    pub step: Step,
    /// Only this rewrite of the step's pass is shown. They count from 1.
    pub rewrite: Option<usize>,
    pub tab: Tab,
    pub side_by_side: bool,
    pub hide_reasons: bool,
    pub compact: bool,
    /// Whether the views are of C-like code. Without a choice, they are if the module has a source.
    pub shows_code: Option<bool>,
    /// Whether the diff and the graph have debug instructions.
    pub shows_debug: bool,
    /// What a decompiled source is compared with.
    pub against: Against,
    /// The input's tab. 0 is the source, and its other files or its embedded sources follow.
    pub file: Option<usize>,
    pub graph: Sides,
    pub graph_options: GraphOptions,
    /// The `OpFunction` to graph. Without one, the first function that the step changed.
    pub function: Option<Handle>,
    pub selected: Option<Handle>,
    /// The name of the id whose definition and uses stand out.
    pub lit: Option<String>,
    /// Present while the search bar is open.
    pub search: Option<String>,
    /// What the visitor gave the Run view, in the JSON of `spvlab run --inputs`.
    pub inputs: Option<String>,
    /// Where the Debug view or the Watch view stands.
    pub playing: Playing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Against {
    StepBefore,
    Input,
    #[default]
    #[serde(other)]
    Nothing,
}

/// The name of one of the page's views. The page may have others than those that are named here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tab(Cow<'static, str>);

impl Tab {
    pub const DIFF: Tab = Tab::named("diff");
    /// The whole module after the step.
    pub const LISTING: Tab = Tab::named("listing");
    pub const COST: Tab = Tab::named("cost");
    pub const RUN: Tab = Tab::named("run");
    pub const DEBUG: Tab = Tab::named("debug");
    pub const WATCH: Tab = Tab::named("watch");
    /// The pinned output against the module after the step.
    pub const COMPARE: Tab = Tab::named("compare");

    pub const fn named(name: &'static str) -> Tab {
        Tab(Cow::Borrowed(name))
    }
}

impl Default for Tab {
    fn default() -> Tab {
        Tab::DIFF
    }
}

impl View {
    /// Only the settings that suit any module.
    pub fn preferences(&self) -> View {
        let View { side_by_side, hide_reasons, compact, graph, .. } = *self;
        let graph_options =
            GraphOptions { overlay: self.graph_options.overlay, ..GraphOptions::default() };
        View { side_by_side, hide_reasons, compact, graph, graph_options, ..View::default() }
    }
}
