//! Reads flags from words or from a typed line, and writes a line. The command leaves its own
//! reading to clap.

use spvlab_passes::FlagError;
use spvlab_text::closest;

use super::config::{Config, ConfigError};
use super::engines;
use super::row::{Flag, Section, Support, rows};
use super::stored::split_value;
use super::table::{COMMAND_ONLY, OPT, PIPELINE, STORED, VALIDATION};
use crate::session::{Engine, Plan};

/// The pass whose argument spirv-opt takes as the next word.
pub const TWO_WORDS: &str = "--set-spec-const-default-value";

/// Whose column of the table counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Front {
    Package,
    Page,
}

/// Reads the flags of some sections. Any other word is an error, and never ignored.
///
/// ```
/// use spvlab::flags::{Front, OPT, parse};
///
/// let config = parse(["-O", "--target-env", "vulkan1.1"], OPT, Front::Package)?;
/// assert_eq!(config.rules.target.name, "vulkan1.1");
/// # Ok::<(), spvlab::flags::ConfigError>(())
/// ```
pub fn parse(
    words: impl IntoIterator<Item = impl Into<String>>,
    sections: &[&Section],
    front: Front,
) -> Result<Config, ConfigError> {
    let mut config = Config::default();
    for word in with_values(words.into_iter().map(Into::into), sections)? {
        let (spelling, value) = split_value(&word);
        match find(spelling, sections) {
            Some(flag) => take(&mut config, flag, value, front)?,
            None if takes_passes(sections) => {
                config.pipeline.push_flag(&word).map_err(|error| with_nearest(error, sections))?
            }
            None => return Err(ConfigError::Unknown(word)),
        }
    }
    Ok(config)
}

pub fn takes_passes(sections: &[&Section]) -> bool {
    sections.iter().any(|&section| std::ptr::eq(section, &PIPELINE))
}

fn find(spelling: &str, sections: &[&Section]) -> Option<&'static Flag> {
    rows(sections).chain(COMMAND_ONLY).find(|flag| flag.spelling == spelling)
}

fn take(
    config: &mut Config,
    flag: &'static Flag,
    value: Option<&str>,
    front: Front,
) -> Result<(), ConfigError> {
    let (support, front) = match front {
        Front::Package => (flag.package, "the package"),
        Front::Page => (flag.page, "the page"),
    };
    match support {
        Support::Applied => flag.apply(value, config),
        Support::Implied => Ok(()),
        Support::Refused(why) => Err(ConfigError::Refused { flag: flag.spelling, front, why }),
    }
}

/// A slip that is near no pass may be near a row.
fn with_nearest(error: FlagError, sections: &[&Section]) -> FlagError {
    let FlagError::Unknown { flag, nearest: None } = error else { return error };
    let nearest = closest(flag.trim_start_matches('-'), rows(sections).map(Flag::name));
    FlagError::Unknown { flag, nearest }
}

/// Makes `--name=value` of each flag whose value is the next word.
fn with_values(
    mut words: impl Iterator<Item = String>,
    sections: &[&Section],
) -> Result<Vec<String>, ConfigError> {
    let mut flags = Vec::new();
    while let Some(mut word) = words.next() {
        if word == TWO_WORDS || find(&word, sections).is_some_and(|flag| flag.value().is_some()) {
            let Some(value) = words.next() else { return Err(ConfigError::NoValue(word)) };
            word.extend(["=", &value]);
        }
        flags.push(word);
    }
    Ok(flags)
}

/// Reads the page's flag line. Of a whole command line, the program and its files are left out.
pub fn from_line(line: &str) -> Result<Plan, ConfigError> {
    from_line_for(Engine::Spvlab, line)
}

/// The same, where recipes and passes are an engine's unless only the other has them.
pub fn from_line_for(engine: Engine, line: &str) -> Result<Plan, ConfigError> {
    let words = shlex::split(&line.replace('\r', "")).ok_or(ConfigError::OpenQuote)?;
    let is_command = |word: &String| {
        !word.starts_with('-') && ["spirv-opt", "spvlab"].iter().any(|it| word.contains(it))
    };
    let has_files = words.first().is_some_and(is_command);
    let mut flags = with_values(words.into_iter().filter(|word| !word.is_empty()), OPT)?;
    flags.retain(|word| !has_files || word != "-" && word.starts_with('-'));
    let flags = flags.into_iter().flat_map(|word| engines::explicit(word, engine));
    Ok(parse(flags, OPT, Front::Page)?.plan())
}

