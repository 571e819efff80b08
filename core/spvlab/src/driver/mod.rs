//! Validate, relax, optimize, check, warn: once, for the command, the package and the page.
//!
//! [`drive`] does it all in order. The page spreads the stages over its workers, so each can also
//! be called alone, and links only what it needs:
//!
//! | Stage | Call |
//! |---|---|
//! | read | [`Input::read`], with [`Config::reading`] |
//! | validate, by relaxed rules where legalization follows | [`Review::validity`] |
//! | optimize | [`trace`](crate::trace), or anything else that gives a timeline |
//! | check | [`Review::behaviour`], [`Review::compare`], [`EachPass`], [`StepChecks`] |
//! | warn | [`illegality`] |

mod blame;
mod comparison;
mod each_pass;
mod events;
mod leftovers;
mod legality;
mod policy;
mod review;
mod step_checks;
mod validity;

use spvlab_input::Input;
use spvlab_ir::{Editor, Module};
use spvlab_passes::Manager;
use spvlab_text::Names;
use spvlab_timeline::Timeline;
use spvlab_validate::{Options, validate_module};

pub use self::blame::Culprit;
pub use self::each_pass::EachPass;
pub use self::events::{DriverError, Event, PassReport};
pub use self::legality::{illegality, relaxed};
pub use self::policy::{Judgement, Tolerance};
pub use self::review::{Behaviour, Review};
pub use self::step_checks::StepChecks;
pub use self::validity::{Problem, Validity};
use crate::flags::Config;
use crate::{Optimized, rule_warnings};

/// Does what `spvlab opt` does between reading and writing. `clock` times the passes.
pub fn drive(
    input: &Input,
    config: &Config,
    clock: &dyn Fn() -> f64,
    tell: &mut dyn FnMut(Event),
) -> Result<Optimized, DriverError> {
    let module = Module::from_words(&input.words)?;
    // On invalid input, no error after a pass could be laid to that pass.
    let validates = !config.skips_validation || config.validates_each_pass;
    let is_relaxed = validates && config.pipeline.relaxes_input(&module);
    if validates {
        let rules = if is_relaxed { relaxed(config.rules) } else { config.rules };
        require_valid(&module, input, rules, config)?;
    }

    let optimized = match Editor::new(module) {
        Ok(editor) => Optimized::new(&run_passes(editor, &input.names, config, clock, tell)?),
        Err(refusal) => Optimized::unchanged(&input.words, refusal.1, &config.pipeline)?,
    };

    if let Some(why) = optimized.skipped {
        tell(Event::Warning(format!("the module is left as it is: {why}")));
    }
    if is_relaxed
        && !config.skips_validation
        && let Some(why) =
            illegality(&optimized.words, &optimized.names(&input.names), &config.rules)
    {
        tell(Event::Warning(format!("the result is not legal yet: {why}")));
    }
    Ok(optimized)
}

fn require_valid(
    module: &Module,
    input: &Input,
    rules: Options,
    config: &Config,
) -> Result<(), DriverError> {
    let found = validate_module(module, &rules);
    if found.is_empty() {
        return Ok(());
    }
    let mut advice = Vec::new();
    if validate_module(module, &Options { before_hlsl_legalization: true, ..rules }).is_empty() {
        advice.push("this looks like raw HLSL output: put --legalize-hlsl before the other passes");
    }
    if config.skips_validation {
        advice
            .push("it is invalid before any pass has run, and --validate-after-all needs it valid");
    }
    Err(DriverError::InvalidInput { problems: Problem::all_in(input, &found), advice })
}

fn run_passes(
    mut editor: Editor,
    names: &Names,
    config: &Config,
    clock: &dyn Fn() -> f64,
    tell: &mut dyn FnMut(Event),
) -> Result<Module, DriverError> {
    // Tracing takes time, so a plain run does without.
    let traces = config.reports.diffs || config.validates_each_pass || config.checks_each_pass;
    let mut timeline = traces.then(|| {
        editor.start_tracing();
        Timeline::new(&editor, names)
    });
    // So do reading the clock and counting, next to a pass that has little to do.
    let is_measured = config.reports.times;
    let clock = || if is_measured { clock() } else { 0.0 };
    let count = |module: &Module| if is_measured { module.inst_count() } else { 0 };
    let (mut manager, mut checks) = (Manager::new(config.pipeline.options), EachPass::default());
    let mut instructions = [count(&editor); 2];
    for (index, step) in config.pipeline.steps.iter().enumerate() {
        if !step.enabled {
            timeline.iter_mut().for_each(Timeline::record_idle);
            continue;
        }
        for warning in step.user_rules().into_iter().flat_map(rule_warnings) {
            tell(Event::Warning(warning));
        }
        tell(Event::BeforePass(step, &editor));
        let start = clock();
        let outcome = manager.run(&mut editor, step);
        let time = clock() - start;
        let changed =
            outcome.map_err(|obstacle| DriverError::PassFailed { step: step.label(), obstacle })?;
        instructions = [instructions[1], count(&editor)];
        if let Some(timeline) = &mut timeline {
            let trace = editor.take_trace();
            timeline.record(&editor, trace);
        }
        let timeline = timeline.as_ref();
        tell(Event::AfterPass(PassReport { index, step, changed, time, instructions, timeline }));
        if let Some(warning) = leftovers::warning(&editor, step, config.pipeline.options, names) {
            tell(Event::Warning(warning));
        }
        if let Some(timeline) = timeline {
            checks.check(Review { timeline, config }, index, tell)?;
        }
    }
    tell(Event::AfterLastPass(&editor));
    if config.checks_each_pass {
        tell(checks.conclusion());
    }
    Ok(editor.finish())
}
