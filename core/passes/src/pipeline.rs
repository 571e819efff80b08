//! A list of passes to run, and spirv-opt's flags for writing one.

use std::fmt;
use std::str::FromStr;

use spvlab_ir::Module;
use spvlab_rules::notation::{ParseError, parse};

use crate::spirv_opt::{self, SPIRV_OPT};
use crate::table::IS_FIRST_ENGINE;
use crate::{APPLY_RULES, Fidelity, Options, PASSES, Pass, Recipe, find_pass};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    pub steps: Vec<Step>,
    pub options: Options,
}

/// A pass in a pipeline. As text it is `name` or `name=argument`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub pass: &'static Pass,
    pub argument: Option<String>,
    pub enabled: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FlagError {
    #[error("spvlab has no pass or option `{flag}`{}", suggest(.flag, *.nearest))]
    Unknown { flag: String, nearest: Option<&'static str> },
    #[error("`--{flag}` is spirv-opt's, and spvlab lacks it: {advice}")]
    OnlyInSpirvOpt { flag: String, advice: String },
    #[error("`--{pass}` takes no argument")]
    UnwantedArgument { pass: &'static str },
    #[error("`--{pass}={argument}` is wrong: write `--{pass}={form}`. {help}")]
    BadArgument { pass: &'static str, argument: String, form: &'static str, help: &'static str },
    #[error("the rules have an error in {0}")]
    BadRules(ParseError),
}

fn suggest(flag: &str, nearest: Option<&str>) -> String {
    match nearest {
        Some(name) => format!("; did you mean `--{name}`?"),
        None if flag.trim_start_matches('-').starts_with('O') => {
            "; did you mean `-O` or `-Os`?".into()
        }
        None => String::new(),
    }
}

impl Pipeline {
    pub fn from_flags<S: AsRef<str>>(
        flags: impl IntoIterator<Item = S>,
    ) -> Result<Self, FlagError> {
        let mut pipeline = Pipeline::default();
        flags.into_iter().try_for_each(|flag| pipeline.push_flag(flag.as_ref()))?;
        Ok(pipeline)
    }

    /// Adds a recipe such as `-O`, a `--pass`, or a `--preserve-` option.
    pub fn push_flag(&mut self, flag: &str) -> Result<(), FlagError> {
        match (flag, Recipe::find(flag), flag.strip_prefix("--")) {
            (_, Some(recipe), _) => self.steps.extend(recipe.steps()),
            ("--preserve-bindings", ..) => self.options.preserve_bindings = true,
            ("--preserve-interface", ..) => self.options.preserve_interface = true,
            ("--preserve-spec-constants", ..) => self.options.preserve_spec_constants = true,
            (.., Some(step)) => self.steps.push(step.parse()?),
            _ => return Err(unknown(flag.to_owned())),
        }
        Ok(())
    }

    /// Whether to validate this input by the rules that hold before legalization. A step counts
    /// when it is switched off too, so that one can see what happens without it.
    pub fn relaxes_input(&self, module: &Module) -> bool {
        self.steps.iter().any(|step| (step.namesake().relaxes_input)(module))
    }

    /// Whether the result must behave like the input for every value of its specialization
    /// constants, and not only for their defaults.
    pub fn keeps_specialization(&self) -> bool {
        self.enabled_steps().all(|step| step.fidelity() != Fidelity::FixesSpecialization)
    }

    /// The first pass whose work is an order and not an optimization, such as stripping the source.
    /// A module that no pass can run on is no result of such a pipeline.
    pub fn obligatory_pass(&self) -> Option<&'static Pass> {
        self.enabled_steps().map(|step| step.pass).find(|&pass| {
            matches!(pass.fidelity, Fidelity::Deliberate | Fidelity::FixesSpecialization)
                || *pass == crate::module::strip::DEBUG
        })
    }

    pub fn enabled_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.enabled)
    }
}

fn unknown(flag: String) -> FlagError {
    let names = PASSES.iter().map(|pass| pass.name);
    FlagError::Unknown { nearest: spvlab_text::closest(flag.trim_start_matches('-'), names), flag }
}

impl FromStr for Step {
    type Err = FlagError;

    fn from_str(text: &str) -> Result<Step, FlagError> {
        let (name, argument) =
            text.split_once('=').map_or((text, None), |(name, rest)| (name, Some(rest)));
        if let Some(flag) = argument.filter(|it| name == SPIRV_OPT.name && !it.is_empty()) {
            return Ok(Step::of_spirv_opt(flag));
        }
        let pass = find_pass(name).ok_or_else(|| match spirv_opt::advice(text) {
            Some(advice) => FlagError::OnlyInSpirvOpt { flag: name.to_owned(), advice },
            None => unknown(format!("--{name}")),
        })?;
        // The first engine leaves rules to the full one, and so needs no parser.
        if !IS_FIRST_ENGINE && *pass == APPLY_RULES {
            parse(argument.unwrap_or_default()).map_err(FlagError::BadRules)?;
        }
        match (argument, pass.argument) {
            (Some(_), None) => Err(FlagError::UnwantedArgument { pass: pass.name }),
            (Some(argument), Some(wanted)) if !(wanted.accepts)(argument) => {
                Err(FlagError::BadArgument {
                    pass: pass.name,
                    argument: argument.to_owned(),
                    form: wanted.form,
                    help: wanted.help,
                })
            }
            _ => Ok(Step { pass, argument: argument.map(str::to_owned), enabled: true }),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.pass.name)?;
        self.argument.iter().try_for_each(|argument| write!(f, "={argument}"))
    }
}