/// The shortest flags for the options and the steps that are on, quoted for a shell.
pub fn to_line(plan: &Plan) -> String {
    let (config, _) = Config::from_plan(plan);
    let steps = Vec::from_iter(config.pipeline.enabled_steps().cloned());
    let engine = Engine::of(&plan.passes);
    let recipes = engines::recipes(engine);
    let mut flags = spelled_rows(&config, STORED);
    let mut rest = &steps[..];
    while let [step, ..] = rest {
        let (flag, length) = match recipes.iter().find(|(_, steps)| rest.starts_with(steps)) {
            Some((flag, steps)) => (flag.to_string(), steps.len()),
            None => {
                let (name, argument) = engines::spelling(step, engine);
                (spelled(&name, argument), 1)
            }
        };
        flags.push(flag);
        rest = &rest[length..];
    }
    flags.join(" ")
}

/// Only the flags that say what to validate for, as `spvlab val` takes them.
pub fn rules_to_line(config: &Config) -> String {
    spelled_rows(config, &[&VALIDATION]).join(" ")
}

/// The flags that a session stores and that are no passes, as far as the page's spirv-opt has them.
pub fn stored_flags(config: &Config) -> Vec<String> {
    let shared = config.applied_from(STORED).filter(|(flag, _)| flag.reaches_spirv_tools);
    shared.map(|(flag, value)| spelled(flag.name(), value)).collect()
}

fn spelled_rows(config: &Config, sections: &[&Section]) -> Vec<String> {
    config.applied_from(sections).map(|(flag, value)| spelled(flag.name(), value)).collect()
}

fn spelled(name: &str, value: Option<&str>) -> String {
    format!("--{name}{}", value.map(|it| format!("={}", quoted(it))).unwrap_or_default())
}

/// One word for a shell.
pub fn quoted(word: &str) -> String {
    // No file name or argument can hold the one character that shlex refuses.
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}

#[cfg(test)]
mod tests {
    use spvlab_passes::Pipeline;

    use super::*;

    fn again(line: &str) -> Result<String, String> {
        from_line(line).map(|plan| to_line(&plan)).map_err(|error| error.to_string())
    }

    #[test]
    fn a_line_comes_back_as_it_was_typed() {
        for line in [
            "",
            "-O",
            "--target-env=vulkan1.2 -O",
            "--preserve-bindings --ccp -Os --scalar-replacement=8 -O",
        ] {
            assert_eq!(again(line).as_deref(), Ok(line));
        }
    }

    #[test]
    fn a_pass_is_the_engines_unless_only_the_other_has_it() {
        for (engine, line, theirs) in [
            (Engine::Spvlab, "-O --workaround-1209 --spirv-opt=ccp --ccp", 2),
            (Engine::SpirvOpt, "-O --store-cache --spvlab=ccp --switch-descriptorset=0:1", 45),
        ] {
            let plan = from_line_for(engine, line).unwrap();
            let count = plan.passes.iter().filter(|it| it.engine() == Engine::SpirvOpt).count();
            assert_eq!((to_line(&plan).as_str(), count), (line, theirs));
        }
    }

    #[test]
    fn a_whole_command_gives_its_passes() {
        let line = "spirv-opt in.spv \\\r\n --set-spec-const-default-value \"1:2 3:4\" -O --print-all -o out.spv";
        assert_eq!(again(line).unwrap(), "--set-spec-const-default-value='1:2 3:4' -O");
    }

    #[test]
    fn no_slip_is_ignored() {
        assert!(again("-O ccp").unwrap_err().contains("did you mean `--ccp`"));
        assert!(again("--ccp \"").unwrap_err().contains("never closed"));
        assert!(again("--target-env metal").unwrap_err().contains("no target environment"));
        assert!(again("-O -o").unwrap_err().contains("needs a value"));
    }

    #[test]
    fn spirv_tools_are_given_only_what_their_wrapper_knows() {
        let line = "--max-id-bound 9 --allow-localsizeid --skip-block-layout --preserve-bindings";
        let (config, _) = Config::from_plan(&from_line(line).unwrap());
        assert_eq!(stored_flags(&config), ["--preserve-bindings", "--skip-block-layout"]);
    }

    #[test]
    fn a_stored_pipeline_runs_as_it_did() {
        for option in PIPELINE.flags {
            let typed = Pipeline::from_flags([option.spelling, "-O"]).unwrap();
            let plan = from_line(&format!("{} -O", option.spelling)).unwrap();
            let (config, skipped) = Config::from_plan(&plan);
            assert_eq!((config.pipeline, skipped), (typed, Vec::new()));
        }
    }
}
