//! `--validate-after-all` and `--check-after-all`.

use spvlab::ir::Module;
use spvlab::passes::{Fidelity, Pipeline};
use spvlab::run::{Baseline, Difference, Effort, Verdict};
use spvlab::validate::{Options, validate};
use spvlab::{Input, blame, names_for};

use super::Arguments;
use crate::files::Loaded;
use crate::report::{self, Failure};

pub struct Checks<'a> {
    pipeline: &'a Pipeline,
    loaded: &'a Loaded,
    validation: Option<Options>,
    behaviour: Option<Behaviour>,
}

struct Behaviour {
    input: Module,
    baseline: Baseline,
    has_rounded: bool,
    /// The first that was inconclusive, or else the latest.
    verdict: Option<Verdict>,
}

impl<'a> Checks<'a> {
    pub fn new(
        input: &Module,
        pipeline: &'a Pipeline,
        loaded: &'a Loaded,
        arguments: &Arguments,
    ) -> Checks<'a> {
        let validation =
            arguments.validate_after_all.then(|| arguments.rules(pipeline.relaxes_input(input)));
        let behaviour = arguments.check_after_all.then(|| Behaviour {
            input: input.clone(),
            baseline: baseline(input, pipeline),
            has_rounded: false,
            verdict: None,
        });
        Checks { pipeline, loaded, validation, behaviour }
    }

    /// Checks the result of the pipeline's step with this index.
    pub fn after(&mut self, index: usize, module: &Module) -> Result<(), Failure> {
        if let Some(options) = &self.validation {
            self.validate(index, module, options)?;
        }
        let pass = self.describe(index);
        let Some(behaviour) = &mut self.behaviour else { return Ok(()) };
        let fidelity = self.pipeline.steps[index].pass.fidelity;
        if fidelity == Fidelity::Inexact
            && let Verdict::Different(difference) = behaviour.baseline.check(module)
        {
            report::log(&format!(
                "{}: {pass}: expected rounding: {difference}\n",
                self.loaded.name
            ));
            behaviour.has_rounded = true;
        }
        if matches!(fidelity, Fidelity::Deliberate | Fidelity::Inexact) {
            behaviour.baseline = baseline(module, self.pipeline);
        }
        match (behaviour.baseline.check(module), &behaviour.verdict) {
            (Verdict::Different(difference), _) => return Err(self.accuse(index, *difference)),
            (_, Some(Verdict::Inconclusive { .. })) => {}
            (verdict, _) => behaviour.verdict = Some(verdict),
        }
        Ok(())
    }

    pub fn finish(&self) {
        let name = &self.loaded.name;
        let has_rounded = self.behaviour.as_ref().is_some_and(|behaviour| behaviour.has_rounded);
        let which = if has_rounded { "every other pass" } else { "every pass" };
        match self.behaviour.as_ref().map(|behaviour| &behaviour.verdict) {
            None => {}
            Some(None) => report::log(&format!("{name}: no pass changed the module\n")),
            Some(Some(Verdict::Inconclusive { reason })) => {
                report::warning(format_args!("{name}: the check is inconclusive: {reason}"));
            }
            Some(Some(verdict)) => report::log(&format!("{name}: after {which}, {verdict}\n")),
        }
    }

    fn validate(&self, index: usize, module: &Module, options: &Options) -> Result<(), Failure> {
        let words = module.to_words();
        let problems = validate(&words, options);
        if problems.is_empty() {
            return Ok(());
        }
        let pass = self.describe(index);
        self.loaded.refuse(format_args!("the module is invalid after {pass}"));
        let names = names_for(module, &self.loaded.input.names).into_owned();
        let input = Input { words, names, source: None };
        let result = Loaded { name: format!("the result of {pass}"), input };
        crate::validate::require_none(&result, &problems)
    }

    fn accuse(&self, index: usize, mut difference: Difference) -> Failure {
        let failure =
            self.loaded.refuse(format_args!("{} changes behaviour", self.describe(index)));
        let culprit = self.behaviour.as_ref().and_then(|Behaviour { input, baseline, .. }| {
            blame(input, &self.loaded.input.names, self.pipeline, index, baseline)
        });
        if let Some(culprit) = culprit {
            for (rule, reason) in culprit.reasons {
                let (position, rewrites) = (culprit.position, culprit.rewrites);
                report::log(&format!("rewrite {position} of {rewrites}, rule {rule}: {reason}\n"));
            }
            difference = culprit.difference;
        }
        report::log(&format!("{difference}\n{}", crate::check::inputs_of(&difference)));
        failure
    }

    /// Numbered as `--diff` numbers it, since a pass may run more than once.
    fn describe(&self, index: usize) -> String {
        let steps = &self.pipeline.steps;
        let number = steps[..=index].iter().filter(|step| step.enabled).count();
        format!("pass {number} (--{})", steps[index])
    }
}

fn baseline(module: &Module, pipeline: &Pipeline) -> Baseline {
    let specializes = pipeline.keeps_specialization();
    Baseline::new(module, Effort { specializes, ..Effort::default() })
}
